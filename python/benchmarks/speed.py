"""Measures the package's speed beside its baselines, in one run.

Usage: python speed.py [--dir TABLES] [--library PROGRAM] [--runs N] [--cpu] [values] [threads] [rules]

PROGRAM is `library.rs`, which this builds and names:

    cargo bench -p foregone-python --features as-tested --bench library --no-run

Each figure is the median of the runs. With --cpu, single threads are timed by CPU time, which suits a busy machine.
"""

import argparse
import functools
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import foregone

POSITIONS = 1_000_000


class Heaps(foregone.Rules):
    """Three heaps of up to 99 tokens, from one of which a move takes 1, 3 or 4."""

    def start(self) -> tuple[int, int, int]:
        return 99, 99, 99

    def moves(self, heaps: tuple[int, int, int]) -> list[tuple[int, int, int]]:
        a, b, c = heaps
        moves = []
        for take in (1, 3, 4):
            if take <= a:
                moves.append((a - take, b, c))
            if take <= b:
                moves.append((a, b - take, c))
            if take <= c:
                moves.append((a, b, c - take))
        return moves


class Lights(foregone.Rules):
    """Twenty lights in a row, as the bits of a number. A move puts out one, or two that are neighbours."""

    masks = [1 << light for light in range(20)] + [3 << light for light in range(19)]

    def start(self) -> int:
        return 2**20 - 1

    def moves(self, lit: int) -> list[int]:
        return [lit ^ mask for mask in self.masks if lit & mask == mask]


def by_foregone(rules: Any) -> tuple[bool, int]:
    solution = foregone.Game(rules, progress=False).solve()
    assert solution.start is not None and solution.positions is not None
    return solution.start.outcome == "win", solution.positions


def by_cache(rules: Any) -> tuple[bool, int]:
    moves = rules.moves

    @functools.cache
    def wins(position: Hashable) -> bool:
        # Every move is followed, so that every position is solved.
        return False in [wins(after) for after in moves(position)]

    return wins(rules.start()), wins.cache_info().currsize


def by_dict(rules: Any) -> tuple[bool, int]:
    moves = rules.moves
    known: dict[Hashable, bool] = {}

    def wins(position: Hashable) -> bool:
        result = False
        for after in moves(position):
            other = known.get(after)
            if not (wins(after) if other is None else other):
                result = True
        known[position] = result
        return result

    return wins(rules.start()), len(known)


GAMES = {"heaps": Heaps, "lights": Lights}
SOLVERS = {"foregone": by_foregone, "functools.cache": by_cache, "a dict": by_dict}


def peak_bytes() -> int:
    try:
        # On Linux, the other figure may be that of the process which started this one.
        with open("/proc/self/status") as status:
            return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024
    except OSError:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def solve_once(game: str, solver: str, clock: Callable[[], float]) -> None:
    """It runs in a process of its own, so that the peak of memory is its own."""
    sys.setrecursionlimit(10_000)
    before = peak_bytes()
    started = clock()
    result = SOLVERS[solver](GAMES[game]())
    print(json.dumps([result, clock() - started, peak_bytes() - before]))


def measure_rules(options: argparse.Namespace) -> None:
    for game in GAMES:
        runs: dict[str, list[Any]] = {solver: [] for solver in SOLVERS}
        for _ in range(options.runs):
            for solver in SOLVERS:
                command = [sys.executable, __file__, "--once", game, solver, *["--cpu"] * options.cpu]
                runs[solver].append(json.loads(subprocess.check_output(command)))
        [(_, positions)] = {tuple(run[0]) for own in runs.values() for run in own}
        for solver, own in runs.items():
            seconds = statistics.median(run[1] for run in own)
            megabytes = statistics.median(run[2] for run in own) / 2**20
            print(f"{game}, {positions:,} positions, by {solver}: {seconds:.2f} s, {megabytes:.0f} MiB")


def seconds_of(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    started = clock()
    work()
    return clock() - started


def report(what: str, seconds: list[float], count: int = POSITIONS) -> None:
    print(f"{what}: {count / statistics.median(seconds) / 1e6:.2f} million positions a second")


def measure_values(options: argparse.Namespace, batch: "foregone.Batch", clock: Callable[[], float]) -> None:
    import numpy as np

    game = foregone.Game("hex:6", options.dir, threads=1)
    game.values(batch.boards, batch.to_move)
    times: dict[str, list[float]] = {"values": [], "Book::values in Rust": [], "Oracle::value in Rust": []}
    with tempfile.NamedTemporaryFile() as cells:
        np.column_stack([batch.boards.reshape(len(batch), -1), batch.to_move]).tofile(cells.name)
        table = str(game.solve().path)
        for _ in range(options.runs):
            times["values"].append(seconds_of(lambda: game.values(batch.boards, batch.to_move), clock))
            if options.library:
                total, batched, single = subprocess.check_output([options.library, table, cells.name]).split()
                assert int(total) == batch.values.sum(dtype=np.int64)
                times["Book::values in Rust"].append(float(batched))
                times["Oracle::value in Rust"].append(float(single))
    for what, seconds in times.items():
        if seconds:
            report(f"hex:6, one thread, {what}", seconds)
    some = batch[: POSITIONS // 10]
    seconds = [seconds_of(lambda: game.move_values(some.boards, some.to_move), clock) for _ in range(options.runs)]
    report("hex:6, one thread, move_values", seconds, len(some))


def measure_threads(options: argparse.Namespace, batch: "foregone.Batch") -> None:
    single = foregone.Game("hex:6", options.dir, threads=1)
    double = foregone.Game("hex:6", options.dir, threads=2)
    halves = [batch[: POSITIONS // 2], batch[POSITIONS // 2 :]]
    with ThreadPoolExecutor(2) as pool:
        ways: dict[str, Callable[[], object]] = {
            "one Python thread": lambda: single.values(batch.boards, batch.to_move),
            "two Python threads": lambda: list(pool.map(lambda it: single.values(it.boards, it.to_move), halves)),
            "one call on two threads": lambda: double.values(batch.boards, batch.to_move),
        }
        rounds = [[seconds_of(way) for way in ways.values()] for _ in range(1 + options.runs)]
    for place, what in enumerate(ways):
        report(f"hex:6, values, {what}", [seconds[place] for seconds in rounds[1:]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["values", "threads", "rules"])
    parser.add_argument("--dir")
    parser.add_argument("--library")
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--cpu", action="store_true")
    parser.add_argument("--once", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    clock = time.thread_time if options.cpu else time.perf_counter
    if options.once:
        solve_once(options.once[0], options.once[1], clock)
        return
    if {"values", "threads"} & set(options.parts):
        game = foregone.Game("hex:6", options.dir)
        game.solve()
        started = time.process_time()
        batch = game.sample(POSITIONS, seed=1)
        print(f"hex:6, a sample of {POSITIONS:,}: {time.process_time() - started:.1f} CPU seconds")
    if "values" in options.parts:
        measure_values(options, batch, clock)
    if "threads" in options.parts:
        measure_threads(options, batch)
    if "rules" in options.parts:
        measure_rules(options)


if __name__ == "__main__":
    main()
