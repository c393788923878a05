//! The heap games in a terminal and on a screen: a row of tokens for each heap, or a piece on a
//! board.
//!
//! The spots of a row are `2` for the second heap's count, `2:5` for its fifth token, and `2:5|6`
//! for the gap after that.

use foregone_core::rules::{
    Error, Form, Game, Notation, Paint, Picture, Point, Result, Shape, text,
};

use super::{
    notation::animals,
    rules::{Heaps, Move, Position, Theme},
};

/// A larger heap is drawn as its count alone.
const MOST_TOKENS: u64 = 40;
const MOST_ROWS: usize = 40;
/// A board is drawn whole up to this side, and else as far as the piece.
const WHOLE_SIDE: u64 = 21;
const MOST_SIDE: u64 = 40;
/// A heap is drawn in lines of this many spots, so that a phone shows them at a finger's size.
const LINE_SPOTS: u64 = 10;
/// The distance between spots, and between lines.
const PITCH: Point = [0.8, 0.92];
/// The distance from a heap's last line to the next heap.
const HEAP_PITCH: f32 = 1.12;

const ADD: &str = "Add a heap";
const REMOVE: &str = "Remove the last heap";

/// The centre of a square of a board whose corner (0, 0) is at the bottom left.
pub fn centre([x, y]: [u64; 2]) -> Point {
    [x as f32, -(y as f32)]
}

/// The squares of a board, row by row from the top.
pub fn squares(side: u64) -> impl Iterator<Item = [u64; 2]> {
    (0..side)
        .rev()
        .flat_map(move |y| (0..side).map(move |x| [x, y]))
}

fn token(place: usize, number: u64) -> String {
    format!("{}:{number}", place + 1)
}

/// The spots of the tokens that go when a heap is cut down to `left`, as far as they are drawn.
pub fn tokens(place: usize, left: u64, heap: u64) -> Vec<String> {
    if heap > MOST_TOKENS {
        return Vec::new();
    }
    (left + 1..=heap)
        .map(|number| token(place, number))
        .collect()
}

/// The centre of a spot, by its number from 1, in a heap whose first line is at this height.
fn spot_centre(top: f32, number: u64) -> Point {
    let column = (number - 1) % LINE_SPOTS + 1;
    let line = (number - 1) / LINE_SPOTS;
    [column as f32 * PITCH[0], top + line as f32 * PITCH[1]]
}

fn gap(place: usize, after: u64) -> String {
    format!("{}:{after}|{}", place + 1, after + 1)
}

impl Heaps {
    pub fn is_on_a_board(&self) -> bool {
        matches!(self.theme, Theme::Queen | Theme::Maharaja)
    }

    /// The side of the board to draw, unless the piece is too far out.
    fn side(&self, at: &Position) -> Option<u64> {
        let whole = self
            .largest
            .map(|largest| largest + 1)
            .filter(|&side| side <= WHOLE_SIDE);
        whole
            .or(Some((at.heaps[0].max(at.heaps[1]) + 1).max(8)))
            .filter(|&side| side <= MOST_SIDE)
    }

    /// The piece's letter and its name.
    fn piece(&self) -> (&'static str, &'static str) {
        if self.theme == Theme::Queen {
            ("Q", "queen")
        } else {
            ("M", "maharaja")
        }
    }

    /// The names of a column and of a row.
    fn axes(&self, line: u64) -> [String; 2] {
        match self.theme {
            Theme::Queen => [text::column(line as usize), (line + 1).to_string()],
            _ => [line.to_string(), line.to_string()],
        }
    }

    /// A board in characters, with a mark for each square.
    pub fn board_text(&self, side: u64, mark: impl Fn([u64; 2]) -> &'static str) -> String {
        let width = self.axes(side - 1)[0].len() + 1;
        let mut text = String::new();
        for y in (0..side).rev() {
            text += &format!("{:>2}", self.axes(y)[1]);
            for x in 0..side {
                text += &format!("{:>width$}", mark([x, y]));
            }
            text.push('\n');
        }
        text += "  ";
        for x in 0..side {
            text += &format!("{:>width$}", self.axes(x)[0]);
        }
        text
    }

    /// An empty board, with its lines named.
    pub fn board(&self, side: u64, holds: impl Fn([u64; 2]) -> &'static str) -> Picture {
        let mut picture = Picture::default();
        for square in squares(side) {
            let paint = if (square[0] + square[1]) % 2 == 0 {
                Paint::Dark
            } else {
                Paint::Light
            };
            picture.add(
                Shape::rectangle(centre(square), 1.0, 1.0, paint)
                    .spot(self.show_heaps(&square), holds(square)),
            );
        }
        for line in 0..side {
            let [column, row] = self.axes(line);
            picture.add(Shape::text([line as f32, 0.85], column));
            picture.add(Shape::text([-0.9, -(line as f32)], row));
        }
        picture
    }

    fn count(&self, at: &Position, place: usize) -> String {
        if self.theme == Theme::Animals {
            animals(at.heaps[place], place)
        } else {
            at.heaps[place].to_string()
        }
    }

    /// The position as text for a terminal.
    pub fn drawing(&self, at: &Position) -> String {
        if self.is_on_a_board() {
            let mark = |square: [u64; 2]| {
                if square == at.heaps[..] {
                    self.piece().0
                } else {
                    "."
                }
            };
            let far = || format!("the {} is on {}", self.piece().1, self.show(at));
            return self
                .side(at)
                .map_or_else(far, |side| self.board_text(side, mark));
        }
        let counts: Vec<_> = (0..at.heaps.len().min(MOST_ROWS))
            .map(|place| self.count(at, place))
            .collect();
        let width = counts.iter().map(String::len).max().unwrap_or(0);
        let mut lines = Vec::new();
        for (place, count) in counts.iter().enumerate() {
            let heap = at.heaps[place];
            let mark = if self.theme == Theme::Animals {
                [" p", " k"][place]
            } else {
                " o"
            };
            let tokens = if heap > MOST_TOKENS {
                mark.repeat(3) + " ..."
            } else {
                mark.repeat(heap as usize)
            };
            lines.push(format!("{count:>width$} {tokens}").trim_end().to_owned());
        }
        if at.heaps.len() > MOST_ROWS {
            let hidden = text::grouped(at.heaps.len() - MOST_ROWS);
            lines.push(format!("and {hidden} more"));
        }
        lines.join("\n")
    }

    /// The position as a picture, which is empty if it is too large to draw.
    pub fn shapes(&self, at: &Position) -> Picture {
        let picture = if self.is_on_a_board() {
            self.side(at).map(|side| self.piece_on_a_board(at, side))
        } else {
            (at.heaps.len() <= MOST_ROWS).then(|| self.rows(at))
        };
        picture.unwrap_or_default()
    }

    /// In a game of two heaps, a square for each pair of heaps, with a dot on this one.
    pub fn map(&self, at: &Position) -> Option<Picture> {
        if !self.is_pair() {
            return None;
        }
        let mut picture = self.board(self.side(at)?, |_| "");
        let [x, y] = centre([at.heaps[0], at.heaps[1]]);
        picture.add(Shape::disc([x + 0.3, y - 0.3], 0.16, Paint::White));
        picture.caption = match self.theme {
            Theme::Animals => "Puppies across, kittens up".into(),
            Theme::Tokens => "Heap 1 across, heap 2 up".into(),
            Theme::Queen | Theme::Maharaja => String::new(),
        };
        Some(picture)
    }

    fn piece_on_a_board(&self, at: &Position, side: u64) -> Picture {
        let (letter, piece) = self.piece();
        let mut picture = self.board(side, |square| {
            if square == at.heaps[..] {
                piece
            } else {
                "empty"
            }
        });
        picture.add(Shape::disc(centre([0, 0]), 0.14, Paint::Marked));
        picture.add(
            Shape::disc(centre([at.heaps[0], at.heaps[1]]), 0.4, Paint::Black).labelled(letter),
        );
        for mv in self.iter_moves(at) {
            picture.gesture(
                self.show_move(at, mv),
                [self.show_heaps(&self.play(at, mv).next.heaps)],
            );
        }
        picture.editing = format!("Click a square to put the {piece} there.");
        picture
    }

    fn rows(&self, at: &Position) -> Picture {
        let mut picture = Picture::default();
        let counts: Vec<_> = (0..at.heaps.len())
            .map(|place| self.count(at, place))
            .collect();
        let width = 0.4 + 0.22 * counts.iter().map(String::len).max().unwrap_or(0).max(4) as f32;
        let head = |top: f32| [0.2 - width / 2.0, top];
        let mut next_top = 0.0;
        let has_gaps = self
            .code()
            .is_some_and(|code| code.split.first() == Some(&0));
        // A gap takes as much room as a token.
        let stride = if has_gaps { 2 } else { 1 };
        let token_centre = |top: f32, number: u64| spot_centre(top, stride * (number - 1) + 1);
        for (place, (&heap, count)) in at.heaps.iter().zip(&counts).enumerate() {
            let top = next_top;
            let last = if heap > MOST_TOKENS { 1 } else { heap.max(1) };
            next_top = token_centre(top, last)[1] + HEAP_PITCH;
            let label = Shape::rectangle(head(top), width, 0.7, Paint::Light).labelled(count);
            picture.add(label.spot(place + 1, format!("a heap of {count}")));
            if heap > MOST_TOKENS {
                picture.add(Shape::text(spot_centre(top, 3), "too many to draw"));
                continue;
            }
            let (letter, thing) = match self.theme {
                Theme::Animals => [("P", "puppy"), ("K", "kitten")][place],
                _ => ("", "token"),
            };
            for number in 1..=heap {
                let [x, y] = token_centre(top, number);
                let disc = Shape::disc([x, y], 0.38, Paint::Token);
                picture.add(disc.labelled(letter).spot(token(place, number), thing));
                if has_gaps && number < heap {
                    let cut = x + PITCH[0];
                    let target = Shape::rectangle([cut, y], 0.76, 0.76, Paint::Vacant);
                    picture.add(target.spot(gap(place, number), "a place to split the heap"));
                    let line = Form::Line([cut, y - 0.25], [cut, y + 0.25]);
                    picture.add(Shape::new(line, Paint::Ink));
                }
            }
            self.add_gestures(at, place, &mut picture);
        }
        if self.is_pair()
            && let [x, y] = at.heaps[..]
        {
            // A third row has a button for each amount that can be taken from both heaps.
            let buttons = if x.min(y) <= MOST_TOKENS { x.min(y) } else { 0 };
            if buttons > 0 {
                picture.add(Shape::text(head(next_top), "both"));
            }
            for taken in 1..=buttons {
                let button =
                    Shape::rectangle(spot_centre(next_top, taken), 0.76, 0.76, Paint::Vacant);
                let spot = format!("both:{taken}");
                picture.add(
                    button
                        .labelled(taken)
                        .spot(&spot, format!("take {taken} of both")),
                );
                picture.gesture(
                    self.show_move(at, Move::Both([x - taken, y - taken])),
                    [spot],
                );
            }
        } else {
            picture.tools = vec![ADD, REMOVE];
        }
        picture.editing =
            "Click a count to add one, or a piece to remove it and those after it.".into();
        picture
    }

    /// A click takes a token and those after it. Where a heap can be split, the clicks are on
    /// the first and the last token taken, in either order, or on the gap if none is; one click is
    /// enough if only one amount can be taken.
    fn add_gestures(&self, at: &Position, place: usize, picture: &mut Picture) {
        let heap = at.heaps[place];
        let Some(code) = self.code().filter(|code| code.splits()) else {
            for left in (0..heap)
                .filter(|&left| self.code().is_none_or(|code| code.allows(heap, [0, left])))
            {
                picture.gesture(
                    self.show_move(at, Move::One(place, [0, left])),
                    [token(place, left + 1)],
                );
            }
            return;
        };
        let amounts = [&code.whole, &code.take, &code.split];
        let is_one_amount = amounts
            .into_iter()
            .flatten()
            .all(|&taken| taken == 0 || taken == code.reach());
        for left @ [smaller, larger] in code.moves(heap, u64::MAX) {
            let taken = heap - smaller - larger;
            // Either part may be the one on the left.
            let on_the_left = if smaller == larger {
                &left[1..]
            } else {
                &left[..]
            };
            for &before in on_the_left {
                let [first, last] = [1, taken].map(|number| token(place, before + number));
                let gestures = match taken {
                    0 => vec![vec![gap(place, before)]],
                    _ if is_one_amount => vec![vec![first]],
                    1 => vec![vec![first, last]],
                    _ => vec![vec![first.clone(), last.clone()], vec![last, first]],
                };
                for spots in gestures {
                    picture.gesture(self.show_move(at, Move::One(place, left)), spots);
                }
            }
        }
    }

    /// The position after a click on this spot in the editor.
    pub fn edited(&self, at: &Position, spot: &str) -> Result<Position> {
        if self.is_on_a_board() {
            return self.read(spot);
        }
        let mut heaps = at.heaps.clone();
        let (row, number) = spot.split_once(':').unwrap_or((spot, ""));
        let place = row
            .parse::<usize>()
            .ok()
            .and_then(|row| row.checked_sub(1))
            .filter(|&place| place < heaps.len());
        match (place, number.parse::<u64>()) {
            _ if spot == ADD && !self.is_pair() => heaps.push(1),
            _ if spot == REMOVE && !self.is_pair() => heaps.truncate(heaps.len().max(2) - 1),
            (Some(place), _) if number.is_empty() => heaps[place] = heaps[place].saturating_add(1),
            (Some(place), Ok(number @ 1..)) if number <= heaps[place] => heaps[place] = number - 1,
            // The gaps and the buttons are for moves, and change no set-up.
            _ if row == "both" || number.contains('|') => {}
            _ => {
                return Err(Error::Input(format!(
                    "{} is not in the picture",
                    text::quote(spot)
                )));
            }
        }
        self.check_size(&heaps)?;
        Ok(Position::new(heaps))
    }
}
