//! Pawns on a screen: a chessboard with White at the bottom.

use foregone_core::rules::{Error, Form, Paint, Picture, Point, Result, Shape, Side, text};

use super::{
    grid::{BLACK, Grid, Square, WHITE},
    variant::Variant,
};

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
    pub(super) fn picture(&self, variant: Variant) -> Picture {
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
        if self.end(variant).is_none() {
            for mv in self.moves(variant) {
                picture.gesture(mv.name(), [mv.from.name(), mv.to.name()]);
            }
        }
        picture.editing = self.editing(variant);
        picture.tools = vec![PASS, CLEAR];
        picture
    }

    fn add_square(&self, picture: &mut Picture, square: Square) {
        let centre = [square.file as f32, -(square.rank as f32)];
        let occupant = self.at(square);
        let shade = if occupant.is_some_and(|side| square.rank == self.far_rank(side)) {
            Paint::Marked
        } else if (square.rank + square.file).is_multiple_of(2) {
            Paint::Dark
        } else {
            Paint::Light
        };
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
    pub(super) fn edited(mut self, spot: &str, variant: Variant) -> Result<Grid> {
        self.passed = None;
        match (spot, Square::read(spot)) {
            (PASS, _) => self.mover = !self.mover,
            (CLEAR, _) => self.squares.fill(None),
            (_, Some(square)) if self.contains(square) => self.cycle(square, variant),
            _ => {
                return Err(Error::Input(format!(
                    "{} is not a square of the board",
                    text::quote(spot)
                )));
            }
        }
        Ok(self)
    }

    /// The squares of the pawns that are on their far ranks.
    fn crossed(&self) -> Vec<Square> {
        let mut squares = Vec::new();
        for side in Side::BOTH {
            let rank = self.far_rank(side);
            let far = (0..self.files).map(|file| Square { rank, file });
            squares.extend(far.filter(|&square| self.at(square) == Some(side)));
        }
        squares
    }

    /// What a click does in the editor, with the reason for each pawn that it passes over.
    fn editing(&self, variant: Variant) -> String {
        let mut words =
            String::from("Click a square to put a white pawn there, then a black one, then none.");
        if variant.chess {
            words += " A pawn cannot stand behind the rank that it starts on.";
        }
        let crossed: Vec<String> = self.crossed().into_iter().map(Square::name).collect();
        match crossed.as_slice() {
            [] => {}
            [only] => {
                words += &format!(
                    " The pawn on {only} has crossed the board, which ends the game. While it is \
                     there no other pawn can be put across, so a click passes over that colour."
                );
            }
            several => {
                words += &format!(
                    " This position is impossible: the pawns on {} have crossed the board, and the \
                     game ends when the first does.",
                    several.join(", ")
                );
            }
        }
        words
    }

    /// Changes a square to its next occupant: a white pawn, a black pawn, and then none. It passes
    /// over a pawn that cannot be there.
    fn cycle(&mut self, square: Square, variant: Variant) {
        let later: &[Side] = match self.at_mut(square).take() {
            None => &[WHITE, BLACK],
            Some(WHITE) => &[BLACK],
            Some(BLACK) => &[],
        };
        let is_over = !self.crossed().is_empty();
        let is_possible = |&side: &Side| {
            let crosses_second = is_over && square.rank == self.far_rank(side);
            let is_behind_start = variant.chess && square.rank == self.far_rank(!side);
            !crosses_second && !is_behind_start
        };
        let next = later.iter().copied().find(is_possible);
        *self.at_mut(square) = next;
    }
}
