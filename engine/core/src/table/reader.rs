//! Opens a file by mapping it. Only the header is read at once; each block is checked when first used.

use std::{
    fmt::Display,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::de::DeserializeOwned;

use super::{
    Header, Label, Section,
    format::{
        self, BLOCK_BYTES, Directory, Fingerprint, MAGIC, PRELUDE_BYTES, Storage, VERSION, number,
    },
    map::Map,
};
use crate::rules::{Advice, Error, Result};

const CHANGED: &str = "it was overwritten or cut short while it was open";

/// An open table file. Clones share the map.
///
/// Another program may overwrite or cut the file while it is open. What is read from then on is
/// [`Error::Damaged`], until the file is opened again. To survive that on Unix, the first table that is opened
/// installs a handler for SIGBUS, which passes on every signal that is not about a table.
#[derive(Clone, Debug)]
pub struct Table(Arc<Mapped>);

#[derive(Debug)]
struct Mapped {
    path: PathBuf,
    map: Map,
    directory: Directory,
}

impl Table {
    /// Maps the file at `path` and checks its header.
    pub fn open(path: impl AsRef<Path>) -> Result<Table> {
        Table::open_named(path.as_ref(), None)
    }

    /// The same for a table that is wanted for the game of `label`. If that game is from a file, and the table was
    /// built from the same contents at another path, it takes on the present name.
    pub fn open_for(path: impl AsRef<Path>, label: &Label) -> Result<Table> {
        Table::open_named(
            path.as_ref(),
            Some(label).filter(|label| label.contents.is_some()),
        )
    }

    fn open_named(path: &Path, wanted: Option<&Label>) -> Result<Table> {
        let rename = |label: &mut Label| {
            if let Some(wanted) = wanted.filter(|wanted| wanted.contents == label.contents) {
                label.game.clone_from(&wanted.game);
            }
        };
        let failed = |cause| Error::io("open", path, &cause);
        let file = File::open(path).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        if !metadata.is_file() {
            return Err(Error::Input(format!("{} is not a file", path.display())));
        }
        let map = Map::new(&file, metadata).map_err(failed)?;
        let label = || {
            let mut label = Label::of_path(path)?;
            rename(&mut label);
            Some(label)
        };
        let mut directory = read_directory(map.bytes()).map_err(|cause| match cause {
            Unreadable::Damaged(cause) => damage(path, label().as_ref(), cause),
            Unreadable::Version(version) => Error::Failed(format!(
                "{} has format version {version}, and this release reads version {VERSION}; upgrade foregone",
                path.display()
            )),
        })?;
        rename(&mut directory.header.label);
        Ok(Table(Arc::new(Mapped {
            path: path.into(),
            map,
            directory,
        })))
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// What the file holds.
    pub fn header(&self) -> &Header {
        &self.0.directory.header
    }

    /// The table's identity.
    pub fn label(&self) -> &Label {
        &self.header().label
    }

    /// Fails if the file has the name of a table other than the one that it holds.
    pub fn check_name(&self) -> Result<()> {
        let own_name = self.label().file_name();
        if self.path().file_name() == Some(own_name.as_ref()) {
            return Ok(());
        }
        Err(Error::Misnamed {
            path: self.path().display().to_string(),
            label: Box::new(self.label().clone()),
        })
    }

    /// Whether the file at `path` starts as a table or a checkpoint does.
    pub fn is_at(path: &Path) -> bool {
        let mut start = [0; MAGIC.len()];
        path.is_file()
            && File::open(path)
                .and_then(|mut file| file.read_exact(&mut start))
                .is_ok()
            && start == MAGIC
    }

    /// The size of the file.
    pub fn bytes(&self) -> u64 {
        self.map().len() as u64
    }

    /// The SHA-256 of the header and the uncompressed sections, as the file states it; [`Table::verify`] checks it.
    pub fn sha256(&self) -> &str {
        &self.0.directory.sha256
    }

    /// Fails unless the sections have this encoding. Another is from a later release.
    pub fn require_encoding(&self, encoding: &str) -> Result<()> {
        if self.header().encoding == encoding {
            return Ok(());
        }
        let (path, found) = (self.path().display(), self.header().encoding.escape_debug());
        Err(Error::Failed(format!(
            "{path} has the encoding {found}, and this release reads {encoding}; upgrade foregone"
        )))
    }

    /// The name and storage of each section, in order.
    pub fn sections(&self) -> impl Iterator<Item = (&str, Storage)> {
        self.0
            .directory
            .sections
            .iter()
            .map(|extent| (extent.name.as_str(), extent.storage))
    }

    /// Opens the section with this name.
    pub fn section(&self, name: &str) -> Result<Section> {
        let extent = self
            .0
            .directory
            .sections
            .iter()
            .find(|extent| extent.name == name);
        Ok(Section::new(
            self.clone(),
            extent.ok_or_else(|| self.damaged(format!("it has no section '{name}'")))?,
        ))
    }

    /// Reads a section that [`Writer::json`](super::Writer::json) wrote.
    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        serde_json::from_slice(&self.section(name)?.read_all()?)
            .map_err(|cause| self.damaged(format!("section '{name}' makes no sense: {cause}")))
    }

    /// Checks every block's checksum, and the SHA-256.
    pub fn verify(&self) -> Result<()> {
        self.expect_scan();
        let mut fingerprint = Fingerprint::new(self.header());
        for extent in &self.0.directory.sections {
            Section::new(self.clone(), extent).scan(|bytes| {
                fingerprint.contents(bytes);
                Ok(())
            })?;
            fingerprint.end_section(extent);
        }
        if fingerprint.finish() == self.sha256() {
            Ok(())
        } else {
            Err(self.damaged("its SHA-256 is wrong"))
        }
    }

    /// Asks the system to read ahead, for work that will touch most of the file.
    pub fn expect_scan(&self) {
        self.0.map.expect_scan();
    }

    /// Fails if the file has been cut or overwritten since it was opened. It vouches for all that was read before it,
    /// and is cheap enough to follow each lookup.
    #[inline]
    pub fn check_unchanged(&self) -> Result<()> {
        if self.0.map.is_unchanged() {
            Ok(())
        } else {
            Err(self.damaged(CHANGED))
        }
    }

    /// [`Table::check_unchanged`], which also asks the file system whether anything has been written to the file.
    pub fn check_unwritten(&self) -> Result<()> {
        self.0.map.look_for_writes(self.path());
        self.check_unchanged()
    }

    /// The error for damage to this file, which names it and says how to rebuild it.
    #[cold]
    pub fn damaged(&self, cause: impl Display) -> Error {
        let is_checkpoint = self.path().extension() == Some("fgc".as_ref());
        let label = Some(self.label()).filter(|_| !is_checkpoint);
        // A change explains whatever else seems wrong.
        if self.0.map.is_unchanged() {
            damage(self.path(), label, cause)
        } else {
            damage(self.path(), label, CHANGED)
        }
    }

    #[inline]
    pub(super) fn map(&self) -> &[u8] {
        self.0.map.bytes()
    }
}

fn damage(path: &Path, label: Option<&Label>, cause: impl Display) -> Error {
    let error = Error::damaged(path, cause, label.cloned());
    let is_checkpoint = path.extension() == Some("fgc".as_ref());
    if label.is_some() || is_checkpoint {
        error
    } else {
        error.advised(Advice::Rebuild)
    }
}

enum Unreadable {
    Damaged(&'static str),
    Version(u64),
}

fn read_directory(file: &[u8]) -> std::result::Result<Directory, Unreadable> {
    let require = |holds, cause| {
        if holds {
            Ok(())
        } else {
            Err(Unreadable::Damaged(cause))
        }
    };
    require(file.len() >= PRELUDE_BYTES, "it is too short to be a table")?;
    require(file[..8] == MAGIC, "it does not start as a table does")?;
    require(
        number(&file[28..32]) == u64::from(crc32fast::hash(&file[..28])),
        "its header fails its checksum",
    )?;
    if number(&file[8..12]) != u64::from(VERSION) {
        return Err(Unreadable::Version(number(&file[8..12])));
    }
    require(
        number(&file[16..24]) == file.len() as u64,
        "it has been cut short or added to",
    )?;
    let start = file.len().saturating_sub(number(&file[12..16]) as usize);
    let prelude = format::prelude(&file[start..], file.len() as u64);
    require(
        prelude == file[..PRELUDE_BYTES],
        "its directory fails its checksum",
    )?;
    let directory: Directory = serde_json::from_slice(&file[start..])
        .map_err(|_| Unreadable::Damaged("its directory makes no sense"))?;
    // The sections must tile the file, so that every byte is under some checksum and every block is in bounds.
    let end = directory
        .sections
        .iter()
        .try_fold(PRELUDE_BYTES as u64, |offset, extent| {
            let list =
                extent.length.div_ceil(BLOCK_BYTES as u64) * extent.storage.entry_bytes() as u64;
            let fits = extent.offset == offset
                && (extent.storage == Storage::Zstd || extent.stored == extent.length);
            offset
                .checked_add(extent.stored)?
                .checked_add(list)
                .filter(|_| fits)
        });
    require(
        end == Some(start as u64),
        "its sections do not fit its length",
    )?;
    Ok(directory)
}
