//! The words of a pasted board, and what stands around them: decoration, coordinates and titles.

use crate::rules::text;

const ALPHABET: &str = "abcdefghijklmnopqrstuvwxyz";

/// Whether this character ends a line.
pub fn ends_line(c: char) -> bool {
    c == '\n' || c == '\r'
}

/// Whether this character is a vertical bar of a frame.
pub fn is_bar(c: char) -> bool {
    matches!(c, '|' | '│' | '┃' | '║')
}

/// Whether it separates cells, so that two in a row have an empty cell between them.
pub fn separates_cells(c: char) -> bool {
    is_bar(c) || matches!(c, ',' | ';' | '\t')
}

/// Whether only a horizontal rule has it. Dashes and underscores may be empty cells too.
pub fn is_of_rule(c: char) -> bool {
    matches!(c, '+' | '=' | '\u{2500}'..='\u{257f}') && !is_bar(c)
}

/// Whether it is never part of a cell.
pub fn is_decoration(c: char) -> bool {
    c.is_whitespace()
        || separates_cells(c)
        || is_of_rule(c)
        || matches!(c, '/' | '[' | ']' | '"' | '\'' | '`' | ':')
}

/// The words of a text, without the decoration around them.
pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(is_decoration).filter(|word| !word.is_empty())
}

/// Splits `text` where `part`, which is a slice of it, starts.
pub fn split_before<'a>(text: &'a str, part: &str) -> (&'a str, &'a str) {
    text.split_at(part.as_ptr().addr() - text.as_ptr().addr())
}

/// What follows `part`, which is a slice of `text`.
pub fn after<'a>(text: &'a str, part: &str) -> &'a str {
    &split_before(text, part).1[part.len()..]
}

/// A row without its label, and without the bar or comma that sets the label off.
pub fn unlabelled(line: &str) -> &str {
    let cells = words(line)
        .next()
        .map_or(line, |label| after(line, label))
        .trim_start_matches([' ', ':', '"']);
    cells.strip_prefix(separates_cells).unwrap_or(cells)
}

/// Whether the line has a word of prose: one with no digit, and with three letters that are not
/// among the `marks`.
pub fn has_prose(line: &str, marks: &str) -> bool {
    let is_foreign = |c: &char| c.is_alphabetic() && !marks.contains(c.to_ascii_lowercase());
    let mut parts = words(line).flat_map(|word| word.split('-'));
    parts.any(|word| {
        !word.contains(|c: char| c.is_ascii_digit()) && word.chars().filter(is_foreign).count() >= 3
    })
}

/// The place of a label such as `c` in the alphabet, from 1.
pub fn letter(label: &str) -> Option<usize> {
    let is_letters = label.len() <= 4 && label.bytes().all(|byte| byte.is_ascii_alphabetic());
    let ((_, column), _) = is_letters
        .then(|| format!("{label}1"))
        .as_deref()
        .and_then(text::read_square)?;
    Some(column + 1)
}

/// A line that labels the columns.
#[derive(Clone, Copy)]
pub struct Heading {
    /// How many columns it labels.
    pub columns: usize,
    /// Whether the labels are letters, not numbers.
    pub is_lettered: bool,
    /// The labels run from right to left, as when a chessboard is seen from Black's side.
    pub is_mirrored: bool,
}

impl Heading {
    /// Reads the labels that a line starts with: `a b c`, `abc`, `c b a`, `1 2 3` or `0 1 2`.
    /// Returns the rest too.
    pub fn read(line: &str) -> Option<(Heading, &str)> {
        let first = words(line).next()?;
        if first.len() > 1
            && ALPHABET
                .get(..first.len())
                .is_some_and(|due| first.eq_ignore_ascii_case(due))
        {
            return Some((
                Heading {
                    columns: first.len(),
                    is_lettered: true,
                    is_mirrored: false,
                },
                after(line, first),
            ));
        }
        let is_lettered = letter(first).is_some();
        let value = |label: &str| {
            if is_lettered {
                letter(label)
            } else {
                label.parse::<u16>().ok().map(usize::from)
            }
        };
        let start = value(first)?;
        let is_mirrored = is_lettered && start > 1;
        let due = |count: usize| {
            if is_mirrored {
                start.checked_sub(count)
            } else {
                Some(start + count)
            }
        };
        let in_order = |&(count, label): &(usize, &str)| {
            value(label).is_some_and(|value| Some(value) == due(count))
        };
        let (count, last) = words(line).enumerate().take_while(in_order).last()?;
        let columns = count + 1;
        let is_heading = if is_lettered {
            !is_mirrored || columns == start
        } else {
            start <= 1 && columns > 1
        };
        is_heading.then(|| {
            (
                Heading {
                    columns,
                    is_lettered,
                    is_mirrored,
                },
                after(line, last),
            )
        })
    }

    /// The same, for a line that has nothing else.
    pub fn of_line(line: &str) -> Option<Heading> {
        Heading::read(line)
            .filter(|(_, rest)| words(rest).next().is_none())
            .map(|(heading, _)| heading)
    }
}
