//! `earmark equalise`, with `fit` and `apply`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, Subcommand};
use earmark_equalise::Equaliser;
use earmark_features::{Folder, Lab, Subject, training_subjects};
use earmark_report::Equalisation;

use super::inputs::Reading;
use super::outputs::{check_file, check_folder};
use super::recipe::{Basis, Recipe};
use super::remarks::remark_on_files;
use super::report::command_line;
use super::{Failure, Terminal};
use crate::{Applied, Assessing, Claim, Kind, MODEL_FILE, apply, check_apart};

/// Remove each lab's fingerprint, and keep what is personal
///
/// Given folders, it fits an equaliser on everyone, writes the equalised files, and reports on
/// before and after. `fit` and `apply` are the first two steps on their own.
#[derive(Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(after_help = "Example:\n  earmark equalise labs/* --grid 400 --out equalised")]
pub struct Equalise {
    #[command(subcommand)]
    step: Option<Step>,
    /// One folder of SOFA files for each lab
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The folder that gets one sub-folder for each lab, the equaliser and the report
    #[arg(long, required = true)]
    out: Option<PathBuf>,
    #[command(flatten)]
    recipe: Recipe,
    /// In the report's test of merging, how many people your own lab has to train on
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=200))]
    own_people: u16,
    /// The seed of the report's random draws; the files do not depend on it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Subcommand)]
enum Step {
    Fit(Fit),
    Apply(Apply),
}

/// Fit an equaliser, and store it in one file
#[derive(Args)]
#[command(after_help = "Example:\n  earmark equalise fit labs/* --grid 400 --out labs.equaliser")]
struct Fit {
    /// One folder of SOFA files for each lab
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The file to write
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    #[command(flatten)]
    recipe: Recipe,
    /// Add the labs to this equaliser, so that no other lab's files change
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["method", "target", "grid"])]
    add_to: Option<PathBuf>,
    /// Fit only on the training people of this archive from `earmark features`
    #[arg(long, value_name = "FILE.npz")]
    split: Option<PathBuf>,
    /// The fold of the split that is held out
    #[arg(long, value_name = "K", default_value_t = 0, requires = "split")]
    fold: usize,
    #[command(flatten)]
    reading: Reading,
}

/// Equalise files with a stored equaliser
#[derive(Args)]
#[command(after_help = "Example:\n  earmark equalise apply labs.equaliser labs/* --out equalised")]
struct Apply {
    /// The equaliser
    model: PathBuf,
    /// One folder of SOFA files for each lab, named as when the equaliser was fitted
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The folder that gets one sub-folder for each lab
    #[arg(long)]
    out: PathBuf,
    #[command(flatten)]
    reading: Reading,
}

impl Equalise {
    pub fn run(self, terminal: &Terminal) -> Result<(), Failure> {
        match self.step {
            Some(Step::Fit(step)) => step.run(terminal),
            Some(Step::Apply(step)) => step.run(terminal),
            None => self.in_one_step(terminal),
        }
    }

    fn in_one_step(self, terminal: &Terminal) -> Result<(), Failure> {
        let out = self.out.unwrap_or_default();
        check_folder(&out)?;
        Equalisation::check_way(&out)?;
        let registry = &self.reading.recognising.registry()?;
        let (intake, skip_bad_files) =
            (self.reading.recognising.intake(registry), self.reading.skip_bad_files);
        let folders = Folder::list_all(&self.folders)?;
        check_apart(&folders, &out)?;

        let labs = folders.iter().map(|folder| Lab::open(folder, &intake)).collect();
        let (equaliser, basis) = self.recipe.fit(labs, None, &self.reading, registry, terminal)?;
        let claim = Claim::take(&out)?;
        let applied = claim.fill(&equaliser, basis.cohort().labs(), terminal)?;
        let written = conclude(applied, &equaliser, &out, skip_bad_files, terminal)?;
        let model = out.join(MODEL_FILE);
        equaliser.write(&model)?;

        let assessing = Assessing { seed: self.seed, own_people: self.own_people.into(), registry };
        let results = match &basis {
            Basis::Measured(corpus) => assessing.run(corpus, &equaliser, terminal),
            Basis::OnGrid(features) => {
                assessing.on_grid(features, &self.recipe.params(), &equaliser, terminal)
            }
        };
        let results = results.inspect_err(|_| {
            terminal.remark(format_args!(
                "the files in {} were written, but not the report",
                out.display()
            ));
        })?;
        let results = Equalisation { command: Some(command_line(terminal)), ..results };
        results.write(&out)?;
        terminal.result(format_args!(
            "{}\n{written}\nEqualiser: {}\nReport: {}",
            results.summary(),
            model.display(),
            out.join("report.html").display()
        ))
    }
}

impl Fit {
    fn run(self, terminal: &Terminal) -> Result<(), Failure> {
        check_file(&self.out)?;
        let registry = self.reading.recognising.registry()?;
        let frozen = self.add_to.map(Equaliser::read).transpose()?;
        let mut labs = Lab::open_all(&self.folders, &self.reading.recognising.intake(&registry))?;
        if let Some(archive) = &self.split {
            let training = training_subjects(archive, self.fold)?;
            for Lab { name, subjects, .. } in &mut labs {
                subjects.retain(|subject: &Arc<Subject>| {
                    training.contains(&(name.clone(), subject.name.clone()))
                });
                if subjects.is_empty() {
                    return Err(Failure::new(
                        Kind::Input,
                        format_args!("{} holds nobody of {name} to train on", archive.display()),
                    ));
                }
            }
            terminal.remark(format_args!("fold {} is held out of every lab", self.fold));
        }
        let (equaliser, _) =
            self.recipe.fit(labs, frozen.as_ref(), &self.reading, &registry, terminal)?;
        equaliser.write(&self.out)?;
        let labs = match equaliser.method().learns() {
            true => Vec::from_iter(equaliser.labs()).join(", "),
            false => "any lab".to_owned(),
        };
        terminal.result(format_args!(
            "{}: a {} equaliser for {labs}",
            self.out.display(),
            equaliser.method()
        ))
    }
}

impl Apply {
    fn run(self, terminal: &Terminal) -> Result<(), Failure> {
        check_folder(&self.out)?;
        let registry = self.reading.recognising.registry()?;
        let (equaliser, folders) =
            (Equaliser::read(&self.model)?, Folder::list_all(&self.folders)?);
        let intake = self.reading.recognising.intake(&registry);
        let applied = apply(&equaliser, &folders, &intake, &self.out, terminal)?;
        applied.notes.iter().for_each(|(lab, notes)| remark_on_files(lab, notes, terminal));
        let skip_bad_files = self.reading.skip_bad_files;
        terminal.result(conclude(applied, &equaliser, &self.out, skip_bad_files, terminal)?)
    }
}

/// Deals with the bad files, and returns a line that says what was written.
fn conclude(
    applied: Applied,
    equaliser: &Equaliser,
    out: &Path,
    skip_bad_files: bool,
    terminal: &Terminal,
) -> Result<String, Failure> {
    let Applied { written, fitted_on, bad_files, .. } = applied;
    if !bad_files.is_empty() && (!skip_bad_files || written == 0) {
        if written > 0 {
            terminal.remark(format_args!("the other {written} files were written"));
        }
        return Err(earmark_features::Error::BadFiles(bad_files).into());
    }
    for file in bad_files {
        terminal.remark(format_args!("left out {file}"));
    }
    Ok(format!(
        "{}: {written} files of {} taps at {} Hz; the equaliser was fitted on {fitted_on} of them",
        out.display(),
        equaliser.taps(),
        equaliser.rate_hz(),
    ))
}
