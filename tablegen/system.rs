//! Questions for the operating system that the standard library cannot ask.
#![allow(unsafe_code)]

/// Whether the program was started with this signal ignored, as `nohup` starts it with SIGHUP.
#[cfg(unix)]
pub fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zero bytes are a valid `sigaction`. With no new action given, the call only writes
    // the present one to it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Makes a limit on the size of files fail the write, as a full disk does, and not kill the program.
pub fn survive_file_size_limit() {
    // SAFETY: ignoring a signal runs no code of ours.
    #[cfg(unix)]
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

/// The limit that `ulimit -n` sets.
#[cfg(unix)]
pub fn max_open_files() -> Option<usize> {
    let mut limit = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: the call only writes to `limit`.
    let status = unsafe { libc::getrlimit(libc::RLIMIT_NOFILE, &raw mut limit) };
    if status != 0 {
        return None;
    }
    usize::try_from(limit.rlim_cur).ok()
}

#[cfg(not(unix))]
pub fn max_open_files() -> Option<usize> {
    None
}

/// The CPU time that the calling thread has used. It is zero where the system does not tell.
pub fn thread_cpu_time() -> std::time::Duration {
    // SAFETY: zero bytes are a valid `timespec`, and the call only writes to it.
    #[cfg(unix)]
    unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        if libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut time) == 0 {
            return std::time::Duration::new(time.tv_sec as u64, time.tv_nsec as u32);
        }
    }
    std::time::Duration::ZERO
}

/// What a process has used.
#[derive(Clone, Copy, Debug, Default)]
pub struct Resources {
    /// User and system time, on all its threads.
    pub cpu_seconds: f64,
    /// The most bytes that it has held resident.
    pub peak_memory: u64,
}

#[cfg(unix)]
impl From<libc::rusage> for Resources {
    fn from(usage: libc::rusage) -> Resources {
        let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
        let unit = if cfg!(target_vendor = "apple") {
            1
        } else {
            1024
        };
        Resources {
            cpu_seconds: seconds(usage.ru_utime) + seconds(usage.ru_stime),
            peak_memory: usage.ru_maxrss as u64 * unit,
        }
    }
}

/// What this process has used so far.
#[cfg(unix)]
pub fn own_resources() -> Resources {
    // SAFETY: zero bytes are a valid `rusage`, and the call only writes to it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &raw mut usage);
        usage
    };
    let mut resources = Resources::from(usage);
    // On Linux `ru_maxrss` survives `exec`, so it may be the memory of whatever started us.
    if let Some(bytes) = high_water_mark_after(usage.ru_minflt + usage.ru_majflt) {
        resources.peak_memory = bytes;
    }
    resources
}

#[cfg(not(unix))]
pub fn own_resources() -> Resources {
    Resources::default()
}

/// The mark after so many page faults. To read it costs more than a small search, and it rises only
/// with a fault, so it is read again only after one.
#[cfg(unix)]
fn high_water_mark_after(page_faults: libc::c_long) -> Option<u64> {
    use parking_lot::Mutex;

    static LAST_READ: Mutex<Option<(libc::c_long, u64)>> = Mutex::new(None);
    let mut last_read = LAST_READ.lock();
    if last_read.is_none_or(|(faults, _)| faults != page_faults) {
        *last_read = high_water_mark().map(|bytes| (page_faults, bytes));
    }
    last_read.map(|(_, bytes)| bytes)
}

#[cfg(unix)]
fn high_water_mark() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kibibytes: u64 = line.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024)
}
