//! The positions that play reaches in a game with gravity, as a diagram of their own.
//!
//! Not every colouring with the right numbers of stones is reached: there must be an order in which
//! to drop them by turns. The colourings that have one are found a ply at a time, with no regard to
//! the end of the game, which keeps their diagram small. A game that is over stays over as stones
//! are added, so each of them that is unfinished is reached. The finished ones follow by one move.

use foregone_core::{
    job::Job,
    rules::{Error, Side},
};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{
    columns::Columns,
    one_move::Direction,
    tally::{Children, Tally},
};
use crate::{
    cache::CacheShape,
    driver,
    manager::Manager,
    node::NodeId,
    operation::Halt,
    placing::{
        branch::{Branch, Pair},
        builder::Builder,
        count::Leaf,
        table::{Root, StoneTable},
    },
    plan::{Next, Roots, SolvePlan},
    sizing::Shape,
};

const NO: NodeId = NodeId::constant(0);
const YES: NodeId = NodeId::constant(1);
/// The memory of a node while it is copied out of the manager.
const COPIED_NODE_BYTES: u64 = 96;

/// Builds the function that gives the first of two constants where nobody has won, and else the
/// second.
type IsWon<'a> = dyn Fn(&Builder, [NodeId; 2]) -> Result<NodeId, Halt> + Sync + 'a;

/// The positions that play reaches from the empty colouring.
pub struct Reachable {
    columns: Columns,
    sets: Sets,
}

/// Sets of positions, as functions that are 1 for their members.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Sets {
    /// The children of each node, by its id.
    nodes: Vec<[NodeId; 3]>,
    /// Those in which nobody has won, with each side to move.
    open: Pair,
    /// The others, with each side to move.
    won: Pair,
}

impl Reachable {
    /// Finds them, where `first` moves first. `is_won` builds the function that gives the first of
    /// two constants where nobody has won, and else the second. Nobody may have won at the start.
    pub fn new(columns: Columns, first: Side, is_won: &IsWon, job: &Job) -> Result<Self, Error> {
        let plan = Forwards {
            columns: &columns,
            first,
            is_won,
            job,
        };
        let sets = driver::run(&plan, None, job)?.sets;
        Ok(Reachable { columns, sets })
    }

    /// The number of positions in which nobody has won, by their number of empty cells.
    pub fn count_open(&self, job: &Job) -> Result<Vec<u128>, Error> {
        self.count(self.sets.open, job)
    }

    /// The same for those in which somebody has.
    pub fn count_won(&self, job: &Job) -> Result<Vec<u128>, Error> {
        self.count(self.sets.won, job)
    }

    fn count(&self, sets: Pair, job: &Job) -> Result<Vec<u128>, Error> {
        let mut counts = vec![0; self.columns.cells() + 1];
        let tally = self.tally(&|constant| Ok([constant; 3]), job);
        for set in sets {
            for leaf in tally.count(YES, set)? {
                counts[leaf.empty] += leaf.count;
            }
        }
        Ok(counts)
    }

    /// Counts the positions in which nobody has won and `mover` is to move, by their number of empty
    /// cells and by where they lead from `root` in a table. In that function, Black is the player
    /// who is `black` here. Those that lead to the constant 0 are left out.
    pub fn count_in(
        &self,
        mover: Side,
        table: &StoneTable,
        root: Root,
        black: Side,
        job: &Job,
    ) -> Result<Vec<Leaf>, Error> {
        table.table().expect_scan();
        let children = |id| {
            let mut children = table.diagram.node(id)?;
            if black == Side::Second {
                children.swap(Branch::White.index(), Branch::Black.index());
            }
            Ok(children)
        };
        self.tally(&children, job)
            .count(root.node, self.sets.open[mover])
    }

    fn tally<'a>(&'a self, function: &'a Children<'a>, job: &'a Job) -> Tally<'a> {
        Tally {
            columns: &self.columns,
            function,
            set: &self.sets.nodes,
            job,
        }
    }
}

/// The solve plan, with a step for each ply and one to finish.
struct Forwards<'a> {
    columns: &'a Columns,
    first: Side,
    is_won: &'a IsWon<'a>,
    job: &'a Job,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Progress {
    /// The number of plies that are done.
    plies: usize,
    /// The colourings that have an order, of the last of those plies.
    latest: NodeId,
    /// Those of all the plies, with each side to move.
    ordered: Pair,
    /// The result, whose ids are its own.
    sets: Sets,
}

impl Roots for Progress {
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId> {
        self.ordered.iter_mut().chain([&mut self.latest])
    }
}

impl Forwards<'_> {
    fn add_ply(&self, builder: &Builder, state: &mut Progress) -> Result<(), Halt> {
        let mover = Side::after(self.first.index() + state.plies);
        let latest = if state.plies == 0 {
            let mut all_empty = YES;
            for _ in self.columns.heights() {
                all_empty = builder.node([NO, all_empty, NO])?;
            }
            all_empty
        } else {
            builder.over_moves(!mover, Direction::Predecessors, state.latest)?
        };
        state.ordered[mover] = builder.max(state.ordered[mover], latest)?;
        state.latest = latest;
        state.plies += 1;
        Ok(())
    }

    /// The open sets and then the won ones.
    fn split(&self, builder: &Builder, ordered: Pair) -> Result<[Pair; 2], Halt> {
        let is_open = (self.is_won)(builder, [YES, NO])?;
        let is_won = (self.is_won)(builder, [NO, YES])?;
        let mut open = Pair::default();
        let mut won = Pair::default();
        for side in Side::BOTH {
            open[side] = builder.min(ordered[side], is_open)?;
            let moved = builder.over_moves(side, Direction::Predecessors, open[side])?;
            won[!side] = builder.min(moved, is_won)?;
        }
        Ok([open, won])
    }

    /// Copies a function to the end of `nodes`, children first, and gives its new id.
    fn copy(
        &self,
        manager: &Manager<3>,
        f: NodeId,
        new_ids: &mut FxHashMap<NodeId, NodeId>,
        nodes: &mut Vec<[NodeId; 3]>,
    ) -> Result<NodeId, Error> {
        if f <= YES {
            return Ok(f);
        }
        if let Some(&id) = new_ids.get(&f) {
            return Ok(id);
        }
        self.job.check_stopped()?;
        if nodes.len() as u64 * COPIED_NODE_BYTES > self.job.usable_memory() / 2 {
            return Err(self.job.out_of_memory("the count"));
        }
        let mut children = manager.node(f);
        for child in &mut children {
            *child = self.copy(manager, *child, new_ids, nodes)?;
        }
        let id = NodeId::new(nodes.len() as u64);
        nodes.push(children);
        new_ids.insert(f, id);
        Ok(id)
    }
}

impl SolvePlan<3> for Forwards<'_> {
    type State = Progress;

    fn shape(&self) -> Shape {
        Shape {
            branches: 3,
            constants: 2,
            expected_nodes: 1e5,
            // The copy of the result.
            state_bytes: self.job.usable_memory() / 2,
            narrow: CacheShape::for_joins(2.0),
            wide: CacheShape::UNUSED,
        }
    }

    fn begin(&self) -> Progress {
        Progress::default()
    }

    fn accepts(&self, _: &Progress) -> bool {
        false
    }

    fn step(&self, manager: &Manager<3>, state: &mut Progress, _: usize) -> Result<Next, Halt> {
        let cells = self.columns.cells();
        let builder = Builder::new(manager, 2).with_gravity(Some(self.columns));
        if state.plies <= cells {
            self.add_ply(&builder, state)?;
            let share = state.plies as f64 / (cells + 2) as f64;
            return Ok(Next::Step(
                "finding the positions that play reaches".into(),
                share,
            ));
        }

        let mut sets = self.split(&builder, state.ordered)?;
        let mut nodes = vec![[NO; 3], [YES; 3]];
        let mut new_ids = FxHashMap::default();
        for set in sets.as_flattened_mut() {
            match self.copy(manager, *set, &mut new_ids, &mut nodes) {
                Ok(id) => *set = id,
                Err(error) => return Ok(Next::Fail(error)),
            }
        }
        let [open, won] = sets;
        state.sets = Sets { nodes, open, won };
        Ok(Next::Done)
    }
}
