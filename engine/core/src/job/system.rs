//! Calls to the operating system that the standard library lacks. None of them allocates.
#![allow(unsafe_code)]

/// The limits that `ulimit -v` and `ulimit -d` set, in bytes. A limit that is not set is
/// `u64::MAX`.
#[derive(Clone, Copy)]
pub struct Limits {
    /// `RLIMIT_AS`, which counts every mapping.
    pub address_space: u64,
    /// `RLIMIT_DATA`, which counts the private mappings that can be written: heaps and threads'
    /// stacks.
    pub data: u64,
}

impl Limits {
    /// Returns `None` if there is no limit.
    #[cfg(target_os = "linux")]
    pub fn of_process() -> Option<Limits> {
        let read = |resource| {
            let mut limit = libc::rlimit64 {
                rlim_cur: u64::MAX,
                rlim_max: u64::MAX,
            };
            // SAFETY: the call only writes to `limit`.
            unsafe { libc::getrlimit64(resource, &raw mut limit) };
            limit.rlim_cur
        };
        let limits = Limits {
            address_space: read(libc::RLIMIT_AS),
            data: read(libc::RLIMIT_DATA),
        };
        (limits.address_space.min(limits.data) < u64::MAX).then_some(limits)
    }

    /// Other systems do not hold mappings to these limits.
    #[cfg(not(target_os = "linux"))]
    pub fn of_process() -> Option<Limits> {
        None
    }
}

/// The lesser of the limits that `ulimit -v` and `ulimit -d` set, in bytes. It allocates nothing,
/// so an allocator may ask before it starts.
pub fn address_space_limit() -> Option<u64> {
    Limits::of_process().map(|limits| limits.address_space.min(limits.data))
}

/// Keeps glibc's `malloc` to about so many bytes of arenas. It reserves one for each thread,
/// however little that needs.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn limit_malloc_arenas(bytes: u64) {
    const ARENA_BYTES: u64 = 64 << 20;
    // The main arena reserves nothing.
    let arenas = 1 + (bytes / ARENA_BYTES).min(1024) as i32;
    // SAFETY: it sets a parameter of the allocator, under the allocator's own lock.
    unsafe { libc::mallopt(libc::M_ARENA_MAX, arenas) };
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn limit_malloc_arenas(_bytes: u64) {}

#[cfg(unix)]
pub fn page_bytes() -> u64 {
    // SAFETY: it only returns a number.
    u64::try_from(unsafe { libc::sysconf(libc::_SC_PAGESIZE) }).unwrap_or(4096)
}

#[cfg(not(unix))]
pub fn page_bytes() -> u64 {
    4096
}

/// Whether it is certain that no process has this id.
#[cfg(unix)]
pub fn has_ended(process: u32) -> bool {
    let Ok(process @ 1..) = libc::pid_t::try_from(process) else {
        return false;
    };
    // SAFETY: with signal 0 nothing is sent.
    let failed = unsafe { libc::kill(process, 0) } != 0;
    failed && std::io::Error::last_os_error().raw_os_error() == Some(libc::ESRCH)
}

#[cfg(not(unix))]
pub fn has_ended(_process: u32) -> bool {
    false
}
