//! What a solve or a search has used: CPU time, memory, time by phase, and its caches.

use foregone_engine::{
    job::{CacheUse, PhaseTime, Progress, Usage},
    rules::text::grouped,
};
use serde::{Deserialize, Serialize};

use crate::{output, system};

/// Measures one solve or search.
pub struct Meter {
    cpu_seconds_before: f64,
}

/// The field `usage` of the JSON. It may be sent from one rank to another.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct UsageReport {
    /// User and system time, on all threads.
    pub cpu_seconds: f64,
    /// The most bytes that the process has held resident since it started.
    pub peak_memory: u64,
    pub phases: Vec<PhaseTime>,
    pub caches: Vec<CacheUse>,
}

impl Meter {
    pub fn start() -> Meter {
        Meter {
            cpu_seconds_before: system::own_resources().cpu_seconds,
        }
    }

    /// The usage since the start. It takes the phases and caches that `progress` has gathered.
    pub fn finish(self, progress: &Progress) -> UsageReport {
        let resources = system::own_resources();
        let Usage { phases, caches } = progress.take_usage();
        let cpu_seconds = resources.cpu_seconds - self.cpu_seconds_before;
        UsageReport {
            cpu_seconds: (cpu_seconds * 1e6).round() / 1e6,
            peak_memory: resources.peak_memory,
            phases,
            caches,
        }
    }
}

impl UsageReport {
    /// Adds the usage of another rank, which worked at the same time. CPU time and probes add up.
    /// Memory and the time in a phase are those of the rank that needed the most.
    pub fn add(&mut self, other: &UsageReport) {
        self.cpu_seconds += other.cpu_seconds;
        self.peak_memory = self.peak_memory.max(other.peak_memory);
        for phase in &other.phases {
            match self.phases.iter_mut().find(|own| own.name == phase.name) {
                Some(own) => own.seconds = own.seconds.max(phase.seconds),
                None => self.phases.push(phase.clone()),
            }
        }
        let mut sum = Usage::default();
        for cache in self.caches.iter().chain(&other.caches) {
            sum.add_probes(&cache.name, cache.probes, cache.hits);
        }
        self.caches = sum.caches;
    }

    /// The text of `--verbose`, indented, with no newline at its end.
    pub fn describe(&self) -> String {
        let mut parts = vec![format!(
            "  CPU time {}, peak memory {}",
            output::time(self.cpu_seconds),
            output::size(self.peak_memory as f64)
        )];
        if !self.phases.is_empty() {
            parts.push(self.describe_phases());
        }
        if !self.caches.is_empty() {
            parts.push(self.describe_caches());
        }
        parts.join("\n")
    }

    fn describe_phases(&self) -> String {
        let total: f64 = self.phases.iter().map(|phase| phase.seconds).sum();
        let mut rows = vec![["phase", "seconds", "share"].map(String::from)];
        for phase in &self.phases {
            let seconds = format!("{:.3}", phase.seconds);
            rows.push([phase.name.clone(), seconds, percent(phase.seconds, total)]);
        }
        output::columns(&rows, "  ")
    }

    fn describe_caches(&self) -> String {
        let mut rows = vec![["cache", "probes", "hits", "hit rate"].map(String::from)];
        for cache in &self.caches {
            rows.push([
                cache.name.clone(),
                grouped(cache.probes),
                grouped(cache.hits),
                percent(cache.hits as f64, cache.probes as f64),
            ]);
        }
        output::columns(&rows, "  ")
    }
}

fn percent(part: f64, whole: f64) -> String {
    if whole > 0.0 {
        format!("{:.1}%", 100.0 * part / whole)
    } else {
        "-".into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(peak_memory: u64, seconds: f64) -> UsageReport {
        let mut usage = Usage::default();
        usage.add_time("forward", seconds);
        usage.add_probes("blocks", 2_000, 500);
        UsageReport {
            cpu_seconds: seconds,
            peak_memory,
            phases: usage.phases,
            caches: usage.caches,
        }
    }

    #[test]
    fn ranks_add_their_work_and_overlap_in_time() {
        let mut sum = UsageReport::default();
        sum.add(&report(2 << 20, 1.0));
        sum.add(&report(1 << 20, 3.0));
        assert_eq!(
            sum.describe(),
            "  CPU time 4.00s, peak memory 2.0 MiB
  phase    seconds   share
  forward    3.000  100.0%
  cache   probes   hits  hit rate
  blocks   4,000  1,000     25.0%"
        );
    }
}
