//! The order in which a diagram reads the cells, which matters more than anything else, and the
//! winning sets in that order.
//!
//! What a diagram must remember of the cells read grows with those that lie in a set which is not
//! read to its end. So the order finishes sets as soon as it can.

use std::cmp::Reverse;

use foregone_core::{kit::subsets::members, rules::Side};
use foregone_diagram::placing::Region;

use super::rules::Positional;

/// The most sets that are weighed. With more, every cell is tied to every other, and no order is
/// much better than another.
const MOST_SETS: usize = 400;

/// What `side` lacks at the base of each set that it could still complete, as places in the word.
pub fn needed_places(region: &Region<Positional>, side: Side) -> Vec<u64> {
    let sets = region.game.sets(side).iter();
    sets.filter_map(|&set| region.places_needed(side, members(set)))
        .collect()
}

/// A region's cells in a good order.
pub fn of_region(region: &Region<Positional>) -> Vec<usize> {
    let Region {
        game, base, cells, ..
    } = region;
    let open_sets = Side::BOTH
        .into_iter()
        .flat_map(|side| game.open_sets(base, side));
    best_order(cells, open_sets.collect())
}

/// The best of the greedy orders from each first cell.
fn best_order(cells: &[usize], mut sets: Vec<u128>) -> Vec<usize> {
    sets.sort_unstable_by_key(|&set| (set.count_ones(), set));
    sets.dedup();
    sets.truncate(MOST_SETS);
    let mut sets_through = vec![Vec::new(); 128];
    for &set in &sets {
        for cell in members(set) {
            sets_through[cell].push(set);
        }
    }
    let all = cells.iter().map(|cell| 1 << cell).sum();
    let orders = cells.iter().map(|&first| greedy(first, all, &sets_through));
    orders
        .min_by_key(|order| cost(order, all, &sets))
        .unwrap_or_default()
}

/// Whether [`best_order`] still gives the orders of checkpoints that do not record theirs.
///
/// It is tried on boards with few sets, with many, and with more than it weighs. The checksum must
/// never be brought up to date.
pub fn is_original() -> bool {
    const ORIGINAL_CHECKSUM: u32 = 0xcdb5_8612;
    let mut hasher = crc32fast::Hasher::new();
    for (cell_count, set_count) in [(9, 8), (16, 24), (25, 28), (20, 60), (14, 3000)] {
        let cells: Vec<usize> = (0..cell_count as usize).collect();
        let sets = (0..set_count).map(|number| sample_set(number, cell_count));
        for cell in best_order(&cells, sets.collect()) {
            hasher.update(&[cell as u8]);
        }
    }
    hasher.finalize() == ORIGINAL_CHECKSUM
}

/// A pseudo-random set of three or four cells, which depends only on its number.
fn sample_set(number: u32, cell_count: u32) -> u128 {
    let mut set = 0;
    for member in 0..3 + number % 2 {
        let seed = 4 * number + member;
        set |= 1 << (crc32fast::hash(&seed.to_le_bytes()) % cell_count);
    }
    set
}

/// Each next cell is the one whose sets, of those begun, are nearest to their ends.
fn greedy(first: usize, mut unread: u128, sets_through: &[Vec<u128>]) -> Vec<usize> {
    let mut order = Vec::new();
    let mut next = Some(first);
    while let Some(cell) = next {
        order.push(cell);
        unread &= !(1 << cell);
        next = members(unread).max_by_key(|&cell| {
            let total: u64 = sets_through[cell]
                .iter()
                .map(|&set| nearness(set, unread))
                .sum();
            (total, Reverse(cell))
        });
    }
    order
}

/// How near a set is to its end. It halves with each unread cell, and is 0 if none has been read.
fn nearness(set: u128, unread: u128) -> u64 {
    if set & !unread == 0 {
        0
    } else {
        1 << 48 >> (set & unread).count_ones().min(48)
    }
}

/// Roughly the nodes of a diagram in this order. The last few levels are narrow whatever the order.
fn cost(order: &[usize], mut unread: u128, sets: &[u128]) -> u128 {
    let mut nodes = 0;
    for cell in &order[..order.len().saturating_sub(4)] {
        unread &= !(1 << cell);
        // The sets that are partly read, and the cells read of them.
        let mut begun: u32 = 0;
        let mut remembered: u128 = 0;
        for set in sets {
            if set & unread != 0 && set & !unread != 0 {
                begun += 1;
                remembered |= set & !unread;
            }
        }
        nodes += (1 << remembered.count_ones().min(begun * 2)) * u128::from(begun);
    }
    nodes
}
