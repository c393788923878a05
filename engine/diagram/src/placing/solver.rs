//! The solver for every game of placing stones.

use foregone_core::{
    job::{Job, Plan, Setting, Task},
    methods::{Reader, Solver},
    rules::{Label, Result},
    table::Table,
};

use super::{
    arrangement::{self, Arrangement},
    game::{Question, StoneGame},
    gravity,
    reader::StoneReader,
    region::Region,
    rules::Placing,
    steps,
    table::Draft,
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

    fn settings(&self, game: &G, label: &Label) -> Vec<Setting> {
        let region = Region::new(game, label);
        let mut settings = region.map_or(Vec::new(), |region| arrangement::settings(&region));
        settings.extend(crate::settings());
        settings
    }

    fn plan(&self, game: &G, label: &Label, job: &Job) -> Result<Plan> {
        let region = Region::new(game, label)?;
        let arrangement = Arrangement::new(&region, job.settings())?;
        let estimate = G::estimate(&region).with_mirror(arrangement.mirror.is_some());
        let question = &Question::to_solve(&region)[0];
        let shape = match arrangement.apply(&region).columns() {
            Some(columns) => gravity::shape(question, &columns),
            None => steps::shape(question, &arrangement),
        };
        let plan = shape.plan(3, estimate.kept_nodes, estimate.seconds, job)?;
        let rough = estimate.rough
            || label.from.is_some()
            || label.contents.is_some()
            || arrangement.cells != G::cell_order(&region);
        Ok(Plan { rough, ..plan })
    }

    fn solve(&self, game: &G, task: &Task) -> Result<()> {
        let region = Region::new(game, task.label())?;
        let mut arrangement = Arrangement::new(&region, task.job().settings())?;
        arrangement.follow(&region, task)?;
        let ordered = arrangement.apply(&region);
        let questions = Question::to_solve(&ordered);
        let questions: Vec<&dyn Placing> = questions.iter().map(|question| question as _).collect();
        let draft = Draft {
            arrangement: &arrangement,
            layout: arrangement.layout(&region),
            settings: arrangement.differences(&region),
            task,
        };
        if Question::<G>::IS_LISTED {
            draft.write_list(&questions)
        } else {
            draft.write_one(questions[0])
        }
    }

    fn open(&self, game: &G, table: &Table) -> Result<Box<dyn Reader<G>>> {
        let region = Region::new(game, table.label()).map_err(|cause| table.damaged(cause))?;
        Ok(Box::new(StoneReader::open(region, table)?))
    }
}
