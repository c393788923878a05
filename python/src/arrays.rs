//! Batches of positions. They come in by the buffer protocol, and go out as bytes that NumPy wraps.

use std::sync::{Arc, OnceLock};

use foregone::engine::{
    AnyGame, Book, Error, Job, Result,
    entry::{self, Boards},
    rules::{Advice, Value},
};
use pyo3::{buffer::PyBuffer, prelude::*, types::PyByteArray};

use crate::{errors::detached, session::Session};

/// The label of an action that is not legal. It is less than any other.
pub const ILLEGAL: i8 = i8::MIN;
/// With fewer rows than this, waking other threads would take longer than the work.
const FEWEST_SHARED_ROWS: usize = 1 << 10;

pub type Bytes<'py> = Bound<'py, PyByteArray>;
/// The cells and the players to move.
pub type Buffers<'py> = (Bytes<'py>, Bytes<'py>);

/// Some rows of a batch: their cells, their players to move, and the number of the first.
#[derive(FromPyObject)]
struct Rows(PyBuffer<i8>, PyBuffer<i8>, usize);

impl Rows {
    /// Another thread may write to the arrays once the GIL is released, so they are copied.
    fn copy(&self, py: Python) -> PyResult<Boards> {
        Ok(Boards {
            cells: self.0.to_vec(py)?,
            to_move: self.1.to_vec(py)?,
            first_row: self.2,
        })
    }
}

pub fn buffers<'py>(py: Python<'py>, boards: &Boards) -> PyResult<Buffers<'py>> {
    let copy = |numbers: &[i8]| {
        PyByteArray::new_with(py, numbers.len(), |bytes| {
            for (byte, number) in bytes.iter_mut().zip(numbers) {
                *byte = number.cast_unsigned();
            }
            Ok(())
        })
    };
    Ok((copy(&boards.cells)?, copy(&boards.to_move)?))
}

fn pack<T, const N: usize>(items: Vec<T>, encode: impl Fn(T) -> [u8; N]) -> Vec<u8> {
    let encoded: Vec<_> = items.into_iter().map(encode).collect();
    encoded.into_flattened()
}

fn sign(value: Value) -> [u8; 1] {
    (value.margin.signum() as i8).to_ne_bytes()
}

/// One game's rules and tables, applied to arrays.
#[pyclass(frozen, module = "foregone._native")]
pub struct Arrays {
    session: Arc<foregone::Session>,
    name: String,
    threads: Option<usize>,
    job: OnceLock<Result<Job>>,
    /// The process whose threads the job has.
    process: u32,
}

impl Drop for Arrays {
    /// A fork has none of the job's threads, and one of them may have held a lock.
    fn drop(&mut self) {
        if self.process != std::process::id() {
            std::mem::forget(self.job.take());
        }
    }
}

impl Arrays {
    /// It is opened for each call, since its file may have been edited.
    fn game(&self) -> Result<AnyGame> {
        self.session.catalog().open(&self.name)
    }

    fn rules(&self) -> Result<entry::Arrays> {
        self.game()?.arrays()
    }

    fn book(&self) -> Result<Arc<Book>> {
        self.session.book(&self.game()?)
    }

    /// With one thread, each caller works on its own.
    fn job(&self, boards: &Boards) -> Result<Option<&Job>> {
        if self.threads == Some(1) || boards.to_move.len() < FEWEST_SHARED_ROWS {
            return Ok(None);
        }
        let job = self.job.get_or_init(|| Job::new(self.threads));
        job.as_ref().map(Some).map_err(Error::clone)
    }

    fn apply<T: Send>(
        &self,
        py: Python,
        rows: &Rows,
        work: impl FnOnce(&Boards, Option<&Job>) -> Result<T> + Send,
    ) -> PyResult<T> {
        let boards = rows.copy(py)?;
        detached(py, || work(&boards, self.job(&boards)?))
    }

    fn bytes<'py>(
        &self,
        py: Python<'py>,
        rows: &Rows,
        work: impl FnOnce(&Boards, Option<&Job>) -> Result<Vec<u8>> + Send,
    ) -> PyResult<Bytes<'py>> {
        Ok(PyByteArray::new(py, &self.apply(py, rows, work)?))
    }
}

#[pymethods]
impl Arrays {
    #[new]
    fn new(session: &Session, name: String, threads: Option<usize>) -> Arrays {
        Arrays {
            session: Arc::clone(&session.0),
            name,
            threads,
            job: OnceLock::new(),
            process: std::process::id(),
        }
    }

    /// The rows and the columns of a board, and the number of actions.
    fn shape(&self, py: Python) -> PyResult<(usize, usize, usize)> {
        let shape = detached(py, || self.rules())?.shape();
        Ok((shape.rows, shape.columns, shape.actions))
    }

    fn actions(&self, py: Python, position: &str) -> PyResult<Vec<(String, usize)>> {
        detached(py, || self.rules()?.actions(position))
    }

    fn read<'py>(
        &self,
        py: Python<'py>,
        positions: Vec<String>,
        first_row: usize,
    ) -> PyResult<Buffers<'py>> {
        let boards = detached(py, || self.rules()?.from_text(&positions, first_row))?;
        buffers(py, &boards)
    }

    fn write(&self, py: Python, rows: Rows) -> PyResult<Vec<String>> {
        self.apply(py, &rows, |boards, job| self.rules()?.to_text(boards, job))
    }

    fn play<'py>(
        &self,
        py: Python<'py>,
        rows: Rows,
        actions: PyBuffer<i64>,
    ) -> PyResult<Buffers<'py>> {
        let actions = actions.to_vec(py)?;
        let played = self.apply(py, &rows, |boards, job| {
            self.rules()?.play(boards, &actions, job)
        })?;
        buffers(py, &played)
    }

    fn legal<'py>(&self, py: Python<'py>, rows: Rows) -> PyResult<Bytes<'py>> {
        self.bytes(py, &rows, |boards, job| {
            Ok(pack(self.rules()?.legal(boards, job)?, |is| [is.into()]))
        })
    }

    fn plies<'py>(&self, py: Python<'py>, rows: Rows) -> PyResult<Bytes<'py>> {
        self.bytes(py, &rows, |boards, job| {
            Ok(pack(self.rules()?.plies(boards, job)?, count_or_minus_one))
        })
    }

    fn folds<'py>(&self, py: Python<'py>, rows: Rows, count: u32) -> PyResult<Bytes<'py>> {
        self.bytes(py, &rows, |boards, job| {
            let folds = self.rules()?.folds(boards, count, job)?;
            Ok(pack(folds, u32::to_ne_bytes))
        })
    }

    fn values<'py>(&self, py: Python<'py>, rows: Rows) -> PyResult<Bytes<'py>> {
        self.bytes(py, &rows, |boards, job| {
            Ok(pack(self.book()?.values(boards, job)?, sign))
        })
    }

    fn scores<'py>(&self, py: Python<'py>, rows: Rows) -> PyResult<Bytes<'py>> {
        self.bytes(py, &rows, |boards, job| {
            let values = self.book()?.values(boards, job)?;
            Ok(pack(values, |value| value.margin.to_ne_bytes()))
        })
    }

    fn distances<'py>(&self, py: Python<'py>, rows: Rows) -> PyResult<Bytes<'py>> {
        self.bytes(py, &rows, |boards, job| {
            let values = self.book()?.values(boards, job)?;
            if values.iter().any(|it| it.plies.is_none() && !it.endless) {
                let error = Error::not_covered(format!("{} with distances", self.name));
                return Err(error.advised(Advice::Words("call solve(distance=True)".into())));
            }
            Ok(pack(values, |value| count_or_minus_one(value.plies)))
        })
    }

    fn move_values<'py>(&self, py: Python<'py>, rows: Rows) -> PyResult<Bytes<'py>> {
        self.bytes(py, &rows, |boards, job| {
            let worths = self.book()?.move_values(boards, job)?;
            Ok(pack(worths, |it| it.map_or(ILLEGAL.to_ne_bytes(), sign)))
        })
    }
}

fn count_or_minus_one(count: Option<u32>) -> [u8; 4] {
    count.map_or(-1, u32::cast_signed).to_ne_bytes()
}
