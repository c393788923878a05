//! A board as a plain list of squares, with the rules written in the obvious way.
//!
//! It plays boards that are too wide for a bitboard, and the bitboards are tested against it. Text,
//! pictures and the tables of three ranks all work on it, so that their code is compiled only once.

use foregone_core::rules::{Error, Game, Result, Side, Step, Value};

/// The most files of a board.
pub const MAX_FILES: usize = 1 << 16;

pub(super) const WHITE: Side = Side::First;
pub(super) const BLACK: Side = Side::Second;

/// A square, by its rank and its file. Both count from 0, and rank 0 is White's home.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}

/// A move on a [`Grid`], from one square to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shift {
    pub(super) from: Square,
    pub(super) to: Square,
}

impl Grid {
    pub(super) fn start(ranks: usize, files: usize) -> Grid {
        let mut squares = vec![None; ranks * files];
        squares[..files].fill(Some(WHITE));
        squares[(ranks - 1) * files..].fill(Some(BLACK));
        Grid {
            files,
            squares,
            mover: WHITE,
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

    /// Whether [`Grid::moves`] has any, found a rank at a time.
    fn can_move(&self) -> bool {
        let own = Some(self.mover);
        let enemy = Some(!self.mover);
        (1..self.ranks()).any(|upper| {
            let from = self.rank(if self.mover == WHITE {
                upper - 1
            } else {
                upper
            });
            let to = self.rank(if self.mover == WHITE {
                upper
            } else {
                upper - 1
            });
            any_pair(from, to, [own, None])
                || any_pair(from, &to[1..], [own, enemy])
                || any_pair(&from[1..], to, [own, enemy])
        })
    }

    /// The mover's moves from this square, in the order of their files.
    pub(super) fn moves_from(&self, from: Square) -> impl Iterator<Item = Shift> {
        let can_move = self.at(from) == Some(self.mover) && from.rank != self.far_rank(self.mover);
        let files = if can_move {
            from.file.saturating_sub(1)..self.files.min(from.file + 2)
        } else {
            0..0
        };
        files.filter_map(move |file| {
            let rank = if self.mover == WHITE {
                from.rank + 1
            } else {
                from.rank - 1
            };
            let to = Square { rank, file };
            let needed = if file == from.file {
                None
            } else {
                Some(!self.mover)
            };
            (self.at(to) == needed).then_some(Shift { from, to })
        })
    }

    pub(super) fn moves(&self) -> impl Iterator<Item = Shift> {
        (0..self.ranks()).flat_map(move |rank| {
            (0..self.files).flat_map(move |file| self.moves_from(Square { rank, file }))
        })
    }

    pub(super) fn end(&self) -> Option<Value> {
        if self.has_crossed(self.mover) {
            Some(Value::after(2, 0))
        } else if self.has_crossed(!self.mover) {
            Some(Value::after(-2, 0))
        } else if self.can_move() {
            None
        } else {
            Some(Value::after(-1, 0))
        }
    }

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
}

impl Strip {
    /// The board with this many files.
    pub fn new(files: usize) -> Result<Strip> {
        match files {
            1..=MAX_FILES => Ok(Strip { files: Some(files) }),
            _ => Err(Error::Input(format!(
                "a Pawns board has from 1 to {MAX_FILES} files"
            ))),
        }
    }

    /// Every width at once. Each position has its own width, so the game has no start.
    pub fn any() -> Strip {
        Strip { files: None }
    }
}

impl Game for Strip {
    type Position = Grid;
    type Move = Shift;

    fn start(&self) -> Option<Grid> {
        self.files.map(|files| Grid::start(3, files))
    }

    fn end(&self, at: &Grid) -> Option<Value> {
        at.end()
    }

    fn moves(&self, at: &Grid, each: impl FnMut(Shift)) {
        // Unlike a `for` loop, this turns the nested iterators into nested loops.
        at.moves().for_each(each);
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
