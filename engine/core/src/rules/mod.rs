//! What a game is: its rules, its values and its notation. Every other module builds on this one.

mod capabilities;
mod decode;
mod error;
mod game;
mod label;
mod notation;
mod picture;
mod quote;
mod record;
mod side;
mod telling;
pub mod text;
mod value;
mod verdict;

pub use capabilities::{Insight, SetUps};
pub use decode::Decoded;
pub use error::{Advice, Damage, Error, Interruption, Place, Result};
pub use game::{Game, Step};
pub use label::{CONTENTS_MARK, Label};
pub use notation::{MAX_POSITION_BYTES, Notation, check_text, move_error, next_move};
pub use picture::{Form, Gesture, Paint, Picture, Point, Shape};
pub use record::{MAX_RECORD_BYTES, MAX_SAVED_GAMES, Record, SavedGame, Turn};
pub use side::Side;
pub use telling::{Telling, Terms};
pub use value::{Outcome, Value};
pub use verdict::Verdict;
