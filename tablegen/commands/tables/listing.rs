//! Prints the lists of tables and of saved work.

use std::time::SystemTime;

use foregone_engine::{Result, Table, entry::Unfinished};
use serde::Serialize;
use serde_json::json;

use super::{Description, selection::Stored};
use crate::{
    context::Context,
    output::{self, Failure, Subject},
};

#[derive(Serialize)]
struct Printed {
    #[serde(flatten)]
    table: Description,
    modified: Option<String>,
}

/// Returns the exit code, which is that of the first table that cannot be opened.
pub fn print(
    context: &Context,
    chosen: &[&Stored],
    only_work: bool,
    names: &[String],
) -> Result<u8> {
    let (work, tables): (Vec<_>, Vec<_>) = chosen.iter().partition(|stored| stored.is_work);
    let json = context.shared.json;
    let mut place = format!("in {}", context.folder.path().display());
    if !names.is_empty() {
        place = format!("of {} {place}", names.join(" or "));
    }
    let mut code = 0;
    if !only_work {
        code = print_tables(context, &tables, &place)?;
    }
    if only_work || !json {
        let has_work = print_work(context, &work, only_work)?;
        if !has_work && only_work && !json {
            output::line(format!("no unfinished work {place}"))?;
        }
    }
    Ok(code)
}

fn print_tables(context: &Context, tables: &[&Stored], place: &str) -> Result<u8> {
    let json = context.shared.json;
    let mut rows = vec![["table", "size", "built (UTC)", "file"].map(String::from)];
    let mut bytes = 0;
    let mut code = None;
    for stored in tables {
        let path = stored.path.display().to_string();
        let modified = stored.path.metadata().and_then(|file| file.modified()).ok();
        match Table::open(&stored.path) {
            Ok(table) if json => output::json(&Printed {
                table: Description::of(&table),
                modified: timestamp(modified),
            })?,
            Ok(table) => {
                bytes += table.bytes();
                let size = output::size(table.bytes() as f64);
                rows.push([table.label().to_string(), size, date(modified), path]);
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
        output::line(with_total(&rows, "table", bytes))?;
    } else if !json {
        output::line(format!("no tables {place}"))?;
    }
    Ok(code.unwrap_or(0))
}

/// Returns whether there is any.
fn print_work(context: &Context, folders: &[&Stored], is_alone: bool) -> Result<bool> {
    let heading = ["unfinished", "size", "saved (UTC)", "done", "folder"];
    let mut rows = vec![heading.map(String::from)];
    let mut bytes = 0;
    for stored in folders {
        let Some(work) = Unfinished::at(stored.path.clone()) else {
            continue;
        };
        let path = work.path.display().to_string();
        let is_running = context.folder.is_being_written(&work.path);
        if context.shared.json {
            let mut object = json!(work.label);
            object["path"] = path.into();
            object["bytes"] = work.bytes.into();
            object["modified"] = timestamp(work.modified).into();
            object["done"] = work.done.into();
            object["running"] = is_running.into();
            output::json(&object)?;
            continue;
        }
        let mut done = work.done.map_or("-".into(), output::percent);
        if is_running {
            done += ", running";
        }
        bytes += work.bytes;
        let size = output::size(work.bytes as f64);
        rows.push([
            work.label.to_string(),
            size,
            date(work.modified),
            done,
            path,
        ]);
    }
    if rows.len() > 1 {
        // A blank line separates this list from that of the tables.
        let gap = if is_alone { "" } else { "\n" };
        output::line(format!(
            "{gap}{}",
            with_total(&rows, "unfinished job", bytes)
        ))?;
    }
    Ok(rows.len() > 1)
}

fn with_total<const N: usize>(rows: &[[String; N]], noun: &str, bytes: u64) -> String {
    let count = output::count(rows.len() - 1, noun);
    let size = output::size(bytes as f64);
    format!("{}\ntotal: {count}, {size}", output::columns(rows, ""))
}

/// RFC 3339. A file's time may be anything, and the format has only the years 1970 to 9999.
fn timestamp(time: Option<SystemTime>) -> Option<String> {
    const END_OF_9999: u64 = 253_402_300_800;
    let time = time?;
    let seconds = time.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs();
    (seconds < END_OF_9999).then(|| humantime::format_rfc3339_seconds(time).to_string())
}

/// The day and the minute.
fn date(time: Option<SystemTime>) -> String {
    timestamp(time).map_or("-".into(), |stamp| stamp[..16].replace('T', " "))
}
