//! `tables`

use clap::Args;
use foregone_engine::{Result, Table, table::Label};
use serde::Serialize;
use serde_json::json;

use crate::{context::Context, output};

/// List the tables on disk
#[derive(Args)]
#[command(after_help = "Example:\n  foregone tables --dir results")]
pub struct Tables {}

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
        Description { label: table.label().clone(), path, bytes: table.bytes(), sha256: table.sha256().into() }
    }
}

impl Tables {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let (mut rows, mut code) = (vec![["table", "size", "file"].map(String::from)], None);
        for (path, _) in context.folder.files()? {
            match Table::open(&path) {
                Ok(table) if context.shared.json => output::json(&Description::of(&table))?,
                Ok(table) => rows.push([
                    output::describe(table.label()),
                    output::size(table.bytes() as f64),
                    path.display().to_string(),
                ]),
                Err(error) => {
                    code = code.or(Some(error.code()));
                    output::error(&error);
                    if context.shared.json {
                        output::json(
                            &json!({"path": path.display().to_string(), "code": error.code(), "error": error.to_string()}),
                        )?;
                    }
                }
            }
        }
        if rows.len() > 1 {
            output::line(output::columns(&rows, ""))?;
        } else if !context.shared.json {
            output::line(format_args!("no tables in {}", context.folder.path().display()))?;
        }
        Ok(code.unwrap_or(0))
    }
}
