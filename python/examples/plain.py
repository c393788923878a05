"""Memoised minimax, which shares no code with Foregone's solver. The examples are checked against it."""

import functools
from collections.abc import Callable, Hashable, Mapping

import foregone


def solver(rules: foregone.Rules) -> Callable[[Hashable], str]:
    """A function from a position to its outcome. The game must have no cycles, and no `Move`."""
    is_impartial = type(rules).player is foregone.Rules.player

    @functools.cache
    def margin(position: Hashable) -> int:
        moves = rules.moves(position)
        worths = []
        for after in moves.values() if isinstance(moves, Mapping) else moves:
            keeps_turn = not is_impartial and rules.player(after) == rules.player(position)
            worths.append(margin(after) if keeps_turn else -margin(after))
        return max(worths) if worths else rules.score(position)

    return lambda position: {1: "win", 0: "tie", -1: "loss"}[margin(position)]
