//! [`Notation`] for One-Suit Bridge: a deal and its leader, and then the cards played.

use foregone_core::{
    kit::misere_suffix,
    rules::{
        Insight, Notation, Outcome, Paint, Picture, Result, SetUps, Side, Terms, Value, Verdict,
    },
};
use rand::rngs::ChaCha8Rng;

use super::{
    hands::{self, FACES, PLAYERS, input, read_card, read_deal, show_card, show_hand, show_owners},
    picture::{self, Pack},
    rules::{Bridge, Card, EAST, Naming, Position, WEST},
    suits,
};

impl Pack for Bridge {
    fn most_cards(&self) -> usize {
        self.cards
    }

    fn suit_of(&self, _: Card) -> usize {
        0
    }

    fn face(&self, at: &Position, card: Card) -> (String, Paint) {
        (show_card(card, at.naming), Paint::Card)
    }

    /// A deal that fits in a real suit takes its highest cards.
    fn dealt(&self, owners: &[Side], _: &mut ChaCha8Rng) -> Position {
        let hands = hands::of_owners(owners.iter().copied());
        match FACES.len().checked_sub(owners.len()) {
            Some(unused) => {
                Position::new(hands.map(|hand| hand << (unused + 1)), WEST, Naming::Faces)
            }
            None => Position::new(hands, WEST, Naming::Owners),
        }
    }
}

impl Notation for Bridge {
    fn name(&self) -> String {
        format!("bridge:{}{}", self.cards, misere_suffix(self.misere))
    }

    fn read_set_up<'a>(&self, position: &'a str) -> Result<Option<(Position, &'a str)>> {
        let deal = if suits::is_in_suits(position) {
            suits::read_one_suit(position)?
        } else {
            Some(read_deal(position)?)
        };
        let Some((at, rest)) = deal else {
            return input(format!(
                "the deal is in several suits, so its game is one such as bridge:{}:3",
                self.cards
            ));
        };
        if at.dealt_cards() > self.cards {
            return input(format!(
                "the deal has {} cards a hand, and {} has at most {}",
                at.dealt_cards(),
                self.name(),
                self.cards
            ));
        }
        Ok(Some((at, rest)))
    }

    fn read_move(&self, at: &Position, word: &str) -> Result<Card> {
        match read_card(word, at.naming)? {
            card if at.hands[at.mover] >> card.0 & 1 == 1 => Ok(card),
            _ => input(format!(
                "{} is to play, and does not hold that card",
                PLAYERS[at.mover]
            )),
        }
    }

    /// The whole deal and the cards played, because the tricks already taken count towards the
    /// outcome.
    fn show(&self, at: &Position) -> String {
        let cards = at.dealt_cards();
        let deal = match at.naming {
            Naming::Owners if cards > 0 => show_owners(at.dealt[WEST], 2 * cards),
            Naming::Numbers => {
                // A lone number needs a comma after it, or it would be read as a face.
                let end = if cards == 1 { "," } else { "" };
                at.dealt
                    .map(|hand| show_hand(hand, at.naming, ",") + end)
                    .join(" ")
            }
            _ => at
                .dealt
                .map(|hand| show_hand(hand, at.naming, ""))
                .join(" "),
        };
        hands::show_with_play(deal, at, |card| self.show_move(at, card))
    }

    fn show_move(&self, at: &Position, card: Card) -> String {
        show_card(card, at.naming)
    }

    fn mover(&self, at: &Position) -> &'static str {
        PLAYERS[at.mover]
    }

    fn draw(&self, at: &Position) -> String {
        hands::draw(
            at,
            |hand| show_hand(hand, at.naming, " "),
            |card| self.show_move(at, card),
        )
    }

    fn picture(&self, at: &Position) -> Picture {
        picture::picture(self, at)
    }

    fn edit(&self, at: &Position, spots: &[&str]) -> Result<Option<Position>> {
        picture::edit(self, at, spots)
    }

    fn verdict(&self, at: &Position, value: Value) -> Verdict {
        let sign = i32::from(self.trick_gain());
        let to_come = sign * i32::from(value.margin);
        let so_far = i32::from(at.tricks[at.mover]) - i32::from(at.tricks[!at.mover]);
        let score = Some((at.tricks_left() as i32 + to_come) / 2);
        Verdict {
            outcome: Outcome::by_sign(sign * (so_far + to_come)),
            score,
            distance: value.plies,
        }
    }

    fn set_ups(&self) -> &dyn SetUps<Self> {
        self
    }

    fn insight(&self) -> &dyn Insight<Self> {
        self
    }
}

impl Insight<Bridge> for Bridge {
    fn terms(&self) -> Terms {
        picture::terms(1, self.misere)
    }

    fn points(&self, at: &Position) -> Option<[u32; 2]> {
        Some([at.mover, !at.mover].map(|player| at.tricks[player].into()))
    }

    fn facts(&self, at: &Position) -> Vec<(&'static str, serde_json::Value)> {
        vec![(
            "tricks_taken",
            serde_json::json!({"west": at.tricks[WEST], "east": at.tricks[EAST]}),
        )]
    }

    fn ply(&self, at: &Position) -> Option<u32> {
        Some(at.played.len() as u32)
    }
}

impl SetUps<Bridge> for Bridge {
    fn deal(&self, seed: u64) -> Option<Position> {
        Some(picture::deal(self, self.most_cards(), seed))
    }
}
