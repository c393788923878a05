"""Penney's game: each player names three tosses of a coin, and wins if theirs come up first.

If they choose in turn, the second player has odds of at least 2 to 1. If they choose at once, it is a matrix game.
"""

import itertools
from fractions import Fraction

import foregone


def overlap(first: str, second: str) -> int:
    """Conway's leading number: it has a bit for each end of one that is a beginning of the other."""
    return sum(1 << length for length in range(1, len(first) + 1) if first.endswith(second[:length]))


def chance(own: str, other: str) -> Fraction:
    if own == other:
        return Fraction(1, 2)
    odds_for = overlap(other, other) - overlap(other, own)
    odds_against = overlap(own, own) - overlap(own, other)
    return Fraction(odds_for, odds_for + odds_against)


patterns = ["".join(tosses) for tosses in itertools.product("HT", repeat=3)]
assert min(max(chance(reply, first) for reply in patterns) for first in patterns) == Fraction(2, 3)

payoffs = [[2 * chance(own, other) - 1 for other in patterns] for own in patterns]
solution = foregone.equilibria(payoffs, rows=patterns, columns=patterns)
assert solution.value == 0 and solution.complete
for mix in sorted({tuple(equilibrium.row) for equilibrium in solution.equilibria}):
    for other in patterns:
        assert sum(share * chance(own, other) for own, share in zip(patterns, mix, strict=True)) >= Fraction(1, 2)
    print("an optimal mix:", ", ".join(f"{own} {share}" for own, share in zip(patterns, mix, strict=True) if share))
