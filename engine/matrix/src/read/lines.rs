//! Splits a typed or saved matrix into lines of cells, with whichever separator suits it.

use std::collections::HashMap;

use foregone_core::rules::{Error, Result};

use super::{CUT_SHORT, fault, labels::words, number, placed};
use crate::game::too_large;

/// The separator is chosen on so many lines, and so much of each.
const SAMPLE_LINES: usize = 40;
const SAMPLE_BYTES: usize = 4096;
/// Room for the largest game, with a line for each cell.
const MAX_LINES: usize = 1_100_000;
pub(super) const MAX_FIELDS: usize = 5 * MAX_LINES;
const MAX_LINE_BYTES: usize = 8 << 20;

/// A line that starts so is a caption even with a number in it, as in `Player 2`.
const CAPTIONS: [&str; 8] = [
    "player", "payoff", "payoffs", "game", "matrix", "table", "example", "figure",
];
/// What a spreadsheet saves for a failed formula. It is a bad payoff, not a comment.
const FAILURES: [&str; 7] = [
    "#N/A", "#DIV/", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!",
];

/// In order of preference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Separator {
    Tab,
    Bar,
    Semicolon,
    /// As in `3,3, 0,5`.
    CommaAndSpace,
    Comma,
    Space,
}

#[derive(Default)]
pub(super) struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
    /// Trimmed, with no empty ones at the end, and at first never none.
    pub cells: Vec<String>,
    /// A row's label, once it has been taken from the cells.
    pub label: Option<String>,
    pub follows_gap: bool,
    /// Whether it names what follows, and so is no row even if it has a number.
    pub is_caption: bool,
}

impl Line<'_> {
    pub fn has_numbers(&self) -> bool {
        self.cells.iter().any(|cell| is_payoff(cell))
    }

    /// The parts of the text between runs of spaces, which are the labels of a heading that is
    /// lined up by eye.
    pub fn phrases(&self) -> Vec<String> {
        self.text
            .split("  ")
            .map(str::trim)
            .filter(|phrase| !phrase.is_empty())
            .map(String::from)
            .collect()
    }

    /// Whether it leaves a blank over the first word of `row`.
    pub fn is_indented_over(&self, row: &Line) -> bool {
        let indent = self.text.chars().take_while(|c| c.is_whitespace()).count();
        let under: String = row.text.chars().take(indent + 1).collect();
        under.trim_start().contains(char::is_whitespace)
    }

    /// Whether it leaves that blank, and each other word of `row` ends under one of its own, as R
    /// and pandas print.
    pub fn is_printed_over(&self, row: &Line) -> bool {
        if !self.is_indented_over(row) {
            return false;
        }
        let ends = self.word_ends();
        let row_ends = row.word_ends();
        row_ends.len() > 2
            && row_ends[1..]
                .iter()
                .all(|end| ends.binary_search(end).is_ok())
    }

    /// The column after each word.
    fn word_ends(&self) -> Vec<usize> {
        let following = self.text.chars().skip(1).chain([' ']);
        let pairs = (1..).zip(self.text.chars().zip(following));
        pairs
            .filter(|(_, (c, next))| !c.is_whitespace() && next.is_whitespace())
            .map(|(end, _)| end)
            .collect()
    }
}

/// The payoffs of a cell, as in `3`, `3,5`, `(3; 5)` or `3 5`.
pub(super) fn parts(cell: &str) -> impl Iterator<Item = &str> {
    let inside = cell
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'))
        .unwrap_or(cell);
    inside
        .split(|c: char| matches!(c, ',' | ';' | '|') || c.is_whitespace())
        .filter(|part| !part.is_empty())
}

pub(super) fn is_payoff(cell: &str) -> bool {
    let has_hole = cell
        .split([',', ';', '|'])
        .any(|part| part.trim().is_empty());
    !has_hole && parts(cell).next().is_some() && parts(cell).all(number::is_numeric)
}

/// Whether a cell could be a label. One that opens a pair of payoffs is a mistake for that.
pub(super) fn is_word(cell: &str) -> bool {
    !is_payoff(cell) && (!cell.starts_with('(') || !cell.contains(char::is_numeric))
}

/// How many of the cells, from the first, could be labels.
pub(super) fn leading_words(cells: &[String]) -> usize {
    cells.iter().take_while(|cell| is_word(cell)).count()
}

/// Whether only white space separates a cell's payoffs.
pub(super) fn is_spaced(cell: &str) -> bool {
    cell.contains(char::is_whitespace) && !cell.contains([',', ';', '('])
}

/// The lines that hold anything but comments and rules. There is at least one.
pub(super) fn split(text: &str) -> Result<(Vec<Line<'_>>, Separator)> {
    if let Some(place) = text.lines().position(tells_of_omission) {
        return Err(fault(place + 1, CUT_SHORT));
    }
    let kept = || {
        (1..)
            .zip(text.lines())
            .filter_map(|(number, line)| Some((number, content(line)?)))
    };
    let numbered = numbered_captions(text);
    let is_caption = |line: &str| is_caption(line) || numbered.contains(&line.trim());
    let is_sample = |line: &&str| line.contains(|c: char| c.is_ascii_digit()) && !is_caption(line);
    let sample: Vec<_> = kept()
        .map(|(_, line)| line)
        .filter(is_sample)
        .take(SAMPLE_LINES)
        .collect();
    let separator = Separator::choose(&sample);

    let mut lines = Vec::new();
    let mut follows_gap = false;
    let mut fields = 0;
    for (number, text) in kept() {
        if text.len() > MAX_LINE_BYTES {
            return Err(placed(
                number,
                Error::Refused(format!(
                    "a line may be at most {} MiB",
                    MAX_LINE_BYTES >> 20
                )),
            ));
        }
        let cells = separator.cells(text);
        if cells.is_empty() {
            follows_gap = true;
            continue;
        }
        fields += cells.len();
        if fields > MAX_FIELDS || lines.len() == MAX_LINES {
            return Err(placed(number, too_large()));
        }
        if text.matches('"').count() % 2 == 1 && text.trim_start().starts_with('"') {
            return Err(fault(
                number,
                "a quote is opened and not closed on its line",
            ));
        }
        lines.push(Line {
            number,
            text,
            cells,
            label: None,
            follows_gap,
            is_caption: is_caption(text),
        });
        follows_gap = false;
    }
    if lines.is_empty() {
        return Err(Error::Input("it is empty".into()));
    }
    Ok((lines, separator))
}

/// Whether R or pandas shows here that it has not printed everything, as in `1 2 ... 9` or
/// `# ... with 5 more rows`.
fn tells_of_omission(line: &str) -> bool {
    let line = line.trim_start();
    let is_footer = ["# ℹ ", "# i ", "# … ", "# ... "]
        .iter()
        .any(|start| line.starts_with(start));
    if is_footer {
        return line.contains(" more row") || line.contains(" more variable");
    }
    let is_dots = |word: &str| matches!(word, "..." | "..");
    let cells = || line.split_whitespace().skip(1);
    let is_row = || !line.starts_with('#') && cells().all(|cell| is_dots(cell) || is_payoff(cell));
    (cells().any(is_dots) && cells().count() > 1 && is_row()) || line.starts_with("[ reached ")
}

/// A line without its comment. `None` if it is all comment.
pub(super) fn without_comment(line: &str) -> Option<&str> {
    let starts = |start: &&str| line.trim_start().starts_with(start);
    // A heading may name its first column `#`.
    let is_cell = FAILURES.iter().chain(&["#,", "#;"]).any(starts);
    let is_comment = ["#", "//", "```"].iter().any(starts) && !is_cell;
    let end = line.find(" # ").or(line.find("\t# ")).unwrap_or(line.len());
    (!is_comment).then_some(&line[..end])
}

/// The part of a line that holds cells. `None` for a comment, a prompt, a rule or a tibble's
/// `<dbl> <dbl>`.
pub(super) fn content(line: &str) -> Option<&str> {
    let line = without_comment(line)?;
    let trimmed = line.trim();
    let is_rule = (trimmed.contains("--") || trimmed.contains("=="))
        && trimmed.chars().all(|c| "-=+|: ".contains(c));
    let is_type = |word: &str| word.starts_with('<') && word.ends_with('>');
    let is_types = !trimmed.is_empty() && trimmed.split_whitespace().all(is_type);
    if is_rule || is_types || matches!(trimmed, ">" | ">>>") || trimmed.starts_with("sep=") {
        return None;
    }
    // A row may be printed as a list, and pandas marks a heading that goes on below with a
    // backslash.
    let list = trimmed
        .strip_prefix('[')
        .and_then(|rest| rest.trim_end_matches(',').strip_suffix(']'));
    let list = list.filter(|list| is_payoff(list) && parts(list).count() > 1);
    Some(
        list.or(line.trim_end().strip_suffix("  \\"))
            .unwrap_or(line),
    )
}

/// Whether it starts or ends as a caption or a prompt does, and has at most one number.
fn is_caption(text: &str) -> bool {
    let is_named = words(text).next().is_some_and(|word| {
        CAPTIONS
            .iter()
            .any(|known| word.eq_ignore_ascii_case(known))
    });
    let mut numbers = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| is_payoff(word));
    let is_command = text.starts_with("> ") || text.starts_with(">>> ");
    (is_named || is_command || text.trim_end().ends_with([':', '='])) && numbers.nth(1).is_none()
}

/// Lines that differ only in a last 1 or 2, as `Spieler 1` and `Spieler 2` do, are captions in any
/// language. In a matrix of one column they would be rows, so another line must have more numbers.
fn numbered_captions(text: &str) -> Vec<&str> {
    let ending_in = |number: &'static str| {
        let is_words =
            |stem: &str| stem.starts_with(char::is_alphabetic) && !stem.contains(char::is_numeric);
        let lines = text.lines().map(str::trim);
        lines.filter_map(move |line| {
            Some((
                line.strip_suffix(number).filter(|stem| is_words(stem))?,
                line,
            ))
        })
    };
    let firsts: HashMap<_, _> = ending_in(" 1").collect();
    let captions =
        ending_in(" 2").find_map(|(stem, second)| Some(vec![*firsts.get(stem)?, second]));
    captions
        .filter(|_| text.lines().filter_map(content).any(is_row))
        .unwrap_or_default()
}

/// Whether a line has several numbers, whatever separates them.
pub(super) fn is_row(line: &str) -> bool {
    parts(line).filter(|part| is_payoff(part)).nth(1).is_some()
}

impl Separator {
    /// Whether it is one that programs save tables with, so that a cell may hold spaces or be
    /// empty.
    pub fn is_saved(self) -> bool {
        self != Separator::Space
    }

    /// The one that makes the most lines into payoffs.
    fn choose(lines: &[&str]) -> Separator {
        use Separator::*;
        let score = |separator: &Separator| {
            let split: Vec<_> = lines
                .iter()
                .map(|line| separator.first_cells(line))
                .collect();
            // If few lines are rows of a matrix, the best separator is the one that isolates the
            // most numbers.
            let numbers = split
                .iter()
                .flatten()
                .filter(|cell| is_payoff(cell))
                .count();
            let fit: usize = split.iter().map(|cells| separator.fit(cells)).sum();
            if 2 * fit > lines.len() {
                (fit, 0)
            } else {
                (0, numbers)
            }
        };
        [Tab, Bar, Semicolon, CommaAndSpace, Comma, Space]
            .into_iter()
            .rev()
            .max_by_key(score)
            .unwrap_or(Space)
    }

    /// The cells that lie wholly in the start of a line.
    fn first_cells(self, line: &str) -> Vec<String> {
        let start = &line[..line.floor_char_boundary(SAMPLE_BYTES)];
        let mut cells = self.cells(start);
        cells.pop_if(|_| start.len() < line.len());
        cells
    }

    /// From 0 to 2: how much a line that is split so looks like a row of payoffs.
    fn fit(self, cells: &[String]) -> usize {
        let payoffs = &cells[cells.iter().take_while(|cell| !is_payoff(cell)).count()..];
        let spaced = payoffs.iter().filter(|cell| is_spaced(cell)).count();
        let is_tight_pair = |cell: &String| parts(cell).count() == 2 && !cell.contains(' ');
        let most = payoffs
            .iter()
            .map(|cell| parts(cell).count())
            .max()
            .unwrap_or(0);
        // Three numbers in a cell are more likely a row that has not been split than a game of
        // three players.
        if !payoffs.iter().all(|cell| is_payoff(cell))
            || (most > 2 && (self != Separator::Space || payoffs.len() == 1))
        {
            return 0;
        }
        match self {
            Separator::Space => (most * payoffs.len()).min(2),
            Separator::CommaAndSpace if payoffs.len() < 2 || !payoffs.iter().all(is_tight_pair) => {
                0
            }
            // `3,3 0,5` split at its commas has one spaced pair among single numbers.
            _ if spaced > 0 && spaced < payoffs.len() => 0,
            // So has `T 3,3 0,5 0`, whose first number would end the label.
            Separator::Comma
                if spaced > 0 && is_word(&cells[0]) && parts(&cells[0]).skip(1).any(is_payoff) =>
            {
                0
            }
            _ if cells.len() == 1 && most > 1 => 0,
            _ => payoffs.len().min(2),
        }
    }

    fn cells(self, line: &str) -> Vec<String> {
        let line = line.replace(" / ", "/").replace(")(", ") (");
        let mut cells = match self {
            Separator::Tab => fields(&line, '\t'),
            Separator::Bar => fields(line.trim().strip_prefix('|').unwrap_or(&line), '|'),
            Separator::Semicolon => fields(&line, ';'),
            Separator::CommaAndSpace => fields(&line.replace(", ", "\t"), '\t'),
            Separator::Comma => fields(&line, ','),
            Separator::Space => {
                let words: Vec<_> = line
                    .split_whitespace()
                    .filter(|&word| word != "|")
                    .collect();
                fields(
                    &words
                        .join(" ")
                        .trim_end_matches([',', ';'])
                        .replace(" ,", ",")
                        .replace(", ", ","),
                    ' ',
                )
            }
        };
        if self == Separator::Tab {
            // People line columns up with several tabs. Only an empty corner means something.
            let mut is_first = true;
            cells.retain(|cell| std::mem::take(&mut is_first) || !cell.is_empty());
        }
        cells.truncate(
            cells
                .iter()
                .rposition(|cell| !cell.is_empty())
                .map_or(0, |last| last + 1),
        );
        cells
    }
}

/// The fields of a line. A delimiter inside the quotes or parentheses that open a field is part of
/// that field.
fn fields(line: &str, delimiter: char) -> Vec<String> {
    let mut fields = Vec::new();
    let mut start = 0;
    let mut opener = None;
    let mut is_open = false;
    for (place, c) in line.char_indices() {
        if c == delimiter && !is_open && fields.len() < MAX_FIELDS {
            fields.push(unquoted(&line[start..place]));
            start = place + 1;
            opener = None;
        } else if opener.is_none() && !c.is_whitespace() {
            opener = Some(c);
            is_open = matches!(c, '"' | '(');
        } else if matches!((opener, c), (Some('"'), '"') | (Some('('), ')')) {
            // A doubled quote closes the field and opens it again.
            is_open = c == '"' && !is_open;
        }
    }
    fields.push(unquoted(&line[start..]));
    fields
}

fn unquoted(field: &str) -> String {
    let field = field.trim();
    match field
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    {
        Some(inside) => inside.trim().replace("\"\"", "\""),
        None => field.into(),
    }
}
