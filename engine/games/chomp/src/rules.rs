//! The rules of Chomp on the outline of the bar.
//!
//! The outline runs from the bottom left corner to the top right. It is read from the lowest bit: a
//! 0 is a step to the right, and a 1 a step up. So a row's length is the number of 0s below its 1,
//! and a square is a pair of a 0 and a higher 1.

use foregone_core::{
    kit::{
        sides::stuck,
        squares::Squares,
        subsets::{self, lowest, members},
    },
    methods::{numbered::Numbered, sweep::Keyed},
    rules::{Error, Game, Result, Step, Value},
};

/// The most steps in an outline, which has one for each row and each column.
const MOST_STEPS: usize = 128;

#[derive(Clone)]
pub struct Chomp {
    pub bar: Squares,
    pub misere: bool,
}

/// What is left of the bar.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Outline(pub u128);

/// A move: the square that is bitten.
#[derive(Clone, Copy)]
pub struct Bite {
    /// The bit of the outline that is the 0 of the square's column.
    zero: u8,
    /// The bit that is the 1 of its row.
    one: u8,
}

/// The length of each row, from the bottom of the bar.
#[inline]
fn lengths_from_bottom(at: &Outline) -> impl Iterator<Item = usize> {
    members(at.0)
        .enumerate()
        .map(|(rows_below, bit)| bit - rows_below)
}

impl Chomp {
    pub fn new(bar: Squares, misere: bool) -> Result<Chomp> {
        if bar.rows.saturating_add(bar.columns) > MOST_STEPS {
            return Err(Error::Refused(format!(
                "a bar of chomp has at most {MOST_STEPS} rows and columns together"
            )));
        }
        Ok(Chomp { bar, misere })
    }

    /// The number of steps in an outline.
    pub fn steps(&self) -> usize {
        self.bar.rows + self.bar.columns
    }

    /// The length of each row, from row 1.
    pub fn lengths(&self, at: &Outline) -> Vec<usize> {
        let mut lengths: Vec<_> = lengths_from_bottom(at).collect();
        lengths.reverse();
        lengths
    }

    /// The bar with rows of these lengths, which must not rise.
    pub fn outline(&self, lengths: &[usize]) -> Outline {
        let mut outline = 0;
        for (rows_below, length) in lengths.iter().rev().enumerate() {
            outline |= 1 << (length + rows_below);
        }
        Outline(outline)
    }

    /// The number of the square that is bitten.
    pub fn square(&self, at: &Outline, bite: Bite) -> usize {
        let row = (at.0 >> bite.one).count_ones() - 1;
        let column = (!at.0 & lowest(bite.zero.into())).count_ones();
        row as usize * self.bar.columns + column as usize
    }

    /// The bite at a square, unless that square is eaten.
    pub fn bite(&self, at: &Outline, square: usize) -> Option<Bite> {
        let one = members(at.0).nth(self.bar.rows - 1 - square / self.bar.columns)?;
        let zero = members(!at.0 & lowest(one)).nth(square % self.bar.columns)?;
        Some(Bite {
            zero: zero as u8,
            one: one as u8,
        })
    }

    /// The mirror image in the diagonal, if the bar is square, and otherwise the same outline.
    #[inline]
    fn transposed(&self, at: &Outline) -> Outline {
        if self.bar.rows == self.bar.columns {
            Outline((!at.0).reverse_bits() >> (128 - self.steps()))
        } else {
            *at
        }
    }
}

impl Game for Chomp {
    type Position = Outline;
    type Move = Bite;

    fn start(&self) -> Option<Outline> {
        Some(Outline(lowest(self.bar.rows) << self.bar.columns))
    }

    /// When nothing is left, the other player has eaten the poison.
    #[inline]
    fn end(&self, at: &Outline) -> Option<Value> {
        (at.0 == lowest(self.bar.rows)).then(|| stuck(!self.misere))
    }

    #[inline]
    fn moves(&self, at: &Outline, mut each: impl FnMut(Bite)) {
        for one in members(at.0.reverse_bits()).map(|bit| 127 - bit) {
            for zero in members(!at.0 & lowest(one)) {
                each(Bite {
                    zero: zero as u8,
                    one: one as u8,
                });
            }
        }
    }

    /// Between the bite's two steps, the new outline goes first up and then right.
    #[inline]
    fn play(&self, at: &Outline, Bite { zero, one }: Bite) -> Step<Outline> {
        let changed = lowest(usize::from(one - zero) + 1) << zero;
        let steps_up = lowest((at.0 & changed).count_ones() as usize) << zero;
        Step::turn(Outline(at.0 & !changed | steps_up))
    }

    fn twins(&self, at: &Outline, mut each: impl FnMut(Outline)) {
        let twin = self.transposed(at);
        if twin != *at {
            each(twin);
        }
    }
}

impl Keyed for Chomp {
    type Key = u128;

    #[inline]
    fn key(&self, at: &Outline) -> Option<u128> {
        Some(at.0.min(self.transposed(at).0))
    }

    fn position(&self, key: u128) -> Option<Outline> {
        (key <= lowest(self.steps()) && key.count_ones() as usize == self.bar.rows)
            .then_some(Outline(key))
    }

    /// The number of squares eaten.
    #[inline]
    fn tier(&self, at: &Outline) -> u32 {
        let left: usize = lengths_from_bottom(at).sum();
        (self.bar.count() - left) as u32
    }

    fn tiers_rise(&self) -> bool {
        true
    }

    fn estimate(&self, from: Option<&Outline>) -> Option<f64> {
        // `ways[n]` counts the shapes of the rows so far that let the next row have length n.
        let mut ways = vec![1.0; self.bar.columns + 1];
        for length in self.lengths(from.unwrap_or(&self.start()?)) {
            ways.truncate(length + 1);
            for shorter in (0..length).rev() {
                ways[shorter] += ways[shorter + 1];
            }
        }
        let is_symmetric = from.is_none() && self.bar.rows == self.bar.columns;
        Some(if is_symmetric { ways[0] / 2.0 } else { ways[0] })
    }
}

/// Positions are numbered in the order of their outlines as integers, which every bite lowers.
impl Numbered for Chomp {
    fn count(&self) -> u64 {
        subsets::binomial(self.steps(), self.bar.rows)
            .try_into()
            .unwrap_or(u64::MAX)
    }

    fn number(&self, at: &Outline) -> u64 {
        subsets::number(at.0) as u64
    }

    fn numbered(&self, number: u64) -> Outline {
        Outline(subsets::nth(self.steps(), self.bar.rows, number.into()))
    }

    fn population(&self) -> &'static str {
        "the positions reachable from the start, the finished game included"
    }
}
