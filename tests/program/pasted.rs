//! Positions as people paste and save them.
