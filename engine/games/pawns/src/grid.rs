//! A board as a plain list of squares, with the rules written in the obvious way.
//!
//! It plays boards that are too wide for a bitboard, and the bitboards are tested against it. Text,
//! pictures and the tables of three ranks all work on it, so that their code is compiled only once.

use arrayvec::ArrayVec;
use foregone_core::rules::{Error, Game, Result, Side, Step, Value};

use super::variant::{Variant, finished};

/// The most files of a board.
pub const MAX_FILES: usize = 1 << 16;

pub(super) const WHITE: Side = Side::First;
pub(super) const BLACK: Side = Side::Second;

/// A square, by its rank and its file. Both count from 0, and rank 0 is White's home.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Square {
    pub rank: usize,
    pub file: usize,
}

/// The side whose pawn is on a square, if any.
pub(super) type Occupant = Option<Side>;

/// Whether two rows of squares have the `wanted` pair of occupants at the same index.
///
/// A board may have thousands of files, so each chunk is tested without a branch, which lets the
/// compiler vectorise the loop.
fn any_pair(first: &[Occupant], second: &[Occupant], wanted: [Occupant; 2]) -> bool {
    const CHUNK: usize = 256;
    for (first, second) in first.chunks(CHUNK).zip(second.chunks(CHUNK)) {
        let mut found = false;
        for (&one, &other) in first.iter().zip(second) {
            found |= (one == wanted[0]) & (other == wanted[1]);
        }
        if found {
            return true;
        }
    }
    false
}

/// A position on a board of any size.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    pub(super) files: usize,
    /// Rank by rank, from White's.
    pub(super) squares: Vec<Occupant>,
    pub(super) mover: Side,
    /// The square that a pawn has just passed over, if the mover can capture it en passant.
    pub(super) passed: Option<Square>,
}

/// A move on a [`Grid`], from one square to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shift {
    pub(super) from: Square,
    pub(super) to: Square,
}

impl Shift {
    pub(super) fn is_capture(self) -> bool {
        self.from.file != self.to.file
    }
}

impl Grid {
    /// The start of a game without `+chess`.
    pub(super) fn start(ranks: usize, files: usize) -> Grid {
        let mut squares = vec![None; ranks * files];
        squares[..files].fill(Some(WHITE));
        squares[(ranks - 1) * files..].fill(Some(BLACK));
        Grid {
            files,
            squares,
            mover: WHITE,
            passed: None,
        }
    }

    pub(super) fn ranks(&self) -> usize {
        self.squares.len() / self.files
    }

    pub(super) fn contains(&self, square: Square) -> bool {
        square.rank < self.ranks() && square.file < self.files
    }

    pub(super) fn at(&self, square: Square) -> Occupant {
        self.squares[square.rank * self.files + square.file]
    }

    pub(super) fn at_mut(&mut self, square: Square) -> &mut Occupant {
        &mut self.squares[square.rank * self.files + square.file]
    }

    pub(super) fn rank(&self, rank: usize) -> &[Occupant] {
        &self.squares[rank * self.files..][..self.files]
    }

    pub(super) fn far_rank(&self, side: Side) -> usize {
        if side == WHITE { self.ranks() - 1 } else { 0 }
    }

    /// Whether the side has a pawn on its far rank.
    pub(super) fn has_crossed(&self, side: Side) -> bool {
        let far = self.rank(self.far_rank(side));
        any_pair(far, far, [Some(side); 2])
    }

    /// The square straight ahead of this one for a side's pawn, if the board has one.
    pub(super) fn ahead(&self, side: Side, square: Square) -> Option<Square> {
        let rank = if side == WHITE {
            square.rank + 1
        } else {
            square.rank.checked_sub(1)?
        };
        (rank < self.ranks()).then_some(Square { rank, ..square })
    }

    /// Whether a pawn of the mover's is diagonally behind this square.
    pub(super) fn attacks(&self, square: Square) -> bool {
        let Some(Square { rank, file }) = self.ahead(!self.mover, square) else {
            return false;
        };
        let files = [file.checked_sub(1), file.checked_add(1)];
        files.into_iter().flatten().any(|file| {
            let from = Square { rank, file };
            self.contains(from) && self.at(from) == Some(self.mover)
        })
    }

    /// Each rank with the one that the mover's pawns go to from it.
    fn rank_pairs(&self) -> impl Iterator<Item = [&[Occupant]; 2]> {
        (1..self.ranks()).map(|upper| {
            let [lower, upper] = [self.rank(upper - 1), self.rank(upper)];
            if self.mover == WHITE {
                [lower, upper]
            } else {
                [upper, lower]
            }
        })
    }

    fn can_step(&self) -> bool {
        self.rank_pairs()
            .any(|[from, to]| any_pair(from, to, [Some(self.mover), None]))
    }

    pub(super) fn can_capture(&self) -> bool {
        let pair = [Some(self.mover), Some(!self.mover)];
        let meet = |[from, to]: [&[_]; 2]| {
            any_pair(from, &to[1..], pair) || any_pair(&from[1..], to, pair)
        };
        self.passed.is_some() || self.rank_pairs().any(meet)
    }

    /// The mover's moves from this square, in the order of their files, as if no capture were forced.
    pub(super) fn moves_from(&self, from: Square, variant: Variant) -> impl Iterator<Item = Shift> {
        let mut targets = ArrayVec::<Square, 4>::new();
        if self.at(from) == Some(self.mover)
            && let Some(ahead) = self.ahead(self.mover, from)
        {
            let is_at_start =
                from.rank.abs_diff(self.far_rank(!self.mover)) == variant.start_rank();
            let twice = self.ahead(self.mover, ahead);
            for file in from.file.saturating_sub(1)..self.files.min(from.file + 2) {
                let to = Square { file, ..ahead };
                if to != ahead {
                    if self.at(to) == Some(!self.mover) || self.passed == Some(to) {
                        targets.push(to);
                    }
                } else if self.at(to).is_none() {
                    targets.push(to);
                    targets.extend(
                        twice.filter(|&to| variant.chess && is_at_start && self.at(to).is_none()),
                    );
                }
            }
        }
        targets.into_iter().map(move |to| Shift { from, to })
    }

    /// The legal moves.
    pub(super) fn moves(&self, variant: Variant) -> impl Iterator<Item = Shift> {
        let must_capture = variant.forced_capture && self.can_capture();
        let squares = (0..self.ranks())
            .flat_map(move |rank| (0..self.files).map(move |file| Square { rank, file }));
        squares
            .filter(move |&from| self.at(from) == Some(self.mover))
            .flat_map(move |from| self.moves_from(from, variant))
            .filter(move |mv| mv.is_capture() || !must_capture)
    }

    pub(super) fn end(&self, variant: Variant) -> Option<Value> {
        if self.has_crossed(self.mover) {
            Some(finished(variant.crossing()))
        } else if self.has_crossed(!self.mover) {
            Some(finished(-variant.crossing()))
        } else if self.can_step() || self.can_capture() {
            None
        } else {
            Some(finished(variant.stalemated()))
        }
    }

    /// Makes a move of a game without `+chess`. Only bitboards play that variant.
    pub(super) fn play_in_place(&mut self, mv: Shift) {
        let pawn = self.at_mut(mv.from).take();
        *self.at_mut(mv.to) = pawn;
        self.mover = !self.mover;
    }

    pub(super) fn play(&self, mv: Shift) -> Grid {
        let mut next = self.clone();
        next.play_in_place(mv);
        next
    }

    fn mirrored(&self) -> Grid {
        let mut twin = self.clone();
        for rank in twin.squares.chunks_mut(self.files) {
            rank.reverse();
        }
        twin
    }

    /// The number of moves made so far, which a position tells only on three ranks.
    ///
    /// There, every move but the last takes a pawn from home. On more ranks, a captured pawn leaves
    /// no trace of the moves that it made.
    pub(super) fn ply(&self) -> Option<u32> {
        if self.ranks() != 3 {
            return None;
        }
        let mut ply = 0;
        for side in Side::BOTH {
            let home = self.rank(self.far_rank(!side));
            ply += home
                .iter()
                .filter(|&&occupant| occupant != Some(side))
                .count();
        }
        // The last move empties a home square only if it captures. The side to move tells which.
        if self.has_crossed(!self.mover) && Side::after(ply) != self.mover {
            ply += 1;
        }
        Some(ply as u32)
    }
}

/// Pawns on three ranks, of one width or of all widths. Its positions are [`Grid`]s.
///
/// ```
/// use foregone_core::rules::Notation;
/// use foregone_pawns::Strip;
///
/// let game = Strip::new(200)?;
/// assert_eq!(game.mover(&game.read("b1b2")?), "black");
/// # Ok::<(), foregone_core::rules::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Strip {
    pub(super) files: Option<usize>,
    pub(super) variant: Variant,
}

impl Strip {
    /// The board with this many files.
    pub fn new(files: usize) -> Result<Strip> {
        match files {
            1..=MAX_FILES => Ok(Strip {
                files: Some(files),
                ..Strip::any()
            }),
            _ => Err(Error::Input(format!(
                "a Pawns board has from 1 to {MAX_FILES} files"
            ))),
        }
    }

    /// Every width at once. Each position has its own width, so the game has no start.
    pub fn any() -> Strip {
        Strip {
            files: None,
            variant: Variant::PLAIN,
        }
    }

    /// The same board with other rules.
    pub fn with_variant(self, variant: Variant) -> Result<Strip> {
        variant.check_ranks(3)?;
        Ok(Strip { variant, ..self })
    }
}

impl Game for Strip {
    type Position = Grid;
    type Move = Shift;

    fn start(&self) -> Option<Grid> {
        self.files.map(|files| Grid::start(3, files))
    }

    fn end(&self, at: &Grid) -> Option<Value> {
        at.end(self.variant)
    }

    fn moves(&self, at: &Grid, each: impl FnMut(Shift)) {
        // Unlike a `for` loop, this turns the nested iterators into nested loops.
        at.moves(self.variant).for_each(each);
    }

    fn play(&self, at: &Grid, mv: Shift) -> Step<Grid> {
        Step::turn(at.play(mv))
    }

    fn heap_bytes(&self, at: &Grid) -> usize {
        size_of_val(&at.squares[..])
    }

    fn twins(&self, at: &Grid, mut each: impl FnMut(Grid)) {
        let twin = at.mirrored();
        if twin != *at {
            each(twin);
        }
    }
}
