//! The rules of a positional game on up to 128 cells, and its keys for the sweep.

use std::sync::Arc;

use arrayvec::ArrayVec;
use foregone_core::{
    kit::{
        game_file::{Contents, Vertices},
        squares::Squares,
        subsets::{Alternations, lowest, members},
    },
    methods::sweep::Keyed,
    rules::{Game, Step, Value},
};

/// The sides, as indexes. In a Maker-Breaker game, Black is Maker.
pub const BLACK: usize = 0;
pub const WHITE: usize = 1;

pub enum Cells {
    Grid(Squares),
    /// From a file, with the digest of that.
    Named(Box<(Vertices, Contents)>),
}

pub struct Board {
    pub cells: Cells,
    /// The winning sets.
    pub sets: Vec<u128>,
}

#[derive(Clone)]
pub struct Positional {
    pub name: Arc<str>,
    pub board: Arc<Board>,
    /// The number of cells.
    pub size: usize,
    /// White has no sets, and wins if the board fills up.
    pub breaker: bool,
    /// Every win is a loss.
    pub misere: bool,
}

/// A colouring, in which at most one side has a whole set, and the side to move.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub stones: [u128; 2],
    pub mover: usize,
}

impl Position {
    pub const EMPTY: Position = Position {
        stones: [0; 2],
        mover: BLACK,
    };

    #[inline]
    pub fn filled(&self) -> u128 {
        self.stones[BLACK] | self.stones[WHITE]
    }

    pub fn owner(&self, cell: usize) -> Option<usize> {
        self.stones
            .iter()
            .position(|stones| stones >> cell & 1 == 1)
    }
}

impl Positional {
    pub fn new(name: String, board: Arc<Board>, breaker: bool, misere: bool) -> Positional {
        let size = match &board.cells {
            Cells::Grid(squares) => squares.count(),
            Cells::Named(named) => named.0.0.len(),
        };
        Positional {
            name: name.into(),
            board,
            size,
            breaker,
            misere,
        }
    }

    /// The sets that end the game when this side holds one.
    #[inline]
    pub fn sets(&self, side: usize) -> &[u128] {
        if self.breaker && side == WHITE {
            &[]
        } else {
            &self.board.sets
        }
    }

    /// Those of them that it holds.
    #[inline]
    pub fn whole_sets(&self, at: &Position, side: usize) -> impl Iterator<Item = u128> {
        let others = !at.stones[side];
        self.sets(side)
            .iter()
            .copied()
            .filter(move |set| set & others == 0)
    }

    #[inline]
    pub fn empty_cells(&self, at: &Position) -> u128 {
        lowest(self.size) & !at.filled()
    }

    /// The side that wins when `side` gets what it is playing for: a set, or as Breaker a full board.
    #[inline]
    pub fn winner(&self, side: usize) -> usize {
        side ^ usize::from(self.misere)
    }

    /// What the symmetries of a grid make of a position; some may be alike.
    #[inline]
    pub fn images(&self, at: &Position) -> ArrayVec<[u128; 2], 8> {
        let mut images = ArrayVec::from_iter([at.stones]);
        if let Cells::Grid(squares @ Squares { rows, columns }) = self.board.cells {
            let transposed = |set| {
                members(set)
                    .map(|cell| 1 << (cell % rows * rows + cell / rows))
                    .sum()
            };
            images.extend((rows == columns).then(|| at.stones.map(transposed)));
            for place in 0..images.len() {
                let [black, white] = images[place].map(|stones| squares.images(stones));
                images.extend(black.into_iter().zip(white).map(<[u128; 2]>::from));
            }
        }
        images
    }
}

impl Game for Positional {
    type Position = Position;
    type Move = u8;

    fn start(&self) -> Option<Position> {
        Some(Position::EMPTY)
    }

    #[inline]
    fn end(&self, at: &Position) -> Option<Value> {
        let holder = [BLACK, WHITE]
            .into_iter()
            .find(|&side| self.whole_sets(at, side).next().is_some());
        if holder.is_none() && self.empty_cells(at) != 0 {
            return None;
        }
        let winner = holder
            .or(self.breaker.then_some(WHITE))
            .map(|side| self.winner(side));
        Some(Value::after(
            winner.map_or(0, |winner| if winner == at.mover { 1 } else { -1 }),
            0,
        ))
    }

    #[inline]
    fn moves(&self, at: &Position, each: impl FnMut(u8)) {
        members(self.empty_cells(at))
            .map(|cell| cell as u8)
            .for_each(each);
    }

    #[inline]
    fn play(&self, at: &Position, cell: u8) -> Step<Position> {
        let mut stones = at.stones;
        stones[at.mover] |= 1 << cell;
        Step::turn(Position {
            stones,
            mover: 1 - at.mover,
        })
    }

    fn twins(&self, at: &Position, each: impl FnMut(Position)) {
        let mut images = self.images(at);
        images.sort_unstable();
        let distinct = images.chunk_by(|a, b| a == b).map(|alike| Position {
            stones: alike[0],
            ..*at
        });
        distinct.filter(|twin| twin != at).for_each(each);
    }
}

/// ```text
/// key   | White to move | White's cells | Black's cells |     for up to 63 cells
/// ```
impl Keyed for Positional {
    type Key = u128;

    #[inline]
    fn key(&self, at: &Position) -> Option<u128> {
        let size = Some(self.size).filter(|&size| size < 64)?;
        let stones = self
            .images(at)
            .into_iter()
            .map(|[black, white]| white << size | black)
            .min()?;
        Some((at.mover as u128) << (2 * size) | stones)
    }

    fn position(&self, key: u128) -> Option<Position> {
        let size = Some(self.size).filter(|&size| size < 64)?;
        let (stones, mover) = (
            [key, key >> size].map(|word| word & lowest(size)),
            key >> (2 * size),
        );
        (stones[BLACK] & stones[WHITE] == 0 && mover < 2).then_some(Position {
            stones,
            mover: mover as usize,
        })
    }

    #[inline]
    fn tier(&self, at: &Position) -> u32 {
        at.filled().count_ones()
    }

    fn tiers_rise(&self) -> bool {
        true
    }

    /// The colourings of alternate play, times the share of a sample of them that play can reach.
    fn estimate(&self, from: Option<&Position>) -> Option<f64> {
        const SAMPLE: u128 = 256;
        let base = from.unwrap_or(&Position::EMPTY);
        let cells: Vec<_> = members(self.empty_cells(base)).take(64).collect();
        let ways = Alternations::new(cells.len(), |_| true);
        let spread = (0..SAMPLE)
            .flat_map(|step| ways.list(&(ways.count() * step / SAMPLE).into(), 1).next());
        let reached = spread
            .filter(|&added| self.reaches(base, &self.after(base, &cells, added)))
            .count();
        let folded = if from.is_some() {
            1
        } else {
            self.images(base).len()
        };
        Some(ways.count() as f64 * reached as f64 / SAMPLE as f64 / folded as f64)
    }
}

impl Positional {
    /// The colouring in which the mover at `base`, and then the other, have added stones at these places of `cells`.
    pub fn after(&self, base: &Position, cells: &[usize], added: [u128; 2]) -> Position {
        let with = |side: usize| {
            members(added[side ^ base.mover])
                .fold(base.stones[side], |all, place| all | 1 << cells[place])
        };
        Position {
            stones: [BLACK, WHITE].map(with),
            mover: base.mover ^ ((added[0] | added[1]).count_ones() as usize % 2),
        }
    }

    /// Whether play from `base` reaches such a colouring: any whole sets must all have come with the last stone.
    pub fn reaches(&self, base: &Position, at: &Position) -> bool {
        let last_stones = self
            .whole_sets(at, 1 - at.mover)
            .fold(!base.filled(), |common, set| common & set);
        at == base || (last_stones != 0 && self.whole_sets(at, at.mover).next().is_none())
    }
}
