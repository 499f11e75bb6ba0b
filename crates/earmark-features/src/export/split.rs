//! Reading the folds back from exported features.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use crate::Error;

/// Enough for 100,000 ears with names of 300 letters.
const MOST_LIST_BYTES: u64 = 1 << 27;

/// The labs and subjects of an exported archive that lie outside one of its folds.
pub fn training_subjects(
    archive: &Path,
    held_out_fold: usize,
) -> Result<HashSet<(String, String)>, Error> {
    let read = || {
        let mut zip = zip::ZipArchive::new(BufReader::new(File::open(archive)?))?;
        Ok((
            list::<String>(&mut zip, "setup")?,
            list::<String>(&mut zip, "subject")?,
            list::<i64>(&mut zip, "fold")?,
        ))
    };
    let (setups, subjects, folds) = read().map_err(|error: io::Error| {
        Error::io(archive)(io::Error::new(
            error.kind(),
            format!("{error}; give an archive from `earmark features`"),
        ))
    })?;
    if !folds.contains(&(held_out_fold as i64)) {
        let last = folds.iter().max().unwrap_or(&0);
        return Err(Error::setting(
            "fold",
            held_out_fold,
            format!("from 0 to {last}, as in {}", archive.display()),
        ));
    }
    let ears = setups.into_iter().zip(subjects).zip(folds);
    Ok(ears.filter(|(_, fold)| *fold != held_out_fold as i64).map(|(subject, _)| subject).collect())
}

fn list<T: npyz::Deserialize>(
    zip: &mut zip::ZipArchive<BufReader<File>>,
    name: &str,
) -> io::Result<Vec<T>> {
    // Only reading to its end has the member's checksum tested.
    let mut bytes = Vec::new();
    zip.by_name(&format!("{name}.npy"))?.take(MOST_LIST_BYTES).read_to_end(&mut bytes)?;
    let damaged = || io::Error::other(format!("its `{name}` is damaged or too long"));
    if !has_modest_header(&bytes) {
        return Err(damaged());
    }
    let file = npyz::NpyFile::new(&bytes[..])?;
    match file.dtype().num_bytes() {
        Some(width @ 1..) if file.len() <= (bytes.len() / width) as u64 => file.into_vec(),
        _ => Err(damaged()),
    }
}

/// npyz allocates the length that a header states, which only the first version keeps short, and
/// multiplies its sizes unchecked, which 18 digits in all cannot overflow.
fn has_modest_header(npy: &[u8]) -> bool {
    let Some([low, high, rest @ ..]) = npy.strip_prefix(b"\x93NUMPY\x01\x00") else { return false };
    let header = rest.iter().take(u16::from_le_bytes([*low, *high]).into());
    header.filter(|byte| byte.is_ascii_digit()).count() <= 18
}
