//! How a sweep divides its memory, and what it expects to cost.

use crate::{
    job::{Job, OVERHEAD_BYTES, Plan},
    rules::Error,
};

/// Shares of the memory budget, in bytes. They must fit together, because an allocator does not
/// hand the pages that one use has freed to another.
#[derive(Clone, Copy)]
pub struct Budget {
    /// For compressed keys and values, before they are spilled to disk.
    pub blobs: u64,
    /// For the decoded blocks that the backward pass probes.
    pub window: u64,
    /// For the keys and values that are being worked on.
    pub scratch: u64,
}

impl Budget {
    pub fn of(job: &Job) -> Budget {
        let tenth = job.usable_memory() / 10;
        Budget {
            blobs: 3 * tenth,
            window: 3 * tenth,
            scratch: 2 * tenth,
        }
    }

    /// The share of a tier with cycles, which is solved while there is no window.
    pub fn cycles(self) -> u64 {
        self.window + self.scratch
    }
}

/// The error for a tier that needs more than [`Budget::cycles`].
pub fn cycles_do_not_fit(job: &Job) -> Error {
    job.out_of_memory("a tier with cycles")
}

/// What a sweep costs for each key, as measured on Pawns.
pub struct Costs {
    work_bytes: f64,
    table_bytes: f64,
    nanoseconds: f64,
}

/// About how many bytes a value takes before compression.
fn value_bytes(distance: bool) -> f64 {
    if distance { 2.0 } else { 1.0 }
}

impl Costs {
    /// The costs of a sweep that finds its keys and stores them.
    pub fn with_keys(distance: bool) -> Costs {
        let value_bytes = value_bytes(distance);
        Costs {
            work_bytes: 1.9 + value_bytes,
            table_bytes: 1.2 + 0.25 * value_bytes,
            nanoseconds: 380.0,
        }
    }

    /// The costs of a sweep over a perfect index.
    pub fn with_index(distance: bool) -> Costs {
        let value_bytes = value_bytes(distance);
        Costs {
            work_bytes: value_bytes,
            table_bytes: 0.05 * value_bytes * value_bytes,
            nanoseconds: 330.0,
        }
    }

    /// Estimates a sweep of so many keys.
    pub fn plan(&self, keys: f64, job: &Job) -> Plan {
        let ranks = job.ranks() as f64;
        let budget = Budget::of(job);
        let work = keys * self.work_bytes / ranks;
        let spilled = if work > budget.blobs as f64 {
            work * ranks
        } else {
            0.0
        };
        let window = (keys * 0.6 / ranks).min(budget.window as f64);
        let held = work.min(budget.blobs as f64) + window;
        let speedup = (job.threads() as f64 * ranks).powf(0.9);
        Plan {
            memory: OVERHEAD_BYTES as f64 / 2.0 + held,
            least_memory: 2.0 * OVERHEAD_BYTES as f64 + keys / 30.0 / ranks,
            disk: keys * self.table_bytes + spilled,
            seconds: keys * self.nanoseconds * 1e-9 / speedup,
            rough: false,
        }
    }
}
