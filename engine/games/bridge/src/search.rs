//! Keys and shortcuts for searching bridge.

use foregone_core::{
    methods::search::{Bounds, Guide},
    rules::Game,
};

use super::rules::{Bridge, Card, Position};

/// The search guide for bridge.
///
/// Theorem: two cards of one hand and suit with no other live card between them are worth the same,
/// since the deals that they leave differ only in names. So one card of each such run is tried.
#[derive(Clone)]
pub struct Runs;

/// Gives the highest card of each of the mover's runs, in the order of the game's moves.
pub fn run_tops<G: Game<Position = Position, Move = Card>>(
    game: &G,
    at: &Position,
    same_suit: impl Fn(Card, Card) -> bool,
    mut each: impl FnMut(Card),
) {
    let others = at.hands[!at.mover] | at.led().map_or(0, |led| 1 << led.0);
    let mut previous: Option<Card> = None;
    game.moves(at, |card| {
        let continues_run = previous.is_some_and(|above| {
            above.0 > card.0
                && same_suit(above, card)
                && others & ((1 << above.0) - (1 << card.0)) == 0
        });
        previous = Some(card);
        if !continues_run {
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
