"""Checks arrays, and passes them to the engine a slab at a time, so that Ctrl-C is heard in between."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _options
from ._commands import as_text
from ._errors import InputError

Int8 = NDArray[np.int8]
Rows = tuple[Int8, Int8, int]

# About how many cells the engine looks at in one call.
_SLAB_CELLS = 1 << 22
_MOST_FOLDS = 1_000_000


@dataclass(frozen=True, eq=False)
class Batch:
    """Positions with their labels. A slice, a mask or a list of indexes picks some of them."""

    boards: Int8
    """The shape is (N, rows, columns): 0 is empty, 1 the first player and 2 the second."""
    to_move: Int8
    """1 or 2."""
    values: Int8
    """1, 0 or -1, as the player to move wins, ties or loses."""
    ply: NDArray[np.int32]
    """How many moves have been made, or -1 if the position does not tell."""

    def __len__(self) -> int:
        return len(self.to_move)

    def __getitem__(self, rows: Any) -> "Batch":
        rows = [rows] if isinstance(rows, int | np.integer) else rows
        return Batch(self.boards[rows], self.to_move[rows], self.values[rows], self.ply[rows])


def bad_row(row: int, cause: str) -> InputError:
    error = InputError(f"row {row}: {cause}")
    error.row = int(row)
    return error


def numbers(name: str, given: Any, each: tuple[int, ...]) -> NDArray[Any]:
    """An array of numbers, each of whose rows has this shape."""
    try:
        array = np.asarray(given)
    except ValueError:
        array = None
    if array is not None and array.dtype.kind in "iuf":
        if array.shape == (0,):
            return array.reshape(0, *each)
        if array.ndim == len(each) + 1 and array.shape[1:] == each:
            return array
        if array.shape == each and each:
            raise InputError(f"{name} has the shape {each} of one row; make a batch of it with {name}[None]")
    if array is not None and array.ndim == 0:
        raise InputError(f"{name} must be an array, not {type(given).__name__}")
    rows = []
    for row, item in enumerate(given):
        try:
            rows.append(np.array(item.tolist() if isinstance(item, np.ndarray) else item))
        except ValueError:
            raise bad_row(row, f"{name} is ragged there, and must have the shape {each}") from None
        if rows[-1].dtype.kind not in "iuf":
            raise bad_row(row, f"{name} holds values of type {rows[-1].dtype.name}, and must hold numbers")
        if rows[-1].shape != each:
            raise bad_row(row, f"{name} has the shape {rows[-1].shape} there, and must have {each}")
    return np.array(rows, None if rows else np.int8).reshape(len(rows), *each)


def whole_numbers(name: str, array: NDArray[Any], kind: type[Any], first_row: int) -> NDArray[Any]:
    """The same numbers, contiguous and of this type. A cast alone would turn 257 into 1, and 1.5 too."""
    if array.dtype == kind:
        return np.ascontiguousarray(array)
    with np.errstate(invalid="ignore"):
        cast = array.astype(kind, order="C")
    wrong = cast != array
    if wrong.any():
        row, *cell = (int(index) for index in np.argwhere(wrong)[0])
        place = f" at {cell}" if cell else ""
        raise bad_row(first_row + row, f"{name} holds {array[row, *cell]}{place}, which is not one of its numbers")
    return cast


class Arrays:
    """One game's array methods."""

    def __init__(self, session: _native.Session, name: str, threads: int | None) -> None:
        self.native = _native.Arrays(session, name, threads)

    def shape(self) -> tuple[int, int, int]:
        return self.native.shape()

    def values(self, boards: ArrayLike, to_move: ArrayLike) -> Int8:
        return self._label(self.native.values, np.int8, boards, to_move)

    def scores(self, boards: ArrayLike, to_move: ArrayLike) -> NDArray[np.int16]:
        return self._label(self.native.scores, np.int16, boards, to_move)

    def distances(self, boards: ArrayLike, to_move: ArrayLike) -> NDArray[np.int32]:
        return self._label(self.native.distances, np.int32, boards, to_move)

    def plies(self, boards: ArrayLike, to_move: ArrayLike) -> NDArray[np.int32]:
        return self._label(self.native.plies, np.int32, boards, to_move)

    def folds(self, boards: ArrayLike, to_move: ArrayLike, count: int) -> NDArray[np.int32]:
        count = _options.whole("count", count, 1, _MOST_FOLDS)
        return self._label(lambda rows: self.native.folds(rows, count), np.int32, boards, to_move)

    def move_values(self, boards: ArrayLike, to_move: ArrayLike) -> Int8:
        return self._label(self.native.move_values, np.int8, boards, to_move, by_action=True)

    def legal(self, boards: ArrayLike, to_move: ArrayLike) -> NDArray[np.bool_]:
        return self._label(self.native.legal, np.bool_, boards, to_move, by_action=True)

    def play(self, boards: ArrayLike, to_move: ArrayLike, actions: ArrayLike) -> tuple[Int8, Int8]:
        cells, movers = self.checked(boards, to_move)
        chosen = whole_numbers("actions", _for_each("actions", actions, len(cells)), np.int64, 0)
        slabs = _slabs(cells, movers, 1)
        return self._join([self.native.play(rows, chosen[rows[2] :][: len(rows[1])]) for rows in slabs])

    def from_text(self, positions: Iterable[str]) -> tuple[Int8, Int8]:
        if isinstance(positions, str) or not isinstance(positions, Iterable):
            raise InputError("positions must be a list of texts")
        texts = list(positions)
        for row, text in enumerate(texts):
            try:
                as_text("a position", text)
            except InputError as error:
                raise bad_row(row, str(error)) from None
        rows, columns, _ = self.shape()
        step = max(1, _SLAB_CELLS // (rows * columns))
        starts = range(0, len(texts), step)
        return self._join([self.native.read(texts[start : start + step], start) for start in starts])

    def to_text(self, boards: ArrayLike, to_move: ArrayLike) -> list[str]:
        return [text for rows in _slabs(*self.checked(boards, to_move), 1) for text in self.native.write(rows)]

    def row_text(self, boards: ArrayLike, to_move: ArrayLike, row: int) -> str:
        cells, movers = self.checked(boards, to_move)
        return self.to_text(cells[row : row + 1], movers[row : row + 1])[0]

    def labelled(self, buffers: tuple[bytearray, bytearray]) -> Batch:
        boards, to_move = self._wrap(*buffers)
        return Batch(boards, to_move, self.values(boards, to_move), self.plies(boards, to_move))

    def checked(self, boards: ArrayLike, to_move: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
        """The arrays, in the right shapes."""
        cells = numbers("boards", boards, self.shape()[:2])
        return cells, _for_each("to_move", to_move, len(cells))

    def _label(
        self,
        call: Callable[[Rows], bytearray],
        kind: type[Any],
        boards: ArrayLike,
        to_move: ArrayLike,
        by_action: bool = False,
    ) -> NDArray[Any]:
        cells, movers = self.checked(boards, to_move)
        each = self.shape()[2:] if by_action else ()
        labels = np.empty((len(cells), *each), kind)
        # About a quarter of the actions are worth the work of a position each.
        for rows in _slabs(cells, movers, 1 + sum(each) // 4):
            _, slab_movers, start = rows
            labels[start : start + len(slab_movers)] = np.frombuffer(call(rows), kind).reshape(-1, *each)
        return labels

    def _join(self, parts: list[tuple[bytearray, bytearray]]) -> tuple[Int8, Int8]:
        return self._wrap(bytearray().join(cells for cells, _ in parts), bytearray().join(it for _, it in parts))

    def _wrap(self, cells: bytearray, to_move: bytearray) -> tuple[Int8, Int8]:
        return np.frombuffer(cells, np.int8).reshape(-1, *self.shape()[:2]), np.frombuffer(to_move, np.int8)


def _for_each(name: str, given: Any, count: int) -> NDArray[Any]:
    """A number for each of so many positions. One alone stands for all of them."""
    if isinstance(given, int | np.integer) and not isinstance(given, bool):
        return np.broadcast_to(numbers(name, [given], ()), count)
    array = numbers(name, given, ())
    if len(array) != count:
        raise bad_row(min(len(array), count), f"there are {count:,} boards, and {name} has {len(array):,} rows")
    return array


def _slabs(cells: NDArray[Any], movers: NDArray[Any], work_each: int) -> Iterator[Rows]:
    step = max(1, _SLAB_CELLS // (cells.shape[1] * cells.shape[2] * work_each))
    for start in range(0, len(cells), step):
        rows = slice(start, start + step)
        slab = whole_numbers("boards", cells[rows], np.int8, start)
        yield slab, whole_numbers("to_move", movers[rows], np.int8, start), start
