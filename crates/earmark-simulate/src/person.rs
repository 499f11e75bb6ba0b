//! The population: a rigid sphere for a head, a torso's echo, and two pinnae.

use std::array;
use std::f64::consts::{FRAC_PI_2, PI};

use earmark_dsp::db_to_amplitude;
use earmark_dsp::fade_out;
use earmark_sofa::Direction;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::Side;
use crate::filter::{MODEL_RATE_HZ, Section, add_echo, model_samples};

const SPEED_OF_SOUND_M_S: f64 = 343.0;

/// The silence before sound can reach an ear. The sampler's filter rings in it.
const LEAD_SAMPLES: usize = 40;
/// How long an ear rings. With the lead, the way round the largest head and the sampler's ringing,
/// a response still ends within Table 1's shortest length, so no lab cuts anything off.
const RINGING_SAMPLES: usize = 120;
const FADE_SAMPLES: usize = 30;

/// How strongly a trait of one ear is correlated with that of the other.
const EAR_CORRELATION: f64 = 0.9;
/// Traits stay within this many standard deviations, which bounds every frequency and delay.
const MOST_DEVIATIONS: f64 = 3.0;

/// A resonance or a notch: frequency and width in Hz and gain in dB for a source at the side, then
/// the relative change of the frequency, and of the gain, towards the front and upwards.
type PinnaMode = (f64, f64, f64, [f64; 2], [f64; 2]);

const AVERAGE_PINNA: [PinnaMode; 7] = [
    (4_200.0, 3_000.0, 9.0, [-0.04, 0.04], [0.25, 0.0]),
    (7_600.0, 2_500.0, 4.0, [0.0, 0.05], [0.0, 0.8]),
    (12_500.0, 3_000.0, 6.0, [0.05, -0.05], [0.5, -0.2]),
    (16_000.0, 2_500.0, 3.0, [0.0, 0.0], [-0.4, 0.0]),
    (8_200.0, 1_800.0, -15.0, [-0.05, 0.25], [0.1, -0.7]),
    (10_800.0, 1_800.0, -11.0, [-0.06, 0.15], [0.0, -0.4]),
    (15_000.0, 2_200.0, -10.0, [0.05, 0.10], [-0.3, 0.0]),
];

/// Weak, early echoes stand for all the shape that the model leaves out. They make people differ
/// at every frequency, by a decibel or two and less in the bass.
const DETAIL_ECHOES: usize = 40;

/// A simulated person. Everyone is drawn from the same population.
#[derive(Clone, Debug, PartialEq)]
pub struct Person {
    head_radius_m: f64,
    /// Left and right, each described as a left ear.
    ears: [Ear; 2],
}

#[derive(Clone, Debug, PartialEq)]
struct Ear {
    place: Direction,
    shoulder_delay_s: f64,
    shoulder_gain: f64,
    rear_shadow_db: f64,
    top_hz: f64,
    /// The logarithm of the frequency in Hz, the width in Hz, and the gain in dB.
    pinna: [(ByDirection, f64, ByDirection); AVERAGE_PINNA.len()],
    detail: [ByDirection; DETAIL_ECHOES],
}

/// A value with a part that is common to all directions, and a slope to the front, side and top.
#[derive(Clone, Copy, Debug, PartialEq)]
struct ByDirection(f64, [f64; 3]);

impl ByDirection {
    fn at(self, direction: Direction) -> f64 {
        self.0
            + self.1.iter().zip(direction.vector()).map(|(slope, part)| slope * part).sum::<f64>()
    }
}

impl Person {
    /// The person whom `seed` picks from the population.
    pub fn draw(seed: u64) -> Self {
        let mut shared = ChaCha8Rng::seed_from_u64(seed);
        let size = deviation(&mut shared).clamp(-MOST_DEVIATIONS, MOST_DEVIATIONS);
        let ears = [1, 2].map(|stream| {
            let mut own = ChaCha8Rng::seed_from_u64(seed);
            own.set_stream(stream);
            Ear::draw(size, Traits { shared: shared.clone(), own })
        });
        Self { head_radius_m: 0.0875 + 0.005 * size, ears }
    }

    /// Writes one ear's response to a distant source into `silence`, at the model's rate.
    pub(crate) fn respond(&self, side: Side, source: Direction, silence: &mut [f64]) {
        let (ear, source) = match side {
            Side::Left => (&self.ears[0], source),
            Side::Right => (&self.ears[1], source.mirrored()),
        };
        let incidence_rad = ear.place.angle_deg(source).to_radians();
        let arrival_samples = LEAD_SAMPLES as f64 + self.travel_s(incidence_rad) * MODEL_RATE_HZ;
        let start = arrival_samples.round() - 1.0;

        let mut ringing = ear.ringing(source);
        self.shadow(incidence_rad).apply(&mut ringing);
        Section::short_delay(arrival_samples - start).apply(&mut ringing);
        for (step, sample) in ringing[RINGING_SAMPLES - FADE_SAMPLES..].iter_mut().enumerate() {
            *sample *= fade_out(step as f64 / FADE_SAMPLES as f64);
        }
        for (slot, sample) in silence.iter_mut().skip(start as usize).zip(ringing) {
            *slot = sample;
        }
    }

    /// The time from the wave's touching the sphere to its reaching the ear: straight on the lit
    /// half, and along the surface beyond it.
    fn travel_s(&self, incidence_rad: f64) -> f64 {
        let radii = 1.0 - incidence_rad.min(FRAC_PI_2).cos() + (incidence_rad - FRAC_PI_2).max(0.0);
        radii * self.head_radius_m / SPEED_OF_SOUND_M_S
    }

    /// A rigid sphere as one pole and one zero: high frequencies double where the sound strikes, are
    /// weakest 150° from there, and recover a little in the bright spot opposite.
    fn shadow(&self, incidence_rad: f64) -> Section {
        let high_gain = 1.05 + 0.95 * (incidence_rad * 180.0 / 150.0).cos();
        Section::gentle_shelf(SPEED_OF_SOUND_M_S / (PI * self.head_radius_m), high_gain)
    }
}

impl Ear {
    fn draw(head_size: f64, mut traits: Traits) -> Self {
        // Larger people have larger pinnae, which resonate lower.
        let pitch = traits.around(-0.03 * head_size, 0.05);
        let pinna = AVERAGE_PINNA.map(|(frequency_hz, width_hz, gain_db, glide, swell)| {
            let on_axes = |[front, up]: [f64; 2], scale: f64| [front * scale, 0.0, up * scale];
            let frequency = ByDirection(frequency_hz.ln() + pitch, on_axes(glide, 1.0));
            let gain = ByDirection(gain_db, on_axes(swell, gain_db));
            (
                traits.around_by_direction(frequency, 0.05, 0.035),
                width_hz * traits.around(0.0, 0.2).exp(),
                traits.around_by_direction(gain, 0.22 * gain_db.abs(), 0.15 * gain_db.abs()),
            )
        });
        let detail = array::from_fn(|echo| {
            let spread = 0.055 * (-(echo as f64) / 16.0).exp();
            traits.around_by_direction(ByDirection(0.0, [0.0; 3]), spread, 0.8 * spread)
        });
        Self {
            place: Direction::from_degrees(traits.around(96.0, 3.0), traits.around(-5.0, 3.0)),
            shoulder_delay_s: traits.around(0.95e-3 + 0.04e-3 * head_size, 0.08e-3),
            shoulder_gain: traits.around(0.2, 0.04),
            rear_shadow_db: traits.around(-7.0, 1.5),
            top_hz: traits.around(17_000.0, 900.0),
            pinna,
            detail,
        }
    }

    /// What the torso and the pinna make of an impulse.
    fn ringing(&self, source: Direction) -> [f64; RINGING_SAMPLES] {
        let [front, side, up] = source.vector();
        let mut signal = [0.0; RINGING_SAMPLES];
        for (slot, echo) in signal[1..].iter_mut().zip(&self.detail) {
            *slot = echo.at(source);
        }
        // Long waves hardly notice small shapes.
        Section::steep_shelf(1_500.0, 0.3, 1.0).apply(&mut signal);
        signal[0] = 1.0;
        // The shoulder's echo comes latest from above, and is strongest from the ear's own side.
        let shoulder_delay = model_samples(self.shoulder_delay_s * (0.55 + 0.45 * up));
        add_echo(&mut signal, shoulder_delay, self.shoulder_gain * (1.0 + 0.4 * side));
        for &(frequency, width_hz, gain_db) in &self.pinna {
            let frequency_hz = frequency.at(source).exp().min(21_000.0);
            Section::peak(frequency_hz, width_hz, gain_db.at(source)).apply(&mut signal);
        }
        let behind = (1.0 - front).powi(2) / 4.0;
        Section::gentle_shelf(3_500.0, db_to_amplitude(self.rear_shadow_db * behind))
            .apply(&mut signal);
        Section::steep_shelf(self.top_hz, 1.0, 0.2).apply(&mut signal);
        signal
    }
}

/// Draws one ear's traits. Both ears get the same `shared` numbers, and each its `own`.
struct Traits {
    shared: ChaCha8Rng,
    own: ChaCha8Rng,
}

impl Traits {
    fn around(&mut self, mean: f64, spread: f64) -> f64 {
        let mixed = EAR_CORRELATION.sqrt() * deviation(&mut self.shared)
            + (1.0 - EAR_CORRELATION).sqrt() * deviation(&mut self.own);
        mean + spread * mixed.clamp(-MOST_DEVIATIONS, MOST_DEVIATIONS)
    }

    fn around_by_direction(&mut self, mean: ByDirection, common: f64, slopes: f64) -> ByDirection {
        ByDirection(self.around(mean.0, common), mean.1.map(|slope| self.around(slope, slopes)))
    }
}

/// A draw from the standard normal distribution.
pub(crate) fn deviation(random: &mut ChaCha8Rng) -> f64 {
    random.sample(StandardNormal)
}
