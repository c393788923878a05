//! A size line above a table, as in lrsnash's files.
//!
//! lrsnash reads `rows columns` and then both matrices row by row, with any white space between the
//! numbers. Such a file may be a plain matrix as well, so the text is read both ways, and the
//! results are compared.

use foregone_core::rules::{Advice, Result};

use super::{
    Hints, doubt,
    layout::{Block, Reading},
    lines::{self, Line, Separator},
    marks, payoffs, table,
};
use crate::{Game, note::Note};

/// The first two numbers of a text, taken for its size.
struct Size {
    counts: [usize; 2],
    line: usize,
    /// Whether they are all that is on their line.
    is_alone: bool,
    /// The text without them. Its lines keep their numbers.
    rest: String,
}

/// Reads a table that may start with its size.
pub(super) fn read(text: &str, hints: Hints) -> Result<Game> {
    let size = Size::find(text).filter(|_| hints.header != Some(false));
    let Some((size, (mut sized, is_two))) =
        size.and_then(|size| size.read(hints).map(|found| (size, found)))
    else {
        return table::read(text, hints);
    };
    let [rows, columns] = size.counts;
    let note = format!(
        "line {} is taken for the size, {rows} x {columns}",
        size.line
    );
    let Ok(plain) = table::read(text, literally(hints)) else {
        if !size.is_alone || size.counts.contains(&1) {
            sized.notes.push(Note::new(note));
        }
        return Ok(sized);
    };

    let plain_counts = plain.strategies.each_ref().map(Vec::len);
    let is_set_apart = size
        .rest
        .lines()
        .nth(size.line)
        .is_some_and(|next| next.trim().is_empty());
    let is_size = if plain_counts == size.counts {
        Some(true)
    } else if size.counts.contains(&1) {
        // A game in which a player has no choice is the less likely reading.
        if is_set_apart && size.is_alone {
            None
        } else {
            Some(false)
        }
    } else if plain_counts.contains(&1) {
        Some(true)
    } else if !size.is_alone {
        Some(false)
    } else {
        // The rows should be as long as the size says. Over just two of them, `2 2` is as likely a
        // safe strategy.
        (plain_counts[1] == columns && (is_two || rows > 2)).then_some(true)
    };
    match is_size.or(hints.header) {
        Some(true) => {
            sized
                .notes
                .push(Note::unless(note, Advice::give("header", &["no"])));
            Ok(sized)
        }
        Some(false) => {
            let mut game = table::read(text, hints)?;
            if size.is_alone && game.strategies.each_ref().map(Vec::len) == [2 * rows + 1, columns]
            {
                let fix = "if it is the size, put a blank line between the two matrices";
                game.notes.push(Note::new(format!(
                    "line {} is taken for payoffs; {fix}",
                    size.line
                )));
            }
            Ok(game)
        }
        None => Err(doubt(
            size.line,
            &format!("is this the size of the game, {rows} x {columns}"),
            "header",
        )),
    }
}

/// The hints under which any number that could be a payoff is one.
fn literally(hints: Hints) -> Hints {
    Hints {
        header: Some(false),
        index: Some(false),
        margins: Some(false),
        long: Some(false),
        ..hints
    }
}

/// The whole number that starts a text, and what follows it.
fn leading_count(text: &str) -> Option<(usize, &str)> {
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let count = text[..text.len() - rest.len()]
        .parse::<u16>()
        .ok()
        .filter(|&count| count > 0)?;
    let after = rest.trim_start_matches([' ', '\t', ',', ';', '"', 'x', 'X', '×']);
    (after.len() < rest.len() || rest.starts_with('\n')).then_some((count.into(), after))
}

impl Size {
    fn find(text: &str) -> Option<Size> {
        let starts_with_digit = |line: &str| {
            line.trim_start_matches([' ', '\t', '"'])
                .starts_with(char::is_numeric)
        };
        let line = text.lines().position(starts_with_digit)?;
        let start: usize = text.lines().take(line).map(|line| line.len() + 1).sum();
        let (above, text) = text.split_at(start);
        if above.lines().filter_map(lines::content).any(lines::is_row) {
            return None;
        }

        let (rows, after_rows) = leading_count(text)?;
        // A square game may give one number, over rows of several.
        let next = after_rows
            .strip_prefix('\n')
            .and_then(|below| below.trim_start().lines().next());
        let is_square = next.is_some_and(|next| lines::parts(next).count() > 1);
        let (columns, rest) = if is_square {
            (rows, after_rows)
        } else {
            leading_count(after_rows)?
        };
        let is_alone = rest.starts_with(['\n', '#']);
        // This spares a large matrix from being read twice.
        if !is_alone && rest.split_whitespace().count() as u64 != 2 * rows as u64 * columns as u64 {
            return None;
        }
        let breaks = "\n".repeat(text[..text.len() - rest.len()].matches('\n').count());
        Some(Size {
            counts: [rows, columns],
            line: line + 1,
            is_alone,
            rest: [above, &breaks, rest].concat(),
        })
    }

    /// The game that follows, if it has this size, and whether it was a run of numbers that fills
    /// two matrices.
    fn read(&self, hints: Hints) -> Option<(Game, bool)> {
        if let Some(game) = self.read_numbers(hints) {
            return Some((game, true));
        }
        // `1 2` over one row is more likely half of a game.
        if !self.is_alone || self.counts == [1, 2] {
            return None;
        }
        let choices = [
            literally(hints),
            Hints {
                header: None,
                ..hints
            },
        ];
        let mut games = choices
            .into_iter()
            .filter_map(|hints| table::read(&self.rest, hints).ok());
        games
            .find(|game| game.strategies.each_ref().map(Vec::len) == self.counts)
            .map(|game| (game, false))
    }

    /// Fills two matrices with the numbers, wherever their lines break.
    fn read_numbers(&self, hints: Hints) -> Option<Game> {
        let [rows, columns] = self.counts;
        let (mut lines, separator) = lines::split(&self.rest).ok()?;
        lines.retain(|line| line.number >= self.line);
        lines.truncate(lines.iter().rposition(Line::has_numbers)? + 1);
        let mut cells = lines.into_iter().flat_map(|line| match separator {
            Separator::Tab => line.text.split_whitespace().map(String::from).collect(),
            _ => line.cells,
        });
        let mut blocks = [Block::default(), Block::default()];
        for block in &mut blocks {
            for _ in 0..rows {
                let cells: Vec<_> = cells.by_ref().take(columns).collect();
                if cells.len() < columns {
                    return None;
                }
                block.rows.push(Line {
                    number: self.line,
                    cells,
                    ..Line::default()
                });
            }
        }
        if cells.next().is_some() {
            return None;
        }
        let mut reading = Reading {
            separator,
            hints,
            notes: Vec::new(),
        };
        let game = payoffs::game(&blocks, marks::comma(&blocks, &mut reading).ok()?).ok()?;
        Some(Game {
            notes: reading.notes,
            ..game
        })
    }
}
