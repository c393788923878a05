//! The order in which a diagram reads the cells, which matters more than anything else.
//!
//! What a diagram must remember of the cells read grows with those that lie in a set which is not read to its end. So
//! the order finishes sets as soon as it can.

use foregone_core::kit::subsets::members;

/// The most sets that are weighed. With more, every cell is tied to every other and no order is much better.
const MOST_SETS: usize = 400;

/// The best of the greedy orders from each first cell.
pub fn of(cells: &[usize], mut sets: Vec<u128>) -> Vec<usize> {
    sets.sort_unstable_by_key(|&set| (set.count_ones(), set));
    sets.dedup();
    sets.truncate(MOST_SETS);
    let through: Vec<Vec<u128>> = (0..128)
        .map(|cell| {
            sets.iter()
                .copied()
                .filter(|set| set >> cell & 1 == 1)
                .collect()
        })
        .collect();
    let all = cells.iter().map(|cell| 1 << cell).sum();
    let orders = cells.iter().map(|&first| greedy(first, all, &through));
    orders
        .min_by_key(|order| cost(order, all, &sets))
        .unwrap_or_default()
}

/// Whether [`of`] still gives the orders of checkpoints that do not record theirs. It is tried on boards with few sets,
/// with many, and with more than it weighs. The checksum must never be brought up to date.
pub fn is_original() -> bool {
    const ORIGINAL_CHECKSUM: u32 = 0xcdb5_8612;
    let mut hasher = crc32fast::Hasher::new();
    for (cells, sets) in [(9, 8), (16, 24), (25, 28), (20, 60), (14, 3000)] {
        let cell = |seed: u32| 1u128 << (crc32fast::hash(&seed.to_le_bytes()) % cells);
        let set = |number: u32| {
            (0..3 + number % 2).fold(0, |set, member| set | cell(4 * number + member))
        };
        let order = of(
            &(0..cells as usize).collect::<Vec<_>>(),
            (0..sets).map(set).collect(),
        );
        hasher.update(&order.into_iter().map(|cell| cell as u8).collect::<Vec<_>>());
    }
    hasher.finalize() == ORIGINAL_CHECKSUM
}

/// Each next cell is the one whose sets, of those begun, are nearest to their ends.
fn greedy(first: usize, mut unread: u128, through: &[Vec<u128>]) -> Vec<usize> {
    let next = |&last: &usize| {
        unread &= !(1 << last);
        let nearness = |set: &u128| {
            if set & !unread == 0 {
                0
            } else {
                1u64 << 48 >> (set & unread).count_ones().min(48)
            }
        };
        members(unread).max_by_key(|&cell| {
            (
                through[cell].iter().map(nearness).sum::<u64>(),
                usize::MAX - cell,
            )
        })
    };
    std::iter::successors(Some(first), next).collect()
}

/// Roughly the nodes of a diagram in this order. The last few levels are narrow whatever the order.
fn cost(order: &[usize], mut unread: u128, sets: &[u128]) -> u128 {
    let width = |&cell: &usize| {
        unread &= !(1 << cell);
        let begun = sets
            .iter()
            .filter(|&set| set & unread != 0 && set & !unread != 0);
        let (remembered, count) = begun.fold((0, 0), |(cells, count), set| {
            (cells | set & !unread, count + 1)
        });
        (1 << u128::count_ones(remembered).min(count * 2)) * u128::from(count)
    };
    order[..order.len().saturating_sub(4)]
        .iter()
        .map(width)
        .sum()
}
