"""Exact results for games: lookups, labels as NumPy arrays, and new games written in Python.

>>> import foregone
>>> foregone.Game("nim").lookup("3,4,5").outcome
'win'
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import _native
from ._commands import find, survey, value
from ._errors import (
    DamagedError,
    Error,
    ExhaustedError,
    InputError,
    NotCoveredError,
    RefusedError,
    TimeLimitError,
)
from ._game import Game
from ._matrix import equilibria
from ._results import (
    Answer,
    Drawing,
    Equilibria,
    Equilibrium,
    Evaluation,
    MoveAnswer,
    Record,
    Solution,
    Statistics,
)
from ._rules import Move, Rules

if TYPE_CHECKING:
    from ._arrays import Batch
    from ._grading import Grade, Mistake, Rate, grade

__version__: str = _native.VERSION

ILLEGAL: int = _native.ILLEGAL
"""The label that `Game.move_values` gives an illegal action. It is less than any other."""

__all__ = [
    "ILLEGAL",
    "Answer",
    "Batch",
    "DamagedError",
    "Drawing",
    "Equilibria",
    "Equilibrium",
    "Error",
    "Evaluation",
    "ExhaustedError",
    "Game",
    "Grade",
    "InputError",
    "Mistake",
    "Move",
    "MoveAnswer",
    "NotCoveredError",
    "Rate",
    "Record",
    "RefusedError",
    "Rules",
    "Solution",
    "Statistics",
    "TimeLimitError",
    "equilibria",
    "find",
    "grade",
    "survey",
    "value",
]

# These need NumPy, which takes longer to import than most commands take to run.
_IMPORTED_ON_USE = {"Batch": "._arrays"} | dict.fromkeys(["Grade", "Mistake", "Rate", "grade"], "._grading")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _IMPORTED_ON_USE:
            raise AttributeError(f"module 'foregone' has no attribute {name!r}")
        return getattr(import_module(_IMPORTED_ON_USE[name], __name__), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
