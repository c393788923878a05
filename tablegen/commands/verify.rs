//! `verify`

use std::path::{Path, PathBuf};

use clap::Args;
use foregone_engine::{
    AnyGame, Error, Result, Table, methods::Audit, rules::text::grouped, table::Label,
};
use serde::Serialize;
use serde_json::json;

use super::{choice::Choice, tables::Description};
use crate::{context::Context, output, published};

/// Check tables for damage, and print the digest of each one's contents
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
        let open = |name: &String| {
            context
                .catalog
                .open_for(name, self.choice.scope.from.as_deref())
        };
        let game = self.game.as_ref().map(open).transpose()?;
        let paths = self.paths(context, game.as_ref())?;
        let mut code = None;
        for path in paths {
            match self.check(context, game.as_ref(), &path) {
                Ok(()) => {}
                Err(error @ Error::Stopped(_)) => return Err(error),
                Err(error) => {
                    code = code.or(Some(error.code()));
                    output::error(crate::wording::error(&error));
                    if context.shared.json {
                        output::json(
                            &json!({"path": path.display().to_string(), "ok": false, "code": error.code(), "error": crate::wording::error(&error)}),
                        )?;
                    }
                }
            }
        }
        Ok(code.unwrap_or(0))
    }

    /// The game's own tables, or else those that serve it. A file counts if its name or its label says so.
    fn paths(&self, context: &Context, game: Option<&AnyGame>) -> Result<Vec<PathBuf>> {
        if let Some(path) = &self.choice.table {
            return Ok(vec![path.clone()]);
        }
        let scope = &self.choice.scope;
        let folder = context.folder.path();
        let files = context.folder.files()?;
        let Some(game) = game else {
            if scope.is_given() {
                return Err(Error::Input("name the game whose table is meant".into()));
            } else if !folder.exists() {
                return Err(Error::Input(format!(
                    "there is no folder {}",
                    folder.display()
                )));
            } else if files.is_empty() {
                return Err(crate::wording::advised(
                    Error::not_covered("any game".into()),
                    format!("there are no tables in {}", folder.display()),
                ));
            }
            return Ok(files.into_iter().map(|(path, _)| path).collect());
        };
        let label = game.label(&scope.options())?;
        let mut claims: Vec<(PathBuf, Label)> = Vec::new();
        for (path, named) in files {
            let held = Table::open_for(&path, &label)
                .ok()
                .map(|table| table.label().clone());
            claims.extend(
                named
                    .into_iter()
                    .chain(held)
                    .map(|claim| (path.clone(), claim)),
            );
        }
        claims.retain(|(_, claim)| game.reads(claim));
        let is_own = |claim: &Label| claim.game == game.name() || claim.contents.is_some();
        if scope.is_given() {
            claims
                .retain(|(path, claim)| *claim == label || *path == context.folder.path_of(&label));
        } else if claims.iter().any(|(_, claim)| is_own(claim)) {
            claims.retain(|(_, claim)| is_own(claim));
        }
        let mut paths: Vec<_> = claims.into_iter().map(|(path, _)| path).collect();
        paths.dedup();
        if paths.is_empty() {
            let command = format!("foregone solve {}", crate::wording::arguments(&label));
            return Err(crate::wording::advised(
                Error::not_covered(label.to_string()),
                format!("build one with: {command}"),
            ));
        }
        Ok(paths)
    }

    fn check(&self, context: &Context, game: Option<&AnyGame>, path: &Path) -> Result<()> {
        let table = match game {
            Some(game) => Table::open_for(path, &game.label(&Default::default())?)?,
            None => Table::open(path)?,
        };
        // A name that is no table's, such as a backup's, misleads nobody.
        let is_real = |named: &Label| {
            named.contents.is_some()
                || context
                    .catalog
                    .open(&named.game)
                    .is_ok_and(|game| game.reads(named))
        };
        if Label::of_path(path).is_some_and(|named| is_real(&named)) {
            table.check_name()?;
        }
        // A game's file may have been moved or edited since. Its table is no less whole for that.
        let is_from_file = table.label().contents.is_some();
        if let Some(game) = game {
            game.book(vec![table.clone()])?;
        }
        let label = table.label();
        let book = context
            .catalog
            .open(&label.game)
            .and_then(|game| game.book(vec![table.clone()]));
        let audit = context.watched(&label.game, |job| match book {
            Ok(book) if self.deep => book.audit(job).map(Some),
            Ok(book) => book.check(job).map(|()| None),
            Err(_) if is_from_file => {
                let note = format!(
                    "{}: the file is gone or has changed, so only checksums are checked",
                    label.game
                );
                job.progress().note(note.clone());
                table
                    .verify()
                    .map(|()| self.deep.then(|| Audit::sampled(0, note)))
            }
            Err(cause) => Err(Error::Failed(format!(
                "{} is not a table that this program reads: {cause}",
                path.display()
            ))),
        })?;
        let published = published::matches(&table);
        if context.shared.json {
            return output::json(&Printed {
                table: Description::of(&table),
                ok: true,
                published,
                audit,
            });
        }
        let standing = match published {
            Some(true) => "matches the published result",
            Some(false) => "DIFFERS from the published result",
            None => "none is published for this table",
        };
        let mut lines = vec![format!(
            "{}: ok\n  {}\n  SHA-256 of its uncompressed contents, not of the file: {} ({standing})",
            label.to_string(),
            path.display(),
            table.sha256()
        )];
        lines.extend(audit.map(|audit| match audit.sampled {
            Some(sampled) => {
                format!(
                    "  values: not exhaustive, {} positions sampled; {}",
                    grouped(sampled),
                    audit.checked
                )
            }
            None => format!("  values: exhaustive; {}", audit.checked),
        }));
        output::line(lines.join("\n"))
    }
}
