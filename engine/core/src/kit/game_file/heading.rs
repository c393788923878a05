//! The heading of a table, which says which column is the source and which the target.

use std::borrow::Cow;

use super::{
    Content, START,
    cells::{cells, filled_cells, is_empty},
    columns::{Columns, counts_up, is_matrix},
    quotes::unquoted,
    sample::{Row, Usage, is_decimal, is_number},
};

/// What the column of sources, or of lower elements, may be called.
const SOURCES: [&str; 15] = [
    "from",
    "source",
    "src",
    "origin",
    "start",
    "predecessor",
    "pred",
    "previous",
    "prev",
    "before",
    "below",
    "lower",
    "smaller",
    "lesser",
    "less",
];
/// What the column of targets, or of higher elements, may be called.
const TARGETS: [&str; 17] = [
    "to",
    "target",
    "dst",
    "dest",
    "destination",
    "tgt",
    "end",
    "successor",
    "succ",
    "next",
    "after",
    "above",
    "upper",
    "higher",
    "larger",
    "greater",
    "bigger",
];
/// What a column may be called that is the opposite of the other, as in `position,next` and
/// `node,parent`.
const VERTICES: [&str; 6] = ["vertex", "node", "position", "state", "element", "current"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Source,
    Target,
}

impl Role {
    /// The role that a cell names, as `to`, `Target node` and `FromNodeId` do.
    fn of(cell: &str, content: Content) -> Option<Role> {
        let words = words(cell);
        let has_any = |known: &[&str]| words.iter().any(|word| known.contains(&word.as_str()));
        // A move leads from a parent to a child, but a poset may be drawn with either on top.
        let has_kin = |word: &str| content != Content::Relations && has_any(&[word]);
        match (
            has_any(&SOURCES) || has_kin("parent"),
            has_any(&TARGETS) || has_kin("child"),
        ) {
            (true, false) => Some(Role::Source),
            (false, true) => Some(Role::Target),
            _ => None,
        }
    }
}

/// The words of a cell, in lower case. A capital after a small letter starts one.
fn words(cell: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in cell.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

pub struct Heading {
    pub columns: Columns,
    /// What it calls the game's columns. If one of these is also a vertex, the line may be part of
    /// the game.
    pub names: Vec<String>,
}

impl Heading {
    /// The heading that `row` is, above these rows.
    pub fn of(content: Content, row: &Row, body: &[Row]) -> Option<Heading> {
        if row.is_marked && row.text.contains(['<', '>', '{']) {
            return None;
        }
        let body = if body.first().is_some_and(Row::is_rule) {
            &body[1..]
        } else {
            body
        };
        // In `from to,` and in `(from, to)`, the names are the cells.
        let delimiter = row
            .delimiter
            .filter(|&delimiter| !row.is_marked && filled_cells(row.text, delimiter).len() > 1);
        let cells: Vec<_> = match delimiter {
            Some(delimiter) => cells(row.text, delimiter)
                .into_iter()
                .map(unquoted)
                .collect(),
            None => row.names().map(unquoted).collect(),
        };
        let named: Vec<usize> = (0..cells.len())
            .filter(|&place| !cells[place].is_empty())
            .collect();
        let has_index =
            named.first() == Some(&1) && body.first().is_some_and(|row| has_number(row, delimiter));
        let by_roles = || ends_by_roles(content, &cells, &named, delimiter.is_some());
        let ends = by_roles().or_else(|| ends_by_labels(&cells, &named, has_index, body))?;
        let names: Vec<String> = ends
            .iter()
            .map(|&end| cells[end].to_string())
            .filter(|name| !is_number(name))
            .collect();

        // `start` is the usual name of the first vertex, so `start end` is often a move.
        if named.len() == 2
            && !has_index
            && names.iter().any(|name| name.eq_ignore_ascii_case(START))
        {
            let used = Usage::in_rows(body);
            if delimiter.is_none() || body.is_empty() || names.iter().any(|name| used.has(name)) {
                return None;
            }
        }
        let columns = match content {
            Content::Sets if has_index => Columns::AfterIndex,
            Content::Sets if named.len() > 2 && by_roles().is_some() => return None,
            Content::Sets => Columns::All,
            _ if named.len() == 2 && !has_index => {
                two_columns(content, ends[0] > ends[1], delimiter, body)
            }
            _ if delimiter.is_some() => Columns::Among {
                ends,
                width: cells.len(),
                delimiter,
            },
            _ => {
                // R and pandas print no name above the row numbers. Words that fit no columns are a
                // sentence.
                let width = body.first()?.names.len();
                let shift = width
                    .checked_sub(cells.len())
                    .filter(|&shift| shift == 0 || (shift == 1 && counts_up(body)))?;
                Columns::Among {
                    ends: ends.map(|end| end + shift),
                    width,
                    delimiter,
                }
            }
        };
        Some(Heading { columns, names })
    }
}

/// Whether a row has a number in its first cell, and at least two cells more.
fn has_number(row: &Row, delimiter: Option<char>) -> bool {
    let cells = delimiter
        .map(|delimiter| cells(row.text, delimiter))
        .unwrap_or_default();
    cells.len() > 2 && !is_empty(cells[0]) && is_number(&unquoted(cells[0]))
}

/// The places of the source and the target, if one cell names each.
fn ends_by_roles(
    content: Content,
    cells: &[Cow<str>],
    named: &[usize],
    is_delimited: bool,
) -> Option<[usize; 2]> {
    let places = |role| {
        let mut places: Vec<usize> = named
            .iter()
            .copied()
            .filter(|&at| Role::of(&cells[at], content) == Some(role))
            .collect();
        // Beside `source`, `source_type` is a note.
        if places.len() > 1 {
            places.retain(|&at| words(&cells[at]).len() == 1);
        }
        places
    };
    let other = |known: usize| {
        let other = named.iter().copied().find(|&place| place != known)?;
        let is_vertex = words(&cells[other])
            .iter()
            .any(|word| VERTICES.contains(&word.as_str()));
        // With only a space between them, `Target position` is one phrase.
        (named.len() == 2 && is_vertex && (is_delimited || other < known)).then_some(other)
    };
    match (&places(Role::Source)[..], &places(Role::Target)[..]) {
        (&[source], &[target]) => Some([source, target]),
        (&[source], []) => Some([source, other(source)?]),
        ([], &[target]) => Some([other(target)?, target]),
        _ => None,
    }
}

/// The first two places, if their cells only label them in order, as `u v`, `V1 V2` and pandas's
/// `0 1` do. Such labels could be vertices, so they must stand above numbers or beside an index.
fn ends_by_labels(
    cells: &[Cow<str>],
    named: &[usize],
    has_index: bool,
    body: &[Row],
) -> Option<[usize; 2]> {
    let &[first, second, ..] = named else {
        return None;
    };
    let (first_stem, first_last) = without_last(&cells[first])?;
    let (second_stem, second_last) = without_last(&cells[second])?;
    let are_labels =
        first_stem == second_stem && u32::from(first_last) + 1 == u32::from(second_last);
    let is_above_numbers = || {
        let is_numeric = |row: &Row| {
            row.names.len() == named.len()
                && row.names().all(|name| is_number(name) || is_decimal(name))
        };
        let has_no_number = named.iter().all(|&place| !is_number(&cells[place]));
        has_no_number && body.len() > 1 && body.iter().all(is_numeric)
    };
    (are_labels && (has_index || is_above_numbers()) && !is_matrix(body)).then_some([first, second])
}

fn without_last(cell: &str) -> Option<(&str, char)> {
    let mut characters = cell.chars();
    let last = characters.next_back()?;
    Some((characters.as_str(), last))
}

/// The columns under a heading of two words, which may have left out the row numbers or the
/// weights.
fn two_columns(
    content: Content,
    is_reversed: bool,
    delimiter: Option<char>,
    body: &[Row],
) -> Columns {
    let is_pair =
        |row: &Row| delimiter.is_some_and(|delimiter| filled_cells(row.text, delimiter).len() == 2);
    match Columns::of(content, body) {
        Columns::Among {
            mut ends, width, ..
        } if !body.iter().any(is_pair) => {
            if is_reversed {
                ends.reverse();
            }
            Columns::Among {
                ends,
                width,
                delimiter: None,
            }
        }
        _ => Columns::Pair {
            is_reversed,
            delimiter,
        },
    }
}
