//! The words that play can reach, and a few more: those in which every pawn that has left home is
//! accounted for.
//!
//! A pawn leaves home once, by a step up or by a capture into an adjacent file. A middle square
//! never empties, so its history is one step up and then captures by each side in turn. A *flow*
//! says which captures have crossed the border between two files. A word is possible if its borders
//! can be given flows that fit every file, with no captures across the sides of the board.
//!
//! ```text
//! flow   | enemy leftwards | own leftwards | enemy rightwards | own rightwards |
//! ```

use foregone_core::kit::subsets::members;

use super::letters::{ENEMY_MIDDLE, LETTERS, OWN_MIDDLE};

/// A set of flows, with a bit for each.
pub type Flows = u16;

/// The set that holds only the empty flow.
pub const AT_THE_SIDE: Flows = 1;

/// For each flow on a file's left and each letter, the flows that fit on its right.
pub struct Borders([[Flows; LETTERS]; 16]);

impl Borders {
    /// With `all`, every word is possible.
    pub fn new(all: bool) -> Borders {
        let fitting = |left, letter| {
            (0..16)
                .filter(|&right| fits(left, letter, right))
                .map(|right| 1 << right)
                .sum()
        };
        Borders(std::array::from_fn(|left| {
            std::array::from_fn(|letter| {
                if all {
                    AT_THE_SIDE
                } else {
                    fitting(left, letter)
                }
            })
        }))
    }

    /// The flows that may follow a letter, given those that may come before it.
    pub fn after(&self, before: Flows, letter: usize) -> Flows {
        members(before).fold(0, |after, left| after | self.0[left][letter])
    }
}

/// Whether a file with this letter can have these flows on its left and its right.
fn fits(left: usize, letter: usize, right: usize) -> bool {
    let bit = |bits: usize, place: usize| (bits >> place & 1) as i32;
    // For the player to move, and then the other: steps up in this file, and captures into it.
    let steps = [0, 1].map(|side| 1 - bit(letter, side) - bit(left, side + 2) - bit(right, side));
    let captures = [0, 1].map(|side| bit(left, side) + bit(right, side + 2));
    let holder = [OWN_MIDDLE, ENEMY_MIDDLE]
        .iter()
        .position(|middle| letter & middle != 0);
    match (steps, holder) {
        ([0, 0], None) => captures == [0, 0],
        ([1, 0] | [0, 1], Some(holder)) => {
            // The side that did not step up captures first, and then they take turns.
            let first = if steps[0] == 1 { 0 } else { 1 };
            let surplus = if holder == first { 0 } else { 1 };
            captures[1 - first] - captures[first] == surplus
        }
        _ => false,
    }
}
