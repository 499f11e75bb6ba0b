//! Fitting: the target from all labs, and for each lab the correction that carries it there.

use std::ops::Range;

use earmark_cohort::Member;
use ndarray::Array1;
use rayon::prelude::*;

use crate::correction::Reshaping;
use crate::matrix::barycentre;
use crate::residuals::Residuals;
use crate::sample::Sample;
use crate::target::{Expansion, Target, Variation};
use crate::{Corpus, Equaliser, Error, LEAST_PEOPLE, Method};

impl Corpus {
    /// Fits an equaliser on the people who are `chosen`. The target is the lab named, or else the
    /// barycentre of all labs with its diffuse field flat.
    pub fn fit(
        &self,
        target_lab: Option<&str>,
        chosen: impl Fn(&Member) -> bool,
    ) -> Result<Equaliser, Error> {
        let method = self.analysis.method;
        if !method.learns() {
            let equaliser =
                Equaliser::new(self.analysis.clone(), None, Vec::new(), None, Vec::new());
            return target_lab.map_or(Ok(equaliser), |_| Err(Error::NoTarget(method)));
        }
        let samples = self.samples(chosen, LEAST_PEOPLE)?;
        let leader = target_lab
            .map(|name| position_of(name, samples.iter().map(|lab| lab.name)))
            .transpose()?;

        let target = self.mean_target(&samples, leader)?;
        let total_weight = samples.iter().map(Sample::weight).sum::<f64>();
        let residuals = samples
            .par_iter()
            .map(|lab| Residuals::new(self, lab, &target, lab.weight() / total_weight));
        let residuals: Vec<_> = residuals.collect::<Result<_, _>>()?;
        let models = leader.map_or(0..samples.len(), |lab| lab..lab + 1);
        let common =
            (method == Method::Population).then(|| self.common_variation(&residuals, models));
        let (variation, reshapings) = common.transpose()?.unzip();
        let (target, mut reshapings) =
            (Target { variation, ..target }, reshapings.into_iter().flatten());
        let labs = residuals.iter().map(|lab| lab.correction(&target, reshapings.next()));
        let labs = labs.collect::<Result<_, _>>()?;
        Ok(Equaliser::new(
            self.analysis.clone(),
            Some(target),
            labs,
            None,
            samples.iter().map(|lab| lab.setup(None)).collect(),
        ))
    }

    /// Adds these labs to an equaliser, against its frozen target, so that no other lab's files
    /// change. The corpus must have been [measured for it](crate::Measuring::frozen).
    pub fn add_to(
        &self,
        equaliser: &Equaliser,
        chosen: impl Fn(&Member) -> bool,
    ) -> Result<Equaliser, Error> {
        let mut extended = equaliser.clone();
        if self.analysis != equaliser.analysis || equaliser.sphere.is_some() {
            return Err(Error::OtherAnalysis);
        }
        let Some(target) = &equaliser.target else { return Ok(extended) };
        for sample in
            self.samples(chosen, if target.variation.is_some() { 1 } else { LEAST_PEOPLE })?
        {
            if equaliser.labs().any(|known| known == sample.name) {
                return Err(Error::KnownLab(sample.name.to_owned()));
            }
            let residuals = Residuals::new(self, &sample, target, 0.0)?;
            let (residuals, reshaping, uncertainty_db) = match &target.variation {
                Some(variation) if sample.people.len() < LEAST_PEOPLE => {
                    let (leaning, uncertainty_db) =
                        residuals.leaning_on(&equaliser.labs, &variation.covariance);
                    (leaning, None, Some(uncertainty_db))
                }
                Some(Variation { covariance, log_spread }) => {
                    let reshaping = residuals.transported_to(covariance).reshaping(log_spread)?;
                    (residuals, Some(reshaping), None)
                }
                None => (residuals, None, None),
            };
            extended.labs.push(residuals.correction(target, reshaping)?);
            extended.setups.push(sample.setup(uncertainty_db));
        }
        Ok(extended)
    }

    fn samples(
        &self,
        chosen: impl Fn(&Member) -> bool,
        least: usize,
    ) -> Result<Vec<Sample<'_>>, Error> {
        let of = |lab| {
            self.people.iter().filter(|one| one.member.lab == lab && chosen(&one.member)).collect()
        };
        self.cohort()
            .labs()
            .iter()
            .enumerate()
            .map(|(index, lab)| Sample::new(&lab.name, of(index), least))
            .collect()
    }

    fn mean_target(&self, samples: &[Sample], leader: Option<usize>) -> Result<Target, Error> {
        let (fine, broad) = (self.tuning.mean_smoothing, self.tuning.broad_smoothing);
        let means: Vec<_> = samples
            .par_iter()
            .map(|sample| sample.observed_mean(None))
            .collect::<Result<_, _>>()?;
        let mut mean_db = Expansion::fit(&means, fine)?;
        let leader = leader.map(|lab| &samples[lab]);
        if let Some(leader) = leader {
            // Where the leader has no measurements, the other labs still supply the detail.
            mean_db.0 += &Expansion::fit(&[leader.observed_mean(Some(&mean_db))?], broad)?.0;
        }
        let models = leader.map_or(samples, std::slice::from_ref);
        let leads_us = Vec::from_iter(models.iter().filter_map(Sample::observed_lead_us));
        let lead_us =
            (!leads_us.is_empty()).then(|| Expansion::fit(&leads_us, fine)).transpose()?;
        let colouring_db = match (self.analysis.method, leader) {
            (_, Some(leader)) => leader.ctf_db(&self.analysis),
            (Method::Population, None) => -mean_db.diffuse_field_db()?,
            (_, None) => Array1::zeros(self.analysis.knots()),
        };
        let lab = leader.map(|sample| sample.name.to_owned());
        Ok(Target { lab, mean_db, lead_us, colouring_db, variation: None })
    }

    /// How the labs that are `models` vary, and what gives each lab that variation.
    fn common_variation(
        &self,
        labs: &[Residuals],
        models: Range<usize>,
    ) -> Result<(Variation, Vec<Reshaping>), Error> {
        let covariance = barycentre(labs[models.clone()].iter().map(|lab| &lab.covariance));
        let transported: Vec<_> =
            labs.par_iter().map(|lab| lab.transported_to(&covariance)).collect();
        let spreads = Vec::from_iter(transported[models].iter().map(|lab| lab.log_spread()));
        let log_spread = Expansion::fit(&spreads, self.tuning.broad_smoothing)?;
        let reshapings = transported.par_iter().map(|lab| lab.reshaping(&log_spread));
        let reshapings = reshapings.collect::<Result<_, _>>()?;
        Ok((Variation { covariance, log_spread }, reshapings))
    }
}

pub(crate) fn position_of<'a>(
    name: &str,
    labs: impl Iterator<Item = &'a str> + Clone,
) -> Result<usize, Error> {
    let unknown = || Error::UnknownTarget {
        lab: name.to_owned(),
        given: labs.clone().map(String::from).collect(),
    };
    labs.clone().position(|lab| lab == name).ok_or_else(unknown)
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
        let target = Expansion::fit(&labs, crate::Tuning::default().mean_smoothing).unwrap();
        let levels_db = target.at([rings[0][0], rings[1][0]]).unwrap();
        assert!((levels_db[[0, 0]] - levels_db[[1, 0]]).abs() < 0.2, "{levels_db}");
    }
}
