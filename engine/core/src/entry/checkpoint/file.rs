//! One file of saved results. It is in the table format, so damage is always seen, and it never
//! changes once written.
//!
//! ```text
//! section `questions`   the ledger, as JSON
//! section `part-N`      for each piece of that part: its length (4 bytes), and its bytes
//! ```
//!
//! The encoding is the search's own, followed by `+parts/1`. A file with the search's own encoding
//! alone is a *snapshot* of one search's table: `questions` lists the open ones, and every other
//! section is one piece.

use std::{
    cell::{Cell, RefCell},
    ops::Range,
    path::{Path, PathBuf},
};

use super::ledger::Ledger;
use crate::{
    rules::{Error, Result},
    table::{Header, Storage, Table, Writer},
};

const QUESTIONS: &str = "questions";
const PART: &str = "part-";
const IN_PARTS: &str = "+parts/1";
/// Each piece starts with its length, in so many bytes.
const LENGTH_BYTES: usize = 4;
/// The pages of a map count as the process's memory, so a file is mapped afresh after so much has
/// been read.
const MAPPED_BYTES: usize = 256 << 10;

/// What is known of a file without reading its results.
pub struct SavedFile {
    pub path: PathBuf,
    pub sha256: String,
    pub bytes: u64,
    pub is_snapshot: bool,
    pub ledger: Ledger,
}

fn in_parts(header: &Header) -> Header {
    Header::new(
        header.label.clone(),
        header.rules.clone(),
        &format!("{}{IN_PARTS}", header.encoding),
    )
}

impl SavedFile {
    /// `None` means that it is sound, but is not of the search with this header.
    pub fn open(path: &Path, header: &Header) -> Result<Option<SavedFile>> {
        let table = Table::open(path)?;
        let is_snapshot = table.header() == header;
        let mut ledger = Ledger::default();
        if is_snapshot {
            for question in table.json::<Vec<String>>(QUESTIONS)? {
                ledger.set(&question, true, &Ledger::default());
            }
        } else if *table.header() == in_parts(header) {
            ledger = table.json(QUESTIONS)?;
        } else {
            return Ok(None);
        }
        Ok(Some(SavedFile {
            path: path.into(),
            sha256: table.sha256().into(),
            bytes: table.bytes(),
            is_snapshot,
            ledger,
        }))
    }

    /// Fails if another search has since merged the file into another.
    fn map(&self) -> Result<Table> {
        let table = Table::open(&self.path)?;
        if table.sha256() != self.sha256 {
            return Err(Error::Failed(format!(
                "{} has been replaced",
                self.path.display()
            )));
        }
        table.expect_scan();
        Ok(table)
    }

    pub fn is_replaced(&self) -> bool {
        match Table::open(&self.path) {
            Ok(table) => table.sha256() != self.sha256,
            Err(_) => is_gone(&self.path),
        }
    }

    /// Opens its results. Each read first calls `check_stopped`, and fails if that does.
    pub fn reader<'a>(
        &'a self,
        check_stopped: &'a dyn Fn() -> Result<()>,
    ) -> Result<FileReader<'a>> {
        let table = self.map()?;
        let mut sections = Vec::new();
        for (name, _) in table.sections().filter(|&(name, _)| name != QUESTIONS) {
            sections.push((name.to_owned(), table.section(name)?.len()));
        }
        Ok(FileReader {
            file: self,
            check_stopped,
            sections,
            table: table.into(),
            touched: Cell::new(0),
        })
    }
}

pub fn is_gone(path: &Path) -> bool {
    path.symlink_metadata()
        .is_err_and(|cause| cause.kind() == std::io::ErrorKind::NotFound)
}

/// Reads a file of any size in little memory.
pub struct FileReader<'a> {
    file: &'a SavedFile,
    check_stopped: &'a dyn Fn() -> Result<()>,
    /// The name and the length of each section of results.
    sections: Vec<(String, usize)>,
    table: RefCell<Table>,
    /// The bytes read through the present map.
    touched: Cell<usize>,
}

impl FileReader<'_> {
    fn read(&self, section: &str, range: Range<usize>) -> Result<Vec<u8>> {
        (self.check_stopped)()?;
        if self.touched.get() >= MAPPED_BYTES {
            self.table.replace(self.file.map()?);
            self.touched.set(0);
        }
        self.touched.set(self.touched.get() + range.len());
        self.table.borrow().section(section)?.read(range)
    }

    pub fn damaged(&self, cause: Error) -> Error {
        self.table.borrow().damaged(cause)
    }

    /// Checks every block's checksum.
    pub fn verify(&self) -> Result<()> {
        for (name, length) in &self.sections {
            for start in (0..*length).step_by(MAPPED_BYTES) {
                self.read(name, start..(start + MAPPED_BYTES).min(*length))?;
            }
        }
        Ok(())
    }

    /// The numbers of its parts.
    pub fn parts(&self) -> impl Iterator<Item = u64> {
        self.sections
            .iter()
            .filter_map(|(name, _)| name.strip_prefix(PART)?.parse().ok())
    }

    /// Gives the pieces of one part, or of all.
    pub fn pieces(
        &self,
        part: Option<u64>,
        each: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let wanted = part.map(|part| format!("{PART}{part}"));
        for (name, length) in &self.sections {
            if self.file.is_snapshot {
                each(&self.read(name, 0..*length)?)?;
            } else if wanted.as_ref().is_none_or(|wanted| wanted == name) {
                let mut next = 0;
                while next < *length {
                    let start = next + LENGTH_BYTES;
                    let size = little_endian(&self.read(name, next..start)?);
                    next = start.saturating_add(size);
                    each(&self.read(name, start..next)?)?;
                }
            }
        }
        Ok(())
    }
}

fn little_endian(bytes: &[u8]) -> usize {
    bytes
        .iter()
        .rev()
        .fold(0, |number, &byte| number << 8 | usize::from(byte))
}

/// A file that is being written. Dropping it before [`FileWriter::publish`] removes its draft.
pub struct FileWriter {
    writer: Writer,
    part: Option<u64>,
}

impl FileWriter {
    pub fn create(draft: &Path, header: &Header, ledger: &Ledger) -> Result<FileWriter> {
        let mut writer = Writer::create(draft, in_parts(header))?;
        writer.json(QUESTIONS, ledger)?;
        Ok(FileWriter { writer, part: None })
    }

    /// Adds a piece. Those of one part must come together.
    pub fn add(&mut self, part: u64, piece: &[u8]) -> Result<()> {
        if self.part.replace(part) != Some(part) {
            self.writer
                .section(&format!("{PART}{part}"), Storage::Zstd)?;
        }
        self.writer.write(&(piece.len() as u32).to_le_bytes())?;
        self.writer.write(piece)
    }

    pub fn publish(self, path: &Path) -> Result<()> {
        self.writer.publish(path)
    }
}
