//! Canonical forms against the definitions, on seeded random games, and their notation.

mod laws;
mod notation;
mod plain;
