//! `tables --remove` and `tables --prune`.

use std::{cmp::Reverse, path::Path};

use foregone_engine::{AnyGame, Error, Job, Result, Table, methods::BigUint, rules::Label};
use serde::Serialize;

use super::selection::Stored;
use crate::{
    context::Context,
    output::{self, Failure, Subject},
    wording,
};

#[derive(Serialize)]
struct Printed<'a> {
    #[serde(flatten)]
    label: Option<&'a Label>,
    path: String,
    bytes: u64,
    /// It is false in a dry run.
    removed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    replaced_by: Option<String>,
}

pub struct Remover<'a> {
    context: &'a Context,
    is_dry_run: bool,
    count: usize,
    bytes: u64,
    code: Option<u8>,
}

/// A table that pruning may keep or remove.
struct Candidate<'a> {
    stored: &'a Stored,
    label: &'a Label,
    game: AnyGame,
    /// The number of positions, unless they are infinitely many.
    covered: Option<BigUint>,
}

impl<'a> Candidate<'a> {
    /// It is `None` for a table that this program cannot read, or that counts no positions.
    fn of(context: &Context, stored: &'a Stored) -> Option<Candidate<'a>> {
        let label = stored.label.as_ref().filter(|_| !stored.is_work)?;
        let game = context.catalog.open(&label.game).ok()?;
        let table = Table::open(&stored.path).ok()?;
        table.check_name().ok()?;
        let covered = game.book(vec![table]).ok()?.covered().ok()?;
        Some(Candidate {
            stored,
            label,
            game,
            covered,
        })
    }

    /// A table is compared with those that come before it in this order. Of two that could replace
    /// each other, the one that `solve` builds by default comes first.
    fn rank(&self) -> impl Ord + use<> {
        let methods = self.game.methods();
        (
            !self.label.distance,
            self.covered.clone().map(Reverse),
            !self.label.is_complete(),
            methods.iter().position(|&name| name == self.label.method),
            Reverse(self.label.pieces),
        )
    }
}

impl<'a> Remover<'a> {
    pub fn new(context: &'a Context, is_dry_run: bool) -> Remover<'a> {
        Remover {
            context,
            is_dry_run,
            count: 0,
            bytes: 0,
            code: None,
        }
    }

    /// Returns the exit code, which is that of the first failure.
    pub fn remove_all(mut self, chosen: &[&Stored]) -> Result<u8> {
        for stored in chosen {
            match self.remove(stored) {
                Ok(()) => self.print(stored, None)?,
                Err(error) => self.print_failure(stored, &error)?,
            }
        }
        self.finish("nothing was removed")
    }

    /// Removes those of `chosen` that any table which stays makes redundant.
    pub fn prune(mut self, all: &[Stored], chosen: &[&Stored]) -> Result<u8> {
        let context = self.context;
        let candidates = all
            .iter()
            .filter_map(|stored| Candidate::of(context, stored));
        let mut candidates: Vec<_> = candidates.collect();
        candidates.sort_by_cached_key(Candidate::rank);
        let mut kept: Vec<Candidate> = Vec::new();
        for candidate in candidates {
            let stored = candidate.stored;
            let is_chosen = chosen.iter().any(|other| other.path == stored.path);
            if !is_chosen || !self.prune_one(&candidate, &kept)? {
                kept.push(candidate);
            }
        }
        self.finish("no table was removed")
    }

    /// Returns whether it was removed.
    fn prune_one(&mut self, candidate: &Candidate, kept: &[Candidate]) -> Result<bool> {
        let stored = candidate.stored;
        let rivals: Vec<_> = kept
            .iter()
            .filter(|other| candidate.game.reads(other.label))
            .collect();
        if rivals.is_empty() {
            return Ok(false);
        }
        let find = |job: &Job| find_replacement(candidate, &rivals, job);
        // The replacement is open until the other is gone, so nobody removes it meanwhile.
        let removed = match self.context.monitored(&candidate.label.game, find) {
            Ok(None) => return Ok(false),
            Ok(Some(replacement)) => self.remove(stored).map(|()| replacement),
            Err(error) => Err(error),
        };
        match &removed {
            Ok(replacement) => self.print(stored, Some(replacement))?,
            Err(error) => match error.root() {
                Error::Stopped(_) => return Err(error.clone()),
                Error::Refused(_) => self.context.note(&wording::error(error)),
                _ => self.print_failure(stored, error)?,
            },
        }
        Ok(removed.is_ok())
    }

    fn remove(&self, stored: &Stored) -> Result<()> {
        if self.is_dry_run {
            self.context.folder.check_removable(&stored.path)
        } else {
            self.context.folder.remove(&stored.path)
        }
    }

    fn verb(&self) -> &'static str {
        if self.is_dry_run {
            "would remove"
        } else {
            "removed"
        }
    }

    fn print(&mut self, stored: &Stored, replacement: Option<&Table>) -> Result<()> {
        self.count += 1;
        self.bytes += stored.bytes;
        let shown = |path: &Path| path.display().to_string();
        if self.context.shared.json {
            return output::json(&Printed {
                label: stored.label.as_ref(),
                path: shown(&stored.path),
                bytes: stored.bytes,
                removed: !self.is_dry_run,
                replaced_by: replacement.map(|table| shown(table.path())),
            });
        }
        let size = output::size(stored.bytes as f64);
        let mut line = format!("{} {} ({size})", self.verb(), shown(&stored.path));
        if let Some(table) = replacement {
            line += &format!(", which {} replaces", table.label());
        }
        output::line(line)
    }

    fn print_failure(&mut self, stored: &Stored, error: &Error) -> Result<()> {
        self.code.get_or_insert(error.code());
        let path = stored.path.display().to_string();
        Failure::of(error)
            .about(Subject::File { path })
            .print(self.context.shared.json)
    }

    fn finish(self, if_none: &str) -> Result<u8> {
        if !self.context.shared.json {
            let size = output::size(self.bytes as f64);
            output::line(match self.count {
                0 => if_none.into(),
                count => format!("total: {} {count}, {size}", self.verb()),
            })?;
        }
        Ok(self.code.unwrap_or(0))
    }
}

fn find_replacement(
    candidate: &Candidate,
    rivals: &[&Candidate],
    job: &Job,
) -> Result<Option<Table>> {
    let table = Table::open(&candidate.stored.path)?;
    for rival in rivals {
        let other = Table::open_for(&rival.stored.path, candidate.label)?;
        if candidate.game.is_redundant(&table, &other, job)? {
            return Ok(Some(other));
        }
    }
    Ok(None)
}
