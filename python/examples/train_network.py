"""Trains a small network to play Hex on exact labels, and grades it on positions that it has never seen."""

import numpy as np
from numpy.typing import NDArray

import foregone

HIDDEN = 256
STEPS = 2_000
BATCH = 128

game = foregone.Game("hex:5")
game.solve()
data = game.sample(60_000, seed=1, per_ply=True, decisive=True, fold="2..5/5")
labels = game.move_values(data.boards, data.to_move)


def features(boards: NDArray[np.int8], to_move: NDArray[np.int8]) -> NDArray[np.float32]:
    cells = boards.reshape(len(boards), -1)
    return np.column_stack([cells == 1, cells == 2, to_move == 1, to_move == 2]).astype(np.float32)


random = np.random.default_rng(0)
inputs = features(data.boards, data.to_move)
first = random.normal(0, 0.2, (inputs.shape[1], HIDDEN)).astype(np.float32)
second = np.zeros((HIDDEN, game.num_actions), np.float32)
velocities = [np.zeros_like(first), np.zeros_like(second)]

# Descent with momentum, on minus the logarithm of the chance that a softmax over the legal moves picks one that wins.
for step in range(STEPS):
    rows = random.integers(len(data), size=BATCH)
    hidden = np.maximum(inputs[rows] @ first, 0)
    logits = np.where(labels[rows] == foregone.ILLEGAL, -np.inf, hidden @ second)
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    winning = weights * (labels[rows] == 1)
    error = (weights / weights.sum(axis=1, keepdims=True) - winning / winning.sum(axis=1, keepdims=True)) / BATCH
    gradients = [inputs[rows].T @ (error @ second.T * (hidden > 0)), hidden.T @ error]
    for layer, velocity, gradient in zip((first, second), velocities, gradients, strict=True):
        velocity[:] = 0.9 * velocity + gradient
        layer -= 0.2 * (1 - step / STEPS) * velocity


def policy(boards: NDArray[np.int8], to_move: NDArray[np.int8]) -> NDArray[np.float32]:
    return np.maximum(features(boards, to_move) @ first, 0) @ second


report = foregone.grade(game, policy, n=10_000, seed=2, fold="1/5", mistakes=3)
print(report)
assert report.decisive.interval[0] > report.decisive.chance + 0.2
