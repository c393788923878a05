//! The layout that the writer and the reader share.
//!
//! ```text
//! prelude | section 1: blocks, block list | section 2 ... | directory (JSON)
//!
//! prelude     0       8         12            16            24              28            32
//!             | magic | version | dir. length | file length | directory CRC | prelude CRC |
//! block list  for each block: its CRC (4 bytes), and in a zstd section its end (8 bytes)
//! ```

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256, digest::common::hazmat::SerializableState};

use crate::rules::Label;

pub const MAGIC: [u8; 8] = *b"\x89FGT\r\n\x1a\n";
pub const VERSION: u32 = 1;
pub const PRELUDE_BYTES: usize = 32;
/// Sections are cut into blocks of this many bytes before compression.
pub const BLOCK_BYTES: usize = 4096;

/// What a file holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Header {
    /// The game, the method and the scope.
    pub label: Label,
    /// The mark of the game's rules; see [`Notation::revision`](crate::rules::Notation::revision).
    pub rules: String,
    /// The name and version of the sections' meaning, such as `diagram/1`.
    pub encoding: String,
}

impl Header {
    /// A header with these fields.
    pub fn new(label: Label, rules: String, encoding: &str) -> Header {
        Header {
            label,
            rules,
            encoding: encoding.into(),
        }
    }
}

/// How a section's blocks are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Storage {
    /// As they are, for bytes that are probed in a hot loop.
    Raw,
    /// Each compressed by itself.
    Zstd,
}

impl Storage {
    /// The size of an entry in the block list.
    pub(super) fn entry_bytes(self) -> usize {
        if self == Storage::Raw { 4 } else { 12 }
    }
}

/// Where a section lies. Its block list follows its stored bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Extent {
    pub name: String,
    pub storage: Storage,
    pub offset: u64,
    /// The number of bytes in the file.
    pub stored: u64,
    /// The number of bytes before compression.
    pub length: u64,
}

impl Extent {
    /// A section with no bytes yet.
    pub fn new(name: &str, storage: Storage, offset: u64) -> Extent {
        Extent {
            name: name.into(),
            storage,
            offset,
            stored: 0,
            length: 0,
        }
    }
}

/// The JSON at the end of a file.
#[derive(Debug, Serialize, Deserialize)]
pub struct Directory {
    #[serde(flatten)]
    pub header: Header,
    pub sections: Vec<Extent>,
    pub sha256: String,
}

/// The first bytes of a file that has this directory and this length.
pub fn prelude(directory: &[u8], file_length: u64) -> Vec<u8> {
    let mut bytes = MAGIC.to_vec();
    bytes.extend(VERSION.to_le_bytes());
    bytes.extend((directory.len() as u32).to_le_bytes());
    bytes.extend(file_length.to_le_bytes());
    bytes.extend(crc32fast::hash(directory).to_le_bytes());
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// The little-endian number in up to eight bytes.
#[inline]
pub fn read_number(bytes: &[u8]) -> u64 {
    let mut number = 0;
    for &byte in bytes.iter().rev() {
        number = (number << 8) | u64::from(byte);
    }
    number
}

/// The SHA-256 that users cite. It leaves out all that depends on zstd, whose output changes
/// between versions.
pub struct Fingerprint(Sha256);

impl Fingerprint {
    pub fn new(header: &Header) -> Fingerprint {
        // `rules` has the contents of a game's file, and where that file lay is no part of the
        // result. A book has its plies in a section.
        let Label {
            game: _,
            method,
            distance,
            from,
            pieces,
            ..
        } = &header.label;
        let game = header.label.game_without_path();
        let distance = distance.to_string();
        let pieces = pieces.map(|n| n.to_string()).unwrap_or_default();
        let from = from.clone().unwrap_or_default();
        let mut fingerprint = Fingerprint(Sha256::new());
        for field in [
            game,
            method,
            &distance,
            &from,
            &pieces,
            &header.rules,
            &header.encoding,
        ] {
            fingerprint.text(field);
        }
        fingerprint
    }

    fn text(&mut self, text: &str) {
        self.0.update(text);
        self.0.update((text.len() as u64).to_le_bytes());
    }

    pub fn contents(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    pub fn end_section(&mut self, extent: &Extent) {
        self.0.update(extent.length.to_le_bytes());
        self.text(&extent.name);
    }

    /// What another process needs to carry on.
    pub fn state(&self) -> Vec<u8> {
        self.0.serialize().to_vec()
    }

    pub fn resume(state: &[u8]) -> Option<Fingerprint> {
        let state = state.try_into().ok()?;
        Sha256::deserialize(state).ok().map(Fingerprint)
    }

    pub fn finish(self) -> String {
        hex::encode(self.0.finalize())
    }
}
