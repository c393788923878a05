//! Counts the colourings that alternate play can give, by their value in a diagram.

use std::ops::AddAssign;

use foregone_core::{
    job::Job,
    rules::{Error, Side},
};
use serde::{Deserialize, Serialize};

use super::builder::Builder;
use crate::{
    cache::CacheShape,
    count::count_words,
    driver,
    manager::Manager,
    node::NodeId,
    operation::Halt,
    plan::{Next, Roots, SolvePlan},
    sizing::Shape,
};

/// The colourings of some cells in which Black is so many stones ahead.
#[derive(Clone, Copy)]
pub struct Balanced {
    /// The number of cells.
    pub cells: usize,
    /// Black's stones minus White's.
    pub lead: isize,
    /// Whether to count them apart by their number of empty cells, which takes far more memory.
    pub by_empty: bool,
}

/// Some colourings that lead to the same node.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Leaf {
    /// The node, which in a sound diagram is a constant.
    pub node: NodeId,
    /// Their number of empty cells, or 0 if they are not counted apart by it.
    pub empty: usize,
    /// How many they are.
    pub count: u128,
}

/// Gives the children of a node.
type Children<'a> = dyn Fn(NodeId) -> Result<[NodeId; 3], Error> + 'a;

impl Balanced {
    /// Counts them by where they lead from `root`.
    pub(super) fn count(
        self,
        root: NodeId,
        children: &Children,
        job: &Job,
    ) -> Result<Vec<Leaf>, Error> {
        if self.lead.unsigned_abs() > self.cells {
            Ok(Vec::new())
        } else if self.cells <= 40 {
            // The counts take most of the memory, and 3^40 fits in 64 bits.
            self.count_in::<u64>(root, children, job)
        } else {
            self.count_in::<u128>(root, children, job)
        }
    }

    fn count_in<C>(self, root: NodeId, children: &Children, job: &Job) -> Result<Vec<Leaf>, Error>
    where
        C: Copy + Default + From<u8> + Into<u128> + for<'a> AddAssign<&'a C>,
    {
        let Balanced {
            cells,
            lead,
            by_empty,
        } = self;
        // If a letter weighs as much as the index of its branch, a word weighs the number of cells
        // plus Black's lead. To tell the number of stones too, a white stone weighs 1 instead, and
        // a black one more than all the white ones.
        let target = cells.saturating_add_signed(lead);
        let black_weight = cells + 1;
        let weights = if by_empty {
            [1, 0, black_weight]
        } else {
            [0, 1, 2]
        };
        let window = |read: usize| {
            if by_empty {
                0..(read.min(target / 2) + 1) * black_weight
            } else {
                target.saturating_sub(2 * (cells - read))..target.min(2 * read) + 1
            }
        };
        let edges = |id| Ok(children(id)?.into_iter().zip(weights));

        let mut leaves = Vec::new();
        for (node, counts) in count_words::<_, C, _>(root, cells, window, edges, job)? {
            for (weight, count) in counts.into_iter().map(C::into).enumerate() {
                if count == 0 {
                    continue;
                }
                let blacks = weight / black_weight;
                let whites = weight % black_weight;
                if !by_empty {
                    leaves.push(Leaf {
                        node,
                        empty: 0,
                        count,
                    });
                } else if whites.checked_add_signed(lead) == Some(blacks) {
                    leaves.push(Leaf {
                        node,
                        empty: cells - blacks - whites,
                        count,
                    });
                }
            }
        }
        Ok(leaves)
    }
}

/// Builds a function for a side to move.
type Classify<'a> = dyn Fn(Side, &Builder) -> Result<NodeId, Halt> + Sync + 'a;

/// Counts colourings by a property that follows from the rules alone, and so needs no table.
///
/// For each side to move, `classify` builds a function whose constants are the `classes`, and that
/// side's `colourings` are counted by it.
pub fn count_classes(
    classes: u32,
    colourings: [Balanced; 2],
    classify: &Classify,
    job: &Job,
) -> Result<[Vec<Leaf>; 2], Error> {
    let plan = ClassCount {
        classes,
        colourings,
        classify,
        job,
    };
    Ok(driver::run(&plan, None, job)?.leaves)
}

/// The solve plan of [`count_classes`], with a step for each side to move.
struct ClassCount<'a> {
    classes: u32,
    colourings: [Balanced; 2],
    classify: &'a Classify<'a>,
    job: &'a Job,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Counts {
    counted_sides: usize,
    leaves: [Vec<Leaf>; 2],
}

impl Roots for Counts {
    /// The leaves are constants, whose ids never change.
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId> {
        std::iter::empty()
    }
}

impl SolvePlan<3> for ClassCount<'_> {
    type State = Counts;

    fn shape(&self) -> Shape {
        Shape {
            branches: 3,
            constants: self.classes,
            expected_nodes: 1e5,
            state_bytes: 0,
            narrow: CacheShape::for_joins(2.0),
            wide: CacheShape::UNUSED,
        }
    }

    fn begin(&self) -> Counts {
        Counts::default()
    }

    fn accepts(&self, _: &Counts) -> bool {
        false
    }

    fn step(&self, manager: &Manager<3>, state: &mut Counts, _: usize) -> Result<Next, Halt> {
        let mover = Side::after(state.counted_sides);
        let root = (self.classify)(mover, &Builder::new(manager, self.classes))?;
        match self.colourings[mover].count(root, &|id| Ok(manager.node(id)), self.job) {
            Ok(leaves) => state.leaves[mover] = leaves,
            Err(error) => return Ok(Next::Fail(error)),
        }
        state.counted_sides += 1;
        match mover {
            Side::First => Ok(Next::Step("counting".into(), 0.5)),
            Side::Second => Ok(Next::Done),
        }
    }
}
