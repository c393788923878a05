//! The values of positions. The free squares fall into *regions* that no domino can join, and a
//! position is the sum of its regions. Vertical is Left.

use foregone_core::{
    kit::{
        squares::Squares,
        subsets::{lowest, members},
    },
    rules::Result,
};
use foregone_partizan::{Form, Moves, Partizan, Parts, Piece, Player, Splitting, Workspace};

use super::{
    notation::SIDES,
    rules::{Domineering, MOST_SQUARES, Position, VERTICAL},
};

/// For each number of columns, the squares that are not in the last one.
static NOT_LAST_COLUMN: [u128; MOST_SQUARES + 1] = {
    let mut masks = [0; MOST_SQUARES + 1];
    let mut columns = 1;
    while columns <= MOST_SQUARES {
        let mut square = 0;
        while square < MOST_SQUARES {
            if (square + 1) % columns != 0 {
                masks[columns] |= 1 << square;
            }
            square += 1;
        }
        columns += 1;
    }
    masks
};

/// A connected set of squares, on the least board that holds it. Of its eight images, it is the
/// least that is no taller than it is wide. It is packed, because millions are stored.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C, packed(4))]
pub struct Region {
    free: u128,
    columns: u8,
}

/// A set of squares, mirrored in the board's diagonal.
pub fn transposed(free: u128, board: Squares) -> u128 {
    let mut turned = 0;
    for row in 0..board.rows {
        for column in members(free >> (row * board.columns) & lowest(board.columns)) {
            turned |= 1 << (column * board.rows + row);
        }
    }
    turned
}

/// The board that [`transposed`] sets are on.
pub fn turned(board: Squares) -> Squares {
    Squares {
        rows: board.columns,
        columns: board.rows,
    }
}

impl Region {
    /// The least of a set's mirror images.
    fn least(free: u128, board: Squares) -> Region {
        Region {
            free: board.images(free).into_iter().fold(free, u128::min),
            columns: board.columns as u8,
        }
    }

    /// A connected set in its standard form. Transposing a board exchanges the players.
    fn standard(set: u128, columns: usize) -> Piece<Region> {
        let (free, board) = cropped(set, columns);
        let upright = (board.rows <= board.columns).then(|| Region::least(free, board));
        let lying = (board.rows >= board.columns)
            .then(|| Region::least(transposed(free, board), turned(board)));
        match (upright, lying) {
            (Some(upright), Some(lying)) if { upright.free } <= { lying.free } => upright.into(),
            (_, Some(part)) => Piece {
                part,
                is_negated: true,
            },
            (upright, None) => upright.expect("a board is either wide or tall").into(),
        }
    }
}

/// A connected set on the least board that holds it.
fn cropped(set: u128, columns: usize) -> (u128, Squares) {
    let top = set.trailing_zeros() / columns as u32;
    let set = set >> (top as usize * columns);
    let row = |index: usize| set >> (index * columns) & lowest(columns);
    let rows = (set.ilog2() / columns as u32) as usize + 1;
    let used_columns = (0..rows).fold(0, |used, index| used | row(index));
    let margin = used_columns.trailing_zeros();
    let board = Squares {
        rows,
        columns: used_columns.count_ones() as usize,
    };
    if board.columns == columns {
        return (set, board);
    }
    let mut free = 0;
    for index in 0..rows {
        free |= row(index) >> margin << (index * board.columns);
    }
    (free, board)
}

/// Adds the regions of a set of squares that have room for a domino.
fn split(mut rest: u128, columns: usize, regions: &mut Vec<Piece<Region>>) {
    let inner = NOT_LAST_COLUMN[columns];
    let neighbours =
        |set: u128| set << columns | set >> columns | (set & inner) << 1 | set >> 1 & inner;
    rest &= neighbours(rest);
    while rest != 0 {
        let mut region = 1 << rest.trailing_zeros();
        while let added @ 1.. = neighbours(region) & rest & !region {
            region |= added;
        }
        rest &= !region;
        regions.push(Region::standard(region, columns));
    }
}

/// The rules within one region. They are the same on every board.
struct RegionRules;

impl Splitting for RegionRules {
    type Part = Region;

    fn list_moves(&self, region: Region, player: Player, moves: &mut Moves<Region>) {
        let free = region.free;
        let columns = usize::from(region.columns);
        let (reach, firsts) = match player {
            Player::Left => (columns, free),
            Player::Right => (1, free & NOT_LAST_COLUMN[columns]),
        };
        for first in members(firsts & free >> reach) {
            let domino = (1 | 1 << reach) << first;
            moves.add(|regions| split(free & !domino, columns, regions));
        }
    }
}

/// The value of these free squares, on a board of so many columns.
pub fn value(free: u128, columns: usize, workspace: &Workspace) -> Result<Form> {
    let mut regions = Vec::new();
    split(free, columns, &mut regions);
    let known = workspace.memory::<Parts<Region>>("");
    known.form(&RegionRules, &regions, workspace)
}

impl Partizan for Domineering {
    const PLAYERS: [&'static str; 2] = SIDES[0];

    fn form(&self, at: &Position, workspace: &Workspace) -> Result<Form> {
        value(at.free, self.board.columns, workspace)
    }

    fn with_player(&self, at: &Position, player: Player) -> Position {
        Position {
            mover: player as usize,
            ..*at
        }
    }

    fn read_board(&self, text: &str) -> Option<Position> {
        let Squares { rows, columns } = self.board;
        if text.len() + 1 != rows * (columns + 1) {
            return None;
        }
        let mut free = 0;
        for row in text.as_bytes().chunks(columns + 1).rev() {
            if row.get(columns).is_some_and(|&end| end != b'/') {
                return None;
            }
            for &mark in row[..columns].iter().rev() {
                if !matches!(mark, b'.' | b'x' | b'#') {
                    return None;
                }
                free = free << 1 | u128::from(mark == b'.');
            }
        }
        Some(Position {
            free,
            mover: VERTICAL,
        })
    }

    fn show_board(&self, at: &Position) -> String {
        self.board
            .show(|square| if at.is_free(square) { '.' } else { 'x' })
    }
}
