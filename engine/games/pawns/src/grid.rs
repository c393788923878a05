//! A board as a plain list of squares, with the rules said in the obvious way. It plays boards too wide for a bitboard,
//! carries positions to and from text, and is what the bitboards are tested against.

use foregone_core::rules::{Error, Game, Result, Step, Value};

/// The most files.
pub const MAX_FILES: usize = 1 << 16;

/// The sides, as indexes.
pub(super) const WHITE: usize = 0;
pub(super) const BLACK: usize = 1;

/// What stands on a square: nothing, or a side's pawn.
pub(super) type Square = Option<bool>;

pub(super) fn pawn(side: usize) -> Square {
    Some(side == BLACK)
}

/// Whether two rows of squares have these two at some one place. A board may have thousands of files, so each stretch
/// is tested with no branch, which the compiler does with vectors.
fn any_pair(first: &[Square], second: &[Square], wanted: [Square; 2]) -> bool {
    const STRETCH: usize = 256;
    first
        .chunks(STRETCH)
        .zip(second.chunks(STRETCH))
        .any(|(first, second)| {
            first
                .iter()
                .zip(second)
                .fold(false, |found, (&one, &other)| {
                    found | (one == wanted[0]) & (other == wanted[1])
                })
        })
}

/// A position on a board of any size.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Grid {
    pub(super) files: usize,
    /// Rank by rank, from White's.
    pub(super) squares: Vec<Square>,
    pub(super) mover: usize,
}

/// A move, from one square to another. Each is a rank and a file, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shift {
    pub(super) from: (usize, usize),
    pub(super) to: (usize, usize),
}

impl Grid {
    pub(super) fn start(ranks: usize, files: usize) -> Grid {
        let squares = [
            vec![pawn(WHITE); files],
            vec![None; (ranks - 2) * files],
            vec![pawn(BLACK); files],
        ]
        .concat();
        Grid {
            files,
            squares,
            mover: WHITE,
        }
    }

    pub(super) fn ranks(&self) -> usize {
        self.squares.len() / self.files
    }

    pub(super) fn at(&self, (rank, file): (usize, usize)) -> Square {
        self.squares[rank * self.files + file]
    }

    pub(super) fn far_rank(&self, side: usize) -> usize {
        if side == WHITE { self.ranks() - 1 } else { 0 }
    }

    pub(super) fn has_crossed(&self, side: usize) -> bool {
        let far = self.rank(self.far_rank(side));
        any_pair(far, far, [pawn(side); 2])
    }

    fn rank(&self, rank: usize) -> &[Square] {
        &self.squares[rank * self.files..][..self.files]
    }

    /// Whether [`Grid::moves`] has any, found a rank at a time.
    fn can_move(&self) -> bool {
        let own = pawn(self.mover);
        let enemy = pawn(1 - self.mover);
        (1..self.ranks()).any(|upper| {
            let [from, to] = if self.mover == WHITE {
                [upper - 1, upper]
            } else {
                [upper, upper - 1]
            };
            let [from, to] = [from, to].map(|rank| self.rank(rank));
            any_pair(from, to, [own, None])
                || any_pair(from, &to[1..], [own, enemy])
                || any_pair(&from[1..], to, [own, enemy])
        })
    }

    /// The mover's moves from this square, in the order of their files.
    pub(super) fn moves_from(&self, from: (usize, usize)) -> impl Iterator<Item = Shift> {
        let can_move = self.at(from) == pawn(self.mover) && from.0 != self.far_rank(self.mover);
        let files = if can_move {
            from.1.saturating_sub(1)..self.files.min(from.1 + 2)
        } else {
            0..0
        };
        let shift = move |file| Shift {
            from,
            to: (
                if self.mover == WHITE {
                    from.0 + 1
                } else {
                    from.0 - 1
                },
                file,
            ),
        };
        files.map(shift).filter(move |mv| {
            self.at(mv.to)
                == if mv.to.1 == from.1 {
                    None
                } else {
                    pawn(1 - self.mover)
                }
        })
    }

    pub(super) fn moves(&self) -> impl Iterator<Item = Shift> {
        (0..self.ranks()).flat_map(move |rank| {
            (0..self.files).flat_map(move |file| self.moves_from((rank, file)))
        })
    }

    pub(super) fn end(&self) -> Option<Value> {
        match [self.mover, 1 - self.mover].map(|side| self.has_crossed(side)) {
            [true, _] => Some(Value::after(2, 0)),
            [_, true] => Some(Value::after(-2, 0)),
            _ => (!self.can_move()).then_some(Value::after(-1, 0)),
        }
    }

    pub(super) fn play(&self, Shift { from, to }: Shift) -> Grid {
        let mut squares = self.squares.clone();
        squares[to.0 * self.files + to.1] = squares[from.0 * self.files + from.1].take();
        Grid {
            files: self.files,
            squares,
            mover: 1 - self.mover,
        }
    }

    pub(super) fn mirrored(&self) -> Grid {
        Grid {
            squares: self
                .squares
                .chunks(self.files)
                .flat_map(|rank| rank.iter().rev())
                .copied()
                .collect(),
            ..*self
        }
    }
}

/// Pawns on three ranks, of one width or of all.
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

    /// Every width at once: a position tells its own.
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
        at.moves().for_each(each);
    }

    fn play(&self, at: &Grid, mv: Shift) -> Step<Grid> {
        Step::turn(at.play(mv))
    }

    fn heap_bytes(&self, at: &Grid) -> usize {
        size_of_val(&at.squares[..])
    }

    fn twins(&self, at: &Grid, each: impl FnMut(Grid)) {
        Some(at.mirrored())
            .filter(|twin| twin != at)
            .into_iter()
            .for_each(each);
    }
}
