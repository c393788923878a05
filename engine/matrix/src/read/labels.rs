//! What the labels of rows and columns tell: that they count, that they form a series, or that they
//! name a player.

/// The words that name the row player, and the column player.
const SIDES: [&[&str]; 2] = [
    &["1", "one", "first", "i", "a", "row"],
    &["2", "two", "second", "ii", "b", "column", "col"],
];

/// The names of a column of row labels.
const CORNERS: [&str; 8] = [
    "",
    "#",
    "strategy",
    "strategies",
    "index",
    "id",
    "unnamed: 0",
    "...1",
];

/// The runs of letters and the runs of digits, so that `u_row1` gives `u`, `row` and `1`.
pub(super) fn words(label: &str) -> impl Iterator<Item = &str> {
    let mut rest = label;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let is_number = rest.chars().next()?.is_numeric();
        let end = rest.find(|c: char| !c.is_alphanumeric() || c.is_numeric() != is_number);
        let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
        rest = after;
        Some(word)
    })
}

/// Whether a cell can only be the one where the two players' labels meet.
pub(super) fn is_corner(cell: &str) -> bool {
    cell.contains('\\') || CORNERS.iter().any(|name| cell.eq_ignore_ascii_case(name))
}

/// Whether the cells are 0, 1, 2, ... or 1, 2, 3, ..., and are at least two.
pub(super) fn is_count(cells: &[impl AsRef<str>]) -> bool {
    let counts_from = |start: usize| {
        cells
            .iter()
            .zip(start..)
            .all(|(cell, number)| cell.as_ref() == number.to_string())
    };
    cells.len() > 1 && (counts_from(0) || counts_from(1))
}

/// Whether two or more labels differ only in a last number or letter, as `V1 V2`, `L C R` and
/// `Plan I, Plan II` do.
pub(super) fn is_series(labels: &[impl AsRef<str>]) -> bool {
    labels.len() > 1
        && labels
            .windows(2)
            .all(|pair| pattern(pair[0].as_ref()) == pattern(pair[1].as_ref()))
}

/// A label's words, with a last number or letter replaced by the first of its kind.
fn pattern(label: &str) -> Vec<&str> {
    let mut words: Vec<_> = words(label).collect();
    if let Some(last) = words.last_mut() {
        let is_letter = last.chars().count() == 1;
        if last.starts_with(char::is_numeric) {
            *last = "1";
        } else if (is_letter && last.starts_with(char::is_uppercase))
            || last.chars().all(|c| "IVX".contains(c))
        {
            *last = "A";
        } else if is_letter && last.starts_with(char::is_lowercase) {
            *last = "a";
        }
    }
    words
}

/// The player whom a text names, if it names just one: 0 for `Player 1` or `row payoff`, and 1 for
/// `u2`.
pub(super) fn side(text: &str) -> Option<usize> {
    let is_named = |names: &[&str]| {
        words(text).any(|word| names.iter().any(|name| word.eq_ignore_ascii_case(name)))
    };
    match SIDES.map(is_named) {
        [true, false] => Some(0),
        [false, true] => Some(1),
        _ => None,
    }
}
