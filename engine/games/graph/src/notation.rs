//! A game on a graph in text. Positions and moves are both written as the names of vertices.

use foregone_core::{
    kit::{game_file, sides::EITHER},
    rules::{Error, Insight, Notation, Picture, Result, Terms, text},
};

use super::{picture, rules::Graph};

/// The most moves that a drawing in text lists.
const MOVES_DRAWN: usize = 20;

impl Graph {
    fn is_name(&self, word: &str) -> bool {
        self.network.names.find(word).is_some()
    }
}

impl Notation for Graph {
    fn name(&self) -> String {
        self.name.to_string()
    }

    fn revision(&self) -> String {
        self.network.contents.revision(&[self.misere])
    }

    /// The first word is read as a set-up, unless it has a move number. A first move from the start
    /// would leave the same position.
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
        match self.network.names.read_among(word, moves.iter().copied()) {
            Ok(to) if moves.binary_search(&to).is_ok() => Ok(to),
            _ => Err(Error::Input(format!(
                "there is no such move from {}",
                text::quote(self.vertex(at))
            ))),
        }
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
        let mut drawing = format!("  ({})", self.vertex(at));
        if !moves.is_empty() {
            drawing += " ->";
        }
        for &to in moves.iter().take(MOVES_DRAWN) {
            drawing += " ";
            drawing += self.vertex(to);
        }
        if moves.len() > MOVES_DRAWN {
            drawing += &format!(" and {} more", text::grouped(moves.len() - MOVES_DRAWN));
        }
        drawing
    }

    fn picture(&self, &at: &u32) -> Picture {
        picture::draw(self, at)
    }

    fn edit(&self, _: &u32, spots: &[&str]) -> Result<Option<u32>> {
        let spot = spots.first().copied().unwrap_or_default();
        self.network.names.read(spot).map(Some)
    }

    fn insight(&self) -> &dyn Insight<Self> {
        self
    }
}

impl Insight<Graph> for Graph {
    fn terms(&self) -> Terms {
        let rules = "Take turns to move the counter along an arrow. Play that never ends is a \
                     draw. Unless the game gives that place another result, a player who cannot move";
        Terms::with_loser(rules, self.misere)
    }
}
