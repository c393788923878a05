//! Makes a board of the tiles that were typed, and finds its size where the game's name has none.

use foregone_core::{
    kit::pasted::words::split_before,
    rules::{Error, Notation, Result, text},
};

use super::{
    grid::{Grid, MAX_CELLS},
    rules::{Position, Slide},
    scanner::{MOST_WORDS, TileWords, is_gap, lines_of, tile, words_of},
};

/// A message lists no more tiles than this.
const MOST_NAMED: usize = 8;

/// The size that the first line states, as `N`, `ROWS COLUMNS` or `ROWSxCOLUMNS`.
///
/// Numbers alone could be the first tiles. They are a size if a whole board of that size follows,
/// or if they are too few for a row.
fn size_line(lines: &[&str]) -> Option<Grid> {
    let (line, below) = lines.split_first()?;
    let side = |number: &str| {
        number
            .parse()
            .ok()
            .filter(|side| (2..=MAX_CELLS).contains(side))
    };
    let (rows, columns) = match words_of(line).take(4).collect::<Vec<_>>()[..] {
        [size] => size.split_once(['x', 'X', '×']).unwrap_or((size, size)),
        [rows, columns] | [rows, "x" | "X" | "×", columns] => (rows, columns),
        _ => return None,
    };
    let grid = Grid {
        rows: side(rows)?,
        columns: side(columns)?,
    };
    let typed = TileWords::of(below, MOST_WORDS);
    let tiles: Vec<_> = typed.words.iter().map_while(|word| tile(word)).collect();
    let is_whole = tiles.len() >= grid.cells()
        && tiles.iter().all(|&tile| tile < grid.cells())
        && (0..grid.cells()).all(|tile| tiles[..grid.cells()].contains(&tile));
    let is_shorter = match TileWords::of(lines, MOST_WORDS).breaks[..] {
        [first, second, ..] => first < second - first,
        _ => false,
    };
    (is_whole || is_shorter).then_some(grid)
}

/// The size of the set-up that `position` starts with: the one that it states, that of its rows, or
/// else a square.
///
/// Moves may follow, so the greatest tile tells more than the count. A faulty set-up gets the size
/// that it is nearest to, so that the fault can be named.
pub fn size_shown(position: &str) -> Option<(usize, usize)> {
    let lines = lines_of(position);
    if let Some(grid) = size_line(&lines) {
        return Some((grid.rows, grid.columns));
    }
    let typed = TileWords::of(&lines, MOST_WORDS);
    let tiles: Vec<_> = typed.words.iter().map_while(|word| tile(word)).collect();
    let cells = tiles
        .iter()
        .max()
        .map(|greatest| greatest.saturating_add(1))
        .filter(|&cells| cells <= tiles.len() + 2);
    let in_rows =
        |(cells, width): (usize, usize)| (cells % width == 0).then_some((cells / width, width));
    let square = |cells: usize| {
        Some((cells.isqrt(), cells.isqrt())).filter(|(side, _)| side * side == cells)
    };
    let guesses = [
        cells.zip(typed.width()).and_then(in_rows),
        cells.and_then(square),
        typed.width().map(|width| (typed.breaks.len() + 1, width)),
        square(typed.words.len()),
    ];
    guesses
        .into_iter()
        .flatten()
        .find(|&(rows, columns)| rows > 1 && columns > 1)
}

/// The error for the first word that is no tile of any board, if there is one.
pub fn stray_word(position: &str) -> Option<Error> {
    let word = TileWords::of(&lines_of(position), MAX_CELLS)
        .words
        .into_iter()
        .find(|word| tile(word).is_none())?;
    Some(Error::Input(format!(
        "{} is not a tile: a board is whole numbers, with 0 for the blank",
        text::quote(word)
    )))
}

/// Says of some tiles, if there are any, that they are missing or repeated.
fn complaint(tiles: Vec<usize>, fault: &str) -> Option<String> {
    let name = |&tile: &usize| {
        if tile == 0 {
            "0 (the blank)".into()
        } else {
            tile.to_string()
        }
    };
    let mut names: Vec<_> = tiles.iter().take(MOST_NAMED).map(name).collect();
    if tiles.len() > MOST_NAMED {
        names.push(format!("{} more", tiles.len() - MOST_NAMED));
    }
    Some(match names.split_last()? {
        (only, []) => format!("tile {only} is {fault}"),
        (last, others) => format!("tiles {} and {last} are {fault}", others.join(", ")),
    })
}

impl Slide {
    /// Reads the board that `position` starts with, and returns it with the rest.
    pub(super) fn read_board<'a>(&self, position: &'a str) -> Result<(Position, &'a str)> {
        let lines = lines_of(position);
        let Some(stated) = size_line(&lines) else {
            return self.read_tiles(position, &lines);
        };
        let Grid { rows, columns } = stated;
        if stated != self.grid {
            let name = self.full_name();
            return Err(Error::Input(format!(
                "the set-up's first line says {rows}x{columns}, but the game is {name}"
            )));
        }
        let is_legal = |(at, rest): (Position, &str)| {
            text::moves(rest)
                .next()
                .is_some_and(|word| self.read_move(&at, word).is_ok())
        };
        if self.read_tiles(position, &lines).is_ok_and(is_legal) {
            return Err(Error::Input(format!(
                "the set-up's first line may be its size, or its first tiles; write a size as \
                 {rows}x{columns}, or \
                 else put the tiles on one line"
            )));
        }
        self.read_tiles(position, &lines[1..])
    }

    /// Reads the board that these lines of `position` start with.
    fn read_tiles<'a>(&self, position: &'a str, lines: &[&'a str]) -> Result<(Position, &'a str)> {
        let columns = self.grid.columns;
        let cells = self.grid.cells();
        let typed = TileWords::of(lines, cells);
        let mut tiles = Vec::new();
        let mut counts = vec![0; cells];
        let mut faults = Vec::new();
        for word in &typed.words {
            match tile(word) {
                Some(tile) if tile < cells => {
                    tiles.push(tile as u8);
                    counts[tile] += 1;
                }
                _ if faults.is_empty() => faults.push(format!(
                    "there is no tile {}: the tiles are 1 to {}, and 0 is the blank",
                    text::quote(word),
                    cells - 1
                )),
                _ => {}
            }
        }
        let repeated = (0..cells).filter(|&tile| counts[tile] > 1).collect();
        let missing = (0..cells).filter(|&tile| counts[tile] == 0).collect();
        faults.extend(complaint(repeated, "repeated"));
        faults.extend(complaint(missing, "missing"));
        // Rows of another length are another puzzle, whose answer would differ.
        let row_starts = (columns..typed.words.len()).step_by(columns);
        if typed.width().is_some() && !row_starts.eq(typed.breaks.iter().copied()) {
            faults.push(format!(
                "each row must have {columns} cells, since a size is rows x columns"
            ));
        }
        if !faults.is_empty() {
            return Err(Error::Input(format!(
                "in a set-up of {}, {}",
                self.full_name(),
                faults.join("; ")
            )));
        }
        let rest = typed.next.map_or("", |word| split_before(position, word).1);
        // A last move with a full stop or a bracket after it would be taken for a move number.
        Ok((
            self.arranged(tiles),
            rest.trim_end_matches(|c| is_gap(c) || c == '.'),
        ))
    }
}
