//! Counts the members of a set by their value in a function, without listing them.
//!
//! The two diagrams are walked together, a cell at a time. Prefixes that lead to the same two nodes
//! with as many stones are counted together. Counts only add up, so where there are too many for
//! the memory, some are sent on ahead to the end.

use std::collections::BTreeMap;

use foregone_core::{
    job::Job,
    rules::{Error, Result},
};
use rayon::prelude::*;

use super::columns::Columns;
use crate::{
    node::NodeId,
    placing::{branch::Branch, count::Leaf},
};

/// The groups that are taken one cell on between two looks at the memory.
const BLOCK: usize = 1 << 12;
const STONE_BITS: u32 = 6;

/// Gives the children of a node.
pub type Children<'a> = dyn Fn(NodeId) -> Result<[NodeId; 3]> + 'a;

/// Some prefixes that are counted together.
#[derive(Clone, Copy)]
struct Group {
    function: NodeId,
    /// The set's node, and under it the number of stones.
    rest: u64,
    count: u64,
}

impl Group {
    #[inline(always)]
    fn key(&self) -> u128 {
        u128::from(self.function.get()) << 64 | u128::from(self.rest)
    }
}

/// A function and a set to count.
pub struct Tally<'a> {
    pub columns: &'a Columns,
    pub function: &'a Children<'a>,
    /// The set's nodes, by id.
    pub set: &'a [[NodeId; 3]],
    pub job: &'a Job,
}

/// A count in progress.
struct Walk {
    /// The groups that are to read each place. The last list is of whole words.
    waiting: Vec<Vec<Group>>,
    /// The whole words, by the function's node and their number of empty cells.
    leaves: BTreeMap<(NodeId, usize), u128>,
}

impl Tally<'_> {
    /// The members of the set at `set`, by where they lead from `function` and by their number of
    /// empty cells. Those that lead to the constant 0 are left out.
    pub fn count(&self, function: NodeId, set: NodeId) -> Result<Vec<Leaf>> {
        let mut walk = Walk {
            waiting: vec![Vec::new(); self.columns.cells() + 1],
            leaves: BTreeMap::new(),
        };
        if function.get() != 0 && set.get() != 0 {
            walk.waiting[0].push(Group {
                function,
                rest: set.get() << STONE_BITS,
                count: 1,
            });
        }
        let bytes = self
            .job
            .usable_memory()
            .saturating_sub(size_of_val(self.set) as u64);
        // A list that grows may be held twice for a moment.
        let room = bytes as usize / 2 / size_of::<Group>();
        self.finish(&mut walk, 0, room)?;
        let leaves = walk.leaves.into_iter();
        Ok(leaves
            .map(|((node, empty), count)| Leaf { node, empty, count })
            .collect())
    }

    /// Takes every group that waits at `first` or later to the end, holding about `room` at most.
    fn finish(&self, walk: &mut Walk, first: usize, room: usize) -> Result<()> {
        let cells = self.columns.cells();
        for place in first..cells {
            if first == 0 {
                self.job
                    .progress()
                    .advance("counting", place as f64 / cells as f64);
            }
            let mut groups = std::mem::take(&mut walk.waiting[place]);
            self.merge(&mut groups)?;
            for block in groups.chunks(BLOCK) {
                self.job.check_stopped()?;
                self.read(walk, place, block)?;
                let ahead: usize = walk.waiting[place + 1..].iter().map(Vec::len).sum();
                let room_ahead = room.saturating_sub(groups.len());
                if ahead > room_ahead / 2 {
                    self.finish(walk, place + 1, room_ahead)?;
                }
            }
        }
        for group in std::mem::take(&mut walk.waiting[cells]) {
            let empty = cells - (group.rest % (1 << STONE_BITS)) as usize;
            *walk.leaves.entry((group.function, empty)).or_default() += u128::from(group.count);
        }
        Ok(())
    }

    /// Sorts groups, and makes one of those that are alike.
    fn merge(&self, groups: &mut Vec<Group>) -> Result<()> {
        self.job
            .parallel(|| groups.par_sort_unstable_by_key(Group::key));
        let mut overflows = false;
        groups.dedup_by(|later, kept| {
            let is_alike = later.key() == kept.key();
            if is_alike {
                let (sum, is_wrapped) = kept.count.overflowing_add(later.count);
                kept.count = sum;
                overflows |= is_wrapped;
            }
            is_alike
        });
        groups.shrink_to_fit();
        if overflows {
            return Err(Error::Refused(
                "there are too many positions to count".into(),
            ));
        }
        Ok(())
    }

    /// Takes these groups past one cell.
    fn read(&self, walk: &mut Walk, place: usize, groups: &[Group]) -> Result<()> {
        // The nodes are loaded in a loop of their own, so that the cache misses overlap.
        let set_of = |group: &Group| self.set[(group.rest >> STONE_BITS) as usize];
        let sets: Vec<[NodeId; 3]> = groups.iter().map(set_of).collect();
        for (group, set) in groups.iter().zip(sets) {
            let function = (self.function)(group.function)?;
            for branch in Branch::ALL {
                if function[branch].get() == 0 || set[branch].get() == 0 {
                    continue;
                }
                let stones = group.rest % (1 << STONE_BITS) + u64::from(branch != Branch::Empty);
                walk.waiting[self.columns.next(place, branch)].push(Group {
                    function: function[branch],
                    rest: set[branch].get() << STONE_BITS | stones,
                    count: group.count,
                });
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;

    /// The nodes of a random function with so many constants, whose root is the last.
    fn random_diagram(columns: &Columns, constants: u32, seed: u64) -> Vec<[NodeId; 3]> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut nodes: Vec<_> = (0..constants).map(|id| [NodeId::constant(id); 3]).collect();
        let mut levels = vec![0..u64::from(constants); columns.cells() + 1];
        for place in (0..columns.cells()).rev() {
            let first = nodes.len() as u64;
            for _ in 0..150 {
                let later = Branch::ALL.map(|branch| levels[columns.next(place, branch)].clone());
                nodes.push(later.map(|level| NodeId::new(random.random_range(level))));
            }
            levels[place] = first..nodes.len() as u64;
        }
        nodes
    }

    /// The middle levels have more groups than a block holds.
    #[test]
    fn a_count_in_any_memory_is_that_of_listing_every_word() {
        let columns = Columns::new(vec![3, 4, 2, 3]);
        let function = random_diagram(&columns, 4, 1);
        let set = random_diagram(&columns, 2, 2);
        let roots = [&function, &set].map(|nodes| NodeId::new(nodes.len() as u64 - 1));

        let mut expected = BTreeMap::new();
        let mut waiting = vec![(0, roots, columns.cells())];
        while let Some((place, [f, member], empty)) = waiting.pop() {
            if place < columns.cells() {
                for branch in Branch::ALL {
                    let children = [function[f.index()][branch], set[member.index()][branch]];
                    let empty = empty - usize::from(branch != Branch::Empty);
                    waiting.push((columns.next(place, branch), children, empty));
                }
            } else if f.get() != 0 && member.get() != 0 {
                *expected.entry((f, empty)).or_insert(0) += 1;
            }
        }
        assert!(expected.len() > 20);

        for bytes in [0, 500_000, 1 << 30] {
            let job = Job::new(Some(1)).unwrap();
            let tally = Tally {
                columns: &columns,
                function: &|id| Ok(function[id.index()]),
                set: &set,
                job: &job.clone().with_memory(job.overhead() + bytes),
            };
            let leaves = tally.count(roots[0], roots[1]).unwrap().into_iter();
            let found: BTreeMap<_, _> = leaves
                .map(|leaf| ((leaf.node, leaf.empty), leaf.count))
                .collect();
            assert_eq!(found, expected, "in {bytes} bytes");
        }
    }
}
