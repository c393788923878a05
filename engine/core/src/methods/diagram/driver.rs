//! Runs a solve plan step by step. Between steps it grows the store, collects garbage and saves checkpoints.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use serde::{Serialize, de::DeserializeOwned};

use super::{
    Halt, Manager, NodeId, Shape, Solved, StoredDiagram,
    cache::OperationCache,
    file::write_nodes,
    pages::Pages,
    sizing::{Sizes, id_bits},
    unique::{Live, Nodes, PaddedCounter, UniqueTable},
};
use crate::{
    job::{Job, Layout, Task, decode, encode},
    rules::Error,
    table::{Storage, Table},
};

const CHECKPOINT_ENCODING: &str = "diagram-work/1";

/// All that a solve plan knows between steps. Nodes that it does not reach are garbage.
pub trait Roots: Clone + Send + Sync + Serialize + DeserializeOwned {
    /// Every id that it holds. They change when garbage is collected.
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId>;
}

/// What follows a step.
pub enum Next {
    /// Another, with this activity and this share of the whole time gone.
    Step(String, f64),
    Done,
    /// The solve plan cannot go on.
    Fail(Error),
}

/// How a game is solved, as a series of steps on a manager with nodes of `N` words.
pub trait SolvePlan<const N: usize>: Sync {
    type State: Roots;

    /// The most pieces of work in one step, memory allowing.
    const PIECES: usize = 1;

    fn shape(&self) -> Shape;

    fn begin(&self) -> Self::State;

    /// Whether a state from a checkpoint is one that steps could have left.
    fn accepts(&self, state: &Self::State) -> bool;

    /// Does at most `pieces` pieces of work. It changes `state` only once nothing can halt it.
    fn step(
        &self,
        manager: &Manager<N>,
        state: &mut Self::State,
        pieces: usize,
    ) -> Result<Next, Halt>;
}

/// The layout of a diagram's checkpoint, to which a game adds every choice that its solve plan's state depends on.
pub fn layout() -> Layout {
    Layout::new(CHECKPOINT_ENCODING)
}

/// Runs a solve plan for a task, from its checkpoint if there is one.
pub fn solve<const N: usize, R: SolvePlan<N>>(
    plan: &R,
    layout: &Layout,
    task: &Task,
) -> Result<Solved<N, R::State>, Error> {
    let shape = plan.shape();
    let (graph, state) = match task.resume(layout, |file| load(plan, file))? {
        Some((graph, state)) => (Some(graph), state),
        None => (None, plan.begin()),
    };
    drive(
        plan,
        first_core(&shape, graph, task.job())?,
        state,
        task.job(),
        Some((task, layout)),
    )
}

/// Runs a solve plan without checkpoints, on a store that starts with the nodes of `graph`, if there is one.
pub fn run<const N: usize, R: SolvePlan<N>>(
    plan: &R,
    graph: impl Into<Option<StoredDiagram<N>>>,
    job: &Job,
) -> Result<R::State, Error> {
    let manager = first_core(&plan.shape(), graph.into(), job)?;
    Ok(drive(plan, manager, plan.begin(), job, None)?.state)
}

fn drive<'a, const N: usize, R: SolvePlan<N>>(
    plan: &R,
    mut manager: Manager<'a, N>,
    mut state: R::State,
    job: &'a Job,
    saving: Option<(&Task, &Layout)>,
) -> Result<Solved<N, R::State>, Error> {
    let shape = plan.shape();
    let keep = |nodes: &Nodes<N>, state: &R::State| match saving {
        Some((task, layout)) => save(task, layout, &shape, nodes, state),
        None => Ok(()),
    };
    // Saves what is not saved yet, and gives the error to end with.
    let give_up = |error: Error, unsaved: bool, nodes: &Nodes<N>, state: &R::State| {
        if unsaved {
            keep(nodes, state).err().unwrap_or(error)
        } else {
            error
        }
    };
    let (mut pieces, mut steps, mut unsaved, mut old_nodes) =
        (R::PIECES, 0, false, manager.store.nodes.len());
    loop {
        let outcome = job.parallel(|| plan.step(&manager, &mut state, pieces));
        if !matches!(outcome, Ok(Next::Step(..))) {
            job.progress()
                .count("nodes made", (manager.store.nodes.len() - old_nodes) as u64);
            job.progress().count(
                "expansions",
                manager
                    .expanded
                    .iter()
                    .map(|PaddedCounter(count)| count.load(Relaxed) as u64)
                    .sum(),
            );
        }
        match outcome {
            Ok(Next::Done) => {
                return Ok(Solved {
                    nodes: manager.into_nodes(),
                    shape,
                    state,
                });
            }
            Ok(Next::Fail(error)) => return Err(error),
            Ok(Next::Step(activity, fraction)) => {
                job.progress().advance(activity, fraction);
                (steps, unsaved) = (steps + 1, true);
                if saving.is_some_and(|(task, _)| task.checkpoint_is_due()) {
                    keep(&manager.store.nodes, &state)?;
                    unsaved = false;
                }
            }
            Err(Halt::Stopped) => {
                let stop = job
                    .check_stopped()
                    .err()
                    .unwrap_or(Error::Failed("the solve was stopped".into()));
                return Err(give_up(stop, unsaved, &manager.into_nodes(), &state));
            }
            Err(Halt::Full) => {
                let nodes = manager.into_nodes();
                let (live, capacity) = (live(&shape, &nodes, &mut state), nodes.capacity());
                // Where nearly all is garbage and many steps fit, collecting is enough.
                let growth = if steps >= 8 && live.count < capacity / 16 {
                    1.0
                } else {
                    2.0
                };
                let sizes = shape.sizes(N, capacity as f64 * growth, live.count, job);
                let stuck = steps == 0 && sizes.is_some_and(|sizes| sizes.nodes <= capacity);
                let Some(sizes) = sizes.filter(|_| !stuck || pieces > 1) else {
                    return Err(give_up(
                        job.out_of_memory("the diagram"),
                        unsaved,
                        &nodes,
                        &state,
                    ));
                };
                if stuck {
                    pieces = pieces.div_ceil(8);
                }
                // The system may refuse memory that the budget allows.
                let kept = Nodes::new(sizes.nodes, live.renumbered(&nodes).map(Ok))
                    .map_err(|refusal| give_up(refusal, unsaved, &nodes, &state))?;
                state.roots().for_each(|root| *root = live.new_id(*root));
                drop((nodes, live));
                job.progress().count("collections", 1);
                (steps, old_nodes) = (0, kept.len());
                let room = Room::new::<N>(&shape, sizes)
                    .map_err(|refusal| give_up(refusal, unsaved, &kept, &state))?;
                manager = Manager::new(kept, room, job);
            }
        }
    }
}

fn first_core<'a, const N: usize>(
    shape: &Shape,
    graph: Option<StoredDiagram<N>>,
    job: &'a Job,
) -> Result<Manager<'a, N>, Error> {
    let live = graph
        .as_ref()
        .map_or(shape.constants as usize, StoredDiagram::len);
    let sizes = shape
        .sizes(N, shape.expected_nodes, live, job)
        .ok_or_else(|| job.out_of_memory("the diagram"))?;
    // The graph is dropped before the caches are made, so that its mapped pages leave the budget.
    let nodes = match graph {
        Some(graph) => Nodes::new(
            sizes.nodes,
            (0..live as u32).map(|id| graph.words(NodeId::new(id))),
        )?,
        None => Nodes::new(
            sizes.nodes,
            (0..shape.constants).map(|constant| Ok([constant; N])),
        )?,
    };
    Ok(Manager::new(nodes, Room::new::<N>(shape, sizes)?, job))
}

/// The memory that a manager needs beside its nodes.
struct Room {
    index: Pages<AtomicU32>,
    narrow: OperationCache<1>,
    wide: OperationCache<2>,
}

impl Room {
    fn new<const N: usize>(shape: &Shape, sizes: Sizes) -> Result<Room, Error> {
        let bits = id_bits(sizes.nodes);
        Ok(Room {
            index: UniqueTable::<N>::index(sizes.nodes)?,
            narrow: OperationCache::new(sizes.narrow, (shape.narrow.bits)(bits).1)?,
            wide: OperationCache::new(sizes.wide, (shape.wide.bits)(bits).1)?,
        })
    }
}

impl<'a, const N: usize> Manager<'a, N> {
    fn new(
        nodes: Nodes<N>,
        Room {
            index,
            narrow,
            wide,
        }: Room,
        job: &'a Job,
    ) -> Manager<'a, N> {
        Manager {
            bits: id_bits(nodes.capacity()),
            store: job.parallel(|| UniqueTable::new(nodes, index)),
            narrow,
            wide,
            busy: PaddedCounter(1.into()),
            watch: job.progress(),
            expanded: (0..job.threads())
                .map(|_| PaddedCounter::default())
                .collect(),
        }
    }

    /// Frees the index and the caches.
    fn into_nodes(self) -> Nodes<N> {
        self.store.nodes
    }
}

fn live<const N: usize>(shape: &Shape, nodes: &Nodes<N>, state: &mut impl Roots) -> Live {
    nodes.live(
        shape.branches,
        shape.constants,
        &state.roots().map(|root| *root).collect::<Vec<_>>(),
    )
}

/// Saves the state and the nodes that it reaches. The store and its caches stay as they are.
fn save<const N: usize>(
    task: &Task,
    layout: &Layout,
    shape: &Shape,
    nodes: &Nodes<N>,
    state: &impl Roots,
) -> Result<(), Error> {
    let mut state = state.clone();
    let live = live(shape, nodes, &mut state);
    state.roots().for_each(|root| *root = live.new_id(*root));
    task.save(layout, |out| {
        task.job().parallel(|| {
            write_nodes(out, live.renumbered(nodes))?;
            out.section("state", Storage::Raw)?;
            out.write(&encode(&state)?)
        })
    })
}

fn load<const N: usize, R: SolvePlan<N>>(
    plan: &R,
    file: &Table,
) -> Result<(StoredDiagram<N>, R::State), Error> {
    let shape = plan.shape();
    file.verify()?;
    // The file is whole, so whatever does not fit is the work of another build.
    let graph = StoredDiagram::new(file, shape.branches, shape.constants)
        .and_then(|graph| graph.check().map(|()| graph))
        .map_err(|_| Layout::mismatch("kind of node"))?;
    let state = decode::<R::State>(&file.section("state")?.read_all()?)
        .ok()
        .and_then(|mut state| {
            let in_range = state.roots().all(|root| root.index() < graph.len());
            (in_range && plan.accepts(&state)).then_some(state)
        });
    Ok((graph, state.ok_or_else(|| Layout::mismatch("steps"))?))
}
