//! The program's tests, which run it as a user would.

mod answers;
mod checkpoints;
mod commands;
mod common;
mod heaps;
mod layers;
mod equilibria;
mod long_jobs;
mod play;
mod proving;
mod server;
