//! Connect Four against a plain implementation of its rules, and against known answers.

mod common;
mod notation;
mod plain;
mod prover;
mod rules;
mod tables;
