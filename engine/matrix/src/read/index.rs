//! Takes labels out of the rows of a table: a header of numbers, an index of numbers, and words
//! that start the rows.
//!
//! Numbers are labels where the layout shows it: by a corner, by a blank over the first column, or
//! by pairs beside them. Where it shows nothing, only numbers that count 0, 1, 2 or 1, 2, 3 are
//! suspected, and [`Edge`] weighs them.

use std::collections::HashSet;

use foregone_core::rules::{Result, text};

use super::{
    commas::is_pair,
    doubt, fault,
    labels::{is_corner, is_count, is_series},
    layout::{Block, Reading, is_under_heading},
    lines::{Line, Separator, is_payoff, is_word, leading_words},
};
use crate::note::Note;

/// The first row or the first column of a matrix, with what lies beside it.
struct Edge<'a> {
    cells: &'a [&'a str],
    /// The row or column after it.
    next: &'a [&'a str],
    /// The label of each row, if this is a row, or of each column. It is empty if they have none.
    names: &'a [String],
    /// Whether the cells are written in another style than all the rest, such as `0` beside `3.0`.
    is_set_apart: bool,
}

impl Edge<'_> {
    /// Whether it holds labels. `None` if that is in doubt.
    fn is_labels(&self, separator: Separator) -> Option<bool> {
        if !is_count(self.cells) || is_series(self.names) {
            return Some(false);
        }
        if self.is_set_apart {
            return Some(true);
        }
        let is_suspect = match self.names {
            [_, others @ ..] => separator.is_saved() || is_series(others),
            // Programs count from 0. People often write a matrix that goes 1 2 3, 4 5 6.
            [] if self.cells[0] == "0" => true,
            [] => separator.is_saved() && self.cells.len() > 2 && !rises_by_one(self.next),
        };
        if is_suspect { None } else { Some(false) }
    }
}

fn rises_by_one(cells: &[&str]) -> bool {
    let number = |cell: &str| cell.parse::<i32>().ok().map(i64::from);
    cells
        .windows(2)
        .all(|pair| number(pair[0]).is_some_and(|first| number(pair[1]) == Some(first + 1)))
}

/// Whether a program wrote these as floats: each has a point, even one that is whole.
fn are_floats<'a>(mut cells: impl Iterator<Item = &'a String> + Clone) -> bool {
    cells.clone().all(|cell| cell.contains(['.', ',']))
        && cells.any(|cell| cell.trim_end_matches('0').ends_with(['.', ',']))
}

/// The cells of a row that follow its words.
fn numbers<'a>(row: &'a Line) -> Vec<&'a str> {
    row.cells[leading_words(&row.cells)..]
        .iter()
        .map(String::as_str)
        .collect()
}

/// The cells in one column, down to the first that is not a number, such as the `Total` under an
/// index.
fn column<'a>(rows: &'a [Line], place: usize) -> Vec<&'a str> {
    rows.iter()
        .map_while(|row| row.cells.get(place))
        .map(String::as_str)
        .take_while(|cell| is_payoff(cell))
        .collect()
}

/// Moves each first row that labels the columns to the lines above its block.
pub(super) fn take_headers(blocks: &mut Vec<Block>, reading: &mut Reading) -> Result<()> {
    let header = blocks[0].rows[0].cells.clone();
    let mut hint = reading.hints.header;
    let is_lone = blocks[0].rows.len() == 1;
    match blocks.get(1) {
        // A blank line may follow the header.
        Some(second) if is_lone && second.above.is_empty() => {
            if is_header(&blocks[0], &second.rows, hint, reading)? {
                let second = blocks.remove(1);
                blocks[0].rows.extend(second.rows);
            }
        }
        // Two matrices would have the same header.
        Some(second)
            if second.rows[0].cells != header && second.rows.len() == blocks[0].rows.len() =>
        {
            hint = hint.or(Some(false));
        }
        Some(_) => {}
        // With no blank line between them, only that shows where the second starts.
        None => {
            let half = blocks[0].rows.len() / 2;
            let is_repeated = half > 1 && blocks[0].rows[half].cells == header;
            if is_repeated && is_header(&blocks[0], &blocks[0].rows[1..half], hint, reading)? {
                let rows = blocks[0].rows.split_off(half);
                blocks.push(Block {
                    rows,
                    ..Block::default()
                });
            }
        }
    }
    let mut has_header = false;
    for (place, block) in blocks.iter_mut().enumerate() {
        if place > 0 {
            hint = Some(has_header && block.rows[0].cells == header);
        }
        if is_header(block, &block.rows[1..], hint, reading)? {
            has_header = true;
            let mut line = block.rows.remove(0);
            if line.cells.len() == block.width() && is_word(&line.cells[0]) {
                line.cells[0].clear();
            }
            reading.notes.push(Note::new(format!(
                "line {} is taken for the labels of the columns",
                line.number
            )));
            block.above.push(line);
        }
    }
    Ok(())
}

/// Whether the first row of a block labels the columns of `body`.
fn is_header(block: &Block, body: &[Line], hint: Option<bool>, reading: &Reading) -> Result<bool> {
    let first = &block.rows[0];
    let is_pair = |cell: &String| is_pair(cell, reading.hints.comma);
    let Some(next) = body.first() else {
        return Ok(false);
    };
    if is_under_heading(first, &block.above, reading.separator) || first.cells.iter().any(is_pair) {
        return Ok(false);
    }
    let cells = numbers(first);
    let index = column(body, 0);
    let has_row_labels =
        is_count(&index) || (body.len() > 1 && body.iter().all(|row| is_word(&row.cells[0])));
    let is_over_pairs = body
        .iter()
        .all(|row| row.cells.len() > 1 && row.cells[1..].iter().all(is_pair));
    let is_shown = if is_over_pairs {
        is_count(&cells) || (next.cells.len() > 2 && !is_pair(&next.cells[0]))
    } else if first.cells.len() < next.cells.len() {
        let is_one_short = first.cells.len() + 1 == next.cells.len() && !is_word(&first.cells[0]);
        is_one_short && has_row_labels && (first.is_indented_over(next) || is_count(&cells))
    } else {
        is_word(&first.cells[0])
            && index.len() > 1
            && (cells == index || (is_count(&cells) && is_count(&index)))
    };
    if is_shown
        || first.is_printed_over(next)
        || (is_corner(&first.cells[0]) && !is_corner(&next.cells[0]))
    {
        return Ok(true);
    }

    let fits = |heading: &Line| {
        heading.cells.len() >= cells.len().max(2) && heading.cells.len() <= first.cells.len()
    };
    let is_labelled = !first.follows_gap && block.heading(reading.separator).is_some_and(fits);
    let payoffs = body
        .iter()
        .flat_map(|row| &row.cells[leading_words(&row.cells)..]);
    let is_quoted = first.text.contains("\"1\"") && !next.text.trim_end().ends_with('"');
    let is_set_apart = is_quoted || are_floats(payoffs);
    if is_labelled && !is_set_apart {
        return Ok(false);
    }
    let name = |row: &Line| {
        is_word(&row.cells[0]).then(|| row.cells[..leading_words(&row.cells)].join(" "))
    };
    let names: Vec<_> = std::iter::once(first)
        .chain(body)
        .map(name)
        .collect::<Option<_>>()
        .unwrap_or_default();
    let edge = Edge {
        cells: &cells,
        next: &numbers(next),
        names: &names,
        is_set_apart,
    };
    let verdict = if body.len() < 2 {
        Some(false)
    } else {
        edge.is_labels(reading.separator)
    };
    let question = "the numbers on this line count up; do they label the columns";
    hint.or(verdict)
        .ok_or_else(|| doubt(first.number, question, "header"))
}

/// Takes each row's label from its cells. Where words follow an index, they are the label.
pub(super) fn take_row_labels(blocks: &mut [Block], reading: &mut Reading) -> Result<()> {
    let mut hint = reading.hints.index;
    // Two matrices would have the same index.
    if let [first, second] = &*blocks
        && first.rows.len() == second.rows.len()
        && first.width() == second.width()
        && column(&first.rows, 0) != column(&second.rows, 0)
        && first.heading(reading.separator).is_none()
    {
        hint = hint.or(Some(false));
    }
    for block in blocks {
        let has_index = has_index(block, hint, reading)?;
        hint = Some(has_index);
        if has_index {
            take_index(block, reading.separator);
        }
        take_words(block, reading.separator)?;
    }
    Ok(())
}

/// Whether the first column of a block labels the rows, though some of it is numbers.
fn has_index(block: &Block, hint: Option<bool>, reading: &mut Reading) -> Result<bool> {
    let separator = reading.separator;
    let first = &block.rows[0];
    let width = block.width();
    if width < 2 || block.rows.iter().all(|row| is_word(&row.cells[0])) {
        return Ok(false);
    }
    let cells = column(&block.rows, 0);
    let counts = is_count(&cells);
    let heading = block.heading(separator);
    let is_pair = |cell: &String| is_pair(cell, reading.hints.comma);
    let is_beside = |is_other: &dyn Fn(&String) -> bool| {
        block
            .rows
            .iter()
            .all(|row| row.cells.len() > 1 && !is_pair(&row.cells[0]) && is_other(&row.cells[1]))
    };
    let is_under_corner = heading.is_some_and(|line| {
        line.is_printed_over(first) || (is_corner(&line.cells[0]) && line.cells.len() == width)
    });
    let is_beside_pairs = is_beside(&is_pair) && (counts || heading.is_some_and(Line::has_numbers));
    if is_under_corner || is_beside_pairs || (counts && is_beside(&|cell| is_word(cell))) {
        return Ok(true);
    }
    if is_pair(&first.cells[0]) {
        return Ok(false);
    }

    let verdict = match heading {
        Some(line) if line.cells.len() + 1 == width && !first.follows_gap => {
            under_short_heading(line, first, &cells, separator)
        }
        Some(line) if counts && line.is_indented_over(first) => None,
        _ if width < 3 => Some(false),
        _ => {
            let names = heading
                .map(|line| &line.cells[..])
                .filter(|names| names.len() == width);
            let is_quoted = first.text.starts_with('"') && first.text.matches('"').count() == 2;
            let is_set_apart =
                is_quoted || are_floats(block.rows.iter().flat_map(|row| &row.cells[1..]));
            let next = column(&block.rows, 1);
            let edge = Edge {
                cells: &cells,
                next: &next,
                names: names.unwrap_or_default(),
                is_set_apart,
            };
            // Under a name of its own, a column of whole numbers may be payoffs in any style.
            edge.is_labels(separator)
                .filter(|&is_labels| !is_labels || names.is_none())
        }
    };
    if hint.is_none() && verdict == Some(true) {
        reading.notes.push(Note::new(
            "the first column is taken for the labels of the rows".into(),
        ));
    }
    hint.or(verdict).ok_or_else(|| {
        doubt(
            first.number,
            "does the first column of numbers label the rows",
            "index",
        )
    })
}

/// R writes one label fewer than a row has cells, but a title may have as many words. It takes two
/// signs to tell.
fn under_short_heading(
    line: &Line,
    first: &Line,
    column: &[&str],
    separator: Separator,
) -> Option<bool> {
    let is_list = line.cells.len() > 1 && separator.is_saved() && !line.text.contains(", ");
    let is_quoted =
        line.text.matches('"').count() == 2 * line.cells.len() && first.text.starts_with('"');
    let is_heading = is_list || is_quoted || is_series(&line.cells) || line.is_indented_over(first);
    let is_distinct = column.iter().collect::<HashSet<_>>().len() == column.len();
    match (is_heading, is_count(column)) {
        (true, true) => Some(true),
        (true, false) if is_distinct && line.cells.len() > 1 => None,
        (false, true) if line.cells.len() > 1 => None,
        _ => Some(false),
    }
}

fn take_index(block: &mut Block, separator: Separator) {
    let width = block.width();
    for row in &mut block.rows {
        let count = if separator.is_saved() {
            1
        } else {
            leading_words(&row.cells).max(1)
        };
        row.label = Some(row.cells.drain(..count).collect::<Vec<_>>().join(" "));
    }
    let has_words = leading_words(&block.rows[0].cells) > 0;
    // The heading's first cell is now over no payoffs.
    if let Some(heading) = block.above.last_mut().filter(|line| line.cells.len() > 1) {
        if has_words && (heading.cells.len() == width || heading.is_printed_over(&block.rows[0])) {
            heading.cells.remove(0);
        } else if heading.cells.len() == width {
            heading.cells[0].clear();
        }
    }
}

/// If every row starts with words, they are labels. If only some do, they are mistakes, which are
/// named later.
fn take_words(block: &mut Block, separator: Separator) -> Result<()> {
    // A spreadsheet may have empty columns on the left, or one with the player's name.
    let fewest = block
        .rows
        .iter()
        .map(|row| leading_words(&row.cells))
        .min()
        .unwrap_or(0);
    if fewest == 0 {
        return Ok(());
    }
    let mut seen = HashSet::new();
    for row in &mut block.rows {
        let count = if separator.is_saved() {
            fewest
        } else {
            leading_words(&row.cells).min(row.cells.len() - 1).max(1)
        };
        let words: Vec<_> = row.cells.drain(..count).collect();
        let label = if separator.is_saved() {
            words[count - 1].clone()
        } else {
            words.join(" ")
        };
        if (!separator.is_saved() || row.label.is_some()) && !seen.insert(label.clone()) {
            let cause = format!(
                "two rows are labelled {}; put a label with a number in it in quotes",
                text::quote(&label)
            );
            return Err(fault(row.number, cause));
        }
        row.label = Some(label.trim_end_matches(':').into());
    }
    Ok(())
}
