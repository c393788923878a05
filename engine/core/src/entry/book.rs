//! A game's open tables: chooses the one that covers a position, and makes the answer from it.

use std::{collections::HashSet, sync::Arc, time::Instant};

use num_bigint::BigUint;

use super::{
    answer::{Answer, Basis, Detail, MoveAnswer},
    any_game::AnyGame,
    dynamic::{DynPopulation, DynReader, DynRules, DynTheory, Known, Moves, Position, PositionRef},
    known::{self, Recall},
    natural_move,
    open_table::{OpenTable, Ranking},
};
use crate::{
    job::Job,
    methods::{Audit, Statistics},
    rules::{Error, Interruption, MAX_POSITION_BYTES, Result, Value, Verdict, text},
    table::Table,
};

/// The open tables of one game. Any number of threads may ask it at once, and clones are cheap.
///
/// A position is answered by the first table that covers it: those with distances first, and then
/// complete ones. A game may have a theorem for the positions that no table covers. Opening books
/// and kept proofs come last, and a move that none of the tables holds is then
/// [unknown](crate::rules::Outcome::Unknown).
///
/// A question about a whole table, such as its statistics, goes to the first that covers the game:
/// complete ones first, and of those the one without distances. To be sure which table that is,
/// give the book only one.
#[derive(Clone)]
pub struct Book {
    game: AnyGame,
    /// In the order in which a lookup tries them.
    tables: Arc<[OpenTable]>,
    /// How many of them were not made by search.
    solved: usize,
    /// Why a table that might have served could not be opened.
    damage: Option<Error>,
}

/// The table or the theorem that an answer is made from.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Table(&'a OpenTable),
    Theory(&'a dyn DynTheory),
}

impl AnyGame {
    /// Opens these tables for lookups. Each must serve the game.
    pub fn book(&self, tables: Vec<Table>) -> Result<Book> {
        Book::new(self, tables, None)
    }
}

impl Book {
    pub(super) fn new(game: &AnyGame, tables: Vec<Table>, damage: Option<Error>) -> Result<Book> {
        let mut served = Vec::new();
        for table in tables {
            let has_same_rules = table.header().rules == game.rules().revision();
            match game.solver_that_reads(table.label()) {
                Some(solver) if has_same_rules => served.push((solver, table)),
                _ => return Err(does_not_serve(&table, game)),
            }
        }
        served.sort_by_key(|((place, _), table)| {
            let label = table.label();
            let is_of_other_game = label.game != game.name();
            (
                label.is_by_search(),
                !label.distance,
                !label.is_complete(),
                is_of_other_game,
                *place,
            )
        });
        let open = |((_, solver), table)| OpenTable::new(table, solver);
        Ok(Book {
            game: game.clone(),
            solved: served.partition_point(|(_, table)| !table.label().is_by_search()),
            tables: served.into_iter().map(open).collect(),
            damage,
        })
    }

    /// The same book with more tables. Each must serve the game.
    pub fn with_tables(&self, more: Vec<Table>) -> Result<Book> {
        let tables = [self.tables(), more].concat();
        Book::new(&self.game, tables, self.damage.clone())
    }

    /// The result of a position: a set-up, moves from the start, or both. No text means the start.
    pub fn lookup(&self, position: &str, detail: Detail) -> Result<Answer> {
        self.lookup_until(position, detail, None)
    }

    /// [`Book::lookup`], which gives up on a best line with [`Error::Stopped`] once the deadline
    /// has passed.
    pub fn lookup_until(
        &self,
        position: &str,
        detail: Detail,
        deadline: Option<Instant>,
    ) -> Result<Answer> {
        let at = self.rules().read(position)?;
        self.answer(at.as_ref(), detail, deadline)
    }

    /// Its tables, in the order in which a lookup tries them.
    pub fn tables(&self) -> Vec<Table> {
        self.tables.iter().map(|open| open.table.clone()).collect()
    }

    /// Why a file that might have served could not be used, if there was one.
    pub fn damage(&self) -> Option<&Error> {
        self.damage.as_ref()
    }

    /// Whether one of its tables has been seen to change since it was opened. A new book reads the
    /// files as they are now.
    pub fn is_stale(&self) -> bool {
        let has_changed = |open: &OpenTable| open.table.check_unchanged().is_err();
        self.tables.iter().any(has_changed)
    }

    /// The number of slots that [`Book::export`] draws positions from.
    pub fn listing_size(&self) -> Result<BigUint> {
        self.ask_population(|_, population| Ok(population.listing(&(0..=u32::MAX))?.slots()))
    }

    /// Draws a position for a terminal. It needs no table.
    pub fn draw(&self, position: &str) -> Result<String> {
        let at = self.rules().read(position)?;
        Ok(self.rules().draw(at.as_ref()))
    }

    /// The number of positions that the table answers for, unless they are infinitely many.
    pub fn covered(&self) -> Result<Option<BigUint>> {
        self.ask_population(|_, population| population.covered())
    }

    /// The table, and its positions counted by result.
    pub fn statistics(&self, job: &Job) -> Result<(Table, Statistics)> {
        self.ask_population(|open, population| {
            Ok((open.table.clone(), population.statistics(job)?))
        })
    }

    /// The table as a finite automaton in text.
    pub fn automaton(&self) -> Result<String> {
        let name = self.game.name();
        let is_none = || Error::Input(format!("the table of {name} is not an automaton"));
        self.ask_population(|_, population| population.automaton().ok_or_else(is_none))
    }

    /// Checks the table's checksums and SHA-256, and that its contents are possible.
    pub fn check(&self, job: &Job) -> Result<()> {
        self.ask_whole_table(|open, reader| {
            job.parallel(|| {
                open.table.verify()?;
                reader.check()
            })
        })
    }

    /// [`Book::check`], and then checks the table's values against the rules.
    pub fn audit(&self, job: &Job) -> Result<Audit> {
        self.check(job)?;
        self.ask_whole_table(|_, reader| reader.audit(job))
    }
}

/// Choosing a table.
impl Book {
    pub(super) fn game(&self) -> &AnyGame {
        &self.game
    }

    pub(super) fn rules(&self) -> &dyn DynRules {
        self.game.rules()
    }

    /// The tables that hold every move of their positions. They come before the others.
    #[inline]
    pub(super) fn solved_tables(&self) -> &[OpenTable] {
        &self.tables[..self.solved]
    }

    /// Whether it has an opening book or kept proofs.
    pub(super) fn has_kept(&self) -> bool {
        self.solved < self.tables.len()
    }

    /// The same book without those.
    pub(super) fn only_solved(&self) -> Book {
        Book {
            tables: self.solved_tables().into(),
            ..self.clone()
        }
    }

    /// What the first table that holds an unfinished position says of it.
    pub(super) fn known(&self, at: PositionRef) -> Result<Option<Known>> {
        let mut failure = None;
        for open in self.tables.iter() {
            match open.known(at) {
                Ok(None) => {}
                Ok(known) => return Ok(known),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        failure.map_or(Ok(None), Err)
    }

    /// Asks the first table that counts the game's positions.
    pub(super) fn ask_population<T>(
        &self,
        mut ask: impl FnMut(&OpenTable, &dyn DynPopulation) -> Result<T>,
    ) -> Result<T> {
        self.ask_whole_table(|open, reader| match reader.population() {
            Some(population) => ask(open, &*population),
            None => Err(self.not_covered(None)),
        })
    }

    /// Asks the first table that does not answer [`Error::NotCovered`].
    fn ask_whole_table<T>(
        &self,
        mut ask: impl FnMut(&OpenTable, &dyn DynReader) -> Result<T>,
    ) -> Result<T> {
        for open in self.complete_tables_first() {
            let answer = open.reader().and_then(|reader| {
                let answer = ask(open, &**reader);
                open.table.check_unwritten().and(answer)
            });
            match answer {
                Err(error) if matches!(error.root(), Error::NotCovered { .. }) => {}
                answer => return answer,
            }
        }
        Err(self.not_covered(None))
    }

    fn complete_tables_first(&self) -> Vec<&OpenTable> {
        let mut tables: Vec<_> = self.tables.iter().collect();
        tables.sort_by_key(|open| (open.is_partial(), open.has_distances()));
        tables
    }

    /// Gives `ask` the first source that covers a position, with the value there. A damaged table
    /// is skipped, and reported only if nothing else covers the position.
    fn ask_source<T>(
        &self,
        at: PositionRef,
        ask: impl Fn(Source, Value) -> Result<T>,
    ) -> Result<T> {
        let mut failure = None;
        let theory = self.game.parts().theory.as_deref();
        // A theorem tells more than a table that may lack moves.
        let tables = match theory {
            Some(_) => self.solved_tables(),
            None => &self.tables,
        };
        for open in tables {
            let answer = match open.value(self.rules(), at) {
                Ok(None) => continue,
                Ok(Some(value)) => ask(Source::Table(open), value),
                Err(error) => Err(error),
            };
            match answer {
                Ok(answer) => return Ok(answer),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        if let Some(theory) = theory {
            return ask(Source::Theory(theory), theory.value(at));
        }
        Err(failure.unwrap_or_else(|| self.not_covered(Some(self.rules().show(at)))))
    }

    /// The error for something that no sound table covers.
    fn not_covered(&self, position: Option<String>) -> Error {
        self.damage.clone().unwrap_or_else(|| Error::NotCovered {
            game: self.game.name().into(),
            position,
        })
    }
}

/// Making an answer.
impl Book {
    pub(super) fn value(&self, at: PositionRef) -> Result<Value> {
        self.ask_source(at, |_, value| Ok(value))
    }

    pub(super) fn answer(
        &self,
        at: PositionRef,
        detail: Detail,
        deadline: Option<Instant>,
    ) -> Result<Answer> {
        let rules = self.rules();
        if rules.ends_by_theory(at)
            && let Some(end) = rules.end(at)
        {
            let mut answer = self.bare_answer(at, rules.verdict(at, end), Basis::Theory);
            if detail >= Detail::Moves {
                answer.moves = Some(Vec::new());
                answer.moves_complete = true;
            }
            return Ok(answer);
        }
        self.ask_source(at, |source, value| {
            let answer = self.answer_from(source, at, value, detail, deadline);
            if let Source::Table(open) = source {
                open.table.check_unwritten()?;
            }
            answer
        })
    }

    /// The answer for a position that has this value in `source`. If that is a table, the caller
    /// must call `Table::check_unwritten` before it hands the answer on.
    pub(super) fn answer_from(
        &self,
        source: Source,
        at: PositionRef,
        value: Value,
        detail: Detail,
        deadline: Option<Instant>,
    ) -> Result<Answer> {
        let basis = match source {
            Source::Table(_) => Basis::Table,
            Source::Theory(_) => Basis::Theory,
        };
        let mut answer = self.bare_answer(at, self.rules().verdict(at, value), basis);
        answer.grundy = self.grundy(source, at)?;
        if let Source::Table(open) = source
            && open.is_by_search()
        {
            self.add_kept_detail(&mut answer, open, at, value, detail)?;
            return Ok(answer);
        }
        if detail >= Detail::Moves {
            let with_grundy = answer.grundy.is_some();
            answer.moves = Some(self.move_answers(source, at, value, with_grundy)?);
            answer.moves_complete = !answer.crowded;
        }
        if detail >= Detail::Line {
            answer.best_line = Some(self.best_line(source, at, deadline)?);
        }
        Ok(answer)
    }

    /// Adds what any of the tables knows of the moves of a position that `open` has from a search.
    fn add_kept_detail(
        &self,
        answer: &mut Answer,
        open: &OpenTable,
        at: PositionRef,
        value: Value,
        detail: Detail,
    ) -> Result<()> {
        let rules = self.rules();
        let recall = Recall {
            rules,
            prover: &*self.game.parts().prover,
            distances: open.has_distances(),
            known: &|at| self.known(at),
        };
        if detail >= Detail::Moves {
            match recall.moves(at, Some(value))? {
                Some(moves) if moves.contradict() => return Err(open.contradiction(rules, at)),
                Some(moves) => moves.add_to(answer, rules, at),
                None => answer.moves = Some(Vec::new()),
            }
        }
        if detail >= Detail::Line {
            let uncovered = || self.not_covered(Some(rules.show(at)));
            answer.best_line = Some(recall.line(at)?.ok_or_else(uncovered)?);
        }
        Ok(())
    }

    /// An answer that says nothing of the moves.
    pub(super) fn bare_answer(&self, at: PositionRef, verdict: Verdict, basis: Basis) -> Answer {
        let description = self.rules().describe(at);
        let mut facts = serde_json::Map::new();
        for (name, fact) in description.facts {
            facts.insert(name.into(), fact);
        }
        Answer {
            game: self.game.name().into(),
            position: description.position,
            to_move: description.to_move,
            verdict,
            grundy: None,
            facts,
            basis,
            moves: None,
            moves_complete: false,
            crowded: description.crowded,
            best_line: None,
            work: None,
            stopped: None,
        }
    }

    fn move_answers(
        &self,
        source: Source,
        at: PositionRef,
        value: Value,
        with_grundy: bool,
    ) -> Result<Vec<MoveAnswer>> {
        let rules = self.rules();
        let Ranking { moves, order } = source.rank(rules, at, value)?;
        let mut answers = rules.describe_moves(at, &moves, &order);
        if with_grundy {
            for (answer, mv) in answers.iter_mut().zip(&order) {
                let next = rules.play(at, &moves, mv.index).next;
                answer.grundy = self.grundy(source, next.as_ref())?;
            }
        }
        Ok(answers)
    }

    /// A table of sums has no Grundy values, so the theorem and any other sound table are asked
    /// if the source does not tell.
    fn grundy(&self, source: Source, at: PositionRef) -> Result<Option<u64>> {
        if !self.rules().has_grundy() {
            return Ok(None);
        }
        if let Source::Table(open) = source
            && let Some(grundy) = open.grundy(at)?
        {
            return Ok(Some(grundy));
        }
        if let Some(theory) = &self.game.parts().theory
            && let Some(grundy) = theory.grundy(at)
        {
            return Ok(Some(grundy));
        }
        Ok(self.tables.iter().find_map(|open| open.grundy(at).ok()?))
    }

    /// Best play to the end of the game, or until a drawn position repeats.
    fn best_line(
        &self,
        source: Source,
        first: PositionRef,
        deadline: Option<Instant>,
    ) -> Result<Vec<String>> {
        let rules = self.rules();
        if let Source::Table(open) = source
            && rules.end(first).is_none()
            && let Some(line) = open.reader()?.best_line(first)?
        {
            return Ok(line);
        }
        let mut reached: Option<Position> = None;
        let mut line = Vec::new();
        let mut seen = HashSet::new();
        let mut shortcut_bytes = 0;
        loop {
            let at = reached.as_ref().map_or(first, Position::as_ref);
            let Some(value) = source.value(rules, at)? else {
                return Ok(line);
            };
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Err(Error::Stopped(Interruption::TimeLimit));
            }
            let Some(best) = source.best_move(rules, at, value)? else {
                return Ok(line);
            };
            if value.endless && !seen.insert(known::set_up(rules, at)) {
                return Ok(line);
            }
            let name = rules.show_move(at, &best.moves, best.index);
            // A theorem or a period covers positions of any size, so no table bounds the length of
            // their lines.
            if best.is_by_shortcut {
                shortcut_bytes += name.len() + 1;
            }
            if shortcut_bytes > MAX_POSITION_BYTES {
                return Err(Error::Refused(format!(
                    "a best line may be at most {MAX_POSITION_BYTES} bytes long"
                )));
            }
            line.push(name);
            reached = Some(rules.play(at, &best.moves, best.index).next);
        }
    }
}

/// The next move of a best line.
struct LineMove {
    moves: Moves,
    index: usize,
    /// Whether it was found without trying every move.
    is_by_shortcut: bool,
}

impl Source<'_> {
    fn value(self, rules: &dyn DynRules, at: PositionRef) -> Result<Option<Value>> {
        match self {
            Source::Table(open) => open.value(rules, at),
            Source::Theory(theory) => Ok(Some(theory.value(at))),
        }
    }

    /// Ranks every move; in a crowded position, some best ones.
    fn rank(self, rules: &dyn DynRules, at: PositionRef, value: Value) -> Result<Ranking> {
        match self {
            Source::Table(open) => open.rank(rules, at, value),
            Source::Theory(theory) => {
                let moves = if rules.is_crowded(at) && rules.end(at).is_none() {
                    theory.best_moves(at)
                } else {
                    rules.legal_moves(at)
                };
                let worths = theory.move_values(at, &moves);
                Ok(Ranking::new(moves, worths))
            }
        }
    }

    fn best_move(
        self,
        rules: &dyn DynRules,
        at: PositionRef,
        value: Value,
    ) -> Result<Option<LineMove>> {
        if rules.end(at).is_none() {
            let moves = match self {
                Source::Table(open) => open.best_moves(rules, at, value)?,
                Source::Theory(theory) => theory.best_moves(at),
            };
            if !moves.is_empty() {
                return Ok(Some(LineMove {
                    moves,
                    index: 0,
                    is_by_shortcut: true,
                }));
            }
        }
        let rank = |at: PositionRef, value| self.rank(rules, at, value);
        let ranking = rank(at, value)?;
        let index = natural_move::choose(rules, at, &ranking, &rank)?;
        Ok(index.map(|index| LineMove {
            moves: ranking.moves,
            index,
            is_by_shortcut: false,
        }))
    }
}

fn does_not_serve(table: &Table, game: &AnyGame) -> Error {
    Error::Input(format!(
        "{} is a table of {}, which does not serve {} under its present rules",
        table.path().display(),
        text::quote(&table.label().game),
        game.name()
    ))
}
