"""Arrays, against the same questions in text."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import foregone
from foregone import Game

SIGNS = {"win": 1, "tie": 0, "loss": -1}
SOLVED = [
    "hex:3x4",
    "hex:3+misere",
    "connect4:4x4",
    "mnk:3x4:3",
    "positional:@example+maker-breaker",
    "pawns:5",
    "pawns:4x3+forced-capture",
    "pawns:5x3+chess",
]
LARGE = ["hex:9x8", "hex:19", "connect4:9x10", "mnk:11x11:5", "pawns:8x8+chess", "pawns:50"]


def random_play(game: Game, count: int, plies: int) -> tuple[Any, Any, list[str]]:
    """Positions by random actions, with the names of the moves that lead to each."""
    random = np.random.default_rng(1)
    boards, to_move = game.to_arrays(["start"] * count)
    lines = ["start"] * count
    for ply in range(plies):
        legal = game.legal(boards, to_move)
        going = np.flatnonzero(legal.any(axis=1) & (np.arange(count) % plies >= ply))
        actions = (random.random(legal.shape) * legal).argmax(axis=1)[going]
        for row, action in zip(going, actions, strict=True):
            [name] = [name for name, own in game.actions(lines[row]).items() if own == action]
            lines[row] += f" {name}"
        boards[going], to_move[going] = game.play(boards[going], to_move[going], actions)
    return boards, to_move, lines


@pytest.mark.parametrize("name", SOLVED + LARGE)
def test_actions_lead_where_their_moves_do(name: str) -> None:
    game = Game(name)
    boards, to_move, lines = random_play(game, 60, 20)
    assert boards.shape == (60, *game.shape) and boards.dtype == to_move.dtype == np.int8
    for texts in (lines, game.to_text(boards, to_move)):
        read = game.to_arrays(texts)
        assert np.array_equal(read[0], boards) and np.array_equal(read[1], to_move)


@pytest.mark.parametrize("name", SOLVED)
def test_labels_are_those_of_lookups(name: str, tmp_path: Path) -> None:
    game = Game(name, dir=tmp_path)
    game.solve(distance=True)
    boards, to_move, lines = random_play(game, 150, 16)
    values = game.values(boards, to_move)
    move_values = game.move_values(boards, to_move)
    scores = game.scores(boards, to_move)
    distances = game.distances(boards, to_move)
    assert values.dtype == move_values.dtype == np.int8
    assert np.array_equal(move_values != foregone.ILLEGAL, game.legal(boards, to_move))
    for row, line in enumerate(lines):
        answer = game.lookup(line)
        assert (values[row], distances[row]) == (SIGNS[answer.outcome], answer.distance)
        assert scores[row] == (values[row] if answer.score is None else answer.score)
        expected = np.full(game.num_actions, foregone.ILLEGAL)
        actions = game.actions(line)
        for move in answer.moves:
            expected[actions[move.move]] = SIGNS[move.outcome]
        assert np.array_equal(move_values[row], expected)


def test_the_layout_is_the_documented_one() -> None:
    assert Game("hex:2x3").to_arrays(["c1 a2"])[0].tolist() == [[[0, 0, 1], [2, 0, 0]]]
    assert Game("connect4:2x3").to_arrays(["1 1 3"])[0].tolist() == [[[1, 0, 1], [2, 0, 0]]]
    assert Game("pawns:2").to_arrays(["a1a2"])[0].tolist() == [[[0, 1], [1, 0], [2, 2]]]
    assert Game("pawns:3").actions("b1b2") == {"a3a2": 19, "a3b2": 20, "c3b2": 24, "c3c2": 25}
    chess = Game("pawns:6x2+chess")
    boards, to_move = chess.to_arrays(["2/2/1p/2/P1/2 w a2a4"])
    assert boards[0, :, 0].tolist() == [0, 0, 3, 1, 0, 0] and "b4a3" in chess.actions(chess.to_text(boards, to_move)[0])


@pytest.mark.parametrize("name", [*SOLVED, "hex:1", "pawns:1", "connect4:1x1"])
def test_any_array_gets_the_answer_of_its_text_or_an_error(name: str) -> None:
    game = Game(name, progress=False)
    game.solve()
    random = np.random.default_rng(2)
    for _ in range(60):
        fill = random.random() * 0.5
        board = random.choice(4, (1, *game.shape), p=[0.995 - 2 * fill * 0.99, fill * 0.99, fill * 0.99, 0.005])
        mover = random.integers(1, 3)
        try:
            value = game.values(board, mover)[0]
            best = game.move_values(board, mover).max()
        except (foregone.InputError, foregone.NotCoveredError) as error:
            assert error.row == 0
            continue
        assert value == SIGNS[game.lookup(game.to_text(board, mover)[0]).outcome]
        assert best in (value, foregone.ILLEGAL)


def test_any_type_layout_and_number_of_threads_gives_the_same() -> None:
    game = Game("hex:4")
    batch = game.sample(10_000, reachable=False, unfinished=False)[np.arange(300_000) % 10_000]
    assert np.array_equal(Game("hex:4", threads=1).values(batch.boards, batch.to_move), batch.values)
    some = batch[:3000:3]
    frozen = some.boards.copy()
    frozen.flags.writeable = False
    kinds = [some.boards.astype(kind) for kind in (np.uint8, np.float32, ">i4", np.uint64, object)]
    for boards in [some.boards, np.asfortranarray(some.boards), frozen, some.boards.tolist(), *kinds]:
        assert np.array_equal(game.values(boards, some.to_move.tolist()), some.values)
    assert game.values([], []).shape == (0,) and game.move_values(batch.boards[:0], 1).shape == (0, 16)
    boards = batch.boards.copy()
    boards[[270_001, 290_000], 1, 2] = 3
    with pytest.raises(foregone.InputError, match=r"row 270001: cell \[1, 2\] is 3"):
        game.values(boards, batch.to_move)


def changed(value: Any, kind: Any) -> Any:
    boards = np.zeros((4, 3, 3), kind)
    boards[2, 1, 0] = value
    return boards


EMPTY = [[0] * 3] * 3


@pytest.mark.parametrize(
    ("boards", "to_move", "row"),
    [
        (changed(-1, np.int8), 1, 2),
        (changed(257, np.int64), 1, 2),
        (changed(255, np.uint8), 1, 2),
        (changed(1.5, float), 1, 2),
        (changed(np.nan, float), 1, 2),
        (changed(None, object), 1, 2),
        (changed("x", object), 1, 2),
        (changed(True, bool), 1, 0),
        (changed(1j, complex), 1, 0),
        (np.zeros((4, 9), np.int8), 1, 0),
        (np.zeros((4, 3, 4), np.int8), 1, 0),
        ([EMPTY, EMPTY[:2]], 1, 1),
        ([EMPTY, [[0], [0, 0], [0]]], 1, 1),
        ([EMPTY] * 3, [1, 0, 2], 1),
        ([EMPTY] * 3, [1, 2, 258], 2),
        ([EMPTY] * 3, [1, 2], 2),
        ([EMPTY] * 3, ["black"] * 3, 0),
        ([EMPTY] * 3, [True] * 3, 0),
        ([[[1, 1, 1], [2, 2, 2], [0, 0, 0]]], 1, 0),
        (EMPTY, 1, None),
        (None, 1, None),
        ([EMPTY], None, None),
    ],
)
def test_a_bad_array_names_its_row(boards: Any, to_move: Any, row: int | None) -> None:
    with pytest.raises(foregone.InputError) as raised:
        Game("mnk:3x3:3").values(boards, to_move)
    assert raised.value.row == row
    assert row is None or str(raised.value).startswith(f"row {row}: ")


def test_other_refusals(tmp_path: Path) -> None:
    with pytest.raises(foregone.InputError, match="row 0: .* bottom row first"):
        Game("connect4:2x2").values([[[0, 0], [1, 0]]], 2)
    with pytest.raises(foregone.InputError, match="row 1: action 0 is not legal"):
        Game("hex:2").play(*Game("hex:2").to_arrays(["b1", "a1"]), [0, 0])
    with pytest.raises(foregone.InputError, match="row 1: "):
        Game("hex:2").to_arrays(["a1", "a1 a1"])
    for name in ("nim:3", "pawns:any"):
        with pytest.raises(foregone.InputError, match="not arrays"):
            Game(name).sample(1)
    with pytest.raises(foregone.NotCoveredError, match="row 0: "):
        Game("hex:11").values(np.zeros((1, 11, 11)), 1)
    game = Game("hex:2", dir=tmp_path)
    assert game.values(np.zeros((1, 2, 2)), 1) == [1]
    with pytest.raises(foregone.NotCoveredError, match="distance=True"):
        game.distances(np.zeros((1, 2, 2)), 1)


def test_a_table_of_part_of_the_game_never_answers_for_the_rest(tmp_path: Path) -> None:
    game = Game("hex:7", dir=tmp_path)
    late = "......./bwbwbwb/wbwbwbw/bwbwbwb/wbwbwbw/bwbwbww/....... b"
    game.solve(from_=late)
    assert game.values(*game.to_arrays([late])) == [SIGNS[game.lookup(late).outcome]]
    with pytest.raises(foregone.NotCoveredError, match="row 1: "):
        game.values(*game.to_arrays([late, "a1 a2 a3 a4 a5"]))


def test_a_sample_is_that_of_export() -> None:
    game = Game("connect4:4x4")
    batch = game.sample(300, seed=7, ply=(4, 12), fold="2..5/5", per_ply=True)
    options = "--sample 300 --seed 7 --ply 4..12 --fold 2..5/5 --per-ply --reachable --unfinished --json".split()
    lines = subprocess.check_output([sys.executable, "-m", "foregone", "export", game.name, *options]).splitlines()
    exported = [json.loads(line) for line in lines]
    assert game.to_text(batch.boards, batch.to_move) == [it["position"] for it in exported]
    assert batch.values.tolist() == [SIGNS[it["outcome"]] for it in exported]
    assert sorted(np.bincount(batch.ply)[4:]) == [33] * 6 + [34] * 3


def test_folds_part_the_reachable_unfinished_positions_and_keep_twins_together() -> None:
    game = Game("mnk:3x3:3")
    with pytest.warns(UserWarning, match="only"):
        test, training = (game.sample(10_000, fold=fold) for fold in ("1/5", "2..5/5"))
    # Tic-tac-toe has 5,478 positions, of which 958 are finished.
    assert len(test) + len(training) == 5478 - 958
    seen = {board.tobytes() for board in training.boards}
    for turns in range(4):
        for boards in (test.boards, test.boards[:, ::-1]):
            assert not any(board.tobytes() in seen for board in np.rot90(boards, turns, (1, 2)))
    assert set(game.folds(test.boards, test.to_move)) == {1}
    assert set(game.folds(training.boards, training.to_move)) == {2, 3, 4, 5}
