//! The program's tests, which run it as a user would.

mod answers;
mod checkpoints;
mod commands;
mod common;
mod equilibria;
mod heaps;
mod hive;
mod layers;
mod long_jobs;
mod mutations;
mod own_games;
mod play;
mod proving;
mod server;
mod shapes;
mod slide;
