//! Fits the network to the prover's own proofs of random positions. The example `fit_network` runs
//! it.
//!
//! Each run learns from proofs that were steered by the weights of the current build, and starts
//! from those weights, so a second run with the new ones may improve on the first.

use std::array::from_fn;

use foregone_core::rules::{Error, Result};
use rand::{SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};

use super::{
    examples::{Example, FULL_WORK, gather, unpack},
    features::Features,
    network::{FIRST, Layer, NETWORK, Network, POOLED, SECOND, pool},
    vectors::{Vectors, add_scaled, with_lanes},
};

/// The passes over the examples, the examples in each step, and the first learning rate.
const EPOCHS: usize = 5;
const BATCH: usize = 128;
const RATE: f32 = 0.003;
/// How fast the weights shrink, as a share of the learning rate.
const DECAY: f32 = 0.03;
/// An example counts as this power of its work, since more is saved by ordering it well.
const WEIGHT_POWER: f32 = 0.25;
/// How much the error in the work counts, beside those in the move and the result.
const WORK_WEIGHT: f32 = 0.3;

/// How much a lost position's most stubborn move counts, beside a winning move.
const STUBBORN_WEIGHT: f32 = 0.3;

/// The running means that the Adam optimiser keeps for one weight.
#[derive(Clone, Copy)]
struct Moments {
    mean: f32,
    square: f32,
}

/// One move's way through the network.
struct Pass {
    features: Features,
    first: [f32; FIRST],
    second: [f32; SECOND],
    score: f32,
}

/// The gradient of the loss on some examples.
struct Gradient {
    sum: Box<Network>,
    /// The second layer turned about, so that going back through it is as fast as going forwards.
    backwards: Layer<SECOND, FIRST>,
    passes: Vec<Pass>,
    /// The losses on the move, the result and the work.
    losses: [f32; 3],
}

/// Adds a layer's gradient to `sum`.
#[inline(always)]
fn accumulate<const I: usize, const O: usize>(
    sum: &mut Layer<I, O>,
    input: &[f32; I],
    slope: &[f32; O],
) {
    for (row, &x) in sum.rows.iter_mut().zip(input) {
        add_scaled(row, slope, x);
    }
    add_scaled(&mut sum.bias, slope, 1.0);
}

/// Adds a layer's gradient to `sum`, and returns the gradient at its input.
#[inline(always)]
fn back<const I: usize, const O: usize>(
    layer: &Layer<I, O>,
    sum: &mut Layer<I, O>,
    input: &[f32; I],
    slope: &[f32; O],
) -> [f32; I] {
    accumulate(sum, input, slope);
    from_fn(|i| layer.rows[i].iter().zip(slope).map(|(w, s)| w * s).sum())
}

/// Takes a gradient back through the rectifier that gave `output`.
#[inline(always)]
fn unrectified<const N: usize>(mut slope: [f32; N], output: &[f32; N]) -> [f32; N] {
    for i in 0..N {
        slope[i] = if output[i] > 0.0 { slope[i] } else { 0.0 };
    }
    slope
}

impl Gradient {
    fn of(network: &Network, examples: &[Example]) -> Gradient {
        let mut gradient = Gradient {
            sum: Box::new(Network::ZERO),
            backwards: Layer {
                rows: from_fn(|o| from_fn(|i| network.second.rows[i][o])),
                ..Layer::ZERO
            },
            passes: Vec::new(),
            losses: [0.0; 3],
        };
        with_lanes!(Vectors::detect(), |_| for example in examples {
            gradient.add(network, example);
        });
        gradient
    }

    #[inline(always)]
    fn add(&mut self, network: &Network, example: &Example) {
        let count = example.moves.len();
        let weight = (example.work.max(FULL_WORK) as f32 / FULL_WORK as f32).powf(WEIGHT_POWER);
        let mut pooled = [0.0; POOLED];
        self.passes.clear();
        for packed in &example.moves {
            let features = unpack(packed);
            let first = network.first.rectified(&features);
            let second = network.second.rectified(&first);
            let [score] = network.score.apply(&second);
            pool(&mut pooled, &second, count);
            self.passes.push(Pass {
                features,
                first,
                second,
                score,
            });
        }
        let from_pool = self.add_outlook(network, example, weight, &pooled);
        let top = self
            .passes
            .iter()
            .map(|pass| pass.score)
            .fold(f32::MIN, f32::max);
        let total: f32 = self
            .passes
            .iter()
            .map(|pass| (pass.score - top).exp())
            .sum();
        let weight = weight * if example.wins { 1.0 } else { STUBBORN_WEIGHT };
        if let Some(best) = example.best {
            self.losses[0] += weight * (total.ln() + top - self.passes[best].score);
        }
        for (index, pass) in self.passes.iter().enumerate() {
            let chance = (pass.score - top).max(-30.0).exp() / total;
            let miss = example
                .best
                .map_or(0.0, |best| chance - f32::from(best == index));
            let mut slope = back(
                &network.score,
                &mut self.sum.score,
                &pass.second,
                &[weight * miss],
            );
            for i in 0..SECOND {
                let is_most = f32::from(pass.second[i] == pooled[SECOND + i]);
                slope[i] += from_pool[i] / count as f32 + is_most * from_pool[SECOND + i];
            }
            let slope = unrectified(slope, &pass.second);
            accumulate(&mut self.sum.second, &pass.first, &slope);
            let slope = unrectified(self.backwards.apply(&slope), &pass.first);
            accumulate(&mut self.sum.first, &pass.features, &slope);
        }
    }

    /// Adds the gradient of the guesses about the position, and returns it as it is at `pooled`.
    #[inline(always)]
    fn add_outlook(
        &mut self,
        network: &Network,
        example: &Example,
        weight: f32,
        pooled: &[f32; POOLED],
    ) -> [f32; POOLED] {
        let third = network.third.rectified(pooled);
        let outlook = network.outlook.apply(&third);
        let miss = 1.0 / (1.0 + (-outlook[0]).exp()) - f32::from(example.wins);
        let work_head = if example.wins { 1 } else { 2 };
        let work_error = outlook[work_head] - (example.work as f32).ln();
        self.losses[1] -= weight * (1.0 - miss.abs()).max(1e-6).ln();
        self.losses[2] += weight * WORK_WEIGHT / 2.0 * work_error * work_error;
        let mut slope = [weight * miss, 0.0, 0.0];
        slope[work_head] = weight * WORK_WEIGHT * work_error;
        let slope = back(&network.outlook, &mut self.sum.outlook, &third, &slope);
        back(
            &network.third,
            &mut self.sum.third,
            pooled,
            &unrectified(slope, &third),
        )
    }
}

/// The losses on the move, the result and the work.
fn losses(network: &Network, examples: &[Example]) -> [f32; 3] {
    Gradient::of(network, examples).losses
}

/// Improves the network by Adam, with weight decay and a falling rate.
fn descend(network: &mut Network, examples: &mut [Example], random: &mut ChaCha8Rng) {
    let first = Moments {
        mean: 0.0,
        square: 100.0,
    };
    let mut moments = vec![first; network.weights().count()];
    let steps = EPOCHS * examples.len().div_ceil(BATCH);
    let mut step = 0;
    for _ in 0..EPOCHS {
        examples.shuffle(random);
        for batch in examples.chunks(BATCH) {
            let rate = RATE * (1.0 - step as f32 / steps as f32);
            step += 1;
            let mut sum = Gradient::of(network, batch).sum;
            let slopes = network.weights().zip(sum.weights());
            for ((weight, slope), Moments { mean, square }) in slopes.zip(&mut moments) {
                // The tiny terms keep the means from becoming subnormal, which is slow.
                *mean += 0.1 * (*slope + 1e-12 - *mean);
                *square += 0.01 * (*slope * *slope + 1e-12 - *square);
                *weight -= rate * (*mean / (square.sqrt() + 1e-4) + DECAY * *weight);
            }
        }
    }
}

/// The weights in the format of `weights.txt`.
fn write(network: &mut Network) -> String {
    let numbers: Vec<_> = network
        .weights()
        .map(|weight| format!("{weight:.3}"))
        .collect();
    numbers
        .chunks(16)
        .map(|line| line.join(" ") + "\n")
        .collect()
}

/// Fits the network that orders the prover's moves, to the proofs of so many expansions. Returns
/// the weights in the format of `weights.txt`. It is an error if they do no better than the built-in
/// ones on examples that are held out.
pub fn fit_weights(expansions: u64) -> Result<String> {
    let mut network = NETWORK.clone();
    // Each round of fitting gets positions of its own.
    let seed = network
        .weights()
        .map(|weight| u64::from(weight.to_bits()))
        .sum();
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let held_out = gather(expansions / 16, &mut random)?;
    let mut examples = gather(expansions, &mut random)?;
    let loss = |network: &Network| losses(network, &held_out).iter().sum::<f32>();
    descend(&mut network, &mut examples, &mut random);
    if loss(&network) < loss(&NETWORK) {
        Ok(write(&mut network))
    } else {
        Err(Error::Refused(
            "fitting did not lower the loss; it needs more expansions".into(),
        ))
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn fitting_lowers_each_loss_and_gives_every_weight() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut examples = gather(300, &mut random).unwrap();
        let mut network = Box::new(Network::ZERO);
        for weight in network.weights() {
            *weight = random.random_range(-0.15..0.15);
        }
        let before = losses(&network, &examples);
        descend(&mut network, &mut examples, &mut random);
        let text = write(&mut network);
        let after = losses(&Network::read(&text), &examples);
        assert!((0..3).all(|i| after[i] < before[i]), "{before:?} {after:?}");
        let count = network.weights().count();
        assert_eq!(text.split_whitespace().count(), count);
        assert_eq!(
            include_str!("weights.txt").split_whitespace().count(),
            count
        );
    }

    #[test]
    fn fitting_to_no_examples_is_refused() {
        assert!(matches!(fit_weights(0), Err(Error::Refused(_))));
    }
}
