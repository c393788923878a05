//! The examples that the network is fitted to: positions that the prover has proved, with what the
//! network was told when it first met them.

use foregone_core::{
    methods::search::{Child, Controls, Expansion, Provable, Proved, Search},
    rules::Result,
};
use parking_lot::Mutex;
use rand::{RngExt, rngs::ChaCha8Rng};
use rustc_hash::FxHashMap;

use super::{
    board::{Board, Position},
    cell_set::Cell,
    features::{FEATURES, Features},
    node::{Nodes, Notes, Scratch},
};
use crate::{bitboard::Bitboard, rules::Hex};

/// The boards' sides, each with the fewest stones to start from.
const BOARDS: [(usize, usize); 10] = [
    (7, 1),
    (8, 2),
    (8, 2),
    (8, 2),
    (8, 3),
    (8, 3),
    (8, 4),
    (8, 6),
    (9, 9),
    (11, 32),
];
/// The most expansions that are spent on one position of up to 64 cells, and on a larger one.
const MOST_WORK: [u64; 2] = [20_000, 6_000];
/// Cheaper proofs are thinned in proportion, since little is saved by ordering them well.
pub const FULL_WORK: u32 = 4;
/// Features are kept in a byte each, in steps of this many to a unit.
const STEPS: f32 = 32.0;

/// A move's features, rounded.
pub type Packed = [i8; FEATURES];

#[inline(always)]
pub fn unpack(packed: &Packed) -> Features {
    let mut features = [0.0; FEATURES];
    for (feature, &byte) in features.iter_mut().zip(packed) {
        *feature = f32::from(byte) / STEPS;
    }
    features
}

/// A proved position.
pub struct Example {
    /// The features of each undominated move.
    pub moves: Vec<Packed>,
    pub wins: bool,
    /// The place in `moves` of the winning move, or else of the one that took longest to refute.
    pub best: Option<usize>,
    /// The expansions that the proof took.
    pub work: u32,
}

/// The undominated moves of a position, and their features.
type Seen<const W: usize> = (Bitboard<W>, Vec<Packed>);

/// The prover's nodes, noting the features of each. They cannot be found again afterwards, because
/// they depend on the lessons learned until then.
struct Recorder<const W: usize> {
    nodes: Nodes<W>,
    seen: Mutex<FxHashMap<Position<W>, Seen<W>>>,
}

impl<const W: usize> Provable for Recorder<W> {
    type Position = Position<W>;
    type Key = Position<W>;
    type Move = Cell;
    type Proof = Bitboard<W>;
    type Notes = Notes<W>;
    type Scratch = Scratch<W>;
    type Record = ();

    fn key(&self, at: &Position<W>) -> Position<W> {
        self.nodes.key(at)
    }

    fn expand(&self, at: &Position<W>, scratch: &mut Scratch<W>) -> Expansion<Self> {
        match self.nodes.expand(at, scratch) {
            Expansion::Settled(proved) => Expansion::Settled(same(&proved)),
            Expansion::Open(notes) => {
                let pack = |features: &Features| features.map(|x| (x * STEPS).round() as i8);
                let features = scratch.features.iter().map(pack).collect();
                let moves = self.nodes.undominated(&notes, scratch);
                let mut seen = self.seen.lock();
                seen.insert(*at, (moves, features));
                Expansion::Open(notes)
            }
        }
    }

    fn children(&self, at: &Position<W>, notes: &Notes<W>, out: &mut Vec<Child<Self>>) {
        self.nodes.list_children(at, notes, out);
    }

    fn refute(&self, at: &Position<W>, notes: &mut Notes<W>, mv: Cell, proof: Bitboard<W>) {
        self.nodes.refute(at, notes, mv, proof);
    }

    fn won(&self, at: &Position<W>, mv: Cell, proof: Bitboard<W>) -> Bitboard<W> {
        self.nodes.won(at, mv, proof)
    }

    fn lost(&self, at: &Position<W>, notes: &Notes<W>) -> Bitboard<W> {
        self.nodes.lost(at, notes)
    }

    fn learn(&self, at: &Position<W>, proved: &Proved<Self>, work: u64, scratch: &mut Scratch<W>) {
        self.nodes.learn(at, &same(proved), work, scratch);
    }

    fn bare_proof(&self, at: &Position<W>) -> Bitboard<W> {
        self.nodes.bare_proof(at)
    }

    fn record(_: Position<W>, _: Proved<Self>, _: u32) {}

    fn from_record((): ()) -> Option<(Position<W>, Proved<Self>, u32)> {
        None
    }
}

/// The same result, for another kind of node.
fn same<A: Provable, B: Provable<Move = A::Move, Proof = A::Proof>>(
    proved: &Proved<A>,
) -> Proved<B> {
    Proved {
        wins: proved.wins,
        best: proved.best,
        proof: proved.proof,
    }
}

/// Proves random positions for so many expansions, and makes examples of the results.
pub fn gather(mut work_left: u64, random: &mut ChaCha8Rng) -> Result<Vec<Example>> {
    let mut examples = Vec::new();
    while work_left > 0 {
        let (side, fewest) = BOARDS[random.random_range(0..BOARDS.len())];
        let stones = fewest + random.random_range(0..4);
        let hex = Hex::<2>::new(side, side, false)?;
        let is_wide = hex.cells() > 64;
        let most_work = MOST_WORK[usize::from(is_wide)].min(work_left);
        let work = if is_wide {
            gather_one::<2>(Board::of(&hex), stones, most_work, random, &mut examples)
        } else {
            gather_one::<1>(Board::of(&hex), stones, most_work, random, &mut examples)
        };
        work_left = work_left.saturating_sub(work);
    }
    Ok(examples)
}

/// Searches one position with up to so many random stones. Returns the work done.
fn gather_one<const W: usize>(
    board: Board<W>,
    stones: usize,
    most_work: u64,
    random: &mut ChaCha8Rng,
    examples: &mut Vec<Example>,
) -> u64 {
    let mut at = Position::START;
    for _ in 0..stones {
        let cell = random.random_range(0..board.cells as Cell);
        if board.empty(&at).holds(cell) {
            at = at.after(cell);
        }
    }
    let nodes = Nodes::new(board);
    let (root, _) = nodes.node(&at);
    let seen = Mutex::default();
    let search = Search::new(Recorder { nodes, seen }, 1 << 28);
    let controls = Controls {
        stop: &|| search.work().expanded > most_work,
        ..Controls::default()
    };
    search.prove(&root, &controls);
    let mut seen = search.game().seen.lock();
    let works: FxHashMap<_, _> = search.results().map(|(at, _, work)| (at, work)).collect();
    for (at, proved, work) in search.results() {
        if let Some((cells, moves)) = seen.remove(&at)
            && random.random_range(0..FULL_WORK) < work
        {
            let work_after = |cell| works.get(&search.game().nodes.node(&at.after(cell)).0);
            let best = if proved.wins {
                proved.best
            } else {
                cells.members().max_by_key(|&cell| work_after(cell))
            };
            examples.push(Example {
                moves,
                wins: proved.wins,
                best: cells.members().position(|cell| best == Some(cell)),
                work,
            });
        }
    }
    search.work().expanded
}
