//! What the sweep (retrograde analysis) needs of Hive. A tier is a number of pieces in play, and
//! the moves within a tier form cycles.

use foregone_core::methods::sweep::Keyed;

use super::{
    board::Move,
    moves::Moves,
    pieces::{Bug, Pieces},
    rules::{Hive, Position},
};

/// The number of shapes of 0 to 10 cells, up to translation. Only the estimate uses them.
const SHAPES: [f64; 11] = [
    1.0, 1.0, 3.0, 11.0, 44.0, 186.0, 814.0, 3_652.0, 16_689.0, 77_359.0, 362_671.0,
];

impl Keyed for Hive {
    type Key = u64;

    const HAS_ORIGINS: bool = true;

    #[inline]
    fn key(&self, at: &Position) -> Option<u64> {
        self.keys.as_ref()?.key(&at.board).map(|(key, _)| key)
    }

    #[inline]
    fn position(&self, key: u64) -> Option<Position> {
        self.keys.as_ref()?.board(key).map(Position::bare)
    }

    #[inline]
    fn tier(&self, at: &Position) -> u32 {
        at.board.placed.len() as u32
    }

    /// Un-move generation. A path that is open is open in both directions, so moves are taken back
    /// by making them. But a mosquito's powers depend on where it starts, and with a pillbug it
    /// matters which piece rests, so those moves are also checked forwards.
    fn origins(&self, at: &Position, mut each: impl FnMut(Position)) {
        let now = &at.board;
        let mut moves = Moves::new();
        let board = now.with_mover(!now.mover());
        let has_pillbug = board.has_pillbug();
        let mosquito = (board.tops() & Bug::Mosquito.pieces() & Pieces::of(board.mover())).first();
        board.list_moves(&mut moves);
        moves.retain(|mv| {
            mv.piece
                .is_none_or(|piece| board.placed.has(piece) && mv.piece != mosquito)
        });
        let mut take_back = |mv: Move| {
            let mut before = board.after(mv).with_mover(board.mover());
            if !has_pillbug && (mosquito.is_none() || mv.piece != mosquito) {
                return each(Position::bare(before));
            }
            let forwards = mv
                .piece
                .map_or(Move::PASS, |piece| Move::new(piece, now.cell(piece)));
            if before.after(forwards).without_idle_rest() != now.without_idle_rest() {
                return;
            }
            for resting in before.tops().map(Pieces::only).chain([Pieces::NONE]) {
                before.resting = resting;
                if (resting.is_empty() || before.rest_may_matter())
                    && before.moves().contains(&forwards)
                {
                    each(Position::bare(before));
                }
            }
        };
        for &mv in &moves {
            take_back(mv);
        }
        if has_pillbug {
            take_back(Move::PASS);
        }
        if let Some(piece) = mosquito.filter(|&piece| !board.pinned().has(piece)) {
            let others = board.placed - Pieces::only(piece);
            let mut cells: Vec<_> = others
                .flat_map(|other| board.cell(other).neighbours())
                .collect();
            cells.sort_unstable();
            cells.dedup();
            for to in cells {
                if to != board.cell(piece) {
                    take_back(Move::new(piece, to));
                }
            }
        }
    }

    #[inline]
    fn count_twins(&self, at: &Position) -> u64 {
        self.keys
            .as_ref()
            .and_then(|keys| keys.key(&at.board))
            .map_or(0, |(_, ties)| u64::from(12 / ties) - 1)
    }

    /// Every way to lay out the pieces, all of them or all but a few, with either side to move.
    /// Play reaches most.
    fn estimate(&self, _from: Option<&Position>) -> Option<f64> {
        let set = self.reduced.filter(|_| self.keys.is_some())?;
        let factorial = |number: usize| (1..=number).product::<usize>() as f64;
        let alike: f64 = (0..16)
            .map(|kind| factorial((set & Pieces::of_kind(kind)).len()))
            .product();
        let climbers = (set & Pieces::CLIMBERS).len();
        let layouts = |count: usize| {
            let stacked = |raised: usize| {
                let ways = |of: usize| factorial(of) / factorial(raised) / factorial(of - raised);
                SHAPES[count - raised] * ways(count - 1) * ways(climbers) / ways(set.len())
            };
            let orders = factorial(set.len()) / factorial(set.len() - count) / alike;
            (0..=climbers.min(count - 1)).map(stacked).sum::<f64>() * orders
        };
        // Two of a kind are not two ways to leave one out, so the smaller tiers hold more than
        // `alike` suggests.
        let flat: f64 = (1..=set.len())
            .map(|count| {
                let correction = if count < set.len() { 1.5 } else { 1.0 };
                layouts(count) * correction
            })
            .sum();
        let rests = if (set & Bug::Pillbug.pieces()).is_empty() {
            1.0
        } else {
            1.5
        };
        Some(2.0 * flat * rests / 12.0)
    }
}
