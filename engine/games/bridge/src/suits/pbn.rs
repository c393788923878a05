//! What Portable Bridge Notation adds to a deal: a fourth suit, and seats, as in `W:KJ.K.A. -
//! AQ.A.K. -`.

use foregone_core::rules::{Result, text};

use super::rules::MAX_SUITS;
use crate::hands::input;

/// A hand is spades, hearts, diamonds and clubs.
pub const SUITS: usize = 4;
/// The seats, clockwise.
const SEATS: [&str; 4] = ["w", "n", "e", "s"];

/// Reads a deal that starts with a seat, bare or in a `Deal` tag. Returns West's hand and East's,
/// and the rest.
pub fn read_seats(position: &str) -> Result<Option<([&str; 2], &str)>> {
    let (deal, after_tag) = match position.split('"').collect::<Vec<_>>()[..] {
        [tag, deal, rest] if tag.trim().eq_ignore_ascii_case("[Deal") => {
            (deal, rest.trim_start().strip_prefix(']'))
        }
        _ if position.starts_with('[') => {
            return input(
                "of a PBN file, give only one Deal tag, and then the leader, w or e".into(),
            );
        }
        _ => (position, None),
    };
    let Some((seat, mut rest)) = deal.split_once(':') else {
        return Ok(None);
    };
    let is_named = |name: &&str| seat.trim().eq_ignore_ascii_case(name);
    let Some(first_seat) = SEATS.iter().position(is_named) else {
        return Ok(None);
    };

    let mut listed = Vec::new();
    while listed.len() < SEATS.len() {
        let (hand, after) = text::first_word(rest);
        if hand != "-" && !hand.contains('.') {
            break;
        }
        listed.push(hand);
        rest = after;
    }
    // Two hands alone are those of the two players, who face each other.
    let step = if listed.len() == 2 { 2 } else { 1 };
    let mut hands = ["-"; 4];
    for (place, hand) in listed.into_iter().enumerate() {
        hands[(first_seat + step * place) % SEATS.len()] = hand;
    }
    let [west, north, east, south] = hands;
    if [north, south]
        .iter()
        .any(|hand| hand.contains(|c| c != '.' && c != '-'))
    {
        return input("only West and East play, but the deal gives cards to North or South".into());
    }
    if after_tag.is_some() && !rest.trim().is_empty() {
        return input(format!(
            "{} is not a hand, such as KJ.K.A.",
            text::quote(rest.trim())
        ));
    }
    Ok(Some(([west, east], after_tag.unwrap_or(rest))))
}

/// The same hands in at most three suits: any clubs take the place of a suit that nobody holds.
///
/// `rest` has the leader and any cards played. Moving the clubs would change the names of those
/// cards, so that case is an error.
pub fn without_clubs<'a, const N: usize>(
    mut hands: [Vec<&'a str>; N],
    rest: &str,
) -> Result<[Vec<&'a str>; N]> {
    if hands[0].len() <= MAX_SUITS {
        return Ok(hands);
    }
    let Some(void) = (0..SUITS).rfind(|&suit| hands.iter().all(|hand| hand[suit].is_empty()))
    else {
        return input(format!(
            "the deal has cards in more than {MAX_SUITS} suits, which is the most"
        ));
    };
    for hand in &mut hands {
        hand.swap_remove(void);
    }
    if void < MAX_SUITS && text::moves(rest).nth(1).is_some() {
        let deal = hands.each_ref().map(|hand| hand.join(".")).join(" ");
        return input(format!(
            "cards are played as s, h or d, so write the clubs in the void suit's place: {deal}"
        ));
    }
    Ok(hands)
}
