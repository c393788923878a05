//! Work that must be done in order, such as hashing, moved off the thread that asks for it.

use std::{
    panic::resume_unwind,
    sync::{
        Arc,
        mpsc::{SyncSender, sync_channel},
    },
    thread::{self, JoinHandle},
};

use parking_lot::Mutex;

use crate::rules::{Error, Result};

const STACK_BYTES: usize = 256 << 10;

type Step<S> = Box<dyn FnOnce(&mut S) -> Result<()> + Send>;

/// A state and the steps that change it. Steps run on the caller's thread until
/// [`Stage::detach`]. After that, one may be running and one waiting while the caller goes on.
pub struct Stage<S> {
    state: Arc<Mutex<S>>,
    worker: Option<Worker<S>>,
    failure: Option<Error>,
}

struct Worker<S> {
    steps: SyncSender<Step<S>>,
    thread: JoinHandle<Result<()>>,
}

impl<S: Send + 'static> Stage<S> {
    pub fn new(state: S) -> Stage<S> {
        Stage {
            state: Arc::new(Mutex::new(state)),
            worker: None,
            failure: None,
        }
    }

    /// Gives the stage a thread of its own, if it has none and the system allows one.
    pub fn detach(&mut self) {
        if self.worker.is_some() {
            return;
        }
        let (steps, waiting) = sync_channel::<Step<S>>(1);
        let state = Arc::clone(&self.state);
        let work = move || waiting.into_iter().try_for_each(|step| apply(&state, step));
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
        self.worker = thread.ok().map(|thread| Worker { steps, thread });
    }

    /// Adds a step. It fails if this or an earlier step is known to have failed.
    pub fn run(&mut self, step: impl FnOnce(&mut S) -> Result<()> + Send + 'static) -> Result<()> {
        self.check()?;
        match &self.worker {
            None => self.failure = apply(&self.state, Box::new(step)).err(),
            Some(worker) => {
                if worker.steps.send(Box::new(step)).is_err() {
                    self.wait();
                }
            }
        }
        self.check()
    }

    /// Waits for every step, and returns the state.
    pub fn finish(mut self) -> Result<S> {
        self.wait();
        self.check()?;
        let state = Arc::clone(&self.state);
        drop(self);
        let state = Arc::into_inner(state).expect("the thread has ended");
        Ok(state.into_inner())
    }

    fn check(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn wait(&mut self) {
        if let Some(worker) = self.worker.take() {
            let ending = worker.join().unwrap_or_else(|panic| resume_unwind(panic));
            self.failure = ending.err();
        }
    }
}

impl<S> Worker<S> {
    fn join(self) -> thread::Result<Result<()>> {
        drop(self.steps);
        self.thread.join()
    }
}

impl<S> Drop for Stage<S> {
    /// The state is dropped before this returns, so no draft outlives its writer.
    fn drop(&mut self) {
        if let Some(worker) = self.worker.take() {
            let _ = worker.join();
        }
    }
}

fn apply<S>(state: &Mutex<S>, step: Step<S>) -> Result<()> {
    step(&mut state.lock())
}
