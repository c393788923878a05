//! The results of one build alone, and how they compare with saved ones.

use std::path::Path;

use foregone_engine::{Error, Result, rules::text};
use serde::{Deserialize, Serialize};

use super::{
    interval::{Speedup, Verdict},
    plot::{self, Bar, Curve},
    provenance::{Build, Machine},
    sheet::{self, Sheet},
    trial::{Summary, Trial},
};
use crate::{input::whole, output::Failure};

/// The most bytes of saved results.
const MAX_BYTES: usize = 16 << 20;
/// Runs from different hours can differ by this factor for reasons that no interval shows.
const NOISE: f64 = 1.1;

const HEADING: [&str; 11] = [
    "case",
    "threads",
    "best (s)",
    "median (s)",
    "CPU (s)",
    "peak memory",
    "by threads",
    "speed-up",
    "95% interval",
    "verdict",
    "work",
];

#[derive(Serialize, Deserialize)]
pub struct Timings {
    pub cases: Vec<Timing>,
    #[serde(flatten)]
    pub build: Build,
    #[serde(default)]
    pub machine: Option<Machine>,
    /// Why the runs were cut short, if they were.
    #[serde(flatten, skip_deserializing)]
    pub failure: Option<Failure>,
}

/// One case on one number of threads.
#[derive(Serialize, Deserialize)]
pub struct Timing {
    name: String,
    threads: usize,
    /// The best of the runs.
    seconds: f64,
    #[serde(flatten)]
    summary: Summary,
    /// The times of the [reference work](super::reference), between the runs.
    #[serde(default)]
    reference_seconds: Vec<f64>,
    /// The speed-up over the first number of threads.
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    scaling: Option<Speedup>,
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    pub change: Option<Change>,
}

/// How a timing compares with a saved one.
#[derive(Clone, Copy, Serialize)]
pub struct Change {
    /// The new time divided by the old.
    ratio: f64,
    #[serde(flatten)]
    speedup: Speedup,
    verdict: &'static str,
}

impl Change {
    fn new(old: &Timing, new: &Timing) -> Change {
        let mut speedup = Speedup::unpaired(old.times(), new.times());
        if !old.reference_seconds.is_empty() {
            let machine = Speedup::unpaired(&old.reference_seconds, &new.reference_seconds);
            speedup = speedup.allowing_for(machine.speedup);
        }
        let ratio = 1.0 / speedup.speedup;
        let verdict = match speedup.verdict() {
            Verdict::Slower if ratio > NOISE => "slower",
            Verdict::Faster if ratio < 1.0 / NOISE => "faster",
            _ => "unchanged",
        };
        Change {
            ratio,
            speedup,
            verdict,
        }
    }

    pub fn is_slower(&self) -> bool {
        self.verdict == "slower"
    }

    /// Whether it may be slower, which more runs could confirm or clear.
    pub fn seems_slower(&self) -> bool {
        self.ratio > NOISE
    }

    pub fn has_interval(&self) -> bool {
        self.speedup.is_bounded()
    }

    fn describe_verdict(&self) -> String {
        match self.verdict {
            "unchanged" => Verdict::NoClearChange.to_string(),
            verdict => verdict.into(),
        }
    }
}

impl Timing {
    /// A timing for each contender of a trial. `references` has the reference times of each.
    pub fn of(trial: &Trial, references: &[Vec<f64>], old: Option<&Timings>) -> Vec<Timing> {
        let mut timings = Vec::new();
        for (index, contender) in trial.contenders.iter().enumerate() {
            let mut timing = Timing {
                name: trial.name.clone(),
                threads: contender.threads,
                seconds: contender.times().into_iter().fold(f64::MAX, f64::min),
                summary: contender.summary(),
                reference_seconds: references[index].clone(),
                scaling: (index > 0).then(|| contender.speedup_over(&trial.contenders[0])),
                change: None,
            };
            let saved = old.and_then(|old| old.find(&timing.name, timing.threads));
            timing.change = saved.map(|saved| Change::new(saved, &timing));
            timings.push(timing);
        }
        timings
    }

    fn times(&self) -> &[f64] {
        match &self.summary.runs[..] {
            [] => std::slice::from_ref(&self.seconds),
            runs => runs,
        }
    }

    fn row(&self) -> Vec<String> {
        let mut row = vec![
            self.name.clone(),
            self.threads.to_string(),
            sheet::seconds(self.seconds),
            sheet::seconds(self.summary.median_seconds),
            sheet::seconds(self.summary.cpu_seconds),
            self.summary.describe_memory(),
        ];
        if let Some(scaling) = self.scaling {
            let interval = scaling.describe_interval();
            row.push(format!("{:.2} ({interval})", scaling.speedup));
        } else {
            row.push(String::new());
        }
        if let Some(change) = self.change {
            row.push(format!("{:.3}", change.speedup.speedup));
            row.push(change.speedup.describe_interval());
            row.push(change.describe_verdict());
        }
        row.resize(HEADING.len() - 1, String::new());
        row.push(sheet::work(&self.summary.work, None));
        row
    }

    fn label(&self) -> String {
        format!("{}, --threads {}", self.name, self.threads)
    }

    fn bar_of_times(&self) -> Bar {
        let slowest = self.times().iter().copied().fold(0.0, f64::max);
        Bar {
            label: self.label(),
            middle: self.summary.median_seconds,
            ends: Some([self.seconds, slowest]),
            remark: sheet::seconds(self.summary.median_seconds),
        }
    }

    fn bar_of_change(&self) -> Option<Bar> {
        let change = self.change?;
        let verdict = change.describe_verdict();
        Some(Bar::of_speedup(self.label(), &change.speedup, &verdict))
    }
}

impl Timings {
    /// Reads the output of `bench --json`.
    pub fn read(path: &Path) -> Result<Timings> {
        let unusable = |cause: &dyn std::fmt::Display| {
            let path = path.display();
            Error::Input(format!("{path} is not the output of bench --json: {cause}"))
        };
        let json = whole::read(path, "saved results", MAX_BYTES)?;
        let timings: Timings =
            serde_json::from_str(text::trim(&json)).map_err(|it| unusable(&it))?;
        let is_time = |seconds: &f64| (1e-9..1e9).contains(seconds);
        for timing in &timings.cases {
            if !timing
                .times()
                .iter()
                .chain(&timing.reference_seconds)
                .all(is_time)
            {
                return Err(unusable(&"one of its times is impossible"));
            }
        }
        Ok(timings)
    }

    pub fn find(&self, name: &str, threads: usize) -> Option<&Timing> {
        let is_same = |timing: &&Timing| timing.name == name && timing.threads == threads;
        self.cases.iter().find(is_same)
    }

    pub fn sheet(&self, notes: Vec<String>) -> Sheet {
        let mut sheet = Sheet::new(&HEADING, notes);
        sheet.rows.extend(self.cases.iter().map(Timing::row));
        sheet
    }

    /// Plots the changes if there are any, or else the speed-up by threads, or else the times.
    pub fn svg(&self, notes: &[String]) -> String {
        let changes: Vec<_> = self
            .cases
            .iter()
            .filter_map(Timing::bar_of_change)
            .collect();
        if !changes.is_empty() {
            let title = "speed-up over the saved results, with 95% intervals";
            return plot::intervals(&changes, title, Some(1.0), notes);
        }
        if self.cases.iter().any(|timing| timing.scaling.is_some()) {
            return plot::scaling(&self.curves(), notes);
        }
        let times: Vec<_> = self.cases.iter().map(Timing::bar_of_times).collect();
        let title = "seconds: the median, and the range of the runs";
        plot::intervals(&times, title, None, notes)
    }

    fn curves(&self) -> Vec<Curve> {
        let baseline = Speedup {
            speedup: 1.0,
            interval: [1.0, 1.0],
        };
        let point = |timing: &Timing| (timing.threads, timing.scaling.unwrap_or(baseline));
        let cases = self.cases.chunk_by(|_, next| next.scaling.is_some());
        let curve = |timings: &[Timing]| Curve {
            label: timings[0].name.clone(),
            points: timings.iter().map(point).collect(),
        };
        cases.map(curve).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Seven runs of about this time, on a machine on which the reference work takes that.
    fn timing(seconds: f64, reference: f64) -> Timing {
        let runs: Vec<_> = (0..7).map(|run| seconds + 0.001 * f64::from(run)).collect();
        let saved = serde_json::json!({
            "name": "case", "threads": 2, "seconds": seconds,
            "runs": runs, "reference_seconds": [reference],
        });
        serde_json::from_value(saved).unwrap()
    }

    #[test]
    fn a_fifth_slower_is_flagged_unless_the_whole_machine_is() {
        let old = timing(1.0, 1.0);
        let verdict = |seconds, reference| Change::new(&old, &timing(seconds, reference)).verdict;
        assert_eq!(
            [1.2, 1.05, 0.95, 0.8].map(|seconds| verdict(seconds, 1.0)),
            ["slower", "unchanged", "unchanged", "faster"]
        );
        assert_eq!(verdict(1.5, 1.55), "unchanged");
        assert_eq!(verdict(0.5, 0.5), "unchanged");
    }

    #[test]
    fn the_results_of_the_first_release_are_read_even_in_utf_16() {
        let json = "\u{feff}{\"cases\":[{\"name\":\"case\",\"threads\":2,\"seconds\":1.0}]}\r\n";
        let bytes: Vec<u8> = json.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        let old = Timings::read(file.path()).unwrap();
        let change = Change::new(old.find("case", 2).unwrap(), &timing(2.0, 1.0));
        assert!((change.ratio - 2.0).abs() < 0.01);
        assert!(old.find("case", 1).is_none());
    }
}
