//! `verify`: checks tables for damage, and their values against the rules.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use clap::Args;
use foregone_engine::{
    AnyGame, Book, Error, Job, Result, Table,
    methods::Audit,
    rules::{Label, text::grouped},
};
use serde::Serialize;

use super::{table_choice::TableChoice, tables::Description};
use crate::{
    context::Context,
    output::{self, Failure, Subject},
    published, wording,
};

/// Check tables for damage, or against the rules
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone verify
  foregone verify hex:6 --deep
  foregone verify pawns:3..4x2..6

It prints the SHA-256 of each table's contents, and says whether that is the published one.")]
pub struct Verify {
    /// Check only these games' tables; any number in a name may be a range
    #[arg(value_name = "GAME")]
    games: Vec<String>,
    /// Also check the values against the rules
    #[arg(long)]
    deep: bool,
    #[command(flatten)]
    choice: TableChoice,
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

/// A file, and a label that its name or its header gives it.
struct Claim {
    path: PathBuf,
    label: Label,
}

impl Verify {
    /// The exit code is that of the first failure.
    pub fn run(&self, context: &Context) -> Result<u8> {
        let mut games = Vec::new();
        for name in &self.games {
            for member in context.catalog.members(name)? {
                games.push(self.choice.game(context, Some(&member.name))?);
            }
        }
        if games.is_empty() {
            let paths = match &self.choice.table {
                Some(path) => vec![path.clone()],
                None => self.all_paths(context)?,
            };
            return Ok(self.verify_all(context, None, paths)?.unwrap_or(0));
        }
        let mut checked = HashSet::new();
        let mut code = None;
        for game in &games {
            let paths = match &self.choice.table {
                Some(path) => Ok(vec![path.clone()]),
                None => self.paths_of_game(context, game).map(|mut paths| {
                    // One table may serve many of the games.
                    paths.retain(|path| checked.insert(path.clone()));
                    paths
                }),
            };
            let failure = match paths {
                Ok(paths) => self.verify_all(context, Some(game), paths)?,
                Err(error) => {
                    let game = game.name().into();
                    let subject = Subject::CheckedGame { ok: false, game };
                    Failure::of(&error)
                        .about(subject)
                        .print(context.shared.json)?;
                    Some(error.code())
                }
            };
            code = code.or(failure);
        }
        Ok(code.unwrap_or(0))
    }

    /// Checks each file, and returns the exit code of the first that fails.
    fn verify_all(
        &self,
        context: &Context,
        game: Option<&AnyGame>,
        paths: Vec<PathBuf>,
    ) -> Result<Option<u8>> {
        let mut code = None;
        for path in paths {
            let Err(error) = self.verify(context, game, &path) else {
                continue;
            };
            if matches!(error.root(), Error::Stopped(_)) {
                return Err(error);
            }
            code.get_or_insert(error.code());
            let file = Subject::CheckedFile {
                ok: false,
                path: path.display().to_string(),
            };
            Failure::of(&error).about(file).print(context.shared.json)?;
        }
        Ok(code)
    }

    /// Every table in the folder.
    fn all_paths(&self, context: &Context) -> Result<Vec<PathBuf>> {
        let files = context.folder.files()?;
        let folder = context.folder.path();
        if self.choice.scope.is_given() {
            return Err(Error::Input("name the game whose table is meant".into()));
        }
        if !folder.exists() {
            return Err(Error::Input(format!(
                "there is no folder {}",
                folder.display()
            )));
        }
        if files.is_empty() {
            return Err(wording::advised(
                Error::not_covered("any game".into()),
                format!("there are no tables in {}", folder.display()),
            ));
        }
        Ok(files.into_iter().map(|(path, _)| path).collect())
    }

    /// The game's own tables, or else those that serve it. A file counts if either its name or its
    /// header says that it is one of them.
    fn paths_of_game(&self, context: &Context, game: &AnyGame) -> Result<Vec<PathBuf>> {
        let files = context.folder.files()?;
        let wanted = game.label(&self.choice.scope.options())?;
        let mut claims = Vec::new();
        for (path, named) in files {
            let table = Table::open_for(&path, &wanted).ok();
            let held = table.map(|table| table.label().clone());
            for label in [named, held].into_iter().flatten() {
                if game.reads(&label) {
                    let path = path.clone();
                    claims.push(Claim { path, label });
                }
            }
        }
        let is_own =
            |claim: &Claim| claim.label.game == game.name() || claim.label.contents.is_some();
        if self.choice.scope.is_given() {
            let wanted_path = context.folder.path_of(&wanted);
            claims.retain(|claim| claim.label == wanted || claim.path == wanted_path);
        } else if claims.iter().any(is_own) {
            claims.retain(is_own);
        }
        let mut paths: Vec<_> = claims.into_iter().map(|claim| claim.path).collect();
        paths.dedup();
        if paths.is_empty() {
            let arguments = wording::arguments(&wanted);
            return Err(wording::advised(
                Error::not_covered(wanted.to_string()),
                format!("build one with: foregone solve {arguments}"),
            ));
        }
        Ok(paths)
    }

    /// Checks one file, and prints the result if it is sound.
    fn verify(&self, context: &Context, game: Option<&AnyGame>, path: &Path) -> Result<()> {
        let table = match game {
            Some(game) => Table::open_for(path, &game.label(&Default::default())?)?,
            None => Table::open(path)?,
        };
        if has_name_of_table(context, path) {
            table.check_name()?;
        }
        if let Some(game) = game {
            // This fails if the table does not serve the game.
            game.book(vec![table.clone()])?;
        }
        let name = &table.label().game;
        let book = context
            .catalog
            .open(name)
            .and_then(|game| game.book(vec![table.clone()]));
        let audit = context.monitored(name, |job| self.check(&table, book, job))?;
        let published = published::matches(&table);
        if context.shared.json {
            output::json(&Printed {
                table: Description::of(&table),
                ok: true,
                published,
                audit,
            })
        } else {
            output::line(describe(&table, published, audit))
        }
    }

    /// Checks a table through `book`, which is the table as its own game reads it. With `--deep`,
    /// it returns how the values were checked.
    fn check(&self, table: &Table, book: Result<Book>, job: &Job) -> Result<Option<Audit>> {
        let label = table.label();
        job.progress().advance("checking the file", 0.0);
        match book {
            Ok(book) if self.deep => Ok(Some(book.audit(job)?)),
            Ok(book) => {
                book.check(job)?;
                Ok(None)
            }
            // A game's file may have been moved or edited since, which does not damage its table.
            Err(_) if label.contents.is_some() => {
                let note = format!(
                    "{}: the file is gone or has changed, so only checksums are checked",
                    label.game
                );
                job.progress().note(note.clone());
                table.verify()?;
                Ok(self.deep.then(|| Audit::sampled(0, note)))
            }
            Err(cause) => Err(Error::Failed(format!(
                "{} is not a table that this program reads: {}",
                table.path().display(),
                wording::error(&cause)
            ))),
        }
    }
}

/// Whether a file's name is that of a real table. Any other name, such as a backup's, cannot
/// mislead a reader, and so need not match the contents.
fn has_name_of_table(context: &Context, path: &Path) -> bool {
    let Some(label) = Label::of_path(path) else {
        return false;
    };
    if label.contents.is_some() {
        return true;
    }
    let game = context.catalog.open(&label.game);
    game.is_ok_and(|game| game.reads(&label))
}

fn describe(table: &Table, published: Option<bool>, audit: Option<Audit>) -> String {
    let comparison = match published {
        Some(true) => "matches the published result",
        Some(false) => "DIFFERS from the published result",
        None => "none is published for this table",
    };
    let mut lines = vec![
        format!("{}: ok", table.label()),
        format!("  {}", table.path().display()),
        format!(
            "  SHA-256 of its uncompressed contents, not of the file: {} ({comparison})",
            table.sha256()
        ),
    ];
    if let Some(audit) = audit {
        let extent = match audit.sampled {
            Some(sampled) => format!("not exhaustive, {} positions sampled", grouped(sampled)),
            None => "exhaustive".into(),
        };
        lines.push(format!("  values: {extent}; {}", audit.checked));
    }
    lines.join("\n")
}
