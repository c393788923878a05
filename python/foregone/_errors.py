"""The package's exceptions. Each stands for an exit code of the command."""

import re
from typing import Any


class Error(Exception):
    """Anything that Foregone could not do."""

    code: int = 1
    """The exit code that the command would give."""
    row: int | None = None
    """The row of a batch that it is about, if any."""
    partial: Any = None
    """The result as far as it is known, if a search or a solve was cut short."""


class InputError(Error, ValueError):
    """A bad game, option, position, array or rule."""

    code = 2


class NotCoveredError(Error, LookupError):
    """No table covers the question, and none is quick to build."""

    code = 3


class DamagedError(Error):
    """A table has failed a checksum, or holds something impossible."""

    code = 4


class ExhaustedError(Error):
    """The work ran out of memory, disk, depth or time."""

    code = 5


class TimeLimitError(ExhaustedError):
    """The time limit ran out. The same call goes on from the work that was kept."""


class RefusedError(Error):
    """The work is past a stated limit, or hopeless on this machine."""

    code = 6


_BY_CODE = {kind.code: kind for kind in (InputError, NotCoveredError, DamagedError, ExhaustedError, RefusedError)}
# Advice that names options, as opposed to a whole command that can be typed into a shell.
_ADVICE = re.compile(r"(?:(?<=; )(?:raise |leave out |give )?|(?<=choose with )|(?<=part of it with ))--[^;]*")
_OPTION = re.compile(r"--(?P<name>[a-z][a-z-]*)(?: (?!or |tries |--)(?P<value>'[^']*'|[^ ,]+))?(?P<more> (?=--))?")


def of(code: int, message: str, row: int | None = None) -> Error:
    """The exception for a failure, as the command words it."""
    kind = _BY_CODE.get(code, Error)
    if kind is ExhaustedError and "stopped at the time limit" in message:
        kind = TimeLimitError
    error = kind(_ADVICE.sub(_with_keywords, message))
    error.row = row
    if kind is NotCoveredError:
        error.add_note("In Python, Game.solve builds a table, and Game.prove searches.")
    return error


def _with_keywords(advice: re.Match[str]) -> str:
    """Writes `--method sweep --distance` as `method='sweep', distance=True`."""
    is_name_enough = not advice[0].startswith("--")

    def keyword(option: re.Match[str]) -> str:
        name = "from_" if option["name"] == "from" else option["name"].replace("-", "_")
        value = option["value"]
        if value is None:
            setting = "" if is_name_enough else "=True"
        else:
            setting = f"={value}" if value.isdecimal() or value.startswith("'") else f"={value!r}"
        return name + setting + (", " if option["more"] else "")

    return _OPTION.sub(keyword, advice[0])
