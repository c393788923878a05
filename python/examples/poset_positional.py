"""A poset positional game: Maker and Breaker claim elements, each only after all that lie below it.

Maker wins by claiming a whole winning set. Here the poset is the columns of a grid, as in Connect Four, and the sets
are its lines of three.
"""

import plain

import foregone

Cells = frozenset[tuple[int, int]]
Position = tuple[Cells, Cells]


class PosetGame(foregone.Rules):
    """A position is Maker's elements and Breaker's."""

    def __init__(self, below: dict[tuple[int, int], Cells], sets: list[Cells]) -> None:
        self.below = below
        self.sets = sets

    def start(self) -> Position:
        return frozenset(), frozenset()

    def player(self, position: Position) -> str:
        return "maker" if len(position[0]) == len(position[1]) else "breaker"

    def is_made(self, position: Position) -> bool:
        return any(wanted <= position[0] for wanted in self.sets)

    def moves(self, position: Position) -> dict[tuple[int, int], Position]:
        if self.is_made(position):
            return {}
        maker, breaker = position
        free = [it for it, lower in self.below.items() if it not in maker | breaker and lower <= maker | breaker]
        if self.player(position) == "maker":
            return {element: (maker | {element}, breaker) for element in free}
        return {element: (maker, breaker | {element}) for element in free}

    def outcome(self, position: Position) -> str:
        return "win" if self.is_made(position) == (self.player(position) == "maker") else "loss"


def grid(rows: int, columns: int) -> PosetGame:
    cells = [(row, column) for row in range(rows) for column in range(columns)]
    below = {(row, column): frozenset((lower, column) for lower in range(row)) for row, column in cells}
    steps = [(0, 1), (1, 0), (1, 1), (1, -1)]
    lines = [frozenset((r + i * up, c + i * right) for i in range(3)) for r, c in cells for up, right in steps]
    return PosetGame(below, [line for line in lines if line <= set(cells)])


for rows, columns in [(1, 7), (2, 4), (2, 5), (3, 3), (3, 4)]:
    rules = grid(rows, columns)
    answer = foregone.Game(rules).lookup()
    assert answer.outcome == plain.solver(rules)(rules.start())
    print(f"{rows} x {columns}: {'Maker' if answer.outcome == 'win' else 'Breaker'} wins in {answer.distance} plies")
