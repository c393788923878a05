//! Connect Four in text. A move is a column from 1, and a list of moves may be run together:
//! `4453`. A set-up is the rows from the top, and the mover: `..../..../.y../.rr. y`.

use foregone_core::{
    kit::{
        pasted::{self, Marks},
        sides,
        squares::Squares,
    },
    rules::{
        Error, Game, Insight, Notation, Picture, Result, SetUps, Side, Telling, Terms, check_text,
        move_error, next_move, text,
    },
};

use super::rules::{Connect4, Position, RED, YELLOW};

/// The names of the players. The first pair is printed.
const SIDES: &[[&str; 2]] = &[["red", "yellow"], ["x", "o"], ["first", "second"]];
const RED_MARKS: &str = "rx🔴";
/// How a board may be typed or pasted.
const MARKS: Marks = Marks {
    filled: "ryxo🔴🟡",
    empty: "._-·⚪⚫",
    sides: SIDES,
    counts_upwards: true,
    is_ragged: false,
};
/// On a wider board, `10` could be one move or two.
const MOST_COLUMNS_RUN_TOGETHER: usize = 9;

/// The name of the game on a board of this size.
pub fn name(size: Squares) -> String {
    format!("connect4:{size}")
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

impl Connect4 {
    /// The cell at a place in the text of a board, which starts at the top left.
    pub(crate) fn cell_at(&self, square: usize) -> u128 {
        let Squares { rows, columns } = self.size();
        self.board
            .cell(rows - 1 - square / columns, square % columns)
    }

    /// The character for a place in the text of a board.
    pub(crate) fn mark(&self, at: &Position, square: usize) -> char {
        let owner = at.owner(self.cell_at(square));
        owner.map_or('.', |side| ['r', 'y'][side])
    }

    /// Reads rows and a mover, and returns the text after them too.
    fn read_board<'a>(&self, position: &'a str) -> Result<Option<(Position, &'a str)>> {
        let rows = self.size().read_rows(position, MARKS);
        let Some((marks, rest)) = rows.map_err(|error| self.with_size(position, error))? else {
            return Ok(None);
        };
        let mut discs = [0; 2];
        for (square, &mark) in marks.iter().enumerate() {
            if mark != '.' {
                let owner = if RED_MARKS.contains(mark) {
                    RED
                } else {
                    YELLOW
                };
                discs[owner] |= self.cell_at(square);
            }
        }
        let (mover, rest) = sides::read_mover(rest, SIDES)?;
        let at = Position {
            discs,
            mover: Side::BOTH[mover],
        };

        if let Some(column) = self.floating_column(&at) {
            return Err(Error::Input(format!(
                "column {} has a disc above an empty cell; a set-up gives the top row first",
                column + 1
            )));
        }
        self.check_one_winner(&at)?;
        Ok(Some((at, rest)))
    }

    /// In place of an error, the game to name, if the text is a whole board of another size.
    fn with_size(&self, position: &str, error: Error) -> Error {
        let Ok(Some(board)) = MARKS.read(position, None) else {
            return error;
        };
        let (rows, columns) = board.size();
        let size = Squares { rows, columns };
        let read = size.read_rows(position, MARKS).ok().flatten();
        let is_whole = read.is_some_and(|(_, rest)| MARKS.starts_with_mover(rest));
        if size == self.size() || !is_whole || Connect4::new(rows, columns).is_err() {
            return error;
        }
        Error::Input(format!(
            "the set-up has {rows} rows and {columns} columns, so it is of {}, not {}",
            name(size),
            self.name()
        ))
    }

    /// The moves of a list, one by one.
    fn split_moves<'a>(&self, moves: &'a str) -> impl Iterator<Item = &'a str> {
        let may_run_together = self.size().columns <= MOST_COLUMNS_RUN_TOGETHER;
        let words = text::moves(moves)
            .map(|word| word.trim_matches(['[', ']', '(', ')', '"', '\'']))
            .flat_map(|word| {
                // In `4-4-5` the dashes join moves, but `-3` is no move.
                let is_joined = word.split('-').all(is_number);
                word.split(move |c| is_joined && c == '-')
            })
            .filter(|word| !word.is_empty());
        words.flat_map(move |word| {
            let is_run = may_run_together && is_number(word);
            word.split_inclusive(move |_| is_run)
        })
    }
}

impl Notation for Connect4 {
    fn name(&self) -> String {
        name(self.size())
    }

    fn read_set_up<'a>(&self, position: &'a str) -> Result<Option<(Position, &'a str)>> {
        let is_of_moves = |c: char| c.is_ascii_digit() || text::is_separator(c);
        let before_moves = position.trim_end_matches(is_of_moves);
        if before_moves.is_empty() {
            return Ok(None);
        }
        if let Some(drawn) = pasted::read_drawn(self, position)? {
            return Ok(Some(drawn));
        }
        // Numbers after a whole set-up are moves. Left in, they could pass for a board's labels.
        if let Ok(Some((at, rest))) = self.read_board(before_moves)
            && text::trim(rest).is_empty()
        {
            return Ok(Some((at, &position[before_moves.len()..])));
        }
        self.read_board(position)
    }

    /// A column may also be a letter, alone or with the row that the disc falls to, as in `d1`.
    fn read_move(&self, at: &Position, word: &str) -> Result<u8> {
        let columns = self.size().columns;
        let word = match word.split_once(' ') {
            Some((noun, number)) if noun.eq_ignore_ascii_case("column") => text::trim(number),
            _ => word,
        };
        let (column, row) = if is_number(word) {
            (
                word.parse::<usize>()
                    .ok()
                    .and_then(|number| number.checked_sub(1)),
                None,
            )
        } else if let &[letter] = word.to_ascii_lowercase().as_bytes()
            && letter.is_ascii_lowercase()
        {
            (Some(usize::from(letter - b'a')), None)
        } else if let Some(((row, column), "")) = text::read_square(word) {
            (Some(column), Some(row))
        } else {
            (None, None)
        };
        let Some(column) = column.filter(|&column| column < columns) else {
            let is_run = columns > MOST_COLUMNS_RUN_TOGETHER && is_number(word) && word.len() > 1;
            let advice = if is_run {
                "; on ten columns, put a space between moves"
            } else {
                ""
            };
            return Err(Error::Input(format!(
                "it is not a column from 1 to {columns}{advice}"
            )));
        };

        let height = (at.filled() & self.board.column(column)).count_ones() as usize;
        if height == self.size().rows {
            return Err(Error::Input("the column is full".into()));
        }
        if row.is_some_and(|row| row != height) {
            return Err(Error::Input(format!(
                "a disc in that column falls to {}",
                text::square(height, column)
            )));
        }
        Ok(column as u8)
    }

    fn replay(
        &self,
        position: &str,
        mut each: impl FnMut(&Position, u8) -> Result<()>,
    ) -> Result<Position> {
        check_text(position)?;
        let position = text::trim(position);
        let (first, after_first) = text::first_word(position);
        let (mut at, moves) = if first.eq_ignore_ascii_case("start") {
            (Position::EMPTY, after_first)
        } else {
            let set_up = self.read_set_up(position)?;
            set_up.unwrap_or((Position::EMPTY, position))
        };
        for (number, word) in (1..).zip(self.split_moves(moves)) {
            let column =
                next_move(self, &at, word).map_err(|cause| move_error(number, word, &cause))?;
            each(&at, column)?;
            at = self.play(&at, column).next;
        }
        Ok(at)
    }

    fn show(&self, at: &Position) -> String {
        self.size().show(|square| self.mark(at, square)) + " " + &self.mover(at)[..1]
    }

    fn show_move(&self, _: &Position, column: u8) -> String {
        (column + 1).to_string()
    }

    fn mover(&self, at: &Position) -> &'static str {
        SIDES[0][at.mover]
    }

    fn draw(&self, at: &Position) -> String {
        self.in_characters(at)
    }

    fn picture(&self, at: &Position) -> Picture {
        self.in_shapes(at)
    }

    fn edit(&self, at: &Position, spots: &[&str]) -> Result<Option<Position>> {
        let spot = spots.first().copied().unwrap_or_default();
        self.after_click(at, spot).map(Some)
    }

    fn set_ups(&self) -> &dyn SetUps<Self> {
        self
    }

    fn insight(&self) -> &dyn Insight<Self> {
        self
    }
}

impl Insight<Connect4> for Connect4 {
    fn terms(&self) -> Terms {
        Terms::with_rules(
            "Red and Yellow take turns to drop a disc in a column, and Red starts. The first with \
             four discs in a row, a column or a diagonal wins. A full board is a tie.",
        )
    }

    fn tell(&self, _: &Position, column: u8) -> Telling {
        let mut telling = Telling::default();
        telling.to_do = format!("column {}", column + 1);
        telling.done = format!("played column {}", column + 1);
        telling
    }

    fn leads_to(&self, from: &Position, to: &Position) -> Option<bool> {
        Some(self.reaches(from, to))
    }

    fn ply(&self, at: &Position) -> Option<u32> {
        Some(at.filled().count_ones())
    }
}

impl SetUps<Connect4> for Connect4 {
    fn with_mover(&self, at: &Position, name: &str) -> Result<Position> {
        Ok(Position {
            mover: Side::BOTH[sides::read_player(name, SIDES)?],
            ..*at
        })
    }
}
