//! Runs long work on a thread of its own. Python runs signal handlers only on its main thread, and
//! only when asked, so the calling thread stays free to ask.

use std::{
    sync::mpsc::{self, RecvTimeoutError},
    time::{Duration, Instant},
};

use foregone::engine::{Error, Result};
use pyo3::prelude::*;

use crate::errors::{exception, guarded};

const TICK: Duration = Duration::from_millis(20);
/// As much as a main thread usually has.
const STACK_BYTES: usize = 8 << 20;
/// A key may repeat, so only an interrupt after this long is a second one.
const DELIBERATE_AFTER: Duration = Duration::from_secs(1);

/// Waits for `work`, and calls `poll` meanwhile and at the end.
///
/// If that or a signal handler raises an exception, it calls `stop`, and raises the exception once
/// the work has ended. A second exception ends the wait, and leaves the work to end by itself.
pub fn run<T: Send + 'static>(
    py: Python,
    work: impl FnOnce() -> Result<T> + Send + 'static,
    poll: impl Fn() -> PyResult<()>,
    stop: impl Fn(),
) -> PyResult<Result<T>> {
    let (sender, mut receiver) = mpsc::channel();
    let thread = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || drop(sender.send(guarded(work))))
        .map_err(|cause| exception(Error::Failed(format!("cannot start a thread: {cause}"))))?;
    let mut raised: Option<(PyErr, Instant)> = None;
    let result = loop {
        let waiting = &mut receiver;
        let received = py.detach(move || waiting.recv_timeout(TICK));
        if let Err(error) = py.check_signals().and_then(|()| poll()) {
            stop();
            match &raised {
                None => raised = Some((error, Instant::now())),
                Some((_, at)) if at.elapsed() >= DELIBERATE_AFTER => return Err(error),
                Some(_) => {}
            }
        }
        match received {
            Ok(result) => break result,
            Err(RecvTimeoutError::Timeout) => {}
            Err(_) => break Err(Error::Failed("the work ended without a result".into())),
        }
    };
    let _ = py.detach(|| thread.join());
    raised.map_or(Ok(result), |(error, _)| Err(error))
}
