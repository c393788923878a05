//! Subsets of a small set as bit masks, numbered in rising order of their masks.

use std::sync::LazyLock;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

/// Pascal's triangle, down to row 128.
static BINOMIALS: LazyLock<Vec<[u128; 129]>> = LazyLock::new(|| {
    let mut rows = vec![[0; 129]; 129];
    rows[0][0] = 1;
    for n in 1..=128 {
        rows[n][0] = 1;
        for k in 1..=n {
            rows[n][k] = rows[n - 1][k - 1] + rows[n - 1][k];
        }
    }
    rows
});

/// The number of ways to choose `k` of `n`, both at most 128.
#[inline]
pub fn binomial(n: usize, k: usize) -> u128 {
    BINOMIALS[n][k]
}

/// The subset of `k` of `n` that has this number.
#[inline]
pub fn nth(n: usize, mut k: usize, mut number: u128) -> u128 {
    let mut mask = 0;
    for bit in (0..n).rev() {
        let without_bit = binomial(bit, k);
        if k > 0 && number >= without_bit {
            number -= without_bit;
            k -= 1;
            mask |= 1 << bit;
        }
    }
    mask
}

/// The number of a subset among those of its size: the inverse of [`nth`].
#[inline]
pub fn number(mask: u128) -> u128 {
    members(mask)
        .zip(1..)
        .map(|(bit, k)| binomial(bit, k))
        .sum()
}

/// The mask of the lowest `n` bits, up to all 128.
#[inline]
pub fn lowest(n: usize) -> u128 {
    u128::MAX.checked_shr(128 - n as u32).unwrap_or(0)
}

/// The boards that two players can make by placing stones in turn. They are numbered in order of
/// their number of stones, then of the cells filled, then of who has which.
pub struct Alternations {
    cells: usize,
    layers: Vec<Layer>,
}

/// The boards that have one number of stones.
struct Layer {
    stones: usize,
    boards: u128,
}

impl Alternations {
    /// The boards of so many cells whose number of stones is `wanted`.
    pub fn new(cells: usize, wanted: impl Fn(usize) -> bool) -> Alternations {
        let mut layers = Vec::new();
        for stones in (0..=cells).filter(|&stones| wanted(stones)) {
            let boards = binomial(cells, stones) * binomial(stones, stones / 2);
            layers.push(Layer { stones, boards });
        }
        Alternations { cells, layers }
    }

    /// The number of boards.
    pub fn count(&self) -> u128 {
        self.layers.iter().map(|layer| layer.boards).sum()
    }

    /// Up to `count` of them from the number `first`, each as the first player's cells and the
    /// second's.
    pub fn list(&self, first: &BigUint, count: usize) -> impl Iterator<Item = [u128; 2]> {
        first
            .to_u128()
            .into_iter()
            .flat_map(|first| first..)
            .take(count)
            .map_while(|number| self.nth(number))
    }

    fn nth(&self, mut number: u128) -> Option<[u128; 2]> {
        for layer in &self.layers {
            if number < layer.boards {
                return Some(self.nth_in_layer(layer.stones, number));
            }
            number -= layer.boards;
        }
        None
    }

    fn nth_in_layer(&self, stones: usize, number: u128) -> [u128; 2] {
        let ways = binomial(stones, stones / 2);
        let filled = nth(self.cells, stones, number / ways);
        let of_second_player = nth(stones, stones / 2, number % ways);
        let mut board = [0; 2];
        for (index, cell) in members(filled).enumerate() {
            let owner = (of_second_player >> index) & 1;
            board[owner as usize] |= 1 << cell;
        }
        board
    }
}

/// The next mask with as many bits, by Gosper's hack. `mask` must not be 0, nor have its top bit
/// set.
#[inline]
pub fn next(mask: u64) -> u64 {
    let carried = mask + (mask & mask.wrapping_neg());
    carried | (mask ^ carried) >> 2 >> mask.trailing_zeros()
}

/// Every subset of `k` of `n` in order, where `n` is below 63.
#[inline]
pub fn all(n: usize, k: usize) -> impl Iterator<Item = u64> {
    std::iter::successors(Some((1 << k) - 1), |&mask| (mask != 0).then(|| next(mask)))
        .take_while(move |mask| mask >> n == 0)
}

/// The places of the bits of a mask, lowest first.
#[inline]
pub fn members<T: num_traits::PrimInt>(mut mask: T) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if mask == T::zero() {
            return None;
        }
        let lowest = mask.trailing_zeros() as usize;
        mask = mask & (mask - T::one());
        Some(lowest)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn subsets_come_in_the_order_of_their_numbers() {
        for k in 0..=7 {
            let listed: Vec<u128> = (0..128)
                .filter(|mask: &u128| mask.count_ones() as usize == k)
                .collect();
            assert_eq!(all(7, k).map(u128::from).collect::<Vec<_>>(), listed);
            assert_eq!(
                (0..binomial(7, k))
                    .map(|number| nth(7, k, number))
                    .collect::<Vec<_>>(),
                listed
            );
            assert!(
                listed
                    .iter()
                    .zip(0..)
                    .all(|(&mask, place)| number(mask) == place)
            );
        }
        assert_eq!(binomial(52, 26), 495_918_532_948_104);
    }
}
