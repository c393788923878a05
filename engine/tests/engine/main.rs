//! The engine's tests, through its public API. They are one program, because each would compile the solvers again.

mod agreement;
mod boards;
mod bridge_suits;
mod common;
mod cycles;
mod damage;
mod export;
mod formats;
mod jobs;
mod known;
mod notation;
mod own_games;
mod plain;
mod search;
mod sgf;
