//! Bridge in several suits as text: `KJ.K.A AQ.A.K w` or `EWEW.EW.WE w`, and then cards such as `hK`.

use foregone_core::{
    kit::misere_suffix,
    rules::{Game, Insight, Notation, Paint, Picture, Result, SetUps, Value, Verdict, text},
};
use rand::{RngExt, rngs::ChaCha8Rng};

use super::{
    pbn,
    rules::{LANE, MAX_SUITS, Suits, deal, lane},
};
use crate::{
    notation::{PLAYERS, VOID, dealt, input, read_card, read_owners, show_card, show_hand},
    picture::{self, Pack},
    rules::{Card, EAST, Naming, Position, WEST},
};

const INITIALS: [char; MAX_SUITS] = ['s', 'h', 'd'];

/// The suits of a hand, or of a word of owners.
fn split(word: &str) -> Result<Vec<&str>> {
    let suits: Vec<_> = word
        .splitn(pbn::SUITS + 1, '.')
        .map(|suit| if suit == VOID { "" } else { suit })
        .collect();
    if suits.len() > pbn::SUITS {
        return input(format!(
            "{} has more than {} suits",
            text::quote(word),
            pbn::SUITS
        ));
    }
    Ok(suits)
}

/// Reads a deal and its leader. Returns it with the number of suits written, and the text after it.
fn read_deal(position: &str) -> Result<(Position, usize, &str)> {
    if let Some((hands, rest)) = pbn::read_seats(position)? {
        return read_hands(hands, rest);
    }
    let (first, after_first) = text::first_word(position);
    let is_owners = |word: &str| {
        word.bytes().all(|byte| b"EWew.-".contains(&byte)) && word.contains(['E', 'W', 'e', 'w'])
    };
    if is_owners(first) {
        let [suits] = pbn::without_clubs([split(first)?], after_first)?;
        let mut hands = [0; 2];
        for (suit, owners) in suits.iter().enumerate() {
            if owners.len() > LANE || owners.contains(VOID) {
                return input(format!(
                    "{} is not a suit: that is up to {LANE} owners, W or E",
                    text::quote(owners)
                ));
            }
            let cards = read_owners(owners)?;
            hands = [WEST, EAST].map(|player| hands[player] | cards[player] << (LANE * suit));
        }
        return dealt(hands, Naming::Owners, after_first).map(|(at, rest)| (at, suits.len(), rest));
    }
    let (second, rest) = text::first_word(after_first);
    if second.is_empty() || is_owners(second) {
        return input("a deal is two hands and the leader, as in KJ.K.A AQ.A.K w".into());
    }
    read_hands([first, second], rest)
}

/// The same, for West's hand and East's, which `rest` follows.
fn read_hands<'a>([west, east]: [&str; 2], rest: &'a str) -> Result<(Position, usize, &'a str)> {
    let written = [split(west)?, split(east)?];
    if written[WEST].len() != written[EAST].len() {
        let [west, east] = written.each_ref().map(Vec::len);
        return input(format!(
            "West's hand is in {west} suits and East's in {east}; a void is empty, as in AK."
        ));
    }
    let written = pbn::without_clubs(written, rest)?;
    let mut hands = [0; 2];
    for (player, suits) in written.iter().enumerate() {
        for (suit, faces) in suits.iter().enumerate() {
            for face in faces.replace("10", "T").chars() {
                let bit = 1
                    << (LANE * suit + usize::from(read_card(&face.to_string(), Naming::Faces)?.0));
                if (hands[WEST] | hands[EAST]) & bit != 0 {
                    return input(format!("the card {}{face} is dealt twice", INITIALS[suit]));
                }
                hands[player] |= bit;
            }
        }
    }
    dealt(hands, Naming::Faces, rest).map(|(at, rest)| (at, written[WEST].len(), rest))
}

/// Whether a deal is written suit by suit.
pub fn is_in_suits(position: &str) -> bool {
    text::first_word(position).0.contains(['.', ':', '['])
}

/// Reads such a deal as one of One-Suit Bridge. `None`: it has cards in several suits.
pub fn read_one_suit(position: &str) -> Result<Option<(Position, &str)>> {
    let (at, _, rest) = read_deal(position)?;
    let cards = at.dealt[WEST] | at.dealt[EAST];
    let only = (0..MAX_SUITS).find(|&suit| lane(cards, suit).count_ones() == cards.count_ones());
    let hands = only.map(|suit| at.dealt.map(|hand| lane(hand, suit).into()));
    Ok(hands.map(|hands| (Position::new(hands, at.first_leader, at.naming), rest)))
}

/// The cards a hand and the suits of a deal that is written in several.
pub fn size_shown(position: &str) -> Result<Option<(usize, usize)>> {
    let size = |(at, suits, _): (Position, _, _)| (at.dealt_cards().max(1), suits);
    is_in_suits(position)
        .then(|| read_deal(position).map(size))
        .transpose()
}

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

    fn dealt(&self, west: &[bool], random: &mut ChaCha8Rng) -> Position {
        let mut holdings = vec![(0, 0); self.suits];
        for &card in west {
            let (length, leaders) = &mut holdings[random.random_range(0..self.suits)];
            (*length, *leaders) = (*length + 1, *leaders << 1 | u64::from(card));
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
        let (at, _, rest) = read_deal(position)?;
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
            (0..length)
                .rev()
                .map(|rank| {
                    if lane(at.dealt[WEST], suit) >> rank & 1 == 1 {
                        'W'
                    } else {
                        'E'
                    }
                })
                .collect()
        };
        let deal = if at.naming == Naming::Owners {
            self.each_suit(".", owners)
        } else {
            at.dealt.map(faces).join(" ")
        };
        let played: String = at
            .played
            .iter()
            .map(|&card| format!(" {}", self.show_move(at, card)))
            .collect();
        format!("{deal} {}{played}", &PLAYERS[at.first_leader][..1])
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
        let hand = |(player, name): (usize, &str)| {
            let suit = |suit| {
                format!(
                    "{}: {}",
                    INITIALS[suit],
                    show_hand(lane(at.hands[player], suit).into(), at.naming, " ")
                )
            };
            format!(
                "{name}  {}   (tricks: {})",
                self.each_suit("   ", suit),
                at.tricks[player]
            )
        };
        let led = at
            .led()
            .map(|card| format!("Led   {}", self.show_move(at, card)));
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
