//! Sliding tiles in text: a board is its tiles row by row, with 0 for the blank, and a move is a tile's number.

use foregone_core::{
    kit::pasted,
    rules::{Error, Game, Insight, Notation, Picture, Result, SetUps, Value, Verdict},
};
use rand::{
    SeedableRng,
    rngs::ChaCha8Rng,
    seq::{IndexedRandom, SliceRandom},
};

use super::rules::{Cell, Position, Slide};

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
        let (inversions, rows_away) = (!at.solvable).then(|| self.parity(at))?;
        let blank = rows_away.map(|rows| {
            format!(
                " and the blank is {} from its own; the sum",
                counted(rows, "row")
            )
        });
        Some(format!(
            "{UNSOLVABLE}: the tiles have {} (pairs out of order){} is odd, and no move can make it even",
            counted(inversions, "inversion"),
            blank.unwrap_or("; that number".into()),
        ))
    }

    /// Names the other goal, for a board that can reach only that one. Published sets of boards use either.
    fn note_on_other_goal(&self, at: &Position) -> Option<String> {
        if at.solvable {
            return None;
        }
        let other = Slide::new(self.grid.rows, self.grid.columns, !self.blank_first).ok()?;
        let there = Some(other.arranged(at.tiles)).filter(|there| there.solvable)?;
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
        let (cells, mut random, mut at) = (
            self.grid.cells(),
            ChaCha8Rng::seed_from_u64(seed),
            self.goal(),
        );
        while self.end(&at).is_some() {
            if cells <= 12 || (cells <= 16 && self.grid.upright().columns > 2) {
                at.tiles[..cells].shuffle(&mut random);
                at = self.arranged(at.tiles);
                continue;
            }
            let mut back = None;
            for _ in 0..SCRAMBLE {
                let mut onward = Vec::new();
                self.moves(&at, |mv| onward.extend((Some(mv) != back).then_some(mv)));
                back = Some(Cell(at.blank));
                at = onward
                    .choose(&mut random)
                    .map_or(at, |&mv| self.play(&at, mv).next);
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
        Ok(Some((
            at,
            if !at.solvable && rest.starts_with(UNSOLVABLE) {
                ""
            } else {
                rest
            },
        )))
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
        let cell = |&tile: &u8| {
            format!(
                "{:>width$}",
                if tile == 0 {
                    ".".into()
                } else {
                    tile.to_string()
                }
            )
        };
        let rows = at.tiles[..self.grid.cells()]
            .chunks(self.grid.columns)
            .map(|row| row.iter().map(cell).collect());
        rows.chain(self.obstacle(at))
            .chain(self.note_on_other_goal(at))
            .collect::<Vec<String>>()
            .join("\n")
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
    fn facts(&self, at: &Position) -> Vec<(&'static str, serde_json::Value)> {
        let facts = [
            ("reason", self.obstacle(at)),
            ("note", self.note_on_other_goal(at)),
        ];
        facts
            .into_iter()
            .filter_map(|(name, fact)| Some((name, fact?.into())))
            .collect()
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
