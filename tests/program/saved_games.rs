//! Saved games and batches of positions, as people have them.
