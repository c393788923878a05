//! The table file: a header and named, checksummed sections of bytes. What the bytes mean is a method's business.
//!
//! `docs/table-format.md` specifies the layout.

mod format;
mod label;
mod map;
mod reader;
mod section;
#[cfg(unix)]
mod sigbus;
mod writer;

pub use format::{Header, Storage};
pub(crate) use label::CONTENTS_MARK;
pub use label::Label;
pub use reader::Table;
pub use section::Section;
pub use writer::Writer;
