//! Positions as arrays of numbers, in batches: the form that machine learning takes.
//!
//! A game implements [`Tensor`], and is given [`Entry::with_arrays`]. Then [`AnyGame::arrays`]
//! applies its rules to [`Boards`], and a [`Book`](super::Book) labels and samples them.

mod labels;
mod tensor;

use std::{ops::Range, sync::Arc};

use super::{
    any_game::AnyGame,
    dynamic::{PositionRef, Positions},
    export::{check_fold_count, fold_of},
    typed::Entry,
};
use crate::{
    job::Job,
    rules::{Error, Place, Result, Side},
};
use tensor::{DynTensor, TensorAdapter};

pub use tensor::{ArrayShape, Tensor};

/// The most rows that one thread takes at a time.
const CHUNK_ROWS: usize = 1 << 9;
/// It takes fewer if the positions after their moves could have more cells than this.
const CHUNK_CELLS: usize = 1 << 24;

/// A batch of positions of one game. Each is a *row* of the batch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Boards {
    /// The cells of each position in turn, as [`Tensor::write_cells`] gives them.
    pub cells: Vec<i8>,
    /// For each position, 1 if the first player is to move and 2 if the second is.
    pub to_move: Vec<i8>,
    /// The number that errors give to its first row, if it is part of a larger batch.
    pub first_row: usize,
}

/// The rules of a game, applied to [`Boards`].
///
/// A method that takes a job shares the rows among its threads. Given none, it works on the calling
/// thread. An error names the first row that has one.
#[derive(Clone)]
pub struct Arrays {
    game: AnyGame,
    tensor: Arc<dyn DynTensor>,
}

/// The capability by which a game has [`Arrays`].
struct HasArrays(Arc<dyn DynTensor>);

/// Makes something of consecutive positions of a batch, given the number of the first row.
type ChunkFn<'a, T> = dyn Fn(&dyn Positions, usize) -> Result<Vec<T>> + Sync + 'a;

impl<G: Tensor> Entry<G> {
    /// Lets the game's positions be read from arrays and written to them.
    #[must_use]
    pub fn with_arrays(self) -> Entry<G> {
        let tensor = TensorAdapter(Arc::clone(&self.game));
        self.supplying(HasArrays(Arc::new(tensor)))
    }
}

impl AnyGame {
    /// The game's rules on arrays, if its positions have that form.
    pub fn arrays(&self) -> Result<Arrays> {
        let has_cells = |HasArrays(tensor): &&HasArrays| tensor.shape().cells() > 0;
        let Some(HasArrays(tensor)) = self.capability().filter(has_cells) else {
            let cause = format!("the positions of {} are not arrays", self.name());
            return Err(Error::Input(cause));
        };
        Ok(Arrays {
            game: self.clone(),
            tensor: Arc::clone(tensor),
        })
    }
}

impl Arrays {
    /// The size of a board, and the number of actions.
    pub fn shape(&self) -> ArrayShape {
        self.tensor.shape()
    }

    /// Reads positions from text.
    pub fn from_text(&self, positions: &[String], first_row: usize) -> Result<Boards> {
        let mut boards = Boards::default();
        for (row, text) in (first_row..).zip(positions) {
            let at = self.game.rules().read(text);
            self.push(
                at.map_err(|error| in_row(error, row))?.as_ref(),
                &mut boards,
            );
        }
        Ok(boards)
    }

    /// Writes each position as a set-up.
    pub fn to_text(&self, boards: &Boards, job: Option<&Job>) -> Result<Vec<String>> {
        self.for_each(boards, job, &|at| self.game.rules().show(at))
    }

    /// How many moves have been made in each position, where it tells.
    pub fn plies(&self, boards: &Boards, job: Option<&Job>) -> Result<Vec<Option<u32>>> {
        self.for_each(boards, job, &|at| self.game.rules().ply(at))
    }

    /// Which of so many [`Folds`](super::Folds) each position is in.
    pub fn folds(&self, boards: &Boards, count: u32, job: Option<&Job>) -> Result<Vec<u32>> {
        check_fold_count(count)?;
        self.for_each(boards, job, &|at| fold_of(self.game.rules(), at, count))
    }

    /// The name and the action of each legal move of a position, which is given as text.
    pub fn actions(&self, position: &str) -> Result<Vec<(String, usize)>> {
        let rules = self.game.rules();
        let position = rules.read(position)?;
        let at = position.as_ref();
        let moves = rules.legal_moves(at);
        let names = (0..moves.len()).map(|index| rules.show_move(at, &moves, index));
        Ok(names.zip(self.tensor.actions(at, &moves)).collect())
    }

    /// For each position and each action, whether that is legal. None is once the game is over.
    pub fn legal(&self, boards: &Boards, job: Option<&Job>) -> Result<Vec<bool>> {
        let actions = self.shape().actions;
        self.in_chunks(boards, job, &|positions, _| {
            let mut legal = vec![false; positions.count() * actions];
            for (index, legal) in legal.chunks_mut(actions).enumerate() {
                let at = positions.at(index);
                for action in self.tensor.actions(at, &self.game.rules().legal_moves(at)) {
                    legal[action] = true;
                }
            }
            Ok(legal)
        })
    }

    /// The positions after an action in each.
    pub fn play(&self, boards: &Boards, actions: &[i64], job: Option<&Job>) -> Result<Boards> {
        if actions.len() != boards.to_move.len() {
            return Err(Error::Input("each position needs one action".into()));
        }
        let parts = self.in_chunks(boards, job, &|positions, first_row| {
            let mut played = Boards::default();
            for index in 0..positions.count() {
                let row = first_row + index;
                let action = actions[row - boards.first_row];
                self.push_played(positions.at(index), action, &mut played)
                    .map_err(|error| in_row(error, row))?;
            }
            Ok(vec![played])
        })?;
        let mut played = Boards::default();
        for part in parts {
            played.cells.extend(part.cells);
            played.to_move.extend(part.to_move);
        }
        Ok(played)
    }

    fn push_played(&self, at: PositionRef, action: i64, played: &mut Boards) -> Result<()> {
        let rules = self.game.rules();
        let moves = rules.legal_moves(at);
        if moves.is_empty() {
            return Err(Error::Input("the game is already over".into()));
        }
        let legal = self.tensor.actions(at, &moves);
        let Some(index) = legal.iter().position(|&own| own as i64 == action) else {
            return Err(Error::Input(format!("action {action} is not legal")));
        };
        self.push(rules.play(at, &moves, index).next.as_ref(), played);
        Ok(())
    }

    fn push(&self, at: PositionRef, boards: &mut Boards) {
        let start = boards.cells.len();
        boards.cells.resize(start + self.shape().cells(), 0);
        let mover = self.tensor.write_cells(at, &mut boards.cells[start..]);
        boards.to_move.push(ArrayShape::code(Some(mover)));
    }

    /// The most cells that the positions after one position's moves can have in all.
    fn cells_after_moves(&self) -> usize {
        let shape = self.shape();
        shape.cells().saturating_mul(shape.actions)
    }

    fn for_each<T: Send>(
        &self,
        boards: &Boards,
        job: Option<&Job>,
        describe: &(dyn Fn(PositionRef) -> T + Sync),
    ) -> Result<Vec<T>> {
        self.in_chunks(boards, job, &|positions, _| {
            let indexes = 0..positions.count();
            Ok(indexes.map(|index| describe(positions.at(index))).collect())
        })
    }

    /// Reads the batch a chunk at a time, and joins what `work` makes of the chunks.
    fn in_chunks<T: Send>(
        &self,
        boards: &Boards,
        job: Option<&Job>,
        work: &ChunkFn<T>,
    ) -> Result<Vec<T>> {
        let rows = boards.to_move.len();
        if boards.cells.len() != rows * self.shape().cells() {
            return Err(Error::Input(format!(
                "{rows} positions of {} do not have {} cells",
                self.game.name(),
                boards.cells.len()
            )));
        }
        let chunk_rows = (CHUNK_CELLS / self.cells_after_moves()).clamp(1, CHUNK_ROWS);
        let do_chunk = |start: usize| {
            let positions = self.read(boards, start..rows.min(start + chunk_rows))?;
            work(&*positions, boards.first_row + start)
        };
        let starts = (0..rows).step_by(chunk_rows);
        // Failures are kept as results, so that the one reported does not depend on the threads.
        let parts = match job {
            Some(job) => job.map(starts, |start| {
                job.check_stopped()?;
                Ok(do_chunk(start))
            })?,
            None => starts.map(do_chunk).collect(),
        };
        let mut all = Vec::with_capacity(parts.iter().flatten().map(Vec::len).sum());
        for part in parts {
            all.extend(part?);
        }
        Ok(all)
    }

    fn read(&self, boards: &Boards, rows: Range<usize>) -> Result<Box<dyn Positions>> {
        let shape = self.shape();
        let first_row = boards.first_row + rows.start;
        let cells = &boards.cells[rows.start * shape.cells()..rows.end * shape.cells()];
        let mut movers = Vec::with_capacity(rows.len());
        // One pass with no branch clears nearly every batch.
        let greatest = cells.iter().map(|&cell| cell.cast_unsigned()).max();
        let has_bad_cell = greatest > Some(shape.greatest_cell.cast_unsigned());
        for (index, &to_move) in boards.to_move[rows].iter().enumerate() {
            let locate = |error| in_row(error, first_row + index);
            if has_bad_cell {
                let own_cells = &cells[index * shape.cells()..][..shape.cells()];
                check_cells(shape, own_cells).map_err(locate)?;
            }
            movers.push(read_mover(to_move).map_err(locate)?);
        }
        let read = self.tensor.read(cells, &movers);
        read.map_err(|(index, error)| in_row(error, first_row + index))
    }
}

fn read_mover(to_move: i8) -> Result<Side> {
    match to_move {
        1 => Ok(Side::First),
        2 => Ok(Side::Second),
        _ => Err(Error::Input(format!(
            "the player to move is {to_move}, and must be 1 for the first or 2 for the second"
        ))),
    }
}

fn check_cells(shape: ArrayShape, cells: &[i8]) -> Result<()> {
    let is_bad = |cell: &i8| !(0..=shape.greatest_cell).contains(cell);
    let Some(place) = cells.iter().position(is_bad) else {
        return Ok(());
    };
    Err(Error::Input(format!(
        "cell [{}, {}] is {}, and must be 0 if it is empty, 1 for the first player or 2 for the \
         second",
        place / shape.columns,
        place % shape.columns,
        cells[place]
    )))
}

#[cold]
fn in_row(error: Error, row: usize) -> Error {
    Error::Located {
        place: Place::Row(row),
        error: Box::new(error),
    }
}
