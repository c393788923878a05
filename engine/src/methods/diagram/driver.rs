//! Runs a recipe step by step. Between steps it grows the store, collects garbage and saves checkpoints.

use std::sync::atomic::Ordering::Relaxed;

use serde::{Serialize, de::DeserializeOwned};

use super::{
    Core, Flow, Graph, Halt, NodeId, Shape, Solved,
    cache::Cache,
    file::write_nodes,
    sizing::id_bits,
    store::{Alone, Live, Nodes, Store},
};
use crate::{
    job::{Job, Task, decode, encode},
    rules::{Error, Result},
    table::{Storage, Table},
};

const CHECKPOINT_ENCODING: &str = "diagram-work/1";

/// All that a recipe knows between steps. Nodes that it does not reach are garbage.
pub trait Roots: Clone + Send + Sync + Serialize + DeserializeOwned {
    /// Every id that it holds. They change when garbage is collected.
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId>;
}

/// What follows a step.
pub enum Next {
    /// Another, with this activity and this share of the whole time gone.
    Step(String, f64),
    Done,
    /// The recipe cannot go on.
    Fail(Error),
}

/// How a game is solved, as a series of steps on a core with nodes of `N` words.
pub trait Recipe<const N: usize>: Sync {
    type State: Roots;

    /// The most pieces of work in one step, memory allowing.
    const PIECES: usize = 1;

    fn shape(&self) -> Shape;

    fn begin(&self) -> Self::State;

    /// Whether a state from a checkpoint is one that steps could have left.
    fn accepts(&self, state: &Self::State) -> bool;

    /// Does at most `pieces` pieces of work. It changes `state` only once nothing can halt it.
    fn step(&self, core: &Core<N>, state: &mut Self::State, pieces: usize) -> Flow<Next>;
}

/// Runs a recipe for a task, from its checkpoint if there is one.
pub fn solve<const N: usize, R: Recipe<N>>(recipe: &R, task: &Task) -> Result<Solved<N, R::State>> {
    let (shape, job) = (recipe.shape(), task.job());
    let resumed = task.resume(CHECKPOINT_ENCODING, |file| load(recipe, file))?;
    let (graph, state) = resumed.map_or_else(|| (None, recipe.begin()), |(graph, state)| (Some(graph), state));
    drive(recipe, first_core(&shape, graph, job)?, state, job, Some(task))
}

/// Runs a recipe without checkpoints, on a store that starts with the nodes of `graph`, if there is one.
pub fn run<const N: usize, R: Recipe<N>>(
    recipe: &R,
    graph: impl Into<Option<Graph<N>>>,
    job: &Job,
) -> Result<R::State> {
    let core = first_core(&recipe.shape(), graph.into(), job)?;
    Ok(drive(recipe, core, recipe.begin(), job, None)?.state)
}

fn drive<'a, const N: usize, R: Recipe<N>>(
    recipe: &R,
    mut core: Core<'a, N>,
    mut state: R::State,
    job: &'a Job,
    task: Option<&Task>,
) -> Result<Solved<N, R::State>> {
    let shape = recipe.shape();
    let keep = |nodes: &Nodes<N>, state: &R::State| task.map_or(Ok(()), |task| save(task, &shape, nodes, state));
    let (mut pieces, mut steps, mut unsaved, mut old_nodes) = (R::PIECES, 0, false, core.store.nodes.len());
    loop {
        let outcome = job.parallel(|| recipe.step(&core, &mut state, pieces));
        if !matches!(outcome, Ok(Next::Step(..))) {
            job.watch().count("nodes made", (core.store.nodes.len() - old_nodes) as u64);
            job.watch().count("expansions", core.expanded.iter().map(|Alone(count)| count.load(Relaxed) as u64).sum());
        }
        match outcome {
            Ok(Next::Done) => return Ok(Solved { nodes: core.into_nodes(), shape, state }),
            Ok(Next::Fail(error)) => return Err(error),
            Ok(Next::Step(activity, fraction)) => {
                job.watch().advance(activity, fraction);
                (steps, unsaved) = (steps + 1, true);
                if task.is_some_and(Task::checkpoint_is_due) {
                    keep(&core.store.nodes, &state)?;
                    unsaved = false;
                }
            }
            Err(Halt::Stopped) => {
                let nodes = core.into_nodes();
                if unsaved {
                    keep(&nodes, &state)?;
                }
                return Err(job.watch().check().err().unwrap_or(Error::Failed("the solve was stopped".into())));
            }
            Err(Halt::Full) => {
                let nodes = core.into_nodes();
                let (live, capacity) = (live(&shape, &nodes, &mut state), nodes.capacity());
                // Where nearly all is garbage and many steps fit, collecting is enough.
                let growth = if steps >= 8 && live.count < capacity / 16 { 1.0 } else { 2.0 };
                let sizes = shape.sizes(N, capacity as f64 * growth, live.count, job);
                let stuck = steps == 0 && sizes.is_some_and(|sizes| sizes.nodes <= capacity);
                let Some(sizes) = sizes.filter(|_| !stuck || pieces > 1) else {
                    if unsaved {
                        keep(&nodes, &state)?;
                    }
                    return Err(job.out_of_memory("the diagram"));
                };
                if stuck {
                    pieces = pieces.div_ceil(8);
                }
                state.roots().for_each(|root| *root = live.new_id(*root));
                let kept = Nodes::new(sizes.nodes, live.renumbered(&nodes).map(Ok))?;
                drop((nodes, live));
                job.watch().count("collections", 1);
                (steps, old_nodes) = (0, kept.len());
                core = Core::new(&shape, kept, [sizes.narrow, sizes.wide], job)?;
            }
        }
    }
}

fn first_core<'a, const N: usize>(shape: &Shape, graph: Option<Graph<N>>, job: &'a Job) -> Result<Core<'a, N>> {
    let live = graph.as_ref().map_or(shape.constants as usize, Graph::len);
    let sizes = shape.sizes(N, shape.expected_nodes, live, job).ok_or_else(|| job.out_of_memory("the diagram"))?;
    // The graph is dropped before the caches are made, so that its mapped pages leave the budget.
    let nodes = match graph {
        Some(graph) => Nodes::new(sizes.nodes, (0..live as NodeId).map(|id| graph.node(id)))?,
        None => Nodes::new(sizes.nodes, (0..shape.constants).map(|constant| Ok([constant; N])))?,
    };
    Core::new(shape, nodes, [sizes.narrow, sizes.wide], job)
}

impl<'a, const N: usize> Core<'a, N> {
    fn new(shape: &Shape, nodes: Nodes<N>, [narrow, wide]: [usize; 2], job: &'a Job) -> Result<Core<'a, N>> {
        let bits = id_bits(nodes.capacity());
        Ok(Core {
            store: job.parallel(|| Store::new(nodes))?,
            narrow: Cache::new(narrow, (shape.narrow.bits)(bits).1)?,
            wide: Cache::new(wide, (shape.wide.bits)(bits).1)?,
            bits,
            busy: Alone(1.into()),
            watch: job.watch(),
            expanded: (0..job.threads()).map(|_| Alone::default()).collect(),
        })
    }

    /// Frees the index and the caches.
    fn into_nodes(self) -> Nodes<N> {
        self.store.nodes
    }
}

fn live<const N: usize>(shape: &Shape, nodes: &Nodes<N>, state: &mut impl Roots) -> Live {
    nodes.live(shape.branches, shape.constants, &state.roots().map(|root| *root).collect::<Vec<_>>())
}

/// Saves the state and the nodes that it reaches. The store and its caches stay as they are.
fn save<const N: usize>(task: &Task, shape: &Shape, nodes: &Nodes<N>, state: &impl Roots) -> Result<()> {
    let mut state = state.clone();
    let live = live(shape, nodes, &mut state);
    state.roots().for_each(|root| *root = live.new_id(*root));
    task.save(CHECKPOINT_ENCODING, |out| {
        task.job().parallel(|| {
            write_nodes(out, live.renumbered(nodes))?;
            out.section("state", Storage::Raw)?;
            out.write(&encode(&state)?)
        })
    })
}

fn load<const N: usize, R: Recipe<N>>(recipe: &R, file: &Table) -> Result<(Graph<N>, R::State)> {
    let shape = recipe.shape();
    file.verify()?;
    let graph = Graph::new(file, shape.branches, shape.constants)?;
    graph.check()?;
    let state = decode::<R::State>(&file.section("state")?.read_all()?).ok().and_then(|mut state| {
        let in_range = state.roots().all(|root| (*root as usize) < graph.len());
        (in_range && recipe.accepts(&state)).then_some(state)
    });
    Ok((graph, state.ok_or_else(|| file.damaged("its state does not fit this solve"))?))
}
