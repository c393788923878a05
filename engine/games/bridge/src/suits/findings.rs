//! When is the lead an advantage, although both hands have the same length in each suit? Every deal
//! up to some size is searched.

use foregone_core::{
    entry::{Block, Example, Finding},
    job::Job,
    kit::subsets,
    methods::search::{AlphaBeta, Controls, Proofs, Prover},
    rules::{Error, Notation, Result, Side, text::grouped},
};
use rayon::prelude::*;
use serde_json::json;

use super::rules::{Holding, Suits, deal};
use crate::{
    rules::{EAST, Position, WEST},
    search::Runs,
};

/// The most cards a hand that are tried in three suits, and in two.
const THREE_SUITS: usize = 6;
const TWO_SUITS: usize = 9;
const TABLE_BYTES: u64 = 64 << 20;

/// The deals in which each hand has these lengths.
struct Shape {
    lengths: Vec<usize>,
    deals: usize,
    /// Those where West takes more tricks on lead than with East on lead.
    advantages: Vec<Position>,
}

/// Every deal in which each hand has these numbers of cards in the suits.
fn deals_of_lengths(lengths: &[usize]) -> Vec<Vec<Holding>> {
    let mut deals = vec![Vec::new()];
    for &length in lengths {
        let mut longer = Vec::new();
        for leaders in subsets::all(2 * length, length) {
            for earlier in &deals {
                let mut holdings = earlier.clone();
                holdings.push(Holding {
                    length: 2 * length,
                    leaders,
                });
                longer.push(holdings);
            }
        }
        deals = longer;
    }
    deals
}

/// The leader's margin in a deal, with this player on lead.
fn margin(proofs: &dyn Proofs<Suits>, deal: &Position, leader: Side) -> Result<i16> {
    let at = Position::new(deal.hands, leader, deal.naming);
    match proofs.prove(&at, &Controls::default())? {
        Some((value, _)) => Ok(value.margin),
        None => Err(Error::Failed("a search stopped unasked".into())),
    }
}

fn advantage_count(shapes: &[&Shape]) -> usize {
    shapes.iter().map(|shape| shape.advantages.len()).sum()
}

/// Says in how many of these shapes' deals the lead is an advantage.
fn share(shapes: &[&Shape]) -> String {
    let deals: usize = shapes.iter().map(|shape| shape.deals).sum();
    format!(
        "{} of the {} deals",
        grouped(advantage_count(shapes)),
        grouped(deals)
    )
}

impl Shape {
    fn to_json(&self) -> serde_json::Value {
        json!({"lengths": self.lengths, "deals": self.deals, "advantages": self.advantages.len()})
    }

    fn search(lengths: Vec<usize>, proofs: &dyn Proofs<Suits>, job: &Job) -> Result<Shape> {
        let deals = deals_of_lengths(&lengths);
        let advantage = |holdings: &Vec<Holding>| {
            job.check_stopped()?;
            let at = deal(holdings);
            let is_advantage = margin(proofs, &at, WEST)? > -margin(proofs, &at, EAST)?;
            Ok(is_advantage.then_some(at))
        };
        let advantages = job.parallel(|| {
            deals
                .par_iter()
                .map(advantage)
                .filter_map(Result::transpose)
                .collect::<Result<_>>()
        })?;
        Ok(Shape {
            lengths,
            deals: deals.len(),
            advantages,
        })
    }

    fn name(&self) -> String {
        self.lengths
            .iter()
            .map(usize::to_string)
            .collect::<Vec<_>>()
            .join("-")
    }

    fn cards(&self) -> usize {
        self.lengths.iter().sum()
    }
}

/// The ways to split `cards` among `suits` with none void, the longest first and at most `longest`.
fn splits(cards: usize, suits: usize, longest: usize) -> Vec<Vec<usize>> {
    if suits == 0 {
        return if cards == 0 {
            vec![Vec::new()]
        } else {
            Vec::new()
        };
    }
    let from = |first| {
        splits(cards - first, suits - 1, first)
            .into_iter()
            .map(move |rest| [vec![first], rest].concat())
    };
    (1..=longest.min(cards)).flat_map(from).collect()
}

/// Every shape of a game, smallest first.
fn shapes(game: &Suits, job: &Job) -> Result<Vec<Shape>> {
    let proofs = AlphaBeta(Runs).open(
        game,
        job.usable_memory().min(TABLE_BYTES) as usize,
        job.threads(),
    );
    let all = (1..=game.bridge.cards).flat_map(|cards| splits(cards, game.suits, cards));
    all.map(|lengths| Shape::search(lengths, &*proofs, job))
        .collect()
}

/// A finding about these shapes. It lists at most `shown` of the deals where the lead is an
/// advantage.
fn finding(
    id: &'static str,
    question: &str,
    answer: String,
    game: &Suits,
    shapes: &[&Shape],
    shown: usize,
) -> Finding {
    let deals: Vec<_> = shapes
        .iter()
        .flat_map(|shape| &shape.advantages)
        .take(shown)
        .map(|at| game.show(at))
        .collect();
    let row = |shape: &&Shape| {
        [
            shape.name(),
            grouped(shape.deals),
            grouped(shape.advantages.len()),
        ]
    };
    let data: Vec<_> = shapes.iter().map(|shape| shape.to_json()).collect();
    let mut blocks = vec![Block::rows(
        ["suit lengths", "deals", "lead is an advantage"],
        shapes.iter().map(row),
    )];
    if !deals.is_empty() {
        blocks.push(Block::rows(
            ["deal"],
            deals.iter().map(|deal| [deal.clone()]),
        ));
    }
    Finding {
        id,
        question: question.into(),
        answer,
        checked: "by search of every deal of these lengths, with each player on lead".into(),
        example: deals
            .first()
            .map(|deal| Example::searched(game.name(), deal.clone())),
        data: json!({"shapes": data, "deals": deals}),
        blocks,
    }
}

/// The findings about several suits.
pub fn findings(job: &Job) -> Result<Vec<Finding>> {
    let three = Suits::new(THREE_SUITS, 3, false)?;
    let two = Suits::new(TWO_SUITS, 2, false)?;
    let in_three = shapes(&three, job)?;
    let in_two = shapes(&two, job)?;

    let least = in_three
        .iter()
        .chain(&in_two)
        .filter(|shape| !shape.advantages.is_empty())
        .map(Shape::cards)
        .min();
    let small: Vec<_> = in_three
        .iter()
        .filter(|shape| least.is_none_or(|least| shape.cards() <= least))
        .collect();
    let smallest = least.map_or(
        format!("No, with up to {THREE_SUITS} cards a hand."),
        |least| {
            format!(
                "Yes, from {least} cards a hand: in three suits, {} of up to that size.",
                share(&small)
            )
        },
    );
    let question =
        "Can the lead be an advantage when both hands have the same length in each suit?";
    let first = finding(
        "suits_smallest_advantage",
        question,
        smallest,
        &three,
        &small,
        usize::MAX,
    );

    let uneven: Vec<_> = in_three
        .iter()
        .filter(|shape| shape.lengths == [3, 2, 1])
        .collect();
    let question = "How often is it one with three, two and one cards in the suits?";
    let answer = format!("In {}.", share(&uneven));
    let second = finding(
        "suits_three_two_one",
        question,
        answer,
        &three,
        &uneven,
        usize::MAX,
    );

    let all: Vec<_> = in_two.iter().collect();
    let verdict = if advantage_count(&all) == 0 {
        "No"
    } else {
        "Yes"
    };
    let answer = format!(
        "{verdict}: {} of up to {TWO_SUITS} cards a hand.",
        share(&all)
    );
    let question = "Do two suits of equal lengths allow it?";
    Ok(vec![
        first,
        second,
        finding("two_suits_advantage", question, answer, &two, &all, 12),
    ])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_known_deals_are_found() {
        let game = Suits::new(6, 3, false).unwrap();
        let shapes = shapes(&game, &Job::new(Some(2)).unwrap()).unwrap();
        let first = shapes
            .iter()
            .find(|shape| !shape.advantages.is_empty())
            .unwrap();
        assert!(
            first
                .advantages
                .iter()
                .any(|at| game.show(at) == "KJ.K.A AQ.A.K w")
        );
        let uneven = shapes
            .iter()
            .find(|shape| shape.lengths == [3, 2, 1])
            .unwrap();
        assert_eq!((uneven.advantages.len(), uneven.deals), (12, 240));
    }
}
