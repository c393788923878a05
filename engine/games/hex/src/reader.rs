//! Reads a Hex diagram: a lookup is one walk down it.

use std::ops::RangeInclusive;

use foregone_core::{
    job::Job,
    kit::subsets::{Alternations, members},
    methods::{
        Audit, Listing, Population, Reader, Statistics,
        audit::Auditor,
        diagram::{
            self, NodeId, StoredDiagram,
            placing::{self, Balanced, Pair, Placing, Proof},
        },
    },
    rules::{Error, Notation, Result, Value, Verdict},
    table::Table,
};
use num_bigint::BigUint;

use super::{
    diagram::{Outline, Region},
    rules::{BLACK, Hex, Position, WHITE},
};

pub struct HexReader<const W: usize> {
    region: Region<W>,
    graph: StoredDiagram<3>,
    roots: Pair,
    constants: u32,
}

impl<const W: usize> HexReader<W> {
    pub fn open(region: Region<W>, table: &Table) -> Result<HexReader<W>> {
        let constants = region.constants();
        let (graph, Outline { roots, cells }) = StoredDiagram::open(table, 3, constants)?;
        if cells.len() != region.cells.len()
            || !region.cells.iter().all(|cell| cells.contains(cell))
        {
            return Err(table.damaged("its cells are not those of its board"));
        }
        Ok(HexReader {
            region: Region { cells, ..region },
            graph,
            roots,
            constants,
        })
    }

    #[inline]
    fn covers(&self, at: &Position<W>) -> bool {
        [BLACK, WHITE]
            .into_iter()
            .all(|side| (self.region.base.stones[side] & !at.stones[side]).is_empty())
    }

    #[inline]
    fn next(&self, node: NodeId, at: &Position<W>, cell: usize) -> Result<NodeId> {
        self.graph.child(
            node,
            placing::EMPTY + usize::from(at.stones[BLACK].has(cell))
                - usize::from(at.stones[WHITE].has(cell)),
        )
    }

    /// The value at the end of a walk.
    #[inline]
    fn leaf(&self, node: NodeId, mover: usize) -> Result<Value> {
        if node.get() < self.constants {
            return Ok(self.region.value(node, mover));
        }
        Err(self
            .graph
            .table()
            .damaged("a path through it is longer than its board"))
    }

    /// The colourings that alternate play gives from the base with this side to move, by result.
    fn counts(&self, mover: usize, job: &Job) -> Result<Vec<(Verdict, BigUint)>> {
        let (cells, lead) = (
            self.region.cells.len(),
            mover as isize - self.region.base.mover() as isize,
        );
        let leaves = Balanced {
            cells,
            lead,
            by_empty: false,
        }
        .count(self.roots[mover], &|node| self.graph.node(node), job)?;
        leaves
            .into_iter()
            .map(|(node, _, count)| Ok((Verdict::of(self.leaf(node, mover)?), count.into())))
            .collect()
    }

    /// Proves every value, or finds a position whose value is wrong.
    fn prove(&self, job: &Job) -> Result<()> {
        let region = Region {
            judge: WHITE,
            ..self.region.clone()
        };
        let graph = StoredDiagram::new(self.graph.table(), 3, self.constants)?;
        let Some((mover, branches)) =
            diagram::run(&Proof::new(&region, self.roots, graph.len()), graph, job)?.fault
        else {
            return Ok(());
        };
        let stones = [(BLACK, placing::BLACK), (WHITE, placing::WHITE)].map(|(side, wanted)| {
            let added = region
                .cells
                .iter()
                .zip(&branches)
                .filter(|&(_, &branch)| branch == wanted);
            region.base.stones[side] | added.map(|(&cell, _)| cell).collect()
        });
        let at = region.hex.show(&Position::new(stones, mover));
        Err(self
            .graph
            .table()
            .damaged(format!("its value for '{at}' is not that of its best move")))
    }
}

impl<const W: usize> Reader<Hex<W>> for HexReader<W> {
    fn value(&self, at: &Position<W>) -> Result<Option<Value>> {
        if !self.covers(at) {
            return Ok(None);
        }
        let mut node = self.roots[at.mover()];
        for &cell in &self.region.cells {
            if node.get() < self.constants {
                break;
            }
            node = self.next(node, at, cell)?;
        }
        self.leaf(node, at.mover()).map(Some)
    }

    /// Walks for many positions abreast, so that their cache misses overlap.
    fn values(&self, positions: &[Position<W>]) -> Result<Vec<Option<Value>>> {
        let mut nodes: Vec<NodeId> = positions.iter().map(|at| self.roots[at.mover()]).collect();
        for (nodes, positions) in nodes.chunks_mut(64).zip(positions.chunks(64)) {
            for &cell in &self.region.cells {
                for (node, at) in nodes.iter_mut().zip(positions) {
                    *node = self.next(*node, at, cell)?;
                }
                if nodes.iter().all(|&node| node.get() < self.constants) {
                    break;
                }
            }
        }
        nodes
            .into_iter()
            .zip(positions)
            .map(|(node, at)| {
                self.covers(at)
                    .then(|| self.leaf(node, at.mover()))
                    .transpose()
            })
            .collect()
    }

    fn check(&self) -> Result<()> {
        self.graph.check()
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        let auditor = Auditor {
            game: &self.region.hex,
            reader: self,
            table: self.graph.table(),
        };
        let sampled = auditor.sample(&*self.listing(&(0..=u32::MAX))?, 200_000, job)?;
        match self.prove(job) {
            Ok(()) => Ok(Audit::exhaustive(
                "proved on the diagram: every value equals its one-move back-up",
            )),
            Err(error) if matches!(error.root(), Error::Exhausted(_)) => Ok(Audit::sampled(
                sampled,
                "the proof does not fit in memory".into(),
            )),
            Err(other) => Err(other),
        }
    }

    fn as_population(&self) -> Option<&dyn Population<Hex<W>>> {
        Some(self)
    }
}

impl<const W: usize> Population<Hex<W>> for HexReader<W> {
    fn covered(&self) -> Result<Option<BigUint>> {
        Ok(Some(
            BigUint::from(3u8).pow(self.region.cells.len() as u32) * 2u8,
        ))
    }

    fn statistics(&self, job: &Job) -> Result<Statistics> {
        self.graph.table().expect_scan();
        let from = self
            .graph
            .table()
            .label()
            .from
            .as_ref()
            .map_or(String::new(), |from| format!(" from '{from}'"));
        let counts = [self.counts(BLACK, job)?, self.counts(WHITE, job)?].concat();
        Ok(Statistics::new(
            format!("the colourings of alternate play{from}, finished games included"),
            counts,
        ))
    }

    fn listing(&self, plies: &RangeInclusive<u32>) -> Result<Box<dyn Listing<Hex<W>> + '_>> {
        let (cells, before) = (self.region.cells.len(), self.region.base.filled().count());
        let ways = Alternations::new(cells, |stones| plies.contains(&(before + stones as u32)));
        Ok(Box::new(Colourings {
            region: &self.region,
            ways,
        }))
    }
}

/// The colourings of alternate play from the base.
struct Colourings<'a, const W: usize> {
    region: &'a Region<W>,
    ways: Alternations,
}

impl<const W: usize> Listing<Hex<W>> for Colourings<'_, W> {
    fn slots(&self) -> BigUint {
        self.ways.count().into()
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<Position<W>>> {
        let Region { base, cells, .. } = self.region;
        let position = |added: [u128; 2]| {
            let stones = [BLACK, WHITE].map(|side| {
                base.stones[side]
                    | members(added[side ^ base.mover()])
                        .map(|cell| cells[cell])
                        .collect()
            });
            Position::new(
                stones,
                base.mover() ^ ((added[0] | added[1]).count_ones() as usize % 2),
            )
        };
        Ok(self.ways.list(first, count).map(position).collect())
    }
}
