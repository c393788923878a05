//! Hex as the search sees it: how a position is settled, which moves are tried, and how carriers
//! pass upwards.
//!
//! Every node is filled in, and is the lesser of itself and its half turn. A proof is a carrier.

use foregone_core::{
    methods::search::{Child, Expansion, Numbers, Provable, Proved},
    rules::Side,
};

use super::{
    board::{Board, Position},
    cell_set::Cell,
    connections::Goal,
    features::{Features, View, describe},
    inferior::Gains,
    must_play::{Confinement, MustPlay},
    network::NETWORK,
};
use crate::{
    bitboard::Bitboard,
    rules::{BLACK, WHITE},
};

/// How many moves keep their order in the table. Any others are tried after them, by index.
const RANKED: usize = 24;
/// Lags are kept in steps of this many to a unit of log-odds.
const LAG_STEPS: f32 = 16.0;
/// The share of the open moves that the search sees at once (focused proof-number search).
const FOCUS: f32 = 0.4;
/// For each unit that a move lags, the logarithm of how much later it is tried, and how much sooner
/// it should be refuted.
const LAG_HANDICAP: f32 = 0.5;
const LAG_EASE: f32 = 0.15;
/// A win needs one child, so each child's guess at it is below the parent's.
const WIN_SHARE: f32 = 0.45;

/// The places of the two views of a position.
const MOVER: usize = 0;
const OPPONENT: usize = 1;

/// The nodes of Hex on one board.
pub struct Nodes<const W: usize> {
    pub board: Board<W>,
}

/// The moves left in an open position.
#[derive(Clone, Copy)]
pub struct Notes<const W: usize> {
    must_play: MustPlay<W>,
    /// Cells that a reply would leave dead.
    ///
    /// Theorem: if any move wins, then passing does, or one that is not vulnerable does. For if a
    /// vulnerable move wins, the mover still wins after the reply, when the dead stone might as
    /// well be the opponent's. The winning move there wins here too, with fewer hostile stones;
    /// repeat the argument with it, on an ever fuller board.
    vulnerable: Bitboard<W>,
    /// The moves worth trying first, best first, each with how far its score lags behind the best
    /// one's.
    ranked: [Cell; RANKED],
    lags: [u8; RANKED],
    len: u8,
    guess: Numbers,
    /// The guessed log-odds that the mover wins.
    pub lead: f32,
}

/// One thread's working memory.
#[derive(Default)]
pub struct Scratch<const W: usize> {
    /// Indexed by [`MOVER`] and [`OPPONENT`].
    views: [View<W>; 2],
    pub features: Vec<Features>,
    scored: Vec<(f32, Cell)>,
}

impl<const W: usize> Notes<W> {
    /// The moves not yet refuted or pruned.
    pub fn open(&self) -> Bitboard<W> {
        self.must_play.region() - self.vulnerable
    }

    /// The open moves, less those that another dominates, for the position just expanded in
    /// `scratch`.
    ///
    /// Theorem: a move that would gain cell `x` is at least as good as `x`, since it amounts to
    /// playing both. If it is refuted, its shrunken carrier leaves `x` out, so `x` is only put off
    /// here, and `refute` strikes it out.
    pub fn undominated(&self, scratch: &Scratch<W>) -> Bitboard<W> {
        let gains = &scratch.views[MOVER].connections.gains;
        let mut kept = self.open();
        for cell in self.open().members() {
            if kept.holds(cell) {
                kept -= gains[usize::from(cell)].all();
            }
        }
        kept
    }

    /// The open moves that are ranked, best first, with their lags.
    pub fn ranked(&self) -> impl Iterator<Item = (Cell, u8)> + Clone {
        let open = self.open();
        self.ranked
            .into_iter()
            .zip(self.lags)
            .take(self.len.into())
            .filter(move |&(cell, _)| open.holds(cell))
    }
}

impl<const W: usize> Nodes<W> {
    /// The node that stands for `at`, and whether it is turned.
    pub fn node(&self, at: &Position<W>) -> (Position<W>, bool) {
        self.upright(self.board.fill(at).position)
    }

    /// The lesser of a position and its half turn, and whether that is the half turn.
    fn upright(&self, at: Position<W>) -> (Position<W>, bool) {
        let turned = self.board.turned(&at);
        if turned.stones.map(|set| set.0) < at.stones.map(|set| set.0) {
            (turned, true)
        } else {
            (at, false)
        }
    }

    /// The carrier of `winner`'s win just after `mv`, from the carrier of the node that stands for
    /// that position.
    fn lift(&self, at: &Position<W>, mv: Cell, winner: Side, carrier: Bitboard<W>) -> Bitboard<W> {
        let filled = self.board.fill(&at.after(mv));
        let carrier = if self.upright(filled.position).1 {
            carrier.reversed(self.board.cells)
        } else {
            carrier
        };
        carrier | filled.captured[winner]
    }

    /// Orders the undominated moves, and guesses how the position will turn out.
    fn rank(&self, at: &Position<W>, notes: &mut Notes<W>, scratch: &mut Scratch<W>) {
        let moves = notes.undominated(scratch);
        let Scratch {
            views,
            features,
            scored,
        } = scratch;
        for view in views.iter_mut() {
            view.measure(&self.board, self.board.empty(at));
        }
        describe(&self.board, at, views, moves, features);
        let mut cells = moves.members();
        scored.clear();
        let [lead, win_work, loss_work] = NETWORK.judge(features, |score| {
            if let Some(cell) = cells.next() {
                scored.push((score, cell));
            }
        });
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (rank, &(score, cell)) in scored.iter().take(RANKED).enumerate() {
            notes.ranked[rank] = cell;
            notes.lags[rank] = ((scored[0].0 - score) * LAG_STEPS) as u8;
            notes.len += 1;
        }
        notes.lead = lead;
        notes.guess = Numbers {
            win: guess(win_work, lead) * WIN_SHARE,
            loss: guess(loss_work, -lead),
        };
    }
}

/// A proof number from the network: the work expected, damped, over a power of the chance that the
/// result is so.
fn guess(log_work: f32, log_odds: f32) -> f32 {
    (0.7 * log_work.clamp(0.0, 20.0)).exp() * (1.0 + (-log_odds.clamp(-8.0, 8.0)).exp()).powf(1.7)
}

/// The cells that some reply would leave dead. If that is all of them, one must still be tried, so
/// none counts.
fn vulnerable<const W: usize>(replies: &[Gains<W>], empty: Bitboard<W>) -> Bitboard<W> {
    let cells = replies
        .iter()
        .fold(Bitboard::EMPTY, |cells, reply| cells | reply.dead);
    if cells == empty {
        Bitboard::EMPTY
    } else {
        cells
    }
}

impl<const W: usize> Provable for Nodes<W> {
    type Position = Position<W>;
    type Key = Position<W>;
    type Move = Cell;
    type Proof = Bitboard<W>;
    type Notes = Notes<W>;
    type Scratch = Scratch<W>;
    /// The words of Black's stones, White's and the carrier; whether White moves, and whether the
    /// mover wins; the best move; and the work.
    type Record = (Vec<u64>, [bool; 2], Option<Cell>, u32);

    fn key(&self, at: &Position<W>) -> Position<W> {
        *at
    }

    fn expand(&self, at: &Position<W>, scratch: &mut Scratch<W>) -> Expansion<Self> {
        let board = &self.board;
        let mover = at.mover;
        let opponent = !at.mover;
        let settled = |winner: Side, best, carrier| {
            Expansion::Settled(Proved {
                wins: winner == mover,
                best,
                proof: board.shrink(at, winner, carrier),
            })
        };
        if let Some(winner) = board.winner(at) {
            return settled(winner, None, Bitboard::EMPTY);
        }
        let theirs = &mut scratch.views[OPPONENT].connections;
        theirs.search(board, at, opponent, Goal::Win);
        let mut notes = Notes {
            must_play: MustPlay::new(board.empty(at)),
            vulnerable: vulnerable(&theirs.gains, board.empty(at)),
            ranked: [0; RANKED],
            lags: [0; RANKED],
            len: 0,
            lead: 0.0,
            guess: Numbers::UNIT,
        };
        for threat in &theirs.threats {
            if threat.key.is_none() {
                return settled(opponent, None, threat.carrier);
            }
            notes
                .must_play
                .add(board.shrink(at, opponent, threat.carrier));
        }
        if notes.open().is_empty() {
            return Expansion::Settled(Proved {
                wins: false,
                best: None,
                proof: self.lost(at, &notes),
            });
        }
        let ours = &mut scratch.views[MOVER].connections;
        ours.search(board, at, mover, Goal::Threat);
        let smallest = ours
            .threats
            .iter()
            .min_by_key(|threat| threat.carrier.len());
        if let Some(threat) = smallest {
            return settled(mover, threat.key, threat.carrier);
        }
        self.rank(at, &mut notes, scratch);
        Expansion::Open(notes)
    }

    fn children(&self, at: &Position<W>, notes: &Notes<W>, out: &mut Vec<Child<Self>>) {
        let count = notes.ranked().count();
        let width = 1 + (FOCUS * count as f32).ceil() as usize;
        let unranked = notes
            .open()
            .first()
            .filter(|_| count == 0)
            .map(|cell| (cell, 0));
        let least_lag = notes.ranked().next().map_or(0, |(_, lag)| lag);
        for (mv, lag) in notes.ranked().take(width).chain(unranked) {
            let lag = f32::from(lag - least_lag) / LAG_STEPS;
            let guess = Numbers {
                loss: notes.guess.loss * (-LAG_EASE * lag).exp(),
                ..notes.guess
            };
            let handicap = (LAG_HANDICAP * lag).exp();
            out.push(Child {
                mv,
                position: self.node(&at.after(mv)).0,
                again: false,
                guess,
                handicap,
            });
        }
    }

    fn refute(&self, at: &Position<W>, notes: &mut Notes<W>, mv: Cell, proof: Bitboard<W>) {
        let winner = !at.mover;
        let carrier = self.lift(at, mv, winner, proof);
        let refutation = self.board.shrink(at, winner, carrier);
        notes.must_play.add(refutation);
        // In a position that is its own half turn, so is each refutation.
        if self.board.turned(at) == *at {
            notes.must_play.add(refutation.reversed(self.board.cells));
        }
    }

    fn won(&self, at: &Position<W>, mv: Cell, proof: Bitboard<W>) -> Bitboard<W> {
        let carrier = self.lift(at, mv, at.mover, proof) | Bitboard::of(mv);
        self.board.shrink(at, at.mover, carrier)
    }

    /// The refutations leave only vulnerable cells. Those stay vulnerable if the replies and their
    /// gains stay empty.
    fn lost(&self, at: &Position<W>, notes: &Notes<W>) -> Bitboard<W> {
        let winner = !at.mover;
        let Confinement {
            union: mut carrier,
            region: mut left,
        } = notes.must_play.confine(notes.vulnerable);
        // Replies that are in the carrier already come first, to keep it small.
        let outside = self.board.empty(at) - carrier;
        for reply in carrier.members().chain(outside.members()) {
            if left.is_empty() {
                break;
            }
            let gains = self
                .board
                .gains(&at.with(winner, Bitboard::of(reply)), winner);
            if gains.dead.meets(left) {
                left -= gains.dead;
                carrier |= Bitboard::of(reply) | gains.captured;
            }
        }
        self.board.shrink(at, winner, carrier)
    }

    fn bare_proof(&self, at: &Position<W>) -> Bitboard<W> {
        self.board.empty(at)
    }

    fn record(at: Position<W>, proved: Proved<Self>, work: u32) -> Self::Record {
        let words = [at.stones[BLACK].0, at.stones[WHITE].0, proved.proof.0].concat();
        (words, [at.mover == WHITE, proved.wins], proved.best, work)
    }

    fn from_record(
        (words, [white_moves, wins], best, work): Self::Record,
    ) -> Option<(Position<W>, Proved<Self>, u32)> {
        let (&[black, white, carrier], []) = words.as_chunks::<W>() else {
            return None;
        };
        let at = Position {
            stones: [black, white].map(Bitboard),
            mover: if white_moves { WHITE } else { BLACK },
        };
        let proved = Proved {
            wins,
            best,
            proof: Bitboard(carrier),
        };
        Some((at, proved, work))
    }
}
