//! Removes a table's margins: the rows and columns that give the minimum, maximum, total or mean of
//! the others.
//!
//! A line is a margin if both its label and its numbers say so. If only one of them does, the user
//! is asked.

use foregone_core::rules::{Result, text};
use num_traits::ToPrimitive;

use super::{
    Comma,
    commas::{is_pair, plainly},
    doubt, fault,
    labels::is_series,
    layout::{Block, Reading},
    lines::{is_payoff, parts},
    number,
    summary::{Summary, is_named, without_axis},
};
use crate::note::Note;

/// A table has at most so many margins along one side.
const MAX_MARGINS: usize = 8;

/// The rows of a block, or its columns. Either are called its lines here.
struct Axis<'a> {
    block: &'a Block<'a>,
    comma: Comma,
    is_rows: bool,
    /// One for each line. It is empty where the line has none.
    labels: Vec<String>,
    /// The lines that may be margins: those named so, or else the last, if its label sets it apart.
    suspects: Vec<usize>,
    are_named: bool,
}

impl<'a> Axis<'a> {
    fn new(block: &'a Block<'a>, comma: Comma, is_rows: bool, is_expected: bool) -> Axis<'a> {
        let mut labels = if is_rows {
            block.row_labels()
        } else {
            block.columns.clone()
        };
        labels.resize(
            if is_rows {
                block.rows.len()
            } else {
                block.width()
            },
            String::new(),
        );
        let named: Vec<_> = (0..labels.len())
            .filter(|&line| is_named(&labels[line]))
            .collect();
        let are_named = (1..=MAX_MARGINS).contains(&named.len()) && named.len() + 2 <= labels.len();
        // A heading over labelled rows may name a margin even if it could not be split into labels.
        let is_unsplit = !is_rows
            && block.columns.is_empty()
            && !block.above.is_empty()
            && block.rows[0].label.is_some();
        let suspects = if are_named {
            named
        } else if labels.len() > 2 && (is_expected || is_unsplit || !is_series(&labels)) {
            vec![labels.len() - 1]
        } else {
            Vec::new()
        };
        Axis {
            block,
            comma,
            is_rows,
            labels,
            suspects,
            are_named,
        }
    }

    fn cell(&self, line: usize, place: usize) -> Option<&String> {
        let [row, column] = if self.is_rows {
            [line, place]
        } else {
            [place, line]
        };
        self.block.rows[row].cells.get(column)
    }

    /// One of the payoffs in a line's cell. A lone payoff stands for either player's.
    fn value(&self, line: usize, place: usize, player: usize) -> Option<f64> {
        let cell = plainly(self.cell(line, place)?, self.comma);
        number::read(parts(&cell).take(player + 1).last()?)
            .ok()?
            .to_f64()
    }

    /// Whether there are suspects, and each sums up the other lines at all these places along it.
    fn sums_up(&self, places: &[usize]) -> bool {
        let others = self.others();
        let holds = |line: usize, summary: Summary, player: usize| {
            places.iter().all(|&place| {
                let values: Option<Vec<_>> = others
                    .iter()
                    .map(|&other| self.value(other, place, player))
                    .collect();
                values
                    .zip(self.value(line, place, player))
                    .is_some_and(|(values, result)| summary.gives(&values, result))
            })
        };
        // With no name to go by, only the usual margins are looked for: a row's minimum, a column's
        // maximum, and totals.
        let usual = if self.is_rows {
            Summary::Maximum
        } else {
            Summary::Minimum
        };
        let is_margin = |&line: &usize| {
            let is_likely = |summary: &Summary| {
                if self.are_named {
                    summary.is_named_in(&self.labels[line])
                } else {
                    [usual, Summary::Total].contains(summary)
                }
            };
            // A pair must sum up both players' payoffs, and a lone number either player's.
            let is_pair = self
                .cell(line, places[0])
                .is_some_and(|cell| is_pair(cell, Some(self.comma)));
            let players = |summary: Summary| {
                (0..2)
                    .filter(|&player| holds(line, summary, player))
                    .count()
            };
            Summary::ALL
                .into_iter()
                .filter(is_likely)
                .any(|summary| players(summary) > usize::from(is_pair))
        };
        !self.suspects.is_empty() && places.len() > 1 && self.suspects.iter().all(is_margin)
    }

    fn all(&self) -> Vec<usize> {
        (0..self.labels.len()).collect()
    }

    fn others(&self) -> Vec<usize> {
        (0..self.labels.len())
            .filter(|line| !self.suspects.contains(line))
            .collect()
    }

    /// Whether a suspect's label would be odd for a strategy. `Max effort` is not, but `Row min`
    /// and `Total` are.
    fn has_odd_label(&self) -> bool {
        let others: Vec<_> = self
            .others()
            .into_iter()
            .map(|line| &self.labels[line])
            .collect();
        let is_odd = |&line: &usize| {
            let label = self.labels[line].to_lowercase();
            without_axis(&label) != label || ["total", "sum"].contains(&label.as_str())
        };
        self.are_named && (is_series(&others) || self.suspects.iter().any(is_odd))
    }

    /// The lines to remove, given whether the suspects sum up the others.
    fn margins(&self, sums_up: bool, reading: &mut Reading) -> Result<Vec<usize>> {
        let Some(&last) = self.suspects.last() else {
            return Ok(Vec::new());
        };
        let noun = if self.is_rows { "row" } else { "column" };
        let line = self.block.rows[if self.is_rows { last } else { 0 }].number;
        let name = |line: usize| match self.labels[line].as_str() {
            "" => format!("the last {noun}"),
            label => format!("the {noun} {}", text::quote(label)),
        };
        let is_expected = reading.hints.margins == Some(true);
        if (sums_up && self.are_named) || (is_expected && (sums_up || self.are_named)) {
            for &line in &self.suspects {
                reading.notes.push(Note::new(format!(
                    "{} is left out, as a summary of the others",
                    name(line)
                )));
            }
            return Ok(self.suspects.clone());
        }
        // A cell that is no number is the likelier cause of a misfit, and is named later.
        let has_numbers = self.block.rows[0].cells.iter().all(|cell| is_payoff(cell));
        let sign = match sums_up {
            true => "holds the others' minima, maxima or totals",
            false if has_numbers && self.has_odd_label() => {
                "is named as a summary, but its numbers do not fit"
            }
            false => return Ok(Vec::new()),
        };
        Err(doubt(
            line,
            &format!("{} {sign}; is it a margin, and no strategy", name(last)),
            "margins",
        ))
    }
}

pub(super) fn remove(block: &mut Block, comma: Comma, reading: &mut Reading) -> Result<()> {
    if reading.hints.margins == Some(false) {
        return Ok(());
    }
    let is_expected = reading.hints.margins == Some(true);
    let rows = Axis::new(block, comma, true, is_expected);
    let columns = Axis::new(block, comma, false, is_expected);
    // Where two margins meet, the cell may hold anything.
    let has_both = rows.sums_up(&columns.others()) && columns.sums_up(&rows.others());
    let margin_rows = rows.margins(has_both || rows.sums_up(&columns.all()), reading)?;
    let kept_rows = if margin_rows.is_empty() {
        rows.all()
    } else {
        rows.others()
    };
    let margin_columns = columns.margins(columns.sums_up(&kept_rows), reading)?;
    if is_expected && margin_rows.is_empty() && margin_columns.is_empty() {
        return Err(fault(
            block.line(),
            "no row or column of this matrix sums up the others; delete its margins",
        ));
    }

    remove_places(&mut block.rows, &margin_rows);
    remove_places(&mut block.columns, &margin_columns);
    for row in &mut block.rows {
        remove_places(&mut row.cells, &margin_columns);
    }
    Ok(())
}

/// The places are in rising order, and may lie past the end.
fn remove_places<T>(items: &mut Vec<T>, places: &[usize]) {
    for &place in places.iter().rev() {
        if place < items.len() {
            items.remove(place);
        }
    }
}
