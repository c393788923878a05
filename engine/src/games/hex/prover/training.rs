//! Fits the network to proofs listed by the `gather` example, and rewrites `weights.txt`:
//!
//! `EXAMPLES=FILE cargo test --release --lib fit_the_network -- --ignored --nocapture`

use std::array::from_fn;

use super::features::Features;
use super::network::{Layer, Network, SECOND};
use super::node::{Nodes, Scratch};
use super::{Bitboard, Board, Colour};
use crate::methods::search::{Expansion, Provable};

const EPOCHS: usize = 14;
const BATCH: usize = 64;
const RATE: f32 = 0.006;

struct Example {
    moves: Vec<Features>,
    wins: bool,
    best: Option<usize>,
    log_work: f32,
}

fn read(line: &str, scratch: &mut Scratch<1>) -> Option<Example> {
    let numbers: Vec<u64> = line.split(' ').map(|number| number.parse().unwrap()).collect();
    let [rows, columns, black, white, black_moves, wins, best, work] = numbers.try_into().unwrap();
    let nodes = Nodes { board: Board::new(rows as usize, columns as usize)? };
    let mover = if black_moves == 1 { Colour::Black } else { Colour::White };
    let at = nodes.board.position(Bitboard([black]), Bitboard([white]), mover)?;
    let Expansion::Open(notes) = nodes.expand(&at, scratch) else { return None };
    let best = notes.undominated(scratch).members().position(|cell| wins == 1 && u64::from(cell) == best);
    Some(Example { moves: scratch.features.clone(), wins: wins == 1, best, log_work: (work as f32).ln() })
}

/// Adds a layer's gradient to `sum`, and returns the gradient at its input, taken as the output of a rectifier.
fn back<const I: usize, const O: usize>(
    layer: &Layer<I, O>,
    sum: &mut Layer<I, O>,
    input: &[f32; I],
    slope: &[f32; O],
) -> [f32; I] {
    accumulate(sum, input, slope);
    from_fn(|i| if input[i] > 0.0 { layer.rows[i].iter().zip(slope).map(|(w, s)| w * s).sum() } else { 0.0 })
}

fn accumulate<const I: usize, const O: usize>(sum: &mut Layer<I, O>, input: &[f32; I], slope: &[f32; O]) {
    for (row, x) in sum.rows.iter_mut().zip(input).chain([(&mut sum.bias, &1.0)]).filter(|(_, x)| **x != 0.0) {
        *row = from_fn(|o| row[o] + x * slope[o]);
    }
}

/// Adds one example's gradient to `sum`. Returns the losses on the move, the result and the work.
fn learn(network: &Network, example: &Example, sum: &mut Network) -> [f32; 3] {
    let hidden: Vec<_> = example.moves.iter().map(|features| network.hidden(features)).collect();
    let count = hidden.len() as f32;
    let odds: Vec<f32> = hidden.iter().map(|(_, second)| network.score.apply(second)[0].min(60.0).exp()).collect();
    let total: f32 = odds.iter().sum();
    let mean: [f32; SECOND] = from_fn(|i| hidden.iter().map(|(_, second)| second[i]).sum::<f32>() / count);
    let outlook = network.outlook.apply(&mean);
    let (chance, work_head) = (1.0 / (1.0 + (-outlook[0]).exp()), if example.wins { 1 } else { 2 });
    let mut slope = [chance - f32::from(example.wins), 0.0, 0.0];
    let work_error = outlook[work_head] - example.log_work;
    slope[work_head] = 0.3 * work_error;
    let from_mean = back(&network.outlook, &mut sum.outlook, &mean, &slope);
    for (index, (features, (first, second))) in example.moves.iter().zip(&hidden).enumerate() {
        let miss = example.best.map_or(0.0, |best| odds[index] / total - f32::from(best == index));
        let from_score = back(&network.score, &mut sum.score, second, &[miss]);
        let slope = from_fn(|i| if second[i] > 0.0 { from_score[i] + from_mean[i] / count } else { 0.0 });
        accumulate(&mut sum.first, features, &back(&network.second, &mut sum.second, first, &slope));
    }
    let move_loss = example.best.map_or(0.0, |best| -(odds[best] / total).ln());
    [move_loss, -(1.0 - slope[0].abs()).max(1e-6).ln(), work_error * work_error]
}

#[test]
#[ignore = "rewrites the weights"]
fn fit_the_network() {
    let text = std::fs::read_to_string(std::env::var("EXAMPLES").unwrap()).unwrap();
    let (mut scratch, mut random) = (Scratch::default(), fastrand::Rng::with_seed(1));
    let mut examples: Vec<Example> = text.lines().filter_map(|line| read(line, &mut scratch)).collect();
    let held_out: Vec<_> = examples.drain(..examples.len() / 20).collect();
    let mut network = Network::ZERO;
    network.weights().for_each(|weight| *weight = 0.4 * (random.f32() - 0.5));
    let mut moments = vec![(0.0f32, 0.01f32); network.weights().count()];
    for epoch in 0..EPOCHS {
        random.shuffle(&mut examples);
        let rate = RATE * (1.0 - epoch as f32 / EPOCHS as f32).powi(2);
        for batch in examples.chunks(BATCH) {
            let mut sum = Network::ZERO;
            batch.iter().for_each(|example| _ = learn(&network, example, &mut sum));
            // Adam, with weight decay.
            for ((weight, slope), (mean, square)) in network.weights().zip(sum.weights()).zip(&mut moments) {
                *mean += 0.1 * (*slope + 1e-12 - *mean);
                *square += 0.01 * (*slope * *slope + 1e-12 - *square);
                *weight -= rate * (*mean / (square.sqrt() + 1e-4) + 0.02 * *weight);
            }
        }
        let mut unused = Network::ZERO;
        let losses = held_out.iter().map(|example| learn(&network, example, &mut unused));
        let losses = losses.fold([0.0; 3], |sum, one| from_fn(|i| sum[i] + one[i] / held_out.len() as f32));
        println!("epoch {epoch}, {} examples: held-out losses {losses:.3?}", examples.len());
    }
    let numbers: Vec<_> = network.weights().map(|weight| format!("{weight:.3}")).collect();
    let lines: String = numbers.chunks(16).map(|line| line.join(" ") + "\n").collect();
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/src/hex/weights.txt"), lines).unwrap();
}
