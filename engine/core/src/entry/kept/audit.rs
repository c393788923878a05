//! Checks a book or a table of kept proofs against the rules.
//!
//! Every position is checked against its moves. A *leaf* is one whose value does not follow from the
//! moves that the table holds. A sample of the leaves is proved again, by a search that is given no
//! table and no hints.

use std::time::{Duration, Instant};

use rand::{SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};

use super::{file::Results, leaves::NoTables, tree::Tree};
use crate::{
    entry::{
        any_game::AnyGame,
        dynamic::{DynControls, PositionRef},
        known::{self, Recall},
    },
    job::Job,
    methods::Audit,
    rules::{Error, Result, Value, text},
};

/// The most leaves that are proved again, the time for each, and the time for all.
const MOST_LEAVES: usize = 1000;
const LEAF_TIME: Duration = Duration::from_secs(20);
const SAMPLE_TIME: Duration = Duration::from_secs(60);

pub fn audit(game: &AnyGame, results: &Results, job: &Job) -> Result<Audit> {
    let audit = KeptAudit { game, results, job };
    if results.table().label().plies.is_some() {
        audit.check_extent()?;
    }
    let mut leaves = audit.check_moves()?;
    let total = leaves.len();
    leaves.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
    leaves.truncate(MOST_LEAVES);
    let proved = audit.prove_again(&leaves)?;
    let checked = format!(
        "every position agrees with the moves that are held, and {} of the {} that rest on a \
         search were proved again",
        text::grouped(proved),
        text::grouped(total)
    );
    if proved == total {
        Ok(Audit::exhaustive(&checked))
    } else {
        Ok(Audit::sampled(proved as u64, checked))
    }
}

struct KeptAudit<'a> {
    game: &'a AnyGame,
    results: &'a Results,
    job: &'a Job,
}

impl KeptAudit<'_> {
    fn wrong(&self, key: &str, cause: &str) -> Error {
        let cause = format!("its value for {} {cause}", text::quote(key));
        self.results.table().damaged(cause)
    }

    /// Checks that a book holds the positions that its label says, and no others.
    fn check_extent(&self) -> Result<()> {
        let table = self.results.table();
        let tree = Tree::grow(self.game, table.label(), self.job)?;
        for key in tree.levels.iter().flatten() {
            if self.results.get(key)?.is_none() {
                return Err(self.wrong(key, "is missing"));
            }
        }
        if self.results.iter().count() != tree.count() {
            return Err(table.damaged("it holds positions past its last ply"));
        }
        Ok(())
    }

    /// Checks every position against its moves, and returns the leaves.
    fn check_moves(&self) -> Result<Vec<(String, Value)>> {
        let rules = self.game.rules();
        let distances = self.results.table().label().distance;
        let kept = |at: PositionRef| self.results.get(&known::key(rules, at));
        let recall = Recall {
            rules,
            prover: &*self.game.parts().prover,
            distances,
            known: &kept,
        };
        self.job.progress().advance("checking moves", 0.0);
        let mut leaves = Vec::new();
        for result in self.results.iter() {
            self.job.check_stopped()?;
            let (key, known) = result?;
            let position = known::position_of(rules, &key)?;
            let at = position.as_ref();
            if let Some(end) = rules.end(at) {
                if end.keeping(distances) != known.value {
                    return Err(self.wrong(&key, "is not that of the finished game"));
                }
                continue;
            }
            let mut follows = None;
            if let Some(mut moves) = recall.moves(at, None)? {
                follows = moves.value.replace(known.value);
                if moves.contradict() || follows.is_some_and(|value| value != known.value) {
                    return Err(self.wrong(&key, "is not that of its best move"));
                }
            }
            // Draws may rest on one another in a circle.
            if follows.is_none() || known.value.endless {
                leaves.push((key, known.value));
            }
        }
        Ok(leaves)
    }

    /// Searches leaves for as long as is allowed, and returns how many were proved.
    fn prove_again(&self, leaves: &[(String, Value)]) -> Result<usize> {
        let job = self.job;
        let mut proofs = self.game.open_search(job.usable_memory(), job)?;
        let end = Instant::now() + SAMPLE_TIME;
        let mut proved = 0;
        for (key, value) in leaves.iter().take_while(|_| Instant::now() < end) {
            let fraction = proved as f64 / leaves.len() as f64;
            job.progress().advance("proving a sample again", fraction);
            let position = known::position_of(self.game.rules(), key)?;
            let at = position.as_ref();
            proofs.prepare(at, &NoTables(job))?;
            let deadline = end.min(Instant::now() + LEAF_TIME);
            let stop = || Instant::now() >= deadline || job.check_stopped().is_err();
            let controls = DynControls::new(job.threads(), &stop);
            let found = job.parallel(|| proofs.values(&[at], &controls))?;
            job.check_stopped()?;
            let Some(&Some(found)) = found.first() else {
                continue;
            };
            let distances = value.plies.is_some() && proofs.abilities().distances;
            if found.keeping(distances) != value.keeping(distances) {
                return Err(self.wrong(key, "is not what a search finds"));
            }
            proved += 1;
        }
        Ok(proved)
    }
}
