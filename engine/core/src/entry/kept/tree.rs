//! The positions of an opening book, ply by ply.

use std::collections::HashSet;

use crate::{
    entry::{
        any_game::AnyGame,
        dynamic::{DynRules, Position, PositionRef},
        known,
    },
    job::Job,
    rules::{Advice, Error, Label, Result, text},
};

/// A position's key is held in up to this many places at once, each with this many bytes more.
const KEY_COPIES: u64 = 3;
const KEY_OVERHEAD_BYTES: u64 = 72;

/// Every position up to some number of plies from a root, with twins merged.
pub struct Tree {
    /// The keys of the positions that are first reached at each ply, in the order of the moves.
    pub levels: Vec<Vec<String>>,
    /// The memory that a solve needs for them.
    pub bytes: u64,
}

/// The position from which the book with this label starts.
pub fn root(game: &AnyGame, label: &Label) -> Result<Position> {
    match &label.from {
        Some(from) => game.rules().read(from),
        None => game.rules().start().ok_or_else(|| {
            let cause = format!("{} has no start position for a book", game.name());
            Error::Input(cause).advised(Advice::give("from", &["POSITION"]))
        }),
    }
}

/// The memory that a solve needs for a position with this key.
pub fn bytes_of(key: &str) -> u64 {
    KEY_COPIES * (key.len() as u64 + KEY_OVERHEAD_BYTES)
}

/// The most memory for a book's positions. The rest is for the search.
pub fn most_bytes(job: &Job) -> u64 {
    job.usable_memory() / 2
}

fn require_uncrowded(rules: &dyn DynRules, at: PositionRef) -> Result<()> {
    if rules.is_crowded(at) && rules.end(at).is_none() {
        return Err(Error::Refused(format!(
            "a book holds every move, and {} has too many to list",
            text::quote(&rules.show(at))
        )));
    }
    Ok(())
}

impl Tree {
    pub fn grow(game: &AnyGame, label: &Label, job: &Job) -> Result<Tree> {
        let rules = game.rules();
        let root = known::key(rules, root(game, label)?.as_ref());
        let mut seen = HashSet::from([root.clone()]);
        let mut bytes = bytes_of(&root);
        let mut levels = vec![vec![root]];
        for ply in 1..=label.plies.unwrap_or(0) {
            let status = format!("listing the positions after {ply} plies");
            job.progress().advance(status, 0.0);
            let mut level = Vec::new();
            for key in levels.last().into_iter().flatten() {
                job.check_stopped()?;
                let position = known::position_of(rules, key)?;
                let at = position.as_ref();
                require_uncrowded(rules, at)?;
                let moves = rules.legal_moves(at);
                for index in 0..moves.len() {
                    let next = known::key(rules, rules.play(at, &moves, index).next.as_ref());
                    if seen.insert(next.clone()) {
                        bytes += bytes_of(&next);
                        level.push(next);
                    }
                    if bytes > most_bytes(job) {
                        return Err(job.out_of_memory(&format!("a book of {ply} plies")));
                    }
                }
            }
            if level.is_empty() {
                break;
            }
            levels.push(level);
        }
        Ok(Tree { levels, bytes })
    }

    pub fn count(&self) -> usize {
        self.levels.iter().map(Vec::len).sum()
    }
}
