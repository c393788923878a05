//! A small neural network that orders moves and guesses results. It steers the search and decides
//! nothing.
//!
//! Each open move's features pass through two layers to a score. The mean of the second layer over
//! the moves gives the guesses about the position. The example `fit_network` fits the weights to
//! this prover's own proofs.

use std::{array::from_fn, sync::LazyLock};

use super::features::{FEATURES, Features};

// The widths of the hidden layers.
pub const FIRST: usize = 48;
pub const SECOND: usize = 16;

/// The weights of `weights.txt`. Were any missing, they would be zero, and the search merely
/// slower.
pub static NETWORK: LazyLock<Network> = LazyLock::new(|| {
    let mut network = Network::ZERO;
    let numbers = include_str!("weights.txt")
        .split_whitespace()
        .map_while(|number| number.parse::<f32>().ok());
    for (weight, number) in network.weights().zip(numbers) {
        *weight = number;
    }
    network
});

/// An affine map from `I` numbers to `O`.
#[derive(Clone)]
pub struct Layer<const I: usize, const O: usize> {
    pub rows: [[f32; O]; I],
    pub bias: [f32; O],
}

impl<const I: usize, const O: usize> Layer<I, O> {
    const ZERO: Self = Self {
        rows: [[0.0; O]; I],
        bias: [0.0; O],
    };

    pub fn apply(&self, input: &[f32; I]) -> [f32; O] {
        let mut output = self.bias;
        for (row, x) in self.rows.iter().zip(input) {
            output = from_fn(|o| output[o] + x * row[o]);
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
    /// The log-odds that the mover wins, and the logarithm of the expansions to prove a win, and a
    /// loss.
    pub outlook: Layer<SECOND, 3>,
}

impl Network {
    pub const ZERO: Self = Self {
        first: Layer::ZERO,
        second: Layer::ZERO,
        score: Layer::ZERO,
        outlook: Layer::ZERO,
    };

    /// Every weight, in the order of `weights.txt`.
    pub fn weights(&mut self) -> impl Iterator<Item = &mut f32> {
        self.first
            .weights()
            .chain(self.second.weights())
            .chain(self.score.weights())
            .chain(self.outlook.weights())
    }

    /// Both hidden layers for one move.
    pub fn hidden(&self, features: &Features) -> ([f32; FIRST], [f32; SECOND]) {
        let first = self.first.apply(features).map(|x| x.max(0.0));
        (first, self.second.apply(&first).map(|x| x.max(0.0)))
    }

    /// Gives each move's score in turn to `each`, and returns the outlook.
    pub fn judge(&self, moves: &[Features], mut each: impl FnMut(f32)) -> [f32; 3] {
        let mut mean = [0.0; SECOND];
        for features in moves {
            let (_, second) = self.hidden(features);
            each(self.score.apply(&second)[0]);
            mean = from_fn(|i| mean[i] + second[i] / moves.len() as f32);
        }
        self.outlook.apply(&mean)
    }
}
