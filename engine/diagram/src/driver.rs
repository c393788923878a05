//! Runs a solve plan step by step. Between steps it collects garbage, grows the unique table and
//! saves checkpoints.

use foregone_core::{
    job::{Job, Layout, Task, decode, encode},
    rules::{Error, Result},
    table::{Storage, Table},
};

use super::{
    file::{Solved, StoredDiagram, write_nodes},
    manager::{Halt, Manager, Workspace},
    node::NodeId,
    node_array::{LiveNodes, NodeArray},
    plan::{Next, Roots, SolvePlan},
    sizing::Shape,
};

const CHECKPOINT_ENCODING: &str = "diagram-work/1";

/// The layout of a diagram's checkpoint. A game adds every choice that its state depends on.
pub fn layout() -> Layout {
    Layout::new(CHECKPOINT_ENCODING)
}

/// Runs a solve plan for a task, from the task's checkpoint if it has one.
pub fn solve<const N: usize, P: SolvePlan<N>>(
    plan: &P,
    layout: &Layout,
    task: &Task,
) -> Result<Solved<N, P::State>> {
    let (stored, state) = match task.resume(layout, |file| load(plan, file))? {
        Some((stored, state)) => (Some(stored), state),
        None => (None, plan.begin()),
    };
    Driver::new(plan, state, task.job(), Some(Checkpoints { task, layout })).run(stored)
}

/// Runs a solve plan without checkpoints, and returns its last state. The unique table starts with
/// the nodes of `stored`, if that is given.
pub fn run<const N: usize, P: SolvePlan<N>>(
    plan: &P,
    stored: impl Into<Option<StoredDiagram<N>>>,
    job: &Job,
) -> Result<P::State> {
    let solved = Driver::new(plan, plan.begin(), job, None).run(stored.into())?;
    Ok(solved.state)
}

/// Where checkpoints go.
#[derive(Clone, Copy)]
struct Checkpoints<'a> {
    task: &'a Task<'a>,
    layout: &'a Layout,
}

/// A solve in progress.
struct Driver<'a, const N: usize, P: SolvePlan<N>> {
    plan: &'a P,
    shape: Shape,
    state: P::State,
    job: &'a Job,
    checkpoints: Option<Checkpoints<'a>>,
    /// The most pieces of work in a step.
    pieces: usize,
    /// The steps that have been completed since the last garbage collection.
    steps: usize,
    /// Whether a step has been completed since the last checkpoint.
    has_unsaved_work: bool,
}

impl<'a, const N: usize, P: SolvePlan<N>> Driver<'a, N, P> {
    fn new(
        plan: &'a P,
        state: P::State,
        job: &'a Job,
        checkpoints: Option<Checkpoints<'a>>,
    ) -> Self {
        Driver {
            plan,
            shape: plan.shape(),
            state,
            job,
            checkpoints,
            pieces: P::PIECES,
            steps: 0,
            has_unsaved_work: false,
        }
    }

    fn run(mut self, stored: Option<StoredDiagram<N>>) -> Result<Solved<N, P::State>> {
        let job = self.job;
        let mut manager = first_manager(&self.shape, stored, job)?;
        let mut old_nodes = manager.nodes().len();
        loop {
            let outcome = job.parallel(|| self.plan.step(&manager, &mut self.state, self.pieces));
            if !matches!(outcome, Ok(Next::Step(..))) {
                // This manager's work is over.
                let made = manager.nodes().len() - old_nodes;
                job.progress().count("nodes made", made as u64);
                job.progress().count("expansions", manager.expansions());
            }
            match outcome {
                Ok(Next::Step(activity, fraction)) => {
                    job.progress().advance(activity, fraction);
                    self.steps += 1;
                    self.has_unsaved_work = true;
                    if self
                        .checkpoints
                        .is_some_and(|to| to.task.checkpoint_is_due())
                    {
                        self.save(manager.nodes())?;
                        self.has_unsaved_work = false;
                    }
                }
                Ok(Next::Done) => {
                    return Ok(Solved {
                        nodes: manager.into_nodes(),
                        shape: self.shape,
                        state: self.state,
                    });
                }
                Ok(Next::Fail(error)) => return Err(error),
                Err(Halt::Stopped) => {
                    let stop = match job.check_stopped() {
                        Err(stop) => stop,
                        Ok(()) => Error::Failed("the solve was stopped".into()),
                    };
                    return Err(self.give_up(stop, &manager.into_nodes()));
                }
                Err(Halt::Full) => {
                    manager = self.make_room(manager.into_nodes())?;
                    old_nodes = manager.nodes().len();
                }
            }
        }
    }

    /// Copies the live nodes of a full array into a new manager, which is larger if the budget
    /// allows. If it is not, and not even one step did fit, the steps are made smaller.
    fn make_room(&mut self, nodes: NodeArray<N>) -> Result<Manager<'a, N>> {
        let live = live_nodes(&self.shape, &nodes, &mut self.state);
        let capacity = nodes.capacity();
        // Where nearly all is garbage and many steps fit, collecting is enough.
        let is_large_enough = self.steps >= 8 && live.count < capacity / 16;
        let wanted = if is_large_enough {
            capacity
        } else {
            2 * capacity
        };
        let Some(sizes) = self.shape.sizes(N, wanted as f64, live.count, self.job) else {
            return Err(self.give_up(self.job.out_of_memory("the diagram"), &nodes));
        };
        if self.steps == 0 && sizes.nodes <= capacity {
            if self.pieces <= 1 {
                return Err(self.give_up(self.job.out_of_memory("the diagram"), &nodes));
            }
            self.pieces = self.pieces.div_ceil(8);
        }

        // The system may refuse memory that the budget allows.
        let kept = NodeArray::new(sizes.nodes, live.renumbered(&nodes).map(Ok))
            .map_err(|refusal| self.give_up(refusal, &nodes))?;
        renumber(&mut self.state, &live);
        // The budget has no room for the old nodes beside the new caches.
        drop(nodes);
        drop(live);
        self.job.progress().count("collections", 1);
        self.steps = 0;
        let workspace =
            Workspace::new(&self.shape, sizes).map_err(|refusal| self.give_up(refusal, &kept))?;
        Ok(Manager::new(kept, workspace, self.job))
    }

    /// Saves what is not saved yet, and gives the error to end with.
    fn give_up(&self, error: Error, nodes: &NodeArray<N>) -> Error {
        if self.has_unsaved_work
            && let Err(failure) = self.save(nodes)
        {
            return failure;
        }
        error
    }

    /// Saves the state and the nodes that it reaches. The manager stays as it is.
    fn save(&self, nodes: &NodeArray<N>) -> Result<()> {
        let Some(Checkpoints { task, layout }) = self.checkpoints else {
            return Ok(());
        };
        let mut state = self.state.clone();
        let live = live_nodes(&self.shape, nodes, &mut state);
        renumber(&mut state, &live);
        task.save(layout, |out| {
            task.job().parallel(|| {
                write_nodes(out, live.renumbered(nodes))?;
                out.section("state", Storage::Raw)?;
                out.write(&encode(&state)?)
            })
        })
    }
}

/// A manager that holds the stored nodes, or else only the constants.
fn first_manager<'a, const N: usize>(
    shape: &Shape,
    stored: Option<StoredDiagram<N>>,
    job: &'a Job,
) -> Result<Manager<'a, N>> {
    let live = stored
        .as_ref()
        .map_or(shape.constants as usize, StoredDiagram::len);
    let sizes = shape
        .sizes(N, shape.expected_nodes, live, job)
        .ok_or_else(|| job.out_of_memory("the diagram"))?;
    let ids = (0..live as u32).map(NodeId::new);
    // The file is dropped before the caches are made, so that its mapped pages leave the budget.
    let nodes = match stored {
        Some(stored) => NodeArray::new(sizes.nodes, ids.map(|id| stored.words(id)))?,
        None => NodeArray::new(sizes.nodes, ids.map(|constant| Ok([constant.get(); N])))?,
    };
    Ok(Manager::new(nodes, Workspace::new(shape, sizes)?, job))
}

fn live_nodes<const N: usize>(
    shape: &Shape,
    nodes: &NodeArray<N>,
    state: &mut impl Roots,
) -> LiveNodes {
    let roots: Vec<NodeId> = state.roots().map(|root| *root).collect();
    nodes.live(shape.branches, shape.constants, &roots)
}

fn renumber(state: &mut impl Roots, live: &LiveNodes) {
    for root in state.roots() {
        *root = live.new_id(*root);
    }
}

/// Reads a checkpoint.
fn load<const N: usize, P: SolvePlan<N>>(
    plan: &P,
    file: &Table,
) -> Result<(StoredDiagram<N>, P::State)> {
    let shape = plan.shape();
    file.verify()?;
    // The file is whole, so whatever does not fit is the work of another build.
    let other_nodes = |_| Layout::mismatch("kind of node");
    let stored = StoredDiagram::new(file, shape.branches, shape.constants).map_err(other_nodes)?;
    stored.check().map_err(other_nodes)?;

    let bytes = file.section("state")?.read_all()?;
    let mut state: P::State = decode(&bytes).map_err(|_| Layout::mismatch("steps"))?;
    if !stored.has_roots_of(&mut state) || !plan.accepts(&state) {
        return Err(Layout::mismatch("steps"));
    }
    Ok((stored, state))
}
