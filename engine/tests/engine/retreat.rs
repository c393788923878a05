//! The sweep with un-move generation, on random graphs with cycles. It is stopped and resumed at
//! every stage.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use foregone_engine::{
    Error, Job, Options,
    entry::Entry,
    job::Progress,
    methods::sweep::{Keyed, Sweep},
    rules::{Game, Interruption, Step, Value},
};
use rand::{RngExt, rngs::ChaCha8Rng};

use crate::{
    common::{Scratch, numbers_as_notation, random},
    cycles::fixed_point,
};

const SIZE: usize = 90;

struct Vertex {
    moves: Vec<usize>,
    /// The mover's margin, if there are no moves.
    margin: i16,
}

#[derive(Clone)]
struct Graph {
    vertices: Arc<Vec<Vertex>>,
    /// How many consecutive vertices make a tier.
    tier_size: usize,
    /// The job is told to stop once the sweep has decoded so many more keys.
    keys_until_stop: Arc<AtomicUsize>,
    progress: Arc<Progress>,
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
        for &to in &self.vertices[at].moves {
            each(to);
        }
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
        // Keys count only once the sweep has reported a number of positions. Those that it decodes
        // before then check its checkpoint, and a solve that always stopped there would never end.
        let activity = self.progress.status().activity;
        let has_advanced = activity.starts_with(char::is_numeric);
        if has_advanced && self.keys_until_stop.fetch_sub(1, Relaxed) == 1 {
            self.progress.stop(Interruption::TimeLimit);
        }
        Some(key as usize / 7)
    }

    fn tier(&self, at: &usize) -> u32 {
        (at / self.tier_size) as u32
    }

    fn origins(&self, at: &usize, mut each: impl FnMut(usize)) {
        for (from, vertex) in self.vertices.iter().enumerate() {
            if self.tier(&from) == self.tier(at) && vertex.moves.contains(at) {
                each(from);
            }
        }
    }

    fn seeds(&self, mut each: impl FnMut(usize)) {
        for at in (0..SIZE).step_by(3) {
            each(at);
        }
    }
}

numbers_as_notation!(Graph);

/// A graph whose moves stay in their tier, or go to the first half of the next.
fn random_graph(tier_size: usize, random: &mut ChaCha8Rng) -> Graph {
    let mut vertices = Vec::new();
    for at in 0..SIZE {
        let first = at - at % tier_size;
        let end = SIZE.min(first + tier_size + tier_size / 2);
        let count = random.random_range(0..4);
        vertices.push(Vertex {
            moves: (0..count)
                .map(|_| random.random_range(first..end))
                .collect(),
            margin: random.random_range(-2..=2),
        });
    }
    Graph {
        vertices: Arc::new(vertices),
        tier_size,
        keys_until_stop: Arc::default(),
        progress: Arc::default(),
    }
}

#[test]
fn random_graphs_agree_with_a_slow_solver_however_often_they_are_stopped() {
    let mut draws = 0;
    let mut stops = 0;
    for seed in 0..90 {
        let scratch = Scratch::new();
        let mut random = random(seed);
        let mut graph = random_graph([SIZE, 30, 7][seed as usize % 3], &mut random);
        let oracle = loop {
            let keys_until_stop = if seed % 5 == 0 {
                random.random_range(1..40)
            } else {
                usize::MAX
            };
            graph.keys_until_stop = Arc::new(keys_until_stop.into());
            graph.progress = Arc::default();
            let job = Job::clone(&scratch.job).with_progress(Arc::clone(&graph.progress));
            let entry = Entry::new(graph.clone()).with(Sweep);
            match scratch.folder.oracle(&entry, &Options::default(), &job) {
                Err(Error::Stopped(_)) => stops += 1,
                oracle => break oracle.unwrap(),
            }
        };
        let expected = fixed_point(&graph, SIZE);
        for at in (0..SIZE).step_by(3) {
            let value = oracle.value(&at).unwrap();
            assert_eq!(value, expected[at], "seed {seed}, vertex {at}");
            if value.endless {
                draws += 1;
            }
        }
    }
    assert!(draws > 50 && stops > 100, "{draws} draws, {stops} stops");
}
