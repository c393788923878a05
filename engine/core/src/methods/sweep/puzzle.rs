//! The complete table of a puzzle whose moves can be undone: a byte of distance for each number of a perfect index.

use std::ops::RangeInclusive;

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use serde::{Deserialize, Serialize};

use super::{
    METHOD,
    layers::{self, Graph, UNREACHED},
};
use crate::{
    job::{Job, Plan, Task},
    methods::{Audit, Listing, Population, Reader, Solver, Statistics, audit::Auditor},
    rules::{Error, Notation, Result, Value, Verdict},
    table::{Label, Section, Storage, Table},
};

const ENCODING: &str = "distances/1";
/// The most of the hardest positions that a table lists.
const MOST_HARDEST: usize = 100;
const AUDIT_BATCH: usize = 512;
/// What a position costs, as measured on sliding tiles.
const NANOSECONDS: f64 = 75.0;

/// A game for one player, who wins at its one goal. Its positions that can be solved have a perfect index.
pub trait Puzzle: Notation {
    /// The numbered positions and the moves between them.
    type Index: Graph + Send;

    /// The index, unless the puzzle is too large for a table.
    fn index(&self) -> Result<Self::Index>;

    /// A position's number. `None`: it cannot be solved.
    fn number(&self, index: &Self::Index, at: &Self::Position) -> Option<usize>;

    /// The position with this number.
    fn position(&self, index: &Self::Index, number: usize) -> Self::Position;

    /// Whether the game of this name is this one turned or renumbered, and so has the same index.
    fn is_like(&self, name: &str) -> bool;
}

/// Solves a puzzle outwards from its goal.
pub struct PuzzleSweep;

/// What `stats` tells, so that it need not read the distances.
#[derive(PartialEq, Serialize, Deserialize)]
struct Summary {
    /// The positions at each distance.
    depths: Vec<u64>,
    /// The first numbers at the greatest distance.
    hardest: Vec<usize>,
}

impl Summary {
    fn of(distances: &[u8]) -> Summary {
        let mut depths = vec![0; usize::from(UNREACHED) + 1];
        distances
            .iter()
            .for_each(|&distance| depths[usize::from(distance)] += 1);
        let longest = depths.iter().rposition(|&count| count > 0).unwrap_or(0);
        depths.truncate(longest + 1);
        let hardest =
            (0..distances.len()).filter(|&number| usize::from(distances[number]) == longest);
        Summary {
            depths,
            hardest: hardest.take(MOST_HARDEST).collect(),
        }
    }
}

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
        task.job().progress().advance("writing", 0.97);
        task.job()
            .progress()
            .count("positions", distances.len() as u64);
        let summary = Summary::of(&distances);
        if summary.depths.len() > usize::from(UNREACHED) {
            return Err(Error::Failed(format!(
                "the index of {} has positions that cannot be solved",
                game.name()
            )));
        }
        task.write_table(ENCODING, |writer| {
            writer.json("census", &summary)?;
            writer.section("distances", Storage::Raw)?;
            task.job().parallel(|| writer.write(&distances))
        })
    }

    fn serves(&self, game: &G, name: &str) -> bool {
        game.is_like(name)
    }

    fn open(&self, game: &G, table: &Table) -> Result<Box<dyn Reader<G>>> {
        table.require_encoding(ENCODING)?;
        let index = game
            .index()
            .map_err(|_| table.damaged("its game is too large to have a table"))?;
        let (summary, distances) = (
            table.json::<Summary>("census")?,
            table.section("distances")?,
        );
        let counted = summary
            .depths
            .iter()
            .try_fold(0u64, |sum, &count| sum.checked_add(count));
        if distances.len() != index.entries()
            || counted != Some(distances.len() as u64)
            || summary
                .hardest
                .iter()
                .any(|&number| number >= distances.len())
        {
            return Err(table.damaged("its sizes are not those of its game"));
        }
        Ok(Box::new(Distances {
            game: game.clone(),
            index,
            summary,
            distances,
        }))
    }
}

struct Distances<G: Puzzle> {
    game: G,
    index: G::Index,
    summary: Summary,
    distances: Section,
}

impl<G: Puzzle> Distances<G> {
    fn span(&self, first: usize, count: usize) -> Vec<G::Position> {
        (first..self.distances.len())
            .take(count)
            .map(|number| self.game.position(&self.index, number))
            .collect()
    }
}

impl<G: Puzzle> Reader<G> for Distances<G> {
    fn value(&self, at: &G::Position) -> Result<Option<Value>> {
        let Some(number) = self.game.number(&self.index, at) else {
            return Ok(self.game.end(at));
        };
        let distance = self.distances.raw(number..number + 1)?[0];
        if usize::from(distance) >= self.summary.depths.len()
            || (distance == 0) != (number == self.index.goal())
        {
            return Err(self.distances.table().damaged(format!(
                "its distance for '{}' is impossible",
                self.game.show(at)
            )));
        }
        Ok(Some(Value::after(1, distance.into())))
    }

    fn check(&self) -> Result<()> {
        if Summary::of(self.distances.raw(0..self.distances.len())?) != self.summary {
            return Err(self
                .distances
                .table()
                .damaged("its census is not that of its distances"));
        }
        Ok(())
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        let auditor = Auditor {
            game: &self.game,
            reader: self,
            table: self.distances.table(),
        };
        let batches = self.distances.len().div_ceil(AUDIT_BATCH);
        auditor.check_all(batches, job, |batch| {
            Ok(self.span(batch * AUDIT_BATCH, AUDIT_BATCH))
        })
    }

    fn as_population(&self) -> Option<&dyn Population<G>> {
        Some(self)
    }
}

impl<G: Puzzle> Population<G> for Distances<G> {
    fn covered(&self) -> Result<Option<BigUint>> {
        Ok(Some(self.distances.len().into()))
    }

    fn statistics(&self, _: &Job) -> Result<Statistics> {
        let counts = (0..).zip(&self.summary.depths);
        let counts =
            counts.map(|(depth, &count)| (Verdict::of(Value::after(1, depth)), count.into()));
        let mut census = Statistics::new("the positions that can be solved".into(), counts);
        let show = |&number: &usize| self.game.show(&self.game.position(&self.index, number));
        census.facts.insert(
            "hardest".into(),
            self.summary.hardest.iter().map(show).collect(),
        );
        Ok(census)
    }

    fn listing(&self, _: &RangeInclusive<u32>) -> Result<Box<dyn Listing<G> + '_>> {
        Ok(Box::new(self))
    }
}

impl<G: Puzzle> Listing<G> for &Distances<G> {
    fn slots(&self) -> BigUint {
        self.distances.len().into()
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<G::Position>> {
        Ok(self.span(first.to_usize().unwrap_or(usize::MAX), count))
    }
}
