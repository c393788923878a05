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
    automaton::Automaton,
    board::{Board, Size},
    cover::EVERY_PLACEMENT,
    dawson,
    letters::LETTERS,
    proof,
    reader::PawnsReader,
    stored::{AUTOMATON_ENCODING, Outline, StoredAutomaton},
    widths::{MOST_FILES, Widths, most_guessed_files},
};

/// The solver. It needs only the game's width and variant, so its work is in functions that are not generic.
pub struct Diagram;

/// About how many nodes a solve makes for each that it stores, at the least.
const MADE_PER_STORED: f64 = 10.0;

/// An estimate of a table's nodes and of the time to build it, fitted to a few widths.
struct Cost {
    nodes: f64,
    seconds: f64,
}

impl Cost {
    fn of(size: Size) -> Cost {
        let variant = size.variant;
        let Some(width) = size.files else {
            if !variant.misere {
                let nodes = 4_200.0;
                return Cost {
                    nodes,
                    seconds: 0.63,
                };
            }
            let files = Some(most_guessed_files(variant));
            let widest = Cost::of(Size { files, ..size });
            return Cost {
                seconds: 5.0 * widest.seconds,
                ..widest
            };
        };
        let files = width as f64;
        if variant.misere && !variant.forced_capture {
            let nodes = if width <= EVERY_PLACEMENT {
                1_300.0 * 3.3f64.powf(files - 6.0)
            } else {
                4_000.0 * 2.8f64.powf(files - 9.0)
            };
            let seconds = 3e-4 * nodes;
            return Cost { nodes, seconds };
        }
        let seconds = if variant.forced_capture {
            2e-6 * files.powi(4)
        } else {
            8e-4 * files * files
        };
        let nodes = 150.0 * files;
        Cost { nodes, seconds }
    }
}

fn plan(size: Size, job: &Job) -> Result<Plan> {
    let width = size.files;
    if width > Some(MOST_FILES) {
        let instead = if size.variant.misere {
            String::new()
        } else {
            format!("; {} serves every width", size.every_width())
        };
        return Err(Error::Refused(format!(
            "a diagram has at most {MOST_FILES} files{instead}"
        )));
    }
    let Cost { nodes, seconds } = Cost::of(size);
    let mut shape = Widths::new(size).shape();
    shape.expected_nodes = shape.expected_nodes.max(MADE_PER_STORED * nodes);
    shape.plan(LETTERS, nodes, seconds, job)
}

fn write_automaton(automaton: &Automaton, task: &Task) -> Result<()> {
    task.write_table(AUTOMATON_ENCODING, |out| {
        task.job().parallel(|| out.json("automaton", automaton))
    })
}

fn solve(size: Size, task: &Task) -> Result<()> {
    if size.files.is_none() && size.variant == dawson::RULES {
        let automaton = dawson::guess();
        if proof::prove(&automaton, None, size.variant, task.job().progress())?.is_some() {
            return Err(Error::Failed(
                "the automaton of Dawson's chess fails its proof".into(),
            ));
        }
        return write_automaton(&automaton, task);
    }
    let plan = Widths::new(size);
    let solved = diagram::solve(&plan, &plan.layout(), task)?;
    if let Some(automaton) = &solved.state.automaton {
        return write_automaton(automaton, task);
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
        plan(game.size(), job)
    }

    fn solve(&self, game: &G, task: &Task) -> Result<()> {
        solve(game.size(), task)
    }

    fn serves(&self, game: &G, name: &str) -> bool {
        name == game.size().every_width() || name == game.name()
    }

    fn open(&self, game: &G, table: &Table) -> Result<Box<dyn Reader<G>>> {
        Ok(Box::new(PawnsReader {
            game: game.clone(),
            stored: StoredAutomaton::open(game.size(), table)?,
        }))
    }
}
