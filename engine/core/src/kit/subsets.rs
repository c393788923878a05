//! Subsets of a small set as bit masks, numbered in rising order of their masks.

use std::sync::LazyLock;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

static BINOMIALS: LazyLock<Vec<[u128; 129]>> = LazyLock::new(|| {
    let first = std::array::from_fn(|k| u128::from(k == 0));
    let next = |row: &[u128; 129]| {
        Some(std::array::from_fn(|k| {
            row[k] + k.checked_sub(1).map_or(0, |k| row[k])
        }))
    };
    std::iter::successors(Some(first), next).take(129).collect()
});

/// The number of ways to choose `k` of `n`, both at most 128.
pub fn binomial(n: usize, k: usize) -> u128 {
    BINOMIALS[n][k]
}

/// The subset of `k` of `n` that has this number.
pub fn nth(n: usize, mut k: usize, mut number: u128) -> u128 {
    (0..n).rev().fold(0, |mask, bit| {
        match number.checked_sub(binomial(bit, k)).filter(|_| k > 0) {
            Some(rest) => {
                (number, k) = (rest, k - 1);
                mask | 1 << bit
            }
            None => mask,
        }
    })
}

/// The number of a subset among those of its size: the inverse of [`nth`].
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

/// The ways in which two players, by turns, colour some cells: by their number of stones, then by the cells filled,
/// then by who has which.
pub struct Alternations {
    cells: usize,
    /// A number of stones, and of the colourings that have it.
    layers: Vec<(usize, u128)>,
}

impl Alternations {
    /// Those with a number of stones that is `wanted`.
    pub fn new(cells: usize, wanted: impl Fn(usize) -> bool) -> Alternations {
        let layer = |stones| {
            (
                stones,
                binomial(cells, stones) * binomial(stones, stones / 2),
            )
        };
        Alternations {
            cells,
            layers: (0..=cells)
                .filter(|&stones| wanted(stones))
                .map(layer)
                .collect(),
        }
    }

    pub fn count(&self) -> u128 {
        self.layers.iter().map(|&(_, size)| size).sum()
    }

    /// Up to `count` of them from the number `first`, each as the first player's cells and the second's.
    pub fn list(&self, first: &BigUint, count: usize) -> impl Iterator<Item = [u128; 2]> {
        first
            .to_u128()
            .into_iter()
            .flat_map(|first| first..)
            .take(count)
            .map_while(|number| self.nth(number))
    }

    fn nth(&self, mut number: u128) -> Option<[u128; 2]> {
        let &(count, _) = self
            .layers
            .iter()
            .find(|&&(_, size)| number.checked_sub(size).map(|rest| number = rest).is_none())?;
        let ways = binomial(count, count / 2);
        let (filled, second) = (
            nth(self.cells, count, number / ways),
            nth(count, count / 2, number % ways),
        );
        let mut stones = [0; 2];
        members(filled)
            .enumerate()
            .for_each(|(place, cell)| stones[(second >> place & 1) as usize] |= 1 << cell);
        Some(stones)
    }
}

/// The next mask with as many bits. `mask` must not be 0, nor have its top bit set.
#[inline]
pub fn next(mask: u64) -> u64 {
    let carried = mask + (mask & mask.wrapping_neg());
    carried | (mask ^ carried) >> 2 >> mask.trailing_zeros()
}

/// Every subset of `k` of `n` in order, where `n` is below 63.
pub fn all(n: usize, k: usize) -> impl Iterator<Item = u64> {
    std::iter::successors(Some((1 << k) - 1), |&mask| (mask != 0).then(|| next(mask)))
        .take_while(move |mask| mask >> n == 0)
}

/// The places of the bits of a mask, lowest first.
#[inline]
pub fn members<T: num_traits::PrimInt>(mut mask: T) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != T::zero()).then(|| mask.trailing_zeros() as usize)?;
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
