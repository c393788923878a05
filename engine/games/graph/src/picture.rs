//! A graph on a screen. A small one is drawn whole, round a circle, so that arrows run inside the ring. Of a large one,
//! the counter's vertex is drawn in the middle of those that it can move to.

use std::f32::consts::TAU;

use foregone_core::{
    kit::game_file,
    rules::{Form, Game, Paint, Picture, Point, Shape},
};

use super::rules::Graph;

/// The most vertices round the circle, and the most arrows of a graph that is drawn whole.
const MOST_VERTICES: usize = 32;
const MOST_ARROWS: usize = 128;
const HEIGHT: f32 = 0.6;

pub fn draw(graph: &Graph, at: u32) -> Picture {
    let (moves, mut picture) = (&graph.network.moves, Picture::default());
    let is_whole = moves.count() <= MOST_VERTICES && moves.items.len() <= MOST_ARROWS;
    let ring: Vec<u32> = match is_whole {
        true => (0..moves.count() as u32).collect(),
        false if moves.of(at).len() > MOST_VERTICES => return picture,
        false => moves
            .of(at)
            .iter()
            .copied()
            .filter(|&to| to != at)
            .collect(),
    };
    let width = game_file::box_width(ring.iter().chain([&at]).map(|&vertex| graph.vertex(vertex)));
    let radius = (ring.len() as f32 * (width + 0.8) / TAU).max(width + 0.8);
    let on_ring = |(place, &vertex): (usize, &u32)| {
        let (sin, cos) = (TAU * place as f32 / ring.len() as f32).sin_cos();
        (vertex, [radius * sin, -radius * cos])
    };
    let places: Vec<(u32, Point)> = ring
        .iter()
        .enumerate()
        .map(on_ring)
        .chain((!is_whole).then_some((at, [0.0; 2])))
        .collect();

    for &(from, tail) in places.iter().filter(|&&(from, _)| is_whole || from == at) {
        for &(to, head) in places
            .iter()
            .filter(|(to, _)| moves.of(from).binary_search(to).is_ok())
        {
            picture.shapes.extend(if from == to {
                round_trip(tail, width)
            } else {
                vec![arrow(tail, head, width)]
            });
        }
    }
    for (vertex, place @ [x, y]) in places {
        let (name, end) = (
            graph.vertex(vertex),
            graph.end(&vertex).map(|end| end.outcome().to_string()),
        );
        let (paint, holds) = if vertex == at {
            (Paint::Marked, "the counter")
        } else {
            (Paint::Token, "empty")
        };
        picture.add(
            Shape::rectangle(place, width, HEIGHT, paint)
                .labelled(game_file::label(name))
                .spot(name, holds),
        );
        picture
            .shapes
            .extend(end.map(|end| Shape::text([x, y + outwards(y) * HEIGHT], end)));
    }
    moves
        .of(at)
        .iter()
        .for_each(|&to| picture.gesture(graph.vertex(to).into(), [graph.vertex(to).into()]));
    picture.editing = "Click a vertex to put the counter on it.".into();
    picture
}

/// Which way is away from the middle: up or down.
fn outwards(y: f32) -> f32 {
    if y > 0.0 { 1.0 } else { -1.0 }
}

/// An arrow between the edges of two boxes.
fn arrow(tail: Point, head: Point, width: f32) -> Shape {
    let along = [head[0] - tail[0], head[1] - tail[1]];
    let inside =
        ((width / 2.0 + 0.05) / along[0].abs()).min((HEIGHT / 2.0 + 0.05) / along[1].abs());
    let point = |share: f32| [tail[0] + share * along[0], tail[1] + share * along[1]];
    Shape::new(Form::Arrow(point(inside), point(1.0 - inside)), Paint::Ink)
}

/// An arrow from a box back to itself, at its outer side.
fn round_trip([x, y]: Point, width: f32) -> Vec<Shape> {
    let corner = |out: f32, down: f32| [x + outwards(x) * (width / 2.0 + out), y + down];
    let [a, b, c, d] = [
        corner(0.0, -0.15),
        corner(0.4, -0.15),
        corner(0.4, 0.15),
        corner(0.0, 0.15),
    ];
    [Form::Line(a, b), Form::Line(b, c), Form::Arrow(c, d)]
        .map(|form| Shape::new(form, Paint::Ink))
        .into()
}
