//! The limits of one solve of a game in Python.

use std::time::{Duration, Instant};

use foregone::engine::{
    Error, Result,
    rules::{Interruption, text},
};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// The time between two looks at the process's memory.
const TICK: Duration = Duration::from_millis(20);

pub struct Budget {
    memory: u64,
    deadline: Option<Instant>,
    next_tick: Instant,
    /// The process's resident bytes at the first tick. A quick solve never asks.
    first_resident: Option<u64>,
}

impl Budget {
    pub fn new(memory: u64, time_limit: Option<Duration>) -> Budget {
        let now = Instant::now();
        Budget {
            memory,
            deadline: time_limit.and_then(|limit| now.checked_add(limit)),
            next_tick: now + TICK,
            first_resident: None,
        }
    }

    /// Whether it is time for the checks that are too slow to make for each position.
    pub fn is_due(&mut self) -> bool {
        let now = Instant::now();
        let is_due = now >= self.next_tick;
        if is_due {
            self.next_tick = now + TICK;
        }
        is_due
    }

    /// Checks the time, and the memory that the engine has counted.
    pub fn check(&self, game: &str, positions: usize, bytes: u64) -> Result<()> {
        if self.deadline.is_some_and(|it| Instant::now() >= it) {
            return Err(Error::Stopped(Interruption::TimeLimit));
        }
        if bytes <= self.memory {
            return Ok(());
        }
        Err(Error::out_of_memory(format!(
            "{game} does not fit in {}, after {} positions; its play may never end",
            text::size(self.memory as f64),
            text::grouped(positions)
        )))
    }

    /// Checks how far the process has grown, which also counts the objects that Python holds.
    pub fn check_resident(&mut self, game: &str, positions: usize) -> Result<()> {
        let Some(resident) = resident_bytes() else {
            return Ok(());
        };
        let first = *self.first_resident.get_or_insert(resident);
        self.check(game, positions, resident.saturating_sub(first))
    }
}

fn resident_bytes() -> Option<u64> {
    let process = sysinfo::get_current_pid().ok()?;
    let mut system = System::new().ok()?;
    let memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[process]), false, memory);
    Some(system.process(process)?.memory())
}
