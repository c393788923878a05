//! A `foregone.Rules` as the engine's [`Source`].

use foregone::engine::{Error, Result, rules::Side};
use foregone_implicit::{Expansion, Source};
use parking_lot::Mutex;
use pyo3::{
    prelude::*,
    types::{PyDict, PyList, PyType},
};

use crate::{errors::exception, keys::Objects};

/// How many of one position's moves are read between two looks at the budget and at signals.
const MOVES_PER_CHECK: usize = 1 << 16;

/// The attributes of `_explored.Hooks`.
#[derive(FromPyObject)]
pub struct Hooks {
    pub name: String,
    pub is_scored: bool,
    pub objects: Objects,
    moves: Py<PyAny>,
    /// Gives each move's name and its target, whatever kind of collection they are in.
    pairs: Py<PyAny>,
    /// Gives the margin of a finished game, unless that is always a loss.
    end: Option<Py<PyAny>>,
    /// Gives whether the second player is to move, if positions tell.
    is_second: Option<Py<PyAny>>,
    generator_type: Py<PyType>,
    move_type: Py<PyType>,
    /// Gives the position, the points and the extra turn of a `Move`, once it has checked them.
    unpack: Py<PyAny>,
}

/// Each move's name, and the position that it leaves.
pub type Named<'py> = Vec<(Bound<'py, PyAny>, Bound<'py, PyAny>)>;

pub struct PythonRules {
    pub hooks: Hooks,
    /// The most bytes that one position's moves may take.
    memory: u64,
    /// The exception that ended the work. The engine's own error only stands for it.
    raised: Mutex<Option<PyErr>>,
}

impl PythonRules {
    pub fn new(hooks: Hooks, memory: u64) -> PythonRules {
        PythonRules {
            hooks,
            memory,
            raised: Mutex::default(),
        }
    }

    /// Keeps an exception, and returns an error that the engine can pass on in its place.
    pub fn hold(&self, raised: PyErr) -> Error {
        *self.raised.lock() = Some(raised);
        Error::Failed("the rules have raised an exception".into())
    }

    /// The exception that an error stands for.
    pub fn raise(&self, error: Error) -> PyErr {
        let raised = self.raised.lock().take();
        raised.unwrap_or_else(|| exception(error))
    }

    /// Asks the rules about a position.
    pub fn describe<'py>(
        &self,
        position: &Bound<'py, PyAny>,
        out: &mut Expansion,
        mut named: Option<&mut Named<'py>>,
    ) -> PyResult<()> {
        let py = position.py();
        let hooks = &self.hooks;
        if let Some(is_second) = &hooks.is_second {
            let is_second = is_second.bind(py).call1((position,))?.is_truthy()?;
            out.side = Some(Side::BOTH[usize::from(is_second)]);
        }
        let moves = hooks.moves.bind(py).call1((position,))?;
        let mut key = Vec::with_capacity(64);
        let mut add = |name: Option<Bound<'py, PyAny>>, target| -> PyResult<()> {
            let next = self.add(target, &mut key, out)?;
            if let Some(named) = &mut named {
                named.push((name.unwrap_or_else(|| next.clone()), next));
            }
            Ok(())
        };
        if let Ok(moves) = moves.cast_exact::<PyDict>() {
            for (name, target) in moves {
                add(Some(name), target)?;
            }
        } else if let Ok(targets) = moves.cast_exact::<PyList>() {
            for target in targets {
                add(None, target)?;
            }
        } else if moves.get_type_ptr() == hooks.generator_type.as_ptr().cast() {
            for target in moves.try_iter()? {
                add(None, target?)?;
            }
        } else {
            for pair in hooks.pairs.bind(py).call1((moves,))?.try_iter()? {
                let (name, target) = pair?.extract()?;
                add(Some(name), target)?;
            }
        }
        if out.count() == 0
            && let Some(end) = &hooks.end
        {
            out.end = Some(end.bind(py).call1((position,))?.extract()?);
        }
        Ok(())
    }

    /// Adds the move to a position or of a `Move`, and returns the position that it leaves.
    #[inline]
    fn add<'py>(
        &self,
        target: Bound<'py, PyAny>,
        key: &mut Vec<u8>,
        out: &mut Expansion,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = target.py();
        let hooks = &self.hooks;
        let (next, gain, again) = if target.get_type_ptr() == hooks.move_type.as_ptr().cast() {
            hooks.unpack.bind(py).call1((target,))?.extract()?
        } else {
            (target, 0, false)
        };
        hooks.objects.write(&next, key)?;
        out.add(key, gain, again);
        // The moves may come from a generator that never ends.
        if out.bytes() as u64 > self.memory {
            let cause = format!("the moves of one position of {} do not fit", hooks.name);
            return Err(exception(Error::out_of_memory(cause)));
        }
        if out.count().is_multiple_of(MOVES_PER_CHECK) {
            py.check_signals()?;
        }
        Ok(next)
    }
}

impl Source for PythonRules {
    fn expand(&self, key: &[u8], out: &mut Expansion) -> Result<()> {
        let described = Python::attach(|py| {
            let position = self.hooks.objects.read(py, key)?;
            self.describe(&position, out, None)
        });
        described.map_err(|raised| self.hold(raised))
    }
}
