//! Tells titles, labels and payoffs apart, and finds where one matrix ends and the next begins.

use std::collections::HashSet;

use foregone_core::rules::{Error, Result, text};

use super::{
    counted, fault,
    lines::{Line, Separator, is_payoff, parts},
};

/// A line that starts so is a caption even with a number in it, as in `Player 2`.
const CAPTIONS: [&str; 8] = [
    "player", "payoff", "payoffs", "game", "matrix", "table", "example", "figure",
];

const JOIN: &str = "if they are one matrix, remove the line between them";

pub(super) struct Row<'a> {
    pub line: usize,
    pub label: Option<String>,
    pub cells: &'a [String],
}

/// One matrix, whose rows are all as long.
pub(super) struct Block<'a> {
    /// The lines of words above it. The last may label its columns.
    pub above: Vec<&'a Line<'a>>,
    pub rows: Vec<Row<'a>>,
}

/// The one or two matrices of a file.
pub(super) fn blocks<'a>(
    lines: &'a [Line<'a>],
    separator: Separator,
    notes: &mut Vec<String>,
) -> Result<Vec<Block<'a>>> {
    let (mut blocks, mut above) = (Vec::<Block>::new(), Vec::<&Line>::new());
    for (place, line) in lines.iter().enumerate() {
        let is_in_block = !blocks.is_empty() && above.is_empty() && !line.follows_gap;
        let is_repeat = || {
            blocks[0]
                .above
                .last()
                .is_some_and(|heading| heading.cells == line.cells)
        };
        let has_numbers = line.cells.iter().any(|cell| is_payoff(cell));
        // Under a full heading, a line that looks like another is a row with a mistake in it.
        let is_under_heading = separator != Separator::Space
            && !line.follows_gap
            && above.last().is_some_and(|last| {
                !is_caption(last) && last.cells.len() == line.cells.len().max(2)
            });
        let is_row = is_under_heading && line.cells[0].is_empty() == has_numbers;
        if is_caption(line) || (!has_numbers && !is_row && (!is_in_block || is_repeat())) {
            above.push(line);
        } else if !is_in_block
            && !is_row
            && lines
                .get(place + 1)
                .is_some_and(|next| is_numbered_heading(line, next))
        {
            notes.push(format!(
                "line {} is taken for the labels of the columns",
                line.number
            ));
            above.push(line);
        } else {
            if !is_in_block {
                blocks.push(Block {
                    above: std::mem::take(&mut above),
                    rows: Vec::new(),
                });
            }
            if let Some(block) = blocks.last_mut() {
                block.rows.push(Row {
                    line: line.number,
                    label: None,
                    cells: &line.cells,
                });
            }
        }
    }
    let last = lines.last().map_or(1, |line| line.number);
    if blocks.is_empty() {
        return Err(fault(
            last,
            "the text ends, and no line of it is a row of payoffs",
        ));
    }
    // With two columns, that line could as well be a row.
    let is_sized = drop_size_line(&mut blocks) && blocks[0].rows[0].cells.len() != 2;
    let mut has_corner = false;
    for block in &mut blocks {
        has_corner = block.above.last().map_or(has_corner, |heading| {
            starts_with_corner(heading, &block.rows[0])
        });
        block.take_labels(has_corner, separator)?;
    }
    check_widths(&blocks)?;
    if is_sized { Ok(blocks) } else { merged(blocks) }
}

pub(super) fn words<'a>(line: &Line<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    line.text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

pub(super) fn is_caption(line: &Line) -> bool {
    let words = || words(line);
    let is_named = words().next().is_some_and(|word| {
        CAPTIONS
            .iter()
            .any(|known| word.eq_ignore_ascii_case(known))
    });
    (is_named || line.text.trim_end().ends_with([':', '=']))
        && words().filter(|word| is_payoff(word)).nth(1).is_none()
}

/// Whether a cell can only be the one where the two players' labels meet.
fn is_corner(cell: &str) -> bool {
    cell.is_empty()
        || cell.contains('\\')
        || ["strategy", "strategies"].contains(&cell.to_lowercase().as_str())
}

/// Whether a line with numbers in it labels the columns: it starts with a corner, or it stands over pairs.
fn is_numbered_heading(line: &Line, next: &Line) -> bool {
    let is_single = |cell: &String| !is_payoff(cell) || parts(cell).count() == 1;
    let is_over_pairs =
        next.cells.len() > 2 && is_single(&next.cells[0]) && !next.cells[1..].iter().any(is_single);
    line.cells.iter().all(is_single)
        && (is_over_pairs || (is_corner(&line.cells[0]) && !is_corner(&next.cells[0])))
}

/// Whether a heading shows that each row starts with a label, even one that is a number.
fn starts_with_corner(heading: &Line, row: &Row) -> bool {
    let is_over_pairs = row.cells.len() > 1
        && parts(&row.cells[0]).count() == 1
        && parts(&row.cells[1]).count() == 2;
    let is_numbered = heading.cells.iter().any(|cell| is_payoff(cell)) && !is_caption(heading);
    (is_corner(&heading.cells[0]) && heading.cells.len() == row.cells.len())
        || (is_numbered && is_over_pairs)
}

/// Drops the line `rows columns` that lrsnash's files have above their two matrices. Returns whether there was one.
fn drop_size_line(blocks: &mut Vec<Block>) -> bool {
    let sizes: Vec<_> = blocks[0].rows[0]
        .cells
        .iter()
        .map(|cell| cell.parse::<usize>().ok())
        .collect();
    let &[Some(rows), Some(columns)] = &sizes[..] else {
        return false;
    };
    let heights: Vec<_> = blocks.iter().map(|block| block.rows.len()).collect();
    let is_there = (heights == [1, rows, rows] || heights == [rows.saturating_add(1), rows])
        && blocks[blocks.len() - 1].rows[0].cells.len() == columns;
    if is_there {
        blocks[0].rows.remove(0);
        blocks.retain(|block| !block.rows.is_empty());
    }
    is_there
}

impl Block<'_> {
    /// If every row starts with words, they are labels. If only some do, they are mistakes, which are named later.
    fn take_labels(&mut self, has_corner: bool, separator: Separator) -> Result<()> {
        let is_word = |cell: &String| {
            !is_payoff(cell) && (!cell.starts_with('(') || !cell.contains(char::is_numeric))
        };
        if !has_corner && !self.rows.iter().all(|row| is_word(&row.cells[0])) {
            return Ok(());
        }
        let mut seen = HashSet::new();
        // A spreadsheet may have a margin of empty columns, or one with the player's name.
        let leading = |row: &Row| {
            row.cells
                .iter()
                .take_while(|cell| is_word(cell))
                .count()
                .max(1)
        };
        let margin = self.rows.iter().map(leading).min().unwrap_or(1);
        for row in &mut self.rows {
            let count = if separator == Separator::Space {
                leading(row).min(row.cells.len() - 1).max(1)
            } else {
                margin
            };
            let (words, cells) = row.cells.split_at(count);
            let label = if separator == Separator::Space {
                words.join(" ")
            } else {
                words[count - 1].clone()
            };
            if separator == Separator::Space && !seen.insert(label.clone()) {
                let cause = format!(
                    "two rows are labelled {}; put a label with a number in it in quotes",
                    text::quote(&label)
                );
                return Err(fault(row.line, cause));
            }
            (row.label, row.cells) = (Some(label.trim_end_matches(':').into()), cells);
        }
        Ok(())
    }
}

fn check_widths(blocks: &[Block]) -> Result<()> {
    let first = &blocks[0].rows[0];
    for row in blocks.iter().flat_map(|block| &block.rows) {
        if let Some(cell) = row.cells.iter().find(|cell| !is_payoff(cell)) {
            let bad = parts(cell)
                .find(|part| !is_payoff(part))
                .filter(|_| cell.contains(char::is_numeric))
                .unwrap_or(cell);
            let cause = if cell.is_empty() {
                "a cell is empty".into()
            } else {
                format!("{} is not a number", text::quote(bad))
            };
            return Err(fault(row.line, cause));
        }
        if row.cells.is_empty() {
            return Err(fault(row.line, "the row has no payoffs"));
        }
        if row.cells.len() != first.cells.len() {
            let (found, wanted) = (counted(row.cells.len(), "cell"), first.cells.len());
            return Err(fault(
                row.line,
                format!(
                    "the row has {found}, but the row on line {} has {wanted}",
                    first.line
                ),
            ));
        }
    }
    Ok(())
}

/// Joins blocks that are one matrix with blank lines in it, and refuses any number of matrices but one or two.
fn merged(mut blocks: Vec<Block>) -> Result<Vec<Block>> {
    let rows = || blocks.iter().flat_map(|block| &block.rows);
    let labels: HashSet<_> = rows().filter_map(|row| row.label.as_ref()).collect();
    let is_double_spaced = blocks.iter().all(|block| block.rows.len() == 1);
    let is_one = rows().all(|row| row.cells.iter().all(|cell| parts(cell).count() > 1))
        || labels.len() == rows().count().max(2)
        || (is_double_spaced && blocks.len() > 2);
    let is_bare = blocks[1..].iter().all(|block| block.above.is_empty());
    if is_one && is_bare {
        let rest: Vec<_> = blocks.drain(1..).flat_map(|block| block.rows).collect();
        blocks[0].rows.extend(rest);
        return Ok(blocks);
    }
    let objection = match &blocks[..] {
        [_, _, third, ..] => Some((
            third,
            "a third matrix starts here, and only games of two players can be solved".into(),
        )),
        [first, second] if first.rows.len() != second.rows.len() => {
            let (found, wanted) = (counted(second.rows.len(), "row"), first.rows.len());
            Some((
                second,
                format!(
                    "a second matrix starts here with {found}, but the first has {wanted}; {JOIN}"
                ),
            ))
        }
        [_, second] if is_double_spaced && is_bare && labels.is_empty() => {
            let fix = format!("{JOIN}, and if two, write 'Player 2' there");
            Some((
                second,
                format!("this could be a second row or the second player's matrix; {fix}"),
            ))
        }
        _ => None,
    };
    let error: Option<Error> =
        objection.map(|(block, cause): (&Block, String)| fault(block.rows[0].line, cause));
    error.map_or(Ok(blocks), Err)
}
