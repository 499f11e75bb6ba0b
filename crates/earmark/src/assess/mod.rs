//! Before and after: what an equaliser hides and what it keeps, on people that it never saw.

mod corrections;
mod cues;
mod imposed;
mod judges;
mod listening;
mod protocols;
mod views;

use earmark_cohort::{Cohort, Member};
use earmark_datasets::Registry;
use earmark_equalise::{Corpus, Equaliser, Error as Equalising, Method, Params};
use earmark_features::{Draw, Features, Progress};
use earmark_report::{Caveat, CaveatKind, EQUALISATION_FORMAT, Equalisation, Merging, Task};

use self::views::Viewpoint;
use crate::{Comparing, Error, Kind, budget, inventory};

/// An analysis's value, and what a reader should know of it.
type Noted<T> = (T, Vec<Caveat>);

/// Whom to fit on.
type Chosen<'a> = &'a dyn Fn(&Member) -> bool;

/// Everyone, and how to fit the assessed equaliser's like on some of them.
struct Fitting<'a> {
    all: &'a Cohort,
    refit: &'a dyn Fn(Chosen) -> Result<Equaliser, Equalising>,
}

/// How an equaliser is assessed.
#[derive(Clone, Copy, Debug)]
pub struct Assessing<'a> {
    /// The seed of every random draw.
    pub seed: u64,
    /// How many people the user's own lab has to train on, in the test of merging.
    pub own_people: usize,
    /// Where the datasets' names, licences and citations come from.
    pub registry: &'a Registry,
}

impl Default for Assessing<'static> {
    fn default() -> Self {
        Self { seed: 0, own_people: Comparing::default().own_people, registry: Registry::builtin() }
    }
}

impl Assessing<'_> {
    /// Assesses an equaliser that was fitted on `corpus`, by fitting its like on parts of the
    /// corpus and judging what those make of the other people. The result does not
    /// depend on the number of threads.
    pub fn run(
        &self,
        corpus: &Corpus,
        equaliser: &Equaliser,
        progress: &dyn Progress,
    ) -> Result<Equalisation, Error> {
        let refit = |chosen: Chosen| corpus.fit(equaliser.target_lab(), chosen);
        let viewpoint = Viewpoint::new(corpus.cohort(), equaliser)?;
        self.assess(
            &Fitting { all: corpus.cohort(), refit: &refit },
            equaliser,
            viewpoint,
            progress,
        )
    }

    /// The same for an equaliser that `params` gave on the `features` of a grid.
    pub fn on_grid(
        &self,
        features: &Features,
        params: &Params,
        equaliser: &Equaliser,
        progress: &dyn Progress,
    ) -> Result<Equalisation, Error> {
        let refit = |chosen: Chosen| params.fit(&features.select(chosen), &());
        let viewpoint = Viewpoint::on_grid(features, equaliser)?;
        self.assess(&Fitting { all: features, refit: &refit }, equaliser, viewpoint, progress)
    }

    fn merging(&self, all: &Cohort, progress: &dyn Progress) -> Result<Noted<Merging>, Error> {
        let merging =
            Comparing { own_people: self.own_people, seed: self.seed }.run(all, progress)?;
        let lacks = |task| !merging.scores.iter().any(|score| score.task == task);
        let why = if merging.scores.is_empty() {
            Some(format!(
                "The test of merging needs two labs with dense grids or four shared directions, and \
                 one with three people beyond the {} to train on.",
                self.own_people
            ))
        } else {
            lacks(Task::Upsampling5)
                .then(|| "Upsampling is left out, as it needs two labs with dense grids.".into())
        };
        Ok((merging, Vec::from_iter(why.map(|why| CaveatKind::LeftOut.says(why)))))
    }

    fn assess(
        &self,
        fitting: &Fitting,
        equaliser: &Equaliser,
        (viewpoint, on_views): Noted<Viewpoint>,
        progress: &dyn Progress,
    ) -> Result<Equalisation, Error> {
        let all = fitting.all;
        let setups = Vec::from_iter(all.labs().iter().map(|lab| lab.name.clone()));
        let people = all.smallest_lab().1.min(budget::JUDGED_PEOPLE);
        let drawn = all.at_most(people, Draw::Seeded(self.seed));
        let judged = viewpoint.hold(&drawn)?;
        let corrections = corrections::of(equaliser)?;

        let scores = protocols::judge(fitting, equaliser, &judged, &viewpoint, progress);
        let (scores, on_scores) = or_caveat(scores, protocols::NAME)?;
        let (listeners, on_listeners) = scores.listeners(&drawn, equaliser.method());
        let through = scores.first_equaliser.as_ref().unwrap_or(equaliser);
        let heard =
            listening::assess(&listeners, &viewpoint, through, equaliser, self.seed, progress);
        let ((hearing, disturbance), on_hearing) = or_caveat(heard, "The model listener")?;

        let (merging, on_merging) = or_caveat(self.merging(all, progress), "The test of merging")?;

        let caveats = [on_views, on_scores, on_listeners, on_hearing, on_merging].concat();
        Ok(Equalisation {
            format: EQUALISATION_FORMAT,
            earmark_version: env!("CARGO_PKG_VERSION").to_owned(),
            chance: 1.0 / setups.len() as f64,
            setups,
            method: equaliser.method().to_string(),
            target: equaliser.target_lab().map(String::from),
            seed: self.seed,
            rate_hz: equaliser.rate_hz(),
            taps: equaliser.taps(),
            held_out: scores.held_out,
            fresh_people: scores.fresh_people,
            personal_cues_kept: scores.personal_cues_kept,
            merging,
            command: None,
            hearing,
            corrections,
            disturbance,
            remains: remains(equaliser),
            caveats: caveats.iter().map(|caveat| caveat.text.clone()).collect(),
            typed_caveats: caveats,
            labs: inventory::labs(all, all, &judged, scores.folds.as_ref(), self.registry)?,
            retired: Default::default(),
        })
    }
}

/// Where these files do not allow an analysis, a sentence says so and the others go on.
fn or_caveat<T: Default>(outcome: Result<Noted<T>, Error>, name: &str) -> Result<Noted<T>, Error> {
    match outcome {
        Err(
            why @ (Error::Features(_)
            | Error::Hearing(_)
            | Error::Equalise(
                Equalising::TooFewPeople { .. }
                | Equalising::TooFewInAll { .. }
                | Equalising::Cohort(_),
            )),
        ) if why.kind() != Kind::Cancelled => {
            Ok(left_out(CaveatKind::LeftOut, format!("{name} is left out: {why}.")))
        }
        outcome => outcome,
    }
}

fn left_out<T: Default>(kind: CaveatKind, why: impl Into<String>) -> Noted<T> {
    (T::default(), vec![kind.says(why)])
}

fn remains(equaliser: &Equaliser) -> Vec<String> {
    let (method, is_on_grid) = (equaliser.method(), equaliser.grid().is_some());
    let always = if is_on_grid {
        "Each file keeps its metadata and its name, and says which directions its lab covers. Any \
         of these still names the lab. Give a model the directions that all labs cover, and none \
         of the rest."
    } else {
        "Each file keeps its grid, its radius, its metadata and its name, and any of these still \
         names the lab. Give a model the same directions from every lab, and none of the rest. To \
         train on the whole sphere, equalise on a grid: interpolating these files brings the lab back."
    };
    let fitted = "The equaliser behind the written files was fitted on their subjects, so an \
                  audit of them scores too low and proves nothing. The scores here come from \
                  equalisers that were fitted without the people scored.";
    let populations = "Whatever sets one lab’s people apart from another’s on average, such as \
                       the size of their heads, is taken away with the fingerprint.";
    let lost = match method {
        Method::Format => {
            "Only the rate, length, onset and level were made alike, so each lab’s colouring and \
             room remain."
        }
        Method::DiffuseField => {
            "Each ear’s diffuse-field response is divided out, the person’s own part of it too. \
             What a lab does to some directions and not to others remains."
        }
        Method::CommonMean => {
            "The responses are minimum phase with the ITD put back. How much a lab’s people vary \
             still marks it."
        }
        Method::Population if is_on_grid => {
            "The files lack each ear’s diffuse-field response, its own levels below 750 Hz and its \
             finest spectral detail; an export keeps those beside the levels. All phase but the ITD \
             is lost. The ITD is only interpolated, so it and the waveforms still show something \
             of the lab."
        }
        Method::Population => {
            "Each person’s diffuse-field part, and their own levels below 750 Hz, are replaced. \
             So are echoes after 2.9 ms and all phase but the ITD. The measure of personal cues \
             does not count those. The ITD is kept, up to the error in the table of changes, so it and the waveforms still \
             show something of the lab."
        }
    };
    let learnt = [fitted, populations].into_iter().filter(|_| method.learns());
    [always, lost].into_iter().chain(learnt).map(String::from).collect()
}
