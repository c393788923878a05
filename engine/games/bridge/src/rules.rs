//! The rules of One-Suit Bridge on bitboards, and its keys for the sweep. A card is a bit, and a
//! higher bit wins.

use arrayvec::ArrayVec;
use foregone_core::{
    kit::subsets::{self, binomial, members},
    methods::sweep::Keyed,
    rules::{Error, Game, Result, Side, Step, Value},
};

/// The most cards in a hand.
pub const MAX_CARDS: usize = 64;
/// The most cards in a hand that a key holds.
const KEYED_CARDS: usize = 28;

pub(super) const WEST: Side = Side::First;
pub(super) const EAST: Side = Side::Second;

/// One-Suit Bridge, with every deal of up to so many cards a hand.
///
/// ```
/// use foregone_bridge::Bridge;
/// use foregone_core::rules::Notation;
///
/// let game = Bridge::new(13, false)?;
/// // West leads the king, and East wins the trick with the ace.
/// assert_eq!(game.mover(&game.read("KJ AQ w K A")?), "east");
/// # Ok::<(), foregone_core::rules::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Bridge {
    pub(super) cards: usize,
    pub(super) misere: bool,
}

/// A move: the card played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Card(pub(super) u8);

/// How a deal's cards were named, so that they are printed in the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Naming {
    /// A letter for the owner of each card, from the highest down, as in `EWEW`.
    Owners,
    /// As in `KJ AQ`.
    Faces,
    /// As in `3,1 4,2`.
    Numbers,
}

/// A deal, and the cards played from it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    pub(super) dealt: [u128; 2],
    pub(super) first_leader: Side,
    pub(super) naming: Naming,
    pub(super) played: ArrayVec<Card, { 2 * MAX_CARDS }>,
    pub(super) hands: [u128; 2],
    pub(super) mover: Side,
    pub(super) tricks: [u8; 2],
}

/// The cards still in play, by rank alone: a bit for each, set if the leader's. It is all that the
/// value depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Deal {
    pub leaders: u128,
    /// Cards a hand.
    pub cards: usize,
}

/// Describes the deals that a table's statistics count.
pub(super) fn population(cards: usize) -> String {
    format!("the deals of {cards} cards a hand, with West on lead")
}

impl Deal {
    /// The same cards, with the other player on lead.
    pub fn swapped(self) -> Deal {
        Deal {
            leaders: self.leaders ^ u128::MAX.unbounded_shr(128 - 2 * self.cards as u32),
            ..self
        }
    }

    /// The deal after these two cards, one of each hand, with the same leader.
    #[inline]
    pub fn without(self, first: usize, second: usize) -> Deal {
        let close_up =
            |bits: u128, card: usize| bits >> 1 >> card << card | bits & ((1 << card) - 1);
        Deal {
            leaders: close_up(close_up(self.leaders, first.max(second)), first.min(second)),
            cards: self.cards - 1,
        }
    }

    pub fn position(self, leader: Side, naming: Naming) -> Position {
        let mut hands = [self.swapped().leaders; 2];
        hands[leader] = self.leaders;
        Position::new(hands, leader, naming)
    }
}

impl Position {
    /// The hands must be disjoint, and of one size.
    pub(super) fn new(hands: [u128; 2], leader: Side, naming: Naming) -> Position {
        Position {
            dealt: hands,
            first_leader: leader,
            naming,
            played: ArrayVec::new(),
            hands,
            mover: leader,
            tricks: [0; 2],
        }
    }

    pub(super) fn dealt_cards(&self) -> usize {
        self.dealt[WEST].count_ones() as usize
    }

    /// The card on the table, in the middle of a trick.
    pub(super) fn led(&self) -> Option<Card> {
        self.played
            .last()
            .copied()
            .filter(|_| self.played.len() % 2 == 1)
    }

    /// The tricks still to be won.
    pub(super) fn tricks_left(&self) -> usize {
        self.hands[self.mover].count_ones() as usize
    }

    /// The deal at the start of this trick, and the place in it of any card that has been led.
    pub(super) fn deal(&self) -> (Deal, Option<usize>) {
        let led = self.led().map(|Card(card)| 1u128 << card);
        let leaders = led.map_or(self.hands[self.mover], |led| self.hands[!self.mover] | led);
        let all = self.hands[WEST] | self.hands[EAST] | leaders;
        let mut deal = Deal {
            leaders: 0,
            cards: self.tricks_left(),
        };
        for (rank, card) in members(all).enumerate() {
            deal.leaders |= (leaders >> card & 1) << rank;
        }
        let led_rank = led.map(|led| (all & (led - 1)).count_ones() as usize);
        (deal, led_rank)
    }
}

impl Bridge {
    /// The game with at most `cards` cards a hand. In the misère game, the player with fewer tricks
    /// wins.
    pub fn new(cards: usize, misere: bool) -> Result<Bridge> {
        match cards {
            1..=MAX_CARDS => Ok(Bridge { cards, misere }),
            _ => Err(Error::Input(format!(
                "a bridge hand has from 1 to {MAX_CARDS} cards"
            ))),
        }
    }

    /// Plays a card. If it ends a trick, `beats` says whether it wins against the card that was
    /// led.
    #[inline]
    pub(super) fn play_with(
        &self,
        at: &Position,
        card: Card,
        beats: impl Fn(Card) -> bool,
    ) -> Step<Position> {
        let mut next = at.clone();
        next.hands[at.mover] &= !(1 << card.0);
        next.played.push(card);
        let Some(led) = at.led() else {
            next.mover = !at.mover;
            return Step::turn(next);
        };
        let wins = beats(led);
        next.mover = if wins { at.mover } else { !at.mover };
        next.tricks[next.mover] += 1;
        let gain = if wins {
            self.trick_gain()
        } else {
            -self.trick_gain()
        };
        Step {
            next,
            gain,
            again: wins,
        }
    }

    /// What a trick is worth to its winner.
    pub(super) fn trick_gain(&self) -> i16 {
        if self.misere { -1 } else { 1 }
    }
}

impl Game for Bridge {
    type Position = Position;
    type Move = Card;

    fn start(&self) -> Option<Position> {
        None
    }

    fn end(&self, at: &Position) -> Option<Value> {
        (at.hands[at.mover] == 0).then_some(Value::after(0, 0))
    }

    fn moves(&self, at: &Position, mut each: impl FnMut(Card)) {
        for from_top in members(at.hands[at.mover].reverse_bits()) {
            each(Card(127 - from_top as u8));
        }
    }

    fn play(&self, at: &Position, card: Card) -> Step<Position> {
        self.play_with(at, card, |led| card.0 > led.0)
    }
}

/// A key is a 1 bit that marks its length, the deal from the leader's side, and the rank of any
/// card that has been led.
///
/// ```text
/// key   | 0 ... 0 1 | the deal | 6 bits: the rank of the card led plus one, or 0 |
/// ```
impl Keyed for Bridge {
    type Key = u64;

    fn key(&self, at: &Position) -> Option<u64> {
        let (Deal { leaders, cards }, led) = at.deal();
        (cards <= KEYED_CARDS).then(|| {
            (1 << (2 * cards) | leaders as u64) << 6 | led.map_or(0, |place| place as u64 + 1)
        })
    }

    fn position(&self, key: u64) -> Option<Position> {
        let places = (key >> 6).checked_ilog2()? as usize;
        let deal = Deal {
            leaders: (key >> 6 ^ 1 << places).into(),
            cards: places / 2,
        };
        if 2 * deal.leaders.count_ones() as usize != places {
            return None;
        }
        let at = deal.position(WEST, Naming::Owners);
        match (key % 64).checked_sub(1) {
            Some(led) => {
                (deal.leaders >> led & 1 == 1).then(|| self.play(&at, Card(led as u8)).next)
            }
            None => Some(at),
        }
    }

    fn tier(&self, at: &Position) -> u32 {
        (at.hands[WEST] | at.hands[EAST]).count_zeros()
    }

    fn tiers_rise(&self) -> bool {
        true
    }

    fn seeds(&self, mut each: impl FnMut(Position)) {
        let cards = self.cards;
        let position = |leaders| Deal { leaders, cards }.position(WEST, Naming::Owners);
        if cards > KEYED_CARDS {
            // One deal is enough for the sweep to see that it has no key.
            each(position((1 << cards) - 1));
            return;
        }
        for leaders in subsets::all(2 * cards, cards) {
            each(position(leaders.into()));
        }
    }

    fn population(&self) -> Option<(String, impl Fn(&Position) -> bool)> {
        Some((population(self.cards), |at: &Position| {
            at.led().is_none() && at.tricks_left() == self.cards
        }))
    }

    fn estimate(&self, from: Option<&Position>) -> Option<f64> {
        let cards = from.map_or(self.cards, Position::tricks_left);
        let keys: f64 = (0..=cards)
            .map(|cards| (cards + 1) as f64 * binomial(2 * cards, cards) as f64)
            .sum();
        Some(if from.is_some() {
            keys.powf(0.75)
        } else {
            keys
        })
    }
}
