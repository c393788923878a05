//! The complete table of a puzzle whose moves can be undone. It holds a byte for each number of a
//! perfect index, which is that position's distance from the goal.

use std::ops::RangeInclusive;

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use serde::{Deserialize, Serialize};

use super::{
    METHOD,
    layers::{self, Graph, UNREACHED},
    tally,
};
use crate::{
    job::{Job, Plan, Task},
    methods::{Audit, Listing, Population, Reader, Solver, Statistics, audit::Auditor},
    rules::{Error, Label, Notation, Result, Value, Verdict},
    table::{Section, Storage, Table},
};

const ENCODING: &str = "distances/1";
const DISTANCES_SECTION: &str = "distances";
/// How many of the hardest positions a table lists, at most.
const MOST_HARDEST: usize = 100;
/// How many positions are audited together.
const AUDIT_BATCH: usize = 512;
/// The time that a position takes to solve, as measured on sliding tiles.
const NANOSECONDS: f64 = 75.0;

/// A game for one player, who wins on reaching its one goal. The positions that can be solved have
/// a perfect index.
pub trait Puzzle: Notation {
    /// The numbered positions and the moves between them.
    type Index: Graph + Send;

    /// The index. It fails if the puzzle is too large for a table.
    fn index(&self) -> Result<Self::Index>;

    /// A position's number, or `None` if it cannot be solved.
    fn number(&self, index: &Self::Index, at: &Self::Position) -> Option<usize>;

    /// The position with this number.
    fn position(&self, index: &Self::Index, number: usize) -> Self::Position;

    /// Whether the game of this name is this one turned or renumbered, and so has the same index.
    fn is_like(&self, name: &str) -> bool;
}

/// The solver for a [`Puzzle`]. It searches breadth first, outwards from the goal.
pub struct PuzzleSweep;

impl<G: Puzzle> Solver<G> for PuzzleSweep {
    fn method(&self) -> &'static str {
        METHOD
    }

    fn offers(&self, _: &G, label: &Label) -> bool {
        label.distance && label.from.is_none() && label.pieces.is_none()
    }

    fn plan(&self, game: &G, _: &Label, job: &Job) -> Result<Plan> {
        Ok(layers::plan(&[game.index()?], NANOSECONDS, job))
    }

    fn solve(&self, game: &G, task: &Task) -> Result<()> {
        let distances = layers::distances(&[game.index()?], "sweeping", task.job(), Some(task))?;
        write_table(&distances, &game.name(), task)
    }

    fn serves(&self, game: &G, name: &str) -> bool {
        game.is_like(name)
    }

    fn open(&self, game: &G, table: &Table) -> Result<Box<dyn Reader<G>>> {
        table.require_encoding(ENCODING)?;
        let index = game
            .index()
            .map_err(|_| table.damaged("its game is too large to have a table"))?;
        Ok(Box::new(PuzzleReader {
            stored: DistanceTable::open(table, index.entries())?,
            game: game.clone(),
            index,
        }))
    }
}

/// A table's statistics, stored so that they can be given without reading the distances.
#[derive(PartialEq, Serialize, Deserialize)]
struct Summary {
    /// The number of positions at each distance.
    depths: Vec<u64>,
    /// The first numbers at the greatest distance.
    hardest: Vec<usize>,
}

impl Summary {
    fn of(distances: &[u8]) -> Summary {
        let mut depths = vec![0; usize::from(UNREACHED) + 1];
        for &distance in distances {
            depths[usize::from(distance)] += 1;
        }
        let longest = depths.iter().rposition(|&count| count > 0).unwrap_or(0);
        depths.truncate(longest + 1);
        let hardest = (0..distances.len())
            .filter(|&number| usize::from(distances[number]) == longest)
            .take(MOST_HARDEST)
            .collect();
        Summary { depths, hardest }
    }

    /// Whether it could be the summary of so many positions.
    fn fits(&self, entries: usize) -> bool {
        let counted: u128 = self.depths.iter().map(|&count| u128::from(count)).sum();
        counted == entries as u128 && self.hardest.iter().all(|&number| number < entries)
    }
}

fn write_table(distances: &[u8], game: &str, task: &Task) -> Result<()> {
    let job = task.job();
    job.progress().advance("writing", layers::PROGRESS_AT_END);
    job.progress().count("positions", distances.len() as u64);
    let summary = Summary::of(distances);
    if summary.depths.len() > usize::from(UNREACHED) {
        return Err(Error::Failed(format!(
            "the index of {game} has positions that cannot be solved"
        )));
    }
    task.write_table(ENCODING, |out| {
        out.json(tally::SECTION, &summary)?;
        out.section(DISTANCES_SECTION, Storage::Raw)?;
        job.parallel(|| out.write(distances))
    })
}

/// The part of a reader that does not depend on the game.
struct DistanceTable {
    summary: Summary,
    distances: Section,
}

impl DistanceTable {
    fn open(table: &Table, entries: usize) -> Result<DistanceTable> {
        let summary: Summary = table.json(tally::SECTION)?;
        let distances = table.section(DISTANCES_SECTION)?;
        if distances.len() != entries || !summary.fits(entries) {
            return Err(table.damaged("its sizes are not those of its game"));
        }
        Ok(DistanceTable { summary, distances })
    }

    fn table(&self) -> &Table {
        self.distances.table()
    }

    fn check(&self) -> Result<()> {
        if Summary::of(self.distances.raw(0..self.distances.len())?) != self.summary {
            let cause = "its census is not that of its distances";
            return Err(self.table().damaged(cause));
        }
        Ok(())
    }

    /// The statistics. `show` gives the text of the position with a number.
    fn statistics(&self, show: &dyn Fn(usize) -> String) -> Statistics {
        let mut counts = Vec::new();
        for (depth, &count) in (0..).zip(&self.summary.depths) {
            counts.push((Verdict::of(Value::after(1, depth)), count.into()));
        }
        let mut statistics = Statistics::new("the positions that can be solved".into(), counts);
        let hardest = self.summary.hardest.iter().map(|&number| show(number));
        statistics.facts.insert("hardest".into(), hardest.collect());
        statistics
    }
}

struct PuzzleReader<G: Puzzle> {
    game: G,
    index: G::Index,
    stored: DistanceTable,
}

impl<G: Puzzle> PuzzleReader<G> {
    /// Up to `count` positions, with the numbers from `first`.
    fn positions_from(&self, first: usize, count: usize) -> Vec<G::Position> {
        (first..self.stored.distances.len())
            .take(count)
            .map(|number| self.game.position(&self.index, number))
            .collect()
    }
}

impl<G: Puzzle> Reader<G> for PuzzleReader<G> {
    fn value(&self, at: &G::Position) -> Result<Option<Value>> {
        let Some(number) = self.game.number(&self.index, at) else {
            return Ok(self.game.end(at));
        };
        let distance = self.stored.distances.raw(number..number + 1)?[0];
        let is_too_far = usize::from(distance) >= self.stored.summary.depths.len();
        let is_goal = number == self.index.goal();
        if is_too_far || (distance == 0) != is_goal {
            let cause = format!("its distance for '{}' is impossible", self.game.show(at));
            return Err(self.stored.table().damaged(cause));
        }
        Ok(Some(Value::after(1, distance.into())))
    }

    fn check(&self) -> Result<()> {
        self.stored.check()
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        let auditor = Auditor {
            game: &self.game,
            reader: self,
            table: self.stored.table(),
        };
        let batches = self.stored.distances.len().div_ceil(AUDIT_BATCH);
        auditor.check_all(batches, job, |batch| {
            Ok(self.positions_from(batch * AUDIT_BATCH, AUDIT_BATCH))
        })
    }

    fn as_population(&self) -> Option<&dyn Population<G>> {
        Some(self)
    }
}

impl<G: Puzzle> Population<G> for PuzzleReader<G> {
    fn covered(&self) -> Result<Option<BigUint>> {
        Ok(Some(self.stored.distances.len().into()))
    }

    fn statistics(&self, _: &Job) -> Result<Statistics> {
        let show = |number| self.game.show(&self.game.position(&self.index, number));
        Ok(self.stored.statistics(&show))
    }

    fn listing(&self, _: &RangeInclusive<u32>) -> Result<Box<dyn Listing<G> + '_>> {
        Ok(Box::new(self))
    }
}

impl<G: Puzzle> Listing<G> for &PuzzleReader<G> {
    fn slots(&self) -> BigUint {
        self.stored.distances.len().into()
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<G::Position>> {
        Ok(self.positions_from(first.to_usize().unwrap_or(usize::MAX), count))
    }
}
