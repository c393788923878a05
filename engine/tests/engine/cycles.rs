//! The sweep on a game that is unlike the built-in ones: a graph with cycles, ties and extra turns.

use std::sync::Arc;

use foregone_engine::{
    Detail,
    entry::Entry,
    methods::sweep::{Keyed, Sweep},
    rules::{Game, Step, Value},
};
use rand::{RngExt, rngs::ChaCha8Rng};

use crate::common::{Minimax, Scratch, numbers_as_notation, random};

const SIZE: usize = 60;

struct Vertex {
    moves: Vec<Step<usize>>,
    /// The mover's margin, if there are no moves.
    margin: i16,
}

#[derive(Clone)]
struct Graph {
    vertices: Arc<Vec<Vertex>>,
    /// How many consecutive vertices make a tier.
    tier_size: usize,
}

impl Game for Graph {
    type Position = usize;
    type Move = usize;

    fn start(&self) -> Option<usize> {
        None
    }

    fn end(&self, &at: &usize) -> Option<Value> {
        let vertex = &self.vertices[at];
        vertex
            .moves
            .is_empty()
            .then_some(Value::after(vertex.margin, 0))
    }

    fn moves(&self, &at: &usize, mut each: impl FnMut(usize)) {
        for mv in 0..self.vertices[at].moves.len() {
            each(mv);
        }
    }

    fn play(&self, &at: &usize, mv: usize) -> Step<usize> {
        self.vertices[at].moves[mv].clone()
    }
}

impl Keyed for Graph {
    type Key = u64;

    fn key(&self, &at: &usize) -> Option<u64> {
        Some(at as u64)
    }

    fn position(&self, key: u64) -> Option<usize> {
        Some(key as usize).filter(|&at| at < SIZE)
    }

    fn tier(&self, at: &usize) -> u32 {
        (at / self.tier_size) as u32
    }

    fn seeds(&self, mut each: impl FnMut(usize)) {
        for at in (0..SIZE).step_by(3) {
            each(at);
        }
    }
}

numbers_as_notation!(Graph);

/// With `cycles`, moves score nothing and may go back within a tier. Without, they may score, and
/// they only go forwards.
fn random_vertex(at: usize, tier_size: usize, cycles: bool, random: &mut ChaCha8Rng) -> Vertex {
    let first = if cycles { at - at % tier_size } else { at + 1 };
    let count = if first < SIZE {
        random.random_range(0..4)
    } else {
        0
    };
    let mut moves = Vec::new();
    for _ in 0..count {
        let next = random.random_range(first..SIZE.min(first + 2 * tier_size));
        let gain = if cycles {
            0
        } else {
            random.random_range(-1..=1)
        };
        let again = random.random_ratio(1, 5);
        moves.push(Step { next, gain, again });
    }
    Vertex {
        moves,
        margin: random.random_range(-2..=2),
    }
}

fn random_graph(seed: u64, cycles: bool) -> Graph {
    let mut random = random(seed);
    let tier_size = [SIZE, 20, 7][seed as usize % 3];
    let vertices = (0..SIZE).map(|at| random_vertex(at, tier_size, cycles, &mut random));
    Graph {
        vertices: Arc::new(vertices.collect()),
        tier_size,
    }
}

/// A slow solver for a game with cycles, whose positions are the numbers below `size`.
///
/// It starts from draws everywhere, and backs values up until nothing changes. Ties join in only
/// once the wins and losses are known. Otherwise a tie that is later given up for a win could go
/// round a cycle for ever.
pub fn fixed_point(game: &impl Game<Position = usize>, size: usize) -> Vec<Value> {
    let mut values = vec![Value::DRAW; size];
    for with_ties in [false, true] {
        loop {
            let mut next = Vec::new();
            for at in 0..size {
                let steps = game
                    .legal_moves(&at)
                    .into_iter()
                    .map(|mv| game.play(&at, mv));
                let best = steps.map(|step| step.worth(values[step.next])).max();
                let end = game.end(&at).filter(|end| with_ties || end.margin != 0);
                next.push(best.or(end).unwrap_or(Value::DRAW));
            }
            if next == values {
                break;
            }
            values = next;
        }
    }
    values
}

#[test]
fn random_graphs_agree_with_slow_solvers() {
    let mut draws = 0;
    for seed in 0..150 {
        let cycles = seed % 5 > 0;
        let graph = random_graph(seed, cycles);
        let scratch = Scratch::new();
        let oracle = scratch.oracle(&Entry::new(graph.clone()).with(Sweep), "");
        let expected = if cycles {
            fixed_point(&graph, SIZE)
        } else {
            let mut minimax = Minimax::new(&graph);
            (0..SIZE).map(|at| minimax.value(&at)).collect()
        };
        for at in (0..SIZE).step_by(3) {
            let value = oracle.value(&at).unwrap();
            assert_eq!(value, expected[at], "seed {seed}, vertex {at}");
            let line = oracle.answer(&at, Detail::Line).unwrap().best_line.unwrap();
            assert!(value.plies.is_none_or(|plies| line.len() == plies as usize));
            if value.endless {
                draws += 1;
            }
        }
    }
    assert!(draws > 50);
}
