//! Runs one case in several ways, in rounds. A round runs each way once, in random order.

use std::{rc::Rc, time::Instant};

use foregone_engine::Result;
use rand::{rngs::ChaCha8Rng, seq::SliceRandom};
use serde::{Deserialize, Serialize};

use super::{
    answers::{Difference, Referee, Run, Work},
    case::Case,
    interval::{Speedup, median},
    program::{Lab, Program, Workspace},
};
use crate::output;

/// One way to run a case, and its runs so far.
pub struct Contender {
    /// What sets it apart from the others.
    pub label: String,
    pub program: Rc<Program>,
    pub threads: usize,
    /// The case, with this contender's settings.
    case: Case,
    /// The tables of the case's set-up, once that has been run.
    prepared: Option<Workspace>,
    samples: Vec<Sample>,
}

/// One run.
struct Sample {
    seconds: f64,
    cpu_seconds: f64,
    peak_memory: u64,
    work: Work,
}

/// What the runs of a contender have used.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Summary {
    /// The time by the clock of each run.
    pub runs: Vec<f64>,
    pub median_seconds: f64,
    /// The median, like `peak_memory`.
    pub cpu_seconds: f64,
    pub peak_memory: u64,
    /// Counts of the work in the median run. On one thread they are the same every time.
    pub work: Work,
}

impl Summary {
    pub fn describe_memory(&self) -> String {
        output::size(self.peak_memory as f64)
    }
}

impl Contender {
    pub fn new(label: String, program: &Rc<Program>, threads: usize, case: Case) -> Contender {
        let own_threads = case.timed.option("--threads").map(str::parse);
        Contender {
            label,
            program: Rc::clone(program),
            threads: own_threads.and_then(|it| it.ok()).unwrap_or(threads),
            case,
            prepared: None,
            samples: Vec::new(),
        }
    }

    /// A folder with the tables of the set-up, and nothing else.
    fn new_workspace(&mut self, lab: &Lab) -> Result<Workspace> {
        if let Some(prepared) = &self.prepared {
            return prepared.fork(lab);
        }
        let prepared = Workspace::new(lab)?;
        for step in &self.case.set_up {
            self.program.run(step, self.threads, &prepared, lab)?;
        }
        self.prepared.insert(prepared).fork(lab)
    }

    fn run(&mut self, lab: &Lab) -> Result<(Run, Sample)> {
        let run = Run {
            workspace: self.new_workspace(lab)?,
            program: Rc::clone(&self.program),
            threads: self.threads,
        };
        let timed = &self.case.timed;
        let ended = self.program.run(timed, self.threads, &run.workspace, lab)?;
        let sample = Sample {
            seconds: ended.seconds,
            cpu_seconds: ended.resources.cpu_seconds,
            peak_memory: ended.resources.peak_memory,
            work: run.work(&self.case)?,
        };
        Ok((run, sample))
    }

    fn measures(&self, measure: fn(&Sample) -> f64) -> Vec<f64> {
        self.samples.iter().map(measure).collect()
    }

    pub fn times(&self) -> Vec<f64> {
        self.measures(|sample| sample.seconds)
    }

    /// How many times as fast it is as another contender of the same trial.
    pub fn speedup_over(&self, other: &Contender) -> Speedup {
        Speedup::paired(&other.times(), &self.times())
    }

    pub fn summary(&self) -> Summary {
        let mut by_time: Vec<_> = self.samples.iter().collect();
        by_time.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let typical = by_time.get(by_time.len() / 2);
        Summary {
            runs: self.times(),
            median_seconds: median(&self.times()),
            cpu_seconds: median(&self.measures(|sample| sample.cpu_seconds)),
            peak_memory: median(&self.measures(|sample| sample.peak_memory as f64)) as u64,
            work: typical
                .map(|sample| sample.work.clone())
                .unwrap_or_default(),
        }
    }
}

/// One case, and the ways to run it that are compared. The first of them is the baseline.
pub struct Trial {
    pub name: String,
    pub contenders: Vec<Contender>,
    /// How the answers of two runs differed. There are no more rounds after that.
    pub disagreement: Difference,
    /// The time that its rounds have taken.
    pub seconds: f64,
    referee: Referee,
}

impl Trial {
    pub fn new(name: &str, contenders: Vec<Contender>) -> Trial {
        Trial {
            name: name.into(),
            contenders,
            disagreement: None,
            seconds: 0.0,
            referee: Referee::default(),
        }
    }

    pub fn rounds(&self) -> usize {
        self.contenders[0].samples.len()
    }

    /// Runs a round. One that fails or is stopped does not count at all.
    pub fn run_round(&mut self, random: &mut ChaCha8Rng, lab: &Lab) -> Result<()> {
        let started = Instant::now();
        let mut order: Vec<usize> = (0..self.contenders.len()).collect();
        order.shuffle(random);
        let mut runs = Vec::new();
        for index in order {
            runs.push((index, self.contenders[index].run(lab)?));
        }
        // The checks wait until now, so that a round's runs are close together in time. They begin
        // with the baseline, whose first run is the one that all others are held to.
        runs.sort_by_key(|&(index, _)| index);
        let mut samples = Vec::new();
        for (index, (run, sample)) in runs {
            if self.disagreement.is_none() {
                self.disagreement = self.judge(index, run, lab)?;
            }
            samples.push(sample);
        }
        for (contender, sample) in self.contenders.iter_mut().zip(samples) {
            contender.samples.push(sample);
        }
        self.seconds += started.elapsed().as_secs_f64();
        Ok(())
    }

    fn judge(&mut self, index: usize, run: Run, lab: &Lab) -> Result<Difference> {
        let Contender { label, case, .. } = &self.contenders[index];
        let Some(difference) = self.referee.judge(run, case, lab)? else {
            return Ok(None);
        };
        let baseline = &self.contenders[0].label;
        Ok(Some(match (index, self.rounds()) {
            (0, 0) => format!("{label} gives a wrong answer: {difference}"),
            (0, _) => format!("two runs of {label} disagree: {difference}"),
            _ => format!("{baseline} and {label} disagree: {difference}"),
        }))
    }

    /// Frees the disk space of its tables. It must have no more rounds.
    pub fn close(&mut self) {
        self.referee = Referee::default();
        for contender in &mut self.contenders {
            contender.prepared = None;
        }
    }
}
