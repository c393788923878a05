//! Pawns on a screen: a chessboard with White at the bottom.

use foregone_core::rules::{Error, Form, Paint, Picture, Point, Result, Shape, text};

use super::grid::{BLACK, Grid, Square, WHITE};

/// A wider board would be too small to see.
const MOST_FILES: usize = 128;
const PASS: &str = "Change who is to move";
const CLEAR: &str = "Clear the board";
/// The right half of a pawn's body, from its neck down.
const BODY: [Point; 7] = [
    [0.06, -0.12],
    [0.15, -0.05],
    [0.07, 0.0],
    [0.1, 0.14],
    [0.2, 0.24],
    [0.24, 0.27],
    [0.24, 0.34],
];

fn add_pawn(picture: &mut Picture, [x, y]: Point, paint: Paint) {
    let left = BODY
        .iter()
        .rev()
        .map(|[across, down]| [x - across, y + down]);
    let outline = BODY
        .iter()
        .map(|[across, down]| [x + across, y + down])
        .chain(left);
    picture.add(Shape::new(Form::Polygon(outline.collect()), paint));
    picture.add(Shape::disc([x, y - 0.21], 0.13, paint));
}

impl Grid {
    pub(super) fn picture(&self) -> Picture {
        let mut picture = Picture::default();
        if self.files > MOST_FILES {
            return picture;
        }
        for rank in (0..self.ranks()).rev() {
            picture.add(Shape::text([-0.8, -(rank as f32)], rank + 1));
            for file in 0..self.files {
                self.add_square(&mut picture, Square { rank, file });
            }
        }
        for file in 0..self.files {
            picture.add(Shape::text([file as f32, 0.8], text::column(file)));
        }
        if self.end().is_none() {
            for mv in self.moves() {
                picture.gesture(mv.name(), [mv.from.name(), mv.to.name()]);
            }
        }
        picture.editing =
            "Click a square to put a white pawn there, then a black one, then none.".into();
        picture.tools = vec![PASS, CLEAR];
        picture
    }

    fn add_square(&self, picture: &mut Picture, square: Square) {
        let centre = [square.file as f32, -(square.rank as f32)];
        let shade = if (square.rank + square.file).is_multiple_of(2) {
            Paint::Dark
        } else {
            Paint::Light
        };
        let occupant = self.at(square);
        let description = match occupant {
            Some(WHITE) => "white pawn",
            Some(BLACK) => "black pawn",
            None => "empty",
        };
        picture.add(Shape::rectangle(centre, 1.0, 1.0, shade).spot(square.name(), description));
        if let Some(side) = occupant {
            add_pawn(picture, centre, [Paint::White, Paint::Black][side]);
        }
    }

    /// The position after a click on a square or on a tool of the editor.
    pub(super) fn edited(mut self, spot: &str) -> Result<Grid> {
        match (spot, Square::read(spot)) {
            (PASS, _) => self.mover = !self.mover,
            (CLEAR, _) => self.squares.fill(None),
            (_, Some(square)) if self.contains(square) => self.cycle(square),
            _ => {
                return Err(Error::Input(format!(
                    "{} is not a square of the board",
                    text::quote(spot)
                )));
            }
        }
        Ok(self)
    }

    /// Changes a square to its next occupant: a white pawn, a black pawn, and then none.
    fn cycle(&mut self, square: Square) {
        loop {
            *self.at_mut(square) = match self.at(square) {
                None => Some(WHITE),
                Some(WHITE) => Some(BLACK),
                Some(BLACK) => None,
            };
            // The game ends when the first pawn crosses, so no set-up has one of each side across.
            if !(self.has_crossed(WHITE) && self.has_crossed(BLACK)) {
                return;
            }
        }
    }
}
