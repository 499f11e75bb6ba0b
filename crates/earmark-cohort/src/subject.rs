//! One subject: a file, as far as its name and header tell, or arrays.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use earmark_datasets::{Recognised, Registry, Rule};
use earmark_dsp::{EvenSpectrum, median};
use earmark_head::Measurements;
use earmark_sofa::{Attributes, DataType, Grid, Header, Position, SofaFile, limits};

use crate::shell::{is_same_radius, shells};
use crate::{BadFile, Equalised, Finding, Flaw};

/// Second-order sections ring for ever; this much of their response is taken.
const SECTIONS_DURATION_S: f64 = 1_024.0 / 44_100.0;

/// How files are taken in.
#[derive(Clone, Copy, Debug)]
pub struct Intake<'a> {
    /// The datasets whose files are recognised by name.
    pub registry: &'a Registry,
    /// The radius to use in files that have several; by default the farthest.
    pub radius_m: Option<f64>,
}

impl Default for Intake<'static> {
    fn default() -> Self {
        Self { registry: Registry::builtin(), radius_m: None }
    }
}

impl<'a> Intake<'a> {
    /// What the registry knows of a file, given its `DatabaseName` attribute.
    pub fn recognise(&self, path: &Path, database_name: &str) -> Option<Recognised<'a>> {
        let recognised = self.registry.recognise(&path.file_name()?.to_string_lossy())?;
        recognised.confirmed_by(database_name).then_some(recognised)
    }
}

/// Where a recognised file comes from.
#[derive(Clone, Debug)]
pub struct Origin {
    /// The dataset's id in the registry.
    pub dataset: String,
    /// The id that all files of this person share in it.
    pub person: String,
    /// The id in this file's name, which the dataset's tables of anthropometry go by.
    pub subject: String,
}

impl Origin {
    /// What all files of one person have in common.
    pub fn who(&self) -> (&str, &str) {
        (&self.dataset, &self.person)
    }
}

/// One file or array of two-eared responses, with known quirks corrected. No response is read until
/// [`Subject::load`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Subject {
    /// The file; for arrays, the lab's name and the subject's.
    pub path: PathBuf,
    /// Its path within its lab's folder.
    pub name: String,
    /// Its dataset and person, if the registry knows them.
    pub origin: Option<Origin>,
    /// Its global attributes.
    pub attributes: Attributes,
    /// The true rate of its responses.
    pub rate_hz: f64,
    /// Their length.
    pub taps: usize,
    /// The distance of the sources in use.
    pub radius_m: f64,
    /// Their directions: as the file states them, or as screening has found them.
    pub grid: Arc<Grid>,
    /// What is odd about its name and header.
    pub findings: Vec<Finding>,
    /// The screening rules that the registry exempts it from.
    pub exempt_from: Vec<Rule>,
    /// What the registry says of left and right, which overrides what the levels say.
    pub(crate) known_mirrored: Option<bool>,
    /// `None` for a file.
    pub(crate) arrays: Option<Arc<Measurements>>,
}

impl Subject {
    /// Reads a file's header.
    pub fn open(path: impl AsRef<Path>, intake: &Intake) -> Result<Self, Flaw> {
        let path = path.as_ref();
        Self::of(path, SofaFile::open(path)?.header(), intake)
    }

    /// The same, for a file that is open already.
    pub fn of(path: &Path, header: &Header, intake: &Intake) -> Result<Self, Flaw> {
        check_kind(header)?;
        let mut findings: Vec<_> = header.findings.iter().cloned().map(Finding::Header).collect();
        let recognised = intake.recognise(path, header.attribute("DatabaseName"));
        let is_original = Equalised::of(&header.attributes).is_none();
        // Equalising has dealt with the quirks that go by the file's name.
        let quirks = recognised.as_ref().filter(|_| is_original);

        let (stated_hz, taps) = rate_and_taps(header)?;
        let rate_hz = quirks.map_or(stated_hz, |file| file.true_rate_hz(stated_hz));
        if rate_hz != stated_hz {
            findings.push(Finding::WrongRate { stated_hz, true_hz: rate_hz });
        }
        if recognised.is_none() && is_original {
            let doubt = intake.registry.doubts_rate(header.attribute("DatabaseName"), stated_hz);
            findings.extend(doubt.map(|(dataset, likely_hz)| Finding::DoubtfulRate {
                dataset: dataset.name.clone(),
                stated_hz,
                likely_hz,
            }));
        }
        let other_setup = recognised.as_ref().and_then(|file| file.variant.other_setup.clone());
        findings.extend(other_setup.map(Finding::OtherSetup));

        let mut shells = shells(&measured_sources(header));
        let radii_m: Vec<_> = shells.iter().map(|shell| shell.radius_m).collect();
        let known_radius_m = quirks.and_then(Recognised::radius_m);
        if let Some(asked_m) = intake.radius_m.or(known_radius_m).filter(|_| shells.len() > 1) {
            shells.retain(|shell| is_same_radius(shell.radius_m, asked_m));
            if shells.is_empty() {
                return Err(Flaw::NoSuchRadius { asked_m, radii_m });
            }
        }
        let mut shell = shells.pop().ok_or(Flaw::NoDirections)?;
        if radii_m.len() > 1 {
            findings.push(Finding::SeveralRadii { radii_m, used_m: shell.radius_m });
        } else if let Some(true_m) = known_radius_m {
            shell.radius_m = true_m;
        }

        Ok(Self {
            path: path.to_owned(),
            name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            known_mirrored: quirks.and_then(Recognised::mirrored),
            exempt_from: recognised
                .iter()
                .flat_map(|file| file.dataset.exempt_from.clone())
                .collect(),
            origin: recognised.map(|file| Origin {
                dataset: file.dataset.id.clone(),
                person: file.person().to_string(),
                subject: file.subject.to_string(),
            }),
            attributes: header.attributes.clone(),
            rate_hz,
            taps,
            radius_m: shell.radius_m,
            grid: Arc::new(shell.grid),
            findings,
            arrays: None,
        })
    }

    /// A subject from arrays, which are screened as a file's are.
    pub fn of_head(name: &str, head: impl Into<Measurements>) -> Result<Self, Flaw> {
        let head = head.into().check_form()?;
        Ok(Self {
            path: name.into(),
            name: name.to_owned(),
            origin: None,
            attributes: Attributes::new(),
            rate_hz: head.rate_hz,
            taps: head.taps(),
            radius_m: median(head.sources.iter().map(|source| source.radius_m)).unwrap_or_default(),
            grid: head.grid().into(),
            findings: Vec::new(),
            exempt_from: Vec::new(),
            known_mirrored: None,
            arrays: Some(head.into()),
        })
    }

    /// A global attribute; empty if the file has none of that name.
    pub fn attribute(&self, name: &str) -> &str {
        self.attributes.get(name).map_or("", String::as_str)
    }

    /// How earmark equalised the file, if it did.
    pub fn equalised(&self) -> Option<Equalised> {
        Equalised::of(&self.attributes)
    }

    /// Whether it was written by an equaliser that had been fitted on its subject.
    pub fn was_fitted_on(&self) -> bool {
        self.equalised() == Some(Equalised::FittedOn)
    }

    /// Whether a distance is that of the sources in use.
    pub(crate) fn is_at_radius(&self, radius_m: f64) -> bool {
        is_same_radius(radius_m, self.radius_m)
    }

    /// Whether a screening rule holds for it.
    pub fn is_held_to(&self, rule: Rule) -> bool {
        !self.exempt_from.contains(&rule)
    }

    /// The length of the responses.
    pub fn duration_s(&self) -> f64 {
        self.taps as f64 / self.rate_hz
    }

    /// Names this file as the one that has a flaw.
    pub fn with_flaw(&self, flaw: Flaw) -> BadFile {
        BadFile { path: self.path.clone(), flaw }
    }
}

/// A file's sources, but for those at which it says that it holds a guess.
pub(crate) fn measured_sources(header: &Header) -> Vec<Option<Position>> {
    let covered = header.attribute(Equalised::COVERED_ATTRIBUTE).as_bytes();
    let is_guess = |row: usize| covered.len() == header.sources.len() && covered[row] == b'0';
    header
        .sources
        .iter()
        .enumerate()
        .map(|(row, source)| source.filter(|_| !is_guess(row)))
        .collect()
}

fn check_kind(header: &Header) -> Result<(), Flaw> {
    if header.convention().to_lowercase().contains("headphone") {
        return Err(Flaw::Headphones(header.convention().to_owned()));
    }
    if header.receivers != 2 {
        return Err(Flaw::Receivers(header.receivers));
    }
    let fatal = header.findings.iter().find(|finding| finding.is_fatal());
    fatal.map_or(Ok(()), |finding| Err(Flaw::Header(finding.clone())))
}

fn rate_and_taps(header: &Header) -> Result<(f64, usize), Flaw> {
    let rate_hz = header.rate_hz.unwrap_or_default();
    match header.data_type {
        DataType::Fir => Ok((rate_hz, header.samples)),
        DataType::Sos => Ok((rate_hz, (SECTIONS_DURATION_S * rate_hz).round() as usize)),
        DataType::Tf => {
            let spectrum = EvenSpectrum::new(&header.frequencies_hz)?;
            if !limits::RATE_HZ.contains(&spectrum.rate_hz()) {
                return Err(Flaw::NotHertz(spectrum.rate_hz() / 2.0));
            }
            Ok((spectrum.rate_hz(), spectrum.taps()))
        }
    }
}
