//! Watches a job from a thread of its own: shows its progress and notes, and stops it at a signal or the time limit.

use std::{
    io::IsTerminal,
    sync::{
        Arc, Mutex, MutexGuard, OnceLock, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    thread::JoinHandle,
    time::{Duration, Instant, SystemTime},
};

use foregone_engine::{Error, Result, job::Progress, rules::Interruption};
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::{consts, flag};

use crate::output;

const TICK: Duration = Duration::from_millis(20);
/// Work that is over sooner gets no bar.
const BAR_AFTER: Duration = Duration::from_millis(500);
/// A log gets its first line after this long, and then each after twice as long, up to the longest gap.
const FIRST_LINE: Duration = Duration::from_secs(2);
const LONGEST_GAP: Duration = Duration::from_secs(60);
/// `timeout` and `mpirun` send one interrupt twice, and a key may repeat. Another after this long is deliberate.
const DELIBERATE_AFTER: Duration = Duration::from_secs(1);

pub struct Monitor {
    shared: Arc<Shared>,
    thread: Option<(mpsc::Sender<()>, JoinHandle<()>)>,
}

struct Shared {
    watch: Arc<Progress>,
    deadline: Option<Instant>,
    quiet: bool,
    interrupted: Arc<AtomicBool>,
    terminated: Arc<AtomicBool>,
    hung_up: Arc<AtomicBool>,
    /// When the first SIGINT was seen.
    interrupted_at: OnceLock<Instant>,
    /// Once this is set, SIGINT ends the program at once.
    may_skip_saving: Arc<AtomicBool>,
    display: Mutex<Option<Display>>,
}

/// The progress of one piece of work.
struct Display {
    subject: String,
    started: Instant,
    /// When progress was first seen, and how much. A resumed solve starts part of the way along.
    origin: Option<(Instant, f64)>,
    next_line: Duration,
    bar: Option<ProgressBar>,
}

impl Monitor {
    pub fn start(watch: Arc<Progress>, deadline: Option<Instant>, quiet: bool) -> Monitor {
        Monitor::start_with(watch, deadline, quiet, Arc::default())
    }

    /// The same, where setting `terminated` stops the job too.
    pub fn start_with(
        watch: Arc<Progress>,
        deadline: Option<Instant>,
        quiet: bool,
        terminated: Arc<AtomicBool>,
    ) -> Monitor {
        let shared = Arc::new(Shared {
            watch,
            deadline,
            quiet,
            interrupted: Arc::default(),
            terminated,
            hung_up: Arc::default(),
            interrupted_at: OnceLock::new(),
            may_skip_saving: Arc::default(),
            display: Mutex::default(),
        });
        let (sender, receiver) = mpsc::channel();
        let ticker = Arc::clone(&shared);
        let thread = std::thread::spawn(move || {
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

    /// From now on SIGINT, SIGTERM and SIGHUP stop the job, which saves its work. A deliberate second SIGINT ends the
    /// program at once.
    pub fn catch_signals(self) -> Result<Monitor> {
        let shared = &*self.shared;
        let catch = || {
            flag::register_conditional_shutdown(
                consts::SIGINT,
                130,
                Arc::clone(&shared.may_skip_saving),
            )?;
            flag::register(consts::SIGINT, Arc::clone(&shared.interrupted))?;
            #[cfg(unix)]
            if !crate::system::is_ignored(consts::SIGHUP) {
                flag::register(consts::SIGHUP, Arc::clone(&shared.hung_up))?;
            }
            // A limit on the size of files then fails the write, as a full disk does, and does not kill the program.
            #[cfg(unix)]
            flag::register(consts::SIGXFSZ, Arc::default())?;
            flag::register(consts::SIGTERM, Arc::clone(&shared.terminated))
        };
        catch().map_err(|cause| Error::Failed(format!("cannot catch signals: {cause}")))?;
        Ok(self)
    }

    /// Runs `work`, and shows the job's progress under this name meanwhile.
    pub fn watch<T>(&self, subject: &str, work: impl FnOnce() -> T) -> T {
        self.shared.watch.advance("starting", 0.0);
        let display = Display {
            subject: subject.into(),
            started: Instant::now(),
            origin: None,
            next_line: FIRST_LINE,
            bar: None,
        };
        *self.shared.display() = Some(display);
        let result = work();
        self.shared
            .display()
            .take()
            .and_then(|display| display.bar)
            .inspect(ProgressBar::finish_and_clear);
        self.shared.tick();
        result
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
    fn display(&self) -> MutexGuard<'_, Option<Display>> {
        self.display.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn stop_if_told(&self) {
        if self.interrupted.load(Ordering::Relaxed) {
            self.watch.stop(Interruption::Interrupt);
            let is_late =
                self.interrupted_at.get_or_init(Instant::now).elapsed() >= DELIBERATE_AFTER;
            if is_late && !self.may_skip_saving.swap(true, Ordering::Relaxed) && !self.quiet {
                self.watch
                    .note("saving the work; interrupt again to end without saving it".into());
            }
        }
        if self.terminated.load(Ordering::Relaxed) {
            self.watch.stop(Interruption::Terminate);
        }
        if self.hung_up.load(Ordering::Relaxed) {
            self.watch.stop(Interruption::Hangup);
        }
        if self
            .deadline
            .is_some_and(|deadline| Instant::now() >= deadline)
        {
            self.watch.stop(Interruption::TimeLimit);
        }
    }

    fn tick(&self) {
        self.stop_if_told();
        if self.quiet {
            return;
        }
        let mut display = self.display();
        for note in self.watch.take_notes() {
            match display.as_ref().and_then(|display| display.bar.as_ref()) {
                Some(bar) => bar.suspend(|| output::note(note)),
                None => output::note(note),
            }
        }
        if let Some(display) = &mut *display {
            let progress = self.watch.status();
            display.show(&progress.activity, progress.fraction);
        }
    }
}

impl Display {
    fn show(&mut self, activity: &str, fraction: f64) {
        let elapsed = self.started.elapsed();
        if self.origin.is_none_or(|(_, first)| fraction < first) {
            self.origin = (fraction > 0.0).then(|| (Instant::now(), fraction));
        }
        let left = self
            .origin
            .and_then(|(since, first)| time_left(since.elapsed(), first, fraction));
        let left = left.map_or(String::new(), |seconds| {
            format!(
                ", about {} left",
                output::time(seconds.max(1.0).round()).replace(".00", "")
            )
        });
        // A search cannot tell how far it has come.
        let share = if fraction > 0.0 {
            format!("{:.0}%, ", 100.0 * fraction)
        } else {
            String::new()
        };
        if !std::io::stderr().is_terminal() {
            if elapsed >= self.next_line {
                self.next_line = elapsed + elapsed.min(LONGEST_GAP);
                let now = humantime::format_rfc3339_seconds(SystemTime::now());
                output::note(format_args!(
                    "{now} {}: {share}{activity}{left}",
                    self.subject
                ));
            }
        } else if elapsed >= BAR_AFTER {
            let bar = self.bar.get_or_insert_with(|| {
                let style = ProgressStyle::with_template("{prefix} {bar:20} {wide_msg}");
                ProgressBar::new(1000)
                    .with_style(style.unwrap_or(ProgressStyle::default_bar()))
                    .with_prefix(self.subject.clone())
            });
            bar.set_position((1000.0 * fraction) as u64);
            bar.set_message(format!("{share}{activity}{left}"));
        }
    }
}

/// The seconds left, at the pace since progress was `first` seen. It says nothing until there is a pace to go by.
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
