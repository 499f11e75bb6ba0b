//! Fitting on a grid: the target from all labs, and for each lab what carries it there.

use earmark_cohort::{Draw, Member, Progress};
use earmark_dsp::median;
use earmark_features::{CommonGround, Directions, Features, Lab, Wishes};
use earmark_sofa::Direction;
use ndarray::{Array1, Array2, Array3, Axis, s, stack};
use rayon::prelude::*;

use super::layout::{Filling, Layout, SCALES};
use super::texture::{self, People};
use super::{SphereLab, SphereModel};
use crate::analysis_grid::{AnalysisGrid, taps_at};
use crate::setup::{Fitted, Setup};
use crate::shrink::{Prior, kept_share, notch_bias};
use crate::{Equaliser, Error, LEAST_PEOPLE, Tuning};

/// More people than this add nothing to a lab's mean that matters...
const MOST_PEOPLE: usize = 200;
/// ...and this many show how its people vary.
const MOST_VARYING: usize = 32;
/// Someone who covers less of what their lab does is equalised, but not learnt from.
const LEAST_COVERAGE: f32 = 0.8;

/// How an equaliser is fitted on a grid; see [`Equaliser::params`].
#[derive(Clone, Debug, Default)]
pub struct Params {
    /// The lab into whose domain all are carried; by default none, which gives DTFs.
    pub target_lab: Option<String>,
    /// The constants.
    pub tuning: Tuning,
}

impl Equaliser {
    /// The default way of fitting on features, which keeps their directions and bins.
    pub fn params() -> Params {
        Params::default()
    }

    /// The same with the labs of `features` added, against its frozen target, so that no other
    /// lab's results change. One person is enough.
    pub fn with_labs(
        &self,
        features: &Features,
        tuning: &Tuning,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        tuning.check()?;
        let mut extended = self.clone();
        let model = extended.sphere.as_mut().ok_or(Error::NoGrid)?;
        self.check_ground(features.ground())?;
        self.check_newcomers(features)?;
        let samples = samples(features)?;
        if let Some(known) = samples.iter().find(|lab| self.labs().any(|name| name == lab.name)) {
            return Err(Error::KnownLab(known.name.to_owned()));
        }
        let means = progress.each("Fitting", &samples, |lab| lab.means(&model.layout, tuning))?;
        extended.setups.extend(model.learn(&samples, &means, tuning, progress)?);
        Ok(extended)
    }
}

impl Params {
    /// What to harmonise labs to before fitting: a grid, and no more of the responses than a head
    /// and torso need.
    pub fn wishes(labs: &[Lab], grid: Vec<Direction>) -> Wishes {
        let wishes = Wishes { directions: Directions::Grid(grid), ..Wishes::default() };
        let peopled = Vec::from_iter(labs.iter().filter(|lab| !lab.subjects.is_empty()).cloned());
        let longest =
            |ground: CommonGround| Some(taps_at(ground.rate_hz)).filter(|&taps| taps < ground.taps);
        Wishes { taps: CommonGround::of(&peopled, &wishes).ok().and_then(longest), ..wishes }
    }

    /// Fits on everyone in `features`, so leave out whoever a model will be tested on. The result
    /// does not depend on the number of threads.
    pub fn fit(&self, features: &Features, progress: &dyn Progress) -> Result<Equaliser, Error> {
        self.tuning.check()?;
        let (ground, samples) = (features.ground(), samples(features)?);
        let leader = self
            .target_lab
            .as_ref()
            .map(|name| crate::fit::position_of(name, samples.iter().map(|lab| lab.name)));
        let (people, needed) =
            (samples.iter().map(|lab| lab.people.len()).sum(), LEAST_PEOPLE - 1 + samples.len());
        if people < needed {
            return Err(Error::TooFewInAll { found: people, needed });
        }
        let count = ground.directions.len();
        let anchors =
            Vec::from_iter((0..count).filter(|&at| samples.iter().all(|lab| lab.covered[at])));
        if anchors.len() < 2 {
            return Err(earmark_cohort::Error::NothingCovered(count).into());
        }
        let layout =
            Layout::new(&ground.directions, ground.rate_hz, ground.taps, anchors, &self.tuning)?;

        let means = progress.each("Fitting", &samples, |lab| lab.means(&layout, &self.tuning))?;
        let measured_db = over_labs(&samples, means.iter().map(|lab| &lab.measured_db));
        let mut target_db = measured_db.clone();
        target_db
            .slice_mut(s![.., layout.personal.clone()])
            .assign(&over_labs(&samples, means.iter().map(|lab| &lab.smoothed_db)));
        let radius_m =
            median(samples.iter().map(|lab| lab.people[0].subject.radius_m)).unwrap_or(1.0);
        let (priors, references, labs) = Default::default();
        let mut model = SphereModel {
            layout,
            target_db,
            measured_db,
            priors,
            references,
            labs,
            leader: leader.transpose()?,
            radius_m,
        };
        let setups = model.learn(&samples, &means, &self.tuning, progress)?;
        Ok(Equaliser::new(
            AnalysisGrid::of_bins(ground.rate_hz, ground.taps),
            None,
            Vec::new(),
            Some(model),
            setups,
        ))
    }
}

/// The people of one lab that are learnt from.
struct Sample<'a> {
    features: &'a Features,
    lab: usize,
    name: &'a str,
    people: Vec<Member>,
    /// The directions that most of their ears cover.
    covered: Array1<bool>,
}

/// A lab's mean DTFs, `[ear, direction, bin]`, and its mean CTF.
struct Means {
    measured_db: Array3<f32>,
    smoothed_db: Array3<f32>,
    /// What notches have taken from the smoothed ones, which those have got back.
    notch_bias_db: Array2<f32>,
    ctf_db: Array1<f32>,
    filling: Filling,
}

/// Those of the labs that have members.
fn samples(features: &Features) -> Result<Vec<Sample<'_>>, Error> {
    features.refuse_faults(|_| true)?;
    let is_equalised = |one: &Member| {
        one.subject.equalised().is_some() || features.harmonised(one).removed.is_some()
    };
    features.each_member("", &(), |one| {
        if is_equalised(one) { Err(earmark_cohort::Flaw::Equalised) } else { Ok(()) }
    })?;
    let drawn = features.at_most(MOST_PEOPLE, Draw::Seeded(0));
    let covers = |one: &Member| {
        features.harmonised(one).levels.covered.mapv(f32::from).sum_axis(Axis(0)) / 2.0
    };
    let sample = |(lab, name)| {
        let mut people = Vec::from_iter(drawn.members_of(lab).cloned());
        let widest = people.iter().map(|one| covers(one).sum()).reduce(f32::max)?;
        people.retain(|one| covers(one).sum() >= LEAST_COVERAGE * widest);
        let shares = people.iter().map(covers).reduce(|sum, own| sum + own)? / people.len() as f32;
        Some(Sample { features, lab, name, covered: shares.mapv(|share| share > 0.5), people })
    };
    Ok(features.labs().iter().map(|lab| &lab.name[..]).enumerate().filter_map(sample).collect())
}

/// `[direction, bin]`: the mean over both ears and the labs that cover each direction, or else all.
fn over_labs<'a>(samples: &[Sample], means: impl Iterator<Item = &'a Array3<f32>>) -> Array2<f32> {
    let weights = samples
        .iter()
        .map(|lab| lab.covered.mapv(|is| if is { 1.0 } else { 1e-6 }).insert_axis(Axis(1)));
    let weighted =
        means.zip(weights).map(|(mean, weight)| (mean.sum_axis(Axis(0)) * &weight, 2.0 * weight));
    weighted
        .reduce(|a, b| (a.0 + b.0, a.1 + b.1))
        .map(|(sum, weight)| sum / weight)
        .unwrap_or_default()
}

impl Sample<'_> {
    fn levels_db(&self, person: &Member) -> &Array3<f32> {
        &self.features.harmonised(person).levels.magnitude_db
    }

    fn smoothed_dtfs(&self, layout: &Layout, person: &Member) -> [Array2<f32>; 2] {
        [0, 1].map(|ear| {
            layout
                .smoothed_dtf(self.levels_db(person).slice(s![ear, .., layout.personal.clone()]))
                .0
        })
    }

    fn means(&self, layout: &Layout, tuning: &Tuning) -> Means {
        let (mut measured_db, mut ctf_db) =
            (Array3::zeros(self.levels_db(&self.people[0]).dim()), Array1::zeros(layout.bins()));
        let mut smoothed_db = ndarray::Array4::zeros((
            self.people.len(),
            2,
            self.covered.len(),
            layout.personal.len(),
        ));
        for (person, mut smoothed_db) in self.people.iter().zip(smoothed_db.outer_iter_mut()) {
            for (ear, own_db) in self.smoothed_dtfs(layout, person).iter().enumerate() {
                let levels_db = self.levels_db(person).index_axis(Axis(0), ear);
                let own_ctf_db = layout.ctf_db(levels_db);
                measured_db
                    .index_axis_mut(Axis(0), ear)
                    .scaled_add(1.0, &(&levels_db - &own_ctf_db));
                smoothed_db.index_axis_mut(Axis(0), ear).assign(own_db);
                ctf_db += &own_ctf_db;
            }
        }
        let (count, notch_bias_db) = (
            self.people.len() as f32,
            notch_bias(smoothed_db.view(), tuning.amplitude_power as f32),
        );
        let smoothed_db = smoothed_db.sum_axis(Axis(0)) / count + &notch_bias_db;
        let filling = layout.filling(self.covered.view());
        Means {
            measured_db: measured_db / count,
            smoothed_db,
            notch_bias_db,
            ctf_db: ctf_db / (2.0 * count),
            filling,
        }
    }

    /// Some people's smoothed DTFs less `[ear, direction, bin]`.
    fn residuals(&self, layout: &Layout, filling: &Filling, base_db: &Array3<f32>) -> People {
        let of = |person: &Member| {
            let [left, right] = self.smoothed_dtfs(layout, person);
            [(left, 0), (right, 1)]
                .map(|(own_db, ear)| filling.fill(own_db - base_db.index_axis(Axis(0), ear)))
        };
        self.people.par_iter().take(MOST_VARYING).map(of).collect()
    }
}

/// What both ears share, and how they differ.
fn shared_and_differing([left, right]: &[Array2<f32>; 2]) -> [Array2<f32>; 2] {
    [(left + right) / 2.0, (left - right) / 2.0]
}

impl SphereModel {
    /// Learns what carries each of some labs to the target. The first labs also give the priors.
    fn learn(
        &mut self,
        samples: &[Sample],
        means: &[Means],
        tuning: &Tuning,
        progress: &dyn Progress,
    ) -> Result<Vec<Setup>, Error> {
        let (layout, target_db) =
            (&self.layout, self.target_db.slice(s![.., self.layout.personal.clone()]));
        // Each of the first labs has a part of its own sampling error in the target.
        let error_share =
            if self.labs.is_empty() { (1.0 - 1.0 / samples.len() as f64).max(0.1) } else { 1.0 };
        let departures = |all: &Array3<f32>, filling: &Filling, from: ndarray::ArrayView2<f32>| {
            [0, 1].map(|ear| filling.fill(&all.index_axis(Axis(0), ear) - &from))
        };
        let labs = Vec::from_iter(samples.iter().zip(means));
        let by_scale = |ears: &[Array2<f32>; 2]| {
            shared_and_differing(ears).map(|part| layout.split(part.view()))
        };
        let found = progress.each("Fitting", &labs, |(_, lab)| {
            by_scale(&departures(&lab.smoothed_db, &lab.filling, target_db))
        })?;
        if self.priors.is_empty() {
            self.priors = priors(layout, &labs, &found, error_share, progress)?;
        }

        let (mut learnt, mut setups, mut residuals) = (Vec::new(), Vec::new(), Vec::new());
        for ((sample, means), found) in labs.into_iter().zip(found) {
            progress.check()?;
            let people = sample.people.len();
            let settings =
                [(error_share, tuning.shared_shrinkage), (1.0, tuning.differing_shrinkage)];
            let [shared, differing] = [0, 1].map(|part| {
                let (error_share, shrinkage) = settings[part];
                let scales = found[part].iter().zip(&self.priors);
                let shrunk = scales.map(|(mean, priors)| {
                    priors[part].shrunk(mean, &layout.anchors, people, error_share, shrinkage)
                });
                shrunk.reduce(|a, b| (a.0 + b.0, a.1 + b.1)).unwrap_or_default()
            });
            let offset_db = stack![Axis(0), &shared.0 + &differing.0, &shared.0 - &differing.0];
            residuals.push(sample.residuals(layout, &means.filling, &(&offset_db + &target_db)));

            // The way back restores the fine structure of the lab's mean too, as far as it is real.
            let [left, right] =
                departures(&means.measured_db, &means.filling, self.measured_db.view());
            let mut detail_db = stack![Axis(0), left, right];
            let personal = s![.., .., layout.personal.clone()];
            let [left, right] =
                departures(&(&means.smoothed_db - &means.notch_bias_db), &means.filling, target_db);
            detail_db.slice_mut(personal).scaled_add(-1.0, &stack![Axis(0), left, right]);
            let both_db = sure_detail(detail_db, people) + &self.measured_db;
            let mut mean_db = stack![Axis(0), both_db, both_db];
            mean_db.slice_mut(personal).scaled_add(1.0, &offset_db);
            learnt.push((offset_db, mean_db, means.ctf_db.clone()));

            let files = sample
                .features
                .members_of(sample.lab)
                .map(|one| Fitted::of_id(&one.subject, &one.signature));
            let uncertainty_db = (shared.1 + differing.1).sqrt();
            setups.push(Setup::new(
                sample.name,
                &sample.people,
                files.collect(),
                Some(uncertainty_db),
            ));
        }
        let textures = texture::learn(layout, &residuals, target_db, &mut self.references, tuning);
        let labs = learnt.into_iter().zip(textures);
        self.labs.extend(labs.map(|((offset_db, mean_db, ctf_db), texture)| SphereLab {
            offset_db,
            mean_db,
            ctf_db,
            texture,
        }));
        Ok(setups)
    }
}

/// How people vary within their labs, and how the labs' means do, at each scale.
fn priors(
    layout: &Layout,
    labs: &[(&Sample, &Means)],
    found: &[[Vec<Array2<f32>>; 2]],
    error_share: f64,
    progress: &dyn Progress,
) -> Result<Vec<[Prior; 2]>, Error> {
    let bins = layout.personal.len();
    let scatters = progress.each("Fitting", labs, |(sample, means)| {
        let mut sums = ndarray::Array4::<f32>::zeros((2, SCALES, bins, bins));
        for ears in
            sample.residuals(layout, &means.filling, &(&means.smoothed_db - &means.notch_bias_db))
        {
            for (part, own) in shared_and_differing(&ears).iter().enumerate() {
                for (scale, own) in layout.split(own.view()).iter().enumerate() {
                    let own = own.select(Axis(0), &layout.anchors);
                    sums.slice_mut(s![part, scale, .., ..])
                        .scaled_add(1.0 / own.nrows() as f32, &own.t().dot(&own));
                }
            }
        }
        sums.mapv(f64::from)
    })?;
    let freedom = |count: usize| count.min(MOST_VARYING) as f64 * (1.0 - 1.0 / count as f64);
    let freedom = labs.iter().map(|lab| freedom(lab.0.people.len())).sum::<f64>();
    let covariances =
        scatters.into_iter().reduce(|sum, own| sum + own).unwrap_or_default() / freedom;
    let of_scale = |scale: usize| {
        [0, 1].map(|part| {
            let means = labs.iter().zip(found).map(|(lab, found)| {
                (found[part][scale].select(Axis(0), &layout.anchors), lab.0.people.len())
            });
            Prior::new(covariances.slice(s![part, scale, .., ..]), means, [error_share, 1.0][part])
        })
    };
    Ok((0..SCALES).into_par_iter().map(of_scale).collect())
}

/// `[ear, direction, bin]`, each bin as far as the two ears agree, since luck seldom does.
fn sure_detail(detail_db: Array3<f32>, people: usize) -> Array2<f32> {
    let [shared, differing] =
        shared_and_differing(&[0, 1].map(|ear| detail_db.index_axis(Axis(0), ear).to_owned()));
    let ratios = shared.pow2().sum_axis(Axis(0)) / (differing.pow2().sum_axis(Axis(0)) + 1e-9);
    shared * ratios.mapv(|ratio| kept_share(ratio.into(), 1.0, people) as f32)
}
