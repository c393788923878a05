//! Tells what the commas, points and spaces inside a matrix's cells mean, and refuses to guess
//! where it is in doubt.

use foregone_core::rules::{Advice, Result, text};

use super::{
    Comma,
    commas::plainly,
    fault,
    layout::{Block, Reading},
    lines::{Separator, is_payoff, parts},
    number,
};
use crate::note::Note;

/// Every cell of payoffs, with its line. Labels and mistakes are left to other steps.
fn cells<'a>(blocks: &'a [Block]) -> impl Iterator<Item = (usize, &'a String)> {
    let rows = blocks.iter().flat_map(|block| &block.rows);
    rows.flat_map(|row| row.cells.iter().map(|cell| (row.number, cell)))
        .filter(|(_, cell)| is_payoff(cell))
}

/// What the commas in these matrices mean.
pub(super) fn comma(blocks: &[Block], reading: &mut Reading) -> Result<Comma> {
    check_thousands(blocks, reading.separator, reading.hints.comma)?;
    reading.hints.comma.map_or_else(
        || guess_comma(blocks, reading.separator, &mut reading.notes),
        Ok,
    )
}

/// Commas separate the two payoffs, unless the file is as a spreadsheet would save numbers with
/// commas in them.
fn guess_comma(blocks: &[Block], separator: Separator, notes: &mut Vec<Note>) -> Result<Comma> {
    let cells = || cells(blocks);
    let Some((line, example)) = cells().find(|(_, cell)| cell.contains(',')) else {
        return Ok(Comma::Pair);
    };
    let are_numbers = |comma: Comma| {
        cells().all(|(_, cell)| !cell.contains('(') && number::read(&plainly(cell, comma)).is_ok())
            && (comma == Comma::Thousands || !cells().any(|(_, cell)| cell.contains('.')))
    };
    let example = text::quote(example);
    let are_pairs = cells().all(|(_, cell)| parts(cell).count() == 2);
    let is_saved = matches!(
        separator,
        Separator::Semicolon | Separator::Tab | Separator::Comma
    );
    let other = match separator {
        Separator::Semicolon if are_numbers(Comma::Decimal) => "decimal",
        _ if is_saved && are_pairs && are_numbers(Comma::Thousands) => "thousands",
        Separator::Tab
            if are_pairs
                && are_numbers(Comma::Decimal)
                && !cells().any(|(_, cell)| cell.ends_with('0')) =>
        {
            let text = format!("{example} on line {line} is taken for two payoffs");
            notes.push(Note::unless(text, Advice::give("comma", &["decimal"])));
            return Ok(Comma::Pair);
        }
        _ => return Ok(Comma::Pair),
    };
    if are_pairs {
        let error = fault(line, format!("{example} could be two payoffs or one"));
        return Err(error.advised(Advice::give("comma", &["pair", other])));
    }
    notes.push(Note::new(format!(
        "commas, as in {example} on line {line}, are taken for decimal points"
    )));
    Ok(Comma::Decimal)
}

/// Many countries group thousands by a space or a point, so that `1 250` and `1.250` may each be
/// one whole number.
fn check_thousands(blocks: &[Block], separator: Separator, comma: Option<Comma>) -> Result<()> {
    let is_point: fn(char) -> bool = |c| c == '.';
    let suspects = [
        // Where the point is the decimal mark, a spreadsheet does not put semicolons between cells.
        (
            "point",
            is_point,
            separator == Separator::Semicolon && comma.is_none(),
        ),
        (
            "space",
            char::is_whitespace,
            separator != Separator::Space && comma != Some(Comma::Pair),
        ),
    ];
    for (name, is_mark, _) in suspects
        .into_iter()
        .filter(|&(.., is_possible)| is_possible)
    {
        let mut marked = cells(blocks)
            .filter(|(_, cell)| cell.contains(is_mark))
            .peekable();
        let Some(&(line, example)) = marked.peek() else {
            continue;
        };
        if marked.all(|(_, cell)| is_grouped(cell, is_mark)) {
            let cause = format!(
                "the {name} in {} could part thousands, and then the numbers must be \
                 saved without it",
                text::quote(example)
            );
            return Err(fault(line, cause).advised(Advice::give("comma", &["pair"])));
        }
    }
    Ok(())
}

/// Whether a cell could be one number with this mark between its thousands.
fn is_grouped(cell: &str, is_mark: fn(char) -> bool) -> bool {
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    let bare = cell.trim_matches(|c: char| !c.is_ascii_digit() && !matches!(c, '(' | '.'));
    let (whole, fraction) = bare
        .split_once(|c| matches!(c, ',' | '.') && !is_mark(c))
        .unwrap_or((bare, ""));
    let Some((first, rest)) = whole.split_once(is_mark) else {
        return false;
    };
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && rest
            .split(is_mark)
            .all(|group| group.len() == 3 && is_digits(group))
        && is_digits(first)
        && is_digits(fraction)
}
