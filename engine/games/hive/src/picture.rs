//! Hive on a terminal and on a screen: hexagons with their points up, between the two hands.
//!
//! A spot is named as a move names it: by the piece on top or in the hand, or by a piece beside it.

use foregone_core::rules::{Error, Paint, Picture, Point, Result, Shape, Side};

use super::{
    board::{Board, Cell, Move},
    move_string::Spelling,
    pieces::{BLACK, Piece, Pieces, SIDES, TITLES, WHITE},
};

const PAINTS: [Paint; 2] = [Paint::White, Paint::Black];
/// The one spot of an empty board, and the button for a player with no move.
const FIRST: &str = "table";
const PASS: &str = "pass";
const CLEAR: &str = "Clear the table";
const TURN: &str = "Change who is to move";
/// The width of a piece in a hand, with its gap.
const IN_HAND: f32 = 1.05;

fn names(pieces: impl IntoIterator<Item = Piece>, between: &str) -> String {
    pieces
        .into_iter()
        .map(|piece| piece.to_string())
        .collect::<Vec<_>>()
        .join(between)
}

impl Board {
    /// The empty cells that touch the hive, in reading order.
    fn border(&self) -> Vec<Cell> {
        let mut cells: Vec<_> = self
            .tops()
            .flat_map(|piece| self.cell(piece).neighbours())
            .collect();
        cells.retain(|&cell| self.top(cell).is_none());
        if self.placed.is_empty() {
            cells.push(Cell::ORIGIN);
        }
        cells.sort_unstable_by_key(|&cell| (self.offset(cell)[1], self.offset(cell)[0]));
        cells.dedup();
        cells
    }

    /// A cell's column and row, measured from the first piece in play.
    fn offset(&self, cell: Cell) -> [i32; 2] {
        cell.minus(
            self.placed
                .first()
                .map_or(Cell::ORIGIN, |piece| self.cell(piece)),
        )
    }

    /// The hive as text, followed by its stacks, the resting piece and the hands.
    pub(super) fn draw(&self) -> String {
        let mut lines = self.draw_grid();
        for top in self.tops() & self.raised {
            lines.push(names(self.stack(self.cell(top)).into_iter().rev(), " on "));
        }
        for piece in self.without_idle_rest().resting {
            lines.push(format!("{piece} has just been moved, and rests"));
        }
        for side in Side::BOTH {
            let hand = self.hand(side);
            if !hand.is_empty() {
                lines.push(format!("{} holds {}", TITLES[side], names(hand, " ")));
            }
        }
        lines.join("\n")
    }

    /// A line of text for each row of the hive and its border.
    fn draw_grid(&self) -> Vec<String> {
        let row = |cell: Cell| self.offset(cell)[1];
        // A cell is six characters wide, and its place in a line is counted in half cells.
        let place = |cell: Cell| 2 * self.offset(cell)[0] + row(cell);
        let mut cells = self.border();
        cells.extend(self.tops().map(|piece| self.cell(piece)));
        cells.sort_unstable_by_key(|&cell| (row(cell), place(cell)));
        let left = cells.iter().map(|&cell| place(cell)).min().unwrap_or(0);

        let mut lines = Vec::new();
        for cells in cells.chunk_by(|&a, &b| row(a) == row(b)) {
            let mut line = String::new();
            for &cell in cells {
                let label = match self.top(cell) {
                    Some(top) if self.raised.has(top) => format!("[{top}]"),
                    Some(top) => top.to_string(),
                    None => ".".into(),
                };
                let width = 3 * (place(cell) - left) as usize;
                line = format!("{line:<width$}{label:^5}");
            }
            lines.push(line.trim_end().to_owned());
        }
        lines
    }

    pub(super) fn centre(&self, cell: Cell) -> Point {
        let [column, row] = self.offset(cell);
        Shape::honeycomb(row as f32, column as f32)
    }

    fn spot(&self, cell: Cell) -> String {
        self.cell_name(cell, None).unwrap_or(FIRST.into())
    }

    /// The hive and the cells round it.
    pub(super) fn hive(&self) -> Picture {
        let mut picture = Picture::default();
        for cell in self.border() {
            picture.add(
                Shape::hexagon(self.centre(cell), 0.96, Paint::Vacant)
                    .spot(self.spot(cell), "empty"),
            );
        }
        let describe = |piece: &Piece| format!("{} {}", SIDES[piece.side()], piece.bug().name());
        let surrounded = self.surrounded();
        let is_lost_queen =
            |piece: Piece| piece == Piece::queen(piece.side()) && surrounded[piece.side()];
        for top in self.tops() {
            let stack = self.stack(self.cell(top));
            let [x, y] = self.centre(self.cell(top));
            // A surrounded queen is drawn smaller, in a marked rim.
            let mut width = 0.96;
            if is_lost_queen(stack[0]) {
                picture.add(Shape::hexagon([x, y], 1.0, Paint::Marked));
                width = 0.72;
            }
            let holds = stack
                .iter()
                .rev()
                .map(describe)
                .collect::<Vec<_>>()
                .join(" on ");
            let ground = Shape::hexagon([x, y], width, PAINTS[stack[0].side()]).spot(top, holds);
            if stack.len() == 1 {
                picture.add(ground.labelled(&top.to_string()[1..]));
                continue;
            }
            // The top piece sits small and high, over a token for each of those that it covers.
            picture.add(ground);
            picture.add(Shape::hexagon([x, y - 0.16], 0.66, Paint::Token));
            picture.add(
                Shape::hexagon([x, y - 0.16], 0.58, PAINTS[top.side()])
                    .labelled(&top.to_string()[1..]),
            );
            let under = &stack[..stack.len() - 1];
            for (place, piece) in under.iter().enumerate() {
                let spacing = (0.9 / under.len() as f32).min(0.34);
                let x = x + (place as f32 - (under.len() - 1) as f32 / 2.0) * spacing;
                picture.add(
                    Shape::disc([x, y + 0.3], 0.18, PAINTS[piece.side()])
                        .labelled(piece.bug().letter()),
                );
            }
        }
        picture
    }

    /// The hive, with Black's hand above it and White's below, and the clicks for these moves.
    pub(super) fn picture(&self, moves: &[Move]) -> Picture {
        let mut picture = self.hive();
        let centres: Vec<_> = self
            .border()
            .iter()
            .map(|&cell| self.centre(cell))
            .collect();
        let extreme = |axis: usize, pick: fn(f32, f32) -> f32| {
            centres.iter().map(|at| at[axis]).fold(0.0, pick)
        };
        let middle = (extreme(0, f32::min) + extreme(0, f32::max)) / 2.0;
        let edges = [(extreme(1, f32::max), 1.0), (extreme(1, f32::min), -1.0)];
        for (side, (edge, outwards)) in Side::BOTH.into_iter().zip(edges) {
            let first_of_each_kind = self.hand(side).first_of_each_kind();
            for (place, piece) in first_of_each_kind.enumerate() {
                let x =
                    middle + (place as f32 - (first_of_each_kind.len() - 1) as f32 / 2.0) * IN_HAND;
                let count = (self.hand(side) & Pieces::of_kind(piece.kind())).len();
                let holds = format!(
                    "{} {}, {count} in the hand",
                    SIDES[side],
                    piece.bug().name()
                );
                let shape = Shape::hexagon([x, edge + 1.5 * outwards], 0.9, PAINTS[side]);
                picture.add(shape.labelled(&piece.to_string()[1..]).spot(piece, holds));
                if count > 1 {
                    picture.add(Shape::text([x, edge + 2.3 * outwards], format!("×{count}")));
                }
            }
        }
        for &mv in moves {
            let spots = mv.piece.map_or(vec![PASS.into()], |piece| {
                vec![piece.to_string(), self.spot(mv.to)]
            });
            picture.gesture(self.show_move(mv), spots);
        }
        if moves == [Move::PASS] {
            let centre = [extreme(0, f32::max) + 1.6, 0.0];
            picture.add(
                Shape::rectangle(centre, 1.3, 0.7, Paint::Token)
                    .labelled(PASS)
                    .spot(PASS, "no move"),
            );
        }
        picture.editing =
            "Click a piece and then its new place. Click it twice to put it back in the hand."
                .into();
        picture.tools = vec![TURN, CLEAR];
        picture
    }

    /// The board after these clicks in the editor, or `None` if the edit needs another click.
    pub(super) fn edited(&self, spots: &[&str]) -> Result<Option<Board>> {
        let uncovered = self.tops()
            | self.hand(WHITE).first_of_each_kind()
            | self.hand(BLACK).first_of_each_kind();
        let piece = |name: &str| {
            let piece = Piece::read(name).filter(|&piece| uncovered.has(piece));
            piece
                .ok_or_else(|| Error::Input("click a piece first, in the hive or in a hand".into()))
        };
        let (piece, to) = match *spots {
            [CLEAR] | [_, CLEAR] => return Ok(Some(self.cleared())),
            [TURN] | [_, TURN] => return Ok(Some(self.with_mover(!self.mover()).normalised())),
            [] => return Ok(None),
            [name] => return piece(name).map(|_| None),
            [name, again] if name == again => (piece(name)?, None),
            [name, FIRST] if self.placed.is_empty() => (piece(name)?, Some(Cell::ORIGIN)),
            [name, place] => (
                piece(name)?,
                Some(self.read_cell(place, &Spelling::Protocol)?.0),
            ),
            _ => return Err(Error::Input("an edit is two clicks".into())),
        };
        let mut others: Vec<_> = (self.placed - Pieces::only(piece))
            .map(|other| (other, self.cell(other)))
            .collect();
        others.sort_by_key(|&(other, _)| self.level(other));
        let mut board = self.cleared().with_mover(self.mover());
        for (piece, cell) in others.into_iter().chain(to.map(|to| (piece, to))) {
            board.put(piece, cell, board.top(cell));
        }
        match board.fault() {
            Some(fault) => Err(Error::Input(format!("that set-up {fault}"))),
            None => Ok(Some(board.normalised())),
        }
    }
}
