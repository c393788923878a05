//! Solves Pawns on three ranks as diagrams over words of files, by backing values up until they
//! stop changing.
//!
//! Every move but the last takes a pawn from home, so that happens within two rounds a file. The
//! caches are kept from round to round and from width to width, and most of each round is found in
//! them.

use foregone_core::{job::Layout, rules::Error};
use foregone_diagram::{
    self as diagram, CacheShape, Halt, Join, Key, Manager, Next, NodeId, Opcode, Operands,
    Operation, Relabel, Roots, Shape, SolvePlan, Triage,
};
use serde::{Deserialize, Serialize};

use super::{
    automaton::{Automaton, SCORES},
    board::Size,
    cover::{Coverage, EVERY_PLACEMENT, HOPELESS, Prefix},
    letters::{ENEMY_HOME, ENEMY_MIDDLE, LETTERS, OWN_HOME, OWN_MIDDLE, flipped},
    proof,
    variant::Variant,
};

/// A diagram has a constant for each of [`SCORES`].
pub const CONSTANTS: u32 = SCORES.len() as u32;
const BLANK: NodeId = NodeId::new(0);
/// The constant of the highest score.
const BEST: NodeId = NodeId::new(4);

/// The constant of a score.
fn constant(score: i8) -> NodeId {
    let lower = SCORES.iter().filter(|&&other| other < Some(score));
    NodeId::constant(lower.count() as u32)
}

const BEST_MOVE: Opcode = Opcode::new(3);
const COVER: Opcode = Opcode::new(4);

/// The most files of a diagram. `pawns:any` serves wider boards.
pub const MOST_FILES: usize = 255;

/// The width at which the search for an automaton of every width gives up. In misère play the
/// diagrams keep growing, and about threefold a file where captures are optional.
pub fn most_guessed_files(variant: Variant) -> usize {
    match (variant.misere, variant.forced_capture) {
        (false, _) => MOST_FILES,
        (true, false) => 9,
        (true, true) => 24,
    }
}

/// The solve plan: one width, or width after width until an automaton for all of them is proved.
pub struct Widths {
    only: Option<usize>,
    variant: Variant,
    coverage: Coverage,
}

/// The state of a solve between steps, which a checkpoint stores.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Status {
    /// The diagrams of the solved widths, and then the values so far of the current width.
    pub values: Vec<NodeId>,
    rounds: usize,
    pub automaton: Option<Automaton>,
}

impl Roots for Status {
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId> {
        self.values.iter_mut()
    }
}

impl Widths {
    pub fn new(size: Size) -> Widths {
        Widths {
            only: size.files,
            variant: size.variant,
            coverage: Coverage::new(size.files, size.variant),
        }
    }

    /// The choices that a saved [`Status`] depends on. The game is its own mirror image, so the
    /// direction in which files are read is not among them.
    pub fn layout(&self) -> Layout {
        let covers_all = |widest: usize| self.only.is_some_and(|files| files <= widest);
        diagram::layout()
            .with(
                "letters",
                [OWN_HOME, ENEMY_HOME, OWN_MIDDLE, ENEMY_MIDDLE],
                [1, 2, 4, 8],
            )
            .with(
                "scores",
                SCORES,
                [None, Some(-2), Some(-1), Some(1), Some(2)],
            )
            .with(
                "cover of unreachable positions",
                covers_all(EVERY_PLACEMENT),
                covers_all(8),
            )
    }

    /// The values one move earlier.
    fn back_up(
        &self,
        manager: &Manager<LETTERS>,
        values: NodeId,
        files: u32,
    ) -> Result<NodeId, Halt> {
        let flip = Relabel {
            mark: 0,
            constants: [0, 4, 3, 2, 1].map(NodeId::new).to_vec(),
            branches: std::array::from_fn(flipped),
        };
        let after_move = manager.apply_one(&flip, values)?;
        let best_of = |kinds| {
            let best_move = BestMove {
                files,
                kinds,
                crossing: constant(self.variant.crossing()),
            };
            manager.apply_one(&best_move, after_move)
        };
        let best = if self.variant.forced_capture {
            or_else(manager, best_of(Kinds::Captures)?, best_of(Kinds::Steps)?)?
        } else {
            best_of(Kinds::All)?
        };
        let cover = Cover {
            coverage: &self.coverage,
            stalemated: self.stalemated(),
            files,
        };
        manager.apply_one(&cover, (best, self.coverage.start()))
    }

    fn stalemated(&self) -> NodeId {
        constant(self.variant.stalemated())
    }
}

/// The function that equals `first`, except that it equals `second` where `first` is blank.
fn or_else(manager: &Manager<LETTERS>, first: NodeId, second: NodeId) -> Result<NodeId, Halt> {
    let join = Join {
        constants: CONSTANTS,
    };
    let best_where_blank = Relabel {
        mark: 1,
        constants: vec![BEST, BLANK, BLANK, BLANK, BLANK],
        branches: std::array::from_fn(|letter| letter),
    };
    let mask = manager.apply_one(&best_where_blank, first)?;
    let masked = manager.apply_one(&join, Operands::min(mask, second))?;
    manager.apply_one(&join, Operands::max(first, masked))
}

impl SolvePlan<LETTERS> for Widths {
    type State = Status;

    fn shape(&self) -> Shape {
        let files = self.only.unwrap_or(20) as f64;
        Shape {
            branches: LETTERS,
            constants: CONSTANTS,
            expected_nodes: (1_500.0 * files * files).min(25_000.0 * files),
            state_bytes: 0,
            narrow: CacheShape {
                parameter_bits: 24,
                ..CacheShape::for_joins(4.0)
            },
            wide: CacheShape::UNUSED,
        }
    }

    fn begin(&self) -> Status {
        Status {
            values: vec![self.stalemated()],
            ..Status::default()
        }
    }

    fn accepts(&self, state: &Status) -> bool {
        (1..=self.only.map_or(MOST_FILES, |_| 1)).contains(&state.values.len())
    }

    fn step(&self, manager: &Manager<LETTERS>, state: &mut Status, _: usize) -> Result<Next, Halt> {
        let last = state.values.len() - 1;
        let files = self.only.unwrap_or(last);
        let values = self.back_up(manager, state.values[last], files as u32)?;
        if values != state.values[last] {
            state.values[last] = values;
            state.rounds += 1;
            let fraction = self
                .only
                .map_or(0.0, |_| state.rounds as f64 / (1.5 * files as f64));
            return Ok(Next::Step(
                format!("width {files}, round {}", state.rounds),
                fraction,
            ));
        }
        if self.only.is_some() {
            return Ok(Next::Done);
        }
        let mut guesses = (0..=files / 2)
            .filter_map(|depth| Automaton::guess(|id| manager.node(id), &state.values, depth));
        state.automaton = guesses.find(|guess| {
            proof::prove(guess, None, self.variant, manager.progress())
                .is_ok_and(|fault| fault.is_none())
        });
        if state.automaton.is_some() {
            return Ok(Next::Done);
        }
        // A proof that was cut short says nothing about its guess.
        manager.progress().check().map_err(|_| Halt::Stopped)?;
        if files >= most_guessed_files(self.variant) {
            return Ok(Next::Fail(Error::Refused(format!(
                "the widths up to {files} gave no automaton that passes the proof, and there may be \
                 none; solve one width, as in pawns:{files}{}",
                self.variant
            ))));
        }
        state.rounds = 0;
        state.values.push(self.stalemated());
        Ok(Next::Step(format!("width {}", files + 1), 0.0))
    }
}

/// The value of the best move within the last `files` files. The operand gives the value of a move
/// as a function of the word that it leaves, still seen from the mover's side.
#[derive(Clone, Copy)]
struct BestMove {
    files: u32,
    kinds: Kinds,
    /// The value of reaching the far rank.
    crossing: NodeId,
}

/// The moves that a [`BestMove`] chooses among.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kinds {
    All,
    Steps,
    Captures,
}

/// The value of a step up in the node's file, if that file has this letter.
#[inline]
fn step_up(node: &[NodeId; LETTERS], letter: usize, crossing: NodeId) -> NodeId {
    match letter & (OWN_MIDDLE | ENEMY_MIDDLE) {
        OWN_MIDDLE if letter & ENEMY_HOME == 0 => crossing,
        0 if letter & OWN_HOME != 0 => node[letter ^ OWN_HOME ^ OWN_MIDDLE],
        _ => BLANK,
    }
}

/// For each letter that may follow the letter `here`, a request for the better of the two captures
/// between their files.
#[inline]
fn captures(
    manager: &Manager<LETTERS>,
    node: &[NodeId; LETTERS],
    here: usize,
    crossing: NodeId,
) -> [Operands; LETTERS] {
    const TAKEN: usize = OWN_MIDDLE ^ ENEMY_MIDDLE;
    let crosses = |from: usize, to: usize| from & OWN_MIDDLE != 0 && to & ENEMY_HOME != 0;
    let takes = |from: usize, to: usize| from & OWN_HOME != 0 && to & ENEMY_MIDDLE != 0;
    let after = |letter: usize, possible: bool| {
        if possible {
            manager.node(node[letter])
        } else {
            [BLANK; LETTERS]
        }
    };
    let left_home = after(here & !OWN_HOME, here & OWN_HOME != 0);
    let retaken = after(here ^ TAKEN, here & ENEMY_MIDDLE != 0);
    std::array::from_fn(|next| {
        let can_cross = crosses(here, next) || crosses(next, here);
        if can_cross && crossing == BEST {
            return Operands::max(BEST, BLANK);
        }
        let rightwards = if takes(here, next) {
            left_home[next ^ TAKEN]
        } else {
            BLANK
        };
        let leftwards = if takes(next, here) {
            retaken[next ^ OWN_HOME]
        } else {
            BLANK
        };
        // A capture from home needs an enemy pawn in one file's middle square, and a crossing needs
        // the mover's in the other's. So with a crossing, only one of these is not blank.
        match (can_cross, rightwards) {
            (false, _) => Operands::max(rightwards, leftwards),
            (true, BLANK) => Operands::max(crossing, leftwards),
            (true, _) => Operands::max(rightwards, crossing),
        }
    })
}

/// A request for the maximum of each pair of functions.
fn maxima(first: &[NodeId], second: &[NodeId]) -> Vec<Operands> {
    first
        .iter()
        .zip(second)
        .map(|(&f, &g)| Operands::max(f, g))
        .collect()
}

impl Operation<LETTERS> for BestMove {
    type Request = NodeId;
    type Answer = NodeId;
    type Shift = ();
    const WIDE: bool = false;
    const GRAIN: usize = 2;

    fn triage(&self, f: NodeId) -> Triage<NodeId, NodeId, ()> {
        if self.files == 0 {
            Triage::Known(BLANK)
        } else {
            Triage::Ask(f, ())
        }
    }

    fn key(&self, f: NodeId) -> Key {
        Key::unary(BEST_MOVE, (self.kinds as u32) << 8 | self.files, f)
    }

    fn prefetch(&self, manager: &Manager<LETTERS>, f: NodeId) {
        manager.prefetch(f);
    }

    fn expand(
        &self,
        manager: &Manager<LETTERS>,
        requests: &[NodeId],
        answers: &mut [NodeId],
    ) -> Result<(), Halt> {
        let max = Join {
            constants: CONSTANTS,
        };
        let nodes: Vec<_> = requests.iter().map(|&f| manager.node(f)).collect();
        for &child in nodes.as_flattened() {
            manager.prefetch(child);
        }
        let branches = || {
            nodes
                .iter()
                .flat_map(|node| (0..LETTERS).map(move |letter| (node, letter)))
        };
        let mut best: Vec<NodeId> = branches()
            .map(|(node, letter)| match self.kinds {
                Kinds::Captures => BLANK,
                Kinds::All | Kinds::Steps => step_up(node, letter, self.crossing),
            })
            .collect();

        if self.files > 1 && self.kinds != Kinds::Steps {
            let captures: Vec<_> = branches()
                .map(|(node, letter)| captures(manager, node, letter, self.crossing))
                .collect();
            let mut across = vec![BLANK; best.len()];
            manager.rebuild(&max, &captures, &mut across)?;
            best = manager.apply_all(&max, &maxima(&best, &across))?;
        }
        if self.files > 1 {
            // Where a move here gets the highest score, the later files need no look.
            let needed: Vec<_> = nodes
                .as_flattened()
                .iter()
                .zip(&best)
                .map(|(&child, &best)| if best == BEST { BLANK } else { child })
                .collect();
            let rest = BestMove {
                files: self.files - 1,
                ..*self
            };
            let later = manager.apply_all(&rest, &needed)?;
            best = manager.apply_all(&max, &maxima(&best, &later))?;
        }
        manager.make(best.as_chunks().0, |place, id| answers[place] = id)
    }
}

/// Completes a function of the last `files` files: it scores a stalemate where there is no move,
/// and is blank where the word is not covered.
struct Cover<'a> {
    coverage: &'a Coverage,
    stalemated: NodeId,
    files: u32,
}

impl Operation<LETTERS> for Cover<'_> {
    type Request = (NodeId, Prefix);
    type Answer = NodeId;
    type Shift = ();
    const WIDE: bool = false;
    const GRAIN: usize = 8;

    fn triage(&self, (f, prefix): (NodeId, Prefix)) -> Triage<NodeId, (NodeId, Prefix), ()> {
        match self.files {
            1.. if prefix != HOPELESS => Triage::Ask((f, prefix), ()),
            0 if self.coverage.holds(prefix) => {
                Triage::Known(if f == BLANK { self.stalemated } else { f })
            }
            _ => Triage::Known(BLANK),
        }
    }

    fn key(&self, (f, prefix): (NodeId, Prefix)) -> Key {
        Key::unary(COVER, self.files << 16 | u32::from(prefix), f)
    }

    fn prefetch(&self, manager: &Manager<LETTERS>, (f, _): (NodeId, Prefix)) {
        manager.prefetch(f);
    }

    fn expand(
        &self,
        manager: &Manager<LETTERS>,
        requests: &[(NodeId, Prefix)],
        answers: &mut [NodeId],
    ) -> Result<(), Halt> {
        let row = |&(f, prefix): &(NodeId, Prefix)| {
            let node = manager.node(f);
            std::array::from_fn(|letter| (node[letter], self.coverage.after(prefix, letter)))
        };
        let rows: Vec<_> = requests.iter().map(row).collect();
        let rest = Cover {
            files: self.files - 1,
            ..*self
        };
        manager.rebuild(&rest, &rows, answers)
    }
}
