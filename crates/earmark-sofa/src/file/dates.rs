//! The dates of a file that is being written.

use std::time::SystemTime;

use jiff::Timestamp;

use crate::Attributes;

pub(crate) const CREATED: &str = "DateCreated";
pub(crate) const MODIFIED: &str = "DateModified";
/// The reproducible-builds convention for a fixed clock: seconds since 1970.
const FIXED_CLOCK: &str = "SOURCE_DATE_EPOCH";

/// The attributes, with the present moment for each date that is empty.
pub(crate) fn filled_in(attributes: &Attributes) -> Result<Attributes, String> {
    let mut attributes = attributes.clone();
    let is_empty = |name: &&str| attributes.get(*name).is_none_or(|date| date.trim().is_empty());
    let empty = Vec::from_iter([CREATED, MODIFIED].into_iter().filter(is_empty));
    if !empty.is_empty() {
        let now = now(&std::env::var_os(FIXED_CLOCK).unwrap_or_default().to_string_lossy())?;
        attributes.extend(empty.into_iter().map(|name| (name.to_owned(), now.clone())));
    }
    Ok(attributes)
}

/// The time in UTC and in SOFA's form, by the system's clock unless `fixed` states one.
fn now(fixed: &str) -> Result<String, String> {
    let moment = match fixed.trim() {
        "" => Timestamp::try_from(SystemTime::now())
            .map_err(|_| "the system's clock shows no date; set it".to_owned())?,
        seconds => (seconds.parse().ok().filter(|&seconds| seconds >= 0))
            .and_then(|seconds| Timestamp::from_second(seconds).ok())
            .ok_or_else(|| {
                format!("{FIXED_CLOCK} is {fixed:?}, not seconds since 1970; correct or unset it")
            })?,
    };
    Ok(moment.strftime("%Y-%m-%d %H:%M:%S").to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fixed_clock_must_be_a_count_of_seconds() {
        assert_eq!(now("1709210096").unwrap(), "2024-02-29 12:34:56");
        for wrong in ["yesterday", "-1", "1.5", "99999999999999999"] {
            assert!(now(wrong).unwrap_err().starts_with("SOURCE_DATE_EPOCH is"), "{wrong}");
        }
    }
}
