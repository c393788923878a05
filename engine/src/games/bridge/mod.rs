//! One-Suit Bridge: two hands of one suit, face up. The higher card wins the trick and leads to the next.

mod diagram;
mod edge;
mod lead;
mod misere;
mod notation;
mod reader;
mod report;
mod rules;
mod survey;

pub use rules::{Bridge, Card, MAX_CARDS, Position};

use crate::{
    entry::{AnyGame, Entry, Family, Request},
    methods::sweep::Sweep,
    rules::{Error, Result},
};

/// The catalog's line for One-Suit Bridge.
pub const FAMILY: Family = Family::new(
    "bridge",
    "One suit, face up; the higher card wins the trick and leads. bridge:13 (the most cards a hand), bridge:8+misere.",
    ["bridge:13", "KJ AQ w"],
    open,
)
.with_report(report::report);

/// The number of cards that a request names.
fn cards(request: &Request) -> Result<Option<usize>> {
    match request.dimensions()? {
        Some((_, Some(_))) => Err(Error::Input("the size of bridge is one number, the most cards a hand".into())),
        size => Ok(size.map(|(cards, _)| cards)),
    }
}

fn open(request: &Request) -> Result<AnyGame> {
    let misere = request.has_variant(Some("misere"))?;
    let cards = match (cards(request)?, request.position.filter(|position| !position.is_empty())) {
        (Some(cards), _) => cards,
        (None, Some(position)) => notation::read_deal(position)?.0.dealt_cards().max(1),
        (None, None) => return Err(request.needs_size("bridge:13")),
    };
    Ok(Bridge::new(cards, misere)?.entry().erase())
}

impl Bridge {
    /// The game with its methods.
    pub fn entry(self) -> Entry<Bridge> {
        let smaller =
            (self.cards > 1).then(|| format!("bridge:{}{}", self.cards - 1, super::misere_suffix(self.misere)));
        Entry::new(self).with(diagram::Diagram).with(Sweep).smaller(smaller)
    }
}
