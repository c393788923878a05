//! The diagram method for Pawns on three ranks: a diagram for one width, or an automaton for all.

use foregone_core::{
    job::{Job, Plan, Task},
    methods::{
        Reader, Solver,
        diagram::{self, NodeId, Roots, SolvePlan, StoredDiagram},
    },
    rules::{Error, Notation, Result},
    table::{Label, Table},
};
use serde::{Deserialize, Serialize};

use super::{
    automaton::Automaton,
    letters::LETTERS,
    notation::Board,
    reader::PawnsReader,
    widths::{CONSTANTS, MOST_FILES, SCORES, Widths},
};

const AUTOMATON_ENCODING: &str = "automaton/1";

/// The solver.
pub struct Diagram;

/// The section `roots` of a table of one width.
#[derive(Clone, Serialize, Deserialize)]
struct Outline {
    roots: [NodeId; 1],
}

impl Roots for Outline {
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId> {
        self.roots.iter_mut()
    }
}

/// Both kinds of table are small, so they are read whole.
pub(super) fn load(table: &Table) -> Result<Automaton> {
    let automaton = if table.label().game == super::ANY {
        table.require_encoding(AUTOMATON_ENCODING)?;
        table.json("automaton")?
    } else {
        let (graph, Outline { roots: [start] }) =
            StoredDiagram::<LETTERS>::open(table, LETTERS, CONSTANTS)?;
        graph.check()?;
        let scores = (0..graph.len())
            .map(|id| SCORES.get(id).copied().flatten())
            .collect();
        Automaton {
            start: start.get(),
            scores,
            next: (0..graph.len() as u32)
                .map(|id| graph.words(NodeId::new(id)))
                .collect::<Result<_>>()?,
        }
    };
    if automaton.is_sound() {
        Ok(automaton)
    } else {
        Err(table.damaged("its automaton is impossible"))
    }
}

impl<G: Board + Notation> Solver<G> for Diagram {
    fn method(&self) -> &'static str {
        diagram::METHOD
    }

    fn offers(&self, _: &G, label: &Label) -> bool {
        !label.distance && label.from.is_none() && label.pieces.is_none()
    }

    fn plan(&self, game: &G, _: &Label, job: &Job) -> Result<Plan> {
        let only = game.size().1;
        if only > Some(MOST_FILES) {
            return Err(Error::Refused(format!(
                "a diagram has at most {MOST_FILES} files; pawns:any serves every width"
            )));
        }
        let files = only.unwrap_or(28) as f64;
        Ok(Widths::new(only)
            .shape()
            .plan(LETTERS, 150.0 * files, 8e-4 * files * files, job))
    }

    fn solve(&self, game: &G, task: &Task) -> Result<()> {
        let plan = Widths::new(game.size().1);
        let solved = diagram::solve(&plan, &plan.layout(), task)?;
        match &solved.state.automaton {
            Some(automaton) => task.write_table(AUTOMATON_ENCODING, |out| {
                task.job().parallel(|| out.json("automaton", automaton))
            }),
            None => solved.write(
                task,
                Outline {
                    roots: [solved.state.values[0]],
                },
            ),
        }
    }

    fn serves(&self, game: &G, name: &str) -> bool {
        name == super::ANY || name == game.name()
    }

    fn open(&self, game: &G, table: &Table) -> Result<Box<dyn Reader<G>>> {
        Ok(Box::new(PawnsReader {
            game: game.clone(),
            automaton: load(table)?,
            table: table.clone(),
        }))
    }
}
