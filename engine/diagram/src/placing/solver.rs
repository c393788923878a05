//! The solver for every game of placing stones.

use foregone_core::{
    job::{Job, Plan, Task},
    methods::{Reader, Solver},
    rules::{Error, Label, Result},
    table::Table,
};

use super::{
    game::{Question, StoneGame},
    reader::StoneReader,
    region::Region,
    rules::Placing,
    steps, table,
};
use crate::METHOD;

/// The diagram method for a [`StoneGame`]. Register it with `Entry::new(game).with(StoneSolver)`.
pub struct StoneSolver;

impl<G: StoneGame> Solver<G> for StoneSolver {
    fn method(&self) -> &'static str {
        METHOD
    }

    fn offers(&self, _: &G, label: &Label) -> bool {
        label.pieces.is_none() && (G::HAS_DISTANCE || !label.distance)
    }

    fn plan(&self, game: &G, label: &Label, job: &Job) -> Result<Plan> {
        let region = Region::new(game, label)?;
        let estimate = G::estimate(&region);
        let shape = steps::shape(&Question::to_solve(&region)[0]);
        let plan = shape.plan(3, estimate.kept_nodes, estimate.seconds, job);
        let rough = estimate.rough || label.from.is_some() || label.contents.is_some();
        Ok(Plan { rough, ..plan })
    }

    fn solve(&self, game: &G, task: &Task) -> Result<()> {
        let mut region = Region::new(game, task.label())?;
        let order = G::cell_order(&region);
        let mut sorted = order.clone();
        sorted.sort_unstable();
        if sorted != region.cells {
            let name = game.name();
            return Err(Error::Failed(format!(
                "the order of {name} does not have each empty cell once"
            )));
        }
        region.cells = order;

        let questions = Question::to_solve(&region);
        let questions: Vec<&dyn Placing> = questions.iter().map(|question| question as _).collect();
        let layout = |layout| G::layout(&region, layout);
        if G::HAS_QUESTION_LIST {
            table::write_list(&questions, &region.cells, &layout, task)
        } else {
            table::write_one(questions[0], &region.cells, &layout, task)
        }
    }

    fn open(&self, game: &G, table: &Table) -> Result<Box<dyn Reader<G>>> {
        let region = Region::new(game, table.label()).map_err(|cause| table.damaged(cause))?;
        Ok(Box::new(StoneReader::open(region, table)?))
    }
}
