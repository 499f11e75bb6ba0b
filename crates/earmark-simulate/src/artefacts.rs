//! What a lab's equipment and room add to every measurement.

use std::ops::RangeInclusive;

use earmark_dsp::{db_to_amplitude, fade_out};
use earmark_sofa::Direction;
use rand_chacha::ChaCha8Rng;

use crate::error::within;
use crate::filter::{Section, add_echo, model_samples};
use crate::person::deviation;

const FREQUENCY_HZ: RangeInclusive<f64> = 1.0..=22_000.0;
/// Where a loudspeaker's treble levels out: 20 dB down.
const TREBLE_FLOOR: f64 = 0.1;

/// A lab's flaws. The default has none, so a test can plant exactly one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Artefacts {
    /// Where the loudspeaker's bass is 3 dB down. Below, it falls by 12 dB an octave.
    pub bass_roll_off_hz: Option<f64>,
    /// Where the loudspeaker's treble is 3 dB down. Above, it falls to -20 dB at 22.05 kHz.
    pub treble_roll_off_hz: Option<f64>,
    /// The colouring of the microphones, the same for both ears.
    pub resonances: Vec<Resonance>,
    /// An echo from the room or the rig.
    pub reflection: Option<Reflection>,
    /// The level of the white noise's spectrum, where 0 dB is the source without a listener.
    pub noise_db: Option<f64>,
    /// The window that ends each response.
    pub window: Option<Window>,
    /// A delay of everything, rounded to 1/44,100 s so that it changes no magnitude.
    pub onset_delay_s: f64,
}

/// A peak or a dip in the spectrum.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Resonance {
    /// Its centre.
    pub frequency_hz: f64,
    /// Its width where it has half its gain in dB.
    pub width_hz: f64,
    /// Its gain at the centre; negative for a dip.
    pub gain_db: f64,
}

/// A later, weaker copy of the sound, in both ears.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reflection {
    /// How long after the direct sound it comes, rounded to 1/44,100 s.
    pub delay_s: f64,
    /// Its level relative to the direct sound.
    pub gain_db: f64,
    /// If set, only sources on this side of the median plane have it.
    pub only_from: Option<Side>,
}

/// The listener's left or right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Azimuths between 0° and 180°.
    Left,
    /// Azimuths between 180° and 360°.
    Right,
}

/// A half-Hann fade to silence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    /// When silence is reached, from the first tap. Without a delay, sound arrives at 0.9 to 1.7 ms.
    pub end_s: f64,
    /// How long the fade before that lasts.
    pub fade_s: f64,
}

impl Artefacts {
    pub(crate) fn check(&self, length_s: f64) -> Result<(), String> {
        for frequency_hz in [self.bass_roll_off_hz, self.treble_roll_off_hz].into_iter().flatten() {
            within("a roll-off in Hz", frequency_hz, FREQUENCY_HZ)?;
        }
        for resonance in &self.resonances {
            within("a resonance's frequency_hz", resonance.frequency_hz, FREQUENCY_HZ)?;
            within("a resonance's width_hz", resonance.width_hz, FREQUENCY_HZ)?;
            within("a resonance's gain_db", resonance.gain_db, -60.0..=60.0)?;
        }
        if let Some(reflection) = self.reflection {
            within("the reflection's delay_s", reflection.delay_s, 0.0..=length_s)?;
            within("the reflection's gain_db", reflection.gain_db, -200.0..=0.0)?;
        }
        if let Some(noise_db) = self.noise_db {
            within("noise_db", noise_db, -200.0..=60.0)?;
        }
        if let Some(window) = self.window {
            within("the window's end_s", window.end_s, 0.0..=length_s)?;
            within("the window's fade_s", window.fade_s, 1e-6..=window.end_s)?;
        }
        within("onset_delay_s", self.onset_delay_s, 0.0..=length_s)
    }

    /// What happens to the sound before it is sampled: loudspeaker, room and microphone.
    pub(crate) fn colour(&self, source: Direction, response: &mut [f64]) {
        let delay = model_samples(self.onset_delay_s).min(response.len());
        response.rotate_right(delay);
        response[..delay].fill(0.0);
        if let Some(reflection) = self.reflection.filter(|reflection| reflection.follows(source)) {
            add_echo(
                response,
                model_samples(reflection.delay_s),
                db_to_amplitude(reflection.gain_db),
            );
        }
        let bass = self.bass_roll_off_hz.map(|hz| Section::steep_shelf(hz, 0.0, 1.0));
        let treble = self.treble_roll_off_hz.map(|hz| Section::steep_shelf(hz, 1.0, TREBLE_FLOOR));
        let microphone = self
            .resonances
            .iter()
            .map(|peak| Section::peak(peak.frequency_hz, peak.width_hz, peak.gain_db));
        for section in bass.into_iter().chain(treble).chain(microphone) {
            section.apply(response);
        }
    }

    /// What happens to the recording: noise, and then the window.
    pub(crate) fn finish(&self, rate_hz: f64, recording: &mut [f64], random: &mut ChaCha8Rng) {
        if let Some(noise_db) = self.noise_db {
            let spread = db_to_amplitude(noise_db) / (recording.len() as f64).sqrt();
            recording.iter_mut().for_each(|tap| *tap += spread * deviation(random));
        }
        if let Some(Window { end_s, fade_s }) = self.window {
            for (at, tap) in recording.iter_mut().enumerate() {
                *tap *= fade_out(1.0 + (at as f64 / rate_hz - end_s) / fade_s);
            }
        }
    }
}

impl Reflection {
    fn follows(self, source: Direction) -> bool {
        match self.only_from {
            None => true,
            Some(Side::Left) => source.lateral_deg() > 0.0,
            Some(Side::Right) => source.lateral_deg() < 0.0,
        }
    }
}
