//! Each lab's offset from the target, in the report's terms.

use earmark_equalise::Equaliser;
use earmark_features::Band;
use earmark_hearing::{Cues, Distance, Measurements};
use earmark_report::Correction;
use earmark_sofa::{Direction, even_directions};
use ndarray::{Array1, Array3, ArrayView1, Axis, aview1, s};

use super::imposed::filtered;
use crate::Error;
use crate::inventory::rounded;

const AZIMUTH_STEP_DEG: u16 = 15;

/// None for a method that learns nothing.
pub(super) fn of(equaliser: &Equaliser) -> Result<Vec<Correction>, Error> {
    let azimuth_deg = Vec::from_iter((0..360).step_by(AZIMUTH_STEP_DEG.into()).map(f64::from));
    let plane =
        Vec::from_iter(azimuth_deg.iter().map(|&azimuth| Direction::from_degrees(azimuth, 0.0)));
    let (sphere, mut corrections) = (even_directions(500), Vec::new());
    for name in equaliser.labs() {
        let lab = equaliser.for_lab(name)?;
        let Some((offset, everywhere)) = lab.offset(&plane).zip(lab.offset(&sphere)) else {
            continue;
        };
        let mean_db = everywhere.level_db.sum_axis(Axis(0)) / sphere.len() as f64;
        corrections.push(Correction {
            setup: name.to_owned(),
            frequency_hz: offset.frequencies_hz,
            common_db: (&mean_db + &aview1(&offset.common_db)).to_vec(),
            common_size_db: None,
            azimuth_deg: azimuth_deg.clone(),
            directional_db: (offset.level_db - mean_db).outer_iter().map(tidy).collect(),
            itd_us: tidy(aview1(&offset.itd_us)),
        });
    }
    let sum_db = corrections
        .iter()
        .map(|lab| Array1::from(lab.common_db.clone()))
        .reduce(|sum, lab| sum + lab);
    let middle_db = sum_db.unwrap_or_default() / corrections.len() as f64;
    for lab in &mut corrections {
        let common_db = &aview1(&lab.common_db) - &middle_db;
        lab.common_size_db = size_db(&lab.frequency_hz, common_db.view(), equaliser.rate_hz());
        let gain_db =
            common_db.slice(s![Band::PAPER.bins(&lab.frequency_hz)]).mean().unwrap_or_default();
        lab.common_db = tidy((common_db - gain_db).view());
    }
    Ok(corrections)
}

fn tidy(values: ArrayView1<f64>) -> Vec<f64> {
    values.iter().copied().map(rounded).collect()
}

/// The spectral distance that a colouring makes; `None` at a rate too low for the auditory bands.
fn size_db(frequencies_hz: &[f64], colouring_db: ArrayView1<f64>, rate_hz: f64) -> Option<f64> {
    let click =
        Measurements::new(Array3::ones((1, 2, 1)), &[Direction::from_degrees(0.0, 0.0)], rate_hz);
    let gains_db = colouring_db.insert_axis(Axis(0)).to_owned();
    let coloured = filtered(&click, frequencies_hz, [gains_db.clone(), gains_db]);
    let [plain, coloured] = [click, coloured].map(|head| Cues::of(&head.check().ok()?).ok());
    Some(Distance::between(&plain?, &coloured?).ok()?.spectral_db)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gain_is_no_colouring_and_a_step_is() {
        let size =
            |db: [f64; 4]| size_db(&[0.0, 4_000.0, 4_400.0, 20_000.0], aview1(&db), 48e3).unwrap();
        assert!(size([5.0; 4]) < 0.01);
        assert!((size([-3.0, -3.0, 3.0, 3.0]) - 3.0).abs() < 0.2);
    }
}
