//! Keys and shortcuts for searching bridge.

use foregone_core::{
    methods::{
        search::{Bounds, Guide},
        sweep::Keyed,
    },
    rules::Game,
};

use super::{
    rules::{Bridge, Card, Position},
    suits::Suits,
};

/// The guide. Theorem: two cards of one hand and suit with no other live card between them are worth the same, since
/// the deals that they leave differ only in names. So one card of each such run is tried.
#[derive(Clone)]
pub struct Runs;

/// The mover's cards from the highest down, less those that the one before is next to.
fn run_tops<G: Game<Position = Position, Move = Card>>(
    game: &G,
    at: &Position,
    same_suit: impl Fn(Card, Card) -> bool,
    mut each: impl FnMut(Card),
) {
    let (others, mut last) = (
        at.hands[1 - at.mover] | at.led().map_or(0, |led| 1 << led.0),
        None::<Card>,
    );
    game.moves(at, |card| {
        let is_next_to =
            |above: Card| same_suit(above, card) && others & ((1 << above.0) - (1 << card.0)) == 0;
        if !last
            .replace(card)
            .is_some_and(|above| above.0 > card.0 && is_next_to(above))
        {
            each(card);
        }
    });
}

impl Guide<Bridge> for Runs {
    /// The leader's cards, the cards a hand, and the place of the card led.
    type Key = ([u64; 2], u8, Option<u8>);

    const ENCODING: &'static str = "bridge-bounds/1";

    fn key(&self, _: &Bridge, at: &Position) -> Option<Self::Key> {
        let (deal, led) = at.deal();
        Some((
            [deal.leaders as u64, (deal.leaders >> 64) as u64],
            deal.cards as u8,
            led.map(|place| place as u8),
        ))
    }

    fn bounds(&self, _: &Bridge, at: &Position) -> Bounds {
        Bounds::within(at.tricks_left() as i16)
    }

    fn moves(&self, bridge: &Bridge, at: &Position, each: impl FnMut(Card)) {
        run_tops(bridge, at, |_, _| true, each);
    }
}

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
