//! Everything that a file states, but for its filters.

use ndarray::{Array2, ArrayView2};
use rust_hdf5::H5File;

use super::convention::SECTION_LENGTH;
use super::hdf::{self, Stored};
use super::pose;
use crate::{Attributes, DataType, Finding, Position, Problem, limits};

/// No source is 343 m away, so a delay that would be this long is in samples whatever it says.
const LONGEST_DELAY_S: f64 = 1.0;

/// What a file states about itself. Where a [`Finding`] is fatal, the fields that it concerns
/// are empty.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Header {
    /// The global attributes, as text.
    pub attributes: Attributes,
    /// How the filters are stored, judged by the variables present.
    pub data_type: DataType,
    /// The dimension M.
    pub measurements: usize,
    /// The dimension R. Of a head's two, the first is the left ear.
    pub receivers: usize,
    /// The dimension N: taps, bins or coefficients.
    pub samples: usize,
    /// The stated sampling rate. Spectra have none.
    pub rate_hz: Option<f64>,
    /// The frequencies of a spectrum's bins; otherwise empty.
    pub frequencies_hz: Vec<f64>,
    /// Each measurement's source as the listener sees it; `None` where it is not usable.
    pub sources: Vec<Option<Position>>,
    /// `Data.Delay`, with one row for all measurements or one for each.
    delays: Array2<f64>,
    /// What is odd about the file.
    pub findings: Vec<Finding>,
}

impl Header {
    pub(crate) fn read(file: &H5File, data_type: DataType, data: &Stored) -> Result<Self, Problem> {
        let attributes = hdf::attributes(file);
        let is_reversed = Stored::find(file, "SourcePosition")?
            .is_some_and(|sources| matches!(sources.shape[..], [3, columns] if columns != 3));
        let (shape, unsupported) = match data.shape[..] {
            [n, r, m] if is_reversed => ([m, r, n], Some(Finding::PreStandardLayout)),
            [m, r, n] => ([m, r, n], None),
            [m, r, third, fourth] => {
                let [n, emitters] = samples_and_emitters(file, &attributes, [third, fourth]);
                ([m, r, n], (emitters != 1).then_some(Finding::SeveralEmitters(emitters)))
            }
            _ => return Err(data.misshapen("M×R×N")),
        };
        if shape.contains(&0) {
            return Err(data.misshapen("M×R×N with none of them zero"));
        }
        let mut header = Self {
            attributes,
            data_type,
            measurements: Problem::check_limit(
                "measurements",
                shape[0] as u64,
                limits::MEASUREMENTS,
            )?,
            receivers: Problem::check_limit("receivers", shape[1] as u64, limits::RECEIVERS)?,
            samples: Problem::check_limit("samples", shape[2] as u64, limits::SAMPLES)?,
            rate_hz: None,
            frequencies_hz: Vec::new(),
            sources: Vec::new(),
            delays: Array2::zeros((1, shape[1])),
            findings: Vec::from_iter(unsupported.clone()),
        };
        if data_type == DataType::Sos {
            let sections = (header.samples / SECTION_LENGTH) as u64;
            Problem::check_limit("second-order sections", sections, limits::SECTIONS)?;
        }
        let axis = match data_type {
            DataType::Tf => header.read_frequencies(file),
            DataType::Fir | DataType::Sos => header.read_rate(file),
        };
        header.note(axis)?;
        if unsupported.is_none() {
            let sources = pose::sources(file, header.measurements, &mut header.findings);
            header.sources = header.note(sources)?.unwrap_or_default();
            let delays = header.read_delays(file);
            header.note(delays)?;
        }
        if data_type == DataType::Sos && !header.samples.is_multiple_of(SECTION_LENGTH) {
            header.note::<()>(Err(data.misshapen("M×R×N with six coefficients a section")))?;
        }
        Ok(header)
    }

    /// A global attribute; empty if the file has none of that name.
    pub fn attribute(&self, name: &str) -> &str {
        self.attributes.get(name).map_or("", String::as_str)
    }

    /// The name of the convention that the file states.
    pub fn convention(&self) -> &str {
        self.attribute("SOFAConventions")
    }

    /// The delay that comes before each filter, `[measurement, receiver]`, in samples at the file's
    /// rate.
    pub fn delay_samples(&self) -> ArrayView2<'_, f64> {
        self.delays.broadcast((self.measurements, self.receivers)).unwrap_or(self.delays.view())
    }

    /// Turns a malformed variable into a finding, so that the rest can still be described.
    fn note<T>(&mut self, outcome: Result<T, Problem>) -> Result<Option<T>, Problem> {
        if let Err(problem @ Problem::Variable { .. }) = &outcome {
            self.findings.push(Finding::BadVariable(problem.to_string()));
            return Ok(None);
        }
        outcome.map(Some)
    }

    fn read_rate(&mut self, file: &H5File) -> Result<(), Problem> {
        let variable = Stored::require(file, "Data.SamplingRate")?;
        if ![1, self.measurements].contains(&variable.len()) {
            return Err(variable.misshapen("one rate, or one for each measurement"));
        }
        let mut rates = variable.values()?;
        self.rate_hz = Some(rates[0]);
        rates.sort_by(f64::total_cmp);
        let (lowest_hz, highest_hz) = (rates[0], rates[rates.len() - 1]);
        if let Some(&rate) = rates.iter().find(|rate| !limits::RATE_HZ.contains(rate)) {
            self.findings.push(Finding::ImplausibleRate(rate));
        } else if lowest_hz != highest_hz {
            self.findings.push(Finding::UnequalRates { lowest_hz, highest_hz });
        }
        Ok(())
    }

    fn read_frequencies(&mut self, file: &H5File) -> Result<(), Problem> {
        let variable = Stored::require(file, "N")?;
        if variable.len() != self.samples {
            return Err(variable.misshapen(format!("{} frequencies", self.samples)));
        }
        self.frequencies_hz = variable.values()?;
        Ok(())
    }

    fn read_delays(&mut self, file: &H5File) -> Result<(), Problem> {
        let Some(variable) = Stored::find(file, "Data.Delay")? else { return Ok(()) };
        let (measurements, receivers) = (self.measurements, self.receivers);
        let misshapen =
            || variable.misshapen(format!("1×{receivers} or {measurements}×{receivers}"));
        if variable.len() > measurements * receivers {
            return Err(misshapen());
        }
        let values = variable.values()?;
        // No delay is no delay, in whatever shape a writer stored it.
        if values.iter().any(|&delay| delay != 0.0) {
            let rows = if values.len() == receivers { 1 } else { measurements };
            let delays = ArrayView2::from_shape((rows, receivers), &values);
            self.delays = delays.map_err(|_| misshapen())?.to_owned();
            self.convert_delays(&variable)?;
        }
        Ok(())
    }

    fn convert_delays(&mut self, variable: &Stored) -> Result<(), Problem> {
        let units = variable.describing("Units");
        let Some(unit_s) = unit_of_time_s(&units) else { return Ok(()) };
        if self.delays.iter().any(|delay| delay.abs() * unit_s >= LONGEST_DELAY_S) {
            self.findings.push(Finding::DelayNotInTime(units));
            return Ok(());
        }
        let Some(rate_hz) = self.rate_hz else {
            self.delays.fill(0.0);
            let found = format!("in \"{units}\" with no sampling rate");
            return Err(Problem::variable(variable.name, "in samples", found));
        };
        self.delays *= unit_s * rate_hz;
        self.findings.push(Finding::DelayInTime(units));
        Ok(())
    }
}

/// The seconds in a unit, however it is spelt; `None` for samples and all else.
fn unit_of_time_s(units: &str) -> Option<f64> {
    let first = units.split(',').next()?;
    let word = first.replace(|letter: char| !letter.is_alphabetic(), "");
    let spellings =
        ["seconds", "second", "secondes", "seconde", "sekunden", "sekunde", "secs", "sec", "s"];
    match spellings.iter().find_map(|second| word.strip_suffix(second))? {
        "" => Some(1.0),
        "m" | "milli" | "mili" => Some(1e-3),
        "u" | "µ" | "μ" | "micro" | "mikro" => Some(1e-6),
        _ => None,
    }
}

/// N and E, from the last two of four axes. SOFA 1's FIRE is M×R×E×N, and SOFA 2's FIR-E M×R×N×E.
fn samples_and_emitters(file: &H5File, attributes: &Attributes, last: [usize; 2]) -> [usize; 2] {
    let swapped = [last[1], last[0]];
    let length = |name| Some(Stored::find(file, name).ok()??.len());
    let scales = length("N").zip(length("E")).map(<[usize; 2]>::from);
    let says_fire = |name| attributes.get(name).is_some_and(|text| text.trim().ends_with("FIRE"));
    match scales {
        Some(scales) if scales == last || scales == swapped => scales,
        _ if says_fire("DataType") || says_fire("SOFAConventions") => swapped,
        _ => last,
    }
}
