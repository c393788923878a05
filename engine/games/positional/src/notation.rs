//! A positional game in text. On a grid, a set-up is rows as in Hex, `b../.w./... b`; from a file, it is each side's
//! vertices and the mover, `[1 4] [2] w`.

use foregone_core::{
    kit::{
        game_file,
        pasted::{self, Marks},
        sides,
        squares::{CLEAR, PASS, marked},
    },
    rules::{Error, Game, Insight, Notation, Picture, Result, SetUps, text},
};

use super::rules::{BLACK, Cells, Position, Positional, WHITE};

const SIDES: &[[&str; 2]] = &[["black", "white"], NOUGHTS_AND_CROSSES, ["first", "second"]];
/// Black may be written as x, and White as o.
const NOUGHTS_AND_CROSSES: [&str; 2] = ["x", "o"];
pub const MARKS: Marks = Marks {
    filled: "bwxo",
    empty: "._-·",
    sides: SIDES,
    counts_upwards: false,
    is_ragged: false,
};

/// The marks of Black's stones on a board, which `rest` follows. Beside x and o, a b is a blank.
fn black_marks(board: &[char], rest: &str) -> Result<&'static str> {
    let has = |mark| board.contains(&mark);
    if !has('b') || has('w') {
        return Ok("bx");
    }
    match (has('x') || has('o'), has('.')) {
        (true, true) => Err(Error::Input(
            "beside x or o, the set-up's b may be Black or a blank; write x for Black, or a dot for each blank".into(),
        )),
        (true, false) => Ok("x"),
        (false, false) if text::mover(rest, NOUGHTS_AND_CROSSES).is_ok() => Ok("x"),
        (false, _) => Ok("bx"),
    }
}

impl Position {
    pub fn mark(&self, cell: usize) -> char {
        self.owner(cell).map_or('.', |side| ['b', 'w'][side])
    }
}

impl Positional {
    /// The names of the players; the first pair is printed.
    pub fn sides(&self) -> &'static [[&'static str; 2]] {
        if self.breaker {
            &[["maker", "breaker"]]
        } else {
            SIDES
        }
    }

    pub fn cell_name(&self, cell: usize) -> String {
        match &self.board.cells {
            Cells::Grid(squares) => squares.name(cell),
            Cells::Named(named) => named.0.0.get(cell).into(),
        }
    }

    fn read_cell(&self, word: &str) -> Result<usize> {
        match &self.board.cells {
            Cells::Grid(squares) => squares.read(word),
            Cells::Named(named) => Ok(named.0.0.read(word)? as usize),
        }
    }

    fn read_stones<'a>(&self, position: &'a str) -> Result<Option<([u128; 2], &'a str)>> {
        let vertices = match &self.board.cells {
            Cells::Grid(squares) => {
                let Some((marks, rest)) = squares.read_rows(position, MARKS)? else {
                    return Ok(None);
                };
                return Ok(Some((
                    [
                        marked(&marks, black_marks(&marks, rest)?),
                        marked(&marks, "wo"),
                    ],
                    rest,
                )));
            }
            Cells::Named(named) => &named.0,
        };
        let Some((black, rest)) = vertices.read(position)? else {
            return Ok(None);
        };
        let one_list = || {
            Error::Input("a set-up is each side's vertices and the mover, as in [a b] [c] w".into())
        };
        let (white, rest) = vertices.read(rest)?.ok_or_else(one_list)?;
        match black & white {
            0 => Ok(Some(([black, white], rest))),
            shared => Err(Error::Input(format!(
                "the set-up gives {} to both sides",
                vertices.show(shared)
            ))),
        }
    }

    fn has_two_winners(&self, at: &Position) -> bool {
        [BLACK, WHITE]
            .into_iter()
            .all(|side| self.whole_sets(at, side).next().is_some())
    }
}

impl Notation for Positional {
    fn name(&self) -> String {
        self.name.to_string()
    }

    fn revision(&self) -> String {
        match &self.board.cells {
            Cells::Grid(_) => "1".into(),
            Cells::Named(named) => named.1.revision(&[self.breaker, self.misere]),
        }
    }

    fn read_set_up<'a>(&self, position: &'a str) -> Result<Option<(Position, &'a str)>> {
        if let Some(drawn) = pasted::read_drawn(self, position)? {
            return Ok(Some(drawn));
        }
        let Some((stones, rest)) = self.read_stones(position)? else {
            return Ok(None);
        };
        let (mover, rest) = sides::read_mover(rest, self.sides())?;
        match self.has_two_winners(&Position { stones, mover }) {
            true => Err(Error::Input(
                "both sides have a winning set, and the game ends with the first".into(),
            )),
            false => Ok(Some((Position { stones, mover }, rest))),
        }
    }

    fn read_move(&self, at: &Position, word: &str) -> Result<u8> {
        let cell = self.read_cell(word)?;
        at.owner(cell).map_or(Ok(cell as u8), |_| {
            Err(Error::Input("it is occupied".into()))
        })
    }

    fn replay(
        &self,
        position: &str,
        each: impl FnMut(&Position, u8) -> Result<()>,
    ) -> Result<Position> {
        let is_name = |word: &str| matches!(&self.board.cells, Cells::Named(named) if named.0.0.find(word).is_some());
        game_file::replay(self, is_name, position, each)
    }

    fn show(&self, at: &Position) -> String {
        let stones = match &self.board.cells {
            Cells::Grid(squares) => squares.show(|cell| at.mark(cell)),
            Cells::Named(named) => at.stones.map(|stones| named.0.show(stones)).join(" "),
        };
        stones + " " + &self.mover(at)[..1]
    }

    fn show_move(&self, _: &Position, cell: u8) -> String {
        self.cell_name(cell.into())
    }

    fn mover(&self, at: &Position) -> &'static str {
        self.sides()[0][at.mover]
    }

    fn draw(&self, at: &Position) -> String {
        self.in_characters(at)
    }

    fn picture(&self, at: &Position) -> Picture {
        let mut picture = self.in_shapes(at);
        for name in self
            .legal_moves(at)
            .into_iter()
            .map(|cell| self.show_move(at, cell))
        {
            picture.gesture(name.clone(), [name]);
        }
        picture.editing = "Click a cell to make it black, then white, then empty.".into();
        picture.tools = vec![PASS, CLEAR];
        picture
    }

    /// A colour that would give both sides a set is passed over.
    fn edit(&self, at: &Position, spots: &[&str]) -> Result<Option<Position>> {
        let cell = match spots.first().copied().unwrap_or_default() {
            CLEAR => return Ok(self.start()),
            PASS => {
                return Ok(Some(Position {
                    mover: 1 - at.mover,
                    ..*at
                }));
            }
            spot => self.read_cell(spot)?,
        };
        let owned = |owner| {
            [BLACK, WHITE]
                .map(|side| at.stones[side] & !(1 << cell) | u128::from(side == owner) << cell)
        };
        let later = at.owner(cell).map_or(BLACK, |owner| owner + 1)..=WHITE + 1;
        Ok(later
            .map(|owner| Position {
                stones: owned(owner),
                ..*at
            })
            .find(|edited| !self.has_two_winners(edited)))
    }

    fn set_ups(&self) -> &dyn SetUps<Self> {
        self
    }

    fn insight(&self) -> &dyn Insight<Self> {
        self
    }
}

impl Insight<Positional> for Positional {
    fn ply(&self, at: &Position) -> Option<u32> {
        Some(at.filled().count_ones())
    }
}

impl SetUps<Positional> for Positional {
    fn with_mover(&self, at: &Position, name: &str) -> Result<Position> {
        Ok(Position {
            mover: sides::read_player(name, self.sides())?,
            ..*at
        })
    }
}
