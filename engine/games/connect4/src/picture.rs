//! Draws a position, and edits one by clicks. A cell's spot has a name such as `d1`, where row 1 is
//! the lowest.

use foregone_core::{
    kit::squares::{CLEAR, PASS, Squares},
    rules::{Error, Game, Paint, Picture, Result, Shape, Side, text},
};

use super::rules::{Connect4, Position, RED, YELLOW};

const DISC_RADIUS: f32 = 0.38;

/// How a cell's contents are painted, and what they are in words.
fn look(owner: Option<Side>) -> (Paint, &'static str) {
    match owner {
        Some(RED) => (Paint::Red, "red disc"),
        Some(YELLOW) => (Paint::Yellow, "yellow disc"),
        None => (Paint::Vacant, "empty"),
    }
}

impl Connect4 {
    /// The position as text for a terminal.
    pub(crate) fn in_characters(&self, at: &Position) -> String {
        let Squares { rows, columns } = self.size();
        let mut drawing = String::from(" ");
        for column in 1..=columns {
            drawing += &format!(" {column}");
        }
        for row in 0..rows {
            drawing += "\n ";
            for column in 0..columns {
                drawing.push(' ');
                drawing.push(self.mark(at, row * columns + column).to_ascii_uppercase());
            }
        }
        drawing
    }

    /// The position as shapes for the explorer.
    pub(crate) fn in_shapes(&self, at: &Position) -> Picture {
        let Squares { rows, columns } = self.size();
        let in_fours = self.board.in_fours(at.discs[RED]) | self.board.in_fours(at.discs[YELLOW]);
        let mut picture = Picture::default();
        for column in 0..columns {
            picture.add(Shape::text([column as f32, -0.85], column + 1));
            for row in 0..rows {
                let cell = self.board.cell(row, column);
                let centre = [column as f32, (rows - 1 - row) as f32];
                let (paint, holds) = look(at.owner(cell));
                let frame = if in_fours & cell == 0 {
                    Paint::Token
                } else {
                    Paint::Marked
                };
                let square = Shape::rectangle(centre, 1.0, 1.0, frame);
                picture.add(square.spot(text::square(row, column), holds));
                // The letter is for those who cannot tell the colours apart.
                let letter = at.owner(cell).map_or("", |side| ["R", "Y"][side]);
                picture.add(Shape::disc(centre, DISC_RADIUS, paint).labelled(letter));
            }
        }

        // Any cell of a column drops a disc there. The one where it lands comes first, and shows the
        // result.
        for column in self.legal_moves(at).into_iter().map(usize::from) {
            let is_filled = |&row: &usize| at.filled() & self.board.cell(row, column) != 0;
            let height = (0..rows).take_while(is_filled).count();
            for row in (height..rows).chain(0..height) {
                picture.gesture((column + 1).to_string(), [text::square(row, column)]);
            }
        }
        picture.editing = "Click an empty cell to drop a red disc. Click a red disc to make it \
                           yellow, and a yellow one to take it out."
            .into();
        picture.tools = vec![PASS, CLEAR];
        picture
    }

    /// The set-up that a click in the editor makes. A step that would give both sides four in a
    /// line is passed over.
    pub(crate) fn after_click(&self, at: &Position, spot: &str) -> Result<Position> {
        let size = self.size();
        let square = match spot {
            CLEAR => return Ok(Position::EMPTY),
            PASS => {
                let mover = !at.mover;
                return Ok(Position { mover, ..*at });
            }
            _ => size.read(spot)?,
        };
        let column = square % size.columns;
        let cell = self.board.cell(square / size.columns, column);
        let with_disc = |side: Side, cell: u128| {
            let mut discs = at.discs.map(|discs| discs & !cell);
            discs[side] |= cell;
            Position { discs, ..*at }
        };
        let above = self.board.above(cell);
        let without_disc = Position {
            discs: at
                .discs
                .map(|discs| discs & !(cell | above) | (discs & above) >> 1),
            ..*at
        };

        let landing = self.landing(at, column);
        let choices = match at.owner(cell) {
            None => vec![with_disc(RED, landing), with_disc(YELLOW, landing)],
            Some(RED) => vec![with_disc(YELLOW, cell), without_disc],
            Some(YELLOW) => vec![without_disc],
        };
        let mut possible = choices.into_iter().filter(|at| !self.has_two_winners(at));
        possible
            .next()
            .ok_or_else(|| Error::Input("that would give both sides four in a line".into()))
    }
}
