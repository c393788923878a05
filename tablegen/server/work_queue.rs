//! Runs the work for a request off the threads that serve connections.
//!
//! The work stops when its client hangs up, and a request that waits its turn holds no thread.

use std::{
    any::Any,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use foregone_engine::{Error, Job, Result};
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore};

use crate::search::TimedSearch;

/// How long a request waits for its turn.
const MAX_WAIT: Duration = Duration::from_secs(20);
/// Requests that wait hold connections, so more than this in one queue are turned away at once.
const MAX_WAITING: usize = 24;

/// The sender of a request. Work that takes several steps checks between them that it is still
/// connected.
#[derive(Clone, Default)]
pub struct Client {
    has_left: Arc<AtomicBool>,
}

impl Client {
    /// Fails if the client has hung up.
    pub fn check(&self) -> Result<()> {
        if self.has_left.load(Ordering::Relaxed) {
            return Err(Error::Failed("the client has hung up".into()));
        }
        Ok(())
    }
}

/// Marks a client as gone when it is dropped. It lives in the request's handler, which is dropped
/// when the client hangs up.
struct HangUpGuard(Client);

impl Drop for HangUpGuard {
    fn drop(&mut self) {
        self.0.has_left.store(true, Ordering::Relaxed);
    }
}

/// Work whose type is erased. Tokio's code for a task is large, and this way it is compiled once,
/// not once for each closure.
type Task = Box<dyn FnOnce(&Client) -> Result<Output> + Send>;
type Output = Box<dyn Any + Send>;

fn erase<T: Send + 'static>(work: impl FnOnce(&Client) -> Result<T> + Send + 'static) -> Task {
    Box::new(move |client| Ok(Box::new(work(client)?)))
}

fn restore<T: 'static>(output: Output) -> T {
    *output
        .downcast()
        .expect("a task returns what its work does")
}

/// Runs a task on a thread that may block. Its turn, if it has one, ends when the task does, which
/// may be after the client has left.
async fn run_task(task: Task, turn: Option<OwnedSemaphorePermit>) -> Result<Output> {
    let client = Client::default();
    let _guard = HangUpGuard(client.clone());
    let running = tokio::task::spawn_blocking(move || {
        let _turn = turn;
        client.check()?;
        task(&client)
    });
    match running.await {
        Ok(result) => result,
        Err(cause) => Err(Error::Failed(format!("the request has failed: {cause}"))),
    }
}

/// Runs work without waiting in a queue.
pub async fn run_now<T: Send + 'static>(
    work: impl FnOnce(&Client) -> Result<T> + Send + 'static,
) -> Result<T> {
    run_task(erase(work), None).await.map(restore)
}

/// A queue for work that takes much memory, so that only a few requests do it at a time.
pub struct WorkQueue {
    /// A permit for each request that may run.
    turns: Arc<Semaphore>,
    /// A permit for each request that may run or wait.
    places: Semaphore,
}

impl WorkQueue {
    pub fn new(at_a_time: usize) -> WorkQueue {
        WorkQueue {
            turns: Arc::new(Semaphore::new(at_a_time)),
            places: Semaphore::new(at_a_time + MAX_WAITING),
        }
    }

    /// Runs `work` when its turn comes. It fails if the queue is full or the wait is too long.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Client) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.run_in_turn(erase(work)).await.map(restore)
    }

    async fn run_in_turn(&self, task: Task) -> Result<Output> {
        let busy = || {
            Error::Exhausted("the server is busy with other people's requests; try again".into())
        };
        let _place = self.places.try_acquire().map_err(|_| busy())?;
        let turn = Arc::clone(&self.turns).acquire_owned();
        let Ok(Ok(turn)) = tokio::time::timeout(MAX_WAIT, turn).await else {
            return Err(busy());
        };
        run_task(task, Some(turn)).await
    }
}

/// A queue for searches and solves, which take turns on one job.
pub struct JobQueue {
    queue: WorkQueue,
    search: Arc<Mutex<TimedSearch>>,
}

impl JobQueue {
    pub fn new(job: &Job) -> JobQueue {
        JobQueue {
            queue: WorkQueue::new(1),
            search: Arc::new(Mutex::new(TimedSearch::quiet(job))),
        }
    }

    /// Runs `work` when its turn comes. It must give a time limit to whatever it asks the search.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut TimedSearch, &Client) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let search = Arc::clone(&self.search);
        let turn = self.queue.run(move |client| {
            let mut search = search.blocking_lock();
            search.cancel_on(&client.has_left);
            work(&mut search, client)
        });
        turn.await
    }
}
