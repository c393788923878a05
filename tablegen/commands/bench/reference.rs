//! A fixed piece of work, whose time shows how fast the machine is at the moment.
//!
//! Saved results are compared with ones from another hour, when the machine may have been busier.
//! A change to this work would make it useless against results that were saved before.

use std::{hint::black_box, time::Instant};

/// The table is small, because on Linux a child's peak memory counts its parent's heap.
const WORDS: usize = 1 << 17;
/// The times of a debug build mean nothing, so it need not wait.
const STEPS: usize = if cfg!(debug_assertions) {
    1 << 10
} else {
    1 << 21
};

/// The time that it takes when this many threads each do it.
pub fn seconds(threads: usize) -> f64 {
    let table: Vec<u64> = (0..WORDS as u64).map(mix).collect();
    let walk = || {
        let mut state = 1;
        for _ in 0..STEPS {
            state = mix(state ^ table[state as usize % WORDS]);
        }
        black_box(state);
    };
    let started = Instant::now();
    std::thread::scope(|scope| {
        for _ in 1..threads {
            // A thread that cannot be had is one that the case lacked too.
            let _ = std::thread::Builder::new().spawn_scoped(scope, walk);
        }
        walk();
    });
    started.elapsed().as_secs_f64()
}

fn mix(word: u64) -> u64 {
    let product = word.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product.rotate_left(29)
}
