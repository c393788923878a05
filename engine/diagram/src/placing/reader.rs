//! The reader for every game of placing stones. A lookup is one walk down the diagram for each
//! question, until one tells the value.

use std::{hint::select_unpredictable, ops::RangeInclusive};

use foregone_core::{
    job::Job,
    methods::{
        Audit, BigUint, Finder, Listing, Pattern, Population, Reader, Statistics, Visitor,
        audit::Auditor,
    },
    rules::{Error, Result, Side, Value},
    table::Table,
};

use super::{
    branch::Branch,
    finder::{Hooks, MOST_QUESTIONS, Reading, Search, Stones},
    game::{Question, StoneGame},
    gravity::Columns,
    region::{Region, stone},
    table::{Root, StoneTable},
};
use crate::node::NodeId;

/// The walks that go down the diagram side by side.
const WALKS_AT_ONCE: usize = 64;

/// A walk down the diagram.
struct Walk {
    root: Root,
    /// The player whose stones take the black branch.
    black: Side,
    node: NodeId,
    /// With gravity, the next place that it reads.
    place: usize,
}

/// An open table.
pub struct StoneReader<G: StoneGame> {
    region: Region<G>,
    table: StoneTable,
    askers: Vec<Side>,
    /// The cell at each place of the word: in the plain view, and in White's.
    cells: Vec<[usize; 2]>,
    columns: Option<Columns>,
    /// The cells that the diagram does not read, with what they hold in the base.
    fixed: Vec<(usize, Option<Side>)>,
}

impl<G: StoneGame> StoneReader<G> {
    /// Opens the table of a region whose cells are in the order of their numbers.
    pub fn open(mut region: Region<G>, table: &Table) -> Result<StoneReader<G>> {
        let mut fixed = Vec::new();
        for cell in 0..region.game.cell_count() {
            if region.cells.binary_search(&cell).is_err() {
                fixed.push((cell, stone(&region.game, &region.base, cell)));
            }
        }
        let questions = Question::<G>::IS_LISTED.then(|| Question::to_solve(&region).len());
        let table = StoneTable::open(table, G::constants(&region), questions, &mut region.cells)?;
        if !region.keeps_columns(&region.cells) || (G::HAS_GRAVITY && table.mirror.is_some()) {
            return Err(table
                .table()
                .damaged("its cells are not in the order of its columns"));
        }
        let twin = |place| table.mirror.map_or(place, |mirror| mirror.twin(place));
        let cells = (0..region.cells.len())
            .map(|place| [place, twin(place)].map(|place| region.cells[place]))
            .collect();
        Ok(StoneReader {
            table,
            cells,
            columns: region.columns(),
            askers: G::askers(&region),
            region,
            fixed,
        })
    }

    #[inline]
    fn covers(&self, at: &G::Position) -> bool {
        let game = &self.region.game;
        self.fixed
            .iter()
            .all(|&(cell, held)| stone(game, at, cell) == held)
    }

    #[inline]
    fn question(&self, index: usize) -> Question<'_, G> {
        Question::new(&self.region, self.askers[index])
    }

    #[inline]
    fn start(&self, index: usize, at: &G::Position) -> Walk {
        let question = self.question(index);
        let mover = self.region.game.side_to_move(at);
        let root = self.table.root(index, question.colour(mover));
        Walk {
            root,
            black: select_unpredictable(root.is_mirrored, !question.asker, question.asker),
            node: root.node,
            place: 0,
        }
    }

    #[inline]
    fn has_ended(&self, walk: &Walk) -> bool {
        walk.node.is_constant(self.table.constants)
    }

    /// One step of a walk. A constant leads to itself.
    #[inline(always)]
    fn step(&self, walk: &mut Walk, at: &G::Position, place: usize) -> Result<()> {
        if G::HAS_GRAVITY && place < walk.place {
            return Ok(());
        }
        let game = &self.region.game;
        let cell = self.cells[place][usize::from(walk.root.is_mirrored)];
        let branch = Branch::select(
            game.has_stone(at, walk.black, cell),
            game.has_stone(at, !walk.black, cell),
        );
        walk.node = self.table.diagram.child(walk.node, branch.index())?;
        if G::HAS_GRAVITY
            && let Some(columns) = &self.columns
        {
            walk.place = columns.next(place, branch);
        }
        Ok(())
    }

    /// The value that the end of a walk tells, if any.
    #[inline]
    fn value_at(&self, index: usize, walk: &Walk, at: &G::Position) -> Result<Option<Value>> {
        if !G::STORES_FINISHED
            && let Some(end) = self.region.game.end(at)
        {
            return Ok(Some(end.keeping(self.region.distance)));
        }
        let mover = self.region.game.side_to_move(at);
        let constant = self.table.value(walk.root, walk.node)?;
        Ok(G::value(&self.question(index), constant, mover))
    }

    /// The value of a covered position that the questions before `first` do not tell.
    fn ask_from(&self, first: usize, at: &G::Position) -> Result<Value> {
        for index in first..self.askers.len() {
            let mut walk = self.start(index, at);
            for place in 0..self.cells.len() {
                if self.has_ended(&walk) {
                    break;
                }
                self.step(&mut walk, at, place)?;
            }
            if let Some(value) = self.value_at(index, &walk, at)? {
                return Ok(value);
            }
        }
        Ok(G::undecided(&self.region, at))
    }

    /// The first question's walks, ended. They go side by side, so that their cache misses overlap.
    fn walk_together(&self, positions: &[G::Position]) -> Result<Vec<Walk>> {
        let mut walks: Vec<Walk> = positions.iter().map(|at| self.start(0, at)).collect();
        let groups = walks
            .chunks_mut(WALKS_AT_ONCE)
            .zip(positions.chunks(WALKS_AT_ONCE));
        for (walks, positions) in groups {
            for place in 0..self.cells.len() {
                for (walk, at) in walks.iter_mut().zip(positions) {
                    self.step(walk, at, place)?;
                }
                if walks.iter().all(|walk| self.has_ended(walk)) {
                    break;
                }
            }
        }
        Ok(walks)
    }

    /// Proves every value, or fails with a position whose value is wrong.
    fn prove(&self, job: &Job) -> Result<()> {
        let Region {
            game, base, cells, ..
        } = &self.region;
        for (index, mut question) in Question::to_solve(&self.region).into_iter().enumerate() {
            question.is_for_proof = true;
            let Some(fault) = self.table.find_fault(index, &question, job)? else {
                continue;
            };
            let letters = fault.word.iter().zip(cells);
            let stones = letters
                .filter_map(|(branch, &cell)| Some((question.colour(branch.stone()?), cell)));
            let at = game.show(&game.with_stones(base, stones, question.colour(fault.mover)));
            let problem = format!("its value for '{at}' is not that of its best move");
            return Err(self.table.table().damaged(problem));
        }
        Ok(())
    }
}

impl<G: StoneGame> Reader<G> for StoneReader<G> {
    fn value(&self, at: &G::Position) -> Result<Option<Value>> {
        if self.covers(at) {
            self.ask_from(0, at).map(Some)
        } else {
            Ok(None)
        }
    }

    fn values(&self, positions: &[G::Position]) -> Result<Vec<Option<Value>>> {
        let mut values = Vec::with_capacity(positions.len());
        for (walk, at) in self.walk_together(positions)?.into_iter().zip(positions) {
            if !self.covers(at) {
                values.push(None);
            } else if let Some(value) = self.value_at(0, &walk, at)? {
                values.push(Some(value));
            } else {
                values.push(Some(self.ask_from(1, at)?));
            }
        }
        Ok(values)
    }

    fn check(&self) -> Result<()> {
        self.table.diagram.check()
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        let auditor = Auditor {
            game: &self.region.game,
            reader: self,
            table: self.table.table(),
        };
        let listing = self.region.listing(&(0..=u32::MAX));
        let slots = usize::try_from(listing.slots()).unwrap_or(usize::MAX);
        let sampled = auditor.sample(&*listing, G::audit_draws(slots), job)?;
        match self.prove(job) {
            Ok(()) => Ok(Audit::exhaustive(
                "proved on the diagram: every value equals its one-move back-up",
            )),
            Err(error) if matches!(error.root(), Error::Exhausted(_)) => Ok(Audit::sampled(
                sampled,
                "the proof does not fit in memory".into(),
            )),
            Err(error) => Err(error),
        }
    }

    fn as_population(&self) -> Option<&dyn Population<G>> {
        Some(self)
    }
}

impl<G: StoneGame> Population<G> for StoneReader<G> {
    fn covered(&self) -> Result<Option<BigUint>> {
        let of_column = |&height: &usize| (BigUint::from(2u8) << height) - 1u8;
        let colourings = match &self.columns {
            Some(columns) => columns.heights().iter().map(of_column).product(),
            None => BigUint::from(3u8).pow(self.region.cells.len() as u32),
        };
        Ok(Some(colourings * 2u8))
    }

    fn statistics(&self, job: &Job) -> Result<Statistics> {
        Ok(Statistics {
            nodes_by_level: self.table.nodes_by_level(self.columns.as_ref(), job)?,
            ..G::statistics(&self.region, &self.table, job)?
        })
    }

    fn listing(&self, plies: &RangeInclusive<u32>) -> Result<Box<dyn Listing<G> + '_>> {
        Ok(self.region.listing(plies))
    }

    fn finder(&self) -> Option<&dyn Finder<G>> {
        let is_plain = !G::HAS_GRAVITY && G::STORES_FINISHED;
        (is_plain && self.askers.len() <= MOST_QUESTIONS).then_some(self as _)
    }
}

impl<G: StoneGame> StoneReader<G> {
    /// How each question is read with this side to move.
    fn readings(&self, mover: Side) -> Vec<Reading> {
        let reading = |index| {
            let question = self.question(index);
            let root = self.table.root(index, question.colour(mover));
            let value = |constant| G::value(&question, constant, mover);
            Reading {
                root,
                black: if root.is_mirrored {
                    !question.asker
                } else {
                    question.asker
                },
                values: (0..self.table.constants).map(value).collect(),
            }
        };
        (0..self.askers.len()).map(reading).collect()
    }
}

impl<G: StoneGame> Finder<G> for StoneReader<G> {
    fn most_plies(&self) -> u32 {
        self.cells.len() as u32
    }

    fn find(&self, pattern: &Pattern, job: &Job, visit: &mut Visitor<G::Position>) -> Result<()> {
        let Region { game, base, .. } = &self.region;
        let first = game.side_to_move(base);
        let position = |stones: Stones| self.region.after([stones[first], stones[!first]]);
        let mut hooks = Hooks {
            is_over: &|stones| game.end(&position(stones)).is_some(),
            visit: &mut |stones| match position(stones) {
                at if game.is_listed(base, &at) => visit(at),
                _ => Ok(true),
            },
        };
        let readings = Side::BOTH.map(|mover| self.readings(mover));
        let mut search = Search::new(&self.table, &readings, self.cells.len(), pattern, job);
        for added in 0..=self.cells.len() {
            let ply = self.region.base_stones() + added;
            if !pattern.plies.contains(&(ply as u32)) {
                continue;
            }
            job.progress().advance(format!("ply {ply}"), 0.0);
            let mut stones = [added / 2; 2];
            stones[first] += added % 2;
            if !search.run(Side::after(first.index() + added), stones, &mut hooks)? {
                break;
            }
        }
        Ok(())
    }
}
