//! Counts the colourings that alternate play can give.

use std::ops::AddAssign;

use crate::{
    job::Job,
    methods::diagram::{NodeId, count_words},
    rules::Result,
};

/// The colourings of some cells in which Black is so many stones ahead.
#[derive(Clone, Copy)]
pub struct Balanced {
    pub cells: usize,
    pub lead: isize,
    /// Whether to count them apart by their number of empty cells, which takes far more memory. If not, it is given as 0.
    pub by_empty: bool,
}

/// Where some colourings lead, their number of empty cells, and how many they are.
type Leaf = (NodeId, usize, u128);

impl Balanced {
    /// Counts them by where they lead from `root`.
    pub fn count(
        self,
        root: NodeId,
        node: &dyn Fn(NodeId) -> Result<[NodeId; 3]>,
        job: &Job,
    ) -> Result<Vec<Leaf>> {
        match self.cells {
            _ if self.lead.unsigned_abs() > self.cells => Ok(Vec::new()),
            // The counts take most of the memory, and 3^40 fits in 64 bits.
            ..=40 => self.count_in::<u64>(root, node, job),
            _ => self.count_in::<u128>(root, node, job),
        }
    }

    fn count_in<C>(
        self,
        root: NodeId,
        node: &dyn Fn(NodeId) -> Result<[NodeId; 3]>,
        job: &Job,
    ) -> Result<Vec<Leaf>>
    where
        C: Copy + Default + From<u8> + Into<u128> + for<'a> AddAssign<&'a C>,
    {
        // A letter's weight is its branch, so a word's is the number of cells plus Black's lead. To tell the stones
        // too, a white one is 1, and a black one more than all the white.
        let Balanced {
            cells,
            lead,
            by_empty,
        } = self;
        let (weight, black) = (cells.saturating_add_signed(lead), cells + 1);
        let window = |read: usize| match by_empty {
            false => weight.saturating_sub(2 * (cells - read))..weight.min(2 * read) + 1,
            true => 0..(read.min(weight / 2) + 1) * black,
        };
        let weights = if by_empty { [1, 0, black] } else { [0, 1, 2] };
        let mut leaves = Vec::new();
        for (leaf, counts) in count_words::<_, C, _>(
            root,
            cells,
            window,
            |id| Ok(node(id)?.into_iter().zip(weights)),
            job,
        )? {
            for (place, count) in counts
                .into_iter()
                .map(C::into)
                .enumerate()
                .filter(|&(_, count)| count > 0)
            {
                let (blacks, whites) = (place / black, place % black);
                if !by_empty || whites.checked_add_signed(lead) == Some(blacks) {
                    leaves.push((
                        leaf,
                        if by_empty { cells - blacks - whites } else { 0 },
                        count,
                    ));
                }
            }
        }
        Ok(leaves)
    }
}
