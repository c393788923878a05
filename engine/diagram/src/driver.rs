//! Runs a solve plan step by step. Between steps it makes room for more nodes, and saves
//! checkpoints.

use foregone_core::{
    job::{Job, Layout, Task, decode, encode},
    rules::{Error, Result},
    table::{Storage, Table},
};

use super::{
    cache::OperationCache,
    clock::Clock,
    collector::Collector,
    live::LiveNodes,
    manager::Manager,
    node_array::NodeArray,
    operation::Halt,
    packing::{NodeWriter, Packing},
    plan::{Next, SolvePlan},
    sizing::Budget,
    solved::Solved,
    stored::StoredDiagram,
    unique::{AnyIndex, UniqueTable},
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
    let job = task.job();
    let budget = Budget::new(plan.shape(), N, job)?;
    let clock = Clock::start(job);
    let (stored, state) = match task.resume(layout, |file| load(plan, file, job))? {
        Some((stored, state)) => (Some(stored), state),
        None => (None, plan.begin()),
    };
    let mut driver = Driver::new(plan, state, budget, &clock);
    driver.checkpoints = Some(Checkpoints { task, layout });
    driver.run(stored)
}

/// Runs a solve plan without checkpoints, and returns its last state. The unique table starts with
/// the nodes of `stored` under the same ids, if that is given.
pub fn run<const N: usize, P: SolvePlan<N>>(
    plan: &P,
    stored: impl Into<Option<StoredDiagram<N>>>,
    job: &Job,
) -> Result<P::State> {
    let stored = stored.into();
    let mut budget = Budget::new(plan.shape(), N, job)?;
    if let Some(stored) = &stored {
        budget.tuning.gap = stored.numbering().gap;
    }
    let clock = Clock::start(job);
    let solved = Driver::new(plan, plan.begin(), budget, &clock).run(stored)?;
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
    budget: Budget,
    state: P::State,
    clock: &'a Clock<'a>,
    checkpoints: Option<Checkpoints<'a>>,
    /// The most pieces of work in a step.
    pieces: usize,
    /// The steps that have been completed since the last garbage collection.
    steps: usize,
    /// Whether a step has been completed since the last checkpoint.
    has_unsaved_work: bool,
}

impl<'a, const N: usize, P: SolvePlan<N>> Driver<'a, N, P> {
    fn new(plan: &'a P, state: P::State, budget: Budget, clock: &'a Clock<'a>) -> Self {
        Driver {
            plan,
            budget,
            state,
            clock,
            checkpoints: None,
            pieces: P::PIECES,
            steps: 0,
            has_unsaved_work: false,
        }
    }

    fn run(mut self, stored: Option<StoredDiagram<N>>) -> Result<Solved<N, P::State>> {
        let job = self.clock.job;
        let mut manager = self.first_manager(stored)?;
        loop {
            let Driver { plan, pieces, .. } = self;
            let state = &mut self.state;
            match job.parallel(|| plan.step(&manager, state, pieces)) {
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
                    let (nodes, _) = manager.finish();
                    return Ok(Solved::new(nodes, self.budget.shape.branches, self.state));
                }
                Ok(Next::Fail(error)) => {
                    manager.finish();
                    return Err(error);
                }
                Err(Halt::Stopped) => {
                    let stop = match job.check_stopped() {
                        Err(stop) => stop,
                        Ok(()) => Error::Failed("the solve was stopped".into()),
                    };
                    let (nodes, _) = manager.finish();
                    return Err(self.give_up(stop, &nodes));
                }
                Err(Halt::Full) => manager = self.make_room(manager)?,
            }
        }
    }

    /// A manager that holds the stored nodes, or else only the constants.
    fn first_manager(&mut self, stored: Option<StoredDiagram<N>>) -> Result<Manager<'a, N>> {
        let Driver { budget, state, .. } = self;
        let constants = budget.shape.constants as usize;
        let live = stored.as_ref().map_or(constants, StoredDiagram::len);
        let sizes = budget
            .sizes(budget.shape.expected_nodes, live)
            .ok_or_else(|| self.clock.job.out_of_memory("the diagram"))?;
        let nodes = NodeArray::new(sizes.nodes, budget.numbering())?;
        // The file is dropped before the caches are made, so that its mapped pages leave the budget.
        if let Some(stored) = stored {
            self.clock
                .parallel("loading", || stored.copy_to(&nodes, state))?;
        }
        let index = AnyIndex::new(&nodes)?;
        let caches = budget.caches(sizes)?;
        Ok(self.manager(nodes, index, caches, "loading"))
    }

    fn manager(
        &self,
        nodes: NodeArray<N>,
        index: AnyIndex,
        caches: [OperationCache; 2],
        phase: &'static str,
    ) -> Manager<'a, N> {
        let unique = self
            .clock
            .parallel(phase, || UniqueTable::new(nodes, index));
        Manager::new(unique, caches, self.budget.tuning.batch, self.clock)
    }

    /// Replaces a full manager. If the new one is no larger, and not even one step did fit, the
    /// steps are made smaller.
    fn make_room(&mut self, full: Manager<'a, N>) -> Result<Manager<'a, N>> {
        let (mut nodes, caches) = full.finish();
        let capacity = nodes.capacity();
        let collector = Collector {
            budget: &self.budget,
            job: self.clock.job,
            steps: self.steps,
        };
        let state = &mut self.state;
        let collect = || {
            let caches = collector.collect(&mut nodes, caches, state)?;
            Ok((caches, AnyIndex::new(&nodes)?))
        };
        let collected: Result<_> = self.clock.parallel("collecting", collect);
        let (caches, index) = collected.map_err(|error| self.give_up(error, &nodes))?;
        self.clock.job.progress().count("collections", 1);

        if self.steps == 0 && nodes.capacity() == capacity {
            if self.pieces <= 1 {
                drop((caches, index));
                return Err(self.give_up(self.clock.job.out_of_memory("the diagram"), &nodes));
            }
            self.pieces = self.pieces.div_ceil(8);
        }
        self.steps = 0;
        Ok(self.manager(nodes, index, caches, "collecting"))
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
        let branches = self.budget.shape.branches;
        let mut state = self.state.clone();
        task.save(layout, |out| {
            self.clock.parallel("saving", || {
                let live = LiveNodes::of(nodes, branches, &mut state)?;
                live.renumber(&mut state);
                let packing = Packing::of_checkpoint(nodes.numbering, live.count);
                let mut writer = NodeWriter::start(out, packing, branches)?;
                writer.write(live.count, &|places| live.renumbered(nodes, places))?;
                writer.finish()?;
                out.section("state", Storage::Raw)?;
                out.write(&encode(&state)?)
            })
        })
    }
}

/// Reads a checkpoint.
fn load<const N: usize, P: SolvePlan<N>>(
    plan: &P,
    file: &Table,
    job: &Job,
) -> Result<(StoredDiagram<N>, P::State)> {
    let shape = plan.shape();
    file.verify()?;
    // The file is whole, so whatever does not fit is the work of another build.
    let other_nodes = |_| Layout::mismatch("kind of node");
    let stored = StoredDiagram::new(file, shape.branches, shape.constants).map_err(other_nodes)?;
    job.parallel(|| stored.check()).map_err(other_nodes)?;

    let bytes = file.section("state")?.read_all()?;
    let mut state: P::State = decode(&bytes).map_err(|_| Layout::mismatch("steps"))?;
    if !stored.has_roots_of(&mut state) || !plan.accepts(&state) {
        return Err(Layout::mismatch("steps"));
    }
    Ok((stored, state))
}
