//! The engine's tests, through its public API. They are one program, because each would compile the solvers again.

mod agreement;
mod bridge_suits;
mod common;
mod cycles;
mod damage;
mod export;
mod formats;
mod heaps;
mod jobs;
mod known;
mod matrix;
mod matrix_files;
mod notation;
mod pictures;
mod search;
mod sgf;
mod slide;
