"""Results. Each has the fields of the command's JSON as attributes."""

from __future__ import annotations

import html
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, Literal, Self

Outcome = Literal["win", "loss", "tie", "draw", "unknown"]


@dataclass(frozen=True, repr=False)
class Drawing:
    """A position's picture. It prints as text, and a notebook shows it as SVG."""

    text: str
    svg: str | None = None

    def __repr__(self) -> str:
        return self.text

    def _repr_svg_(self) -> str | None:
        return self.svg


def _plain(value: Any) -> Any:
    if isinstance(value, Record):
        return value.to_dict()
    return [_plain(item) for item in value] if type(value) is list else value


def _nested(value: Any) -> Any:
    if type(value) is dict:
        return Record.of(value)
    return [_nested(item) for item in value] if type(value) is list else value


def _each(convert: Callable[[Any], Any]) -> Callable[[list[Any]], list[Any]]:
    return lambda items: [convert(item) for item in items]


class Record:
    """An object of the JSON. A field that its class names, and that the JSON leaves out, is None."""

    # JSON gives large counts and fractions as strings. These turn them into numbers.
    _readers: ClassVar[dict[str, Callable[[Any], Any]]] = {"positions": int, "probability": Fraction}

    @classmethod
    def of(cls, fields: dict[str, Any]) -> Self:
        """Wraps an object that was read from JSON, and takes it over."""
        readers = cls._readers
        for name, value in fields.items():
            if name in readers and value is not None:
                fields[name] = readers[name](value)
            elif type(value) in (dict, list):
                fields[name] = _nested(value)
        if "from" in fields:
            fields["from_"] = fields.pop("from")
        record = cls.__new__(cls)
        record.__dict__ = fields
        return record

    def to_dict(self) -> dict[str, Any]:
        """The fields, in plain dicts and lists."""
        return {name: _plain(value) for name, value in self.__getstate__().items()}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"this {type(self).__name__} has no {name!r}; it has: {', '.join(self.__getstate__())}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Record) and self.__getstate__() == other.__getstate__()

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.__getstate__().items())
        return f"{type(self).__name__}({fields})"


class _Verdict(Record):
    outcome: Outcome
    """In a tie the game ends level, and in a draw it goes on for ever."""
    score: int | None = None
    """The mover's score, in a game that keeps one."""
    distance: int | None = None
    """The plies to the end, where known. The winner hurries, and the loser delays."""
    grundy: int | None = None
    """The Grundy value, in an impartial game that has them."""

    def _result(self) -> str:
        numbers = {"score": self.score, "distance": self.distance}
        return ", ".join([self.outcome, *(f"{name} {it}" for name, it in numbers.items() if it is not None)])


class MoveAnswer(_Verdict):
    """The result of a move, for the player who makes it. `grundy` is that of the position that it leaves."""

    move: Any
    """Its name."""
    position: Any = None
    """In a game of `Rules`, the position that it leaves."""


class Answer(_Verdict):
    """The result of a position, for the player to move."""

    _readers = {"moves": _each(MoveAnswer.of)}
    _draw: Callable[[], Drawing] | None = None

    game: str
    position: Any
    to_move: Any
    basis: Literal["table", "search", "theory"]
    moves: list[MoveAnswer]
    """The best come first. The list is empty if the moves were not asked for."""
    moves_complete: bool
    """Whether `moves` has every move."""
    best_line: list[Any] | None = None
    """Best play by both sides, if it was asked for."""
    error: str | None = None
    """Why the result is unknown, for a size in a survey."""

    @classmethod
    def of(cls, fields: dict[str, Any]) -> Self:
        fields.setdefault("moves", [])
        return super().of(fields)

    @property
    def best_moves(self) -> list[Any]:
        """The names of the moves that are as good as any."""
        return [move.move for move in self.moves if move._result() == self._result() != "unknown"]

    @property
    def winning_moves(self) -> list[Any]:
        """The names of the moves that win."""
        return [move.move for move in self.moves if move.outcome == "win"]

    def __str__(self) -> str:
        lines = [f"{self.game} {self.position}", f"{self.to_move} to move: {self._result()}"]
        if self.grundy is not None:
            lines.append(f"  Grundy value {self.grundy}")
        groups: dict[str, list[str]] = {}
        for move in self.moves:
            groups.setdefault(move._result(), []).append(str(move.move))
        lines += [f"  {result}: {', '.join(names)}" for result, names in groups.items()]
        if self.best_line is not None:
            lines.append(f"best line: {', '.join(map(str, self.best_line))}")
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        text = f"<pre>{html.escape(str(self))}</pre>"
        if self._draw is None:
            return text
        drawing = self._draw()
        return (drawing.svg or f"<pre>{html.escape(drawing.text)}</pre>") + text


class Solution(Record):
    """What `Game.solve` has built, or found finished."""

    _readers = {"positions": int, "start": Answer.of, "work": dict}

    game: str
    built: bool
    """Whether it was built now."""
    positions: int | None
    """How many it covers, unless they are infinitely many."""
    seconds: float
    start: Answer | None
    """The answer for the position that it starts from."""
    path: str | None = None
    """The table's file. A game of `Rules` has none."""


class Count(_Verdict):
    """How many positions have one result."""

    positions: int


class Statistics(Record):
    """A table's positions, counted by result."""

    _readers = {"positions": int, "counts": _each(Count.of), "finished": _each(Count.of)}

    game: str
    population: str
    """Which positions are counted."""
    positions: int
    counts: list[Count]
    by_ply: list[Record] | None = None


class Evaluation(Record):
    """The value of a sum of games."""

    _readers = dict.fromkeys(["mean", "temperature", "left_stop", "right_stop"], Fraction)

    value: str | None
    """The canonical form, in CGSuite's notation, unless it is too long to write."""
    outcome_class: Literal["L", "R", "N", "P"]
    mean: Fraction
    temperature: Fraction
    terms: list[Record]
    winning_moves: Record | None = None


class Equilibrium(Record):
    """An extreme Nash equilibrium: each player's probabilities, and their payoffs."""

    _readers = dict.fromkeys(["row", "column", "payoffs"], _each(Fraction))

    row: list[Fraction]
    column: list[Fraction]
    payoffs: list[Fraction]


class Equilibria(Record):
    """The solution of a matrix game."""

    _readers = {"equilibria": _each(Equilibrium.of), "value": Fraction, "constant_sum": Fraction}

    equilibria: list[Equilibrium]
    complete: bool
    """Whether those are all the extreme equilibria."""
    value: Fraction | None = None
    """The row player's payoff, in a zero-sum or constant-sum game."""
