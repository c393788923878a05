//! Splits a typed or saved matrix into lines of cells, with whichever separator suits it.

use foregone_core::rules::{Error, Result};

use super::{fault, number, placed};
use crate::game::{MAX_CELLS, too_large};

/// The separator is chosen on so many lines, and so much of each.
const SAMPLE_LINES: usize = 40;
const SAMPLE_BYTES: usize = 4096;
/// Room for two of the largest matrices, with their labels.
const MAX_LINES: usize = 25_000;
const MAX_FIELDS: usize = 3 * MAX_CELLS;
const MAX_LINE_BYTES: usize = 8 << 20;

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

pub(super) struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
    /// Trimmed, with no empty ones at the end, and never none.
    pub cells: Vec<String>,
    pub follows_gap: bool,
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

/// Whether only white space parts a cell's payoffs.
pub(super) fn is_spaced(cell: &str) -> bool {
    cell.contains(char::is_whitespace) && !cell.contains([',', ';', '('])
}

/// The lines that hold anything but comments and rules.
pub(super) fn split(text: &str) -> Result<(Vec<Line<'_>>, Separator)> {
    let kept = || {
        (1..)
            .zip(text.lines())
            .filter_map(|(number, line)| Some((number, without_comment(line)?)))
    };
    let with_digits = kept()
        .map(|(_, line)| line)
        .filter(|line| line.contains(|c: char| c.is_ascii_digit()));
    let separator = Separator::choose(&with_digits.take(SAMPLE_LINES).collect::<Vec<_>>());
    let (mut lines, mut follows_gap, mut fields) = (Vec::new(), false, 0);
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
            follows_gap: std::mem::take(&mut follows_gap),
        });
    }
    if lines.is_empty() {
        Err(Error::Input("it is empty".into()))
    } else {
        Ok((lines, separator))
    }
}

/// `None` for a line that is all comment, or a rule such as `|---|---|`.
fn without_comment(line: &str) -> Option<&str> {
    let trimmed = line.trim();
    // A spreadsheet's failed formula is a bad payoff, not a comment.
    let is_failure = [
        "#N/A", "#DIV/", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!",
    ]
    .map(|it| trimmed.starts_with(it));
    let is_comment = (trimmed.starts_with('#') && !is_failure.contains(&true))
        || trimmed.starts_with("//")
        || trimmed.starts_with("```");
    let is_rule = (trimmed.contains("--") || trimmed.contains("=="))
        && trimmed.chars().all(|c| "-=+|: ".contains(c));
    let end = line.find(" # ").or(line.find("\t# ")).unwrap_or(line.len());
    (!is_comment && !is_rule && !trimmed.starts_with("sep=")).then_some(&line[..end])
}

impl Separator {
    /// The one that makes the most lines into payoffs.
    fn choose(lines: &[&str]) -> Separator {
        use Separator::*;
        let score = |separator: &Separator| {
            let split: Vec<_> = lines
                .iter()
                .map(|line| separator.first_cells(line))
                .collect();
            // If every line has a mistake, the separator that isolates the most numbers names it best.
            let numbers = split
                .iter()
                .flatten()
                .filter(|cell| is_payoff(cell))
                .count();
            let fit: usize = split.iter().map(|cells| separator.fit(cells)).sum();
            (fit, if fit == 0 { numbers } else { 0 })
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
        // Three numbers in a cell are more likely a row that has not been split than a game of three players.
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
            _ if cells.len() == 1 && most > 1 => 0,
            _ => payoffs.len().min(2),
        }
    }

    fn cells(self, line: &str) -> Vec<String> {
        let line = line.replace(" / ", "/").replace(")(", ") (");
        let (line, delimiter) = match self {
            Separator::Tab => (line, b'\t'),
            Separator::Bar => (line.trim().strip_prefix('|').unwrap_or(&line).into(), b'|'),
            Separator::Semicolon => (line, b';'),
            Separator::CommaAndSpace => (line.replace(", ", "\t"), b'\t'),
            Separator::Comma => (line, b','),
            Separator::Space => {
                let words: Vec<_> = line
                    .split_whitespace()
                    .filter(|&word| word != "|")
                    .collect();
                (
                    words
                        .join(" ")
                        .trim_end_matches([',', ';'])
                        .replace(" ,", ",")
                        .replace(", ", ","),
                    b' ',
                )
            }
        };
        let mut cells = fields(&line, delimiter);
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

/// The fields of a line of CSV. A delimiter inside parentheses, or inside quotes that follow a space, is part of its field.
fn fields(line: &str, delimiter: u8) -> Vec<String> {
    if line
        .chars()
        .all(|c| c.is_whitespace() || c == '"' || c == char::from(delimiter))
    {
        return Vec::new();
    }
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .from_reader(line.as_bytes());
    let record = reader
        .records()
        .next()
        .and_then(|record| record.ok())
        .unwrap_or_default();
    let (mut fields, mut awaited) = (Vec::<String>::new(), None);
    for field in record.iter().take(MAX_FIELDS + 1) {
        if let Some((end, open)) = awaited.zip(fields.last_mut()) {
            open.extend([char::from(delimiter)].into_iter().chain(field.chars()));
            awaited = awaited.filter(|_| !field.contains(end));
        } else {
            let is_open = |&(start, end): &(char, char)| {
                field
                    .trim()
                    .strip_prefix(start)
                    .is_some_and(|rest| !rest.contains(end))
            };
            awaited = [('(', ')'), ('"', '"')]
                .into_iter()
                .find(is_open)
                .map(|(_, end)| end);
            fields.push(field.into());
        }
    }
    let unquoted = |field: &String| {
        let field = field.trim();
        field
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'))
            .unwrap_or(field)
            .trim()
            .into()
    };
    fields.iter().map(unquoted).collect()
}
