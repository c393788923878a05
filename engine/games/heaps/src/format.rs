//! The format of a table of values. It has these sections:
//!
//! ```text
//! shape   JSON: the bytes of each value, and the period if one is proved
//! values  Grundy values; in misère play, 0 for a loss and 1 for a win.
//!         With a period, only those before the first repeat
//! plies   remoteness, in a table with distances
//! ```

use foregone_core::methods::grundy::Period;
use serde::{Deserialize, Serialize};

pub const ENCODING: &str = "heap-values/1";
/// The bytes of the remoteness of a pair of heaps.
pub const PAIR_PLIES: usize = 2;
/// The bytes of the remoteness of a single heap.
pub const HEAP_PLIES: usize = 4;

/// The contents of the section `shape`.
#[derive(Serialize, Deserialize)]
pub struct Shape {
    pub value_bytes: usize,
    pub period: Option<Period>,
}
