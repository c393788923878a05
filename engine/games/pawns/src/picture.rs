//! Pawns on a screen: a chessboard with White at the bottom.

use foregone_core::rules::{Error, Form, Paint, Picture, Point, Result, Shape, text};

use super::grid::{BLACK, Grid, WHITE, pawn};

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
                let (centre, square) = ([file as f32, -(rank as f32)], self.at((rank, file)));
                let shade = if (rank + file) % 2 == 0 {
                    Paint::Dark
                } else {
                    Paint::Light
                };
                let holds = square.map_or(
                    "empty",
                    |black| if black { "black pawn" } else { "white pawn" },
                );
                picture.add(
                    Shape::rectangle(centre, 1.0, 1.0, shade).spot(text::square(rank, file), holds),
                );
                if let Some(black) = square {
                    add_pawn(
                        &mut picture,
                        centre,
                        if black { Paint::Black } else { Paint::White },
                    );
                }
            }
        }
        picture.shapes.extend(
            (0..self.files).map(|file| Shape::text([file as f32, 0.8], text::column(file))),
        );
        for shift in self.moves().filter(|_| self.end().is_none()) {
            let squares = [shift.from, shift.to].map(|(rank, file)| text::square(rank, file));
            picture.gesture(squares.concat(), squares);
        }
        picture.editing =
            "Click a square to put a white pawn there, then a black one, then none.".into();
        picture.tools = vec![PASS, CLEAR];
        picture
    }

    pub(super) fn edited(mut self, spot: &str) -> Result<Grid> {
        match (spot, text::read_square(spot)) {
            (PASS, _) => self.mover = 1 - self.mover,
            (CLEAR, _) => self.squares.fill(None),
            (_, Some(((rank, file), ""))) if rank < self.ranks() && file < self.files => loop {
                let square = &mut self.squares[rank * self.files + file];
                *square =
                    square.map_or(pawn(WHITE), |black| if black { None } else { pawn(BLACK) });
                // The game ends at the first pawn across, so there is no set-up with one of each.
                if !(self.has_crossed(WHITE) && self.has_crossed(BLACK)) {
                    break;
                }
            },
            _ => {
                return Err(Error::Input(format!(
                    "{} is not a square of the board",
                    text::quote(spot)
                )));
            }
        }
        Ok(self)
    }
}
