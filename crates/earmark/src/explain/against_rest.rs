//! A classifier for one lab against all others, as the paper proposes.

use earmark_classify::{Classifier, Estimate, Folds};
use earmark_features::{Band, Ears, Features};
use earmark_report::{BandScore, DirectionScore};
use ndarray::Axis;

use crate::Error;
use crate::draws::in_turn;

/// The edges between the bands that are tried one by one.
const EDGES_HZ: [f64; 6] = [500.0, 1_000.0, 2_000.0, 4_000.0, 8_000.0, 12_000.0];

pub(super) struct Scores {
    pub whole: Estimate,
    pub by_band: Vec<BandScore>,
    pub by_direction: Vec<DirectionScore>,
}

pub(super) fn scores(
    features: &Features,
    lab: usize,
    band: Band,
    folds: &Folds,
) -> Result<Scores, Error> {
    let (ears, frequencies_hz) = (features.magnitude_db(band), features.frequencies_hz(band));
    let directions = &features.ground().directions;
    let all = Vec::from_iter(0..directions.len());

    let top_hz = band.high_hz.min(features.ground().rate_hz / 2.0);
    let inner = EDGES_HZ.into_iter().filter(|&hz| band.low_hz < hz && hz < top_hz);
    let edges_hz = Vec::from_iter([band.low_hz].into_iter().chain(inner).chain([top_hz]));
    let mut by_band = Vec::new();
    for edges in edges_hz.windows(2) {
        let bins = Band::new(edges[0], edges[1]).bins(&frequencies_hz);
        if !bins.is_empty() {
            let score = against_rest(&ears.part(&all, bins), lab, folds)?;
            by_band.push(BandScore { band_hz: [edges[0], edges[1]], score });
        }
    }
    let on_direction = |index: usize| {
        let score = against_rest(&ears.part(&[index], 0..frequencies_hz.len()), lab, folds)?;
        Ok(DirectionScore { direction: directions[index], score })
    };
    let by_direction = all.iter().copied().map(on_direction).collect::<Result<_, Error>>()?;
    Ok(Scores { whole: against_rest(&ears, lab, folds)?, by_band, by_direction })
}

/// A linear SVM learns from the lab's people and as many of the others, so that it has no reason
/// to favour the rest. It is scored on everyone held out, with the lab and the rest weighing alike.
fn against_rest(ears: &Ears, lab: usize, folds: &Folds) -> Result<Estimate, Error> {
    let rows = ears.by_ear().values;
    let is_own = |ear: usize| ears.labs[ear] == lab;
    let mut answers = [Vec::new(), Vec::new()];
    for fold in 0..folds.count() {
        let is_tested = |person: usize| folds.fold_of(person) == Some(fold);
        let own = in_turn(ears, |of, person| of == lab && !is_tested(person));
        let mut rest = in_turn(ears, |of, person| of != lab && !is_tested(person));
        rest.truncate(own.len());
        let train = [own, rest].concat().concat();
        let test = Vec::from_iter((0..rows.nrows()).filter(|&ear| is_tested(ears.people[ear])));
        if train.is_empty() || test.is_empty() {
            continue;
        }
        let classes = Vec::from_iter(train.iter().map(|&ear| usize::from(is_own(ear))));
        let model =
            Classifier::LinearSvm.fit_rows(rows.select(Axis(0), &train).view(), &classes)?;
        let guesses = model.predict_rows(rows.select(Axis(0), &test).view())?;
        for (&ear, guess) in test.iter().zip(guesses) {
            let class = usize::from(is_own(ear));
            answers[class].push((ears.people[ear], guess == class));
        }
    }
    Ok(Estimate::mean(&answers.map(Estimate::by_group)))
}
