//! The losing pairs of Wythoff's game, beside the golden ratio and the Fibonacci numbers.

use foregone_core::{
    entry::{Block, Example, Finding, Folder, Options, Report, Request},
    job::Job,
    rules::{Form, Notation, Outcome, Paint, Picture, Result, Shape, text::grouped},
};
use serde_json::json;

use super::disagreement;
use crate::{
    picture::centre,
    rules::{Heaps, Position},
    theory::golden,
};

/// The pairs in a table for people. The data has them all.
const SHOWN: usize = 13;
const DRAWN_SIDE: u64 = 27;

pub fn report(request: &Request, folder: &Folder, job: &Job) -> Result<Report> {
    let game = super::game(request, "1000", 5)?;
    let oracle = folder.oracle(&game.tabulated(), &Options::default(), job)?;
    let largest = game.largest.unwrap_or(0);
    let mut pairs = Vec::new();
    let mut at = Position::new([0, 0]);
    for y in 0..=largest {
        job.check_stopped()?;
        job.progress()
            .advance("reading the table", (y as f64 / largest as f64).powi(2));
        for x in 0..=y {
            at.heaps.copy_from_slice(&[x, y]);
            if oracle.value(&at)?.outcome() == Outcome::Loss {
                pairs.push([x, y]);
            }
        }
    }
    let checked = format!(
        "on every pair of heaps up to {}, in a table built from the rules alone",
        grouped(largest)
    );
    let findings = Findings {
        game: &game,
        largest,
        pairs,
        checked,
    };
    Ok(Report::new(
        &game.title,
        vec![
            findings.losing_pairs(),
            findings.golden_ratio()?,
            findings.fibonacci()?,
        ],
    ))
}

struct Findings<'a> {
    game: &'a Heaps,
    largest: u64,
    /// The losing pairs, smaller heap first, in rising order.
    pairs: Vec<[u64; 2]>,
    checked: String,
}

/// The number as a sum of Fibonacci numbers of which no two are neighbours: a digit for each, from
/// the largest.
fn zeckendorf(mut number: u64, fibonacci: &[u64]) -> String {
    let mut digits = String::new();
    for &term in fibonacci.iter().rev() {
        if term <= number {
            number -= term;
            digits.push('1');
        } else if !digits.is_empty() {
            digits.push('0');
        }
    }
    digits
}

impl Findings<'_> {
    fn example(&self, pair: Option<&[u64; 2]>) -> Option<Example> {
        pair.map(|&pair| Example::new(self.game.name(), self.game.show(&Position::new(pair))))
    }

    fn figure(&self) -> Picture {
        let side = DRAWN_SIDE.min(self.largest + 1);
        let is_lost = |[x, y]: [u64; 2]| self.pairs.contains(&[x.min(y), x.max(y)]);
        let mut figure = self.game.board(
            side,
            |square| if is_lost(square) { "loses" } else { "wins" },
        );
        let edge = side as f32 - 0.5;
        let ratio = (1.0 + 5f32.sqrt()) / 2.0;
        for end in [[edge, -edge / ratio], [edge / ratio, -edge]] {
            figure.add(Shape::new(Form::Line(centre([0, 0]), end), Paint::Ink));
        }
        for &[x, y] in self.pairs.iter().filter(|pair| pair[1] < side) {
            figure.add(Shape::disc(centre([x, y]), 0.36, Paint::Marked));
            if x != y {
                figure.add(Shape::disc(centre([y, x]), 0.36, Paint::Marked));
            }
        }
        figure.caption = "The queen's losing squares".into();
        figure.text = self
            .game
            .board_text(side, |square| if is_lost(square) { "#" } else { "." });
        figure
    }

    fn losing_pairs(&self) -> Finding {
        let shown = &self.pairs[..SHOWN.min(self.pairs.len())];
        let listed: Vec<_> = shown.iter().map(|[x, y]| format!("({x}, {y})")).collect();
        Finding {
            id: "losing_pairs",
            question: "Which pairs of heaps lose for the player to move?".into(),
            answer: format!(
                "{}, and so on, in either order: {} pairs up to {}. Each starts with the least \
                 number not yet used, and its heaps differ by one more than the last pair's.",
                listed.join(", "),
                grouped(self.pairs.len()),
                grouped(self.largest)
            ),
            checked: self.checked.clone(),
            example: self.example(shown.last()),
            data: json!({"largest_heap": self.largest, "pairs": self.pairs}),
            blocks: vec![Block::Figure(self.figure())],
        }
    }

    fn golden_ratio(&self) -> Result<Finding> {
        let formula = (0..)
            .map(|k| [golden(k), golden(k) + k])
            .take_while(|pair| pair[1] <= self.largest);
        if !formula.eq(self.pairs.iter().copied()) {
            return Err(disagreement("Wythoff's theorem"));
        }
        let phi = (1.0 + 5f64.sqrt()) / 2.0;
        let row = |k: usize| {
            let [x, y] = self.pairs[k];
            let times = |factor: f64| format!("{:.3}", k as f64 * factor);
            [
                k.to_string(),
                x.to_string(),
                times(phi),
                y.to_string(),
                times(phi * phi),
                format!("{:.6}", y as f64 / x as f64),
            ]
        };
        let last = self.pairs.len() - 1;
        let rows = (1..last.min(SHOWN)).chain([last]).map(row);
        Ok(Finding {
            id: "golden_ratio",
            question: "What have they to do with the golden ratio?".into(),
            answer: format!(
                "Pair k, counting from 0, is k phi and k phi^2, both rounded down, where phi = \
                 {phi:.6} is the golden ratio. So the losing squares lie along two lines, of \
                 slopes phi and 1 / phi."
            ),
            checked: format!("{}; the formula was worked in whole numbers", self.checked),
            example: self.example(self.pairs.last()),
            data: json!({
                "agrees": true,
                "pairs": self.pairs.len(),
                "last_ratio": self.pairs[last][1] as f64 / self.pairs[last][0] as f64,
            }),
            blocks: vec![Block::rows(
                ["k", "smaller", "k phi", "larger", "k phi^2", "ratio"],
                rows,
            )],
        })
    }

    fn fibonacci(&self) -> Result<Finding> {
        let terms = std::iter::successors(Some((1, 2)), |&(term, next)| Some((next, term + next)));
        let terms: Vec<u64> = terms
            .map(|(term, _)| term)
            .take_while(|&term| term <= self.largest)
            .collect();
        let digits = |heap: u64| zeckendorf(heap, &terms);
        let is_shifted = |&[x, y]: &[u64; 2]| {
            let zeros = digits(x)
                .bytes()
                .rev()
                .take_while(|&digit| digit == b'0')
                .count();
            zeros % 2 == 0 && digits(x) + "0" == digits(y)
        };
        let both: Vec<_> = self
            .pairs
            .iter()
            .copied()
            .filter(|pair| pair.iter().all(|heap| terms.contains(heap)))
            .collect();
        if !self.pairs[1..].iter().all(is_shifted) || both != terms.as_chunks().0 {
            return Err(disagreement("the Fibonacci numbers"));
        }
        let listed: Vec<_> = both.iter().map(|[x, y]| format!("({x}, {y})")).collect();
        let rows = self.pairs[1..]
            .iter()
            .take(SHOWN)
            .map(|&[x, y]| [x.to_string(), digits(x), y.to_string(), digits(y)]);
        Ok(Finding {
            id: "fibonacci",
            question: "And with the Fibonacci numbers?".into(),
            answer: format!(
                "Taken two at a time, those are losing pairs: {}. For the other pairs, write a \
                 heap as a sum of Fibonacci numbers, no two of them neighbours, with a digit for \
                 each of ..., 8, 5, 3, 2, 1. The smaller heap ends in an even number of zeros, \
                 and the larger is the same with one more.",
                listed.join(", ")
            ),
            checked: self.checked.clone(),
            example: self.example(both.last()),
            data: json!({"fibonacci_pairs": both, "larger_is_smaller_shifted": true}),
            blocks: vec![Block::rows(
                ["smaller", "its digits", "larger", "its digits"],
                rows,
            )],
        })
    }
}
