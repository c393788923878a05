//! From a name such as `hex:6` to a game. This is the one place that lists the games.

mod notes;
mod ranges;
mod usual_names;

use std::{borrow::Cow, path::PathBuf, time::Instant};

use crate::{
    entry::{AnyGame, Family, Files, Folder, Report, Request},
    job::Job,
    rules::{Error, Result, check_text, text},
};
use notes::Notes;
use usual_names::{USUAL_NAMES, normalise};

pub use ranges::{MAX_RANGE, Member};

/// A line for each crate of games.
const STANDARD: &[&[Family]] = &[
    #[cfg(feature = "hex")]
    &[crate::games::hex::FAMILY],
    #[cfg(feature = "pawns")]
    &[crate::games::pawns::FAMILY],
    #[cfg(feature = "bridge")]
    &[crate::games::bridge::FAMILY],
    #[cfg(feature = "connect4")]
    &[crate::games::connect4::FAMILY],
    #[cfg(feature = "heaps")]
    crate::games::heaps::FAMILIES,
    #[cfg(feature = "chomp")]
    &[crate::games::chomp::FAMILY],
    #[cfg(feature = "domineering")]
    &[crate::games::domineering::FAMILY],
    #[cfg(feature = "toads")]
    &[crate::games::toads::FAMILY],
    #[cfg(feature = "positional")]
    &[
        crate::games::positional::MNK,
        crate::games::positional::FAMILY,
    ],
    #[cfg(feature = "poset")]
    &[crate::games::poset::FAMILY],
    #[cfg(feature = "graph")]
    &[crate::games::graph::FAMILY],
    #[cfg(feature = "slide")]
    &[crate::games::slide::FAMILY],
    #[cfg(feature = "hive")]
    &[crate::games::hive::FAMILY],
];

/// The families of games that a program knows. It turns a name into a game.
///
/// ```
/// use foregone_engine::Catalog;
///
/// let catalog = Catalog::standard();
/// assert_eq!(catalog.open("Hex 5x5")?.name(), "hex:5x5");
/// assert_eq!(catalog.open("hexapawn")?.name(), "pawns:3x3");
/// assert_eq!(catalog.open_all("hex:2..4")?.len(), 3);
/// # Ok::<(), foregone_engine::Error>(())
/// ```
#[derive(Clone)]
pub struct Catalog {
    families: Vec<Family>,
    /// `None` means that files may not be named.
    files: Option<Files>,
    notes: Option<Notes>,
}

impl Default for Catalog {
    /// A catalog with no games.
    fn default() -> Catalog {
        Catalog {
            families: Vec::new(),
            files: Some(Files::default()),
            notes: None,
        }
    }
}

impl Catalog {
    /// The games that come with Foregone, as far as their cargo features are on.
    pub fn standard() -> Catalog {
        let mut catalog = Catalog::default();
        for &family in STANDARD.iter().copied().flatten() {
            catalog = catalog.register(family);
        }
        catalog
    }

    /// Adds a family, in place of any with the same name.
    ///
    /// ```
    /// use foregone_engine::{Catalog, entry::Family, games::hex::Hex};
    ///
    /// let tiny = Family::new("tiny", "Hex on nine cells.", ["tiny", "b2"], |request| {
    ///     request.has_variant(None)?;
    ///     Ok(Hex::<1>::new(3, 3, false)?.entry().erase())
    /// });
    /// let game = Catalog::default().register(tiny).open("tiny")?;
    /// assert_eq!(game.view("start")?.moves.len(), 9);
    /// # Ok::<(), foregone_engine::Error>(())
    /// ```
    #[must_use]
    pub fn register(mut self, family: Family) -> Catalog {
        self.families.retain(|other| other.name != family.name);
        self.families.push(family);
        self
    }

    /// The same games, for names that come from untrusted users. One that needs a file is an
    /// [`Error::Input`], and the file system is not touched. Games that are open already stay as
    /// they are.
    #[must_use]
    pub fn without_files(self) -> Catalog {
        Catalog {
            files: None,
            ..self
        }
    }

    /// The same games, whose files are read within so many bytes of memory, and only until the
    /// deadline.
    #[must_use]
    pub fn reading_within(mut self, memory: Option<u64>, deadline: Option<Instant>) -> Catalog {
        if let Some(files) = &mut self.files {
            files.memory = memory;
            files.deadline = deadline;
        }
        self
    }

    /// The same games. The first time that one with a [note](AnyGame::note) is opened, `tell` is
    /// given the note.
    #[must_use]
    pub fn with_notes(self, tell: impl Fn(&str) + Send + Sync + 'static) -> Catalog {
        Catalog {
            notes: Some(Notes::new(tell)),
            ..self
        }
    }

    /// The families, in the order of their registration.
    pub fn families(&self) -> &[Family] {
        &self.families
    }

    /// The files that games have been read from.
    pub fn files_read(&self) -> Vec<PathBuf> {
        self.files.as_ref().map(Files::paths).unwrap_or_default()
    }

    /// The game with this name.
    pub fn open(&self, name: &str) -> Result<AnyGame> {
        self.open_for(name, None)
    }

    /// The same, where the name may leave out a size that `position` shows.
    pub fn open_for(&self, name: &str, position: Option<&str>) -> Result<AnyGame> {
        if let Some(position) = position {
            check_text(position)?;
        }
        let name = self.canonical_name(name)?;
        let mut request = Request::new(&name, position);
        request.files = self.files.as_ref();
        let game = self.family(&request)?.open(&request)?;
        if let (Some(notes), Some(note)) = (&self.notes, game.note()) {
            notes.tell_once(note);
        }
        Ok(game)
    }

    /// The game, if its name alone tells it. `None` means that it takes a position to show the
    /// size. An error is one that no position would cure.
    pub fn open_by_name(&self, name: &str) -> Result<Option<AnyGame>> {
        let name = &*self.canonical_name(name)?;
        let request = Request::new(name, None);
        self.family(&request)?;
        // What follows the colon may be rules with no size, as in octal:0.77 and mnk::3.
        let has_size = request.size.is_some_and(|size| !size.starts_with(':'));
        match self.open(name) {
            Ok(game) => Ok(Some(game)),
            Err(error) if has_size && self.open_for(name, Some("")).is_err() => Err(error),
            Err(_) => Ok(None),
        }
    }

    /// The family of the game with this name.
    pub fn family_of(&self, name: &str) -> Result<&Family> {
        self.family(&Request::new(&self.canonical_name(name)?, None))
    }

    /// The names that a name stands for, where any of its numbers may be a range: `pawns:1..12`,
    /// `pawns:3..6x2..8`. The last range varies fastest. No game is opened, so a size that does not
    /// exist is no error here.
    pub fn members(&self, name: &str) -> Result<Vec<Member>> {
        if self.has_range(name) {
            ranges::members(name)
        } else {
            Ok(vec![Member::only(name)])
        }
    }

    /// Whether a name has a range. The dots in a file's path are not one.
    pub fn has_range(&self, name: &str) -> bool {
        name.contains("..") && !self.family_of(name).is_ok_and(Family::reads_files)
    }

    /// The game of each of a name's [`Catalog::members`].
    pub fn open_all(&self, name: &str) -> Result<Vec<AnyGame>> {
        let members = self.members(name)?;
        members.iter().map(|game| self.open(&game.name)).collect()
    }

    /// Answers a family's classic questions, building the tables that it needs. A size in `topic`
    /// is how far to go.
    pub fn report(&self, topic: &str, folder: &Folder, job: &Job) -> Result<Report> {
        self.report_on(topic, None, folder, job)
    }

    /// The same, for a family whose report is about one position.
    pub fn report_on(
        &self,
        topic: &str,
        position: Option<&str>,
        folder: &Folder,
        job: &Job,
    ) -> Result<Report> {
        let topic = self.canonical_name(topic)?;
        let request = Request::new(&topic, position);
        self.family(&request)?.report(&request, folder, job)
    }

    /// The name as the catalog spells it: `kayles:100` is `octal:0.77:100`, and `Hex 5x5` is
    /// `hex:5x5`.
    fn canonical_name<'a>(&self, name: &'a str) -> Result<Cow<'a, str>> {
        if self.find(Request::new(name, None).family).is_some() {
            return Ok(name.into());
        }
        let is_title = |title: &str| {
            let mut names = self.families.iter().map(|family| family.name);
            names.any(|name| normalise(name) == normalise(title))
        };
        let (title, size, variants) = usual_names::split(text::trim(name), is_title);
        let wanted = normalise(title);
        let family = self
            .families
            .iter()
            .find(|family| normalise(family.name) == wanted);
        let usual = USUAL_NAMES
            .iter()
            .find(|usual| usual.spellings.iter().any(|name| normalise(name) == wanted));
        let (game, sized) = match (family, usual) {
            (Some(family), _) => (family.name, Some(family.name)),
            (_, Some(usual)) => (usual.game, usual.sized),
            _ => return Ok(name.into()),
        };
        match (size, sized) {
            (None, _) => Ok(format!("{game}{variants}").into()),
            (Some(size), Some(sized)) => Ok(format!("{sized}:{size}{variants}").into()),
            (Some(_), None) => Err(Error::Input(format!(
                "{} is {game}, and takes no size",
                text::quote(title.trim())
            ))),
        }
    }

    fn find(&self, name: &str) -> Option<&Family> {
        self.families
            .iter()
            .find(|family| family.name.eq_ignore_ascii_case(name))
    }

    fn family(&self, request: &Request) -> Result<&Family> {
        self.find(request.family).ok_or_else(|| {
            let names: Vec<_> = self.families.iter().map(|family| family.name).collect();
            let hint = self
                .nearest_name(request.family)
                .map(|name| format!(" (try {name})"))
                .unwrap_or_default();
            let typed = text::quote(request.family);
            Error::Input(format!(
                "there is no game {typed}{hint}; the games are: {}",
                names.join(", ")
            ))
        })
    }

    /// A game whose name is one typing error away from this.
    fn nearest_name(&self, typed: &str) -> Option<&'static str> {
        let typed = normalise(typed);
        if !(3..40).contains(&typed.len()) {
            return None;
        }
        let is_near = |name: &str| strsim::damerau_levenshtein(&normalise(name), &typed) == 1;
        let family = self.families.iter().find(|family| is_near(family.name));
        let mut usual = USUAL_NAMES
            .iter()
            .flat_map(|usual| usual.spellings)
            .copied();
        family
            .map(|family| family.example[0])
            .or_else(|| usual.find(|name| is_near(name)))
    }
}
