//! The letters of a word of cells.

use std::{
    hint::select_unpredictable,
    ops::{Index, IndexMut},
};

use foregone_core::rules::Side;

use crate::node::NodeId;

/// Two functions, indexed by the side to move: with Black to move, and then with White.
pub type Pair = [NodeId; 2];

/// What a cell holds, which picks one of a node's three children. A node is indexed by it.
///
/// ```
/// # use foregone_diagram::placing::Branch;
/// # use foregone_core::rules::Side;
/// let node = ["white", "empty", "black"];
/// assert_eq!(node[Branch::of(Some(Side::First))], "black");
/// assert_eq!(node[Branch::of(None)], "empty");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Branch {
    /// A stone of the second player.
    White,
    /// No stone.
    Empty,
    /// A stone of the first player.
    Black,
}

impl Branch {
    /// The branches in the order of a node's words.
    pub const ALL: [Branch; 3] = [Branch::White, Branch::Empty, Branch::Black];

    /// The branch for a cell with this player's stone, or with none.
    #[inline(always)]
    pub fn of(stone: Option<Side>) -> Branch {
        match stone {
            Some(Side::First) => Branch::Black,
            Some(Side::Second) => Branch::White,
            None => Branch::Empty,
        }
    }

    /// The inverse of [`Branch::of`].
    pub fn stone(self) -> Option<Side> {
        match self {
            Branch::Black => Some(Side::First),
            Branch::White => Some(Side::Second),
            Branch::Empty => None,
        }
    }

    /// The branch for a cell with at most one stone. A lookup calls this for every cell, and the
    /// result cannot be predicted, so it makes no jump.
    #[inline(always)]
    pub(super) fn select(is_black: bool, is_white: bool) -> Branch {
        let otherwise = select_unpredictable(is_white, Branch::White, Branch::Empty);
        select_unpredictable(is_black, Branch::Black, otherwise)
    }

    /// Its place among a node's words.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self as usize
    }
}

impl<T> Index<Branch> for [T; 3] {
    type Output = T;

    #[inline(always)]
    fn index(&self, branch: Branch) -> &T {
        &self[branch as usize]
    }
}

impl<T> IndexMut<Branch> for [T; 3] {
    #[inline(always)]
    fn index_mut(&mut self, branch: Branch) -> &mut T {
        &mut self[branch as usize]
    }
}
