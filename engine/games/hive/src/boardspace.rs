//! Hive in the SGF of Boardspace, which logs what each player did: `;P1[4 dropb bA1 O 13 wS1-];P1[5
//! done]`.
//!
//! A piece may be picked up and dropped several times, and the last drop before `done` is the move.
//! A drop gives a column and a row, and then the cell's usual name, or a dot where the piece goes
//! on top of another.

use foregone_core::rules::{Error, Result, text};

use super::{
    move_string::MARKS,
    pgn::{Saved, several_games},
    pieces::{PIECES, Piece, Pieces},
};

/// Hive's number among the games of SGF.
const HIVE: &str = "27";
/// The columns and rows to each neighbour on Boardspace's grid, in the order of [`MARKS`].
const STEPS: [Point; 6] = [[1, 0], [0, -1], [-1, -1], [-1, 0], [0, 1], [1, 1]];

/// A column and a row of Boardspace's grid.
type Point = [i32; 2];

/// What a player has done in a turn that is not yet confirmed.
enum Action {
    Drop {
        piece: Piece,
        to: Point,
        place: String,
    },
    Pass,
    /// Resigning, or offering or answering a draw. It is confirmed as a move is.
    NoMove,
}

/// One game, as far as it has been read.
#[derive(Default)]
struct Log<'a> {
    saved: Saved,
    name: &'a str,
    is_hive: bool,
    /// Where each piece in play stands.
    points: [Option<Point>; PIECES],
    /// The colour of the last player to act, as `w` or `b`.
    colour: &'static str,
    pending: Option<Action>,
}

/// Where the first game starts. Text around games is allowed, as in a mail.
pub fn first_game(text: &str) -> Option<usize> {
    let mut opens = text.match_indices('(').map(|(offset, _)| offset);
    opens.find(|&offset| text[offset + 1..].trim_start().starts_with(';'))
}

/// Reads a file with one game. Boardspace's archives have some twice in a file, with the same name
/// and moves.
pub fn read(file: &str) -> Result<Saved> {
    let mut first: Option<Log> = None;
    let mut offset = 0;
    while let Some(gap) = first_game(&file[offset..]) {
        let mut log = Log::default();
        offset = main_line(file, offset + gap, |name, value| log.take(name, value))?;
        log.confirm();
        if !log.is_hive {
            return Err(Error::Input(format!(
                "this SGF is not Boardspace's Hive, which has GM[{HIVE}]"
            )));
        }
        let is_copy =
            |first: Log| !log.name.is_empty() && log.name == first.name && log.saved == first.saved;
        if !first.is_none_or(is_copy) {
            return Err(several_games());
        }
        first = Some(log);
    }
    if file[offset..].trim_start().starts_with([';', ')']) {
        return Err(fault(
            file,
            offset,
            "a ')' ends the game, but more of it follows",
        ));
    }
    Ok(first.unwrap_or_default().saved)
}

/// An error that names the line on which `offset` lies.
fn fault(file: &str, offset: usize, cause: impl std::fmt::Display) -> Error {
    let before = &file[..offset];
    let line_feeds = before.matches('\n').count();
    let carriage_returns = before.matches('\r').count();
    let line = 1 + line_feeds.max(carriage_returns);
    Error::Input(format!("line {line}: {cause}"))
}

/// Gives the name and value of each property on the main line of the game at `start`, and returns
/// where the game ends. The main line is all that comes before the first `)`.
fn main_line<'a>(
    file: &'a str,
    start: usize,
    mut each: impl FnMut(&str, &'a str) -> Result<()>,
) -> Result<usize> {
    let mut depth = 0usize;
    let mut is_main = true;
    let mut offset = start;
    while let Some(gap) = file[offset..].find(['(', ')', '[', ']']) {
        let name = file[offset..offset + gap]
            .trim_end()
            .rsplit(text::is_separator)
            .next()
            .unwrap_or_default();
        offset += gap;
        match file.as_bytes()[offset] {
            b'(' => depth += 1,
            b')' if depth == 1 => return Ok(offset + 1),
            b')' => {
                depth -= 1;
                is_main = false;
            }
            b'[' => {
                let value = value(&file[offset + 1..])
                    .ok_or_else(|| fault(file, offset, "a '[' is never closed"))?;
                if is_main {
                    let placed =
                        |cause| fault(file, offset, format!("{}: {cause}", text::quote(value)));
                    each(name, value.trim()).map_err(placed)?;
                }
                offset += value.len() + 1;
            }
            _ => return Err(fault(file, offset, "a ']' is out of place")),
        }
        offset += 1;
    }
    Err(fault(file, start, "the file ends before this game's ')'"))
}

/// The text before the first `]` that is not escaped.
fn value(text: &str) -> Option<&str> {
    let is_escaped = |end: usize| {
        let before = text[..end].bytes().rev();
        let backslashes = before.take_while(|&byte| byte == b'\\').count();
        backslashes % 2 == 1
    };
    text.match_indices(']')
        .find(|&(end, _)| !is_escaped(end))
        .map(|(end, _)| &text[..end])
}

/// The GameTypeString for a value of `SU`, such as `hive-plm 2 0 101`.
fn game_type(set_up: &str) -> Result<String> {
    let variant = text::first_word(set_up).0.to_ascii_uppercase();
    match variant
        .strip_prefix("HIVE")
        .map(|letters| letters.trim_start_matches('-'))
    {
        Some("") => Ok("Base".into()),
        Some(letters) if letters.chars().all(|letter| "MLP".contains(letter)) => {
            Ok(format!("Base+{letters}"))
        }
        _ => Err(Error::Input(
            "the game must be hive, or hive- and any of l, m and p".into(),
        )),
    }
}

impl<'a> Log<'a> {
    /// Reads one property of the main line.
    fn take(&mut self, name: &str, value: &'a str) -> Result<()> {
        match name.to_ascii_uppercase().as_str() {
            "GM" if value == HIVE => self.is_hive = true,
            "GM" => {
                return Err(Error::Input(format!(
                    "this is another game's SGF; Hive has GM[{HIVE}]"
                )));
            }
            "GN" => self.name = value,
            "SU" => {
                self.saved.game_type = Some(game_type(value)?);
                self.is_hive = true;
            }
            "P0" => self.act("w", value)?,
            "P1" => self.act("b", value)?,
            "B" | "W" => {
                return Err(Error::Input(
                    "Boardspace's Hive has its moves in P0 and P1".into(),
                ));
            }
            _ => {}
        }
        Ok(())
    }

    /// Follows one entry of a player's log.
    fn act(&mut self, colour: &'static str, entry: &str) -> Result<()> {
        let lower = entry
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .to_ascii_lowercase();
        let words: Vec<_> = lower.split_whitespace().collect();
        let action = match words[..] {
            ["dropb" | "pdropb", piece, column, row, place] => {
                Some(self.read_drop(colour, piece, column, row, place)?)
            }
            [
                "move" | "pmove" | "movedone" | "pmovedone",
                colour,
                piece,
                column,
                row,
                place,
            ] => Some(self.read_drop(colour, piece, column, row, place)?),
            ["pass" | "passdone"] => Some(Action::Pass),
            ["resign" | "offerdraw" | "acceptdraw" | "declinedraw"] => Some(Action::NoMove),
            ["pick" | "pickb" | "drop" | "reset", ..] => None,
            // A player with no move only confirms.
            ["done"] => self
                .pending
                .take_if(|_| self.colour == colour)
                .or(Some(Action::Pass)),
            ["id" | "ranking" | "start" | "playwhite" | "playblack", ..] => return Ok(()),
            // The clock, or a win by it.
            [command, ..] if command.ends_with("time") => return Ok(()),
            _ => {
                return Err(Error::Input(
                    "it is not a step of ordinary play, such as dropb wA1 N 13 bQ-".into(),
                ));
            }
        };
        if self.colour != colour {
            self.confirm();
        }
        self.colour = colour;
        self.pending = action;
        if words[0].ends_with("done") {
            self.confirm();
        }
        Ok(())
    }

    /// Reads the drop of a piece. Old files leave out the colour of a player's own piece, which is
    /// then `colour`.
    fn read_drop(
        &self,
        colour: &str,
        piece: &str,
        column: &str,
        row: &str,
        place: &str,
    ) -> Result<Action> {
        let not_a_piece = || {
            Error::Input(format!(
                "{} is not a piece, such as wQ or bA2",
                text::quote(piece)
            ))
        };
        let piece = Piece::read(piece)
            .or_else(|| Piece::read(&format!("{colour}{piece}")))
            .ok_or_else(not_a_piece)?;
        let to = match (column.as_bytes(), row.parse::<i16>()) {
            (&[letter], Ok(row)) => [i32::from(letter), i32::from(row)],
            _ => {
                return Err(Error::Input(
                    "a cell is a column and a row, such as N 13".into(),
                ));
            }
        };
        Ok(Action::Drop {
            piece,
            to,
            place: place.replace("\\\\", "\\"),
        })
    }

    /// The usual name of a cell: by a piece that stands on it, or else by one beside it.
    fn place_of(&self, [column, row]: Point) -> Option<String> {
        let piece_on =
            |point| { Pieces::ALL }.find(|piece| self.points[piece.index()] == Some(point));
        if let Some(piece) = piece_on([column, row]) {
            return Some(piece.to_string());
        }
        for ([right, up], [before, after]) in STEPS.into_iter().zip(MARKS) {
            if let Some(piece) = piece_on([column - right, row - up]) {
                return Some(format!("{before}{piece}{after}"));
            }
        }
        None
    }

    /// Makes the pending action a move.
    fn confirm(&mut self) {
        match self.pending.take() {
            Some(Action::Drop { piece, to, place }) => {
                let place = if place == "." {
                    self.place_of(to).unwrap_or_default()
                } else {
                    place
                };
                self.saved.moves += &format!("{piece} {place};");
                self.points[piece.index()] = Some(to);
            }
            Some(Action::Pass) => self.saved.moves += "pass;",
            Some(Action::NoMove) | None => {}
        }
    }
}
