//! Splits a line of a table into its cells.

use super::{
    quotes::{quoted, unquoted},
    words::{check_failure, starts_comment},
};

/// What may separate cells, most telling first: a file with semicolons may have decimal commas.
const DELIMITERS: [char; 4] = ['\t', ';', '|', ','];

/// The most cells that a line is split into.
const MOST_COLUMNS: usize = 256;

/// What separates the cells of a line, if that is not spaces.
pub fn delimiter(line: &str) -> Option<char> {
    DELIMITERS
        .into_iter()
        .find(|&delimiter| line.contains(delimiter) && cells(line, delimiter).len() > 1)
}

/// The cells of a line up to any comment, with their quotes and without the spaces round them.
pub fn cells(line: &str, delimiter: char) -> Vec<&str> {
    let is_padding = |c: char| c != delimiter && c.is_whitespace();
    let mut cells = Vec::new();
    let mut rest = line;
    loop {
        rest = rest.trim_start_matches(is_padding);
        let quoted_length = quoted(rest).map_or(0, |(_, after)| rest.len() - after.len());
        let is_comment = |place: usize| {
            let starts_word = place == 0 || rest[..place].ends_with(is_padding);
            starts_word && starts_comment(&rest[place..]) && check_failure(&rest[place..]).is_ok()
        };
        let mut places = rest[quoted_length..]
            .char_indices()
            .map(|(place, c)| (quoted_length + place, c));
        let end = places
            .find(|&(place, c)| c == delimiter || is_comment(place))
            .map_or(rest.len(), |(place, _)| place);
        cells.push(rest[..end].trim_end());
        match rest[end..].strip_prefix(delimiter) {
            Some(after) if cells.len() < MOST_COLUMNS => rest = after,
            _ => return cells,
        }
    }
}

pub fn filled_cells(line: &str, delimiter: char) -> Vec<&str> {
    cells(line, delimiter)
        .into_iter()
        .filter(|cell| !is_empty(cell))
        .collect()
}

pub fn is_empty(cell: &str) -> bool {
    unquoted(cell).is_empty()
}
