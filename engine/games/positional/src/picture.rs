//! A positional game for the eye. A grid is drawn as its board. A hypergraph is a row of vertices, and under it a row
//! for each winning set, with a mark in the columns of its members.

use foregone_core::{
    kit::{
        game_file,
        subsets::{lowest, members},
    },
    rules::{Form, Paint, Picture, Shape},
};

use super::rules::{BLACK, Cells, Position, Positional, WHITE};

const PAINTS: [Paint; 2] = [Paint::Black, Paint::White];
/// With more sets than this, or more vertices, only the vertices are drawn, so many to a row.
const MOST_SETS: usize = 40;
const MOST_VERTICES: usize = 24;
const ROW: usize = 10;

fn holds(owner: Option<usize>) -> &'static str {
    owner.map_or("empty", |side| ["black stone", "white stone"][side])
}

impl Positional {
    pub fn in_characters(&self, at: &Position) -> String {
        let vertices = match &self.board.cells {
            Cells::Grid(squares) => return squares.draw(|cell| at.mark(cell).to_ascii_uppercase()),
            Cells::Named(named) => &named.0,
        };
        let [black, white] = self.sides()[0];
        let rows = [
            (black, at.stones[BLACK]),
            (white, at.stones[WHITE]),
            ("free", self.empty_cells(at)),
        ];
        rows.map(|(who, set)| format!("  {who:<7} {}", vertices.show(set)))
            .join("\n")
    }

    pub fn in_shapes(&self, at: &Position) -> Picture {
        let Cells::Grid(squares) = self.board.cells else {
            return self.incidences(at);
        };
        let whole = [BLACK, WHITE]
            .into_iter()
            .flat_map(|side| self.whole_sets(at, side))
            .fold(0, |all, set| all | set);
        let paint = |cell: usize| {
            if whole >> cell & 1 == 1 {
                Paint::Marked
            } else {
                Paint::Light
            }
        };
        let mut picture = squares.picture(|cell| (paint(cell), holds(at.owner(cell))));
        for (stones, paint) in at.stones.into_iter().zip(PAINTS) {
            picture
                .shapes
                .extend(members(stones).map(|cell| Shape::disc(squares.centre(cell), 0.38, paint)));
        }
        picture
    }

    fn incidences(&self, at: &Position) -> Picture {
        let names: Vec<String> = members(lowest(self.size))
            .map(|cell| self.cell_name(cell))
            .collect();
        let (width, mut picture) = (
            game_file::box_width(names.iter().map(String::as_str)),
            Picture::default(),
        );
        let with_sets = self.board.sets.len() <= MOST_SETS && self.size <= MOST_VERTICES;
        let row = if with_sets { self.size } else { ROW };
        let x = |cell: usize| (cell % row) as f32 * (width + 0.2);
        let paint = |cell| at.owner(cell).map_or(Paint::Light, |side| PAINTS[side]);
        for (cell, name) in names.iter().enumerate() {
            let vertex = Shape::rectangle(
                [x(cell), (cell / row) as f32 * 0.9],
                width,
                0.7,
                paint(cell),
            );
            picture.add(
                vertex
                    .labelled(game_file::label(name))
                    .spot(name, holds(at.owner(cell))),
            );
        }
        for (place, &set) in self.board.sets.iter().enumerate().filter(|_| with_sets) {
            let y = 0.8 + 0.4 * place as f32;
            let [first, last] =
                [set.trailing_zeros(), set.ilog2()].map(|cell| [x(cell as usize), y]);
            picture.add(Shape::new(Form::Line(first, last), Paint::Ink));
            picture
                .shapes
                .extend(members(set).map(|cell| Shape::disc([x(cell), y], 0.14, paint(cell))));
        }
        picture
    }
}
