//! A tutorial: how to write a solver of your own.
//!
//! The game is subtract-a-square. A move takes a square number of tokens from a heap, and whoever
//! takes the last token wins. `game.rs` has its rules, and `solver.rs` is the solver: a loop over
//! the heaps, from the smallest. Read the Zeckendorf example first if you have not added a game.
//!
//! The library does the rest. It names, locks, checksums and finds the tables, keeps the
//! checkpoints, and gives the game every command:
//!
//! ```text
//! cargo run --release -p own-solver -- solve squares:1000000 --distance
//! cargo run --release -p own-solver -- lookup squares:1000000 2026 --best-line
//! cargo run --release -p own-solver -- verify squares:1000000 --deep
//! ```
//!
//! Stop a long solve with Ctrl-C, and the same command resumes it.

mod game;
mod solver;

use std::process::ExitCode;

use foregone::engine::{
    AnyGame, Catalog, Error, Result,
    entry::{Entry, Family, Request},
    methods::sweep::Sweep,
};

use game::{MAX_HEAP, SubtractSquare};
use solver::Ascending;

fn open(request: &Request) -> Result<AnyGame> {
    request.has_variant(None)?;
    let size = request.size.and_then(|size| size.parse().ok());
    let Some(largest @ 1..=MAX_HEAP) = size else {
        return Err(Error::Input(format!(
            "squares needs a heap from 1 to {MAX_HEAP}, as in squares:1000"
        )));
    };
    // The first solver that offers a table builds it, unless `--method` names another. The sweep
    // shares no solving code with ours, so `--method sweep` gives an independent check.
    let entry = Entry::new(SubtractSquare { largest })
        .with(Ascending)
        .with(Sweep);
    Ok(entry.erase())
}

fn main() -> ExitCode {
    let about = "Take a square number of tokens from a heap; the last to move wins. squares:1000.";
    let family = Family::new("squares", about, ["squares:1000", "34"], open);
    foregone::run(Catalog::standard().register(family))
}
