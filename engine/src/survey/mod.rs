//! The result of the start for every size in a range, each by the cheapest method.
//!
//! ```
//! use foregone_engine::{Catalog, Detail, Folder, Job, Outcome, survey::Survey};
//!
//! # let scratch = tempfile::tempdir().unwrap();
//! # let path = scratch.path();
//! let catalog = Catalog::standard();
//! let folder = Folder::new(path);
//! let job = Job::new(Some(1))?;
//! let survey = Survey::new(&catalog, &folder, "pawns:1..4")?;
//! let mut won = Vec::new();
//! for size in survey.sizes() {
//!     if survey.answer(size, Detail::Result, &job)?.verdict.outcome == Outcome::Win {
//!         won.push(size.numbers[0]);
//!     }
//! }
//! assert_eq!(won, [1, 4]);
//! # Ok::<(), foregone_engine::Error>(())
//! ```

mod period;

use std::{
    sync::{Arc, mpsc},
    time::{Duration, Instant},
};

use crate::{
    Answer, AnyGame, Book, Catalog, Detail, Error, Folder, Job, Options, Result,
    catalog::Member,
    job::Progress,
    rules::{Interruption, Label},
};
pub use period::Period;

/// A table that is planned to take less than this is built without trying a search first.
const INSTANT_SECONDS: f64 = 0.02;
/// A search that may run for longer than this saves its work.
const WORTH_SAVING_SECONDS: f64 = 10.0;
const TICK: Duration = Duration::from_millis(5);

/// The sizes that a name with ranges stands for, and the means to solve them.
pub struct Survey<'a> {
    catalog: &'a Catalog,
    folder: &'a Folder,
    sizes: Vec<Member>,
}

/// A table that could be built to answer a size.
struct Offer {
    game: AnyGame,
    label: Label,
    /// Its planned time, shared among the sizes that it would answer.
    seconds: f64,
}

impl<'a> Survey<'a> {
    /// The survey of a name such as `pawns:3..6x2..8`. Tables are read from the folder, and those
    /// that it builds are kept there.
    pub fn new(catalog: &'a Catalog, folder: &'a Folder, name: &str) -> Result<Survey<'a>> {
        let sizes = catalog.members(name)?;
        catalog.family_of(&sizes[0].name)?;
        Ok(Survey {
            catalog,
            folder,
            sizes,
        })
    }

    /// Its sizes. The last range varies fastest.
    pub fn sizes(&self) -> &[Member] {
        &self.sizes
    }

    /// Its sizes, in rows that differ only in the last range.
    pub fn rows(&self) -> impl Iterator<Item = &[Member]> {
        let last = self.sizes[0].numbers.len().saturating_sub(1);
        self.sizes
            .chunk_by(move |a, b| a.numbers[..last] == b.numbers[..last])
    }

    /// The result of a size's start, or in a heap game of one heap of that size.
    ///
    /// It reads a table if there is one. Otherwise it searches for as long as the quickest table is
    /// planned to take, and then builds that table. So it takes at most about twice as long as the
    /// better of the two. If the job is stopped, the result is unknown and [`Answer::stopped`] says
    /// why.
    pub fn answer(&self, size: &Member, detail: Detail, job: &Job) -> Result<Answer> {
        let game = self.catalog.open(&size.name)?;
        let position = first_position(&game)?;
        let mut book = self.folder.book(&game)?;
        if let Some(answer) = look_up(&book, &position, detail)? {
            return Ok(answer);
        }
        for offer in self.offers(&game, size, job) {
            if let Some(answer) = self.search_before(&offer, &book, &position, job)? {
                return Ok(answer);
            }
            if let Err(error) = self.folder.solve(&offer.game, &offer.label, job) {
                if !matches!(error.root(), Error::Stopped(_)) {
                    let note = format!("{}: going on without its table: {error}", game.name());
                    job.progress().note(note);
                }
                break;
            }
            book = self.folder.book(&game)?;
            if let Some(answer) = look_up(&book, &position, detail)? {
                return Ok(answer);
            }
        }
        let mut searcher = book.searcher(Some(self.folder), job)?;
        searcher.prove(&position, false, job)
    }

    /// The tables that this machine could build for a game, the quickest first: its own, one that
    /// it names, and that of the last size in its row if that serves it too.
    fn offers(&self, game: &AnyGame, size: &Member, job: &Job) -> Vec<Offer> {
        let row = self.rows().find(|row| row.contains(size));
        let row = row.unwrap_or(std::slice::from_ref(size));
        let last = row.last().map(|size| &*size.name);
        let names = last.into_iter().chain(game.served_by());
        let mut builders: Vec<_> = names.filter_map(|it| self.catalog.open(it).ok()).collect();
        builders.retain(|builder| builder.name() != game.name());
        builders.push(game.clone());
        let mut offers = Vec::new();
        for builder in builders {
            if let Ok(label) = builder.label(&Options::default())
                && game.reads(&label)
                && self.folder.holds(&builder, &label) == Ok(false)
                && let Ok(plan) = builder.plan(&label, job)
                && self.folder.has_room_for(&plan, job)
            {
                let is_own = builder.name() == game.name();
                let sharers = if is_own { 1 } else { row.len() };
                offers.push(Offer {
                    game: builder,
                    label,
                    seconds: plan.seconds / sharers as f64,
                });
            }
        }
        // Very short times count as equal, so that one shared table is built in place of many.
        let cost = |offer: &Offer| offer.seconds.max(INSTANT_SECONDS);
        offers.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        offers
    }

    /// The answer by search, if that comes sooner than the table would.
    fn search_before(
        &self,
        offer: &Offer,
        book: &Book,
        position: &str,
        job: &Job,
    ) -> Result<Option<Answer>> {
        if offer.seconds < INSTANT_SECONDS || self.folder.has_saved_work(&offer.label) {
            return Ok(None);
        }
        let folder = (offer.seconds > WORTH_SAVING_SECONDS).then_some(self.folder);
        let search = |job: &Job| book.searcher(folder, job)?.prove(position, false, job);
        match within(offer.seconds, job, &search) {
            Ok(answer) if answer.stopped.is_none() && !answer.is_unsettled() => Ok(Some(answer)),
            Err(error) if !matches!(error.root(), Error::Exhausted(_) | Error::Refused(_)) => {
                Err(error)
            }
            _ => Ok(None),
        }
    }

    /// The period of the results of some consecutive sizes in a row. `terms` has each one's result,
    /// in any form. A period that a table proves overrules one that is only seen.
    pub fn period<T: PartialEq>(&self, row: &[Member], terms: &[T], job: &Job) -> Option<Period> {
        let first = *row.first()?.numbers.last()?;
        Period::of(first, terms, self.proved_period(row, job))
    }

    /// The period that a table proves, if one table answers all these sizes.
    fn proved_period(&self, row: &[Member], job: &Job) -> Option<Period> {
        let [first, .., last] = row else {
            return None;
        };
        let smallest = self.catalog.open(&first.name).ok()?;
        let largest = self.catalog.open(&last.name).ok()?;
        // A table's period is in the last number of the name, so the range must be that number's.
        for (game, member) in [(&smallest, first), (&largest, last)] {
            if size_in_name(game) != member.numbers.last().copied() {
                return None;
            }
        }
        let mut tables = self.folder.book(&largest).ok()?.tables();
        tables.retain(|table| smallest.reads(table.label()) && !table.label().distance);
        tables.into_iter().find_map(|table| {
            let own = self.catalog.open(&table.label().game).ok()?;
            let facts = own.book(vec![table]).ok()?.statistics(job).ok()?.1.facts;
            let fact = |name| usize::try_from(facts.get(name)?.as_u64()?).ok();
            Some(Period {
                length: fact("period")?,
                from: fact("preperiod")?,
                is_proved: true,
            })
        })
    }
}

/// The last number in a game's name, before any variant.
fn size_in_name(game: &AnyGame) -> Option<usize> {
    let name = game.name().split('+').next()?;
    let digits = name.rsplit(|c: char| !c.is_ascii_digit()).next()?;
    digits.parse().ok()
}

/// The start, or else the size itself if that is a position, as a heap is.
fn first_position(game: &AnyGame) -> Result<String> {
    if game.has_start() {
        return Ok(String::new());
    }
    let heap = size_in_name(game).map(|size| size.to_string());
    let name = game.name();
    heap.filter(|heap| game.record(heap).is_ok())
        .ok_or_else(|| Error::Input(format!("{name} has no starting position to survey")))
}

fn look_up(book: &Book, position: &str, detail: Detail) -> Result<Option<Answer>> {
    match book.lookup(position, detail) {
        Err(error) if matches!(error.root(), Error::NotCovered { .. }) => Ok(None),
        answer => answer.map(Some),
    }
}

/// Does some work on a copy of a job, which is stopped when the job is or after so many seconds.
fn within(seconds: f64, job: &Job, work: &dyn Fn(&Job) -> Result<Answer>) -> Result<Answer> {
    let inner = Arc::new(Progress::default());
    let started = Instant::now();
    let relay = || {
        if let Err(Error::Stopped(why)) = job.check_stopped() {
            inner.stop(why);
        } else if started.elapsed().as_secs_f64() >= seconds {
            inner.stop(Interruption::TimeLimit);
        }
        job.progress().advance(inner.status().activity, 0.0);
        for note in inner.take_notes() {
            job.progress().note(note);
        }
    };
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(TICK) == Err(mpsc::RecvTimeoutError::Timeout) {
                relay();
            }
            relay();
        });
        let _running = running;
        work(&job.clone().with_progress(Arc::clone(&inner)))
    })
}
