//! A poset game in text and in pictures: moves are elements, a set-up is those that are left, as in `[a b c]`, and the
//! picture is the Hasse diagram.

use foregone_core::{
    kit::{game_file, sides::EITHER, subsets::members},
    rules::{Error, Form, Game, Notation, Paint, Picture, Point, Result, Shape, text},
};

use super::rules::Poset;

const RESTORE: &str = "Put every element back";
/// The distance between two levels of the picture, and the height of an element.
const RISE: f32 = 1.3;
const HEIGHT: f32 = 0.6;

impl Poset {
    fn element(&self, element: usize) -> &str {
        self.order.elements.0.get(element)
    }

    /// The elements directly above one.
    fn covers(&self, element: usize) -> u128 {
        let strictly = |element: usize| self.order.above[element] & !(1 << element);
        members(strictly(element)).fold(strictly(element), |covers, higher| {
            covers & !strictly(higher)
        })
    }

    /// The elements by the longest chain below them.
    fn levels(&self) -> Vec<Vec<usize>> {
        let mut heights = vec![0; self.order.above.len()];
        for low in self.rising(self.all()) {
            members(self.covers(low))
                .for_each(|high| heights[high] = heights[high].max(heights[low] + 1));
        }
        let level = |height| {
            members(self.all())
                .filter(|&element| heights[element] == height)
                .collect::<Vec<_>>()
        };
        (0..)
            .map(level)
            .take_while(|level| !level.is_empty())
            .collect()
    }

    /// Where each element is drawn: in its level, in the order of the mean place of those that it covers.
    fn places(&self, pitch: f32) -> Vec<Point> {
        let mut places = vec![[0.0; 2]; self.order.above.len()];
        let mut pulls = vec![(0.0f32, 0.0f32); places.len()];
        for (height, mut level) in self.levels().into_iter().enumerate() {
            let pull = |element: usize| pulls[element].0 / pulls[element].1.max(1.0);
            level.sort_by(|&a, &b| pull(a).total_cmp(&pull(b)));
            for (place, &element) in level.iter().enumerate() {
                let x = (place as f32 - (level.len() - 1) as f32 / 2.0) * pitch;
                places[element] = [x, -RISE * height as f32];
                members(self.covers(element))
                    .for_each(|high| pulls[high] = (pulls[high].0 + x, pulls[high].1 + 1.0));
            }
        }
        places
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

    fn read_move(&self, left: &u128, word: &str) -> Result<u8> {
        let element = self.order.elements.0.read(word)?;
        if left >> element & 1 == 1 {
            Ok(element as u8)
        } else {
            Err(Error::Input("it has been removed".into()))
        }
    }

    fn replay(&self, position: &str, each: impl FnMut(&u128, u8) -> Result<()>) -> Result<u128> {
        game_file::replay(
            self,
            |word| self.order.elements.0.find(word).is_some(),
            position,
            each,
        )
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
        let line = |element: usize| {
            let covers: Vec<_> = members(self.covers(element) & left)
                .map(|high| self.element(high))
                .collect();
            format!(
                "  {}{}{}",
                self.element(element),
                if covers.is_empty() { "" } else { " < " },
                covers.join(" ")
            )
        };
        let elements = self
            .levels()
            .into_iter()
            .rev()
            .flatten()
            .filter(|element| left >> element & 1 == 1);
        if left == 0 {
            "  nothing is left".into()
        } else {
            elements.map(line).collect::<Vec<_>>().join("\n")
        }
    }

    fn picture(&self, &left: &u128) -> Picture {
        let width = game_file::box_width(self.order.elements.0.iter());
        let (places, mut picture) = (self.places(width + 0.5), Picture::default());
        for (low, high) in members(left)
            .flat_map(|low| members(self.covers(low) & left).map(move |high| (low, high)))
        {
            let ([x, y], [high_x, high_y]) = (places[low], places[high]);
            picture.add(Shape::new(
                Form::Line([x, y - HEIGHT / 2.0], [high_x, high_y + HEIGHT / 2.0]),
                Paint::Ink,
            ));
        }
        for (element, place) in places.into_iter().enumerate() {
            let (name, is_left) = (self.element(element), left >> element & 1 == 1);
            let (paint, holds) = if is_left {
                (Paint::Token, "left")
            } else {
                (Paint::Vacant, "removed")
            };
            picture.add(
                Shape::rectangle(place, width, HEIGHT, paint)
                    .labelled(game_file::label(name))
                    .spot(name, holds),
            );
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

    fn edit(&self, left: &u128, spots: &[&str]) -> Result<Option<u128>> {
        let element = match spots.first().copied().unwrap_or_default() {
            RESTORE => return Ok(self.start()),
            spot => self.order.elements.0.read(spot)? as usize,
        };
        Ok(Some(if left >> element & 1 == 1 {
            left & !self.order.above[element]
        } else {
            left | self.below(element)
        }))
    }
}
