//! An equaliser, for loaded labs and for bare levels.

use std::path::PathBuf;
use std::sync::Arc;

use earmark::dsp::bin_frequencies_hz;
use earmark::equalise::{self, Ear, Inverse, Params, Tuning};
use earmark::features::{Band, Side};
use earmark::ndarray::{Array3, Axis};
use numpy::{IntoPyArray, PyArray3, PyReadonlyArray2, PyReadonlyArray3};
use pyo3::prelude::*;

use crate::features::Features;
use crate::job::{Failure, run};

/// A fitted equaliser.
#[pyclass(frozen, module = "earmark._earmark")]
pub struct Equaliser(pub Arc<equalise::Equaliser>);

#[pymethods]
impl Equaliser {
    #[staticmethod]
    fn fit(py: Python, features: &Features, target_lab: Option<String>) -> PyResult<Self> {
        let (all, params) =
            (features.as_measured(py)?.all, Params { target_lab, ..Params::default() });
        run(py, move |progress| Ok(Self(params.fit(&all, progress)?.into())))
    }

    #[staticmethod]
    fn read(py: Python, path: PathBuf) -> PyResult<Self> {
        run(py, move |_| Ok(Self(equalise::Equaliser::read(path)?.into())))
    }

    #[staticmethod]
    fn from_bytes(py: Python, stored: Vec<u8>) -> PyResult<Self> {
        run(py, move |_| Ok(Self(equalise::Equaliser::from_bytes(&stored)?.into())))
    }

    fn write(&self, py: Python, path: PathBuf) -> PyResult<()> {
        let own = Arc::clone(&self.0);
        run(py, move |_| Ok(own.write(path)?))
    }

    fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    fn setups(&self) -> Vec<(String, usize, Option<f64>)> {
        self.0
            .setups()
            .iter()
            .map(|lab| (lab.name.clone(), lab.people, lab.uncertainty_db))
            .collect()
    }

    fn with_labs(&self, py: Python, features: &Features) -> PyResult<Self> {
        let (own, all) = (Arc::clone(&self.0), features.as_measured(py)?.all);
        run(py, move |progress| Ok(Self(own.with_labs(&all, &Tuning::default(), progress)?.into())))
    }

    fn transform(&self, py: Python, features: &Features) -> PyResult<Features> {
        let (own, given) = (Arc::clone(&self.0), features.as_measured(py)?);
        run(py, move |progress| {
            Ok(Features { is_measured: false, ..given.with(own.transform(&given.all, progress)?) })
        })
    }

    fn inverse_transform(
        &self,
        py: Python,
        features: &Features,
        into: Option<String>,
    ) -> PyResult<Features> {
        let (own, given) = (Arc::clone(&self.0), features.clone());
        run(py, move |progress| {
            let back = own.inverse_transform(&given.all, into.as_deref(), progress)?;
            Ok(Features { is_measured: into.is_none(), ..given.with(back) })
        })
    }

    /// `[ear, direction, bin]`, with each ear's lab and whether it is a right one.
    fn carry<'py>(
        &self,
        levels_db: PyReadonlyArray3<'py, f32>,
        covered: PyReadonlyArray2<'py, bool>,
        ears: Vec<(String, bool)>,
        band_hz: (f64, f64),
        is_inverse: bool,
    ) -> PyResult<Bound<'py, PyArray3<f32>>> {
        let (py, own, mut levels_db) =
            (levels_db.py(), Arc::clone(&self.0), levels_db.as_array().to_owned());
        let covered = covered.as_array().to_owned();
        let carried: Array3<f32> = run(py, move |progress| {
            let (rate_hz, taps) = own
                .wishes()
                .and_then(|own| own.rate_hz.zip(own.taps))
                .ok_or(equalise::Error::NoGrid)?;
            let band = Band::new(band_hz.0, band_hz.1);
            let (bins, (_, directions, found)) =
                (band.bins(&bin_frequencies_hz(taps, rate_hz)), levels_db.dim());
            let due = (own.grid().unwrap_or_default().len(), bins.len());
            if (directions, found) != due {
                return Err(equalise::Error::Shape(format!(
                    "levels of [ear, {} directions, {} bins in {band}], but found [ear, {directions}, {found}]; \
                     for another band, give band_hz",
                    due.0, due.1
                )).into());
            }
            let mut rows =
                ears.iter().zip(levels_db.axis_iter_mut(Axis(0))).zip(covered.outer_iter());
            for of_lab in ears.chunk_by(|a, b| a.0 == b.0) {
                let lab = own.for_lab(&of_lab[0].0)?;
                for (((_, is_right), mut levels_db), covered) in rows.by_ref().take(of_lab.len()) {
                    progress.check()?;
                    let ear = Ear {
                        magnitude_db: levels_db.view(),
                        first_bin: bins.start,
                        side: Side::BOTH[usize::from(*is_right)],
                    };
                    let carried = match is_inverse {
                        true => lab.inverse_ear(ear, Inverse::default())?,
                        false => lab.transform_ear(ear, Some(covered))?.magnitude_db,
                    };
                    levels_db.assign(&carried);
                }
            }
            Ok::<_, Failure>(levels_db)
        })?;
        Ok(carried.into_pyarray(py))
    }
}
