//! What the benchmarks that run other programs share.

#![allow(dead_code, reason = "each benchmark uses only a part")]

pub mod cpu;
pub mod rounds;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
