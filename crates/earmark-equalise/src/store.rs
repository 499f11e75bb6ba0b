//! An equaliser as one file: a first line that names the format, a SHA-256 of the rest, and the
//! rest in the postcard encoding.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use earmark_sofa::{limits, write_atomically};
use ndarray::{ArrayBase, Data, Dimension};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::analysis_grid::AnalysisGrid;
use crate::correction::{Correction, Reshaping};
use crate::target::{Expansion, Target, Variation};
use crate::{Equaliser, Error, format_1};

const MAGIC: &str = "earmark equaliser, format ";
/// Any change to the serialised types needs the next number, and a reader for this one.
const FORMAT: u32 = 2;
/// Forty labs of 2,500 directions take about 60 MB.
const MOST_BYTES: u64 = 1 << 30;
const MOST_TAPS: usize = 8_192;
const MOST_ANCHORS: usize = 1_024;

fn start_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path)?.take(MAGIC.len() as u64).read_to_end(&mut start)?;
    Ok(start)
}

impl Equaliser {
    /// Writes the equaliser. `path` keeps what it held until the new file is whole, and is
    /// replaced only if it is an equaliser too.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        if start_of(path).is_ok_and(|start| !MAGIC.as_bytes().starts_with(&start)) {
            return Err(Error::OverOtherFile(path.to_owned()));
        }
        Ok(write_atomically(path, |draft| fs::write(draft, self.to_bytes()))?)
    }

    /// Whether a file begins as an equaliser does.
    pub fn is_stored_at(path: impl AsRef<Path>) -> bool {
        start_of(path.as_ref()).is_ok_and(|start| start == MAGIC.as_bytes())
    }

    /// Reads an equaliser, and refuses one that is damaged or of a later format.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = fs::metadata(path).and_then(|file| match file.len() > MOST_BYTES {
            true => Err(io::Error::other(format!("an equaliser has at most {MOST_BYTES} bytes"))),
            false => fs::read(path),
        });
        let bytes = bytes.map_err(|error| Error::Stored(path.into(), error.into()))?;
        Self::from_bytes(&bytes).map_err(|error| Error::Stored(path.into(), error.into()))
    }

    /// The bytes of its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        sealed(&encoded(self))
    }

    /// The equaliser of a file's bytes, in any format so far.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let rest = bytes.strip_prefix(MAGIC.as_bytes()).ok_or(Error::NoEqualiser)?;
        let (format, rest) =
            rest.split_at(rest.iter().position(|&byte| byte == b'\n').ok_or(Error::Damaged)?);
        let decode: fn(&[u8]) -> _ =
            match String::from_utf8_lossy(format).parse().map_err(|_| Error::Damaged)? {
                1 => format_1::decode,
                FORMAT => |body| postcard::from_bytes(body).ok(),
                other => return Err(Error::Format(other)),
            };
        let (digest, body) = rest[1..].split_at_checked(32).ok_or(Error::Damaged)?;
        let equaliser = (Sha256::digest(body)[..] == *digest).then(|| decode(body));
        equaliser.flatten().filter(Self::is_valid).ok_or(Error::Damaged)
    }

    /// Whether every size and value is one that applying can rely on.
    fn is_valid(&self) -> bool {
        let Self { analysis, target, labs, sphere, setups, .. } = self;
        let AnalysisGrid { rate_hz, taps, anchors, knots_hz, personal_knots, method } = analysis;
        let has_grid = limits::RATE_HZ.contains(rate_hz)
            && (16..=MOST_TAPS).contains(taps)
            && (1..=MOST_ANCHORS).contains(&anchors.len())
            && are_angles(anchors)
            && (2..=MOST_TAPS).contains(&knots_hz.len())
            && knots_hz[0] == 0.0
            && knots_hz.is_sorted_by(|low, high| low < high && high <= rate_hz)
            && !personal_knots.is_empty()
            && personal_knots.end <= knots_hz.len();
        has_grid
            && usize::from(method.learns()) == target.iter().count() + sphere.iter().count()
            && setups.iter().all(|setup| are_angles(&setup.angles))
            && sphere.as_ref().map_or(labs.len() == setups.len(), |model| {
                model.is_valid(setups.len()) && model.layout.bins() == knots_hz.len()
            })
            && target.iter().all(|target| target.fits(analysis))
            && labs.iter().all(|lab| lab.fits(analysis))
    }
}

pub(crate) fn sealed(body: &[u8]) -> Vec<u8> {
    [format!("{MAGIC}{FORMAT}\n").as_bytes(), &Sha256::digest(body), body].concat()
}

pub(crate) fn short_digest(value: &impl Serialize) -> String {
    base16ct::lower::encode_string(&Sha256::digest(encoded(value))[..8])
}

/// Only sequences of unknown length fail to encode, and an equaliser has none.
fn encoded(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).unwrap_or_default()
}

pub(crate) fn are_angles(angles: &[[f64; 2]]) -> bool {
    angles.as_flattened().iter().all(|degrees| degrees.abs() <= 360.0)
}

pub(crate) fn has_shape<S: Data<Elem: Into<f64> + Copy>, D: Dimension>(
    array: &ArrayBase<S, D>,
    shape: &[usize],
) -> bool {
    array.shape() == shape && array.iter().all(|&value| value.into().abs() < 1e9)
}

impl Target {
    fn fits(&self, analysis: &AnalysisGrid) -> bool {
        let is_expansion = |Expansion(harmonics): &Expansion, channels| {
            let orders = harmonics.nrows().isqrt();
            (1..=earmark_dsp::SphereFit::MAX_ORDER).contains(&orders)
                && has_shape(harmonics, &[orders * orders, channels])
        };
        is_expansion(&self.mean_db, analysis.knots())
            && self.lead_us.iter().all(|lead_us| is_expansion(lead_us, 1))
            && has_shape(&self.colouring_db, &[analysis.knots()])
            && self.variation.iter().all(|Variation { covariance, log_spread }| {
                is_expansion(log_spread, analysis.knots())
                    && has_shape(covariance, &[analysis.personal().len(); 2])
            })
    }
}

impl Correction {
    fn fits(&self, analysis: &AnalysisGrid) -> bool {
        let directions = self.directions.len();
        directions > 0
            && are_angles(&self.directions)
            && has_shape(&self.ctf_db, &[analysis.knots()])
            && has_shape(&self.lead_offset_us, &[directions])
            && has_shape(&self.offset_db, &[2, directions, analysis.knots()])
            && self.reshaping.iter().all(|Reshaping { map, gain }| {
                has_shape(map, &[analysis.personal().len(); 2])
                    && has_shape(gain, &[directions, analysis.knots()])
            })
    }
}
