//! What the command line and the lines of a job file share in being parsed.

use std::ffi::OsString;

use foregone_engine::Catalog;

/// Rewrites the words that the parser would otherwise misread.
pub fn normalise(typed: Vec<OsString>, catalog: &Catalog) -> Vec<OsString> {
    let is_bare_game = |word: &OsString| {
        word.to_str().is_some_and(|word| {
            word.chars().all(char::is_alphabetic) && catalog.family_of(word).is_ok()
        })
    };
    let mut words: Vec<OsString> = Vec::new();
    for word in typed {
        let is_term = word.to_str().is_some_and(is_negative_term) && names_value(&words);
        match (word.to_str(), words.last_mut()) {
            // A move such as ->3,2,5 is not an option. A space before it tells the parser so.
            (Some(arrow), _) if arrow.starts_with("->") => words.push(format!(" {arrow}").into()),
            // Nor is a term of a sum, such as -1/2.
            (Some(term), _) if is_term => words.push(format!(" {term}").into()),
            // A game and its board, as in Hex 5x5, are one name.
            (Some(size), Some(game)) if is_board_size(size) && is_bare_game(game) => {
                game.push(format!(":{size}"));
            }
            _ => words.push(word),
        }
    }
    words
}

/// Whether these first words have named the command `value`.
fn names_value(words: &[OsString]) -> bool {
    words.iter().skip(1).any(|word| word == "value")
}

/// Whether a word starts with a minus, and is neither an option nor the dash for standard input.
/// `-v` is the negative of down, and not `--verbose`.
fn is_negative_term(word: &str) -> bool {
    let is_flag = |letter| "hqV".contains(letter);
    let rest = word.strip_prefix('-');
    rest.is_some_and(|rest| !rest.starts_with('-') && !rest.chars().all(is_flag))
}

/// Whether a word starts with rows and columns, as `5x5`, `2..4x3` and `4x4+misere` do.
fn is_board_size(word: &str) -> bool {
    let size = word.split([':', '+']).next().unwrap_or_default();
    let is_side = |side: &str| side.splitn(2, "..").all(|end| end.parse::<u32>().is_ok());
    size.split_once(['x', 'X', '×'])
        .is_some_and(|(rows, columns)| is_side(rows) && is_side(columns))
}

/// The first paragraph of the parser's message, on one line.
pub fn first_paragraph(error: &clap::Error) -> String {
    let message = error.to_string();
    let lines: Vec<_> = message
        .trim_start_matches("error: ")
        .lines()
        .take_while(|line| !line.is_empty())
        .map(str::trim)
        .collect();
    lines.join(" ")
}
