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
/// The bits for one suit of a hand.
pub(super) const LANE: usize = 2 * MAX_SUITED_CARDS;

/// The permutations of the suits. The first two leave the third suit in place.
const ORDERS: [[usize; MAX_SUITS]; 6] = [
    [0, 1, 2],
    [1, 0, 2],
    [0, 2, 1],
    [1, 2, 0],
    [2, 0, 1],
    [2, 1, 0],
];

/// Bridge with every deal of up to so many cards a hand, in up to so many suits of any lengths.
///
/// ```
/// use foregone_bridge::Suits;
/// use foregone_core::rules::Notation;
///
/// let game = Suits::new(4, 3, false)?;
/// assert!(game.read("KJ.K.A AQ.A.K w hK hA").is_ok());
/// // East must follow suit.
/// assert!(game.read("KJ.K.A AQ.A.K w hK sA").is_err());
/// # Ok::<(), foregone_core::rules::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Suits {
    /// The one-suit game of the same size, which scores and ends in the same way.
    pub(super) bridge: Bridge,
    pub(super) suits: usize,
}

/// One suit's cards in play, by rank alone.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Holding {
    /// The number of cards, in both hands together.
    pub length: usize,
    /// A bit for each card, which is set if it is the leader's.
    pub leaders: u64,
}

/// Splits the bits of `leaders` into suits of these lengths, from the lowest bit up.
fn split_suits(mut leaders: u64, lengths: [usize; MAX_SUITS]) -> [Holding; MAX_SUITS] {
    let mut holdings = [Holding::default(); MAX_SUITS];
    for (holding, length) in holdings.iter_mut().zip(lengths) {
        *holding = Holding {
            length,
            leaders: leaders & ((1 << length) - 1),
        };
        leaders >>= length;
    }
    holdings
}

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
    let has_faces = holdings.iter().all(|holding| holding.length <= 13);
    let mut hands = [0; 2];
    for (suit, &Holding { length, leaders }) in holdings.iter().enumerate() {
        let shift = LANE * suit + if has_faces { 14 - length } else { 0 };
        hands[WEST] |= u128::from(leaders) << shift;
        hands[EAST] |= u128::from(leaders ^ ((1 << length) - 1)) << shift;
    }
    let naming = if has_faces {
        Naming::Faces
    } else {
        Naming::Owners
    };
    Position::new(hands, WEST, naming)
}

impl Suits {
    /// The game with at most `cards` cards a hand. In the misère game, the player with fewer tricks
    /// wins.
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
            for from_top in members(lane(hand, suit).reverse_bits()) {
                each(Card((LANE * suit + 63 - from_top) as u8));
            }
        }
    }

    fn play(&self, at: &Position, card: Card) -> Step<Position> {
        // A discard never wins.
        self.bridge
            .play_with(at, card, |led| card.suit() == led.suit() && card.0 > led.0)
    }

    /// The suits in any other order.
    fn twins(&self, at: &Position, mut each: impl FnMut(Position)) {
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
        for twin in twins {
            each(twin);
        }
    }
}

/// The suits are sorted, longest first, and seen from the leader's side.
///
/// ```text
/// key   | 3 x 6 bits: the suits' lengths | 40 bits: their cards | 6 bits: the card led |
/// ```
///
/// The last field is the card's place among all the cards plus one, or 0 if none has been led.
impl Keyed for Suits {
    type Key = u64;

    fn key(&self, at: &Position) -> Option<u64> {
        let led = at.led().map_or(0, |card| 1u128 << card.0);
        let leaders = if led == 0 {
            at.hands[at.mover]
        } else {
            at.hands[!at.mover] | led
        };
        let all = at.hands[WEST] | at.hands[EAST] | led;
        let mut suits: [_; MAX_SUITS] = std::array::from_fn(|suit| {
            let all = lane(all, suit);
            let leaders = lane(leaders, suit);
            let led = lane(led, suit);
            let mut holding = Holding {
                length: all.count_ones() as usize,
                leaders: 0,
            };
            for (rank, card) in members(all).enumerate() {
                holding.leaders |= (leaders >> card & 1) << rank;
            }
            let led_rank = (led != 0).then(|| (all & (led - 1)).count_ones());
            (holding, led_rank)
        });
        suits.sort_unstable_by(|a, b| b.cmp(a));
        let mut lengths = 0;
        let mut cards = 0;
        let mut place = 0;
        let mut used = 0;
        for (holding, led_rank) in suits {
            if let Some(rank) = led_rank {
                place = used + rank + 1;
            }
            lengths = lengths << 6 | holding.length as u64;
            cards |= holding.leaders << used;
            used += holding.length as u32;
        }
        Some((lengths << LANE | cards) << 6 | u64::from(place))
    }

    fn position(&self, key: u64) -> Option<Position> {
        let lengths = [58, 52, 46].map(|shift| (key >> shift) as usize % 64);
        let cards = lane((key >> 6).into(), 0);
        let total: usize = lengths.iter().sum();
        let fits = total <= LANE && lengths[self.suits..].iter().all(|&length| length == 0);
        if !fits || cards >> total != 0 || 2 * cards.count_ones() as usize != total {
            return None;
        }
        let at = deal(&split_suits(cards, lengths));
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

    /// Every smaller deal follows from these: give the leader one more winner, and the other hand
    /// one more loser.
    fn seeds(&self, mut each: impl FnMut(Position)) {
        let total = 2 * self.bridge.cards;
        for first in 0..=total {
            for second in 0..=first.min(total - first) {
                let third = total - first - second;
                if third > second || (third > 0 && self.suits < MAX_SUITS) {
                    continue;
                }
                for leaders in subsets::all(total, total / 2) {
                    each(deal(&split_suits(leaders, [first, second, third])));
                }
            }
        }
    }

    fn population(&self) -> Option<(String, impl Fn(&Position) -> bool)> {
        let cards = self.bridge.cards;
        let suits = self.suits;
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
