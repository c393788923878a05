//! Solves several games one after another in one store, so that they share nodes, caches and a table.

use serde::{Deserialize, Serialize};

use super::{Placing, Prefixes, Solve};
use crate::{
    job::{Job, Layout},
    methods::diagram::{Halt, Manager, Next, NodeId, Roots, Shape, SolvePlan},
    rules::Error,
};

/// The solve plan. The games must differ only in their ends, or a cached subgame of one would be wrong for another.
pub struct Several<'a, P>(Vec<Solve<'a, P>>);

impl<'a, P: Placing> Several<'a, P> {
    /// There must be at least one game.
    pub fn new(games: &'a [P], job: &Job) -> Result<Several<'a, P>, Error> {
        games
            .iter()
            .map(|game| Solve::new(game, job))
            .collect::<Result<_, Error>>()
            .map(Several)
    }

    /// What [`Progress`] depends on. The caller must add the order of the cells and of the games.
    pub fn layout(&self) -> Layout {
        self.0[0].layout()
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Status {
    /// The solution of each game that is done.
    pub solved: Vec<super::Pair>,
    current: Prefixes,
}

impl Roots for Status {
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId> {
        self.solved
            .as_flattened_mut()
            .iter_mut()
            .chain(self.current.roots())
    }
}

impl<P: Placing> SolvePlan<3> for Several<'_, P> {
    type State = Status;
    const PIECES: usize = Solve::<P>::PIECES;

    fn shape(&self) -> Shape {
        self.0[0].shape()
    }

    fn begin(&self) -> Status {
        Status::default()
    }

    fn accepts(&self, Status { solved, current }: &Status) -> bool {
        let is_new = current.pairs.is_empty() && current.done == 0;
        self.0
            .get(solved.len())
            .is_some_and(|solve| is_new || solve.accepts(current))
    }

    fn step(&self, manager: &Manager<3>, state: &mut Status, pieces: usize) -> Result<Next, Halt> {
        let (done, all) = (state.solved.len(), self.0.len());
        let share = |fraction: f64| (done as f64 + fraction) / all as f64;
        Ok(
            match self.0[done].step(manager, &mut state.current, pieces)? {
                Next::Step(activity, fraction) => Next::Step(activity, share(fraction)),
                Next::Done => {
                    state
                        .solved
                        .push(std::mem::take(&mut state.current).pairs[0]);
                    if done + 1 == all {
                        Next::Done
                    } else {
                        Next::Step("the other side".into(), share(1.0))
                    }
                }
                failure => failure,
            },
        )
    }
}
