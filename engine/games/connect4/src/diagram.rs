//! Connect Four for the diagram method. Cells are numbered up each column in turn.
//!
//! A table answers one question for each player: can they force a win? The constant 0 is no. With
//! distances, each higher constant is a win in one move fewer of the asker's own, and the top one
//! is a win in one.

use foregone_core::{
    job::Job,
    kit::{squares::Squares, subsets::members},
    methods::Statistics,
    rules::{Error, Game, Side, Value, text},
};
use foregone_diagram::{
    Halt, NodeId,
    placing::{
        AnySet, Branch, Builder, Estimate, Pair, Question, Region, StoneBoard, StoneGame,
        StoneTable,
    },
};

use super::{
    rules::{Connect4, Position},
    statistics,
};

const NO_WIN: NodeId = NodeId::constant(0);
/// On five columns, reading the centre first saves a quarter of the nodes. On six it adds a fifth.
const MOST_COLUMNS_CENTRE_FIRST: usize = 5;

impl Connect4 {
    /// The bit of the cell with this number.
    #[inline(always)]
    fn bit(&self, cell: usize) -> u128 {
        1 << (cell as u32 + cell as u32 / self.size().rows as u32)
    }
}

impl StoneBoard for Connect4 {
    const HAS_GRAVITY: bool = true;

    fn cell_count(&self) -> usize {
        self.size().count()
    }

    fn cell_name(&self, cell: usize) -> String {
        let rows = self.size().rows;
        text::square(cell % rows, cell / rows)
    }

    fn cell_below(&self, cell: usize) -> Option<usize> {
        (!cell.is_multiple_of(self.size().rows)).then(|| cell - 1)
    }

    #[inline(always)]
    fn has_stone(&self, at: &Position, side: Side, cell: usize) -> bool {
        at.discs[side] & self.bit(cell) != 0
    }

    #[inline(always)]
    fn side_to_move(&self, at: &Position) -> Side {
        at.mover
    }

    fn with_stones(
        &self,
        base: &Position,
        stones: impl Iterator<Item = (Side, usize)>,
        mover: Side,
    ) -> Position {
        let mut discs = base.discs;
        for (side, cell) in stones {
            discs[side] |= self.bit(cell);
        }
        Position { discs, mover }
    }

    fn is_open(&self, base: &Position) -> bool {
        self.end(base).is_none()
    }

    fn is_listed(&self, base: &Position, at: &Position) -> bool {
        self.reaches(base, at)
    }
}

/// The function that gives the second of `values` where `side` has four in a line, and else the
/// first. `stone` is the branch of that side's discs.
pub fn has_four(
    region: &Region<Connect4>,
    builder: &Builder,
    side: Side,
    stone: Branch,
    values: [NodeId; 2],
) -> Result<NodeId, Halt> {
    let pitch = region.game.board.pitch();
    let needed = |line| region.places_needed(side, members(line).map(|bit| bit - bit / pitch));
    let lines: Vec<u64> = region.game.lines().into_iter().filter_map(needed).collect();
    let test = AnySet {
        stone,
        with_empty: false,
        values,
    };
    builder.any_set(test, &lines)
}

/// The value of a tie, which ends only when the board is full.
pub fn tie(region: &Region<Connect4>, empty_cells: u32) -> Value {
    Value::after(0, empty_cells).keeping(region.distance)
}

/// The region's cells with the central columns first.
fn centre_first(region: &Region<Connect4>) -> Vec<usize> {
    let Squares { rows, columns } = region.game.size();
    let mut cells = region.cells.clone();
    cells.sort_by_key(|cell| ((2 * (cell / rows) + 1).abs_diff(columns), *cell));
    cells
}

impl StoneGame for Connect4 {
    const HAS_DISTANCE: bool = true;
    const HAS_QUESTION_LIST: bool = true;
    const STORES_FINISHED: bool = false;

    /// A side that can complete a four has its best value, whatever else is on the board. So the
    /// first columns often settle a subgame, and the later ones need not be looked at.
    fn ends(question: &Question<Self>, builder: &Builder) -> Result<Pair, Halt> {
        let Question { region, asker, .. } = *question;
        let win = NodeId::constant(Self::constants(region) - 1);

        let has_won = has_four(region, builder, asker, Branch::Black, [NO_WIN, win])?;
        let wins_at_once = builder.after_best_drop(Side::First, has_won)?;

        let has_not_lost = has_four(region, builder, !asker, Branch::White, [win, NO_WIN])?;
        let is_safe = builder.after_best_drop(Side::Second, has_not_lost)?;
        let has_room = builder.after_best_drop(Side::First, win)?;
        Ok([wins_at_once, builder.min(is_safe, has_room)?])
    }

    fn is_monotone(_: &Region<Self>) -> bool {
        false
    }

    fn cell_order(region: &Region<Self>) -> Vec<usize> {
        if region.game.size().columns <= MOST_COLUMNS_CENTRE_FIRST {
            centre_first(region)
        } else {
            region.cells.clone()
        }
    }

    fn other_orders(region: &Region<Self>) -> Vec<(&'static str, Vec<usize>)> {
        vec![
            ("left-to-right", region.cells.clone()),
            ("centre-first", centre_first(region)),
        ]
    }

    fn constants(region: &Region<Self>) -> u32 {
        let most_moves = region.cells.len().div_ceil(2).max(1) as u32;
        if region.distance { most_moves + 1 } else { 2 }
    }

    /// Only the asker's moves are counted.
    fn steps(region: &Region<Self>) -> Option<[Vec<NodeId>; 2]> {
        let constants = 0..Self::constants(region);
        let later = constants.clone().map(|constant| constant.saturating_sub(1));
        region.distance.then(|| {
            [
                later.map(NodeId::constant).collect(),
                constants.map(NodeId::constant).collect(),
            ]
        })
    }

    #[inline]
    fn value(question: &Question<Self>, constant: u32, mover: Side) -> Option<Value> {
        let moves = Self::constants(question.region) - constant;
        let value = if mover == question.asker {
            Value::after(1, 2 * moves - 1)
        } else {
            Value::after(-1, 2 * moves)
        };
        (constant > 0).then_some(value.keeping(question.region.distance))
    }

    fn undecided(region: &Region<Self>, at: &Position) -> Value {
        tie(region, (region.game.board.cells ^ at.filled()).count_ones())
    }

    fn askers(_: &Region<Self>) -> Vec<Side> {
        Side::BOTH.into()
    }

    fn is_symmetric(region: &Region<Self>) -> bool {
        region.base.filled() == 0
    }

    /// The nodes are fitted, within 6%, to nine boards from 4x4 to 5x6, read from left to right.
    fn estimate(region: &Region<Self>) -> Estimate {
        let size = region.game.size();
        let width = size.columns as f64;
        let height = region.cells.len() as f64 / width;
        let mut kept_nodes = 100.0 + (6.436 * height.powf(0.4) * width.powf(0.48) - 12.85).exp();
        if size.columns == MOST_COLUMNS_CENTRE_FIRST {
            kept_nodes *= 0.75;
        }
        // Distances take so many times the nodes that are kept and made, and the time.
        let [kept, made, time] = if region.distance {
            [1.7, 2.3, 3.0]
        } else {
            [1.0; 3]
        };
        Estimate {
            kept_nodes: kept * kept_nodes,
            made_nodes: made * 2.5 * kept_nodes + 3e4,
            seconds: time * 1.5e-6 * kept_nodes,
            rough: size.rows.min(size.columns) < 4,
        }
    }

    fn statistics(
        region: &Region<Self>,
        table: &StoneTable,
        job: &Job,
    ) -> Result<Statistics, Error> {
        statistics::count(region, table, job)
    }
}
