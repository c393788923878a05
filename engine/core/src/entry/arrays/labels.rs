//! A book's answers for batches of positions as arrays.

use super::{Boards, in_row};
use crate::{
    entry::{book::Book, dynamic::Positions, export::Filter},
    job::Job,
    rules::{Error, Result, Value, text},
};

/// The positions after all of one position's moves are held together.
const MOST_CELLS_AFTER_MOVES: usize = 1 << 30;

impl Book {
    /// The value of each position, for the player to move. The job is as for
    /// [`Arrays`](super::Arrays).
    pub fn values(&self, boards: &Boards, job: Option<&Job>) -> Result<Vec<Value>> {
        let arrays = self.game().arrays()?;
        arrays.in_chunks(boards, job, &|positions, first_row| {
            self.values_of(positions, &|index| first_row + index)
        })
    }

    /// For each position and each action, its worth to the player to move, or `None` if it is not
    /// legal.
    pub fn move_values(&self, boards: &Boards, job: Option<&Job>) -> Result<Vec<Option<Value>>> {
        let arrays = self.game().arrays()?;
        let actions = arrays.shape().actions;
        if arrays.cells_after_moves() > MOST_CELLS_AFTER_MOVES {
            return Err(Error::Refused(format!(
                "to value every move, a board's cells times its actions may be at most {}",
                text::grouped(MOST_CELLS_AFTER_MOVES)
            )));
        }
        arrays.in_chunks(boards, job, &|positions, first_row| {
            let children = arrays.tensor.children(positions);
            let row_of = |index: usize| first_row + children.moves[index].parent;
            let values = self.values_of(&*children.positions, &row_of)?;
            let mut worths = vec![None; positions.count() * actions];
            for (mv, value) in children.moves.iter().zip(values) {
                worths[mv.parent * actions + mv.action] = Some(value.before(mv.gain, mv.again));
            }
            Ok(worths)
        })
    }

    /// The positions that [`Book::export`] gives for a filter that asks for a sample, in the same
    /// order.
    pub fn sample(&self, filter: &Filter, job: &Job) -> Result<Boards> {
        let arrays = self.game().arrays()?;
        let chosen = self.draw_sample(filter, job)?;
        let cells = chosen.count() * arrays.shape().cells();
        if cells as u64 > job.usable_memory() {
            return Err(job.out_of_memory("the sample"));
        }
        let mut boards = Boards {
            cells: job.allocate(cells, "the sample")?,
            ..Boards::default()
        };
        for index in 0..chosen.count() {
            arrays.push(chosen.at(index), &mut boards);
        }
        Ok(boards)
    }

    /// Asks the first table for all the positions at once, and looks up singly those that it lacks.
    fn values_of(
        &self,
        positions: &dyn Positions,
        row_of: &dyn Fn(usize) -> usize,
    ) -> Result<Vec<Value>> {
        let first = self.solved_tables().first();
        let distances = first.is_some_and(|open| open.has_distances());
        // If that table is damaged, a single lookup turns to the others or reports it.
        let stored = first.and_then(|open| {
            let stored = open.reader().ok()?.values(positions).ok()?;
            open.table.check_unwritten().ok().map(|()| stored)
        });
        let mut values = Vec::with_capacity(positions.count());
        let mut has_asked_singly = false;
        for index in 0..positions.count() {
            let at = positions.at(index);
            let known = stored.as_ref().and_then(|stored| stored[index]);
            values.push(match (self.rules().end(at), known) {
                (Some(end), _) => end,
                (None, Some(value)) => value.keeping(distances),
                (None, None) => {
                    has_asked_singly = true;
                    self.value(at)
                        .map_err(|error| in_row(error, row_of(index)))?
                }
            });
        }
        if has_asked_singly {
            for table in self.tables() {
                table.check_unwritten()?;
            }
        }
        Ok(values)
    }
}
