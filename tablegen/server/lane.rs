//! Work for a request, off the threads that serve connections. It stops when its client hangs up, and a request that
//! waits its turn holds no thread.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use foregone_engine::{Error, Job, Result};
use tokio::sync::{Mutex, Semaphore};

use crate::thinker::Thinker;

/// How long a request waits for its turn.
const PATIENCE: Duration = Duration::from_secs(20);
/// Requests that wait hold connections, so more than this in one queue are turned away at once.
const MOST_WAITING: usize = 24;

/// Whoever asked. Work that takes several steps checks between them that they are still there.
#[derive(Clone, Default)]
pub struct Client {
    has_left: Arc<AtomicBool>,
}

impl Client {
    pub fn check(&self) -> Result<()> {
        if self.has_left.load(Ordering::Relaxed) {
            Err(Error::Failed("the client has hung up".into()))
        } else {
            Ok(())
        }
    }
}

/// Lives as long as the request's handler, which is dropped when the client hangs up.
struct Presence(Client);

impl Drop for Presence {
    fn drop(&mut self) {
        self.0.has_left.store(true, Ordering::Relaxed);
    }
}

pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce(&Client) -> Result<T> + Send + 'static,
) -> Result<T> {
    let client = Client::default();
    let _presence = Presence(client.clone());
    let done =
        tokio::task::spawn_blocking(move || client.check().and_then(|()| work(&client))).await;
    done.unwrap_or_else(|cause| Err(Error::Failed(format!("the request has failed: {cause}"))))
}

/// Work that takes much memory, and so runs a few pieces at a time.
pub struct Queue {
    turns: Arc<Semaphore>,
    places: Semaphore,
}

impl Queue {
    pub fn new(at_a_time: usize) -> Queue {
        Queue {
            turns: Arc::new(Semaphore::new(at_a_time)),
            places: Semaphore::new(at_a_time + MOST_WAITING),
        }
    }

    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Client) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let busy = || {
            Error::Exhausted("the server is busy with other people's requests; try again".into())
        };
        let _place = self.places.try_acquire().map_err(|_| busy())?;
        let turn = tokio::time::timeout(PATIENCE, Arc::clone(&self.turns).acquire_owned()).await;
        let turn = turn
            .ok()
            .and_then(std::result::Result::ok)
            .ok_or_else(busy)?;
        blocking(move |client| {
            // The turn ends when the work does, which may be after the client has left.
            let _turn = turn;
            work(client)
        })
        .await
    }
}

/// Slow work on a job of its own, one piece at a time.
pub struct Lane {
    queue: Queue,
    job: Job,
    thinker: Arc<Mutex<Thinker>>,
}

impl Lane {
    pub fn new(job: &Job) -> Lane {
        Lane {
            queue: Queue::new(1),
            job: job.clone(),
            thinker: Arc::new(Mutex::new(Thinker::new(job, true))),
        }
    }

    /// `work` must keep to a time, by the thinker's means.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Thinker, &Client) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let thinker = Arc::clone(&self.thinker);
        let turn = self.queue.run(move |client| {
            let mut thinker = thinker.blocking_lock();
            thinker.abandoned = Arc::clone(&client.has_left);
            work(&mut thinker, client)
        });
        turn.await
    }

    /// The same for work that needs the lane's whole budget, so the last search is dropped first.
    pub async fn run_afresh<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Thinker) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let job = self.job.clone();
        let turn = self.run(move |thinker, client| {
            *thinker = Thinker::new(&job, true);
            thinker.abandoned = Arc::clone(&client.has_left);
            work(thinker)
        });
        turn.await
    }
}
