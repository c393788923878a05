//! The test sets of Connect Four solvers, which have a game's moves run together on each line, and
//! then its score: `4453 -2`.
//!
//! A score such as 4 looks like one more move, so one line cannot tell. But no move is negative, so
//! a negative score shows that the last number is a score on every such line.

use crate::input::lines::Line;

/// Whether the lines of a batch end in scores. The first lines that could have them settle it, so
/// that no batch is read partly in one way and partly in the other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scores {
    Unsettled,
    Present,
    Absent,
}

impl Scores {
    /// What some lines show. `is_run` tells whether a word is several moves of the game.
    pub fn of(lines: &[Line], is_run: &dyn Fn(&str) -> bool) -> Scores {
        let mut scores = Scores::Unsettled;
        for (moves, score) in lines.iter().filter_map(|line| split(&line.text)) {
            if score.starts_with('-') && is_run(moves) {
                return Scores::Present;
            }
            scores = Scores::Absent;
        }
        scores
    }

    /// A line without its score, if it has one.
    pub fn strip(self, line: String) -> String {
        if self == Scores::Present
            && let Some((moves, _)) = split(&line)
        {
            return moves.into();
        }
        line
    }
}

fn is_digits(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// The moves and the score, if a line has that form.
fn split(line: &str) -> Option<(&str, &str)> {
    let (moves, score) = line.trim().split_once([' ', '\t', ',', ';'])?;
    let score = score.trim_start();
    let size = score.strip_prefix('-').unwrap_or(score);
    (is_digits(moves) && is_digits(size)).then_some((moves, score))
}
