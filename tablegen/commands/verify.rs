//! `verify`

use std::path::{Path, PathBuf};

use clap::Args;
use foregone_engine::{Error, Result, Table, methods::Audit, rules::text::grouped};
use serde::Serialize;
use serde_json::json;

use super::tables::Description;
use crate::{context::Context, librarian::Choice, output, published};

/// Check tables for damage, and print each one's SHA-256
#[derive(Args)]
#[command(after_help = "Examples:\n  foregone verify\n  foregone verify hex:6 --deep")]
pub struct Verify {
    /// Check only this game's tables
    game: Option<String>,
    /// Also check the values against the rules
    #[arg(long)]
    deep: bool,
    #[command(flatten)]
    choice: Choice,
}

#[derive(Serialize)]
struct Printed {
    #[serde(flatten)]
    table: Description,
    ok: bool,
    /// Whether the SHA-256 is the published one, if there is one.
    published: Option<bool>,
    #[serde(flatten)]
    audit: Option<Audit>,
}

impl Verify {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let (paths, mut code) = (self.paths(context)?, None);
        if paths.is_empty() {
            context.note(&format!("no tables in {}", context.folder.path().display()));
        }
        for path in paths {
            match self.check(context, &path) {
                Ok(()) => {}
                Err(error @ Error::Stopped(_)) => return Err(error),
                Err(error) => {
                    code = code.or(Some(error.code()));
                    output::error(&error);
                    if context.shared.json {
                        output::json(
                            &json!({"path": path.display().to_string(), "ok": false, "code": error.code(), "error": error.to_string()}),
                        )?;
                    }
                }
            }
        }
        Ok(code.unwrap_or(0))
    }

    /// The game's own tables, or else those that serve it.
    fn paths(&self, context: &Context) -> Result<Vec<PathBuf>> {
        let (scope, mut files) = (&self.choice.scope, context.folder.files()?);
        let game = self.game.as_ref().map(|name| context.catalog.open_for(name, scope.from.as_deref())).transpose()?;
        match (&self.choice.table, game) {
            (Some(path), _) => return Ok(vec![path.clone()]),
            (_, None) if scope.is_given() => return Err(Error::Input("name the game whose table is meant".into())),
            (_, None) => {}
            (_, Some(game)) => {
                let label = game.label(&scope.options())?;
                let own = files.iter().any(|(_, held)| held.as_ref().is_some_and(|held| held.game == game.name()));
                files.retain(|(path, held)| match held {
                    _ if scope.is_given() => *path == context.folder.path_of(&label),
                    Some(held) if own => held.game == game.name(),
                    held => held.as_ref().is_some_and(|held| game.reads(held)),
                });
                if files.is_empty() {
                    return Err(Error::NotCovered(format!(
                        "there is no such table; build one with: foregone solve {}",
                        label.arguments()
                    )));
                }
            }
        }
        Ok(files.into_iter().map(|(path, _)| path).collect())
    }

    fn check(&self, context: &Context, path: &Path) -> Result<()> {
        let mut table = Table::open(path)?;
        // A game's file may have been moved or edited since. Its table is no less whole for that.
        let is_from_file = table.label().contents.is_some();
        if let Some(name) = self.game.as_ref().filter(|_| is_from_file) {
            table = Table::open_for(path, &context.catalog.open(name)?.label(&Default::default())?)?;
        }
        let label = table.label();
        let book = context.catalog.open(&label.game).and_then(|game| game.book(vec![table.clone()]));
        let audit = context.watched(&label.game, |job| match book {
            Ok(book) if self.deep => book.audit(job).map(Some),
            Ok(book) => book.check(job).map(|()| None),
            Err(_) if is_from_file => {
                let note = format!("{}: the file is gone or has changed, so only checksums are checked", label.game);
                job.watch().note(note.clone());
                table.verify().map(|()| self.deep.then(|| Audit::sampled(0, note)))
            }
            Err(cause) => {
                Err(Error::Failed(format!("{} is not a table that this program reads: {cause}", path.display())))
            }
        })?;
        let published = published::matches(&table);
        if context.shared.json {
            return output::json(&Printed { table: Description::of(&table), ok: true, published, audit });
        }
        let standing = match published {
            Some(true) => "matches the published result",
            Some(false) => "DIFFERS from the published result",
            None => "none is published for this table",
        };
        let mut lines = vec![format!(
            "{}: ok\n  {}\n  SHA-256 {} ({standing})",
            output::describe(label),
            path.display(),
            table.sha256()
        )];
        lines.extend(audit.map(|audit| match audit.sampled {
            Some(sampled) => {
                format!("  values: not exhaustive, {} positions sampled; {}", grouped(sampled), audit.checked)
            }
            None => format!("  values: exhaustive; {}", audit.checked),
        }));
        output::line(lines.join("\n"))
    }
}
