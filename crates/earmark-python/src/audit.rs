//! Audits of loaded labs and of any rows.

use std::path::PathBuf;
use std::sync::Arc;

use earmark::features::Rows;
use earmark::{Auditing, RowAudit, RowAuditing, report};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use crate::features::Features;
use crate::job::{Failure, run};

/// What both kinds of audit find.
#[derive(IntoPyObject)]
pub struct Findings {
    distinguishable: Option<bool>,
    p_value: Option<f64>,
    accuracy: f64,
    interval: (f64, f64),
    chance: f64,
    confusion: Vec<Vec<usize>>,
}

/// The whole results of an audit of labs.
#[pyclass(frozen, module = "earmark._earmark")]
pub struct Audit(Arc<report::Audit>);

#[pymethods]
impl Audit {
    fn write(&self, py: Python, folder: PathBuf) -> PyResult<()> {
        let own = Arc::clone(&self.0);
        run(py, move |_| Ok(own.write(folder)?))
    }

    fn labs(&self) -> Vec<String> {
        self.0.setups.clone()
    }
}

#[pyfunction]
pub fn audit_features(
    py: Python,
    features: &Features,
    folds: usize,
    seed: u64,
) -> PyResult<(Findings, Audit)> {
    let (all, registry) = (features.all.clone(), Arc::clone(&features.registry));
    run(py, move |progress| {
        let audit = Auditing { folds, seed, registry: &registry, ..Auditing::default() }
            .run(&all, progress)?;
        let best = report::Experiment::best(&audit.experiments)
            .ok_or_else(|| Failure::usage("no classifier could be run"))?;
        let findings = Findings {
            distinguishable: audit.verdict.and_then(|verdict| verdict.distinguishable),
            p_value: audit.significance.as_ref().and_then(|test| test.p_value),
            accuracy: best.test_accuracy,
            interval: best.interval.into(),
            chance: audit.chance,
            confusion: best.confusion.clone(),
        };
        Ok((findings, Audit(audit.into())))
    })
}

#[pyfunction]
pub fn audit_rows(
    values: PyReadonlyArray2<f64>,
    labs: Vec<usize>,
    people: Vec<usize>,
    folds: usize,
    seed: u64,
) -> PyResult<Findings> {
    let rows = Rows { values: values.as_array().as_standard_layout().into_owned(), labs, people };
    run(values.py(), move |_| {
        let RowAudit { distinguishable, p_value, accuracy, interval, chance, confusion, .. } =
            earmark::audit(&rows, &RowAuditing { folds, seed, ..RowAuditing::default() })?;
        Ok(Findings {
            distinguishable,
            p_value,
            accuracy,
            interval: interval.into(),
            chance,
            confusion,
        })
    })
}
