//! The program's commands, and its open tables.

use std::{ffi::OsString, path::PathBuf, sync::Arc};

use foregone::{
    Drawing, Host,
    engine::{AnyGame, Catalog, Detail, Error, Result},
};
use pyo3::prelude::*;

use crate::{
    arrays::{self, Buffers},
    background,
    errors::{detached, exception},
};

/// A folder of tables, or one table's file.
#[pyclass(frozen, module = "foregone._native")]
pub struct Session(pub Arc<foregone::Session>);

impl Session {
    pub fn game(&self, name: &str, position: Option<&str>) -> Result<AnyGame> {
        self.0.catalog().open_for(name, position)
    }

    /// Runs a command, and gives `show` each of its events. Returns its result and its output.
    fn hosted<T: Send + 'static>(
        &self,
        show: &Bound<PyAny>,
        command: impl FnOnce(&foregone::Session, &Host) -> Result<T> + Send + 'static,
    ) -> PyResult<(T, Vec<u8>)> {
        let host = Host::default();
        let session = Arc::clone(&self.0);
        let command_host = host.clone();
        let work = move || command(&session, &command_host);
        let poll = || {
            let mut events = host.take_events().into_iter();
            events.try_for_each(|event| show.call1((event,)).map(drop))
        };
        let result = background::run(show.py(), work, poll, || host.interrupt())?;
        Ok((result.map_err(exception)?, host.take_output()))
    }
}

#[pymethods]
impl Session {
    #[new]
    fn new(dir: Option<PathBuf>, table: Option<PathBuf>) -> PyResult<Session> {
        let session = foregone::Session::new(Catalog::standard(), dir, table);
        Ok(Session(session.map_err(exception)?.into()))
    }

    fn folder(&self) -> PathBuf {
        self.0.folder().into()
    }

    /// A game's full name, or `None` if it takes a position to show the size.
    fn full_name(&self, py: Python, name: &str) -> PyResult<Option<String>> {
        detached(py, || {
            let catalog = self.0.catalog();
            if catalog.has_range(name) {
                let cause = "a Game is of one size; foregone.survey and foregone.find take ranges";
                return Err(Error::Input(cause.into()));
            }
            Ok(catalog.open_by_name(name)?.map(|game| game.name().into()))
        })
    }

    /// Runs a command, and returns its exit code and its output.
    fn run(&self, words: Vec<OsString>, show: &Bound<PyAny>) -> PyResult<(u8, Vec<u8>)> {
        self.hosted(show, |session, host| session.run(host, words))
    }

    fn sample<'py>(
        &self,
        words: Vec<OsString>,
        show: &Bound<'py, PyAny>,
    ) -> PyResult<Buffers<'py>> {
        let (boards, _) = self.hosted(show, |session, host| session.sample(host, words))?;
        arrays::buffers(show.py(), &boards)
    }

    /// The JSON of `lookup`, if the open tables have the answer. Otherwise the command knows what to
    /// do, or what to say.
    fn look_up(
        &self,
        py: Python,
        name: &str,
        position: &str,
        moves: bool,
    ) -> PyResult<Option<String>> {
        let detail = if moves { Detail::Moves } else { Detail::Result };
        let answer = || {
            let book = self.0.book(&self.game(name, Some(position)).ok()?).ok()?;
            serde_json::to_string(&book.lookup(position, detail).ok()?).ok()
        };
        detached(py, || Ok(answer()))
    }

    /// A position's picture, as text and as SVG.
    fn draw(
        &self,
        py: Python,
        name: &str,
        position: &str,
        results: bool,
    ) -> PyResult<(String, Option<String>)> {
        let Drawing { text, svg } = detached(py, || {
            self.0
                .draw(&self.game(name, Some(position))?, position, results)
        })?;
        Ok((text, svg))
    }
}
