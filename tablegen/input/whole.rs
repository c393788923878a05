//! Reads the whole text of a file that the user has named, or of standard input.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use foregone_engine::{Error, Result, rules::Decoded};

/// The name by which messages call a file. The path `-` means standard input.
pub fn name(path: &Path) -> &Path {
    if path == "-" {
        "standard input".as_ref()
    } else {
        path
    }
}

/// [`read_file`], where the path `-` means standard input.
pub fn read(path: &Path, what: &str, most_bytes: usize) -> Result<String> {
    if path == "-" {
        read_from(Ok(io::stdin()), name(path), what, most_bytes)
    } else {
        read_file(path, what, most_bytes)
    }
}

/// The text of a file. One of more than `most_bytes` is refused, in words that call it `what`.
pub fn read_file(path: &Path, what: &str, most_bytes: usize) -> Result<String> {
    read_from(File::open(path), path, what, most_bytes)
}

fn read_from(
    source: io::Result<impl Read>,
    name: &Path,
    what: &str,
    most_bytes: usize,
) -> Result<String> {
    let mut bytes = Vec::new();
    let past_limit = most_bytes as u64 + 1;
    source
        .and_then(|source| {
            Decoded::new(source)
                .take(past_limit)
                .read_to_end(&mut bytes)
        })
        .map_err(|cause| Error::Input(format!("cannot read {}: {cause}", name.display())))?;
    if bytes.len() > most_bytes {
        let cause = format!("{what} may be at most {} MiB", most_bytes >> 20);
        return Err(Error::Refused(cause).in_file(name));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Each line with its number, counting from 1. A line ends at LF, CRLF or a lone CR.
pub fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}
