//! Finds where a pasted board ends: at the first word that is neither cells nor a label.

use super::{
    Marks,
    words::{self, Heading, split_before, words},
};

/// The part of a text that draws a board.
pub struct Picture<'a> {
    /// Its rows and rules, with any labels of rows.
    pub lines: Vec<&'a str>,
    pub heading: Option<Heading>,
    /// The text after it.
    pub rest: &'a str,
}

/// Whether the word is a stretch of a rule, unless it is empty cells.
pub fn is_dashes(word: &str) -> bool {
    word.chars().all(|c| c == '-' || c == '_')
}

/// Whether a line, in its part that could be cells and the rest, is prose. A `#` or an `X` may
/// start a title too.
fn is_title(drawn: &str, others: &str, marks: &Marks) -> bool {
    let cells: usize = words(drawn)
        .filter(|word| marks.spell(word) && !is_dashes(word))
        .map(str::len)
        .sum();
    let has_board = cells > 1 || (words(drawn).next().is_some() && marks.starts_with_mover(others));
    words::has_prose(others, marks.filled) && !has_board
}

impl<'a> Picture<'a> {
    /// `None`: the text does not start with a board.
    pub fn find(text: &'a str, marks: &Marks) -> Option<Picture<'a>> {
        let mut picture = Picture {
            lines: Vec::new(),
            heading: None,
            rest: "",
        };
        let mut has_cells = false;
        let mut lettered_rows = 0;
        for line in text
            .split(words::ends_line)
            .filter(|line| !line.trim_matches(' ').is_empty())
        {
            if let Some(heading) = Heading::of_line(line) {
                picture.heading = Some(heading);
                continue;
            }
            // The mover may follow the labels under a board.
            if let Some((heading, rest)) =
                Heading::read(line).filter(|(heading, _)| has_cells && heading.is_lettered)
            {
                picture.heading = Some(heading);
                picture.rest = split_before(text, rest).1;
                break;
            }
            let has_letter = words(line).next().and_then(words::letter) == Some(lettered_rows + 1);
            let is_number = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
            let is_drawn = |word: &str| marks.spell(word) || is_dashes(word) || is_number(word);
            let end = words(line)
                .skip(has_letter.into())
                .find(|word| !is_drawn(word));
            let (drawn, others) = end.map_or((line, ""), |word| split_before(line, word));
            if !has_cells && is_title(drawn, others, marks) {
                continue;
            }
            lettered_rows += usize::from(has_letter);
            has_cells |= words(drawn).any(|word| marks.spell(word));
            picture.lines.push(drawn);
            if let Some(word) = end {
                picture.rest = split_before(text, word).1;
                break;
            }
        }
        has_cells.then_some(picture)
    }

    pub fn last_word(&self) -> Option<&'a str> {
        self.lines
            .iter()
            .rev()
            .find_map(|line| words(line).next_back())
    }

    /// Ends the picture before its last word. `text` is what it was found in.
    pub fn give_back_last_word(&mut self, text: &'a str) {
        while let Some(line) = self.lines.pop() {
            if let Some(word) = words(line).next_back() {
                self.lines.push(split_before(line, word).0);
                self.rest = split_before(text, word).1;
                return;
            }
        }
    }
}
