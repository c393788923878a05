//! The distance of a board that is near its goal, by a search so small that a note can afford it.

use foregone_core::rules::Game;

use super::rules::{Cell, Position, Slide};

/// The most boards that are tried.
const MOST_BOARDS: usize = 5_000;
/// The most steps that the tiles may be from their homes, in all.
const MOST_STEPS: usize = 30;

impl Slide {
    /// The fewest moves for a board that can be solved. `None`: it is not near.
    ///
    /// This is IDA* on the tiles' steps from their homes. A move that takes a tile further off costs two more.
    pub(super) fn distance_if_near(&self, at: &Position) -> Option<usize> {
        let tiles = at.tiles[..self.grid.cells()]
            .iter()
            .enumerate()
            .filter(|&(_, &tile)| tile != 0);
        let steps: usize = tiles
            .map(|(cell, &tile)| self.grid.steps(cell, self.home(tile)))
            .sum();
        let mut boards_left = if steps <= MOST_STEPS { MOST_BOARDS } else { 0 };
        let mut detours = 0;
        while !self.is_solved_within(at, None, steps, detours, &mut boards_left)? {
            detours += 1;
        }
        Some(steps + 2 * detours)
    }

    fn is_solved_within(
        &self,
        at: &Position,
        came_from: Option<usize>,
        steps: usize,
        detours: usize,
        boards_left: &mut usize,
    ) -> Option<bool> {
        *boards_left = boards_left.checked_sub(1)?;
        if steps == 0 {
            return Some(true);
        }
        let blank = usize::from(at.blank);
        for cell in self
            .grid
            .beside(blank)
            .into_iter()
            .flatten()
            .filter(|&cell| Some(cell) != came_from)
        {
            let home = self.home(at.tiles[cell]);
            let is_detour = self.grid.steps(blank, home) > self.grid.steps(cell, home);
            let Some(detours) = detours.checked_sub(is_detour.into()) else {
                continue;
            };
            let steps = if is_detour { steps + 1 } else { steps - 1 };
            let next = self.play(at, Cell(cell as u8)).next;
            if self.is_solved_within(&next, Some(blank), steps, detours, boards_left)? {
                return Some(true);
            }
        }
        Some(false)
    }
}
