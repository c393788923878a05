//! The move to play where nothing is proved: alpha-beta over every move, with a guess at the leaves.

use std::time::{Duration, Instant};

use foregone_core::{
    job::Job,
    methods::search::{Controls, Proofs},
    rules::Game,
};

use super::{
    board::{Board, Move},
    moves::Moves,
    pieces::{Bug, Piece, Pieces},
    rules::{Hive, Position},
    search::{MAX_PLIES, Search},
};

/// The score of a won game, to which the plies left are added, so that the winner hurries.
const WON: i32 = 1_000_000;
/// What it is worth to have so many of the cells round the other queen filled.
const SIEGE: [i32; 7] = [0, 0, 25, 65, 130, 240, 240];
/// What a piece that is free to move is worth, by [`Bug`].
const FREEDOM: [i32; 8] = [30, 12, 24, 15, 40, 36, 22, 12];
/// The most that a search for one move keeps. More would take long to give back when the time is up.
const MOST_BYTES: u64 = 256 << 20;

/// How well the mover stands.
fn guess(board: &Board) -> i32 {
    let free = board.tops() - board.pinned();
    let worth = |side: usize| {
        let (queen, own) = (Piece::queen(1 - side), Pieces::of(side));
        let is_near =
            |piece| board.placed.has(queen) && board.cell(piece).touches(board.cell(queen));
        let piece = |piece: Piece| match board.placed.has(queen)
            && board.cell(piece) == board.cell(queen)
        {
            true => 60,
            false if is_near(piece) && !board.raised.has(piece) => {
                FREEDOM[piece.bug() as usize] / 3
            }
            false => FREEDOM[piece.bug() as usize],
        };
        let freedom: i32 = (free & own).map(piece).sum();
        let (may_move, in_play) = (board.placed.has(Piece::queen(side)), board.placed & own);
        // An ant that comes in early is pinned for good.
        let spent = 8 * (in_play & Bug::Ant.pieces()).len() as i32;
        SIEGE[usize::from(board.siege(1 - side))] + 6 * in_play.len() as i32 - spent
            + freedom / (2 - may_move as i32)
    };
    worth(board.mover()) - worth(1 - board.mover())
}

struct Lookahead<'a> {
    barred: Vec<Board>,
    stop: &'a dyn Fn() -> bool,
    /// The move that last cut a search short with so many plies left.
    killers: [Move; MAX_PLIES as usize + 1],
    expanded: u32,
}

impl Lookahead<'_> {
    /// The score of a board that has been moved to, exact between the bounds. `None`: it was stopped.
    fn score(&mut self, board: &Board, plies: u8, mut low: i32, high: i32) -> Option<i32> {
        if let Some(end) = board.end() {
            return Some(i32::from(end.margin) * (WON + i32::from(plies)));
        }
        if self.barred.iter().any(|barred| barred.is_same(board)) {
            return Some(0);
        }
        if plies == 0 {
            return Some(guess(board));
        }
        self.expanded = self.expanded.wrapping_add(1);
        if self.expanded.is_multiple_of(16) && (self.stop)() {
            return None;
        }
        let mut moves = Moves::new();
        board.list_moves(&mut moves);
        board.order(
            &mut moves,
            self.killers[usize::from(plies)],
            1 - board.mover(),
            false,
        );
        for &mv in &moves {
            let score = -self.score(&board.after(mv), plies - 1, -high, -low)?;
            if score > low {
                (low, self.killers[usize::from(plies)]) = (score, mv);
            }
            if low >= high {
                break;
            }
        }
        Some(low)
    }
}

/// Looks one ply deeper at a time, up to `plies`. It looks at least one ply ahead, whatever `stop` says.
pub fn likely_move(at: &Position, plies: u8, stop: &dyn Fn() -> bool) -> Move {
    let killers = [Move::PASS; MAX_PLIES as usize + 1];
    let (mut lookahead, mut moves) = (
        Lookahead {
            barred: at.barred(),
            stop,
            killers,
            expanded: 0,
        },
        at.board.moves(),
    );
    for plies in 0..plies {
        let mut best = -2 * WON;
        // The best move so far is always first, so a pass that is cut short still counts.
        for place in 0..moves.len() {
            let Some(score) =
                lookahead.score(&at.board.after(moves[place]), plies, -2 * WON, -best)
            else {
                return moves[0];
            };
            if -score > best {
                best = -score;
                moves[..=place].rotate_right(1);
            }
        }
        if best.abs() >= WON || moves.len() == 1 {
            break;
        }
    }
    moves[0]
}

impl Hive {
    /// The move to play, after looking at most so many plies ahead and for at most so long, or until `stop` says yes.
    /// It is the quickest forced win if there is one within the depth that was reached. `None`: the game is over.
    pub fn best_move(
        &self,
        at: &Position,
        plies: Option<u32>,
        time: Option<Duration>,
        job: &Job,
        stop: &(dyn Fn() -> bool + Sync),
    ) -> Option<Move> {
        let (started, moves) = (Instant::now(), self.legal_moves(at));
        if moves.len() <= 1 {
            return moves.first().copied();
        }
        let is_past = |share: f64| {
            stop() || time.is_some_and(|time| started.elapsed().div_f64(share) >= time)
        };
        let plies = plies.map_or(MAX_PLIES, |plies| plies.clamp(1, MAX_PLIES.into()) as u8);
        // A proof sees further than the lookahead does in the same time, so it has the first part.
        let search = Search::new(self, job.usable_memory().min(MOST_BYTES) as usize);
        let proved = job.parallel(|| {
            let (threads, depth) = (job.threads(), Some(plies.into()));
            search.prove(
                at,
                &Controls {
                    threads,
                    stop: &|| is_past(0.4),
                    tables: None,
                    depth,
                },
            )
        });
        drop(search);
        Some(
            proved
                .ok()
                .flatten()
                .map_or_else(|| likely_move(at, plies, &|| is_past(0.95)), |(_, mv)| mv),
        )
    }
}
