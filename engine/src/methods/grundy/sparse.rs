//! The sparse-space method: the mex of a heap, without a look at most of its splits.
//!
//! Call a value *common* if an odd number of the bits under some mask are set, and else *rare*. Two common parts add up
//! to a rare value, so only the splits with a rare part can leave a common one. Those are tried first, and the least
//! common value that they miss is the mex, once each rare value below it has turned up among the other splits. That is
//! soon, where few heaps are rare. Any mask gives the right values; a good one gives them quickly.
//!
//! If the amounts taken in a split are all even or all odd, the parity of the heap can count as one more bit.

use super::Code;

/// Values are below this, so that one more than any XOR of them is a `u16` too.
pub const VALUE_LIMIT: usize = 1 << 15;
/// Splits tried between looks at what is still missing.
const STRIDE: usize = 32;

const RARE: u8 = 0;
const COMMON: u8 = 1;
const SEEN: u8 = 2;

pub struct Space {
    mask: u16,
    /// Where the heap's parity counts: that of the amounts taken in a split.
    parity: Option<usize>,
    /// A power of two above every value so far.
    width: usize,
    /// `RARE` or `COMMON` for each value below `width`, at an even heap and at an odd one.
    classes: [Vec<u8>; 2],
    /// The rare heaps from 1 on, with their values.
    rare: Vec<(u32, u16)>,
    marks: Box<[u8; 1 << 16]>,
    /// Moves tried so far.
    pub work: u64,
}

impl Space {
    pub fn new() -> Space {
        let (classes, marks) = ([vec![RARE], vec![RARE]], Box::new([0; 1 << 16]));
        Space { mask: 0, parity: None, width: 1, classes, rare: Vec::new(), marks, work: 0 }
    }

    /// Takes the mask under which the fewest of these heaps are rare.
    pub fn choose(&mut self, code: &Code, values: &[u16]) {
        self.width = values.iter().max().map_or(1, |&most| (usize::from(most) + 1).next_power_of_two());
        let parity = code.split.first().map(|&taken| taken as usize % 2);
        let parity = parity.filter(|&parity| code.split.iter().all(|&taken| taken as usize % 2 == parity));
        let mut excess = vec![0i64; 2 * self.width];
        for (heap, &value) in values.iter().enumerate() {
            excess[2 * usize::from(value) + parity.map_or(0, |parity| (heap + parity) % 2)] += 1;
        }
        walsh_hadamard(&mut excess);
        let best = (0..excess.len()).min_by_key(|&mask| excess[mask]).unwrap_or(0);
        (self.mask, self.parity) = ((best / 2) as u16, parity.filter(|_| best % 2 == 1));
        self.classify();
        self.rare.clear();
        if code.splits() {
            values.iter().enumerate().for_each(|(heap, &value)| self.note(heap, value));
        }
    }

    fn classify(&mut self) {
        let class = |heap: usize, value: usize| {
            let bits = (value as u16 & self.mask).count_ones() as usize + self.parity.map_or(0, |parity| heap + parity);
            if bits % 2 == 1 { COMMON } else { RARE }
        };
        self.classes = [0, 1].map(|heap| (0..self.width).map(|value| class(heap, value)).collect());
    }

    #[inline]
    fn note(&mut self, heap: usize, value: u16) {
        if heap > 0 && self.classes[heap % 2][usize::from(value)] == RARE {
            self.rare.push((heap as u32, value));
        }
    }

    /// The share of the heaps from `first` to `end` that are rare.
    pub fn density(&self, first: usize, end: usize) -> f64 {
        self.rare.iter().filter(|rare| rare.0 as usize >= first).count() as f64 / (end - first).max(1) as f64
    }

    /// The value of the heap after these. `None`: it is too large.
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
            self.note(values.len(), value as u16);
        }
        Some(value as u16)
    }

    #[inline]
    fn mex(&mut self, code: &Code, values: &[u16]) -> usize {
        let (heap, marks) = (values.len(), &mut *self.marks);
        marks[..self.width].copy_from_slice(&self.classes[heap % 2]);
        code.unsplit(heap as u64).for_each(|left| marks[usize::from(values[left as usize])] = SEEN);
        for &taken in &code.split {
            let rest = heap.saturating_sub(taken as usize);
            let too_large = self.rare.iter().rev().take_while(|rare| rare.0 as usize >= rest).count();
            let forbidden = if code.unequal { rest } else { 0 };
            for &(part, value) in &self.rare[..self.rare.len() - too_large] {
                if 2 * part as usize != forbidden {
                    marks[usize::from(value ^ values[rest - part as usize])] = SEEN;
                }
            }
        }
        self.work += (8 + code.take.len() + code.split.len() * self.rare.len()) as u64;
        let candidate = marks[..self.width].iter().position(|&mark| mark == COMMON).unwrap_or(self.width);
        let last = code.split.first().map_or(0, |&least| code.half(heap as u64, least) as usize);
        let (mut missing, mut first) = (0, 1);
        loop {
            missing += marks[missing..candidate].iter().take_while(|&&mark| mark == SEEN).count();
            if missing == candidate || first > last {
                self.work += (first * code.split.len()) as u64;
                return missing;
            }
            // Some values come from only one of the amounts, so they all go on together.
            for &taken in &code.split {
                let (end, rest) = (code.half(heap as u64, taken) as usize + 1, heap.saturating_sub(taken as usize));
                let end = end.min(first + STRIDE);
                if first < end {
                    let larger = values[rest + 1 - end..=rest - first].iter().rev();
                    values[first..end].iter().zip(larger).for_each(|(a, b)| marks[usize::from(a ^ b)] = SEEN);
                }
            }
            first += STRIDE;
        }
    }
}

/// Turns counts by value into, for each mask, the count of even parity less that of odd.
fn walsh_hadamard(counts: &mut [i64]) {
    for half in (0..counts.len().ilog2()).map(|bit| 1 << bit) {
        for (low, high) in counts.chunks_mut(2 * half).map(|pair| pair.split_at_mut(half)) {
            low.iter_mut().zip(high).for_each(|(a, b)| (*a, *b) = (*a + *b, *a - *b));
        }
    }
}
