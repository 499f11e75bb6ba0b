//! Numbers, lists and users' text, as they are shown to a reader.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::Estimate;

pub const TERMINAL_COLUMNS: usize = 80;

/// Replaces whatever could steer a terminal, reorder the text around it or make XML invalid.
pub fn printable(text: &str) -> String {
    let replace = |character: char| match character {
        '\t' | '\n' | '\r' => ' ',
        '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}' => '\u{FFFD}',
        _ if character.is_control() => '\u{FFFD}',
        _ => character,
    };
    text.chars().map(replace).collect()
}

/// Cuts out the middle of a text wider than `columns`: names tend to differ at their ends.
pub fn shorten(text: &str, columns: usize) -> String {
    fn take(characters: impl Iterator<Item = char>, mut room: usize) -> Vec<char> {
        let fits = |character: &char| {
            let left = room.checked_sub(character.width().unwrap_or(1));
            left.map(|left| room = left).is_some()
        };
        characters.take_while(fits).collect()
    }

    if text.width() <= columns {
        return text.to_owned();
    }
    let head = take(text.chars(), columns / 2);
    let tail = take(text.chars().rev(), columns.saturating_sub(1) / 2);
    head.iter().chain(&['…']).chain(tail.iter().rev()).collect()
}

/// Breaks a paragraph at spaces into lines of at most `columns`, each ending in a newline.
pub fn wrap(paragraph: &str, columns: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in printable(paragraph).split(' ') {
        match lines.last_mut() {
            Some(line) if line.width() + word.width() < columns => *line += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    // Non-breaking spaces have done their job, and would defeat a search of the output.
    (lines.join("\n") + "\n").replace('\u{A0}', " ")
}

/// A number rounded to so many decimals, and never to a negative zero.
pub fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (value * scale).round() / scale + 0.0
}

/// A number with at most `decimals` decimals and no trailing zeros.
pub fn number(value: f64, decimals: i32) -> String {
    rounded(value, decimals).to_string()
}

/// A share from 0 to 1 as "12.5 %".
pub fn percent(share: f64) -> String {
    format!("{}\u{A0}%", number(100.0 * share, 1))
}

/// A score as "88.2 % (82–93 %)".
pub fn with_interval(score: Estimate) -> String {
    let ends = score.interval.map(|share| number(100.0 * share, 0)).join("–");
    format!("{} ({ends}\u{A0}%)", percent(score.accuracy))
}

/// "p = 0.001", in two significant digits.
pub fn p_value(p: f64) -> String {
    let decimals = (1.0 - p.log10().floor()).clamp(2.0, 9.0) as i32;
    format!("p\u{A0}=\u{A0}{}", number(p, decimals))
}

/// A band as "0.187–18", in kHz.
pub fn band_khz(band_hz: [f64; 2]) -> String {
    band_hz.map(|hz| number(hz / 1000.0, 3)).join("–")
}

/// A band that was found, whose edges are known only to the nearest bin.
pub fn rounded_khz(band_hz: [f64; 2]) -> String {
    band_hz.map(|hz| number(hz / 1000.0, if hz < 1000.0 { 2 } else { 1 })).join("–")
}

/// The text with its first letter in upper case.
pub fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// A value with its sign, as "+4.2" or "−3".
pub fn signed(value: f64, decimals: i32) -> String {
    format!("{}{}", if value < 0.0 { '−' } else { '+' }, number(value.abs(), decimals))
}

/// "1 file" or "18 files".
pub fn count(amount: usize, one: &str, many: &str) -> String {
    format!("{amount} {}", if amount == 1 { one } else { many })
}

/// "a", "a and b" or "a, b and c".
pub fn list(items: impl IntoIterator<Item = impl Into<String>>) -> String {
    let items: Vec<String> = items.into_iter().map(Into::into).collect();
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// The distinct values as "44.1 / 48", or as a range if there are more than three.
pub fn values_or_range(values: impl IntoIterator<Item = f64>, decimals: i32) -> String {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let mut shown: Vec<String> = values.iter().map(|&value| number(value, decimals)).collect();
    shown.dedup();
    match shown.as_slice() {
        [lowest, _, _, .., highest] => format!("{lowest}–{highest}"),
        few => few.join(" / "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_drop_needless_digits() {
        assert_eq!([number(5.3333, 3), number(48.0, 3), number(-0.01, 1)], ["5.333", "48", "0"]);
        assert_eq!(band_khz([187.0, 22050.0]), "0.187–22.05");
    }

    #[test]
    fn mixed_values_become_a_list_or_a_range() {
        assert_eq!(values_or_range([48.0, 44.1, 48.0001], 2), "44.1 / 48");
        assert_eq!(values_or_range([4.0, 1.0, 3.0, 2.0], 0), "1–4");
    }

    #[test]
    fn shortening_keeps_both_ends_and_counts_wide_characters() {
        assert_eq!(shorten("laboratory-2024-b", 9), "labo…24-b");
        assert_eq!(shorten("東北大学電気通信研究所", 9), "東北…究所");
    }

    #[test]
    fn wrapping_keeps_a_number_with_its_unit() {
        assert_eq!(wrap(&format!("scores {} here", percent(0.5)), 9), "scores\n50 % here\n");
    }
}
