//! Chomp in text and in pictures: bites such as `c2`, and set-ups such as `xxxx/xx../x...`.

use foregone_core::{
    kit::{
        misere_suffix,
        pasted::{self, Marks},
        sides::{self, EITHER},
    },
    rules::{Error, Game, Insight, Notation, Paint, Picture, Result, Terms},
};

use super::rules::{Bite, Chomp, Outline};

/// An empty cell is a square that has been eaten. It makes no difference who is to move, but a
/// set-up may say so.
pub const MARKS: Marks = Marks {
    filled: "xo#bw!",
    empty: "._·",
    sides: &[["black", "white"]],
    counts_upwards: false,
    is_ragged: true,
};
/// The editor's tool that restores the start.
const WHOLE: &str = "Start with the whole bar";

impl Chomp {
    /// A test of whether a square is left.
    fn left(&self, at: &Outline) -> impl Fn(usize) -> bool {
        let lengths = self.lengths(at);
        let columns = self.bar.columns;
        move |square| square % columns < lengths[square / columns]
    }

    /// Fails if a square is left although the one to its left or above it is eaten.
    fn check_shape(&self, marks: &[char]) -> Result<()> {
        let columns = self.bar.columns;
        let is_eaten = |square: usize| marks[square] == '.';
        for square in (0..marks.len()).filter(|&square| !is_eaten(square)) {
            let to_the_left = (square % columns > 0).then(|| square - 1);
            let above = square.checked_sub(columns);
            for neighbour in [to_the_left, above].into_iter().flatten() {
                if is_eaten(neighbour) {
                    return Err(Error::Input(format!(
                        "the set-up has {} without {}, which no bites could leave",
                        self.bar.name(square),
                        self.bar.name(neighbour)
                    )));
                }
            }
        }
        Ok(())
    }
}

impl Notation for Chomp {
    fn name(&self) -> String {
        format!("chomp:{}{}", self.bar, misere_suffix(self.misere))
    }

    fn read_set_up<'a>(&self, position: &'a str) -> Result<Option<(Outline, &'a str)>> {
        if let Some(drawn) = pasted::read_drawn(self, position)? {
            return Ok(Some(drawn));
        }
        let Some((marks, rest)) = self.bar.read_rows(position, MARKS)? else {
            return Ok(None);
        };
        self.check_shape(&marks)?;
        let lengths: Vec<_> = marks
            .chunks(self.bar.columns)
            .map(|row| row.iter().filter(|&&mark| mark != '.').count())
            .collect();
        let moves = sides::read_mover(rest, MARKS.sides).map_or(rest, |(_, moves)| moves);
        Ok(Some((self.outline(&lengths), moves)))
    }

    fn read_move(&self, at: &Outline, word: &str) -> Result<Bite> {
        self.bite(at, self.bar.read(word)?)
            .ok_or_else(|| Error::Input("the square is eaten".into()))
    }

    fn show(&self, at: &Outline) -> String {
        let left = self.left(at);
        self.bar.show(|square| if left(square) { 'x' } else { '.' })
    }

    fn show_move(&self, at: &Outline, bite: Bite) -> String {
        self.bar.name(self.square(at, bite))
    }

    fn mover(&self, _: &Outline) -> &'static str {
        EITHER
    }

    fn draw(&self, at: &Outline) -> String {
        let left = self.left(at);
        self.bar.draw(|square| match square {
            _ if !left(square) => '.',
            0 => '!',
            _ => '#',
        })
    }

    fn picture(&self, at: &Outline) -> Picture {
        let left = self.left(at);
        let mut picture = self.bar.picture(|square| match square {
            _ if !left(square) => (Paint::Vacant, "eaten"),
            0 => (Paint::Marked, "the poison"),
            _ => (Paint::Dark, "chocolate"),
        });
        let mut shapes = picture.shapes.iter_mut();
        if let Some(poison) = shapes.find(|shape| shape.paint == Paint::Marked) {
            poison.label = "!".into();
        }
        for bite in self.legal_moves(at) {
            let name = self.show_move(at, bite);
            picture.gesture(name.clone(), [name]);
        }
        picture.editing =
            "Click a square to eat it and all beyond it, or to put it back with all before it."
                .into();
        picture.tools = vec![WHOLE];
        picture
    }

    fn edit(&self, at: &Outline, spots: &[&str]) -> Result<Option<Outline>> {
        let square = match spots.first().copied().unwrap_or_default() {
            WHOLE => return Ok(self.start()),
            spot => self.bar.read(spot)?,
        };
        if let Some(bite) = self.bite(at, square) {
            return Ok(Some(self.play(at, bite).next));
        }
        let row = square / self.bar.columns;
        let column = square % self.bar.columns;
        let mut lengths = self.lengths(at);
        for length in &mut lengths[..=row] {
            *length = (column + 1).max(*length);
        }
        Ok(Some(self.outline(&lengths)))
    }

    fn insight(&self) -> &dyn Insight<Self> {
        self
    }
}

impl Insight<Chomp> for Chomp {
    fn pieces(&self, at: &Outline) -> Option<u64> {
        Some(self.lengths(at).iter().sum::<usize>() as u64)
    }

    fn terms(&self) -> Terms {
        let rules = "Take turns to bite off a square, with every square below it and to its \
                     right. The square a1 is poisoned, and the player who eats it";
        Terms::with_loser(rules, self.misere)
    }
}
