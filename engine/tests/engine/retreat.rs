//! The sweep on random graphs with cycles whose moves can be taken back, stopped and resumed at every stage.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use foregone_engine::{
    Error, Job, Options,
    entry::Entry,
    job::Watch,
    methods::sweep::{Keyed, Sweep},
    rules::{Game, Interruption, Step, Value},
};
use rand::RngExt;

use crate::common::{Scratch, numbers_as_notation, random};

const SIZE: usize = 90;

#[derive(Clone)]
struct Graph {
    /// Each vertex's moves, and its margin if it has none.
    vertices: Arc<Vec<(Vec<usize>, i16)>>,
    tier: usize,
    /// The watch is told to stop once the sweep has read so many more keys.
    patience: Arc<AtomicUsize>,
    watch: Arc<Watch>,
}

impl Game for Graph {
    type Position = usize;
    type Move = usize;

    fn start(&self) -> Option<usize> {
        None
    }

    fn end(&self, &at: &usize) -> Option<Value> {
        self.vertices[at].0.is_empty().then_some(Value::after(self.vertices[at].1, 0))
    }

    fn moves(&self, &at: &usize, each: impl FnMut(usize)) {
        self.vertices[at].0.iter().copied().for_each(each);
    }

    fn play(&self, _: &usize, to: usize) -> Step<usize> {
        Step::turn(to)
    }
}

impl Keyed for Graph {
    type Key = u64;

    const HAS_ORIGINS: bool = true;

    fn key(&self, &at: &usize) -> Option<u64> {
        Some(7 * at as u64)
    }

    fn position(&self, key: u64) -> Option<usize> {
        if self.patience.fetch_sub(1, Relaxed) == 1 {
            self.watch.stop(Interruption::TimeLimit);
        }
        Some(key as usize / 7)
    }

    fn tier(&self, at: &usize) -> u32 {
        (at / self.tier) as u32
    }

    fn origins(&self, at: &usize, each: impl FnMut(usize)) {
        (0..SIZE).filter(|from| self.tier(from) == self.tier(at) && self.vertices[*from].0.contains(at)).for_each(each);
    }

    fn seeds(&self, each: impl FnMut(usize)) {
        (0..SIZE).step_by(3).for_each(each);
    }
}

numbers_as_notation!(Graph);

/// Backs values up from draws until nothing changes, first without the ties and then with them.
fn fixed_point(graph: &Graph) -> Vec<Value> {
    let mut values = vec![Value::DRAW; SIZE];
    for with_ties in [false, true] {
        let end = |at| graph.end(&at).filter(|end| with_ties || end.margin != 0).unwrap_or(Value::DRAW);
        for _ in 0..3 * SIZE {
            let best = |at: usize| graph.vertices[at].0.iter().map(|&to| values[to].before(0, false)).max();
            values = (0..SIZE).map(|at| best(at).unwrap_or(end(at))).collect();
        }
    }
    values
}

#[test]
fn random_graphs_agree_with_a_slow_solver_however_often_they_are_stopped() {
    let (mut draws, mut stops) = (0, 0);
    for seed in 0..90 {
        let (scratch, mut random, tier) = (Scratch::new(), random(seed), [SIZE, 30, 7][seed as usize % 3]);
        let vertex = |at: usize| {
            let (first, count) = (at / tier * tier, random.random_range(0..4));
            let moves = (0..count).map(|_| random.random_range(first..SIZE.min(first + tier + tier / 2))).collect();
            (moves, random.random_range(-2..=2))
        };
        let vertices = Arc::new((0..SIZE).map(vertex).collect());
        let mut graph = Graph { vertices, tier, patience: Arc::default(), watch: Arc::default() };
        let stops_before = stops;
        let oracle = loop {
            let patience =
                if seed % 5 == 0 { random.random_range(1..40) + 4 * (stops - stops_before) } else { usize::MAX };
            (graph.patience, graph.watch) = (Arc::new(patience.into()), Arc::default());
            let job = Job::clone(&scratch.job).with_watch(Arc::clone(&graph.watch));
            match scratch.folder.oracle(&Entry::new(graph.clone()).with(Sweep), &Options::default(), &job) {
                Err(Error::Stopped(_)) => stops += 1,
                oracle => break oracle.unwrap(),
            }
        };
        for (at, expected) in fixed_point(&graph).into_iter().enumerate().step_by(3) {
            assert_eq!(oracle.value(&at).unwrap(), expected, "seed {seed}, vertex {at}");
            draws += usize::from(expected.endless);
        }
    }
    assert!(draws > 50 && stops > 100, "{draws} draws, {stops} stops");
}
