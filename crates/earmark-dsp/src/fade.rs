//! Fading a response out.

use dasp_window::{Hanning, Window};

/// The falling half of a Hann window: 1 until `progress` is 0, and 0 once it is 1.
pub fn fade_out(progress: f64) -> f64 {
    Hanning::window(0.5 + 0.5 * progress.clamp(0.0, 1.0))
}
