//! Reads a Hex diagram: a lookup is one walk down it.

use std::ops::RangeInclusive;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::{
    diagram::{Outline, Region},
    rules::{BLACK, Hex, Position, WHITE},
};
use crate::{
    games::subsets::{binomial, members, nth},
    job::Job,
    methods::{
        Audit, Census, Listing, Reader,
        audit::Auditor,
        diagram::{
            self, Graph, NodeId,
            placing::{self, Pair, Placing, Proof},
        },
    },
    rules::{Error, Notation, Result, Value, Verdict},
    table::Table,
};

pub struct HexReader<const W: usize> {
    region: Region<W>,
    graph: Graph<3>,
    roots: Pair,
    constants: NodeId,
}

impl<const W: usize> HexReader<W> {
    pub fn open(region: Region<W>, table: &Table) -> Result<HexReader<W>> {
        let constants = region.constants();
        let (graph, Outline { roots, cells }) = Graph::open(table, 3, constants)?;
        if cells.len() != region.cells.len() || !region.cells.iter().all(|cell| cells.contains(cell)) {
            return Err(table.damaged("its cells are not those of its board"));
        }
        Ok(HexReader { region: Region { cells, ..region }, graph, roots, constants })
    }

    #[inline]
    fn covers(&self, at: &Position<W>) -> bool {
        [BLACK, WHITE].into_iter().all(|side| (self.region.base.stones[side] & !at.stones[side]).is_empty())
    }

    #[inline]
    fn next(&self, node: NodeId, at: &Position<W>, cell: usize) -> Result<NodeId> {
        self.graph.word(
            node,
            placing::EMPTY + usize::from(at.stones[BLACK].has(cell)) - usize::from(at.stones[WHITE].has(cell)),
        )
    }

    /// The value at the end of a walk.
    #[inline]
    fn leaf(&self, node: NodeId, mover: usize) -> Result<Value> {
        if node < self.constants {
            return Ok(self.region.value(node, mover));
        }
        Err(self.graph.table().damaged("a path through it is longer than its board"))
    }

    /// The colourings that alternate play gives from the base with this side to move, by result.
    fn counts(&self, mover: usize, job: &Job) -> Result<Vec<(Verdict, BigUint)>> {
        // A letter's weight is its branch, so a word's is the number of cells plus Black's lead in stones.
        let cells = self.region.cells.len();
        let Some(weight) = (cells + mover).checked_sub(self.region.base.mover()) else { return Ok(Vec::new()) };
        let window = |read: usize| weight.saturating_sub(2 * (cells - read))..weight.min(2 * read) + 1;
        let edges = |node| Ok(self.graph.node(node)?.into_iter().zip(0..));
        let leaves = diagram::tally::<u128, _>(self.roots[mover], cells, window, edges, job)?;
        let count = |(node, counts): (NodeId, Vec<u128>)| {
            Ok((Verdict::of(self.leaf(node, mover)?), counts.iter().sum::<u128>().into()))
        };
        leaves.into_iter().filter(|_| weight <= 2 * cells).map(count).collect()
    }

    /// Proves every value, or finds a position whose value is wrong.
    fn prove(&self, job: &Job) -> Result<()> {
        let region = Region { judge: WHITE, ..self.region.clone() };
        let graph = Graph::new(self.graph.table(), 3, self.constants)?;
        let Some((mover, branches)) = diagram::run(&Proof::new(&region, self.roots, graph.len()), graph, job)?.fault
        else {
            return Ok(());
        };
        let stones = [(BLACK, placing::BLACK), (WHITE, placing::WHITE)].map(|(side, wanted)| {
            let added = region.cells.iter().zip(&branches).filter(|&(_, &branch)| branch == wanted);
            region.base.stones[side] | added.map(|(&cell, _)| cell).collect()
        });
        let at = region.hex.show(&Position::new(stones, mover));
        Err(self.graph.table().damaged(format!("its value for '{at}' is not that of its best move")))
    }
}

impl<const W: usize> Reader<Hex<W>> for HexReader<W> {
    fn value(&self, at: &Position<W>) -> Result<Option<Value>> {
        if !self.covers(at) {
            return Ok(None);
        }
        let mut node = self.roots[at.mover()];
        for &cell in &self.region.cells {
            if node < self.constants {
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
                if nodes.iter().all(|&node| node < self.constants) {
                    break;
                }
            }
        }
        nodes
            .into_iter()
            .zip(positions)
            .map(|(node, at)| self.covers(at).then(|| self.leaf(node, at.mover())).transpose())
            .collect()
    }

    fn covered(&self) -> Result<Option<BigUint>> {
        Ok(Some(BigUint::from(3u8).pow(self.region.cells.len() as u32) * 2u8))
    }

    fn census(&self, job: &Job) -> Result<Census> {
        self.graph.table().expect_scan();
        let from = self.graph.table().label().from.as_ref().map_or(String::new(), |from| format!(" from '{from}'"));
        let counts = [self.counts(BLACK, job)?, self.counts(WHITE, job)?].concat();
        Ok(Census::new(format!("the colourings of alternate play{from}, finished games included"), counts))
    }

    fn listing(&self, plies: &RangeInclusive<u32>) -> Result<Box<dyn Listing<Hex<W>> + '_>> {
        let (cells, before) = (self.region.cells.len(), self.region.base.filled().count());
        let stones = (0..=cells).filter(|&stones| plies.contains(&(before + stones as u32)));
        let layers = stones.map(|stones| (stones, binomial(cells, stones) * binomial(stones, stones / 2))).collect();
        Ok(Box::new(Colourings { region: &self.region, layers }))
    }

    fn check(&self) -> Result<()> {
        self.graph.check()
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        let auditor = Auditor { game: &self.region.hex, reader: self, table: self.graph.table() };
        let sampled = auditor.sample(&*self.listing(&(0..=u32::MAX))?, 200_000, job)?;
        match self.prove(job) {
            Ok(()) => Ok(Audit::exhaustive("proved on the diagram: every value equals its one-move back-up")),
            Err(Error::Exhausted(_)) => Ok(Audit::sampled(sampled, "the proof does not fit in memory".into())),
            Err(other) => Err(other),
        }
    }
}

/// The colourings of alternate play, by their number of new stones, then by the cells filled, then by who has which.
struct Colourings<'a, const W: usize> {
    region: &'a Region<W>,
    /// A number of stones, and of the colourings that have it.
    layers: Vec<(usize, u128)>,
}

impl<const W: usize> Colourings<'_, W> {
    fn nth(&self, mut number: u128) -> Option<Position<W>> {
        let Region { base, cells, .. } = self.region;
        let &(count, _) =
            self.layers.iter().find(|&&(_, size)| number.checked_sub(size).map(|rest| number = rest).is_none())?;
        let ways = binomial(count, count / 2);
        let (filled, second) = (nth(cells.len(), count, number / ways), nth(count, count / 2, number % ways));
        let mut stones = base.stones;
        for (place, cell) in members(filled).enumerate() {
            let side = base.mover() ^ (second >> place & 1) as usize;
            stones[side] = stones[side].with(cells[cell]);
        }
        Some(Position::new(stones, base.mover() ^ (count % 2)))
    }
}

impl<const W: usize> Listing<Hex<W>> for Colourings<'_, W> {
    fn slots(&self) -> BigUint {
        self.layers.iter().map(|&(_, size)| size).sum::<u128>().into()
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<Position<W>>> {
        Ok(first
            .to_u128()
            .into_iter()
            .flat_map(|first| first..)
            .take(count)
            .map_while(|number| self.nth(number))
            .collect())
    }
}
