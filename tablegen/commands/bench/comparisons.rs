//! The results of `--against` and `--vary`: each contender beside its baseline.

use foregone_engine::Error;
use serde::Serialize;

use super::{
    interval::Speedup,
    plot::{self, Bar},
    provenance::{Build, Machine},
    sheet::{self, Sheet},
    trial::{Contender, Summary, Trial},
};
use crate::output::Failure;

const HEADING: [&str; 10] = [
    "case",
    "threads",
    "run as",
    "median (s)",
    "CPU (s)",
    "peak memory",
    "speed-up",
    "95% interval",
    "verdict",
    "work",
];

/// One line of the JSON.
#[derive(Serialize)]
pub struct Comparison {
    case: String,
    threads: usize,
    #[serde(flatten)]
    speedup: Speedup,
    verdict: String,
    answers_agree: bool,
    /// How the answers differ, if they do.
    #[serde(flatten)]
    failure: Option<Failure>,
    rounds: usize,
    candidate: Side,
    baseline: Side,
    #[serde(flatten)]
    build: Build,
    machine: Machine,
    /// Whether it is the first with its baseline.
    #[serde(skip)]
    is_first: bool,
}

#[derive(Serialize)]
struct Side {
    label: String,
    #[serde(flatten)]
    build: Build,
    #[serde(flatten)]
    summary: Summary,
}

impl Side {
    fn of(contender: &Contender) -> Side {
        Side {
            label: contender.label.clone(),
            build: contender.program.build.clone(),
            summary: contender.summary(),
        }
    }

    /// The cells from "run as" to "peak memory".
    fn cells(&self) -> [String; 4] {
        [
            self.label.clone(),
            sheet::seconds(self.summary.median_seconds),
            sheet::seconds(self.summary.cpu_seconds),
            self.summary.describe_memory(),
        ]
    }
}

/// The comparisons of the trials that have had a round.
pub fn of(trials: &[Trial], machine: &Machine) -> Vec<Comparison> {
    let mut comparisons = Vec::new();
    for trial in trials.iter().filter(|trial| trial.rounds() > 0) {
        let baseline = &trial.contenders[0];
        for (index, candidate) in trial.contenders[1..].iter().enumerate() {
            let speedup = candidate.speedup_over(baseline);
            let verdict = match trial.disagreement {
                Some(_) => "answers differ".into(),
                None => speedup.verdict().to_string(),
            };
            let disagreement = trial.disagreement.clone();
            comparisons.push(Comparison {
                case: trial.name.clone(),
                threads: candidate.threads,
                speedup,
                verdict,
                answers_agree: trial.disagreement.is_none(),
                failure: disagreement.map(|cause| Failure::of(&Error::Failed(cause))),
                rounds: trial.rounds(),
                candidate: Side::of(candidate),
                baseline: Side::of(baseline),
                build: Build::this(),
                machine: machine.clone(),
                is_first: index == 0,
            });
        }
    }
    comparisons
}

/// A row for each baseline, and under it a row for each contender.
pub fn sheet(comparisons: &[Comparison], notes: Vec<String>) -> Sheet {
    let mut sheet = Sheet::new(&HEADING, notes);
    for comparison in comparisons {
        let baseline_work = &comparison.baseline.summary.work;
        if comparison.is_first {
            let mut row = vec![comparison.case.clone(), comparison.threads.to_string()];
            row.extend(comparison.baseline.cells());
            row.resize(HEADING.len() - 1, String::new());
            row.push(sheet::work(baseline_work, None));
            sheet.rows.push(row);
        }
        let mut row = vec![String::new(); 2];
        row.extend(comparison.candidate.cells());
        row.extend([
            format!("{:.3}", comparison.speedup.speedup),
            comparison.speedup.describe_interval(),
            comparison.verdict.clone(),
            sheet::work(&comparison.candidate.summary.work, Some(baseline_work)),
        ]);
        sheet.rows.push(row);
    }
    sheet
}

pub fn svg(comparisons: &[Comparison], notes: &[String]) -> String {
    let first = &comparisons[0];
    let has_several_threads = comparisons.iter().any(|it| it.threads != first.threads);
    let mut bars = Vec::new();
    for comparison in comparisons {
        let mut label = format!("{}, {}", comparison.case, comparison.candidate.label);
        if has_several_threads {
            label += &format!(", --threads {}", comparison.threads);
        }
        let verdict = &comparison.verdict;
        bars.push(Bar::of_speedup(label, &comparison.speedup, verdict));
    }
    let title = format!("speed-up over {}, with 95% intervals", first.baseline.label);
    plot::intervals(&bars, &title, Some(1.0), notes)
}
