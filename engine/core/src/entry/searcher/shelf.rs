//! The shelf that a search is given: the tables of its book, and a folder to build more in if it may write.

use std::sync::Arc;

use crate::{
    entry::{Entry, Folder, Options, Oracle},
    job::Job,
    methods::{Solver, search::TableSource},
    rules::{Error, Notation, Result},
    table::Table,
};

pub struct Shelves<'a, G: Notation> {
    pub oracle: &'a Oracle<G>,
    pub folder: Option<&'a Folder>,
    pub job: &'a Job,
}

impl<G: Notation> TableSource<G> for Shelves<'_, G> {
    fn job(&self) -> &Job {
        self.job
    }

    fn tables(&self) -> Vec<Table> {
        self.oracle
            .volumes
            .iter()
            .map(|volume| volume.table.clone())
            .collect()
    }

    fn build(&self, solver: Arc<dyn Solver<G>>) -> Result<Option<Table>> {
        let (Some(folder), job) = (self.folder, self.job) else {
            return Ok(None);
        };
        let (game, prover) = (self.oracle.game.clone(), self.oracle.prover.clone());
        let game = Entry {
            game,
            solvers: vec![solver],
            prover,
            theory: None,
            kin: Default::default(),
        }
        .erase();
        let label = game.label(&Options::default())?;
        match folder.solve(&game, &label, job) {
            Ok(solution) => {
                if solution.built {
                    let path = solution.table.path().display();
                    job.progress().note(format!(
                        "{}: built {path}, which later searches will use too",
                        label.game
                    ));
                }
                Ok(Some(solution.table))
            }
            Err(stop @ Error::Stopped(_)) => Err(stop),
            // A full disk or a small budget makes the search slower, not wrong.
            Err(cause) => {
                job.progress().note(format!(
                    "{}: searching without its {}: {cause}",
                    label.game, label.method
                ));
                Ok(None)
            }
        }
    }
}
