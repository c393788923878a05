//! Makes a game of matrices that hold only payoffs: one of pairs, one for each player, or one for a
//! zero-sum game.

use foregone_core::rules::{Advice, Error, Result, text};
use num_rational::BigRational;

use super::{
    Comma,
    commas::{is_pair, plainly},
    counted, fault,
    labels::side,
    layout::Block,
    lines::{is_payoff, parts},
    number, placed,
};
use crate::Game;

pub(super) const JOIN: &str = "if they are one matrix, remove the line between them";

pub(super) fn game(blocks: &[Block], comma: Comma) -> Result<Game> {
    check_cells(blocks)?;
    let first = &blocks[0];
    let size = [first.rows.len(), first.width()];
    Game::admit(size)?;
    let has_pairs = is_pair(&first.rows[0].cells[0], Some(comma));
    let mut payoffs = read(first, comma, 1 + usize::from(has_pairs))?.into_iter();
    let cells: Vec<_> = match &blocks[1..] {
        [] if has_pairs => {
            std::iter::from_fn(|| Some([payoffs.next()?, payoffs.next()?])).collect()
        }
        [] => payoffs.map(|payoff| [payoff.clone(), -payoff]).collect(),
        [second] if has_pairs => {
            return Err(fault(
                second.line(),
                "a second matrix starts here, but the first has both players' payoffs",
            ));
        }
        [second] => {
            check_second(first, second)?;
            payoffs
                .zip(read(second, comma, 1)?)
                .map(Into::into)
                .collect()
        }
        [_, third, ..] => {
            return Err(fault(
                third.line(),
                "a third matrix starts here, and only games of two players can be solved",
            ));
        }
    };
    let mut game = Game::new(size, &cells)?;
    game.label(0, &first.row_labels());
    game.label(1, &first.columns);
    Ok(game)
}

/// Every cell must be payoffs, and every row as long as the first.
pub(super) fn check_cells(blocks: &[Block]) -> Result<()> {
    let width = blocks[0].width();
    for row in blocks.iter().flat_map(|block| &block.rows) {
        if let Some(cell) = row.cells.iter().find(|cell| !is_payoff(cell)) {
            return Err(fault(row.number, objection(cell)));
        }
        if row.cells.is_empty() {
            return Err(fault(row.number, "the row has no payoffs"));
        }
        if row.cells.len() != width {
            let found = counted(row.cells.len(), "cell");
            let cause = format!(
                "the row has {found}, but the row on line {} has {width}",
                blocks[0].line()
            );
            return Err(fault(row.number, cause));
        }
    }
    Ok(())
}

/// Why a cell is not payoffs.
fn objection(cell: &str) -> String {
    if cell.is_empty() {
        return "a cell is empty".into();
    }
    let part = parts(cell)
        .find(|part| !is_payoff(part))
        .filter(|_| cell.contains(char::is_numeric));
    format!("{} is not a number", text::quote(part.unwrap_or(cell)))
}

/// The second matrix must be the column player's, with the same strategies in the same places.
fn check_second(first: &Block, second: &Block) -> Result<()> {
    if first.rows.len() != second.rows.len() {
        let found = counted(second.rows.len(), "row");
        let cause = format!(
            "a second matrix starts here with {found}, but the first has {}; {JOIN}",
            first.rows.len()
        );
        return Err(fault(second.line(), cause));
    }
    if [first, second].map(player) == [Some(1), Some(0)] {
        return Err(fault(
            second.line(),
            "the row player's matrix starts here, but it must come first",
        ));
    }
    let heading = second.above.last().map_or(0, |line| line.number);
    for (label, other) in first.columns.iter().zip(&second.columns) {
        // Labels that the first matrix does not have at all may be a caption's words.
        if label != other && first.columns.contains(other) {
            check_label(heading, label, other)?;
        }
    }
    for (row, other_row) in first.rows.iter().zip(&second.rows) {
        if let (Some(label), Some(other)) = (&row.label, &other_row.label) {
            check_label(other_row.number, label, other)?;
        }
    }
    Ok(())
}

/// The player whom the nearest caption over a matrix names.
fn player(block: &Block) -> Option<usize> {
    let lines = block.above.iter().rev();
    let mut captions = lines.filter(|line| {
        line.is_caption || line.cells.len() == 1 || line.text.to_lowercase().contains("player")
    });
    captions.find_map(|line| side(line.text))
}

fn check_label(line: usize, label: &str, other: &str) -> Result<()> {
    if label.to_lowercase() == other.to_lowercase() {
        return Ok(());
    }
    Err(fault(
        line,
        format!(
            "the second matrix has {} where the first has {}",
            text::quote(other),
            text::quote(label)
        ),
    ))
}

/// The payoffs of a block in order, of which each cell must have `count`.
pub(super) fn read(block: &Block, comma: Comma, count: usize) -> Result<Vec<BigRational>> {
    let first = &block.rows[0].cells[0];
    let mut payoffs = Vec::new();
    for row in &block.rows {
        for cell in &row.cells {
            read_cell(cell, first, comma, count, &mut payoffs)
                .map_err(|error| placed(row.number, error))?;
        }
    }
    Ok(payoffs)
}

fn read_cell(
    cell: &str,
    first: &str,
    comma: Comma,
    count: usize,
    payoffs: &mut Vec<BigRational>,
) -> Result<()> {
    let plain = plainly(cell, comma);
    let found = parts(&plain).count();
    let has_commas = comma == Comma::Pair && (cell.contains(',') || first.contains(','));
    let is_padded =
        |part: &str| part.starts_with('0') && part[1..].starts_with(|c: char| c.is_ascii_digit());
    let cause = if has_commas && cell.split(',').skip(1).any(is_padded) {
        "is not a pair of payoffs".into()
    } else if comma == Comma::Decimal && cell.contains('.') {
        "has a point, but the decimal mark is a comma".into()
    } else if found > 2 {
        format!("has payoffs for {found} players, and only games of two can be solved")
    } else if found != count {
        format!(
            "has {}, but {} has {count}",
            counted(found, "payoff"),
            text::quote(first)
        )
    } else if found == 1 && cell.starts_with('(') {
        "has one payoff in parentheses; write both, or a minus sign for a loss".into()
    } else {
        for part in parts(&plain) {
            payoffs.push(number::read(part)?);
        }
        return Ok(());
    };
    let cause = format!("{} {cause}", text::quote(cell));
    if has_commas && found <= 2 {
        let error = Error::Input(format!("{cause}; its commas may be inside numbers"));
        return Err(error.advised(Advice::give("comma", &["decimal", "thousands"])));
    }
    Err(Error::Input(cause))
}
