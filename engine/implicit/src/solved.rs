//! A solved graph as a game with a table, so that the engine's lookups, statistics and `find` apply.
//!
//! The text of a position is its number, and that of a move is its [`Link`]. Only the rules' author
//! can turn those into something for people.

use std::{
    ops::RangeInclusive,
    sync::{Arc, OnceLock},
};

use foregone_core::{
    entry::{Book, Entry, Options},
    job::{Job, Plan, Task},
    kit::sides::EITHER,
    methods::{
        Audit, BigUint, Count, Listing, Population, Reader, Shortcuts, Solver, Statistics,
        audit::Auditor,
    },
    rules::{Error, Game, Insight, Label, Notation, Result, SetUps, Step, Value, Verdict},
    table::{Header, Table},
};
use rustc_hash::FxHashMap;

use crate::{
    graph::{Graph, Link},
    nodes::Id,
    source::{Expansion, Source},
};

/// With more distinct results than this, the statistics leave out distances.
const MOST_ROWS: usize = 10_000;

/// Whether an error says that the rules are no longer those that the graph was solved by.
pub fn is_outdated(error: &Error) -> bool {
    matches!(error.root(), Error::Damaged(_))
}

/// A graph, with the rules that it was solved by.
#[derive(Clone)]
pub struct Solved {
    name: String,
    graph: Arc<Graph>,
    source: Arc<dyn Source>,
    /// Whether answers give the margin as a score.
    pub is_scored: bool,
    /// For each listed position, the solved one that has the other player to move. Without it, only
    /// an impartial game's zugzwangs can be found.
    pub passed: Arc<[Id]>,
    /// For each listed position, its number of pieces. Without it, they cannot be put in that order.
    pub pieces: Arc<[u64]>,
    /// The first failure of the source. [`Game::moves`] has no other way to tell of one.
    failure: Arc<OnceLock<Error>>,
}

impl Solved {
    /// The game of this name.
    pub fn new(name: String, graph: Arc<Graph>, source: Arc<dyn Source>) -> Solved {
        Solved {
            name,
            graph,
            source,
            is_scored: false,
            passed: Arc::default(),
            pieces: Arc::default(),
            failure: Arc::default(),
        }
    }

    /// Puts a question to the graph's book, whose population is [`Graph::listed`].
    pub fn ask<T>(self, question: impl FnOnce(&Book) -> Result<T>) -> Result<T> {
        let failure = Arc::clone(&self.failure);
        let answer = question(&self.into_book()?);
        failure.get().cloned().map_or(answer, Err)
    }

    fn into_book(self) -> Result<Book> {
        let revision = self.revision();
        let game = Entry::new(self).with(InMemory).erase();
        let header = Header::new(game.label(&Options::default())?, revision, "none");
        game.book(vec![Table::without_file(header)?])
    }

    fn links(&self, at: Id) -> Result<Vec<Link>> {
        let mut expansion = Expansion::default();
        self.source.expand(self.graph.key(at), &mut expansion)?;
        self.graph.links(at, &expansion)
    }
}

impl Game for Solved {
    type Position = Id;
    type Move = Link;

    fn start(&self) -> Option<Id> {
        Some(0)
    }

    fn end(&self, &at: &Id) -> Option<Value> {
        self.graph.value(at).filter(|value| value.plies == Some(0))
    }

    fn moves(&self, &at: &Id, each: impl FnMut(Link)) {
        if self.failure.get().is_some() {
            return;
        }
        match self.links(at) {
            Ok(links) => links.into_iter().for_each(each),
            Err(error) => drop(self.failure.set(error)),
        }
    }

    fn play(&self, &at: &Id, link: Link) -> Step<Id> {
        let nodes = &self.graph.nodes;
        link.step(nodes.get(at), nodes.get(link.next))
    }
}

impl Notation for Solved {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn read_set_up<'a>(&self, text: &'a str) -> Result<Option<(Id, &'a str)>> {
        let number = text.parse::<Id>().ok();
        let known = number.filter(|&id| (id as usize) < self.graph.count());
        Ok(known.map(|id| (id, "")))
    }

    fn show(&self, at: &Id) -> String {
        at.to_string()
    }

    fn show_move(&self, _: &Id, link: Link) -> String {
        link.to_string()
    }

    fn mover(&self, &at: &Id) -> &'static str {
        let side = self.graph.nodes.get(at).side;
        side.map_or(EITHER, |side| ["first", "second"][side])
    }

    fn verdict(&self, _: &Id, value: Value) -> Verdict {
        if self.is_scored && !value.endless {
            Verdict::scored(value)
        } else {
            Verdict::of(value)
        }
    }

    fn set_ups(&self) -> &dyn SetUps<Self> {
        self
    }

    fn insight(&self) -> &dyn Insight<Self> {
        self
    }
}

impl SetUps<Solved> for Solved {
    fn with_mover(&self, &at: &Id, name: &str) -> Result<Id> {
        let mut candidates = self.passed.get(at as usize).into_iter().chain([&at]);
        let found = candidates.find(|id| self.mover(id) == name).copied();
        found.ok_or_else(|| Error::Input("the rules cannot give the turn to that player".into()))
    }
}

impl Insight<Solved> for Solved {
    fn pieces(&self, &at: &Id) -> Option<u64> {
        self.pieces.get(at as usize).copied()
    }

    fn has_grundy(&self) -> bool {
        !self.is_scored
    }
}

/// The method of a graph that is solved already. It opens a table that has no file.
struct InMemory;

fn has_no_file(game: &Solved) -> Error {
    Error::Refused(format!(
        "{} is solved in memory, and has no file",
        game.name
    ))
}

impl Solver<Solved> for InMemory {
    fn method(&self) -> &'static str {
        "memory"
    }

    fn offers(&self, _: &Solved, label: &Label) -> bool {
        label.distance && label.is_complete()
    }

    fn plan(&self, game: &Solved, _: &Label, _: &Job) -> Result<Plan> {
        Err(has_no_file(game))
    }

    fn solve(&self, game: &Solved, _: &Task) -> Result<()> {
        Err(has_no_file(game))
    }

    fn open(&self, game: &Solved, table: &Table) -> Result<Box<dyn Reader<Solved>>> {
        Ok(Box::new(GraphReader {
            game: game.clone(),
            table: table.clone(),
        }))
    }
}

struct GraphReader {
    game: Solved,
    table: Table,
}

impl Reader<Solved> for GraphReader {
    /// After the source has failed, this ends whatever is being asked.
    fn value(&self, &at: &Id) -> Result<Option<Value>> {
        match self.game.failure.get() {
            Some(error) => Err(error.clone()),
            None => Ok(self.game.graph.value(at)),
        }
    }

    /// Nothing comes from a file, so there is nothing to distrust.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        let auditor = Auditor {
            game: &self.game,
            reader: self,
            table: &self.table,
        };
        auditor.check_all(self.game.graph.listed() as usize, job, |id| {
            Ok(vec![id as Id])
        })
    }

    fn as_population(&self) -> Option<&dyn Population<Solved>> {
        Some(self)
    }

    fn shortcuts(&self) -> &dyn Shortcuts<Solved> {
        self
    }
}

impl Shortcuts<Solved> for GraphReader {
    fn grundy(&self, &at: &Id) -> Result<Option<u64>> {
        Ok(self.game.graph.grundy(at).map(u64::from))
    }
}

impl Population<Solved> for GraphReader {
    fn covered(&self) -> Result<Option<BigUint>> {
        Ok(Some(self.game.graph.listed().into()))
    }

    fn statistics(&self, _: &Job) -> Result<Statistics> {
        let graph = &self.game.graph;
        let mut counts = FxHashMap::<Value, u64>::default();
        for value in (0..graph.listed()).filter_map(|id| graph.value(id)) {
            *counts.entry(value).or_default() += 1;
        }
        let by_distance = counts.len() <= MOST_ROWS;
        let row = |(value, &count): (&Value, &u64)| {
            let verdict = self.game.verdict(&0, value.keeping(by_distance));
            (verdict, count.into())
        };
        let population = "the positions that play reaches, finished games included";
        let mut statistics = Statistics::new(population.into(), counts.iter().map(row));
        let finished = counts.iter().filter(|(value, _)| value.plies == Some(0));
        statistics.finished = Count::list(finished.map(row));
        let wins = counts.keys().filter(|value| value.margin > 0);
        if let Some(plies) = wins.filter_map(|value| value.plies).max() {
            statistics.facts.insert("longest_win".into(), plies.into());
        }
        Ok(statistics)
    }

    fn listing(&self, _: &RangeInclusive<u32>) -> Result<Box<dyn Listing<Solved> + '_>> {
        Ok(Box::new(Numbers(self.game.graph.listed())))
    }

    fn is_closure(&self) -> bool {
        true
    }
}

/// The numbers below a count.
struct Numbers(Id);

impl Listing<Solved> for Numbers {
    fn slots(&self) -> BigUint {
        self.0.into()
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<Id>> {
        let first = Id::try_from(first).unwrap_or(Id::MAX);
        Ok((first..self.0).take(count).collect())
    }
}
