//! Positions of a game in Python, as strings of bytes.
//!
//! Numbers, text, `None`, tuples and frozen sets are written out, which takes a fraction of the
//! memory of the objects. Any other object is kept in a list, and written as its place there.
//!
//! Two positions get the same key if they are equal *and* of the same types. Python has `1 == True`,
//! and finds named tuples equal whatever their classes, but the rules may tell them apart.

use foregone::engine::{Error, rules::MAX_POSITION_BYTES};
use pyo3::{
    IntoPyObjectExt,
    exceptions::PyTypeError,
    prelude::*,
    types::{PyBool, PyBytes, PyDict, PyFloat, PyFrozenSet, PyInt, PyList, PyString, PyTuple},
};

use crate::errors::exception;

/// How deeply tuples and sets may be nested.
const MOST_DEPTH: usize = 500;

// A value's first byte. Below these, it is a whole number by itself.
/// It is followed by the items, and the next 15 are for tuples of 1 to 15.
const EMPTY_TUPLE: u8 = 224;
const TUPLE: u8 = 240;
const SET: u8 = 241;
const POSITIVE: u8 = 242;
const NEGATIVE: u8 = 243;
const FLOAT: u8 = 244;
const TEXT: u8 = 245;
const BYTES: u8 = 246;
const NONE: u8 = 247;
const FALSE: u8 = 248;
const TRUE: u8 = 249;
const OBJECT: u8 = 250;

/// The objects that are not written out. Python owns both, so that its collector sees them.
#[derive(FromPyObject)]
pub struct Objects {
    kept: Py<PyList>,
    /// For each type, a dict from its objects to their places among those kept.
    places: Py<PyDict>,
}

/// Appends a tag and a number, in LEB128.
#[inline]
fn put(tag: u8, mut number: u64, key: &mut Vec<u8>) {
    key.push(tag);
    while number >= 0x80 {
        key.push(number as u8 | 0x80);
        number >>= 7;
    }
    key.push(number as u8);
}

/// The rest of a key that [`Objects::write`] has made.
struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take(&mut self, count: usize) -> &'a [u8] {
        let (taken, rest) = self.0.split_at(count);
        self.0 = rest;
        taken
    }

    fn number(&mut self) -> u64 {
        let mut number = 0;
        for shift in (0..).step_by(7) {
            let byte = self.take(1)[0];
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                break;
            }
        }
        number
    }

    fn counted(&mut self) -> &'a [u8] {
        let count = self.number();
        self.take(count as usize)
    }
}

impl Objects {
    /// Makes `key` that of this position.
    #[inline]
    pub fn write(&self, position: &Bound<PyAny>, key: &mut Vec<u8>) -> PyResult<()> {
        key.clear();
        self.append(position, 0, key)
    }

    fn append(&self, value: &Bound<PyAny>, depth: usize, key: &mut Vec<u8>) -> PyResult<()> {
        if value.is_exact_instance_of::<PyInt>()
            && let Ok(number) = value.extract::<i64>()
        {
            match number {
                ..0 => put(NEGATIVE, !number as u64, key),
                0.. if number < EMPTY_TUPLE.into() => key.push(number as u8),
                0.. => put(POSITIVE, number as u64, key),
            }
            return Ok(());
        }
        if depth > MOST_DEPTH || key.len() > MAX_POSITION_BYTES {
            return Err(exception(Error::Refused(format!(
                "a position may be nested at most {MOST_DEPTH} deep, and hold at most \
                 {MAX_POSITION_BYTES} bytes"
            ))));
        }
        if let Ok(tuple) = value.cast_exact::<PyTuple>() {
            match tuple.len() {
                length @ ..16 => key.push(EMPTY_TUPLE + length as u8),
                length => put(TUPLE, length as u64, key),
            }
            for item in tuple.iter_borrowed() {
                self.append(&item, depth + 1, key)?;
            }
            return Ok(());
        }
        self.append_rarer(value, depth, key)
    }

    fn append_rarer(&self, value: &Bound<PyAny>, depth: usize, key: &mut Vec<u8>) -> PyResult<()> {
        if let Ok(text) = value.cast_exact::<PyString>()
            && let Ok(text) = text.to_str()
        {
            put(TEXT, text.len() as u64, key);
            key.extend(text.as_bytes());
        } else if value.is_none() {
            key.push(NONE);
        } else if let Ok(truth) = value.cast_exact::<PyBool>() {
            key.push(if truth.is_true() { TRUE } else { FALSE });
        } else if let Ok(set) = value.cast_exact::<PyFrozenSet>() {
            self.append_set(set, depth, key)?;
        } else if let Ok(bytes) = value.cast_exact::<PyBytes>() {
            put(BYTES, bytes.as_bytes().len() as u64, key);
            key.extend(bytes.as_bytes());
        } else if let Ok(float) = value.cast_exact::<PyFloat>() {
            put(FLOAT, float.value().to_bits().swap_bytes(), key);
        } else {
            put(OBJECT, self.place_of(value)?, key);
        }
        Ok(())
    }

    /// Equal sets may list their members in different orders, so those are sorted.
    fn append_set(
        &self,
        set: &Bound<PyFrozenSet>,
        depth: usize,
        key: &mut Vec<u8>,
    ) -> PyResult<()> {
        put(SET, set.len() as u64, key);
        let start = key.len();
        let mut members = Vec::with_capacity(set.len());
        for member in set {
            let first = key.len() - start;
            self.append(&member, depth + 1, key)?;
            members.push(first..key.len() - start);
        }
        let unsorted = key.split_off(start);
        members.sort_unstable_by_key(|member| &unsorted[member.clone()]);
        for member in members {
            key.extend(&unsorted[member]);
        }
        Ok(())
    }

    fn place_of(&self, value: &Bound<PyAny>) -> PyResult<u64> {
        let py = value.py();
        let kind = value.get_type();
        let places = match self.places.bind(py).get_item(&kind)? {
            Some(places) => places.cast_into::<PyDict>()?,
            None => {
                let places = PyDict::new(py);
                self.places.bind(py).set_item(&kind, &places)?;
                places
            }
        };
        let found = places.get_item(value);
        if let Some(place) = found.map_err(|error| explain_unhashable(value, error))? {
            return place.extract();
        }
        let list = self.kept.bind(py);
        let place = list.len();
        list.append(value)?;
        places.set_item(value, place)?;
        Ok(place as u64)
    }

    /// The position that has this key.
    pub fn read<'py>(&self, py: Python<'py>, key: &[u8]) -> PyResult<Bound<'py, PyAny>> {
        self.next(py, &mut Cursor(key))
    }

    fn next<'py>(&self, py: Python<'py>, key: &mut Cursor) -> PyResult<Bound<'py, PyAny>> {
        let items = |count: u64, key: &mut Cursor| -> PyResult<Vec<_>> {
            (0..count).map(|_| self.next(py, key)).collect()
        };
        match key.take(1)[0] {
            number @ ..EMPTY_TUPLE => number.into_bound_py_any(py),
            tag @ EMPTY_TUPLE..TUPLE => {
                Ok(PyTuple::new(py, items((tag - EMPTY_TUPLE).into(), key)?)?.into_any())
            }
            TUPLE => Ok(PyTuple::new(py, items(key.number(), key)?)?.into_any()),
            SET => Ok(PyFrozenSet::new(py, items(key.number(), key)?)?.into_any()),
            POSITIVE => key.number().into_bound_py_any(py),
            NEGATIVE => (!key.number().cast_signed()).into_bound_py_any(py),
            FLOAT => f64::from_bits(key.number().swap_bytes()).into_bound_py_any(py),
            TEXT => String::from_utf8_lossy(key.counted()).into_bound_py_any(py),
            BYTES => Ok(PyBytes::new(py, key.counted()).into_any()),
            NONE => Ok(py.None().into_bound(py)),
            tag @ (FALSE | TRUE) => (tag == TRUE).into_bound_py_any(py),
            _ => self.kept.bind(py).get_item(key.number() as usize),
        }
    }
}

/// An exception that the user's own `__hash__` or `__eq__` has raised stays as it is.
#[cold]
fn explain_unhashable(value: &Bound<PyAny>, error: PyErr) -> PyErr {
    let py = value.py();
    let says_unhashable = error.value(py).to_string().contains("unhashable type");
    if !(error.is_instance_of::<PyTypeError>(py) && says_unhashable) {
        return error;
    }
    let kind = value.get_type().name().map(|name| name.to_string());
    let explained = exception(Error::Input(format!(
        "a position must be hashable, and this one holds an object of type {}; use tuples, frozen \
         sets and frozen dataclasses",
        kind.unwrap_or_default()
    )));
    explained.set_cause(py, Some(error));
    explained
}
