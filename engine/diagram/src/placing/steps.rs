//! The solve plans for games of placing stones. The first stride is solved in steps, so that a long
//! solve has places to stop, and the others inside [`Subgame`].

use foregone_core::{
    job::{Job, Layout},
    rules::Error,
};
use serde::{Deserialize, Serialize};

use super::{
    branch::{Branch, Pair},
    builder::Builder,
    rules::{Moves, Placing},
    stride::Stride,
    subgame::Subgame,
};
use crate::{
    driver,
    manager::{Halt, Manager},
    node::NodeId,
    plan::{Next, Roots, SolvePlan},
    sizing::{CacheShape, Shape},
};

/// The nodes and caches of a game's solve.
pub fn shape(game: &dyn Placing) -> Shape {
    // The key of a subgame is two ids, and six bits of depth unless the game is monotone.
    let subgame_bits: fn(u32) -> (u32, u32) = if game.is_monotone() {
        |id| (2 * id, 2 * id)
    } else {
        |id| (2 * id + 6, 2 * id)
    };
    Shape {
        branches: 3,
        constants: game.constants(),
        expected_nodes: game.expected_nodes(),
        // The pairs, the order of the prefixes, and a checkpoint's copies.
        state_bytes: 48 * game.strides()[0].colourings() as u64,
        narrow: CacheShape::for_joins(4.0),
        wide: CacheShape {
            per_node: 0.7,
            bits: subgame_bits,
        },
    }
}

/// Solves one game.
pub struct OneGame<'a> {
    game: &'a dyn Placing,
    moves: Moves,
    strides: Vec<Stride>,
}

/// A pair for each colouring of the first stride: its solution if it is among the first `done`
/// prefixes, and else its ends. In the end there is one pair, which is the whole game's solution.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Prefixes {
    pub pairs: Vec<Pair>,
    done: usize,
}

impl Roots for Prefixes {
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId> {
        self.pairs.as_flattened_mut().iter_mut()
    }
}

impl<'a> OneGame<'a> {
    pub fn new(game: &'a dyn Placing, job: &Job) -> Result<OneGame<'a>, Error> {
        // The strides are made before the manager, so their memory is checked here.
        if shape(game).state_bytes > job.usable_memory() {
            return Err(job.out_of_memory("the diagram"));
        }
        Ok(OneGame {
            game,
            moves: Moves::new(game),
            strides: game.strides().into_iter().map(Stride::new).collect(),
        })
    }

    /// What [`Prefixes`] depend on. The caller must add the order of the cells. The inner strides
    /// leave no trace in the state.
    pub fn layout(&self) -> Layout {
        let first = &self.strides[0];
        let original_cells = (self.game.cells() / 3).min(13);
        let order = first.order_checksum();
        let original_order = first.has_original_order().then_some(order);
        let branches = [Branch::White, Branch::Empty, Branch::Black].map(Branch::index);
        driver::layout()
            .with("branches", branches, [0, 1, 2])
            .with("first stride", first.shape.cells, original_cells)
            .with("order of prefixes", order, original_order)
    }
}

impl SolvePlan<3> for OneGame<'_> {
    type State = Prefixes;
    const PIECES: usize = 1 << 13;

    fn shape(&self) -> Shape {
        shape(self.game)
    }

    fn begin(&self) -> Prefixes {
        Prefixes::default()
    }

    fn accepts(&self, state: &Prefixes) -> bool {
        let stride = &self.strides[0];
        state.pairs.len() == stride.shape.colourings() && state.done <= stride.prefixes.len()
    }

    fn step(
        &self,
        manager: &Manager<3>,
        state: &mut Prefixes,
        pieces: usize,
    ) -> Result<Next, Halt> {
        let stride = &self.strides[0];
        if state.pairs.is_empty() {
            let ends = self
                .game
                .ends(&Builder::new(manager, self.game.constants()))?;
            state.pairs = stride.spread(manager, &[ends]);
        } else if let Some(tier) = stride.tiers.iter().find(|tier| tier.contains(&state.done)) {
            // Late tiers have few prefixes but hard ones, so they too are cut up.
            let pieces = pieces.min((tier.len() / 4).max(512));
            let prefixes = &stride.prefixes[state.done..tier.end.min(state.done + pieces)];
            let whole = Subgame {
                moves: &self.moves,
                strides: &self.strides,
            };
            whole.solve_prefixes(manager, prefixes, &mut state.pairs)?;
            state.done += prefixes.len();
        } else {
            state.pairs = stride.gather(manager, &state.pairs)?;
            return Ok(Next::Done);
        }
        let tier = stride.tier_after(state.done) + 1;
        let activity = format!("tier {tier} of {}", stride.tiers.len());
        Ok(Next::Step(activity, stride.time_share(state.done)))
    }
}

/// Solves several games one after another with one manager, so that they share nodes, caches and a
/// table. There must be at least one. They must differ only in their ends, or a cached subgame of
/// one would be wrong for another.
pub struct SeveralGames<'a>(pub Vec<OneGame<'a>>);

/// The state of [`SeveralGames`].
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Solutions {
    /// The solution of each game that is done.
    pub solved: Vec<Pair>,
    current: Prefixes,
}

impl Roots for Solutions {
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId> {
        let solved = self.solved.as_flattened_mut().iter_mut();
        solved.chain(self.current.roots())
    }
}

impl SolvePlan<3> for SeveralGames<'_> {
    type State = Solutions;
    const PIECES: usize = OneGame::PIECES;

    fn shape(&self) -> Shape {
        self.0[0].shape()
    }

    fn begin(&self) -> Solutions {
        Solutions::default()
    }

    fn accepts(&self, state: &Solutions) -> bool {
        let Some(game) = self.0.get(state.solved.len()) else {
            return false;
        };
        let is_new = state.current.pairs.is_empty() && state.current.done == 0;
        is_new || game.accepts(&state.current)
    }

    fn step(
        &self,
        manager: &Manager<3>,
        state: &mut Solutions,
        pieces: usize,
    ) -> Result<Next, Halt> {
        let done = state.solved.len();
        let share = |fraction: f64| (done as f64 + fraction) / self.0.len() as f64;
        match self.0[done].step(manager, &mut state.current, pieces)? {
            Next::Step(activity, fraction) => Ok(Next::Step(activity, share(fraction))),
            Next::Fail(error) => Ok(Next::Fail(error)),
            Next::Done => {
                let finished = std::mem::take(&mut state.current);
                state.solved.push(finished.pairs[0]);
                if state.solved.len() == self.0.len() {
                    Ok(Next::Done)
                } else {
                    Ok(Next::Step("the other side".into(), share(1.0)))
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;
    use crate::placing::{AnySet, StrideShape};
    use foregone_core::rules::Side;

    const ROWS: usize = 2;
    const CELLS: usize = 3 * ROWS;
    const NO: NodeId = NodeId::new(0);
    const YES: NodeId = NodeId::new(1);

    /// Black wins by holding one of some sets, and else White wins. With gravity, each column is a
    /// stride that is read from the bottom up.
    struct MakerBreaker {
        sets: Vec<u64>,
        has_gravity: bool,
    }

    /// The empty cells must be the top ones, and only the lowest of them may be filled.
    fn drop_in_column(empty: u16) -> Option<u16> {
        (empty + 1).is_power_of_two().then_some(empty.div_ceil(2))
    }

    impl Placing for MakerBreaker {
        fn cells(&self) -> usize {
            CELLS
        }

        fn constants(&self) -> u32 {
            2
        }

        fn ends(&self, builder: &Builder) -> Result<Pair, Halt> {
            let test = |with_empty| AnySet {
                stone: Branch::Black,
                with_empty,
                values: [NO, YES],
            };
            let has_won = builder.any_set(test(false), &self.sets)?;
            let may_win = builder.any_set(test(true), &self.sets)?;
            Ok([has_won, may_win])
        }

        fn steps(&self) -> Option<[Vec<NodeId>; 2]> {
            None
        }

        fn is_monotone(&self) -> bool {
            !self.has_gravity
        }

        fn expected_nodes(&self) -> f64 {
            1e3
        }

        fn strides(&self) -> Vec<StrideShape> {
            if self.has_gravity {
                vec![
                    StrideShape {
                        cells: ROWS,
                        moves: drop_in_column
                    };
                    CELLS / ROWS
                ]
            } else {
                StrideShape::free_placement(CELLS)
            }
        }
    }

    impl MakerBreaker {
        fn is_supported(&self, filled: u64, cell: usize) -> bool {
            !self.has_gravity || cell.is_multiple_of(ROWS) || filled >> (cell - 1) & 1 == 1
        }

        fn black_wins(&self, stones: [u64; 2], mover: Side) -> bool {
            let filled = stones[0] | stones[1];
            if filled.count_ones() as usize == CELLS {
                return self.sets.iter().any(|set| set & !stones[Side::First] == 0);
            }
            let wanted = mover == Side::First;
            for cell in 0..CELLS {
                if filled >> cell & 1 == 0 && self.is_supported(filled, cell) {
                    let mut next = stones;
                    next[mover] |= 1 << cell;
                    if self.black_wins(next, !mover) == wanted {
                        return wanted;
                    }
                }
            }
            !wanted
        }

        /// Compares the functions of the cells from `cell` on with minimax, at every position.
        fn compare(&self, manager: &Manager<3>, pair: Pair, cell: usize, stones: [u64; 2]) {
            if cell == CELLS {
                let expected = Side::BOTH.map(|mover| self.black_wins(stones, mover));
                assert_eq!(
                    pair.map(|f| f == YES),
                    expected,
                    "{:?} at {stones:?}",
                    self.sets
                );
                return;
            }
            for branch in Branch::ALL {
                let mut stones = stones;
                if let Some(side) = branch.stone() {
                    if !self.is_supported(stones[0] | stones[1], cell) {
                        continue;
                    }
                    stones[side] |= 1 << cell;
                }
                self.compare(
                    manager,
                    pair.map(|f| manager.node(f)[branch]),
                    cell + 1,
                    stones,
                );
            }
        }
    }

    /// Solves a game in one step, and checks the result while the manager is at hand.
    struct Checked<'a>(&'a MakerBreaker, OneGame<'a>);

    impl SolvePlan<3> for Checked<'_> {
        type State = Prefixes;

        fn shape(&self) -> Shape {
            self.1.shape()
        }

        fn begin(&self) -> Prefixes {
            Prefixes::default()
        }

        fn accepts(&self, _: &Prefixes) -> bool {
            false
        }

        fn step(&self, manager: &Manager<3>, _: &mut Prefixes, _: usize) -> Result<Next, Halt> {
            let mut state = Prefixes::default();
            while let Next::Step(..) = self.1.step(manager, &mut state, OneGame::PIECES)? {}
            self.0.compare(manager, state.pairs[0], 0, [0, 0]);
            Ok(Next::Done)
        }
    }

    #[test]
    fn strides_with_and_without_gravity_agree_with_minimax() {
        let job = Job::new(None).unwrap();
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for round in 0..20 {
            let mut three_cells =
                || (0..3).fold(0, |set, _| set | 1 << random.random_range(0..CELLS));
            let game = MakerBreaker {
                sets: (0..4).map(|_| three_cells()).collect(),
                has_gravity: round % 2 == 1,
            };
            let plan = Checked(&game, OneGame::new(&game, &job).unwrap());
            driver::run(&plan, None, &job).unwrap();
        }
    }
}
