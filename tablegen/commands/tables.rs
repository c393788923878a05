//! `tables`

use clap::Args;
use foregone_engine::{Result, Table, entry::Unfinished, table::Label};
use serde::Serialize;
use serde_json::json;

use crate::{context::Context, output};

/// List the tables on disk, and the work that stopped solves and searches have saved
#[derive(Args)]
#[command(
    after_help = "Examples:\n  foregone tables --dir results\n  foregone tables --unfinished --json"
)]
pub struct Tables {
    /// List only the saved work; with --json, it is otherwise left out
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
        for Unfinished {
            label, path, bytes, ..
        } in context.folder.unfinished()?
        {
            let path = path.display().to_string();
            if context.shared.json {
                let mut object = json!(label);
                (object["path"], object["bytes"]) = (path.into(), bytes.into());
                output::json(&object)?;
            } else {
                rows.push([label.to_string(), output::size(bytes as f64), path]);
            }
        }
        match (rows.len(), self.unfinished) {
            (2.., alone) => output::line(format_args!(
                "{}{}",
                if alone { "" } else { "\n" },
                output::columns(&rows, "")
            )),
            (_, true) if !context.shared.json => output::line(format_args!(
                "no unfinished work in {}",
                context.folder.path().display()
            )),
            _ => Ok(()),
        }
    }

    fn list_tables(context: &Context) -> Result<u8> {
        let (mut rows, mut code) = (vec![["table", "size", "file"].map(String::from)], None);
        for (path, _) in context.folder.files()? {
            match Table::open(&path) {
                Ok(table) if context.shared.json => output::json(&Description::of(&table))?,
                Ok(table) => rows.push([
                    table.label().to_string(),
                    output::size(table.bytes() as f64),
                    path.display().to_string(),
                ]),
                Err(error) => {
                    code = code.or(Some(error.code()));
                    output::error(crate::wording::error(&error));
                    if context.shared.json {
                        output::json(
                            &json!({"path": path.display().to_string(), "code": error.code(), "error": crate::wording::error(&error)}),
                        )?;
                    }
                }
            }
        }
        if rows.len() > 1 {
            output::line(output::columns(&rows, ""))?;
        } else if !context.shared.json {
            output::line(format_args!(
                "no tables in {}",
                context.folder.path().display()
            ))?;
        }
        Ok(code.unwrap_or(0))
    }
}
