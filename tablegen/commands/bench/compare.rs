//! Compares a timing with an earlier one.

use std::{fmt, path::Path};

use foregone_engine::{Error, Result, rules::text};
use serde::Serialize;

use super::{Results, Timing};

/// Best times that differ by less than this factor are taken to be the same.
const NOISE: f64 = 1.1;

#[derive(Clone, Copy, Serialize)]
pub struct Change {
    /// The new time over the old.
    ratio: f64,
    verdict: &'static str,
}

impl Change {
    fn new(ratio: f64) -> Change {
        let verdict = if ratio > NOISE {
            "slower"
        } else if ratio < 1.0 / NOISE {
            "faster"
        } else {
            "unchanged"
        };
        Change { ratio, verdict }
    }

    pub fn is_slower(self) -> bool {
        self.ratio > NOISE
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:+.0}% {}", 100.0 * (self.ratio - 1.0), self.verdict)
    }
}

pub fn read(path: &Path) -> Result<Results> {
    let unusable = |cause: &dyn fmt::Display| {
        Error::Input(format!(
            "{} is not the output of bench --json: {cause}",
            path.display()
        ))
    };
    let json = std::fs::read_to_string(path).map_err(|cause| unusable(&cause))?;
    serde_json::from_str(text::trim(&json)).map_err(|cause| unusable(&cause))
}

pub fn change(old: &Results, new: &Timing) -> Option<Change> {
    let old = old
        .cases
        .iter()
        .find(|old| (&old.name, old.threads) == (&new.name, new.threads) && old.seconds > 0.0)?;
    Some(Change::new(new.seconds / old.seconds))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fifth_slower_is_flagged_and_noise_is_not() {
        let timing = |threads, seconds| Timing {
            name: "case".into(),
            threads,
            seconds,
            ..Timing::default()
        };
        let old = Results {
            cases: vec![timing(2, 1.0)],
        };
        let verdict = |new| change(&old, &new).map(|change| change.verdict);
        assert_eq!(
            [1.2, 1.05, 0.95, 0.8].map(|seconds| verdict(timing(2, seconds)).unwrap()),
            ["slower", "unchanged", "unchanged", "faster"]
        );
        assert_eq!(verdict(timing(1, 1.2)), None);
    }
}
