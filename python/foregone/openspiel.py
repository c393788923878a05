"""A perfect player for OpenSpiel, which must be installed: `pip install open_spiel`."""

import random
from typing import Any, Unpack

import numpy as np
import pyspiel

from . import _options
from ._arrays import Int8
from ._errors import InputError, NotCoveredError
from ._game import Game

__all__ = ["PerfectBot", "game_name", "to_arrays"]


def game_name(game: Any) -> str:
    """Foregone's name for an OpenSpiel game: `hex` without the swap rule, `connect_four`, `mnk` or `tic_tac_toe`."""
    kind = game.get_type().short_name
    given = game.get_parameters()
    if kind == "hex" and not given.get("swap"):
        return f"hex:{given['num_rows']}x{given['num_cols']}"
    if kind == "connect_four" and given["x_in_row"] == 4:
        return f"connect4:{given['rows']}x{given['columns']}"
    if kind == "mnk":
        return f"mnk:{given['n']}x{given['m']}:{given['k']}"
    if kind == "tic_tac_toe":
        return "mnk:3x3:3"
    raise InputError(f"Foregone does not have {game}; it has hex without swap, connect_four, mnk and tic_tac_toe")


def to_arrays(game: Game, state: Any) -> tuple[Int8, Int8]:
    """An OpenSpiel state as a batch of one position.

    It replays the state's history, since the observation tensors differ from game to game.
    """
    if game_name(state.get_game()) != game.name:
        raise InputError(f"the state is of {state.get_game()}, not of {game.name}")
    boards, to_move = game.to_arrays(["start"])
    replayed = state.get_game().new_initial_state()
    for action in state.history():
        boards, to_move = game.play(boards, to_move, action)
        replayed.apply_action(action)
    if str(replayed) != str(state):
        raise InputError("the state was set up directly, and its history does not lead to it")
    return boards, to_move


class PerfectBot(pyspiel.Bot):  # type: ignore[misc]
    """Plays an OpenSpiel game perfectly, for either player. `seed` chooses among equally good moves.

    It reads the game's table if there is one or that is quick to build, and otherwise searches. The keywords are
    those of `foregone.Game`.
    """

    def __init__(self, game: Any, *, seed: int | None = 0, **options: Unpack[_options.Place]) -> None:
        super().__init__()
        self.game = Game(game_name(game), **options)
        """The same game in Foregone."""
        self._random = random.Random(seed)

    def best_actions(self, state: Any) -> list[int]:
        """The actions that are as good as any. A search may give only one."""
        boards, to_move = to_arrays(self.game, state)
        if not np.any(self.game.legal(boards, to_move)):
            raise InputError("the game is over")
        [position] = self.game.to_text(boards, to_move)
        try:
            moves = self.game.lookup(position).best_moves
        except NotCoveredError:
            moves = []
        actions = self.game.actions(position)
        return sorted(actions[move] for move in moves or self.game.prove(position).best_moves)

    def step(self, state: Any) -> int:
        """A best action."""
        return self._random.choice(self.best_actions(state))

    def provides_policy(self) -> bool:
        return True

    def get_policy(self, state: Any) -> list[tuple[int, float]]:
        """The best actions, each as likely as the others."""
        actions = self.best_actions(state)
        return [(action, 1 / len(actions)) for action in actions]

    def step_with_policy(self, state: Any) -> tuple[list[tuple[int, float]], int]:
        policy = self.get_policy(state)
        return policy, self._random.choice(policy)[0]

    def restart_at(self, state: Any) -> None:
        """It keeps nothing from one move to the next, so it can start anywhere."""
