//! The rules of subtract-a-square. A position is the size of the heap, as in `34`, and a move is
//! the square that it takes, as in `take25`.

use foregone::engine::{
    Error, Result,
    methods::{numbered::Numbered, sweep::Keyed},
    rules::{Game, Notation, Step, Value, text},
};

/// The largest size. A distance then fits the 30 bits that a numbered table has for it.
pub const MAX_HEAP: u32 = 1_000_000_000;

#[derive(Clone)]
pub struct SubtractSquare {
    /// The heap at the start.
    pub largest: u32,
}

impl Game for SubtractSquare {
    type Position = u32;
    type Move = u32;

    fn start(&self) -> Option<u32> {
        Some(self.largest)
    }

    fn end(&self, &heap: &u32) -> Option<Value> {
        (heap == 0).then_some(Value::after(-1, 0))
    }

    fn moves(&self, &heap: &u32, mut each: impl FnMut(u32)) {
        for root in 1..=heap.isqrt() {
            each(root * root);
        }
    }

    fn play(&self, &heap: &u32, square: u32) -> Step<u32> {
        Step::turn(heap - square)
    }
}

impl Notation for SubtractSquare {
    fn name(&self) -> String {
        format!("squares:{}", self.largest)
    }

    fn read_set_up<'a>(&self, position: &'a str) -> Result<Option<(u32, &'a str)>> {
        let (word, rest) = text::first_word(position);
        if !word.bytes().all(|byte| byte.is_ascii_digit()) {
            return Ok(None);
        }
        match word.parse() {
            Ok(heap) if heap <= self.largest => Ok(Some((heap, rest))),
            _ => Err(Error::Input(format!(
                "{} is not a heap from 0 to {}",
                text::quote(word),
                self.largest
            ))),
        }
    }

    fn show(&self, heap: &u32) -> String {
        heap.to_string()
    }

    fn show_move(&self, _heap: &u32, square: u32) -> String {
        format!("take{square}")
    }

    fn mover(&self, _heap: &u32) -> &'static str {
        "player"
    }
}

// The positions are numbered from 0 without gaps, so a table can be a plain array. The module
// `numbered` writes and reads such tables.
impl Numbered for SubtractSquare {
    fn count(&self) -> u64 {
        u64::from(self.largest) + 1
    }

    fn number(&self, &heap: &u32) -> u64 {
        heap.into()
    }

    fn numbered(&self, number: u64) -> u32 {
        number as u32
    }

    fn population(&self) -> &'static str {
        "every heap up to the game's size"
    }
}

// Our solver needs no keys. They are here so that the sweep can check it.
impl Keyed for SubtractSquare {
    type Key = u64;

    fn key(&self, &heap: &u32) -> Option<u64> {
        Some(heap.into())
    }

    fn position(&self, key: u64) -> Option<u32> {
        u32::try_from(key).ok().filter(|&heap| heap <= self.largest)
    }

    fn estimate(&self, from: Option<&u32>) -> Option<f64> {
        let heap = from.copied().unwrap_or(self.largest);
        Some(f64::from(heap) + 1.0)
    }
}
