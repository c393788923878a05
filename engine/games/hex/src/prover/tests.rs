//! Each rule against a plain minimax on small boards, and against a complete table, on seeded
//! positions.
//!
//! The table is of 5x5, or the one at the path `HEX_TABLE`. `HEX_TRIALS` multiplies the number of
//! positions.

use std::sync::LazyLock;

use foregone_core::{
    entry::{Folder, Options, Oracle},
    job::Job,
    methods::search::{Controls, Expansion, Provable, Search},
    rules::{Game, Side},
    table::Table,
};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rustc_hash::FxHashMap;

use super::{
    board::{Board, Position},
    cell_set::Cell,
    connections::{Connections, Goal},
    lookahead::good_move,
    node::{Nodes, Scratch},
    shortest_win::shortest_win,
    solver::Solver,
};
use crate::{
    bitboard::Bitboard,
    rules::{BLACK, Hex, WHITE},
};

/// A complete table, and the rows and columns of its board.
struct Reference {
    size: [usize; 2],
    oracle: Oracle<Hex<1>>,
}

static TABLE: LazyLock<Reference> = LazyLock::new(|| {
    let Some(path) = std::env::var_os("HEX_TABLE") else {
        return Reference {
            size: [5, 5],
            oracle: solved(5, false),
        };
    };
    let table = Table::open(path).unwrap();
    let (rows, columns) = table.label().game["hex:".len()..].split_once('x').unwrap();
    let size = [rows, columns].map(|side| side.parse().unwrap());
    let entry = Hex::new(size[0], size[1], false).unwrap().entry();
    let oracle = entry.oracle(vec![table]).unwrap();
    Reference { size, oracle }
});

fn solved(side: usize, distance: bool) -> Oracle<Hex<1>> {
    let scratch = tempfile::tempdir().unwrap();
    let entry = Hex::new(side, side, false).unwrap().entry();
    let mut options = Options::default();
    options.distance = distance;
    Folder::new(scratch.path())
        .oracle(&entry, &options, &Job::new(Some(1)).unwrap())
        .unwrap()
}

fn board<const W: usize>(rows: usize, columns: usize) -> Board<W> {
    Board::of(&Hex::<W>::new(rows, columns, false).unwrap())
}

fn start<const W: usize>() -> Position<W> {
    Position {
        stones: [Bitboard::EMPTY; 2],
        mover: BLACK,
    }
}

/// Reads a table, or else knows only the rules. It finds chains cell by cell, sharing no geometry
/// with [`Board`].
struct Judge<const W: usize> {
    board: Board<W>,
    size: [i32; 2],
    table: Option<&'static Oracle<Hex<1>>>,
    memo: FxHashMap<Position<W>, Side>,
}

impl<const W: usize> Judge<W> {
    fn new([rows, columns]: [usize; 2], table: Option<&'static Oracle<Hex<1>>>) -> Self {
        Judge {
            board: board(rows, columns),
            size: [rows as i32, columns as i32],
            table,
            memo: FxHashMap::default(),
        }
    }

    fn is_joined(&self, stones: Bitboard<W>, colour: Side) -> bool {
        let [rows, columns] = self.size;
        let axis = colour.index();
        let place = |cell: Cell| [i32::from(cell) / columns, i32::from(cell) % columns];
        let mut stack: Vec<Cell> = stones
            .members()
            .filter(|&cell| place(cell)[axis] == 0)
            .collect();
        let mut left = stones;
        while let Some(from) = stack.pop().map(place) {
            if from[axis] == self.size[axis] - 1 {
                return true;
            }
            for (down, right) in [(-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0)] {
                let row = from[0] + down;
                let column = from[1] + right;
                let cell = (row * columns + column) as Cell;
                if (0..rows).contains(&row) && (0..columns).contains(&column) && left.holds(cell) {
                    left -= Bitboard::of(cell);
                    stack.push(cell);
                }
            }
        }
        false
    }

    fn winner(&mut self, at: Position<W>) -> Side {
        if let Some(table) = self.table {
            return if table.value(&at.in_game()).unwrap().margin > 0 {
                at.mover
            } else {
                !at.mover
            };
        }
        if let Some(&winner) = self.memo.get(&at) {
            return winner;
        }
        let joined = Side::BOTH
            .into_iter()
            .find(|&colour| self.is_joined(at.stones(colour), colour));
        let winner = joined.unwrap_or_else(|| {
            let wins = self
                .board
                .empty(&at)
                .members()
                .any(|cell| self.winner(at.after(cell)) == at.mover);
            if wins { at.mover } else { !at.mover }
        });
        self.memo.insert(at, winner);
        winner
    }

    fn carries(&mut self, at: Position<W>, winner: Side, carrier: Bitboard<W>) -> bool {
        let empty = self.board.empty(&at);
        carrier.within(empty) && self.winner(at.with(!winner, empty - carrier)) == winner
    }
}

fn trials() -> usize {
    std::env::var("HEX_TRIALS").map_or(1, |n| n.parse().unwrap())
}

/// An unfinished position with from 3 to `empty` empty cells, if the stones fall so.
fn scatter<const W: usize>(
    board: &Board<W>,
    empty: usize,
    random: &mut ChaCha8Rng,
) -> Option<Position<W>> {
    let mut at = Position {
        mover: Side::BOTH[random.random_range(0..2)],
        ..start()
    };
    let target = random.random_range(empty - 3..=empty);
    for _ in 0..8 * board.cells {
        let colour = Side::BOTH[random.random_range(0..2)];
        let cell = random.random_range(0..board.cells as Cell);
        let next = at.with(colour, Bitboard::of(cell) & board.empty(&at));
        if board.empty(&at).len() > target && board.winner(&next).is_none() {
            at = next;
        }
    }
    (3..=empty).contains(&board.empty(&at).len()).then_some(at)
}

/// Checks positions with at most `empty` empty cells against minimax.
fn for_small_positions<const W: usize>(
    seed: u64,
    empty: usize,
    mut check: impl FnMut(&mut Judge<W>, &Board<W>, Position<W>),
) {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut left = 60 * trials();
    while left > 0 {
        let size = [(); 2].map(|()| random.random_range(if W == 1 { 1..=6 } else { 8..=9 }));
        let board = board(size[0], size[1]);
        if let Some(at) = scatter(&board, empty, &mut random) {
            check(&mut Judge::new(size, None), &board, at);
            left -= 1;
        }
    }
}

/// The same, and then positions with any number against the table.
fn for_positions(
    seed: u64,
    empty: usize,
    mut check: impl FnMut(&mut Judge<1>, &Board<1>, Position<1>),
) {
    for_small_positions(seed, empty, &mut check);
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut judge = Judge::new(TABLE.size, Some(&TABLE.oracle));
    let board = judge.board.clone();
    for _ in 0..400 * trials() {
        let empty = random.random_range(8..=board.cells);
        if let Some(at) = scatter(&board, empty, &mut random) {
            check(&mut judge, &board, at);
        }
    }
}

#[test]
fn dead_cells_decide_no_completion() {
    for_small_positions::<1>(1, 9, |judge, board, at| {
        for colour in Side::BOTH {
            let gains = board.gains(&at, colour);
            for (at, dead) in [
                (at.with(colour, gains.captured), gains.dead),
                (at, board.cut_off(&at, colour)),
            ] {
                let rest: Vec<Cell> = (board.empty(&at) - dead).members().collect();
                for pick in 0..1 << rest.len() {
                    let picked: Bitboard<1> = (0..rest.len())
                        .filter(|i| pick >> i & 1 == 1)
                        .map(|i| rest[i])
                        .collect();
                    let stones = at.stones(colour) | picked;
                    assert_eq!(
                        judge.is_joined(stones, colour),
                        judge.is_joined(stones | dead, colour),
                        "{at:?}"
                    );
                }
            }
        }
    });
}

#[test]
fn filling_in_keeps_the_winner_and_the_winning_moves() {
    for_positions(2, 10, |judge, board, at| {
        let filled = board.fill(&at).position;
        assert_eq!(judge.winner(at), judge.winner(filled), "{at:?}");
        for cell in board.empty(&filled).members() {
            assert_eq!(
                judge.winner(at.after(cell)),
                judge.winner(filled.after(cell)),
                "{at:?}"
            );
        }
    });
}

#[test]
fn threats_win_within_their_shrunken_carriers() {
    let mut connections = Connections::default();
    for_positions(3, 13, |judge, board, at| {
        connections.search(board, &at, at.mover, Goal::Win);
        for threat in &connections.threats {
            let next = threat.key.map_or(
                Position {
                    mover: !at.mover,
                    ..at
                },
                |key| at.after(key),
            );
            assert!(
                judge.carries(next, at.mover, threat.carrier & board.empty(&next)),
                "{at:?}"
            );
            assert!(
                judge.carries(at, at.mover, board.shrink(&at, at.mover, threat.carrier)),
                "{at:?}"
            );
        }
    });
}

#[test]
fn the_ziggurat_is_found() {
    let board = board::<1>(3, 4);
    let at = Position {
        stones: [0b100, 0b1_0011].map(Bitboard::from_word),
        mover: WHITE,
    };
    assert!(Connections::default().search(&board, &at, BLACK, Goal::Win));
}

#[test]
fn pruning_leaves_a_winning_move() {
    let mut scratch = Scratch::default();
    for_positions(4, 12, |judge, board, at| {
        let nodes = Nodes {
            board: board.clone(),
        };
        if let Expansion::Open(notes) = nodes.expand(&at, &mut scratch) {
            let wins = notes
                .undominated(&scratch)
                .members()
                .any(|cell| judge.winner(at.after(cell)) == at.mover);
            assert_eq!(wins, judge.winner(at) == at.mover, "{at:?}");
        }
    });
}

#[test]
fn a_move_is_as_good_as_those_it_gains() {
    for_positions(5, 9, |judge, board, at| {
        for cell in board.empty(&at).members() {
            let gains = board.gains(&at.after(cell), at.mover).all();
            let lesser_wins = gains
                .members()
                .any(|lesser| judge.winner(at.after(lesser)) == at.mover);
            assert!(
                !lesser_wins || judge.winner(at.after(cell)) == at.mover,
                "{at:?}"
            );
        }
    });
}

fn check_answers<const W: usize>(judge: &mut Judge<W>, board: &Board<W>, at: Position<W>) {
    let (wins, best) = Solver::new(board.clone(), 0, 1)
        .answer(&at, &Controls::default())
        .unwrap();
    assert_eq!(wins, judge.winner(at) == at.mover, "{at:?}");
    assert!(board.empty(&at).holds(best), "{at:?}");
    assert_eq!(wins, judge.winner(at.after(best)) == at.mover, "{at:?}");
}

#[test]
fn answers_and_moves_are_right() {
    for_positions(6, 11, check_answers);
}

#[test]
fn wide_bit_sets_give_the_same_answers() {
    for_small_positions::<2>(7, 8, check_answers);
    for_small_positions::<6>(8, 7, check_answers);
}

/// Searches deep enough to pass carriers upwards.
#[test]
fn every_stored_carrier_holds() {
    let mut judge = Judge::<1>::new(TABLE.size, Some(&TABLE.oracle));
    let solver = Solver::new(judge.board.clone(), 1 << 26, 1);
    for first in 0..judge.board.cells as Cell {
        for second in (0..judge.board.cells as Cell)
            .filter(|&second| second != first)
            .take(4 * trials())
        {
            solver.answer(&start().after(first).after(second), &Controls::default());
        }
    }
    let results: Vec<_> = solver.search.results().collect();
    assert!(results.iter().any(|&(_, _, work)| work > 3));
    for (at, proved, _) in results {
        let winner = if proved.wins { at.mover } else { !at.mover };
        assert!(judge.carries(at, winner, proved.proof), "{at:?}");
    }
}

/// Carriers past any table are checked by proving, afresh, the positions that they claim are still
/// won.
#[test]
fn large_carriers_hold_when_proved_again() {
    let board = board::<1>(7, 7);
    let [solver, checker] = [(); 2].map(|()| Solver::new(board.clone(), 1 << 26, 1));
    for opening in (0..25).rev().take(trials()) {
        solver.answer(&start().after(opening), &Controls::default());
    }
    for (at, proved, _) in solver.search.results() {
        let loser = if proved.wins { !at.mover } else { at.mover };
        let conceded = at.with(loser, board.empty(&at) - proved.proof);
        let (node, _) = checker.search.game().node(&conceded);
        let again = checker.search.prove(&node, &Controls::default()).unwrap();
        assert_eq!(again.wins, proved.wins, "{at:?}");
    }
}

#[test]
fn the_shortest_win_is_that_of_a_table_with_distances() {
    let board = board::<1>(4, 4);
    let table = solved(4, true);
    let mut random = ChaCha8Rng::seed_from_u64(9);
    for at in (0..300).filter_map(|round| scatter(&board, 6 + round % 8, &mut random)) {
        let value = table.value(&at.in_game()).unwrap();
        let left = shortest_win(&board, &at, &|| false).map(|cell| {
            table
                .value(&at.after(cell).in_game())
                .unwrap()
                .before(0, false)
        });
        let is_near = value.margin > 0 && value.plies < Some(8);
        assert!(
            left.map_or(!is_near, |left| left == value && value.margin > 0),
            "{at:?}"
        );
    }
}

#[test]
fn the_lookahead_finishes_a_game_on_any_board() {
    for (rows, columns) in [(1, 1), (1, 5), (5, 1), (5, 5)] {
        let board = board::<1>(rows, columns);
        let mut at = start();
        while let Some(cell) = good_move(&board, &at, &|| false) {
            assert!(board.empty(&at).holds(cell));
            at = at.after(cell);
        }
        let winner = if columns == 1 && rows > 1 {
            WHITE
        } else {
            BLACK
        };
        assert_eq!(board.winner(&at), Some(winner));
    }
}

#[test]
fn connections_that_run_out_of_memory_change_no_result() {
    let hex = Hex::<1>::new(4, 4, false).unwrap();
    let board = Board::<1>::of(&hex);
    let start = Position::of(&hex.start().unwrap());
    let work = [usize::MAX, 30_000, 0].map(|connection_bytes| {
        let mut board = board.clone();
        board.connection_bytes = connection_bytes;
        let search = Search::new(Nodes { board }, 1 << 24);
        let is_lost = |cell: &Cell| {
            let (node, _) = search.game().node(&start.after(*cell));
            !search.prove(&node, &Controls::default()).unwrap().wins
        };
        // The openings that win are those on the short diagonal.
        assert_eq!(Vec::from_iter((0..16).filter(is_lost)), [3, 6, 9, 12]);
        search.work().expanded
    });
    assert!(work[0] < work[2], "{work:?}");
}
