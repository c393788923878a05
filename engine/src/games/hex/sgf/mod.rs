//! Hex in SGF, as HexGui, Benzene and Little Golem write it.
//!
//! Little Golem names no game, writes a cell as two letters, and calls the first player `W`. That player joins the
//! rows, and so is Black here.

mod syntax;

use syntax::{Property, fault, main_line};

use super::{
    notation::{SIDES, read_side},
    rules::{BLACK, WHITE},
    sheet::Sheet,
};
use crate::rules::{Error, Notation, Record, Result, Turn, text};

/// The size of a board that states none.
const USUAL_SIDE: usize = 11;
const HEX: &str = "11";
/// The properties that bear on the position.
const NAMES: [&str; 10] = ["AB", "AE", "AP", "AW", "B", "GM", "PL", "SO", "SZ", "W"];

/// Reads a saved game. No other text for a position has a `(` or a `[`.
pub fn read(file: &str) -> Option<Result<Record>> {
    file.contains(['(', '[']).then(|| {
        let mut reader = Reader::new(file)?;
        each_property(file, |name, property| reader.take(name, property))?;
        Ok(reader.record.ending_at(reader.sheet.game().show(&reader.sheet.position())))
    })
}

/// Gives the properties that matter by their names in [`NAMES`], and adds the place to any complaint about one.
fn each_property<'a>(file: &'a str, mut each: impl FnMut(&str, Property<'a>) -> Result<()>) -> Result<()> {
    main_line(file, |property| {
        // Old files spell names out, as in AddBlack, and only the capitals count.
        let capitals = || property.name.bytes().filter(u8::is_ascii_uppercase);
        let whole = NAMES.into_iter().find(|name| name.eq_ignore_ascii_case(property.name));
        let spelt = || NAMES.into_iter().find(|name| property.name.len() > 2 && capitals().eq(name.bytes()));
        let Some(name) = whole.or_else(spelt) else { return Ok(()) };
        each(name, property).map_err(|error| match error {
            Error::Input(cause) => {
                fault(file, property.offset, format!("{name} {}: {cause}", text::quote(property.value)))
            }
            other => other,
        })
    })
}

/// A cell's row and column, from `c2` or `cb`.
fn square(word: &str) -> Option<(usize, usize)> {
    let place = |letter: u8| usize::from(letter.to_ascii_lowercase() - b'a');
    match *word.as_bytes() {
        [column, row] if column.is_ascii_alphabetic() && row.is_ascii_alphabetic() => Some((place(row), place(column))),
        _ => text::read_square(word).filter(|(_, rest)| rest.is_empty()).map(|(square, _)| square),
    }
}

/// A board of `SZ[side]` or `SZ[columns:rows]`.
fn board(size: &str) -> Result<Sheet> {
    let (columns, rows) = size.split_once(':').unwrap_or((size, size));
    match (rows.trim().parse(), columns.trim().parse()) {
        (Ok(rows), Ok(columns)) => Sheet::new(rows, columns),
        _ => Err(Error::Input("a size is a number, or columns:rows".into())),
    }
}

struct Reader {
    sheet: Sheet,
    record: Record,
    /// `W` stands for Black, and `B` for White.
    is_reversed: bool,
    /// A `swap-pieces` that no move follows means `swap-sides`.
    swaps_sides: bool,
    /// The last node that had a move.
    moved_in: usize,
}

impl Reader {
    /// Learns the board and the dialect, which a file may state after its first stones.
    fn new(file: &str) -> Result<Reader> {
        let (mut sheet, mut first_move) = (None, None);
        let (mut names_game, mut names_little_golem, mut swaps_sides) = (false, false, false);
        each_property(file, |name, Property { value, .. }| {
            match name {
                "GM" if value != HEX => return Err(Error::Input(format!("the game is not Hex, which is GM[{HEX}]"))),
                "GM" => names_game = true,
                "SZ" if sheet.is_some() => return Err(Error::Input("the size is given twice".into())),
                "SZ" => sheet = Some(board(value)?),
                "SO" => names_little_golem = value.to_ascii_lowercase().contains("littlegolem"),
                "AP" => {
                    let program = value.to_ascii_lowercase();
                    let minor = program.strip_prefix("hexgui:0.").and_then(|rest| rest.split('.').next()?.parse().ok());
                    swaps_sides = minor.is_some_and(|minor: u32| minor < 10);
                }
                "B" | "W" => _ = first_move.get_or_insert((name == "W", value)),
                _ => {}
            }
            Ok(())
        })?;
        let is_pair = |word: &str| word.len() == 2 && word.bytes().all(|byte| byte.is_ascii_alphabetic());
        let is_reversed =
            first_move.is_some_and(|(is_white, word)| is_white && is_pair(word)) && (names_little_golem || !names_game);
        let sheet = sheet.map_or_else(|| Sheet::new(USUAL_SIDE, USUAL_SIDE), Ok)?;
        Ok(Reader { sheet, record: Record::default(), is_reversed, swaps_sides, moved_in: 0 })
    }

    fn take(&mut self, name: &str, Property { node, value, .. }: Property) -> Result<()> {
        let flip = usize::from(self.is_reversed);
        match name {
            "B" | "W" if std::mem::replace(&mut self.moved_in, node) == node => {
                Err(Error::Input("a node may have only one move; is a ';' missing?".into()))
            }
            "B" => self.play(SIDES[BLACK ^ flip], value),
            "W" => self.play(SIDES[WHITE ^ flip], value),
            "AB" => self.set(value, Some(BLACK ^ flip)),
            "AW" => self.set(value, Some(WHITE ^ flip)),
            "AE" => self.set(value, None),
            "PL" => self.sheet.for_player(SIDES[read_side(value)? ^ flip]).map(|sheet| self.sheet = sheet),
            _ => Ok(()),
        }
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
        self.sheet = before.after(&name)?;
        if name == "swap-pieces" && self.swaps_sides {
            self.sheet = self.sheet.for_player(player)?;
        }
        self.record.push(Turn::new(before.game().show(&before.position()), player, name))
    }

    /// Sets a cell, or the rectangle between two.
    fn set(&mut self, cells: &str, side: Option<usize>) -> Result<()> {
        if cells.is_empty() {
            return Ok(());
        }
        let (rows, columns) = (self.sheet.game().rows(), self.sheet.game().columns());
        let corner = |word: &str| {
            square(word.trim()).filter(|&(row, column)| row < rows && column < columns).ok_or_else(|| {
                Error::Input(format!("it is not a cell of the board, a1 to {}", text::square(rows - 1, columns - 1)))
            })
        };
        let (first, last) = cells.split_once(':').unwrap_or((cells, cells));
        let (first, last) = (corner(first)?, corner(last)?);
        let span = |a: usize, b: usize| a.min(b)..=a.max(b);
        let row = |row: usize| span(first.1, last.1).map(move |column| row * columns + column);
        self.sheet.set(span(first.0, last.0).flat_map(row).collect(), side);
        Ok(())
    }
}
