//! Subsets of a small set as bit masks, numbered in rising order of their masks.

use std::sync::LazyLock;

static BINOMIALS: LazyLock<Vec<[u128; 129]>> = LazyLock::new(|| {
    let first = std::array::from_fn(|k| u128::from(k == 0));
    let next = |row: &[u128; 129]| Some(std::array::from_fn(|k| row[k] + k.checked_sub(1).map_or(0, |k| row[k])));
    std::iter::successors(Some(first), next).take(129).collect()
});

/// The number of ways to choose `k` of `n`, both at most 128.
pub fn binomial(n: usize, k: usize) -> u128 {
    BINOMIALS[n][k]
}

/// The subset of `k` of `n` that has this number.
pub fn nth(n: usize, mut k: usize, mut number: u128) -> u128 {
    (0..n).rev().fold(0, |mask, bit| match number.checked_sub(binomial(bit, k)).filter(|_| k > 0) {
        Some(rest) => {
            (number, k) = (rest, k - 1);
            mask | 1 << bit
        }
        None => mask,
    })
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
            let listed: Vec<u128> = (0..128).filter(|mask: &u128| mask.count_ones() as usize == k).collect();
            assert_eq!(all(7, k).map(u128::from).collect::<Vec<_>>(), listed);
            assert_eq!((0..binomial(7, k)).map(|number| nth(7, k, number)).collect::<Vec<_>>(), listed);
        }
        assert_eq!(binomial(52, 26), 495_918_532_948_104);
    }
}
