//! Before and after: what an equaliser hides and what it keeps, on people that it never saw.

mod corrections;
mod cues;
mod imposed;
mod judges;
mod listening;
mod protocols;
mod views;

use earmark_datasets::Registry;
use earmark_equalise::{Corpus, Equaliser, LEAST_PEOPLE, Method};
use earmark_features::{Draw, Flaw, Member, Progress};
use earmark_report::{EQUALISATION_FORMAT, Equalisation};

use crate::{Error, folds_in_turn, inventory};
use protocols::Trial;

/// The classifiers get at most this many people of each lab, as each is equalised in every fold.
const MOST_PEOPLE: usize = 24;
const FOLDS: usize = 5;

/// How an equaliser is assessed.
#[derive(Clone, Copy, Debug)]
pub struct Assessing<'a> {
    /// The seed of every random draw.
    pub seed: u64,
    /// Where the datasets' names, licences and citations come from.
    pub registry: &'a Registry,
}

impl Default for Assessing<'static> {
    fn default() -> Self {
        Self { seed: 0, registry: Registry::builtin() }
    }
}

impl Assessing<'_> {
    /// Assesses an equaliser that was fitted on `corpus`, by fitting its like on parts of the
    /// corpus and judging the files that those write for the other people. The result does not
    /// depend on the number of threads.
    pub fn run(
        &self,
        corpus: &Corpus,
        equaliser: &Equaliser,
        progress: &dyn Progress,
    ) -> Result<Equalisation, Error> {
        let all = corpus.features();
        let people = all.smallest_lab().1.min(MOST_PEOPLE);
        let judged = all.at_most(people, Draw::Seeded(self.seed));
        let needed = match equaliser.method().learns() {
            true => (LEAST_PEOPLE * FOLDS).div_ceil(FOLDS - 1),
            false => FOLDS,
        };
        let folds = (people >= needed).then(|| folds_in_turn(&judged, FOLDS)).transpose()?;
        let mut results = Equalisation {
            format: EQUALISATION_FORMAT,
            earmark_version: env!("CARGO_PKG_VERSION").to_owned(),
            setups: all.labs().iter().map(|lab| lab.name.clone()).collect(),
            chance: 1.0 / all.labs().len() as f64,
            method: equaliser.method().to_string(),
            target: equaliser.target_lab().map(String::from),
            seed: self.seed,
            rate_hz: equaliser.rate_hz(),
            taps: equaliser.taps(),
            corrections: corrections::of(equaliser)?,
            remains: remains(equaliser.method()),
            ..Equalisation::default()
        };

        let mut first_fold = None;
        if let Some(folds) = &folds {
            let outcome =
                Trial::new(corpus, equaliser, &judged, &mut results.caveats).and_then(|trial| {
                    first_fold = trial.held_out(folds, &mut results, progress)?;
                    trial.fresh_people(&mut results, progress)
                });
            or_caveat(outcome, "A test with classifiers", &mut results.caveats)?;
        } else {
            results.caveats.push(format!(
                "Scoring classifiers and personal cues on held-out people needs {needed} people \
                 in each lab, and {} has {people}.",
                all.smallest_lab().0
            ));
        }

        let scored_in = first_fold.as_ref().and(folds.as_ref());
        results.labs = inventory::labs(all, all, &judged, scored_in, self.registry)?;

        let mut listeners = Vec::from_iter(judged.members());
        match first_fold.as_ref().zip(folds) {
            Some((_, folds)) if equaliser.method().learns() => {
                listeners.retain(|member| folds.fold_of(member.person) == Some(0))
            }
            None if equaliser.method().learns() => {
                results.caveats.push(
                    "The listeners are people that the equaliser was fitted on, as nobody could \
                     be held out."
                        .into(),
                );
            }
            _ => {}
        }
        let heard_through = first_fold.as_ref().unwrap_or(equaliser);
        let outcome =
            listening::assess(&listeners, heard_through, equaliser, &mut results, progress);
        or_caveat(outcome, "The model listener", &mut results.caveats)?;
        Ok(results)
    }
}

/// Where these files do not allow an analysis, a sentence says so and the others go on.
fn or_caveat(
    outcome: Result<(), Error>,
    analysis: &str,
    caveats: &mut Vec<String>,
) -> Result<(), Error> {
    match outcome {
        Err(
            why @ (Error::Features(_)
            | Error::Hearing(_)
            | Error::Equalise(earmark_equalise::Error::TooFewPeople { .. })),
        ) => {
            caveats.push(format!("{analysis} is left out: {why}."));
            Ok(())
        }
        outcome => outcome,
    }
}

/// Names the member's file as the one that has a flaw.
fn blame(member: &Member) -> impl Fn(Flaw) -> Error {
    |flaw| Error::Features(member.subject.with_flaw(flaw).into())
}

fn remains(method: Method) -> Vec<String> {
    let always = "Each file keeps its grid, its radius, its metadata and its name, and any of \
                  these still names the lab. Give a model the same directions from every lab, and \
                  none of the rest.";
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
        Method::Population => {
            "Each person’s diffuse-field part, and their own levels below 750 Hz, are replaced. \
             So are echoes after 2.9 ms and all phase but the ITD. The measure of personal cues \
             does not count those. The ITD is left as measured, so it and the waveforms still \
             show something of the lab."
        }
    };
    let learnt = [fitted, populations].into_iter().filter(|_| method.learns());
    [always, lost].into_iter().chain(learnt).map(String::from).collect()
}
