//! Finds the rows of a set-up and its player to move, however the board is laid out:
//!
//! ```text
//! ..b/.w./... b        ..b      | . | . | b |         a b c
//! ..b|.w.|... b        .w.      | . | w | . |      1  . . B
//! ..b .w. ... b        ...      |   |   |   |       2  . W .
//!                      b        black to move        3  . . .
//!                                                   black
//! ```

use std::borrow::Cow;

use foregone_core::{
    kit::pasted::words::{ends_line, split_before},
    rules::{Error, Result, Side, text},
};

use super::spelling::{SIDES, starts_with_move};

/// A board as it was written. Its cells are yet to be checked.
pub struct SetUp<'a> {
    /// The rows, separated by slashes.
    pub rows: Cow<'a, str>,
    /// The player to move, or why there is none.
    pub mover: Result<Side>,
    /// The moves that follow.
    pub rest: &'a str,
}

impl<'a> SetUp<'a> {
    /// The set-up that `position` starts with, or `None` if it starts with a move.
    pub fn find(position: &'a str) -> Result<Option<SetUp<'a>>> {
        let (first, after_first) = text::first_word(position);
        let has_slash = first.contains('/');
        let is_one_word = has_slash || is_cells(first);
        if !is_one_word && starts_with_move(position) {
            return Ok(None);
        }
        let in_one_word = is_one_word.then(|| SetUp::new(first.into(), after_first));
        let is_complete =
            |set_up: &SetUp| set_up.mover.is_ok() && (has_slash || !set_up.has_more_cells());
        if in_one_word.as_ref().is_some_and(is_complete) {
            return Ok(in_one_word);
        }
        let Some((rows, rest)) = read_rows(position)? else {
            return Ok(in_one_word);
        };
        let set_up = SetUp::new(rows.join("/").into(), rest);
        match printed_below(rest) {
            Some(printed) if printed.rows.eq_ignore_ascii_case(&set_up.rows) => Ok(Some(printed)),
            Some(_) => Err(Error::Input(
                "the picture and the set-up below it differ; keep one of them".into(),
            )),
            None if set_up.mover.is_ok() && set_up.has_more_cells() => Err(Error::Input(format!(
                "cells follow the player to move; is row {} too long?",
                rows.len()
            ))),
            None => Ok(Some(set_up)),
        }
    }

    /// These rows, and the player that `after` starts with, as in `b` or `Black to move`.
    fn new(rows: Cow<'a, str>, after: &'a str) -> SetUp<'a> {
        match text::mover(after, SIDES) {
            Ok((mover, rest)) => SetUp {
                rows,
                mover: Ok(Side::BOTH[mover]),
                rest: without_to_move(rest),
            },
            Err(error) => SetUp {
                rows,
                mover: Err(error),
                rest: after,
            },
        }
    }

    /// Whether the board goes on, so that what was taken for the player to move is a cell.
    fn has_more_cells(&self) -> bool {
        is_cells(text::first_word(self.rest).0)
    }

    /// Its rows and columns.
    pub fn size(&self) -> (usize, usize) {
        let first = self.rows.split('/').next().unwrap_or_default();
        (self.rows.split('/').count(), first.chars().count())
    }
}

fn without_to_move(text: &str) -> &str {
    let (to, rest) = text::first_word(text);
    let (verb, rest) = text::first_word(rest);
    let is_verb = ["move", "play"]
        .iter()
        .any(|known| known.eq_ignore_ascii_case(verb.trim_end_matches('.')));
    if to.eq_ignore_ascii_case("to") && is_verb {
        rest
    } else {
        text
    }
}

/// The set-up in the line that is printed below a picture. The lines after it are an answer, not
/// moves.
fn printed_below(text: &str) -> Option<SetUp<'_>> {
    let (name, rest) = text::first_word(text);
    if !name.starts_with("hex:") {
        return None;
    }
    let line = rest.split(ends_line).next()?;
    let (rows, rest) = text::first_word(line);
    Some(SetUp::new(rows.into(), rest))
}

fn is_cells(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|mark| b".bwBW".contains(&mark))
}

/// The rows of a board that is laid out in several words, and the text after them. Returns `None`
/// if there is no such board.
fn read_rows(position: &str) -> Result<Option<(Vec<String>, &str)>> {
    let mut board = Rows::default();
    let mut rest = "";
    let lines = position.split(ends_line).skip_while(|line| is_title(line));
    for line in lines.flat_map(split_line) {
        let words = words(line);
        if is_frame(&words) {
            continue;
        }
        if let Some(word) = board.take(&words)?.first() {
            rest = split_before(position, word).1;
            break;
        }
    }
    let is_board = board.rows.len() > 1 || board.is_numbered;
    Ok(is_board.then_some((board.rows, rest)))
}

/// Whether a line has no cells and no moves, and too many different letters to be a mistyped row.
fn is_title(line: &str) -> bool {
    let letters =
        ('a'..='z').filter(|&letter| line.contains([letter, letter.to_ascii_uppercase()]));
    let is_game = words(line).into_iter().any(is_cells) || starts_with_move(line);
    text::trim(line).is_empty() || (!is_game && !line.contains("..") && letters.count() > 3)
}

/// Splits a line that holds several rows. Bars and semicolons end rows if several cells stand
/// between them, and else they only separate cells.
fn split_line(line: &str) -> impl Iterator<Item = &str> {
    let mut pieces = line.rsplit(['|', ';']).skip(1);
    let ends_rows = pieces.any(|piece| piece.matches(['.', 'b', 'w', 'B', 'W']).count() > 1);
    line.split(move |c| c == '/' || (ends_rows && (c == '|' || c == ';')))
}

/// The words of a line. White space between two bars is a word, and stands for an empty cell.
fn words(line: &str) -> Vec<&str> {
    let fields: Vec<_> = line.split('|').collect();
    let mut words = Vec::new();
    for (index, field) in fields.iter().enumerate() {
        let is_between_bars = index > 0 && index + 1 < fields.len();
        if is_between_bars && is_blank(field) {
            words.push(*field);
        } else {
            words.extend(field.split(|c| text::is_separator(c) || c == '\\' || c == '"'));
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

fn is_blank(word: &str) -> bool {
    word.trim().is_empty()
}

/// Whether a line is empty, a rule, or the letters of the columns.
fn is_frame(words: &[&str]) -> bool {
    let marks: String = words.iter().map(|word| word.trim()).collect();
    let is_rule = marks.chars().all(|c| "-+=_:`".contains(c));
    let is_letters = marks.len() <= 26
        && marks
            .bytes()
            .zip(b'a'..)
            .all(|(mark, letter)| mark.eq_ignore_ascii_case(&letter));
    words.is_empty() || (!marks.is_empty() && (is_rule || is_letters))
}

/// The rows that have been read.
#[derive(Default)]
struct Rows {
    rows: Vec<String>,
    /// Each row starts with its number.
    is_numbered: bool,
}

impl Rows {
    /// Takes the rows that a line starts with, and returns the words that are left.
    fn take<'a, 'b>(&mut self, line: &'a [&'b str]) -> Result<&'a [&'b str]> {
        let number = line
            .first()
            .and_then(|word| word.trim_end_matches(':').parse::<usize>().ok());
        let words = if number.is_some() { &line[1..] } else { line };
        let count = words
            .iter()
            .take_while(|word| is_cells(word) || is_blank(word))
            .count();
        let cells = &words[..count];
        if cells.is_empty() || (self.is_numbered && number.is_none()) {
            return Ok(line);
        }
        if let Some(number) = number {
            let expected = self.rows.len() + 1;
            if number != expected {
                return Err(Error::Input(format!(
                    "row {expected} is numbered {number}; a board starts with row 1"
                )));
            }
            self.is_numbered = true;
        }
        let used = if is_cells(cells[0]) && cells[0].len() > 1 {
            self.take_whole(cells)
        } else {
            self.take_spaced(cells)
        };
        match &words[used..] {
            // The number may stand at both ends.
            [last] if number.is_some() && last.parse().ok() == number => Ok(&[]),
            rest => Ok(rest),
        }
    }

    /// Takes each word as a row, up to a lone letter. Returns how many it took.
    fn take_whole(&mut self, words: &[&str]) -> usize {
        let count = words
            .iter()
            .take_while(|word| is_cells(word) && word.len() > 1)
            .count();
        self.rows
            .extend(words[..count].iter().map(|&word| word.to_owned()));
        count
    }

    /// Takes each word as a cell of one row. A letter that is alone, or is one too many, is the
    /// player to move.
    fn take_spaced(&mut self, words: &[&str]) -> usize {
        let width = self.rows.first().map(String::len);
        let ends_in_letter = words
            .last()
            .is_some_and(|word| word.starts_with(char::is_alphabetic));
        let is_alone = words.len() == 1 && !self.is_numbered;
        let has_mover =
            ends_in_letter && width.is_some_and(|width| is_alone || words.len() == width + 1);
        let count = if has_mover {
            words.len() - 1
        } else {
            words.len()
        };
        if count > 0 {
            let mark = |&word| if is_blank(word) { "." } else { word };
            self.rows.push(words[..count].iter().map(mark).collect());
        }
        count
    }
}
