//! Each rule against a plain minimax on small boards, and against a complete table, on seeded
//! positions.
//!
//! The table is of 5x5, or the one at the path `HEX_TABLE`. `HEX_TRIALS` multiplies the number of
//! positions.

use std::sync::LazyLock;

use foregone_core::{
    entry::{Folder, Options, Oracle},
    job::{Job, Settings},
    methods::search::{Controls, Expansion, Provable, Proved, Search},
    rules::{Game, Side},
    table::Table,
};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};
use rustc_hash::FxHashMap;

use super::{
    block::each,
    board::{Board, Position},
    cell_set::Cell,
    connections::{Connections, Goal, Threat},
    lessons::Recalled,
    lookahead::good_move,
    node::{Nodes, Scratch},
    settings,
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

fn subsets(cells: Bitboard<1>) -> impl Iterator<Item = Bitboard<1>> {
    (0..1 << cells.len()).map(move |pick| {
        let picked = cells
            .members()
            .enumerate()
            .filter(|(i, _)| pick >> i & 1 == 1);
        picked.map(|(_, cell)| cell).collect()
    })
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
        ..Position::START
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
                for picked in subsets(board.empty(&at) - dead) {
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

/// Checks that `colour` wins by the threat's key, or by passing if it has none, within its carrier.
fn check_threat(judge: &mut Judge<1>, at: Position<1>, colour: Side, threat: &Threat<1>) {
    let at = Position {
        mover: colour,
        ..at
    };
    let passed = Position {
        mover: !colour,
        ..at
    };
    let next = threat.key.map_or(passed, |key| at.after(key));
    let empty = judge.board.empty(&next);
    assert!(
        threat.key.is_none_or(|key| threat.carrier.holds(key)),
        "{at:?}"
    );
    assert!(
        judge.carries(next, colour, threat.carrier & empty),
        "{at:?}"
    );
    let shrunken = judge.board.shrink(&at, colour, threat.carrier);
    assert!(judge.carries(at, colour, shrunken), "{at:?}");
}

#[test]
fn threats_win_within_their_shrunken_carriers() {
    let mut connections = Connections::default();
    for_positions(3, 13, |judge, board, at| {
        connections.search(board, &at, at.mover, Goal::Win);
        for threat in &connections.threats {
            check_threat(judge, at, at.mover, threat);
        }
    });
}

#[test]
fn every_jump_and_detour_holds() {
    let mut connections = Connections::default();
    let mut detours = 0;
    for_positions(10, 10, |_, board, at| {
        let colour = !at.mover;
        connections.search(board, &at, colour, Goal::Win);
        for from in board.empty(&at).members() {
            let jumps = &connections.steps.jumps[usize::from(from)];
            for slot in each(jumps.slots()) {
                let carrier = jumps.carriers[slot];
                let ends = Bitboard::of(from) | Bitboard::of(jumps.ends[slot]);
                assert!(carrier.within(board.empty(&at) - ends), "{at:?}");
                assert!(joins(board, at.with(colour, ends), ends, carrier), "{at:?}");
                detours += usize::from(carrier.len() > 3);
            }
        }
    });
    assert!(detours > 0);
}

/// Whether the player who has just moved can join `ends` within `carrier`. Its cells count as theirs
/// once they have gained them.
fn joins(board: &Board<1>, at: Position<1>, ends: Bitboard<1>, carrier: Bitboard<1>) -> bool {
    let colour = !at.mover;
    let gained = board.gains(&at, colour).all() & carrier;
    let at = at.with(colour, gained);
    let carrier = carrier - gained;
    let is_answered = |intrusion: Cell| {
        let left = carrier - Bitboard::of(intrusion);
        left.members().any(|reply| {
            let next = at.after(intrusion).after(reply);
            joins(board, next, ends, left - Bitboard::of(reply))
        })
    };
    ends.within(board.flood(ends.lowest(), at.stones(colour)))
        || (!carrier.is_empty() && carrier.members().all(is_answered))
}

#[test]
fn a_killed_move_might_as_well_be_the_opponents_stone() {
    let mut captured_too = 0;
    for_positions(11, 9, |judge, board, at| {
        let opponent = !at.mover;
        for reply in board.empty(&at).members() {
            let replied = at.with(opponent, Bitboard::of(reply));
            let gains = board.gains(&replied, opponent);
            for cell in board.empty(&replied).members().map(Bitboard::of) {
                let kill = board.kill(&at, reply, &gains, cell);
                if kill.dead.is_empty() {
                    continue;
                }
                captured_too += usize::from(cell.within(gains.captured));
                // It stays so whatever the mover has outside the cells that the reply captures.
                let others = board.empty(&replied) - kill.captured - cell;
                for more in [Bitboard::EMPTY, others & board.around(cell), others] {
                    let replied = replied.with(at.mover, more);
                    let winners = Side::BOTH.map(|owner| judge.winner(replied.with(owner, cell)));
                    assert_eq!(winners[0], winners[1], "{at:?}");
                }
            }
        }
    });
    assert!(captured_too > 0);
}

#[test]
fn dead_stones_decide_no_completion() {
    let mut changed = 0;
    for_small_positions::<1>(12, 7, |judge, board, at| {
        let empty = board.empty(&at);
        for colour in Side::BOTH {
            let fewer = board.without_dead_stones(&at, colour);
            changed += usize::from(fewer != at);
            for picked in subsets(empty) {
                let wins =
                    [at, fewer].map(|at| judge.is_joined(at.stones(colour) | picked, colour));
                assert_eq!(wins[0], wins[1], "{at:?}");
            }
        }
    });
    assert!(changed > 0);
}

/// Each proof is tried on positions that differ from its own in a few cells, and on their half
/// turns.
#[test]
fn lessons_hold_in_like_positions() {
    let mut judge = Judge::<1>::new(TABLE.size, Some(&TABLE.oracle));
    let board = judge.board.clone();
    let solver = Solver::new(board.clone(), 1 << 26, 1);
    let mut random = ChaCha8Rng::seed_from_u64(13);
    for at in (0..60 * trials()).filter_map(|_| scatter(&board, board.cells - 1, &mut random)) {
        solver.answer(&at, &Controls::default());
    }
    let mut scratch = Scratch::default();
    let mut recalled = Recalled::default();
    let mut threats = 0;
    for (at, proved, work) in solver.search.results() {
        solver
            .search
            .game()
            .learn(&at, &proved, work.into(), &mut scratch);
        for _ in 0..6 {
            let mut like = at;
            for _ in 0..random.random_range(1..=3) {
                let cell = Bitboard::of(random.random_range(0..board.cells as Cell));
                like.stones = like.stones.map(|stones| stones - cell);
                if let Some(&colour) = Side::BOTH.get(random.random_range(0..3)) {
                    like = like.with(colour, cell);
                }
            }
            if random.random() {
                like = board.turned(&like);
            }
            for colour in Side::BOTH {
                recalled.clear(board.cells);
                scratch.lessons[colour].recall(&board, &like, colour, &mut recalled);
                threats += recalled.threats.len();
                for threat in recalled.threats.iter().take(8) {
                    check_threat(&mut judge, like, colour, threat);
                }
            }
        }
    }
    assert!(threats > 100);
}

/// A table's win names no move, and does not mean that passing wins.
#[test]
fn a_win_without_a_move_in_its_carrier_is_no_lesson() {
    let nodes = Nodes::new(board::<1>(3, 3));
    let at = Position::START;
    for (best, count) in [(None, 0), (Some(0), 0), (Some(4), 2)] {
        let mut scratch = Scratch::default();
        let proof = nodes.board.empty(&at) - Bitboard::of(0);
        nodes.learn(
            &at,
            &Proved {
                wins: true,
                best,
                proof,
            },
            1,
            &mut scratch,
        );
        let mut recalled = Recalled::default();
        recalled.clear(nodes.board.cells);
        scratch.lessons[BLACK].recall(&nodes.board, &at, BLACK, &mut recalled);
        assert_eq!(recalled.threats.len(), count);
    }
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
        let nodes = Nodes::new(board.clone());
        if let Expansion::Open(notes) = nodes.expand(&at, &mut scratch) {
            let wins = nodes
                .undominated(&notes, &scratch)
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

/// Each value of each setting alone, and then seeded mixtures.
#[test]
fn no_setting_changes_an_answer_or_spoils_a_carrier() {
    let mut random = ChaCha8Rng::seed_from_u64(14);
    let declared = settings::declared();
    let mut choices = Vec::new();
    for setting in &declared {
        let others = setting
            .values
            .iter()
            .filter(|&value| *value != setting.default);
        choices.extend(others.map(|value| Settings::default().with(setting.name, value)));
    }
    for _ in 0..10 {
        choices.push(
            declared
                .iter()
                .fold(Settings::default(), |chosen, setting| {
                    chosen.with(setting.name, setting.values.choose(&mut random).unwrap())
                }),
        );
    }
    let mut judge = Judge::<1>::new(TABLE.size, Some(&TABLE.oracle));
    for chosen in choices {
        let mut board = judge.board.clone();
        settings::configure(&mut board, &chosen).unwrap();
        let empty = if board.switches.connections { 20 } else { 11 };
        let solver = Solver::new(board.clone(), 1 << 24, 1);
        for at in (0..10 * trials()).filter_map(|_| scatter(&board, empty, &mut random)) {
            let (wins, best) = solver.answer(&at, &Controls::default()).unwrap();
            assert_eq!(wins, judge.winner(at) == at.mover, "{chosen:?} {at:?}");
            assert_eq!(
                wins,
                judge.winner(at.after(best)) == at.mover,
                "{chosen:?} {at:?}"
            );
        }
        check_carriers(&mut judge, &solver);
    }
}

/// The expansions that prove an opening of 6x6 with one setting changed, unless they are over `most`.
fn work_with(name: &str, value: &str, most: u64) -> Option<u64> {
    let mut board = board::<1>(6, 6);
    settings::configure(&mut board, &Settings::default().with(name, value)).unwrap();
    let search = Solver::new(board, 1 << 26, 1).search;
    let controls = Controls {
        stop: &|| search.work().expanded > most,
        ..Controls::default()
    };
    let (root, _) = search.game().node(&Position::START.after(12));
    assert!(!search.prove(&root, &controls)?.wins);
    Some(search.work().expanded).filter(|&work| work <= most)
}

#[test]
fn vectors_change_no_work_and_the_rules_save_some() {
    let usual = work_with("vectors", "on", u64::MAX).unwrap();
    assert_eq!(work_with("vectors", "off", usual), Some(usual));
    for rule in ["connections", "must-play", "captured-cells"] {
        assert_eq!(work_with(rule, "off", usual), None, "{rule}");
    }
    assert_eq!(work_with("move-order", "cells", usual), None);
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
            solver.answer(
                &Position::START.after(first).after(second),
                &Controls::default(),
            );
        }
    }
    assert!(solver.search.results().any(|(_, _, work)| work > 3));
    check_carriers(&mut judge, &solver);
}

fn check_carriers(judge: &mut Judge<1>, solver: &Solver<1>) {
    for (at, proved, _) in solver.search.results() {
        let winner = if proved.wins { at.mover } else { !at.mover };
        assert!(judge.carries(at, winner, proved.proof), "{at:?}");
        if let Some(best) = proved.best.filter(|_| proved.wins) {
            assert_eq!(judge.winner(at.after(best)), winner, "{at:?}");
        }
    }
}

/// Carriers past any table are checked by proving, afresh, the positions that they claim are still
/// won.
#[test]
fn large_carriers_hold_when_proved_again() {
    let board = board::<1>(7, 7);
    let solver = Solver::new(board.clone(), 1 << 26, 1);
    let mut plain = board.clone();
    plain.switches.lessons = false;
    let checker = Solver::new(plain, 1 << 26, 1);
    for opening in (0..25).rev().take(trials()) {
        solver.answer(&Position::START.after(opening), &Controls::default());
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
        let mut at = Position::START;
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
    let work = [usize::MAX, 30_000, 0].map(|scratch_bytes| {
        let mut board = board.clone();
        board.scratch_bytes = scratch_bytes;
        let search = Search::new(Nodes::new(board), 1 << 24);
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
