//! Reads a cell under one meaning of its commas.

use std::borrow::Cow;

use super::{
    Comma,
    lines::{is_payoff, parts},
};

/// Whether a cell holds more than one payoff.
pub(super) fn is_pair(cell: &str, comma: Option<Comma>) -> bool {
    is_payoff(cell) && parts(&plainly(cell, comma.unwrap_or(Comma::Pair))).count() > 1
}

/// A cell without the commas that belong to its numbers.
pub(super) fn plainly(cell: &str, comma: Comma) -> Cow<'_, str> {
    let is_digit = |c: char| c.is_ascii_digit();
    let is_inner = |place: usize| {
        let digits = cell[place + 1..]
            .chars()
            .take_while(|&c| is_digit(c))
            .count();
        cell[..place].ends_with(is_digit)
            && (digits == 3 || (digits > 0 && comma == Comma::Decimal))
    };
    if comma == Comma::Pair {
        return cell.into();
    }
    let point = (comma == Comma::Decimal).then_some('.');
    cell.char_indices()
        .filter_map(|(place, c)| {
            if c == ',' && is_inner(place) {
                point
            } else {
                Some(c)
            }
        })
        .collect()
}
