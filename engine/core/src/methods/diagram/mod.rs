//! Method 1: decision diagrams, which solve whole sets of positions at once.
//!
//! A position is read as a word, and the value function is a shared graph of its sub-functions. A node is `N` words:
//! first the ids of its branches, then whatever the game keeps on its edges. Children have lower ids than parents,
//! and the lowest ids are constants, whose every word is their own id.
//!
//! A game supplies a [`SolvePlan`] made of [`Operation`]s. Nearly all the time goes in cache misses, so every operation
//! takes a batch of requests and prefetches for all of them together.

/// Implements the packing of an [`Operation`] whose answer is a node's id.
#[macro_export]
macro_rules! ids_are_answers {
    () => {
        #[inline(always)]
        fn pack(&self, id: $crate::methods::diagram::NodeId, _: u32) -> u64 {
            u64::from(id.get())
        }

        #[inline(always)]
        fn unpack(
            &self,
            _: Self::Request,
            packed: u64,
            _: u32,
        ) -> $crate::methods::diagram::NodeId {
            $crate::methods::diagram::NodeId::new(packed as u32)
        }
    };
}
pub use ids_are_answers;

mod cache;
mod count;
mod driver;
mod file;
mod join;
mod manager;
mod node;
mod pages;
pub mod placing;
mod sizing;
mod unique;

pub use count::count_words;
pub use driver::{Next, Roots, SolvePlan, layout, run, solve};
pub use file::{Solved, StoredDiagram};
pub use join::{Join, Operands, Relabel};
pub use manager::{Manager, Operation, Triage};
pub use node::{NodeId, Opcode, key};
pub use sizing::{CacheShape, Shape};

/// The name of this method.
pub const METHOD: &str = "diagram";

/// Why an operation gave up. Nothing half done is left in the caches, so it can be tried again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The store has no room for another node.
    Full,
    /// The job was told to stop.
    Stopped,
}

// Hex's `connection.rs` still uses these two names. They go when it uses the new ones.
#[doc(hidden)]
pub use Manager as Core;
#[doc(hidden)]
pub type Flow<T> = Result<T, Halt>;
