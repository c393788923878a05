"""Games written in Python."""

import collections
import enum
import functools
import itertools
import random
import sys
import threading
import types
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import foregone
from foregone import Game, Move, Rules


class Subtract(Rules):
    def start(self) -> int:
        return 20

    def moves(self, heap: int) -> dict[str, int]:
        return {str(take): heap - take for take in (1, 2, 3) if take <= heap}


def rules_of(**methods: Callable[..., Any]) -> Rules:
    """Rules from functions that take no `self`."""
    return type("Made", (Rules,), {name: staticmethod(method) for name, method in methods.items()})()


def test_a_subtraction_game() -> None:
    game = Game(Subtract())
    assert game.lookup(20).outcome == "loss"
    answer = game.lookup(23, best_line=True)
    assert (answer.position, answer.outcome, answer.distance, answer.grundy, answer.score) == (23, "win", 11, 3, None)
    assert [(move.move, move.position, move.grundy) for move in answer.moves][0] == ("3", 20, 0)
    assert sum(map(int, answer.best_line)) == 23 and len(answer.best_line) == 11
    assert game.prove(23).best_moves == ["3"] and game.value(23).value == "*3"
    # What is counted and found does not depend on the lookups so far.
    assert game.stats().positions == game.solve().positions == 21
    assert sorted(it.position for it in game.find(zugzwang=True)) == [4, 8, 12, 16, 20]
    assert [it.position for it in game.find(from_=9, order="longest", limit=1)] == [9]
    assert sorted(it.position for it in game.find(distance=(2, 3))) == [4, 5, 6, 7]
    assert game.lookup(200_001).distance == 100_001


class TicTacToe(Rules):
    lines = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]

    def start(self) -> tuple[str, str]:
        return ".........", "b"

    def player(self, position: tuple[str, str]) -> str:
        return position[1]

    def pass_turn(self, position: tuple[str, str]) -> tuple[str, str]:
        return position[0], "w" if position[1] == "b" else "b"

    def pieces(self, position: tuple[str, str]) -> int:
        return 9 - position[0].count(".")

    def outcome(self, position: tuple[str, str]) -> str:
        board = position[0]
        return "loss" if any(board[a] == board[b] == board[c] != "." for a, b, c in self.lines) else "tie"

    def moves(self, position: tuple[str, str]) -> dict[int, tuple[str, str]]:
        board, mover = position
        free = [cell for cell in range(9) if board[cell] == "."] if self.outcome(position) == "tie" else []
        return {cell: self.pass_turn((board[:cell] + mover + board[cell + 1 :], mover)) for cell in free}


def test_two_players_with_ties_agree_with_the_built_in_game(tmp_path: Path) -> None:
    game = Game(TicTacToe())
    built_in = Game("mnk:3x3:3", dir=tmp_path)
    built_in.solve(distance=True)
    assert game.stats().counts == built_in.stats().counts
    assert (game.lookup().to_move, game.lookup().grundy) == ("b", None)
    for query in [{"only_move": True, "distance": (3, 5)}, {"decisive": True, "outcome": "tie", "distance": (0, 9)}]:
        expected = {tuple(it.position.replace("/", "").split()) for it in built_in.find(**query, limit=None)}
        assert expected and {it.position for it in game.find(**query, limit=None)} == expected
    [first] = game.find(outcome="loss", order="fewest-pieces", limit=1)
    assert first.position[0].count(".") == 6


def test_zugzwangs_of_two_players() -> None:
    # Each player has a heap of their own, from which to take one. Whoever starts with equal heaps loses.
    methods = {
        "start": lambda: (3, 3, 0),
        "player": lambda at: at[2],
        "moves": lambda at: [(at[0] - (at[2] == 0), at[1] - at[2], 1 - at[2])] if at[at[2]] else [],
    }
    with pytest.raises(foregone.InputError, match="pass_turn"):
        Game(rules_of(**methods)).find(zugzwang=True)
    game = Game(rules_of(**methods, pass_turn=lambda at: (at[0], at[1], 1 - at[2])))
    assert sorted(it.position for it in game.find(zugzwang=True)) == [(1, 1, 0), (2, 2, 0), (3, 3, 0)]
    assert game.stats().positions == 7


def test_graphs_with_cycles_agree_with_the_built_in_game(tmp_path: Path) -> None:
    choose = random.Random(5)
    edges = {at: choose.sample(range(200), choose.choice([0, 1, 1, 2, 2, 3])) for at in range(200)}
    results = {at: choose.choice(["win", "loss", "loss", "tie"]) for at in edges if not edges[at]}
    lines = [f"v{at} v{to}" for at in edges for to in edges[at]] + [f"{it}: v{at}" for at, it in results.items()]
    (tmp_path / "graph.txt").write_text("\n".join(lines))
    built_in = Game(f"graph:{tmp_path}/graph.txt", dir=tmp_path)
    game = Game(rules_of(moves=edges.get, outcome=results.get))
    for at in edges:
        ours = game.lookup(at, best_line=True)
        theirs = built_in.lookup(f"v{at}")
        assert (ours.outcome, ours.distance) == (theirs.outcome, theirs.distance)
        assert {f"v{to}" for to in ours.best_moves} == set(theirs.best_moves)
    assert {game.lookup(at).outcome for at in edges} == {"win", "loss", "tie", "draw"}


def test_scores_and_extra_turns() -> None:
    # Take a coin from either end of a row. A coin of 1 gives another turn.
    def moves(row: tuple[int, ...]) -> dict[str, Move]:
        ends = {"left": (row[1:], row[0]), "right": (row[:-1], row[-1])} if row else {}
        return {name: Move(rest, coin, again=coin == 1) for name, (rest, coin) in ends.items()}

    @functools.cache
    def plain(row: tuple[int, ...]) -> int:
        return max((it.points + plain(it.position) * (1 if it.again else -1) for it in moves(row).values()), default=0)

    game = Game(rules_of(moves=moves, score=lambda _: 0))
    choose = random.Random(1)
    for _ in range(40):
        row = tuple(choose.choice([1, 1, 2, 5, 300]) for _ in range(choose.randrange(9)))
        answer = game.lookup(row)
        assert (answer.score, answer.distance, answer.grundy) == (plain(row), len(row), None)
    assert [it.position for it in game.find(from_=(2, 300, 5), score=298)] == [(2, 300)]


Left = collections.namedtuple("Left", "size")
Right = collections.namedtuple("Right", "size")
Colour = enum.IntEnum("Colour", "RED")


@dataclass(frozen=True)
class Pile:
    size: int


def test_positions_come_back_as_they_were_and_only_the_same_ones_merge() -> None:
    plain = [0, 1, 223, 224, -1, 2**63 - 1, -(2**63), 2**200, True, False, None, 1.0, 0.0, -0.0, "", "1", "é", "\ud800"]
    others = [b"1", "start", Left(1), Right(1), Colour.RED, Pile(1), Fraction(1), np.int64(1), frozenset(), ()]
    nested = [
        (1,),
        (True,),
        ((1,), 1),
        ((1, 1),),
        tuple(range(300)),
        frozenset({1, "a", (2, None)}),
        ("ab", "c"),
        ("a", "bc"),
    ]
    positions = plain + others + nested
    game = Game(rules_of(start=lambda: "root", moves=lambda at: dict(enumerate(positions)) if at == "root" else {}))
    assert game.stats().positions == 1 + len(positions)
    for position in positions:
        back = game.lookup(position).position
        assert back == position and type(back) is type(position)
    # These are equal, in either order of their members, or by their own __eq__.
    same = [frozenset([0, 8, 16]), frozenset([16, 8, 0]), Pile(2), Pile(2), float("nan"), float("nan")]
    assert Game(rules_of(moves=lambda at: same if at is None else [])).stats(from_=None).positions == 4
    by_type = Game(rules_of(moves=lambda _: [], outcome=lambda at: "win" if isinstance(at, Left | bool) else "loss"))
    assert [by_type.lookup(at).outcome for at in (Left(1), Right(1), (1,), True, 1)] == "win loss loss win loss".split()


@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        ({"moves": lambda at: [[1, 2]]}, "hashable.*list"),
        ({"moves": lambda at: [(1, {2})]}, "hashable.*set"),
        ({"moves": lambda at: [Pile([])]}, "hashable"),
        ({"moves": lambda at: None}, "returned None"),
        ({"moves": lambda at: "ab"}, "returned 'ab'"),
        ({"moves": lambda at: [], "outcome": lambda at: "draw"}, "'tie'"),
        ({"moves": lambda at: [], "outcome": lambda at: 1}, "returned 1"),
        ({"moves": lambda at: [], "score": lambda at: 0.5}, "whole number"),
        ({"moves": lambda at: [], "score": lambda at: 40_000}, "whole number"),
        ({"moves": lambda at: [], "score": lambda at: 0, "outcome": lambda at: "tie"}, "both"),
        ({"moves": lambda at: [Move(0, points=1)]}, "must define score"),
        ({"moves": lambda at: [Move(0, again=True)], "player": lambda at: 0}, "again"),
        ({"moves": lambda at: [at - 1] if at else [], "player": lambda at: at}, "three players"),
        ({"moves": lambda at: [Move(at, 1)], "score": lambda at: 0}, "cycle"),
        ({"moves": lambda at: [(at,)]}, "nested"),
        ({"moves": lambda at: [(at, at, "x" * 100_000)]}, "bytes"),
        ({"moves": lambda at: [6 + random.random()] if at == 5 else []}, "different moves"),
    ],
)
def test_mistakes_in_the_rules_are_named(methods: dict[str, Any], cause: str) -> None:
    with pytest.raises((foregone.InputError, foregone.RefusedError), match=cause):
        Game(rules_of(**methods)).lookup(5)


def test_misuse_is_named() -> None:
    with pytest.raises(foregone.InputError, match=r"Subtract\(\)"):
        Game(Subtract)
    with pytest.raises(foregone.InputError, match="no start"):
        Game(rules_of(moves=lambda _: [])).solve()
    with pytest.raises(foregone.InputError, match="no arrays"):
        Game(Subtract()).sample(1)
    game = Game(rules_of(moves=lambda at: game.lookup(at)))
    with pytest.raises(foregone.InputError, match="own Game"):
        game.lookup(1)


@pytest.mark.parametrize(
    "kind", [ZeroDivisionError, TypeError, StopIteration, KeyboardInterrupt, foregone.DamagedError]
)
@pytest.mark.parametrize("where", ["moves", "outcome", "player", "hash", "find"])
def test_an_exception_arrives_unchanged(kind: type[BaseException], where: str) -> None:
    error = kind("mine")

    def fail_in(place: str, result: Any) -> Any:
        if place == where:
            raise error
        return result

    class Odd:
        def __hash__(self) -> int:
            return fail_in("hash", 0)

    odd = Odd()

    def moves(at: Any) -> list[Any]:
        fail_in("moves" if threading.current_thread() is threading.main_thread() else "find", None)
        return [] if at is odd else [odd]

    rules = rules_of(
        moves=moves, outcome=lambda _: fail_in("outcome", "loss"), player=lambda at: fail_in("player", at is odd)
    )
    with pytest.raises(kind) as raised:
        Game(rules).find(from_=1, only_move=True, decisive=True, by_score=True)
    assert raised.value is error and raised.traceback[-1].name == "fail_in"


def endless_moves(_: int) -> Iterator[int]:
    yield from itertools.count()


@pytest.mark.parametrize(
    "moves",
    [
        lambda at: [at + 1],
        lambda at: [2 * at, 2 * at + 1] if at < 2**60 else [],
        lambda at: [Pile((getattr(at, "size", (0,))[0] + 1, "x" * 10_000 + str(id(at))))],
        endless_moves,
    ],
)
def test_an_endless_game_stops_at_the_memory_budget(moves: Any) -> None:
    with pytest.raises(foregone.ExhaustedError, match="out of memory.*raise memory"):
        Game(rules_of(moves=moves), memory="8M").lookup(1)


class Counting(Subtract):
    """It counts its calls, which is no edit. The 500th is interrupted."""

    def __init__(self) -> None:
        self.calls = 0

    def moves(self, heap: int) -> dict[str, int]:
        self.calls += 1
        if self.calls == 500:
            raise KeyboardInterrupt
        return super().moves(heap)


def test_work_is_kept_after_an_interrupt_and_from_one_lookup_to_the_next() -> None:
    rules = Counting()
    game = Game(rules)
    with pytest.raises(KeyboardInterrupt):
        game.lookup(1000)
    with pytest.raises(foregone.TimeLimitError):
        game.lookup(1000, time_limit=0)
    assert game.lookup(1000).outcome == "loss" and game.lookup(1001).outcome == "win"
    assert 1000 < rules.calls < 1020


MOST = 3
SETTINGS = {"most": [3]}


def most_by_helper() -> int:
    return 3


class Slotted:
    __slots__ = ("most",)

    def __getstate__(self) -> None:
        return None


def edits(patch: pytest.MonkeyPatch) -> Iterator[tuple[Callable[[Any], int], Callable[[Any], object]]]:
    """Each is a way for rules to find the most that may be taken, and an edit that changes it from 3 to 4."""
    here = sys.modules[__name__]
    yield lambda _: MOST, lambda _: patch.setattr(here, "MOST", 4)
    yield lambda _: SETTINGS["most"][0], lambda _: patch.setitem(SETTINGS, "most", [4])
    yield lambda _: most_by_helper(), lambda _: patch.setattr(here, "most_by_helper", lambda: 4)
    yield lambda rules: getattr(rules, "most", 3), lambda rules: setattr(rules, "most", 4)
    yield lambda rules: getattr(rules, "most", 3), lambda rules: setattr(type(rules), "most", 4)
    yield lambda rules: getattr(rules, "most", 3), lambda rules: setattr(type(rules), "most", property(lambda _: 4))
    most = 3

    def raise_most(_: Any) -> None:
        nonlocal most
        most = 4

    yield lambda _: most, raise_most

    def reloaded(_: Any) -> int:
        return 3

    yield reloaded, lambda _: setattr(reloaded, "__code__", (lambda _: 4).__code__)

    def with_default(_: Any, most: int = 3) -> int:
        return most

    yield with_default, lambda _: setattr(with_default, "__defaults__", (4,))
    array = np.array([3])
    yield functools.partial(lambda array, _: int(array[0]), array), lambda _: array.fill(4)
    slotted = Slotted()
    slotted.most = 3
    yield lambda _: slotted.most, lambda _: setattr(slotted, "most", 4)
    module = types.ModuleType("own_settings")
    module.most = 3
    patch.setitem(sys.modules, "own_settings", module)

    def by_import(_: Any) -> int:
        import own_settings

        return own_settings.most

    yield by_import, lambda _: setattr(module, "most", 4)
    patch.setattr(random, "most", 3, raising=False)
    yield lambda _: random.most, lambda _: setattr(random, "most", 4)
    locked = types.SimpleNamespace(lock=threading.Lock(), most=3)
    yield lambda _: locked.most, lambda _: setattr(locked, "most", 4)


def test_edited_rules_are_never_answered_from_old_work(monkeypatch: pytest.MonkeyPatch) -> None:
    for find_most, edit in edits(monkeypatch):

        class Edited(Rules):
            most_of = staticmethod(find_most)

            # The edit changes only what lies far from the position that is asked about.
            def moves(self, heap: int) -> list[int]:
                return [heap - take for take in range(1, 1 + (self.most_of(self) if heap < 10 else 3)) if take <= heap]

        rules = Edited()
        game = Game(rules)
        assert game.lookup(40).outcome == "loss"
        assert not game.solve(from_=40).built
        edit(rules)
        assert game.lookup(40).outcome == "win", edit.__code__.co_firstlineno


def test_an_edit_outside_python_shows_in_the_moves(tmp_path: Path) -> None:
    path = tmp_path / "takes.txt"
    game = Game(rules_of(moves=lambda heap: [heap - int(it) for it in path.read_text() if int(it) <= heap]))
    for takes, outcome in [("123", "loss"), ("1234", "win")]:
        path.write_text(takes)
        assert game.lookup(8).outcome == outcome


def test_a_notebook_gets_text_as_text() -> None:
    game = Game(rules_of(moves=lambda _: []))
    assert "<b>" not in game.lookup("<b>")._repr_html_()
    assert Game(rules_of(moves=lambda _: [], draw=lambda _: "<svg/>")).draw(1)._repr_svg_() == "<svg/>"
