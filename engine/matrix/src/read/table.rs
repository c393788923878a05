//! The steps by which a table becomes a game.

use foregone_core::rules::Result;

use super::{
    Hints, fault, index,
    layout::{self, Block, Reading},
    lines::{self, Separator, is_spaced},
    long, margins, marks, payoffs,
};
use crate::Game;

pub(super) fn read(text: &str, hints: Hints) -> Result<Game> {
    let (lines, separator) = lines::split(text)?;
    let mut reading = Reading {
        separator,
        hints,
        notes: Vec::new(),
    };
    let mut blocks = layout::blocks(lines, separator)?;
    if let Some(game) = long::read(&blocks, &mut reading)? {
        return Ok(Game {
            notes: reading.notes,
            ..game
        });
    }

    index::take_headers(&mut blocks, &mut reading)?;
    index::take_row_labels(&mut blocks, &mut reading)?;
    layout::close_gaps(&mut blocks, hints.comma);
    check_row_ends(&blocks, separator)?;
    let comma = marks::comma(&blocks, &mut reading)?;
    if let [block] = &mut blocks[..] {
        block.pair_up_columns(comma, separator);
    }
    for block in &mut blocks {
        block.label_columns(separator)?;
    }
    let mut blocks = layout::unwrapped(blocks)?;
    for block in &mut blocks {
        margins::remove(block, comma, &mut reading)?;
    }
    let game = payoffs::game(&blocks, comma)?;
    Ok(Game {
        title: title(&blocks).into(),
        notes: reading.notes,
        ..game
    })
}

/// Refuses the two ways of ending a row that could as well mean something else.
fn check_row_ends(blocks: &[Block], separator: Separator) -> Result<()> {
    let is_lone_row = |block: &Block| block.rows.len() == 1 && block.rows[0].label.is_none();
    let first = &blocks[0];
    if first.rows.len() == 1
        && separator == Separator::Semicolon
        && first.rows[0].cells.iter().any(|it| is_spaced(it))
    {
        return Err(fault(
            first.line(),
            "a semicolon does not end a row; put each row on a line of its own",
        ));
    }
    match blocks {
        [_, second] if blocks.iter().all(is_lone_row) && second.above.is_empty() => {
            let fix = format!("{}, and if two, write 'Player 2' there", payoffs::JOIN);
            Err(fault(
                second.line(),
                format!("this could be a second row or the second player's matrix; {fix}"),
            ))
        }
        _ => Ok(()),
    }
}

/// The first line of text, unless it labels the columns or is a caption like the second matrix's.
fn title<'a>(blocks: &[Block<'a>]) -> &'a str {
    let above = &blocks[0].above;
    let has_text = above.len() > usize::from(!blocks[0].columns.is_empty());
    let is_caption = blocks
        .get(1)
        .is_some_and(|second| second.above.len() >= above.len());
    if has_text && !is_caption {
        above[0].text.trim_matches([',', ';', '"', ' ', '\t'])
    } else {
        ""
    }
}
