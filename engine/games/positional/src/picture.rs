//! Draws a positional game. A grid is drawn as its board. A hypergraph is a row of vertices, and
//! under it a row for each winning set, with a mark in the columns of its members.

use foregone_core::{
    kit::{game_file, squares::Squares, subsets::members},
    rules::{Form, Paint, Picture, Shape, Side},
};

use super::rules::{BLACK, Cells, Position, Positional, WHITE};

const PAINTS: [Paint; 2] = [Paint::Black, Paint::White];
/// With more sets than this, or more vertices, only the vertices are drawn.
const MOST_SETS: usize = 40;
const MOST_VERTICES: usize = 24;
/// The vertices in a row, when only they are drawn.
const ROW_LENGTH: usize = 10;

/// What a cell holds, in words.
fn contents(owner: Option<Side>) -> &'static str {
    match owner {
        Some(BLACK) => "black stone",
        Some(WHITE) => "white stone",
        None => "empty",
    }
}

impl Positional {
    /// The position as text for a terminal.
    pub fn in_characters(&self, at: &Position) -> String {
        let vertices = match &self.board.cells {
            Cells::Grid(squares) => return squares.draw(|cell| at.mark(cell).to_ascii_uppercase()),
            Cells::Named(named) => &named.vertices,
        };
        let [black, white] = self.sides()[0];
        let rows = [
            (black, at.stones[BLACK]),
            (white, at.stones[WHITE]),
            ("free", self.empty_cells(at)),
        ];
        rows.map(|(owner, cells)| format!("  {owner:<7} {}", vertices.show(cells)))
            .join("\n")
    }

    /// The position as shapes for the explorer.
    pub fn in_shapes(&self, at: &Position) -> Picture {
        match self.board.cells {
            Cells::Grid(squares) => self.grid_picture(squares, at),
            Cells::Named(_) => self.hypergraph_picture(at),
        }
    }

    fn grid_picture(&self, squares: Squares, at: &Position) -> Picture {
        let mut in_whole_sets = 0;
        for side in Side::BOTH {
            for set in self.whole_sets(at, side) {
                in_whole_sets |= set;
            }
        }
        let paint = |cell: usize| {
            if in_whole_sets >> cell & 1 == 1 {
                Paint::Marked
            } else {
                Paint::Light
            }
        };
        let mut picture = squares.picture(|cell| (paint(cell), contents(at.owner(cell))));
        for side in Side::BOTH {
            for cell in members(at.stones[side]) {
                picture
                    .shapes
                    .push(Shape::disc(squares.centre(cell), 0.38, PAINTS[side]));
            }
        }
        picture
    }

    fn hypergraph_picture(&self, at: &Position) -> Picture {
        let names: Vec<String> = (0..self.size).map(|cell| self.cell_name(cell)).collect();
        let width = game_file::box_width(names.iter().map(String::as_str));
        let with_sets = self.board.sets.len() <= MOST_SETS && self.size <= MOST_VERTICES;
        let row_length = if with_sets { self.size } else { ROW_LENGTH };
        let x = |cell: usize| (cell % row_length) as f32 * (width + 0.2);
        let paint = |cell| at.owner(cell).map_or(Paint::Light, |side| PAINTS[side]);

        let mut picture = Picture::default();
        for (cell, name) in names.iter().enumerate() {
            let y = (cell / row_length) as f32 * 0.9;
            let vertex = Shape::rectangle([x(cell), y], width, 0.7, paint(cell));
            picture.add(
                vertex
                    .labelled(game_file::label(name))
                    .spot(name, contents(at.owner(cell))),
            );
        }
        if !with_sets {
            return picture;
        }
        for (row, &set) in self.board.sets.iter().enumerate() {
            let y = 0.8 + 0.4 * row as f32;
            let first = [x(set.trailing_zeros() as usize), y];
            let last = [x(set.ilog2() as usize), y];
            let is_whole = |side| self.whole_sets(at, side).any(|whole| whole == set);
            if Side::BOTH.into_iter().any(is_whole) {
                let middle = [first[0].midpoint(last[0]), y];
                picture.add(Shape::rectangle(
                    middle,
                    last[0] - first[0] + 0.5,
                    0.38,
                    Paint::Marked,
                ));
            }
            picture.add(Shape::new(Form::Line(first, last), Paint::Ink));
            for cell in members(set) {
                picture
                    .shapes
                    .push(Shape::disc([x(cell), y], 0.14, paint(cell)));
            }
        }
        picture
    }
}
