//! Draws pictures as SVG, for a report's file and for the explorer's board.

use std::{fmt::Write, path::Path};

use foregone_engine::{
    Error, Result,
    rules::{Form, Picture, Point, Shape},
};

/// Pixels in a picture's unit.
const SCALE: f32 = 44.0;
/// The room around a picture, and above it for its caption, in units.
const MARGIN: f32 = 0.3;
const CAPTION: f32 = 0.8;
/// About the width of a label's character, and the length of an arrow's head.
const CHARACTER: f32 = 0.21;
const HEAD: f32 = 0.2;

const STYLE: &str = include_str!("web/picture.css");

/// Text as it may stand in an element or an attribute. XML has no place for control characters.
fn escaped(text: &str) -> String {
    let text: String = text
        .chars()
        .filter(|&c| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}'))
        .collect();
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// The least and the greatest corner of a box around some points.
fn bounds(points: impl IntoIterator<Item = Point>) -> [Point; 2] {
    points
        .into_iter()
        .fold([[f32::MAX; 2], [f32::MIN; 2]], |[least, most], [x, y]| {
            [
                [least[0].min(x), least[1].min(y)],
                [most[0].max(x), most[1].max(y)],
            ]
        })
}

fn around([x, y]: Point, right: f32, down: f32) -> [Point; 2] {
    [[x - right, y - down], [x + right, y + down]]
}

/// A shape's centre, and a box around it and its label.
fn extent(shape: &Shape) -> (Point, [Point; 2]) {
    let [least, most] = match &shape.form {
        Form::Polygon(corners) => bounds(corners.iter().copied()),
        Form::Disc(centre, radius) => around(*centre, *radius, *radius),
        Form::Line(from, to) | Form::Arrow(from, to) => bounds([*from, *to]),
        Form::Text(centre) => around(*centre, 0.0, CHARACTER),
        _ => [[0.0; 2]; 2],
    };
    let centre = [0, 1].map(|axis| (least[axis] + most[axis]) / 2.0);
    let label = around(
        centre,
        shape.label.chars().count() as f32 * CHARACTER / 2.0,
        0.0,
    );
    (centre, bounds([least, most].into_iter().chain(label)))
}

fn polygon(corners: &[Point]) -> String {
    let points: Vec<_> = corners
        .iter()
        .map(|[x, y]| format!("{x:.3},{y:.3}"))
        .collect();
    format!(r#"<polygon points="{}"/>"#, points.join(" "))
}

fn element(form: &Form) -> String {
    match *form {
        Form::Polygon(ref corners) => polygon(corners),
        Form::Disc([x, y], radius) => {
            format!(r#"<circle cx="{x:.3}" cy="{y:.3}" r="{radius:.3}"/>"#)
        }
        Form::Line([x1, y1], [x2, y2]) => {
            format!(r#"<line x1="{x1:.3}" y1="{y1:.3}" x2="{x2:.3}" y2="{y2:.3}"/>"#)
        }
        Form::Arrow(tail, head @ [x, y]) => {
            let angle = (tail[1] - y).atan2(tail[0] - x);
            let barb = |turn: f32| {
                [
                    x + HEAD * (angle + turn).cos(),
                    y + HEAD * (angle + turn).sin(),
                ]
            };
            element(&Form::Line(tail, head)) + &polygon(&[head, barb(0.35), barb(-0.35)])
        }
        _ => String::new(),
    }
}

fn add_shape(shape: &Shape, body: &mut String) {
    let (paint, ([x, y], _)) = (format!("{:?}", shape.paint).to_lowercase(), extent(shape));
    let _ = write!(body, r#"<g class="{paint}""#);
    if !shape.spot.is_empty() {
        let (spot, holds) = (escaped(&shape.spot), escaped(&shape.holds));
        let _ = write!(body, r#" data-spot="{spot}" data-holds="{holds}""#);
    }
    let _ = write!(body, ">{}", element(&shape.form));
    if !shape.label.is_empty() {
        let _ = write!(
            body,
            r#"<text x="{x:.3}" y="{y:.3}">{}</text>"#,
            escaped(&shape.label)
        );
    }
    body.push_str("</g>\n");
}

/// Writes a file with the pictures one under another, each with its caption.
pub fn save(pictures: &[&Picture], path: &Path) -> Result<()> {
    let svg = document(pictures, &format!("<style>{STYLE}</style>\n"));
    std::fs::write(path, svg).map_err(|cause| Error::io("write", path, &cause))
}

/// A picture for a page that has the style sheet already.
pub fn unstyled(picture: &Picture) -> String {
    document(&[picture], "")
}

fn document(pictures: &[&Picture], style: &str) -> String {
    let (mut body, mut width, mut height) = (String::new(), 0f32, 0f32);
    for picture in pictures.iter().filter(|picture| !picture.shapes.is_empty()) {
        let [[left, top], [right, bottom]] =
            bounds(picture.shapes.iter().flat_map(|shape| extent(shape).1));
        if !picture.caption.is_empty() {
            let (y, caption) = (height + CAPTION / 1.5, escaped(&picture.caption));
            let _ = writeln!(
                body,
                r#"<text class="caption" x="{MARGIN}" y="{y:.3}">{caption}</text>"#
            );
            width = width.max(2.0 * MARGIN + picture.caption.chars().count() as f32 * CHARACTER);
            height += CAPTION;
        }
        let _ = writeln!(
            body,
            r#"<g transform="translate({:.3} {:.3})">"#,
            MARGIN - left,
            height + MARGIN - top
        );
        picture
            .shapes
            .iter()
            .for_each(|shape| add_shape(shape, &mut body));
        body.push_str("</g>\n");
        width = width.max(right - left + 2.0 * MARGIN);
        height += bottom - top + 2.0 * MARGIN;
    }
    let [across, down] = [width, height].map(|length| (length * SCALE).ceil());
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"picture\" width=\"{across}\" height=\"{down}\" \
         viewBox=\"0 0 {width:.3} {height:.3}\">\n{style}\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{body}</svg>\n"
    )
}
