//! Vector instructions, used where the processor turns out to have them.
//!
//! They change no number. The integer operations are exact, and floating-point sums are taken in
//! the order written, so a search does the same work with them as without.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
pub use avx2::Vectors;

/// Evaluates `$work` with `$lanes` as the vectors, if there are any, and else as the portable way.
/// What it calls should be `#[inline(always)]`, to be compiled for the same instructions.
macro_rules! with_lanes {
    ($vectors:expr, |$lanes:pat_param| $work:expr) => {
        match $vectors {
            Some(vectors) => $crate::prover::block::Lanes::run(
                vectors,
                #[inline(always)]
                || {
                    let $lanes = vectors;
                    $work
                },
            ),
            None => {
                let $lanes = $crate::prover::block::Portable;
                $work
            }
        }
    };
}

pub(super) use with_lanes;

/// Adds a multiple of `row` to `sum`, in a form that the compiler turns into vector instructions.
#[inline(always)]
pub fn add_scaled<const N: usize>(sum: &mut [f32; N], row: &[f32; N], factor: f32) {
    for i in 0..N {
        sum[i] += factor * row[i];
    }
}

/// Other processors have none that need to be chosen at run time.
#[cfg(not(target_arch = "x86_64"))]
pub type Vectors = super::block::Portable;

#[cfg(not(target_arch = "x86_64"))]
impl Vectors {
    pub fn detect() -> Option<Self> {
        None
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use crate::{
        bitboard::Bitboard,
        prover::block::{Block, Lanes, SLOTS, Slots},
    };

    /// Evidence that the processor has AVX2, BMI1, BMI2 and POPCNT. Only [`Vectors::detect`] makes
    /// one, and that is the invariant of every `unsafe` block here.
    #[derive(Clone, Copy, Debug)]
    pub struct Vectors(());

    impl Vectors {
        pub fn detect() -> Option<Self> {
            let has_all = is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2")
                && is_x86_feature_detected!("popcnt");
            has_all.then_some(Self(()))
        }

        /// Four slots of one word.
        #[inline(always)]
        fn load(self, words: &[u64; SLOTS], quad: usize) -> __m256i {
            let four = &words[4 * quad..][..4];
            // SAFETY: the processor has AVX2, and `four` is 32 bytes long.
            unsafe { _mm256_loadu_si256(four.as_ptr().cast()) }
        }

        /// For each of four slots, all ones if it has all of `cells` (`ALL`), or none of them.
        #[inline(always)]
        fn test<const W: usize, const ALL: bool>(
            self,
            block: &Block<W>,
            quad: usize,
            cells: Bitboard<W>,
        ) -> __m256i {
            // SAFETY: the processor has AVX2.
            unsafe {
                let mut faults = _mm256_setzero_si256();
                for word in 0..W {
                    let sets = self.load(&block.0[word], quad);
                    let cells = _mm256_set1_epi64x(cells.0[word] as i64);
                    let more = if ALL {
                        _mm256_andnot_si256(sets, cells)
                    } else {
                        _mm256_and_si256(sets, cells)
                    };
                    faults = _mm256_or_si256(faults, more);
                }
                _mm256_cmpeq_epi64(faults, _mm256_setzero_si256())
            }
        }

        /// [`Vectors::test`] on sixteen slots, with two bytes for each.
        #[inline(always)]
        fn test_half<const W: usize, const ALL: bool>(
            self,
            block: &Block<W>,
            quad: usize,
            cells: Bitboard<W>,
        ) -> __m256i {
            let a = self.test::<W, ALL>(block, quad, cells);
            let b = self.test::<W, ALL>(block, quad + 1, cells);
            let c = self.test::<W, ALL>(block, quad + 2, cells);
            let d = self.test::<W, ALL>(block, quad + 3, cells);
            // SAFETY: the processor has AVX2.
            unsafe { _mm256_packs_epi32(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d)) }
        }

        /// [`Vectors::test`] on every slot.
        #[inline(always)]
        fn test_all<const W: usize, const ALL: bool>(
            self,
            block: &Block<W>,
            cells: Bitboard<W>,
        ) -> Slots {
            let low = self.test_half::<W, ALL>(block, 0, cells);
            let high = self.test_half::<W, ALL>(block, 4, cells);
            // SAFETY: the processor has AVX2.
            unsafe {
                // Packing works within each half of a vector, so the bytes must be put in order.
                let bytes = _mm256_permute4x64_epi64(_mm256_packs_epi16(low, high), 0b11_01_10_00);
                let order = _mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15);
                let bytes = _mm256_shuffle_epi8(bytes, _mm256_broadcastsi128_si256(order));
                _mm256_movemask_epi8(bytes) as Slots
            }
        }
    }

    impl Lanes for Vectors {
        #[inline(always)]
        fn run<T>(self, work: impl FnOnce() -> T) -> T {
            #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
            fn widened<T>(work: impl FnOnce() -> T) -> T {
                work()
            }
            // SAFETY: the processor has those features.
            unsafe { widened(work) }
        }

        #[inline(always)]
        fn avoiding<const W: usize>(
            self,
            block: &Block<W>,
            among: Slots,
            cells: Bitboard<W>,
        ) -> Slots {
            among & self.test_all::<W, false>(block, cells)
        }

        #[inline(always)]
        fn head_avoiding<const W: usize>(
            self,
            block: &Block<W>,
            among: Slots,
            cells: Bitboard<W>,
        ) -> Slots {
            let low = self.test::<W, false>(block, 0, cells);
            let high = self.test::<W, false>(block, 1, cells);
            // SAFETY: the processor has AVX2.
            let found = unsafe {
                _mm256_movemask_pd(_mm256_castsi256_pd(low))
                    | _mm256_movemask_pd(_mm256_castsi256_pd(high)) << 4
            };
            among & found as Slots
        }

        #[inline(always)]
        fn holding<const W: usize>(
            self,
            block: &Block<W>,
            among: Slots,
            cells: Bitboard<W>,
        ) -> Slots {
            among & self.test_all::<W, true>(block, cells)
        }

        #[inline(always)]
        fn common<const W: usize>(self, block: &Block<W>, among: Slots) -> Bitboard<W> {
            let mut common = Bitboard::EMPTY;
            for word in 0..W {
                // SAFETY: the processor has AVX2.
                common.0[word] = unsafe {
                    let among = _mm256_set1_epi64x(among.into());
                    let mut all = _mm256_set1_epi64x(-1);
                    for quad in 0..SLOTS / 4 {
                        let bit = 1 << (4 * quad);
                        let bits = _mm256_setr_epi64x(bit, 2 * bit, 4 * bit, 8 * bit);
                        let chosen = _mm256_and_si256(among, bits);
                        let unchosen = _mm256_cmpeq_epi64(chosen, _mm256_setzero_si256());
                        let sets = _mm256_or_si256(self.load(&block.0[word], quad), unchosen);
                        all = _mm256_and_si256(all, sets);
                    }
                    let high = _mm256_extracti128_si256(all, 1);
                    let two = _mm_and_si128(_mm256_castsi256_si128(all), high);
                    (_mm_cvtsi128_si64(two) & _mm_extract_epi64(two, 1)) as u64
                };
            }
            common
        }
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::Vectors;
    use crate::{
        bitboard::Bitboard,
        prover::block::{Block, Lanes, Portable, SLOTS},
    };

    /// A set with about so many cells.
    fn sparse<const W: usize>(cells: usize, random: &mut ChaCha8Rng) -> Bitboard<W> {
        (0..cells).map(|_| random.random_range(0..64 * W)).collect()
    }

    fn compare<const W: usize>() {
        let mut random = ChaCha8Rng::seed_from_u64(W as u64);
        for round in 0..300 {
            let mut block = Block::<W>::EMPTY;
            for slot in 0..SLOTS {
                block.set(slot, sparse(W * (1 + round % 100), &mut random));
            }
            let cells = sparse(round % 4, &mut random);
            let [a, b, c]: [u32; 3] = from_fn(|_| random.random());
            let among = [a, a & b & c, !0][round % 3];
            with_lanes!(Vectors::detect(), |lanes| {
                assert_eq!(
                    lanes.avoiding(&block, among, cells),
                    Portable.avoiding(&block, among, cells)
                );
                assert_eq!(
                    lanes.head_avoiding(&block, among, cells),
                    Portable.head_avoiding(&block, among, cells)
                );
                assert_eq!(
                    lanes.holding(&block, among, cells),
                    Portable.holding(&block, among, cells)
                );
                assert_eq!(lanes.common(&block, among), Portable.common(&block, among));
            });
        }
    }

    #[test]
    fn vectors_answer_as_the_plain_loops_do() {
        compare::<1>();
        compare::<2>();
        compare::<6>();
    }
}
