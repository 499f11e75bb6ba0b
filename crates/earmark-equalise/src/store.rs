//! An equaliser as one file: a first line that names the format, a SHA-256 of the rest, and the
//! rest in the postcard encoding.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use earmark_sofa::{limits, write_atomically};
use ndarray::{ArrayBase, Data, Dimension};
use sha2::{Digest, Sha256};

use crate::correction::{Correction, Reshaping};
use crate::frame::Frame;
use crate::target::{Field, Target, Variation};
use crate::{Equaliser, Error};

const MAGIC: &str = "earmark equaliser, format ";
/// Any change to the serialised types needs the next number, and a reader for this one.
const FORMAT: u32 = 1;
/// Forty labs of 2,500 directions take about 60 MB.
const MOST_BYTES: u64 = 1 << 30;
const MOST_TAPS: usize = 8_192;
const MOST_ANCHORS: usize = 1_024;

impl Equaliser {
    /// Writes the equaliser. `path` keeps what it held until the new file is whole, and is
    /// replaced only if it is an equaliser too.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let mut start = Vec::new();
        if File::open(path)
            .and_then(|file| file.take(MAGIC.len() as u64).read_to_end(&mut start))
            .is_ok()
            && !MAGIC.as_bytes().starts_with(&start)
        {
            return Err(Error::OverOtherFile(path.to_owned()));
        }
        Ok(write_atomically(path, |draft| {
            fs::write(draft, sealed(&postcard::to_stdvec(self).map_err(io::Error::other)?))
        })?)
    }

    /// Reads an equaliser, and refuses one that is damaged or of a later format.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if path.is_dir() {
            return Err(stored(path, "this is a folder, where the equaliser's file is expected"));
        }
        let mut file = File::open(path).map_err(|error| stored(path, error))?;
        if file.metadata().is_ok_and(|file| file.len() > MOST_BYTES) {
            return Err(stored(
                path,
                format!("it is no equaliser, as the limit for one is {MOST_BYTES} bytes"),
            ));
        }
        let mut bytes = Vec::new();
        (&mut file)
            .take(MOST_BYTES)
            .read_to_end(&mut bytes)
            .map_err(|error| stored(path, error))?;
        Self::decode(&bytes).map_err(|why| stored(path, why))
    }

    /// Equal for the equalisers whose files go together: one, and those that labs were added to.
    pub(crate) fn target_id(&self) -> String {
        let encoded = postcard::to_stdvec(&(&self.frame, &self.target)).unwrap_or_default();
        base16ct::lower::encode_string(&Sha256::digest(encoded)[..8])
    }

    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, String> {
        let damaged =
            || "the equaliser is cut short or damaged; copy it again, or fit it anew".to_owned();
        let rest = (bytes.strip_prefix(MAGIC.as_bytes()))
            .ok_or("this is no equaliser; `earmark equalise fit` makes one")?;
        let (format, rest) =
            rest.split_at(rest.iter().position(|&byte| byte == b'\n').ok_or_else(damaged)?);
        match String::from_utf8_lossy(format).parse::<u32>().map_err(|_| damaged())? {
            FORMAT => {}
            other => {
                return Err(format!(
                    "it has format {other}, and this earmark reads {FORMAT}; update earmark"
                ));
            }
        }
        let (digest, body) = rest[1..].split_at_checked(32).ok_or_else(damaged)?;
        let equaliser =
            (Sha256::digest(body)[..] == *digest).then(|| postcard::from_bytes::<Self>(body).ok());
        equaliser.flatten().filter(Self::holds_together).ok_or_else(damaged)
    }

    /// Whether every size and value is one that applying can rely on.
    fn holds_together(&self) -> bool {
        let Self { frame, target, labs } = self;
        let Frame { rate_hz, taps, anchors, knots_hz, personal_knots, method } = frame;
        let is_framed = limits::RATE_HZ.contains(rate_hz)
            && (16..=MOST_TAPS).contains(taps)
            && (1..=MOST_ANCHORS).contains(&anchors.len())
            && are_angles(anchors)
            && (2..=MOST_TAPS).contains(&knots_hz.len())
            && knots_hz[0] == 0.0
            && knots_hz.is_sorted_by(|low, high| low < high && high <= rate_hz)
            && !personal_knots.is_empty()
            && personal_knots.end <= knots_hz.len();
        is_framed
            && method.learns() == target.is_some()
            && target.iter().all(|target| target.fits(frame))
            && labs.iter().all(|lab| lab.fits(frame))
    }
}

pub(crate) fn sealed(body: &[u8]) -> Vec<u8> {
    [format!("{MAGIC}{FORMAT}\n").as_bytes(), &Sha256::digest(body), body].concat()
}

fn stored(path: &Path, why: impl ToString) -> Error {
    Error::Stored { path: path.to_owned(), why: why.to_string() }
}

fn are_angles(angles: &[[f64; 2]]) -> bool {
    angles.as_flattened().iter().all(|degrees| degrees.abs() <= 360.0)
}

fn has_shape<S: Data<Elem: Into<f64> + Copy>, D: Dimension>(
    array: &ArrayBase<S, D>,
    shape: &[usize],
) -> bool {
    array.shape() == shape && array.iter().all(|&value| value.into().abs() < 1e9)
}

impl Target {
    fn fits(&self, frame: &Frame) -> bool {
        let is_field = |Field(field): &Field| {
            let orders = field.nrows().isqrt();
            (1..=earmark_dsp::SphereFit::MAX_ORDER).contains(&orders)
                && has_shape(field, &[orders * orders, frame.channels()])
        };
        is_field(&self.mean)
            && has_shape(&self.colouring_db, &[frame.lead()])
            && self.variation.iter().all(|Variation { covariance, log_spread }| {
                is_field(log_spread) && has_shape(covariance, &[frame.personal().len(); 2])
            })
    }
}

impl Correction {
    fn fits(&self, frame: &Frame) -> bool {
        let directions = self.directions.len();
        directions > 0
            && are_angles(&self.directions)
            && has_shape(&self.common_db, &[frame.lead()])
            && has_shape(&self.offset, &[2, directions, frame.channels()])
            && self.reshaping.iter().all(|Reshaping { map, gain }| {
                has_shape(map, &[frame.personal().len(); 2])
                    && has_shape(gain, &[directions, frame.channels()])
            })
    }
}
