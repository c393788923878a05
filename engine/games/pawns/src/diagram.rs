//! The decision-diagram solver for Pawns on three ranks. It builds a diagram for one width, or an
//! automaton for all widths.

use foregone_core::{
    job::{Job, Plan, Setting, Task},
    methods::{Reader, Solver},
    rules::{Error, Label, Notation, Result},
    table::Table,
};
use foregone_diagram::{self as diagram, SolvePlan};

use super::{
    board::{ANY, Board},
    letters::LETTERS,
    reader::PawnsReader,
    stored::{AUTOMATON_ENCODING, Outline, StoredAutomaton},
    widths::{MOST_FILES, Widths},
};

/// The solver. It needs only the game's width, so its work is in functions that are not generic.
pub struct Diagram;

fn plan(width: Option<usize>, job: &Job) -> Result<Plan> {
    if width > Some(MOST_FILES) {
        return Err(Error::Refused(format!(
            "a diagram has at most {MOST_FILES} files; pawns:any serves every width"
        )));
    }
    let files = width.unwrap_or(28) as f64;
    let nodes = 150.0 * files;
    let seconds = 8e-4 * files * files;
    Widths::new(width)
        .shape()
        .plan(LETTERS, nodes, seconds, job)
}

fn solve(width: Option<usize>, task: &Task) -> Result<()> {
    let plan = Widths::new(width);
    let solved = diagram::solve(&plan, &plan.layout(), task)?;
    if let Some(automaton) = &solved.state.automaton {
        return task.write_table(AUTOMATON_ENCODING, |out| {
            task.job().parallel(|| out.json("automaton", automaton))
        });
    }
    let roots = [solved.state.values[0]];
    solved.write(task, Outline { roots })
}

impl<G: Board + Notation> Solver<G> for Diagram {
    fn method(&self) -> &'static str {
        diagram::METHOD
    }

    fn offers(&self, _: &G, label: &Label) -> bool {
        !label.distance && label.from.is_none() && label.pieces.is_none()
    }

    fn settings(&self, _: &G, _: &Label) -> Vec<Setting> {
        diagram::settings()
    }

    fn plan(&self, game: &G, _: &Label, job: &Job) -> Result<Plan> {
        plan(game.size().files, job)
    }

    fn solve(&self, game: &G, task: &Task) -> Result<()> {
        solve(game.size().files, task)
    }

    fn serves(&self, game: &G, name: &str) -> bool {
        name == ANY || name == game.name()
    }

    fn open(&self, game: &G, table: &Table) -> Result<Box<dyn Reader<G>>> {
        Ok(Box::new(PawnsReader {
            game: game.clone(),
            stored: StoredAutomaton::open(game.size().files, table)?,
        }))
    }
}
