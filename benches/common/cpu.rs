//! The CPU time of other programs.

use super::Result;

/// The CPU time of the children that have ended.
#[cfg(unix)]
pub fn children_seconds() -> Result<f64> {
    use nix::sys::{
        resource::{UsageWho, getrusage},
        time::TimeValLike,
    };
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
}

#[cfg(not(unix))]
pub fn children_seconds() -> Result<f64> {
    Err("this benchmark needs Unix, to measure CPU time".into())
}
