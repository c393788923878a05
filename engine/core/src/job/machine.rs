//! Which machine this is, and what it has room for.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::address_space;

/// The budget on a system that does not tell its memory.
const UNKNOWN_MACHINE_BYTES: u64 = 2 << 30;

/// The default budget: three quarters of the memory that this process may use, within a container's
/// limits and those of `ulimit`.
pub fn default_memory() -> u64 {
    let resident = resident_memory().map_or(UNKNOWN_MACHINE_BYTES, |bytes| bytes / 4 * 3);
    resident.min(address_space::most_memory().unwrap_or(u64::MAX))
}

/// The most that this process can hold resident.
fn resident_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    // `System::cgroup_limits` reads only the root cgroup; a scheduler's limit is on the process's
    // own.
    let contained = sysinfo::get_current_pid().ok().and_then(|pid| {
        system.refresh_processes_specifics(
            ProcessesToUpdate::Some(&[pid]),
            false,
            ProcessRefreshKind::nothing(),
        );
        system.process(pid)?.cgroup_limits()
    });
    let limits = [
        Some(system.available_memory()),
        contained.map(|limits| limits.total_memory),
        memory_high(),
    ];
    limits.into_iter().flatten().min()
}

/// The least `memory.high` of this process's cgroup and its ancestors, in cgroup v2. Past it the
/// kernel slows a process almost to a halt. `sysinfo` reads only `memory.max`.
fn memory_high() -> Option<u64> {
    let cgroups = fs::read_to_string("/proc/self/cgroup").ok()?;
    let own = Path::new(cgroups.lines().find_map(|line| line.strip_prefix("0::"))?);
    let mounts = fs::read_to_string("/proc/self/mountinfo").ok()?;
    let mut least = None;
    for mount in mounts.lines().filter(|line| line.contains(" - cgroup2 ")) {
        // The fourth field is the cgroup at the top of the mount, and the fifth is where it is
        // mounted.
        let field = |place| {
            mount
                .split(' ')
                .nth(place)
                .map(|path| PathBuf::from(path.replace(r"\040", " ")))
        };
        let Ok(below_top) = own.strip_prefix(field(3)?) else {
            continue;
        };
        for cgroup in below_top.ancestors() {
            let text =
                fs::read_to_string(field(4)?.join(cgroup).join("memory.high")).unwrap_or_default();
            if let Ok(bytes) = text.trim().parse::<u64>() {
                least = Some(bytes.min(least.unwrap_or(u64::MAX)));
            }
        }
    }
    least
}

/// The free bytes on the disk that holds `path`, or would once it is created.
pub fn free_disk(path: &Path) -> Option<u64> {
    std::path::absolute(path)
        .ok()?
        .ancestors()
        .find_map(|folder| fs4::available_space(folder).ok())
}

/// Where a process runs, as another that shares a file system with it can tell.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Machine {
    /// On Linux, the id of this boot, which containers share. Elsewhere, the host's name.
    kernel: Option<String>,
    /// The namespace of process ids, which containers do not share.
    processes: Option<PathBuf>,
}

impl Machine {
    pub fn this() -> Machine {
        let kernel = if cfg!(target_os = "linux") {
            fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()
        } else {
            System::host_name().ok()
        };
        Machine {
            kernel,
            processes: fs::read_link("/proc/self/ns/pid").ok(),
        }
    }

    pub fn has_kernel_of(&self, other: &Machine) -> bool {
        self.kernel.is_some() && self.kernel == other.kernel
    }

    /// Whether a process id means the same on both.
    pub fn has_processes_of(&self, other: &Machine) -> bool {
        self.has_kernel_of(other) && self.processes == other.processes
    }
}
