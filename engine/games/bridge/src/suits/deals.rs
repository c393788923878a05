//! Reads deals that are written suit by suit: `KJ.K.A AQ.A.K w` or `EWEW.EW.WE w`.

use foregone_core::rules::{Result, Side, text};

use super::{
    pbn,
    rules::{LANE, MAX_SUITS, lane},
};
use crate::{
    hands::{PLAYERS, VOID, dealt, input, read_card, read_owners},
    rules::{EAST, Naming, Position, WEST},
};

/// The letter of each suit in a card's name.
pub const INITIALS: [char; MAX_SUITS] = ['s', 'h', 'd'];

/// A deal that was read from the start of some text.
pub struct WrittenDeal<'a> {
    pub at: Position,
    /// The number of suits that were written, voids included.
    pub suits: usize,
    /// The text after the leader.
    pub rest: &'a str,
}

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

/// Reads a deal and its leader.
pub fn read_deal(position: &str) -> Result<WrittenDeal<'_>> {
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
            for player in Side::BOTH {
                hands[player] |= cards[player] << (LANE * suit);
            }
        }
        let (at, rest) = dealt(hands, Naming::Owners, after_first)?;
        return Ok(WrittenDeal {
            at,
            suits: suits.len(),
            rest,
        });
    }
    let (second, rest) = text::first_word(after_first);
    if second.is_empty() || is_owners(second) {
        return input("a deal is two hands and the leader, as in KJ.K.A AQ.A.K w".into());
    }
    read_hands([first, second], rest)
}

/// The same, for West's hand and East's, which `rest` follows.
fn read_hands<'a>([west, east]: [&str; 2], rest: &'a str) -> Result<WrittenDeal<'a>> {
    let written = [split(west)?, split(east)?];
    if written[WEST].len() != written[EAST].len() {
        let [west, east] = written.each_ref().map(Vec::len);
        return input(format!(
            "West's hand is in {west} suits and East's in {east}; a void is empty, as in AK."
        ));
    }
    let written = pbn::without_clubs(written, rest)?;
    let mut hands = [0; 2];
    for player in Side::BOTH {
        for (suit, faces) in written[player].iter().enumerate() {
            for face in faces.replace("10", "T").chars() {
                let card = read_card(&face.to_string(), Naming::Faces)?;
                let bit = 1 << (LANE * suit + usize::from(card.0));
                if (hands[WEST] | hands[EAST]) & bit != 0 {
                    return input(format!("the card {}{face} is dealt twice", INITIALS[suit]));
                }
                hands[player] |= bit;
            }
        }
    }
    let (at, rest) = dealt(hands, Naming::Faces, rest)?;
    Ok(WrittenDeal {
        at,
        suits: written[WEST].len(),
        rest,
    })
}

/// Whether a deal is written suit by suit.
pub fn is_in_suits(position: &str) -> bool {
    let (first, _) = text::first_word(position);
    let is_name = PLAYERS
        .iter()
        .any(|name| name.eq_ignore_ascii_case(first.trim_end_matches(':')));
    first.contains(['.', ':', '[']) && (!is_name || position.contains('.'))
}

/// Reads such a deal as one of One-Suit Bridge. `None`: it has cards in several suits.
pub fn read_one_suit(position: &str) -> Result<Option<(Position, &str)>> {
    let WrittenDeal { at, rest, .. } = read_deal(position)?;
    let cards = at.dealt[WEST] | at.dealt[EAST];
    let only = (0..MAX_SUITS).find(|&suit| lane(cards, suit).count_ones() == cards.count_ones());
    let hands = only.map(|suit| at.dealt.map(|hand| lane(hand, suit).into()));
    Ok(hands.map(|hands| (Position::new(hands, at.first_leader, at.naming), rest)))
}
