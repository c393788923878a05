"""Matrix games. The payoffs reach the command in Gambit's format, which leaves nothing in doubt."""

import numbers
import os
import tempfile
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any, Unpack

from . import _options
from ._commands import Commands
from ._errors import InputError
from ._results import Equilibria


def equilibria(
    game: Any,
    column_payoffs: Any = None,
    *,
    rows: Sequence[object] | None = None,
    columns: Sequence[object] | None = None,
    **options: Unpack[_options.Matrix],
) -> Equilibria:
    """Every extreme Nash equilibrium of a two-player matrix game, exactly.

    `game` is the row player's payoffs, as an array or as nested lists. Without `column_payoffs` the game is zero-sum.
    A float counts as the decimal that it prints as, so give 1/3 as a Fraction. `rows` and `columns` name the
    strategies. `game` may also be a file that the command reads, or a name such as "stag-hunt".
    """
    chosen = _options.check(options, _options.Matrix)
    commands = Commands(chosen)
    if isinstance(game, str | os.PathLike):
        if any(given is not None for given in (column_payoffs, rows, columns)):
            raise InputError("a file or a named game has its own payoffs and strategies")
        name = os.fspath(game)
        return commands.all(Equilibria, "equilibria", chosen, ["./-" if name == "-" else name])[0]
    first = _matrix(game)
    second = [[-payoff for payoff in row] for row in first] if column_payoffs is None else _matrix(column_payoffs)
    if (len(first), len(first[0])) != (len(second), len(second[0])):
        raise InputError(f"the matrices are {len(first)} x {len(first[0])} and {len(second)} x {len(second[0])}")
    names = [_labels("rows", rows, len(first)), _labels("columns", columns, len(first[0]))]
    lines = ['NFG 1 R "" { "Row" "Column" }', f"{{ {{ {names[0]} }} {{ {names[1]} }} }}"]
    for column in range(len(first[0])):
        lines += [f"{own[column]} {other[column]}" for own, other in zip(first, second, strict=True)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "payoffs.nfg")
        path.write_text("\n".join(lines), encoding="utf-8")
        return commands.all(Equilibria, "equilibria", chosen, [str(path)])[0]


def _matrix(payoffs: Any) -> list[list[Fraction]]:
    # To iterate over a data frame would give its columns' names, and over a numpy.matrix more matrices.
    if hasattr(payoffs, "__array__"):
        payoffs = payoffs.__array__()
    try:
        rows = [list(row) for row in payoffs]
    except TypeError as cause:
        raise InputError("the payoffs must be a matrix: a list of rows, each a list of numbers") from cause
    if not rows or not rows[0]:
        raise InputError("the matrix is empty")
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise InputError(f"row {number} has {len(row)} payoffs, and row 0 has {len(rows[0])}")
    return [[_payoff(cell, number, place) for place, cell in enumerate(row)] for number, row in enumerate(rows)]


def _payoff(cell: object, row: int, column: int) -> Fraction:
    try:
        if isinstance(cell, numbers.Rational):
            return Fraction(int(cell.numerator), int(cell.denominator))
        if isinstance(cell, numbers.Real | Decimal | str):
            return Fraction(str(cell))
    except (ValueError, ZeroDivisionError):
        pass
    raise InputError(f"row {row}, column {column}: {cell!r} is not a finite number")


def _labels(what: str, names: Sequence[object] | None, count: int) -> str:
    texts = [str(name) for name in (range(1, count + 1) if names is None else names)]
    if len(texts) != count:
        raise InputError(f"{what} has {len(texts)} names, and the matrix has {count} {what}")
    return " ".join('"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"' for text in texts)
