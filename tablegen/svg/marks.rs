//! Results on a picture: their letters, their colours, and a badge for each move of a position.

use std::collections::HashSet;

use foregone_engine::{
    Answer, Outcome,
    entry::MoveAnswer,
    rules::{Paint, Picture, Point, Shape},
};

use super::{Bounds, CHARACTER};

/// A move between two spots that are closer than this is marked on the way.
const NEAR: f32 = 1.5;
/// The most moves that are listed under a picture.
const MAX_LISTED: usize = 60;
const LINE_HEIGHT: f32 = 0.55;
/// The name by which [`STYLE`] knows a badge.
const BADGE: &str = "result";
/// It is added to the style sheet of a saved picture.
pub const STYLE: &str = ".picture [data-spot=result] text { font-size: 0.22px; }\n";

/// A result in the short form that fits on a cell, such as `W2`.
pub fn brief(outcome: Outcome, number: Option<i128>) -> String {
    let letter = match outcome {
        Outcome::Win => "W",
        Outcome::Loss => "L",
        Outcome::Tie => "T",
        Outcome::Draw => "D",
        _ => "?",
    };
    number.map_or(letter.into(), |number| format!("{letter}{number}"))
}

pub fn paint(outcome: Outcome) -> Paint {
    match outcome {
        Outcome::Win => Paint::Win,
        Outcome::Loss => Paint::Loss,
        Outcome::Tie | Outcome::Draw => Paint::Token,
        _ => Paint::Vacant,
    }
}

/// Adds lines of text, which start at this point.
pub fn add_lines(picture: &mut Picture, [left, top]: Point, lines: &[String]) {
    for (index, line) in lines.iter().enumerate() {
        let half_width = line.chars().count() as f32 * CHARACTER / 2.0;
        let centre = [left + half_width, top + index as f32 * LINE_HEIGHT];
        picture.add(Shape::text(centre, line));
    }
}

/// The picture with its result as the caption, and a badge for each move. A move that has no place
/// of its own on the picture is listed under it.
pub fn with_results(mut picture: Picture, answer: &Answer) -> Picture {
    let bounds = Bounds::of_picture(&picture);
    let mut taken = HashSet::new();
    let mut badges = Vec::new();
    let mut listed = Vec::new();
    for mv in answer.moves.iter().flatten() {
        let is_free = |place: &Point| taken.insert(place.map(|it| (it * 8.0).round() as i32));
        match place_of(&picture, &mv.name).filter(is_free) {
            Some(place) => badges.push(badge(place, mv)),
            None => listed.push(format!("{}: {}", mv.name, mv.verdict)),
        }
    }
    if listed.len() > MAX_LISTED {
        let others = listed.drain(MAX_LISTED..).len();
        listed.push(format!("and {others} more"));
    }
    picture.shapes.extend(badges);
    add_lines(
        &mut picture,
        [bounds.left, bounds.bottom + LINE_HEIGHT],
        &listed,
    );
    picture.caption = format!("{} to move: {}", answer.to_move, answer.verdict);
    picture
}

/// Where a move's badge goes, if that would show which move it is for.
fn place_of(picture: &Picture, name: &str) -> Option<Point> {
    let shape = |spot: &String| picture.shapes.iter().find(|shape| shape.spot == *spot);
    let centre = |shape: &Shape| Bounds::of_form(&shape.form).centre();
    let gesture = picture.gestures.iter().find(|it| it.name == name)?;
    match &gesture.spots[..] {
        [spot] => {
            let shape = shape(spot)?;
            let [x, y] = centre(shape);
            // It must not hide a label.
            Some([x, if shape.label.is_empty() { y } else { y + 0.38 }])
        }
        [from, to] => {
            let [x, y] = centre(shape(from)?);
            let [to_x, to_y] = centre(shape(to)?);
            // Past the middle, so that two diagonal moves that cross do not share a place.
            let is_diagonal = ((to_x - x) * (to_y - y)).abs() > 0.9;
            let share = if is_diagonal { 0.72 } else { 0.5 };
            let place = [x + share * (to_x - x), y + share * (to_y - y)];
            ((to_x - x).hypot(to_y - y) < NEAR).then_some(place)
        }
        _ => None,
    }
}

/// Each badge has its letter, so that colour is never the only sign.
fn badge(place: Point, mv: &MoveAnswer) -> Shape {
    let verdict = mv.verdict;
    let number = verdict.score.map(i128::from);
    let text = brief(verdict.outcome, number.or(verdict.distance.map(i128::from)));
    let width = 0.12 * text.len() as f32 + 0.2;
    let shape = Shape::rectangle(place, width, 0.32, paint(verdict.outcome));
    shape.labelled(text).spot(BADGE, &mv.name)
}
