#!/usr/bin/env python3
"""Proves an automaton for Pawns on three ranks, using nothing but the rules.

usage: foregone export pawns:any --automaton > pawns.txt
       prove_pawns.py pawns.txt

A position is a word of files, as the player to move sees them. The automaton gives a word a score, or does not cover
it. This script shows that

1. the start of every width is covered;
2. a move from a covered word that does not reach the far rank leads to a covered word;
3. a covered word scores 2 if a pawn can reach the far rank, else -1 if there is no move, and else the greatest of minus
   the scores that its moves lead to.

Every game ends, so by induction on its length the scores are those of best play.

Claims 2 and 3 are about words of all lengths. All that they need to know of a prefix is a Record, there are finitely
many records, and the script visits every one that some word gives. It exits 0 if the proof holds, 1 if it fails, and 2
if the file cannot be read.
"""

import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

OWN_HOME, ENEMY_HOME, OWN_MIDDLE, ENEMY_MIDDLE = 1, 2, 4, 8
LETTERS = range(12)
START = OWN_HOME + ENEMY_HOME
SCORES = {"-": None, "-2": -2, "-1": -1, "1": 1, "2": 2}

Word = tuple[int, ...]


@dataclass(frozen=True)
class Automaton:
    start: int
    scores: list[int | None]
    edges: list[list[int]]

    def run(self, state: int, word: Word) -> int:
        for letter in word:
            state = self.edges[state][letter]
        return state


def read(text: str) -> Automaton:
    start: int | None = None
    scores: list[int | None] = []
    edges: list[list[int]] = []
    for number, line in enumerate(text.splitlines(), 1):
        match line.partition("#")[0].split():
            case []:
                pass
            case ["start", state] if start is None and state.isdecimal():
                start = int(state)
            case [state, score, *row] if state == str(len(edges)) and score in SCORES and len(row) == len(LETTERS):
                if not all(target.isdecimal() for target in row):
                    raise ValueError(f"line {number}: a next state is not a number")
                scores.append(SCORES[score])
                edges.append([int(target) for target in row])
            case _:
                raise ValueError(f"line {number}: expected state {len(edges)}, its score and 12 next states")
    if start is None or max([start, *map(max, edges)]) >= len(edges):
        raise ValueError("there is no start line, or a state is named that has no row")
    return Automaton(start, scores, edges)


@cache
def flipped(word: Word) -> Word:
    """The same files, as the other player sees them."""
    swaps = {OWN_HOME: ENEMY_HOME, ENEMY_HOME: OWN_HOME, OWN_MIDDLE: ENEMY_MIDDLE, ENEMY_MIDDLE: OWN_MIDDLE}
    return tuple(sum(swaps[pawn] for pawn in swaps if letter & pawn) for letter in word)


def steps(file: int) -> Iterator[Word | None]:
    """What a step forward makes of a file. None is a pawn that reaches the far rank."""
    if file & OWN_HOME and not file & (OWN_MIDDLE | ENEMY_MIDDLE):
        yield (file - OWN_HOME + OWN_MIDDLE,)
    if file & OWN_MIDDLE and not file & ENEMY_HOME:
        yield None


def captures(left: int, right: int) -> Iterator[Word | None]:
    """What a capture from either of two neighbouring files into the other makes of them."""
    for source, target, direction in (left, right, 1), (right, left, -1):
        if source & OWN_HOME and target & ENEMY_MIDDLE:
            yield (source - OWN_HOME, target - ENEMY_MIDDLE + OWN_MIDDLE)[::direction]
        if source & OWN_MIDDLE and target & ENEMY_HOME:
            yield None


class Record(NamedTuple):
    state: int  # after the prefix
    last: Word  # the prefix's last letter, which a capture may yet change
    unmoved: int  # after the flipped prefix, but for its last letter
    moved: frozenset[int]  # after the flipped prefix with a move made in it, for each move
    crosses: bool  # some move in the prefix reaches the far rank


def extend(automaton: Automaton, record: Record, letter: int) -> Record:
    unmoved = automaton.run(record.unmoved, flipped(record.last))
    moves = [(unmoved, after) for after in steps(letter)]
    moves += [(record.unmoved, after) for last in record.last for after in captures(last, letter)]
    moved = {automaton.run(state, flipped((letter,))) for state in record.moved}
    moved |= {automaton.run(state, flipped(after)) for state, after in moves if after is not None}
    crosses = record.crosses or any(after is None for _, after in moves)
    return Record(automaton.edges[record.state][letter], (letter,), unmoved, frozenset(moved), crosses)


def fault(automaton: Automaton, record: Record) -> str | None:
    score = automaton.scores[record.state]
    if score is None:
        return None
    worths = [-reply for state in record.moved if (reply := automaton.scores[state]) is not None]
    if len(worths) < len(record.moved):
        return "a move leads to a word that is not covered"
    best = 2 if record.crosses else max(worths, default=-1)
    return None if score == best else f"its score is {score}, and its best move's is {best}"


def prove(automaton: Automaton) -> tuple[bool, str]:
    # The starts' states repeat once there are more widths than states.
    state = automaton.start
    for width in range(1, len(automaton.edges) + 1):
        state = automaton.edges[state][START]
        if automaton.scores[state] is None:
            return False, f"the start of {width} files is not covered"
    # Nothing is claimed of the words that go on from a state with no score and no way out.
    dead = {
        state for state, row in enumerate(automaton.edges) if automaton.scores[state] is None and set(row) == {state}
    }
    first = Record(automaton.start, (), automaton.start, frozenset(), False)
    queue: deque[tuple[Record, Word]] = deque([(first, ())])
    seen = {first}
    while queue:
        record, word = queue.popleft()
        if cause := fault(automaton, record):
            return False, f"at the word {list(word)}, {cause}"
        for letter in LETTERS:
            if automaton.edges[record.state][letter] not in dead:
                following = extend(automaton, record, letter)
                if following not in seen:
                    seen.add(following)
                    queue.append((following, (*word, letter)))
    return True, f"{len(automaton.edges)} states, {len(seen)} records"


def main(arguments: list[str]) -> int:
    if len(arguments) != 1 or arguments[0] in ("-h", "--help"):
        print(__doc__, file=sys.stderr)
        return 2
    try:
        automaton = read(Path(arguments[0]).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as cause:
        print(f"cannot read {arguments[0]}: {cause}", file=sys.stderr)
        return 2
    holds, details = prove(automaton)
    print(f"{'proved' if holds else 'NOT proved'}: {details}")
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
