//! Hex as the search sees it: how a position is settled, which moves are tried, and how carriers
//! pass upwards.
//!
//! Every node is filled in, and is the lesser of itself and its half turn. A proof is a carrier.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foregone_core::{
    methods::search::{Child, Expansion, Numbers, Provable, Proved},
    rules::Side,
};

use super::{
    board::{Board, Position},
    cell_set::Cell,
    connections::{Goal, Threat},
    features::{Features, View, describe},
    inferior::Gains,
    lessons::Lessons,
    must_play::{Confinement, MustPlay},
    network::NETWORK,
    switches::Ordering,
    vectors::with_lanes,
};
use crate::{
    bitboard::Bitboard,
    rules::{BLACK, WHITE},
};

/// How many moves keep their order in the table. Any others are tried after them, by index.
const RANKED: usize = 24;
/// Lags are kept in steps of this many to a unit of log-odds.
const LAG_STEPS: f32 = 16.0;
/// For each unit that a move lags, the logarithm of how much later it is tried, and how much sooner
/// it should be refuted.
const LAG_HANDICAP: f32 = 0.5;
const LAG_EASE: f32 = 0.15;
/// A win needs one child, so each child's guess at it is below the parent's.
const WIN_SHARE: f32 = 0.6;

/// The places of the two views of a position.
const MOVER: usize = 0;
const OPPONENT: usize = 1;

/// The nodes of Hex on one board.
pub struct Nodes<const W: usize> {
    pub board: Board<W>,
    /// How many positions a lesson has settled, or shown a threat in.
    pub lesson_hits: AtomicU64,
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
    scores: Vec<f32>,
    scored: Vec<(f32, Cell)>,
    /// Indexed by the winner's colour.
    pub lessons: [Lessons<W>; 2],
}

impl<const W: usize> Notes<W> {
    /// The moves not yet refuted or pruned.
    pub fn open(&self) -> Bitboard<W> {
        self.must_play.region() - self.vulnerable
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
    pub fn new(board: Board<W>) -> Self {
        Self {
            board,
            lesson_hits: AtomicU64::new(0),
        }
    }

    /// The node that stands for `at`, and whether it is turned.
    pub fn node(&self, at: &Position<W>) -> (Position<W>, bool) {
        self.upright(self.board.fill(at).position)
    }

    /// The lesser of a position and its half turn, and whether that is the half turn.
    fn upright(&self, at: Position<W>) -> (Position<W>, bool) {
        let turned = self.board.turned(&at);
        let is_less = turned.stones.map(|set| set.0) < at.stones.map(|set| set.0);
        if is_less && self.board.switches.half_turns {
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

    /// The open moves, less those that another dominates, for the position just expanded in
    /// `scratch`.
    ///
    /// Theorem: a move that would gain cell `x` is at least as good as `x`, since it amounts to
    /// playing both. If it is refuted, its shrunken carrier leaves `x` out, so `x` is only put off
    /// here, and `refute` strikes it out.
    pub fn undominated(&self, notes: &Notes<W>, scratch: &Scratch<W>) -> Bitboard<W> {
        let gains = &scratch.views[MOVER].connections.gains;
        let mut kept = notes.open();
        for cell in notes.open().members() {
            if kept.holds(cell) && self.board.switches.dominated_moves {
                kept -= gains[usize::from(cell)].all();
            }
        }
        kept
    }

    /// The moves of `region` that some reply would leave dead. If that is every move, one must still
    /// be tried, so none counts.
    fn vulnerable(
        &self,
        at: &Position<W>,
        replies: &[Gains<W>],
        region: Bitboard<W>,
    ) -> Bitboard<W> {
        let empty = self.board.empty(at);
        let mut cells = Bitboard::EMPTY;
        for reply in empty.members() {
            let gains = &replies[usize::from(reply)];
            cells |= self.board.kill(at, reply, gains, region - cells).dead;
        }
        cells.only_if(cells != empty && self.board.switches.vulnerable_moves)
    }

    /// The result that a threat of `winner` proves, if it is their turn or it needs no key.
    fn settle(
        &self,
        at: &Position<W>,
        winner: Side,
        threats: &[Threat<W>],
    ) -> Option<Proved<Self>> {
        let wins = winner == at.mover;
        let threat = threats
            .iter()
            .filter(|threat| wins || threat.key.is_none())
            .min_by_key(|threat| threat.carrier.len())?;
        Some(Proved {
            wins,
            best: threat.key,
            proof: self.board.shrink(at, winner, threat.carrier),
        })
    }

    /// Settles a position by the rules, the cheapest first, or else finds the moves worth trying.
    fn examine(
        &self,
        at: &Position<W>,
        scratch: &mut Scratch<W>,
    ) -> Result<Notes<W>, Proved<Self>> {
        let board = &self.board;
        let mover = at.mover;
        let opponent = !at.mover;
        let settle =
            |winner, threats: &[Threat<W>]| self.settle(at, winner, threats).map_or(Ok(()), Err);
        if let Some(winner) = board.winner(at) {
            let key = None;
            let carrier = Bitboard::EMPTY;
            settle(winner, &[Threat { key, carrier }])?;
        }
        for (view, colour) in scratch.views.iter_mut().zip([mover, opponent]) {
            view.recalled.clear(board.cells);
            scratch.lessons[colour].recall(board, at, colour, &mut view.recalled);
            if !view.recalled.threats.is_empty() {
                self.lesson_hits.fetch_add(1, Relaxed);
                settle(colour, &view.recalled.threats)?;
            }
        }
        let [ours, theirs] = &mut scratch.views;
        theirs.connections.search(board, at, opponent, Goal::Win);
        settle(opponent, &theirs.connections.threats)?;
        let mut must_play = MustPlay::new(board.empty(at));
        for threat in theirs
            .connections
            .threats
            .iter()
            .chain(&theirs.recalled.threats)
        {
            if !must_play.region().within(threat.carrier) {
                must_play.add(board.shrink(at, opponent, threat.carrier));
            }
        }
        if !board.switches.must_play && !must_play.region().is_empty() {
            must_play = MustPlay::new(board.empty(at));
        }
        let notes = Notes {
            must_play,
            vulnerable: self.vulnerable(at, &theirs.connections.gains, must_play.region()),
            ranked: [0; RANKED],
            lags: [0; RANKED],
            len: 0,
            lead: 0.0,
            guess: Numbers::UNIT,
        };
        if notes.open().is_empty() {
            return Err(Proved {
                wins: false,
                best: None,
                proof: self.lost(at, &notes),
            });
        }
        ours.connections.search(board, at, mover, Goal::Threat);
        settle(mover, &ours.connections.threats)?;
        Ok(notes)
    }

    /// Orders the undominated moves, and guesses how the position will turn out.
    fn rank(&self, at: &Position<W>, notes: &mut Notes<W>, scratch: &mut Scratch<W>) {
        let board = &self.board;
        let moves = self.undominated(notes, scratch);
        let Scratch {
            views,
            features,
            scores,
            scored,
            ..
        } = scratch;
        if board.switches.ordering != Ordering::Cells {
            for view in views.iter_mut() {
                with_lanes!(board.vectors, |_| view.measure(board, board.empty(at)));
            }
        }
        scores.clear();
        match board.switches.ordering {
            Ordering::Network => {
                with_lanes!(board.vectors, |_| describe(
                    board,
                    at,
                    views,
                    [moves, notes.open()],
                    features
                ));
                let [lead, win_work, loss_work] =
                    with_lanes!(board.vectors, |_| NETWORK.judge(features, scores));
                notes.lead = lead;
                notes.guess = Numbers {
                    win: guess(win_work, lead) * WIN_SHARE,
                    loss: guess(loss_work, -lead),
                };
            }
            Ordering::Circuit => {
                let share =
                    |view: &View<W>, cell| view.circuit.flow(cell).through / view.circuit.total;
                let cells = moves.members().map(usize::from);
                scores.extend(
                    cells.map(|cell| share(&views[MOVER], cell) + share(&views[OPPONENT], cell)),
                );
            }
            Ordering::Cells => scores.resize(moves.len(), 0.0),
        }
        scored.clear();
        scored.extend(scores.iter().copied().zip(moves.members()));
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (rank, &(score, cell)) in scored.iter().take(RANKED).enumerate() {
            notes.ranked[rank] = cell;
            notes.lags[rank] = ((scored[0].0 - score) * LAG_STEPS) as u8;
            notes.len += 1;
        }
    }

    /// Appends the best of the open moves.
    pub fn list_children<G>(&self, at: &Position<W>, notes: &Notes<W>, out: &mut Vec<Child<G>>)
    where
        G: Provable<Position = Position<W>, Move = Cell>,
    {
        let count = notes.ranked().count();
        let width = 1 + (self.board.switches.focus * count).div_ceil(100);
        let unranked = notes
            .open()
            .first()
            .filter(|_| count == 0)
            .map(|cell| (cell, 0));
        // The search adds up the children's guesses at a loss, so each is only part of the whole.
        let loss = notes.guess.loss / (width.min(count).max(1) as f32).sqrt();
        let least_lag = notes.ranked().next().map_or(0, |(_, lag)| lag);
        for (mv, lag) in notes.ranked().take(width).chain(unranked) {
            let lag = f32::from(lag - least_lag) / LAG_STEPS;
            let guess = Numbers {
                loss: loss * (-LAG_EASE * lag).exp(),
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
}

/// A proof number from the network: the work expected, over a power of the chance that the
/// result is so.
fn guess(log_work: f32, log_odds: f32) -> f32 {
    log_work.clamp(0.0, 20.0).exp() * (1.0 + (-log_odds.clamp(-8.0, 8.0)).exp()).powf(1.7)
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
        match self.examine(at, scratch) {
            Ok(mut notes) => {
                self.rank(at, &mut notes, scratch);
                Expansion::Open(notes)
            }
            Err(proved) => Expansion::Settled(proved),
        }
    }

    fn children(&self, at: &Position<W>, notes: &Notes<W>, out: &mut Vec<Child<Self>>) {
        self.list_children(at, notes, out);
    }

    fn refute(&self, at: &Position<W>, notes: &mut Notes<W>, mv: Cell, proof: Bitboard<W>) {
        if !self.board.switches.must_play {
            // The opponent wins even if the mover has this cell, which says no more than that.
            return notes.must_play.add(self.board.empty(at) - Bitboard::of(mv));
        }
        let winner = !at.mover;
        let carrier = self.lift(at, mv, winner, proof);
        let refutation = self.board.shrink(at, winner, carrier);
        notes.must_play.add(refutation);
        // In a position that is its own half turn, so is each refutation.
        if self.board.turned(at) == *at && self.board.switches.half_turns {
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
            let kill = self.board.kill(at, reply, &gains, left);
            if !kill.dead.is_empty() {
                left -= kill.dead;
                carrier |= Bitboard::of(reply) | kill.captured;
            }
        }
        self.board.shrink(at, winner, carrier)
    }

    /// A win is a lesson only if it names a move that is in its carrier. A table's answer names
    /// none, and a move that shrinking has given to the loser need not win there.
    fn learn(&self, at: &Position<W>, proved: &Proved<Self>, work: u64, scratch: &mut Scratch<W>) {
        let carrier = proved.proof;
        let key = proved.best.filter(|&key| proved.wins && carrier.holds(key));
        if self.board.switches.lessons && key.is_some() == proved.wins {
            let winner = if proved.wins { at.mover } else { !at.mover };
            scratch.lessons[winner].learn(&self.board, at, winner, Threat { key, carrier }, work);
        }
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
