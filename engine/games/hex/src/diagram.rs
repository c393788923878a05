//! Hex as a game of placing stones, for the diagram method.
//!
//! Without distance, the constants are 0 (White wins) and 1 (Black wins). With it, a constant also
//! counts the stones that the side who will be joined has yet to place. It is that count where
//! White wins, and the top constant minus that count where Black does. Plies follow from the count
//! at lookup.

use foregone_core::rules::{Side, Value};
use foregone_diagram::{
    Halt, NodeId,
    placing::{Builder, Estimate, Pair, Question, Region, StoneBoard, StoneGame},
};

use super::{
    connection::{self, Connection},
    order,
    rules::{BLACK, Hex, Position, WHITE},
};

impl<const W: usize> StoneBoard for Hex<W> {
    const MOST_CELLS: usize = connection::MOST_CELLS;

    fn cell_count(&self) -> usize {
        self.rows() * self.columns()
    }

    fn cell_name(&self, cell: usize) -> String {
        Hex::cell_name(self, cell)
    }

    #[inline(always)]
    fn has_stone(&self, at: &Position<W>, side: Side, cell: usize) -> bool {
        at.stones[side].has(cell)
    }

    #[inline(always)]
    fn side_to_move(&self, at: &Position<W>) -> Side {
        at.mover()
    }

    fn with_stones(
        &self,
        base: &Position<W>,
        stones: impl Iterator<Item = (Side, usize)>,
        mover: Side,
    ) -> Position<W> {
        let mut all = base.stones;
        for (side, cell) in stones {
            all[side] = all[side].with(cell);
        }
        Position::new(all, mover)
    }
}

impl<const W: usize> StoneGame for Hex<W> {
    const HAS_DISTANCE: bool = true;
    const ORDER: &str = "diagonals";

    fn ends(question: &Question<Self>, builder: &Builder) -> Result<Pair, Halt> {
        let region = question.region;
        let top = top(region);
        let is_misere = region.game.is_misere();
        let joined = |side, values| joined(question, side, values, builder);

        let wins_for_black = if is_misere { WHITE } else { BLACK };
        let mut black = joined(wins_for_black, [0, top])?;
        let mut white = joined(!wins_for_black, [top, 0])?;
        if region.distance && is_misere {
            // `steps` leaves a count of 0 alone, so that a finished game stays so. A side that is
            // not joined yet lasts for at least one stone, which covers the move that joins it.
            black = builder.max(black, joined(BLACK, [1, 0])?)?;
            white = builder.min(white, joined(WHITE, [top - 1, top])?)?;
        }
        Ok([black, white])
    }

    fn is_monotone(region: &Region<Self>) -> bool {
        !region.distance && !region.game.is_misere()
    }

    fn cell_order(region: &Region<Self>) -> Vec<usize> {
        if order::is_symmetric(region) {
            order::mirror_pairs(region)
        } else {
            order::one_way(region)
        }
    }

    fn other_orders(region: &Region<Self>) -> Vec<(&'static str, Vec<usize>)> {
        vec![
            ("one-way-diagonals", order::one_way(region)),
            ("rows", region.cells.clone()),
            ("columns", order::columns(region)),
        ]
    }

    fn unrecorded_order(region: &Region<Self>) -> Option<Vec<usize>> {
        Some(order::one_way(region))
    }

    fn twin_cell(region: &Region<Self>, cell: usize) -> Option<usize> {
        order::is_symmetric(region).then(|| order::transposed(&region.game, cell))
    }

    fn constants(region: &Region<Self>) -> u32 {
        if region.distance {
            2 * (region.cells.len() as u32 + 2)
        } else {
            2
        }
    }

    fn steps(region: &Region<Self>) -> Option<[Vec<NodeId>; 2]> {
        if !region.distance {
            return None;
        }
        let top = top(region);
        let half = top / 2;
        let is_misere = region.game.is_misere();
        // A black stone is counted where Black is the side that will be joined.
        let by_black = |constant: u32| {
            if is_misere && (1..half).contains(&constant) {
                constant + 1
            } else if !is_misere && constant > half + 1 {
                constant - 1
            } else {
                constant
            }
        };
        let by_white = |constant: u32| top - by_black(top - constant);
        Some([
            (0..=top).map(by_black).map(NodeId::constant).collect(),
            (0..=top).map(by_white).map(NodeId::constant).collect(),
        ])
    }

    #[inline]
    fn value(question: &Question<Self>, constant: u32, mover: Side) -> Option<Value> {
        let region = question.region;
        let top = top(region);
        let winner = if constant > top / 2 { BLACK } else { WHITE };
        let stones = if winner == BLACK {
            top - constant
        } else {
            constant
        };
        let mover_joins = (winner == mover) != region.game.is_misere();
        let plies = if mover_joins {
            (2 * stones).saturating_sub(1)
        } else {
            2 * stones
        };
        let margin = if winner == mover { 1 } else { -1 };
        Some(Value::after(margin, plies).keeping(region.distance))
    }

    fn estimate(region: &Region<Self>) -> Estimate {
        let kept_nodes = kept_nodes(region);
        // Stones make a region easier than a board of its size, by an amount that only solving it
        // tells.
        let most_made = if region.base_stones() == 0 {
            f64::MAX
        } else {
            1e6
        };
        Estimate {
            kept_nodes,
            made_nodes: (5.8 * kept_nodes).min(most_made),
            seconds: 1e-5 * kept_nodes * (kept_nodes / 3e6).powf(0.25).max(0.5),
            rough: false,
        }
    }

    fn audit_draws(_: usize) -> usize {
        200_000
    }
}

/// The greatest constant.
#[inline]
fn top<const W: usize>(region: &Region<Hex<W>>) -> u32 {
    Hex::constants(region) - 1
}

/// The function that is `yes` where `side` is joined, and else `no`.
fn joined<const W: usize>(
    question: &Question<Hex<W>>,
    side: Side,
    [no, yes]: [u32; 2],
    builder: &Builder,
) -> Result<NodeId, Halt> {
    // A full board has exactly one side joined, so a side is joined exactly if the other would not
    // be, even with every empty cell. One side's connections therefore tell both. The solver takes
    // Black's, and the proof takes White's.
    let judge = if question.is_for_proof { WHITE } else { BLACK };
    let values = if side == judge { [no, yes] } else { [yes, no] };
    let connection = Connection {
        side: judge,
        with_empty: side != judge,
        values: values.map(NodeId::constant),
    };
    let Region {
        game, base, cells, ..
    } = question.region;
    connection.build(game, base, cells, builder.manager())
}

/// About how many nodes the table keeps, fitted to the whole boards from 4x4 to 7x6 and 9x5.
fn kept_nodes<const W: usize>(region: &Region<Hex<W>>) -> f64 {
    let hex = &region.game;
    let cells = region.cells.len() as f64;
    let width = (hex.rows().min(hex.columns()) as f64).min(cells.sqrt());
    // The logarithm of a square board's nodes, and a share of the next one's for each row more.
    // Each further row adds less, and the more so on a narrow board.
    let square = |side: f64| 7.5 * 1.44f64.powf(side - 4.0) - 0.7;
    let power = (0.22 * (width - 1.0)).clamp(0.22, 0.86);
    let rows_more = (cells / width.max(1.0) - width).max(0.0).powf(power);
    let plain = (square(width) + 0.385 * (square(width + 1.0) - square(width)) * rows_more).exp();
    let for_distance = if region.distance {
        5.5 * plain.powf(0.27)
    } else {
        1.0
    };
    let for_misere = if hex.is_misere() { 2.0 } else { 1.0 };
    plain * (for_distance * for_misere) + 50.0
}
