"""Grades a policy against exact labels."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _options
from ._arrays import Batch, Int8, bad_row, numbers, whole_numbers
from ._errors import InputError
from ._game import Game
from ._native import ILLEGAL

Policy = Callable[[Int8, Int8], ArrayLike]

# The normal distribution has 95% of its weight within so many standard deviations.
_Z = 1.959964
_OUTCOMES = {1: "win", 0: "tie", -1: "loss", ILLEGAL: "illegal"}


@dataclass(frozen=True)
class Rate:
    """How often a policy has kept the result, among some positions."""

    kept: int
    positions: int
    chance: float
    """The rate to expect of legal moves at random."""

    @property
    def rate(self) -> float:
        """The share that was kept. It is NaN if there are no positions."""
        return self.kept / self.positions if self.positions else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% confidence interval for the rate."""
        if not self.positions:
            return 0.0, 1.0
        weight = self.positions + _Z**2
        centre = (self.kept + _Z**2 / 2) / weight
        radius = _Z * math.sqrt(self.kept * (1 - self.rate) + _Z**2 / 4) / weight
        return (centre - radius if self.kept else 0.0), (centre + radius if self.kept < self.positions else 1.0)

    def __str__(self) -> str:
        if not self.positions:
            return "no positions"
        low, high = self.interval
        return f"{self.rate:.1%} ({low:.1%} to {high:.1%}) of {self.positions:,}; by chance {self.chance:.1%}"


@dataclass(frozen=True)
class Mistake:
    """A move that did not keep the result."""

    row: int
    """Its place in the grade's batch."""
    position: str
    action: int
    move: str | None
    """The move's name, or None if the action is illegal."""
    had: str
    """The position's outcome."""
    left: str
    """The move's outcome, or "illegal"."""
    better: list[str]
    """The moves that keep the result."""

    def __str__(self) -> str:
        played = f"action {self.action} is illegal" if self.move is None else f"{self.move} is a {self.left}"
        return f"{self.position}: {played}; a {self.had} by {' '.join(self.better)}"


@dataclass(frozen=True, eq=False, repr=False)
class Grade:
    """How well a policy plays. It prints as a report."""

    game: str
    overall: Rate
    decisive: Rate
    """On the positions where some legal move would change the outcome. In the others, any legal move keeps it."""
    by_ply: dict[int, Rate]
    """It is empty if the game's positions do not tell their ply."""
    decisive_by_ply: dict[int, Rate]
    illegal: int
    """How many of its actions were illegal. Each counts as a mistake."""
    mistakes: list[Mistake]
    """The worst: those that gave away the most, and of those the ones where most other moves were right."""
    batch: Batch
    """The positions."""
    actions: NDArray[np.int64]
    """What the policy chose in each."""
    kept: NDArray[np.bool_]
    """Whether that kept the result."""

    def __repr__(self) -> str:
        lines = [f"{self.game}: moves that keep the result, with 95% intervals"]
        lines += [f"  all       {self.overall}", f"  decisive  {self.decisive}"]
        if self.illegal:
            lines.append(f"  illegal   {self.illegal:,}")
        if self.by_ply:
            lines.append("  ply     all  decisive")
        lines += [f"  {ply:3}  {rate.rate:6.1%}  {self.decisive_by_ply[ply]}" for ply, rate in self.by_ply.items()]
        if self.mistakes:
            lines += ["worst mistakes:", *(f"  {mistake}" for mistake in self.mistakes)]
        return "\n".join(lines)


def grade(
    game: Game,
    policy: Policy,
    n: int = 10_000,
    *,
    seed: int = 0,
    batch: Batch | None = None,
    batch_size: int = 4096,
    mistakes: int = 10,
    **options: Unpack[_options.Sample],
) -> Grade:
    """Measures how often a policy's move keeps the outcome of perfect play.

    `policy(boards, to_move)` gets up to `batch_size` positions at a time. It returns an action for each, or a score
    for each action, in the shape (N, actions). From scores, the legal action with the highest is played.

    The positions are `batch`, or else `game.sample(n, seed=seed, **options)`. That is drawn equally from each ply,
    unless `per_ply` is False or the game has no plies. Give a `fold` that the policy was not trained on.
    """
    batch_size = _options.whole("batch_size", batch_size, 1, 2**63 - 1)
    mistakes = _options.whole("mistakes", mistakes, 0, 2**63 - 1)
    if batch is None:
        options.setdefault("per_ply", bool(game.plies(*game.to_arrays(["start"]))[0] >= 0))
        batch = game.sample(n, seed=seed, **options)
    elif options:
        raise InputError(f"{', '.join(options)} would choose a sample, and the positions are given in batch")
    worths = game.move_values(batch.boards, batch.to_move)
    legal = worths != ILLEGAL
    finished = np.flatnonzero(~legal.any(axis=1))
    if len(finished):
        raise bad_row(finished[0], "the game is over, so there is no move to grade")

    actions = np.empty(len(batch), np.int64)
    for start in range(0, len(batch), batch_size):
        rows = slice(start, start + batch_size)
        # A policy may write to its arguments, as to swap the colours.
        output = policy(batch.boards[rows].copy(), batch.to_move[rows].copy())
        actions[rows] = _chosen_actions(output, legal[rows], start)

    best = worths.max(axis=1)
    played = worths[np.arange(len(batch)), actions]
    kept = played == best
    chance = (worths == best[:, None]).sum(axis=1) / legal.sum(axis=1)
    decisive = chance < 1

    def rate(among: NDArray[np.bool_]) -> Rate:
        return Rate(int(kept[among].sum()), int(among.sum()), float(chance[among].mean()) if among.any() else math.nan)

    plies = [int(ply) for ply in np.unique(batch.ply) if ply >= 0]
    worst_first = np.lexsort((-chance, played.astype(np.int16) - best))
    return Grade(
        game=game.name,
        overall=rate(np.ones(len(batch), np.bool_)),
        decisive=rate(decisive),
        by_ply={ply: rate(batch.ply == ply) for ply in plies},
        decisive_by_ply={ply: rate(decisive & (batch.ply == ply)) for ply in plies},
        illegal=int((played == ILLEGAL).sum()),
        mistakes=[
            _mistake(game, batch, int(row), int(actions[row]), worths[row])
            for row in worst_first[: min(mistakes, int((~kept).sum()))]
        ],
        batch=batch,
        actions=actions,
        kept=kept,
    )


def _chosen_actions(output: Any, legal: NDArray[np.bool_], first_row: int) -> NDArray[np.int64]:
    count, width = legal.shape
    name = "the policy's result"
    # A tensor may be on a GPU, or carry a gradient.
    if hasattr(output, "detach"):
        output = output.detach().cpu()
    try:
        array = np.asarray(output)
    except ValueError:
        array = numbers(name, output, (width,))
    if array.dtype.kind not in "biuf" or len(array.shape) == 0 or array.shape[0] != count:
        raise InputError(f"the policy got {count:,} positions, and must return numbers with a row for each")
    if array.size == count * width and array.ndim > 1:
        scores = array.reshape(count, width).astype(np.float64)
        undefined = np.flatnonzero((np.isnan(scores) & legal).any(axis=1))
        if len(undefined):
            raise bad_row(first_row + undefined[0], "the policy's score for a legal action is NaN")
        # Every legal action may have the score -inf.
        highest = np.where(legal, scores, -np.inf).max(axis=1, keepdims=True)
        chosen: NDArray[np.int64] = (legal & (scores == highest)).argmax(axis=1)
        return chosen
    if array.size != count or array.dtype.kind == "b":
        raise InputError(f"{name} has the shape {array.shape}, and must have ({count},) or ({count}, {width})")
    actions = whole_numbers(name, array.reshape(count), np.int64, first_row)
    outside = np.flatnonzero((actions < 0) | (actions >= width))
    if len(outside):
        raise bad_row(first_row + outside[0], f"{actions[outside[0]]} is not an action, from 0 to {width - 1}")
    return actions


def _mistake(game: Game, batch: Batch, row: int, action: int, worths: Int8) -> Mistake:
    [position] = game.to_text(batch.boards[row : row + 1], batch.to_move[row : row + 1])
    names = {number: name for name, number in game.actions(position).items()}
    better = [name for number, name in names.items() if worths[number] == worths.max()]
    had = _OUTCOMES[int(worths.max())]
    return Mistake(row, position, action, names.get(action), had, _OUTCOMES[int(worths[action])], better)
