"""Welter's game: slide a coin to any lower square that is free, over others if need be. The last to move wins.

Its Grundy values are those of Welter's function.
"""

import functools
import itertools
import operator

import foregone

Coins = frozenset[int]


class Welter(foregone.Rules):
    def start(self) -> Coins:
        return frozenset({10, 11, 12, 13})

    def moves(self, coins: Coins) -> dict[str, Coins]:
        return {f"{coin}-{to}": coins - {coin} | {to} for coin in coins for to in range(coin) if to not in coins}


def welter_function(coins: Coins) -> int:
    gaps = [abs(one - other) for one, other in itertools.combinations(coins, 2)]
    return functools.reduce(operator.xor, [*coins, *(gap ^ (gap - 1) for gap in gaps)])


game = foregone.Game(Welter())
answers = game.find(limit=None)
assert len(answers) == 1001
assert all(answer.grundy == welter_function(answer.position) for answer in answers)
print(f"all {len(answers)} positions of four coins on 14 squares have Welter's value")
print("from 2, 3, 5, 7 and 11, the winning moves are", game.lookup(frozenset({2, 3, 5, 7, 11})).winning_moves)
