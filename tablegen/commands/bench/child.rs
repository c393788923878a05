//! Runs another process, and measures it.
#![allow(unsafe_code)]

use std::{
    io,
    process::{Child, Command, ExitStatus},
    time::{Duration, Instant},
};

use crate::system::Resources;

/// How often a wait asks whether it should give up.
const POLL: Duration = Duration::from_millis(20);

/// How a process ended, and what it used.
pub struct Ended {
    pub status: ExitStatus,
    /// The time by the clock, from its start to its end.
    pub seconds: f64,
    pub resources: Resources,
}

/// Runs a command to its end, or kills it once `must_stop` says so.
pub fn run(command: &mut Command, must_stop: &dyn Fn() -> bool) -> io::Result<Ended> {
    // This makes it `fork`. A child of `vfork` would inherit our whole peak memory as its own.
    // SAFETY: the hook does nothing.
    #[cfg(unix)]
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(command, || Ok(()));
    }
    let started = Instant::now();
    let mut child = command.spawn()?;
    let seconds = (await_end(&mut child, must_stop) - started).as_secs_f64();
    let (status, resources) = reap(child)?;
    Ok(Ended {
        status,
        seconds,
        resources,
    })
}

/// The moment at which a child ends. It is not reaped, so its id cannot pass to another process
/// before it is killed.
#[cfg(unix)]
fn await_end(child: &mut Child, must_stop: &dyn Fn() -> bool) -> Instant {
    let id = libc::id_t::from(child.id());
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        // SAFETY: zero bytes are a valid `siginfo_t`, and the call only writes to it.
        let _ = retry(|| unsafe {
            let mut info: libc::siginfo_t = std::mem::zeroed();
            let options = libc::WEXITED | libc::WNOWAIT;
            libc::waitid(libc::P_PID, id, &raw mut info, options)
        });
        let _ = sender.send(Instant::now());
    });
    loop {
        if let Ok(ended) = receiver.recv_timeout(POLL) {
            return ended;
        }
        if must_stop() {
            let _ = child.kill();
        }
    }
}

#[cfg(unix)]
fn reap(child: Child) -> io::Result<(ExitStatus, Resources)> {
    use std::os::unix::process::ExitStatusExt;

    let id = child.id() as libc::pid_t;
    let mut status = 0;
    // SAFETY: zero bytes are a valid `rusage`.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: the call only writes to `status` and `usage`.
    retry(|| unsafe { libc::wait4(id, &raw mut status, 0, &raw mut usage) })?;
    Ok((ExitStatus::from_raw(status), usage.into()))
}

/// Repeats a system call for as long as signals interrupt it.
#[cfg(unix)]
fn retry(mut call: impl FnMut() -> libc::c_int) -> io::Result<()> {
    while call() < 0 {
        let cause = io::Error::last_os_error();
        if cause.kind() != io::ErrorKind::Interrupted {
            return Err(cause);
        }
    }
    Ok(())
}

#[cfg(not(unix))]
fn await_end(child: &mut Child, must_stop: &dyn Fn() -> bool) -> Instant {
    while let Ok(None) = child.try_wait() {
        if must_stop() {
            let _ = child.kill();
        }
        std::thread::sleep(POLL / 20);
    }
    Instant::now()
}

#[cfg(not(unix))]
fn reap(mut child: Child) -> io::Result<(ExitStatus, Resources)> {
    Ok((child.wait()?, Resources::default()))
}
