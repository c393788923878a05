//! Watches a job from a thread of its own: shows its progress and notes, and stops it at a signal
//! or the time limit.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread::JoinHandle,
    time::{Duration, Instant},
};

use foregone_engine::{
    Error, Job, Result,
    job::{Progress, Status},
    rules::Interruption,
};
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use serde_json::json;
use signal_hook::{consts, flag};

use crate::{host::Host, log, output};

const TICK: Duration = Duration::from_millis(20);
/// Work that is over sooner gets no bar.
const BAR_AFTER: Duration = Duration::from_millis(500);
const BAR_STEPS: u64 = 1000;
/// A log gets its first line after this long, and then each after twice as long, up to the longest
/// gap.
const FIRST_LINE: Duration = Duration::from_secs(2);
const LONGEST_GAP: Duration = Duration::from_secs(60);
/// A program that reads JSON may be drawing a bar of its own, so it hears sooner and more often.
const FIRST_JSON_LINE: Duration = Duration::from_millis(250);
const LONGEST_JSON_GAP: Duration = Duration::from_secs(5);
/// `timeout` and `mpirun` send one interrupt twice, and a key may repeat. Another after this long
/// is deliberate.
const DELIBERATE_AFTER: Duration = Duration::from_secs(1);

/// The moment at which a time limit that starts now runs out.
pub fn deadline_after(limit: Option<Duration>) -> Option<Instant> {
    Instant::now().checked_add(limit?)
}

/// Whether there is a deadline, and it has passed.
pub fn has_passed(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

/// Watches a job until it is dropped.
pub struct Monitor {
    shared: Arc<Shared>,
    /// The thread ends when the sender is dropped.
    thread: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

struct Shared {
    progress: Arc<Progress>,
    deadline: Option<Instant>,
    quiet: bool,
    interrupted: Arc<AtomicBool>,
    terminated: Arc<AtomicBool>,
    hung_up: Arc<AtomicBool>,
    /// When the first SIGINT was seen.
    interrupted_at: OnceLock<Instant>,
    /// Once this is set, SIGINT ends the program at once.
    may_skip_saving: Arc<AtomicBool>,
    /// The work in hand. Only a batch has more than one piece at a time.
    displays: Mutex<Vec<ProgressDisplay>>,
    bars: MultiProgress,
}

/// The progress of one piece of work.
struct ProgressDisplay {
    subject: String,
    /// The job's own progress, or that of one item of a batch.
    progress: Arc<Progress>,
    /// When this item is to be given up.
    deadline: Option<Instant>,
    started: Instant,
    baseline: Option<Baseline>,
    next_line: Duration,
    bar: Option<ProgressBar>,
}

/// When progress was first seen, and how much. A resumed solve starts part of the way along.
#[derive(Clone, Copy)]
struct Baseline {
    time: Instant,
    fraction: f64,
}

impl Monitor {
    /// Starts to watch a job. It stops the job at the deadline, or when `terminated` is set.
    pub fn start(
        progress: Arc<Progress>,
        deadline: Option<Instant>,
        quiet: bool,
        terminated: Arc<AtomicBool>,
    ) -> Monitor {
        let host = Host::current();
        let shared = Arc::new(Shared {
            progress,
            deadline,
            quiet,
            interrupted: host.as_ref().map(Host::interrupted).unwrap_or_default(),
            terminated,
            hung_up: Arc::default(),
            interrupted_at: OnceLock::new(),
            may_skip_saving: Arc::default(),
            displays: Mutex::default(),
            bars: MultiProgress::new(),
        });
        // Work must not get a head start on a limit that has passed already.
        shared.stop_if_told();
        let (sender, receiver) = mpsc::channel();
        let ticker = Arc::clone(&shared);
        let thread = std::thread::spawn(move || {
            let _hosted = host.as_ref().map(Host::enter);
            ticker.tick();
            while receiver.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout) {
                ticker.tick();
            }
        });
        Monitor {
            shared,
            thread: Some((sender, thread)),
        }
    }

    /// From now on SIGINT, SIGTERM and SIGHUP stop the job, which saves its work. A deliberate
    /// second SIGINT ends the program at once. A host keeps its signals to itself.
    pub fn catch_signals(self) -> Result<Monitor> {
        if Host::current().is_some() {
            return Ok(self);
        }
        self.shared
            .register_signals()
            .map_err(|cause| Error::Failed(format!("cannot catch signals: {cause}")))?;
        Ok(self)
    }

    /// Runs `work`, and meanwhile shows the job's progress as that of `subject`.
    pub fn watch<T>(&self, subject: &str, work: impl FnOnce() -> T) -> T {
        self.open_display(subject, &self.shared.progress, None);
        let result = work();
        self.close_display(&self.shared.progress);
        result
    }

    /// Runs one item of a batch, on a copy of `job` with a progress of its own. That copy is stopped
    /// when the batch is, or with [`Interruption::TimeLimit`] after `limit`. So the batch goes on
    /// for as long as `job.check_stopped()` succeeds. Several items may run at once.
    pub fn watch_item<T>(
        &self,
        subject: &str,
        limit: Option<Duration>,
        job: &Job,
        work: impl FnOnce(&Job) -> T,
    ) -> T {
        let progress = Arc::new(Progress::default());
        self.open_display(subject, &progress, deadline_after(limit));
        let result = work(&job.clone().with_progress(Arc::clone(&progress)));
        self.close_display(&progress);
        result
    }

    fn open_display(&self, subject: &str, progress: &Arc<Progress>, deadline: Option<Instant>) {
        progress.advance("starting", 0.0);
        if !self.shared.quiet {
            log::event("start", None, &json!({"subject": subject}));
        }
        self.shared.displays.lock().push(ProgressDisplay {
            subject: subject.into(),
            progress: Arc::clone(progress),
            deadline,
            started: Instant::now(),
            baseline: None,
            next_line: if log::is_json() {
                FIRST_JSON_LINE
            } else {
                FIRST_LINE
            },
            bar: None,
        });
        self.shared.tick();
    }

    fn close_display(&self, progress: &Arc<Progress>) {
        let mut displays = self.shared.displays.lock();
        let is_closed = |display: &mut ProgressDisplay| Arc::ptr_eq(&display.progress, progress);
        self.shared.print_notes(progress);
        for display in displays.extract_if(.., is_closed) {
            if !self.shared.quiet {
                let seconds = display.started.elapsed().as_secs_f64();
                let fields = json!({"subject": display.subject, "seconds": seconds});
                log::event("end", None, &fields);
            }
            if let Some(bar) = display.bar {
                bar.finish_and_clear();
                self.shared.bars.remove(&bar);
            }
        }
        drop(displays);
        self.shared.tick();
    }
}

impl Drop for Monitor {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.thread.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

impl Shared {
    fn register_signals(&self) -> std::io::Result<()> {
        let may_skip_saving = Arc::clone(&self.may_skip_saving);
        flag::register_conditional_shutdown(consts::SIGINT, 130, may_skip_saving)?;
        flag::register(consts::SIGINT, Arc::clone(&self.interrupted))?;
        #[cfg(unix)]
        if !crate::system::is_ignored(consts::SIGHUP) {
            flag::register(consts::SIGHUP, Arc::clone(&self.hung_up))?;
        }
        flag::register(consts::SIGTERM, Arc::clone(&self.terminated))?;
        Ok(())
    }

    fn stop_if_told(&self) {
        if self.interrupted.load(Ordering::Relaxed) {
            self.progress.stop(Interruption::Interrupt);
            let is_late =
                self.interrupted_at.get_or_init(Instant::now).elapsed() >= DELIBERATE_AFTER;
            if is_late && !self.may_skip_saving.swap(true, Ordering::Relaxed) && !self.quiet {
                self.progress
                    .note("saving the work; interrupt again to end without saving it".into());
            }
        }
        if self.terminated.load(Ordering::Relaxed) {
            self.progress.stop(Interruption::Terminate);
        }
        if self.hung_up.load(Ordering::Relaxed) {
            self.progress.stop(Interruption::Hangup);
        }
        if has_passed(self.deadline) {
            self.progress.stop(Interruption::TimeLimit);
        }
    }

    fn tick(&self) {
        self.stop_if_told();
        let mut displays = self.displays.lock();
        self.print_notes(&self.progress);
        for display in displays.iter_mut() {
            if let Err(Error::Stopped(why)) = self.progress.check() {
                display.progress.stop(why);
            } else if has_passed(display.deadline) {
                display.progress.stop(Interruption::TimeLimit);
            }
            self.print_notes(&display.progress);
            if !self.quiet {
                display.show(&self.bars);
            }
        }
    }

    /// A quiet monitor leaves the notes where they are, for a rank to send to the first.
    fn print_notes(&self, progress: &Progress) {
        if self.quiet {
            return;
        }
        for note in progress.take_notes() {
            self.bars.suspend(|| output::note(&note));
        }
    }
}

impl ProgressDisplay {
    /// Updates the bar on a terminal. Elsewhere it prints a line, if one is due.
    fn show(&mut self, bars: &MultiProgress) {
        let Status {
            activity, fraction, ..
        } = self.progress.status();
        let elapsed = self.started.elapsed();
        self.update_baseline(fraction);
        let status = self.describe(&activity, fraction);
        if !log::has_bars() {
            if elapsed >= self.next_line {
                let longest_gap = if log::is_json() {
                    LONGEST_JSON_GAP
                } else {
                    LONGEST_GAP
                };
                self.next_line = elapsed + elapsed.min(longest_gap);
                let fields = json!({
                    "subject": self.subject,
                    "activity": activity,
                    "fraction": (fraction > 0.0).then_some(fraction),
                    "seconds": elapsed.as_secs_f64(),
                    "seconds_left": self.seconds_left(fraction),
                });
                log::progress(&format!("{}: {status}", self.subject), &fields);
            }
        } else if elapsed >= BAR_AFTER {
            let bar = self
                .bar
                .get_or_insert_with(|| bars.add(new_bar(&self.subject)));
            bar.set_position((BAR_STEPS as f64 * fraction) as u64);
            bar.set_message(status);
        }
    }

    /// Takes a baseline when progress is first seen, and again if progress goes back.
    fn update_baseline(&mut self, fraction: f64) {
        if self.baseline.is_none_or(|first| fraction < first.fraction) {
            let time = Instant::now();
            self.baseline = (fraction > 0.0).then_some(Baseline { time, fraction });
        }
    }

    fn seconds_left(&self, fraction: f64) -> Option<f64> {
        let first = self.baseline?;
        time_left(first.time.elapsed(), first.fraction, fraction)
    }

    fn describe(&self, activity: &str, fraction: f64) -> String {
        let mut status = String::new();
        // A search cannot tell how far it has come, and reports zero.
        if fraction > 0.0 {
            status += &format!("{:.0}%, ", 100.0 * fraction);
        }
        status += activity;
        if let Some(seconds) = self.seconds_left(fraction) {
            let left = output::time(seconds.max(1.0).round()).replace(".00", "");
            status += &format!(", about {left} left");
        }
        status
    }
}

fn new_bar(subject: &str) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {bar:20} {wide_msg}");
    ProgressBar::new(BAR_STEPS)
        .with_style(style.unwrap_or(ProgressStyle::default_bar()))
        .with_prefix(subject.to_owned())
}

/// The seconds left, at the pace since progress was `first` seen. It is `None` until there has
/// been enough progress to measure a pace.
fn time_left(elapsed: Duration, first: f64, fraction: f64) -> Option<f64> {
    let gained = fraction - first;
    (gained >= 0.01 && fraction < 1.0).then(|| elapsed.as_secs_f64() * (1.0 - fraction) / gained)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_leaves_out_work_done_before_a_resume() {
        assert_eq!(time_left(Duration::from_secs(10), 0.5, 0.75), Some(10.0));
        assert_eq!(time_left(Duration::from_secs(10), 0.5, 0.501), None);
    }
}
