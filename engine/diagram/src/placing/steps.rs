//! The solve plans for games of placing stones. The first stride is solved in steps, so that a long
//! solve has places to stop, and the others inside [`Subgame`].

use std::sync::OnceLock;

use foregone_core::{
    job::{Job, Layout},
    rules::{Error, Side},
};
use serde::{Deserialize, Serialize};

use super::{
    arrangement::Arrangement,
    branch::{Branch, Pair},
    builder::Builder,
    mirror::Mirror,
    rules::{Moves, Placing},
    stride::{self, Prefix, Stride},
    subgame::{Solution, Subgame},
};
use crate::{
    cache::CacheShape,
    key::Extra,
    manager::Manager,
    node::NodeId,
    operation::Halt,
    plan::{Next, Roots, SolvePlan},
    sizing::Shape,
};

/// The most prefixes of the first stride that one thread solves together.
const PREFIXES_TOGETHER: usize = 512;

/// The nodes and caches of a game's solve.
pub fn shape(game: &dyn Placing, arrangement: &Arrangement) -> Shape {
    let is_mirrored = arrangement.mirror.is_some();
    let has_depth = is_mirrored || !game.is_monotone();
    Shape {
        branches: 3,
        constants: game.constants(),
        expected_nodes: game.expected_nodes(is_mirrored),
        // The pairs, the prefixes and their twins, and the copies in a checkpoint or in `gather`.
        state_bytes: 72 * stride::colourings(arrangement.strides[0]) as u64,
        narrow: CacheShape::for_joins(4.0),
        wide: CacheShape {
            name: "subgames",
            per_node: 0.7,
            parameter_bits: 0,
            detail_bits: if has_depth { 6 } else { 0 },
            extra: Extra::Id,
        },
    }
}

/// Solves one game.
pub struct OneGame<'a> {
    game: &'a dyn Placing,
    shape: Shape,
    moves: Moves,
    mirror: Option<Mirror>,
    strides: Vec<Stride>,
    /// Whether the two sides have the same ends, each in its own view.
    is_symmetric: OnceLock<bool>,
}

/// A pair for each colouring of the first stride: its solution if it is among the first `done`
/// prefixes, and else its ends. In the end there is one pair, which is the whole game's solution.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Prefixes {
    pub pairs: Vec<Pair>,
    pub done: usize,
}

impl Roots for Prefixes {
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId> {
        self.pairs.as_flattened_mut().iter_mut()
    }
}

impl<'a> OneGame<'a> {
    pub fn new(
        game: &'a dyn Placing,
        arrangement: &Arrangement,
        job: &Job,
    ) -> Result<OneGame<'a>, Error> {
        let shape = shape(game, arrangement);
        shape.check_state_fits(job)?;
        let mut strides = Vec::new();
        let mut start = 0;
        for width in &arrangement.strides {
            strides.push(Stride::new(start..start + width, arrangement.mirror));
            start += width;
        }
        Ok(OneGame {
            game,
            shape,
            moves: Moves::new(game),
            mirror: arrangement.mirror,
            strides,
            is_symmetric: OnceLock::new(),
        })
    }

    /// Adds to the arrangement's layout what else [`Prefixes`] depend on.
    pub fn layout(&self, layout: Layout) -> Layout {
        let first = &self.strides[0];
        let order = first.order_checksum();
        let original_order = first.has_original_order().then_some(order);
        let branches = [Branch::White, Branch::Empty, Branch::Black].map(Branch::index);
        layout.with("branches", branches, [0, 1, 2]).with(
            "order of prefixes",
            order,
            original_order,
        )
    }

    /// The game's ends, each in its own side's view.
    fn ends(&self, manager: &Manager<3>) -> Result<Pair, Halt> {
        let constants = self.game.constants();
        let mut ends = self.game.ends(&Builder::new(manager, constants))?;
        if let Some(mirror) = self.mirror {
            ends[Side::Second] = mirror.reflect(manager, constants, ends[Side::Second])?;
        }
        let _ = self.is_symmetric.set(ends[0] == ends[1]);
        Ok(ends)
    }

    /// Whether each prefix has the solution of its twin, with the sides swapped.
    fn is_symmetric(&self, manager: &Manager<3>) -> Result<bool, Halt> {
        if self.mirror.is_none() {
            return Ok(false);
        }
        if self.is_symmetric.get().is_none() {
            self.ends(manager)?;
        }
        Ok(self.is_symmetric.get() == Some(&true))
    }

    /// Replaces the pairs at these prefixes of one tier by their solutions.
    fn solve(
        &self,
        manager: &Manager<3>,
        prefixes: &[Prefix],
        pairs: &mut [Pair],
    ) -> Result<(), Halt> {
        let twins = &self.strides[0].twins;
        let is_symmetric = self.is_symmetric(manager)?;
        let mut wanted = prefixes.to_vec();
        if is_symmetric {
            // The others were solved with their twins, which come before them in the tier.
            wanted.retain(|prefix| prefix.index <= twins[prefix.index as usize]);
        }
        let whole = Subgame {
            moves: &self.moves,
            strides: &self.strides,
            is_mirrored: self.mirror.is_some(),
        };
        let mut solutions = vec![Solution::default(); wanted.len()];
        manager.share(&wanted, &mut solutions, PREFIXES_TOGETHER, &|some, out| {
            out.copy_from_slice(&whole.solve_prefixes(manager, some, pairs)?);
            Ok(())
        })?;
        for (index, [black, white]) in solutions {
            pairs[index] = [black, white];
            if is_symmetric {
                pairs[twins[index] as usize] = [white, black];
            }
        }
        Ok(())
    }
}

impl SolvePlan<3> for OneGame<'_> {
    type State = Prefixes;
    const PIECES: usize = 1 << 13;

    fn shape(&self) -> Shape {
        self.shape
    }

    fn begin(&self) -> Prefixes {
        Prefixes::default()
    }

    fn accepts(&self, state: &Prefixes) -> bool {
        let stride = &self.strides[0];
        state.pairs.len() == stride.prefixes.len() && state.done <= stride.prefixes.len()
    }

    fn step(
        &self,
        manager: &Manager<3>,
        state: &mut Prefixes,
        pieces: usize,
    ) -> Result<Next, Halt> {
        let stride = &self.strides[0];
        if state.pairs.is_empty() {
            state.pairs = stride.spread(manager, &[self.ends(manager)?]);
        } else if let Some(tier) = stride.tiers.iter().find(|tier| tier.contains(&state.done)) {
            // Late tiers have few prefixes but hard ones, so they too are cut up.
            let pieces = pieces.min((tier.len() / 4).max(512));
            let prefixes = &stride.prefixes[state.done..tier.end.min(state.done + pieces)];
            self.solve(manager, prefixes, &mut state.pairs)?;
            state.done += prefixes.len();
        } else {
            state.pairs = stride.gather(manager, state.pairs.clone())?;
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
pub struct SeveralGames<P>(pub Vec<P>);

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

impl<P: SolvePlan<3, State = Prefixes>> SolvePlan<3> for SeveralGames<P> {
    type State = Solutions;
    const PIECES: usize = P::PIECES;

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
    use foregone_core::job::Settings;
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;
    use crate::{driver, placing::AnySet};

    const CELLS: usize = 7;
    const NO: NodeId = NodeId::new(0);
    const YES: NodeId = NodeId::new(1);

    /// Black wins by holding one of some sets when the board is full, and else White wins.
    struct MakerBreaker {
        sets: Vec<u64>,
        claims_monotone: bool,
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
            self.claims_monotone
        }

        fn expected_nodes(&self, _: bool) -> f64 {
            1e3
        }
    }

    impl MakerBreaker {
        fn black_wins(&self, stones: [u64; 2], mover: Side) -> bool {
            let filled = stones[0] | stones[1];
            if filled.count_ones() as usize == CELLS {
                return self.sets.iter().any(|set| set & !stones[Side::First] == 0);
            }
            let wanted = mover == Side::First;
            for cell in (0..CELLS).filter(|cell| filled >> cell & 1 == 0) {
                let mut next = stones;
                next[mover] |= 1 << cell;
                if self.black_wins(next, !mover) == wanted {
                    return wanted;
                }
            }
            !wanted
        }

        /// Compares the functions of the cells from `cell` on with minimax, at every position.
        fn compare(&self, manager: &Manager<3>, pair: Pair, cell: usize, stones: [u64; 2]) {
            if cell == CELLS {
                let expected = Side::BOTH.map(|mover| self.black_wins(stones, mover));
                let found = pair.map(|f| f == YES);
                assert_eq!(found, expected, "{:?} at {stones:?}", self.sets);
                return;
            }
            for branch in Branch::ALL {
                let mut stones = stones;
                if let Some(side) = branch.stone() {
                    stones[side] |= 1 << cell;
                }
                let children = pair.map(|f| manager.node(f)[branch]);
                self.compare(manager, children, cell + 1, stones);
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
            let mut solution = state.pairs[0];
            if let Some(mirror) = self.1.mirror {
                solution[Side::First] = mirror.reflect(manager, 2, solution[Side::First])?;
            }
            self.0.compare(manager, solution, 0, [0, 0]);
            Ok(Next::Done)
        }
    }

    /// The mirrors are no symmetries of these games.
    #[test]
    fn any_strides_mirror_and_width_of_ids_agree_with_minimax() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        for round in 0..40 {
            let mut three_cells =
                || (0..3).fold(0, |set, _| set | 1 << random.random_range(0..CELLS));
            let game = MakerBreaker {
                sets: (0..4).map(|_| three_cells()).collect(),
                claims_monotone: round % 2 == 1,
            };
            let cells: Vec<usize> = (0..CELLS).collect();
            let mut twins = cells.clone();
            for place in (round % 3..CELLS - 1).step_by(random.random_range(2..4)) {
                twins.swap(place, place + 1);
            }
            let mirror = Mirror::of(&cells, |cell| (round >= 10).then_some(twins[cell]));
            assert_eq!(mirror.is_some(), round >= 10);
            let widths = [0; 3].map(|_| random.random_range(1..4));
            let arrangement = Arrangement {
                strides: stride::cut(CELLS, &widths, mirror),
                cells,
                mirror,
            };
            let id_bits = if round % 5 == 0 { "40" } else { "auto" };
            let settings = Settings::default().with("id-bits", id_bits);
            let job = Job::new(None).unwrap().with_settings(settings);
            let plan = Checked(&game, OneGame::new(&game, &arrangement, &job).unwrap());
            driver::run(&plan, None, &job).unwrap();
        }
    }
}
