//! The paper's experiments on downloaded datasets.

use earmark_datasets::download::{Outcome, Trust};
use earmark_features::{Harmonising, Progress};
use earmark_report::{Audit, Note};

use crate::{Auditing, Error, reproduce};

const STAND_IN: &str = "an unverified stand-in: another variant or issue than the paper's file";

/// Runs the paper's experiments on exactly the files that these downloads hold, whatever else lies
/// in their folders. Each stand-in, and each file that matched no digest, gets a note on its lab.
pub fn reproduce_downloaded(
    outcomes: &[Outcome],
    auditing: &Auditing,
    harmonising: &Harmonising,
    progress: &dyn Progress,
) -> Result<Audit, Error> {
    let files = (outcomes.iter())
        .flat_map(|outcome| outcome.held.iter().map(|held| outcome.folder.join(&held.name)));
    let mut audit = reproduce(&Vec::from_iter(files), auditing, harmonising, progress)?;
    let with_files = outcomes.iter().filter(|outcome| !outcome.held.is_empty());
    for (lab, outcome) in audit.labs.iter_mut().zip(with_files) {
        lab.notes.extend(outcome.held.iter().filter_map(|held| {
            let is_stand_in = outcome.stand_ins.contains(&held.name);
            let text = if is_stand_in { STAND_IN } else { caveat(held.trust)? };
            Some(Note { file: held.name.clone(), text: text.to_owned() })
        }));
    }
    Ok(audit)
}

/// What a reader should know of a file that is not verified.
pub(crate) fn caveat(trust: Trust) -> Option<&'static str> {
    match trust {
        Trust::Verified => None,
        Trust::Unverified => Some("unverified: no digest is known for it"),
        Trust::Accepted => Some("accepted by the user, although it matches no known digest"),
        Trust::Changed => Some("changed: it matches no known digest"),
        Trust::Broken => Some("broken: it is cut short, unreadable or no SOFA file"),
    }
}
