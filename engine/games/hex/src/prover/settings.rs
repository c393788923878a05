//! The settings of the Hex search, as users name them.

use foregone_core::{
    job::{Setting, Settings},
    rules::Result,
};

use super::{
    board::Board,
    switches::{Ordering, Switches},
    vectors::Vectors,
};

/// A rule's name, what it does, and its switch.
type Rule = (&'static str, &'static str, fn(&mut Switches) -> &mut bool);

const RULES: [Rule; 11] = [
    (
        "dead-cells",
        "Fill in the cells whose neighbours make their colour irrelevant",
        |all| &mut all.dead_cells,
    ),
    (
        "captured-cells",
        "Fill in the pairs of cells that one player can always defend",
        |all| &mut all.captured_cells,
    ),
    (
        "cut-off-cells",
        "Fill in the cells that no minimal winning chain can use",
        |all| &mut all.cut_off_cells,
    ),
    (
        "dominated-moves",
        "Put off a move if another would gain its cell",
        |all| &mut all.dominated_moves,
    ),
    (
        "vulnerable-moves",
        "Skip a move if a reply would leave it dead",
        |all| &mut all.vulnerable_moves,
    ),
    (
        "connections",
        "Find virtual connections, by H-search",
        |all| &mut all.connections,
    ),
    (
        "detours",
        "Let H-search join two empty cells by more than a bridge",
        |all| &mut all.detours,
    ),
    (
        "must-play",
        "Skip the moves outside the carrier of a win of the opponent",
        |all| &mut all.must_play,
    ),
    (
        "shrinking",
        "Leave dead and captured cells out of carriers",
        |all| &mut all.shrinking,
    ),
    (
        "lessons",
        "Apply each proof to other positions that have the winner's stones and carrier",
        |all| &mut all.lessons,
    ),
    (
        "half-turns",
        "Search a position and its rotation by 180 degrees as one",
        |all| &mut all.half_turns,
    ),
];

fn ordering() -> Setting {
    Setting::one_of(
        "move-order",
        "Whether moves are ordered by the neural network, by electrical current, or row by row",
        &["network", "circuit", "cells"],
    )
}

fn focus() -> Setting {
    Setting::number(
        "focus",
        "The percentage of a position's moves, besides the best, that are searched side by side",
        Switches::DEFAULT.focus as u64,
        0..=100,
        &[0, 100],
    )
}

fn vectors() -> Setting {
    Setting::switch(
        "vectors",
        "Use AVX2 instructions, if the processor has them",
    )
}

/// Every setting that is particular to the Hex search.
pub fn declared() -> Vec<Setting> {
    let rules = RULES.map(|(name, about, _)| Setting::switch(name, about));
    rules
        .into_iter()
        .chain([ordering(), focus(), vectors()])
        .collect()
}

/// Takes the values that were chosen.
pub fn configure<const W: usize>(board: &mut Board<W>, settings: &Settings) -> Result<()> {
    for (name, about, switch) in RULES {
        *switch(&mut board.switches) = settings.is_on(&Setting::switch(name, about))?;
    }
    board.switches.ordering = match settings.text(&ordering())? {
        "circuit" => Ordering::Circuit,
        "cells" => Ordering::Cells,
        _ => Ordering::Network,
    };
    board.switches.focus = settings.number(&focus())? as usize;
    board.vectors = settings.is_on(&vectors())?.then(Vectors::detect).flatten();
    Ok(())
}
