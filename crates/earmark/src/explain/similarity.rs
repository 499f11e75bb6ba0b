//! Which labs are alike? An accuracy for each pair, and the groups that those make.

use earmark_classify::{Classifier, Folds};
use earmark_features::{Band, Features};
use earmark_report::{Estimate, Group, Pair, Similarity, Unit};
use ndarray::Array2;
use rayon::prelude::*;

use super::causes;
use crate::{Error, samples};

/// As in the paper's Figure 2. With the bass in, nearly every pair is told apart without fail.
const LOWEST_HZ: f64 = 1_000.0;
/// Groups with a lower mean silhouette than this are no groups.
const LEAST_SILHOUETTE: f64 = 0.1;

/// Tells each pair of labs apart from single directions, within `band` and from 1 kHz up. A
/// group's likely cause draws on which labs are
/// [`diffuse_field_equalised`](super::diffuse_field_equalised).
pub fn similarity(
    features: &Features,
    band: Band,
    folds: &Folds,
    is_equalised: &[Option<bool>],
) -> Result<Similarity, Error> {
    let upper = Band::new(band.low_hz.max(LOWEST_HZ), band.high_hz);
    let band = if features.require_bins(upper).is_ok() { upper } else { band };
    let (ears, labs) = (features.magnitude_db(band), features.labs());
    let pairs =
        Vec::from_iter((0..labs.len()).flat_map(|a| (a + 1..labs.len()).map(move |b| [a, b])));
    let tell_apart = |pair: &[usize; 2]| {
        let mut ears = ears.select(&Vec::from_iter(
            (0..ears.labs.len()).filter(|&ear| pair.contains(&ears.labs[ear])),
        ));
        ears.labs.iter_mut().for_each(|lab| *lab = usize::from(*lab == pair[1]));
        Ok(Classifier::LinearSvm.cross_validate(&samples(&ears, Unit::Direction)?, folds)?.estimate)
    };
    let scores: Vec<Estimate> = pairs.par_iter().map(tell_apart).collect::<Result<_, Error>>()?;

    let mut distances = Array2::zeros((labs.len(), labs.len()));
    for (&[a, b], score) in pairs.iter().zip(&scores) {
        // A pair that is not shown to differ is as alike as can be.
        let distance = if score.interval[0] > 0.5 { score.accuracy - 0.5 } else { 0.0 };
        (distances[[a, b]], distances[[b, a]]) = (distance, distance);
    }
    let name = |lab: usize| labs[lab].name.clone();
    let group = |members: Vec<usize>| Group {
        likely_cause: causes::of_group(&members, is_equalised),
        setups: members.into_iter().map(name).collect(),
    };
    Ok(Similarity {
        band_hz: [band.low_hz, band.high_hz.min(features.ground().rate_hz / 2.0)],
        pairs: pairs
            .iter()
            .zip(scores)
            .map(|(pair, score)| Pair { setups: pair.map(name), score })
            .collect(),
        groups: groups(&distances).into_iter().map(group).collect(),
    })
}

/// Joins the labs by average linkage, and keeps the stage whose groups are best set apart.
fn groups(distances: &Array2<f64>) -> Vec<Vec<usize>> {
    let mut clusters = Vec::from_iter((0..distances.nrows()).map(|lab| vec![lab]));
    let mut stages = Vec::new();
    while let Some((_, a, b)) = (0..clusters.len())
        .flat_map(|b| (0..b).map(move |a| (a, b)))
        .map(|(a, b)| (mean_distance(distances, &clusters[a], &clusters[b]), a, b))
        .min_by(|x, y| x.0.total_cmp(&y.0))
    {
        stages.push((silhouette(distances, &clusters), clusters.clone()));
        let joined = clusters.remove(b);
        clusters[a].extend(joined);
    }
    let order = clusters.concat();
    let mut groups = match stages.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((silhouette, groups)) if silhouette >= LEAST_SILHOUETTE => groups,
        _ if distances.iter().all(|&distance| distance == 0.0) => clusters,
        _ => order.iter().map(|&lab| vec![lab]).collect(),
    };
    groups.sort_by_key(|group| order.iter().position(|lab| *lab == group[0]));
    groups
}

/// Over all pairs of different labs; NaN if there is none.
fn mean_distance(distances: &Array2<f64>, from: &[usize], to: &[usize]) -> f64 {
    let pairs = from.iter().flat_map(|&a| to.iter().map(move |&b| [a, b])).filter(|[a, b]| a != b);
    pairs.clone().map(|pair| distances[pair]).sum::<f64>() / pairs.count() as f64
}

/// Rousseeuw's: how much nearer labs are to their own group than to the next, from -1 to 1.
fn silhouette(distances: &Array2<f64>, groups: &[Vec<usize>]) -> f64 {
    let of_lab = |lab: usize, group: &Vec<usize>| {
        let own = mean_distance(distances, &[lab], group);
        let others = groups.iter().filter(|other| *other != group);
        let next = others.map(|other| mean_distance(distances, &[lab], other)).fold(1.0, f64::min);
        (next - own) / next.max(own)
    };
    let each = groups.iter().flat_map(|group| group.iter().map(move |&lab| of_lab(lab, group)));
    each.filter(|width| width.is_finite()).sum::<f64>() / distances.nrows() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_are_made_only_where_there_are_some() {
        let grouped = |within: f64, between: f64| {
            groups(&Array2::from_shape_fn(
                (4, 4),
                |(a, b)| if a % 2 == b % 2 { within } else { between },
            ))
        };
        assert_eq!(grouped(0.2, 0.45), [[0, 2], [1, 3]]);
        assert_eq!(grouped(0.0, 0.0).len(), 1);
        assert_eq!(grouped(0.4, 0.4).len(), 4);
    }
}
