//! Hex on a screen: hexagons with their points up, and a bar along each edge in its owner's colour.

use foregone_core::rules::{
    Form, Game, Notation, Paint, Picture, Point, Result, Shape, Side, text,
};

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
        let bottom = self.rows() as f32 - 1.0;
        let right = self.columns() as f32 - 1.0;
        let corners = |reach: f32| {
            [
                (-reach, -reach),
                (-reach, right + reach),
                (bottom + reach, right + reach),
                (bottom + reach, -reach),
            ]
            .map(|(row, column)| Shape::honeycomb(row, column))
        };
        let inner = corners(0.0);
        let outer = corners(0.8);
        let mut picture = Picture::default();
        for (side, from, to) in [(WHITE, 1, 2), (WHITE, 3, 0), (BLACK, 0, 1), (BLACK, 2, 3)] {
            let bar = vec![inner[from], outer[from], outer[to], inner[to]];
            picture.add(Shape::new(Form::Polygon(bar), PAINTS[side]));
        }
        picture
    }

    /// The cells of a shortest chain that joins a side's edges. It is empty if there is none.
    fn chain(&self, at: &Position<W>, side: Side) -> Bitboard<W> {
        let [near, far] = self.edges(side);
        let stones = at.stones[side];
        // The stones that are within one step of the near edge, within two, and so on.
        let mut within = vec![near & stones];
        let mut reached = near & stones;
        while (reached & far).is_empty() {
            let further = self.around(reached) & stones;
            if further == reached {
                return Bitboard::EMPTY;
            }
            reached = further;
            within.push(reached);
        }
        let mut chain = Bitboard::EMPTY;
        let mut wanted = far;
        for cells in within.into_iter().rev() {
            let link: Bitboard<W> = (cells & wanted).cells().take(1).collect();
            chain |= link;
            wanted = self.around(link);
        }
        chain
    }

    /// The board with its coordinates and stones, and a click for each legal move.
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
        let chain = self.chain(at, BLACK) | self.chain(at, WHITE);
        for cell in 0..self.cells() {
            let owner = Side::BOTH
                .into_iter()
                .find(|&side| at.stones[side].has(cell));
            let holds = owner.map_or("empty", |side| ["black stone", "white stone"][side]);
            let (paint, remark) = if chain.has(cell) {
                (Paint::Marked, " in the chain")
            } else {
                (Paint::Light, "")
            };
            picture.add(
                Shape::hexagon(self.centre(cell), 1.0, paint)
                    .spot(self.cell_name(cell), format!("{holds}{remark}")),
            );
            if let Some(side) = owner {
                picture.add(Shape::disc(self.centre(cell), 0.38, PAINTS[side]));
            }
        }
        for mv in self.legal_moves(at) {
            picture.gesture(self.show_move(at, mv), [self.show_move(at, mv)]);
        }
        picture.editing = "Click a cell to make it black, then white, then empty.".into();
        picture.tools = vec![PASS, CLEAR];
        picture
    }

    /// The position after a click on this spot in the editor.
    pub(super) fn edited(&self, at: &Position<W>, spot: &str) -> Result<Position<W>> {
        let empty = Position::new([Bitboard::EMPTY; 2], BLACK);
        let cell = match spot {
            CLEAR => return Ok(empty),
            PASS => return Ok(Position::new(at.stones, !at.mover())),
            _ => usize::from(self.read_move(&empty, spot)?.0),
        };
        let [black, white] = at.stones;
        let stone = Bitboard::EMPTY.with(cell);
        let stones = if black.has(cell) {
            [black & !stone, white | stone]
        } else if white.has(cell) {
            [black, white & !stone]
        } else {
            [black | stone, white]
        };
        Ok(Position::new(stones, at.mover()))
    }
}
