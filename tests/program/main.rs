//! The program's tests, which run it as a user would.

mod answers;
mod commands;
mod common;
mod long_jobs;
mod own_games;
mod proving;
