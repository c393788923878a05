//! The rules of Chomp on the outline of the bar.
//!
//! The outline runs from the bottom left corner to the top right. From the lowest bit, a 0 is a step to the right and a
//! 1 a step up, so a row's length is the number of 0s below its 1. A square is a 0 with a 1 somewhere above it.

use foregone_core::{
    kit::{
        sides::stuck,
        squares::Squares,
        subsets::{self, lowest, members},
    },
    methods::{numbered::Numbered, sweep::Keyed},
    rules::{Error, Game, Result, Step, Value},
};

/// The most rows and columns together: the steps of an outline.
const MOST_STEPS: usize = 128;

#[derive(Clone)]
pub struct Chomp {
    pub bar: Squares,
    pub misere: bool,
}

/// What is left of the bar.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Outline(pub u128);

/// A square, as the places in the outline of its column's 0 and its row's 1.
#[derive(Clone, Copy)]
pub struct Bite(u8, u8);

impl Chomp {
    pub fn new(bar: Squares, misere: bool) -> Result<Chomp> {
        let too_large = || {
            Error::Refused(format!(
                "a bar of chomp has at most {MOST_STEPS} rows and columns together"
            ))
        };
        (bar.rows.saturating_add(bar.columns) <= MOST_STEPS)
            .then_some(Chomp { bar, misere })
            .ok_or_else(too_large)
    }

    pub fn steps(&self) -> usize {
        self.bar.rows + self.bar.columns
    }

    /// The length of each row, from row 1.
    pub fn lengths(&self, at: &Outline) -> Vec<usize> {
        let mut lengths: Vec<_> = members(at.0)
            .enumerate()
            .map(|(below, place)| place - below)
            .collect();
        lengths.reverse();
        lengths
    }

    /// The bar with rows of these lengths, which must not rise.
    pub fn outline(&self, lengths: &[usize]) -> Outline {
        Outline(
            lengths
                .iter()
                .rev()
                .enumerate()
                .map(|(below, length)| 1 << (length + below))
                .sum(),
        )
    }

    pub fn square(&self, at: &Outline, Bite(zero, one): Bite) -> usize {
        let (row, column) = (
            (at.0 >> one).count_ones() - 1,
            (!at.0 & lowest(zero.into())).count_ones(),
        );
        row as usize * self.bar.columns + column as usize
    }

    /// The bite at a square, unless that is eaten.
    pub fn bite(&self, at: &Outline, square: usize) -> Option<Bite> {
        let one = members(at.0).nth(self.bar.rows - 1 - square / self.bar.columns)?;
        Some(Bite(
            members(!at.0 & lowest(one)).nth(square % self.bar.columns)? as u8,
            one as u8,
        ))
    }

    /// The mirror image in the diagonal, if the bar is square, and else the same outline.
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
        for one in members(at.0.reverse_bits()).map(|place| 127 - place) {
            members(!at.0 & lowest(one)).for_each(|zero| each(Bite(zero as u8, one as u8)));
        }
    }

    /// The outline between the two steps goes first up, then right.
    #[inline]
    fn play(&self, at: &Outline, Bite(zero, one): Bite) -> Step<Outline> {
        let stretch = lowest(usize::from(one - zero) + 1) << zero;
        Step::turn(Outline(
            at.0 & !stretch | lowest((at.0 & stretch).count_ones() as usize) << zero,
        ))
    }

    fn twins(&self, at: &Outline, each: impl FnMut(Outline)) {
        Some(self.transposed(at))
            .into_iter()
            .filter(|twin| twin != at)
            .for_each(each);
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
        (self.bar.count()
            - members(at.0)
                .enumerate()
                .map(|(below, place)| place - below)
                .sum::<usize>()) as u32
    }

    fn tiers_rise(&self) -> bool {
        true
    }

    fn estimate(&self, from: Option<&Outline>) -> Option<f64> {
        // By the length of the row below, the ways to leave the rows so far.
        let mut ways = vec![1.0; self.bar.columns + 1];
        for length in self.lengths(from.unwrap_or(&self.start()?)) {
            ways.truncate(length + 1);
            (0..length)
                .rev()
                .for_each(|shorter| ways[shorter] += ways[shorter + 1]);
        }
        Some(
            ways[0]
                / if from.is_none() && self.bar.rows == self.bar.columns {
                    2.0
                } else {
                    1.0
                },
        )
    }
}

/// In the order of the outlines as numbers, which every bite lowers.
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
