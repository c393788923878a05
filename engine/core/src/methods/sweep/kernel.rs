//! Compiles the part of the sweep that sees only keys, once for `u64` and once for `u128`.
//!
//! Rust compiles a generic function in each crate that uses it. Code that is generic over a game
//! therefore calls this part through a trait object, whose methods are compiled in this crate.

use super::{
    backward,
    codec::Number,
    forward, gather, redeal,
    sorted_table::{self, Group, SortedTable},
    space::{Location, ReachableSpace},
};
use crate::{
    job::Task,
    rules::{Result, Value},
};

/// The type of a position's key: `u64` or `u128`.
pub trait Key: Number + HasKernel {}

impl Key for u64 {}

impl Key for u128 {}

/// A type of key for which the kernel has been compiled.
pub trait HasKernel: Sized + 'static {
    /// The kernel for keys of this type.
    fn kernel() -> &'static dyn Kernel<Self>;
}

impl HasKernel for u64 {
    // Inlining this would bring the kernel's methods into the caller's crate.
    #[inline(never)]
    fn kernel() -> &'static dyn Kernel<u64> {
        &Compiled
    }
}

impl HasKernel for u128 {
    #[inline(never)]
    fn kernel() -> &'static dyn Kernel<u128> {
        &Compiled
    }
}

/// The entry points that depend on the type of key, but not on the game.
pub trait Kernel<K> {
    /// Solves the reachable positions, which have about `estimate` keys, and writes their table.
    fn solve(
        &self,
        space: &dyn ReachableSpace<K>,
        estimate: Option<f64>,
        task: &Task,
    ) -> Result<()>;

    /// The value at each location, where there is one and the table holds it.
    fn values(
        &self,
        table: &SortedTable,
        locations: &[Option<Location<K>>],
    ) -> Result<Vec<Option<Value>>>;

    /// Decodes one group of a table.
    fn group(&self, table: &SortedTable, number: usize) -> Result<Group<K>>;

    /// Reads a whole table, and checks that its contents are possible.
    fn check(&self, table: &SortedTable) -> Result<()>;
}

struct Compiled;

impl<K: Number> Kernel<K> for Compiled {
    fn solve(
        &self,
        space: &dyn ReachableSpace<K>,
        estimate: Option<f64>,
        task: &Task,
    ) -> Result<()> {
        let mut work = redeal::open(space, task)?;
        let finding = task.job().progress().phase("finding positions");
        if work.is_new() {
            forward::seed(space, &mut work, task)?;
        }
        work.choose_witnesses(space);

        let keys_here = estimate.map(|keys| keys / task.job().ranks() as f64);
        // Where un-moves are generated, they are most of the work.
        let forward_share = if space.has_origins() { 0.3 } else { 0.55 };
        forward::run(space, &mut work, keys_here, forward_share, task)?;
        drop(finding);

        let unmoves = (space.has_origins() && !space.tiers_rise()).then_some(space);
        let backward_share = forward_share..gather::PROGRESS_AT_START;
        backward::run(space, unmoves, &mut work, backward_share, task)?;

        gather::write(space, &mut work, &sorted_table::encoding(), task)
    }

    fn values(
        &self,
        table: &SortedTable,
        locations: &[Option<Location<K>>],
    ) -> Result<Vec<Option<Value>>> {
        table.values(locations)
    }

    fn group(&self, table: &SortedTable, number: usize) -> Result<Group<K>> {
        table.group(number)
    }

    fn check(&self, table: &SortedTable) -> Result<()> {
        table.check::<K>()
    }
}
