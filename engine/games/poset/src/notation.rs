//! A poset game in text and in pictures. A move is the name of an element, and a set-up lists those
//! that are left, as in `[a b c]`. The picture is the Hasse diagram.

use foregone_core::{
    kit::{game_file, sides::EITHER, subsets::members},
    rules::{
        Error, Form, Game, Insight, Notation, Paint, Picture, Point, Result, Shape, Terms, text,
    },
};

use super::rules::Poset;

/// The editor's tool that restores the start.
const RESTORE: &str = "Put every element back";
/// The distance between two levels of the picture.
const RISE: f32 = 1.3;
/// The height of an element's box.
const HEIGHT: f32 = 0.6;

fn contains(set: u128, element: usize) -> bool {
    set >> element & 1 == 1
}

/// The mean of some horizontal positions, or 0 if there are none.
#[derive(Clone, Copy, Default)]
struct Mean {
    sum: f32,
    count: f32,
}

impl Mean {
    fn add(&mut self, x: f32) {
        self.sum += x;
        self.count += 1.0;
    }

    fn get(self) -> f32 {
        self.sum / self.count.max(1.0)
    }
}

impl Poset {
    /// The name of an element.
    fn element(&self, element: usize) -> &str {
        self.order.elements.0.get(element)
    }

    /// The elements directly above one.
    fn covers(&self, element: usize) -> u128 {
        let strictly_above = |element: usize| self.order.above[element] & !(1 << element);
        let mut covers = strictly_above(element);
        for higher in members(strictly_above(element)) {
            covers &= !strictly_above(higher);
        }
        covers
    }

    /// The elements, grouped by the length of the longest chain below them.
    fn levels(&self) -> Vec<Vec<usize>> {
        let mut heights = vec![0; self.order.above.len()];
        for low in self.rising(self.all()) {
            for high in members(self.covers(low)) {
                heights[high] = heights[high].max(heights[low] + 1);
            }
        }
        let mut levels = Vec::new();
        for (element, &height) in heights.iter().enumerate() {
            if levels.len() <= height {
                levels.resize(height + 1, Vec::new());
            }
            levels[height].push(element);
        }
        levels
    }

    /// Where each element is drawn, with neighbours `pitch` apart. To keep lines from crossing,
    /// each level is sorted by the mean position of the elements directly below.
    fn centres(&self, pitch: f32) -> Vec<Point> {
        let mut centres = vec![[0.0; 2]; self.order.above.len()];
        let mut means = vec![Mean::default(); centres.len()];
        for (height, mut level) in self.levels().into_iter().enumerate() {
            level.sort_by(|&a, &b| means[a].get().total_cmp(&means[b].get()));
            for (index, &element) in level.iter().enumerate() {
                let x = (index as f32 - (level.len() - 1) as f32 / 2.0) * pitch;
                centres[element] = [x, -RISE * height as f32];
                for high in members(self.covers(element)) {
                    means[high].add(x);
                }
            }
        }
        centres
    }

    /// An element and those directly above it that are left, as a line of a drawing.
    fn draw_element(&self, element: usize, left: u128) -> String {
        let name = self.element(element);
        let covers: Vec<_> = members(self.covers(element) & left)
            .map(|high| self.element(high))
            .collect();
        if covers.is_empty() {
            format!("  {name}")
        } else {
            format!("  {name} < {}", covers.join(" "))
        }
    }
}

impl Notation for Poset {
    fn name(&self) -> String {
        self.name.to_string()
    }

    fn revision(&self) -> String {
        self.order.contents.revision(&[self.misere])
    }

    fn read_set_up<'a>(&self, position: &'a str) -> Result<Option<(u128, &'a str)>> {
        let set_up = self.order.elements.read(position)?;
        let Some(gap) = set_up.and_then(|(left, _)| self.gap(left)) else {
            return Ok(set_up);
        };
        let [gone, left] = gap.map(|element| text::quote(self.element(element)));
        Err(Error::Input(format!(
            "the set-up has {left} without {gone}, which is below it"
        )))
    }

    fn read_move(&self, &left: &u128, word: &str) -> Result<u8> {
        let element = self.order.elements.0.read(word)?;
        if contains(left, element as usize) {
            Ok(element as u8)
        } else {
            Err(Error::Input("it has been removed".into()))
        }
    }

    fn replay(&self, position: &str, each: impl FnMut(&u128, u8) -> Result<()>) -> Result<u128> {
        let is_name = |word: &str| self.order.elements.0.find(word).is_some();
        game_file::replay(self, is_name, position, each)
    }

    fn show(&self, &left: &u128) -> String {
        self.order.elements.show(left)
    }

    fn show_move(&self, _: &u128, element: u8) -> String {
        self.element(element.into()).into()
    }

    fn mover(&self, _: &u128) -> &'static str {
        EITHER
    }

    /// A line for each element that is left, the highest first, with those directly above it.
    fn draw(&self, &left: &u128) -> String {
        if left == 0 {
            return "  nothing is left".into();
        }
        let mut lines = Vec::new();
        for element in self.levels().into_iter().rev().flatten() {
            if contains(left, element) {
                lines.push(self.draw_element(element, left));
            }
        }
        lines.join("\n")
    }

    fn picture(&self, &left: &u128) -> Picture {
        let width = game_file::box_width(self.order.elements.0.iter());
        let centres = self.centres(width + 0.5);
        let mut picture = Picture::default();
        for low in members(left) {
            for high in members(self.covers(low) & left) {
                let [low_x, low_y] = centres[low];
                let [high_x, high_y] = centres[high];
                let from = [low_x, low_y - HEIGHT / 2.0];
                let to = [high_x, high_y + HEIGHT / 2.0];
                picture.add(Shape::new(Form::Line(from, to), Paint::Ink));
            }
        }
        for (element, centre) in centres.into_iter().enumerate() {
            let name = self.element(element);
            let is_left = contains(left, element);
            let (paint, holds) = if is_left {
                (Paint::Token, "left")
            } else {
                (Paint::Vacant, "removed")
            };
            let shape = Shape::rectangle(centre, width, HEIGHT, paint);
            picture.add(shape.labelled(game_file::label(name)).spot(name, holds));
            if is_left {
                picture.gesture(name.into(), [name.into()]);
            }
        }
        picture.editing =
            "Click an element to remove it and all above it, or to put it back with all below it."
                .into();
        picture.tools = vec![RESTORE];
        picture
    }

    fn edit(&self, &left: &u128, spots: &[&str]) -> Result<Option<u128>> {
        let element = match spots.first().copied().unwrap_or_default() {
            RESTORE => return Ok(self.start()),
            spot => self.order.elements.0.read(spot)? as usize,
        };
        let edited = if contains(left, element) {
            left & !self.order.above[element]
        } else {
            left | self.below(element)
        };
        Ok(Some(edited))
    }

    fn insight(&self) -> &dyn Insight<Self> {
        self
    }
}

impl Insight<Poset> for Poset {
    fn pieces(&self, at: &u128) -> Option<u64> {
        Some(at.count_ones().into())
    }

    fn terms(&self) -> Terms {
        let rules = "Take turns to remove an element, with every element above it. A player who \
                     has none left to remove";
        Terms::with_loser(rules, self.misere)
    }
}
