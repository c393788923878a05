//! Bridge on a screen: West's cards above, East's below and the trick between them. It serves any
//! number of suits.

use std::cmp::Reverse;

use foregone_core::{
    kit::subsets::members,
    rules::{Notation, Paint, Picture, Result, Shape, Side, Terms, text},
};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};

use super::{
    hands::{FACES, PLAYERS, TITLES, input},
    rules::{Card, EAST, Naming, Position, WEST},
};

const ROW_CARDS: usize = 7;
/// A card's width and height, and the same with the gap to the next.
const CARD: [f32; 2] = [0.88, 1.2];
const PITCH: [f32; 2] = [1.0, 1.32];
const LEAD: &str = "Change the leader";
const AGAIN: &str = "Deal again";
const MORE: &str = "Deal one card more";
const FEWER: &str = "Deal one card fewer";
/// The explorer presses a tool of this name by itself.
const USUAL_NAMES: &str = "Use the usual names";

/// A game that is played with these cards.
pub(super) trait Pack: Notation<Position = Position, Move = Card> {
    /// The most cards in a hand.
    fn most_cards(&self) -> usize;

    fn suit_of(&self, card: Card) -> usize;

    /// What is printed on a card, and in which ink.
    fn face(&self, at: &Position, card: Card) -> (String, Paint);

    /// A deal in which West leads and the cards have these owners. Each player owns half.
    fn dealt(&self, owners: &[Side], random: &mut ChaCha8Rng) -> Position;
}

/// The rules of the game in up to so many suits.
pub(super) fn terms(suits: usize, misere: bool) -> Terms {
    let play = if suits == 1 {
        "one suit, face up. One leads a card and the other follows. The higher card".into()
    } else {
        format!(
            "up to {suits} suits, face up. One leads a card, and the other must follow suit if they \
             can. There are no trumps. The highest card of the suit led"
        )
    };
    let goal = if misere { "fewer" } else { "more" };
    let mut terms = Terms::with_rules(format!(
        "West, at the top, and East, at the bottom, hold cards of {play} takes the trick, and its \
         owner leads to the next. The player who takes {goal} tricks wins."
    ));
    terms.score_unit = Some(["trick", "tricks"]);
    terms
}

pub(super) fn deal(game: &impl Pack, cards: usize, seed: u64) -> Position {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut owners = Side::BOTH.repeat(cards);
    owners.shuffle(&mut random);
    game.dealt(&owners, &mut random)
}

/// Suit by suit, from the highest card down.
fn cards(game: &impl Pack, hand: u128) -> Vec<Card> {
    let mut cards: Vec<_> = members(hand).map(|card| Card(card as u8)).collect();
    cards.sort_by_key(|&card| (game.suit_of(card), Reverse(card.0)));
    cards
}

/// The same position with its cards named by faces from the ace down, if it was written as owners
/// and no suit has more cards than there are faces.
fn with_faces(game: &impl Pack, at: &Position) -> Option<Position> {
    if at.naming != Naming::Owners {
        return None;
    }
    let pack = cards(game, at.dealt[WEST] | at.dealt[EAST]);
    let renamed = |card: Card| {
        let is_same_suit = |other: &&Card| game.suit_of(**other) == game.suit_of(card);
        let length = pack.iter().filter(is_same_suit).count();
        let unused = FACES.len().checked_sub(length)?;
        // Owners start at a suit's bit 0, and faces at its bit 1.
        Some(Card(card.0 + unused as u8 + 1))
    };
    let mut hands = [0; 2];
    for player in Side::BOTH {
        for card in cards(game, at.dealt[player]) {
            hands[player] |= 1 << renamed(card)?.0;
        }
    }
    let mut faced = Position::new(hands, at.first_leader, Naming::Faces);
    for &card in &at.played {
        faced = game.play(&faced, renamed(card)?).next;
    }
    Some(faced)
}

pub(super) fn picture(game: &impl Pack, at: &Position) -> Picture {
    let mut picture = Picture::default();
    let size = at.dealt_cards().max(1);
    let rows = size.div_ceil(if size <= 3 * ROW_CARDS {
        ROW_CARDS
    } else {
        2 * ROW_CARDS
    });
    let columns = size.div_ceil(rows);
    let shown = |card: Card, centre| {
        let (face, paint) = game.face(at, card);
        Shape::rectangle(centre, CARD[0], CARD[1], paint).labelled(face)
    };
    for player in Side::BOTH {
        let name = TITLES[player];
        let direction = if player == WEST { -1.0 } else { 1.0 };
        let middle = direction * (1.0 + rows as f32 * PITCH[1] / 2.0);
        // A card keeps its place for the whole deal, so the hand does not shift under the pointer.
        for (place, card) in cards(game, at.dealt[player]).into_iter().enumerate() {
            let offset = |index: usize, count: usize| index as f32 - (count - 1) as f32 / 2.0;
            let centre = [
                offset(place % columns, columns) * PITCH[0],
                middle + offset(place / columns, rows) * PITCH[1],
            ];
            if at.hands[player] >> card.0 & 1 == 1 {
                let description = format!("{}'s card", PLAYERS[player]);
                picture.add(shown(card, centre).spot(game.show_move(at, card), description));
            } else {
                picture.add(Shape::rectangle(centre, CARD[0], CARD[1], Paint::Vacant));
            }
        }
        let tricks = at.tricks[player];
        let caption = format!(
            "{name}: {tricks} trick{}",
            if tricks == 1 { "" } else { "s" }
        );
        picture.add(Shape::text(
            [0.0, direction * (1.3 + rows as f32 * PITCH[1])],
            caption,
        ));
    }
    picture.add(Shape::rectangle(
        [0.0, 0.0],
        (columns as f32 * PITCH[0]).max(7.0),
        1.6,
        Paint::Light,
    ));
    // The last trick stays on the left while the next card is led on the right.
    let finished = at.played.len() - usize::from(at.led().is_some());
    let last_trick = &at.played[finished.saturating_sub(2)..finished];
    for (place, &card) in last_trick.iter().enumerate() {
        picture.add(shown(card, [place as f32 * PITCH[0] - 1.0, 0.0]));
    }
    if !last_trick.is_empty() {
        picture.add(Shape::text([-2.45, 0.0], "last trick"));
    }
    if at.led().is_some() {
        picture.add(Shape::text([1.75, 0.0], "led"));
        picture.add(shown(at.played[finished], [2.7, 0.0]));
    }
    for card in game.legal_moves(at) {
        picture.gesture(game.show_move(at, card), [game.show_move(at, card)]);
    }
    picture.editing = "Click a card of each hand to exchange them.".into();
    picture.tools = vec![LEAD, AGAIN, MORE, FEWER];
    if with_faces(game, at).is_some() {
        picture.tools.push(USUAL_NAMES);
    }
    picture
}

/// An edit that changes the deal takes back any cards that were played from it.
pub(super) fn edit(game: &impl Pack, at: &Position, spots: &[&str]) -> Result<Option<Position>> {
    let redeal = |cards: usize| {
        if !(1..=game.most_cards()).contains(&cards) {
            return input(format!(
                "a hand of {} has from 1 to {} cards",
                game.name(),
                game.most_cards()
            ));
        }
        let seed = ChaCha8Rng::from_seed(bytemuck::cast(at.dealt)).random();
        Ok(Some(deal(game, cards, seed)))
    };
    let held = |spot: &str| {
        let found = cards(game, at.dealt[WEST] | at.dealt[EAST])
            .into_iter()
            .find(|&card| game.show_move(at, card) == spot);
        match found {
            Some(card) => Ok(1 << card.0),
            None => input(format!("{} is not a card of the deal", text::quote(spot))),
        }
    };
    match *spots {
        [.., LEAD] => Ok(Some(Position::new(at.dealt, !at.first_leader, at.naming))),
        [.., USUAL_NAMES] => Ok(with_faces(game, at).or_else(|| Some(at.clone()))),
        [.., AGAIN] => redeal(at.dealt_cards()),
        [.., MORE] => redeal(at.dealt_cards() + 1),
        [.., FEWER] => redeal(at.dealt_cards().saturating_sub(1)),
        // A second click on a card puts it down again.
        [first, second] if first == second => Ok(Some(at.clone())),
        [first, second] => {
            let both: u128 = held(first)? | held(second)?;
            if at.dealt.iter().any(|hand| hand & both == 0) {
                return input("both cards are in one hand; click a card of each".into());
            }
            Ok(Some(Position::new(
                at.dealt.map(|hand| hand ^ both),
                at.first_leader,
                at.naming,
            )))
        }
        _ => Ok(None),
    }
}
