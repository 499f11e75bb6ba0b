//! The arguments that say which labs to read, and on what common ground.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use earmark_datasets::{Registry, RegistryError};
use earmark_features::{Directions, Features, Harmonising, Intake, Keep, Lab, Side, Wishes};

use super::grid::{self, Grid};
use super::remarks::remark_on;
use super::values::{directions, hertz, positive};
use super::{Failure, Terminal};

/// The labs, and how to harmonise them.
#[derive(Args)]
pub struct Inputs {
    /// One folder of SOFA files for each lab
    #[arg(required = true, value_name = "DIR")]
    pub folders: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    ground: Ground,
}

/// How files are read.
#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// Go on without the files that cannot be used
    #[arg(long)]
    pub skip_bad_files: bool,
    #[command(flatten)]
    pub recognising: Recognising,
}

/// What is known of files beyond their contents.
#[derive(Args)]
pub struct Recognising {
    /// A TOML file that describes your own datasets: file names, exclusions, repeats and quirks
    #[arg(long, value_name = "FILE")]
    registry: Option<PathBuf>,
    /// The radius to use in files that have several [default: the farthest]
    #[arg(long, value_name = "METRES", value_parser = positive)]
    radius: Option<f64>,
}

#[derive(Args)]
#[command(next_help_heading = "Common ground")]
struct Ground {
    /// `horizontal`, `shared` (elevated ones too), or a list of AZIMUTH[:ELEVATION] in degrees, such as 0,90,180:30
    #[arg(long, default_value = "horizontal", value_parser = directions)]
    #[arg(allow_hyphen_values = true)]
    directions: Directions,
    #[arg(long, value_name = "N|FILE.sofa", help = grid::HELP, conflicts_with = "directions")]
    grid: Option<Grid>,
    /// How far a measurement may lie from the direction that it stands for
    #[arg(long, value_name = "DEGREES", default_value_t = Wishes::default().tolerance_deg)]
    tolerance: f64,
    /// The common sampling rate [default: the lowest]
    #[arg(long, value_name = "HZ", value_parser = hertz)]
    rate: Option<f64>,
    /// The common length [default: the shortest duration]
    #[arg(long, value_name = "TAPS")]
    length: Option<usize>,
    /// Which ears to use; the right one is mirrored
    #[arg(long, value_enum, default_value_t = Sides::Both)]
    side: Sides,
}

#[derive(Clone, Copy, ValueEnum)]
enum Sides {
    Both,
    Left,
    Right,
}

impl Recognising {
    pub fn registry(&self) -> Result<Registry, RegistryError> {
        Registry::load(self.registry.as_deref())
    }

    pub fn intake<'a>(&self, registry: &'a Registry) -> Intake<'a> {
        Intake { registry, radius_m: self.radius }
    }
}

impl Reading {
    /// Harmonises the labs, and tells the user what was left out, corrected or lost on the way.
    pub fn harmonise(
        &self,
        labs: Vec<Lab>,
        wishes: Wishes,
        keep: Keep,
        registry: &Registry,
        terminal: &Terminal,
    ) -> Result<Features, Failure> {
        let is_searched = matches!(wishes.directions, Directions::Horizontal | Directions::Shared);
        let harmonising = Harmonising { wishes, keep, skip_bad_files: self.skip_bad_files };
        let features = harmonising.run(labs, terminal)?;
        remark_on(&features, registry, terminal);
        let ground = features.ground();
        ground.limits.iter().for_each(|limit| terminal.remark(limit));
        if is_searched && ground.is_sparse() {
            terminal.remark(format_args!(
                "this uses the {} directions that all labs measured; --grid 400 interpolates everyone to the whole sphere",
                ground.directions.len()
            ));
        }
        Ok(features)
    }
}

impl Inputs {
    pub fn wishes(&self) -> Result<Wishes, Failure> {
        let Ground { directions, grid, tolerance, rate, length, .. } = &self.ground;
        let grid = grid.as_ref().map(Grid::directions).transpose()?;
        let directions = grid.map_or_else(|| directions.clone(), Directions::Grid);
        Ok(Wishes { rate_hz: *rate, taps: *length, directions, tolerance_deg: *tolerance })
    }

    /// The labs' features, with both ears.
    pub fn harmonise(
        &self,
        wishes: Wishes,
        keep: Keep,
        registry: &Registry,
        terminal: &Terminal,
    ) -> Result<Features, Failure> {
        let labs = Lab::open_all(&self.folders, &self.reading.recognising.intake(registry))?;
        self.reading.harmonise(labs, wishes, keep, registry, terminal)
    }

    pub fn chosen_sides(&self, features: Features) -> Features {
        match self.ground.side {
            Sides::Both => features,
            Sides::Left => features.one_side(Side::Left),
            Sides::Right => features.one_side(Side::Right),
        }
    }
}
