//! `tables`: lists the tables and the saved work in the folder, and removes some.

mod listing;
mod removal;
mod selection;

use clap::{ArgGroup, Args};
use foregone_engine::{Result, Table, rules::Label};
use serde::Serialize;

use crate::{arguments::Scope, context::Context};
use removal::Remover;
use selection::Purpose;

/// List or remove tables, and the work that stopped jobs have saved
#[derive(Args)]
#[command(group(ArgGroup::new("deletion").args(["remove", "prune"])))]
#[command(after_help = "\
Examples:
  foregone tables --dir results
  foregone tables --unfinished --json
  foregone tables --remove pawns:1..12 hex:5
  foregone tables --remove hex:4 --method sweep
  foregone tables --prune --dry-run

Nothing that a running job writes or reads is removed.")]
pub struct Tables {
    /// Only these: a family such as hex, a game, a range of games, or a file in the folder
    #[arg(value_name = "NAME", required_if_eq("remove", "true"))]
    names: Vec<String>,
    /// Only the saved work; without this option, --json lists only the tables
    #[arg(long, conflicts_with = "prune")]
    unfinished: bool,
    /// Delete the tables and the saved work that are named
    #[arg(long)]
    remove: bool,
    /// Delete each table that another table makes redundant
    #[arg(long)]
    prune: bool,
    /// Say what would be deleted, and delete nothing
    #[arg(long, requires = "deletion")]
    dry_run: bool,
    #[command(flatten)]
    scope: Scope,
}

/// A table, as every command's JSON describes one.
#[derive(Serialize)]
pub struct Description {
    #[serde(flatten)]
    label: Label,
    path: String,
    bytes: u64,
    sha256: String,
}

impl Description {
    pub fn of(table: &Table) -> Description {
        let path = table.path().display().to_string();
        Description {
            label: table.label().clone(),
            path,
            bytes: table.bytes(),
            sha256: table.sha256().into(),
        }
    }
}

impl Tables {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let purpose = if self.remove {
            Purpose::Removing
        } else {
            Purpose::Looking
        };
        let mut all = selection::survey(&context.folder)?;
        if self.unfinished {
            all.retain(|stored| stored.is_work);
        }
        let chosen = selection::choose(context, &all, &self.names, &self.scope, purpose)?;
        if self.remove {
            Remover::new(context, self.dry_run).remove_all(&chosen)
        } else if self.prune {
            Remover::new(context, self.dry_run).prune(&all, &chosen)
        } else {
            listing::print(context, &chosen, self.unfinished, &self.names)
        }
    }
}
