"""Lights Out for two: press a light that is on, which switches it and its neighbours. The last to move wins.

In one version a move must leave fewer lights on, so play ends. In the other it need not, and play may go on for ever.
"""

import plain

import foregone


class LightsOut(foregone.Rules):
    """A position has a bit for each light of a grid."""

    def __init__(self, rows: int, columns: int, must_darken: bool = True) -> None:
        cells = [(row, column) for row in range(rows) for column in range(columns)]
        self.switched = [
            sum(1 << light for light, (r, c) in enumerate(cells) if abs(r - row) + abs(c - column) <= 1)
            for row, column in cells
        ]
        self.must_darken = must_darken

    def start(self) -> int:
        return (1 << len(self.switched)) - 1

    def moves(self, lit: int) -> dict[int, int]:
        pressed = {light: lit ^ switched for light, switched in enumerate(self.switched) if lit >> light & 1}
        return {
            light: after
            for light, after in pressed.items()
            if after.bit_count() < lit.bit_count() or not self.must_darken
        }


grundy_values = []
for columns in range(1, 9):
    rules = LightsOut(2, columns)
    answer = foregone.Game(rules).lookup()
    assert answer.outcome == plain.solver(rules)(rules.start())
    grundy_values.append(answer.grundy)
print("Grundy values of 2 x 1 to 2 x 8, all lit:", *grundy_values)

statistics = foregone.Game(LightsOut(3, 3, must_darken=False)).stats()
draws = sum(count.positions for count in statistics.counts if count.outcome == "draw")
print(f"on 3 x 3 with any press allowed, {draws} of {statistics.positions} positions are draws")
