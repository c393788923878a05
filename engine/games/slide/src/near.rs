//! The distance of a board that is near its goal, by a search that is cheap enough to run for a
//! note in an answer.

use foregone_core::rules::Game;

use super::rules::{Cell, Position, Slide};

/// The most boards that are tried.
const MOST_BOARDS: usize = 5_000;
/// The greatest total Manhattan distance of a board that is searched.
const MOST_STEPS: usize = 30;

impl Slide {
    /// The length of a shortest solution of a solvable board, or `None` if it is not near its goal.
    ///
    /// This is IDA* with the Manhattan distance. Each *detour*, a move that takes a tile further
    /// from its home, makes the solution two moves longer than that estimate.
    pub(super) fn distance_if_near(&self, at: &Position) -> Option<usize> {
        let mut steps = 0;
        for (cell, &tile) in at.tiles[..self.grid.cells()].iter().enumerate() {
            if tile != 0 {
                steps += self.grid.steps(cell, self.home(tile));
            }
        }
        let mut boards_left = if steps <= MOST_STEPS { MOST_BOARDS } else { 0 };
        let mut detours = 0;
        while !self.is_solved_within(at, None, steps, detours, &mut boards_left)? {
            detours += 1;
        }
        Some(steps + 2 * detours)
    }

    /// Whether the board has a solution with at most so many detours. `None` if the search runs out
    /// of boards.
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
        for cell in self.grid.beside(blank).into_iter().flatten() {
            let home = self.home(at.tiles[cell]);
            let is_detour = self.grid.steps(blank, home) > self.grid.steps(cell, home);
            if Some(cell) == came_from || (is_detour && detours == 0) {
                continue;
            }
            let detours = if is_detour { detours - 1 } else { detours };
            let steps = if is_detour { steps + 1 } else { steps - 1 };
            let next = self.play(at, Cell(cell as u8)).next;
            if self.is_solved_within(&next, Some(blank), steps, detours, boards_left)? {
                return Some(true);
            }
        }
        Some(false)
    }
}
