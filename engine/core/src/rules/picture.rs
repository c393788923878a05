//! Pictures as data, so that a game describes one once and any front end can draw it.
//!
//! One unit is about the width of a cell, and y runs down. A shape that can be clicked has the name
//! of a *spot*, and a move is made by clicking its spots in order.

use serde::Serialize;

/// A point: x, then y.
pub type Point = [f32; 2];

/// A figure, as text for a terminal and as shapes for a screen.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Picture {
    /// What it shows.
    pub caption: String,
    /// The figure in characters.
    pub text: String,
    /// The figure in shapes, back to front.
    #[serde(skip)]
    pub shapes: Vec<Shape>,
    /// The moves that can be made by clicking. Any other is made from the list of moves.
    #[serde(skip)]
    pub gestures: Vec<Gesture>,
    /// What a click does in the set-up editor, in a sentence. Empty, if set-ups can only be typed.
    #[serde(skip)]
    pub editing: String,
    /// The editor's buttons. Pressing one is a click on a spot of that name.
    #[serde(skip)]
    pub tools: Vec<&'static str>,
}

impl Picture {
    /// Adds a shape in front of the others.
    pub fn add(&mut self, shape: Shape) {
        self.shapes.push(shape);
    }

    /// Says that the move of this name is made by clicking these spots in order; its result is
    /// shown on the last. A move may have several gestures, but no gesture may be the beginning of
    /// another.
    pub fn gesture(&mut self, name: String, spots: impl IntoIterator<Item = String>) {
        self.gestures.push(Gesture {
            name,
            spots: spots.into_iter().collect(),
        });
    }
}

/// The clicks that make a move.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gesture {
    /// The move, as it is written.
    pub name: String,
    /// The spots to click.
    pub spots: Vec<String>,
}

/// One part of a picture.
#[derive(Clone, Debug)]
pub struct Shape {
    /// Where it is.
    pub form: Form,
    /// What it stands for, which decides its colours.
    pub paint: Paint,
    /// The text at its centre.
    pub label: String,
    /// Its name, if it can be clicked; shapes with no name let clicks through. No two shapes have
    /// the same.
    pub spot: String,
    /// What is on the spot, for somebody who cannot see it.
    pub holds: String,
}

/// The geometry of a shape.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Form {
    /// Its corners.
    Polygon(Vec<Point>),
    /// Its centre and its radius.
    Disc(Point, f32),
    /// Its two ends.
    Line(Point, Point),
    /// Its tail and its head.
    Arrow(Point, Point),
    /// The centre of a label that stands alone.
    Text(Point),
}

/// What a shape stands for. The front end picks the colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Paint {
    /// A cell of a board.
    Light,
    /// A cell of the other colour.
    Dark,
    /// A place with nothing on it, where there is no board.
    Vacant,
    /// A piece or an edge of the darker side.
    Black,
    /// A piece or an edge of the lighter side.
    White,
    /// A piece of the side that is called red.
    Red,
    /// A piece of the side that is called yellow.
    Yellow,
    /// A piece that belongs to nobody: a counter or a tile.
    Token,
    /// Something to be noticed: the poison, or the place of a graph's counter.
    Marked,
    /// A card of a black suit.
    Card,
    /// A card of a red suit.
    RedCard,
    /// Lines, arrows and labels.
    Ink,
    /// In a report, a place that wins.
    Win,
    /// In a report, a place that loses.
    Loss,
}

impl Shape {
    /// A shape with no label, which cannot be clicked.
    pub fn new(form: Form, paint: Paint) -> Shape {
        Shape {
            form,
            paint,
            label: String::new(),
            spot: String::new(),
            holds: String::new(),
        }
    }

    /// An upright rectangle around a centre.
    pub fn rectangle([x, y]: Point, width: f32, height: f32, paint: Paint) -> Shape {
        let left = x - width / 2.0;
        let right = x + width / 2.0;
        let top = y - height / 2.0;
        let bottom = y + height / 2.0;
        let corners = vec![[left, top], [right, top], [right, bottom], [left, bottom]];
        Shape::new(Form::Polygon(corners), paint)
    }

    /// A hexagon with a point up, of this width between its flat sides.
    pub fn hexagon([x, y]: Point, width: f32, paint: Paint) -> Shape {
        let radius = width / 3f32.sqrt();
        let corner = |sixth: u8| {
            let (sin, cos) = (f32::from(sixth) * 60.0).to_radians().sin_cos();
            [x + sin * radius, y + cos * radius]
        };
        Shape::new(Form::Polygon((0..6).map(corner).collect()), paint)
    }

    /// The centre of a hexagon of width 1, in a grid whose rows each start half a cell further
    /// right.
    pub fn honeycomb(row: f32, column: f32) -> Point {
        [column + row / 2.0, row * 0.75f32.sqrt()]
    }

    /// A disc.
    pub fn disc(centre: Point, radius: f32, paint: Paint) -> Shape {
        Shape::new(Form::Disc(centre, radius), paint)
    }

    /// A label that stands alone. A character is about 0.2 units wide.
    pub fn text(centre: Point, label: impl ToString) -> Shape {
        Shape::new(Form::Text(centre), Paint::Ink).labelled(label)
    }

    /// The same shape with text at its centre.
    #[must_use]
    pub fn labelled(self, label: impl ToString) -> Shape {
        Shape {
            label: label.to_string(),
            ..self
        }
    }

    /// The same shape as a spot that can be clicked, with what is on it:
    /// `spot("c3", "black stone")`.
    #[must_use]
    pub fn spot(self, name: impl ToString, holds: impl ToString) -> Shape {
        Shape {
            spot: name.to_string(),
            holds: holds.to_string(),
            ..self
        }
    }
}
