//! Is it real? Permutation tests on the magnitudes, which shuffle people between labs.

use earmark_classify::{Family, Null, Scan, Shuffles};
use earmark_dsp::median;
use earmark_features::{Band, Ears, Features};
use earmark_report::{Significance, Statistic};
use ndarray::{Array2, Array3, ArrayView2, Axis, s};

use super::LEVEL;
use crate::Error;
use crate::budget::SHUFFLES;
use crate::draws::subjects;
use crate::permutation::PermutationTest;

/// No measurement is repeatable to less than this.
const LEAST_DEVIATION_DB: f32 = 0.05;
/// The half-widths of the peaks and dips that are looked for in the common part.
const CONTRAST_SCALES_HZ: [f64; 3] = [190.0, 380.0, 760.0];

/// How labs differ in their magnitudes, and which of that luck does not explain.
#[derive(Debug)]
pub struct Differences {
    pub(super) features: Features,
    pub(super) band: Band,
    pub(super) significance: Significance,
    /// The mean over ears and directions, then its contrast at each scale; bins side by side.
    pub(super) common: Marked,
    /// The contrasts' reach to either side, in bins.
    pub(super) contrast_reach: [usize; 3],
    /// Every ear, direction and bin.
    pub(super) whole: Marked,
    /// The same, less the subject's common part.
    pub(super) directional: Marked,
    /// The same, as the distance from the lab's median.
    pub(super) spread: Marked,
}

/// A scan, and the `|t|` above which a difference is significant.
#[derive(Debug)]
pub(super) struct Marked {
    pub scan: Scan,
    pub threshold: f32,
}

impl Differences {
    /// Tests the labs of `features` against each other in a band. People are scaled as `features`
    /// has them, so use its default: a gain for each lab is itself a difference.
    pub fn find(features: &Features, band: Band, seed: u64) -> Result<Self, Error> {
        features.require_bins(band)?;
        let (mut spectra, labs) = by_subject(features.magnitude_db(band));
        let test = PermutationTest::new(&labs, LEVEL, seed)?;
        let step_hz = features.ground().rate_hz / features.ground().taps as f64;
        let contrast_reach =
            CONTRAST_SCALES_HZ.map(|hz| 2 * ((hz / step_hz).round() as usize).max(1));
        let levels = spectra.sum_axis(Axis(1)) / spectra.len_of(Axis(1)) as f32;
        let curves = with_contrasts(&levels, contrast_reach);

        let [mmd, whole] = test.statistics(flat(&spectra), LEAST_DEVIATION_DB)?;
        let common = test.shuffles.scan(curves.view(), LEAST_DEVIATION_DB)?.null;
        let significance = significance(&test, &[mmd, common, whole], features);

        // Nothing is marked unless the labs differ at all, so then nothing needs shuffling.
        let differ = significance.distinguishable == Some(true);
        let shuffles = if differ { test.shuffles } else { Shuffles::new(&labs, 0, seed)? };
        let mark = |values: ArrayView2<f32>| shuffles.scan_residuals(values, LEAST_DEVIATION_DB);
        let (common, whole) = (mark(curves.view())?, mark(flat(&spectra))?);
        let spread = mark(deviations(flat(&spectra), &labs).view())?;
        spectra -= &levels.insert_axis(Axis(1));
        let directional = mark(flat(&spectra))?;
        let scans = [common, whole, directional, spread];
        let family = differ.then(|| Family::of(scans.iter().map(|scan| &scan.null)));
        let [common, whole, directional, spread] = scans.map(|scan| {
            let threshold =
                family.as_ref().map(|family| family.threshold(&scan.null, LEVEL) as f32);
            Marked { scan, threshold: threshold.unwrap_or(f32::INFINITY) }
        });
        let features = features.clone();
        Ok(Self {
            features,
            band,
            significance,
            common,
            contrast_reach,
            whole,
            directional,
            spread,
        })
    }

    /// The test behind the verdict, with no outcome if there are too few people. It does not know
    /// of leaks; an audit's [verdict](earmark_report::Verdict) allows for them.
    pub fn significance(&self) -> &Significance {
        &self.significance
    }
}

fn significance(test: &PermutationTest, nulls: &[Null; 3], features: &Features) -> Significance {
    let names = [
        "Kernel test on whole spectra",
        "Largest difference common to all directions",
        "Largest difference at one direction and frequency",
    ];
    let (p_value, distinguishable) = test.outcome(nulls, &Family::of(nulls));
    let describe = |(name, null): (&str, &Null)| {
        let shuffled = null.shuffled();
        let shuffled_percentiles = (0..=100).map(|n| shuffled[n * (SHUFFLES - 1) / 100]).collect();
        Statistic { name: name.to_owned(), observed: null.observed(), shuffled_percentiles }
    };
    let tested = names.into_iter().zip(nulls).filter(|_| p_value.is_some());
    Significance {
        distinguishable,
        p_value,
        level: LEVEL,
        shuffles: if p_value.is_some() { SHUFFLES } else { 0 },
        directions: features.ground().directions.len(),
        people_per_lab: features.smallest_lab().1,
        statistics: tested.map(describe).collect(),
    }
}

/// `[subject, ear and direction, value]` and each subject's lab, rising: people are what is
/// shuffled. Each gives as many ears as all have.
pub(super) fn by_subject(ears: Ears) -> (Array3<f32>, Vec<usize>) {
    let subjects = subjects(&ears.labs, &ears.people);
    let each = subjects.iter().map(Vec::len).min().unwrap_or(0);
    let order = Vec::from_iter(subjects.iter().flat_map(|own| &own[..each]).copied());
    let labs = Vec::from_iter(subjects.iter().map(|own| ears.labs[own[0]]));
    let (count, directions, width) = ears.values.dim();
    // Ears that are in order already are not copied, as they may be most of the memory in use.
    let values = if order.iter().copied().eq(0..count) { ears } else { ears.select(&order) }.values;
    (values.into_shape_clone((labs.len(), each * directions, width)).unwrap_or_default(), labs)
}

pub(super) fn flat(values: &Array3<f32>) -> ArrayView2<'_, f32> {
    let (subjects, rows, width) = values.dim();
    (values.view().into_shape_with_order((subjects, rows * width)))
        .expect("the array is owned, so it is contiguous")
}

/// Appends, for each reach, how far each neighbourhood stands above those to either side. People
/// differ by decibels in their broad level, but little in that, so a narrow resonance stands out.
fn with_contrasts(levels: &Array2<f32>, reaches: [usize; 3]) -> Array2<f32> {
    let bins = levels.ncols();
    let mut curves = Array2::zeros((levels.nrows(), 4 * bins));
    curves.slice_mut(s![.., ..bins]).assign(levels);
    for (curve, reach) in (1..).zip(reaches) {
        let half = reach / 2 - 1;
        let around = |bin: usize| {
            let near = levels.slice(s![.., bin.saturating_sub(half)..bins.min(bin + half + 1)]);
            near.sum_axis(Axis(1)) / near.ncols() as f32
        };
        for bin in 0..bins {
            let (below, above) =
                (bin.checked_sub(reach), Some(bin + reach).filter(|&to| to < bins));
            let contrast = match (below, above) {
                (Some(below), Some(above)) => around(bin) - (around(below) + around(above)) / 2.0,
                // At the edges, where roll-offs show, one side has to do. The weight keeps this below
                // the contrast of a peak on that side, and above that of a bin beside a roll-off.
                (Some(side), None) | (None, Some(side)) => {
                    (around(bin) - around(side)) * (2.0 / 3.0)
                }
                (None, None) => continue,
            };
            curves.column_mut(curve * bins + bin).assign(&contrast);
        }
    }
    curves
}

/// Each value's distance from its lab's median, whose mean is Brown and Forsythe's spread.
fn deviations(values: ArrayView2<f32>, labs: &[usize]) -> Array2<f32> {
    let mut deviations = values.to_owned();
    let mut first = 0;
    for lab in labs.chunk_by(|a, b| a == b) {
        for mut column in deviations.slice_mut(s![first..first + lab.len(), ..]).columns_mut() {
            let middle =
                median(column.iter().map(|&value| value.into())).unwrap_or_default() as f32;
            column.mapv_inplace(|value| (value - middle).abs());
        }
        first += lab.len();
    }
    deviations
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_contrast_ignores_a_slope_and_keeps_a_peak() {
        let levels =
            Array2::from_shape_fn((1, 30), |(_, bin)| bin as f32 + 4.0 * f32::from(bin == 20));
        let curves = with_contrasts(&levels, [2, 4, 8]);
        assert_eq!([5, 18, 20].map(|bin| curves[[0, 30 + bin]]), [0.0, -2.0, 4.0]);
    }
}
