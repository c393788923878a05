//! The traits of a game and of its methods, with the game's types hidden.
//!
//! Each `Dyn` trait mirrors the public trait that it is named after, and only its differences are
//! documented here. A position or a list of moves may be given only to the game that made it.

use std::{any::Any, ops::RangeInclusive, sync::Arc, time::Instant};

use super::answer::MoveAnswer;
use crate::{
    job::{CacheUse, Job, Plan, Setting, Settings, Task},
    methods::{
        Audit, BigUint, Pattern, Statistics, Visitor,
        sample::{Scan, Span},
        search::{Abilities, Archive, Bounds, Work},
    },
    rules::{Label, Picture, Record, Result, Step, Telling, Terms, Value, Verdict},
    table::Table,
};

type Opaque = dyn Any + Send + Sync;

/// Recovers a hidden type. A mismatch is a bug in this module, which no input can cause.
#[inline]
pub fn downcast<T: Any>(value: &dyn Any) -> &T {
    value.downcast_ref().expect("a value of another game")
}

/// A position of some game.
pub struct Position(Box<Opaque>);

impl Position {
    pub fn new<P: Any + Send + Sync>(position: P) -> Position {
        Position(Box::new(position))
    }

    #[inline]
    pub fn as_ref(&self) -> PositionRef<'_> {
        PositionRef(&*self.0)
    }
}

/// A borrowed position of some game.
#[derive(Clone, Copy)]
pub struct PositionRef<'a>(&'a Opaque);

impl<'a> PositionRef<'a> {
    #[inline]
    pub fn new<P: Any + Send + Sync>(position: &'a P) -> PositionRef<'a> {
        PositionRef(position)
    }

    #[inline]
    pub fn typed<P: Any>(self) -> &'a P {
        downcast(self.0)
    }
}

/// A list of positions of some game. It is always a `Vec`.
pub trait Positions: Any + Send + Sync {
    fn count(&self) -> usize;
    fn at(&self, index: usize) -> PositionRef<'_>;
    /// A copy of the positions with these indexes.
    fn select(&self, indexes: &[usize]) -> Box<dyn Positions>;
    /// Adds a copy of other positions of the same game.
    fn append(&mut self, other: &dyn Positions);
}

impl<P: Any + Clone + Send + Sync> Positions for Vec<P> {
    fn count(&self) -> usize {
        self.len()
    }

    fn at(&self, index: usize) -> PositionRef<'_> {
        PositionRef::new(&self[index])
    }

    fn select(&self, indexes: &[usize]) -> Box<dyn Positions> {
        let selected: Vec<P> = indexes.iter().map(|&index| self[index].clone()).collect();
        Box::new(selected)
    }

    fn append(&mut self, other: &dyn Positions) {
        self.extend_from_slice(downcast::<Vec<P>>(other));
    }
}

/// A list of moves of some game. One move is named by its index in the list.
pub struct Moves {
    list: Box<Opaque>,
    len: usize,
}

impl Moves {
    pub fn new<M: Any + Send + Sync>(moves: Vec<M>) -> Moves {
        Moves {
            len: moves.len(),
            list: Box::new(moves),
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn typed<M: Any>(&self) -> &[M] {
        downcast::<Vec<M>>(&*self.list)
    }
}

/// A move's index in its list, and its worth to its maker.
#[derive(Clone, Copy)]
pub struct RankedMove {
    pub index: usize,
    pub worth: Value,
}

/// A position's value, with a best move.
pub struct BestMove {
    pub value: Value,
    /// A list of just that move.
    pub mv: Moves,
}

/// What is kept of a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Known {
    pub value: Value,
    /// A best line from here to the end is kept too.
    pub has_line: bool,
}

impl Known {
    pub fn of(value: Value) -> Known {
        Known {
            value,
            has_line: false,
        }
    }
}

/// What every answer says of its position.
pub struct Description {
    pub position: String,
    pub to_move: &'static str,
    pub facts: Vec<(&'static str, serde_json::Value)>,
    pub crowded: bool,
}

/// `Game`, `Notation` and its optional capabilities.
pub trait DynRules: Send + Sync {
    fn name(&self) -> String;
    fn revision(&self) -> String;
    fn start(&self) -> Option<Position>;
    fn end(&self, at: PositionRef) -> Option<Value>;
    fn legal_moves(&self, at: PositionRef) -> Moves;
    /// The number of moves of an unfinished position, without listing them.
    fn count_moves(&self, at: PositionRef) -> usize;
    fn play(&self, at: PositionRef, moves: &Moves, index: usize) -> Step<Position>;
    /// A list of just the move with this index.
    fn only_move(&self, moves: &Moves, index: usize) -> Moves;
    fn twins(&self, at: PositionRef) -> Box<dyn Positions>;
    /// The size of the type of a position.
    fn position_bytes(&self) -> usize;
    fn heap_bytes(&self, at: PositionRef) -> usize;

    fn read(&self, text: &str) -> Result<Position>;
    fn record(&self, text: &str) -> Result<Record>;
    /// A list of just the move with this name. The position may be finished.
    fn read_move(&self, at: PositionRef, name: &str) -> Result<Moves>;
    fn show(&self, at: PositionRef) -> String;
    fn show_move(&self, at: PositionRef, moves: &Moves, index: usize) -> String;
    fn mover(&self, at: PositionRef) -> &'static str;
    fn draw(&self, at: PositionRef) -> String;
    fn picture(&self, at: PositionRef) -> Picture;
    fn edit(&self, at: PositionRef, spots: &[&str]) -> Result<Option<Position>>;
    fn verdict(&self, at: PositionRef, value: Value) -> Verdict;

    fn with_mover(&self, at: PositionRef, name: &str) -> Result<Position>;
    fn deal(&self, seed: u64) -> Option<Position>;
    fn ply(&self, at: PositionRef) -> Option<u32>;
    fn terms(&self) -> Terms;
    fn tell(&self, at: PositionRef, moves: &Moves, index: usize) -> Telling;
    fn points(&self, at: PositionRef) -> Option<[u32; 2]>;
    fn overview(&self, at: PositionRef) -> Option<Picture>;
    fn leads_to(&self, from: PositionRef, to: PositionRef) -> Option<bool>;
    fn pieces(&self, at: PositionRef) -> Option<u64>;
    fn has_grundy(&self) -> bool;
    fn is_crowded(&self, at: PositionRef) -> bool;
    fn ends_by_theory(&self, at: PositionRef) -> bool;
    fn depends_on_history(&self, at: PositionRef) -> bool;
    fn show_without_history(&self, at: PositionRef) -> Option<String>;

    // Every lookup needs these two, so each does in one dynamic call what would take several.
    fn describe(&self, at: PositionRef) -> Description;
    fn describe_moves(
        &self,
        at: PositionRef,
        moves: &Moves,
        ranked: &[RankedMove],
    ) -> Vec<MoveAnswer>;
}

pub trait DynTheory: Send + Sync {
    fn value(&self, at: PositionRef) -> Value;
    fn grundy(&self, at: PositionRef) -> Option<u64>;
    fn best_moves(&self, at: PositionRef) -> Moves;
    /// The worth of each move to its maker.
    fn move_values(&self, at: PositionRef, moves: &Moves) -> Vec<Value>;
}

pub trait DynSolver: Send + Sync {
    fn method(&self) -> &'static str;
    fn offers(&self, label: &Label) -> bool;
    fn splits(&self) -> bool;
    fn settings(&self, label: &Label) -> Vec<Setting>;
    fn plan(&self, label: &Label, job: &Job) -> Result<Plan>;
    fn solve(&self, task: &Task) -> Result<()>;
    fn serves(&self, name: &str) -> bool;
    fn open(&self, table: &Table) -> Result<Arc<dyn DynReader>>;
}

/// `Reader` and its `Shortcuts`.
pub trait DynReader: Any + Send + Sync {
    fn value(&self, at: PositionRef) -> Result<Option<Value>>;
    /// The value, and what else a search has kept of the position.
    fn kept(&self, at: PositionRef) -> Result<Option<Known>> {
        Ok(self.value(at)?.map(Known::of))
    }
    fn values(&self, positions: &dyn Positions) -> Result<Vec<Option<Value>>>;
    /// The worth of each of the first `count` moves.
    fn move_values(
        &self,
        at: PositionRef,
        moves: &Moves,
        count: usize,
    ) -> Result<Vec<Option<Value>>>;
    fn check(&self) -> Result<()>;
    fn audit(&self, job: &Job) -> Result<Audit>;
    fn population(&self) -> Option<Box<dyn DynPopulation + '_>>;
    fn grundy(&self, at: PositionRef) -> Result<Option<u64>>;
    fn best_moves(&self, at: PositionRef) -> Result<Moves>;
    fn best_line(&self, at: PositionRef) -> Result<Option<Vec<String>>>;
}

pub trait DynPopulation {
    fn covered(&self) -> Result<Option<BigUint>>;
    fn statistics(&self, job: &Job) -> Result<Statistics>;
    fn listing(&self, plies: &RangeInclusive<u32>) -> Result<Box<dyn DynListing + '_>>;
    fn is_closure(&self) -> bool;
    /// `Finder::most_plies`, if it has a finder.
    fn finder_plies(&self) -> Option<u32> {
        None
    }
    /// `Finder::find`, with each position as a list of one.
    fn find(
        &self,
        _pattern: &Pattern,
        _job: &Job,
        _visit: &mut Visitor<Box<dyn Positions>>,
    ) -> Result<()> {
        Ok(())
    }
    fn automaton(&self) -> Option<String>;
}

/// A batch of answers as bytes.
#[derive(Default)]
pub struct Rendered {
    pub answers: usize,
    pub bytes: Vec<u8>,
}

/// Makes something of a batch of positions, on any thread.
pub type BatchFn<'a, T> = dyn Fn(Box<dyn Positions>) -> Result<T> + Sync + 'a;

/// `Listing`, with `methods::sample::sample`.
pub trait DynListing: Sync {
    fn slots(&self) -> BigUint;
    fn most_moves(&self) -> u64;
    /// The most slots that one thread should take between looks at whether to stop.
    fn most_slots_at_once(&self) -> usize {
        usize::MAX
    }
    fn positions(&self, first: &BigUint, count: usize) -> Result<Box<dyn Positions>>;
    fn sample(
        &self,
        filter: &BatchFn<Box<dyn Positions>>,
        wanted: usize,
        seed: u64,
        job: &Job,
    ) -> Result<Box<dyn Positions>>;
}

impl dyn DynListing + '_ {
    /// `methods::sample::scan`, in batches of at most so many slots.
    pub fn scan(
        &self,
        batch_slots: usize,
        job: &Job,
        render: &BatchFn<Rendered>,
        each: &mut dyn FnMut(Rendered) -> Result<()>,
    ) -> Result<()> {
        let mut scan = Scan::new(self.slots(), batch_slots.min(self.most_slots_at_once()));
        let read = |span: &Span| render(self.positions(&span.first, span.count)?);
        while let Some(spans) = scan.next_round(job)? {
            for rendered in job.map(&spans, read)? {
                each(rendered)?;
            }
        }
        Ok(())
    }
}

pub trait DynProver: Send + Sync {
    fn open(&self, bytes: usize, threads: usize) -> Box<dyn DynProofs>;
    fn bounds(&self, at: PositionRef) -> Bounds;
    fn settings(&self) -> Vec<Setting>;
}

pub type DynProbe<'a> = &'a (dyn Fn(PositionRef) -> Option<Value> + Sync);

#[derive(Clone, Copy)]
pub struct DynControls<'a> {
    pub threads: usize,
    pub stop: &'a (dyn Fn() -> bool + Sync),
    pub tables: Option<DynProbe<'a>>,
    pub depth: Option<u32>,
}

impl<'a> DynControls<'a> {
    /// The controls of a search with no tables and no depth.
    pub fn new(threads: usize, stop: &'a (dyn Fn() -> bool + Sync)) -> DynControls<'a> {
        DynControls {
            threads,
            stop,
            tables: None,
            depth: None,
        }
    }
}

pub trait DynTableSource {
    fn job(&self) -> &Job;
    fn tables(&self) -> Vec<Table>;
    fn build(&self, solver: Arc<dyn DynSolver>) -> Result<Option<Table>>;
}

pub trait DynProofs: Send + Sync {
    fn abilities(&self) -> Abilities;
    fn configure(&mut self, settings: &Settings) -> Result<()>;
    fn prepare(&mut self, at: PositionRef, tables: &dyn DynTableSource) -> Result<()>;
    fn prove(&self, at: PositionRef, controls: &DynControls) -> Result<Option<BestMove>>;
    fn best_line(
        &self,
        at: PositionRef,
        best: &BestMove,
        controls: &DynControls,
    ) -> Result<Option<Moves>>;
    fn values(
        &self,
        positions: &[PositionRef],
        controls: &DynControls,
    ) -> Result<Vec<Option<Value>>>;
    /// The worth of the moves with these indexes. The depth counts from the positions that they
    /// leave, so it may be 0: then only the moves that end the game get a worth.
    fn move_values(
        &self,
        at: PositionRef,
        moves: &Moves,
        indexes: &[usize],
        controls: &DynControls,
    ) -> Result<Vec<Option<Value>>>;
    fn grundy(&self, at: PositionRef) -> Option<u64>;
    /// A list of just the move to play.
    fn advise(&self, at: PositionRef, best: Option<&BestMove>, deadline: Instant) -> Option<Moves>;
    fn work(&self) -> Work;
    fn caches(&self) -> Vec<CacheUse>;
    fn depends_on(&self) -> Settings;
    fn encoding(&self) -> &'static str;
    fn save(&self, each: &mut dyn FnMut(Vec<u8>) -> Result<()>) -> Result<()>;
    fn restore(&self, piece: &[u8]) -> Result<()>;
    fn archive(&self) -> Option<&dyn Archive>;
}
