from typing import Any

import numpy as np
import pytest

import foregone
from foregone import Game, grade


@pytest.mark.parametrize("name", ["hex:4", "connect4:4x4", "pawns:4x4"])
def test_a_perfect_policy_makes_no_mistake(name: str) -> None:
    game = Game(name)
    game.solve()
    for policy in (game.move_values, lambda *position: game.move_values(*position).argmax(axis=1)):
        report = grade(game, policy, n=500, seed=1, batch_size=128)
        assert (report.overall.kept, report.overall.positions, report.mistakes) == (500, 500, [])
        assert report.decisive.rate == report.decisive.interval[1] == 1 and 0 < report.decisive.positions < 500
        assert bool(report.by_ply) == (name != "pawns:4x4")


def test_the_counts_are_those_of_lookups() -> None:
    game = Game("mnk:3x3:3")

    def first_legal(boards: Any, to_move: Any) -> Any:
        boards[:] = 9
        return np.full((len(boards), 3, 3), -np.inf)

    report = grade(game, first_legal, n=400, seed=3, mistakes=400)
    answers = [game.lookup(text) for text in game.to_text(report.batch.boards, report.batch.to_move)]
    played = [min(answer.moves, key=lambda move: move.move[::-1]) for answer in answers]
    kept = np.array([move.outcome == answer.outcome for move, answer in zip(played, answers, strict=True)])
    decisive = np.array([answer.moves[-1].outcome != answer.outcome for answer in answers])
    assert np.array_equal(report.kept, kept) and report.illegal == 0
    assert (report.decisive.kept, report.decisive.positions) == (kept[decisive].sum(), decisive.sum())
    for ply, rate in report.by_ply.items():
        at_ply = (report.batch.boards != 0).sum(axis=(1, 2)) == ply
        assert (rate.kept, rate.positions) == (kept[at_ply].sum(), at_ply.sum())
    assert len(report.mistakes) == (~kept).sum()
    is_worst = [(mistake.had, mistake.left) == ("win", "loss") for mistake in report.mistakes]
    assert is_worst[0] and is_worst == sorted(is_worst, reverse=True)
    for mistake in report.mistakes:
        assert mistake.move == played[mistake.row].move and set(mistake.better) == set(answers[mistake.row].best_moves)
    assert "worst mistakes" in str(report)


def test_random_play_scores_by_chance_and_an_illegal_action_is_a_mistake() -> None:
    game = Game("hex:4")
    random = np.random.default_rng(0)
    report = grade(game, lambda boards, _: random.random((len(boards), 16)), n=5000)
    assert abs(report.decisive.rate - report.decisive.chance) < 0.03
    report = grade(game, lambda boards, _: [0] * len(boards), batch=report.batch)
    occupied = report.batch.boards[:, 0, 0] != 0
    assert report.illegal == occupied.sum() and not report.kept[occupied].any()
    assert report.mistakes[0].left == "illegal"


def test_the_interval_is_wilson_s() -> None:
    # Its ends are the rates from which the count is just 1.96 standard deviations away.
    for end in foregone.Rate(81, 263, 0).interval:
        assert abs(81 - 263 * end) / (263 * end * (1 - end)) ** 0.5 == pytest.approx(1.96, abs=1e-4)
    assert foregone.Rate(0, 10, 0).interval[0] == 0 and foregone.Rate(0, 0, 0).interval == (0, 1)


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        (np.zeros((5, 8)), "shape"),
        (np.zeros(4), "a row for each"),
        (None, "a row for each"),
        ([0, 0, 0, 9, 0], "row 3: 9 is not an action"),
        ([0, -1, 0, 0, 0], "row 1: -1 is not an action"),
        ([0, 0, 0.5, 0, 0], "row 2"),
        (np.full((5, 9), np.nan), "row 0: .*NaN"),
    ],
)
def test_a_bad_result_of_the_policy_is_named(result: Any, cause: str) -> None:
    with pytest.raises(foregone.InputError, match=cause):
        grade(Game("hex:3"), lambda *_: result, n=5)
