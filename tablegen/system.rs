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
