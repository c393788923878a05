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
    pub fn new(memory: u64, deadline: Option<Instant>) -> Budget {
        Budget {
            memory,
            deadline,
            next_tick: Instant::now() + TICK,
            first_resident: None,
        }
    }

    /// Checks the time, and returns whether the checks that are too slow for each position are due.
    pub fn tick(&mut self) -> Result<bool> {
        let now = Instant::now();
        if self.deadline.is_some_and(|deadline| now >= deadline) {
            return Err(Error::Stopped(Interruption::TimeLimit));
        }
        let is_due = now >= self.next_tick;
        if is_due {
            self.next_tick = now + TICK;
        }
        Ok(is_due)
    }

    /// Checks the memory that the engine has counted.
    pub fn check(&self, game: &str, positions: usize, bytes: u64) -> Result<()> {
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
