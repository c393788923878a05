//! The rules and the notation of a game on a graph. A position is a vertex, and so is a move.

use std::sync::Arc;

use foregone_core::{
    kit::{game_file, sides::EITHER},
    methods::numbered::Numbered,
    rules::{Error, Game, Notation, Picture, Result, Step, Value, text},
};

use super::file::Network;

/// A drawing in text lists this many moves.
const MOVES_DRAWN: usize = 20;

#[derive(Clone)]
pub struct Graph {
    pub name: Arc<str>,
    pub network: Arc<Network>,
    pub misere: bool,
}

impl Graph {
    pub fn vertex(&self, vertex: u32) -> &str {
        self.network.names.get(vertex as usize)
    }

    /// The mover's margin at a vertex with no moves.
    #[inline]
    pub fn margin(&self, vertex: u32) -> i16 {
        i16::from(self.network.margins[vertex as usize]) * if self.misere { -1 } else { 1 }
    }

    fn is_name(&self, word: &str) -> bool {
        self.network.names.find(word).is_some()
    }
}

impl Game for Graph {
    type Position = u32;
    type Move = u32;

    fn start(&self) -> Option<u32> {
        Some(self.network.start)
    }

    fn end(&self, &at: &u32) -> Option<Value> {
        self.network
            .moves
            .of(at)
            .is_empty()
            .then(|| Value::after(self.margin(at), 0))
    }

    fn moves(&self, &at: &u32, each: impl FnMut(u32)) {
        self.network.moves.of(at).iter().copied().for_each(each);
    }

    fn play(&self, _: &u32, to: u32) -> Step<u32> {
        Step::turn(to)
    }
}

impl Notation for Graph {
    fn name(&self) -> String {
        self.name.to_string()
    }

    fn revision(&self) -> String {
        self.network.contents.revision(&[self.misere])
    }

    /// A first move from the start leaves the same position as the set-up of that name, so the first word is a set-up.
    fn read_set_up<'a>(&self, position: &'a str) -> Result<Option<(u32, &'a str)>> {
        let (word, rest) = game_file::first_word(position);
        let is_numbered =
            game_file::without_move_number(word, |word| self.is_name(word)) != Some(word);
        if is_numbered {
            Ok(None)
        } else {
            Ok(Some((self.network.names.read(word)?, rest)))
        }
    }

    fn read_move(&self, &at: &u32, word: &str) -> Result<u32> {
        let moves = self.network.moves.of(at);
        let to = self
            .network
            .names
            .read_among(word, moves.iter().copied())
            .ok();
        let illegal = || {
            Error::Input(format!(
                "there is no such move from {}",
                text::quote(self.vertex(at))
            ))
        };
        to.filter(|to| moves.binary_search(to).is_ok())
            .ok_or_else(illegal)
    }

    fn replay(&self, position: &str, each: impl FnMut(&u32, u32) -> Result<()>) -> Result<u32> {
        game_file::replay(self, |word| self.is_name(word), position, each)
    }

    fn show(&self, &at: &u32) -> String {
        self.vertex(at).into()
    }

    fn show_move(&self, _: &u32, to: u32) -> String {
        self.vertex(to).into()
    }

    fn mover(&self, _: &u32) -> &'static str {
        EITHER
    }

    fn draw(&self, &at: &u32) -> String {
        let moves = self.network.moves.of(at);
        let shown = moves
            .iter()
            .take(MOVES_DRAWN)
            .fold(String::new(), |shown, &to| shown + " " + self.vertex(to));
        let more = moves.len().saturating_sub(MOVES_DRAWN);
        let more = if more > 0 {
            format!(" and {} more", text::grouped(more))
        } else {
            String::new()
        };
        format!(
            "  ({}){}{shown}{more}",
            self.vertex(at),
            if moves.is_empty() { "" } else { " ->" }
        )
    }

    fn picture(&self, &at: &u32) -> Picture {
        super::picture::draw(self, at)
    }

    fn edit(&self, _: &u32, spots: &[&str]) -> Result<Option<u32>> {
        self.network
            .names
            .read(spots.first().copied().unwrap_or_default())
            .map(Some)
    }
}

impl Numbered for Graph {
    fn count(&self) -> u64 {
        self.network.names.len() as u64
    }

    fn number(&self, &at: &u32) -> u64 {
        at.into()
    }

    fn numbered(&self, number: u64) -> u32 {
        number as u32
    }

    fn population(&self) -> &'static str {
        "every vertex, finished games included"
    }
}
