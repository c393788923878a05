//! The engine's tests, through its public API. They are one program, because each would compile the
//! solvers again.

mod agreement;
mod boards;
mod books;
mod bridge_suits;
mod common;
mod cycles;
mod damage;
mod diagrams;
mod export;
mod find;
mod formats;
mod heaps;
mod hive;
mod jobs;
mod kept;
mod known;
mod matrix;
mod matrix_files;
mod notation;
mod own_games;
mod pawn_variants;
mod pictures;
mod plain;
mod ranks;
mod retreat;
mod search;
mod search_settings;
mod settings;
mod sgf;
mod slide;
mod values;
