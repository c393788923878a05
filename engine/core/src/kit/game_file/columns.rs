//! Which columns of a table are the game, where others hold row numbers, weights or notes.

use std::borrow::Cow;

use super::{
    Content,
    cells::{cells, filled_cells, is_empty},
    quotes::unquoted,
    sample::{Kind, Row, Usage, is_decimal, is_number},
    words::{Marks, Parsed, any_name, is_unknown_keyword},
};
use crate::rules::text;

/// Where a line's names are.
#[derive(Default)]
pub enum Columns {
    /// Every name is part of the game.
    #[default]
    All,
    /// Every name but the first, which numbers the row.
    AfterIndex,
    /// There are two columns, under a heading.
    Pair {
        is_reversed: bool,
        delimiter: Option<char>,
    },
    /// There are up to `width` columns, and the source and the target are at `ends`.
    Among {
        ends: [usize; 2],
        width: usize,
        delimiter: Option<char>,
    },
}

impl Columns {
    /// Tells a column of row numbers or of weights from the vertices, with no help from a heading.
    pub fn of(content: Content, rows: &[Row]) -> Columns {
        let is_wide = |row: &Row| row.is_readable && !row.is_marked && row.names.len() > 2;
        if content == Content::Sets
            || rows.is_empty()
            || !rows.iter().all(is_wide)
            || is_matrix(rows)
        {
            return Columns::All;
        }
        let first = usize::from(has_index(rows));
        let width = rows.iter().map(|row| row.names.len()).max().unwrap_or(0);
        if width > first + 2 && !has_weights(rows, first) {
            return Columns::All;
        }
        Columns::Among {
            ends: [first, first + 1],
            width,
            delimiter: None,
        }
    }

    /// Leaves in `names` those that are part of the game, given what the `line` was split into.
    #[inline]
    pub fn pick<'a>(
        &self,
        line: &'a str,
        marks: Parsed<Marks>,
        names: &mut Vec<Cow<'a, str>>,
    ) -> Parsed<Marks> {
        let is_row =
            |marks: &Marks| marks.keyword.is_none() && marks.sign.is_none() && !names.is_empty();
        if matches!(self, Columns::All) || marks.as_ref().is_ok_and(|marks| !is_row(marks)) {
            return marks;
        }
        match *self {
            Columns::All => {}
            Columns::AfterIndex => {
                marks?;
                names.remove(0);
            }
            Columns::Pair {
                is_reversed,
                delimiter,
            } => {
                if marks.is_err() || names.len() > 2 {
                    let cells = delimiter
                        .map(|delimiter| filled_cells(line, delimiter))
                        .unwrap_or_default();
                    if cells.len() != 2 {
                        marks?;
                        return Err(wrong_width(names.len(), 2));
                    }
                    *names = cells.into_iter().map(cell_name).collect::<Parsed<_>>()?;
                }
                if is_reversed {
                    names.reverse();
                }
            }
            Columns::Among {
                ends,
                width,
                delimiter: None,
            } => {
                marks?;
                check_width(names.len(), ends, width)?;
                let pair = ends.map(|end| std::mem::take(&mut names[end]));
                names.clear();
                names.extend(pair);
            }
            Columns::Among {
                ends,
                width,
                delimiter: Some(delimiter),
            } => {
                let mut cells = cells(line, delimiter);
                while cells.len() > width && cells.last() == Some(&"") {
                    cells.pop();
                }
                if is_unknown_keyword(line) || cells.len() == 1 {
                    marks?;
                }
                check_width(cells.len(), ends, width)?;
                // Gephi's tables say so in a column.
                if cells
                    .iter()
                    .any(|cell| unquoted(cell).eq_ignore_ascii_case("undirected"))
                {
                    return Err(
                        "the edge is undirected; give a row to each direction that it has".into(),
                    );
                }
                names.clear();
                for cell in ends
                    .map(|end| cells[end])
                    .into_iter()
                    .filter(|cell| !is_empty(cell))
                {
                    names.push(cell_name(cell)?);
                }
            }
        }
        Ok(Marks::default())
    }
}

fn check_width(found: usize, ends: [usize; 2], width: usize) -> Parsed<()> {
    if found > width || ends.iter().any(|&end| end >= found) {
        Err(wrong_width(found, width))
    } else {
        Ok(())
    }
}

fn wrong_width(found: usize, width: usize) -> String {
    format!(
        "it has {found} names, and the table has {width} columns; name every column in a heading, \
         and put quotes round a name with spaces or commas"
    )
}

/// Whether the rows' first names count up from 0 or 1, as `1 2 3`, `1. 2. 3.` and `r1 r2 r3` do.
pub fn counts_up(rows: &[Row]) -> bool {
    let ordinal = |row: &Row| {
        row.names
            .first()?
            .trim_matches(|c: char| !c.is_ascii_digit())
            .parse::<usize>()
            .ok()
    };
    let Some(first @ 0..=1) = rows.first().and_then(ordinal) else {
        return false;
    };
    rows.iter()
        .zip(first..)
        .all(|(row, expected)| ordinal(row) == Some(expected))
}

/// Whether the first column counts up, and holds names of another kind than the two after it.
pub fn has_index(rows: &[Row]) -> bool {
    let others = Usage::of(rows.iter().flat_map(|row| row.names().skip(1).take(2)));
    rows.len() > 1 && counts_up(rows) && rows.iter().all(|row| others.is_unlike(&row.names[0]))
}

/// Whether the rows may be an adjacency matrix, with or without a label on each: a square of
/// numbers that are all 0 or 1, or are 0 on its diagonal.
pub fn is_matrix(rows: &[Row]) -> bool {
    let mut is_binary = true;
    let mut has_no_loops = true;
    for (place, row) in rows.iter().enumerate() {
        let Some(labels @ 0..=1) = row.names.len().checked_sub(rows.len()) else {
            return false;
        };
        let entries: Result<Vec<f64>, _> = row.names().skip(labels).map(str::parse).collect();
        let Ok(entries) = entries else { return false };
        is_binary &= entries.iter().all(|&entry| entry == 0.0 || entry == 1.0);
        has_no_loops &= entries[place] == 0.0;
    }
    is_binary || has_no_loops
}

/// Whether the columns after the pair at `first` are numbers that cannot be more targets in an
/// adjacency list.
fn has_weights(rows: &[Row], first: usize) -> bool {
    let ends = Usage::of(rows.iter().flat_map(|row| row.names().skip(first).take(2)));
    let sources = Usage::of(rows.iter().flat_map(|row| row.names().nth(first)));
    let mut weights = rows.iter().flat_map(|row| row.names().skip(first + 2));
    if !weights
        .clone()
        .all(|weight| is_number(weight) || is_decimal(weight))
        || ends.names().iter().any(is_decimal)
    {
        return false;
    }
    let are_triples = rows.iter().all(|row| row.names.len() == 3);
    !ends.has_kind(Kind::Number)
        || weights.any(is_decimal)
        || (are_triples && ends.is_all_numbers() && sources.has_repeats())
}

/// The name in a cell. Between delimiters it needs no quotes for its spaces, and spreadsheets give
/// it none.
fn cell_name(cell: &str) -> Parsed<Cow<'_, str>> {
    let name = unquoted(cell);
    if name == cell && (cell.contains(['"', '<', '>']) || is_unknown_keyword(cell)) {
        return Err(format!(
            "{} is not a name, unless it is in quotes",
            text::quote(cell)
        ));
    }
    any_name(name)
}
