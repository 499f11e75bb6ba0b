//! `earmark info`.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use clap::Args;
use earmark_cohort::Folder;
use earmark_report::FileInfo;
use earmark_sofa::write_atomically;
use rayon::prelude::*;

use super::inputs::Recognising;
use super::{Failure, Terminal};
use crate::Kind;
use crate::describe;

/// Say what SOFA files and equalisers are, and what is odd about them
#[derive(Args)]
#[command(after_help = "Example:\n  earmark info labs/ari --plot --out plots")]
pub struct Info {
    /// The SOFA files, folders of them, or equalisers
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print a JSON list with one object for each file
    #[arg(long)]
    json: bool,
    /// Draw each file's grid and horizontal-plane spectra, as NAME-grid.svg and NAME-spectra.svg
    #[arg(long)]
    plot: bool,
    /// The folder for the plots
    #[arg(long, value_name = "DIR", default_value = ".", requires = "plot")]
    out: PathBuf,
    #[command(flatten)]
    recognising: Recognising,
}

impl Info {
    pub fn run(mut self, terminal: &Terminal) -> Result<(), Failure> {
        self.files = with_folders_listed(self.files)?;
        let registry = self.recognising.registry()?;
        let intake = self.recognising.intake(&registry);
        let outcomes: Vec<_> = self
            .files
            .par_iter()
            .with_max_len(1)
            .map(|path| {
                let mut info = describe(path, &intake)?;
                // Thousands of files would else hold gigabytes of spectra that nobody draws.
                for hrtf in info.hrtf.iter_mut().filter(|_| !self.plot) {
                    hrtf.directions = Vec::new();
                    hrtf.horizontal_db
                        .iter_mut()
                        .for_each(|(_, levels_db)| *levels_db = Vec::new());
                }
                Ok::<_, earmark_sofa::Error>(info)
            })
            .collect();

        let (mut infos, mut failures) = (Vec::new(), Vec::new());
        for outcome in outcomes {
            infos.push(outcome.unwrap_or_else(|error| {
                failures.push(error.to_string());
                let (file, findings) =
                    (error.path.display().to_string(), vec![error.problem.to_string()]);
                FileInfo { file, findings, ..FileInfo::default() }
            }));
        }
        if self.json {
            terminal.result(FileInfo::to_json(&infos)?)?;
        } else {
            terminal.result(
                Vec::from_iter(infos.iter().map(FileInfo::summary)).join("\n").trim_end(),
            )?;
        }
        if self.plot {
            self.draw(&infos, terminal)?;
        }
        if failures.is_empty() {
            Ok(())
        } else {
            Err(Failure::new(Kind::Input, failures.join("\n")))
        }
    }

    fn draw(&self, infos: &[FileInfo], terminal: &Terminal) -> Result<(), Failure> {
        let mut stems = HashSet::new();
        for (number, (path, info)) in (1..).zip(self.files.iter().zip(infos)) {
            let mut stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            while !stems.insert(stem.to_lowercase()) {
                stem = format!("{stem}-{number}");
            }
            let plots = info.plots()?;
            if plots.is_empty() {
                terminal.remark(format_args!("{} has no HRTFs to draw", path.display()));
            }
            for (name, svg) in plots {
                let plot = self.out.join(format!("{stem}-{name}.svg"));
                write_atomically(&plot, |draft| fs::write(draft, svg))?;
                terminal.remark(format_args!("wrote {}", plot.display()));
            }
        }
        Ok(())
    }
}

fn with_folders_listed(paths: Vec<PathBuf>) -> Result<Vec<PathBuf>, earmark_cohort::Error> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path);
            continue;
        }
        for folder in Folder::list_all(&[path])? {
            folder.check_not_empty()?;
            files.extend(folder.files.iter().map(|file| folder.path.join(file)));
        }
    }
    Ok(files)
}
