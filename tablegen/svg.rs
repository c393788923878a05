//! Draws pictures as an SVG file.

use std::fmt::Write;

use foregone_engine::rules::{Picture, Shape};

/// Pixels in a picture's unit.
const SCALE: f32 = 44.0;
/// The room around a picture, and above it for its caption, in units.
const MARGIN: f32 = 0.6;
const CAPTION: f32 = 0.7;

/// Wins are darker than losses as well as another colour, and every shape has its label.
const STYLE: &str = "text{font:14px sans-serif;text-anchor:middle;dominant-baseline:central;fill:#222}\
.caption{text-anchor:start;font-weight:bold}polygon{stroke:#444;stroke-width:1}\
.win polygon{fill:#1b6ca8}.win text{fill:#fff;font-weight:bold}.loss polygon{fill:#f4ede0}\
.black polygon{fill:#111}.white polygon{fill:#fff}";

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// The least and the greatest coordinate on this axis.
fn extent(shapes: &[Shape], axis: usize) -> (f32, f32) {
    let coordinates = shapes.iter().flat_map(|shape| &shape.outline).map(|point| point[axis]);
    coordinates.fold((f32::MAX, f32::MIN), |(least, most), at| (least.min(at), most.max(at)))
}

/// The pictures one under another, each with its caption.
pub fn render(pictures: &[&Picture]) -> String {
    let (mut body, mut width, mut height) = (String::new(), 0f32, MARGIN);
    for picture in pictures.iter().filter(|picture| !picture.shapes.is_empty()) {
        let ((left, right), (top, bottom)) = (extent(&picture.shapes, 0), extent(&picture.shapes, 1));
        let place = |[x, y]: [f32; 2]| ((x - left + MARGIN) * SCALE, (y - top + height + CAPTION) * SCALE);
        let (x, y) = (MARGIN * SCALE / 2.0, height * SCALE);
        let _ = writeln!(body, r#"<text class="caption" x="{x:.1}" y="{y:.1}">{}</text>"#, escaped(&picture.caption));
        for Shape { outline, class, label, .. } in &picture.shapes {
            let points: Vec<_> =
                outline.iter().map(|&point| place(point)).map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
            let (x, y) =
                place([0, 1].map(|axis| outline.iter().map(|point| point[axis]).sum::<f32>() / outline.len() as f32));
            let (points, label) = (points.join(" "), escaped(label));
            let _ = writeln!(
                body,
                r#"<g class="{class}"><polygon points="{points}"/><text x="{x:.1}" y="{y:.1}">{label}</text></g>"#
            );
        }
        width = width.max(right - left + 2.0 * MARGIN).max(MARGIN + picture.caption.len() as f32 * 9.0 / SCALE);
        height += bottom - top + CAPTION + 1.5 * MARGIN;
    }
    let (width, height) = ((width * SCALE).ceil(), (height * SCALE).ceil());
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n\
         <style>{STYLE}</style>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{body}</svg>\n"
    )
}
