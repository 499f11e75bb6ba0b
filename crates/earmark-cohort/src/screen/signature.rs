//! A head in brief, by which it is told from other people and held against other heads. It is taken
//! at fixed directions, whichever the user works on.

use std::sync::LazyLock;

use earmark_dsp::{Fft, median, power_to_db};
use earmark_sofa::Direction;
use ndarray::{Array2, Array3, ArrayView1, Axis, s};
use sha2::{Digest, Sha256};

use earmark_head::Measurements;

/// The bands begin here, where the pinna starts to set people apart...
pub(super) const LOWEST_HZ: f64 = 1_000.0;
/// ...and are this wide, which hides the ripple of late reflections that a window may remove...
pub(super) const BAND_WIDTH_HZ: f64 = 750.0;
/// ...up to 16 kHz, above which labs' filters differ.
const BANDS: usize = 20;
/// A measurement this near to a probe shows what a head does there.
const PROBE_REACH_DEG: f64 = 16.0;

/// The probes: rings of 12 at 0° and ±30° of elevation, and of 4 at 60°.
pub(super) static PROBES: LazyLock<Vec<Direction>> = LazyLock::new(|| {
    let rings = [(0, 30), (30, 30), (-30, 30), (60, 90)].into_iter();
    let angles = rings.flat_map(|(up, step)| (0..360).step_by(step).map(move |round| (round, up)));
    angles.map(|(round, up)| Direction::from_degrees(f64::from(round), f64::from(up))).collect()
});

static MIRROR: LazyLock<Vec<Option<usize>>> = LazyLock::new(|| images(|[x, y, z]| [x, -y, z]));

/// A head's or a lab's levels in broad bands at some fixed directions, and its interaural axis.
#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    /// For each probe, the nearest measurement; none if that is nearer still to another probe.
    pub(crate) directions: Vec<Option<Direction>>,
    /// `[band, ear, probe]`.
    pub(crate) levels_db: Array3<f32>,
    /// Equal for heads whose samples are.
    pub(crate) digest: [u8; 16],
    pub(super) side_itd_s: Option<f64>,
    pub(super) turn_deg: Option<f64>,
    pub(super) is_mirrored: bool,
}

impl Signature {
    pub(super) fn of(
        head: &Measurements,
        side_itd_s: Option<f64>,
        turn_deg: Option<f64>,
        is_mirrored: bool,
    ) -> Self {
        let nearest = |probe: &Direction| {
            let cosines = (0..head.rows()).map(|row| (row, head.direction(row).cosine_to(*probe)));
            // The margin settles ties by the order of the rows, and not by round-off.
            cosines.fold((0, -2.0), |best, at| if at.1 > best.1 + 1e-9 { at } else { best })
        };
        let nearest = Vec::from_iter(PROBES.iter().map(nearest));
        let is_best = |probe: usize| {
            let (row, cosine) = nearest[probe];
            nearest.iter().position(|other| other.0 == row && other.1 > cosine - 1e-9)
                == Some(probe)
                && nearest.iter().all(|other| other.0 != row || other.1 < cosine + 1e-9)
        };
        let rows = Vec::from_iter((0..PROBES.len()).map(|at| is_best(at).then_some(nearest[at].0)));

        let least_size = (4.0 * head.rate_hz / BAND_WIDTH_HZ) as usize;
        let mut fft = Fft::new(head.taps().max(least_size).next_power_of_two());
        let bins_per_hz = fft.size() as f64 / head.rate_hz;
        let bands = (((head.rate_hz / 2.0 - LOWEST_HZ) / BAND_WIDTH_HZ) as usize).min(BANDS);
        let mut levels_db = Array3::zeros((bands, 2, PROBES.len()));
        let mut digest = Sha256::new_with_prefix((head.rows() as u64).to_le_bytes());
        for (probe, row) in rows.iter().enumerate().filter_map(|(at, row)| Some((at, (*row)?))) {
            for ear in 0..2 {
                let spectrum = fft.spectrum(head.response(row, ear));
                for (band, level_db) in
                    levels_db.slice_mut(s![.., ear, probe]).iter_mut().enumerate()
                {
                    // A bin counts as far as it lies within the band.
                    let [from, to] = [band, band + 1].map(|edge| edge_hz(edge) * bins_per_hz + 0.5);
                    let share = |bin: usize| to.min(bin as f64 + 1.0) - from.max(bin as f64);
                    let bins = from as usize..spectrum.len().min(to as usize + 1);
                    let power: f64 = bins.map(|bin| share(bin) * spectrum[bin].norm_sqr()).sum();
                    *level_db = power_to_db(power / (to - from)) as f32;
                }
            }
            let start =
                head.response(row, probe % 2).iter().copied().chain([head.stated_itd_s(row)]);
            digest.update(Vec::from_iter(start.flat_map(|tap| (tap as f32).to_le_bytes())));
        }
        Self {
            directions: rows.iter().map(|row| row.map(|row| head.direction(row))).collect(),
            levels_db,
            digest: std::array::from_fn({
                let digest = digest.finalize();
                move |byte| digest[byte]
            }),
            side_itd_s,
            turn_deg,
            is_mirrored,
        }
    }

    /// The signature of a symmetric head, whose left ear has `levels_db` at `frequencies_hz` for a
    /// direction, if it has any there.
    pub fn of_levels(
        frequencies_hz: &[f64],
        levels_db: impl Fn(Direction) -> Option<Vec<f64>>,
        side_itd_s: Option<f64>,
    ) -> Self {
        let top_hz = frequencies_hz.last().copied().unwrap_or_default();
        let bands = (((top_hz - LOWEST_HZ) / BAND_WIDTH_HZ) as usize).min(BANDS);
        let in_band = |levels_db: &[f64], band: usize| {
            let bins = frequencies_hz.iter().zip(levels_db);
            let own = bins.filter(|bin| (edge_hz(band)..edge_hz(band + 1)).contains(bin.0));
            median(own.map(|bin| *bin.1)).unwrap_or(f64::NAN) as f32
        };
        let left = Vec::from_iter(PROBES.iter().map(|&probe| levels_db(probe)));
        let folded = Array2::from_shape_fn((bands, PROBES.len()), |(band, probe)| {
            left[probe].as_ref().map_or(f32::NAN, |levels_db| in_band(levels_db, band))
        });
        Self { side_itd_s, ..Self::of_folded(&folded) }
    }

    /// The median of some heads, each at its own gain.
    pub(crate) fn typical<'a>(heads: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let folded = Vec::from_iter(heads.clone().map(Self::folded));
        let bands = folded.iter().map(Array2::nrows).min().unwrap_or(0);
        let middle = Array2::from_shape_fn((bands, PROBES.len()), |at| {
            let levels = folded.iter().map(|head| f64::from(head[at])).filter(|db| db.is_finite());
            median(levels).unwrap_or(f64::NAN) as f32
        });
        Self {
            side_itd_s: median(heads.clone().filter_map(|head| head.side_itd_s)),
            turn_deg: median(heads.clone().filter_map(|head| head.turn_deg)),
            is_mirrored: 2 * heads.filter(|head| head.is_mirrored).count() > folded.len(),
            ..Self::of_folded(&middle)
        }
    }

    /// A text that is equal for files of one and the same measurement.
    pub fn id(&self) -> String {
        base16ct::lower::encode_string(&self.digest)
    }

    fn of_folded(folded: &Array2<f32>) -> Self {
        let levels_db =
            Array3::from_shape_fn((folded.nrows(), 2, PROBES.len()), |(band, ear, at)| {
                folded[[band, [at, MIRROR[at].unwrap_or(at)][ear]]]
            });
        let directions = PROBES.iter().copied().map(Some).collect();
        let (side_itd_s, turn_deg) = (None, None);
        Self { directions, levels_db, digest: [0; 16], side_itd_s, turn_deg, is_mirrored: false }
    }

    /// `[band, probe]`: the mean of the left and the mirrored right ear, less the gain of the
    /// lowest band, and NaN where nothing was measured nearby.
    pub(super) fn folded(&self) -> Array2<f32> {
        let least_cosine = PROBE_REACH_DEG.to_radians().cos();
        let is_near = |probe: usize| {
            self.directions[probe].is_some_and(|own| own.cosine_to(PROBES[probe]) > least_cosine)
        };
        let mut folded = Array2::from_elem((self.levels_db.dim().0, PROBES.len()), f32::NAN);
        for (probe, mut levels) in folded.axis_iter_mut(Axis(1)).enumerate() {
            if let Some(image) = MIRROR[probe].filter(|&image| is_near(probe) && is_near(image)) {
                let ear = |ear: usize, probe: usize| self.levels_db.slice(s![.., ear, probe]);
                levels.assign(&((&ear(0, probe) + &ear(1, image)) / 2.0));
            }
        }
        let gain_db = folded.outer_iter().next().map_or(0.0, finite_mean);
        folded - gain_db
    }
}

fn edge_hz(edge: usize) -> f64 {
    LOWEST_HZ + BAND_WIDTH_HZ * edge as f64
}

/// For each probe, the one that a reflection takes it to.
pub(super) fn images(reflect: fn([f64; 3]) -> [f64; 3]) -> Vec<Option<usize>> {
    let image = |probe: &Direction| {
        let image = Direction::of(reflect(probe.vector()))?;
        PROBES.iter().position(|other| other.cosine_to(image) > 0.999)
    };
    PROBES.iter().map(image).collect()
}

/// NaN if no value is a number.
pub(super) fn finite_mean(values: ArrayView1<f32>) -> f32 {
    let finite = values.iter().filter(|value| value.is_finite());
    finite.clone().sum::<f32>() / finite.count() as f32
}
