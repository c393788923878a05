//! Hex in text: cells such as `c3`, and set-ups such as `..b/.w./... b`.

use std::hint::select_unpredictable;

use foregone_core::{
    kit::misere_suffix,
    rules::{Error, Insight, Notation, Picture, Record, Result, SetUps, Terms, Turn, text},
};

use super::{
    bitboard::Bitboard,
    pasted::SetUp,
    rules::{BLACK, Cell, Hex, Position, WHITE},
    spelling::{SIDES, read_side},
    typed::Action,
};

impl<const W: usize> Hex<W> {
    pub(super) fn cell_name(&self, cell: usize) -> String {
        text::square(cell / self.columns(), cell % self.columns())
    }

    /// The board in lines, each row further right than the last, with a character for each cell.
    pub(super) fn draw_with(&self, mark: impl Fn(usize) -> char) -> String {
        let letters: Vec<_> = (0..self.columns()).map(text::column).collect();
        let mut lines = vec![format!("   {}", letters.join(" "))];
        for row in 0..self.rows() {
            let cells = row * self.columns()..(row + 1) * self.columns();
            let marks: Vec<_> = cells.map(|cell| mark(cell).to_string()).collect();
            let width = row + 2;
            lines.push(format!("{:>width$}  {}", row + 1, marks.join(" ")));
        }
        lines.join("\n")
    }
}

impl<const W: usize> Position<W> {
    /// A cell's character in a set-up.
    fn mark(&self, cell: usize) -> char {
        let otherwise = select_unpredictable(self.stones[WHITE].has(cell), 'w', '.');
        select_unpredictable(self.stones[BLACK].has(cell), 'b', otherwise)
    }
}

impl<const W: usize> Notation for Hex<W> {
    fn name(&self) -> String {
        format!(
            "hex:{}x{}{}",
            self.rows(),
            self.columns(),
            misere_suffix(self.is_misere())
        )
    }

    fn read_set_up<'a>(&self, position: &'a str) -> Result<Option<(Position<W>, &'a str)>> {
        let Some(SetUp { rows, mover, rest }) = SetUp::find(position)? else {
            return Ok(None);
        };
        let wrong = |cause: String| {
            Err(Error::Input(format!(
                "{cause} in a set-up of {}",
                self.name()
            )))
        };
        let count = rows.split('/').count();
        if count != self.rows() {
            // A row that could not be read stands where the player to move is expected.
            if !text::trim(rest).is_empty() {
                mover?;
            }
            return wrong(format!("there are {count} rows, not {},", self.rows()));
        }
        let mut stones = [Bitboard::EMPTY; 2];
        for (row, marks) in rows.split('/').enumerate() {
            if let Some(other) = marks
                .chars()
                .find(|mark| !matches!(mark, '.' | 'b' | 'w' | 'B' | 'W'))
            {
                return wrong(format!(
                    "row {} has {other:?}, which is not b, w or a dot,",
                    row + 1
                ));
            }
            if marks.len() != self.columns() {
                return wrong(format!(
                    "row {} has {} cells, not {},",
                    row + 1,
                    marks.len(),
                    self.columns()
                ));
            }
            // A batch reads millions of cells, and a jump on each could not be predicted.
            for (cell, mark) in (row * self.columns()..).zip(marks.bytes()) {
                for (side, letter) in [(BLACK, b'b'), (WHITE, b'w')] {
                    let is_own = mark.eq_ignore_ascii_case(&letter);
                    stones[side] =
                        select_unpredictable(is_own, stones[side].with(cell), stones[side]);
                }
            }
        }
        Ok(Some((Position::new(stones, mover?), rest)))
    }

    /// A swap or a pass is no move of the rules, so `each` does not get it.
    fn replay(
        &self,
        position: &str,
        mut each: impl FnMut(&Position<W>, Cell) -> Result<()>,
    ) -> Result<Position<W>> {
        self.follow(position, |at, action| match action {
            Action::Stone(cell) => each(at, cell),
            Action::Other(_) => Ok(()),
        })
    }

    /// Swaps and passes count as moves, as they do in SGF.
    fn record(&self, position: &str) -> Result<Record> {
        let mut record = Record::default();
        let end = self.follow(position, |at, action| {
            let name = match action {
                Action::Stone(cell) => self.show_move(at, cell),
                Action::Other(name) => name.into(),
            };
            record.push(Turn::new(self.show(at), self.mover(at), name))
        })?;
        Ok(record.ending_at(self.show(&end)))
    }

    fn read_move(&self, at: &Position<W>, word: &str) -> Result<Cell> {
        let Some(((row, column), "")) = text::read_square(word) else {
            return Err(Error::Input("it is not a cell, such as a1".into()));
        };
        if row >= self.rows() || column >= self.columns() {
            let last = text::square(self.rows() - 1, self.columns() - 1);
            return Err(Error::Input(format!(
                "it is off the board, which ends at {last}"
            )));
        }
        let cell = row * self.columns() + column;
        if at.filled().has(cell) {
            return Err(Error::Input("the cell is occupied".into()));
        }
        Ok(Cell(cell as u16))
    }

    fn show(&self, at: &Position<W>) -> String {
        let mut shown = String::with_capacity(self.cells() + self.rows() + 1);
        for row in 0..self.rows() {
            shown.extend((0..self.columns()).map(|column| at.mark(row * self.columns() + column)));
            shown.push(if row + 1 < self.rows() { '/' } else { ' ' });
        }
        shown + &SIDES[at.mover()][..1]
    }

    fn show_move(&self, _: &Position<W>, Cell(cell): Cell) -> String {
        self.cell_name(cell.into())
    }

    fn mover(&self, at: &Position<W>) -> &'static str {
        SIDES[at.mover()]
    }

    fn draw(&self, at: &Position<W>) -> String {
        self.draw_with(|cell| at.mark(cell).to_ascii_uppercase())
    }

    fn picture(&self, at: &Position<W>) -> Picture {
        self.board(at)
    }

    fn edit(&self, at: &Position<W>, spots: &[&str]) -> Result<Option<Position<W>>> {
        self.edited(at, spots.first().copied().unwrap_or_default())
            .map(Some)
    }

    fn set_ups(&self) -> &dyn SetUps<Self> {
        self
    }

    fn insight(&self) -> &dyn Insight<Self> {
        self
    }
}

impl<const W: usize> Insight<Hex<W>> for Hex<W> {
    fn terms(&self) -> Terms {
        let rules = "The players take turns to put a stone on an empty cell, and Black starts. \
                     Black's sides are the top and the bottom, and White's the left and the right. \
                     A player whose stones join their own two sides";
        Terms::with_winner(rules, self.is_misere())
    }

    fn ply(&self, at: &Position<W>) -> Option<u32> {
        Some(at.filled().count())
    }

    fn leads_to(&self, from: &Position<W>, to: &Position<W>) -> Option<bool> {
        Some(self.reaches(from, to))
    }
}

impl<const W: usize> SetUps<Hex<W>> for Hex<W> {
    fn with_mover(&self, at: &Position<W>, name: &str) -> Result<Position<W>> {
        Ok(Position::new(at.stones, read_side(name)?))
    }
}
