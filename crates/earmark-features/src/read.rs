//! From a subject's file to their screened head.

use earmark_dsp::{Complex64, EvenSpectrum, sections_response};
use earmark_sofa::{Data, Header, SofaFile};
use ndarray::{Array3, Axis};

use crate::screen::{Screened, Screening};
use crate::{Finding, Flaw, Head, Subject};

impl Subject {
    /// Reads and screens every measurement at the radius in use, and refuses a file with a flaw.
    pub fn load(&self) -> Result<Screened, Flaw> {
        let mut screened = self.load_unchecked()?;
        screened.flaws.drain(..).next().map_or(Ok(()), Err)?;
        Ok(screened)
    }

    /// The same without the refusal, for describing a file that may be broken.
    pub fn load_unchecked(&self) -> Result<Screened, Flaw> {
        let file = SofaFile::open(&self.path)?;
        let header = file.header();
        let is_one_shell =
            !self.findings.iter().any(|found| matches!(found, Finding::SeveralRadii { .. }));
        let (rows, sources): (Vec<_>, Vec<_>) = (header.sources.iter().enumerate())
            .filter_map(|(row, source)| Some((row, (*source)?)))
            .filter(|(_, source)| is_one_shell || self.is_at_radius(source.radius_m))
            .unzip();
        file.check_expansion(rows.len(), self.taps)?;
        let data = file.read(&rows)?;
        let is_periodic = matches!(data, Data::Spectra { .. });
        let responses = impulse_responses(data, header, self.taps)?;
        if responses.dim() != (rows.len(), 2, self.taps) {
            return Err(Flaw::Unreadable("it changed while it was being read; try again".into()));
        }
        let delay_samples = header.delay_samples().select(Axis(0), &rows);
        let head = Head { responses, delay_samples, sources, rate_hz: self.rate_hz, has_itd: true };
        Screening { is_periodic, mirrored: self.known_mirrored, exempt_from: &self.exempt_from }
            .run(head)
    }
}

fn impulse_responses(data: Data, header: &Header, taps: usize) -> Result<Array3<f64>, Flaw> {
    let mut samples = Vec::new();
    let (rows, ears, _) = match data {
        Data::Responses(responses) if responses.is_standard_layout() => return Ok(responses),
        Data::Responses(responses) => return Ok(responses.as_standard_layout().into_owned()),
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
    Array3::from_shape_vec((rows, ears, taps), samples)
        .map_err(|error| Flaw::Unreadable(error.to_string()))
}
