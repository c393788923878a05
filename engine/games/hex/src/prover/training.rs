//! Fits the network to the solver's own proofs of random positions, and rewrites `weights.txt`. Each run learns from
//! proofs that the weights before it steered. It takes about five minutes:
//!
//! `cargo test --release -p foregone-engine --lib refit_the_weights -- --ignored`

use std::array::from_fn;

use foregone_core::methods::search::{Controls, Expansion, Provable};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};

use super::{
    Bitboard, Cell,
    features::Features,
    network::{Layer, Network, SECOND},
    node::Scratch,
    solver::Solver,
    tests::{board, start},
};

/// The boards' sides, each with the fewest stones to start from.
const BOARDS: [(usize, usize); 4] = [(7, 1), (8, 3), (8, 5), (8, 7)];
/// Expansions: for all the examples, and at most for one position.
const ALL_WORK: u64 = 1_000_000;
const MOST_WORK: u64 = 6_000;
/// Cheaper proofs are thinned in proportion, since little is saved by ordering them well.
const FULL_WORK: u32 = 5;
const EPOCHS: usize = 14;
const BATCH: usize = 64;
const RATE: f32 = 0.006;

struct Example {
    moves: Vec<Features>,
    wins: bool,
    best: Option<usize>,
    log_work: f32,
}

/// Proves random positions for so many expansions, and makes examples of what the table then holds.
fn gather(mut work_left: u64, random: &mut ChaCha8Rng) -> Vec<Example> {
    let (mut examples, mut scratch) = (Vec::new(), Scratch::default());
    while work_left > 0 {
        let (side, stones) = BOARDS[random.random_range(0..BOARDS.len())];
        let (board, mut at) = (board::<1>(side, side), start());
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
                let (moves, log_work) = (scratch.features.clone(), (work as f32).ln());
                examples.push(Example {
                    moves,
                    wins: proved.wins,
                    best,
                    log_work,
                });
            }
        }
    }
    examples
}

/// Adds a layer's gradient to `sum`, and returns the gradient at its input, taken as the output of a rectifier.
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
    for (row, x) in sum
        .rows
        .iter_mut()
        .zip(input)
        .chain([(&mut sum.bias, &1.0)])
        .filter(|(_, x)| **x != 0.0)
    {
        *row = from_fn(|o| row[o] + x * slope[o]);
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
    let (chance, work_head) = (
        1.0 / (1.0 + (-outlook[0]).exp()),
        if example.wins { 1 } else { 2 },
    );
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
        accumulate(
            &mut sum.first,
            features,
            &back(&network.second, &mut sum.second, first, &slope),
        );
    }
    let move_loss = example.best.map_or(0.0, |best| -(odds[best] / total).ln());
    [
        move_loss,
        -(1.0 - slope[0].abs()).max(1e-6).ln(),
        work_error * work_error,
    ]
}

/// A network fitted to the proofs of so many expansions. It must do better than at its start on examples held out.
fn fit(work: u64) -> Network {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let (held_out, mut examples) = (gather(work / 8, &mut random), gather(work, &mut random));
    let loss = |network: &Network| {
        let mut unused = Network::ZERO;
        held_out
            .iter()
            .flat_map(|example| learn(network, example, &mut unused))
            .sum::<f32>()
    };
    let mut network = Network::ZERO;
    network
        .weights()
        .for_each(|weight| *weight = random.random_range(-0.2..0.2));
    let first_loss = loss(&network);
    let mut moments = vec![(0.0f32, 0.01f32); network.weights().count()];
    for epoch in 0..EPOCHS {
        examples.shuffle(&mut random);
        let rate = RATE * (1.0 - epoch as f32 / EPOCHS as f32).powi(2);
        for batch in examples.chunks(BATCH) {
            let mut sum = Network::ZERO;
            batch
                .iter()
                .for_each(|example| _ = learn(&network, example, &mut sum));
            // Adam, with weight decay.
            for ((weight, slope), (mean, square)) in
                network.weights().zip(sum.weights()).zip(&mut moments)
            {
                *mean += 0.1 * (*slope + 1e-12 - *mean);
                *square += 0.01 * (*slope * *slope + 1e-12 - *square);
                *weight -= rate * (*mean / (square.sqrt() + 1e-4) + 0.02 * *weight);
            }
        }
    }
    assert!(loss(&network) < first_loss);
    network
}

#[test]
fn fitting_lowers_the_loss() {
    assert!(fit(1_000).weights().all(|weight| weight.is_finite()));
}

#[test]
#[ignore = "rewrites the weights"]
fn refit_the_weights() {
    let numbers: Vec<_> = fit(ALL_WORK)
        .weights()
        .map(|weight| format!("{weight:.3}"))
        .collect();
    let lines: String = numbers
        .chunks(16)
        .map(|line| line.join(" ") + "\n")
        .collect();
    std::fs::write(
        concat!(env!("CARGO_MANIFEST_DIR"), "/src/prover/weights.txt"),
        lines,
    )
    .unwrap();
}
