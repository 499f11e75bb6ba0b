//! Loading labs, and handing their arrays to NumPy.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use earmark::cli::{Grid, directions};
use earmark::cohort::{Fault, Intake, Lab};
use earmark::datasets::Registry;
use earmark::features::{Band, Directions, Export, Harmonising, Keep, Side, Values, Wishes};
use earmark::{draw_and_scaling, features, shuffled_folds};
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::files::HeadArrays;
use crate::job::{Failure, run};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    grid_size: Option<usize>,
    grid_file: Option<PathBuf>,
    directions: String,
    tolerance_deg: f64,
    rate_hz: Option<f64>,
    taps: Option<usize>,
    band_hz: (f64, f64),
    subjects: Option<usize>,
    folds: usize,
    seed: u64,
    paper: bool,
    linear: bool,
    responses: bool,
    radius_m: Option<f64>,
    registry: Option<PathBuf>,
    skip_bad_files: bool,
}

impl Options {
    fn wishes(&self) -> Result<Wishes, Failure> {
        let grid = self.grid_size.map(Grid::Even).or(self.grid_file.clone().map(Grid::Of));
        let directions = match grid {
            Some(grid) => Directions::Grid(grid.directions()?),
            None => directions(&self.directions).map_err(Failure::usage)?,
        };
        Ok(Wishes {
            rate_hz: self.rate_hz,
            taps: self.taps,
            directions,
            tolerance_deg: self.tolerance_deg,
        })
    }
}

/// Harmonised subjects, and how they are exported.
#[pyclass(frozen, module = "earmark._earmark")]
#[derive(Clone)]
pub struct Features {
    pub all: features::Features,
    pub registry: Arc<Registry>,
    /// False once it is equalised, or carried into one lab.
    pub is_measured: bool,
    pub band: Band,
    pub linear: bool,
    /// By each member's index, so that no choice among them changes a fold.
    pub folds: Arc<HashMap<usize, usize>>,
}

/// Labs from folders, and from arrays by lab and subject.
#[pyfunction]
pub fn load(
    py: Python,
    folders: Vec<PathBuf>,
    heads: Vec<(String, Vec<(String, HeadArrays)>)>,
    options: Options,
    equaliser: Option<PyRef<crate::equaliser::Equaliser>>,
) -> PyResult<Features> {
    let owned = |(lab, people): (String, Vec<(String, HeadArrays)>)| {
        (lab, Vec::from_iter(people.into_iter().map(|(name, head)| (name, head.measurements()))))
    };
    let (heads, settled) =
        (Vec::from_iter(heads.into_iter().map(owned)), equaliser.and_then(|own| own.0.wishes()));
    run(py, move |progress| {
        let registry = Registry::load(options.registry.as_deref())?;
        let intake = Intake { registry: &registry, radius_m: options.radius_m };
        let mut labs =
            Vec::from_iter(heads.into_iter().map(|(lab, people)| Lab::of_heads(&lab, people)));
        if labs.is_empty() {
            labs = Lab::open_all(&folders, &intake)?;
        }
        let wishes = settled.map_or_else(|| options.wishes(), Ok)?;
        let keep = Keep { responses: true, pairs: true };
        let mut all = Harmonising { wishes, keep, skip_bad_files: options.skip_bad_files }
            .run(labs, progress)?;
        all.refuse_faults(|fault| !matches!(fault, Fault::Band(_)))?;
        let (draw, scaling) = draw_and_scaling(options.paper, options.seed);
        if let Some(people) = options.subjects {
            all = all.at_most(people, draw);
        }
        if options.responses && all.ground().is_interpolated {
            all = all.with_responses(progress)?;
        }
        let folds = all.members().iter().map(|one| one.index).zip(shuffled_folds(
            &all,
            options.folds,
            options.seed,
        )?);
        let (folds, band) =
            (Arc::new(folds.collect()), Band::new(options.band_hz.0, options.band_hz.1));
        Ok(Features {
            all: all.scaled(scaling),
            registry: registry.into(),
            is_measured: true,
            band,
            linear: options.linear,
            folds,
        })
    })
}

impl Features {
    pub fn as_measured(&self, py: Python) -> PyResult<Self> {
        let why =
            "these data are equalised or carried into a lab already; give them as they were loaded";
        self.is_measured.then(|| self.clone()).ok_or_else(|| Failure::usage(why).raised(py))
    }

    pub fn with(&self, all: features::Features) -> Self {
        Self { all, ..self.clone() }
    }
}

#[pymethods]
impl Features {
    fn arrays<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let Self { all, band, linear, folds, .. } = self.clone();
        let made = run(py, move |_| {
            let (folds, mut made) =
                (Vec::from_iter(all.members().iter().map(|one| folds[&one.index])), Vec::new());
            Export { features: &all, band, linear, folds: &folds }.each_array(|name, values| {
                made.push((name.to_owned(), values.whole()));
                Ok::<_, Failure>(())
            })?;
            Ok(made)
        })?;
        let arrays = PyDict::new(py);
        for (name, values) in made {
            match values {
                Values::ByEar(ears) => arrays.set_item(name, ears.stacked().into_pyarray(py)),
                Values::Single(values) => arrays.set_item(name, values.into_pyarray(py)),
                Values::Double(values) => arrays.set_item(name, values.into_pyarray(py)),
                Values::Whole(values) => arrays.set_item(name, values.into_pyarray(py)),
                Values::Mask(values) => arrays.set_item(name, values.into_pyarray(py)),
                Values::Texts(values) => arrays.set_item(name, values),
            }?;
        }
        Ok(arrays)
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::from_iter(self.all.mixed_targets());
        for (index, lab) in self.all.labs().iter().enumerate() {
            notes.extend(earmark::cli::grouped(&lab.name, &self.all.notes(index)));
            notes.extend(lab.fault.map(|fault| format!("{}: {fault}", lab.name)));
        }
        notes
    }

    /// Whole subjects, or the same one ear of each.
    fn select(&self, py: Python, ears: Vec<bool>) -> PyResult<Self> {
        let chosen =
            Vec::from_iter(self.all.each_ear().zip(ears).filter(|ear| ear.1).map(|ear| ear.0));
        let members = HashSet::<_>::from_iter(chosen.iter().map(|ear| ear.0.index));
        let some = self.all.select(|one| members.contains(&one.index));
        let only = Side::BOTH.into_iter().find(|&side| chosen.iter().all(|ear| ear.1 == side));
        let some = only.into_iter().fold(some, features::Features::one_side);
        if chosen.is_empty() || some.each_ear().count() != chosen.len() {
            let why =
                "select at least one subject, with both ears of each or the same one ear of all";
            return Err(Failure::usage(why).raised(py));
        }
        Ok(self.with(some.without_empty_labs()))
    }
}
