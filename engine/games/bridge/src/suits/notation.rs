//! [`Notation`] for bridge in several suits: a deal and its leader, and then cards such as `hK`.

use foregone_core::{
    kit::misere_suffix,
    rules::{Game, Insight, Notation, Paint, Picture, Result, SetUps, Side, Terms, Value, Verdict},
};
use rand::{RngExt, rngs::ChaCha8Rng};

use super::{
    deals::{INITIALS, WrittenDeal, read_deal},
    rules::{Holding, LANE, Suits, deal, lane},
};
use crate::{
    hands::{self, PLAYERS, VOID, input, read_card, show_card, show_hand, show_owners},
    picture::{self, Pack},
    rules::{Card, EAST, Naming, Position, WEST},
};

impl Suits {
    fn each_suit(&self, between: &str, show: impl Fn(usize) -> String) -> String {
        (0..self.suits).map(show).collect::<Vec<_>>().join(between)
    }
}

impl Pack for Suits {
    fn most_cards(&self) -> usize {
        self.bridge.cards
    }

    fn suit_of(&self, card: Card) -> usize {
        card.suit()
    }

    fn face(&self, at: &Position, card: Card) -> (String, Paint) {
        let (pip, paint) = [
            ('♠', Paint::Card),
            ('♥', Paint::RedCard),
            ('♦', Paint::RedCard),
        ][card.suit()];
        (format!("{pip}{}", &self.show_move(at, card)[1..]), paint)
    }

    fn dealt(&self, owners: &[Side], random: &mut ChaCha8Rng) -> Position {
        let mut holdings = vec![Holding::default(); self.suits];
        for &owner in owners {
            let holding = &mut holdings[random.random_range(0..self.suits)];
            holding.length += 1;
            holding.leaders <<= 1;
            if owner == WEST {
                holding.leaders |= 1;
            }
        }
        deal(&holdings)
    }
}

impl Notation for Suits {
    fn name(&self) -> String {
        format!(
            "bridge:{}:{}{}",
            self.bridge.cards,
            self.suits,
            misere_suffix(self.bridge.misere)
        )
    }

    fn read_set_up<'a>(&self, position: &'a str) -> Result<Option<(Position, &'a str)>> {
        let WrittenDeal { at, rest, .. } = read_deal(position)?;
        if at.dealt_cards() > self.bridge.cards {
            return input(format!(
                "the deal has {} cards a hand, which is too many for {}",
                at.dealt_cards(),
                self.name()
            ));
        }
        if (at.hands[WEST] | at.hands[EAST]) >> (LANE * self.suits) != 0 {
            return input(format!(
                "the deal has a third suit, and {} has two",
                self.name()
            ));
        }
        Ok(Some((at, rest)))
    }

    fn read_move(&self, at: &Position, word: &str) -> Result<Card> {
        let initial = word
            .chars()
            .next()
            .map(|initial| initial.to_ascii_lowercase());
        let Some(suit) = INITIALS.iter().position(|&known| Some(known) == initial) else {
            return input("a card starts with its suit, s, h or d, as in hK".into());
        };
        let rank = usize::from(read_card(&word[1..], at.naming)?.0);
        if rank >= LANE || lane(at.hands[at.mover], suit) >> rank & 1 == 0 {
            return input(format!(
                "{} is to play, and does not hold that card",
                PLAYERS[at.mover]
            ));
        }
        let card = Card((LANE * suit + rank) as u8);
        if self.legal_moves(at).contains(&card) {
            Ok(card)
        } else {
            input(format!("{} must follow suit", PLAYERS[at.mover]))
        }
    }

    fn show(&self, at: &Position) -> String {
        let faces = |hand: u128| {
            self.each_suit(".", |suit| {
                show_hand(lane(hand, suit).into(), at.naming, "").replace(VOID, "")
            })
        };
        let owners = |suit: usize| {
            let length = lane(at.dealt[WEST] | at.dealt[EAST], suit).count_ones();
            show_owners(lane(at.dealt[WEST], suit).into(), length as usize)
        };
        let deal = if at.naming == Naming::Owners {
            self.each_suit(".", owners)
        } else {
            at.dealt.map(faces).join(" ")
        };
        hands::show_with_play(deal, at, |card| self.show_move(at, card))
    }

    fn show_move(&self, at: &Position, card: Card) -> String {
        format!(
            "{}{}",
            INITIALS[card.suit()],
            show_card(Card(card.0 % LANE as u8), at.naming)
        )
    }

    fn mover(&self, at: &Position) -> &'static str {
        self.bridge.mover(at)
    }

    fn draw(&self, at: &Position) -> String {
        let show_suits = |hand: u128| {
            self.each_suit("   ", |suit| {
                let cards = show_hand(lane(hand, suit).into(), at.naming, " ");
                format!("{}: {cards}", INITIALS[suit])
            })
        };
        hands::draw(at, show_suits, |card| self.show_move(at, card))
    }

    fn picture(&self, at: &Position) -> Picture {
        picture::picture(self, at)
    }

    fn edit(&self, at: &Position, spots: &[&str]) -> Result<Option<Position>> {
        picture::edit(self, at, spots)
    }

    fn verdict(&self, at: &Position, value: Value) -> Verdict {
        self.bridge.verdict(at, value)
    }

    fn set_ups(&self) -> &dyn SetUps<Self> {
        self
    }

    fn insight(&self) -> &dyn Insight<Self> {
        self
    }
}

impl Insight<Suits> for Suits {
    fn terms(&self) -> Terms {
        picture::terms(self.suits, self.bridge.misere)
    }

    fn points(&self, at: &Position) -> Option<[u32; 2]> {
        self.bridge.points(at)
    }

    fn facts(&self, at: &Position) -> Vec<(&'static str, serde_json::Value)> {
        self.bridge.facts(at)
    }

    fn ply(&self, at: &Position) -> Option<u32> {
        self.bridge.ply(at)
    }
}

impl SetUps<Suits> for Suits {
    fn deal(&self, seed: u64) -> Option<Position> {
        Some(picture::deal(self, self.most_cards(), seed))
    }
}
