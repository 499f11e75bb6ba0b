//! Fits an equaliser on most people, stores it, and equalises everyone with the stored copy.
//!
//! `cargo run -p earmark-equalise --example equalise -- [OUT LAB...]`; with no arguments it works
//! on simulated labs in a temporary folder.
#![expect(clippy::print_stdout, reason = "an example shows its results")]

use std::path::PathBuf;

use earmark_equalise::features::{Intake, Lab};
use earmark_equalise::{Equaliser, Measuring};
use earmark_simulate::{SimulatedLab, write_labs};

fn main() -> anyhow::Result<()> {
    let scratch = tempfile::tempdir()?;
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    let (out, labs) = match arguments.next() {
        Some(out) => (out, arguments.collect()),
        None => {
            println!("No labs were given, so these two are simulated, and nothing is kept.");
            let labs = write_labs(&SimulatedLab::paper_ten()[1..3], 15, 0, scratch.path())?;
            (scratch.path().join("equalised"), labs)
        }
    };

    let corpus = Measuring::default().run(Lab::open_all(&labs, &Intake::default())?, &())?;
    // Every fifth person stays unseen, for testing whatever is trained on the files.
    let model = out.join("labs.equaliser");
    corpus.fit(None, |member| member.person % 5 != 0)?.write(&model)?;

    let equaliser = Equaliser::read(&model)?;
    for lab in corpus.cohort().labs() {
        let for_lab = equaliser.for_lab(&lab.name)?;
        for subject in &lab.subjects {
            for_lab.equalise(subject)?.write(out.join(&lab.name).join(&subject.name))?;
        }
        println!("{}: {} files at {} Hz", lab.name, lab.subjects.len(), equaliser.rate_hz());
    }
    Ok(())
}
