//! Opening a file, and reading the measurements that are wanted.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use ndarray::{Array3, Axis};
use rust_hdf5::H5File;

use super::chunks;
use super::hdf::Stored;
use crate::{DataType, Error, Finding, Header, Problem, Sofa, Variable, limits};

/// An open SOFA file. Opening reads the [`Header`] alone. It stays on the thread that opened it.
pub struct SofaFile {
    path: PathBuf,
    file_bytes: u64,
    header: Header,
    /// The variables that hold the filters, in the convention's order.
    data: Vec<Stored>,
}

/// Filters as the file stores them, each array being `[measurement, receiver, sample]`.
#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    /// Impulse responses.
    Responses(Array3<f64>),
    /// Complex spectra at [`Header::frequencies_hz`].
    Spectra {
        /// The real parts.
        real: Array3<f64>,
        /// The imaginary parts.
        imaginary: Array3<f64>,
    },
    /// Second-order sections, six coefficients each: b0 b1 b2 a0 a1 a2.
    Sections(Array3<f64>),
}

impl fmt::Debug for SofaFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SofaFile").field("path", &self.path).finish_non_exhaustive()
    }
}

impl SofaFile {
    /// Opens a file without changing or locking it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        guarded(path, || Self::try_open(path))
    }

    fn try_open(path: &Path) -> Result<Self, Problem> {
        if path.is_dir() {
            return Err(Problem::NotSofa { found: "a folder", advice: "name the files in it" });
        }
        let mut start = Vec::new();
        let raw = File::open(path).map_err(|error| unopened(path, error))?;
        let file_bytes = raw.metadata()?.len();
        raw.take(256).read_to_end(&mut start)?;
        let file = (H5File::options().no_locking().open(path))
            .map_err(|error| impostor(&start).unwrap_or_else(|| Problem::damaged(error)))?;
        for data_type in DataType::ALL {
            let names = data_type.convention().data;
            let Some(first) = Stored::find(&file, names[0])? else { continue };
            limits::check_expansion(&format!("values of {}", names[0]), first.len(), file_bytes)?;
            let header = Header::read(&file, data_type, &first)?;
            let mut data = vec![first];
            for name in &names[1..] {
                let variable = Stored::require(&file, name)?;
                if variable.shape != data[0].shape {
                    return Err(variable.misshapen(format!("as large as {}", names[0])));
                }
                data.push(variable);
            }
            tracing::debug!(path = %path.display(), header.measurements, "opened");
            return Ok(Self { path: path.to_owned(), file_bytes, header, data });
        }
        Err(Problem::NotSofa {
            found: "an HDF5 file with none of Data.IR, Data.Real and Data.SOS",
            advice: "export it as SimpleFreeFieldHRIR",
        })
    }

    /// What the file states about itself.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Reads the given measurements, in that order. Ask for all that you need at once: most files
    /// are compressed such that each call costs as much as reading everything.
    pub fn read(&self, measurements: &[usize]) -> Result<Data, Error> {
        guarded(&self.path, || self.try_read(measurements))
    }

    /// Reads every measurement.
    pub fn read_all(&self) -> Result<Data, Error> {
        self.read(&Vec::from_iter(0..self.header.measurements))
    }

    /// The file as one to edit and write: its filters, delays, rate and attributes, with the
    /// sources as the listener sees them. Measurements without a usable source are left out, and
    /// so is every other variable, such as the ears' positions.
    pub fn to_sofa(&self) -> Result<Sofa, Error> {
        let header = &self.header;
        if let Some(finding) = header.findings.iter().find(|finding| finding.is_fatal()) {
            return Err(Problem::Invalid(finding.to_string()).at(&self.path));
        }
        let usable = header.sources.iter().enumerate().filter_map(|(row, at)| Some((row, (*at)?)));
        let (rows, sources): (Vec<_>, Vec<_>) = usable.unzip();
        let rate_hz = header.rate_hz.unwrap_or_default();
        let delays = Variable::new("MR", header.delay_samples().select(Axis(0), &rows));
        let sofa = match self.read(&rows)? {
            Data::Responses(responses) => Sofa::from_responses(responses, rate_hz, &sources)
                .with_variable("Data.Delay", delays),
            Data::Sections(sections) => {
                Sofa::from_sections(sections, rate_hz, &sources).with_variable("Data.Delay", delays)
            }
            Data::Spectra { real, imaginary } => {
                Sofa::from_spectra(real, imaginary, &header.frequencies_hz, &sources)
            }
        };
        Ok(sofa.described_as(&header.attributes))
    }

    /// Refuses to make responses of `taps` for so many `measurements`, if they would take far more
    /// memory than the file's size accounts for. Ask before expanding sections or padding responses.
    pub fn check_expansion(&self, measurements: usize, taps: usize) -> Result<(), Error> {
        let values = measurements.saturating_mul(self.header.receivers).saturating_mul(taps);
        limits::check_expansion("taps' worth of responses", values, self.file_bytes)
            .map_err(|problem| problem.at(&self.path))
    }

    fn try_read(&self, rows: &[usize]) -> Result<Data, Problem> {
        let Header { measurements, receivers, samples, .. } = self.header;
        if let Some(&asked) = rows.iter().find(|&&row| row >= measurements) {
            return Err(Problem::NoSuchMeasurement { asked, measurements });
        }
        let shape = [measurements, receivers, samples];
        let is_reversed = self.header.findings.contains(&Finding::PreStandardLayout);
        if is_reversed || self.data[0].len() != shape.iter().product() {
            return Err(self.data[0].misshapen("M×R×N"));
        }
        let read = |index: usize| chunks::read_rows(&self.data[index], shape, rows);
        Ok(match self.header.data_type {
            DataType::Fir => Data::Responses(read(0)?),
            DataType::Tf => Data::Spectra { real: read(0)?, imaginary: read(1)? },
            DataType::Sos => Data::Sections(read(0)?),
        })
    }
}

/// rust-hdf5 panics on some rare damage, and one bad file must not end a job on thousands.
fn guarded<T>(path: &Path, read: impl FnOnce() -> Result<T, Problem>) -> Result<T, Error> {
    let outcome = catch_unwind(AssertUnwindSafe(read));
    (outcome.unwrap_or_else(|_| Err(Problem::damaged("its structures contradict each other"))))
        .map_err(|problem| problem.at(path))
}

/// "No such file" would puzzle someone who sees the file listed.
fn unopened(path: &Path, error: std::io::Error) -> Problem {
    match path.read_link() {
        Ok(target) if error.kind() == std::io::ErrorKind::NotFound => Problem::BrokenLink(target),
        _ => Problem::Io(error),
    }
}

/// Names what a file is from its first bytes, unless they are HDF5's.
fn impostor(start: &[u8]) -> Option<Problem> {
    let again = "download it again";
    let text = String::from_utf8_lossy(start).to_lowercase();
    let (found, advice) = match start {
        [0x89, b'H', b'D', b'F', ..] => return None,
        [] => ("an empty file", again),
        [b'P', b'K', ..] => ("a zip archive", "unpack it"),
        [0x1f, 0x8b, ..] => ("a gzip archive", "unpack it"),
        [b'C', b'D', b'F', ..] => ("classic netCDF", "convert it with `nccopy -k netCDF-4`"),
        _ if text.starts_with("version https://git-lfs") => {
            ("a Git LFS pointer", "fetch the real file with `git lfs pull`")
        }
        _ if text.contains("<html") || text.contains("<!doctype") => {
            ("a web page (HTML)", "download the file itself, not the page that links to it")
        }
        _ => ("something other than HDF5", "check where it came from"),
    };
    Some(Problem::NotSofa { found, advice })
}
