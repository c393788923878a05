//! Each rule against a plain minimax, on seeded positions of small boards.

use rustc_hash::FxHashMap;

use super::connections::{Connections, Goal};
use super::node::{Nodes, Scratch};
use super::{Bitboard, Board, Cell, Colour, Position, Solver, good_move};
use crate::methods::search::{Controls, Expansion, Provable};

const COLOURS: [Colour; 2] = [Colour::Black, Colour::White];

/// Knows only the rules. It finds chains cell by cell, sharing no geometry with [`Board`].
struct Minimax<const W: usize> {
    board: Board<W>,
    size: [i32; 2],
    memo: FxHashMap<Position<W>, Colour>,
}

impl<const W: usize> Minimax<W> {
    fn is_joined(&self, stones: Bitboard<W>, colour: Colour) -> bool {
        let ([rows, columns], axis) = (self.size, colour as usize);
        let place = |cell: Cell| [i32::from(cell) / columns, i32::from(cell) % columns];
        let mut stack: Vec<Cell> = stones.members().filter(|&cell| place(cell)[axis] == 0).collect();
        let mut left = stones;
        while let Some(from) = stack.pop().map(place) {
            if from[axis] == self.size[axis] - 1 {
                return true;
            }
            for (down, right) in [(-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0)] {
                let (row, column) = (from[0] + down, from[1] + right);
                let cell = (row * columns + column) as Cell;
                if (0..rows).contains(&row) && (0..columns).contains(&column) && left.holds(cell) {
                    left -= Bitboard::of(cell);
                    stack.push(cell);
                }
            }
        }
        false
    }

    fn winner(&mut self, at: Position<W>) -> Colour {
        if let Some(&winner) = self.memo.get(&at) {
            return winner;
        }
        let joined = COLOURS.into_iter().find(|&colour| self.is_joined(at.stones(colour), colour));
        let winner = joined.unwrap_or_else(|| {
            let wins = self.board.empty(&at).members().any(|cell| self.winner(at.after(cell)) == at.mover);
            if wins { at.mover } else { at.mover.other() }
        });
        self.memo.insert(at, winner);
        winner
    }

    fn carries(&mut self, at: Position<W>, winner: Colour, carrier: Bitboard<W>) -> bool {
        let empty = self.board.empty(&at);
        carrier.within(empty) && self.winner(at.with(winner.other(), empty - carrier)) == winner
    }
}

/// `HEX_TRIALS` multiplies the number of positions checked.
fn trials() -> usize {
    std::env::var("HEX_TRIALS").map_or(1, |n| n.parse().unwrap())
}

/// Checks unfinished positions with at most `empty` empty cells.
fn for_positions<const W: usize>(
    seed: u64,
    empty: usize,
    mut check: impl FnMut(&mut Minimax<W>, &Board<W>, Position<W>),
) {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut left = 150 * trials();
    while left > 0 {
        let sides = if W == 1 { 1..=6 } else { 8..=9 };
        let (rows, columns) = (random.usize(sides.clone()), random.usize(sides));
        let board = Board::new(rows, columns).unwrap();
        let mut at = Position { mover: COLOURS[random.usize(..2)], ..board.start() };
        let target = random.usize(empty - 3..=empty);
        for _ in 0..1000 {
            let (colour, cell) = (COLOURS[random.usize(..2)], random.u16(..board.cells as Cell));
            let next = at.with(colour, Bitboard::of(cell) & board.empty(&at));
            if board.empty(&at).len() > target && board.winner(&next).is_none() {
                at = next;
            }
        }
        if (3..=empty).contains(&board.empty(&at).len()) {
            let size = [rows as i32, columns as i32];
            check(&mut Minimax { board: board.clone(), size, memo: FxHashMap::default() }, &board, at);
            left -= 1;
        }
    }
}

#[test]
fn dead_cells_decide_no_completion() {
    for_positions::<1>(1, 9, |plain, board, at| {
        for colour in COLOURS {
            let gains = board.gains(&at, colour);
            for (at, dead) in [(at.with(colour, gains.captured), gains.dead), (at, board.cut_off(&at, colour))] {
                let rest: Vec<Cell> = (board.empty(&at) - dead).members().collect();
                for pick in 0..1 << rest.len() {
                    let picked: Bitboard<1> = (0..rest.len()).filter(|i| pick >> i & 1 == 1).map(|i| rest[i]).collect();
                    let stones = at.stones(colour) | picked;
                    assert_eq!(plain.is_joined(stones, colour), plain.is_joined(stones | dead, colour), "{at:?}");
                }
            }
        }
    });
}

#[test]
fn filling_in_keeps_the_winner_and_the_winning_moves() {
    for_positions::<1>(2, 10, |plain, board, at| {
        let filled = board.fill(&at).position;
        assert_eq!(plain.winner(at), plain.winner(filled), "{at:?}");
        for cell in board.empty(&filled).members() {
            assert_eq!(plain.winner(at.after(cell)), plain.winner(filled.after(cell)), "{at:?}");
        }
    });
}

#[test]
fn threats_win_within_their_shrunken_carriers() {
    let mut connections = Connections::default();
    for_positions::<1>(3, 13, |plain, board, at| {
        connections.search(board, &at, at.mover, Goal::Win);
        for threat in &connections.threats {
            let next = threat.key.map_or(Position { mover: at.mover.other(), ..at }, |key| at.after(key));
            assert!(plain.carries(next, at.mover, threat.carrier & board.empty(&next)), "{at:?}");
            assert!(plain.carries(at, at.mover, board.shrink(&at, at.mover, threat.carrier)), "{at:?}");
        }
    });
}

#[test]
fn the_ziggurat_is_found() {
    let board = Board::<1>::new(3, 4).unwrap();
    let at = board.position(Bitboard::of(2), [0, 1, 4].into_iter().collect(), Colour::White).unwrap();
    assert!(Connections::default().search(&board, &at, Colour::Black, Goal::Win));
}

#[test]
fn pruning_leaves_a_winning_move() {
    let mut scratch = Scratch::default();
    for_positions::<1>(4, 12, |plain, board, at| {
        if let Expansion::Open(notes) = (Nodes { board: board.clone() }).expand(&at, &mut scratch) {
            let wins = notes.undominated(&scratch).members().any(|cell| plain.winner(at.after(cell)) == at.mover);
            assert_eq!(wins, plain.winner(at) == at.mover, "{at:?}");
        }
    });
}

#[test]
fn a_move_is_as_good_as_those_it_gains() {
    for_positions::<1>(5, 9, |plain, board, at| {
        for cell in board.empty(&at).members() {
            let gains = board.gains(&at.after(cell), at.mover).all();
            let lesser_wins = gains.members().any(|lesser| plain.winner(at.after(lesser)) == at.mover);
            assert!(!lesser_wins || plain.winner(at.after(cell)) == at.mover, "{at:?}");
        }
    });
}

fn check_answers<const W: usize>(plain: &mut Minimax<W>, board: &Board<W>, at: Position<W>) {
    let solver = Solver::new(board.clone(), 0);
    let answer = solver.prove(&at, &Controls::default()).unwrap();
    assert_eq!(answer.wins, plain.winner(at) == at.mover, "{at:?}");
    assert_eq!(answer.wins, plain.winner(board.play(&at, answer.best.unwrap()).unwrap()) == at.mover, "{at:?}");
    for (cell, wins) in solver.prove_moves(&at, &Controls::default()) {
        assert_eq!(wins, Some(plain.winner(at.after(cell)) == at.mover), "{at:?}");
    }
}

#[test]
fn answers_and_moves_are_right() {
    for_positions::<1>(6, 11, check_answers);
}

#[test]
fn wide_bit_sets_give_the_same_answers() {
    for_positions::<2>(7, 8, check_answers);
    for_positions::<6>(8, 7, check_answers);
}

/// Searches deep enough to pass carriers upwards, and checks each entry that minimax can reach.
#[test]
fn every_stored_carrier_holds() {
    let mut checked = 0;
    for (rows, columns) in [(5, 5), (5, 6), (6, 6)] {
        let board = Board::<1>::new(rows, columns).unwrap();
        let solver = Solver::new(board.clone(), 1 << 24);
        solver.prove_moves(&board.start(), &Controls::default());
        let mut plain = Minimax { board, size: [rows as i32, columns as i32], memo: FxHashMap::default() };
        solver.search().each_proved(|at, proved, work| {
            if work > 1 && proved.proof.len() <= 11 {
                assert!(
                    plain.carries(at, if proved.wins { at.mover } else { at.mover.other() }, proved.proof),
                    "{at:?}"
                );
                checked += 1;
            }
        });
    }
    assert!(checked > 0);
}

/// Carriers too large for minimax are checked by proving, afresh, the positions that they claim are still won.
#[test]
fn large_carriers_hold_when_proved_again() {
    let board = Board::<1>::new(7, 7).unwrap();
    let [solver, checker] = [(); 2].map(|()| Solver::new(board.clone(), 1 << 26));
    for opening in (0..25).rev().take(3 * trials()) {
        solver.prove(&board.start().after(opening), &Controls::default());
    }
    solver.search().each_proved(|at, proved, _| {
        let loser = if proved.wins { at.mover.other() } else { at.mover };
        let conceded = at.with(loser, board.empty(&at) - proved.proof);
        assert_eq!(checker.prove(&conceded, &Controls::default()).unwrap().wins, proved.wins, "{at:?}");
    });
}

#[test]
fn advice_finishes_a_game_on_any_board() {
    for (rows, columns) in [(1, 1), (1, 5), (5, 1), (5, 5)] {
        let board = Board::<1>::new(rows, columns).unwrap();
        let mut at = board.start();
        while let Some(cell) = good_move(&board, &at) {
            at = board.play(&at, cell).unwrap();
        }
        assert_eq!(board.winner(&at), Some(if columns == 1 && rows > 1 { Colour::White } else { Colour::Black }));
    }
}
