"""Slow Nim: take one token from each of at most k heaps, and from at least one. The last to move wins.

With k + 1 heaps, the mover loses exactly when the heaps are all even or all odd: no move keeps that so, and from any
other position some move makes it so.
"""

import itertools
from dataclasses import dataclass

import foregone

Heaps = tuple[int, ...]


@dataclass
class SlowNim(foregone.Rules):
    k: int

    def moves(self, heaps: Heaps) -> dict[tuple[int, ...], Heaps]:
        stocked = [index for index, heap in enumerate(heaps) if heap]
        choices = [chosen for size in range(1, self.k + 1) for chosen in itertools.combinations(stocked, size)]
        return {chosen: tuple(heap - (index in chosen) for index, heap in enumerate(heaps)) for chosen in choices}


for k in (2, 3):
    game = foregone.Game(SlowNim(k))
    losses = {answer.position for answer in game.find(from_=(6,) * (k + 1), outcome="loss", limit=None)}
    every = itertools.product(range(7), repeat=k + 1)
    assert losses == {heaps for heaps in every if len({heap % 2 for heap in heaps}) == 1}
    print(f"k = {k}: {len(losses)} losses, all of one parity")

print(foregone.Game(SlowNim(2)).lookup((3, 4, 5, 6)))
