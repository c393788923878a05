//! The sparse-space method: the mex of a heap, without a look at most of its splits.
//!
//! Call a value *common* if an odd number of the bits under some mask are set, and else *rare*. Two
//! common parts add up to a rare value, so only the splits with a rare part can leave a common one.
//! Those are tried first, and the least common value that they miss is the mex, once each rare
//! value below it has turned up among the other splits. That is soon, where few heaps are rare. Any
//! mask gives the right values; a good one gives them quickly.
//!
//! If the amounts taken in a split are all even or all odd, the parity of the heap can count as one
//! more bit.

use std::ops::Range;

use super::Code;

/// Values are below this, so that one more than any XOR of them is a `u16` too.
pub const VALUE_LIMIT: usize = 1 << 15;
/// Heaps whose splits with a rare part are tried together.
const BLOCK: usize = 16;
/// Other splits that are tried together.
const STRIDE: usize = 32;
/// So many missing values are looked for one at a time.
const FEW: usize = 8;

const SEEN: u8 = 0;
const RARE: u8 = 1;
const COMMON: u8 = 2;

/// A mark for any `u16`, so that no index needs a check. The extra cache line keeps a block's heaps
/// out of one set.
type Marks = [u8; (1 << 16) + 320];

/// The current mask, the rare heaps under it, and scratch space for the next heaps.
pub struct SparseSpace {
    mask: u16,
    /// Where the heap's parity counts: that of the amounts taken in a split.
    parity: Option<usize>,
    /// A power of two above every value so far.
    width: usize,
    /// `RARE` or `COMMON` for each value below `width`, at an even heap and at an odd one.
    classes: [Vec<u8>; 2],
    /// The rare heaps from 1 on, with their values.
    rare: Vec<(u32, u16)>,
    /// The heaps that `marks` are for, and the places in `rare` that they have been marked with.
    block: Range<usize>,
    done: Range<usize>,
    marks: Box<[Marks; BLOCK]>,
    /// Moves tried so far.
    pub work: u64,
}

impl SparseSpace {
    pub fn new() -> SparseSpace {
        let classes = [vec![RARE], vec![RARE]];
        let marks = vec![[SEEN; _]; BLOCK]
            .try_into()
            .expect("it has that length");
        SparseSpace {
            mask: 0,
            parity: None,
            width: 1,
            classes,
            rare: Vec::new(),
            block: 0..0,
            done: 0..0,
            marks,
            work: 0,
        }
    }

    /// Takes the mask under which the fewest of these heaps are rare.
    pub fn choose(&mut self, code: &Code, values: &[u16]) {
        self.width = values
            .iter()
            .max()
            .map_or(1, |&most| (usize::from(most) + 1).next_power_of_two());
        let parity = code.split.first().map(|&taken| taken as usize % 2);
        let parity =
            parity.filter(|&parity| code.split.iter().all(|&taken| taken as usize % 2 == parity));
        let mut excess = vec![0i64; 2 * self.width];
        for (heap, &value) in values.iter().enumerate() {
            excess[2 * usize::from(value) + parity.map_or(0, |parity| (heap + parity) % 2)] += 1;
        }
        walsh_hadamard(&mut excess);
        let best = (0..excess.len())
            .min_by_key(|&mask| excess[mask])
            .unwrap_or(0);
        self.mask = (best / 2) as u16;
        self.parity = parity.filter(|_| best % 2 == 1);
        self.classify();
        self.rare.clear();
        if code.splits() {
            for (heap, &value) in values.iter().enumerate() {
                self.record_if_rare(heap, value);
            }
        }
    }

    fn classify(&mut self) {
        let class = |heap: usize, value: usize| {
            let bits = (value as u16 & self.mask).count_ones() as usize
                + self.parity.map_or(0, |parity| heap + parity);
            if bits % 2 == 1 { COMMON } else { RARE }
        };
        self.classes = [0, 1].map(|heap| (0..self.width).map(|value| class(heap, value)).collect());
        self.block = 0..0;
    }

    #[inline]
    fn record_if_rare(&mut self, heap: usize, value: u16) {
        if heap > 0 && self.classes[heap % 2][usize::from(value)] == RARE {
            self.rare.push((heap as u32, value));
        }
    }

    /// The share of the heaps from `first` to `end` that are rare.
    pub fn density(&self, first: usize, end: usize) -> f64 {
        self.rare
            .iter()
            .filter(|rare| rare.0 as usize >= first)
            .count() as f64
            / (end - first).max(1) as f64
    }

    /// The value of the heap after these. Returns `None` if it is too large.
    #[inline]
    pub fn next(&mut self, code: &Code, values: &[u16]) -> Option<u16> {
        let value = self.mex(code, values);
        if value >= VALUE_LIMIT {
            return None;
        }
        if value == self.width {
            self.width *= 2;
            self.classify();
        }
        if code.splits() {
            self.record_if_rare(values.len(), value as u16);
        }
        Some(value as u16)
    }

    /// Starts the marks of the next heaps, with the splits whose one part is rare and whose other
    /// is known already. For each rare heap, those others are neighbours, so it is much the
    /// quickest to take them together.
    fn prepare(&mut self, code: &Code, values: &[u16]) {
        let first = values.len();
        let marks = &mut *self.marks;
        let near = self.rare.partition_point(|rare| (rare.0 as usize) < BLOCK);
        let limit = first.saturating_sub(code.split.last().map_or(0, |&most| most as usize));
        let far = self.rare.partition_point(|rare| (rare.0 as usize) < limit);
        self.block = first..first + BLOCK;
        self.done = near..near.max(far);
        for (heap, marks) in (first..).zip(marks.iter_mut()) {
            marks[..self.width].copy_from_slice(&self.classes[heap % 2]);
        }
        for &taken in &code.split {
            for &(part, value) in &self.rare[self.done.clone()] {
                let other = first - taken as usize - part as usize;
                let lanes = marks.iter_mut().zip(&values[other..other + BLOCK]);
                let equal = (part as usize).wrapping_sub(other);
                if code.unequal && equal < BLOCK {
                    for (lane, (marks, other)) in lanes.enumerate() {
                        if lane != equal {
                            marks[usize::from(value ^ other)] = SEEN;
                        }
                    }
                } else {
                    for (marks, other) in lanes {
                        marks[usize::from(value ^ other)] = SEEN;
                    }
                }
            }
        }
    }

    #[inline]
    fn mex(&mut self, code: &Code, values: &[u16]) -> usize {
        let heap = values.len();
        if !self.block.contains(&heap) {
            self.prepare(code, values);
        }
        let marks = &mut self.marks[heap - self.block.start];
        // Internal iteration turns this chained iterator into plain loops, which `for` does not.
        code.unsplit(heap as u64).for_each(|left| {
            marks[usize::from(values[left as usize])] = SEEN;
        });
        for &taken in &code.split {
            let rest = heap.saturating_sub(taken as usize);
            for rare in [&self.rare[..self.done.start], &self.rare[self.done.end..]] {
                for &(part, value) in rare {
                    if (part as usize) < rest && !(code.unequal && 2 * part as usize == rest) {
                        marks[usize::from(value ^ values[rest - part as usize])] = SEEN;
                    }
                }
            }
        }
        self.work += (8 + code.take.len() + code.split.len() * self.rare.len()) as u64;
        let candidate = find(marks, 0, self.width, COMMON);
        let splits = Splits { code, values };
        let mut first = 1;
        let last = splits.last();
        let stride = STRIDE.max(candidate);
        // While many values are missing, each split marks its own. The last few are the hardest to
        // find, and it is quicker to look for each in turn, with vectors.
        while first <= last && candidate > FEW && count_rare(&marks[..candidate]) > FEW as u16 {
            for (smaller, larger) in splits.from(first, stride) {
                for (a, b) in smaller.iter().zip(larger.iter().rev()) {
                    marks[usize::from(a ^ b)] = SEEN;
                }
            }
            first += stride;
        }
        self.work += (first * code.split.len()) as u64;
        let mut missing = find(marks, 0, candidate, RARE);
        while missing < candidate {
            let found = (first..last + 1)
                .step_by(STRIDE)
                .position(|first| splits.leave(missing as u16, first));
            self.work +=
                ((1 + found.unwrap_or(last / STRIDE)) * code.split.len() * STRIDE / 8) as u64;
            if found.is_none() {
                break;
            }
            missing = find(marks, missing + 1, candidate, RARE);
        }
        missing
    }
}

/// How many rare values have not been seen. It has no branch, so that it is vectorised.
#[inline]
fn count_rare(marks: &[u8]) -> u16 {
    marks.iter().map(|&mark| u16::from(mark == RARE)).sum()
}

/// The first place from `first` with this mark, or else `end`. It reads eight at a time.
#[inline]
fn find(marks: &Marks, first: usize, end: usize, mark: u8) -> usize {
    let mut place = first;
    while let Some(&eight) = marks[place..].first_chunk().filter(|_| place < end) {
        match u64::from_le_bytes(eight) & u64::from_le_bytes([mark; 8]) {
            0 => place += 8,
            found => return end.min(place + found.trailing_zeros() as usize / 8),
        }
    }
    end
}

/// The splits of the heap after these values, by their smaller part. Some values come from only one
/// of the amounts that may be taken, so they all go on together.
#[derive(Clone, Copy)]
struct Splits<'a> {
    code: &'a Code,
    values: &'a [u16],
}

impl<'a> Splits<'a> {
    /// The largest of the smaller parts.
    #[inline]
    fn last(self) -> usize {
        self.code.split.first().map_or(0, |&least| {
            self.code.half(self.values.len() as u64, least) as usize
        })
    }

    /// For each amount, the values of up to `count` smaller parts from `first` on, and in reverse
    /// those of the larger.
    #[inline]
    fn from(self, first: usize, count: usize) -> impl Iterator<Item = (&'a [u16], &'a [u16])> {
        let heap = self.values.len();
        self.code.split.iter().filter_map(move |&taken| {
            let end = (self.code.half(heap as u64, taken) as usize + 1).min(first + count);
            let rest = heap.saturating_sub(taken as usize) + 1;
            (first < end).then(|| {
                (
                    &self.values[first..end],
                    &self.values[rest - end..rest - first],
                )
            })
        })
    }

    /// Whether any in a stride from `first` leaves this value.
    #[inline]
    fn leave(self, value: u16, first: usize) -> bool {
        let any = |smaller: &[u16], larger: &[u16]| {
            smaller
                .iter()
                .zip(larger.iter().rev())
                .fold(false, |found, (a, b)| found | (a ^ b == value))
        };
        self.from(first, STRIDE).any(|(smaller, larger)| {
            match (
                smaller.first_chunk::<STRIDE>(),
                larger.first_chunk::<STRIDE>(),
            ) {
                // The compiler uses vectors where it knows the length.
                (Some(smaller), Some(larger)) => any(smaller, larger),
                _ => any(smaller, larger),
            }
        })
    }
}

/// Turns counts by value into, for each mask, the count of even parity less that of odd.
fn walsh_hadamard(counts: &mut [i64]) {
    for bit in 0..counts.len().ilog2() {
        let half = 1 << bit;
        for pair in counts.chunks_mut(2 * half) {
            let (low, high) = pair.split_at_mut(half);
            for (a, b) in low.iter_mut().zip(high) {
                let sum = *a + *b;
                *b = *a - *b;
                *a = sum;
            }
        }
    }
}
