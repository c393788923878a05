//! The table file: a header and named, checksummed sections of bytes. The method that writes a
//! table decides what its bytes mean.
//!
//! `docs/table-format.md` specifies the layout.

mod blocks;
mod draft;
mod format;
mod map;
mod reader;
mod section;
#[cfg(unix)]
mod sigbus;
mod stage;
#[cfg(test)]
mod tests;
mod writer;

pub use format::{Header, Storage};
pub use reader::Table;
pub use section::Section;
pub use writer::Writer;

/// What a [`Writer`] is made of, for a file that several processes write together.
pub(crate) mod parts {
    pub use crate::table::{
        blocks::{BlockList, Compressed},
        draft::Draft,
        format::{BLOCK_BYTES, Directory, Extent, Fingerprint, PRELUDE_BYTES},
    };
}
