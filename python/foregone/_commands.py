"""Runs the program's commands in this process, and reads their JSON."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, Unpack

from . import _errors, _native, _options
from ._errors import InputError
from ._progress import Display
from ._results import Answer, Drawing, Evaluation, Record

_Result = TypeVar("_Result", bound=Record)


def absolute(path: _options.Path | None) -> Path | None:
    """A path that means the same after a change of directory, and in another process."""
    return None if path is None else Path(os.path.abspath(os.path.expanduser(path)))


def as_text(what: str, value: object) -> str:
    """Text that Rust can take."""
    if not isinstance(value, str):
        raise InputError(f"{what} must be text, not {type(value).__name__}")
    try:
        value.encode()
    except UnicodeEncodeError as cause:
        raise InputError(f"{what} is not valid Unicode") from cause
    return value


def argument(text: str) -> str:
    """A position or a term. The space keeps a lone dash from meaning standard input."""
    return " " + text


class Commands:
    """A folder of tables, with the options that every command on it gets."""

    def __init__(self, place: Mapping[str, Any], table: Path | None = None) -> None:
        self.table = table
        self.progress: _options.Progress = place.get("progress", True)
        self.limits = {name: place[name] for name in _options.Limits.__annotations__ if place.get(name) is not None}
        self.session = _native.Session(absolute(place.get("dir")), table)

    def words(self, options: Mapping[str, Any], arguments: Sequence[str]) -> list[str]:
        """What follows a command's name."""
        own = {name: value for name, value in options.items() if name not in ("dir", "progress")}
        return ["--json", *_options.words(self.limits | own), "--", *arguments]

    def shown(self, call: Callable[[Callable[[str], None]], Any]) -> Any:
        """Makes a call that reports its progress."""
        display = Display(self.progress)
        try:
            return call(display.show_json)
        finally:
            display.close()

    def run(self, command: str, options: Mapping[str, Any], arguments: Sequence[str]) -> list[dict[str, Any]]:
        """The objects that a command prints. Any of them may be a failure."""
        code, output = self.shown(partial(self.session.run, [command, *self.words(options, arguments)]))
        objects = [json.loads(line) for line in output.splitlines()]
        if code != 0 and not any("error" in fields for fields in objects):
            raise _errors.of(code, f"{command} did not finish")
        return objects

    def all(
        self, kind: type[_Result], command: str, options: Mapping[str, Any], arguments: Sequence[str]
    ) -> list[_Result]:
        """The results of a command. The first failure is raised."""
        results = []
        for fields in self.run(command, options, arguments):
            result = kind.of(fields)
            if "error" in fields:
                error = _errors.of(fields["code"], fields["error"])
                error.partial = result
                raise error
            results.append(result)
        return results

    def drawable(self, answer: Answer) -> Answer:
        """Lets a notebook draw an answer's position."""
        answer._draw = partial(self.draw, answer.game, answer.position, True)
        return answer

    def draw(self, game: str, position: str, results: bool) -> Drawing:
        return Drawing(*self.session.draw(game, position, results))


def _names(games: Sequence[str]) -> list[str]:
    return [as_text("a game's name", game) for game in games]


def survey(*games: str, **options: Unpack[_options.Survey]) -> list[Answer]:
    """The result of the start for every size in a range, such as "pawns:3..6x2..8", each by the cheapest method.

    Each answer also has `size`. If a size fails or runs out of time, its outcome is "unknown" and `error` says why.
    """
    chosen = _options.check(options, _options.Survey)
    commands = Commands(chosen)
    answers = []
    for fields in commands.run("survey", chosen, _names(games)):
        fields.setdefault("outcome", "unknown")
        fields.setdefault("position", None)
        fields.setdefault("to_move", None)
        answer = Answer.of(fields)
        answers.append(answer if answer.position is None else commands.drawable(answer))
    return answers


def find(*games: str, **options: Unpack[_options.FindAnywhere]) -> list[Answer]:
    """`Game.find` over several games or a range of sizes. It stops at the first that has any such position."""
    chosen = _options.check(options, _options.FindAnywhere)
    commands = Commands(chosen)
    return [commands.drawable(answer) for answer in commands.all(Answer, "find", chosen, _names(games))]


def value(*terms: object, **options: Unpack[_options.Value]) -> Evaluation:
    """The canonical form of a sum, with its outcome class, mean and temperature.

    A term is a game with an optional position, such as "domineering:2x3" or "nim 3,4"; a value in CGSuite's notation,
    such as "{2|-1/2}"; or an int or a Fraction.
    """
    chosen = _options.check(options, _options.Value)
    arguments = [argument(as_text("a term", str(term))) for term in terms]
    return Commands(chosen).all(Evaluation, "value", chosen, arguments)[0]
