//! Whether play reaches a position on three ranks, in time in line with the width.
//!
//! Every move but the last takes a pawn from home to the middle rank. So each middle square has a
//! *history*: a step by a pawn of its own file, and then captures by pawns of the files beside it,
//! with the sides taking turns. The histories do not hinder each other. They can be woven into one
//! game if the sides' numbers of moves suit the player to move, and White opens at least one.

use foregone_core::rules::Side;

use super::{
    grid::{BLACK, Grid, Square, WHITE},
    variant::Variant,
};

const MIDDLE: usize = 1;

/// What the histories of the files so far ask of the next file.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Border {
    /// For each side, 1 if its pawn has captured across the border to the right.
    rightwards: [u8; 2],
    /// The same, to the left.
    leftwards: [u8; 2],
    white_opens: bool,
}

/// Whether play leads from one position to the other. It can tell only from the start, on three
/// ranks, and where captures are not forced.
pub fn leads_to(from: &Grid, to: &Grid, variant: Variant) -> Option<bool> {
    if variant.chess || variant.forced_capture || *from != Grid::start(3, from.files) {
        return None;
    }
    Some(to == from || has_histories(to) || before_crossing(to).any(|grid| has_histories(&grid)))
}

/// The positions from which the last move has taken a pawn to its far rank.
fn before_crossing(grid: &Grid) -> impl Iterator<Item = Grid> {
    let side = !grid.mover;
    let rank = grid.far_rank(side);
    let crossed = grid.rank(rank).iter().position(|&pawn| pawn == Some(side));
    crossed.into_iter().flat_map(move |file| {
        let sources = file.saturating_sub(1)..grid.files.min(file + 2);
        sources.filter_map(move |source| {
            let mut before = grid.clone();
            before.mover = side;
            *before.at_mut(Square { rank, file }) = (source != file).then_some(!side);
            let middle = before.at_mut(Square {
                rank: MIDDLE,
                file: source,
            });
            middle.replace(side).is_none().then_some(before)
        })
    })
}

/// Whether at least one move, and none to a far rank, leads here from the start.
fn has_histories(grid: &Grid) -> bool {
    let home = |side: Side| grid.rank(grid.far_rank(!side));
    let moves = |side: Side| home(side).iter().filter(|pawn| pawn.is_none()).count();
    let alternates = moves(WHITE) == moves(BLACK) + usize::from(grid.mover == BLACK);
    if !alternates || grid.has_crossed(WHITE) || grid.has_crossed(BLACK) {
        return false;
    }
    let mut borders = vec![Border::default()];
    for (file, &middle) in grid.rank(MIDDLE).iter().enumerate() {
        let moved = Side::BOTH.map(|side| u8::from(home(side)[file].is_none()));
        let mut next = Vec::new();
        for left in &borders {
            for crossings in 0..16u8 {
                let bit = |place: u8| crossings >> place & 1;
                let right = Border {
                    rightwards: [bit(0), bit(1)],
                    leftwards: [bit(2), bit(3)],
                    white_opens: left.white_opens,
                };
                if let Some(right) = fit(left, moved, middle, right)
                    && !next.contains(&right)
                {
                    next.push(right);
                }
            }
        }
        borders = next;
    }
    borders.contains(&Border {
        white_opens: true,
        ..Border::default()
    })
}

/// Completes the right border of a file, if its middle square has a history between these borders.
/// `moved` is 1 for each side whose pawn has left home.
fn fit(left: &Border, moved: [u8; 2], middle: Option<Side>, mut right: Border) -> Option<Border> {
    let steps = |side: Side| moved[side].checked_sub(left.leftwards[side] + right.rightwards[side]);
    let captures = |side: Side| left.rightwards[side] + right.leftwards[side];
    let opener = match (steps(WHITE)?, steps(BLACK)?) {
        (0, 0) => {
            let is_untouched = middle.is_none() && captures(WHITE) + captures(BLACK) == 0;
            return is_untouched.then_some(right);
        }
        (1, 0) => WHITE,
        (0, 1) => BLACK,
        _ => return None,
    };
    let last = match captures(!opener).checked_sub(captures(opener))? {
        0 => opener,
        1 => !opener,
        _ => return None,
    };
    right.white_opens |= opener == WHITE;
    (middle == Some(last)).then_some(right)
}
