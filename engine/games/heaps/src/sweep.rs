//! Tables of whole sums, by the sweep: for misère play and for remoteness, which do not follow from
//! the parts.
//!
//! A complete one holds every position with at most the game's size in tokens, and so serves games
//! of other sizes too.

use std::ops::RangeInclusive;

use foregone_core::{
    job::{Job, Plan, Setting, Task},
    methods::{
        Audit, Listing, Population, Reader, Solver, Statistics,
        grundy::MAX_SIDE,
        sweep::{METHOD, Sweep},
    },
    rules::{Advice, Error, Insight, Label, Notation, Result, Value, text},
    table::Table,
};
use num_bigint::BigUint;

use super::rules::{Heaps, Position, Rule};

/// A complete table has at most this many tokens, unless it is of pairs, and at most this many
/// positions. They are all listed before the sweep can first save its work.
const MAX_TOKENS: u64 = 200;
const MAX_POSITIONS: u64 = 500_000_000;
/// Positions are counted for a plan up to this many tokens, and past that only bounded.
const COUNTED_TOKENS: u64 = 2_000;
const MOVE_SECONDS: f64 = 450e-9;
const TIER_SECONDS: f64 = 50e-6;

/// About how large a sweep is.
pub struct SweepSize {
    pub keys: f64,
    moves: f64,
}

impl Heaps {
    pub fn sweep_size(&self, from: Option<&Position>) -> SweepSize {
        let largest = self.largest.unwrap_or(0);
        let mut heaps: Vec<u64> = match from {
            Some(from) => self.live(from).collect(),
            None if self.is_pair() => vec![largest; 2],
            None => return self.partitions(largest, largest, 0),
        };
        heaps.sort_unstable();
        let largest = heaps.last().copied().unwrap_or(0);
        let first_moves = self.count_moves(&heaps) as f64;
        if let Some(&least) = self.code().and_then(|code| code.split.first()) {
            // Each split takes some tokens, so each heap is charged for them.
            let tokens = heaps
                .iter()
                .fold(0u64, |sum, &heap| sum.saturating_add(heap + least));
            return self.partitions(tokens, largest, least);
        }
        let keys: f64 = if largest <= COUNTED_TOKENS {
            count_lists_under(&heaps)
        } else {
            heaps.iter().map(|&heap| heap as f64).product()
        };
        let keys = keys.min(1e100);
        // A typical position has this share of the moves of the first.
        let share = if self.code().is_some() { 0.8 } else { 0.5 };
        SweepSize {
            keys,
            moves: keys * first_moves * share,
        }
    }

    /// The sets of live heaps up to `largest` that cost at most `tokens`, where each costs its size
    /// and `charge`.
    fn partitions(&self, tokens: u64, largest: u64, charge: u64) -> SweepSize {
        let tokens = tokens.min(COUNTED_TOKENS);
        let parts = || (1..=largest.min(tokens)).filter(|&heap| self.is_live(heap));
        let tokens = tokens as usize;
        // For each total, the number of sets that cost at most that.
        let mut within = vec![1.0; tokens + 1];
        for cost in parts().map(|heap| (heap + charge) as usize) {
            for total in cost..=tokens {
                within[total] += within[total - cost];
            }
        }
        // How often a heap occurs in all the sets together.
        let copies = |heap| {
            within
                .iter()
                .rev()
                .step_by((heap + charge) as usize)
                .skip(1)
                .sum::<f64>()
        };
        SweepSize {
            keys: within[tokens],
            moves: parts()
                .map(|heap| copies(heap) * self.count_moves(&[heap]) as f64)
                .sum(),
        }
    }
}

/// The number of ascending lists in which no heap is larger than its counterpart in this one.
fn count_lists_under(heaps: &[u64]) -> f64 {
    // The lists so far, counted by their last heap.
    let mut lists = vec![1.0];
    for &heap in heaps {
        lists.resize(heap as usize + 1, 0.0);
        for last in 1..lists.len() {
            lists[last] += lists[last - 1];
        }
    }
    lists.iter().sum()
}

/// About how many tiers a sweep has, or the error if it is past a limit.
fn count_tiers(game: &Heaps, from: Option<&Position>) -> Result<u64> {
    if let Some(from) = from {
        if game.is_crowded(from) {
            let position = text::quote(&game.show(from));
            return Err(Error::Refused(format!(
                "{position} has too many moves for a sweep"
            )));
        }
        return Ok(game.potential(from));
    }
    let Some(largest) = game.largest else {
        let error = Error::Input(format!(
            "{} needs no table: it is answered by theory. To make one, give a size, as in nim:20, \
             or a position to start from",
            game.name()
        ));
        return Err(error.advised(Advice::give("from", &[])));
    };
    let most = if game.is_pair() { MAX_SIDE } else { MAX_TOKENS };
    if largest <= most && game.sweep_size(None).keys <= MAX_POSITIONS as f64 {
        return Ok(2 * largest);
    }
    Err(Error::Refused(format!(
        "a sweep of {} has a size of at most {}, and at most {} positions",
        game.title,
        text::grouped(most),
        text::grouped(MAX_POSITIONS)
    )))
}

/// The sweep, with the limits and estimates of the heap games.
pub struct SumSolver;

impl Solver<Heaps> for SumSolver {
    fn method(&self) -> &'static str {
        METHOD
    }

    /// Nim's theorem gives way to the table of another size only for its distances.
    fn offers(&self, game: &Heaps, label: &Label) -> bool {
        label.pieces.is_none()
            && (game.rule != Rule::Nim || label.distance || label.game == game.name())
    }

    fn splits(&self, game: &Heaps) -> bool {
        Sweep.splits(game)
    }

    fn settings(&self, game: &Heaps, label: &Label) -> Vec<Setting> {
        Sweep.settings(game, label)
    }

    fn plan(&self, game: &Heaps, label: &Label, job: &Job) -> Result<Plan> {
        let from = label
            .from
            .as_deref()
            .map(|from| game.read(from))
            .transpose()?;
        let tiers = count_tiers(game, from.as_ref())?;
        let plan = Sweep.plan(game, label, job)?;
        let size = game.sweep_size(from.as_ref());
        let workers = ((job.threads() * job.ranks()) as f64).powf(0.9);
        Ok(Plan {
            seconds: plan.seconds
                + size.moves * MOVE_SECONDS / workers
                + tiers as f64 * TIER_SECONDS,
            ..plan
        })
    }

    fn solve(&self, game: &Heaps, task: &Task) -> Result<()> {
        Sweep.solve(game, task)
    }

    fn serves(&self, game: &Heaps, name: &str) -> bool {
        game.same_rules(name).is_some()
    }

    fn open(&self, game: &Heaps, table: &Table) -> Result<Box<dyn Reader<Heaps>>> {
        let is_own = game
            .same_rules(&table.label().game)
            .is_some_and(|own| own.largest == game.largest);
        let from = table.label().from.clone();
        Ok(Box::new(SumReader {
            inner: Sweep.open(game, table)?,
            game: game.clone(),
            from,
            is_own,
        }))
    }
}

struct SumReader {
    inner: Box<dyn Reader<Heaps>>,
    game: Heaps,
    from: Option<String>,
    /// The table is of the game's own size.
    is_own: bool,
}

impl SumReader {
    /// The sweep's own population.
    fn whole(&self) -> Result<&dyn Population<Heaps>> {
        self.inner
            .as_population()
            .ok_or_else(|| Error::not_covered(self.game.name()))
    }
}

impl Reader<Heaps> for SumReader {
    fn value(&self, at: &Position) -> Result<Option<Value>> {
        if self.game.is_crowded(at) {
            Ok(None)
        } else {
            self.inner.value(at)
        }
    }

    fn values(&self, positions: &[Position]) -> Result<Vec<Option<Value>>> {
        self.inner.values(positions)
    }

    fn check(&self) -> Result<()> {
        self.inner.check()
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        self.inner.audit(job)
    }

    fn as_population(&self) -> Option<&dyn Population<Heaps>> {
        // A table of another size answers positions, but its population is not this game's.
        self.is_own.then_some(self)
    }
}

impl Population<Heaps> for SumReader {
    fn covered(&self) -> Result<Option<BigUint>> {
        self.whole()?.covered()
    }

    fn statistics(&self, job: &Job) -> Result<Statistics> {
        let largest = text::grouped(self.game.largest.unwrap_or(0));
        let which = match &self.from {
            Some(from) => format!("the positions reachable from '{from}'"),
            None if self.game.is_pair() => format!("the pairs of heaps from 0 to {largest}"),
            None => format!("the positions with at most {largest} tokens in all"),
        };
        let how = if self.game.is_pair() {
            "in both orders"
        } else {
            "in one order, without the heaps that have no move"
        };
        Ok(Statistics {
            population: format!("{which}, {how}"),
            ..self.whole()?.statistics(job)?
        })
    }

    fn listing(&self, plies: &RangeInclusive<u32>) -> Result<Box<dyn Listing<Heaps> + '_>> {
        self.whole()?.listing(plies)
    }
}
