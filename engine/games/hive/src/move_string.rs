//! Moves as the Universal Hive Protocol writes them: a piece, and where it goes beside or on top of
//! another.

use foregone_core::rules::{Error, Result, text};

use super::{
    board::{Board, Cell, Move},
    pieces::{PIECES, Piece, Pieces, SIDES, WHITE},
    variants::QUEEN_FIRST,
};

/// What goes before and after a piece's name to name its neighbour in each direction.
pub(super) const MARKS: [[&str; 2]; 6] = [
    ["", "-"],
    ["", "\\"],
    ["/", ""],
    ["-", ""],
    ["\\", ""],
    ["", "/"],
];

fn illegal<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::Input(cause.into()))
}

/// How closely moves keep to the protocol.
pub(super) enum Spelling {
    /// Like pieces come into play in the order of their numbers, and a move onto a stack names its
    /// top, with no mark.
    Protocol,
    /// As people and other programs write a game: like pieces come in any order, and any name of a
    /// cell will do. It holds the piece that each name stands for.
    Free([Piece; PIECES]),
}

impl Spelling {
    /// Free spelling, before any move has been read.
    pub fn free() -> Spelling {
        let mut pieces = [Piece::queen(WHITE); PIECES];
        for piece in Pieces::ALL {
            pieces[piece.index()] = piece;
        }
        Spelling::Free(pieces)
    }

    /// The piece that a typed name stands for.
    fn meaning(&self, name: Piece) -> Piece {
        match self {
            Spelling::Protocol => name,
            Spelling::Free(pieces) => pieces[name.index()],
        }
    }

    /// Lets the name of a piece in the hand stand for the next of its kind to come into play.
    fn take_from_hand(&mut self, name: Piece, board: &Board) {
        let Spelling::Free(pieces) = self else { return };
        let alike = Pieces::of_kind(name.kind());
        let in_hand = alike.filter(|other| !board.placed.has(pieces[other.index()]));
        let next = in_hand.min_by_key(|other| pieces[other.index()].index());
        if let Some(next) = next.filter(|_| !board.placed.has(pieces[name.index()])) {
            pieces.swap(name.index(), next.index());
        }
    }
}

impl Board {
    /// An empty cell's name, by a piece that touches it.
    pub(super) fn name_beside(&self, cell: Cell, piece: Piece) -> Option<String> {
        let way = self
            .cell(piece)
            .neighbours()
            .iter()
            .position(|&neighbour| neighbour == cell)?;
        Some(format!("{}{piece}{}", MARKS[way][0], MARKS[way][1]))
    }

    /// A cell's name, which does not depend on a piece that is `leaving`. On an empty board it has
    /// none.
    pub(super) fn cell_name(&self, cell: Cell, leaving: Option<Piece>) -> Option<String> {
        if let Some(top) = self.top(cell) {
            return Some(top.to_string());
        }
        let uncovered = leaving.and_then(|above| {
            let level = self.level(above).checked_sub(1)?;
            self.piece_at(self.covered, self.cell(above), level)
        });
        self.tops()
            .filter(|&piece| Some(piece) != leaving)
            .chain(uncovered)
            .find_map(|piece| self.name_beside(cell, piece))
    }

    pub(super) fn show_move(&self, mv: Move) -> String {
        let Some(piece) = mv.piece else {
            return "pass".into();
        };
        let as_typed = mv.beside.and_then(|beside| self.name_beside(mv.to, beside));
        let place = as_typed.or_else(|| self.cell_name(mv.to, Some(piece)));
        place.map_or(piece.to_string(), |place| format!("{piece} {place}"))
    }

    fn read_piece(&self, name: &str) -> Result<Piece> {
        let Some(piece) = Piece::read(name) else {
            return illegal(format!(
                "{} is not a piece, such as wQ or bA2",
                text::quote(name)
            ));
        };
        let alike = self.set & Pieces::of_kind(piece.kind());
        if !self.set.has(piece) {
            return illegal(format!("{piece} is not one of this game's pieces"));
        }
        if name.len() == 2 && alike.len() > 1 {
            return illegal(format!("{name} needs its number, as in {piece}"));
        }
        Ok(piece)
    }

    /// The cell that a word such as `-wQ` names, and the piece that it is beside, if the cell is
    /// empty.
    pub(super) fn read_cell(
        &self,
        word: &str,
        spelling: &Spelling,
    ) -> Result<(Cell, Option<Piece>)> {
        let marked = |[before, after]: &[&str; 2]| word.strip_prefix(before)?.strip_suffix(after);
        let found = MARKS
            .iter()
            .enumerate()
            .find_map(|(way, marks)| Some((way, marked(marks)?)));
        let name = self.read_piece(found.map_or(word, |(_, name)| name))?;
        let piece = spelling.meaning(name);
        if !self.placed.has(piece) {
            return illegal(format!("{name} is not in play"));
        }
        let cell = found.map_or(self.cell(piece), |(way, _)| {
            self.cell(piece).neighbours()[way]
        });
        match self.top(cell) {
            None => Ok((cell, Some(piece))),
            Some(top) if top == piece || matches!(spelling, Spelling::Free(_)) => Ok((cell, None)),
            Some(_) if found.is_none() => illegal(format!("{name} is covered already")),
            Some(top) => illegal(format!(
                "{top} is on that cell; a move onto a piece names it with no mark"
            )),
        }
    }

    /// Reads a legal move of an unfinished game.
    pub(super) fn read_move(&self, typed: &str, spelling: &mut Spelling) -> Result<Move> {
        let (name, place) = match typed.split_whitespace().collect::<Vec<_>>()[..] {
            [word] if word.eq_ignore_ascii_case("pass") => {
                let must_pass = self.moves().contains(&Move::PASS);
                return if must_pass {
                    Ok(Move::PASS)
                } else {
                    illegal("a player who has a move may not pass")
                };
            }
            [name] => (self.read_piece(name)?, None),
            [name, place] => (self.read_piece(name)?, Some(place)),
            _ => return illegal("a move is a piece and its place, as in wA1 bQ-, or pass"),
        };
        let (to, beside) = match place {
            Some(place) => self.read_cell(place, spelling)?,
            None if self.placed.is_empty() => (Cell::ORIGIN, None),
            None => return illegal(format!("it does not say where {name} goes")),
        };
        spelling.take_from_hand(name, self);
        let piece = spelling.meaning(name);
        let mv = Move {
            piece: Some(piece),
            to,
            beside,
        };
        if self.moves().contains(&mv) {
            Ok(mv)
        } else {
            illegal(self.objection(piece, name))
        }
    }

    /// Why a move of this piece, which was typed as `name`, is illegal.
    fn objection(&self, piece: Piece, name: Piece) -> String {
        if self.placed.has(piece) {
            self.objection_to_moving(piece, name)
        } else {
            self.objection_to_placing(piece, name)
        }
    }

    fn objection_to_placing(&self, piece: Piece, name: Piece) -> String {
        let alike = self.hand(self.mover()) & Pieces::of_kind(piece.kind());
        let next = alike.first().unwrap_or(piece);
        if piece.side() != self.mover() {
            format!("it is {}'s turn", SIDES[self.mover()])
        } else if next != piece {
            format!("{next} comes into play before {name}")
        } else if self.placeable().has(piece) {
            "a piece is placed on an empty cell that touches its own side and not the other".into()
        } else if piece == Piece::queen(self.mover()) {
            format!("the queen may not be placed first, but hive+{QUEEN_FIRST} allows it")
        } else {
            "the queen must be placed by the fourth turn".into()
        }
    }

    fn objection_to_moving(&self, piece: Piece, name: Piece) -> String {
        let mover = SIDES[self.mover()];
        let queen = Piece::queen(self.mover());
        let is_own = piece.side() == self.mover();
        if !is_own && !self.has_pillbug() {
            format!("it is {mover}'s turn")
        } else if !self.placed.has(queen) {
            format!("nothing may be moved before {queen} is placed")
        } else if self.covered.has(piece) {
            format!("{name} is covered")
        } else if self.resting.has(piece) {
            format!("{name} has just been moved, so it rests for a turn")
        } else if self.pinned().has(piece) {
            format!("moving {name} would split the hive")
        } else if is_own {
            format!("the {} cannot get there", piece.bug().name())
        } else {
            format!("it is {mover}'s turn, and no pillbug can throw {name} there")
        }
    }
}
