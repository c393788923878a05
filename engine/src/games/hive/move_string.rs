//! Moves as the Universal Hive Protocol writes them: a piece, and where it goes beside or on top of another.

use super::{
    board::{Board, Cell, Move},
    pieces::{Bug, Piece, Pieces, SIDES},
};
use crate::rules::{Error, Result, text};

/// What goes before and after a piece's name to name its neighbour in each direction.
const MARKS: [[&str; 2]; 6] = [["", "-"], ["", "\\"], ["/", ""], ["-", ""], ["\\", ""], ["", "/"]];

fn illegal<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::Input(cause.into()))
}

impl Board {
    /// An empty cell's name, by a piece that touches it.
    pub(super) fn name_beside(&self, cell: Cell, piece: Piece) -> Option<String> {
        let way = self.cell(piece).neighbours().iter().position(|&neighbour| neighbour == cell)?;
        Some(format!("{}{piece}{}", MARKS[way][0], MARKS[way][1]))
    }

    /// A cell's name, which does not depend on a piece that is `leaving`. On an empty board it has none.
    pub(super) fn cell_name(&self, cell: Cell, leaving: Option<Piece>) -> Option<String> {
        let uncovered = |piece: Piece| leaving.is_some_and(|above| self.level(above) == self.level(piece) + 1);
        let mut marks = self.tops().filter(|&piece| Some(piece) != leaving).chain(
            self.covered.filter(|&piece| leaving.map(|it| self.cell(it)) == Some(self.cell(piece)) && uncovered(piece)),
        );
        self.top(cell).map(|top| top.to_string()).or_else(|| marks.find_map(|piece| self.name_beside(cell, piece)))
    }

    pub(super) fn show_move(&self, mv: Move) -> String {
        let Some(piece) = mv.piece else { return "pass".into() };
        let as_typed = mv.beside.and_then(|beside| self.name_beside(mv.to, beside));
        let place = as_typed.or_else(|| self.cell_name(mv.to, Some(piece)));
        place.map_or(piece.to_string(), |place| format!("{piece} {place}"))
    }

    fn read_piece(&self, name: &str) -> Result<Piece> {
        let Some(piece) = Piece::read(name) else {
            return illegal(format!("{} is not a piece, such as wQ or bA2", text::quote(name)));
        };
        let alike = self.set & Pieces::of_kind(piece.kind());
        match self.set.has(piece) {
            true if name.len() == 2 && alike.len() > 1 => illegal(format!("{name} needs its number, as in {piece}")),
            true => Ok(piece),
            false => illegal(format!("{piece} is not one of this game's pieces")),
        }
    }

    /// The cell that a word such as `-wQ` names, and the piece that it is beside.
    pub(super) fn read_cell(&self, word: &str) -> Result<(Cell, Option<Piece>)> {
        let marked = |[before, after]: &[&str; 2]| word.strip_prefix(before)?.strip_suffix(after);
        let found = MARKS.iter().enumerate().find_map(|(way, marks)| Some((way, marked(marks)?)));
        let piece = self.read_piece(found.map_or(word, |(_, name)| name))?;
        match found.map(|(way, _)| self.cell(piece).neighbours()[way]) {
            _ if !self.placed.has(piece) => illegal(format!("{piece} is not in play")),
            None if self.covered.has(piece) => illegal(format!("{piece} is covered already")),
            None => Ok((self.cell(piece), None)),
            Some(cell) => match self.top(cell) {
                Some(top) => illegal(format!("{top} is on that cell; a move onto a piece names it with no mark")),
                None => Ok((cell, Some(piece))),
            },
        }
    }

    /// Reads a legal move of an unfinished game.
    pub(super) fn read_move(&self, typed: &str) -> Result<Move> {
        let mv = match text::trim(typed).split_whitespace().collect::<Vec<_>>()[..] {
            [word] if word.eq_ignore_ascii_case("pass") => Move::PASS,
            [name] => match self.read_piece(name)? {
                piece if self.placed.is_empty() => Move::new(piece, Cell::ORIGIN),
                piece => return illegal(format!("it does not say where {piece} goes")),
            },
            [name, place] => {
                let (piece, (to, beside)) = (self.read_piece(name)?, self.read_cell(place)?);
                Move { piece: Some(piece), to, beside }
            }
            _ => return illegal("a move is a piece and its place, as in wA1 bQ-, or pass"),
        };
        if self.moves().contains(&mv) { Ok(mv) } else { illegal(self.objection(mv)) }
    }

    /// Why an illegal move is so.
    fn objection(&self, mv: Move) -> String {
        let Some(piece) = mv.piece else { return "a player who has a move may not pass".into() };
        let (mover, queen) = (SIDES[self.mover()], Piece::queen(self.mover()));
        let (is_own, may_throw) = (piece.side() == self.mover(), !(self.placed & Bug::Pillbug.pieces()).is_empty());
        let next = (self.hand(self.mover()) & Pieces::of_kind(piece.kind())).first().unwrap_or(piece);
        match self.placed.has(piece) {
            false if !is_own => format!("it is {mover}'s turn"),
            false if next != piece => format!("{next} comes into play before {piece}"),
            false if self.placeable().has(piece) => {
                "a piece is placed on an empty cell that touches its own side and not the other".into()
            }
            false if piece == queen => "the queen may not be placed first".into(),
            false => "the queen must be placed by the fourth turn".into(),
            true if !is_own && !may_throw => format!("it is {mover}'s turn"),
            true if !self.placed.has(queen) => format!("nothing may be moved before {queen} is placed"),
            true if self.covered.has(piece) => format!("{piece} is covered"),
            true if self.resting.has(piece) => format!("{piece} has just been moved, so it rests for a turn"),
            true if self.pinned().has(piece) => format!("moving {piece} would split the hive"),
            true if is_own => format!("the {} cannot get there", piece.bug().name()),
            true => format!("it is {mover}'s turn, and no pillbug can throw {piece} there"),
        }
    }
}
