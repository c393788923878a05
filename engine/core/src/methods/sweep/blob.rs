//! Bytes of work, held in memory or spilled to a pack: a file of blobs that is written once.

use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    path::PathBuf,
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
    /// The memory that spilling it would free, with the allocator's share.
    pub fn resident(&self) -> u64 {
        match self {
            Blob::Held(bytes) => bytes.len() as u64 + 16,
            Blob::Spilled { .. } => 0,
        }
    }

    pub fn pack(&self) -> Option<u32> {
        match *self {
            Blob::Held(_) => None,
            Blob::Spilled { pack, .. } => Some(pack),
        }
    }
}

/// Where a rank's packs are: any file of its work folder, whose extension gives way to a pack's number.
#[derive(Clone, Default)]
pub struct Packs(pub PathBuf);

impl Packs {
    fn path(&self, pack: u32) -> PathBuf {
        self.0.with_extension(format!("{pack}.{EXTENSION}"))
    }

    pub fn read<'a>(&self, blob: &'a Blob) -> Result<Cow<'a, [u8]>> {
        let (pack, offset, length, crc) = match *blob {
            Blob::Held(ref bytes) => return Ok(Cow::Borrowed(bytes)),
            Blob::Spilled {
                pack,
                offset,
                length,
                crc,
            } => (pack, offset, length, crc),
        };
        let (path, mut bytes) = (self.path(pack), vec![0; length as usize]);
        let read = File::open(&path).and_then(|mut file| {
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(&mut bytes)
        });
        let damaged = |cause: &str| Err(Error::damaged(&path, cause, None));
        match read {
            Ok(()) if crc32fast::hash(&bytes) == crc => Ok(bytes.into()),
            Ok(()) => damaged("a block fails its checksum"),
            Err(cause)
                if matches!(
                    cause.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::UnexpectedEof
                ) =>
            {
                damaged("it is missing or cut short")
            }
            Err(cause) => Err(Error::io("read", &path, &cause)),
        }
    }

    /// Moves the blobs that are in memory to a new pack, if there are any. If it fails, they all stay in memory.
    pub fn spill<'a>(&self, pack: u32, blobs: impl Iterator<Item = &'a mut Blob>) -> Result<()> {
        let held: Vec<&mut Blob> = blobs.filter(|blob| blob.pack().is_none()).collect();
        if held.is_empty() {
            return Ok(());
        }
        let bytes_of = |blob| {
            if let Blob::Held(bytes) = blob {
                bytes
            } else {
                Box::default()
            }
        };
        let path = self.path(pack);
        let written = File::create(&path).and_then(|file| {
            let mut file = BufWriter::with_capacity(1 << 18, file);
            held.iter().try_for_each(|blob| {
                if let Blob::Held(bytes) = blob {
                    file.write_all(bytes)
                } else {
                    Ok(())
                }
            })?;
            file.flush()
        });
        if let Err(cause) = written {
            self.remove(pack);
            return Err(Error::io("write", &path, &cause));
        }
        let mut offset = 0;
        for blob in held {
            let bytes = bytes_of(std::mem::replace(blob, Blob::Held(Box::default())));
            *blob = Blob::Spilled {
                pack,
                offset,
                length: bytes.len() as u32,
                crc: crc32fast::hash(&bytes),
            };
            offset += bytes.len() as u64;
        }
        Ok(())
    }

    pub fn sync(&self, pack: u32) -> Result<()> {
        let path = self.path(pack);
        let synced = File::options()
            .write(true)
            .open(&path)
            .and_then(|file| file.sync_all());
        synced.map_err(|cause| Error::io("write", &path, &cause))
    }

    /// A pack that stays behind only takes room, until its folder goes.
    pub fn remove(&self, pack: u32) {
        let _ = fs::remove_file(self.path(pack));
    }
}
