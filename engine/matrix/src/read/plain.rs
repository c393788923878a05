//! Makes a game of a typed or saved matrix: one of pairs, one for each player, or one for a zero-sum game.

use foregone_core::rules::{Error, Result, text};
use num_rational::BigRational;

use super::{
    Comma, counted, fault,
    layout::{self, Block},
    lines::{self, Separator, parts},
    marks::{check_thousands, guess_comma, plainly},
    number, placed,
};
use crate::Game;

pub(super) fn read(text: &str, comma: Option<Comma>) -> Result<Game> {
    let ((lines, separator), mut notes) = (lines::split(text)?, Vec::new());
    let blocks = layout::blocks(&lines, separator, &mut notes)?;
    let first = &blocks[0];
    let (rows, width) = (first.rows.len(), first.rows[0].cells.len());
    if rows == 1
        && separator == Separator::Semicolon
        && first.rows[0]
            .cells
            .iter()
            .any(|cell| lines::is_spaced(cell))
    {
        return Err(fault(
            first.rows[0].line,
            "a semicolon does not end a row; put each row on a line of its own",
        ));
    }
    check_thousands(&blocks, separator, comma)?;
    let comma = comma.map_or_else(|| guess_comma(&blocks, separator, &mut notes), Ok)?;
    let is_pairs = parts(&plainly(&first.rows[0].cells[0], comma)).count() > 1;
    // A spreadsheet may give each payoff a cell, and each pair of cells a label.
    let is_spread = !is_pairs
        && blocks.len() == 1
        && separator != Separator::Space
        && has_labels_for_pairs(first);
    let columns = if is_spread { width / 2 } else { width };
    Game::admit([rows, columns])?;

    let mut payoffs = read_payoffs(first, comma, 1 + usize::from(is_pairs))?.into_iter();
    let cells: Vec<_> = match blocks.get(1) {
        Some(second) if is_pairs => {
            return Err(fault(
                second.rows[0].line,
                "a second matrix starts here, but the first has both players' payoffs",
            ));
        }
        Some(second) => {
            check_order(first, second)?;
            check_same_labels(first, second, width)?;
            payoffs
                .zip(read_payoffs(second, comma, 1)?)
                .map(Into::into)
                .collect()
        }
        None if is_pairs || is_spread => {
            std::iter::from_fn(|| Some([payoffs.next()?, payoffs.next()?])).collect()
        }
        None => payoffs.map(|payoff| [payoff.clone(), -payoff]).collect(),
    };
    let mut game = Game {
        notes,
        ..Game::new([rows, columns], &cells)?
    };
    game.label(
        0,
        &first
            .rows
            .iter()
            .map(|row| row.label.clone().unwrap_or_default())
            .collect::<Vec<_>>(),
    );
    let labels = column_labels(first, columns)?;
    game.label(1, labels.as_deref().unwrap_or_default());
    for label in game.strategies.iter().filter_map(|labels| labels.last()) {
        if ["total", "sum"].contains(&label.to_lowercase().as_str()) {
            game.notes.push(format!(
                "{} is taken for a strategy; remove it if it adds up the others",
                text::quote(label)
            ));
        }
    }
    let title = first.above[..first.above.len() - usize::from(labels.is_some())].first();
    let title = title.filter(|_| {
        blocks
            .get(1)
            .is_none_or(|second| second.above.len() < first.above.len())
    });
    game.title = title
        .map_or("", |line| {
            line.text.trim_matches([',', ';', '"', ' ', '\t'])
        })
        .into();
    Ok(game)
}

/// The labels on the line above a block, if it has one for each column.
fn column_labels(block: &Block, columns: usize) -> Result<Option<Vec<String>>> {
    let Some(line) = block.above.last().filter(|line| !layout::is_caption(line)) else {
        return Ok(None);
    };
    let words: Vec<_> = line
        .cells
        .iter()
        .filter(|cell| !cell.is_empty())
        .cloned()
        .collect();
    let phrases: Vec<_> = line
        .text
        .split("  ")
        .map(str::trim)
        .filter(|phrase| !phrase.is_empty())
        .map(String::from)
        .collect();
    let has_corner = !line.cells[0].is_empty() && block.rows[0].label.is_some();
    // With a corner there is one too many, but a label of two words is the likelier reason.
    let choices = [
        (&words[..], 0),
        (&phrases[..], 0),
        (&words[..], 1),
        (&phrases[..], 1),
        (&line.cells[1..], 0),
    ];
    let fits = |&(labels, extra): &(&[String], usize)| {
        labels.len() == columns + extra && (extra == 0 || has_corner)
    };
    match choices
        .into_iter()
        .find(fits)
        .map(|(labels, extra)| labels[extra..].to_vec())
    {
        None if line.cells[0].is_empty() && words.len() > 1 => {
            let (found, wanted) = (counted(words.len(), "label"), counted(columns, "cell"));
            Err(fault(
                line.number,
                format!("there are {found}, but the rows have {wanted}"),
            ))
        }
        labels => Ok(labels),
    }
}

fn has_labels_for_pairs(block: &Block) -> bool {
    let labels = block
        .above
        .last()
        .filter(|line| line.cells[0].is_empty())
        .map_or(&[][..], |line| &line.cells);
    let count = labels.iter().filter(|label| !label.is_empty()).count();
    count > 1 && 2 * count == block.rows[0].cells.len()
}

/// Two matrices whose captions put the column player's first would be misread.
fn check_order(first: &Block, second: &Block) -> Result<()> {
    const NAMES: [[&str; 6]; 2] = [
        ["1", "one", "first", "i", "a", "row"],
        ["2", "two", "second", "ii", "b", "column"],
    ];
    let named = |block: &Block| {
        let captions = block
            .above
            .iter()
            .filter(|line| layout::is_caption(line) || line.text.to_lowercase().contains("player"));
        let words: Vec<_> = captions
            .flat_map(|line| layout::words(line))
            .map(str::to_lowercase)
            .collect();
        NAMES.map(|names| words.iter().any(|word| names.contains(&word.as_str())))
    };
    if [first, second].map(named) == [[false, true], [true, false]] {
        return Err(fault(
            second.rows[0].line,
            "the row player's matrix starts here, but it must come first",
        ));
    }
    Ok(())
}

/// A second matrix with its strategies in another order, or turned on its side, would be misread.
fn check_same_labels(first: &Block, second: &Block, columns: usize) -> Result<()> {
    let rows = first
        .rows
        .iter()
        .zip(&second.rows)
        .map(|(a, b)| (b.line, a.label.clone(), b.label.clone()));
    let [tops, other_tops] = [
        column_labels(first, columns)?,
        column_labels(second, columns)?,
    ]
    .map(Option::unwrap_or_default);
    // Labels that the first matrix does not have at all may be a caption's words.
    let tops = tops
        .iter()
        .zip(other_tops)
        .filter(|(_, other)| tops.contains(other));
    let line = second.above.last().map_or(0, |line| line.number);
    for (line, label, other) in tops
        .map(|(a, b)| (line, Some(a.clone()), Some(b)))
        .chain(rows)
    {
        if let Some((label, other)) = label
            .zip(other)
            .filter(|(a, b)| a.to_lowercase() != b.to_lowercase())
        {
            let [label, other] = [label, other].map(|label| text::quote(&label));
            return Err(fault(
                line,
                format!("the second matrix has {other} where the first has {label}"),
            ));
        }
    }
    Ok(())
}

/// The payoffs of a block in order, of which each cell must have `count`.
fn read_payoffs(block: &Block, comma: Comma, count: usize) -> Result<Vec<BigRational>> {
    let (mut payoffs, first) = (Vec::new(), &block.rows[0].cells[0]);
    for row in &block.rows {
        for cell in row.cells {
            read_cell(cell, first, comma, count, &mut payoffs)
                .map_err(|error| placed(row.line, error))?;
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
    let hint = if has_commas {
        "; if numbers have commas in them, give --comma decimal or --comma thousands"
    } else {
        ""
    };
    let is_padded =
        |part: &str| part.starts_with('0') && part[1..].starts_with(|c: char| c.is_ascii_digit());
    let cause = if has_commas && cell.split(',').skip(1).any(is_padded) {
        format!("is not a pair of payoffs{hint}")
    } else if comma == Comma::Decimal && cell.contains('.') {
        "has a point, but the decimal mark is a comma".into()
    } else if found > 2 {
        format!("has payoffs for {found} players, and only games of two can be solved")
    } else if found != count {
        format!(
            "has {}, but {} has {count}{hint}",
            counted(found, "payoff"),
            text::quote(first)
        )
    } else if found == 1 && cell.starts_with('(') {
        "has one payoff in parentheses; write both, or a minus sign for a loss".into()
    } else {
        return parts(&plain)
            .try_for_each(|part| number::read(part).map(|payoff| payoffs.push(payoff)));
    };
    Err(Error::Input(format!("{} {cause}", text::quote(cell))))
}
