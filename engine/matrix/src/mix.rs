//! A mixed strategy.

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Zero};

/// A probability for each of a player's strategies. Equal mixes compare equal, however they were
/// found.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mix {
    /// The strategies that are played, in order.
    support: Vec<usize>,
    /// Positive, with no common factor.
    weights: Vec<BigInt>,
    total: BigInt,
}

impl Mix {
    /// The mix in proportion to these weights, of which none is negative and one at least is
    /// positive.
    pub(super) fn new(weights: impl IntoIterator<Item = (usize, BigInt)>) -> Mix {
        let mut played: Vec<_> = weights
            .into_iter()
            .filter(|(_, weight)| !weight.is_zero())
            .collect();
        played.sort_unstable();
        let common = common_factor(played.iter().map(|(_, weight)| weight));
        let (support, weights): (_, Vec<_>) = played
            .into_iter()
            .map(|(strategy, weight)| (strategy, weight / &common))
            .unzip();
        Mix {
            total: weights.iter().sum(),
            support,
            weights,
        }
    }

    pub(super) fn pure(strategy: usize) -> Mix {
        Mix::new([(strategy, BigInt::one())])
    }

    /// The same mix in a larger game, where strategy `i` is `names[i]`. `names` must be in
    /// increasing order.
    pub(super) fn renamed(mut self, names: &[usize]) -> Mix {
        for strategy in self.support.iter_mut() {
            *strategy = names[*strategy];
        }
        self
    }

    /// The strategies that are played, in order, counting from 0.
    pub fn support(&self) -> &[usize] {
        &self.support
    }

    /// Each strategy that is played, with its weight.
    pub(super) fn weights(&self) -> impl Iterator<Item = (usize, &BigInt)> {
        self.support.iter().copied().zip(&self.weights)
    }

    /// The probability of a strategy, in lowest terms.
    pub fn probability(&self, strategy: usize) -> BigRational {
        match self.support.binary_search(&strategy) {
            Ok(index) => BigRational::new(self.weights[index].clone(), self.total.clone()),
            Err(_) => BigRational::zero(),
        }
    }

    /// The expected payoff, times a factor that depends only on the mix.
    pub(super) fn weigh(&self, payoffs: &[BigInt]) -> BigInt {
        self.support
            .iter()
            .zip(&self.weights)
            .map(|(&strategy, weight)| weight * &payoffs[strategy])
            .sum()
    }

    /// The expected payoff, where each is over `denominator`.
    pub(super) fn expect(&self, payoffs: &[BigInt], denominator: &BigInt) -> BigRational {
        BigRational::new(self.weigh(payoffs), &self.total * denominator)
    }

    /// About how much memory it holds.
    pub(super) fn bytes(&self) -> u64 {
        (self.support.len() as u64 + 2) * (64 + self.total.bits() / 8)
    }
}

/// The greatest common divisor, or 1 if all are zero.
pub(super) fn common_factor<'a>(numbers: impl IntoIterator<Item = &'a BigInt>) -> BigInt {
    let mut common = BigInt::zero();
    for number in numbers {
        // The binary algorithm behind `gcd` is slow on numbers of unlike lengths, so divide first.
        common = if common.is_zero() {
            common.gcd(number)
        } else {
            common.gcd(&(number % &common))
        };
        if common.is_one() {
            break;
        }
    }
    common.max(BigInt::one())
}
