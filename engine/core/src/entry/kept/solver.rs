//! The two methods that every game has through its search: `book`, and `proofs`, which only reads.

use std::sync::Arc;

use super::{
    file,
    leaves::BookSearch,
    reader::KeptReader,
    tree::{self, Tree},
};
use crate::{
    entry::{
        any_game::AnyGame,
        dynamic::{DynReader, DynSolver},
        known,
    },
    job::{Job, Plan, Setting, Task},
    rules::{Advice, Error, Label, Result},
    table::Table,
};

/// The section of a book that says how deep it goes, so that its digest covers that.
pub const PLIES: &str = "plies";
/// Nothing tells how long a search will take, so a plan allows this for each position.
const GUESSED_SECONDS: f64 = 0.01;
/// A plan follows a line of play for at most so many plies.
const MOST_PLANNED_PLIES: u32 = 100;

/// The solvers of a game's books and of its kept proofs.
pub fn solvers(game: &AnyGame) -> Vec<Arc<dyn DynSolver>> {
    let solver = |method| -> Arc<dyn DynSolver> {
        let game = game.clone();
        Arc::new(BySearch { game, method })
    };
    vec![solver(Label::BOOK), solver(Label::PROOFS)]
}

struct BySearch {
    game: AnyGame,
    method: &'static str,
}

impl BySearch {
    fn require_book(&self) -> Result<()> {
        if self.method == Label::BOOK {
            return Ok(());
        }
        let cause = "a table of kept proofs is added to by searches, and is not solved";
        Err(Error::Input(cause.into()).advised(Advice::Search))
    }
}

impl DynSolver for BySearch {
    fn method(&self) -> &'static str {
        self.method
    }

    fn offers(&self, label: &Label) -> bool {
        let is_book = self.method == Label::BOOK;
        label.pieces.is_none()
            && label.plies.is_some() == is_book
            && (is_book || label.from.is_none())
    }

    fn splits(&self) -> bool {
        self.method == Label::BOOK
    }

    fn settings(&self, _: &Label) -> Vec<Setting> {
        self.game.parts().prover.settings()
    }

    /// It counts positions as if all had as many moves as those of one line, and none met again.
    fn plan(&self, label: &Label, job: &Job) -> Result<Plan> {
        self.require_book()?;
        let rules = self.game.rules();
        let mut at = tree::root(&self.game, label)?;
        let key = known::key(rules, at.as_ref());
        let mut level = 1.0;
        let mut positions = 1.0;
        for _ in 0..label.plies.unwrap_or(0).min(MOST_PLANNED_PLIES) {
            let moves = rules.legal_moves(at.as_ref());
            if moves.is_empty() {
                break;
            }
            level *= moves.len() as f64;
            positions += level;
            at = rules.play(at.as_ref(), &moves, 0).next;
        }
        let bytes_each = tree::bytes_of(&key) as f64;
        let positions = f64::min(positions, tree::most_bytes(job) as f64 / bytes_each);
        Ok(Plan {
            memory: job.memory() as f64,
            least_memory: job.overhead() as f64 + 2.0 * positions * bytes_each,
            disk: positions * key.len() as f64,
            seconds: positions * GUESSED_SECONDS / job.threads() as f64,
            rough: true,
        })
    }

    /// Searches the last ply, and works back from there. Every rank holds all the values.
    fn solve(&self, task: &Task) -> Result<()> {
        self.require_book()?;
        let job = task.job();
        let listing = job.progress().phase("list");
        let tree = Tree::grow(&self.game, task.label(), job)?;
        drop(listing);
        let values = BookSearch::open(&self.game, task, &tree)?.solve(&tree)?;
        if job.rank() > 0 {
            return Ok(());
        }
        let _phase = job.progress().phase("write");
        task.write_table(file::ENCODING, |writer| {
            writer.json(PLIES, &task.label().plies)?;
            file::write(writer, &mut values.into_iter().map(Ok))
        })
    }

    fn serves(&self, name: &str) -> bool {
        name == self.game.name()
    }

    fn open(&self, table: &Table) -> Result<Arc<dyn DynReader>> {
        let reader = KeptReader::open(&self.game, table)?;
        if self.method == Label::BOOK && table.json::<Option<u32>>(PLIES)? != table.label().plies {
            return Err(table.damaged("it is not as deep as its label says"));
        }
        Ok(Arc::new(reader))
    }
}
