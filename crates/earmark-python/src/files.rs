//! Single SOFA files, and the public datasets.

use std::path::PathBuf;

use earmark::Kind;
use earmark::cohort::{BadFile, Error, Intake, Subject};
use earmark::datasets::Registry;
use earmark::datasets::download::{Cache, Downloading, Event};
use earmark::head::Measurements;
use earmark::sofa::{Direction, Position, Sofa, Variable, write_atomically};
use numpy::{IntoPyArray, PyReadonlyArray2, PyReadonlyArray3};
use pyo3::prelude::*;

use crate::job::{Failure, run};

/// The responses, the delays, each source's azimuth, elevation and radius, and the rate.
#[derive(FromPyObject)]
pub struct HeadArrays<'py>(
    PyReadonlyArray3<'py, f64>,
    PyReadonlyArray2<'py, f64>,
    Vec<[f64; 3]>,
    f64,
);

impl HeadArrays<'_> {
    pub fn measurements(self) -> Measurements {
        let source = |[azimuth, elevation, radius_m]: [f64; 3]| Position {
            direction: Direction::from_degrees(azimuth, elevation),
            radius_m,
        };
        Measurements {
            responses: self.0.as_array().as_standard_layout().into_owned(),
            delay_samples: self.1.as_array().as_standard_layout().into_owned(),
            sources: self.2.into_iter().map(source).collect(),
            rate_hz: self.3,
            has_itd: true,
        }
    }
}

/// The same four, and the notes on the file.
#[pyfunction]
pub fn read_sofa(
    py: Python<'_>,
    path: PathBuf,
    radius_m: Option<f64>,
) -> PyResult<Bound<'_, PyAny>> {
    let (head, notes) = run(py, move |_| {
        let read = Subject::open(&path, &Intake { radius_m, ..Intake::default() })
            .and_then(|subject| Ok((subject.load()?, subject)));
        let (screened, subject) =
            read.map_err(|flaw| Error::BadFiles(vec![BadFile { path, flaw }]))?;
        let notes = Vec::from_iter(
            subject.findings.iter().chain(&screened.findings).map(ToString::to_string),
        );
        Ok((Measurements::from(screened.head), notes))
    })?;
    let sources = head
        .sources
        .iter()
        .map(|at| [at.direction.azimuth_deg(), at.direction.elevation_deg(), at.radius_m]);
    let parts = (
        head.responses.into_pyarray(py),
        head.delay_samples.into_pyarray(py),
        Vec::from_iter(sources),
        head.rate_hz,
        notes,
    );
    Ok(parts.into_pyobject(py)?.into_any())
}

#[pyfunction]
pub fn write_sofa(py: Python, path: PathBuf, head: HeadArrays) -> PyResult<()> {
    let head = head.measurements();
    run(py, move |_| {
        let head = Measurements::from(
            head.check().map_err(|error| Failure(Kind::Input, error.to_string()))?,
        );
        let sofa = Sofa::from_responses(head.responses, head.rate_hz, &head.sources);
        Ok(sofa.with_variable("Data.Delay", Variable::new("MR", head.delay_samples)).write(path)?)
    })
}

#[pyfunction]
pub fn write_page(py: Python, path: PathBuf, html: String) -> PyResult<()> {
    run(py, move |_| Ok(write_atomically(&path, |draft| std::fs::write(draft, html))?))
}

/// The dataset's folder, and the files in it that stand in for the paper's.
#[pyfunction]
pub fn download(
    py: Python,
    id: String,
    everyone: bool,
    cache: Option<PathBuf>,
    mirror: Option<String>,
    registry: Option<PathBuf>,
) -> PyResult<(PathBuf, Vec<String>)> {
    run(py, move |progress| {
        let registry = Registry::load(registry.as_deref())?;
        let known =
            || Vec::from_iter(registry.datasets().iter().map(|dataset| &dataset.id[..])).join(", ");
        let dataset =
            registry.datasets().iter().find(|dataset| dataset.id.eq_ignore_ascii_case(&id));
        let dataset = dataset.ok_or_else(|| {
            Failure::usage(format!("no dataset is called {id}, only {}", known()))
        })?;
        let cache = cache
            .map(Cache::at)
            .or_else(Cache::of_user)
            .ok_or_else(|| Failure::usage("this account has no cache folder; name one"))?;
        let mirror = mirror.map(|address| address.parse()).transpose().map_err(Failure::usage)?;
        let outcomes =
            Downloading { everyone, mirror, ..Downloading::to(cache) }.run(&[dataset], &|event| {
                match event {
                    Event::Planned(plan) => {
                        progress.begin("Downloading", plan.iter().map(|(_, files)| files).sum())
                    }
                    Event::Fetched => progress.step(),
                    _ => {}
                }
            });
        match outcomes.into_iter().next() {
            Some(outcome) if outcome.is_complete() => Ok((outcome.folder, outcome.stand_ins)),
            outcome => {
                let why = outcome.map(|own| {
                    let (lacking, causes) = (
                        own.missing.len() + own.changed.len(),
                        Vec::from_iter(own.causes.iter().map(ToString::to_string)),
                    );
                    format!(
                        "{lacking} files are missing or match no known digest; put them in {}. {}",
                        own.folder.display(),
                        causes.join(" ")
                    )
                });
                Err(Failure(
                    Kind::Download,
                    format!("{} is incomplete: {}", dataset.name, why.unwrap_or_default()),
                ))
            }
        }
    })
}
