//! From a subject's file or arrays to their screened head.

use std::fs::File;
use std::io::{BufRead, BufReader};

use earmark_dsp::{Complex64, EvenSpectrum, sections_response};
use earmark_head::Measurements;
use earmark_sofa::{Data, Header, SofaFile};
use ndarray::{Array3, Axis};
use sha2::{Digest, Sha256};

use crate::screen::{Screened, Screening};
use crate::subject::measured_sources;
use crate::{Error, Finding, Flaw, Subject};

impl Subject {
    /// Reads and screens every measurement at the radius in use, and refuses a file with a flaw.
    pub fn load(&self) -> Result<Screened, Flaw> {
        let mut screened = self.load_unchecked()?;
        screened.flaws.drain(..).next().map_or(Ok(()), Err)?;
        Ok(screened)
    }

    /// The same without the refusal, for describing a file that may be broken.
    pub fn load_unchecked(&self) -> Result<Screened, Flaw> {
        let (head, is_periodic) = match &self.arrays {
            Some(arrays) => (Measurements::clone(arrays), false),
            None => self.read()?,
        };
        Screening { is_periodic, mirrored: self.known_mirrored, exempt_from: &self.exempt_from }
            .run(head)
    }

    /// Refuses a file whose measurements would take far more memory at this length than its size
    /// accounts for.
    pub fn check_expansion(&self, taps: usize) -> Result<(), Flaw> {
        let file = self.arrays.is_none().then(|| SofaFile::open(&self.path)).transpose()?;
        Ok(file.map_or(Ok(()), |file| file.check_expansion(file.header().measurements, taps))?)
    }

    /// The SHA-256 of its file, or of its responses, in hexadecimal.
    pub fn sha256(&self) -> Result<String, Error> {
        let mut digest = Sha256::new();
        if let Some(arrays) = &self.arrays {
            arrays.responses.for_each(|tap| digest.update(tap.to_le_bytes()));
        } else {
            let file = File::open(&self.path).map_err(Error::io(&self.path))?;
            let mut file = BufReader::with_capacity(1 << 18, file);
            while let block @ [_, ..] = file.fill_buf().map_err(Error::io(&self.path))? {
                digest.update(block);
                let length = block.len();
                file.consume(length);
            }
        }
        Ok(base16ct::lower::encode_string(&digest.finalize()))
    }

    /// The file's measurements, and whether they come from spectra.
    fn read(&self) -> Result<(Measurements, bool), Flaw> {
        let file = SofaFile::open(&self.path)?;
        let header = file.header();
        let is_one_shell =
            !self.findings.iter().any(|found| matches!(found, Finding::SeveralRadii { .. }));
        let (rows, sources): (Vec<_>, Vec<_>) = (measured_sources(header).into_iter().enumerate())
            .filter_map(|(row, source)| Some((row, source?)))
            .filter(|(_, source)| is_one_shell || self.is_at_radius(source.radius_m))
            .unzip();
        file.check_expansion(rows.len(), self.taps)?;
        let data = file.read(&rows)?;
        let is_periodic = matches!(data, Data::Spectra { .. });
        let responses = impulse_responses(data, header, self.taps)?;
        if responses.dim() != (rows.len(), 2, self.taps) {
            return Err(Flaw::Changed);
        }
        let (delay_samples, rate_hz) =
            (header.delay_samples().select(Axis(0), &rows), self.rate_hz);
        let head = Measurements { responses, delay_samples, sources, rate_hz, has_itd: true };
        Ok((head.check_form()?, is_periodic))
    }
}

fn impulse_responses(data: Data, header: &Header, taps: usize) -> Result<Array3<f64>, Flaw> {
    let mut samples = Vec::new();
    let (rows, ears, _) = match data {
        Data::Responses(responses) => return Ok(responses),
        Data::Spectra { real, imaginary } => {
            let mut synthesis = EvenSpectrum::new(&header.frequencies_hz)?;
            for (real, imaginary) in real.rows().into_iter().zip(imaginary.rows()) {
                let bins = real.iter().zip(imaginary).map(|(&re, &im)| Complex64::new(re, im));
                samples.extend(synthesis.response(&Vec::from_iter(bins)));
            }
            real.dim()
        }
        Data::Sections(sections) => {
            for coefficients in sections.rows() {
                samples.extend(sections_response(coefficients.to_vec().as_chunks().0, taps)?);
            }
            sections.dim()
        }
    };
    Array3::from_shape_vec((rows, ears, taps), samples).map_err(|_| Flaw::Changed)
}
