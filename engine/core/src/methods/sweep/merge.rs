//! Merges sorted lists of keys, and drops their repeats. No loop here branches on the order of two
//! keys, which the processor could not predict.

use std::{cmp::Reverse, hint::select_unpredictable};

use super::codec::Number;

/// The union of lists that are each sorted and distinct. The two shortest are always merged next,
/// as in Huffman's code, so the keys of a long list are moved few times.
pub fn distinct<K: Number>(mut lists: Vec<Vec<K>>) -> Vec<K> {
    lists.sort_unstable_by_key(|list| Reverse(list.len()));
    let mut spare = Vec::new();
    loop {
        let shortest = lists.pop().unwrap_or_default();
        let Some(other) = lists.pop() else {
            return shortest;
        };
        merge_two(&shortest, &other, &mut spare);
        let merged = std::mem::replace(&mut spare, other);
        let place = lists.partition_point(|list| list.len() > merged.len());
        lists.insert(place, merged);
    }
}

/// Each step of a merge waits for the one before. So the lower and the upper halves are merged side
/// by side, and the processor overlaps their steps.
fn merge_two<K: Number>(short: &[K], long: &[K], out: &mut Vec<K>) {
    let (long_lower, long_upper) = long.split_at(long.len() / 2);
    let middle = short.partition_point(|key| Some(key) < long_upper.first());
    let (short_lower, short_upper) = short.split_at(middle);
    out.resize(short.len() + long.len(), K::zero());
    let upper_start = short_lower.len() + long_lower.len();
    let (out_lower, out_upper) = out.split_at_mut(upper_start);
    let mut lower = Merge::new(short_lower, long_lower, out_lower);
    let mut upper = Merge::new(short_upper, long_upper, out_upper);
    while lower.has_both() && upper.has_both() {
        lower.step();
        upper.step();
    }
    let lower_length = lower.finish();
    let upper_length = upper.finish();
    out.copy_within(upper_start..upper_start + upper_length, lower_length);
    out.truncate(lower_length + upper_length);
}

/// Two lists that are being merged, and how far each has come.
struct Merge<'a, K> {
    left: &'a [K],
    right: &'a [K],
    out: &'a mut [K],
    left_at: usize,
    right_at: usize,
    out_at: usize,
}

impl<'a, K: Number> Merge<'a, K> {
    #[inline(always)]
    fn new(left: &'a [K], right: &'a [K], out: &'a mut [K]) -> Merge<'a, K> {
        Merge {
            left,
            right,
            out,
            left_at: 0,
            right_at: 0,
            out_at: 0,
        }
    }

    #[inline(always)]
    fn has_both(&self) -> bool {
        self.left_at < self.left.len() && self.right_at < self.right.len()
    }

    #[inline(always)]
    fn step(&mut self) {
        let left = self.left[self.left_at];
        let right = self.right[self.right_at];
        self.out[self.out_at] = select_unpredictable(left < right, left, right);
        self.left_at += usize::from(left <= right);
        self.right_at += usize::from(right <= left);
        self.out_at += 1;
    }

    /// Merges the rest, and returns the length of the result.
    #[inline(always)]
    fn finish(mut self) -> usize {
        while self.has_both() {
            self.step();
        }
        for rest in [&self.left[self.left_at..], &self.right[self.right_at..]] {
            self.out[self.out_at..][..rest.len()].copy_from_slice(rest);
            self.out_at += rest.len();
        }
        self.out_at
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;

    #[test]
    fn lists_merge_into_their_union() {
        let mut random = ChaCha8Rng::seed_from_u64(4);
        for trial in 0..300 {
            let mut union = BTreeSet::<u64>::new();
            let mut lists = Vec::new();
            for _ in 0..trial % 7 {
                let count = random.random_range(0..1 + trial / 4);
                let list = BTreeSet::from_iter((0..count).map(|_| random.random_range(0..90u64)));
                union.extend(&list);
                lists.push(Vec::from_iter(list));
            }
            assert_eq!(distinct(lists), Vec::from_iter(union));
        }
    }
}
