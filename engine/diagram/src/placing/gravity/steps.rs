//! The solve plan for a game with gravity.

use foregone_core::{
    job::{Job, Layout},
    rules::Error,
};

use super::{columns::Columns, first_columns::FirstColumns};
use crate::{
    cache::CacheShape,
    key::Extra,
    manager::Manager,
    operation::Halt,
    placing::{
        builder::Builder,
        rules::{Moves, Placing},
        steps::Prefixes,
    },
    plan::{Next, SolvePlan},
    sizing::Shape,
};

/// The nodes and caches of a game's solve.
pub fn shape(game: &dyn Placing, columns: &Columns) -> Shape {
    Shape {
        branches: 3,
        constants: game.constants(),
        expected_nodes: game.expected_nodes(false),
        // The pairs, the order of the prefixes, and the copies in a checkpoint.
        state_bytes: (FirstColumns::slots(columns) as u64).saturating_mul(48),
        narrow: CacheShape::for_joins(1.25),
        wide: CacheShape {
            name: "subgames",
            per_node: 0.35,
            parameter_bits: 0,
            detail_bits: 6,
            extra: Extra::Id,
        },
    }
}

/// Solves one game.
pub struct GravityGame<'a> {
    game: &'a dyn Placing,
    shape: Shape,
    moves: Moves,
    first: FirstColumns,
}

impl<'a> GravityGame<'a> {
    pub fn new(game: &'a dyn Placing, columns: Columns, job: &Job) -> Result<Self, Error> {
        let shape = shape(game, &columns);
        shape.check_state_fits(job)?;
        Ok(GravityGame {
            game,
            shape,
            moves: Moves::new(game),
            first: FirstColumns::new(columns),
        })
    }

    /// Adds to the arrangement's layout what else [`Prefixes`] depend on.
    pub fn layout(&self, layout: Layout) -> Layout {
        layout.with("cells of the first columns", self.first.cells(), ())
    }
}

impl SolvePlan<3> for GravityGame<'_> {
    type State = Prefixes;
    const PIECES: usize = 1 << 10;

    fn shape(&self) -> Shape {
        self.shape
    }

    fn begin(&self) -> Prefixes {
        Prefixes::default()
    }

    fn accepts(&self, state: &Prefixes) -> bool {
        state.pairs.len() == FirstColumns::slots(&self.first.columns)
            && state.done <= self.first.prefixes.len()
    }

    fn step(
        &self,
        manager: &Manager<3>,
        state: &mut Prefixes,
        pieces: usize,
    ) -> Result<Next, Halt> {
        let first = &self.first;
        if state.pairs.is_empty() {
            let builder = Builder::new(manager, self.game.constants());
            let ends = self
                .game
                .ends(&builder.with_gravity(Some(&first.columns)))?;
            state.pairs = first.spread(manager, ends);
        } else if let Some(tier) = first.tiers.iter().find(|tier| tier.contains(&state.done)) {
            let prefixes = state.done..tier.end.min(state.done + pieces);
            first.solve_prefixes(&self.moves, manager, prefixes.clone(), &mut state.pairs)?;
            state.done = prefixes.end;
        } else {
            state.pairs = vec![first.gather(manager, &state.pairs)?];
            return Ok(Next::Done);
        }
        let tiers = first.tiers.len();
        let finished = first.tiers.partition_point(|tier| tier.end <= state.done);
        let activity = format!("tier {} of {tiers}", tiers.min(finished + 1));
        Ok(Next::Step(
            activity,
            state.done as f64 / first.prefixes.len() as f64,
        ))
    }
}
