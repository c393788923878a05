//! Fits the network to the prover's own proofs of random positions. The example `fit_network` runs
//! it.
//!
//! Each run learns from proofs that were steered by the weights of the current build, so a second
//! run with the new weights may improve on the first.

use std::array::from_fn;

use foregone_core::{
    methods::search::{Controls, Expansion, Provable},
    rules::{Error, Result},
};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};

use super::{
    board::{Board, Position},
    cell_set::Cell,
    features::Features,
    network::{Layer, Network, SECOND},
    node::Scratch,
    solver::Solver,
};
use crate::{bitboard::Bitboard, rules::Hex};

/// The boards' sides, each with the fewest stones to start from.
const BOARDS: [(usize, usize); 4] = [(7, 1), (8, 3), (8, 5), (8, 7)];
/// The most expansions that are spent on one position.
const MOST_WORK: u64 = 6_000;
/// Cheaper proofs are thinned in proportion, since little is saved by ordering them well.
const FULL_WORK: u32 = 5;
/// The passes over the examples, the examples in each step, and the first learning rate.
const EPOCHS: usize = 14;
const BATCH: usize = 64;
const RATE: f32 = 0.006;

/// A proved position.
struct Example {
    /// The features of each undominated move.
    moves: Vec<Features>,
    wins: bool,
    /// The place in `moves` of the winning move, if there is one.
    best: Option<usize>,
    /// The logarithm of the expansions that the proof took.
    log_work: f32,
}

/// The running means that the Adam optimiser keeps for one weight.
#[derive(Clone, Copy)]
struct Moments {
    mean: f32,
    square: f32,
}

/// Proves random positions for so many expansions, and makes examples of what the table then holds.
fn gather(mut work_left: u64, random: &mut ChaCha8Rng) -> Result<Vec<Example>> {
    let mut examples = Vec::new();
    let mut scratch = Scratch::default();
    while work_left > 0 {
        let (side, stones) = BOARDS[random.random_range(0..BOARDS.len())];
        let hex = Hex::<1>::new(side, side, false)?;
        let board = Board::<1>::of(&hex);
        let mut at = Position::of(&hex.empty_board());
        for _ in 0..stones + random.random_range(0..4) {
            let cell = Bitboard::of(random.random_range(0..board.cells as Cell)) & board.empty(&at);
            at = cell.first().map_or(at, |cell| at.after(cell));
        }
        let search = Solver::new(board, 1 << 28, 1).search;
        let stop = || search.work().expanded > MOST_WORK.min(work_left);
        search.prove(
            &search.game().node(&at).0,
            &Controls {
                stop: &stop,
                ..Controls::default()
            },
        );
        work_left = work_left.saturating_sub(search.work().expanded);
        for (at, proved, work) in search.results() {
            if work > 1
                && random.random_range(0..FULL_WORK) < work
                && let Expansion::Open(notes) = search.game().expand(&at, &mut scratch)
            {
                let best = notes
                    .undominated(&scratch)
                    .members()
                    .position(|cell| proved.wins && proved.best == Some(cell));
                let moves = scratch.features.clone();
                let log_work = (work as f32).ln();
                examples.push(Example {
                    moves,
                    wins: proved.wins,
                    best,
                    log_work,
                });
            }
        }
    }
    Ok(examples)
}

/// Adds a layer's gradient to `sum`, and returns the gradient at its input, taken as the output of
/// a rectifier.
fn back<const I: usize, const O: usize>(
    layer: &Layer<I, O>,
    sum: &mut Layer<I, O>,
    input: &[f32; I],
    slope: &[f32; O],
) -> [f32; I] {
    accumulate(sum, input, slope);
    from_fn(|i| {
        if input[i] > 0.0 {
            layer.rows[i].iter().zip(slope).map(|(w, s)| w * s).sum()
        } else {
            0.0
        }
    })
}

fn accumulate<const I: usize, const O: usize>(
    sum: &mut Layer<I, O>,
    input: &[f32; I],
    slope: &[f32; O],
) {
    let bias = (&mut sum.bias, &1.0);
    for (row, &x) in sum.rows.iter_mut().zip(input).chain([bias]) {
        if x != 0.0 {
            *row = from_fn(|o| row[o] + x * slope[o]);
        }
    }
}

/// Adds one example's gradient to `sum`. Returns the losses on the move, the result and the work.
fn learn(network: &Network, example: &Example, sum: &mut Network) -> [f32; 3] {
    let hidden: Vec<_> = example
        .moves
        .iter()
        .map(|features| network.hidden(features))
        .collect();
    let count = hidden.len() as f32;
    let odds: Vec<f32> = hidden
        .iter()
        .map(|(_, second)| network.score.apply(second)[0].min(60.0).exp())
        .collect();
    let total: f32 = odds.iter().sum();
    let mean: [f32; SECOND] =
        from_fn(|i| hidden.iter().map(|(_, second)| second[i]).sum::<f32>() / count);
    let outlook = network.outlook.apply(&mean);
    let chance = 1.0 / (1.0 + (-outlook[0]).exp());
    let work_head = if example.wins { 1 } else { 2 };
    let mut slope = [chance - f32::from(example.wins), 0.0, 0.0];
    let work_error = outlook[work_head] - example.log_work;
    slope[work_head] = 0.3 * work_error;
    let from_mean = back(&network.outlook, &mut sum.outlook, &mean, &slope);
    for (index, (features, (first, second))) in example.moves.iter().zip(&hidden).enumerate() {
        let miss = example
            .best
            .map_or(0.0, |best| odds[index] / total - f32::from(best == index));
        let from_score = back(&network.score, &mut sum.score, second, &[miss]);
        let slope = from_fn(|i| {
            if second[i] > 0.0 {
                from_score[i] + from_mean[i] / count
            } else {
                0.0
            }
        });
        let from_second = back(&network.second, &mut sum.second, first, &slope);
        accumulate(&mut sum.first, features, &from_second);
    }
    let move_loss = example.best.map_or(0.0, |best| -(odds[best] / total).ln());
    let result_loss = -(1.0 - slope[0].abs()).max(1e-6).ln();
    [move_loss, result_loss, work_error * work_error]
}

/// A network fitted to the proofs of so many expansions. It is an error if it does no better than
/// its random start on examples that are held out.
fn fit(work: u64) -> Result<Network> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let held_out = gather(work / 8, &mut random)?;
    let mut examples = gather(work, &mut random)?;
    let loss = |network: &Network| {
        let mut unused = Network::ZERO;
        held_out
            .iter()
            .flat_map(|example| learn(network, example, &mut unused))
            .sum::<f32>()
    };
    let mut network = Network::ZERO;
    for weight in network.weights() {
        *weight = random.random_range(-0.2..0.2);
    }
    let first_loss = loss(&network);
    let mut moments = vec![
        Moments {
            mean: 0.0,
            square: 0.01
        };
        network.weights().count()
    ];
    for epoch in 0..EPOCHS {
        examples.shuffle(&mut random);
        let rate = RATE * (1.0 - epoch as f32 / EPOCHS as f32).powi(2);
        for batch in examples.chunks(BATCH) {
            let mut sum = Network::ZERO;
            for example in batch {
                learn(&network, example, &mut sum);
            }
            // Adam, with weight decay.
            let slopes = network.weights().zip(sum.weights());
            for ((weight, slope), Moments { mean, square }) in slopes.zip(&mut moments) {
                *mean += 0.1 * (*slope + 1e-12 - *mean);
                *square += 0.01 * (*slope * *slope + 1e-12 - *square);
                *weight -= rate * (*mean / (square.sqrt() + 1e-4) + 0.02 * *weight);
            }
        }
    }
    if loss(&network) < first_loss {
        Ok(network)
    } else {
        Err(Error::Refused(
            "fitting did not lower the loss; it needs more expansions".into(),
        ))
    }
}

/// Fits the network that orders the prover's moves, to the proofs of so many expansions. Returns
/// the weights in the format of `weights.txt`.
pub fn fit_weights(expansions: u64) -> Result<String> {
    let mut network = fit(expansions)?;
    let numbers: Vec<_> = network
        .weights()
        .map(|weight| format!("{weight:.3}"))
        .collect();
    Ok(numbers
        .chunks(16)
        .map(|line| line.join(" ") + "\n")
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fitting_lowers_the_loss_and_gives_every_weight() {
        let text = fit_weights(1_000).unwrap();
        let weights: Vec<f32> = text
            .split_whitespace()
            .map(|word| word.parse().unwrap())
            .collect();
        assert!(weights.iter().all(|weight| weight.is_finite()));
        let mut network = Network::ZERO;
        assert_eq!(weights.len(), network.weights().count());
    }

    #[test]
    fn fitting_to_no_examples_is_refused() {
        assert!(matches!(fit_weights(0), Err(Error::Refused(_))));
    }
}
