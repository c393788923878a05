//! The orders in which a diagram can read the cells of a Hex board.
//!
//! The good ones go by diagonals, from the corner a1. On 6x6 that is 26 times as fast as by rows.

use foregone_diagram::placing::{Region, StoneBoard};

use super::rules::{BLACK, Hex, WHITE};

/// The cell with row and column exchanged, on a square board.
pub fn transposed<const W: usize>(hex: &Hex<W>, cell: usize) -> usize {
    cell % hex.columns() * hex.columns() + cell / hex.columns()
}

/// Whether transposing the region's base, and swapping the colours, leaves it the same.
pub fn is_symmetric<const W: usize>(region: &Region<Hex<W>>) -> bool {
    let Region { game, base, .. } = region;
    let has_twin = |cell| {
        game.has_stone(base, BLACK, cell) == game.has_stone(base, WHITE, transposed(game, cell))
    };
    game.rows() == game.columns() && (0..game.cell_count()).all(has_twin)
}

/// The region's cells, sorted by a key of their row and column.
fn sorted_by<const W: usize>(
    region: &Region<Hex<W>>,
    key: impl Fn(usize, usize) -> [usize; 3],
) -> Vec<usize> {
    let columns = region.game.columns();
    let mut cells = region.cells.clone();
    cells.sort_by_key(|cell| key(cell / columns, cell % columns));
    cells
}

/// Every diagonal in the same direction. Checkpoints that do not record their order have this one.
pub fn one_way<const W: usize>(region: &Region<Hex<W>>) -> Vec<usize> {
    let is_wide = region.game.columns() > region.game.rows();
    sorted_by(region, |row, column| {
        [row + column, if is_wide { column } else { row }, 0]
    })
}

/// Every cell of a square board next to its mirror image. A diagonal is read from its centre
/// outwards before the longest, and from its ends inwards from there on.
pub fn mirror_pairs<const W: usize>(region: &Region<Hex<W>>) -> Vec<usize> {
    let side = region.game.rows();
    sorted_by(region, |row, column| {
        let from_centre = row.abs_diff(column);
        let is_early = row + column + 1 < side;
        let turn = if is_early {
            from_centre
        } else {
            side - from_centre
        };
        [row + column, turn, row]
    })
}

pub fn columns<const W: usize>(region: &Region<Hex<W>>) -> Vec<usize> {
    sorted_by(region, |row, column| [column, row, 0])
}
