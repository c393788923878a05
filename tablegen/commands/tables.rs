//! `tables`: lists the tables and the saved work in the folder.

use clap::Args;
use foregone_engine::{Result, Table, rules::Label};
use serde::Serialize;
use serde_json::json;

use crate::{
    context::Context,
    output::{self, Failure, Subject},
};

/// List the tables on disk, and the work that stopped solves and searches have saved
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone tables --dir results
  foregone tables --unfinished --json")]
pub struct Tables {
    /// List only the saved work; without this option, --json lists only the tables
    #[arg(long)]
    unfinished: bool,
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
        let code = if self.unfinished {
            0
        } else {
            Tables::list_tables(context)?
        };
        if self.unfinished || !context.shared.json {
            self.list_work(context)?;
        }
        Ok(code)
    }

    fn list_work(&self, context: &Context) -> Result<()> {
        let mut rows = vec![["unfinished", "saved", "folder"].map(String::from)];
        for work in context.folder.unfinished()? {
            let path = work.path.display().to_string();
            if context.shared.json {
                let mut object = json!(work.label);
                object["path"] = path.into();
                object["bytes"] = work.bytes.into();
                output::json(&object)?;
            } else {
                rows.push([
                    work.label.to_string(),
                    output::size(work.bytes as f64),
                    path,
                ]);
            }
        }
        if rows.len() > 1 {
            // A blank line separates this list from that of the tables.
            let gap = if self.unfinished { "" } else { "\n" };
            output::line(format!("{gap}{}", output::columns(&rows, "")))?;
        } else if self.unfinished && !context.shared.json {
            let folder = context.folder.path().display();
            output::line(format!("no unfinished work in {folder}"))?;
        }
        Ok(())
    }

    /// Returns the exit code, which is that of the first file that cannot be opened.
    fn list_tables(context: &Context) -> Result<u8> {
        let json = context.shared.json;
        let mut rows = vec![["table", "size", "file"].map(String::from)];
        let mut code = None;
        for (path, _) in context.folder.files()? {
            let table = Table::open(&path);
            let path = path.display().to_string();
            match table {
                Ok(table) if json => output::json(&Description::of(&table))?,
                Ok(table) => {
                    let size = output::size(table.bytes() as f64);
                    rows.push([table.label().to_string(), size, path]);
                }
                Err(error) => {
                    code.get_or_insert(error.code());
                    Failure::of(&error)
                        .about(Subject::File { path })
                        .print(json)?;
                }
            }
        }
        if rows.len() > 1 {
            output::line(output::columns(&rows, ""))?;
        } else if !json {
            output::line(format!("no tables in {}", context.folder.path().display()))?;
        }
        Ok(code.unwrap_or(0))
    }
}
