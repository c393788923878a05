//! Opens a file by mapping it. Only the header is read at once; each block is checked when first
//! used.

use std::{
    fmt::Display,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    format::{
        self, BLOCK_BYTES, Directory, Extent, Fingerprint, Header, MAGIC, PRELUDE_BYTES, Storage,
        VERSION, read_number,
    },
    map::Map,
};
use crate::rules::{Advice, Error, Label, Result};

const CHANGED: &str = "it was overwritten or cut short while it was open";

/// An open table file. Clones share the map.
///
/// Another program may overwrite or cut the file while it is open. What is read from then on is
/// [`Error::Damaged`], until the file is opened again. To survive that on Unix, the first table
/// that is opened installs a handler for SIGBUS, which passes on every signal that is not about a
/// table.
///
/// ```no_run
/// use foregone_core::table::Table;
///
/// let table = Table::open("solved.fgt")?;
/// table.verify()?;
/// println!("{} has the digest {}", table.label(), table.sha256());
/// for (name, _) in table.sections() {
///     println!("{name}: {} bytes", table.section(name)?.len());
/// }
/// # Ok::<(), foregone_core::rules::Error>(())
/// ```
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

    /// The same for a table that is wanted for the game of `label`. If that game is from a file,
    /// and the table was built from the same contents at another path, it takes on the present
    /// name.
    pub fn open_for(path: impl AsRef<Path>, label: &Label) -> Result<Table> {
        Table::open_named(
            path.as_ref(),
            Some(label).filter(|label| label.contents.is_some()),
        )
    }

    /// A table that is part of the program, and that messages call by this name.
    pub fn built_in(name: &str, bytes: &[u8]) -> Result<Table> {
        let path = Path::new(name);
        let map = Map::copy_of(bytes).map_err(|cause| Error::io("open", path, &cause))?;
        Table::of_map(path, map, None)
    }

    /// A table with no file and no sections, which stands for values that a reader holds in memory.
    pub fn without_file(header: Header) -> Result<Table> {
        let path = PathBuf::from(&header.label.game);
        let map = Map::copy_of(&MAGIC).map_err(|cause| Error::io("open", &path, &cause))?;
        let directory = Directory {
            sha256: Fingerprint::new(&header).finish(),
            header,
            sections: Vec::new(),
        };
        Ok(Table(Arc::new(Mapped {
            path,
            map,
            directory,
        })))
    }

    fn open_named(path: &Path, wanted: Option<&Label>) -> Result<Table> {
        let failed = |cause| Error::io("open", path, &cause);
        let file = File::open(path).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        if !metadata.is_file() {
            return Err(Error::Input(format!("{} is not a file", path.display())));
        }
        let map = Map::new(&file, metadata).map_err(failed)?;
        Table::of_map(path, map, wanted)
    }

    fn of_map(path: &Path, map: Map, wanted: Option<&Label>) -> Result<Table> {
        let rename = |label: &mut Label| {
            if let Some(wanted) = wanted.filter(|wanted| wanted.contents == label.contents) {
                label.game.clone_from(&wanted.game);
            }
        };
        let mut directory = match read_directory(map.bytes()) {
            Ok(directory) => directory,
            Err(Unreadable::Damaged(cause)) => {
                let mut label = Label::of_path(path);
                if let Some(label) = &mut label {
                    rename(label);
                }
                return Err(damage(path, label.as_ref(), &cause));
            }
            Err(Unreadable::Version(version)) => {
                return Err(Error::Failed(format!(
                    "{} has format version {version}, and this release reads version {VERSION}; \
                     upgrade foregone",
                    path.display()
                )));
            }
        };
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
    #[inline]
    pub fn header(&self) -> &Header {
        &self.0.directory.header
    }

    /// The table's identity.
    #[inline]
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

    /// The SHA-256 of the header and the uncompressed sections, as the file states it;
    /// [`Table::verify`] checks it.
    pub fn sha256(&self) -> &str {
        &self.0.directory.sha256
    }

    /// Fails unless the sections have this encoding. Another is from a later release.
    pub fn require_encoding(&self, encoding: &str) -> Result<()> {
        if self.header().encoding == encoding {
            return Ok(());
        }
        let path = self.path().display();
        let found = self.header().encoding.escape_debug();
        Err(Error::Failed(format!(
            "{path} has the encoding {found}, and this release reads {encoding}; upgrade foregone"
        )))
    }

    /// The name and storage of each section, in order.
    pub fn sections(&self) -> impl Iterator<Item = (&str, Storage)> {
        self.extents()
            .iter()
            .map(|extent| (extent.name.as_str(), extent.storage))
    }

    pub(super) fn extents(&self) -> &[Extent] {
        &self.0.directory.sections
    }

    /// Asks the system to read ahead, for work that will touch most of the file.
    pub fn expect_scan(&self) {
        self.0.map.expect_scan();
    }

    /// Fails if the file has been cut or overwritten since it was opened. Success validates
    /// everything that was read before the call. The check is cheap enough to follow each lookup.
    #[inline]
    pub fn check_unchanged(&self) -> Result<()> {
        if self.0.map.is_unchanged() {
            Ok(())
        } else {
            Err(self.damaged(CHANGED))
        }
    }

    /// [`Table::check_unchanged`], which also asks the file system whether anything has been
    /// written to the file.
    pub fn check_unwritten(&self) -> Result<()> {
        self.0.map.look_for_writes(self.path());
        self.check_unchanged()
    }

    /// The error for damage to this file, which names it and says how to rebuild it.
    #[cold]
    pub fn damaged(&self, cause: impl Display) -> Error {
        self.damaged_by(&cause)
    }

    #[cold]
    fn damaged_by(&self, cause: &dyn Display) -> Error {
        let label = if is_checkpoint(self.path()) {
            None
        } else {
            Some(self.label())
        };
        // A change explains whatever else seems wrong.
        if self.0.map.is_unchanged() {
            damage(self.path(), label, cause)
        } else {
            damage(self.path(), label, &CHANGED)
        }
    }

    #[inline]
    pub(super) fn map(&self) -> &[u8] {
        self.0.map.bytes()
    }
}

fn is_checkpoint(path: &Path) -> bool {
    path.extension() == Some("fgc".as_ref())
}

fn damage(path: &Path, label: Option<&Label>, cause: &dyn Display) -> Error {
    let error = Error::damaged(path, cause, label.cloned());
    if label.is_some() || is_checkpoint(path) {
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
    if file.len() < PRELUDE_BYTES {
        return Err(Unreadable::Damaged("it is too short to be a table"));
    }
    if file[..8] != MAGIC {
        return Err(Unreadable::Damaged("it does not start as a table does"));
    }
    let version = read_number(&file[8..12]);
    let directory_length = read_number(&file[12..16]);
    let file_length = read_number(&file[16..24]);
    let prelude_checksum = read_number(&file[28..32]);
    if prelude_checksum != u64::from(crc32fast::hash(&file[..28])) {
        return Err(Unreadable::Damaged("its header fails its checksum"));
    }
    if version != u64::from(VERSION) {
        return Err(Unreadable::Version(version));
    }
    if file_length != file.len() as u64 {
        return Err(Unreadable::Damaged("it has been cut short or added to"));
    }
    let start = file.len().saturating_sub(directory_length as usize);
    if format::prelude(&file[start..], file_length) != file[..PRELUDE_BYTES] {
        return Err(Unreadable::Damaged("its directory fails its checksum"));
    }
    let directory: Directory = serde_json::from_slice(&file[start..])
        .map_err(|_| Unreadable::Damaged("its directory makes no sense"))?;
    // The sections must tile the file, so that every byte is under some checksum and every block is
    // in bounds.
    if end_of_sections(&directory.sections) != Some(start as u64) {
        return Err(Unreadable::Damaged("its sections do not fit its length"));
    }
    Ok(directory)
}

/// Where the last section ends, provided that each starts where the one before it ends.
fn end_of_sections(sections: &[Extent]) -> Option<u64> {
    let mut offset = PRELUDE_BYTES as u64;
    for extent in sections {
        let has_wrong_size = extent.storage == Storage::Raw && extent.stored != extent.length;
        if extent.offset != offset || has_wrong_size {
            return None;
        }
        let blocks = extent.length.div_ceil(BLOCK_BYTES as u64);
        let block_list = blocks * extent.storage.entry_bytes() as u64;
        offset = offset.checked_add(extent.stored)?.checked_add(block_list)?;
    }
    Some(offset)
}
