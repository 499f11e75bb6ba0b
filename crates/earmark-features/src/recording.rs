//! A subject's responses: read, turned into impulse responses, and checked.

use earmark_dsp::{Complex64, EvenSpectrum, Itd, energy, median, power_to_db, sections_response};
use earmark_sofa::{Data, Direction, Header, SofaFile};
use ndarray::{Array2, Array3, Axis, s};

use crate::{Finding, Flaw, Subject, periodic};

/// Left is told from right at this many of the most lateral directions on each side...
const PROBES_A_SIDE: usize = 3;
/// ...if they lie at least this far out of the median plane.
const LEAST_LATERAL_DEG: f64 = 25.0;
/// A head gives 8 to 20 dB at the sides, and 6 dB below 6 kHz.
const LEAST_LEVEL_DIFFERENCE_DB: f64 = 2.0;
/// An anechoic response has died away this long after its peak...
const ANECHOIC_S: f64 = 0.025;
/// ...to less than this share of its energy.
const MOST_LATE_ENERGY: f64 = 0.02;
/// netCDF fills what was never written with about 1e37.
pub(crate) const LARGEST_VALUE: f64 = 1e30;
/// A longer `Data.Delay` is no delay, but damage.
const LONGEST_DELAY_S: f64 = 10.0;

/// Some of a subject's responses, at the subject's own rate. Rows count from 0 to below
/// [`Self::rows`] and ears are 0 and 1; like indexing, the methods may panic on any other.
#[derive(Clone, Debug)]
pub struct Recording {
    /// `[row, ear, tap]`: the rows asked for, then those that the sides were judged by.
    responses: Array3<f64>,
    /// `[row, ear]`.
    delay_samples: Array2<f64>,
    /// As the file states them.
    directions: Vec<Direction>,
    asked: usize,
    rate_hz: f64,
    /// What was done to responses that came from spectra.
    mended: Vec<Finding>,
    known_mirrored: Option<bool>,
    /// Of the near ear over the far one, as if at ±90°, by the stated directions.
    level_difference_db: Option<f64>,
}

impl Subject {
    /// Reads the responses at some points of [`Subject::grid`], and refuses a file that has a
    /// [flaw](Recording::flaws) there.
    pub fn load(&self, points: &[(usize, Direction)]) -> Result<Recording, Flaw> {
        let recording = self.load_unchecked(points)?;
        recording.flaws().into_iter().next().map_or(Ok(recording), Err)
    }

    /// The same without the refusal, for describing a file that may be broken.
    pub fn load_unchecked(&self, points: &[(usize, Direction)]) -> Result<Recording, Flaw> {
        let (rows, directions): (Vec<_>, _) = points.iter().copied().chain(self.probes()).unzip();
        let file = SofaFile::open(&self.path)?;
        let header = file.header();
        file.check_expansion(rows.len(), self.taps)?;
        let data = file.read(&rows)?;
        let is_periodic = matches!(data, Data::Spectra { .. });
        let mut responses = impulse_responses(data, header, self.taps)?;
        if responses.dim() != (rows.len(), 2, self.taps) {
            return Err(Flaw::Unreadable("it changed while it was being read; try again".into()));
        }
        let mut mended = Vec::new();
        if is_periodic {
            mended = periodic::straighten(&mut responses, points.len(), self.rate_hz);
        }
        let mut recording = Recording {
            mended,
            responses,
            delay_samples: header.delay_samples().select(Axis(0), &rows),
            directions,
            asked: points.len(),
            rate_hz: self.rate_hz,
            known_mirrored: self.known_mirrored,
            level_difference_db: None,
        };
        recording.level_difference_db = recording.judge_sides();
        Ok(recording)
    }

    fn probes(&self) -> Vec<(usize, Direction)> {
        let leftness = |point: &(usize, Direction)| point.1.vector()[1];
        let mut probes = Vec::new();
        for sign in [1.0, -1.0] {
            let least = LEAST_LATERAL_DEG.to_radians().sin();
            let mut side = self.grid.points().to_vec();
            side.retain(|point| sign * leftness(point) >= least);
            side.sort_by(|a, b| leftness(b).abs().total_cmp(&leftness(a).abs()));
            probes.extend(side.into_iter().take(PROBES_A_SIDE));
        }
        probes
    }
}

impl Recording {
    /// How many rows were asked for.
    pub fn rows(&self) -> usize {
        self.asked
    }

    /// The length of a response.
    pub fn taps(&self) -> usize {
        self.responses.dim().2
    }

    /// The true rate of the responses.
    pub fn rate_hz(&self) -> f64 {
        self.rate_hz
    }

    /// One row's response; ear 0 is the left. Its [delay](Self::delay_samples) comes before it.
    pub fn response(&self, row: usize, ear: usize) -> &[f64] {
        self.responses.slice(s![row, ear, ..]).to_slice().unwrap_or_default()
    }

    /// The file's `Data.Delay` for one response.
    pub fn delay_samples(&self, row: usize, ear: usize) -> f64 {
        self.delay_samples[[row, ear]]
    }

    /// One row's true direction: the stated one, or its mirror image in a mirrored file.
    pub fn direction(&self, row: usize) -> Direction {
        if self.is_mirrored() { self.directions[row].mirrored() } else { self.directions[row] }
    }

    /// Whether left and right are the wrong way round: the registry says so, or else the far ear
    /// is the louder one by the stated directions.
    pub fn is_mirrored(&self) -> bool {
        let far_is_louder =
            self.level_difference_db.is_some_and(|db| db <= -LEAST_LEVEL_DIFFERENCE_DB);
        self.known_mirrored.unwrap_or(far_is_louder)
    }

    /// Whether both of a row's responses are numbers and not silent.
    pub fn is_sound(&self, row: usize) -> bool {
        self.is_number(row) && !self.is_silent(row)
    }

    /// The level of the left ear over the right.
    pub fn ild_db(&self, row: usize) -> f64 {
        power_to_db(energy(self.response(row, 0)) / energy(self.response(row, 1)))
    }

    /// The part of the ITD that stands in `Data.Delay`, and not in the responses.
    pub fn stated_itd_s(&self, row: usize) -> f64 {
        (self.delay_samples(row, 1) - self.delay_samples(row, 0)) / self.rate_hz()
    }

    /// For each of `rows`, how much later the sound reaches the right ear, `Data.Delay` included.
    pub fn itd_s(&self, rows: impl IntoIterator<Item = usize>) -> Result<Vec<f64>, Flaw> {
        let mut itd = Itd::new(self.taps(), self.rate_hz())?;
        let of_row = |row| {
            itd.seconds(self.response(row, 0), self.response(row, 1)) + self.stated_itd_s(row)
        };
        Ok(rows.into_iter().map(of_row).collect())
    }

    /// What was noticed and dealt with.
    pub fn findings(&self) -> Vec<Finding> {
        let found = [
            self.is_mirrored().then_some(Finding::Mirrored),
            (self.level_difference_db.is_none() && self.known_mirrored.is_none())
                .then_some(Finding::SidesNotJudged),
        ];
        found.into_iter().flatten().chain(self.mended.clone()).collect()
    }

    /// What keeps these responses from being used.
    pub fn flaws(&self) -> Vec<Flaw> {
        let places = |is_bad: &dyn Fn(usize) -> bool| {
            let mut found = Vec::new();
            for row in (0..self.asked).filter(|&row| is_bad(row)) {
                // A direction is asked for once for each ear.
                if !found.iter().take(64).any(|known| *known == self.direction(row)) {
                    found.push(self.direction(row));
                }
            }
            Some(found).filter(|found| !found.is_empty())
        };
        let room = Some(self.late_energy()).filter(|&share| share > MOST_LATE_ENERGY);
        let level = self.level_difference_db.filter(|db| db.abs() < LEAST_LEVEL_DIFFERENCE_DB);
        let flaws = [
            places(&|row| !self.is_number(row)).map(Flaw::NotANumber),
            places(&|row| self.is_silent(row)).map(Flaw::Silent),
            // A room evens out the ears' levels, so it alone is named.
            room.map(|share| Flaw::Room(100.0 * share)).or(level.map(Flaw::NoLevelDifference)),
        ];
        flaws.into_iter().flatten().collect()
    }

    fn is_number(&self, row: usize) -> bool {
        (0..2).all(|ear| {
            self.response(row, ear).iter().all(|value| value.abs() < LARGEST_VALUE)
                && self.delay_samples(row, ear).abs() < LONGEST_DELAY_S * self.rate_hz
        })
    }

    fn is_silent(&self, row: usize) -> bool {
        (0..2).any(|ear| {
            self.response(row, ear).iter().all(|value| value.abs() < 1.0 / LARGEST_VALUE)
        })
    }

    /// The mean of the two sides, so that one ear's gain cancels.
    fn judge_sides(&self) -> Option<f64> {
        let sides = [1.0, -1.0].map(|sign| {
            let probes = (self.asked..self.directions.len()).filter(|&row| self.is_sound(row));
            median(probes.filter_map(|row| {
                let leftness = self.directions[row].vector()[1];
                (sign * leftness > 0.0).then(|| self.ild_db(row) / leftness)
            }))
        });
        median(sides.into_iter().flatten())
    }

    fn late_energy(&self) -> f64 {
        let (anechoic, taps) = ((ANECHOIC_S * self.rate_hz) as usize, self.taps());
        if taps <= anechoic {
            return 0.0;
        }
        let (mut late, mut all) = (0.0, 0.0);
        for row in (0..self.directions.len()).filter(|&row| self.is_sound(row)) {
            for response in [self.response(row, 0), self.response(row, 1)] {
                let louder =
                    |a: &usize, b: &usize| response[*a].abs().total_cmp(&response[*b].abs());
                let peak = (0..taps).max_by(louder).unwrap_or(0);
                late += energy(response.get(peak + anechoic..).unwrap_or_default());
                all += energy(response);
            }
        }
        late / all
    }
}

fn impulse_responses(data: Data, header: &Header, taps: usize) -> Result<Array3<f64>, Flaw> {
    let mut samples = Vec::new();
    let (rows, ears, _) = match data {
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
