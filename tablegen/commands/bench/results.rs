//! The timings of a benchmark: their JSON, their table, and how they compare with earlier ones.

use std::{collections::BTreeMap, fmt, fs::File, io, path::Path};

use foregone_engine::{
    Error, Result,
    rules::{Decoded, text},
};
use serde::{Deserialize, Serialize};

use crate::output;

/// Best times that differ by less than this factor are taken to be the same.
const NOISE: f64 = 1.1;

#[derive(Serialize, Deserialize)]
pub struct Results {
    pub cases: Vec<Timing>,
}

/// One case on one number of threads.
#[derive(Default, Serialize, Deserialize)]
pub struct Timing {
    name: String,
    threads: usize,
    /// The best of the runs. Noise only ever adds time, so that is the steadiest figure.
    seconds: f64,
    #[serde(default)]
    runs: Vec<f64>,
    /// Counts of the work in the best run. On one thread they are the same every time.
    #[serde(default)]
    work: BTreeMap<String, u64>,
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    pub change: Option<Change>,
}

/// How a timing compares with an earlier one.
#[derive(Clone, Copy, Serialize)]
pub struct Change {
    /// The new time divided by the old.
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
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:+.0}% {}", 100.0 * (self.ratio - 1.0), self.verdict)
    }
}

impl Timing {
    /// A timing with no runs yet.
    pub fn new(name: &str, threads: usize) -> Timing {
        Timing {
            name: name.into(),
            threads,
            ..Timing::default()
        }
    }

    pub fn add_run(&mut self, seconds: f64, work: BTreeMap<String, u64>) {
        if self.runs.is_empty() || seconds < self.seconds {
            self.seconds = seconds;
            self.work = work;
        }
        self.runs.push(seconds);
    }

    pub fn is_slower(&self) -> bool {
        self.change.is_some_and(|change| change.ratio > NOISE)
    }

    fn median(&self) -> f64 {
        let mut runs = self.runs.clone();
        runs.sort_by(f64::total_cmp);
        runs[runs.len() / 2]
    }

    fn describe_work(&self) -> String {
        let mut counts = Vec::new();
        for (what, amount) in &self.work {
            counts.push(format!("{} {what}", text::grouped(amount)));
        }
        counts.join(", ")
    }
}

impl Results {
    /// Reads the output of `bench --json`.
    pub fn read(path: &Path) -> Result<Results> {
        let unusable = |cause: &dyn fmt::Display| {
            let path = path.display();
            Error::Input(format!("{path} is not the output of bench --json: {cause}"))
        };
        let file = File::open(path).map_err(|cause| unusable(&cause))?;
        let json = io::read_to_string(Decoded::new(file)).map_err(|cause| unusable(&cause))?;
        serde_json::from_str(text::trim(&json)).map_err(|cause| unusable(&cause))
    }

    /// How a new timing compares with these, if they have its case on its number of threads.
    pub fn change_to(&self, new: &Timing) -> Option<Change> {
        let is_comparable =
            |old: &&Timing| old.name == new.name && old.threads == new.threads && old.seconds > 0.0;
        let old = self.cases.iter().find(is_comparable)?;
        Some(Change::new(new.seconds / old.seconds))
    }

    /// The timings as a table for people. It leaves out the columns that would say nothing.
    pub fn describe(&self) -> String {
        let cases = &self.cases;
        let has_speed_up = cases.iter().any(|case| case.threads != cases[0].threads);
        let has_change = cases.iter().any(|case| case.change.is_some());
        let mut heading = vec!["case", "threads", "best (s)", "median (s)"];
        if has_speed_up {
            heading.push("speed-up");
        }
        if has_change {
            heading.push("change");
        }
        heading.push("work");
        let mut rows = vec![heading.into_iter().map(String::from).collect()];
        for timing in cases {
            let mut row = vec![
                timing.name.clone(),
                timing.threads.to_string(),
                format!("{:.3}", timing.seconds),
                format!("{:.3}", timing.median()),
            ];
            if has_speed_up {
                let first = cases.iter().find(|other| other.name == timing.name);
                let speed_up = first.unwrap_or(timing).seconds / timing.seconds;
                row.push(format!("{speed_up:.2}"));
            }
            if has_change {
                row.push(
                    timing
                        .change
                        .map_or(String::new(), |change| change.to_string()),
                );
            }
            row.push(timing.describe_work());
            rows.push(row);
        }
        output::columns(&rows, "")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timing(threads: usize, seconds: f64) -> Timing {
        let mut timing = Timing::new("case", threads);
        timing.add_run(seconds, BTreeMap::new());
        timing
    }

    #[test]
    fn a_fifth_slower_is_flagged_and_noise_is_not() {
        let old = Results {
            cases: vec![timing(2, 1.0)],
        };
        let verdict = |new| old.change_to(&new).map(|change| change.verdict);
        assert_eq!(
            [1.2, 1.05, 0.95, 0.8].map(|seconds| verdict(timing(2, seconds)).unwrap()),
            ["slower", "unchanged", "unchanged", "faster"]
        );
        assert_eq!(verdict(timing(1, 1.2)), None);
    }

    #[test]
    fn old_results_may_be_in_utf_16() {
        let json = "\u{feff}{\"cases\":[{\"name\":\"case\",\"threads\":2,\"seconds\":1.0}]}\r\n";
        let bytes: Vec<u8> = json.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        let old = Results::read(file.path()).unwrap();
        assert_eq!(old.change_to(&timing(2, 2.0)).unwrap().ratio, 2.0);
    }
}
