//! Audits, fits and equalises heads that are built from arrays. It opens no file.
//!
//! `cargo run -p earmark --example arrays`; the people and labs are simulated.
#![expect(clippy::print_stdout, reason = "an example shows its results")]

use earmark::cohort::{Cohort, Lab};
use earmark::equalise::Measuring;
use earmark::features::{Band, Harmonising};
use earmark::head::Measurements;
use earmark::simulate::{Person, SimulatedLab};
use earmark::{Auditing, Design};

fn main() -> anyhow::Result<()> {
    let mut labs = Vec::new();
    for (first, lab) in (0..).step_by(100).zip(&SimulatedLab::paper_ten()[1..4]) {
        let mut heads = Vec::new();
        for seed in first..first + 20 {
            // Your own `[direction, ear, tap]` array goes here.
            let responses = lab.head(&Person::draw(seed), seed)?.responses.clone();
            heads.push((
                seed.to_string(),
                Measurements::new(responses, &lab.directions, lab.rate_hz),
            ));
        }
        labs.push(Lab::of_heads(&lab.name, heads));
    }
    let cohort = Cohort::screen(&labs, false, &())?;

    let is_fitted = |person: usize| person % 20 < 12;
    let corpus = Measuring::default().on(cohort.clone(), &())?;
    let equaliser = corpus.fit(None, |member| is_fitted(member.person))?;
    let for_labs =
        labs.iter().map(|lab| equaliser.for_lab(&lab.name)).collect::<Result<Vec<_>, _>>()?;
    let measured = cohort.select(|member| !is_fitted(member.person));
    let equalised = measured.map_heads(|member, head| for_labs[member.lab].equalise_head(head))?;

    let auditing = Auditing { designs: Design::all_in(Band::PAPER), ..Auditing::default() };
    for (stage, people) in [("as measured", measured), ("equalised", equalised)] {
        let audit = auditing.run(&Harmonising::default().on(&people, &())?, &())?;
        let best = audit.experiments.iter().map(|one| one.test_accuracy).fold(0.0, f64::max);
        println!("Three simulated labs, {stage}: named {:.0} % of the time", 100.0 * best);
    }
    Ok(())
}
