//! What a folder holds, and which of that some names mean.

use std::{
    fs,
    path::{Path, PathBuf},
};

use foregone_engine::{
    AnyGame, Error, Folder, Result, Table,
    entry::Unfinished,
    rules::{Label, text},
};

use crate::{arguments::Scope, context::Context, wording};

/// A table or a folder of work. It keeps no file open, since that would count as using it.
pub struct Stored {
    pub path: PathBuf,
    pub is_work: bool,
    /// What its header says or, if that cannot be read, its name.
    pub label: Option<Label>,
    pub bytes: u64,
}

impl Stored {
    fn at(path: PathBuf) -> Stored {
        let is_work = path.is_dir();
        let length = |path: &Path| path.symlink_metadata().map_or(0, |file| file.len());
        let (held, bytes) = if is_work {
            let files = fs::read_dir(&path).into_iter().flatten().flatten();
            let label = Unfinished::at(path.clone()).map(|work| work.label);
            (label, files.map(|file| length(&file.path())).sum())
        } else {
            let label = Table::open(&path).ok().map(|table| table.label().clone());
            (label, length(&path))
        };
        Stored {
            label: held.or_else(|| Label::of_path(&path.with_extension("fgt"))),
            path,
            is_work,
            bytes,
        }
    }

    /// Whether it has the name that a solve gives it. A copy under another name is its owner's, and
    /// is removed only by that name.
    pub fn has_own_name(&self) -> bool {
        let name = self.path.with_extension("fgt");
        self.label.as_ref().is_some_and(|label| {
            // A file's name has only a digest of the position, so a label read from it has none.
            name.ends_with(label.file_name()) || Label::of_path(&name).as_ref() == Some(label)
        })
    }

    fn is_at(&self, typed: &Path) -> bool {
        let is_in_folder = match (typed.parent(), self.path.parent()) {
            (Some(folder), _) if folder.as_os_str().is_empty() => true,
            (Some(folder), Some(own)) => same_file::is_same_file(folder, own).unwrap_or(false),
            _ => false,
        };
        typed.file_name() == self.path.file_name() && is_in_folder
    }
}

/// Every table and every folder of work, in order of name.
pub fn survey(folder: &Folder) -> Result<Vec<Stored>> {
    Ok(folder.contents()?.into_iter().map(Stored::at).collect())
}

/// A name that could mean more or less means less when it is for removing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Looking,
    Removing,
}

/// What the names mean, or everything if there are none. For removing, each must mean something.
pub fn choose<'a>(
    context: &Context,
    all: &'a [Stored],
    names: &[String],
    scope: &Scope,
    purpose: Purpose,
) -> Result<Vec<&'a Stored>> {
    if names.is_empty() && scope.is_given() {
        return Err(Error::Input("name the game whose table is meant".into()));
    }
    let mut is_chosen = vec![names.is_empty(); all.len()];
    for name in names {
        let meaning = Meaning::of(context, all, name, scope, purpose)?;
        let mut means_any = false;
        for (stored, is_chosen) in all.iter().zip(&mut is_chosen) {
            if meaning.includes(stored, purpose) {
                *is_chosen = true;
                means_any = true;
            }
        }
        if !means_any && purpose == Purpose::Removing {
            let error = Error::Input(format!(
                "{} matches nothing in {}, so nothing was removed",
                text::quote(name),
                context.folder.path().display()
            ));
            return Err(wording::advised(
                error,
                "foregone tables lists what is there".into(),
            ));
        }
    }
    let chosen = all
        .iter()
        .zip(is_chosen)
        .filter(|&(_, is_chosen)| is_chosen);
    Ok(chosen.map(|(stored, _)| stored).collect())
}

/// What one name stands for.
enum Meaning {
    File(PathBuf),
    /// Every game of a family.
    Family(String),
    /// A game that cannot be opened, such as one whose file is gone.
    Named(String),
    Games(Vec<AnyGame>),
    Tables(Vec<Label>),
}

impl Meaning {
    fn of(
        context: &Context,
        all: &[Stored],
        name: &str,
        scope: &Scope,
        purpose: Purpose,
    ) -> Result<Meaning> {
        let catalog = &context.catalog;
        let name = text::trim(name);
        let path = Path::new(name);
        let extension = path.extension().and_then(|extension| extension.to_str());
        if matches!(extension, Some("fgt" | "work")) && !scope.is_given() {
            return Ok(Meaning::File(path.into()));
        }
        let open = |name: &str| catalog.open_for(name, scope.from.as_deref());
        let members = catalog.members(name)?;
        let games: Result<Vec<_>> = members.iter().map(|member| open(&member.name)).collect();
        if scope.is_given() {
            let labels: Result<_> = games?
                .iter()
                .map(|game| game.label(&scope.options()))
                .collect();
            return labels.map(Meaning::Tables);
        }
        let stored_games = || {
            all.iter()
                .filter_map(|stored| Some(&stored.label.as_ref()?.game))
        };
        let families = catalog.families().iter().map(|family| family.name);
        let is_family = families
            .chain(stored_games().filter_map(|game| game.split(':').next()))
            .any(|family| family.eq_ignore_ascii_case(name));
        match games {
            // The name of a family may be that of one of its games too.
            Ok(games) if purpose == Purpose::Removing => Ok(Meaning::Games(games)),
            _ if is_family => Ok(Meaning::Family(name.to_lowercase())),
            Ok(games) => Ok(Meaning::Games(games)),
            Err(_) if stored_games().any(|game| game == name) => Ok(Meaning::Named(name.into())),
            Err(error) => Err(error),
        }
    }

    fn includes(&self, stored: &Stored, purpose: Purpose) -> bool {
        let is_looking = purpose == Purpose::Looking;
        let label = stored
            .label
            .as_ref()
            .filter(|_| is_looking || stored.has_own_name());
        match (self, label) {
            (Meaning::File(path), _) => stored.is_at(path),
            (_, None) => false,
            (Meaning::Family(family), Some(label)) => is_of_family(&label.game, family),
            (Meaning::Named(name), Some(label)) => label.game == *name,
            (Meaning::Games(games), Some(label)) => games.iter().any(|game| {
                label.game == game.name()
                    // A game from a file is known by its contents, whatever its path.
                    || (label.contents.is_some() && game.reads(label))
                    || (is_looking && label.game.strip_prefix(game.name()).is_some_and(|size| size.starts_with(':')))
            }),
            (Meaning::Tables(labels), Some(label)) => labels.contains(label),
        }
    }
}

fn is_of_family(game: &str, family: &str) -> bool {
    game.strip_prefix(family)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '+']))
}
