//! One table that all the ranks write together, with the bytes that one process would write.
//!
//! Each rank compresses, checksums and writes its own parts of the file. The SHA-256 is one chain,
//! so the ranks hash their parts in turn, and pass on its state.

use std::{mem, path::Path};

use serde::Serialize;
use serde_bytes::ByteBuf;

use super::{Job, Task, aligner::Aligner};
use crate::{
    rules::{Error, Result},
    table::{
        Header, Storage, Writer,
        parts::{
            BLOCK_BYTES, BlockList, Compressed, Directory, Draft, Extent, Fingerprint,
            PRELUDE_BYTES,
        },
    },
};

/// Ranks write whole multiples of this, which is at least a page on any machine. A network file
/// system may lose data if two machines write to one page.
const PAGE_BYTES: usize = 64 << 10;

/// Writes the sections of a table. Every rank must make the same calls.
pub(crate) struct JointWriter<'a> {
    job: &'a Job,
    file: File<'a>,
}

enum File<'a> {
    /// The writer, and the length of its open section.
    Alone(&'a mut Writer, u64),
    Shared(&'a mut SharedFile),
}

impl JointWriter<'_> {
    /// Ends the section being written, and starts another.
    pub fn section(&mut self, name: &str, storage: Storage) -> Result<()> {
        match &mut self.file {
            File::Alone(writer, length) => {
                *length = 0;
                self.job.parallel(|| writer.section(name, storage))
            }
            File::Shared(file) => file.section(name, storage, self.job),
        }
    }

    /// Adds the bytes of each rank in turn, and returns where this rank's start in the section.
    pub fn append(&mut self, bytes: Vec<u8>) -> Result<u64> {
        match &mut self.file {
            File::Alone(writer, length) => {
                let start = mem::replace(length, *length + bytes.len() as u64);
                self.job.parallel(|| writer.hand_over(bytes))?;
                Ok(start)
            }
            File::Shared(file) => file.append(bytes, false, self.job),
        }
    }

    /// Writes a whole section that holds rank 0's `value` as JSON.
    pub fn json(&mut self, name: &str, value: &impl Serialize) -> Result<()> {
        self.section(name, Storage::Zstd)?;
        let json = match self.job.rank() {
            0 => to_json(value)?,
            _ => Vec::new(),
        };
        self.append(json).map(drop)
    }
}

impl Task<'_> {
    /// [`Task::write_table`] on all the ranks at once.
    pub(crate) fn write_jointly(
        &self,
        encoding: &str,
        contents: &mut dyn FnMut(&mut JointWriter) -> Result<()>,
    ) -> Result<()> {
        let job = self.job();
        if job.ranks() == 1 {
            return self.write_table(encoding, |writer| {
                let file = File::Alone(writer, 0);
                contents(&mut JointWriter { job, file })
            });
        }
        let mut shared = SharedFile::create(self, self.header(encoding))?;
        let file = File::Shared(&mut shared);
        contents(&mut JointWriter { job, file })?;
        shared.publish(&self.path, job)
    }
}

/// One rank's view of the file.
struct SharedFile {
    draft: Draft,
    /// All the bytes of the file.
    pages: Aligner<Vec<u8>>,
    fingerprint: Fingerprint,
    header: Header,
    finished: Vec<Extent>,
    open: Option<OpenSection>,
}

struct OpenSection {
    extent: Extent,
    /// Its bytes before compression.
    blocks: Aligner<Vec<u8>>,
    /// This rank's part of the block list from each round.
    block_list: Vec<Vec<u8>>,
}

impl SharedFile {
    fn create(task: &Task, header: Header) -> Result<SharedFile> {
        let job = task.job();
        let (name, created) = task.create_on_first_rank()?;
        let draft = match created {
            Some(draft) => draft,
            None => Draft::join(&task.folder.join(name))?,
        };
        let mut file = SharedFile {
            draft,
            pages: Aligner::new(PAGE_BYTES),
            fingerprint: Fingerprint::new(&header),
            header,
            finished: Vec::new(),
            open: None,
        };
        let prelude_bytes = if job.rank() == 0 { PRELUDE_BYTES } else { 0 };
        file.write(vec![0; prelude_bytes], job)?;
        Ok(file)
    }

    /// Adds the bytes of each rank to the file, and returns where this rank's start.
    fn write(&mut self, bytes: Vec<u8>, job: &Job) -> Result<u64> {
        let pages = self.pages.align(bytes, false, job)?;
        self.draft.write_at(pages.start, &pages.part)?;
        Ok(pages.added_at)
    }

    fn section(&mut self, name: &str, storage: Storage, job: &Job) -> Result<()> {
        self.end_section(job)?;
        self.open = Some(OpenSection {
            extent: Extent::new(name, storage, self.pages.position()),
            blocks: Aligner::new(BLOCK_BYTES),
            block_list: Vec::new(),
        });
        Ok(())
    }

    fn append(&mut self, bytes: Vec<u8>, is_last: bool, job: &Job) -> Result<u64> {
        let mut open = self.open.take().expect("a section has been started");
        let blocks = open.blocks.align(bytes, is_last, job)?;
        if !blocks.holders.is_empty() {
            self.hash_in_turn(&blocks.part, &blocks.holders, job)?;
            let entries = self.store(blocks.part, &open.extent, job)?;
            open.block_list.push(entries);
        }
        self.open = Some(open);
        Ok(blocks.added_at)
    }

    /// Writes this rank's blocks of a round, and returns their entries in the block list.
    fn store(&mut self, blocks: Vec<u8>, section: &Extent, job: &Job) -> Result<Vec<u8>> {
        let mut list = BlockList::default();
        if section.storage == Storage::Raw {
            job.parallel(|| list.add_raw(&blocks));
            list.end_raw();
            self.write(blocks, job)?;
        } else {
            let compressed = job.parallel(|| Compressed::new(&blocks))?;
            let start = self.write(compressed.bytes, job)?;
            list = BlockList::starting_at(start - section.offset);
            list.add_frames(&compressed.frames);
        }
        Ok(list.into_bytes())
    }

    fn hash_in_turn(&mut self, bytes: &[u8], holders: &[usize], job: &Job) -> Result<()> {
        for &holder in holders {
            let mut state = Vec::new();
            if holder == job.rank() {
                self.fingerprint.contents(bytes);
                state = self.fingerprint.state();
            }
            let states = job.share(ByteBuf::from(state))?;
            self.fingerprint = Fingerprint::resume(&states[holder])
                .ok_or_else(|| Error::Failed("a rank sent an impossible SHA-256".into()))?;
        }
        Ok(())
    }

    fn end_section(&mut self, job: &Job) -> Result<()> {
        if self.open.is_some() {
            self.append(Vec::new(), true, job)?;
        }
        let Some(mut open) = self.open.take() else {
            return Ok(());
        };
        open.extent.length = open.blocks.position();
        open.extent.stored = self.pages.position() - open.extent.offset;
        for entries in open.block_list {
            self.write(entries, job)?;
        }
        self.fingerprint.end_section(&open.extent);
        self.finished.push(open.extent);
        Ok(())
    }

    /// Once every rank's part is on disk, rank 0 completes the file and gives it its name.
    fn publish(mut self, path: &Path, job: &Job) -> Result<()> {
        self.end_section(job)?;
        self.draft.sync()?;
        job.share(())?;
        if job.rank() == 0 {
            job.progress().check_leases()?;
            let directory = to_json(&Directory {
                header: self.header,
                sections: self.finished,
                sha256: self.fingerprint.finish(),
            })?;
            let (start, last_page) = self.pages.into_rest();
            self.draft.reopen()?;
            self.draft.write_at(start, &last_page)?;
            self.draft.publish(&directory, path)?;
        }
        job.share(()).map(drop)
    }
}

fn to_json(value: &impl Serialize) -> Result<Vec<u8>> {
    serde_json::to_vec(value)
        .map_err(|cause| Error::Failed(format!("cannot encode a table's section: {cause}")))
}
