//! What a game is: its rules, its values and its notation. Every other module builds on this one.

mod decode;
mod error;
mod game;
mod notation;
mod picture;
mod record;
pub mod text;
mod value;

pub use decode::Decoded;
pub use error::{Error, Interruption, Result};
pub use game::{Game, Step};
pub use notation::{MAX_POSITION_BYTES, Notation, Verdict};
pub(crate) use notation::{check_text, next_move};
pub use picture::{Form, Gesture, Paint, Picture, Point, Shape};
pub use record::{MAX_RECORD_BYTES, MAX_SAVED_GAMES, Record, SavedGame, Turn};
pub use value::{Outcome, Value};
