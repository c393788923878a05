//! The rules of Hex on bitboards, and its keys for the sweep.

use foregone_core::{
    kit::subsets::{binomial, members},
    methods::sweep::Keyed,
    rules::{Error, Game, Result, Side, Step, Value},
};

use super::bitboard::Bitboard;

/// The most rows, and the most columns.
pub const MAX_SIDE: usize = 19;

/// The most cells of a board whose positions have keys of one word.
const MOST_KEYED_CELLS: usize = 31;

/// The side that moves first, and joins the first row to the last.
pub(super) const BLACK: Side = Side::First;
/// The side that joins the first column to the last.
pub(super) const WHITE: Side = Side::Second;

/// The rules of Hex on a board of up to `64 * W` cells. `Hex<1>` holds 8x8, and `Hex<6>` every
/// size.
///
/// ```
/// use foregone_core::rules::{Game, Notation};
/// use foregone_hex::Hex;
///
/// let hex = Hex::<1>::new(3, 3, false)?;
/// let at = hex.read("b2 a1")?;
/// assert_eq!(hex.show(&at), "w../.b./... b");
/// assert_eq!(hex.legal_moves(&at).len(), 7);
/// # Ok::<(), foregone_core::rules::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Hex<const W: usize> {
    rows: usize,
    columns: usize,
    misere: bool,
    all: Bitboard<W>,
    /// The two edges that each side must join.
    edges: [[Bitboard<W>; 2]; 2],
}

/// Any colouring of a board, and the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position<const W: usize> {
    pub(super) stones: [Bitboard<W>; 2],
    mover: Side,
}

/// A move: the cell that gets a stone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell(pub(super) u16);

impl<const W: usize> Position<W> {
    pub(super) fn new(stones: [Bitboard<W>; 2], mover: Side) -> Position<W> {
        Position { stones, mover }
    }

    #[inline(always)]
    pub(super) fn mover(&self) -> Side {
        self.mover
    }

    #[inline(always)]
    pub(super) fn filled(&self) -> Bitboard<W> {
        self.stones[BLACK] | self.stones[WHITE]
    }
}

impl<const W: usize> Hex<W> {
    /// A board of this size. In misère Hex, whoever joins their edges loses.
    pub fn new(rows: usize, columns: usize, misere: bool) -> Result<Hex<W>> {
        if !(1..=MAX_SIDE).contains(&rows) || !(1..=MAX_SIDE).contains(&columns) {
            return Err(Error::Input(format!(
                "a Hex board has from 1 to {MAX_SIDE} rows and columns"
            )));
        }
        if rows * columns > 64 * W {
            return Err(Error::Input(format!(
                "a board of {rows}x{columns} does not fit in {W} words"
            )));
        }
        let row = |row: usize| (0..columns).map(|column| row * columns + column).collect();
        let column = |column: usize| (0..rows).map(|row| row * columns + column).collect();
        let edges = [[row(0), row(rows - 1)], [column(0), column(columns - 1)]];
        Ok(Hex {
            rows,
            columns,
            misere,
            all: (0..rows * columns).collect(),
            edges,
        })
    }

    /// The number of rows, which Black must cross.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns, which White must cross.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Whether joining loses.
    pub fn is_misere(&self) -> bool {
        self.misere
    }

    pub(super) fn cells(&self) -> usize {
        self.rows * self.columns
    }

    pub(super) fn empty_board(&self) -> Position<W> {
        Position::new([Bitboard::EMPTY; 2], BLACK)
    }

    pub(super) fn empty_cells(&self, at: &Position<W>) -> Bitboard<W> {
        self.all & !at.filled()
    }

    pub(super) fn edges(&self, side: Side) -> [Bitboard<W>; 2] {
        self.edges[side]
    }

    /// These cells, and those that touch them.
    #[inline(always)]
    pub(super) fn around(&self, cells: Bitboard<W>) -> Bitboard<W> {
        let [first_column, last_column] = self.edges[WHITE];
        let left = cells | (cells & !first_column) >> 1;
        let right = cells | (cells & !last_column) << 1;
        (left | right | left << self.columns | right >> self.columns) & self.all
    }

    /// The `stones` that are connected to any among `seeds`.
    #[inline(always)]
    pub(super) fn flood(&self, seeds: Bitboard<W>, stones: Bitboard<W>) -> Bitboard<W> {
        let mut reached = seeds & stones;
        loop {
            let further = self.around(reached) & stones;
            if further == reached {
                return reached;
            }
            reached = further;
        }
    }

    #[inline(always)]
    fn is_joined(&self, at: &Position<W>, side: Side) -> bool {
        let [near, far] = self.edges[side];
        let stones = at.stones[side];
        !(stones & far).is_empty() && !(self.flood(near, stones) & far).is_empty()
    }

    /// Whether play leads from one position to the other. The new stones can come in any order,
    /// except that a winning chain must be completed by the last of them.
    pub(super) fn reaches(&self, from: &Position<W>, to: &Position<W>) -> bool {
        let is_kept = |side: Side| (from.stones[side] & !to.stones[side]).is_empty();
        let added = |side: Side| to.stones[side] & !from.stones[side];
        let extra = u32::from(to.mover != from.mover);
        let alternates = added(from.mover).count() == added(!from.mover).count() + extra;
        if !(is_kept(BLACK) && is_kept(WHITE) && alternates) {
            return false;
        }
        if from == to || self.end(to).is_none() {
            return true;
        }
        added(!to.mover).cells().any(|last| {
            let mut before = *to;
            before.stones[!to.mover] = to.stones[!to.mover] & !Bitboard::EMPTY.with(last);
            self.end(&before).is_none()
        })
    }

    /// The board turned half round, which keeps each side's edges.
    #[inline(always)]
    fn turned(&self, at: &Position<W>) -> Position<W> {
        let turn = |stones: Bitboard<W>| match W {
            1 => Bitboard::from_word(stones.0[0].reverse_bits() >> (64 - self.cells())),
            _ => stones.cells().map(|cell| self.cells() - 1 - cell).collect(),
        };
        Position {
            stones: at.stones.map(turn),
            ..*at
        }
    }
}

impl<const W: usize> Game for Hex<W> {
    type Position = Position<W>;
    type Move = Cell;

    fn start(&self) -> Option<Position<W>> {
        Some(self.empty_board())
    }

    #[inline(always)]
    fn end(&self, at: &Position<W>) -> Option<Value> {
        let joined = Side::BOTH
            .into_iter()
            .find(|&side| self.is_joined(at, side))?;
        let mover_wins = (joined == at.mover()) != self.misere;
        Some(Value::after(if mover_wins { 1 } else { -1 }, 0))
    }

    #[inline(always)]
    fn moves(&self, at: &Position<W>, mut each: impl FnMut(Cell)) {
        for (word, cells) in self.empty_cells(at).0.into_iter().enumerate() {
            for bit in members(cells) {
                each(Cell((64 * word + bit) as u16));
            }
        }
    }

    #[inline(always)]
    fn play(&self, at: &Position<W>, Cell(cell): Cell) -> Step<Position<W>> {
        let [black, white] = at.stones;
        let stones = if at.mover == WHITE {
            [black, white.with(cell.into())]
        } else {
            [black.with(cell.into()), white]
        };
        Step::turn(Position {
            stones,
            mover: !at.mover,
        })
    }

    #[inline(always)]
    fn twins(&self, at: &Position<W>, mut each: impl FnMut(Position<W>)) {
        let twin = self.turned(at);
        if twin != *at {
            each(twin);
        }
    }
}

/// A key holds the lesser of a position and its half turn.
///
/// ```text
/// key   | white to move | white's cells | black's cells |     for up to 31 cells
/// ```
impl<const W: usize> Keyed for Hex<W> {
    type Key = u64;

    #[inline(always)]
    fn key(&self, at: &Position<W>) -> Option<u64> {
        let cells = self.cells();
        if cells > MOST_KEYED_CELLS {
            return None;
        }
        let stones = at.stones[WHITE].0[0] << cells | at.stones[BLACK].0[0];
        // Reversing both colours at once turns the board and swaps them.
        let swapped = stones.reverse_bits() >> (64 - 2 * cells);
        let turned = (swapped & self.all.0[0]) << cells | swapped >> cells;
        Some((at.mover.index() as u64) << (2 * cells) | stones.min(turned))
    }

    #[inline(always)]
    fn position(&self, key: u64) -> Option<Position<W>> {
        let cells = self.cells();
        if cells > MOST_KEYED_CELLS {
            return None;
        }
        let stones = [key, key >> cells].map(|word| Bitboard::from_word(word) & self.all);
        if !(stones[BLACK] & stones[WHITE]).is_empty() {
            return None;
        }
        let mover = if key >> (2 * cells) == 0 {
            BLACK
        } else {
            WHITE
        };
        Some(Position { stones, mover })
    }

    #[inline(always)]
    fn tier(&self, at: &Position<W>) -> u32 {
        at.filled().count()
    }

    fn tiers_rise(&self) -> bool {
        true
    }

    fn estimate(&self, from: Option<&Position<W>>) -> Option<f64> {
        let empty = self
            .empty_cells(from.unwrap_or(&self.empty_board()))
            .count()
            .min(64) as usize;
        let colourings: u128 = (0..=empty)
            .map(|stones| binomial(empty, stones) * binomial(stones, stones / 2))
            .sum();
        // About this share of the colourings is reached and has a key of its own.
        let share = if from.is_some() { 0.8 } else { 0.4 };
        Some(colourings as f64 * share)
    }
}
