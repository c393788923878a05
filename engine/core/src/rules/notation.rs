//! How a game is written and read. Text becomes a valid position here, once; inner code trusts the
//! type.

use super::{
    Error, Game, Insight, Picture, Record, Result, SetUps, Turn, Value, Verdict,
    capabilities::Absent, text,
};

/// The longest text that is read as one position, moves included.
pub const MAX_POSITION_BYTES: usize = 1 << 20;

/// The text of a game's positions, moves and values. Whatever it prints, it reads back.
///
/// A *set-up* is text that describes a position directly. A user writes a position as a set-up, as
/// moves from the start, or as a set-up followed by moves.
///
/// ```
/// use foregone_core::rules::{Game, Notation, Result, Step, Value, text};
///
/// # #[derive(Clone)]
/// # struct Countdown;
/// # impl Game for Countdown {
/// #     type Position = u32;
/// #     type Move = u32;
/// #     fn start(&self) -> Option<u32> {
/// #         Some(10)
/// #     }
/// #     fn end(&self, &heap: &u32) -> Option<Value> {
/// #         (heap == 0).then_some(Value::after(-1, 0))
/// #     }
/// #     fn moves(&self, &heap: &u32, mut each: impl FnMut(u32)) {
/// #         for taken in 1..=heap.min(2) {
/// #             each(taken);
/// #         }
/// #     }
/// #     fn play(&self, &heap: &u32, taken: u32) -> Step<u32> {
/// #         Step::turn(heap - taken)
/// #     }
/// # }
/// // `Countdown` is the example of `Game`: a position is a heap, and a move is a number of tokens.
/// impl Notation for Countdown {
///     fn name(&self) -> String {
///         "countdown".into()
///     }
///
///     fn read_set_up<'a>(&self, position: &'a str) -> Result<Option<(u32, &'a str)>> {
///         let (word, rest) = text::first_word(position);
///         Ok(word.parse().ok().map(|heap| (heap, rest)))
///     }
///
///     fn show(&self, heap: &u32) -> String {
///         heap.to_string()
///     }
///
///     fn show_move(&self, _: &u32, taken: u32) -> String {
///         format!("take{taken}")
///     }
///
///     fn mover(&self, _: &u32) -> &'static str {
///         "player"
///     }
/// }
///
/// assert_eq!(Countdown.read("7 take2 take1"), Ok(4));
/// assert_eq!(Countdown.read("take2"), Ok(8));
/// assert!(Countdown.read("7 take3").is_err());
/// ```
pub trait Notation: Game {
    /// The game's full name, such as `hex:5x5+misere`.
    fn name(&self) -> String;

    /// A short mark of the rules, stored in each table. A table with another mark is not used.
    fn revision(&self) -> String {
        "1".into()
    }

    /// Reads the set-up that `text` starts with, and returns it with the rest. Returns `None` if it
    /// starts with a move.
    fn read_set_up<'a>(&self, text: &'a str) -> Result<Option<(Self::Position, &'a str)>>;

    /// Reads one legal move of an unfinished position.
    fn read_move(&self, at: &Self::Position, word: &str) -> Result<Self::Move> {
        for mv in self.legal_moves(at) {
            if self.show_move(at, mv).eq_ignore_ascii_case(word) {
                return Ok(mv);
            }
        }
        Err(Error::Input("it is not a legal move".into()))
    }

    /// Writes a position as a set-up.
    fn show(&self, at: &Self::Position) -> String;

    /// Writes a move.
    fn show_move(&self, at: &Self::Position, mv: Self::Move) -> String;

    /// The player to move, in lower case.
    fn mover(&self, at: &Self::Position) -> &'static str;

    /// Draws a position for a terminal.
    fn draw(&self, at: &Self::Position) -> String {
        self.show(at)
    }

    /// Draws a position for a screen, with the clicks that make its moves. With no shapes,
    /// [`Notation::draw`] is shown.
    fn picture(&self, _at: &Self::Position) -> Picture {
        Picture::default()
    }

    /// The set-up that these clicks on the picture make in the editor. Returns `None` if another
    /// click is needed.
    fn edit(&self, _at: &Self::Position, _spots: &[&str]) -> Result<Option<Self::Position>> {
        Err(Error::Input(format!(
            "a set-up of {} can only be typed",
            self.name()
        )))
    }

    /// What `value` means at this position.
    fn verdict(&self, _at: &Self::Position, value: Value) -> Verdict {
        Verdict::of(value)
    }

    /// Other ways to make a position than to type it.
    fn set_ups(&self) -> &dyn SetUps<Self> {
        &Absent
    }

    /// What can be told of a position besides its value.
    fn insight(&self) -> &dyn Insight<Self> {
        &Absent
    }

    /// Reads a position: a set-up, moves from the start, or a set-up and then moves.
    fn read(&self, position: &str) -> Result<Self::Position> {
        self.replay(position, |_, _| Ok(()))
    }

    /// The game that a position's text goes through: its set-up, and then each move.
    fn record(&self, position: &str) -> Result<Record> {
        let mut record = Record::default();
        let end = self.replay(position, |at, mv| {
            record.push(Turn::new(
                self.show(at),
                self.mover(at),
                self.show_move(at, mv),
            ))
        })?;
        Ok(record.ending_at(self.show(&end)))
    }

    /// [`Notation::read`], giving each move to `each` with the position that it is made in.
    fn replay(
        &self,
        position: &str,
        mut each: impl FnMut(&Self::Position, Self::Move) -> Result<()>,
    ) -> Result<Self::Position> {
        check_text(position)?;
        let position = text::trim(position);
        let (first, after_first) = text::first_word(position);
        let is_from_start = first.is_empty() || first.eq_ignore_ascii_case("start");
        let (set_up, moves) = if is_from_start {
            (self.start(), after_first)
        } else if let Some((at, rest)) = self.read_set_up(position)? {
            (Some(at), rest)
        } else {
            (self.start(), position)
        };
        let mut at = set_up.ok_or_else(|| no_start(&self.name()))?;
        for (number, word) in (1..).zip(text::moves(moves)) {
            let mv =
                next_move(self, &at, word).map_err(|cause| move_error(number, word, &cause))?;
            each(&at, mv)?;
            at = self.play(&at, mv).next;
        }
        Ok(at)
    }
}

#[cold]
fn no_start(game: &str) -> Error {
    Error::Input(format!("{game} has no start position, so give a set-up"))
}

/// The error for a bad move in a typed list of moves, where `number` counts from 1.
#[cold]
pub fn move_error(number: usize, word: &str, cause: &Error) -> Error {
    Error::Input(format!("move {number}, {}: {cause}", text::quote(word)))
}

/// Refuses text that is too long to be a position of any game.
pub fn check_text(position: &str) -> Result<()> {
    if position.len() > MAX_POSITION_BYTES {
        return Err(Error::Refused(format!(
            "a position may be at most {MAX_POSITION_BYTES} bytes long"
        )));
    }
    Ok(())
}

/// [`Notation::read_move`] in a position that may be finished.
pub fn next_move<G: Notation>(game: &G, at: &G::Position, word: &str) -> Result<G::Move> {
    match game.end(at) {
        Some(_) => Err(Error::Input("the game is already over".into())),
        None => game.read_move(at, word),
    }
}
