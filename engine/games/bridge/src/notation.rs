//! Bridge in text: `EWEW w`, `KJ AQ w` or `3,1 4,2 w`, and then the cards played.

use foregone_core::{
    kit::subsets::members,
    rules::{
        Error, Insight, Notation, Outcome, Paint, Picture, Result, SetUps, Value, Verdict, text,
    },
};
use rand::rngs::ChaCha8Rng;

use super::{
    picture::{self, Pack},
    rules::{Bridge, Card, EAST, MAX_CARDS, Naming, Position, WEST},
    suits,
};

pub(super) const PLAYERS: [&str; 2] = ["west", "east"];
/// The cards numbered from 2.
const FACES: &str = "23456789TJQKA";
/// How an empty hand is written.
pub(super) const VOID: &str = "-";

pub(super) fn input<T>(message: String) -> Result<T> {
    Err(Error::Input(message))
}

pub(super) fn read_card(word: &str, naming: Naming) -> Result<Card> {
    let face = || {
        FACES
            .find(&word.to_ascii_uppercase())
            .filter(|_| word.len() == 1)
            .map(|place| place + 2)
    };
    let (number, advice) = match naming {
        Naming::Faces => (
            face().or((word == "10").then_some(10)),
            "cards are 2 to 9, T, J, Q, K and A, or numbers with commas".into(),
        ),
        _ => (
            word.parse().ok(),
            format!("cards are numbered from 1 to {}", 2 * MAX_CARDS),
        ),
    };
    match number.filter(|number| (1..=2 * MAX_CARDS).contains(number)) {
        Some(number) => Ok(Card(number as u8 - 1)),
        None => input(format!("{} is not a card: {advice}", text::quote(word))),
    }
}

pub(super) fn show_card(Card(card): Card, naming: Naming) -> String {
    match naming {
        Naming::Faces => FACES[usize::from(card) - 1..][..1].into(),
        _ => (card + 1).to_string(),
    }
}

pub(super) fn show_hand(hand: u128, naming: Naming, between: &str) -> String {
    let mut cards: Vec<_> = members(hand)
        .map(|card| show_card(Card(card as u8), naming))
        .collect();
    cards.reverse();
    if cards.is_empty() {
        VOID.into()
    } else {
        cards.join(between)
    }
}

pub(super) fn read_owners(owners: &str) -> Result<[u128; 2]> {
    if owners.len() > 2 * MAX_CARDS {
        return input(format!("a deal has at most {} cards", 2 * MAX_CARDS));
    }
    let hand = |initial: u8| {
        owners.bytes().fold(0, |hand, owner| {
            hand << 1 | u128::from(owner.eq_ignore_ascii_case(&initial))
        })
    };
    Ok([hand(b'w'), hand(b'e')])
}

fn read_hands(hands: [&str; 2]) -> Result<([u128; 2], Naming)> {
    let numeric = |hand: &&str| {
        hand.bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b',')
    };
    let naming = if hands.iter().any(|hand| hand.contains(',')) && hands.iter().all(numeric) {
        Naming::Numbers
    } else {
        Naming::Faces
    };
    let mut dealt = [0u128; 2];
    for (player, hand) in hands
        .into_iter()
        .enumerate()
        .filter(|&(_, hand)| hand != VOID)
    {
        let words: Vec<String> = match naming {
            Naming::Numbers => hand
                .split(',')
                .filter(|word| !word.is_empty())
                .map(String::from)
                .collect(),
            _ => hand
                .replace("10", "T")
                .chars()
                .filter(|&face| face != ',')
                .map(String::from)
                .collect(),
        };
        for word in words {
            let bit = 1 << read_card(&word, naming)?.0;
            if (dealt[WEST] | dealt[EAST]) & bit != 0 {
                return input(format!("the card {word} is dealt twice"));
            }
            dealt[player] |= bit;
        }
    }
    Ok((dealt, naming))
}

/// Reads a deal and its leader, and returns the text after them.
pub(super) fn read_deal(position: &str) -> Result<(Position, &str)> {
    let (first, after_first) = text::first_word(position);
    let ((hands, naming), rest) = if first.bytes().all(|byte| b"EWew".contains(&byte)) {
        ((read_owners(first)?, Naming::Owners), after_first)
    } else {
        // No card has a w or an e in its name, so the leader's ends the hands.
        let (hands, rest) = position.split_at(
            position
                .find(['w', 'W', 'e', 'E'])
                .unwrap_or(position.len()),
        );
        // A space may follow any comma. Between two words it still parts the hands, as lone numbers need.
        let mut words: Vec<String> = hands.split_whitespace().map(String::from).collect();
        if words.len() > 2 {
            words = words
                .join(" ")
                .replace(", ", ",")
                .split(' ')
                .map(String::from)
                .collect();
        }
        let [west, east] = &words[..] else {
            return input(
                "a deal is owners and the leader, as in EWEW w, or two hands and the leader, as in KJ AQ w".into(),
            );
        };
        (read_hands([west, east])?, rest)
    };
    dealt(hands, naming, rest)
}

/// The deal of these hands, with the leader that `rest` starts with, and the text after that.
pub(super) fn dealt(hands: [u128; 2], naming: Naming, rest: &str) -> Result<(Position, &str)> {
    let [west, east] = hands.map(u128::count_ones);
    if west != east {
        return input(format!(
            "the hands must be of one size, but West has {west} cards and East {east}"
        ));
    }
    let (leader, rest) = text::mover(rest, PLAYERS)?;
    Ok((Position::new(hands, leader, naming), rest))
}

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
    fn dealt(&self, west: &[bool], _: &mut ChaCha8Rng) -> Position {
        let hand = |owner: bool| {
            west.iter()
                .fold(0, |hand, &card| hand << 1 | u128::from(card == owner))
        };
        match FACES.len().checked_sub(west.len()) {
            Some(unused) => Position::new(
                [true, false].map(|owner| hand(owner) << (unused + 1)),
                WEST,
                Naming::Faces,
            ),
            None => Position::new([true, false].map(hand), WEST, Naming::Owners),
        }
    }
}

impl Notation for Bridge {
    fn name(&self) -> String {
        format!(
            "bridge:{}{}",
            self.cards,
            foregone_core::kit::misere_suffix(self.misere)
        )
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

    /// The whole deal and the cards played, because the tricks already taken count towards the outcome.
    fn show(&self, at: &Position) -> String {
        let cards = at.dealt_cards();
        let deal = match at.naming {
            Naming::Owners if cards > 0 => (0..2 * cards)
                .rev()
                .map(|card| {
                    if at.dealt[WEST] >> card & 1 == 1 {
                        'W'
                    } else {
                        'E'
                    }
                })
                .collect(),
            Naming::Numbers => at
                .dealt
                .map(|hand| show_hand(hand, at.naming, ",") + if cards == 1 { "," } else { "" })
                .join(" "),
            _ => at
                .dealt
                .map(|hand| show_hand(hand, at.naming, ""))
                .join(" "),
        };
        let played: String = at
            .played
            .iter()
            .map(|&card| format!(" {}", show_card(card, at.naming)))
            .collect();
        format!("{deal} {}{played}", &PLAYERS[at.first_leader][..1])
    }

    fn show_move(&self, at: &Position, card: Card) -> String {
        show_card(card, at.naming)
    }

    fn mover(&self, at: &Position) -> &'static str {
        PLAYERS[at.mover]
    }

    fn draw(&self, at: &Position) -> String {
        let hand = |(player, name): (usize, &str)| {
            format!(
                "{name}  {}   (tricks: {})",
                show_hand(at.hands[player], at.naming, " "),
                at.tricks[player]
            )
        };
        let led = at
            .led()
            .map(|card| format!("Led   {}", show_card(card, at.naming)));
        [(WEST, "West"), (EAST, "East")]
            .map(hand)
            .into_iter()
            .chain(led)
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn picture(&self, at: &Position) -> Picture {
        picture::picture(self, at)
    }

    fn edit(&self, at: &Position, spots: &[&str]) -> Result<Option<Position>> {
        picture::edit(self, at, spots)
    }

    fn verdict(&self, at: &Position, value: Value) -> Verdict {
        let sign = i32::from(self.trick_gain());
        let (to_come, so_far) = (
            sign * i32::from(value.margin),
            i32::from(at.tricks[at.mover]) - i32::from(at.tricks[1 - at.mover]),
        );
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
