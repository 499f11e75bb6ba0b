//! Reading equalisers of format 1, whose arrays have one more column: the ear's lead in µs.

use ndarray::{Array, Array1, Array3, Axis, Dimension, Slice};

use crate::Equaliser;
use crate::analysis_grid::AnalysisGrid;
use crate::correction::{Correction, Reshaping};
use crate::setup::{Fitted, Setup};
use crate::store::short_digest;
use crate::target::{Expansion, Target, Variation};

// Postcard stores a struct as it does the tuple of its fields.
type StoredTarget = (Option<String>, Expansion, Array1<f64>, Option<Variation>);
type StoredLab = (String, Vec<Fitted>, Vec<[f64; 2]>, Array3<f32>, Option<Reshaping>, Array1<f64>);

pub(crate) fn decode(body: &[u8]) -> Option<Equaliser> {
    let (analysis, target, labs): (AnalysisGrid, Option<StoredTarget>, Vec<StoredLab>) =
        postcard::from_bytes(body).ok()?;
    let target_id = short_digest(&(&analysis, &target));
    let target = target.map(|(lab, Expansion(mut mean_db), colouring_db, mut variation)| {
        let lead_us = Some(Expansion(take_lead(&mut mean_db)));
        variation.iter_mut().for_each(|variation| _ = take_lead(&mut variation.log_spread.0));
        Target { lab, mean_db: Expansion(mean_db), lead_us, colouring_db, variation }
    });
    let mut setups = Vec::new();
    let labs =
        labs.into_iter().map(|(name, fitted, directions, mut offset_db, mut reshaping, ctf_db)| {
            reshaping.iter_mut().for_each(|reshaping| _ = take_lead(&mut reshaping.gain));
            // A damaged file may state huge sides for an empty array.
            let leads_us =
                Some(take_lead(&mut offset_db)).filter(|leads_us| !leads_us.is_empty())?;
            let lead_offset_us = leads_us.mapv(f64::from).sum_axis(Axis(2)).sum_axis(Axis(0)) / 2.0;
            let (people, angles, rates_hz) = (fitted.len(), directions.clone(), Vec::new());
            setups.push(Setup {
                name,
                people,
                uncertainty_db: None,
                fitted,
                angles,
                radius_m: None,
                rates_hz,
            });
            Some(Correction { directions, offset_db, lead_offset_us, reshaping, ctf_db })
        });
    let labs = labs.collect::<Option<_>>()?;
    Some(Equaliser { analysis, target, labs, sphere: None, setups, target_id })
}

fn take_lead<T: Clone, D: Dimension>(values: &mut Array<T, D>) -> Array<T, D> {
    let last = Axis(values.ndim() - 1);
    let knots = values.len_of(last).saturating_sub(1);
    let lead = values.slice_axis(last, Slice::from(knots..)).to_owned();
    *values = values.slice_axis(last, Slice::from(..knots)).to_owned();
    lead
}
