"""Our rules, actions and values against OpenSpiel's."""

import numpy as np
import pytest

import foregone

pyspiel = pytest.importorskip("pyspiel")

from open_spiel.python.algorithms.minimax import alpha_beta_search  # noqa: E402

from foregone.openspiel import PerfectBot, game_name, to_arrays  # noqa: E402

SMALL = [
    "hex(board_size=3)",
    "hex(num_rows=3,num_cols=4)",
    "tic_tac_toe",
    "mnk(m=4,n=3,k=3)",
    "connect_four(rows=4,columns=5)",
]
LARGE = ["hex", "hex(num_rows=9,num_cols=5)", "connect_four", "mnk(m=7,n=9,k=4)"]


def board_of(state: pyspiel.State, shape: tuple[int, int]) -> np.ndarray:
    """The board in OpenSpiel's own observation, which is stored row by row whatever shape it declares."""
    planes = np.reshape(state.observation_tensor(0), (-1, *shape)).argmax(axis=0)
    kind = state.get_game().get_type().short_name
    if kind == "hex":
        return np.select([planes > 4, planes < 4], [1, 2])
    return np.array([1, 2, 0] if kind == "connect_four" else [0, 2, 1])[planes]


@pytest.mark.parametrize("name", SMALL + LARGE)
def test_rules_and_actions_agree_in_random_games(name: str) -> None:
    theirs = pyspiel.load_game(name)
    ours = foregone.Game(game_name(theirs))
    assert ours.num_actions == theirs.num_distinct_actions()
    random = np.random.default_rng(0)
    for _ in range(15):
        state = theirs.new_initial_state()
        boards, to_move = to_arrays(ours, state)
        while True:
            assert np.array_equal(boards[0], board_of(state, ours.shape))
            assert np.flatnonzero(ours.legal(boards, to_move)).tolist() == state.legal_actions()
            if state.is_terminal():
                break
            assert to_move[0] == state.current_player() + 1
            action = random.choice(state.legal_actions())
            state.apply_action(action)
            boards, to_move = ours.play(boards, to_move, action)
        assert ours.values(boards, to_move)[0] == state.returns()[to_move[0] - 1]


@pytest.mark.parametrize("name", SMALL)
def test_values_agree_with_their_search(name: str) -> None:
    theirs = pyspiel.load_game(name)
    ours = foregone.Game(game_name(theirs))
    ours.solve()
    random = np.random.default_rng(1)
    for _ in range(20):
        state = theirs.new_initial_state()
        while len(state.history()) < theirs.max_game_length() - 8:
            state = theirs.new_initial_state() if state.is_terminal() else state
            state.apply_action(random.choice(state.legal_actions()))
        labels = ours.move_values(*to_arrays(ours, state))[0]
        for action in state.legal_actions():
            value, _ = alpha_beta_search(theirs, state.child(action), maximizing_player_id=state.current_player())
            assert labels[action] == value


@pytest.mark.parametrize(
    ("name", "player", "least"),
    [("hex(board_size=4)", 0, 1), ("tic_tac_toe", 1, 0), ("hex(num_rows=4,num_cols=3)", 1, 1)],
)
def test_the_bot_gets_the_value_of_the_game(name: str, player: int, least: int) -> None:
    game = pyspiel.load_game(name)
    for seed in range(10):
        bots = [pyspiel.make_uniform_random_bot(1 - player, seed)] * 2
        bots[player] = PerfectBot(game, seed=seed)
        assert pyspiel.evaluate_bots(game.new_initial_state(), bots, seed)[player] >= least


def test_the_bot_searches_where_there_is_no_table_and_refuses_other_rules() -> None:
    game = pyspiel.load_game("connect_four")
    state = game.new_initial_state()
    for action in [3, 3, 4, 4, 2, 2]:
        state.apply_action(action)
    assert PerfectBot(game, memory="200M").step(state) in (1, 5)
    for name in ["hex(swap=True)", "connect_four(x_in_row=5)", "nim"]:
        with pytest.raises(foregone.InputError):
            PerfectBot(pyspiel.load_game(name))
    with pytest.raises(foregone.InputError, match="not of hex:3x3"):
        PerfectBot(pyspiel.load_game("hex(board_size=3)")).step(state)
