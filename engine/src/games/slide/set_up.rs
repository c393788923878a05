//! Reads a board as people type it: tiles row by row, with or without marks between the rows.

use super::{
    grid::{Grid, MAX_CELLS},
    rules::{Position, Slide},
};
use crate::rules::{Error, Result, text};

const BLANKS: [&str; 6] = ["_", ".", "-", "*", "x", "X"];
/// A message lists no more tiles than this.
const MOST_NAMED: usize = 8;

fn ends_row(c: char) -> bool {
    matches!(c, '/' | '|' | '\n' | '\r' | ']' | ')' | '}')
}

fn is_gap(c: char) -> bool {
    c.is_whitespace() || ends_row(c) || matches!(c, ',' | ';' | '[' | '(' | '{' | '"' | '\u{feff}')
}

/// The tiles at the start of a text.
#[derive(Default)]
struct Typed<'a> {
    words: Vec<&'a str>,
    /// How many words come before each mark of a new row.
    breaks: Vec<usize>,
    rest: &'a str,
}

impl<'a> Typed<'a> {
    /// Takes up to `most` words, each of at most `longest` characters.
    fn split(mut rest: &'a str, most: usize, longest: usize) -> Typed<'a> {
        let mut typed = Typed::default();
        loop {
            let (gap, after) = rest.split_at(rest.find(|c| !is_gap(c)).unwrap_or(rest.len()));
            if after.is_empty() || typed.words.len() == most {
                return Typed { rest: after, ..typed };
            }
            typed.breaks.extend((gap.contains(ends_row) && !typed.words.is_empty()).then_some(typed.words.len()));
            let end = after.char_indices().enumerate().find(|&(count, (_, c))| count == longest || is_gap(c));
            let (word, after) = after.split_at(end.map_or(after.len(), |(_, (place, _))| place));
            typed.words.push(word);
            rest = after;
        }
    }

    /// A small board may be one word with a character for each tile: `867254301`, or `867/254/301`.
    fn of(position: &'a str, most: usize) -> Typed<'a> {
        let first = text::first_word(position).0;
        let length = first.chars().filter(|&c| c != '/').count();
        let is_tile = |c: char| c == '/' || tile(c.encode_utf8(&mut [0; 4])).is_some();
        match (4..=10).contains(&length) && length <= most && first.chars().all(is_tile) {
            true => Typed::split(position, length, 1),
            false => Typed::split(position, most, usize::MAX),
        }
    }

    /// The length of the first row, unless rows are not marked or every tile has a line to itself.
    fn width(&self) -> Option<usize> {
        self.breaks.first().copied().filter(|_| self.breaks.len() + 1 < self.words.len())
    }
}

fn tile(word: &str) -> Option<usize> {
    match word.bytes().all(|byte| byte.is_ascii_digit()) {
        true => Some(word.parse().unwrap_or(usize::MAX)),
        false => BLANKS.contains(&word).then_some(0),
    }
}

/// The size of the set-up that `position` starts with: that of its rows if they are marked, and else a square.
///
/// Moves may follow, so the greatest tile tells more than the count. A faulty set-up gets the size that it is nearest
/// to, so that the fault can be named.
pub fn size_shown(position: &str) -> Option<(usize, usize)> {
    let typed = Typed::of(position, 4 * MAX_CELLS);
    let tiles: Vec<_> = typed.words.iter().map_while(|word| tile(word)).collect();
    let cells = tiles.iter().max().map(|greatest| greatest.saturating_add(1)).filter(|&cells| cells <= tiles.len() + 2);
    let in_rows = |(cells, width): (usize, usize)| (cells % width == 0).then_some((cells / width, width));
    let square = |cells: usize| Some((cells.isqrt(), cells.isqrt())).filter(|(side, _)| side * side == cells);
    let guesses = [
        cells.zip(typed.width()).and_then(in_rows),
        cells.and_then(square),
        typed.width().map(|width| (typed.breaks.len() + 1, width)),
        square(typed.words.len()),
    ];
    guesses.into_iter().flatten().find(|&(rows, columns)| rows > 1 && columns > 1)
}

/// The error for the first word that is no tile of any board, if there is one.
pub fn stray_word(position: &str) -> Option<Error> {
    let word = Typed::of(position, MAX_CELLS).words.into_iter().find(|word| tile(word).is_none())?;
    Some(Error::Input(format!("{} is not a tile: a board is whole numbers, with 0 for the blank", text::quote(word))))
}

/// Says of some tiles, if there are any, that they are missing or repeated.
fn complaint(tiles: Vec<usize>, fault: &str) -> Option<String> {
    let name = |&tile: &usize| if tile == 0 { "0 (the blank)".into() } else { tile.to_string() };
    let mut names: Vec<_> = tiles.iter().take(MOST_NAMED).map(name).collect();
    names.extend((tiles.len() > MOST_NAMED).then(|| format!("{} more", tiles.len() - MOST_NAMED)));
    Some(match names.split_last()? {
        (only, []) => format!("tile {only} is {fault}"),
        (last, others) => format!("tiles {} and {last} are {fault}", others.join(", ")),
    })
}

impl Slide {
    /// Reads the board that `position` starts with, and returns it with the rest.
    pub(super) fn read_board<'a>(&self, position: &'a str) -> Result<(Position, &'a str)> {
        let (Grid { columns, .. }, cells) = (self.grid, self.grid.cells());
        let (typed, name) = (Typed::of(position, cells), self.full_name());
        let (mut tiles, mut counts, mut faults) = (Vec::new(), vec![0; cells], Vec::new());
        for word in &typed.words {
            let unknown = || {
                format!("there is no tile {}: the tiles are 1 to {}, and 0 is the blank", text::quote(word), cells - 1)
            };
            match tile(word) {
                Some(tile) if tile < cells => {
                    tiles.push(tile as u8);
                    counts[tile] += 1;
                }
                _ if faults.is_empty() => faults.push(unknown()),
                _ => {}
            }
        }
        faults.extend(complaint((0..cells).filter(|&tile| counts[tile] > 1).collect(), "repeated"));
        faults.extend(complaint((0..cells).filter(|&tile| counts[tile] == 0).collect(), "missing"));
        // Rows of another length are another puzzle, whose answer would differ.
        if typed.width().is_some() && !typed.breaks.iter().copied().eq((columns..typed.words.len()).step_by(columns)) {
            faults.push(format!("each row must have {columns} cells, since a size is rows x columns"));
        }
        match faults.is_empty() {
            // A last move with a full stop or a bracket after it would be taken for a move number.
            true => Ok((self.arranged(tiles), typed.rest.trim_end_matches(|c| is_gap(c) || c == '.'))),
            false => Err(Error::Input(format!("in a set-up of {name}, {}", faults.join("; ")))),
        }
    }
}
