//! Cards, hands and deals of one suit in text: `EWEW w`, `KJ AQ w` or `3,1 4,2 w`.

use foregone_core::{
    kit::subsets::members,
    rules::{Error, Result, Side, text},
};

use super::rules::{Card, EAST, MAX_CARDS, Naming, Position, WEST};

pub const PLAYERS: [&str; 2] = ["west", "east"];
/// The players as a picture names them.
pub const TITLES: [&str; 2] = ["West", "East"];
/// The faces of the cards, from the one with number 2.
pub const FACES: &str = "23456789TJQKA";
/// How an empty hand is written.
pub const VOID: &str = "-";

pub fn input<T>(message: String) -> Result<T> {
    Err(Error::Input(message))
}

pub fn read_card(word: &str, naming: Naming) -> Result<Card> {
    let face = || {
        FACES
            .find(&word.to_ascii_uppercase())
            .filter(|_| word.len() == 1)
            .map(|place| place + 2)
    };
    let number = match naming {
        Naming::Faces if word == "10" => Some(10),
        Naming::Faces => face(),
        _ => word.parse().ok(),
    };
    match number.filter(|number| (1..=2 * MAX_CARDS).contains(number)) {
        Some(number) => Ok(Card(number as u8 - 1)),
        None => {
            let help = match naming {
                Naming::Faces => {
                    "cards are 2 to 9, T, J, Q, K and A, or numbers with commas".into()
                }
                _ => format!("cards are numbered from 1 to {}", 2 * MAX_CARDS),
            };
            input(format!("{} is not a card: {help}", text::quote(word)))
        }
    }
}

pub fn show_card(Card(card): Card, naming: Naming) -> String {
    match naming {
        Naming::Faces => FACES[usize::from(card) - 1..][..1].into(),
        _ => (card + 1).to_string(),
    }
}

pub fn show_hand(hand: u128, naming: Naming, between: &str) -> String {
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

/// Writes the owner of each of so many cards, from the highest down.
pub fn show_owners(west: u128, cards: usize) -> String {
    (0..cards)
        .rev()
        .map(|card| if west >> card & 1 == 1 { 'W' } else { 'E' })
        .collect()
}

/// Adds the leader and the cards played to the text of a deal.
pub fn show_with_play(deal: String, at: &Position, show_card: impl Fn(Card) -> String) -> String {
    let mut words = vec![deal, PLAYERS[at.first_leader][..1].into()];
    words.extend(at.played.iter().map(|&card| show_card(card)));
    words.join(" ")
}

/// Draws a position for a terminal: a line for each hand, and one for any card that has been led.
pub fn draw(
    at: &Position,
    show_hand: impl Fn(u128) -> String,
    show_card: impl Fn(Card) -> String,
) -> String {
    let mut lines = Vec::new();
    for seat in Side::BOTH {
        let hand = show_hand(at.hands[seat]);
        lines.push(format!(
            "{}  {hand}   (tricks: {})",
            TITLES[seat], at.tricks[seat]
        ));
    }
    if let Some(card) = at.led() {
        lines.push(format!("Led   {}", show_card(card)));
    }
    lines.join("\n")
}

/// The hands in which the cards have these owners, from the highest card down.
pub fn of_owners(owners: impl Iterator<Item = Side>) -> [u128; 2] {
    let mut hands = [0; 2];
    for owner in owners {
        hands = hands.map(|hand| hand << 1);
        hands[owner] |= 1;
    }
    hands
}

/// Reads a word that has only the letters W and E, in either case.
pub fn read_owners(owners: &str) -> Result<[u128; 2]> {
    if owners.len() > 2 * MAX_CARDS {
        return input(format!("a deal has at most {} cards", 2 * MAX_CARDS));
    }
    let owner = |letter: u8| {
        if letter.eq_ignore_ascii_case(&b'w') {
            WEST
        } else {
            EAST
        }
    };
    Ok(of_owners(owners.bytes().map(owner)))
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
    for player in Side::BOTH {
        let hand = hands[player];
        if hand == VOID {
            continue;
        }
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

/// The player whose name is the first word of `text`, and the rest.
fn named_player(text: &str) -> Option<(Side, &str)> {
    let text = text.trim_start_matches(text::is_separator);
    let (name, rest) = text.split_at_checked(PLAYERS[WEST].len())?;
    let player = Side::BOTH
        .into_iter()
        .find(|&player| name.eq_ignore_ascii_case(PLAYERS[player]))?;
    let is_whole_word = !rest.starts_with(char::is_alphanumeric);
    is_whole_word.then(|| (player, rest.trim_start_matches(':')))
}

/// Reads a deal in which each hand follows its owner's name, as in `West K J, East A Q`. West leads,
/// unless a leader follows. `None` means that the text does not start with a name.
fn read_named_hands(position: &str) -> Result<Option<(Position, &str)>> {
    let mut hands = [const { Vec::new() }; 2];
    let mut rest = position;
    for hands_read in 0..2 {
        let Some((player, cards)) = named_player(rest) else {
            if hands_read == 0 {
                return Ok(None);
            }
            return input("give both hands, as in West K J, East A Q".into());
        };
        // No card has a w or an e in its name, so a hand ends where the next name starts.
        let end = cards.find(['w', 'W', 'e', 'E']).unwrap_or(cards.len());
        let words = cards[..end].split(text::is_separator);
        hands[player].extend(words.filter(|word| !word.is_empty()));
        rest = &cards[end..];
    }
    // Cards are faces, unless one is a number that no face has. Run
    // together, as in 97, faces would look like such a number, but then each hand is one word.
    let is_number = |word: &&str| matches!(word.parse(), Ok(1 | 11u32..));
    let is_spaced = hands.iter().all(|hand| hand.len() > 1);
    let has_numbers = is_spaced && hands.iter().flatten().any(is_number);
    let between = if has_numbers { "," } else { "" };
    let [west, east] = hands.map(|hand| hand.join(between) + between);
    let (hands, naming) = read_hands([&west, &east])?;
    if rest.is_empty() {
        return dealt(hands, naming, PLAYERS[WEST]).map(Some);
    }
    let (at, rest) = dealt(hands, naming, rest)?;
    let is_remark =
        ["leads", "to lead", "on lead"].contains(&text::trim(rest).to_lowercase().as_str());
    Ok(Some((at, if is_remark { "" } else { rest })))
}

/// Reads a deal and its leader, and returns the text after them.
pub fn read_deal(position: &str) -> Result<(Position, &str)> {
    if let Some(deal) = read_named_hands(position)? {
        return Ok(deal);
    }
    let (first, after_first) = text::first_word(position);
    if first.bytes().all(|byte| b"EWew".contains(&byte)) {
        return dealt(read_owners(first)?, Naming::Owners, after_first);
    }
    // No card has a w or an e in its name, so the hands end where the leader's name starts.
    let end = position
        .find(['w', 'W', 'e', 'E'])
        .unwrap_or(position.len());
    let (hands, rest) = position.split_at(end);
    // A space may follow any comma. If there are only two words, it still separates the hands, as
    // in `2, 1,`.
    let mut words: Vec<String> = hands.split_whitespace().map(String::from).collect();
    if words.len() > 2 {
        let joined = words.join(" ").replace(", ", ",");
        words = joined.split(' ').map(String::from).collect();
    }
    let [west, east] = &words[..] else {
        return input(
            "a deal is owners and the leader, as in EWEW w, or two hands and the leader, as in KJ \
             AQ w"
                .into(),
        );
    };
    let (hands, naming) = read_hands([west, east])?;
    dealt(hands, naming, rest)
}

/// The deal of these hands, with the leader that `rest` starts with, and the text after that.
pub fn dealt(hands: [u128; 2], naming: Naming, rest: &str) -> Result<(Position, &str)> {
    let [west, east] = hands.map(u128::count_ones);
    if west != east {
        return input(format!(
            "the hands must be of one size, but West has {west} cards and East {east}"
        ));
    }
    let (leader, rest) = text::mover(rest, PLAYERS)?;
    Ok((Position::new(hands, Side::BOTH[leader], naming), rest))
}
