//! The exponential of many values at once.

use wide::f32x8;

/// Replaces each value by its exponential. None may be above 87, where single precision ends.
pub(crate) fn exponentiate(values: &mut [f32]) {
    let (whole, rest) = values.as_chunks_mut();
    whole.iter_mut().for_each(|eight| *eight = f32x8::new(*eight).exp().to_array());
    rest.iter_mut().for_each(|value| *value = value.exp());
}
