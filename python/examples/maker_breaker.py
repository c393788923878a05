"""The biased triangle game: on a complete graph, Maker claims one edge and then Breaker claims several.

Maker wins by claiming a triangle. Breaker's turn is several moves in a row, which `player` tells.
"""

import itertools

import plain

import foregone

Position = tuple[int, int]


class Triangles(foregone.Rules):
    """A position is Maker's edges and Breaker's, with a bit for each edge."""

    def __init__(self, vertices: int, bias: int) -> None:
        self.bias = bias
        self.bits = {edge: 1 << bit for bit, edge in enumerate(itertools.combinations(range(vertices), 2))}
        corners = itertools.combinations(range(vertices), 3)
        self.triangles = [sum(self.bits[edge] for edge in itertools.combinations(three, 2)) for three in corners]

    def start(self) -> Position:
        return 0, 0

    def player(self, position: Position) -> str:
        return "breaker" if (position[0] | position[1]).bit_count() % (1 + self.bias) else "maker"

    def is_made(self, position: Position) -> bool:
        return any(position[0] & triangle == triangle for triangle in self.triangles)

    def moves(self, position: Position) -> dict[tuple[int, ...], Position]:
        maker, breaker = position
        free = (
            {} if self.is_made(position) else {it: bit for it, bit in self.bits.items() if not (maker | breaker) & bit}
        )
        if self.player(position) == "maker":
            return {edge: (maker | bit, breaker) for edge, bit in free.items()}
        return {edge: (maker, breaker | bit) for edge, bit in free.items()}

    def outcome(self, position: Position) -> str:
        return "win" if self.is_made(position) == (self.player(position) == "maker") else "loss"


for vertices, bias in [(4, 1), (5, 1), (5, 2)]:
    rules = Triangles(vertices, bias)
    answer = foregone.Game(rules).lookup(best_line=True)
    assert answer.outcome == plain.solver(rules)(rules.start())
    print(f"K{vertices}, 1 : {bias}: {'Maker' if answer.outcome == 'win' else 'Breaker'} wins, by", answer.best_line)
