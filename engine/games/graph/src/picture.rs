//! Draws a graph for a screen. A small graph is drawn whole, round a circle, so that its arrows run
//! inside the ring. For a large one, the counter's vertex is drawn in the middle of those that it
//! can move to.

use std::f32::consts::TAU;

use foregone_core::{
    kit::game_file,
    rules::{Form, Game, Paint, Picture, Point, Shape},
};

use super::rules::Graph;

/// The most vertices round the circle, and the most arrows of a graph that is drawn whole.
const MOST_VERTICES: usize = 32;
const MOST_ARROWS: usize = 128;
/// The height of a vertex's box.
const HEIGHT: f32 = 0.6;
/// The least space between two boxes on the circle.
const GAP: f32 = 0.8;

pub fn draw(graph: &Graph, at: u32) -> Picture {
    let moves = &graph.network.moves;
    let mut picture = Picture::default();
    let is_whole = moves.count() <= MOST_VERTICES && moves.items.len() <= MOST_ARROWS;
    if !is_whole && moves.of(at).len() > MOST_VERTICES {
        return picture;
    }
    let ring: Vec<u32> = if is_whole {
        (0..moves.count() as u32).collect()
    } else {
        let targets = moves.of(at).iter().copied();
        targets.filter(|&to| to != at).collect()
    };
    let names = ring.iter().chain([&at]).map(|&vertex| graph.vertex(vertex));
    let width = game_file::box_width(names);
    let mut centres = round_a_circle(&ring, width);
    if !is_whole {
        centres.push((at, [0.0, 0.0]));
    }

    for &(from, tail) in &centres {
        if !is_whole && from != at {
            continue;
        }
        for &(to, head) in &centres {
            if moves.of(from).binary_search(&to).is_err() {
                continue;
            }
            if from == to {
                picture.shapes.extend(self_loop(tail, width));
            } else {
                picture.shapes.push(arrow(tail, head, width));
            }
        }
    }
    for (vertex, centre) in centres {
        let name = graph.vertex(vertex);
        let (paint, holds) = if vertex == at {
            (Paint::Marked, "the counter")
        } else {
            (Paint::Token, "empty")
        };
        let shape = Shape::rectangle(centre, width, HEIGHT, paint);
        picture.add(shape.labelled(game_file::label(name)).spot(name, holds));
        if let Some(end) = graph.end(&vertex) {
            let [x, y] = centre;
            let caption = Shape::text([x, y + outwards(y) * HEIGHT], end.outcome().to_string());
            picture.shapes.push(caption);
        }
    }
    for &to in moves.of(at) {
        let name = graph.vertex(to);
        picture.gesture(name.into(), [name.into()]);
    }
    picture.editing = "Click a vertex to put the counter on it.".into();
    picture
}

/// Each vertex with the centre of its box, clockwise from the top.
fn round_a_circle(vertices: &[u32], width: f32) -> Vec<(u32, Point)> {
    let count = vertices.len() as f32;
    let radius = (count * (width + GAP) / TAU).max(width + GAP);
    let mut centres = Vec::new();
    for (index, &vertex) in vertices.iter().enumerate() {
        let (sin, cos) = (TAU * index as f32 / count).sin_cos();
        centres.push((vertex, [radius * sin, -radius * cos]));
    }
    centres
}

/// The direction, 1 or -1, that leads away from the middle along an axis.
fn outwards(coordinate: f32) -> f32 {
    if coordinate > 0.0 { 1.0 } else { -1.0 }
}

/// An arrow between the edges of two boxes.
fn arrow(tail: Point, head: Point, width: f32) -> Shape {
    let along = [head[0] - tail[0], head[1] - tail[1]];
    // The share of the line between the centres that each box hides, with a small margin.
    let inside =
        ((width / 2.0 + 0.05) / along[0].abs()).min((HEIGHT / 2.0 + 0.05) / along[1].abs());
    let point = |share: f32| [tail[0] + share * along[0], tail[1] + share * along[1]];
    Shape::new(Form::Arrow(point(inside), point(1.0 - inside)), Paint::Ink)
}

/// An arrow from a box back to itself, at its outer side.
fn self_loop([x, y]: Point, width: f32) -> [Shape; 3] {
    let corner = |out: f32, down: f32| [x + outwards(x) * (width / 2.0 + out), y + down];
    let start = corner(0.0, -0.15);
    let first_turn = corner(0.4, -0.15);
    let second_turn = corner(0.4, 0.15);
    let end = corner(0.0, 0.15);
    let forms = [
        Form::Line(start, first_turn),
        Form::Line(first_turn, second_turn),
        Form::Arrow(second_turn, end),
    ];
    forms.map(|form| Shape::new(form, Paint::Ink))
}
