//! Reads a positional game's diagram: a lookup is a walk down it for each side that might win.

use std::ops::RangeInclusive;

use foregone_core::{
    job::Job,
    kit::subsets::Alternations,
    methods::{
        Audit, Listing, Population, Reader, Statistics,
        audit::Auditor,
        diagram::{
            self, NodeId, StoredDiagram,
            placing::{self, Pair, Proof},
        },
    },
    rules::{Error, Notation, Result, Value},
    table::Table,
};
use num_bigint::BigUint;

use super::{
    census,
    diagram::{Outline, Region},
    rules::{BLACK, Position, Positional, WHITE},
};

/// Positions that an audit checks against the rules, beside its proof.
const SAMPLE: usize = 50_000;

pub struct DiagramReader {
    pub region: Region,
    pub graph: StoredDiagram<3>,
    /// Each side that may win by a completed set, with the roots of its question.
    pub hopefuls: Vec<(usize, Pair)>,
    /// The region's cells, as a set.
    open: u128,
}

impl DiagramReader {
    pub fn open(region: Region, table: &Table) -> Result<DiagramReader> {
        let (graph, Outline { roots, cells }) = StoredDiagram::open(table, 3, region.top() + 1)?;
        let mut sorted = cells.clone();
        sorted.sort_unstable();
        if sorted != region.cells || roots.len() != region.questions().len() {
            return Err(table.damaged("its cells and roots are not those of its game"));
        }
        let (hopefuls, open) = (
            region.hopefuls().into_iter().zip(roots.into_iter().cycle()),
            cells.iter().map(|cell| 1 << cell).sum(),
        );
        Ok(DiagramReader {
            hopefuls: hopefuls.collect(),
            open,
            region: Region { cells, ..region },
            graph,
        })
    }

    /// The value of a constant in the question about `side`, unless it says no.
    pub fn win(&self, constant: NodeId, side: usize, mover: usize) -> Result<Option<Value>> {
        let constant = constant.get();
        let too_long = || {
            self.graph
                .table()
                .damaged("a path through it is longer than its board")
        };
        let stones = self
            .region
            .top()
            .checked_sub(constant)
            .ok_or_else(too_long)?;
        let plies = (2 * stones).saturating_sub((self.region.game.winner(side) == mover).into());
        Ok((constant > 0).then(|| {
            Value::after(if side == mover { 1 } else { -1 }, plies).keeping(self.region.distance)
        }))
    }

    /// Proves every value, or finds a position whose value is wrong.
    fn prove(&self, job: &Job) -> Result<()> {
        let Region {
            game, base, cells, ..
        } = &self.region;
        for (question, &(side, roots)) in self.region.questions().iter().zip(&self.hopefuls) {
            let graph = StoredDiagram::new(self.graph.table(), 3, self.region.top() + 1)?;
            if let Some((turn, branches)) =
                diagram::run(&Proof::new(question, roots, graph.len()), graph, job)?.fault
            {
                let mut at = Position {
                    mover: side ^ turn,
                    ..*base
                };
                for (cell, branch) in cells
                    .iter()
                    .zip(branches)
                    .filter(|&(_, branch)| branch != placing::EMPTY)
                {
                    at.stones[side ^ usize::from(branch == placing::WHITE)] |= 1 << cell;
                }
                return Err(self.graph.table().damaged(format!(
                    "its value for '{}' is not that of its best move",
                    game.show(&at)
                )));
            }
        }
        Ok(())
    }
}

impl Reader<Positional> for DiagramReader {
    fn value(&self, at: &Position) -> Result<Option<Value>> {
        let Region {
            game, base, cells, ..
        } = &self.region;
        if [BLACK, WHITE].map(|side| at.stones[side] & !self.open) != base.stones {
            return Ok(None);
        }
        let top = self.region.top();
        for &(side, roots) in &self.hopefuls {
            let mut node = roots[side ^ at.mover];
            for &cell in cells {
                if node.get() <= top {
                    break;
                }
                let [own, other] =
                    [side, 1 - side].map(|side| (at.stones[side] >> cell & 1) as usize);
                node = self.graph.child(node, placing::EMPTY + own - other)?;
            }
            if let Some(value) = self.win(node, side, at.mover)? {
                return Ok(Some(value));
            }
        }
        Ok(Some(self.region.stalemate(
            at.mover,
            game.empty_cells(at).count_ones() as usize,
        )))
    }

    fn check(&self) -> Result<()> {
        self.graph.check()
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        let (listing, table) = (self.listing(&(0..=u32::MAX))?, self.graph.table());
        let draws = usize::try_from(listing.slots()).map_or(SAMPLE, |slots| slots.min(SAMPLE));
        let sampled = Auditor {
            game: &self.region.game,
            reader: self,
            table,
        }
        .sample(&*listing, draws, job)?;
        match self.prove(job) {
            Err(error) if matches!(error.root(), Error::Exhausted(_)) => Ok(Audit::sampled(
                sampled,
                "the proof does not fit in memory".into(),
            )),
            proved => proved.map(|()| {
                Audit::exhaustive("proved on the diagram: every value equals its one-move back-up")
            }),
        }
    }

    fn as_population(&self) -> Option<&dyn Population<Positional>> {
        Some(self)
    }
}

impl Population<Positional> for DiagramReader {
    fn covered(&self) -> Result<Option<BigUint>> {
        Ok(Some(
            BigUint::from(3u8).pow(self.region.cells.len() as u32) * 2u8,
        ))
    }

    fn statistics(&self, job: &Job) -> Result<Statistics> {
        census::take(&self.region, self.graph.table(), job, &|mover, kinds| {
            census::of_diagram(self, mover, kinds, job)
        })
    }

    fn listing(&self, plies: &RangeInclusive<u32>) -> Result<Box<dyn Listing<Positional> + '_>> {
        Ok(Box::new(Reachable::new(&self.region, plies)))
    }
}

/// A slot for each colouring of alternate play, which is empty if the game would have ended before it.
pub struct Reachable<'a> {
    region: &'a Region,
    ways: Alternations,
}

impl<'a> Reachable<'a> {
    pub fn new(region: &'a Region, plies: &RangeInclusive<u32>) -> Reachable<'a> {
        let before = region.base.filled().count_ones();
        Reachable {
            region,
            ways: Alternations::new(region.cells.len(), |stones| {
                plies.contains(&(before + stones as u32))
            }),
        }
    }
}

impl Listing<Positional> for Reachable<'_> {
    fn slots(&self) -> BigUint {
        self.ways.count().into()
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<Position>> {
        let Region {
            game, base, cells, ..
        } = self.region;
        let colourings = self
            .ways
            .list(first, count)
            .map(|added| game.after(base, cells, added));
        Ok(colourings.filter(|at| game.reaches(base, at)).collect())
    }
}
