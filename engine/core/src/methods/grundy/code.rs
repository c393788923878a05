//! The rules of a take-and-break game: how many tokens a move may take from a heap, and how many
//! heaps it leaves.

use super::Remoteness;

/// For each number of heaps that a move may leave, the amounts that it may take, in rising order.
///
/// ```
/// use foregone_core::methods::grundy::{Code, Sequence};
///
/// // Kayles: take one or two tokens, and leave up to two heaps.
/// let kayles = Code { whole: vec![1, 2], take: vec![1, 2], split: vec![1, 2], unequal: false };
/// let mut sequence = Sequence::new(&kayles, false);
/// while !sequence.advance(7)? {}
/// assert_eq!(sequence.values(), [0, 1, 2, 3, 1, 4, 3, 2]);
/// # Ok::<(), foregone_core::rules::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    /// Moves that take the whole heap.
    pub whole: Vec<u64>,
    /// Moves that leave one heap. Neither this list nor `whole` has 0.
    pub take: Vec<u64>,
    /// Moves that leave two heaps.
    pub split: Vec<u64>,
    /// Whether the two heaps must differ in size.
    pub unequal: bool,
}

impl Code {
    /// The most that a move takes.
    pub fn reach(&self) -> u64 {
        [&self.whole, &self.take, &self.split]
            .into_iter()
            .flatten()
            .copied()
            .max()
            .unwrap_or(0)
    }

    /// Whether any move leaves two heaps.
    #[inline]
    pub fn splits(&self) -> bool {
        !self.split.is_empty()
    }

    /// The largest that the smaller part can be, when a heap is split after so much is taken.
    #[inline]
    pub fn half(&self, heap: u64, taken: u64) -> u64 {
        let least_difference = if self.unequal { 1 } else { 0 };
        heap.saturating_sub(taken + least_difference) / 2
    }

    /// Whether a heap of this size has a move.
    #[inline]
    pub fn has_move(&self, heap: u64) -> bool {
        self.take.first().is_some_and(|&least| heap > least)
            || self
                .split
                .first()
                .is_some_and(|&least| self.half(heap, least) > 0)
            || self.whole.binary_search(&heap).is_ok()
    }

    /// The number of moves from a heap of this size.
    #[inline]
    pub fn count_moves(&self, heap: u64) -> u64 {
        let mut count = self.take.partition_point(|&taken| taken < heap) as u64;
        if self.whole.contains(&heap) {
            count += 1;
        }
        for &taken in &self.split {
            count = count.saturating_add(self.half(heap, taken));
        }
        count
    }

    /// The heap that each move leaves, where it leaves one or none.
    #[inline]
    pub fn unsplit(&self, heap: u64) -> impl Iterator<Item = u64> {
        let left = self
            .take
            .iter()
            .take_while(move |&&taken| taken < heap)
            .map(move |taken| heap - taken);
        left.chain(self.whole.binary_search(&heap).ok().map(|_| 0))
    }

    /// What each move leaves: the smaller heap and the larger, with 0 for one that is not there.
    /// Splits whose smaller part is above `most` are left out.
    #[inline]
    pub fn moves(&self, heap: u64, most: u64) -> impl Iterator<Item = [u64; 2]> {
        let splits = move |&taken: &u64| {
            (1..self.half(heap, taken).min(most) + 1)
                .map(move |smaller| [smaller, heap - taken - smaller])
        };
        self.unsplit(heap)
            .map(|left| [0, left])
            .chain(self.split.iter().flat_map(splits))
    }

    /// Whether some move leaves these of a heap: the smaller and the larger, as in [`Code::moves`].
    pub fn allows(&self, heap: u64, [smaller, larger]: [u64; 2]) -> bool {
        let amounts = match (smaller, larger) {
            (0, 0) => &self.whole,
            (0, _) => &self.take,
            _ if self.unequal && smaller == larger => return false,
            _ => &self.split,
        };
        heap.checked_sub(smaller.saturating_add(larger))
            .is_some_and(|taken| amounts.binary_search(&taken).is_ok())
    }

    /// The remoteness of the next heap, given that of each smaller one. The code must not split.
    #[inline]
    pub fn remoteness(&self, smaller: &[u32], misere: bool) -> u32 {
        let moves = self
            .unsplit(smaller.len() as u64)
            .map(|left| Remoteness::of_move(smaller[left as usize], misere));
        moves.fold(Remoteness::NO_MOVES, Remoteness::or).plies()
    }
}
