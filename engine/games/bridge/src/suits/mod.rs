//! Bridge in up to three suits: follow suit if able, else discard. There are no trumps.

mod deals;
mod findings;
mod notation;
mod pbn;
mod rules;
mod search;
mod tables;

pub(super) use deals::{is_in_suits, read_deal, read_one_suit};
pub(super) use findings::findings;
pub use rules::{MAX_SUITED_CARDS, MAX_SUITS, Suits};

use foregone_core::{entry::Entry, kit::misere_suffix, methods::search::AlphaBeta};

use super::search::Runs;

impl Suits {
    /// The game with its methods: search and retrograde analysis.
    pub fn entry(self) -> Entry<Suits> {
        let cards = self.bridge.cards;
        let suffix = misere_suffix(self.bridge.misere);
        let smaller = (cards > 1).then(|| format!("bridge:{}:{}{suffix}", cards - 1, self.suits));
        Entry::with_prover(self, AlphaBeta(Runs))
            .with(tables::Tables)
            .smaller(smaller)
    }
}
