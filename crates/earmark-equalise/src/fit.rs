//! Fitting: the target from all labs, and for each lab the correction that carries it there.

use earmark_features::Member;
use ndarray::Array1;
use rayon::prelude::*;

use crate::centred::Centred;
use crate::frame::Frame;
use crate::matrix::middle;
use crate::sample::Sample;
use crate::target::{Detail, Field, Target, Variation};
use crate::{Corpus, Equaliser, Error, Method};

/// The target's mean resolves about 10° where a few labs have dense grids.
const MEAN_DETAIL: Detail = Detail { order: 20, smoothing: 0.009 };
/// Its spread, and one lab's departure from it, vary more slowly.
const BROAD_DETAIL: Detail = Detail { order: 20, smoothing: 0.225 };

impl Corpus {
    /// Fits an equaliser on the people who are `chosen`. The target is the lab named, or else the
    /// middle of all labs with its diffuse field flat.
    pub fn fit(
        &self,
        target_lab: Option<&str>,
        chosen: impl Fn(&Member) -> bool,
    ) -> Result<Equaliser, Error> {
        let frame = &self.frame;
        if !frame.method.learns() {
            let equaliser = Equaliser { frame: frame.clone(), target: None, labs: Vec::new() };
            return target_lab.map_or(Ok(equaliser), |_| Err(Error::NoTarget(frame.method)));
        }
        let samples = self.samples(chosen)?;
        let find = |name: &str| {
            let given = || samples.iter().map(|sample| sample.name.to_owned()).collect();
            (samples.iter().position(|sample| sample.name == name))
                .ok_or_else(|| Error::UnknownTarget { lab: name.to_owned(), given: given() })
        };
        let leader = target_lab.map(find).transpose()?;
        let mut target = mean_target(frame, &samples, leader)?;
        let total_weight = samples.iter().map(Sample::weight).sum::<f64>();
        let centred: Vec<_> = samples
            .par_iter()
            .map(|sample| Centred::new(sample, frame, &target, sample.weight() / total_weight))
            .collect::<Result<_, _>>()?;

        let mut reshapings = vec![None; centred.len()];
        if frame.method == Method::Population {
            let models = leader.map_or(0..centred.len(), |lab| lab..lab + 1);
            let covariance = middle(centred[models.clone()].iter().map(|lab| &lab.covariance));
            let carried: Vec<_> =
                centred.par_iter().map(|lab| lab.carried_to(frame, &covariance)).collect();
            let spreads = Vec::from_iter(carried[models].iter().map(|lab| lab.log_spread()));
            let log_spread = Field::fit(&spreads, BROAD_DETAIL)?;
            reshapings = (carried.par_iter().map(|lab| lab.reshaping(&log_spread).map(Some)))
                .collect::<Result<_, _>>()?;
            target.variation = Some(Variation { covariance, log_spread });
        }
        let labs = centred.iter().zip(reshapings).map(|(lab, how)| lab.correction(frame, how));
        let labs = labs.collect();
        Ok(Equaliser { frame: frame.clone(), target: Some(target), labs })
    }

    /// Adds these labs to an equaliser, against its frozen target, so that no other lab's files
    /// change. The corpus must have been [measured for it](crate::Measuring::frozen).
    pub fn add_to(
        &self,
        equaliser: &Equaliser,
        chosen: impl Fn(&Member) -> bool,
    ) -> Result<Equaliser, Error> {
        let mut extended = equaliser.clone();
        let Some(target) = &equaliser.target else { return Ok(extended) };
        if self.frame != equaliser.frame {
            return Err(Error::OtherFrame);
        }
        for sample in self.samples(chosen)? {
            if equaliser.labs().any(|known| known == sample.name) {
                return Err(Error::KnownLab(sample.name.to_owned()));
            }
            let centred = Centred::new(&sample, &self.frame, target, 0.0)?;
            let reshaping =
                target.variation.as_ref().map(|Variation { covariance, log_spread }| {
                    centred.carried_to(&self.frame, covariance).reshaping(log_spread)
                });
            extended.labs.push(centred.correction(&self.frame, reshaping.transpose()?));
        }
        Ok(extended)
    }

    fn samples(&self, chosen: impl Fn(&Member) -> bool) -> Result<Vec<Sample<'_>>, Error> {
        let labs = self.features().labs().iter().enumerate();
        let sample = |(index, name)| {
            let people = self
                .people
                .iter()
                .filter(|person| person.member.lab == index && chosen(&person.member));
            Sample::new(name, people.collect())
        };
        labs.map(|(index, lab)| (index, &lab.name[..])).map(sample).collect()
    }
}

fn mean_target(frame: &Frame, samples: &[Sample], leader: Option<usize>) -> Result<Target, Error> {
    let means: Vec<_> =
        samples.par_iter().map(|sample| sample.observed_mean(None)).collect::<Result<_, _>>()?;
    let mut mean = Field::fit(&means, MEAN_DETAIL)?;
    let leader = leader.map(|lab| &samples[lab]);
    if let Some(leader) = leader {
        // Where the leader has no measurements, the other labs still supply the detail.
        mean.0 += &Field::fit(&[leader.observed_mean(Some(&mean))?], BROAD_DETAIL)?.0;
    }
    let colouring_db = match (frame.method, leader) {
        (_, Some(leader)) => leader.common_db(frame),
        (Method::Population, None) => -mean.diffuse_field_db(frame.lead())?,
        (_, None) => Array1::zeros(frame.lead()),
    };
    Ok(Target {
        lab: leader.map(|sample| sample.name.to_owned()),
        mean,
        colouring_db,
        variation: None,
    })
}

#[cfg(test)]
mod tests {
    use earmark_sofa::Direction;
    use ndarray::Array2;

    use super::*;
    use crate::target::Observed;

    #[test]
    fn the_target_does_not_keep_the_difference_of_two_sparse_labs_a_degree_apart() {
        let rings = [0.0, -1.0].map(|elevation_deg| {
            Vec::from_iter(
                (0..24).map(|n| Direction::from_degrees(f64::from(15 * n), elevation_deg)),
            )
        });
        let labs = [(&rings[0], 1.0), (&rings[1], -1.0)].map(|(directions, level_db)| Observed {
            directions,
            weights: &[4.0; 24],
            values: Array2::from_elem((24, 1), level_db),
        });
        let target = Field::fit(&labs, MEAN_DETAIL).unwrap();
        let levels_db = target.at([rings[0][0], rings[1][0]]).unwrap();
        assert!((levels_db[[0, 0]] - levels_db[[1, 0]]).abs() < 0.2, "{levels_db}");
    }
}
