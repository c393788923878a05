//! Divides what `ulimit -v` and `ulimit -d` allow between threads' stacks and the memory budget.
//!
//! These limits count memory that is mapped, whether or not it is ever touched, and an allocation
//! past them aborts the program. So everything that is reserved comes off the budget: the program,
//! stacks, allocators' arenas and tables.

use std::{
    fs,
    sync::{
        OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use super::system::{self, Limits};

/// Diagram operations recurse once for each letter of a word, and a search once for each ply. Only
/// the pages that they touch are resident, so without a limit a stack can be far larger than any of
/// them needs.
const AMPLE_STACK_BYTES: u64 = 256 << 20;
const LEAST_STACK_BYTES: u64 = 16 << 20;

/// The stacks of all the jobs in this process.
static RESERVED_FOR_STACKS: AtomicU64 = AtomicU64::new(0);

/// What the process has mapped, in bytes.
#[derive(Default)]
struct Mapped {
    /// What `RLIMIT_DATA` counts.
    data: u64,
    /// Code, files, and space that is reserved but not yet writable.
    other: u64,
}

impl Mapped {
    fn now() -> Option<Mapped> {
        let statm = fs::read_to_string("/proc/self/statm").ok()?;
        let bytes =
            |field| Some(statm.split(' ').nth(field)?.parse::<u64>().ok()? * system::page_bytes());
        let data = bytes(5)?;
        Some(Mapped {
            data,
            other: bytes(0)?.saturating_sub(data),
        })
    }
}

/// The bytes that solvers may map in all, if there is a limit. It falls when a table is opened or a
/// job is made.
fn room() -> Option<u64> {
    static LIMITS: OnceLock<Option<Limits>> = OnceLock::new();
    static DATA_AT_START: OnceLock<u64> = OnceLock::new();
    let limits = (*LIMITS.get_or_init(Limits::of_process))?;
    let mapped = Mapped::now().unwrap_or_default();
    let data_at_start = DATA_AT_START.get_or_init(|| {
        system::limit_malloc_arenas(limits.address_space / 16);
        mapped.data
    });
    let for_data = limits
        .data
        .min(limits.address_space.saturating_sub(mapped.other));
    Some(for_data.saturating_sub(data_at_start + RESERVED_FOR_STACKS.load(Relaxed)))
}

/// The largest memory budget that the limits allow. A budget counts resident memory, so a quarter
/// is kept back for what is allocated and not touched, such as the spare capacity of lists.
pub fn most_memory() -> Option<u64> {
    room().map(|room| room / 4 * 3)
}

/// The stacks of one job's threads, which count against the limits for as long as this lives.
pub struct Stacks {
    pub threads: usize,
    pub bytes_each: usize,
}

impl Stacks {
    /// Stacks shrink to take an eighth of the room. If the smallest would take over a quarter,
    /// there are fewer threads.
    pub fn reserve(wanted_threads: usize) -> Stacks {
        let room = room().unwrap_or(u64::MAX);
        let threads = (room / 4 / LEAST_STACK_BYTES).clamp(1, wanted_threads as u64);
        let share = (room / 8 / threads).clamp(LEAST_STACK_BYTES, AMPLE_STACK_BYTES);
        let bytes_each = share - share % (1 << 20);
        RESERVED_FOR_STACKS.fetch_add(threads * bytes_each, Relaxed);
        Stacks {
            threads: threads as usize,
            bytes_each: bytes_each as usize,
        }
    }
}

impl Drop for Stacks {
    fn drop(&mut self) {
        RESERVED_FOR_STACKS.fetch_sub(self.threads as u64 * self.bytes_each as u64, Relaxed);
    }
}
