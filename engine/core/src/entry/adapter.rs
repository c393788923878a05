//! Implements the traits of `dynamic` for any game.
//!
//! This file is compiled again for every game, so a method here only converts types and forwards
//! the call. Logic belongs with the caller.

use std::{any::Any, ops::RangeInclusive, sync::Arc, time::Instant};

use super::{
    answer::MoveAnswer,
    dynamic::{
        BatchFn, BestMove, Description, DynControls, DynListing, DynPopulation, DynProofs,
        DynProver, DynReader, DynRules, DynSolver, DynTableSource, DynTheory, Moves, Position,
        PositionRef, Positions, RankedMove, downcast,
    },
};
use crate::{
    job::{CacheUse, Job, Plan, Setting, Settings, Task},
    methods::{
        Audit, BigUint, Listing, Pattern, Population, Reader, Solver, Statistics, Theory, Visitor,
        sample,
        search::{Abilities, Archive, Bounds, Controls, Probe, Proofs, Prover, TableSource, Work},
        step_values,
    },
    rules::{
        Label, Notation, Picture, Record, Result, Step, Telling, Terms, Value, Verdict, next_move,
    },
    table::Table,
};

/// One of a game's methods, with the game that its calls need.
pub struct Adapter<G, T> {
    game: Arc<G>,
    pub inner: T,
}

impl<G, T> Adapter<G, T> {
    pub fn new(game: &Arc<G>, inner: T) -> Adapter<G, T> {
        Adapter {
            game: Arc::clone(game),
            inner,
        }
    }
}

/// The type behind every [`DynReader`] of the game `G`.
pub type ReaderAdapter<G> = Adapter<G, Box<dyn Reader<G>>>;

/// A game's rules.
pub struct Rules<G>(pub Arc<G>);

impl<G: Notation> DynRules for Rules<G> {
    fn name(&self) -> String {
        self.0.name()
    }

    fn revision(&self) -> String {
        self.0.revision()
    }

    fn start(&self) -> Option<Position> {
        self.0.start().map(Position::new)
    }

    fn end(&self, at: PositionRef) -> Option<Value> {
        self.0.end(at.typed())
    }

    fn legal_moves(&self, at: PositionRef) -> Moves {
        Moves::new(self.0.legal_moves(at.typed()))
    }

    fn count_moves(&self, at: PositionRef) -> usize {
        let mut count = 0;
        self.0.moves(at.typed(), |_| count += 1);
        count
    }

    fn play(&self, at: PositionRef, moves: &Moves, index: usize) -> Step<Position> {
        let step = self.0.play(at.typed(), moves.typed()[index]);
        Step {
            next: Position::new(step.next),
            gain: step.gain,
            again: step.again,
        }
    }

    fn only_move(&self, moves: &Moves, index: usize) -> Moves {
        Moves::new(vec![moves.typed::<G::Move>()[index]])
    }

    fn twins(&self, at: PositionRef) -> Box<dyn Positions> {
        let mut twins = Vec::new();
        self.0.twins(at.typed(), |twin| twins.push(twin));
        Box::new(twins)
    }

    fn position_bytes(&self) -> usize {
        size_of::<G::Position>()
    }

    fn heap_bytes(&self, at: PositionRef) -> usize {
        self.0.heap_bytes(at.typed())
    }

    fn read(&self, text: &str) -> Result<Position> {
        self.0.read(text).map(Position::new)
    }

    fn record(&self, text: &str) -> Result<Record> {
        self.0.record(text)
    }

    fn read_move(&self, at: PositionRef, name: &str) -> Result<Moves> {
        let mv = next_move(&*self.0, at.typed(), name)?;
        Ok(Moves::new(vec![mv]))
    }

    fn show(&self, at: PositionRef) -> String {
        self.0.show(at.typed())
    }

    fn show_move(&self, at: PositionRef, moves: &Moves, index: usize) -> String {
        self.0.show_move(at.typed(), moves.typed()[index])
    }

    fn mover(&self, at: PositionRef) -> &'static str {
        self.0.mover(at.typed())
    }

    fn draw(&self, at: PositionRef) -> String {
        self.0.draw(at.typed())
    }

    fn picture(&self, at: PositionRef) -> Picture {
        self.0.picture(at.typed())
    }

    fn edit(&self, at: PositionRef, spots: &[&str]) -> Result<Option<Position>> {
        Ok(self.0.edit(at.typed(), spots)?.map(Position::new))
    }

    fn verdict(&self, at: PositionRef, value: Value) -> Verdict {
        self.0.verdict(at.typed(), value)
    }

    fn with_mover(&self, at: PositionRef, name: &str) -> Result<Position> {
        let position = self.0.set_ups().with_mover(at.typed(), name)?;
        Ok(Position::new(position))
    }

    fn deal(&self, seed: u64) -> Option<Position> {
        self.0.set_ups().deal(seed).map(Position::new)
    }

    fn ply(&self, at: PositionRef) -> Option<u32> {
        self.0.insight().ply(at.typed())
    }

    fn terms(&self) -> Terms {
        self.0.insight().terms()
    }

    fn tell(&self, at: PositionRef, moves: &Moves, index: usize) -> Telling {
        self.0.insight().tell(at.typed(), moves.typed()[index])
    }

    fn points(&self, at: PositionRef) -> Option<[u32; 2]> {
        self.0.insight().points(at.typed())
    }

    fn overview(&self, at: PositionRef) -> Option<Picture> {
        self.0.insight().overview(at.typed())
    }

    fn leads_to(&self, from: PositionRef, to: PositionRef) -> Option<bool> {
        self.0.insight().leads_to(from.typed(), to.typed())
    }

    fn pieces(&self, at: PositionRef) -> Option<u64> {
        self.0.insight().pieces(at.typed())
    }

    fn has_grundy(&self) -> bool {
        self.0.insight().has_grundy()
    }

    fn is_crowded(&self, at: PositionRef) -> bool {
        self.0.insight().is_crowded(at.typed())
    }

    fn ends_by_theory(&self, at: PositionRef) -> bool {
        self.0.insight().ends_by_theory(at.typed())
    }

    fn depends_on_history(&self, at: PositionRef) -> bool {
        self.0.insight().depends_on_history(at.typed())
    }

    fn show_without_history(&self, at: PositionRef) -> Option<String> {
        self.0.insight().show_without_history(at.typed())
    }

    fn describe(&self, at: PositionRef) -> Description {
        let at = at.typed();
        Description {
            position: self.0.show(at),
            to_move: self.0.mover(at),
            facts: self.0.insight().facts(at),
            crowded: self.0.insight().is_crowded(at),
        }
    }

    fn describe_moves(
        &self,
        at: PositionRef,
        moves: &Moves,
        ranked: &[RankedMove],
    ) -> Vec<MoveAnswer> {
        let at = at.typed();
        let moves: &[G::Move] = moves.typed();
        let describe = |mv: &RankedMove| {
            let name = self.0.show_move(at, moves[mv.index]);
            MoveAnswer::new(name, self.0.verdict(at, mv.worth))
        };
        ranked.iter().map(describe).collect()
    }
}

impl<G: Notation, T: Theory<G>> DynTheory for Adapter<G, T> {
    fn value(&self, at: PositionRef) -> Value {
        self.inner.value(&self.game, at.typed())
    }

    fn grundy(&self, at: PositionRef) -> Option<u64> {
        self.inner.grundy(&self.game, at.typed())
    }

    fn best_moves(&self, at: PositionRef) -> Moves {
        Moves::new(self.inner.best_moves(&self.game, at.typed()))
    }

    fn move_values(&self, at: PositionRef, moves: &Moves) -> Vec<Value> {
        let at = at.typed();
        let worth = |&mv: &G::Move| {
            let step = self.game.play(at, mv);
            step.worth(self.inner.value(&self.game, &step.next))
        };
        moves.typed().iter().map(worth).collect()
    }
}

impl<G: Notation> DynSolver for Adapter<G, Arc<dyn Solver<G>>> {
    fn method(&self) -> &'static str {
        self.inner.method()
    }

    fn offers(&self, label: &Label) -> bool {
        self.inner.offers(&self.game, label)
    }

    fn splits(&self) -> bool {
        self.inner.splits(&self.game)
    }

    fn settings(&self, label: &Label) -> Vec<Setting> {
        self.inner.settings(&self.game, label)
    }

    fn plan(&self, label: &Label, job: &Job) -> Result<Plan> {
        self.inner.plan(&self.game, label, job)
    }

    fn solve(&self, task: &Task) -> Result<()> {
        self.inner.solve(&self.game, task)
    }

    fn serves(&self, name: &str) -> bool {
        self.inner.serves(&self.game, name)
    }

    fn open(&self, table: &Table) -> Result<Arc<dyn DynReader>> {
        let reader = self.inner.open(&self.game, table)?;
        Ok(Arc::new(Adapter::new(&self.game, reader)))
    }
}

impl<G: Notation> DynReader for ReaderAdapter<G> {
    fn value(&self, at: PositionRef) -> Result<Option<Value>> {
        self.inner.value(at.typed())
    }

    fn values(&self, positions: &dyn Positions) -> Result<Vec<Option<Value>>> {
        self.inner.values(downcast::<Vec<G::Position>>(positions))
    }

    fn move_values(
        &self,
        at: PositionRef,
        moves: &Moves,
        count: usize,
    ) -> Result<Vec<Option<Value>>> {
        let moves = &moves.typed()[..count];
        self.inner.move_values(&self.game, at.typed(), moves)
    }

    fn check(&self) -> Result<()> {
        self.inner.check()
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        self.inner.audit(job)
    }

    fn population(&self) -> Option<Box<dyn DynPopulation + '_>> {
        Some(Box::new(self.inner.as_population()?))
    }

    fn grundy(&self, at: PositionRef) -> Result<Option<u64>> {
        self.inner.shortcuts().grundy(at.typed())
    }

    fn best_moves(&self, at: PositionRef) -> Result<Moves> {
        let moves = self.inner.shortcuts().best_moves(at.typed())?;
        Ok(Moves::new(moves))
    }

    fn best_line(&self, at: PositionRef) -> Result<Option<Vec<String>>> {
        self.inner.shortcuts().best_line(at.typed())
    }
}

impl<G: Notation> DynPopulation for &dyn Population<G> {
    fn covered(&self) -> Result<Option<BigUint>> {
        Population::covered(*self)
    }

    fn statistics(&self, job: &Job) -> Result<Statistics> {
        Population::statistics(*self, job)
    }

    fn listing(&self, plies: &RangeInclusive<u32>) -> Result<Box<dyn DynListing + '_>> {
        Ok(Box::new(Population::listing(*self, plies)?))
    }

    fn is_closure(&self) -> bool {
        Population::is_closure(*self)
    }

    fn finder_plies(&self) -> Option<u32> {
        Some(self.finder()?.most_plies())
    }

    fn find(
        &self,
        pattern: &Pattern,
        job: &Job,
        visit: &mut Visitor<Box<dyn Positions>>,
    ) -> Result<()> {
        match self.finder() {
            Some(finder) => finder.find(pattern, job, &mut |at| visit(Box::new(vec![at]))),
            None => Ok(()),
        }
    }

    fn automaton(&self) -> Option<String> {
        Population::automaton(*self)
    }
}

impl<G: Notation> DynListing for Box<dyn Listing<G> + '_> {
    fn slots(&self) -> BigUint {
        Listing::slots(&**self)
    }

    fn most_moves(&self) -> u64 {
        Listing::most_moves(&**self)
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Box<dyn Positions>> {
        Ok(Box::new(Listing::positions(&**self, first, count)?))
    }

    fn sample(
        &self,
        filter: &BatchFn<Box<dyn Positions>>,
        wanted: usize,
        seed: u64,
        job: &Job,
    ) -> Result<Box<dyn Positions>> {
        let filter = |batch: Vec<G::Position>| -> Result<Vec<G::Position>> {
            let passed: Box<dyn Any> = filter(Box::new(batch))?;
            Ok(*passed.downcast().expect("positions of another game"))
        };
        let chosen = sample::sample(&**self, &filter, (wanted, seed), job)?;
        Ok(Box::new(chosen))
    }
}

impl<G: Notation, P: Prover<G>> DynProver for Adapter<G, P> {
    fn open(&self, bytes: usize, threads: usize) -> Box<dyn DynProofs> {
        let proofs = self.inner.open(&self.game, bytes, threads);
        Box::new(Adapter::new(&self.game, proofs))
    }

    fn bounds(&self, at: PositionRef) -> Bounds {
        self.inner.bounds(&self.game, at.typed())
    }

    fn settings(&self) -> Vec<Setting> {
        self.inner.settings(&self.game)
    }
}

impl<G: Notation> TableSource<G> for Adapter<G, &dyn DynTableSource> {
    fn job(&self) -> &Job {
        self.inner.job()
    }

    fn tables(&self) -> Vec<Table> {
        self.inner.tables()
    }

    fn build(&self, solver: Arc<dyn Solver<G>>) -> Result<Option<Table>> {
        self.inner.build(Arc::new(Adapter::new(&self.game, solver)))
    }
}

/// The controls' probe of the solved tables, for positions of the type `P`.
fn typed_probe<P: Any + Send + Sync>(
    controls: &DynControls,
) -> impl Fn(&P) -> Option<Value> + Sync {
    move |at| controls.tables?(PositionRef::new(at))
}

fn typed_controls<'a, P>(controls: &DynControls<'a>, probe: Probe<'a, P>) -> Controls<'a, P> {
    Controls {
        threads: controls.threads,
        stop: controls.stop,
        tables: controls.tables.map(|_| probe),
        depth: controls.depth,
    }
}

fn typed_best<M: Any + Copy>(best: &BestMove) -> (Value, M) {
    (best.value, best.mv.typed()[0])
}

impl<G: Notation> DynProofs for Adapter<G, Box<dyn Proofs<G>>> {
    fn abilities(&self) -> Abilities {
        self.inner.abilities()
    }

    fn configure(&mut self, settings: &Settings) -> Result<()> {
        self.inner.configure(settings)
    }

    fn prepare(&mut self, at: PositionRef, tables: &dyn DynTableSource) -> Result<()> {
        let tables = Adapter::new(&self.game, tables);
        self.inner.prepare(at.typed(), &tables)
    }

    fn prove(&self, at: PositionRef, controls: &DynControls) -> Result<Option<BestMove>> {
        let probe = typed_probe::<G::Position>(controls);
        let controls = typed_controls(controls, &probe);
        let proved = self.inner.prove(at.typed(), &controls)?;
        Ok(proved.map(|(value, mv)| BestMove {
            value,
            mv: Moves::new(vec![mv]),
        }))
    }

    fn best_line(
        &self,
        at: PositionRef,
        best: &BestMove,
        controls: &DynControls,
    ) -> Result<Option<Moves>> {
        let probe = typed_probe::<G::Position>(controls);
        let controls = typed_controls(controls, &probe);
        let line = self
            .inner
            .best_line(at.typed(), typed_best(best), &controls)?;
        Ok(line.map(Moves::new))
    }

    fn values(
        &self,
        positions: &[PositionRef],
        controls: &DynControls,
    ) -> Result<Vec<Option<Value>>> {
        let probe = typed_probe::<G::Position>(controls);
        let controls = typed_controls(controls, &probe);
        let typed = |at: &PositionRef| at.typed::<G::Position>().clone();
        let positions: Vec<_> = positions.iter().map(typed).collect();
        self.inner.values(&positions, &controls)
    }

    fn move_values(
        &self,
        at: PositionRef,
        moves: &Moves,
        indexes: &[usize],
        controls: &DynControls,
    ) -> Result<Vec<Option<Value>>> {
        let probe = typed_probe::<G::Position>(controls);
        let controls = typed_controls(controls, &probe);
        let at = at.typed();
        let moves: &[G::Move] = moves.typed();
        let steps = indexes
            .iter()
            .map(|&index| self.game.play(at, moves[index]));
        step_values(&*self.game, steps, |next| match controls.depth {
            Some(0) => Ok(vec![None; next.len()]),
            _ => self.inner.values(next, &controls),
        })
    }

    fn grundy(&self, at: PositionRef) -> Option<u64> {
        self.inner.grundy(at.typed())
    }

    fn advise(&self, at: PositionRef, best: Option<&BestMove>, deadline: Instant) -> Option<Moves> {
        let mv = self
            .inner
            .advise(at.typed(), best.map(typed_best), deadline)?;
        Some(Moves::new(vec![mv]))
    }

    fn work(&self) -> Work {
        self.inner.work()
    }

    fn caches(&self) -> Vec<CacheUse> {
        self.inner.caches()
    }

    fn depends_on(&self) -> Settings {
        self.inner.depends_on()
    }

    fn encoding(&self) -> &'static str {
        self.inner.encoding()
    }

    fn save(&self, each: &mut dyn FnMut(Vec<u8>) -> Result<()>) -> Result<()> {
        self.inner.save(each)
    }

    fn restore(&self, piece: &[u8]) -> Result<()> {
        self.inner.restore(piece)
    }

    fn archive(&self) -> Option<&dyn Archive> {
        self.inner.archive()
    }
}
