//! A thermograph as a picture. As is usual, greater values are further left, and the tax runs up.

use foregone_core::rules::{Form, Paint, Picture, Point, Shape};

use crate::{fraction::Fraction, player::Player, thermograph::Thermograph};

/// The distance between the two stops, or the height of the mast's foot if that is more.
const SIZE: f64 = 8.0;
/// How far the mast and the axes go past the walls.
const OVERHANG: f32 = 1.2;
const TICK: f32 = 0.12;
/// About the width of a character, and the height of a line of text.
const CHARACTER: f32 = 0.21;
const LINE: f32 = 0.45;

/// A mark on an axis.
struct Tick {
    place: f32,
    label: String,
}

fn line(from: Point, to: Point) -> Shape {
    Shape::new(Form::Line(from, to), Paint::Ink)
}

fn label_width(tick: &Tick) -> f32 {
    (tick.label.len() + 1) as f32 * CHARACTER
}

/// Drops each tick whose label would overlap an earlier one's.
fn spaced(ticks: Vec<Tick>, extent: fn(&Tick) -> f32) -> Vec<Tick> {
    let mut kept: Vec<Tick> = Vec::new();
    for tick in ticks {
        let is_clear =
            |old: &Tick| (old.place - tick.place).abs() >= (extent(old) + extent(&tick)) / 2.0;
        if kept.iter().all(is_clear) {
            kept.push(tick);
        }
    }
    kept
}

impl Thermograph {
    /// The walls and the mast, over axes that are marked at the corners. Both axes have one scale.
    pub fn picture(&self) -> Picture {
        let mean = self.mean();
        let top = self.temperature().max(Fraction::ZERO);
        let [left_stop, right_stop] = Player::BOTH.map(|player| self.stop(player, &Fraction::ZERO));
        let extent = top.to_f64().max((&left_stop - &right_stop).to_f64());
        let scale = if extent > 0.0 { SIZE / extent } else { 1.0 };
        let across = |value: &Fraction| ((&mean - value).to_f64() * scale) as f32;
        let up = |tax: &Fraction| (-tax.to_f64() * scale) as f32;

        let mut values = vec![mean.clone(), left_stop.clone(), right_stop.clone()];
        let mut taxes = vec![top.clone(), Fraction::ZERO];
        let mut outline = Vec::new();
        for player in Player::BOTH {
            // The outline goes down the left wall, and then up the right.
            outline.reverse();
            for tax in self.corners(player) {
                let value = self.stop(player, &tax);
                outline.push([across(&value), up(&tax)]);
                values.push(value);
                taxes.push(tax);
            }
        }

        let mut picture = Picture {
            caption: format!("Mean {mean}, temperature {}", self.temperature()),
            ..Picture::default()
        };
        picture.add(Shape::new(Form::Polygon(outline), Paint::Token));
        let summit = up(&top) - OVERHANG;
        let mast = Form::Arrow([0.0, up(&top)], [0.0, summit]);
        picture.add(Shape::new(mast, Paint::Ink));

        let axis = across(&left_stop) - OVERHANG;
        let far_end = across(&right_stop) + OVERHANG;
        picture.add(line([axis, 0.0], [far_end, 0.0]));
        picture.add(Shape::text([far_end + 0.7, 0.0], "value"));
        picture.add(line([axis, 0.0], [axis, summit]));
        picture.add(Shape::text([axis, summit - LINE], "t"));
        let ticks = |numbers: Vec<Fraction>, place: &dyn Fn(&Fraction) -> f32| {
            let tick = |number: Fraction| Tick {
                place: place(&number),
                label: number.to_string(),
            };
            numbers.into_iter().map(tick).collect()
        };
        for tick in spaced(ticks(values, &across), label_width) {
            picture.add(line([tick.place, 0.0], [tick.place, TICK]));
            picture.add(Shape::text([tick.place, LINE], tick.label));
        }
        for tick in spaced(ticks(taxes, &up), |_| LINE) {
            let centre = axis - TICK - label_width(&tick) / 2.0;
            picture.add(line([axis - TICK, tick.place], [axis, tick.place]));
            picture.add(Shape::text([centre, tick.place], tick.label));
        }
        picture
    }
}
