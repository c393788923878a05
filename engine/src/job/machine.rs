//! What this machine has room for.

use std::path::Path;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// The budget on a system that does not tell its memory.
const UNKNOWN_MACHINE_BYTES: u64 = 2 << 30;

/// The default budget: three quarters of the memory that this process may use, a container's limit included.
pub fn default_memory() -> u64 {
    let Ok(mut system) = System::new() else { return UNKNOWN_MACHINE_BYTES };
    system.refresh_memory();
    // `System::cgroup_limits` reads only the root cgroup; a scheduler's limit is on the process's own.
    let contained = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, ProcessRefreshKind::nothing());
        system.process(pid)?.cgroup_limits()
    });
    system.available_memory().min(contained.map_or(u64::MAX, |limits| limits.total_memory)) / 4 * 3
}

/// The free bytes on the disk that holds `path`, or would once it is created.
pub fn free_disk(path: &Path) -> Option<u64> {
    std::path::absolute(path).ok()?.ancestors().find_map(|folder| fs4::available_space(folder).ok())
}
