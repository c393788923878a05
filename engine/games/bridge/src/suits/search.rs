//! The search guide for bridge in several suits.

use foregone_core::methods::{
    search::{Bounds, Guide},
    sweep::Keyed,
};

use super::rules::Suits;
use crate::{
    rules::{Card, Position},
    search::{Runs, run_tops},
};

impl Guide<Suits> for Runs {
    type Key = u64;

    const ENCODING: &'static str = "bridge-suits-bounds/1";

    fn key(&self, suits: &Suits, at: &Position) -> Option<u64> {
        Keyed::key(suits, at)
    }

    fn bounds(&self, _: &Suits, at: &Position) -> Bounds {
        Bounds::within(at.tricks_left() as i16)
    }

    fn moves(&self, suits: &Suits, at: &Position, each: impl FnMut(Card)) {
        run_tops(suits, at, |a, b| a.suit() == b.suit(), each);
    }
}
