//! Domineering in text and in pictures: dominoes such as `a1a2`, and set-ups such as
//! `x../x../... h`.

use foregone_core::{
    kit::{
        misere_suffix,
        pasted::{self, Marks},
        sides,
        squares::{CLEAR, PASS, marked},
    },
    rules::{
        Error, Game, Insight, Notation, Paint, Picture, Result, SetUps, Shape, Telling, Terms,
    },
};
use foregone_partizan::Partizan;

use super::rules::{Domineering, Domino, Position, VERTICAL};

/// A dash is not a free square, since it may draw a domino.
pub const MARKS: Marks = Marks {
    filled: "x#vhbw",
    empty: "._·",
    sides: SIDES,
    counts_upwards: false,
    is_ragged: false,
};
pub const SIDES: &[[&str; 2]] = &[
    ["vertical", "horizontal"],
    ["left", "right"],
    ["black", "white"],
];

impl Position {
    pub fn is_free(&self, square: usize) -> bool {
        self.free >> square & 1 == 1
    }
}

impl Domineering {
    /// The names of the two squares under a domino.
    fn ends(&self, at: &Position, Domino(first): Domino) -> [String; 2] {
        [0, self.reach[at.mover]].map(|reach| self.board.name(usize::from(first) + reach))
    }
}

impl Notation for Domineering {
    fn name(&self) -> String {
        format!("domineering:{}{}", self.board, misere_suffix(self.misere))
    }

    fn read_set_up<'a>(&self, position: &'a str) -> Result<Option<(Position, &'a str)>> {
        if let Some(drawn) = pasted::read_drawn(self, position)? {
            return Ok(Some(drawn));
        }
        let Some((marks, rest)) = self.board.read_rows(position, MARKS)? else {
            return Ok(None);
        };
        let (mover, rest) = sides::read_mover(rest, SIDES)?;
        let free = marked(&marks, ".");
        Ok(Some((Position { free, mover }, rest)))
    }

    fn read_move(&self, at: &Position, word: &str) -> Result<Domino> {
        let (one, rest) = self.board.read_first(word)?;
        if rest.is_empty() {
            return Err(Error::Input("a domino is two cells, such as a1a2".into()));
        }
        let other = self.board.read(rest.strip_prefix('-').unwrap_or(rest))?;
        if self.room(1 << one | 1 << other, at.mover) == 0 {
            let side = self.mover(at);
            return Err(Error::Input(format!("it is not a {side} domino")));
        }
        for square in [one, other] {
            if !at.is_free(square) {
                let name = self.board.name(square);
                return Err(Error::Input(format!("{name} is covered")));
            }
        }
        Ok(Domino(one.min(other) as u8))
    }

    fn show(&self, at: &Position) -> String {
        let initial = &self.mover(at)[..1];
        format!("{} {initial}", self.show_board(at))
    }

    fn show_move(&self, at: &Position, domino: Domino) -> String {
        self.ends(at, domino).concat()
    }

    fn mover(&self, at: &Position) -> &'static str {
        SIDES[0][at.mover]
    }

    fn draw(&self, at: &Position) -> String {
        self.board
            .draw(|square| if at.is_free(square) { '.' } else { '#' })
    }

    fn picture(&self, at: &Position) -> Picture {
        let look = |square| {
            if at.is_free(square) {
                (Paint::Light, "empty")
            } else {
                (Paint::Dark, "covered")
            }
        };
        let mut picture = self.board.picture(look);
        for domino in self.legal_moves(at) {
            let [first, second] = self.ends(at, domino);
            let name = format!("{first}{second}");
            picture.gesture(name.clone(), [first.clone(), second.clone()]);
            picture.gesture(name, [second, first]);
        }
        picture.editing = "Click a square to cover it, or to free it.".into();
        picture.tools = vec![PASS, CLEAR];
        picture
    }

    fn edit(&self, at: &Position, spots: &[&str]) -> Result<Option<Position>> {
        let mut edited = *at;
        match spots.first().copied().unwrap_or_default() {
            CLEAR => return Ok(self.start()),
            PASS => edited.mover = 1 - at.mover,
            spot => edited.free ^= 1 << self.board.read(spot)?,
        }
        Ok(Some(edited))
    }

    fn set_ups(&self) -> &dyn SetUps<Self> {
        self
    }

    fn insight(&self) -> &dyn Insight<Self> {
        self
    }
}

impl Insight<Domineering> for Domineering {
    fn terms(&self) -> Terms {
        let rules = "Take turns to lay a domino on two empty squares. Vertical, who starts, lays \
                     them upright, and Horizontal lays them flat. A player who has no room";
        Terms::with_loser(rules, self.misere)
    }

    fn tell(&self, at: &Position, Domino(first): Domino) -> Telling {
        let [x, y] = self.board.centre(first.into());
        let domino = if at.mover == VERTICAL {
            Shape::rectangle([x, y + 0.5], 0.84, 1.84, Paint::Black)
        } else {
            Shape::rectangle([x + 0.5, y], 1.84, 0.84, Paint::White)
        };
        let mut telling = Telling::default();
        telling.traces.push(domino);
        telling
    }

    fn ply(&self, at: &Position) -> Option<u32> {
        Some((self.board.count() as u32 - at.free.count_ones()) / 2)
    }
}

impl SetUps<Domineering> for Domineering {
    fn with_mover(&self, at: &Position, name: &str) -> Result<Position> {
        Ok(Position {
            mover: sides::read_player(name, SIDES)?,
            ..*at
        })
    }
}
