//! Sprague-Grundy values, for impartial games that are sums of their parts.
//!
//! A part's value is the least number that is not the value of a position after one of its moves
//! (the mex, or minimum excluded value), and a sum's is the XOR of its parts'. A [`Sequence`] finds
//! the values of single heaps under a take-and-break [`Code`], and proves their [`Period`]. A
//! [`Grid`] finds those of two heaps that are played together. Remoteness and misère results are
//! found for a lone part only: they do not add up, so their sums go to the sweep or the search.

mod code;
mod grid;
mod numbers;
mod period;
mod remoteness;
mod sequence;
mod sparse;

pub use code::Code;
pub use grid::{Grid, MAX_SIDE};
pub use numbers::Numbers;
pub use period::Period;
pub use remoteness::Remoteness;
pub use sequence::{Forecast, MAX_HEAPS, Sequence};

/// The name of this method.
pub const METHOD: &str = "grundy";

/// The least number that is not among these. It is the obvious algorithm, which checks the fast
/// ones.
pub fn mex(numbers: impl Iterator<Item = u16>) -> u32 {
    let mut seen = [false; 1 << 16];
    // Internal iteration is much faster than `for` on the chained iterators that callers pass.
    numbers.for_each(|number| {
        seen[usize::from(number)] = true;
    });
    seen.iter().take_while(|&&seen| seen).count() as u32
}
