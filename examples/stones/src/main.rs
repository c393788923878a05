//! The game of Y, solved with decision diagrams. Try `stones solve y:5`, then `stones lookup y:5`.
//!
//! The board is a triangle of hexagons. Black and White take turns to put a stone on an empty cell,
//! and the first whose stones form a group that touches all three edges wins. Row 1 is the top cell
//! `a1`, row 2 is `a2 b2`, and so on.

use foregone::engine::{
    AnyGame, Catalog, Error,
    entry::{Entry, Family, Request},
    methods::diagram::{
        Halt, NodeId,
        placing::{
            AnySet, Branch, Builder, Pair, Question, Region, StoneBoard, StoneGame, StoneSolver,
        },
    },
    rules::{Game, Notation, Side, Step, Value, text},
};

#[derive(Clone)]
struct Y {
    rows: usize,
}

#[derive(Clone, Copy)]
struct Position {
    /// Each side's cells, with a bit for each.
    stones: [u64; 2],
    mover: Side,
}

/// The number of a cell. They are counted row by row, from 0.
fn cell(row: usize, column: usize) -> usize {
    row * (row + 1) / 2 + column
}

impl Y {
    /// The row and the column of each cell, in the order of their numbers.
    fn coordinates(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.rows).flat_map(|row| (0..=row).map(move |column| (row, column)))
    }

    /// Whether these stones hold a winning group, by Schensted's reduction: give each small
    /// triangle of cells the colour of its majority, and the board with one row fewer has the same
    /// winner.
    fn joins(&self, mut stones: u64) -> bool {
        for rows in (1..self.rows).rev() {
            let mut smaller = 0;
            for (row, column) in (Y { rows }).coordinates() {
                let triangle = 1 << cell(row, column) | 0b11 << cell(row + 1, column);
                if (stones & triangle).count_ones() >= 2 {
                    smaller |= 1 << cell(row, column);
                }
            }
            stones = smaller;
        }
        stones == 1
    }
}

// Step 1: the rules, as for any game.
impl Game for Y {
    type Position = Position;
    type Move = usize;

    fn start(&self) -> Option<Position> {
        Some(Position {
            stones: [0, 0],
            mover: Side::First,
        })
    }

    fn end(&self, at: &Position) -> Option<Value> {
        let winner = Side::BOTH
            .into_iter()
            .find(|&side| self.joins(at.stones[side]))?;
        Some(Value::after(if winner == at.mover { 1 } else { -1 }, 0))
    }

    fn moves(&self, at: &Position, mut each: impl FnMut(usize)) {
        for cell in 0..self.cell_count() {
            if (at.stones[0] | at.stones[1]) >> cell & 1 == 0 {
                each(cell);
            }
        }
    }

    fn play(&self, at: &Position, cell: usize) -> Step<Position> {
        Step::turn(self.with_stones(at, [(at.mover, cell)].into_iter(), !at.mover))
    }
}

// Step 2: its text. A set-up is a mark for each cell, and the mover: `b.w... b`.
impl Notation for Y {
    fn name(&self) -> String {
        format!("y:{}", self.rows)
    }

    fn read_set_up<'a>(&self, typed: &'a str) -> Result<Option<(Position, &'a str)>, Error> {
        let (marks, rest) = text::first_word(typed);
        let marks = marks.to_ascii_lowercase();
        if marks.is_empty() || !marks.chars().all(|mark| "bw.".contains(mark)) {
            return Ok(None);
        }
        if marks.len() != self.cell_count() {
            let cells = self.cell_count();
            return Err(Error::Input(format!("a set-up needs {cells} marks")));
        }
        let (mover, rest) = text::mover(rest, ["black", "white"])?;
        let cells_with = |mark| marks.match_indices(mark).map(|(cell, _)| 1 << cell).sum();
        let stones = [cells_with('b'), cells_with('w')];
        Ok(Some((
            Position {
                stones,
                mover: Side::BOTH[mover],
            },
            rest,
        )))
    }

    fn show(&self, at: &Position) -> String {
        let mut marks = String::new();
        for cell in 0..self.cell_count() {
            let owner = Side::BOTH
                .into_iter()
                .find(|&side| self.has_stone(at, side, cell));
            marks.push(owner.map_or('.', |side| ['b', 'w'][side]));
        }
        format!("{marks} {}", ['b', 'w'][at.mover])
    }

    fn show_move(&self, _: &Position, cell: usize) -> String {
        let (row, column) = self.coordinates().nth(cell).unwrap_or_default();
        format!("{}{}", char::from(b'a' + column as u8), row + 1)
    }

    fn mover(&self, at: &Position) -> &'static str {
        ["black", "white"][at.mover]
    }
}

// Step 3: a position as stones on numbered cells, so that the reader can spell it as a word.
impl StoneBoard for Y {
    fn cell_count(&self) -> usize {
        cell(self.rows, 0)
    }

    fn has_stone(&self, at: &Position, side: Side, cell: usize) -> bool {
        at.stones[side] >> cell & 1 == 1
    }

    fn side_to_move(&self, at: &Position) -> Side {
        at.mover
    }

    fn with_stones(
        &self,
        base: &Position,
        added: impl Iterator<Item = (Side, usize)>,
        mover: Side,
    ) -> Position {
        let mut stones = base.stones;
        for (side, cell) in added {
            stones[side] |= 1 << cell;
        }
        Position { stones, mover }
    }
}

// Step 4: the finished games, as functions of all positions at once. The solver does the rest.
impl StoneGame for Y {
    /// Without a move, Black wins where Black has a winning group. White wins where Black could not
    /// get one even with every empty cell, since a full board has exactly one winner.
    fn ends(question: &Question<Y>, builder: &Builder) -> Result<Pair, Halt> {
        let black_has_won = black_joins(question.region, false, builder)?;
        let black_may_win = black_joins(question.region, true, builder)?;
        Ok([black_has_won, black_may_win])
    }

    /// An extra stone never hurts, so the solver may skip dead cells and dominated moves.
    fn is_monotone(_: &Region<Y>) -> bool {
        true
    }
}

/// [`Y::joins`] for Black, as a diagram that is 1 for yes. With `with_empty`, empty cells are
/// black.
fn black_joins(region: &Region<Y>, with_empty: bool, builder: &Builder) -> Result<NodeId, Halt> {
    let is_black = AnySet {
        stone: Branch::Black,
        with_empty,
        values: [NodeId::new(0), NodeId::new(1)],
    };
    let mut cells = Vec::new();
    for cell in 0..region.game.cell_count() {
        // A table may start from a position, in which the cell is already black or white.
        let needed = region.places_needed(Side::First, [cell]);
        cells.push(builder.any_set(is_black, needed.as_slice())?);
    }
    for rows in (1..region.game.rows).rev() {
        for (row, column) in (Y { rows }).coordinates() {
            let top = cells[cell(row, column)];
            let left = cells[cell(row + 1, column)];
            let right = cells[cell(row + 1, column + 1)];
            // On 0 and 1, `min` is AND and `max` is OR.
            let both_below = builder.min(left, right)?;
            let top_and_one = builder.min(top, builder.max(left, right)?)?;
            cells[cell(row, column)] = builder.max(both_below, top_and_one)?;
        }
    }
    Ok(cells[0])
}

// Step 5: from a name such as `y:5` to the game and its solver.
fn open(request: &Request) -> Result<AnyGame, Error> {
    request.has_variant(None)?;
    match request.size.and_then(|size| size.parse().ok()) {
        Some(rows @ 1..=10) => Ok(Entry::new(Y { rows }).with(StoneSolver).erase()),
        _ => Err(Error::Input("y needs 1 to 10 rows, as in y:5".into())),
    }
}

fn main() -> std::process::ExitCode {
    let about = "Join the three edges of a triangle with one group of stones. y:5 has five rows.";
    foregone::run(Catalog::standard().register(Family::new("y", about, ["y:5", "b3 c4"], open)))
}
