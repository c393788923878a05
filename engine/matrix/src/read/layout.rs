//! Finds where one matrix ends and the next begins, and which line above a matrix labels its
//! columns.

use std::{collections::HashSet, mem};

use foregone_core::rules::Result;

use super::{
    Comma, Hints,
    commas::is_pair,
    counted, fault,
    labels::{is_corner, is_series, words},
    lines::{Line, Separator},
    summary,
};
use crate::{Game, note::Note};

/// What the steps of reading one table share.
pub(super) struct Reading {
    pub separator: Separator,
    pub hints: Hints,
    pub notes: Vec<Note>,
}

/// A run of rows: one matrix, or a part of one.
#[derive(Default)]
pub(super) struct Block<'a> {
    /// The lines of text above it.
    pub above: Vec<Line<'a>>,
    /// Never none.
    pub rows: Vec<Line<'a>>,
    /// The labels of its columns, if any have been found.
    pub columns: Vec<String>,
}

/// Groups the lines into blocks, which blank lines and lines of text separate. There is at least
/// one.
pub(super) fn blocks(lines: Vec<Line<'_>>, separator: Separator) -> Result<Vec<Block<'_>>> {
    let last = lines.last().map_or(1, |line| line.number);
    let mut blocks: Vec<Block> = Vec::new();
    let mut above = Vec::new();
    let mut lines = lines.into_iter().peekable();
    while let Some(mut line) = lines.next() {
        let open = blocks
            .last()
            .filter(|_| above.is_empty() && !line.follows_gap);
        if open.is_none() && lines.next_if(|next| names_index(next, &line)).is_some() {
            // The name of the columns may stand in the corner.
            if !line.text.starts_with(' ') {
                line.cells[0].clear();
            }
            above.push(line);
            continue;
        }
        // A line of words where a row belongs is a row with mistakes in it.
        let is_text = match open {
            _ if line.is_caption => true,
            _ if line.has_numbers() => false,
            Some(block) => is_next_heading(&line, block),
            None => !is_under_heading(&line, &above, separator) || line.cells[0].is_empty(),
        };
        let is_open = open.is_some();
        match blocks.last_mut() {
            _ if is_text => above.push(line),
            Some(block) if is_open => block.rows.push(line),
            _ => blocks.push(Block {
                above: mem::take(&mut above),
                rows: vec![line],
                columns: Vec::new(),
            }),
        }
    }
    if blocks.is_empty() {
        return Err(fault(
            last,
            "the text ends, and no line of it is a row of payoffs",
        ));
    }
    let is_double_spaced = blocks.len() > 2 && blocks.iter().all(|block| block.rows.len() == 1);
    if is_double_spaced {
        join_bare(&mut blocks);
    }
    Ok(blocks)
}

/// pandas prints the name of its index on a line of its own, padded to the length of the heading
/// above it.
fn names_index(line: &Line, heading: &Line) -> bool {
    let is_padded =
        line.text.ends_with("   ") && line.text.chars().count() == heading.text.chars().count();
    let is_name =
        line.cells.len() == 1 && !line.has_numbers() && !line.is_caption && !line.follows_gap;
    is_padded && is_name && heading.cells.len() > 1
}

/// Whether a line of words right under a block repeats its heading, or heads more columns of a wide
/// print.
fn is_next_heading(line: &Line, block: &Block) -> bool {
    let is_indented = |heading: &Line| heading.is_indented_over(&block.rows[0]);
    block.above.last().is_some_and(|heading| {
        heading.cells == line.cells || (is_indented(line) && is_indented(heading))
    })
}

/// Whether a line of a saved table comes right after a heading with as many cells.
pub(super) fn is_under_heading(line: &Line, above: &[Line], separator: Separator) -> bool {
    let is_heading = |last: &Line| !last.is_caption && last.cells.len() == line.cells.len().max(2);
    separator.is_saved() && !line.follows_gap && above.last().is_some_and(is_heading)
}

/// Makes one block of all, unless text comes between them.
fn join_bare(blocks: &mut Vec<Block>) {
    if blocks[1..].iter().all(|block| block.above.is_empty()) {
        let rest: Vec<_> = blocks.drain(1..).flat_map(|block| block.rows).collect();
        blocks[0].rows.extend(rest);
    }
}

/// Blank lines do not end a matrix whose cells are pairs, or whose rows all have different labels.
pub(super) fn close_gaps(blocks: &mut Vec<Block>, comma: Option<Comma>) {
    let rows = || blocks.iter().flat_map(|block| &block.rows);
    let labels: HashSet<_> = rows().filter_map(|row| row.label.as_ref()).collect();
    if labels.len() == rows().count()
        || rows().all(|row| row.cells.iter().all(|cell| is_pair(cell, comma)))
    {
        join_bare(blocks);
    }
}

/// Joins the parts of a wide matrix that R or pandas has printed one under another: the same rows,
/// under new headings.
pub(super) fn unwrapped(blocks: Vec<Block<'_>>) -> Result<Vec<Block<'_>>> {
    let is_two_of_a_size =
        matches!(&blocks[..], [first, second] if first.width() == second.width());
    let mut whole: Vec<Block> = Vec::new();
    for block in blocks {
        let Some(left) = whole
            .last_mut()
            .filter(|left| block.has_more_columns_of(left))
        else {
            whole.push(block);
            continue;
        };
        let number = |label: &String| words(label).last()?.parse::<u32>().ok().map(u64::from);
        let next = left.columns.last().and_then(number).map(|last| last + 1);
        if is_two_of_a_size && (next.is_none() || next != number(&block.columns[0])) {
            let cause = "this could be more columns or the second player's matrix; \
                put each row on one line, or write 'Player 2' above this one";
            return Err(fault(block.above[0].number, cause));
        }
        left.columns.extend(block.columns);
        Game::admit([left.rows.len(), left.columns.len()])?;
        for (row, more) in left.rows.iter_mut().zip(block.rows) {
            row.cells.extend(more.cells);
        }
    }
    Ok(whole)
}

impl<'a> Block<'a> {
    /// The number of its first row's line.
    pub fn line(&self) -> usize {
        self.rows[0].number
    }

    pub fn width(&self) -> usize {
        self.rows[0].cells.len()
    }

    /// A row without a label has an empty one.
    pub fn row_labels(&self) -> Vec<String> {
        self.rows
            .iter()
            .map(|row| row.label.clone().unwrap_or_default())
            .collect()
    }

    /// The line that may label its columns. In a saved table, that line's corner may look like a
    /// caption.
    pub fn heading(&self, separator: Separator) -> Option<&Line<'a>> {
        self.above
            .last()
            .filter(|line| !line.is_caption || (separator.is_saved() && line.cells.len() > 2))
    }

    fn has_more_columns_of(&self, left: &Block) -> bool {
        let is_printed = |block: &Block| !block.columns.is_empty() && block.rows[0].label.is_some();
        is_printed(self)
            && is_printed(left)
            && matches!(&self.above[..], [heading] if heading.is_indented_over(&self.rows[0]))
            && !left
                .columns
                .iter()
                .any(|label| label.eq_ignore_ascii_case(&self.columns[0]))
            && self.row_labels() == left.row_labels()
    }

    /// A spreadsheet may give each payoff a cell, and each two cells a label. Those two then become
    /// one.
    pub fn pair_up_columns(&mut self, comma: Comma, separator: Separator) {
        let labels = |line: &Line| {
            let mut labels: Vec<_> = line
                .cells
                .iter()
                .filter(|cell| !cell.is_empty())
                .cloned()
                .collect();
            labels.dedup();
            labels
        };
        // The two players may be named again under each label.
        let is_players = |line: &&Line| {
            let names = labels(line);
            names.len() == self.width()
                && names.len() > 2
                && names.chunks(2).all(|pair| pair == &names[..2])
        };
        let heading = self.above.iter().rev().find(|line| !is_players(line));
        let labels = heading
            .filter(|line| line.cells[0].is_empty())
            .map(labels)
            .unwrap_or_default();
        let has_singles = self.rows[0]
            .cells
            .first()
            .is_some_and(|cell| !is_pair(cell, Some(comma)));
        if separator.is_saved()
            && has_singles
            && labels.len() > 1
            && 2 * labels.len() == self.width()
        {
            self.columns = labels;
            for row in &mut self.rows {
                row.cells = row.cells.chunks(2).map(|pair| pair.join(";")).collect();
            }
        }
    }

    /// Takes the labels from the heading, if it has one for each column.
    pub fn label_columns(&mut self, separator: Separator) -> Result<()> {
        let Some(heading) = self.heading(separator).filter(|_| self.columns.is_empty()) else {
            return Ok(());
        };
        let width = self.width();
        let words: Vec<_> = heading
            .cells
            .iter()
            .filter(|cell| !cell.is_empty())
            .cloned()
            .collect();
        let phrases = heading.phrases();
        let has_row_labels = self.rows[0].label.is_some();
        // With a corner there is one too many, but a label of two words is the likelier reason.
        let mut choices = vec![words.clone(), phrases.clone()];
        if has_row_labels && !separator.is_saved() {
            choices.extend(with_margin_last(&words, width));
        }
        if has_row_labels && !heading.cells[0].is_empty() {
            choices
                .extend([&words, &phrases].map(|labels| labels.iter().skip(1).cloned().collect()));
        }
        choices.push(heading.cells[1..].to_vec());
        match choices.into_iter().find(|labels| labels.len() == width) {
            Some(labels) => self.columns = labels,
            None if heading.cells[0].is_empty() && words.len() > 1 => {
                let cause = format!(
                    "there are {}, but the rows have {}",
                    counted(words.len(), "label"),
                    counted(width, "cell")
                );
                return Err(fault(heading.number, cause));
            }
            None => {}
        }
        Ok(())
    }
}

/// The labels of a heading such as `B1 B2 Row min`, in which the last label has several words.
fn with_margin_last(words: &[String], width: usize) -> Option<Vec<String>> {
    let words = &words[usize::from(is_corner(words.first()?))..];
    let (labels, rest) = words.split_at_checked(width.checked_sub(1)?)?;
    let last = rest.join(" ");
    let is_margin = is_series(labels)
        || (summary::is_named(&last) && rest.len() > 1 && !is_series(&words[1..width]));
    is_margin.then(|| [labels, &[last]].concat())
}
