//! Diagrams for games in which Black and White take turns to fill one empty cell.
//!
//! A word gives each cell's colour, and constants rise from White's best value to Black's. A *subgame* is a pair of
//! functions of the cells not yet read: the best that Black can get by a move among the cells already read, and the
//! same for White. Solving it gives the values with Black and with White to move. Prefixes that leave the same pair
//! are the same game from there on, which is where all the saving comes from.

mod count;
mod proof;
mod sets;
mod several;
mod stride;

use serde::{Deserialize, Serialize};

use super::{
    CacheShape, Halt, Join, Manager, Next, NodeId, Operation, Relabel, Roots, Shape, SolvePlan,
    Triage,
};
use crate::{
    job::{Job, Layout},
    rules::Error,
};
use stride::{Prefix, Stride};

pub use self::{count::Balanced, proof::Proof, sets::AnySet, several::Several};

/// The branches of a node.
pub const WHITE: usize = 0;
pub const EMPTY: usize = 1;
pub const BLACK: usize = 2;

/// The cells in the strides after the first. Later cells are taken one at a time.
const INNER_STRIDES: [usize; 5] = [4, 3, 2, 2, 2];

/// Two functions: with Black to move, then with White to move.
pub type Pair = [NodeId; 2];

/// What the method needs to know of a game.
pub trait Placing: Sync {
    /// The number of cells, below 64.
    fn cells(&self) -> usize;

    /// The number of values.
    fn constants(&self) -> u32;

    /// What each side has without a move: the result where the game is over, else no more than any move gives it.
    fn ends(&self, manager: &Manager<3>) -> Result<Pair, Halt>;

    /// What a move by Black, and by White, makes of each value. `None` if moves leave values as they are.
    fn steps(&self) -> Option<[Vec<NodeId>; 2]>;

    /// Whether a stone never harms its owner, and values do not depend on the number of moves.
    fn monotone(&self) -> bool;

    /// About how many nodes a solve makes.
    fn expected_nodes(&self) -> f64;
}

/// The operations that a game's moves come to, for Black and for White.
struct Moves {
    join: Join,
    steps: Option<[Relabel<3>; 2]>,
    monotone: bool,
    constants: u32,
}

impl Moves {
    fn new(game: &impl Placing) -> Moves {
        let constants = game.constants();
        let relabel = |mark, constants| Relabel {
            mark,
            constants,
            branches: [WHITE, EMPTY, BLACK],
        };
        let steps = game
            .steps()
            .map(|[black, white]| [relabel(0, black), relabel(1, white)]);
        Moves {
            join: Join { constants },
            steps,
            monotone: game.monotone(),
            constants,
        }
    }
}

/// The number of cells in the stride that is taken in steps.
fn first_stride(game: &impl Placing) -> usize {
    (game.cells() / 3).min(13)
}

/// The nodes and caches of a game's solve.
pub fn shape(game: &impl Placing) -> Shape {
    let pair_bits: fn(u32) -> (u32, u32) = match game.monotone() {
        true => |id| (2 * id, 2 * id),
        false => |id| (2 * id + 6, 2 * id),
    };
    Shape {
        branches: 3,
        constants: game.constants(),
        expected_nodes: game.expected_nodes(),
        // The pairs, the order of the prefixes, and a checkpoint's copies.
        state_bytes: 48 * 3u64.pow(first_stride(game) as u32),
        narrow: CacheShape {
            per_node: 4.0,
            bits: |id| (2 * id + 3, id),
        },
        wide: CacheShape {
            per_node: 0.7,
            bits: pair_bits,
        },
    }
}

/// The solve plan: the first stride is taken in steps, and the others inside [`Subgame`].
pub struct Solve<'a, P> {
    game: &'a P,
    moves: Moves,
    strides: Vec<Stride>,
}

impl<'a, P: Placing> Solve<'a, P> {
    pub fn new(game: &'a P, job: &Job) -> Result<Solve<'a, P>, Error> {
        // The strides are made before the manager, so they are weighed here.
        if shape(game).state_bytes > job.usable_memory() {
            return Err(job.out_of_memory("the diagram"));
        }
        let first = first_stride(game);
        let mut widths = [first]
            .into_iter()
            .chain(INNER_STRIDES)
            .chain(std::iter::repeat(1));
        let (mut strides, mut left) = (Vec::new(), game.cells());
        while let Some(width) = widths.next().filter(|_| left > 0 || strides.is_empty()) {
            strides.push(Stride::new(width.min(left)));
            left -= width.min(left);
        }
        Ok(Solve {
            game,
            moves: Moves::new(game),
            strides,
        })
    }

    /// What [`Prefixes`] depend on. The game must add the order of its cells. The inner strides leave no trace in them.
    pub fn layout(&self) -> Layout {
        let first = &self.strides[0];
        let order = first.order_checksum();
        super::layout()
            .with("branches", [WHITE, EMPTY, BLACK], [0, 1, 2])
            .with(
                "first stride",
                first.tiers.len() - 1,
                (self.game.cells() / 3).min(13),
            )
            .with(
                "order of prefixes",
                order,
                first.has_original_order().then_some(order),
            )
    }
}

/// A pair for each colouring of the first stride: its solution if it is among the first `done`, else its ends.
/// In the end there is one pair, which is the whole game's solution.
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

impl<P: Placing> SolvePlan<3> for Solve<'_, P> {
    type State = Prefixes;
    const PIECES: usize = 1 << 13;

    fn shape(&self) -> Shape {
        shape(self.game)
    }

    fn begin(&self) -> Prefixes {
        Prefixes::default()
    }

    fn accepts(&self, state: &Prefixes) -> bool {
        state.pairs.len() == self.strides[0].prefixes.len() && state.done <= state.pairs.len()
    }

    fn step(
        &self,
        manager: &Manager<3>,
        state: &mut Prefixes,
        pieces: usize,
    ) -> Result<Next, Halt> {
        let stride = &self.strides[0];
        if state.pairs.is_empty() {
            state.pairs = stride.spread(manager, &[self.game.ends(manager)?]);
        } else if let Some(tier) = stride.tiers.iter().find(|tier| tier.contains(&state.done)) {
            // Late tiers have few prefixes but hard ones, so they too are cut up.
            let pieces = pieces.min((tier.len() / 4).max(512));
            let prefixes: &[Prefix] =
                &stride.prefixes[state.done..tier.end.min(state.done + pieces)];
            let inner = Subgame {
                moves: &self.moves,
                strides: &self.strides[1..],
            };
            stride.settle(manager, &inner, prefixes, &mut state.pairs)?;
            state.done += prefixes.len();
        } else {
            state.pairs = stride.gather(manager, &state.pairs)?;
            return Ok(Next::Done);
        }
        let (tier, fraction) = stride.progress(state.done);
        Ok(Next::Step(
            format!("tier {} of {}", tier + 1, stride.tiers.len()),
            fraction,
        ))
    }
}

/// Solves subgames on the cells of these strides.
struct Subgame<'a> {
    moves: &'a Moves,
    strides: &'a [Stride],
}

impl Operation<3> for Subgame<'_> {
    type Request = Pair;
    type Answer = Pair;
    type Shift = ();
    const WIDE: bool = true;
    const GRAIN: usize = 1;

    #[inline(always)]
    fn triage(&self, pair: Pair) -> Triage<Pair, Pair, ()> {
        // In a monotone game, cells that neither function depends on are not worth a move. In any other, they
        // still decide who moves last.
        let settled = self.moves.monotone && pair[0].max(pair[1]).get() < self.moves.constants;
        if settled || self.strides.is_empty() {
            Triage::Known(pair)
        } else {
            Triage::Ask(pair, ())
        }
    }

    #[inline(always)]
    fn key(&self, pair: Pair, bits: u32) -> u128 {
        let depth = if self.moves.monotone {
            0
        } else {
            self.strides.len() as u128
        };
        depth << (2 * bits) | u128::from(self.pack(pair, bits))
    }

    #[inline(always)]
    fn pack(&self, [black, white]: Pair, bits: u32) -> u64 {
        u64::from(black.get()) << bits | u64::from(white.get())
    }

    #[inline(always)]
    fn unpack(&self, _: Pair, packed: u64, bits: u32) -> Pair {
        [
            NodeId::new((packed >> bits) as u32),
            NodeId::new((packed & ((1 << bits) - 1)) as u32),
        ]
    }

    #[inline(always)]
    fn prefetch(&self, manager: &Manager<3>, pair: Pair) {
        pair.into_iter().for_each(|f| manager.prefetch(f));
    }

    fn expand(
        &self,
        manager: &Manager<3>,
        requests: &[Pair],
        answers: &mut [Pair],
    ) -> Result<(), Halt> {
        let (stride, inner) = (
            &self.strides[0],
            Subgame {
                moves: self.moves,
                strides: &self.strides[1..],
            },
        );
        let mut pairs = stride.spread(manager, requests);
        for tier in &stride.tiers {
            stride.settle(manager, &inner, &stride.prefixes[tier.clone()], &mut pairs)?;
        }
        answers.copy_from_slice(&stride.gather(manager, &pairs)?);
        Ok(())
    }
}
