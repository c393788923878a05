//! Splits a job file into lines of words, as a shell would.

use std::path::Path;

use foregone_engine::{Error, Result, rules::text};

use super::whole;

/// The most bytes in a job file.
const MAX_BYTES: usize = 16 << 20;

/// A line that is neither blank nor a comment.
pub struct JobLine {
    /// Its number, counting from 1.
    pub number: usize,
    pub words: Result<Vec<String>>,
}

/// Reads a job file. The path `-` means standard input.
pub fn read(path: &Path) -> Result<Vec<JobLine>> {
    let text = whole::read(path, "a job file", MAX_BYTES)?;
    let mut lines = Vec::new();
    for (number, line) in whole::numbered_lines(&text) {
        let words = words(line);
        if !words.as_ref().is_ok_and(Vec::is_empty) {
            lines.push(JobLine { number, words });
        }
    }
    Ok(lines)
}

/// A line without what a spreadsheet or a word processor has done to it: the one ends a short row
/// with empty cells, and the other curls the quotes.
pub fn as_typed(line: &str) -> String {
    text::trim(line.trim_end_matches(text::is_separator))
        .replace(['\u{a0}', '\u{202f}'], " ")
        .replace(['“', '”'], "\"")
        .replace(['‘', '’'], "'")
}

/// The words of a line. A backslash is an ordinary character, as it is in a path on Windows.
fn words(line: &str) -> Result<Vec<String>> {
    let mut line = as_typed(line);
    // A spreadsheet quotes a whole cell that has a comma. A path may need those quotes.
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
