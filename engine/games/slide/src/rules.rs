//! The rules: a tile beside the blank slides into it, until the tiles are in order.
//!
//! Tables and searches see every board in *standard form*: turned so that it is upright with the
//! blank's home last, and with each tile named by its home cell. So `slide:3x4`, `slide:4x3` and
//! their `+blank-first` share their tables.

use foregone_core::rules::{Error, Game, Result, Step, Value};

use super::grid::{Cells, Grid, MAX_CELLS};

#[derive(Clone, Debug)]
pub struct Slide {
    pub grid: Grid,
    pub blank_first: bool,
    /// Each cell's number in standard form, and the reverse.
    to_standard: Cells,
    from_standard: Cells,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The tile on each cell; 0 is the blank.
    pub tiles: Cells,
    pub blank: u8,
    /// No move changes this.
    pub solvable: bool,
}

/// A move: the cell whose tile slides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell(pub u8);

/// The two numbers whose sum tells whether a board can be solved.
///
/// A move along a row keeps the order of the tiles. A move along a column takes a tile past one
/// fewer tiles than the width, and takes the blank to the next row. So no move changes the parity
/// of the sum, and the goal can be reached exactly when it is even (Johnson and Story, 1879).
pub struct Parity {
    /// The pairs of tiles that are out of order.
    pub inversions: usize,
    /// The rows from the blank to its home, if the width is even.
    pub blank_rows: Option<usize>,
}

impl Slide {
    pub fn new(rows: usize, columns: usize, blank_first: bool) -> Result<Slide> {
        if rows < 2 || columns < 2 {
            return Err(Error::Input(
                "a sliding puzzle has at least 2 rows and 2 columns".into(),
            ));
        }
        if rows.saturating_mul(columns) > MAX_CELLS {
            return Err(Error::Refused(format!(
                "a sliding puzzle has at most {MAX_CELLS} cells; a size is rows x columns"
            )));
        }
        let grid = Grid { rows, columns };
        let mut to_standard = [0; MAX_CELLS];
        let mut from_standard = [0; MAX_CELLS];
        for (cell, image) in to_standard[..grid.cells()].iter_mut().enumerate() {
            let turned = if blank_first {
                grid.cells() - 1 - cell
            } else {
                cell
            };
            *image = if rows < columns {
                grid.transposed(turned)
            } else {
                turned
            } as u8;
            from_standard[usize::from(*image)] = cell as u8;
        }
        Ok(Slide {
            grid,
            blank_first,
            to_standard,
            from_standard,
        })
    }

    pub fn full_name(&self) -> String {
        format!(
            "slide:{}x{}{}",
            self.grid.rows,
            self.grid.columns,
            if self.blank_first { "+blank-first" } else { "" }
        )
    }

    /// Whether the game of this full name has the same standard form.
    pub fn has_form_of(&self, name: &str) -> bool {
        let Grid { rows, columns } = self.grid;
        let plain = name.strip_suffix("+blank-first").unwrap_or(name);
        plain == format!("slide:{rows}x{columns}") || plain == format!("slide:{columns}x{rows}")
    }

    /// The cell where a tile, or the blank, belongs.
    pub fn home(&self, tile: u8) -> usize {
        match usize::from(tile) {
            tile if self.blank_first => tile,
            0 => self.grid.cells() - 1,
            tile => tile - 1,
        }
    }

    /// The tile that belongs on a cell.
    fn resident(&self, cell: usize) -> u8 {
        if self.blank_first {
            cell as u8
        } else if cell + 1 == self.grid.cells() {
            0
        } else {
            (cell + 1) as u8
        }
    }

    pub fn goal(&self) -> Position {
        self.arranged((0..self.grid.cells()).map(|cell| self.resident(cell)))
    }

    /// The position with these tiles, which are one of each.
    pub fn arranged(&self, order: impl IntoIterator<Item = u8>) -> Position {
        let mut tiles = [0; MAX_CELLS];
        for (slot, tile) in tiles.iter_mut().zip(order) {
            *slot = tile;
        }
        let blank = tiles.iter().position(|&tile| tile == 0).unwrap_or(0) as u8;
        let mut at = Position {
            tiles,
            blank,
            solvable: true,
        };
        let parity = self.parity(&at);
        at.solvable = (parity.inversions + parity.blank_rows.unwrap_or(0)).is_multiple_of(2);
        at
    }

    /// A move for each cell beside the blank, even if the board is solved.
    pub fn neighbour_moves(&self, at: &Position) -> impl Iterator<Item = Cell> {
        let cells = self.grid.beside(at.blank.into()).into_iter().flatten();
        cells.map(|cell| Cell(cell as u8))
    }

    pub fn parity(&self, at: &Position) -> Parity {
        let tiles = &at.tiles[..self.grid.cells()];
        let columns = self.grid.columns;
        let passed = |cell: usize| {
            tiles[cell..]
                .iter()
                .filter(|&&later| later != 0 && later < tiles[cell])
                .count()
        };
        let rows_away = (usize::from(at.blank) / columns).abs_diff(self.home(0) / columns);
        Parity {
            inversions: (0..tiles.len()).map(passed).sum(),
            blank_rows: columns.is_multiple_of(2).then_some(rows_away),
        }
    }

    /// A position in standard form: for each cell, the home of what is on it.
    pub fn standard(&self, at: &Position) -> Cells {
        let mut homes = [0; MAX_CELLS];
        for (&image, &tile) in self.to_standard.iter().zip(&at.tiles[..self.grid.cells()]) {
            homes[usize::from(image)] = self.to_standard[self.home(tile)];
        }
        homes
    }

    /// The position with this standard form.
    pub fn of_standard(&self, homes: &Cells) -> Position {
        let tile = |&image: &u8| {
            let Cell(home) = self.cell_of_standard(homes[usize::from(image)].into());
            self.resident(home.into())
        };
        self.arranged(self.to_standard[..self.grid.cells()].iter().map(tile))
    }

    /// A cell's number in standard form.
    pub fn standard_cell(&self, cell: u8) -> usize {
        self.to_standard[usize::from(cell)].into()
    }

    /// The cell with this number in standard form.
    pub fn cell_of_standard(&self, image: usize) -> Cell {
        Cell(self.from_standard[image])
    }
}

impl Game for Slide {
    type Position = Position;
    type Move = Cell;

    fn start(&self) -> Option<Position> {
        None
    }

    /// A board that cannot be solved is lost at once.
    fn end(&self, at: &Position) -> Option<Value> {
        if !at.solvable {
            return Some(Value::after(-1, 0));
        }
        (0..self.grid.cells())
            .all(|cell| at.tiles[cell] == self.resident(cell))
            .then_some(Value::after(1, 0))
    }

    fn moves(&self, at: &Position, mut each: impl FnMut(Cell)) {
        for mv in self.neighbour_moves(at) {
            each(mv);
        }
    }

    fn play(&self, at: &Position, Cell(cell): Cell) -> Step<Position> {
        let mut next = Position { blank: cell, ..*at };
        next.tiles.swap(cell.into(), at.blank.into());
        Step {
            next,
            gain: 0,
            again: true,
        }
    }

    /// A square board can be reflected in the diagonal that has the blank's home.
    fn twins(&self, at: &Position, mut each: impl FnMut(Position)) {
        let grid = self.grid;
        if grid.rows == grid.columns {
            let reflected =
                |cell| self.resident(grid.transposed(self.home(at.tiles[grid.transposed(cell)])));
            let twin = self.arranged((0..grid.cells()).map(reflected));
            if twin != *at {
                each(twin);
            }
        }
    }
}
