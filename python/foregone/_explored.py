"""A game of `Rules`. The engine solves it in memory, and knows its positions only by their numbers."""

import json
import os
import threading
import time
import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from types import GeneratorType
from typing import Any, NoReturn, TypeVar

from . import _native, _options
from ._errors import DamagedError, ExhaustedError, InputError, TimeLimitError
from ._fingerprint import Fingerprint
from ._progress import Display
from ._results import Answer, Drawing, Solution, Statistics
from ._rules import Move, Rules

_Result = TypeVar("_Result")

_MOST_POINTS = 32_766
_MARGINS = {"win": 1, "tie": 0, "loss": -1}
_SECONDS_BETWEEN_EVENTS = 0.25
_LIMITS = {"threads", "memory", "time_limit"}
_FILTERS = {"outcome", "unfinished", "decisive", "zugzwang", "only_move", "by_score", "score", "distance"}


class Start:
    """Stands for the start, since None and any text may be positions."""

    def __repr__(self) -> str:
        return "start"


def _defines(rules: Rules, method: str) -> bool:
    return getattr(getattr(rules, method), "__func__", None) is not getattr(Rules, method)


@dataclass
class Objects:
    """The parts of positions that the engine cannot write as bytes."""

    kept: list[Any] = field(default_factory=list)
    places: dict[type, dict[Any, int]] = field(default_factory=dict)


class Hooks:
    """A user's rules as the engine calls them, with what they return checked."""

    generator_type = GeneratorType
    move_type = Move

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._players: list[Hashable] = []
        self.name = type(rules).__name__
        self.objects = Objects()
        self.moves = rules.moves
        self.is_scored = _defines(rules, "score")
        self.has_players = _defines(rules, "player")
        self._has_outcome = _defines(rules, "outcome")
        if self.is_scored and self._has_outcome:
            raise InputError(f"{self.name} defines both outcome and score, and the score tells the outcome")

    # These are properties so that the hooks are in no cycle, and their memory is freed at once.
    @property
    def end(self) -> Callable[[Any], int] | None:
        return self._score if self.is_scored else self._margin if self._has_outcome else None

    @property
    def is_second(self) -> Callable[[Any], bool] | None:
        return self._is_second if self.has_players else None

    def pairs(self, moves: Any) -> Iterable[tuple[Any, Any]]:
        if isinstance(moves, Mapping):
            return moves.items()
        if isinstance(moves, str | bytes) or not isinstance(moves, Iterable):
            raise InputError(
                f"{self.name}.moves returned {moves!r}, and must return a dict of moves or a list of positions, "
                "which is empty once the game is over"
            )
        return map(_named_by_position, moves)

    def unpack(self, move: Move) -> tuple[Any, int, bool]:
        if move.points and not self.is_scored:
            raise InputError(f"a move of {self.name} scores, so the rules must define score, even if that is always 0")
        if move.again and self.has_players:
            raise InputError(f"{self.name} defines player, which tells who moves next, so a Move may not have again")
        return move.position, _points("a move's points", move.points), bool(move.again)

    def _score(self, position: Any) -> int:
        return _points(f"{self.name}.score", self._rules.score(position))

    def _margin(self, position: Any) -> int:
        outcome = self._rules.outcome(position)
        if not isinstance(outcome, str) or outcome not in _MARGINS:
            raise InputError(
                f"{self.name}.outcome returned {outcome!r} for {position!r}, and must return 'win', 'loss' or 'tie'; "
                "a draw is play that never ends"
            )
        return _MARGINS[outcome]

    def _is_second(self, position: Any) -> bool:
        player = self._rules.player(position)
        if player not in self._players:
            if len(self._players) == 2:
                raise InputError(f"{self.name}.player has named three players: {[*self._players, player]}")
            self._players.append(player)
        return self._players.index(player) == 1


def _named_by_position(target: Any) -> tuple[Any, Any]:
    return target.position if isinstance(target, Move) else target, target


def _points(what: str, points: Any) -> int:
    if type(points) is int and abs(points) <= _MOST_POINTS:
        return points
    return _options.whole(what, points, -_MOST_POINTS, _MOST_POINTS)


@dataclass
class Query:
    """What `find` looks for."""

    outcome: str | None = None
    unfinished: bool = False
    decisive: bool = False
    zugzwang: bool = False
    only_move: bool = False
    by_score: bool = False
    score: int | None = None
    distance: tuple[int, int] | None = None
    order: str | None = None
    limit: int = 10
    passed: list[int] = field(default_factory=list)
    pieces: list[int] = field(default_factory=list)


class _Work:
    """What has been solved under one version of the rules. Its methods are the questions."""

    def __init__(self, rules: Rules, memory: str | None) -> None:
        self.rules = rules
        self.memory = memory
        self.time_limit: str | None = None
        self.display = Display(False)
        self.clear()

    def clear(self) -> None:
        self.explorer = _native.Explorer(self.memory)
        self.hooks = Hooks(self.rules)

    def solve(self, positions: Iterable[Any]) -> list[int]:
        started = time.monotonic()
        next_event = _SECONDS_BETWEEN_EVENTS

        def show(count: int) -> None:
            nonlocal next_event
            seconds = time.monotonic() - started
            if seconds >= next_event:
                next_event = seconds + _SECONDS_BETWEEN_EVENTS
                name = self.hooks.name
                activity = f"{count:,} positions"
                event = {"event": "progress", "subject": name, "activity": activity, "seconds": seconds}
                self.display.show(event | {"fraction": None, "seconds_left": None, "message": f"{name}: {activity}"})

        return self.explorer.solve(self.hooks, positions, self.time_limit, show)

    def resolved(self, position: Any) -> Any:
        return self.rules.start() if isinstance(position, Start) else position

    def lookup(self, position: Any, best_line: bool) -> Answer:
        [number] = self.solve([self.resolved(position)])
        return self.answer(self.explorer.look_up(self.hooks, number, best_line))

    def answer(self, text: str) -> Answer:
        """Puts the user's own positions and names in the place of the engine's numbers."""
        answer = Answer.of(json.loads(text))
        number = int(answer.position)
        answer.position = self.explorer.position(self.hooks, number)
        answer.to_move = self.rules.player(answer.position)
        answer._draw = partial(draw, self.rules, answer.position)
        named = self.named_moves(number)
        for move in answer.moves:
            move.move, move.position = (named.get(move.move) or _outdated()).pop(0)
        if answer.best_line is not None:
            line = []
            for link in answer.best_line:
                line.append((self.named_moves(number).get(link) or _outdated())[0][0])
                number = int(link.partition(":")[0])
            answer.best_line = line
        return answer

    def named_moves(self, number: int) -> dict[str, list[tuple[Any, Any]]]:
        """The moves by their effect, since the rules need not give them in the same order each time."""
        named: dict[str, list[tuple[Any, Any]]] = {}
        for link, name, position in self.explorer.moves(self.hooks, number):
            named.setdefault(link, []).append((name, position))
        return named

    def solve_listed(self, position: Any) -> bool:
        """Solves what follows from a position, so that it can be listed. Returns whether there was work to do."""
        root = self.resolved(position)
        if not self.explorer.can_list(self.hooks, root):
            self.clear()
        is_new = self.explorer.listed() == 0
        [number] = self.solve([root])
        self.explorer.moves(self.hooks, number)
        return is_new

    def solution(self, position: Any, force: bool) -> Solution:
        started = time.monotonic()
        if force:
            self.clear()
        built = self.solve_listed(position)
        fields = {"game": self.hooks.name, "built": built, "positions": self.explorer.listed()}
        solution = Solution.of(fields | {"seconds": time.monotonic() - started})
        solution.start = self.lookup(position, False)
        return solution

    def statistics(self, position: Any) -> Statistics:
        self.solve_listed(position)
        fields = {"game": self.hooks.name, "positions": self.explorer.listed()}
        return Statistics.of(fields | json.loads(self.explorer.statistics(self.hooks)))

    def find(self, position: Any, query: Query) -> list[Answer]:
        self.solve_listed(position)
        numbers = range(self.explorer.listed())
        if query.order == "fewest-pieces":
            pieces = [self.rules.pieces(self.explorer.position(self.hooks, number)) for number in numbers]
            query.pieces = [_options.whole("pieces", count, 0, 2**63 - 1) for count in pieces]
        if query.zugzwang and self.hooks.has_players:
            query.passed = self.solve([self.passed(number) for number in numbers])
        found, undecided = self.explorer.find(self.hooks, query, self.time_limit)
        if undecided:
            warnings.warn(f"{undecided:,} positions were left out, since all their moves keep the turn", stacklevel=5)
        return [self.answer(text) for text in found]

    def passed(self, number: int) -> Any:
        position = self.explorer.position(self.hooks, number)
        passed = self.rules.pass_turn(position)
        if self.rules.player(passed) == self.rules.player(position):
            raise InputError(f"{self.hooks.name}.pass_turn leaves the same player to move in {position!r}")
        return passed


_OUTDATED = "the solution is damaged"


def _outdated() -> NoReturn:
    raise DamagedError(_OUTDATED)


def draw(rules: Rules, position: Any) -> Drawing:
    picture = str(rules.draw(position))
    return Drawing(repr(position), picture) if picture.lstrip().startswith("<svg") else Drawing(picture)


class Explored:
    """Answers questions about some rules, one at a time, and starts again whenever they are edited."""

    def __init__(self, rules: Rules, limits: Mapping[str, Any], progress: _options.Progress) -> None:
        self.rules = rules
        self._limits = limits
        self._progress = progress
        self._process = os.getpid()
        self._lock = threading.RLock()
        self._is_busy = False
        self._work: _Work | None = None
        self._fingerprint: Fingerprint | None = None

    def solve(self, options: Mapping[str, Any]) -> Solution:
        chosen = _options.check(options, _LIMITS | {"from_", "distance", "force"})
        return self._ask(chosen, _Work.solution, chosen.get("from_", Start()), bool(chosen.get("force")))

    def lookup(self, position: Any, options: Mapping[str, Any]) -> Answer:
        chosen = _options.check(options, _LIMITS | {"best_line", "no_moves", "all_moves", "grundy"})
        answer = self._ask(chosen, _Work.lookup, position, bool(chosen.get("best_line")))
        if chosen.get("no_moves"):
            answer.moves = []
            answer.moves_complete = False
        return answer

    def stats(self, options: Mapping[str, Any]) -> Statistics:
        chosen = _options.check(options, _LIMITS | {"from_", "distance"})
        return self._ask(chosen, _Work.statistics, chosen.get("from_", Start()))

    def find(self, options: Mapping[str, Any]) -> list[Answer]:
        chosen = _options.check(options, _LIMITS | _FILTERS | {"from_", "order", "limit", "reachable"})
        flags = {name: bool(chosen.get(name)) for name in _FILTERS - {"outcome", "score", "distance"}}
        query = Query(**flags)  # type: ignore[arg-type]
        query.outcome = None if chosen.get("outcome") is None else str(chosen["outcome"]).lower()
        query.order = None if chosen.get("order") is None else str(chosen["order"]).lower()
        if chosen.get("score") is not None:
            query.score = _points("score", chosen["score"])
        if chosen.get("distance") is not None:
            query.distance = _options.ends("distance", chosen["distance"])
        limit = chosen.get("limit", query.limit)
        query.limit = _options.whole("limit", _options.NO_LIMIT if limit is None else limit, 1, 2**63 - 1)
        return self._ask(chosen, _Work.find, chosen.get("from_", Start()), query)

    def _ask(self, options: Mapping[str, Any], question: Callable[..., _Result], *arguments: Any) -> _Result:
        self._leave_parent()
        with self._lock:
            if self._is_busy:
                raise InputError("the rules may not ask questions of their own Game")
            self._is_busy = True
            try:
                return self._ask_work(self._current_work(options), question, arguments)
            finally:
                self._is_busy = False

    def _leave_parent(self) -> None:
        """In a fork, the thread that was asking a question is gone, and has left its lock and its work half done."""
        if self._process != os.getpid():
            self._process = os.getpid()
            self._lock = threading.RLock()
            if self._is_busy:
                self._work = None
                self._is_busy = False

    def _current_work(self, options: Mapping[str, Any]) -> _Work:
        limits = {**self._limits, **{name: it for name, it in options.items() if name in _LIMITS and it is not None}}
        texts = {name: _options.text(name, value) for name, value in limits.items()}
        memory = texts.get("memory")
        is_same = self._fingerprint is not None and self._fingerprint.matches(Fingerprint(self.rules))
        if self._work is None or not is_same or self._work.explorer.is_shared():
            self._work = None
            self._work = _Work(self.rules, memory)
        if self._work.memory != memory:
            self._work.explorer.set_memory(memory)
            self._work.memory = memory
        self._work.time_limit = texts.get("time_limit")
        self._work.display = Display(self._progress)
        return self._work

    def _ask_work(self, work: _Work, question: Callable[..., _Result], arguments: tuple[Any, ...]) -> _Result:
        self._fingerprint = None
        try:
            # An edit that the fingerprint cannot see, as of a file, shows when the moves no longer fit the solution.
            for _ in range(2):
                try:
                    return question(work, *arguments)
                except DamagedError as error:
                    if not str(error).startswith(_OUTDATED):
                        raise
                    work.clear()
            raise InputError(f"{work.hooks.name} gives different moves or results for the same position")
        except (ExhaustedError, MemoryError) as error:
            if not isinstance(error, TimeLimitError):
                work.clear()
            raise
        finally:
            work.display.close()
            # The rules may keep counts or caches of their own, so it is taken after they have run.
            self._fingerprint = Fingerprint(self.rules)
