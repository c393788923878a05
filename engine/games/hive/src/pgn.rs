//! Hive in Portable Game Notation, as Mzinga writes it: tags such as `[GameType "Base+M"]`, and
//! then numbered moves.

use foregone_core::rules::{Error, Result, text};

use super::pieces::Piece;

/// The words that may end a game's moves. A player may have resigned, so they need not agree with
/// the board.
const RESULTS: [&str; 10] = [
    "WhiteWins",
    "BlackWins",
    "Draw",
    "InProgress",
    "NotStarted",
    "1-0",
    "0-1",
    "1/2-1/2",
    "½-½",
    "*",
];

/// What a file says of its one game.
#[derive(Default, PartialEq)]
pub struct Saved {
    /// The GameTypeString, if the file gives one.
    pub game_type: Option<String>,
    /// The moves as they would be typed.
    pub moves: String,
}

/// The error for a file that holds more than one game.
pub fn several_games() -> Error {
    Error::Input("it holds several games; put each in a file of its own".into())
}

/// The name of the tag that `text` starts with, and all that follows the quote that opens its
/// value.
fn open_tag(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('[')?.trim_start();
    let (name, rest) =
        inside.split_at(inside.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?);
    Some((name, rest.trim_start().strip_prefix('"')?))
}

/// A tag's value, and the text after the tag. Mzinga escapes nothing, so a value may end in a
/// backslash.
fn close_tag(text: &str) -> Option<(&str, &str)> {
    let mut line = text
        .char_indices()
        .take_while(|&(_, c)| c != '\n' && c != '\r');
    line.find_map(|(end, _)| {
        let rest = text[end..]
            .strip_prefix('"')?
            .trim_start()
            .strip_prefix(']')?;
        Some((text[..end].trim(), rest))
    })
}

/// Where the first tag starts.
pub fn first_tag(text: &str) -> Option<usize> {
    text.match_indices('[')
        .map(|(offset, _)| offset)
        .find(|&offset| open_tag(&text[offset..]).is_some())
}

/// Reads a file whose first tag is at `start`. A title may stand above that, but the moves of
/// another game may not.
pub fn read(file: &str, start: usize) -> Result<Saved> {
    let starts_with_move = |line| text::moves(line).next().and_then(Piece::read).is_some();
    if file[..start].split(['\n', '\r', ';']).any(starts_with_move) {
        return Err(several_games());
    }
    let mut game_type = None;
    let mut rest = &file[start..];
    while let Some((name, after_quote)) = open_tag(rest) {
        let unclosed = || {
            Error::Input(format!(
                "the tag {} does not end with \"] on its line",
                text::quote(name)
            ))
        };
        let (value, after) = close_tag(after_quote).ok_or_else(unclosed)?;
        if name.eq_ignore_ascii_case("GameType") && game_type.replace(value.to_owned()).is_some() {
            return Err(several_games());
        }
        rest = skip_comments(after)?;
    }
    Ok(Saved {
        game_type,
        moves: bare_moves(rest)?,
    })
}

/// Skips white space, and comments in braces.
fn skip_comments(text: &str) -> Result<&str> {
    let mut rest = text.trim_start();
    while rest.starts_with('{') {
        let unclosed =
            || Error::Input(format!("the comment {} is never closed", text::quote(rest)));
        rest = rest.split_once('}').ok_or_else(unclosed)?.1.trim_start();
    }
    Ok(rest)
}

fn is_result(word: &str) -> bool {
    RESULTS
        .iter()
        .any(|result| word.eq_ignore_ascii_case(result))
}

/// The main line of a list of moves, without its comments, variations, annotations and result.
pub fn bare_moves(mut rest: &str) -> Result<String> {
    let ends_word = |c: char| text::is_separator(c) || "{()".contains(c);
    let mut moves = String::new();
    let mut open_variations = 0usize;
    let mut has_ended = false;
    while let Some(next) = rest.chars().next() {
        if next == '{' {
            rest = skip_comments(rest)?;
            moves.push(' ');
            continue;
        }
        if open_tag(rest).is_some() {
            return Err(several_games());
        }
        let length = if ends_word(next) {
            next.len_utf8()
        } else {
            rest.find(ends_word).unwrap_or(rest.len())
        };
        let (token, after) = rest.split_at(length);
        rest = after;
        match token {
            "(" => open_variations += 1,
            ")" if open_variations > 0 => open_variations -= 1,
            _ if open_variations > 0 || token.starts_with('$') => {}
            _ if is_result(token) => has_ended = true,
            _ if has_ended && !ends_word(next) => {
                let token = text::quote(token);
                return Err(Error::Input(format!(
                    "{token} follows the result; several games need a file each"
                )));
            }
            _ => moves += token.trim_end_matches(['!', '?', '#']),
        }
    }
    if open_variations > 0 {
        return Err(Error::Input("a variation's '(' is never closed".into()));
    }
    Ok(moves)
}
