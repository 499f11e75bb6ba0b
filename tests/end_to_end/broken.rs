//! Sound files with one fault each, of the kinds that people report.

use std::path::Path;

use earmark::dsp::{Fft, MinimumPhase, bin_frequencies_hz};
use earmark::features::{Intake, Subject};
use earmark::sofa::{Direction, Position, Sofa, Variable};
use ndarray::{Array2, Array3, Axis, arr2, aview1, s};

use crate::limits::draw;

/// A file to break: `[measurement, ear, tap]`, and azimuth, elevation and radius.
#[derive(Clone)]
pub struct Sound {
    responses: Array3<f64>,
    positions: Array2<f64>,
    rate_hz: f64,
}

impl Sound {
    pub fn read(path: &Path) -> Self {
        let head = Subject::open(path, &Intake::default()).unwrap().load().unwrap().head;
        let positions = Array2::from_shape_fn((head.rows(), 3), |(row, column)| {
            let Position { direction, radius_m } = head.sources[row];
            [direction.azimuth_deg(), direction.elevation_deg(), radius_m][column]
        });
        Self { responses: head.responses.clone(), positions, rate_hz: head.rate_hz }
    }

    /// The file with the fault of this name.
    pub fn with(mut self, fault: &str) -> Sofa {
        let (rows, _, taps) = self.responses.dim();
        let onsets = self.responses.map_axis(Axis(2), |response| {
            let peak = response.fold(0.0, |peak: f64, tap| tap.abs().max(peak));
            response.iter().position(|tap| tap.abs() > 0.1 * peak).unwrap() as f64
        });
        let in_plane =
            Vec::from_iter((0..rows).filter(|&row| self.positions[[row, 1]].abs() < 1.0));
        let in_seconds = Variable::new("MR", &onsets / self.rate_hz);
        let delayed = |sound: Self, delays| sound.sofa().with_variable("Data.Delay", delays);
        match fault {
            "clean" => {}
            "wrapped" => self.each(|taps| taps.rotate_left(onsets.mean().unwrap() as usize + 8)),
            "late-spectra" => {
                self.each(|response| response.rotate_right(taps * 7 / 10));
                return self.as_spectra();
            }
            "delay-in-seconds" => {
                return delayed(self.undelayed(), in_seconds.with("Units", "second"));
            }
            "delay-without-units" => return delayed(self.undelayed(), in_seconds),
            "delay-twice" => return delayed(self, Variable::new("MR", onsets)),
            "delays-swapped" => {
                let leftness = |row| {
                    self.positions[[row, 0]].to_radians().sin()
                        * self.positions[[row, 1]].to_radians().cos()
                };
                let delay = |(row, ear): (usize, usize)| {
                    4e-4 * self.rate_hz * (1.0 + leftness(row) * [1.0, -1.0][ear])
                };
                let delays = Variable::new("MR", Array2::from_shape_fn((rows, 2), delay));
                return delayed(self.undelayed(), delays);
            }
            "no-itd" => self = self.undelayed(),
            "shuffled" => self.shuffle(1),
            "partly-shuffled" => self.shuffle(3),
            "one-ear-down" => {
                self.responses.slice_mut(s![.., 1, ..]).mapv_inplace(|tap| tap / 20.0)
            }
            "dead-loudspeaker" => in_plane.iter().for_each(|&row| {
                self.responses.index_axis_mut(Axis(0), row).mapv_inplace(|tap| 0.003 * tap)
            }),
            "listener-raised" => {
                let raised = Variable::cartesian("IC", arr2(&[[0.0, 0.0, 1.2]]));
                return self.sofa().with_variable("ListenerPosition", raised);
            }
            "plane-only" => {
                self.responses = self.responses.select(Axis(0), &in_plane);
                self.positions = self.positions.select(Axis(0), &in_plane);
            }
            "colatitude" => self.moved(1, |elevation| 90.0 - elevation),
            "upside-down" => self.moved(1, |elevation| -elevation),
            "front-for-back" => self.moved(0, |azimuth| 180.0 - azimuth),
            "turned-30" => self.moved(0, |azimuth| azimuth + 30.0),
            "turned-90" => self.moved(0, |azimuth| azimuth + 90.0),
            "turned-180" => self.moved(0, |azimuth| azimuth + 180.0),
            "low-passed" => self.low_pass(8_000.0),
            "wrong-rate" => self.rate_hz = 96_000.0,
            "head-tracked" => {
                let seed = self.responses.sum().to_bits();
                for ((row, column), angle) in
                    self.positions.slice_mut(s![.., ..2]).indexed_iter_mut()
                {
                    // The sum of four even draws, with a standard deviation of 1.2°.
                    let parts = (0..4).map(|part| draw((seed, row, column, part), 2_080) as f64);
                    *angle += parts.sum::<f64>() / 1_000.0 - 4.16;
                }
            }
            other => panic!("no fault is called {other}"),
        }
        self.sofa()
    }

    fn each(&mut self, change: impl FnMut(&mut [f64])) {
        let taps = self.responses.dim().2;
        self.responses.as_slice_mut().unwrap().chunks_mut(taps).for_each(change);
    }

    fn moved(&mut self, column: usize, change: fn(f64) -> f64) {
        self.positions.column_mut(column).mapv_inplace(change);
    }

    /// Shuffles every `step`th measurement.
    fn shuffle(&mut self, step: usize) {
        let mut order = Vec::from_iter(0..self.responses.dim().0);
        let mut drawn = Vec::from_iter(order.iter().copied().step_by(step));
        drawn.sort_by_key(|&row| draw(row, 1 << 30));
        order.iter_mut().step_by(step).zip(drawn).for_each(|(row, other)| *row = other);
        self.responses = self.responses.select(Axis(0), &order);
    }

    fn undelayed(mut self) -> Self {
        let mut minimum_phase = MinimumPhase::new(self.responses.dim().2);
        let mut fft = Fft::new(minimum_phase.size());
        self.each(|response| {
            let spectrum = fft.spectrum(response);
            response.copy_from_slice(minimum_phase.of_spectrum(spectrum));
        });
        self
    }

    fn low_pass(&mut self, edge_hz: f64) {
        let mut fft = Fft::new(self.responses.dim().2);
        let kept = (edge_hz / self.rate_hz * fft.size() as f64) as usize;
        self.each(|response| {
            let bins = fft.spectrum(response).to_vec().into_iter().enumerate();
            response.copy_from_slice(
                fft.signal(bins.map(|(at, bin)| if at < kept { bin } else { bin / 1e3 })),
            );
        });
    }

    fn placed(&self, make: impl FnOnce(&[Position]) -> Sofa) -> Sofa {
        let anywhere = Position { direction: Direction::from_degrees(0.0, 0.0), radius_m: 1.0 };
        make(&vec![anywhere; self.positions.nrows()])
            .with_variable("SourcePosition", Variable::spherical("MC", self.positions.clone()))
    }

    fn sofa(&self) -> Sofa {
        self.placed(|sources| Sofa::from_responses(self.responses.clone(), self.rate_hz, sources))
    }

    fn as_spectra(&self) -> Sofa {
        let (rows, _, taps) = self.responses.dim();
        let (mut fft, mut bins) = (Fft::new(taps), Array3::default((rows, 2, taps / 2 + 1)));
        for (mut bins, response) in bins.rows_mut().into_iter().zip(self.responses.rows()) {
            bins.assign(&aview1(fft.spectrum(&response.to_vec())));
        }
        let (real, imaginary) = (bins.map(|bin| bin.re), bins.map(|bin| bin.im));
        let frequencies_hz = bin_frequencies_hz(taps, self.rate_hz);
        self.placed(|sources| Sofa::from_spectra(real, imaginary, &frequencies_hz, sources))
    }
}
