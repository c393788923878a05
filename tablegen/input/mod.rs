//! Reads what a command is asked: arguments, files of saved games, and standard input.

pub mod batch;
pub mod job_file;
pub mod lines;
pub mod question;
pub mod saved;
pub mod whole;
