//! A positional game in text. On a grid, a set-up is rows as in Hex, `b../.w./... b`; from a file,
//! it is each side's vertices and the mover, `[1 4] [2] w`.

use foregone_core::{
    kit::{
        game_file,
        pasted::{self, Marks},
        sides,
        squares::{CLEAR, PASS, marked},
    },
    rules::{Error, Game, Insight, Notation, Picture, Result, SetUps, Side, Terms, text},
};

use super::rules::{BLACK, Cells, Position, Positional, WHITE};

const SIDES: &[[&str; 2]] = &[["black", "white"], NOUGHTS_AND_CROSSES, ["first", "second"]];
/// Black may be written as x, and White as o.
const NOUGHTS_AND_CROSSES: [&str; 2] = ["x", "o"];
/// How a grid may be typed or pasted.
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
    if has('x') || has('o') {
        if has('.') {
            return Err(Error::Input(
                "beside x or o, the set-up's b may be Black or a blank; write x for Black, or a \
                 dot for each blank"
                    .into(),
            ));
        }
        return Ok("x");
    }
    if !has('.') && text::mover(rest, NOUGHTS_AND_CROSSES).is_ok() {
        return Ok("x");
    }
    Ok("bx")
}

impl Position {
    /// The character for a cell.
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
            Cells::Named(named) => named.vertices.0.get(cell).into(),
        }
    }

    fn read_cell(&self, word: &str) -> Result<usize> {
        match &self.board.cells {
            Cells::Grid(squares) => squares.read(word),
            Cells::Named(named) => Ok(named.vertices.0.read(word)? as usize),
        }
    }

    /// Reads the stones at the start of a set-up, and returns the text after them too.
    fn read_stones<'a>(&self, position: &'a str) -> Result<Option<([u128; 2], &'a str)>> {
        let vertices = match &self.board.cells {
            Cells::Grid(squares) => {
                let Some((marks, rest)) = squares.read_rows(position, MARKS)? else {
                    return Ok(None);
                };
                let black = marked(&marks, black_marks(&marks, rest)?);
                let white = marked(&marks, "wo");
                return Ok(Some(([black, white], rest)));
            }
            Cells::Named(named) => &named.vertices,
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
        self.holds_a_set(at, BLACK) && self.holds_a_set(at, WHITE)
    }

    /// Refuses a position in which both sides have won.
    pub fn check_one_winner(&self, at: &Position) -> Result<()> {
        if self.has_two_winners(at) {
            return Err(Error::Input(
                "both sides have a winning set, and the game ends with the first".into(),
            ));
        }
        Ok(())
    }

    fn is_vertex_name(&self, word: &str) -> bool {
        match &self.board.cells {
            Cells::Grid(_) => false,
            Cells::Named(named) => named.vertices.0.find(word).is_some(),
        }
    }
}

impl Notation for Positional {
    fn name(&self) -> String {
        self.name.to_string()
    }

    fn revision(&self) -> String {
        match &self.board.cells {
            Cells::Grid(_) => "1".into(),
            Cells::Named(named) => named.contents.revision(&[self.breaker, self.misere]),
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
        let at = Position {
            stones,
            mover: Side::BOTH[mover],
        };
        self.check_one_winner(&at)?;
        Ok(Some((at, rest)))
    }

    fn read_move(&self, at: &Position, word: &str) -> Result<u8> {
        let cell = self.read_cell(word)?;
        if at.owner(cell).is_some() {
            return Err(Error::Input("it is occupied".into()));
        }
        Ok(cell as u8)
    }

    fn replay(
        &self,
        position: &str,
        each: impl FnMut(&Position, u8) -> Result<()>,
    ) -> Result<Position> {
        game_file::replay(self, |word: &str| self.is_vertex_name(word), position, each)
    }

    fn show(&self, at: &Position) -> String {
        let stones = match &self.board.cells {
            Cells::Grid(squares) => squares.show(|cell| at.mark(cell)),
            Cells::Named(named) => at
                .stones
                .map(|stones| named.vertices.show(stones))
                .join(" "),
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
        for cell in self.legal_moves(at) {
            let name = self.show_move(at, cell);
            picture.gesture(name.clone(), [name]);
        }
        picture.editing = "Click a cell to make it black, then white, then empty.".into();
        if Side::BOTH
            .into_iter()
            .any(|side| self.holds_a_set(at, side))
        {
            picture.editing += " One side has a whole set already, so a click passes over a colour that \
                                would give the other one too.";
        }
        picture.tools = vec![PASS, CLEAR];
        picture
    }

    /// A colour that would give both sides a set is passed over.
    fn edit(&self, at: &Position, spots: &[&str]) -> Result<Option<Position>> {
        let cell = match spots.first().copied().unwrap_or_default() {
            CLEAR => return Ok(self.start()),
            PASS => {
                return Ok(Some(Position {
                    mover: !at.mover,
                    ..*at
                }));
            }
            spot => self.read_cell(spot)?,
        };
        let later_colours: &[Side] = match at.owner(cell) {
            None => &[BLACK, WHITE],
            Some(BLACK) => &[WHITE],
            Some(WHITE) => &[],
        };
        let emptied = Position {
            stones: at.stones.map(|stones| stones & !(1 << cell)),
            ..*at
        };
        for &side in later_colours {
            let mut edited = emptied;
            edited.stones[side] |= 1 << cell;
            if !self.has_two_winners(&edited) {
                return Ok(Some(edited));
            }
        }
        Ok((!self.has_two_winners(&emptied)).then_some(emptied))
    }

    fn set_ups(&self) -> &dyn SetUps<Self> {
        self
    }

    fn insight(&self) -> &dyn Insight<Self> {
        self
    }
}

impl Insight<Positional> for Positional {
    fn terms(&self) -> Terms {
        let (place, set) = match self.board.cells {
            Cells::Grid(_) => {
                let length = self.board.sets.first().map(|set| set.count_ones());
                let line = length.map_or("a whole line".into(), |k| format!("{k} in a row"));
                ("cell", format!("{line}, across, down or diagonally,"))
            }
            Cells::Named(_) => ("vertex", "every vertex of one of the sets".into()),
        };
        let result = if self.misere { "loses" } else { "wins" };
        let rules = if self.breaker {
            format!(
                "Maker, who starts, and Breaker take turns to claim a free {place}. If Maker claims \
                 {set} then Maker {result}. If the board fills without that, Breaker {result}."
            )
        } else {
            format!(
                "Black, who starts, and White take turns to claim a free {place}. The first to claim \
                 {set} {result}. If the board fills without that, it is a tie."
            )
        };
        Terms::with_rules(rules)
    }

    fn ply(&self, at: &Position) -> Option<u32> {
        Some(at.filled().count_ones())
    }

    fn leads_to(&self, from: &Position, to: &Position) -> Option<bool> {
        let is_kept = |side: Side| from.stones[side] & !to.stones[side] == 0;
        let added = |side: Side| (to.stones[side] & !from.stones[side]).count_ones();
        let alternates =
            added(from.mover) == added(!from.mover) + u32::from(to.mover != from.mover);
        Some(Side::BOTH.into_iter().all(is_kept) && alternates && self.reaches(from, to))
    }
}

impl SetUps<Positional> for Positional {
    fn with_mover(&self, at: &Position, name: &str) -> Result<Position> {
        Ok(Position {
            mover: Side::BOTH[sides::read_player(name, self.sides())?],
            ..*at
        })
    }
}
