//! Hex on a screen: hexagons with their points up, and a bar along each edge in its owner's colour.

use foregone_core::rules::{Form, Game, Notation, Paint, Picture, Point, Result, Shape, text};

use super::{
    bitboard::Bitboard,
    rules::{BLACK, Hex, Position, WHITE},
};

const PAINTS: [Paint; 2] = [Paint::Black, Paint::White];
const CLEAR: &str = "Clear the board";
const PASS: &str = "Change who is to move";

impl<const W: usize> Hex<W> {
    pub(super) fn centre(&self, cell: usize) -> Point {
        Shape::honeycomb(
            (cell / self.columns()) as f32,
            (cell % self.columns()) as f32,
        )
    }

    /// The four edges.
    pub(super) fn frame(&self) -> Picture {
        let (bottom, right) = (self.rows() as f32 - 1.0, self.columns() as f32 - 1.0);
        let corners = |reach: f32| {
            [
                (-reach, -reach),
                (-reach, right + reach),
                (bottom + reach, right + reach),
                (bottom + reach, -reach),
            ]
            .map(|(row, column)| Shape::honeycomb(row, column))
        };
        let (inner, outer, mut picture) = (corners(0.0), corners(0.8), Picture::default());
        for (edge, next) in [(1, 2), (3, 0), (0, 1), (2, 3)] {
            let bar = vec![inner[edge], outer[edge], outer[next], inner[next]];
            picture.add(Shape::new(
                Form::Polygon(bar),
                PAINTS[if edge % 2 == 0 { BLACK } else { WHITE }],
            ));
        }
        picture
    }

    pub(super) fn board(&self, at: &Position<W>) -> Picture {
        let mut picture = self.frame();
        for column in 0..self.columns() {
            picture.add(Shape::text(
                Shape::honeycomb(-1.15, column as f32),
                text::column(column),
            ));
        }
        for row in 0..self.rows() {
            picture.add(Shape::text(Shape::honeycomb(row as f32, -1.2), row + 1));
        }
        for cell in 0..self.cells() {
            let owner = [BLACK, WHITE]
                .into_iter()
                .find(|&side| at.stones[side].has(cell));
            let holds = owner.map_or("empty", |side| ["black stone", "white stone"][side]);
            picture.add(
                Shape::hexagon(self.centre(cell), 1.0, Paint::Light)
                    .spot(self.cell_name(cell), holds),
            );
            picture
                .shapes
                .extend(owner.map(|side| Shape::disc(self.centre(cell), 0.38, PAINTS[side])));
        }
        for mv in self.legal_moves(at) {
            picture.gesture(self.show_move(at, mv), [self.show_move(at, mv)]);
        }
        picture.editing = "Click a cell to make it black, then white, then empty.".into();
        picture.tools = vec![PASS, CLEAR];
        picture
    }

    pub(super) fn edited(&self, at: &Position<W>, spot: &str) -> Result<Position<W>> {
        let empty = Position::new([Bitboard::EMPTY; 2], BLACK);
        let cell = match spot {
            CLEAR => return Ok(empty),
            PASS => return Ok(Position::new(at.stones, 1 - at.mover())),
            _ => usize::from(self.read_move(&empty, spot)?.0),
        };
        let ([black, white], stone) = (at.stones, Bitboard::EMPTY.with(cell));
        let stones = match (black.has(cell), white.has(cell)) {
            (true, _) => [black & !stone, white | stone],
            (_, true) => [black, white & !stone],
            _ => [black | stone, white],
        };
        Ok(Position::new(stones, at.mover()))
    }
}
