//! Another program, such as Python, that runs commands inside its own process.
//!
//! While a thread has a host, what it would print goes to the host, and it catches no signal.

use std::{
    cell::RefCell,
    io,
    path::PathBuf,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use parking_lot::Mutex;

thread_local!(static CURRENT: RefCell<Option<Host>> = const { RefCell::new(None) });

static PROGRAM_PATH: OnceLock<PathBuf> = OnceLock::new();

/// Takes what a command prints, and can stop it. Clones share it, and any thread may use one.
#[derive(Clone, Default)]
pub struct Host {
    output: Arc<Mutex<Vec<u8>>>,
    events: Arc<Mutex<Vec<String>>>,
    interrupted: Arc<AtomicBool>,
}

/// While it lives, its thread has a host.
pub(crate) struct Hosted {
    earlier: Option<Host>,
}

impl Host {
    /// Stops the command as Ctrl-C would, so that it saves its work.
    pub fn interrupt(&self) {
        self.interrupted.store(true, Ordering::Relaxed);
    }

    /// The standard output since the last call.
    pub fn take_output(&self) -> Vec<u8> {
        std::mem::take(&mut self.output.lock())
    }

    /// The lines of `--progress json` since the last call.
    pub fn take_events(&self) -> Vec<String> {
        std::mem::take(&mut self.events.lock())
    }

    pub(crate) fn current() -> Option<Host> {
        CURRENT.with_borrow(Clone::clone)
    }

    pub(crate) fn enter(&self) -> Hosted {
        Hosted {
            earlier: CURRENT.replace(Some(self.clone())),
        }
    }

    pub(crate) fn interrupted(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.interrupted)
    }

    pub(crate) fn add_output(&self, bytes: &[u8]) {
        self.output.lock().extend_from_slice(bytes);
    }

    pub(crate) fn add_event(&self, line: &str) {
        self.events.lock().push(line.into());
    }
}

impl Drop for Hosted {
    fn drop(&mut self) {
        CURRENT.set(self.earlier.take());
    }
}

/// Says which file starts the program, where that is a script and the running file is its
/// interpreter. `bench` starts the program again for each run.
pub fn set_program_path(path: PathBuf) {
    let _ = PROGRAM_PATH.set(path);
}

pub(crate) fn program_path() -> io::Result<PathBuf> {
    match PROGRAM_PATH.get() {
        Some(path) => Ok(path.clone()),
        None => std::env::current_exe(),
    }
}
