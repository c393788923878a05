//! Splits a job file into lines of words, as a shell would.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use foregone_engine::{
    Error, Result,
    rules::{Decoded, text},
};

/// The most bytes in a job file.
const MAX_BYTES: u64 = 16 << 20;

/// A line that is neither blank nor a comment.
pub struct JobLine {
    /// Its number, counting from 1.
    pub number: usize,
    pub words: Result<Vec<String>>,
}

/// The name by which messages call a job file.
pub fn name(path: &Path) -> &Path {
    if path == "-" {
        "standard input".as_ref()
    } else {
        path
    }
}

/// Reads a job file. The path `-` means standard input.
pub fn read(path: &Path) -> Result<Vec<JobLine>> {
    let bytes = if path == "-" {
        read_bytes(io::stdin())
    } else {
        File::open(path).and_then(read_bytes)
    };
    let bytes = bytes
        .map_err(|cause| Error::Input(format!("cannot read {}: {cause}", name(path).display())))?;
    if bytes.len() as u64 > MAX_BYTES {
        let cause = format!("a job file may be at most {} MiB", MAX_BYTES >> 20);
        return Err(Error::Refused(cause).in_file(name(path)));
    }
    Ok(split(&String::from_utf8_lossy(&bytes)))
}

fn read_bytes(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Decoded::new(source)
        .take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn split(text: &str) -> Vec<JobLine> {
    let mut lines = Vec::new();
    for (index, line) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
        let words = words(line);
        if !words.as_ref().is_ok_and(Vec::is_empty) {
            let number = index + 1;
            lines.push(JobLine { number, words });
        }
    }
    lines
}

/// The words of a line. A backslash is an ordinary character, as it is in a path on Windows.
fn words(line: &str) -> Result<Vec<String>> {
    // A spreadsheet ends a short row with empty cells, and a word processor curls the quotes.
    let mut line = text::trim(line.trim_end_matches(text::is_separator))
        .replace(['\u{a0}', '\u{202f}'], " ")
        .replace(['“', '”'], "\"")
        .replace(['‘', '’'], "'");
    // A spreadsheet also quotes a whole cell that has a comma. A path may need those quotes.
    if let Some(cell) = line
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        && cell.contains(" --")
        && !cell.replace("\"\"", "").contains('"')
    {
        line = cell.replace("\"\"", "\"");
    }
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    for character in line.chars() {
        match (quote, character) {
            (Some(opening), _) if character == opening => quote = None,
            (None, '"' | '\'') => {
                word.get_or_insert_default();
                quote = Some(character);
            }
            (None, '#') if word.is_none() => break,
            (None, _) if character.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    if let Some(opening) = quote {
        return Err(Error::Input(format!("the quote {opening} is never closed")));
    }
    words.extend(word);
    Ok(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_join_words_and_a_hash_starts_a_comment() {
        for (line, expected) in [
            ("a --from 'b2 c1' # it's slow", "a|--from|b2 c1"),
            ("a\t--from=“b2 c1”;;", "a|--from=b2 c1"),
            (
                r#"graph:"C:\my games\a#1.txt""#,
                r"graph:C:\my games\a#1.txt",
            ),
            (r#""graph:my game.txt""#, "graph:my game.txt"),
            (r#""nim:5 --from ""3,4""",,"#, "nim:5|--from|3,4"),
            (" # a comment", ""),
        ] {
            assert_eq!(words(line).unwrap().join("|"), expected);
        }
        assert!(words("a --from 'b2").is_err());
    }
}
