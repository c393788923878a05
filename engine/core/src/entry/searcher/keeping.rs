//! Keeps what a search has proved, and recalls what earlier ones kept.

use std::{
    collections::{HashSet, VecDeque},
    time::{Duration, Instant},
};

use super::Searcher;
use crate::{
    entry::{
        dynamic::{DynControls, DynProofs, DynRules, Known, Position, PositionRef},
        found::{Found, Question},
        kept::{self, Keeper, SLOW_SEARCH},
        known::{self, KnownMoves, Recall},
    },
    job::Job,
    rules::{Error, Result, Value, text},
};

/// Playing a proof's first moves out may take one part in so many of its work, and of its time.
const STRATEGY_PARTS: u32 = 20;
/// It may always take this much.
const LEAST_STRATEGY_WORK: u64 = 500;
const LEAST_STRATEGY_TIME: Duration = Duration::from_millis(250);
/// It visits at most one position for each expansion that it may take, and at most so many.
const MOST_STRATEGY_POSITIONS: u64 = 4000;
/// It holds no more once their texts take this much memory.
const MOST_STRATEGY_BYTES: usize = 1 << 20;

/// Which of a search's results become a table. A search that was given no folder keeps none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keeping {
    /// None.
    Never,
    /// Those of a question that took over 10 seconds, counting any runs that it was resumed from.
    #[default]
    IfSlow,
    /// All.
    Always,
}

/// What a question has cost.
#[derive(Clone, Copy)]
pub struct Cost {
    /// The time of this run.
    pub time: Duration,
    /// The time of the runs that it was resumed from.
    pub earlier_time: Duration,
    /// The expansions of this run.
    pub work: u64,
}

impl Cost {
    /// About the expansions of all the runs.
    fn total_work(self) -> u64 {
        let runs = (self.time + self.earlier_time).div_duration_f64(self.time);
        (self.work as f64 * runs) as u64
    }
}

/// What was known of a position before any search.
#[derive(Default)]
pub struct Recalled {
    /// Its value, if that is kept, and does not just follow from its moves.
    pub kept: Option<Value>,
    pub moves: Option<KnownMoves>,
    pub line: Option<Vec<String>>,
}

impl Recalled {
    pub fn value(&self) -> Option<Value> {
        self.kept
            .or(self.moves.as_ref().and_then(|moves| moves.value))
    }
}

impl Searcher {
    /// Chooses which results are kept from now on.
    pub fn set_keeping(&mut self, keeping: Keeping) {
        self.keeping = keeping;
    }

    /// Writes any kept results that are still in memory. Those of questions that come in quick
    /// succession are written together, and at the latest when the searcher is dropped. This call
    /// does so now, and tells whether it succeeded.
    pub fn flush(&mut self, job: &Job) -> Result<()> {
        let Some(keeper) = self.keeper.as_mut().filter(|keeper| keeper.has_waiting()) else {
            return Ok(());
        };
        keeper.write(&*self.proofs, job)?;
        // The results are safe by now. A book that lacks them only makes for more search.
        let mut tables = self.book.tables();
        tables.retain(|table| table.label() != keeper.label());
        tables.extend(keeper.tables().unwrap_or_default());
        if let Ok(book) = self.book.game().book(tables) {
            self.book = book;
        }
        Ok(())
    }

    /// What the kept results say of an unfinished position. A damaged table says nothing.
    pub(super) fn recall(&self, at: PositionRef, wants_line: bool, job: &Job) -> Recalled {
        let keeper = self.keeper.as_ref().filter(|keeper| keeper.has_waiting());
        if keeper.is_none() && !self.book.has_kept() {
            return Recalled::default();
        }
        let rules = self.book.rules();
        let known = |at: PositionRef| match keeper
            .and_then(|keeper| keeper.waiting(&known::key(rules, at)))
        {
            Some(known) => Ok(Some(known)),
            None => self.book.known(at),
        };
        let recall = Recall {
            rules,
            prover: &*self.game().parts().prover,
            distances: self.proofs.abilities().distances,
            known: &known,
        };
        recall_position(&recall, at, wants_line).unwrap_or_else(|error| {
            self.note_damage(&error, job);
            Recalled::default()
        })
    }

    /// Gives the search the hints of the kept proofs, once.
    pub(super) fn restore_hints(&mut self, job: &Job) {
        if self.has_hints || !self.book.has_kept() {
            return;
        }
        let _phase = job.progress().phase("resume");
        for table in self
            .book
            .tables()
            .iter()
            .filter(|table| table.label().is_by_search())
        {
            match kept::restore_hints(table, &*self.proofs, job) {
                Err(Error::Stopped(_)) => return,
                Err(error) => self.note_damage(&error, job),
                Ok(()) => {}
            }
        }
        self.has_hints = true;
    }

    /// Keeps what was found of a question, if it is to be kept.
    pub(super) fn keep(
        &mut self,
        question: &Question,
        found: &Found,
        line: Option<&[String]>,
        cost: Cost,
        job: &Job,
    ) -> Result<()> {
        let is_wanted = match self.keeping {
            Keeping::Never => false,
            Keeping::IfSlow => cost.time + cost.earlier_time > SLOW_SEARCH,
            Keeping::Always => true,
        };
        let Some(keeper) = self.keeper.as_mut().filter(|_| is_wanted) else {
            return Ok(());
        };
        // What matters most comes first, in case the keeper fills up.
        let Question { rules, at, .. } = *question;
        if let Some(best) = &found.best {
            add(keeper, rules, at, Known::of(best.value))?;
            let step = rules.play(at, &best.mv, 0);
            let known = Known::of(known::value_after(&step, best.value));
            add(keeper, rules, step.next.as_ref(), known)?;
            if let Some(line) = line {
                add_line(keeper, question, best.value, line)?;
            }
        }
        if let Some(moves) = question.moves {
            for (index, worth) in found.worths.iter().enumerate() {
                if let Some(worth) = worth {
                    let step = rules.play(at, moves, index);
                    let known = Known::of(known::value_after(&step, *worth));
                    add(keeper, rules, step.next.as_ref(), known)?;
                }
            }
        }
        // The checkpoint of a stopped search holds all that the hints would.
        if let Some(best) = found.best.as_ref().filter(|_| found.ended && cost.work > 0) {
            let _phase = job.progress().phase("keep");
            keeper.add_hints(cost.total_work());
            let strategy = Strategy::new(rules, &*self.proofs, self.depth, cost, job);
            job.parallel(|| strategy.add_to(keeper, at, best.value.margin >= 0))?;
        }
        if keeper.is_due()
            && let Err(error) = self.flush(job)
        {
            let note = format!("what was proved is not kept: {error}");
            job.progress().note(note);
        }
        Ok(())
    }
}

impl Drop for Searcher {
    /// Writes the kept results. If that fails, any checkpoint is left in their place.
    fn drop(&mut self) {
        let Some(keeper) = &mut self.keeper else {
            return;
        };
        let job = keeper.job().clone();
        if keeper.write(&*self.proofs, &job).is_err()
            && let Some(mut checkpoint) = self.checkpoint()
        {
            checkpoint.leave_in_place();
        }
    }
}

fn recall_position(recall: &Recall, at: PositionRef, wants_line: bool) -> Result<Recalled> {
    let kept = recall.position(at)?.map(|known| known.value);
    let moves = recall.moves(at, kept)?;
    if moves.as_ref().is_some_and(KnownMoves::contradict) {
        return Err(Error::Failed(format!(
            "the kept value of {} is not that of its best move",
            text::quote(&recall.rules.show(at))
        )));
    }
    let line = if wants_line { recall.line(at)? } else { None };
    Ok(Recalled { kept, moves, line })
}

/// A finished position is not kept, since the rules give its value.
fn add(keeper: &mut Keeper, rules: &dyn DynRules, at: PositionRef, known: Known) -> Result<()> {
    if rules.end(at).is_none() && !keeper.is_full() {
        keeper.add(known::key(rules, at), known)?;
    }
    Ok(())
}

/// Adds the positions along a best line, from a position with this value.
fn add_line(keeper: &mut Keeper, question: &Question, first: Value, line: &[String]) -> Result<()> {
    let rules = question.rules;
    let mut known = Known {
        value: first,
        has_line: true,
    };
    let mut reached: Option<Position> = None;
    for name in line {
        let at = reached.as_ref().map_or(question.at, Position::as_ref);
        add(keeper, rules, at, known)?;
        let step = rules.play(at, &rules.read_move(at, name)?, 0);
        known.value = known::value_after(&step, known.value);
        reached = Some(step.next);
    }
    Ok(())
}

/// The first moves of a proof: every defence, and a best reply to each, breadth first. The search
/// has just been through them, so most cost next to nothing.
struct Strategy<'a> {
    rules: &'a dyn DynRules,
    proofs: &'a dyn DynProofs,
    depth: Option<u32>,
    job: &'a Job,
    most_positions: usize,
    last_expansion: u64,
    deadline: Instant,
}

impl<'a> Strategy<'a> {
    fn new(
        rules: &'a dyn DynRules,
        proofs: &'a dyn DynProofs,
        depth: Option<u32>,
        cost: Cost,
        job: &'a Job,
    ) -> Strategy<'a> {
        let work = LEAST_STRATEGY_WORK.max(cost.work / u64::from(STRATEGY_PARTS));
        Strategy {
            rules,
            proofs,
            depth,
            job,
            most_positions: work.min(MOST_STRATEGY_POSITIONS) as usize,
            last_expansion: proofs.work().expanded + work,
            deadline: Instant::now() + LEAST_STRATEGY_TIME.max(cost.time / STRATEGY_PARTS),
        }
    }

    fn must_stop(&self) -> bool {
        self.proofs.work().expanded > self.last_expansion
            || Instant::now() >= self.deadline
            || self.job.check_stopped().is_err()
    }

    /// `is_winners_turn` says whether the mover at the root is the side that is not losing.
    fn add_to(&self, keeper: &mut Keeper, root: PositionRef, is_winners_turn: bool) -> Result<()> {
        let rules = self.rules;
        let stop = || self.must_stop();
        let controls = DynControls {
            depth: self.depth,
            ..DynControls::new(1, &stop)
        };
        let mut seen = HashSet::new();
        let mut bytes = 0;
        let mut queue = VecDeque::from([(None::<Position>, is_winners_turn)]);
        while let Some((position, is_winners_turn)) = queue.pop_front()
            && !self.must_stop()
        {
            let at = position.as_ref().map_or(root, Position::as_ref);
            let mut worth = None;
            let moves = if is_winners_turn {
                // A position that the search refuses is only left out.
                let Ok(Some(best)) = self.proofs.prove(at, &controls) else {
                    continue;
                };
                add(keeper, rules, at, Known::of(best.value))?;
                worth = Some(best.value);
                best.mv
            } else if rules.is_crowded(at) {
                continue;
            } else {
                rules.legal_moves(at)
            };
            for index in 0..moves.len() {
                let step = rules.play(at, &moves, index);
                let next = step.next.as_ref();
                if let Some(worth) = worth {
                    add(
                        keeper,
                        rules,
                        next,
                        Known::of(known::value_after(&step, worth)),
                    )?;
                }
                if seen.len() >= self.most_positions || bytes > MOST_STRATEGY_BYTES {
                    break;
                }
                let key = known::key(rules, next);
                bytes += key.len();
                if rules.end(next).is_none() && seen.insert(key) {
                    queue.push_back((Some(step.next), is_winners_turn == step.again));
                }
            }
        }
        Ok(())
    }
}
