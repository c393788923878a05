//! Compressed work. A *blob* is a string of bytes that is held in memory or has been spilled to a
//! *pack*: a file of blobs that is written once.

use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::rules::{Error, Result};

pub const EXTENSION: &str = "pack";

#[derive(Serialize, Deserialize)]
pub enum Blob {
    Held(#[serde(with = "serde_bytes")] Box<[u8]>),
    Spilled {
        pack: u32,
        offset: u64,
        length: u32,
        crc: u32,
    },
}

impl Blob {
    /// The memory that spilling it would free, including the allocator's overhead.
    pub fn resident(&self) -> u64 {
        match self {
            Blob::Held(bytes) => bytes.len() as u64 + 16,
            Blob::Spilled { .. } => 0,
        }
    }

    /// The pack that it has been spilled to, if any.
    pub fn pack(&self) -> Option<u32> {
        match *self {
            Blob::Held(_) => None,
            Blob::Spilled { pack, .. } => Some(pack),
        }
    }
}

/// One rank's packs. A pack's path is this one, with the pack's number before the extension.
#[derive(Clone, Default)]
pub struct Packs(pub PathBuf);

impl Packs {
    fn path(&self, pack: u32) -> PathBuf {
        self.0.with_extension(format!("{pack}.{EXTENSION}"))
    }

    /// The bytes of a blob. Those that come from a pack must pass their checksum.
    pub fn read<'a>(&self, blob: &'a Blob) -> Result<Cow<'a, [u8]>> {
        match *blob {
            Blob::Held(ref bytes) => Ok(Cow::Borrowed(bytes)),
            Blob::Spilled {
                pack,
                offset,
                length,
                crc,
            } => {
                let path = self.path(pack);
                let bytes = read_range(&path, offset, length)?;
                if crc32fast::hash(&bytes) != crc {
                    return Err(Error::damaged(&path, "a block fails its checksum", None));
                }
                Ok(Cow::Owned(bytes))
            }
        }
    }

    /// Moves the blobs that are in memory to a new pack, if there are any. If that fails, they all
    /// stay in memory.
    pub fn spill<'a>(&self, pack: u32, blobs: impl Iterator<Item = &'a mut Blob>) -> Result<()> {
        let held: Vec<&mut Blob> = blobs.filter(|blob| blob.pack().is_none()).collect();
        if held.is_empty() {
            return Ok(());
        }
        let path = self.path(pack);
        if let Err(cause) = write_pack(&path, &held) {
            self.remove(pack);
            return Err(Error::io("write", &path, &cause));
        }
        let mut offset = 0;
        for blob in held {
            if let Blob::Held(bytes) = blob {
                let length = bytes.len() as u32;
                let crc = crc32fast::hash(bytes);
                *blob = Blob::Spilled {
                    pack,
                    offset,
                    length,
                    crc,
                };
                offset += u64::from(length);
            }
        }
        Ok(())
    }

    /// Waits until a pack is safely on disk.
    pub fn sync(&self, pack: u32) -> Result<()> {
        let path = self.path(pack);
        let failed = |cause| Error::io("write", &path, &cause);
        let file = File::options().write(true).open(&path).map_err(failed)?;
        file.sync_all().map_err(failed)
    }

    /// Removes a pack. A failure is ignored: the pack only takes room until its folder is removed.
    pub fn remove(&self, pack: u32) {
        let _ = fs::remove_file(self.path(pack));
    }
}

fn read_range(path: &Path, offset: u64, length: u32) -> Result<Vec<u8>> {
    let failed = |cause: io::Error| match cause.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::UnexpectedEof => {
            Error::damaged(path, "it is missing or cut short", None)
        }
        _ => Error::io("read", path, &cause),
    };
    let mut file = File::open(path).map_err(failed)?;
    file.seek(SeekFrom::Start(offset)).map_err(failed)?;
    let mut bytes = vec![0; length as usize];
    file.read_exact(&mut bytes).map_err(failed)?;
    Ok(bytes)
}

fn write_pack(path: &Path, blobs: &[&mut Blob]) -> io::Result<()> {
    let mut file = BufWriter::with_capacity(1 << 18, File::create(path)?);
    for blob in blobs {
        if let Blob::Held(bytes) = blob {
            file.write_all(bytes)?;
        }
    }
    file.flush()
}
