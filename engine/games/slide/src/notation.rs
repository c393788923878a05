//! Sliding tiles in text: a board is its tiles row by row, with 0 for the blank, and a move is a
//! tile's number.

use foregone_core::{
    kit::pasted,
    rules::{Error, Game, Insight, Notation, Picture, Result, SetUps, Terms, Value, Verdict},
};
use rand::{
    SeedableRng,
    rngs::ChaCha8Rng,
    seq::{IndexedRandom, SliceRandom},
};

use super::rules::{Cell, Parity, Position, Slide};

/// The random moves of a deal on a board where a full shuffle would take long to solve.
const SCRAMBLE: usize = 40;
/// How the remarks under a picture start.
const UNSOLVABLE: &str = "unsolvable by parity";

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Slide {
    /// Why a board cannot be solved, if it cannot.
    pub(super) fn obstacle(&self, at: &Position) -> Option<String> {
        if at.solvable {
            return None;
        }
        let Parity {
            inversions,
            blank_rows,
        } = self.parity(at);
        let total = match blank_rows {
            Some(rows) => format!(
                " and the blank is {} from its own; the sum",
                counted(rows, "row")
            ),
            None => "; that number".into(),
        };
        Some(format!(
            "{UNSOLVABLE}: the tiles have {} (pairs out of order){total} is odd, and no move can \
             make it even",
            counted(inversions, "inversion"),
        ))
    }

    /// Names the other goal, for a board that can reach only that one. Published sets of boards use
    /// either.
    fn note_on_other_goal(&self, at: &Position) -> Option<String> {
        if at.solvable {
            return None;
        }
        let other = Slide::new(self.grid.rows, self.grid.columns, !self.blank_first).ok()?;
        let there = other.arranged(at.tiles);
        if !there.solvable {
            return None;
        }
        let place = if other.blank_first { "first" } else { "last" };
        let distance = other
            .distance_if_near(&there)
            .map(|moves| format!(" in {}", counted(moves, "move")));
        Some(format!(
            "{}, whose goal has the blank {place}, solves it{}",
            other.full_name(),
            distance.unwrap_or_default()
        ))
    }

    /// A board that can be solved and is not solved yet.
    pub(super) fn shuffled(&self, seed: u64) -> Position {
        let cells = self.grid.cells();
        let is_quick_to_solve = cells <= 12 || (cells <= 16 && self.grid.upright().columns > 2);
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut at = self.goal();
        while self.end(&at).is_some() {
            if is_quick_to_solve {
                at.tiles[..cells].shuffle(&mut random);
                at = self.arranged(at.tiles);
            } else {
                at = self.scrambled(at, &mut random);
            }
        }
        at
    }

    /// The board after a random walk that never takes back its last move.
    fn scrambled(&self, mut at: Position, random: &mut ChaCha8Rng) -> Position {
        let mut back = None;
        for _ in 0..SCRAMBLE {
            let onward: Vec<Cell> = self
                .neighbour_moves(&at)
                .filter(|&mv| Some(mv) != back)
                .collect();
            back = Some(Cell(at.blank));
            if let Some(&mv) = onward.choose(random) {
                at = self.play(&at, mv).next;
            }
        }
        at
    }
}

impl Notation for Slide {
    fn name(&self) -> String {
        self.full_name()
    }

    fn read_set_up<'a>(&self, position: &'a str) -> Result<Option<(Position, &'a str)>> {
        if let Some(drawn) = pasted::read_drawn(self, position)? {
            return Ok(Some(drawn));
        }
        let (at, rest) = self.read_board(position)?;
        // A picture may be pasted with the remarks under it.
        if !at.solvable && rest.starts_with(UNSOLVABLE) {
            return Ok(Some((at, "")));
        }
        Ok(Some((at, rest)))
    }

    fn read_move(&self, at: &Position, word: &str) -> Result<Cell> {
        let cells = self.grid.cells();
        let Some(tile) = word
            .parse::<u8>()
            .ok()
            .filter(|&tile| (1..cells).contains(&tile.into()))
        else {
            return Err(Error::Input(format!(
                "after the {cells} cells of the set-up, a move is a tile from 1 to {}",
                cells - 1
            )));
        };
        let found = self
            .legal_moves(at)
            .into_iter()
            .find(|&Cell(cell)| at.tiles[usize::from(cell)] == tile);
        found.ok_or_else(|| Error::Input(format!("tile {tile} is not beside the blank")))
    }

    fn show(&self, at: &Position) -> String {
        at.tiles[..self.grid.cells()]
            .iter()
            .map(u8::to_string)
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn show_move(&self, at: &Position, Cell(cell): Cell) -> String {
        at.tiles[usize::from(cell)].to_string()
    }

    fn mover(&self, _: &Position) -> &'static str {
        "player"
    }

    fn draw(&self, at: &Position) -> String {
        let width = (self.grid.cells() - 1).to_string().len() + 1;
        let mut lines = Vec::new();
        for row in at.tiles[..self.grid.cells()].chunks(self.grid.columns) {
            let mut line = String::new();
            for &tile in row {
                let label = if tile == 0 {
                    ".".into()
                } else {
                    tile.to_string()
                };
                line += &format!("{label:>width$}");
            }
            lines.push(line);
        }
        lines.extend(self.obstacle(at));
        lines.extend(self.note_on_other_goal(at));
        lines.join("\n")
    }

    fn picture(&self, at: &Position) -> Picture {
        self.board(at)
    }

    fn edit(&self, at: &Position, spots: &[&str]) -> Result<Option<Position>> {
        self.edited(at, spots)
    }

    /// A board with no solution has no distance.
    fn verdict(&self, at: &Position, value: Value) -> Verdict {
        Verdict::of(value.keeping(at.solvable))
    }

    fn set_ups(&self) -> &dyn SetUps<Self> {
        self
    }

    fn insight(&self) -> &dyn Insight<Self> {
        self
    }
}

impl Insight<Slide> for Slide {
    fn terms(&self) -> Terms {
        let corner = if self.blank_first {
            "top left"
        } else {
            "bottom right"
        };
        let mut terms = Terms::with_rules(format!(
            "Slide a tile into the gap next to it. The puzzle is solved when the tiles are in order, \
             row by row, with the gap at the {corner}. Only half of all arrangements can be solved."
        ));
        terms.is_puzzle = true;
        terms
    }

    fn facts(&self, at: &Position) -> Vec<(&'static str, serde_json::Value)> {
        let mut facts = Vec::new();
        if let Some(reason) = self.obstacle(at) {
            facts.push(("reason", reason.into()));
        }
        if let Some(note) = self.note_on_other_goal(at) {
            facts.push(("note", note.into()));
        }
        facts
    }

    fn ends_by_theory(&self, at: &Position) -> bool {
        !at.solvable
    }
}

impl SetUps<Slide> for Slide {
    fn deal(&self, seed: u64) -> Option<Position> {
        Some(self.shuffled(seed))
    }
}
