"""What a user writes to define a game."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ._errors import InputError


@dataclass(frozen=True, slots=True)
class Move:
    """A move that scores or keeps the turn. `Rules.moves` gives it in place of the position that it leaves."""

    position: Hashable
    points: int = 0
    """What it adds to its maker's score. The rules must then define `score`."""
    again: bool = False
    """Whether the same player moves next. Rules that define `player` tell that by the position."""


class Rules(ABC):
    """A game for two players, with perfect information. Subclass it, and give an instance to `Game`.

    A position is any hashable value. Tuples of numbers are the quickest and the smallest. Each method must depend only
    on its position and on the rules' own parameters. Play may go round in cycles, and is then a draw.

    >>> import foregone
    >>> class Subtract(foregone.Rules):
    ...     def start(self):
    ...         return 20
    ...     def moves(self, heap):
    ...         return {take: heap - take for take in (1, 2, 3) if take <= heap}
    >>> foregone.Game(Subtract()).lookup(21).winning_moves
    [1]
    """

    def start(self) -> Any:
        """The first position."""
        raise InputError(f"{type(self).__name__} has no start, so give a position or define start")

    @abstractmethod
    def moves(self, position: Any, /) -> Mapping[Any, Any] | Iterable[Any]:
        """A dict from each move's name to the position that it leaves, or just those positions.

        The game is over when there is no move.
        """

    def outcome(self, position: Any, /) -> str:
        """How a finished game has come out for the player to move: "win", "loss" or "tie"."""
        return "loss"

    def score(self, position: Any, /) -> int:
        """In place of `outcome`: the points of the player to move in a finished game, less those of the other."""
        return {"win": 1, "tie": 0, "loss": -1}[self.outcome(position)]

    def player(self, position: Any, /) -> Hashable:
        """Who is to move, by one of two names. Without it the game is impartial, and has Grundy values."""
        return "player"

    def pass_turn(self, position: Any, /) -> Any:
        """The position with the other player to move. With `player`, `find(zugzwang=True)` needs it."""
        raise InputError(f"to find zugzwangs, {type(self).__name__} must define pass_turn")

    def pieces(self, position: Any, /) -> int:
        """The size of a position, for `find(order="fewest-pieces")`."""
        raise InputError(f"for that order, {type(self).__name__} must define pieces")

    def draw(self, position: Any, /) -> str:
        """A picture of a position, as text or as an SVG document."""
        return repr(position)
