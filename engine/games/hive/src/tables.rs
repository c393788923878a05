//! Plans, builds and opens the tables of games with few pieces.

use foregone_core::{
    job::{Job, OVERHEAD_BYTES, Plan, Setting, Task},
    methods::{
        Reader, Solver,
        sweep::{Keyed, Sweep},
    },
    rules::{Error, Label, Notation, Result},
    table::Table,
};

use super::{pieces::Bug, repetition::RepetitionAwareReader, rules::Hive};

/// Hive's solver: the sweep, with Hive's own costs and a repetition-aware reader.
pub struct Tables;

impl Solver<Hive> for Tables {
    fn method(&self) -> &'static str {
        Solver::<Hive>::method(&Sweep)
    }

    fn offers(&self, game: &Hive, label: &Label) -> bool {
        Sweep.offers(game, label)
    }

    fn settings(&self, game: &Hive, label: &Label) -> Vec<Setting> {
        Sweep.settings(game, label)
    }

    fn plan(&self, game: &Hive, _: &Label, job: &Job) -> Result<Plan> {
        let too_many = || {
            Error::Refused(format!(
                "a table has at most five pieces a side, and {} has more",
                game.name()
            ))
        };
        let (set, keys) = game.reduced.zip(game.estimate(None)).ok_or_else(too_many)?;
        // Most of the time goes on the keys of moves, and most moves are an ant's.
        let ants = (set & (Bug::Ant.pieces() | Bug::Mosquito.pieces())).len() as f64 / 2.0;
        let seconds = 0.02 + keys * (3e-6 + 1.5e-6 * ants) / (job.threads() as f64).powf(0.9);
        let least_memory = 2.0 * OVERHEAD_BYTES as f64 + 36.0 * keys;
        let memory = OVERHEAD_BYTES as f64 + 20.0 * keys;
        Ok(Plan {
            memory,
            least_memory,
            disk: 4e3 + 0.8 * keys / (1.0 + ants),
            seconds,
            rough: false,
        })
    }

    fn solve(&self, game: &Hive, task: &Task) -> Result<()> {
        Sweep.solve(game, task)
    }

    /// Tables ignore history, so one serves the game with the draw by repetition and without it.
    fn serves(&self, game: &Hive, name: &str) -> bool {
        let name_with = |repetition| {
            Hive {
                repetition,
                ..*game
            }
            .name()
        };
        name == name_with(true) || name == name_with(false)
    }

    fn open(&self, game: &Hive, table: &Table) -> Result<Box<dyn Reader<Hive>>> {
        let inner = Sweep.open(game, table)?;
        Ok(Box::new(RepetitionAwareReader::new(game, inner, table)))
    }
}
