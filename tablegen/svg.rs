//! Draws pictures as SVG, for a report's file and for the explorer's board.

pub mod marks;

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
/// About the width of one character of a label.
const CHARACTER: f32 = 0.21;
/// The length of an arrow's head.
const HEAD: f32 = 0.2;

const STYLE: &str = include_str!("web/picture.css");

/// Escapes text for an element or an attribute, and drops the characters that XML forbids.
pub fn escaped(text: &str) -> String {
    let text: String = text
        .chars()
        .filter(|&c| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}'))
        .collect();
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// A bounding box.
#[derive(Clone, Copy)]
struct Bounds {
    left: f32,
    top: f32,
    right: f32,
    bottom: f32,
}

impl Bounds {
    /// The box of no points. Its union with any box is that box.
    const EMPTY: Bounds = Bounds {
        left: f32::MAX,
        top: f32::MAX,
        right: f32::MIN,
        bottom: f32::MIN,
    };

    fn around([x, y]: Point, half_width: f32, half_height: f32) -> Bounds {
        Bounds {
            left: x - half_width,
            top: y - half_height,
            right: x + half_width,
            bottom: y + half_height,
        }
    }

    fn of_points(points: &[Point]) -> Bounds {
        let mut bounds = Bounds::EMPTY;
        for &point in points {
            bounds = bounds.union(Bounds::around(point, 0.0, 0.0));
        }
        bounds
    }

    fn of_form(form: &Form) -> Bounds {
        match form {
            Form::Polygon(corners) => Bounds::of_points(corners),
            Form::Disc(centre, radius) => Bounds::around(*centre, *radius, *radius),
            Form::Line(from, to) | Form::Arrow(from, to) => Bounds::of_points(&[*from, *to]),
            Form::Text(centre) => Bounds::around(*centre, 0.0, CHARACTER),
            _ => Bounds::around([0.0, 0.0], 0.0, 0.0),
        }
    }

    /// The box around a picture's shapes and their labels.
    fn of_picture(picture: &Picture) -> Bounds {
        let mut bounds = Bounds::EMPTY;
        for shape in &picture.shapes {
            let form = Bounds::of_form(&shape.form);
            let label_width = shape.label.chars().count() as f32 * CHARACTER;
            let label = Bounds::around(form.centre(), label_width / 2.0, 0.0);
            bounds = bounds.union(form).union(label);
        }
        bounds
    }

    fn union(self, other: Bounds) -> Bounds {
        Bounds {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    fn centre(self) -> Point {
        [
            (self.left + self.right) / 2.0,
            (self.top + self.bottom) / 2.0,
        ]
    }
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
    let paint = format!("{:?}", shape.paint).to_lowercase();
    let [x, y] = Bounds::of_form(&shape.form).centre();
    let _ = write!(body, r#"<g class="{paint}""#);
    if !shape.spot.is_empty() {
        let spot = escaped(&shape.spot);
        let holds = escaped(&shape.holds);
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
    std::fs::write(path, standalone(pictures)).map_err(|cause| Error::io("write", path, &cause))
}

/// The contents of such a file.
pub fn standalone(pictures: &[&Picture]) -> String {
    let style = format!("<style>{STYLE}{}</style>\n", marks::STYLE);
    document(pictures, &style)
}

/// A picture for a page that has the style sheet already.
pub fn unstyled(picture: &Picture) -> String {
    document(&[picture], "")
}

fn document(pictures: &[&Picture], style: &str) -> String {
    let mut body = String::new();
    let mut width = 0f32;
    let mut height = 0f32;
    for picture in pictures.iter().filter(|picture| !picture.shapes.is_empty()) {
        let Bounds {
            left,
            top,
            right,
            bottom,
        } = Bounds::of_picture(picture);
        if !picture.caption.is_empty() {
            let y = height + CAPTION / 1.5;
            let caption = escaped(&picture.caption);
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
        for shape in &picture.shapes {
            add_shape(shape, &mut body);
        }
        body.push_str("</g>\n");
        width = width.max(right - left + 2.0 * MARGIN);
        height += bottom - top + 2.0 * MARGIN;
    }
    let across = (width * SCALE).ceil();
    let down = (height * SCALE).ceil();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"picture\" \
         width=\"{across}\" height=\"{down}\" \
         viewBox=\"0 0 {width:.3} {height:.3}\">\n{style}\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{body}</svg>\n"
    )
}
