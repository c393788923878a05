//! The sweep's tables of bridge in several suits. Keys do not depend on the game's size, so a table
//! of one size also answers for the deals that it holds in any other: a search of ten cards a hand
//! can end in a table of eight.

use foregone_core::{
    job::{Job, Plan, Setting, Task},
    kit::misere_suffix,
    methods::{Audit, Reader, Solver, sweep::Sweep},
    rules::{Label, Notation, Result, Value},
    table::Table,
};

use super::rules::Suits;
use crate::rules::Position;

/// A key takes this many times as long to sweep as a key of Pawns, on which the sweep's time
/// estimates are based.
const SLOWNESS: f64 = 30.0;

/// Retrograde analysis, with tables that serve every size of the game.
pub struct Tables;

/// The game with this name, if it has the same rules.
fn game_named(game: &Suits, name: &str) -> Option<Suits> {
    let misere = game.bridge.misere;
    let (cards, suits) = name
        .strip_prefix("bridge:")?
        .strip_suffix(misere_suffix(misere))?
        .split_once(':')?;
    Suits::new(cards.parse().ok()?, suits.parse().ok()?, misere).ok()
}

impl Solver<Suits> for Tables {
    fn method(&self) -> &'static str {
        Solver::<Suits>::method(&Sweep)
    }

    fn offers(&self, game: &Suits, label: &Label) -> bool {
        Sweep.offers(game, label)
    }

    fn splits(&self, game: &Suits) -> bool {
        Sweep.splits(game)
    }

    fn settings(&self, game: &Suits, label: &Label) -> Vec<Setting> {
        Sweep.settings(game, label)
    }

    fn plan(&self, game: &Suits, label: &Label, job: &Job) -> Result<Plan> {
        Sweep.plan(game, label, job).map(|plan| Plan {
            seconds: plan.seconds * SLOWNESS,
            ..plan
        })
    }

    fn solve(&self, game: &Suits, task: &Task) -> Result<()> {
        Sweep.solve(game, task)
    }

    fn serves(&self, game: &Suits, name: &str) -> bool {
        game_named(game, name).is_some()
    }

    fn open(&self, game: &Suits, table: &Table) -> Result<Box<dyn Reader<Suits>>> {
        match game_named(game, &table.label().game)
            .filter(|table_game| table_game.name() != game.name())
        {
            Some(table_game) => Ok(Box::new(OtherSize {
                reader: Sweep.open(&table_game, table)?,
                table_game,
            })),
            None => Sweep.open(game, table),
        }
    }
}

/// The reader of a table of another size, which gives values but no statistics or listing.
struct OtherSize {
    reader: Box<dyn Reader<Suits>>,
    table_game: Suits,
}

impl Reader<Suits> for OtherSize {
    fn value(&self, at: &Position) -> Result<Option<Value>> {
        if at.tricks_left() > self.table_game.bridge.cards {
            Ok(None)
        } else {
            self.reader.value(at)
        }
    }

    fn check(&self) -> Result<()> {
        self.reader.check()
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        self.reader.audit(job)
    }
}
