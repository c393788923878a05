//! Derives the strategies of Nim from its tables of sums, and checks them on every position there.

use foregone_core::{
    entry::{Block, Example, Finding, Folder, Options, Oracle, Report, Request},
    job::Job,
    methods::{Theory, sweep::Keyed},
    rules::{Game, Outcome, Paint, Picture, Result, Shape, text::grouped},
};
use serde_json::json;

use super::disagreement;
use crate::{
    notation::list,
    rules::{Heaps, Position},
    theory::Bouton,
};

/// The addition table is of heaps below a power of two, up to this one.
const MOST_ADDED: u64 = 8;
/// Positions that are shown as examples.
const SHOWN: usize = 6;

/// What the tables say, over all their positions.
#[derive(Default)]
struct Survey {
    positions: u64,
    /// The lost positions, in normal play and in misère.
    lost: [u64; 2],
    /// The positions whose results differ between the two, with whether normal play loses.
    reversed: Vec<(Vec<u64>, bool)>,
}

fn is_lost(oracle: &Oracle<Heaps>, at: &Position) -> Result<bool> {
    Ok(oracle.value(at)?.outcome() == Outcome::Loss)
}

pub fn report(request: &Request, folder: &Folder, job: &Job) -> Result<Report> {
    let normal = super::game(request, "30", 6)?;
    let games = [
        normal.clone(),
        Heaps {
            misere: true,
            ..normal
        },
    ];
    let oracle = |game: &Heaps| folder.oracle(&game.tabulated(), &Options::default(), job);
    let oracles = [oracle(&games[0])?, oracle(&games[1])?];
    let tokens = games[0].largest.unwrap_or(0);
    let mut survey = Survey::default();
    let mut outcome = Ok(());
    games[0].seeds(|at| {
        if outcome.is_ok() {
            outcome = job
                .check_stopped()
                .and_then(|()| survey.add(&games, &oracles, at));
        }
    });
    outcome?;
    let checked = format!(
        "on all {} positions with at most {tokens} tokens, against a table built from the rules \
         alone: the result, and in a win that the strategy's move leaves a loss",
        grouped(survey.positions)
    );
    let findings = vec![
        addition(&oracles[0], tokens)?,
        normal_play(&survey, &checked),
        misere_play(&survey, &checked),
    ];
    Ok(Report::new("nim", findings))
}

impl Survey {
    fn add(
        &mut self,
        games: &[Heaps; 2],
        oracles: &[Oracle<Heaps>; 2],
        at: Position,
    ) -> Result<()> {
        let lost = [is_lost(&oracles[0], &at)?, is_lost(&oracles[1], &at)?];
        for (variant, game) in games.iter().enumerate() {
            let best = Bouton
                .best_moves(game, &at)
                .first()
                .map(|&mv| game.play(&at, mv).next);
            let wins = best.map_or(Ok(game.misere), |next| is_lost(&oracles[variant], &next))?;
            if Bouton.value(game, &at) != Heaps::result(wins) || wins == lost[variant] {
                return Err(disagreement(&format!("Bouton's theorem on {:?}", at.heaps)));
            }
            if lost[variant] {
                self.lost[variant] += 1;
            }
        }
        self.positions += 1;
        if lost[0] != lost[1] {
            self.reversed.push((at.heaps, lost[0]));
        }
        Ok(())
    }
}

/// The nim-sum of two heaps, read from the table: the one heap that, beside them, makes a loss.
fn read_nim_sum(oracle: &Oracle<Heaps>, a: u64, b: u64, tokens: u64) -> Result<u64> {
    let mut balances = Vec::new();
    for c in 0..=tokens - a - b {
        if is_lost(oracle, &Position::new([a, b, c]))? {
            balances.push(c);
        }
    }
    if balances != [a ^ b] {
        return Err(disagreement(&format!("the nim-sum of {a} and {b}")));
    }
    Ok(balances[0])
}

fn addition_figure(sums: &[Vec<u64>]) -> Picture {
    let size = sums.len() as u64;
    let mut figure = Picture {
        caption: "The third heap that makes a loss".into(),
        text: "   ".into(),
        ..Picture::default()
    };
    for b in 0..size {
        figure.text += &format!(" {b}");
    }
    for (a, row) in sums.iter().enumerate() {
        figure.text += &format!("\n{a} |");
        figure.add(Shape::text([-0.85, a as f32], a));
        figure.add(Shape::text([a as f32, -0.85], a));
        for (b, &sum) in row.iter().enumerate() {
            figure.text += &format!(" {sum}");
            let paint = if sum < size / 2 {
                Paint::Light
            } else {
                Paint::Dark
            };
            figure.add(Shape::rectangle([b as f32, a as f32], 1.0, 1.0, paint).labelled(sum));
        }
    }
    figure
}

fn addition(oracle: &Oracle<Heaps>, tokens: u64) -> Result<Finding> {
    let size = MOST_ADDED.min(1 << (tokens / 3 + 1).ilog2());
    let mut sums = Vec::new();
    for a in 0..size {
        let row = (0..size).map(|b| read_nim_sum(oracle, a, b, tokens));
        sums.push(row.collect::<Result<Vec<_>>>()?);
    }
    let example = format!("1,{},{}", size - 1, sums[1][size as usize - 1]);
    Ok(Finding {
        id: "nim_sum",
        question: "Which third heap makes two heaps a loss for the player to move?".into(),
        answer: "There is just one. Write the two in binary and add them without carrying: \
                 it is their XOR, the nim-sum."
            .into(),
        checked: format!("read from the table for heaps below {size}, and then compared with XOR"),
        example: Some(Example::new("nim".into(), example)),
        data: json!({"sums": sums}),
        blocks: vec![Block::Figure(addition_figure(&sums))],
    })
}

fn normal_play(survey: &Survey, checked: &str) -> Finding {
    let at = [3u64, 4, 5];
    let sum = at.iter().fold(0, |sum, heap| sum ^ heap);
    let row = |heap: &u64| {
        let remark = if heap ^ sum < *heap {
            format!("leave {}", heap ^ sum)
        } else {
            String::new()
        };
        [heap.to_string(), format!("{heap:03b}"), remark]
    };
    let rows = at
        .iter()
        .map(row)
        .chain([["nim-sum".into(), format!("{sum:03b}"), String::new()]]);
    Finding {
        id: "normal_strategy",
        question: "How does one win when the last to take wins?".into(),
        answer: "Leave heaps whose nim-sum is 0; the player to move loses just those. \
                 Find a heap that shrinks when the nim-sum is XORed into it, and shrink it to that."
            .into(),
        checked: checked.into(),
        example: Some(Example::new("nim".into(), "3,4,5".into())),
        data: json!({"positions": survey.positions, "losing": survey.lost[0]}),
        blocks: vec![Block::rows(["heap", "binary", "to win"], rows)],
    }
}

fn misere_play(survey: &Survey, checked: &str) -> Finding {
    let largest = survey
        .reversed
        .iter()
        .flat_map(|(heaps, _)| heaps)
        .max()
        .copied()
        .unwrap_or(0);
    let row = |(heaps, is_lost): &(Vec<u64>, bool)| {
        let [normal, misere] =
            [*is_lost, !is_lost].map(|is_lost| if is_lost { "loss" } else { "win" }.into());
        [list(heaps), normal, misere]
    };
    Finding {
        id: "misere_strategy",
        question: "How does one win in misère play, when the last to take loses?".into(),
        answer: format!(
            "The two tables differ in {} positions: those with no heap above {largest}. So play \
             as usual until a move would leave only such heaps, and then leave an odd number of \
             them.",
            grouped(survey.reversed.len())
        ),
        checked: checked.into(),
        example: Some(Example::new("nim+misere".into(), "1,1,5".into())),
        data: json!({
            "positions": survey.positions, "losing": survey.lost[1],
            "reversed": survey.reversed.len(), "largest_reversed_heap": largest,
        }),
        blocks: vec![Block::rows(
            ["heaps", "normal", "misère"],
            survey.reversed.iter().take(SHOWN).map(row),
        )],
    }
}
