"""Threads, worker processes and signals."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from test_rules import Subtract

import foregone
from foregone import Game

# A fork gets these as they are, and not by pickle.
INHERITED: dict[str, Any] = {}


def label(game: Game | str, batch: "foregone.Batch") -> tuple[list[int], int, str]:
    game = INHERITED[game] if isinstance(game, str) else game
    return game.values(batch.boards, batch.to_move).tolist(), len(game.sample(10)), game.prove("a1").outcome


def outcome(game: Game | str, heap: int) -> str:
    return (INHERITED[game] if isinstance(game, str) else game).lookup(heap).outcome


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_can_use_a_game_that_the_parent_has_used(method: str, tmp_path: Path) -> None:
    game = Game("hex:4", dir=tmp_path, threads=2, progress=lambda _: None)
    game.solve()
    game.verify(deep=True)
    batch = game.sample(5000)
    rules = Game(Subtract())
    rules.find(only_move=True)
    expected = label(game, batch)
    INHERITED.update(hex=game, rules=rules)
    with multiprocessing.get_context(method).Pool(2) as pool:
        for given, given_rules in [(game, rules), *[("hex", "rules")] * (method == "fork")]:
            assert pool.starmap_async(label, [(given, batch)] * 4).get(600) == [expected] * 4
            assert pool.starmap_async(outcome, [(given_rules, 40), (given_rules, 41)]).get(600) == ["loss", "win"]
        with pytest.raises(foregone.InputError) as raised:
            pool.apply(game.values, (batch.boards, 0))
        assert raised.value.row == 0
    assert label(game, batch) == expected
    assert len(pickle.dumps(game)) < 1000


def test_a_fork_is_not_held_up_by_a_thread_that_is_solving() -> None:
    entered = threading.Event()
    released = threading.Event()
    parent = os.getpid()

    class Waiting(Subtract):
        def moves(self, heap: int) -> dict[str, int]:
            if os.getpid() == parent:
                entered.set()
                released.wait()
            return super().moves(heap)

    INHERITED["busy"] = Game(Waiting())
    with ThreadPoolExecutor(1) as threads:
        answer = threads.submit(outcome, "busy", 8)
        entered.wait()
        try:
            with multiprocessing.get_context("fork").Pool(1) as pool:
                assert pool.apply_async(outcome, ("busy", 9)).get(600) == "win"
        finally:
            released.set()
        assert answer.result() == "loss"


def test_threads_share_games_and_solves(tmp_path: Path) -> None:
    game = Game("hex:4", dir=tmp_path, progress=False)
    rules = Game(Subtract())
    with ThreadPoolExecutor(4) as threads:
        assert sum(threads.map(lambda _: game.solve().built, range(4))) == 1
        batch = game.sample(5000)
        for values in threads.map(lambda _: game.values(batch.boards, batch.to_move), range(8)):
            assert np.array_equal(values, batch.values)
        heaps = range(0, 50_000, 2501)
        assert [it == "loss" for it in threads.map(outcome, [rules] * 20, heaps)] == [it % 4 == 0 for it in heaps]


def test_ctrl_c_stops_a_solve_with_its_work_saved(tmp_path: Path) -> None:
    """The solve would take minutes. The events come through this thread, so it is not holding the GIL."""
    notes = []

    def interrupt(event: dict[str, Any]) -> None:
        if event["event"] == "note" and "resuming" in event["message"]:
            notes.append(event["message"])
        if (notes or event.get("activity", "starting") != "starting") and not sent:
            sent.append(event)
            os.kill(os.getpid(), signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    game = Game("hex:7x6", dir=tmp_path, threads=1, memory="2G", progress=interrupt)
    try:
        for _ in range(2):
            sent: list[Any] = []
            with pytest.raises(KeyboardInterrupt):
                game.solve(ignore_plan=True)
            assert list(tmp_path.glob("*.work/*.fgc"))
    finally:
        signal.signal(signal.SIGINT, before)
    assert len(notes) == 1
    assert Game("hex:2", dir=tmp_path).solve().built


def test_ctrl_c_stops_the_command(tmp_path: Path) -> None:
    command = [sys.executable, "-m", "foregone", "lookup", "hex:2", "-", "--quiet", "--dir", str(tmp_path)]
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
            child.stdin.write(b"a1\n")
            child.stdin.flush()
            assert b"win" in child.stdout.readline()
            child.send_signal(signal.SIGINT)
            assert child.wait(600) == -signal.SIGINT
    finally:
        signal.signal(signal.SIGINT, before)
