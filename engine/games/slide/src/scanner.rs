//! Finds the tiles of a board in text, among its brackets, bars, rules, coordinates and title.

use foregone_core::{
    kit::pasted::words::{self, Heading},
    rules::text,
};

use super::grid::MAX_CELLS;

const BLANKS: [&str; 12] = [
    "_", ".", "-", "*", "x", "X", "__", "..", "--", "**", "xx", "XX",
];
/// How many tiles a board may have, where each is one character and nothing separates them.
const PACKED_TILES: std::ops::RangeInclusive<usize> = 4..=10;
/// The most words that are looked at to find a board's size. Moves may follow it.
pub const MOST_WORDS: usize = 4 * MAX_CELLS;

fn ends_row(c: char) -> bool {
    matches!(c, '/' | ']' | ')' | '}')
}

pub fn is_gap(c: char) -> bool {
    c.is_whitespace()
        || ends_row(c)
        || words::separates_cells(c)
        || matches!(c, '[' | '(' | '{' | '"' | '\'')
}

pub fn words_of(line: &str) -> impl DoubleEndedIterator<Item = &str> {
    line.split(is_gap).filter(|word| !word.is_empty())
}

/// The number of a tile, which is 0 for the blank. An array of floats prints it as `7.0`.
pub fn tile(word: &str) -> Option<usize> {
    let word = word
        .strip_suffix(".0")
        .filter(|whole| !whole.is_empty())
        .unwrap_or(word);
    if word.bytes().all(|byte| byte.is_ascii_digit()) {
        Some(word.parse().unwrap_or(usize::MAX))
    } else {
        BLANKS.contains(&word).then_some(0)
    }
}

/// The lines of a text that may have tiles, without their labels.
pub fn lines_of(text: &str) -> Vec<&str> {
    // A blank may have a line to itself.
    let is_rule = |line: &str| {
        !line.contains(char::is_alphanumeric) && words_of(line).filter_map(tile).count() != 1
    };
    let mut lines: Vec<_> = text
        .split(words::ends_line)
        .filter(|line| !is_rule(line))
        .collect();
    let ends_in_tiles = |line| words_of(line).rev().map_while(tile).nth(1).is_some();
    let titles = lines
        .iter()
        .position(|line| !words::has_prose(line, "x") || ends_in_tiles(line))
        .unwrap_or(0);
    lines.drain(..titles);

    let heading = |(place, line): (usize, &&str)| {
        Heading::of_line(line)
            .filter(|heading| place == 0 || heading.is_lettered)
            .map(|heading| (place, heading))
    };
    let Some((place, heading)) = lines.iter().enumerate().find_map(heading) else {
        return lines;
    };
    let first_row = if place == 0 { 1 } else { 0 };
    let labelled = lines[first_row..]
        .iter()
        .take_while(|line| words_of(line).count() == heading.columns + 1)
        .count();
    // With no labels beside the rows, a line such as 1 2 3 is tiles.
    if heading.is_lettered || labelled > 1 {
        for line in &mut lines[first_row..][..labelled] {
            *line = words::unlabelled(line);
        }
        lines.remove(place);
        lines.retain(|line| !Heading::of_line(line).is_some_and(|heading| heading.is_lettered));
    }
    lines
}

/// The tiles at the start of some lines.
#[derive(Default)]
pub struct TileWords<'a> {
    pub words: Vec<&'a str>,
    /// How many words come before each mark of a new row.
    pub breaks: Vec<usize>,
    /// The first word that was not taken.
    pub next: Option<&'a str>,
}

impl<'a> TileWords<'a> {
    /// Takes up to `most` tiles.
    pub fn of(lines: &[&'a str], most: usize) -> TileWords<'a> {
        match packed_tiles(lines).filter(|&count| count <= most) {
            Some(count) => TileWords::split(lines, count, 1),
            None => TileWords::split(lines, most, usize::MAX),
        }
    }

    /// Takes up to `most` words, each of at most `longest` characters.
    fn split(lines: &[&'a str], most: usize, longest: usize) -> TileWords<'a> {
        let barred: Vec<_> = lines
            .iter()
            .filter(|line| line.contains(words::is_bar))
            .collect();
        let bars_end_rows = barred.len() < 2;
        let is_framed = !barred.is_empty()
            && barred
                .iter()
                .all(|line| line.trim_end().ends_with(words::is_bar));
        let has_blank = lines
            .iter()
            .flat_map(|line| words_of(line))
            .any(|word| tile(word) == Some(0));
        let gaps_are_blank = lines.len() > 1 && !has_blank && longest > 1;

        let mut typed = TileWords::default();
        for line in lines {
            let mut rest = *line;
            let mut starts_row = true;
            loop {
                let (gap, after) = rest.split_at(rest.find(|c| !is_gap(c)).unwrap_or(rest.len()));
                let is_margin = rest.len() == line.len() || after.is_empty();
                let usual_separators = if is_margin && !is_framed { 0 } else { 1 };
                let holds_a_cell = gap.matches(words::separates_cells).count() > usual_separators;
                if gaps_are_blank && holds_a_cell && typed.words.len() < most {
                    typed.push(BLANKS[0], std::mem::take(&mut starts_row));
                }
                if after.is_empty() {
                    break;
                }
                let end = after
                    .char_indices()
                    .enumerate()
                    .find(|&(count, (_, c))| count == longest || is_gap(c));
                let (word, after) =
                    after.split_at(end.map_or(after.len(), |(_, (place, _))| place));
                if typed.words.len() == most {
                    return TileWords {
                        next: Some(word),
                        ..typed
                    };
                }
                starts_row |=
                    gap.contains(ends_row) || (bars_end_rows && gap.contains(words::is_bar));
                typed.push(word, std::mem::take(&mut starts_row));
                rest = after;
            }
        }
        typed
    }

    fn push(&mut self, word: &'a str, starts_row: bool) {
        if starts_row && !self.words.is_empty() {
            self.breaks.push(self.words.len());
        }
        self.words.push(word);
    }

    /// The length of the first row, unless rows are not marked or every tile has a line to itself.
    pub fn width(&self) -> Option<usize> {
        self.breaks
            .first()
            .copied()
            .filter(|_| self.breaks.len() + 1 < self.words.len())
    }
}

/// The number of tiles, if a board has a character for each: `867254301`, `867/254/301`, or a word
/// for each row.
fn packed_tiles(lines: &[&str]) -> Option<usize> {
    let count = |packed: &str| {
        let tiles: Option<Vec<_>> = packed
            .chars()
            .map(|c| tile(c.encode_utf8(&mut [0; 4])))
            .collect();
        tiles
            .map(|tiles| tiles.len())
            .filter(|count| PACKED_TILES.contains(count) && !packed.ends_with(".0"))
    };
    let words: Vec<_> = lines
        .iter()
        .flat_map(|line| words_of(line))
        .take(MOST_WORDS)
        .collect();
    let width = words.first()?.len();
    let rows = &words[..words.iter().take_while(|word| word.len() == width).count()];
    // A row read as a number is no tile of a board with so few words.
    let are_rows = width > 1
        && rows
            .iter()
            .any(|row| tile(row).is_none_or(|tile| tile > words.len() + 2));
    let in_rows = || count(&rows.concat()).filter(|_| are_rows);
    let first_word = text::first_word(lines.first()?).0.replace('/', "");
    in_rows().or_else(|| count(&first_word))
}
