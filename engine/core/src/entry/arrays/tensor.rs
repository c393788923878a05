//! What a game says of its positions as arrays, and the same with its types hidden.

use std::{
    ops::{BitOr, Shl},
    sync::Arc,
};

use crate::{
    entry::dynamic::{Moves, PositionRef, Positions, downcast},
    rules::{Error, Notation, Result, Side},
};

/// The size of a game's arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArrayShape {
    /// The rows of a board.
    pub rows: usize,
    /// The columns of a board.
    pub columns: usize,
    /// The number of *actions*: the numbers that stand for moves, whatever the position.
    pub actions: usize,
    /// The greatest number that a cell may hold. It is 2, unless the game marks some empty cells.
    pub greatest_cell: i8,
}

impl ArrayShape {
    /// A board on which each action is a cell.
    pub fn of_cells(rows: usize, columns: usize) -> ArrayShape {
        ArrayShape {
            rows,
            columns,
            actions: rows * columns,
            greatest_cell: 2,
        }
    }

    /// The cells of a board.
    #[inline]
    pub fn cells(self) -> usize {
        self.rows * self.columns
    }

    /// What a cell holds: 0 if it is empty, 1 for the first player, and 2 for the second.
    #[inline]
    pub fn code(owner: Option<Side>) -> i8 {
        owner.map_or(0, |side| 1 + side.index() as i8)
    }

    /// Each player's cells as the bits of a word, which must have room for them. The first cell is
    /// the lowest bit, and every cell must be 0, 1 or 2.
    #[inline]
    pub fn bitboards<B>(cells: &[i8]) -> [B; 2]
    where
        B: Copy + From<u64> + BitOr<Output = B> + Shl<usize, Output = B>,
    {
        const LOW_BITS: u64 = 0x0101_0101_0101_0101;
        // A product with it brings the low bit of each byte into the top byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        let mut sets = [B::from(0); 2];
        let mut add = |group: usize, bytes: u64| {
            for (side, set) in sets.iter_mut().enumerate() {
                let bits = (bytes >> side & LOW_BITS).wrapping_mul(GATHER) >> 56;
                *set = *set | B::from(bits) << (8 * group);
            }
        };
        let (groups, rest) = cells.as_chunks::<8>();
        for (group, cells) in groups.iter().enumerate() {
            add(group, u64::from_le_bytes(cells.map(i8::cast_unsigned)));
        }
        if !rest.is_empty() {
            let append = |bytes: u64, cell: &i8| bytes << 8 | u64::from(cell.cast_unsigned());
            add(groups.len(), rest.iter().rfold(0, append));
        }
        sets
    }
}

/// A game whose positions are a board of small numbers and the player to move.
///
/// Cells are in row-major order, and hold the numbers of [`ArrayShape::code`].
pub trait Tensor: Notation {
    /// The size of its arrays. A game with no cells has none.
    fn shape(&self) -> ArrayShape;

    /// The position with these cells, or why there is none. Each is within the shape's range.
    fn read_cells(&self, cells: &[i8], mover: Side) -> Result<Self::Position>;

    /// Writes a position's cells, and returns the player to move.
    fn write_cells(&self, at: &Self::Position, cells: &mut [i8]) -> Side;

    /// The number of a legal move. No two moves of one position have the same.
    fn action(&self, at: &Self::Position, mv: Self::Move) -> usize;
}

/// The legal moves of some positions, with the position that each leaves.
pub struct Children {
    pub moves: Vec<ChildMove>,
    pub positions: Box<dyn Positions>,
}

pub struct ChildMove {
    /// The index of the position that it is made in.
    pub parent: usize,
    pub action: usize,
    pub gain: i16,
    pub again: bool,
}

/// The positions that were read, or else the index of a bad one and its error.
type Read = std::result::Result<Box<dyn Positions>, (usize, Error)>;

/// [`Tensor`], a batch at a time.
pub trait DynTensor: Send + Sync {
    fn shape(&self) -> ArrayShape;
    fn read(&self, cells: &[i8], movers: &[Side]) -> Read;
    fn write_cells(&self, at: PositionRef, cells: &mut [i8]) -> Side;
    fn actions(&self, at: PositionRef, moves: &Moves) -> Vec<usize>;
    fn children(&self, positions: &dyn Positions) -> Children;
}

pub struct TensorAdapter<G>(pub Arc<G>);

impl<G: Tensor> DynTensor for TensorAdapter<G> {
    fn shape(&self) -> ArrayShape {
        self.0.shape()
    }

    fn read(&self, cells: &[i8], movers: &[Side]) -> Read {
        let mut positions = Vec::with_capacity(movers.len());
        for (cells, &mover) in cells.chunks_exact(self.0.shape().cells()).zip(movers) {
            match self.0.read_cells(cells, mover) {
                Ok(at) => positions.push(at),
                Err(error) => return Err((positions.len(), error)),
            }
        }
        Ok(Box::new(positions))
    }

    fn write_cells(&self, at: PositionRef, cells: &mut [i8]) -> Side {
        self.0.write_cells(at.typed(), cells)
    }

    fn actions(&self, at: PositionRef, moves: &Moves) -> Vec<usize> {
        let action = |&mv: &G::Move| self.0.action(at.typed(), mv);
        moves.typed().iter().map(action).collect()
    }

    fn children(&self, positions: &dyn Positions) -> Children {
        let mut moves = Vec::new();
        let mut children = Vec::new();
        for (parent, at) in downcast::<Vec<G::Position>>(positions).iter().enumerate() {
            for mv in self.0.legal_moves(at) {
                let step = self.0.play(at, mv);
                moves.push(ChildMove {
                    parent,
                    action: self.0.action(at, mv),
                    gain: step.gain,
                    again: step.again,
                });
                children.push(step.next);
            }
        }
        Children {
            moves,
            positions: Box::new(children),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bitboards_have_a_bit_for_each_cell() {
        for length in 0..=128 {
            let cells: Vec<i8> = (0..length)
                .map(|cell| (cell * cell / 5 % 3) as i8)
                .collect();
            let set = |code| -> u128 {
                let own = (0..length).filter(|&cell| cells[cell] == code);
                own.map(|cell| 1 << cell).sum()
            };
            assert_eq!(ArrayShape::bitboards::<u128>(&cells), [set(1), set(2)]);
        }
    }
}
