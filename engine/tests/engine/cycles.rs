//! The sweep on a game that is nothing like the built-in ones: a graph with cycles, ties and extra turns.

use std::sync::Arc;

use foregone_engine::{
    Detail,
    entry::Entry,
    methods::sweep::{Keyed, Sweep},
    rules::{Game, Step, Value},
};
use rand::RngExt;

use crate::common::{Minimax, Scratch, numbers_as_notation, random};

/// Each vertex's moves, and its margin if it has none. A vertex's tier is its number over the second field.
#[derive(Clone)]
struct Graph(Arc<Vec<(Vec<Step<usize>>, i16)>>, usize);

impl Game for Graph {
    type Position = usize;
    type Move = usize;

    fn start(&self) -> Option<usize> {
        None
    }

    fn end(&self, &at: &usize) -> Option<Value> {
        self.0[at]
            .0
            .is_empty()
            .then_some(Value::after(self.0[at].1, 0))
    }

    fn moves(&self, &at: &usize, each: impl FnMut(usize)) {
        (0..self.0[at].0.len()).for_each(each);
    }

    fn play(&self, &at: &usize, mv: usize) -> Step<usize> {
        self.0[at].0[mv].clone()
    }
}

impl Keyed for Graph {
    type Key = u64;

    fn key(&self, &at: &usize) -> Option<u64> {
        Some(at as u64)
    }

    fn position(&self, key: u64) -> Option<usize> {
        Some(key as usize).filter(|&at| at < self.0.len())
    }

    fn tier(&self, at: &usize) -> u32 {
        (at / self.1) as u32
    }

    fn seeds(&self, each: impl FnMut(usize)) {
        (0..self.0.len()).step_by(3).for_each(each);
    }
}

numbers_as_notation!(Graph);

/// With `cycles`, moves score nothing and may go back within a tier. Without, they score and only go on.
fn graph(seed: u64, cycles: bool) -> Graph {
    let (mut random, size, tier) = (random(seed), 60, [60, 20, 7][seed as usize % 3]);
    let vertex = |at: usize| {
        let first = if cycles { at / tier * tier } else { at + 1 };
        let count = if first < size {
            random.random_range(0..4)
        } else {
            0
        };
        let step = |_| Step {
            next: random.random_range(first..size.min(first + 2 * tier)),
            gain: if cycles {
                0
            } else {
                random.random_range(-1..=1)
            },
            again: random.random_ratio(1, 5),
        };
        ((0..count).map(step).collect(), random.random_range(-2..=2))
    };
    Graph(Arc::new((0..size).map(vertex).collect()), tier)
}

/// Starts from draws everywhere, and backs values up until nothing changes. Ties join in only once the wins and losses
/// are known, or one that is later given up for a win could go round a cycle for ever.
fn fixed_point(graph: &Graph) -> Vec<Value> {
    let mut values = vec![Value::DRAW; graph.0.len()];
    for with_ties in [false, true] {
        let end = |at| {
            graph
                .end(&at)
                .filter(|end| with_ties || end.margin != 0)
                .unwrap_or(Value::DRAW)
        };
        loop {
            let best = |at: usize| {
                graph.0[at]
                    .0
                    .iter()
                    .map(|step| step.worth(values[step.next]))
                    .max()
                    .unwrap_or(end(at))
            };
            let next: Vec<_> = (0..values.len()).map(best).collect();
            if next == std::mem::replace(&mut values, next.clone()) {
                break;
            }
        }
    }
    values
}

#[test]
fn random_graphs_agree_with_slow_solvers() {
    let mut draws = 0;
    for (seed, cycles) in (0..150).map(|seed| (seed, seed % 5 > 0)) {
        let (scratch, graph) = (Scratch::new(), graph(seed, cycles));
        let (oracle, mut minimax) = (
            scratch.oracle(&Entry::new(graph.clone()).with(Sweep), ""),
            Minimax::new(&graph),
        );
        let expected = if cycles {
            fixed_point(&graph)
        } else {
            (0..60).map(|at| minimax.value(&at)).collect()
        };
        for at in (0..60).step_by(3) {
            assert_eq!(
                oracle.value(&at).unwrap(),
                expected[at],
                "seed {seed}, vertex {at}"
            );
            let line = oracle.answer(&at, Detail::Line).unwrap().best_line.unwrap();
            assert!(
                expected[at]
                    .plies
                    .is_none_or(|plies| line.len() == plies as usize)
            );
            draws += usize::from(expected[at].endless);
        }
    }
    assert!(draws > 50);
}
