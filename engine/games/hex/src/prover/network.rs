//! A small neural network that orders moves and guesses results. It steers the search and decides
//! nothing.
//!
//! Each open move's features pass through two layers to a score. The mean and the maximum of the
//! second layer over the moves pass through a third, to the guesses about the position. The example
//! `fit_network` fits the weights to this prover's own proofs.

use std::sync::LazyLock;

use super::{
    features::{FEATURES, Features},
    vectors::add_scaled,
};

// The widths of the hidden layers.
pub const FIRST: usize = 64;
pub const SECOND: usize = 32;
pub const POOLED: usize = 2 * SECOND;
pub const THIRD: usize = 32;

/// The weights of `weights.txt`.
pub static NETWORK: LazyLock<Box<Network>> =
    LazyLock::new(|| Network::read(include_str!("weights.txt")));

/// An affine map from `I` numbers to `O`.
#[derive(Clone)]
#[repr(C, align(32))]
pub struct Layer<const I: usize, const O: usize> {
    pub rows: [[f32; O]; I],
    pub bias: [f32; O],
}

impl<const I: usize, const O: usize> Layer<I, O> {
    pub const ZERO: Self = Self {
        rows: [[0.0; O]; I],
        bias: [0.0; O],
    };

    #[inline(always)]
    pub fn apply(&self, input: &[f32; I]) -> [f32; O] {
        let mut output = self.bias;
        for (row, &x) in self.rows.iter().zip(input) {
            add_scaled(&mut output, row, x);
        }
        output
    }

    /// The same, with each negative output raised to zero.
    #[inline(always)]
    pub fn rectified(&self, input: &[f32; I]) -> [f32; O] {
        let mut output = self.apply(input);
        for x in &mut output {
            *x = if *x > 0.0 { *x } else { 0.0 };
        }
        output
    }

    fn weights(&mut self) -> impl Iterator<Item = &mut f32> {
        self.rows
            .as_flattened_mut()
            .iter_mut()
            .chain(&mut self.bias)
    }
}

#[derive(Clone)]
pub struct Network {
    pub first: Layer<FEATURES, FIRST>,
    pub second: Layer<FIRST, SECOND>,
    /// A move's log-odds of being the win that the search finds.
    pub score: Layer<SECOND, 1>,
    pub third: Layer<POOLED, THIRD>,
    /// The log-odds that the mover wins, and the logarithm of the expansions to prove a win, and a
    /// loss.
    pub outlook: Layer<THIRD, 3>,
}

/// Adds the second layer of one of `count` moves to their mean and their maximum.
#[inline(always)]
pub fn pool(pooled: &mut [f32; POOLED], second: &[f32; SECOND], count: usize) {
    let share = 1.0 / count as f32;
    for (i, &x) in second.iter().enumerate() {
        let most = pooled[SECOND + i];
        pooled[i] += share * x;
        pooled[SECOND + i] = if x > most { x } else { most };
    }
}

impl Network {
    pub const ZERO: Self = Self {
        first: Layer::ZERO,
        second: Layer::ZERO,
        score: Layer::ZERO,
        third: Layer::ZERO,
        outlook: Layer::ZERO,
    };

    /// Reads the format of `weights.txt`. Were any weights missing, they would be zero, and the
    /// search merely slower.
    pub fn read(text: &str) -> Box<Self> {
        let mut network = Box::new(Self::ZERO);
        let numbers = text
            .split_whitespace()
            .map_while(|word| word.parse::<f32>().ok());
        for (weight, number) in network.weights().zip(numbers) {
            *weight = number;
        }
        network
    }

    /// Every weight, in the order of `weights.txt`.
    pub fn weights(&mut self) -> impl Iterator<Item = &mut f32> {
        self.first
            .weights()
            .chain(self.second.weights())
            .chain(self.score.weights())
            .chain(self.third.weights())
            .chain(self.outlook.weights())
    }

    /// Gives each move's score, and returns the outlook.
    #[inline(always)]
    pub fn judge(&self, moves: &[Features], scores: &mut Vec<f32>) -> [f32; 3] {
        let mut pooled = [0.0; POOLED];
        scores.clear();
        for features in moves {
            let second = self.second.rectified(&self.first.rectified(features));
            scores.push(self.score.apply(&second)[0]);
            pool(&mut pooled, &second, moves.len());
        }
        self.outlook.apply(&self.third.rectified(&pooled))
    }
}
