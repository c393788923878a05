"""Keyword arguments. Each is the command's option of the same name, with underscores for its hyphens."""

import math
import numbers
import os
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any, Literal, TypedDict

from ._errors import InputError

Path = str | os.PathLike[str]
Time = float | str | timedelta
"""Seconds, or text such as "10m"."""
Range = int | str | range | tuple[int | None, int | None]
"""One number, or a pair that includes both its ends."""
Progress = bool | Callable[[dict[str, Any]], object]
"""Whether to show progress and notes, or a function that takes each event of `--progress json`."""


class Limits(TypedDict, total=False):
    threads: int
    memory: int | str
    time_limit: Time


class Place(Limits, total=False):
    dir: Path | None
    progress: Progress


class Region(Limits, total=False):
    method: str
    from_: Any
    pieces: int


class Scope(Region, total=False):
    distance: bool
    plies: int


class Solve(Scope, total=False):
    force: bool
    ignore_plan: bool
    checkpoint_every: Time
    set: Mapping[str, object]


class Stats(Scope, total=False):
    by_ply: bool


class Verify(Scope, total=False):
    deep: bool


class Question(Limits, total=False):
    ply: int
    to_move: str
    no_moves: bool
    best_line: bool


class Lookup(Question, total=False):
    grundy: bool


class Prove(Question, total=False):
    all_moves: bool
    keep: bool
    depth: int
    checkpoint_every: Time
    set: Mapping[str, object]


class Filters(TypedDict, total=False):
    ply: Range
    fold: str
    outcome: Literal["win", "loss", "tie", "draw"]
    reachable: bool
    unfinished: bool
    decisive: bool
    canonical: bool


class Sample(Scope, Filters, total=False):
    per_ply: bool


class Find(Region, Filters, total=False):
    zugzwang: bool
    only_move: bool
    by_score: bool
    score: int
    distance: Range
    order: Literal["fewest-pieces", "longest"]
    limit: int | None


class FindAnywhere(Find, total=False):
    dir: Path | None
    progress: Progress


class Survey(Place, total=False):
    each_limit: Time


class Value(Place, total=False):
    no_moves: bool


class Matrix(Place, total=False):
    ignore_plan: bool
    checkpoint_every: Time
    comma: Literal["pair", "decimal", "thousands"]
    header: bool
    index: bool
    margins: bool
    long: bool


NO_LIMIT = 2**32 - 1
_TIMES = {"time_limit", "each_limit", "checkpoint_every"}
_YES_OR_NO = {"header", "index", "margins", "long"}
_FLAGS = {
    name
    for kind in (Solve, Stats, Verify, Lookup, Prove, Sample, Find, Matrix)
    for name, annotation in kind.__annotations__.items()
    if annotation is bool
} - _YES_OR_NO


def check(options: Mapping[str, Any], known: Any) -> dict[str, Any]:
    """A copy of the options, which must all be among the known ones: a class above, or their names."""
    names = getattr(known, "__annotations__", known)
    for name in options:
        if name not in names:
            raise InputError(f"there is no option {name!r} here; the options are: {', '.join(sorted(names))}")
    return dict(options)


def words(options: Mapping[str, Any]) -> list[str]:
    """The options as the command takes them. None stands for the default."""
    found = []
    for name, value in options.items():
        option = "--" + name.rstrip("_").replace("_", "-")
        # `distance` is a flag where it chooses a table, and a range where it filters one.
        is_flag = name in _FLAGS and (name != "distance" or isinstance(value, bool))
        if name == "limit" and value is None:
            found.append(f"{option}={NO_LIMIT}")
        elif value is None:
            continue
        elif is_flag and value not in (True, False):
            raise InputError(f"{name} must be True or False, not {value!r}")
        elif is_flag:
            found += [option] if value else ["--no-keep"] if name == "keep" else []
        elif name == "set" and isinstance(value, Mapping):
            found += [f"{option}={setting}={chosen}" for setting, chosen in value.items()]
        else:
            found.append(f"{option}={text(name, value)}")
    return found


def text(name: str, value: Any) -> str:
    """An option's value, as the command takes it."""
    if name in _YES_OR_NO and isinstance(value, bool):
        return "yes" if value else "no"
    if name in _TIMES and not isinstance(value, str):
        seconds = value.total_seconds() if isinstance(value, timedelta) else value
        if not isinstance(seconds, numbers.Real) or not 0 <= float(seconds) < math.inf:
            raise InputError(f"{name} must be a number of seconds, or text such as '10m', not {value!r}")
        return f"{round(float(seconds) * 1e6)}us"
    if name in ("ply", "distance") and isinstance(value, range | tuple | list):
        return "{}..{}".format(*ends(name, value))
    if name == "from_" and not isinstance(value, str):
        raise InputError(f"from_ must be a position as text, not {value!r}")
    return str(value)


def ends(name: str, value: Any) -> tuple[int, int]:
    """The least and the greatest number of a range."""
    pair = value
    if isinstance(value, range) and value.step == 1:
        pair = (value.start, value.stop - 1)
    elif isinstance(value, numbers.Integral):
        pair = (value, value)
    elif isinstance(value, str):
        parts = [part.strip() for part in value.split("..")]
        pair = [int(part) if part.isdecimal() else part or None for part in parts] * (2 if len(parts) == 1 else 1)
    if isinstance(pair, tuple | list) and len(pair) == 2:
        least = 0 if pair[0] is None else pair[0]
        most = NO_LIMIT if pair[1] is None else pair[1]
        if all(isinstance(end, numbers.Integral) for end in (least, most)) and 0 <= least <= most <= NO_LIMIT:
            return int(least), int(most)
    raise InputError(f"{name} must be a number or a rising pair, as in (4, 12), not {value!r}")


def whole(name: str, value: Any, least: int, most: int) -> int:
    """A whole number within these limits."""
    if not isinstance(value, numbers.Integral) or not least <= int(value) <= most:
        raise InputError(f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}")
    return int(value)
