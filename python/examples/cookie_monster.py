"""The Cookie Monster game: choose any jars, and take the same number of cookies from each. The last to move wins.

With two jars it is Wythoff's game, whose losing positions are given by the golden ratio.
"""

import itertools
import math
from collections.abc import Iterator

import plain

import foregone

Jars = tuple[int, ...]


class CookieMonster(foregone.Rules):
    def moves(self, jars: Jars) -> Iterator[Jars]:
        for chosen in itertools.product((0, 1), repeat=len(jars)):
            for taken in range(1, min(itertools.compress(jars, chosen), default=0) + 1):
                yield tuple(sorted(jar - taken * is_chosen for jar, is_chosen in zip(jars, chosen, strict=True)))


game = foregone.Game(CookieMonster())

losses = sorted(answer.position for answer in game.find(from_=(40, 40), outcome="loss", limit=None))
golden = (1 + math.sqrt(5)) / 2
assert losses == [(int(n * golden), int(n * golden) + n) for n in range(16)]
print("two jars lose at", *losses[:6], "...")

losses = sorted(answer.position for answer in game.find(from_=(12, 12, 12), outcome="loss", limit=None))
outcome = plain.solver(CookieMonster())
assert losses == [jars for jars in itertools.combinations_with_replacement(range(13), 3) if outcome(jars) == "loss"]
print("three jars, none empty, lose at", *[jars for jars in losses if jars[0]][:6], "...")
