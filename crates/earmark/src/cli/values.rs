//! Numbers, bands and directions, as people type them.

use earmark_features::{Band, Directions};
use earmark_sofa::Direction;

fn number(text: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("\"{text}\" is not a number"))
}

pub fn positive(text: &str) -> Result<f64, String> {
    Some(number(text)?).filter(|&number| number > 0.0).ok_or_else(|| "it must be above zero".into())
}

/// `44100`, `44.1k` or `44.1 kHz`.
pub fn hertz(text: &str) -> Result<f64, String> {
    let text = text.trim().to_lowercase();
    let text = text.strip_suffix("hz").unwrap_or(&text);
    text.strip_suffix('k')
        .map_or_else(|| number(text), |kilo| number(&format!("{}e3", kilo.trim())))
}

pub fn band(text: &str) -> Result<Band, String> {
    let (low, high) =
        text.split_once(['-', ',', ':']).ok_or("give two edges, such as 1000-18000")?;
    let band = Band::new(hertz(low)?, hertz(high)?);
    // Read letter by letter, 1-18k would begin at 1 Hz, which nobody means.
    if hertz(high) == number(high) && band.high_hz < 30.0 {
        return Err(format!("the edges are in Hz; for kHz write {}k-{}k", low.trim(), high.trim()));
    }
    if hertz(low) == number(low)
        && hertz(high) != number(high)
        && (1e-9..30.0).contains(&band.low_hz)
    {
        return Err(format!("give each edge its own unit, such as {}k-{high}", low.trim()));
    }
    (band.low_hz <= band.high_hz).then_some(band).ok_or_else(|| "the lower edge comes first".into())
}

/// `horizontal`, `shared`, or a list of `AZIMUTH[:ELEVATION]`.
pub fn directions(text: &str) -> Result<Directions, String> {
    let direction = |angles: &str| {
        let (azimuth, elevation) = angles.split_once(':').unwrap_or((angles, "0"));
        match (number(azimuth)?, number(elevation)?) {
            (azimuth, elevation @ -90.0..=90.0) => Ok(Direction::from_degrees(azimuth, elevation)),
            (_, elevation) => Err(format!("an elevation of {elevation}° is beyond the pole")),
        }
    };
    match text {
        "horizontal" => Ok(Directions::Horizontal),
        "shared" | "all" => Ok(Directions::Shared),
        list => list.split(',').map(direction).collect::<Result<_, _>>().map(Directions::Listed),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bands_are_read_as_people_type_them() {
        for text in ["1000-18000", "1k-18k", "1 kHz - 18 kHz", "1000,18000Hz", "1000-18k"] {
            assert_eq!(band(text), Ok(Band::new(1_000.0, 18_000.0)), "{text}");
        }
        for text in ["18000", "18k-1k", "1-18k", "1-18", "a-b", "0-inf"] {
            assert!(band(text).is_err(), "{text}");
        }
    }

    #[test]
    fn directions_are_azimuths_with_optional_elevations() {
        let expected =
            [(-30.0, 0.0), (90.0, -15.5)].map(|(az, el)| Direction::from_degrees(az, el));
        assert_eq!(directions("-30, 90:-15.5"), Ok(Directions::Listed(expected.into())));
        assert!(directions("0:120").is_err() && directions("front").is_err());
    }
}
