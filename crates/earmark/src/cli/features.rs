//! `earmark features`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use earmark_cohort::Fault;
use earmark_equalise::Equaliser;
use earmark_features::{Band, Directions, Export, Keep, Wishes};
use earmark_sofa::{Direction, Grid};

use super::inputs::Inputs;
use super::learning::Split;
use super::outputs::check_file;
use super::values::band;
use super::{Failure, Terminal};
use crate::Kind;
use crate::draws::draw_and_scaling;
use crate::inventory::{fitted_on, is_simulated};
use crate::shuffled_folds;

/// Export every subject's harmonised spectra for your own training
#[derive(Args)]
#[command(after_help = "Example:\n  earmark features labs/* --grid 400 --out features.npz")]
pub struct Features {
    /// The NumPy archive to write; a name that ends in .csv gives the spectra as a table instead
    #[arg(long, value_name = "FILE.npz")]
    out: PathBuf,
    /// Scale as the paper does, with one gain for each lab instead of one for each subject
    #[arg(long)]
    paper: bool,
    /// The frequencies to keep, in Hz
    #[arg(long, value_name = "LOW-HIGH", value_parser = band, default_value = "187-18000")]
    band: Band,
    /// Keep only this many people of each lab: a seeded draw, or the first with --paper
    #[arg(long, value_name = "N")]
    subjects: Option<NonZeroUsize>,
    /// Add the magnitudes on a linear scale
    #[arg(long)]
    linear: bool,
    /// On a grid, add the minimum-phase responses, which triple the size and more
    #[arg(long)]
    responses: bool,
    /// Export the spectra as this equaliser makes them; on its grid, with what it takes out
    #[arg(long, value_name = "MODEL", conflicts_with = "paper")]
    equaliser: Option<PathBuf>,
    /// Carry everyone on into this lab of the equaliser, whose own people so stay as measured
    #[arg(long, value_name = "LAB", requires = "equaliser")]
    into: Option<String>,
    #[command(flatten)]
    split: Split,
    #[command(flatten)]
    inputs: Inputs,
}

impl Features {
    /// An equaliser on a grid settles the ground, and any other would bring the lab back there.
    fn wishes(&self, equaliser: Option<&Equaliser>) -> Result<Wishes, Failure> {
        let asked = self.inputs.wishes()?;
        let Some(equaliser) = equaliser else { return Ok(asked) };
        let refused = |why| Err(Failure::new(Kind::Usage, why));
        let Some(own) = equaliser.wishes() else {
            if self.into.is_some() {
                return refused("--into needs an equaliser that was fitted with --grid");
            } else if matches!(asked.directions, Directions::Grid(_)) {
                return refused(
                    "this equaliser has no grid, and interpolating would bring the labs back; fit one with --grid",
                );
            }
            return Ok(Wishes { rate_hz: asked.rate_hz.or(Some(equaliser.rate_hz())), ..asked });
        };
        let is_own = |grid: &[Direction]| {
            let (own, grid) = (equaliser.grid().unwrap_or_default(), Grid::of(grid));
            grid.len() == own.len() && own.iter().all(|&at| grid.nearest(at, 1e-3).is_some())
        };
        let agrees = match &asked.directions {
            Directions::Grid(grid) => is_own(grid),
            directions => *directions == Directions::default(),
        };
        if agrees
            && asked.rate_hz.or(own.rate_hz) == own.rate_hz
            && asked.taps.or(own.taps) == own.taps
        {
            return Ok(own);
        }
        refused(
            "the equaliser has its own grid, rate and length; drop --grid, --directions, --rate and --length, or fit another",
        )
    }

    pub fn run(self, terminal: &Terminal) -> Result<(), Failure> {
        let ends_in =
            |wanted| self.out.extension().is_some_and(|end| end.eq_ignore_ascii_case(wanted));
        if ends_in("sofa") || ends_in("toml") || self.out.is_dir() {
            return Err(Failure::new(
                Kind::Usage,
                format_args!(
                    "{} is no place for features; end --out with .npz or .csv",
                    self.out.display()
                ),
            ));
        }
        check_file(&self.out)?;
        let (draw, scaling) = draw_and_scaling(self.paper, self.split.seed);
        let registry = self.inputs.reading.recognising.registry()?;
        let keep = Keep { responses: !ends_in("csv"), pairs: !ends_in("csv") };
        let equaliser = self.equaliser.as_ref().map(Equaliser::read).transpose()?;
        let wishes = self.wishes(equaliser.as_ref())?;
        let mut features = self.inputs.harmonise(wishes, keep, &registry, terminal)?;
        // What is left of a band is true, but wrong angles or frequencies are not.
        features.refuse_faults(|fault| !matches!(fault, Fault::Band(_)))?;
        for lab in features.labs() {
            lab.fault.inspect(|fault| terminal.remark(format_args!("{}: {fault}", lab.name)));
        }
        if let Some(people) = self.subjects {
            features = features.at_most(people.into(), draw);
        }
        features = match &equaliser {
            Some(equaliser) if equaliser.grid().is_some() => {
                equaliser.transform(&features, terminal)?
            }
            Some(equaliser) => equaliser.transform_heads(&features, keep, terminal)?,
            None => features,
        };
        if let Some((equaliser, lab)) = equaliser.as_ref().zip(self.into.as_deref()) {
            features = equaliser.inverse_transform(&features, Some(lab), terminal)?;
        }
        if self.responses && keep.responses && features.ground().is_interpolated {
            features = features.with_responses(terminal)?;
        }
        let features = self.inputs.chosen_sides(features.scaled(scaling));
        let folds = shuffled_folds(&features, self.split.folds.into(), self.split.seed)?;
        let export =
            Export { features: &features, band: self.band, linear: self.linear, folds: &folds };
        match ends_in("csv") {
            true => export.write_csv(&self.out)?,
            false => export.write_npz(&self.out)?,
        }

        features.mixed_targets().iter().for_each(|warning| terminal.remark(warning));
        if let fitted @ 1.. = fitted_on(&features).iter().map(|lab| lab.files).sum::<usize>() {
            terminal.remark(format_args!(
                "the equaliser was fitted on the subjects of {fitted} of these files, so no split \
                 tests on them: their fold is -1, and `fitted_on` is true. To have people to test \
                 on, fit with `earmark equalise fit --split`"
            ));
        }
        let simulated = features.members().iter().any(|member| is_simulated(&member.subject));
        terminal.result(format_args!(
            "{}: {} ears × {} directions × {} bins, from {} taps at {} Hz{}",
            self.out.display(),
            features.each_ear().count(),
            features.ground().directions.len(),
            features.frequencies_hz(self.band).len(),
            features.ground().taps,
            features.ground().rate_hz,
            if simulated { "; it holds simulated subjects" } else { "" },
        ))
    }
}
