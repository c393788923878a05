//! Hex in SGF, as HexGui, Benzene, HexWorld, PlayHex and Little Golem write it.

mod header;
mod syntax;

use foregone_core::rules::{Error, Notation, Record, Result, SavedGame, Side, Turn, text};

use super::{
    bitboard::Bitboard,
    rules::{BLACK, WHITE},
    sheet::ScoreSheet,
    spelling::{SIDES, read_side},
};
use header::Header;
use syntax::{Property, Tree};

/// The size of a board that states none.
const USUAL_SIDE: usize = 11;

/// Whether a file is meant to be SGF, even if it is broken: it has the start of a game, or a move.
pub fn is_meant(file: &str) -> bool {
    Tree::first(file).is_some()
        || [";B[", ";W[", "SZ["]
            .iter()
            .any(|property| file.contains(property))
}

/// The games of a file. A fault of syntax hides where its game ends, so that game is the last.
pub fn games(file: &str) -> impl Iterator<Item = SavedGame<'_>> {
    let mut next = Some(Tree::first(file).unwrap_or_else(|| Tree::whole(file)));
    std::iter::from_fn(move || {
        let tree = next?;
        let (header, following) = Header::read(tree);
        next = following.ok().flatten();
        let mut game = SavedGame::new(tree.line, move || read(tree)).titled(&header.title());
        game.is_foreign = header.check_game().is_err();
        Some(game)
    })
}

fn read(tree: Tree) -> Result<Record> {
    let (header, following) = Header::read(tree);
    // Another game's syntax may differ, and then it is the game that is the cause.
    header.check_game()?;
    following?;
    let mut reader = Reader::new(&header)?;
    tree.main_line(|property| {
        reader
            .take(property)
            .map_err(|error| tree.blame(property, error))
    })?;
    let end = reader.sheet.game().show(&reader.sheet.position());
    Ok(reader.record.ending_at(end))
}

/// A cell's row and column, from `c2` or `cb`.
fn square(word: &str) -> Option<(usize, usize)> {
    let place = |letter: u8| usize::from(letter.to_ascii_lowercase() - b'a');
    match *word.as_bytes() {
        [column, row] if column.is_ascii_alphabetic() && row.is_ascii_alphabetic() => {
            Some((place(row), place(column)))
        }
        _ => text::read_square(word)
            .filter(|(_, rest)| rest.is_empty())
            .map(|(square, _)| square),
    }
}

/// A board of `SZ[side]` or `SZ[columns:rows]`.
fn board(size: &str) -> Result<ScoreSheet> {
    let (columns, rows) = size.split_once(':').unwrap_or((size, size));
    match (rows.trim().parse(), columns.trim().parse()) {
        (Ok(rows), Ok(columns)) => ScoreSheet::new(rows, columns),
        _ => Err(Error::Input("a size is a number, or columns:rows".into())),
    }
}

/// Follows a game's main line, one property at a time.
struct Reader {
    sheet: ScoreSheet,
    record: Record,
    /// `W` stands for Black, and `B` for White.
    is_reversed: bool,
    /// A `swap-pieces` that no move follows means `swap-sides`.
    swaps_sides: bool,
    has_size: bool,
    /// The last node that had a move.
    moved_in: usize,
}

impl Reader {
    fn new(header: &Header) -> Result<Reader> {
        let sheet = match header.get("SZ") {
            Some(size) => board(size.value).map_err(|error| header.tree.blame(size, error))?,
            None => ScoreSheet::new(USUAL_SIDE, USUAL_SIDE)?,
        };
        Ok(Reader {
            sheet,
            record: Record::default(),
            is_reversed: header.is_reversed(),
            swaps_sides: header.swaps_sides(),
            has_size: false,
            moved_in: 0,
        })
    }

    fn take(&mut self, property: Property) -> Result<()> {
        let Property {
            node, name, value, ..
        } = property;
        match name {
            "SZ" => {
                if self.has_size {
                    return Err(Error::Input("the size is given twice".into()));
                }
                self.has_size = true;
                Ok(())
            }
            "B" | "W" => {
                if self.moved_in == node {
                    return Err(Error::Input(
                        "a node may have only one move; is a ';' missing?".into(),
                    ));
                }
                self.moved_in = node;
                let written = if name == "B" { BLACK } else { WHITE };
                self.play(SIDES[self.side_meant(written)], value)
            }
            "AB" => self.set(value, Some(self.side_meant(BLACK))),
            "AW" => self.set(value, Some(self.side_meant(WHITE))),
            "AE" => self.set(value, None),
            "PL" => self.give_turn(SIDES[self.side_meant(read_side(value)?)]),
            _ => Ok(()),
        }
    }

    /// The side that the file means by the colour that it writes.
    fn side_meant(&self, written: Side) -> Side {
        if self.is_reversed { !written } else { written }
    }

    /// `PL` is no move, so it says nothing of what kind a swap before it was.
    fn give_turn(&mut self, player: &str) -> Result<()> {
        // Any set-up settles the swap.
        self.sheet.set(Bitboard::EMPTY, None);
        self.sheet = self.sheet.for_player(player)?;
        Ok(())
    }

    fn play(&mut self, player: &'static str, word: &str) -> Result<()> {
        let before = self.sheet.for_player(player)?;
        let name = match square(word) {
            Some((row, column)) => text::square(row, column),
            None if word.is_empty() => "pass".into(),
            None => word.to_ascii_lowercase(),
        };
        // Giving up is not a move, and a player may do it out of turn.
        if name == "resign" || name == "forfeit" {
            return Ok(());
        }
        let may_swap_sides = name == "swap-pieces" && self.swaps_sides;
        // Only a square board can be mirrored, so on any other there is no doubt about what was
        // meant.
        let is_square = before.game().rows() == before.game().columns();
        let meant = if may_swap_sides && !is_square {
            "swap-sides"
        } else {
            &name
        };
        self.sheet = before.after(meant)?;
        if may_swap_sides {
            self.sheet = self.sheet.for_player(player)?;
        }
        self.record.push(Turn::new(
            before.game().show(&before.position()),
            player,
            name,
        ))
    }

    /// Sets a cell, or the rectangle between two.
    fn set(&mut self, cells: &str, side: Option<Side>) -> Result<()> {
        if cells.is_empty() {
            return Ok(());
        }
        let rows = self.sheet.game().rows();
        let columns = self.sheet.game().columns();
        let corner = |word: &str| {
            square(word.trim())
                .filter(|&(row, column)| row < rows && column < columns)
                .ok_or_else(|| {
                    Error::Input(format!(
                        "it is not a cell of the board, a1 to {}",
                        text::square(rows - 1, columns - 1)
                    ))
                })
        };
        let (first, last) = cells.split_once(':').unwrap_or((cells, cells));
        let (first_row, first_column) = corner(first)?;
        let (last_row, last_column) = corner(last)?;
        let span = |a: usize, b: usize| a.min(b)..=a.max(b);
        let mut rectangle = Bitboard::EMPTY;
        for row in span(first_row, last_row) {
            for column in span(first_column, last_column) {
                rectangle = rectangle.with(row * columns + column);
            }
        }
        self.sheet.set(rectangle, side);
        Ok(())
    }
}
