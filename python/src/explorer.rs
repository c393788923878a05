//! The solution of a game that is written in Python. Positions go by their numbers in it.

mod budget;

use std::{sync::Arc, time::Instant};

use foregone::Session;
use foregone::engine::{
    Answer, Book, Detail, Error, Job, Outcome, Result,
    entry::{Order, Query},
    job,
    rules::Interruption,
};
use foregone_implicit::{Expansion, Graph, Id, Solved};
use pyo3::prelude::*;
use serde_json::json;

use crate::{
    background,
    errors::{exception, guarded},
    rules::{Hooks, PythonRules},
};
use budget::Budget;

/// The positions that have been solved so far.
#[pyclass(module = "foregone._native")]
pub struct Explorer {
    graph: Arc<Graph>,
    memory: u64,
}

/// The attributes of `_explored.Query`.
#[derive(FromPyObject)]
struct Wanted {
    outcome: Option<String>,
    unfinished: bool,
    decisive: bool,
    zugzwang: bool,
    only_move: bool,
    by_score: bool,
    score: Option<i32>,
    distance: Option<(u32, u32)>,
    order: Option<String>,
    limit: usize,
    passed: Vec<Id>,
    pieces: Vec<u64>,
}

impl Wanted {
    fn query(&self) -> Result<Query> {
        let mut query = Query::default();
        query.filter.unfinished = self.unfinished;
        query.filter.decisive = self.decisive;
        query.filter.outcome = match self.outcome.as_deref() {
            None => None,
            Some("win") => Some(Outcome::Win),
            Some("loss") => Some(Outcome::Loss),
            Some("tie") => Some(Outcome::Tie),
            Some("draw") => Some(Outcome::Draw),
            Some(_) => return Err(Error::Input("an outcome is win, loss, tie or draw".into())),
        };
        query.order = match self.order.as_deref() {
            None => None,
            Some("longest") => Some(Order::Longest),
            Some("fewest-pieces") => Some(Order::FewestPieces),
            Some(_) => return Err(Error::Input("an order is longest or fewest-pieces".into())),
        };
        query.zugzwang = self.zugzwang;
        query.only_move = self.only_move;
        query.by_score = self.by_score;
        query.score = self.score;
        query.distance = self.distance.map(|(least, most)| least..=most);
        query.limit = self.limit;
        Ok(query)
    }
}

/// A move's text in the engine's answers, its own name, and the position that it leaves.
type NamedMove<'py> = (String, Bound<'py, PyAny>, Bound<'py, PyAny>);

impl Explorer {
    fn rules(&self, hooks: Hooks) -> Arc<PythonRules> {
        Arc::new(PythonRules::new(hooks, self.memory))
    }

    fn solved(&self, rules: &Arc<PythonRules>) -> Solved {
        let name = rules.hooks.name.clone();
        let mut solved = Solved::new(name, Arc::clone(&self.graph), Arc::clone(rules) as _);
        solved.is_scored = rules.hooks.is_scored;
        solved
    }

    fn ask<T>(&self, hooks: Hooks, question: impl FnOnce(&Book) -> Result<T>) -> PyResult<T> {
        let rules = self.rules(hooks);
        guarded(|| self.solved(&rules).ask(question)).map_err(|error| rules.raise(error))
    }

    fn key(&self, id: Id) -> PyResult<&[u8]> {
        if id as usize >= self.graph.count() {
            return Err(exception(Error::Input(format!(
                "no position is number {id}"
            ))));
        }
        Ok(self.graph.key(id))
    }
}

fn to_json(answer: &Answer) -> String {
    json!(answer).to_string()
}

fn read_memory(size: Option<&str>) -> PyResult<u64> {
    size.map_or_else(|| Ok(job::default_memory()), Session::bytes)
        .map_err(exception)
}

/// When a time limit that starts now runs out.
fn read_deadline(time_limit: Option<&str>) -> PyResult<Option<Instant>> {
    let limit = time_limit.map(Session::duration).transpose();
    Ok(limit
        .map_err(exception)?
        .and_then(|limit| Instant::now().checked_add(limit)))
}

#[pymethods]
impl Explorer {
    #[new]
    fn new(memory: Option<&str>) -> PyResult<Explorer> {
        Ok(Explorer {
            graph: Arc::default(),
            memory: read_memory(memory)?,
        })
    }

    fn set_memory(&mut self, memory: Option<&str>) -> PyResult<()> {
        self.memory = read_memory(memory)?;
        Ok(())
    }

    /// Whether a `find` that was left to end by itself still reads it. It then cannot grow.
    fn is_shared(&self) -> bool {
        Arc::strong_count(&self.graph) > 1
    }

    /// Solves each of some positions, and returns their numbers. `show` is given the count of
    /// positions from time to time.
    fn solve(
        &mut self,
        hooks: Hooks,
        positions: &Bound<PyAny>,
        time_limit: Option<&str>,
        show: &Bound<PyAny>,
    ) -> PyResult<Vec<Id>> {
        let rules = self.rules(hooks);
        let mut budget = Budget::new(self.memory, read_deadline(time_limit)?);
        let mut watch = |count, bytes| {
            if budget.tick()? {
                budget.check_resident(&rules.hooks.name, count)?;
                let polled = show
                    .py()
                    .check_signals()
                    .and_then(|()| show.call1((count,)));
                polled.map_err(|raised| rules.hold(raised))?;
            }
            budget.check(&rules.hooks.name, count, bytes)
        };
        let mut key = Vec::new();
        let mut ids = Vec::new();
        for position in positions.try_iter()? {
            rules.hooks.objects.write(&position?, &mut key)?;
            let Some(graph) = Arc::get_mut(&mut self.graph) else {
                return Err(exception(Error::Failed("the game is still in use".into())));
            };
            let id = guarded(|| graph.solve(&key, &*rules, &mut watch));
            ids.push(id.map_err(|error| rules.raise(error))?);
        }
        Ok(ids)
    }

    /// Whether what follows from this position can be counted and searched, once it is solved.
    fn can_list(&self, hooks: Hooks, position: &Bound<PyAny>) -> PyResult<bool> {
        let mut key = Vec::new();
        hooks.objects.write(position, &mut key)?;
        Ok(self.graph.can_list(&key))
    }

    /// How many positions follow from the first. They have the lowest numbers.
    fn listed(&self) -> Id {
        self.graph.listed()
    }

    fn position<'py>(&self, py: Python<'py>, hooks: Hooks, id: Id) -> PyResult<Bound<'py, PyAny>> {
        hooks.objects.read(py, self.key(id)?)
    }

    /// The moves of a solved position. It fails if they do not fit the solution.
    fn moves<'py>(&self, py: Python<'py>, hooks: Hooks, id: Id) -> PyResult<Vec<NamedMove<'py>>> {
        let position = hooks.objects.read(py, self.key(id)?)?;
        let mut expansion = Expansion::default();
        let mut named = Vec::new();
        self.rules(hooks)
            .describe(&position, &mut expansion, Some(&mut named))?;
        let links = self.graph.links(id, &expansion).map_err(exception)?;
        let moves = links.into_iter().zip(named);
        Ok(moves
            .map(|(link, (name, next))| (link.to_string(), name, next))
            .collect())
    }

    fn look_up(&self, hooks: Hooks, id: Id, best_line: bool) -> PyResult<String> {
        let detail = if best_line {
            Detail::Line
        } else {
            Detail::Moves
        };
        let answer = self.ask(hooks, |book| book.lookup(&id.to_string(), detail))?;
        Ok(to_json(&answer))
    }

    fn statistics(&self, hooks: Hooks) -> PyResult<String> {
        let (_, statistics) = self.ask(hooks, |book| book.statistics(&Job::new(Some(1))?))?;
        Ok(json!(statistics).to_string())
    }

    /// The positions that were found, and the number that could not be judged.
    fn find(
        &self,
        py: Python,
        hooks: Hooks,
        wanted: Wanted,
        time_limit: Option<&str>,
    ) -> PyResult<(Vec<String>, u64)> {
        let deadline = read_deadline(time_limit)?;
        let rules = self.rules(hooks);
        let query = wanted.query().map_err(exception)?;
        let mut solved = self.solved(&rules);
        solved.passed = wanted.passed.into();
        solved.pieces = wanted.pieces.into();
        let job = Job::new(Some(1)).map_err(exception)?;
        let job = job.with_memory(self.memory);
        let progress = Arc::clone(job.progress());
        let find = |book: &Book, job: &Job, query: &Query| {
            let mut found = Vec::new();
            let findings = book.find(query, job, &mut |answer| {
                found.push(to_json(&answer));
                Ok(())
            })?;
            Ok((found, findings.undecided))
        };
        // All of it runs on the job's one thread, which keeps one thread state for every call of the
        // rules. It is detached between those, so that the caller can look for signals.
        let work = move || {
            job.parallel(|| {
                Python::attach(|py| py.detach(|| solved.ask(|book| find(book, &job, &query))))
            })
        };
        let stop = || progress.stop(Interruption::Interrupt);
        let poll = || {
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                progress.stop(Interruption::TimeLimit);
            }
            Ok(())
        };
        background::run(py, work, poll, stop)?.map_err(|error| rules.raise(error))
    }
}
