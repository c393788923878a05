//! The program's tests, which run it as a user would.

mod answers;
mod batches;
mod bench;
mod checkpoints;
mod commands;
mod common;
mod connect4;
mod environment;
mod equilibria;
mod heaps;
mod hive;
mod keeping;
mod layers;
mod long_jobs;
mod mutations;
mod own_games;
mod pasted;
mod play;
mod protocols;
mod prove_batches;
mod proving;
mod questions;
#[cfg(feature = "mpi")]
mod ranks;
// It is the first release's example, which must go on compiling unchanged.
#[expect(dead_code)]
#[rustfmt::skip]
#[path = "../released/zeckendorf.rs"]
mod released_example;
mod removal;
mod saved_games;
mod search_limits;
mod server;
mod shapes;
mod slide;
mod tables;
mod values;
