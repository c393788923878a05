//! The shape index: the shapes of hives with up to ten cells (the polyhexes), numbered up to
//! translation, rotation and reflection.
//!
//! A shape is a bitboard, pushed against the top left corner. The least of its twelve images under
//! the grid's symmetries is canonical, and the canonical shapes are numbered in rising order.
//! Stored tables depend on these numbers.

use std::{ops::Range, sync::OnceLock};

use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;

use super::board::DIRECTIONS;

/// The most cells of a shape in the index.
pub const MOST_CELLS: usize = 10;
/// The bits in a row of a shape.
pub const ROW: usize = MOST_CELLS;

/// The bits of a shape's cells, in some order.
pub type Order = [u8; MOST_CELLS];
type Points = ArrayVec<[i32; 2], MOST_CELLS>;

/// The shapes of one size.
#[derive(Default)]
pub struct ShapeIndex {
    /// Each numbered shape, in reading order.
    shapes: Vec<Order>,
    /// Every image of every shape, by its bitboard.
    images: FxHashMap<u128, Image>,
    orders: Vec<Order>,
}

/// A rotation or reflection of a canonical shape.
struct Image {
    /// The number of the canonical shape.
    number: u32,
    /// Where the ways to read it as that shape are in `orders`.
    orders: Range<u32>,
}

/// Applies one of the twelve symmetries of the grid that keep the origin in place. Number 0 is the
/// identity.
pub fn turned([column, row]: [i32; 2], symmetry: usize) -> [i32; 2] {
    let start = if symmetry < 6 {
        [column, row]
    } else {
        [row, column]
    };
    (0..symmetry % 6).fold(start, |[column, row], _| [-row, column + row])
}

/// The column and row of a bit of a shape.
pub fn point(bit: u8) -> [i32; 2] {
    [i32::from(bit) % ROW as i32, i32::from(bit) / ROW as i32]
}

/// The shape of these cells under a symmetry, and where each of them goes.
fn image(points: &Points, symmetry: usize) -> (u128, Order) {
    let points: Points = points
        .iter()
        .map(|&point| turned(point, symmetry))
        .collect();
    let [left, top] = [0, 1].map(|axis| points.iter().map(|point| point[axis]).min().unwrap_or(0));
    let mut shape = 0;
    let mut order = Order::default();
    for (bit, [column, row]) in order.iter_mut().zip(points) {
        *bit = ((row - top) * ROW as i32 + column - left) as u8;
        shape |= 1 << *bit;
    }
    (shape, order)
}

/// The canonical shapes of so many cells, in rising order. Each is a smaller shape with a cell
/// added.
fn canonical_shapes(cells: usize) -> Vec<u128> {
    match cells {
        0 => return vec![0],
        1 => return vec![1],
        _ => {}
    }
    let mut shapes = Vec::new();
    for smaller in ShapeIndex::of(cells - 1)
        .iter()
        .flat_map(|index| &index.shapes)
    {
        let points: Points = smaller[..cells - 1].iter().map(|&bit| point(bit)).collect();
        let beside = points
            .iter()
            .flat_map(|&[column, row]| DIRECTIONS.map(|[x, y]| [column + x, row + y]));
        for added in beside.filter(|added| !points.contains(added)) {
            let grown = points.iter().copied().chain([added]).collect();
            shapes.extend((0..12).map(|symmetry| image(&grown, symmetry).0).min());
        }
    }
    shapes.sort_unstable();
    shapes.dedup();
    shapes
}

impl ShapeIndex {
    /// The index of the shapes with so many cells, which is built on first use. Returns `None` past
    /// [`MOST_CELLS`].
    #[inline]
    pub fn of(cells: usize) -> Option<&'static ShapeIndex> {
        static INDEXES: [OnceLock<ShapeIndex>; MOST_CELLS + 1] =
            [const { OnceLock::new() }; MOST_CELLS + 1];
        Some(INDEXES.get(cells)?.get_or_init(|| ShapeIndex::new(cells)))
    }

    fn new(cells: usize) -> ShapeIndex {
        let mut index = ShapeIndex::default();
        for (number, shape) in (0..).zip(canonical_shapes(cells)) {
            let points = (0..128)
                .filter(|bit| shape >> bit & 1 != 0)
                .map(point)
                .collect();
            let mut images: [_; 12] = std::array::from_fn(|symmetry| image(&points, symmetry));
            index.shapes.push(images[0].1);
            images.sort_unstable();
            for same in images.chunk_by(|a, b| a.0 == b.0) {
                let first = index.orders.len() as u32;
                index.orders.extend(same.iter().map(|(_, order)| order));
                let orders = first..index.orders.len() as u32;
                index.images.insert(same[0].0, Image { number, orders });
            }
        }
        index
    }

    /// A shape's number, and each way to read its cells so that they are those of the numbered
    /// shape in reading order.
    #[inline(always)]
    pub fn find(&self, shape: u128) -> Option<(u32, &[Order])> {
        let Image { number, orders } = self.images.get(&shape)?;
        let orders = &self.orders[orders.start as usize..orders.end as usize];
        Some((*number, orders))
    }

    /// The shape with this number.
    #[inline]
    pub fn shape(&self, number: usize) -> Option<&Order> {
        self.shapes.get(number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shapes_are_as_many_as_the_polyhexes() {
        let counts = |count: fn(&ShapeIndex) -> usize| {
            (1..=8)
                .filter_map(ShapeIndex::of)
                .map(count)
                .collect::<Vec<_>>()
        };
        assert_eq!(
            counts(|index| index.shapes.len()),
            [1, 1, 3, 7, 22, 82, 333, 1_448]
        );
        assert_eq!(
            counts(|index| index.images.len()),
            [1, 3, 11, 44, 186, 814, 3_652, 16_689]
        );
    }
}
