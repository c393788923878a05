//! Proofs shifted to like positions.
//!
//! A *lesson* is what one proof shows: that a colour wins with certain stones and a carrier, even
//! if every other cell is the opponent's. Theorem: since an extra stone never hurts its owner, the
//! colour then wins any position in which it has those stones and the opponent has none in the
//! carrier. The colour of a dead stone affects no result, so such stones are left out of a lesson,
//! and count as the winner's in the position that it is applied to.
//!
//! A lesson that nearly fits proves nothing, but is a hint for the network.

use foregone_core::rules::Side;

use super::{
    block::each,
    board::{Board, Position},
    cell_set::Cell,
    connections::Threat,
    vectors::with_lanes,
};
use crate::bitboard::Bitboard;

/// The index is in pages, with a bit for each of this many lessons.
const PAGE: usize = 512;
/// The most pages for each colour. All of them are read at each expansion.
const MOST_PAGES: usize = 32;
/// How many of each colour's latest lessons give hints.
const RECENT: usize = 128;
/// How much a hint counts, by the number of cells in which its lesson does not fit.
const CLOSENESS: [f32; 4] = [1.0, 1.0, 0.3, 0.1];

type Bits = [u64; PAGE / 64];

#[derive(Clone, Copy)]
struct Lesson<const W: usize> {
    stones: Bitboard<W>,
    carrier: Bitboard<W>,
    /// The cell of the carrier that the winner must play first, or `None` if the opponent may start.
    key: Option<Cell>,
    /// How many more times it is spared when room is needed.
    credit: u8,
}

/// What the lessons that nearly fit say of one cell.
#[derive(Clone, Copy, Default)]
pub struct Hint {
    /// The closeness of the closest lesson whose key it is, and the sum over all such lessons.
    pub best_key: f32,
    pub keys: f32,
    /// The sum over the lessons that need a stone here.
    pub missing: f32,
    /// How many of the lessons that miss by one cell have it in their carriers.
    pub carried: f32,
}

/// What the lessons say of one colour in one position. It keeps its memory from one to the next.
#[derive(Default)]
pub struct Recalled<const W: usize> {
    /// Wins that are certain.
    pub threats: Vec<Threat<W>>,
    /// Indexed by cell.
    pub hints: Vec<Hint>,
    /// The number of lessons that miss by one, two and three cells.
    pub misses: [f32; 3],
}

impl<const W: usize> Recalled<W> {
    pub fn clear(&mut self, cells: usize) {
        self.threats.clear();
        self.hints.clear();
        self.hints.resize(cells, Hint::default());
        self.misses = [0.0; 3];
    }
}

/// One colour's wins, as one thread has found them.
#[derive(Default)]
pub struct Lessons<const W: usize> {
    lessons: Vec<Lesson<W>>,
    /// For each page and each cell, the lessons that a hostile stone there rules out.
    index: Vec<Bits>,
    /// The next lesson to be considered for replacement.
    hand: usize,
    recent: Vec<Lesson<W>>,
    learned: usize,
}

/// A position from one colour's side, either upright or turned half round.
#[derive(Clone, Copy)]
struct Query<const W: usize> {
    own: Bitboard<W>,
    hostile: Bitboard<W>,
    empty: Bitboard<W>,
    /// The number of cells, if it is turned.
    turned: Option<usize>,
}

impl<const W: usize> Query<W> {
    /// The position, with the dead hostile stones changed to `colour`, and its half turn.
    #[inline(always)]
    fn both(board: &Board<W>, at: &Position<W>, colour: Side) -> [Self; 2] {
        let upright = board.without_dead_stones(at, !colour);
        [(upright, None), (board.turned(&upright), Some(board.cells))].map(|(at, turned)| Self {
            own: at.stones(colour),
            hostile: at.stones(!colour),
            empty: board.empty(&at),
            turned,
        })
    }

    /// The empty ones of a lesson's `cells`, as they lie in the position that was asked about.
    #[inline(always)]
    fn upright(&self, cells: Bitboard<W>) -> Bitboard<W> {
        let cells = cells & self.empty;
        self.turned.map_or(cells, |count| cells.reversed(count))
    }
}

impl<const W: usize> Lessons<W> {
    /// Keeps a win of `colour` in `at`, which took so much `work` to prove. Its key, if it needs
    /// one, must be in its carrier.
    pub fn learn(
        &mut self,
        board: &Board<W>,
        at: &Position<W>,
        colour: Side,
        win: Threat<W>,
        work: u64,
    ) {
        let conceded = at.with(!colour, board.empty(at) - win.carrier);
        let lesson = Lesson {
            stones: board.without_dead_stones(&conceded, colour).stones(colour),
            carrier: win.carrier,
            key: win.key,
            credit: (work | 1).ilog2() as u8,
        };
        match self.recent.get_mut(self.learned % RECENT) {
            Some(oldest) => *oldest = lesson,
            None => self.recent.push(lesson),
        }
        self.learned += 1;
        let page_bytes = PAGE * size_of::<Lesson<W>>() + board.cells * size_of::<Bits>();
        // Lists that are growing may be half empty, and each colour has its own.
        let pages = (board.lesson_bytes() / 4 / page_bytes).min(MOST_PAGES);
        if self.lessons.len() < pages * PAGE {
            self.lessons.push(lesson);
            let pages = self.lessons.len().div_ceil(PAGE);
            self.index.resize(pages * board.cells, Bits::default());
            self.toggle(board, self.lessons.len() - 1);
        } else if pages > 0 {
            while let Some(credit) = self.lessons[self.hand].credit.checked_sub(1) {
                self.lessons[self.hand].credit = credit;
                self.hand = (self.hand + 1) % self.lessons.len();
            }
            self.toggle(board, self.hand);
            self.lessons[self.hand] = lesson;
            self.toggle(board, self.hand);
            self.hand = (self.hand + 1) % self.lessons.len();
        }
    }

    /// Puts a lesson into the index, or takes it out.
    fn toggle(&mut self, board: &Board<W>, number: usize) {
        let lesson = self.lessons[number];
        let page = &mut self.index[number / PAGE * board.cells..];
        for cell in (lesson.stones | lesson.carrier).members() {
            page[usize::from(cell)][number % PAGE / 64] ^= 1 << (number % 64);
        }
    }

    /// Finds the wins of `colour` that the lessons prove in `at`, and hints of others.
    pub fn recall(
        &mut self,
        board: &Board<W>,
        at: &Position<W>,
        colour: Side,
        out: &mut Recalled<W>,
    ) {
        with_lanes!(board.vectors, |_| {
            for query in Query::both(board, at, colour) {
                self.find_threats(board, &query, &mut out.threats);
                self.find_hints(&query, out);
            }
        });
    }

    #[inline(always)]
    fn find_threats(&mut self, board: &Board<W>, query: &Query<W>, threats: &mut Vec<Threat<W>>) {
        let pages = self.index.chunks_exact(board.cells);
        for (page, lessons) in pages.zip(self.lessons.chunks_mut(PAGE)) {
            let mut ruled_out = Bits::default();
            for cell in query.hostile.members() {
                for (all, some) in ruled_out.iter_mut().zip(&page[usize::from(cell)]) {
                    *all |= some;
                }
            }
            if ruled_out.iter().fold(!0, |all, word| all & word) == !0 {
                continue;
            }
            for (word, lessons) in ruled_out.into_iter().zip(lessons.chunks_mut(64)) {
                for bit in each(!word & !0u64 >> (64 - lessons.len())) {
                    let lesson = &mut lessons[bit];
                    // These must be played before the opponent moves, so there may be one at most.
                    let key = lesson.key.map_or(Bitboard::EMPTY, Bitboard::of);
                    let missing = (lesson.stones | key) - query.own;
                    if missing.len() <= 1 {
                        lesson.credit = lesson.credit.max(2);
                        threats.push(Threat {
                            key: query.upright(missing).first(),
                            carrier: query.upright(lesson.carrier | missing),
                        });
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn find_hints(&self, query: &Query<W>, out: &mut Recalled<W>) {
        for lesson in &self.recent {
            let missing = lesson.stones - query.own;
            let misses = (missing | lesson.carrier & query.hostile).len();
            let Some(&closeness) = CLOSENESS.get(misses) else {
                continue;
            };
            out.misses[misses.saturating_sub(1)] += 1.0;
            let key = lesson.key.map_or(Bitboard::EMPTY, Bitboard::of);
            if let Some(key) = query.upright(key).first() {
                let hint = &mut out.hints[usize::from(key)];
                hint.best_key = hint.best_key.max(closeness);
                hint.keys += closeness;
            }
            for cell in query.upright(missing).members() {
                out.hints[usize::from(cell)].missing += closeness;
            }
            if misses <= 1 {
                for cell in query.upright(lesson.carrier).members() {
                    out.hints[usize::from(cell)].carried += 1.0;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;
    use crate::rules::{BLACK, Hex};

    #[test]
    fn the_index_finds_what_a_scan_does_after_lessons_are_replaced() {
        let mut board = Board::<1>::of(&Hex::<1>::new(8, 8, false).unwrap());
        board.scratch_bytes = 600_000;
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut cells = |count: usize| -> Bitboard<1> {
            (0..count)
                .map(|_| random.random_range(0..64usize))
                .collect()
        };
        let mut lessons = Lessons::default();
        let mut found = 0;
        for round in 0..4 * PAGE {
            let stones = cells(3);
            let at = Position::START.with(BLACK, stones);
            let carrier = cells(12) - stones;
            let key = carrier.first().filter(|_| round % 2 == 0);
            lessons.learn(
                &board,
                &at,
                BLACK,
                Threat { key, carrier },
                round as u64 % 5,
            );
            let own = cells(20);
            let hostile = cells(4) - own;
            let empty = !(own | hostile);
            let query = Query {
                own,
                hostile,
                empty,
                turned: None,
            };
            let fits = |lesson: &&Lesson<1>| {
                let needed = lesson.stones | lesson.key.into_iter().collect();
                !(needed | lesson.carrier).meets(hostile) && (needed - own).len() <= 1
            };
            let expected = lessons.lessons.iter().filter(fits).count();
            let mut threats = Vec::new();
            lessons.find_threats(&board, &query, &mut threats);
            assert_eq!(threats.len(), expected);
            found += expected;
        }
        assert_eq!(lessons.lessons.len(), 2 * PAGE);
        assert!(found > 1000);
    }
}
