//! The rules of bridge in several suits, and its keys. A hand has a lane of bits for each suit:
//!
//! ```text
//! hand   | 8 spare | 40 bits: diamonds | 40 bits: hearts | 40 bits: spades |
//! ```

use arrayvec::ArrayVec;
use foregone_core::{
    kit::subsets::{self, binomial, members},
    methods::sweep::Keyed,
    rules::{Error, Game, Result, Step, Value},
};

use crate::rules::{Bridge, Card, EAST, Naming, Position, WEST};

/// The most suits.
pub const MAX_SUITS: usize = 3;
/// The most cards in a hand, where there are several suits.
pub const MAX_SUITED_CARDS: usize = 20;
pub(super) const LANE: usize = 2 * MAX_SUITED_CARDS;

const ORDERS: [[usize; MAX_SUITS]; 6] = [
    [0, 1, 2],
    [1, 0, 2],
    [0, 2, 1],
    [1, 2, 0],
    [2, 0, 1],
    [2, 1, 0],
];

/// The deals of up to so many cards a hand, in up to so many suits of any lengths.
#[derive(Clone, Debug)]
pub struct Suits {
    /// The one-suit game of the same size, which scores and ends in the same way.
    pub(super) bridge: Bridge,
    pub(super) suits: usize,
}

/// One suit's cards in play, by rank alone: how many, and a bit for each that is set if the leader's.
pub(super) type Holding = (usize, u64);

impl Card {
    pub(crate) fn suit(self) -> usize {
        usize::from(self.0) / LANE
    }
}

/// One suit of a hand.
pub(super) fn lane(hand: u128, suit: usize) -> u64 {
    (hand >> (LANE * suit)) as u64 & ((1 << LANE) - 1)
}

/// The deal with these suits, and West on lead.
pub(super) fn deal(holdings: &[Holding]) -> Position {
    // The faces run down from the ace, whose bit is 13.
    let has_faces = holdings.iter().all(|&(length, _)| length <= 13);
    let mut hands = [0; 2];
    for (suit, &(length, leaders)) in holdings.iter().enumerate() {
        let shift = LANE * suit + if has_faces { 14 - length } else { 0 };
        hands[WEST] |= u128::from(leaders) << shift;
        hands[EAST] |= u128::from(leaders ^ ((1 << length) - 1)) << shift;
    }
    Position::new(
        hands,
        WEST,
        if has_faces {
            Naming::Faces
        } else {
            Naming::Owners
        },
    )
}

impl Suits {
    /// In the misère game, the player with fewer tricks wins.
    pub fn new(cards: usize, suits: usize, misere: bool) -> Result<Suits> {
        match (cards, suits) {
            (1..=MAX_SUITED_CARDS, 2..=MAX_SUITS) => Ok(Suits {
                bridge: Bridge::new(cards, misere)?,
                suits,
            }),
            (_, 2..=MAX_SUITS) => Err(Error::Input(format!(
                "in several suits, a bridge hand has from 1 to {MAX_SUITED_CARDS} cards"
            ))),
            _ => Err(Error::Input(format!(
                "bridge has from 1 to {MAX_SUITS} suits"
            ))),
        }
    }
}

impl Game for Suits {
    type Position = Position;
    type Move = Card;

    fn start(&self) -> Option<Position> {
        None
    }

    fn end(&self, at: &Position) -> Option<Value> {
        self.bridge.end(at)
    }

    /// Suit by suit, from the highest card down.
    fn moves(&self, at: &Position, mut each: impl FnMut(Card)) {
        let hand = at.hands[at.mover];
        let followed = at
            .led()
            .map(Card::suit)
            .filter(|&suit| lane(hand, suit) != 0);
        for suit in followed.map_or(0..self.suits, |suit| suit..suit + 1) {
            members(lane(hand, suit).reverse_bits())
                .for_each(|from_top| each(Card((LANE * suit + 63 - from_top) as u8)));
        }
    }

    fn play(&self, at: &Position, card: Card) -> Step<Position> {
        let mut step = self.bridge.play(at, card);
        // The one-suit rules give the trick to the higher bit, but a discard never wins.
        if step.again && at.led().is_some_and(|led| led.suit() != card.suit()) {
            step.next.tricks[at.mover] -= 1;
            step.next.tricks[1 - at.mover] += 1;
            (step.next.mover, step.gain, step.again) = (1 - at.mover, -step.gain, false);
        }
        step
    }

    /// The suits in any other order.
    fn twins(&self, at: &Position, each: impl FnMut(Position)) {
        let mut twins = ArrayVec::<Position, 6>::new();
        for order in &ORDERS[1..if self.suits == 2 { 2 } else { 6 }] {
            let hand = |hand| {
                (0..MAX_SUITS)
                    .map(|suit| u128::from(lane(hand, suit)) << (LANE * order[suit]))
                    .sum()
            };
            let card =
                |card: &Card| Card((LANE * order[card.suit()] + usize::from(card.0) % LANE) as u8);
            let played = at.played.iter().map(card).collect();
            let twin = Position {
                dealt: at.dealt.map(hand),
                hands: at.hands.map(hand),
                played,
                ..*at
            };
            if twin != *at && !twins.contains(&twin) {
                twins.push(twin);
            }
        }
        twins.into_iter().for_each(each);
    }
}

/// The suits are sorted, longest first, and seen from the leader's side.
///
/// ```text
/// key   | 3 x 6 bits: the suits' lengths | 40 bits: their cards | 6 bits: the place of the card led plus one, or 0 |
/// ```
impl Keyed for Suits {
    type Key = u64;

    fn key(&self, at: &Position) -> Option<u64> {
        let led = at.led().map_or(0, |card| 1u128 << card.0);
        let leaders = if led == 0 {
            at.hands[at.mover]
        } else {
            at.hands[1 - at.mover] | led
        };
        let mut suits: [_; MAX_SUITS] = std::array::from_fn(|suit| {
            let [all, leaders, led] =
                [at.hands[WEST] | at.hands[EAST] | led, leaders, led].map(|set| lane(set, suit));
            let ranked = members(all).enumerate().fold(0, |ranked, (place, card)| {
                ranked | (leaders >> card & 1) << place
            });
            (
                all.count_ones(),
                ranked,
                (led != 0).then(|| (all & (led - 1)).count_ones()),
            )
        });
        suits.sort_unstable_by(|a, b| b.cmp(a));
        let (mut lengths, mut cards, mut place, mut used) = (0, 0, 0, 0);
        for (length, ranked, led) in suits {
            place = led.map_or(place, |led| used + led + 1);
            (lengths, cards, used) = (
                lengths << 6 | u64::from(length),
                cards | ranked << used,
                used + length,
            );
        }
        Some((lengths << LANE | cards) << 6 | u64::from(place))
    }

    fn position(&self, key: u64) -> Option<Position> {
        let (lengths, mut cards) = (
            [58, 52, 46].map(|shift| (key >> shift) as usize % 64),
            lane((key >> 6).into(), 0),
        );
        let total: usize = lengths.iter().sum();
        let fits = total <= LANE && lengths[self.suits..].iter().all(|&length| length == 0);
        if !fits || cards >> total != 0 || 2 * cards.count_ones() as usize != total {
            return None;
        }
        let at = deal(&lengths.map(|length| {
            let holding = (length, cards & ((1 << length) - 1));
            cards >>= length;
            holding
        }));
        let Some(place) = (key as usize % 64).checked_sub(1) else {
            return Some(at);
        };
        let led = members(at.hands[WEST] | at.hands[EAST]).nth(place)?;
        (at.hands[WEST] >> led & 1 == 1).then(|| self.play(&at, Card(led as u8)).next)
    }

    fn tier(&self, at: &Position) -> u32 {
        self.bridge.tier(at)
    }

    fn tiers_rise(&self) -> bool {
        true
    }

    /// Every smaller deal follows from these: give the leader one more winner, and the other hand one more loser.
    fn seeds(&self, mut each: impl FnMut(Position)) {
        let total = 2 * self.bridge.cards;
        for (first, second) in
            (0..=total).flat_map(|first| (0..=first.min(total - first)).map(move |it| (first, it)))
        {
            let third = total - first - second;
            if third <= second && (third == 0 || self.suits == MAX_SUITS) {
                subsets::all(total, total / 2).for_each(|cards| {
                    let holding =
                        |from: usize, length: usize| (length, cards >> from & ((1 << length) - 1));
                    each(deal(&[
                        holding(0, first),
                        holding(first, second),
                        holding(first + second, third),
                    ]));
                });
            }
        }
    }

    fn population(&self) -> Option<(String, impl Fn(&Position) -> bool)> {
        let (cards, suits) = (self.bridge.cards, self.suits);
        let words = format!(
            "the deals of {cards} cards a hand in {suits} suits of any lengths, with West on lead"
        );
        Some((words, move |at: &Position| {
            at.led().is_none() && at.tricks_left() == cards
        }))
    }

    fn estimate(&self, from: Option<&Position>) -> Option<f64> {
        let keys = |cards: usize| {
            let shapes = binomial(2 * cards + self.suits - 1, self.suits - 1) as f64;
            (cards + 1) as f64 * binomial(2 * cards, cards) as f64 * shapes
                / if self.suits == 2 { 2.0 } else { 6.0 }
        };
        let keys: f64 = (0..=from.map_or(self.bridge.cards, Position::tricks_left))
            .map(keys)
            .sum();
        Some(if from.is_some() { keys.powf(0.6) } else { keys })
    }
}
