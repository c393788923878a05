"""Endgames of Ultimate Tic-Tac-Toe: nine small boards, of which three in a line win.

The cell that you take sends the opponent to the small board in the same place. If that one is won or full, they may
play in any other. The whole game is far too large, so this solves what follows from late positions of random play.
"""

import functools
import random

import plain

import foregone

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]

# The small boards as text, the board that the mover is sent to, and the mover.
Position = tuple[tuple[str, ...], int | None, str]


@functools.cache
def winner(board: str) -> str:
    """x or o, or a dot if there is none yet."""
    return next((board[a] for a, b, c in LINES if board[a] == board[b] == board[c] != "."), ".")


def is_open(board: str) -> bool:
    return "." in board and winner(board) == "."


class Ultimate(foregone.Rules):
    def start(self) -> Position:
        return ("." * 9,) * 9, None, "x"

    def player(self, position: Position) -> str:
        return position[2]

    def moves(self, position: Position) -> dict[tuple[int, int], Position]:
        boards, sent_to, mover = position
        if self.outcome(position) != "tie":
            return {}
        moves = {}
        for place in range(9) if sent_to is None else [sent_to]:
            for cell, mark in enumerate(boards[place] if is_open(boards[place]) else ""):
                if mark == ".":
                    marked = boards[place][:cell] + mover + boards[place][cell + 1 :]
                    after = (*boards[:place], marked, *boards[place + 1 :])
                    moves[place, cell] = (after, cell if is_open(after[cell]) else None, "o" if mover == "x" else "x")
        return moves

    def outcome(self, position: Position) -> str:
        return "tie" if winner("".join(map(winner, position[0]))) == "." else "loss"


def endgame(rules: Ultimate, free_cells: int, choose: random.Random) -> Position:
    position = rules.start()
    while sum(board.count(".") for board in position[0] if is_open(board)) > free_cells:
        position = choose.choice([*rules.moves(position).values()] or [rules.start()])
    return position


rules = Ultimate()
game = foregone.Game(rules)
outcome = plain.solver(rules)
choose = random.Random(1)
for _ in range(6):
    answer = game.lookup(endgame(rules, 12, choose))
    assert answer.outcome == outcome(answer.position)
    print(f"{answer.to_move} to move: {answer.outcome} in {answer.distance}, by (board, cell)", *answer.best_moves)
