//! The shapes of hives with up to ten cells, numbered up to translation, rotation and reflection.
//!
//! A shape is a bitboard, pushed against the top left corner. Of its twelve images, the least stands for all, and
//! those are numbered in rising order. Tables depend on these numbers.

use std::{ops::Range, sync::OnceLock};

use arrayvec::ArrayVec;
use rustc_hash::FxHashMap;

use super::board::DIRECTIONS;

pub const MOST_CELLS: usize = 10;
/// The bits in a row of a shape.
pub const ROW: usize = MOST_CELLS;

/// The bits of a shape's cells, in some order.
pub type Order = [u8; MOST_CELLS];
type Points = ArrayVec<[i32; 2], MOST_CELLS>;

/// The shapes of one size.
#[derive(Default)]
pub struct Atlas {
    /// Each numbered shape, in reading order.
    shapes: Vec<Order>,
    /// Each image's number, and its place in `orders`.
    images: FxHashMap<u128, (u32, Range<u32>)>,
    orders: Vec<Order>,
}

/// One of the twelve symmetries of the grid that keep the origin in place. Number 0 changes nothing.
pub fn turned([column, row]: [i32; 2], symmetry: usize) -> [i32; 2] {
    let start = if symmetry < 6 {
        [column, row]
    } else {
        [row, column]
    };
    (0..symmetry % 6).fold(start, |[column, row], _| [-row, column + row])
}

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
    let (mut shape, mut order) = (0, Order::default());
    for (bit, [column, row]) in order.iter_mut().zip(points) {
        *bit = ((row - top) * ROW as i32 + column - left) as u8;
        shape |= 1 << *bit;
    }
    (shape, order)
}

impl Atlas {
    /// Each size is worked out when it is first asked for. `None`: there is no atlas of so many cells.
    #[inline]
    pub fn of(cells: usize) -> Option<&'static Atlas> {
        static ATLASES: [OnceLock<Atlas>; MOST_CELLS + 1] =
            [const { OnceLock::new() }; MOST_CELLS + 1];
        Some(ATLASES.get(cells)?.get_or_init(|| Atlas::new(cells)))
    }

    /// Every shape is a smaller one with a cell added.
    fn new(cells: usize) -> Atlas {
        let mut least = Vec::from_iter((cells <= 1).then_some(cells as u128));
        for smaller in cells
            .checked_sub(1)
            .and_then(Atlas::of)
            .iter()
            .flat_map(|atlas| &atlas.shapes)
        {
            let points: Points = smaller[..cells - 1].iter().map(|&bit| point(bit)).collect();
            let beside = points
                .iter()
                .flat_map(|&[column, row]| DIRECTIONS.map(|[x, y]| [column + x, row + y]));
            for added in beside.filter(|added| !points.contains(added)) {
                let grown = points.iter().copied().chain([added]).collect();
                least.extend((0..12).map(|symmetry| image(&grown, symmetry).0).min());
            }
        }
        least.sort_unstable();
        least.dedup();
        let mut atlas = Atlas::default();
        for (number, shape) in (0..).zip(least) {
            let points = (0..128)
                .filter(|bit| shape >> bit & 1 != 0)
                .map(point)
                .collect();
            let mut images: [_; 12] = std::array::from_fn(|symmetry| image(&points, symmetry));
            atlas.shapes.push(images[0].1);
            images.sort_unstable();
            for same in images.chunk_by(|a, b| a.0 == b.0) {
                let first = atlas.orders.len() as u32;
                atlas.orders.extend(same.iter().map(|(_, order)| order));
                atlas
                    .images
                    .insert(same[0].0, (number, first..atlas.orders.len() as u32));
            }
        }
        atlas
    }

    /// A shape's number, and each way to read its cells so that they are those of the numbered shape in reading order.
    #[inline(always)]
    pub fn find(&self, shape: u128) -> Option<(u32, &[Order])> {
        let (number, orders) = self.images.get(&shape)?;
        Some((
            *number,
            &self.orders[orders.start as usize..orders.end as usize],
        ))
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
        let counts = |count: fn(&Atlas) -> usize| {
            (1..=8).filter_map(Atlas::of).map(count).collect::<Vec<_>>()
        };
        assert_eq!(
            counts(|atlas| atlas.shapes.len()),
            [1, 1, 3, 7, 22, 82, 333, 1_448]
        );
        assert_eq!(
            counts(|atlas| atlas.images.len()),
            [1, 3, 11, 44, 186, 814, 3_652, 16_689]
        );
    }
}
