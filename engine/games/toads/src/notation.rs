//! Toads and Frogs in text: moves such as `2-3`, and set-ups such as `tt.ff t`.

use foregone_core::{
    kit::{misere_suffix, pasted, sides},
    rules::{Error, Insight, Notation, Picture, Result, SetUps, Terms, text},
};
use foregone_partizan::Partizan;

use super::{
    picture,
    rules::{FROGS, Hop, Position, Strip, TOADS, Toads},
};

pub const SIDES: &[[&str; 2]] = &[["toads", "frogs"], ["toad", "frog"], ["left", "right"]];
const EMPTY: &str = "._·□";
/// What may stand around a strip, or between its squares.
const FRAME: &str = "|[]()\"'";

/// How a square is written.
pub fn mark(occupant: Option<usize>) -> char {
    occupant.map_or('.', |side| ['t', 'f'][side])
}

/// The strip at the start of a text.
pub struct TypedStrip<'a> {
    /// The occupant of each square.
    pub squares: Vec<Option<usize>>,
    rest: &'a str,
}

/// The squares that a word spells, unless it has anything else in it.
fn squares_of(word: &str) -> Option<Vec<Option<usize>>> {
    let square = |mark: char| match mark.to_ascii_lowercase() {
        't' => Some(Some(TOADS)),
        'f' => Some(Some(FROGS)),
        _ => EMPTY.contains(mark).then_some(None),
    };
    let marks = word.chars().filter(|&mark| !FRAME.contains(mark));
    marks.map(square).collect()
}

impl TypedStrip<'_> {
    /// A strip is one word, or has a word for each square. In the second form a last `t` or `f` is
    /// a square, except that `t f` is a strip of one square and its mover.
    pub fn find(position: &str) -> Option<TypedStrip<'_>> {
        let mut squares = Vec::new();
        let mut rest = position;
        let mut after_first = rest;
        loop {
            let (word, after) = text::first_word(rest);
            match squares_of(word).filter(|_| !word.is_empty()) {
                Some(more) if more.len() > 1 && squares.is_empty() => {
                    return Some(TypedStrip {
                        squares: more,
                        rest: after,
                    });
                }
                Some(more) if more.len() <= 1 => {
                    if squares.is_empty() {
                        after_first = after;
                    }
                    squares.extend(more);
                }
                _ => break,
            }
            rest = after;
        }
        if matches!(squares[..], [_, Some(_)]) && sides::read_mover(rest, SIDES).is_err() {
            squares.pop();
            rest = after_first;
        }
        (!squares.is_empty()).then_some(TypedStrip { squares, rest })
    }
}

impl Toads {
    /// Reads the number of a square, and gives its index.
    pub fn read_square(&self, typed: &str) -> Result<usize> {
        match typed.parse::<usize>() {
            Ok(number) if (1..=self.squares).contains(&number) => Ok(number - 1),
            Ok(_) => Err(Error::Input(format!(
                "it is off the strip, whose squares are 1 to {}",
                self.squares
            ))),
            Err(_) => Err(Error::Input(
                "it is neither a move, such as 2-3, nor a strip, such as tt.ff".into(),
            )),
        }
    }
}

impl Notation for Toads {
    fn name(&self) -> String {
        let mut name = format!("toads:{}", self.squares);
        if self.animals != Toads::usual_animals(self.squares) {
            name += &format!(":{}", self.animals);
        }
        name + misere_suffix(self.misere)
    }

    fn read_set_up<'a>(&self, position: &'a str) -> Result<Option<(Position, &'a str)>> {
        if let Some(drawn) = pasted::read_drawn(self, position)? {
            return Ok(Some(drawn));
        }
        let Some(TypedStrip { squares, rest }) = TypedStrip::find(position) else {
            return Ok(None);
        };
        if squares.len() != self.squares {
            return Err(Error::Input(format!(
                "the set-up has {} squares, not {}",
                squares.len(),
                self.squares
            )));
        }
        let mut strip = Strip {
            animals: [0; 2],
            squares: self.squares as u8,
        };
        for (square, occupant) in squares.into_iter().enumerate() {
            if let Some(side) = occupant {
                strip.animals[side] |= 1 << square;
            }
        }
        let (mover, rest) = sides::read_mover(rest, SIDES)?;
        Ok(Some((Position { strip, mover }, rest)))
    }

    /// An animal has at most one move, so its square alone names it.
    fn read_move(&self, at: &Position, word: &str) -> Result<Hop> {
        let (from, to) = match word.split_once('-') {
            Some((from, to)) => (from, Some(self.read_square(to)?)),
            None => (word, None),
        };
        let from = self.read_square(from)?;
        let animal = SIDES[1][at.mover];
        let number = from + 1;
        if at.strip.occupant(from) != Some(at.mover) {
            return Err(Error::Input(format!("there is no {animal} on {number}")));
        }
        if at.strip.mobile(at.mover) >> from & 1 == 0 {
            return Err(Error::Input(format!("the {animal} on {number} is blocked")));
        }
        let hop = at.strip.hop(from, at.mover);
        if to.is_some_and(|to| to != usize::from(hop.to)) {
            return Err(Error::Input(format!(
                "the {animal} on {number} can move only to {}",
                hop.to + 1
            )));
        }
        Ok(hop)
    }

    fn show(&self, at: &Position) -> String {
        format!("{} {}", self.show_board(at), mark(Some(at.mover)))
    }

    fn show_move(&self, _: &Position, hop: Hop) -> String {
        format!("{}-{}", hop.from + 1, hop.to + 1)
    }

    fn mover(&self, at: &Position) -> &'static str {
        SIDES[0][at.mover]
    }

    fn draw(&self, at: &Position) -> String {
        picture::in_text(at.strip)
    }

    fn picture(&self, at: &Position) -> Picture {
        picture::in_shapes(self, at)
    }

    fn edit(&self, at: &Position, spots: &[&str]) -> Result<Option<Position>> {
        picture::edit(self, at, spots.first().copied().unwrap_or_default()).map(Some)
    }

    fn set_ups(&self) -> &dyn SetUps<Self> {
        self
    }

    fn insight(&self) -> &dyn Insight<Self> {
        self
    }
}

impl Insight<Toads> for Toads {
    fn pieces(&self, at: &Position) -> Option<u64> {
        Some(
            (at.strip.animals[TOADS] | at.strip.animals[FROGS])
                .count_ones()
                .into(),
        )
    }

    fn terms(&self) -> Terms {
        let rules = "Toads move right, and frogs move left. An animal steps to an empty square, or \
                     jumps to one over a single animal of the other kind. A player who cannot move";
        Terms::with_loser(rules, self.misere)
    }
}

impl SetUps<Toads> for Toads {
    fn with_mover(&self, at: &Position, name: &str) -> Result<Position> {
        Ok(Position {
            mover: sides::read_player(name, SIDES)?,
            ..*at
        })
    }
}
