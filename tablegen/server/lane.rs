//! Slow work, one piece at a time. A request that waits its turn holds no thread, and one that is dropped stops its work.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use foregone_engine::{Error, Job, Result};
use tokio::sync::Mutex;

use crate::thinker::Thinker;

/// How long a request waits for its turn.
const PATIENCE: Duration = Duration::from_secs(20);

pub struct Lane(Arc<Mutex<Thinker>>);

/// Sets its flag when the request ends, as it does when the client hangs up.
#[derive(Default)]
struct Presence(Arc<AtomicBool>);

impl Drop for Presence {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Lane {
    pub fn new(job: &Job) -> Lane {
        Lane(Arc::new(Mutex::new(Thinker::new(job, true))))
    }

    /// `work` must keep to a time, by the thinker's means.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Thinker) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let busy = |_| Error::Exhausted("the server is busy with other people's searches; try again".into());
        let mut thinker = tokio::time::timeout(PATIENCE, Arc::clone(&self.0).lock_owned()).await.map_err(busy)?;
        let presence = Presence::default();
        thinker.abandoned = Arc::clone(&presence.0);
        blocking(move || work(&mut thinker)).await
    }
}

pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let done = tokio::task::spawn_blocking(work).await;
    done.unwrap_or_else(|cause| Err(Error::Failed(format!("the request has failed: {cause}"))))
}
