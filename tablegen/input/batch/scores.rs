//! The test sets of Connect Four solvers, which have a game's moves run together on each line, and
//! then its score: `4453 -2`.
//!
//! A score such as 4 looks like one more move, so one line cannot tell. But no move is negative, so
//! a negative score shows that the last number is a score on every such line.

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

/// What stands before a negative score, if the line has one.
pub fn before_negative(line: &str) -> Option<&str> {
    // A quick test first: every line of a batch comes here.
    if !line.contains('-') {
        return None;
    }
    let (moves, score) = split(line)?;
    score.starts_with('-').then_some(moves)
}

/// The line without its score.
pub fn strip(line: String) -> String {
    match split(&line) {
        Some((moves, _)) => moves.into(),
        None => line,
    }
}
