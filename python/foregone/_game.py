"""`Game`: one game, with its tables."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

from . import _explored, _options
from ._commands import Commands, absolute, argument, as_text
from ._errors import InputError, NotCoveredError
from ._explored import Explored, Start
from ._results import Answer, Drawing, Evaluation, Record, Solution, Statistics
from ._rules import Rules

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from ._arrays import Arrays, Batch, Int8

_Result = TypeVar("_Result")
_START = Start()
_MOST_THREADS = 1024
_SCOPE = ("method", "from_", "pieces", "plies", "distance")


class Game:
    """A game by any name that the command takes, such as "hex:5", or by its `Rules`.

    `dir` is the folder of tables, and has the command's default. With `table`, that file alone is read. `threads`,
    `memory` and `time_limit` hold for each call, unless it gives its own. `progress` may be False, or a function that
    takes each event.

    A method's keywords are the options of the command of the same name, with `from_` for `--from`. A position of a
    named game is text, as the command takes it.

    Threads may share a game. It can be pickled, and used after a fork.
    """

    def __init__(
        self,
        game: str | Rules,
        dir: _options.Path | None = None,
        *,
        table: _options.Path | None = None,
        threads: int | None = None,
        memory: int | str | None = None,
        time_limit: _options.Time | None = None,
        progress: _options.Progress = True,
    ) -> None:
        if threads is not None:
            threads = _options.whole("threads", threads, 1, _MOST_THREADS)
        limits = {"threads": threads, "memory": memory, "time_limit": time_limit}
        self._limits = {name: value for name, value in limits.items() if value is not None}
        self._progress = progress
        self._table = absolute(table)
        self._dir = absolute(dir)
        self._explored: Explored | None = None
        self._process: int | None = None
        self._own_arrays: Arrays | None = None
        self.name: str
        """The game's full name, such as "hex:5x5"."""
        if isinstance(game, Rules):
            if table is not None:
                raise InputError("a game of Rules is solved in memory, and reads no table")
            self._explored = Explored(game, self._limits, progress)
            self.name = type(game).__name__
        elif isinstance(game, type) and issubclass(game, Rules):
            raise InputError(f"a Game takes an instance of its rules: Game({game.__name__}())")
        else:
            name = as_text("a game that is not a Rules", game)
            self._dir = self._commands().session.folder()
            self.name = self._commands().session.full_name(name) or name

    @property
    def dir(self) -> Path | None:
        """The folder of tables. A game of `Rules` uses none."""
        return self._dir

    @property
    def rules(self) -> Rules | None:
        """The rules, if the game is written in Python."""
        return self._explored.rules if self._explored else None

    def __repr__(self) -> str:
        return f"Game({self.rules!r})" if self._explored else f"Game({self.name!r}, dir={str(self._dir)!r})"

    def __reduce__(self) -> tuple[Callable[..., Game], tuple[Any, ...]]:
        # A function that shows progress belongs to this process, and may well be one that cannot be pickled.
        progress = self._progress is True
        make = partial(type(self), table=self._table, progress=progress, **self._limits)  # type: ignore[arg-type]
        return make, (self.rules if self._explored else self.name, self._dir)

    def solve(self, **options: Unpack[_options.Solve]) -> Solution:
        """Builds the game's table, unless it is there. After Ctrl-C or the time limit, the same call resumes."""
        if self._explored:
            return self._explored.solve(options)
        if self._table is not None:
            raise InputError("this Game reads one table's file alone; leave out table to solve it")
        chosen = _options.check(options, _options.Solve)
        solution = self._commands().all(Solution, "solve", chosen, [self.name])[0]
        if solution.start is not None:
            self._commands().drawable(solution.start)
        return solution

    def plan(self, **options: Unpack[_options.Solve]) -> Record:
        """Estimates the time, the memory and the disk that `solve` needs."""
        return self._commands().all(Record, "plan", _options.check(options, _options.Solve), [self.name])[0]

    def lookup(self, position: Any = _START, **options: Unpack[_options.Lookup]) -> Answer:
        """The result of a position and of each of its moves, from a table. A quick table is built if need be."""
        if self._explored:
            return self._explored.lookup(position, options)
        commands = self._commands()
        text = _text(position)
        if options.keys() <= {"no_moves"}:
            found = commands.session.look_up(self.name, text, not options.get("no_moves"))
            if found is not None:
                return commands.drawable(Answer.of(json.loads(found)))
        return self._answer("lookup", text, self._with_table(options, _options.Lookup))

    def prove(self, position: Any = _START, **options: Unpack[_options.Prove]) -> Answer:
        """The result of a position and a best move, by search.

        If a limit ends the search first, `ExhaustedError` is raised, and its `partial` has what is known.
        """
        if self._explored:
            return self._explored.lookup(position, options)
        return self._answer("prove", _text(position), _options.check(options, _options.Prove))

    def stats(self, **options: Unpack[_options.Stats]) -> Statistics:
        """Counts the table's positions by result."""
        if self._explored:
            return self._explored.stats(options)
        chosen = self._with_table(options, _options.Stats)
        return self._on_table(chosen, lambda: self._commands().all(Statistics, "stats", chosen, [self.name])[0])

    def verify(self, **options: Unpack[_options.Verify]) -> list[Record]:
        """Checks the game's tables, and with `deep` their values against the rules. Damage is raised."""
        return self._commands().all(Record, "verify", self._with_table(options, _options.Verify), [self.name])

    def find(self, **options: Unpack[_options.Find]) -> list[Answer]:
        """Positions that pass filters, such as `zugzwang=True`. There are at most `limit`, which is 10 or None."""
        if self._explored:
            return self._explored.find(options)
        commands = self._commands()
        found = commands.all(Answer, "find", self._with_table(options, _options.Find), [self.name])
        return [commands.drawable(answer) for answer in found]

    def value(self, position: Any = _START, **options: Unpack[_options.Limits]) -> Evaluation:
        """The canonical form of a position, with its outcome class, mean and temperature."""
        chosen = _options.check(options, _options.Limits)
        if not self._explored:
            term = self.name if isinstance(position, Start) else f"{self.name} {_text(position)}"
            return self._commands().all(Evaluation, "value", chosen, [argument(term)])[0]
        grundy = self._explored.lookup(position, chosen).grundy
        if grundy is None:
            raise InputError("rules in Python have a value only if they are impartial, with normal play that must end")
        return Commands({"dir": os.curdir, "progress": False}).all(Evaluation, "value", {}, [f"*{grundy}"])[0]

    def draw(self, position: Any = _START) -> Drawing:
        """A position's picture. It needs no table."""
        if self._explored:
            rules = self._explored.rules
            return _explored.draw(rules, rules.start() if isinstance(position, Start) else position)
        return self._commands().draw(self.name, _text(position), False)

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and the columns of a board, in a game that has arrays."""
        return self._arrays().shape()[:2]

    @property
    def num_actions(self) -> int:
        """How many actions there are, legal or not."""
        return self._arrays().shape()[2]

    def sample(self, n: int, *, seed: int = 0, **options: Unpack[_options.Sample]) -> Batch:
        """Draws `n` distinct positions uniformly, with their values. The same seed gives the same sample.

        They are reachable and unfinished, unless those are set to False. `per_ply` draws equally from each ply, and
        `fold="2..5/5"` keeps to four folds of five, which share no position and no symmetric twin with "1/5". If fewer
        than `n` pass the filters, all of them are given, with a warning.
        """
        n = _options.whole("n", n, 1, 2**63 - 1)
        sizes = {"sample": n, "seed": _options.whole("seed", seed, 0, 2**64 - 1)}
        chosen = {"reachable": True, "unfinished": True} | self._with_table(options, _options.Sample) | sizes
        arrays = self._arrays()
        arrays.shape()
        commands = self._commands()
        draw = partial(commands.session.sample, commands.words(chosen, [self.name]))
        batch = arrays.labelled(self._on_table(chosen, lambda: commands.shown(draw)))
        if len(batch) < n:
            warnings.warn(f"only {len(batch):,} positions of {self.name} pass the filters", stacklevel=2)
        return batch

    def values(self, boards: ArrayLike, to_move: ArrayLike) -> Int8:
        """For each position, 1, 0 or -1 as the player to move wins, ties or loses.

        `boards` has the shape (N, rows, columns): 0 is empty, 1 the first player and 2 the second. `to_move` has the
        shape (N,), and is 1 or 2.
        """
        return self._labels(self._arrays().values, boards, to_move)

    def move_values(self, boards: ArrayLike, to_move: ArrayLike) -> Int8:
        """The same for each action, in the shape (N, actions). An illegal action has `foregone.ILLEGAL`."""
        return self._labels(self._arrays().move_values, boards, to_move)

    def scores(self, boards: ArrayLike, to_move: ArrayLike) -> NDArray[np.int16]:
        """For each position, the score of the player to move. In a game with no scores, that is its value."""
        return self._labels(self._arrays().scores, boards, to_move)

    def distances(self, boards: ArrayLike, to_move: ArrayLike) -> NDArray[np.int32]:
        """For each position, the plies to the end. It needs a table from `solve(distance=True)`."""
        return self._arrays().distances(boards, to_move)

    def legal(self, boards: ArrayLike, to_move: ArrayLike) -> NDArray[np.bool_]:
        """Whether each action is legal, in the shape (N, actions). None is, once the game is over."""
        return self._arrays().legal(boards, to_move)

    def play(self, boards: ArrayLike, to_move: ArrayLike, actions: ArrayLike) -> tuple[Int8, Int8]:
        """The boards and the players to move after one action in each position."""
        return self._arrays().play(boards, to_move, actions)

    def plies(self, boards: ArrayLike, to_move: ArrayLike) -> NDArray[np.int32]:
        """For each position, how many moves have been made, or -1 if it does not tell."""
        return self._arrays().plies(boards, to_move)

    def folds(self, boards: ArrayLike, to_move: ArrayLike, count: int = 5) -> NDArray[np.int32]:
        """Which of `count` folds each position is in, counting from 1. Symmetric twins share a fold."""
        return self._arrays().folds(boards, to_move, count)

    def to_arrays(self, positions: Iterable[str]) -> tuple[Int8, Int8]:
        """The boards and the players to move of positions in text."""
        return self._arrays().from_text(positions)

    def to_text(self, boards: ArrayLike, to_move: ArrayLike) -> list[str]:
        """Each position as text, for `lookup`, `prove` and `draw`."""
        return self._arrays().to_text(boards, to_move)

    def actions(self, position: Any = _START) -> dict[str, int]:
        """The action of each legal move of a position in text, by the move's name."""
        return dict(self._arrays().native.actions(_text(position)))

    def _commands(self) -> Commands:
        if self._explored:
            raise InputError("a game of Rules has no tables on disk and no arrays")
        # A fork has none of its parent's threads, so it opens the tables for itself.
        if self._process != os.getpid():
            place = {"dir": self._dir, "progress": self._progress, **self._limits}
            self._own_commands = Commands(place, self._table)
            self._own_arrays = None
            self._process = os.getpid()
        return self._own_commands

    def _arrays(self) -> Arrays:
        commands = self._commands()
        arrays = self._own_arrays
        if arrays is None:
            from ._arrays import Arrays

            arrays = self._own_arrays = Arrays(commands.session, self.name, commands.limits.get("threads"))
        return arrays

    def _with_table(self, options: Mapping[str, Any], known: type) -> dict[str, Any]:
        return _options.check(options, known) | {"table": self._table}

    def _answer(self, command: str, position: str, options: Mapping[str, Any]) -> Answer:
        commands = self._commands()
        answers = commands.all(Answer, command, options, [self.name, argument(position)])
        if len(answers) != 1:
            raise InputError(f"the text holds {len(answers)} saved games, and must hold one")
        return commands.drawable(answers[0])

    def _builds_table_for(self, position: str) -> bool:
        """The command builds the table for a position if that is quick. Returns whether it found an answer."""
        try:
            self._answer("lookup", position, {"no_moves": True, "table": self._table})
        except (NotCoveredError, InputError):
            return False
        return True

    def _on_table(self, options: Mapping[str, Any], question: Callable[[], _Result]) -> _Result:
        try:
            return question()
        except NotCoveredError:
            if any(options.get(name) for name in _SCOPE) or not self._builds_table_for("start"):
                raise
        return question()

    def _labels(self, label: Callable[[Any, Any], _Result], boards: ArrayLike, to_move: ArrayLike) -> _Result:
        try:
            return label(boards, to_move)
        except NotCoveredError as error:
            if error.row is None or not self._builds_table_for(self._arrays().row_text(boards, to_move, error.row)):
                raise
        return label(boards, to_move)


def _text(position: object) -> str:
    return "start" if isinstance(position, Start) else as_text("a position of a named game", position)
