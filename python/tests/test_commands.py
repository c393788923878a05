"""The commands as methods, against the command itself and against known answers."""

import json
import pickle
import re
import subprocess
import sys
import sysconfig
from datetime import timedelta
from fractions import Fraction
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pytest

import foregone
from foregone import Game

PROGRAM = str(Path(sysconfig.get_path("scripts"), "foregone"))


def printed(*words: str) -> list[Any]:
    return [json.loads(line) for line in subprocess.check_output([PROGRAM, *words, "--json", "--quiet"]).splitlines()]


def test_hex_5_is_solved_and_answers_as_the_command_does(tmp_path: Path) -> None:
    game = Game("Hex 5x5", dir=tmp_path)
    assert game.name == "hex:5x5"
    assert game.plan().finished is False
    solution = game.solve(threads=1, memory="1G", time_limit=timedelta(hours=1))
    assert solution.built and solution.positions == 2 * 3**25 and Path(solution.path).parent == tmp_path
    assert not game.solve().built
    answer = game.lookup("c3 b4")
    assert answer.winning_moves == answer.best_moves == "e2 d3 a4 c4 d4 e4 a5".split()
    assert (answer.outcome, answer.moves[0].move, answer.score) == ("win", "e2", None)
    assert [answer.to_dict()] == printed("lookup", "hex:5", "c3 b4", "--dir", str(tmp_path))
    assert pickle.loads(pickle.dumps(answer)) == answer
    assert game.verify()[0].ok
    assert Game("hex:5", dir=tmp_path / "none", table=solution.path).lookup("c3 b4") == answer


@pytest.mark.parametrize(
    ("name", "position"),
    [
        ("pawns:3", "b1b2"),
        ("nim", "3,4,5"),
        ("bridge", "KJ AQ w"),
        ("hex", "b../.w./... b"),
        ("graph:@example", "gate"),
    ],
)
def test_lookups_are_the_same_by_either_path(name: str, position: str, tmp_path: Path) -> None:
    game = Game(name, dir=tmp_path, progress=False)
    first = game.lookup(position)
    assert first == game.lookup(position)
    assert [first.to_dict()] == printed("lookup", name, position, "--dir", str(tmp_path))
    assert game.lookup(position, no_moves=True).moves == []
    assert game.lookup(position, best_line=True).best_line[0] in first.best_moves


def test_a_new_table_and_an_edited_file_are_noticed(tmp_path: Path) -> None:
    game = Game("hex:3", dir=tmp_path)
    assert game.lookup().distance is None
    printed("solve", "hex:3", "--distance", "--dir", str(tmp_path))
    assert game.lookup().distance == 5
    with pytest.raises(foregone.InputError, match="with method='diagram', distance=True, or method='diagram'$"):
        game.sample(3)
    assert len(game.sample(3, distance=True)) == 3
    path = tmp_path / "moves.txt"
    path.write_text("a b\n")
    graph = Game(f"graph:{path}", dir=tmp_path)
    assert graph.lookup("a").outcome == "win"
    path.write_text("a b\nb c\n")
    assert graph.lookup("a").outcome == "loss"


def test_prove(tmp_path: Path) -> None:
    answer = Game("hex:4", dir=tmp_path).prove(all_moves=True, keep=False)
    assert answer.basis == "search" and sorted(answer.winning_moves) == ["a4", "b3", "c2", "d1"]
    with pytest.raises(foregone.TimeLimitError) as raised:
        Game("hex:13", dir=tmp_path, memory="200M").prove("a1", time_limit=0)
    assert raised.value.partial.outcome == "unknown"


def test_stats_survey_find_and_value() -> None:
    stats = Game("mnk:3x3:3").stats(by_ply=True)
    assert stats.positions == sum(count.positions for count in stats.counts) == 5478
    assert [ply.positions for ply in stats.by_ply][:3] == [1, 9, 72]
    sizes = foregone.survey("octal:0.77:1..6", "hex:20")
    assert [size.grundy for size in sizes[:6]] == [1, 2, 3, 1, 4, 3] and sizes[2].size == [3]
    assert sizes[6].outcome == "unknown" and "19" in sizes[6].error
    found = foregone.find("pawns:4x2..3", zugzwang=True, order="fewest-pieces", limit=2)
    assert [it.to_dict() for it in found] == printed(
        "find", "pawns:4x2..3", "--zugzwang", "--order=fewest-pieces", "--limit=2"
    )
    assert {it.distance for it in Game("hex:3").find(distance=range(3, 5), limit=None)} == {3, 4}
    total = foregone.value("domineering:2x3", Fraction(-1, 2), "-1")
    assert (total.value, total.mean, total.outcome_class) == ("{1/2|-2}", Fraction(-3, 4), "N")
    assert Game("nim").value("3,4").value == "*7"


def test_equilibria(tmp_path: Path) -> None:
    pennies = foregone.equilibria(np.array([[3, -1], [-2, 1]]))
    assert pennies.value == Fraction(1, 7) and pennies.equilibria[0].row == [Fraction(3, 7), Fraction(4, 7)]
    assert foregone.equilibria(np.array([[0.1]], np.float32)).value == Fraction(1, 10)
    names = ['say "a"', "back\\slash é"]
    wide = foregone.equilibria([[1, 2, 3], [0, 0, 0]], [[0, "1/2", 0], [9, 9, 9]], rows=names)
    assert wide.strategies.row == names
    assert [(it.row, it.column, it.payoffs) for it in wide.equilibria] == [([1, 0], [0, 1, 0], [2, Fraction(1, 2)])]
    assert len(foregone.equilibria("stag-hunt").equilibria) == 3
    (tmp_path / "game.csv").write_text("3,-1\n-2,1\n")
    assert foregone.equilibria(tmp_path / "game.csv", comma="pair").equilibria
    for bad, cause in [
        ([[1, 2], [3]], "row 1"),
        ([[1, np.nan]], "column 1"),
        ([], "empty"),
        ([1], "matrix"),
        ("-", "-"),
    ]:
        with pytest.raises(foregone.InputError, match=cause):
            foregone.equilibria(bad)


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda: Game("hexx:5"), foregone.InputError, "no game"),
        (lambda: Game("hex:2..4"), foregone.InputError, "one size"),
        (lambda: Game(5), foregone.InputError, "must be text"),
        (lambda: Game("hex:3", threads=0), foregone.InputError, "threads"),
        (lambda: Game("hex:3").lookup("z9"), foregone.InputError, "off the board"),
        (lambda: Game("hex:3").lookup("-"), foregone.InputError, "-"),
        (lambda: Game("hex:3").prove("--help"), foregone.InputError, "help"),
        (lambda: Game("hex:3").lookup("\ud800"), foregone.InputError, "Unicode"),
        (lambda: Game("hex:3").lookup(["a1"]), foregone.InputError, "must be text"),
        (lambda: Game("hex:3").solve(help=True), foregone.InputError, "no option 'help'"),
        (lambda: Game("hex:3").solve(force="no"), foregone.InputError, "True or False"),
        (lambda: Game("hex:3").solve(memory="lots"), foregone.InputError, "size"),
        (lambda: Game("hex:3").solve(time_limit=-1), foregone.InputError, "seconds"),
        (lambda: Game("hex:3").solve(set={"colour": 1}), foregone.InputError, "colour"),
        (lambda: Game("hex:3").solve(pieces=2), foregone.InputError, "leave out pieces$"),
        (lambda: Game("hex:3").find(ply=(5, 2)), foregone.InputError, "rising"),
        (lambda: Game("hex:7", memory="100M").solve(), foregone.RefusedError, "ignore_plan=True tries anyway"),
        (lambda: Game("hex:11").lookup("a1"), foregone.NotCoveredError, "no table"),
        (lambda: Game("hex:11").stats(), foregone.NotCoveredError, "no table"),
        (lambda: foregone.value("-"), foregone.InputError, "expected a value"),
    ],
)
def test_errors_have_their_kind_and_cause(call: Any, kind: type[foregone.Error], cause: str) -> None:
    with pytest.raises(kind) as raised:
        call()
    assert re.search(cause, str(raised.value))
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (type(copy), str(copy), copy.code) == (kind, str(raised.value), kind.code)


def test_a_damaged_table_gives_no_answer(tmp_path: Path) -> None:
    game = Game("hex:4", dir=tmp_path)
    path = Path(game.solve().path)
    batch = game.sample(500)
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(foregone.DamagedError):
        game.lookup()
    with pytest.raises(foregone.DamagedError):
        game.values(batch.boards, batch.to_move)


def test_a_notebook_gets_pictures() -> None:
    game = Game("hex:3")
    drawing = game.draw("b2")
    assert ElementTree.fromstring(drawing._repr_svg_()).tag.endswith("svg") and "B" in str(drawing)
    assert game.lookup("b2")._repr_html_().count('data-spot="result"') == 8


def test_nothing_is_printed_but_notes(tmp_path: Path, capfd: pytest.CaptureFixture[str]) -> None:
    events: list[dict[str, Any]] = []
    Game("hex:2", dir=tmp_path, progress=events.append).lookup()
    Game("hex:3", dir=tmp_path, progress=False).lookup()
    assert capfd.readouterr() == ("", "")
    assert {"start", "end", "note"} <= {event["event"] for event in events}
    Game("pawns:3", dir=tmp_path).lookup()
    out, err = capfd.readouterr()
    assert not out and "was built" in err


def test_a_relative_folder_stays_put_and_a_launcher_is_ignored(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    game = Game("hex:2", dir="tables")
    monkeypatch.chdir(tmp_path.parent)
    monkeypatch.setenv("PMI_SIZE", "4")
    assert Path(pickle.loads(pickle.dumps(game)).solve().path).parent == tmp_path / "tables"


def test_the_command_has_its_exit_codes_and_can_start_itself() -> None:
    assert subprocess.run([PROGRAM, "lookup", "hex:3", "z9"], capture_output=True).returncode == 2
    version = subprocess.check_output([sys.executable, "-m", "foregone", "-V"], text=True)
    assert version.split() == ["foregone", foregone.__version__]
    assert printed("bench", "solve hex:2", "--runs", "1")
    light = "import sys, foregone.__main__; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", light]).returncode == 0
