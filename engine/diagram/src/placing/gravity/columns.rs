//! How the cells of a word stand in columns.

use crate::placing::branch::Branch;

/// The columns of a game with gravity. The *places* of the cells run up each column in turn.
///
/// ```
/// # use foregone_diagram::placing::{Branch, Columns};
/// let columns = Columns::new(vec![3, 2]);
/// assert_eq!(columns.next(1, Branch::Black), 2);
/// assert_eq!(columns.next(1, Branch::Empty), 3);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Columns {
    heights: Vec<usize>,
    /// For each place, the first place of the next column.
    ends: Vec<usize>,
}

impl Columns {
    /// Columns with so many cells each. None may have 0.
    pub fn new(heights: Vec<usize>) -> Columns {
        let mut ends = Vec::new();
        for &height in &heights {
            let end = ends.len() + height;
            ends.resize(end, end);
        }
        Columns { heights, ends }
    }

    /// The number of cells in each column.
    pub fn heights(&self) -> &[usize] {
        &self.heights
    }

    /// The number of cells in all.
    #[inline]
    pub fn cells(&self) -> usize {
        self.ends.len()
    }

    /// The place that is read after this one, if it holds this letter.
    #[inline]
    pub fn next(&self, place: usize, branch: Branch) -> usize {
        match branch {
            Branch::Empty => self.ends[place],
            _ => place + 1,
        }
    }

    /// Whether a place is the highest of its column.
    #[inline]
    pub fn is_top(&self, place: usize) -> bool {
        self.ends[place] == place + 1
    }
}
