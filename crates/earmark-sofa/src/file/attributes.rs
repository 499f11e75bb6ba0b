//! Global attributes, in a form that netCDF, sofar and libmysofa all take.

use std::collections::BTreeMap;

use super::convention::FORM_ATTRIBUTES;

/// Text attributes by name.
pub type Attributes = BTreeMap<String, String>;

/// libmysofa refuses a whole file for one attribute that takes over 4,096 bytes with its name.
const LONGEST_TEXT_BYTES: usize = 3_800;
/// netCDF's limit is 256, and a continued attribute's name grows.
const LONGEST_NAME_BYTES: usize = 200;
/// netCDF hides attributes of these names.
const HIDDEN_NAMES: [&str; 4] = ["CLASS", "NAME", "DIMENSION_LIST", "REFERENCE_LIST"];

/// A name like `name`, and the same if that will do, for a global attribute beside `variables`.
pub(crate) fn usable_name<'a>(
    name: &str,
    mut variables: impl Iterator<Item = &'a String>,
) -> String {
    let name = name.trim().replace(|letter: char| letter == '/' || letter.is_control(), "_");
    // sofar keeps attributes and variables in one namespace, as `Data_SamplingRate_Units`.
    let owner = name.split(['_', '.']).next();
    let is_taken = name.starts_with("GLOBAL")
        || HIDDEN_NAMES.contains(&&name[..])
        || variables.any(|variable| variable.split('.').next() == owner);
    let is_usable = name.starts_with(char::is_alphanumeric) && !is_taken;
    let name = if is_usable { name } else { format!("Original{name}") };
    name[..name.floor_char_boundary(LONGEST_NAME_BYTES)].trim_end().to_owned()
}

/// The name of a long attribute's second or later part.
fn continued(name: &str, part: usize) -> String {
    format!("{name}Continued{part}")
}

/// The attributes as they are stored: long ones in parts, and in the order of writing.
pub(crate) fn split(attributes: &Attributes) -> Vec<(String, &str)> {
    let mut stored = Vec::new();
    for (name, text) in attributes {
        let mut rest = &text[..];
        for part in 1.. {
            let (head, tail) = rest.split_at(rest.floor_char_boundary(LONGEST_TEXT_BYTES));
            stored.push((if part == 1 { name.clone() } else { continued(name, part) }, head));
            rest = tail;
            if rest.is_empty() {
                break;
            }
        }
    }
    // libmysofa sees only the first 4 kB of attributes, and must find the file's form there.
    stored.sort_by_key(|(name, text)| (!FORM_ATTRIBUTES.contains(&&name[..]), text.len()));
    stored
}

/// Puts together what [`split`] took apart.
pub(crate) fn joined(mut stored: Attributes) -> Attributes {
    let mut attributes = Attributes::new();
    while let Some((name, mut text)) = stored.pop_first() {
        text.extend((2..).map_while(|part| stored.remove(&continued(&name, part))));
        attributes.insert(name, text);
    }
    attributes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_form_comes_first_and_no_part_is_too_long_for_libmysofa() {
        let long = "耳".repeat(20_000);
        let attributes = [("Comment", ""), ("History", &long), ("RoomType", "free field")];
        let attributes =
            Attributes::from(attributes.map(|(name, text)| (name.into(), text.into())));
        let stored = split(&attributes);
        assert_eq!((&stored[0].0[..], &stored[1].0[..]), ("RoomType", "Comment"));
        assert!(stored.iter().all(|(name, text)| name.len() + text.len() < 4_050));
        let stored = stored.into_iter().map(|(name, text)| (name, text.to_owned()));
        assert_eq!(joined(stored.collect()), attributes);
    }
}
