//! Finds colourings by their value and by their moves' values, on the diagram itself.
//!
//! It colours the cells in the diagram's order, depth first, and follows several walks at once: one
//! for the colouring, one for the same with the other side to move, and one for each move among
//! the cells so far. A prefix is dropped as soon as those walks rule it out. What can follow a
//! prefix depends only on where the walks stand, so a dead end is explored once, however many
//! prefixes lead to it.

use std::collections::{HashMap, HashSet};

use foregone_core::{
    job::Job,
    methods::Pattern,
    rules::{Result, Side, Value},
};

use super::{
    branch::Branch,
    table::{Root, StoneTable},
};
use crate::node::NodeId;

/// The most questions that a table may have.
pub const MOST_QUESTIONS: usize = 2;
/// About the memory of one remembered state, with the slack of its hash table.
const STATE_BYTES: u64 = 160;
/// The same for each of its moves.
const MOVE_BYTES: u64 = size_of::<Probe>() as u64;

/// How one question is read with one side to move.
pub struct Reading {
    pub root: Root,
    /// The player whose stones take the black branch.
    pub black: Side,
    /// The value for the mover that each constant tells, in Black's view.
    pub values: Vec<Option<Value>>,
}

/// The walks of all the questions for one position.
type Probe = [NodeId; MOST_QUESTIONS];

/// The stones of the first player and of the second, with a bit for each place.
pub type Stones = [u128; 2];

/// A place, or two that the mirror exchanges. Every walk reads a whole block before the next.
#[derive(Clone, Copy)]
struct Block {
    first: usize,
    len: usize,
}

/// What the places of a block hold.
type Filling = [Option<Side>; 2];

/// Where the walks for a colouring itself stand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Walks {
    /// The index of the next block.
    block: usize,
    mover: Side,
    own: Probe,
    /// With the other side to move.
    passed: Probe,
}

/// All that the future of a prefix depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    walks: Walks,
    /// The stones that each player has still to place.
    left: [usize; 2],
    /// After each move so far. They are sorted, and none is there more than twice.
    moves: Vec<Probe>,
}

/// What lies below a prefix.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Below {
    /// Nothing, whatever the prefix was.
    Nothing,
    Something,
    /// The visitor has had enough.
    Enough,
}

pub struct Search<'a> {
    table: &'a StoneTable,
    /// By the side to move, and then by question.
    readings: &'a [Vec<Reading>; 2],
    pattern: &'a Pattern,
    job: &'a Job,
    places: usize,
    blocks: Vec<Block>,
    /// The least margin of any position.
    worst: i16,
    /// Whether some colouring below fits, with any numbers of stones and any moves.
    possible: HashMap<Walks, bool>,
    dead_ends: HashSet<State>,
    remembered_bytes: u64,
    most_bytes: u64,
}

/// What the search asks of the game about the colourings that it comes to.
pub struct Hooks<'a> {
    /// Whether the game is over already, with these stones alone.
    pub is_over: &'a dyn Fn(Stones) -> bool,
    /// Takes a colouring that fits, and returns whether more are wanted.
    pub visit: &'a mut dyn FnMut(Stones) -> Result<bool>,
}

impl<'a> Search<'a> {
    pub fn new(
        table: &'a StoneTable,
        readings: &'a [Vec<Reading>; 2],
        places: usize,
        pattern: &'a Pattern,
        job: &'a Job,
    ) -> Search<'a> {
        let mut blocks = Vec::new();
        let mut first = 0;
        while first < places {
            let is_pair = table.mirror.is_some_and(|it| it.twin(first) != first);
            let len = 1 + usize::from(is_pair);
            blocks.push(Block { first, len });
            first += len;
        }
        let values = readings.iter().flatten().flat_map(|it| &it.values);
        Search {
            table,
            readings,
            pattern,
            job,
            places,
            blocks,
            worst: values.flatten().fold(0, |worst, it| worst.min(it.margin)),
            possible: HashMap::new(),
            dead_ends: HashSet::new(),
            remembered_bytes: 0,
            most_bytes: job.usable_memory() / 2,
        }
    }

    /// Visits the colourings with so many stones of each player. Returns whether more are wanted.
    pub fn run(&mut self, mover: Side, stones: [usize; 2], hooks: &mut Hooks) -> Result<bool> {
        let roots = |side: Side| {
            let readings = &self.readings[side];
            std::array::from_fn(|question| readings[question % readings.len()].root.node)
        };
        let walks = Walks {
            block: 0,
            mover,
            own: roots(mover),
            passed: roots(!mover),
        };
        let state = State {
            walks,
            left: stones,
            moves: Vec::new(),
        };
        Ok(self.explore(state, [0; 2], hooks)? != Below::Enough)
    }

    fn follows_moves(&self) -> bool {
        self.pattern.only_move || self.pattern.decisive
    }

    fn explore(&mut self, state: State, stones: Stones, hooks: &mut Hooks) -> Result<Below> {
        if !self.is_possible(state.walks)? || !self.moves_may_fit(&state)? {
            return Ok(Below::Nothing);
        }
        // The other patterns rule out a finished game by themselves, as all its values are equal.
        let pattern = self.pattern;
        let must_look = pattern.unfinished && !pattern.zugzwang && !self.follows_moves();
        if must_look && (hooks.is_over)(stones) {
            return Ok(Below::Something);
        }
        let Some(&block) = self.blocks.get(state.walks.block) else {
            let is_wanted = (hooks.visit)(stones)?;
            return Ok(if is_wanted {
                Below::Something
            } else {
                Below::Enough
            });
        };
        if self.dead_ends.contains(&state) {
            return Ok(Below::Nothing);
        }
        self.job.check_stopped()?;
        let mut below = Below::Nothing;
        for filling in self.fillings(block, state.left) {
            let mut next = self.advance(&state, block, filling)?;
            let mut stones = stones;
            for (offset, side) in filling.into_iter().enumerate() {
                if let Some(side) = side {
                    stones[side] |= 1 << (block.first + offset);
                    next.left[side] -= 1;
                }
            }
            below = below.max(self.explore(next, stones, hooks)?);
            if below == Below::Enough {
                return Ok(below);
            }
        }
        if below == Below::Nothing {
            self.make_room(STATE_BYTES + MOVE_BYTES * state.moves.len() as u64);
            self.dead_ends.insert(state);
        }
        Ok(below)
    }

    /// Forgets everything, if there is no memory for more.
    fn make_room(&mut self, bytes: u64) {
        self.remembered_bytes += bytes;
        if self.remembered_bytes > self.most_bytes {
            self.possible = HashMap::new();
            self.dead_ends = HashSet::new();
            self.remembered_bytes = 0;
        }
    }

    /// The ways to fill a block that leave room for the other stones. Those that take most of what
    /// is most plentiful come first, which leads to ordinary positions and not to extreme ones.
    fn fillings(&self, block: Block, left: [usize; 2]) -> Vec<Filling> {
        let empty = self.places - block.first - left[0] - left[1];
        let mut ranked = Vec::new();
        for filling in all_fillings(block) {
            let mut counts = [left[0], left[1], empty];
            let mut ways = 1;
            for side in &filling[..block.len] {
                let count = &mut counts[side.map_or(2, Side::index)];
                ways *= *count;
                *count = count.saturating_sub(1);
            }
            if ways > 0 {
                ranked.push((ways, filling));
            }
        }
        ranked.sort_by_key(|&(ways, _)| std::cmp::Reverse(ways));
        ranked.into_iter().map(|(_, filling)| filling).collect()
    }

    fn step(&self, mut probe: Probe, mover: Side, block: Block, filling: Filling) -> Result<Probe> {
        for (node, reading) in probe.iter_mut().zip(&self.readings[mover]) {
            let mut letters = filling;
            if reading.root.is_mirrored {
                letters[..block.len].reverse();
            }
            for &stone in &letters[..block.len] {
                let black = reading.black;
                let branch = Branch::select(stone == Some(black), stone == Some(!black));
                *node = self.table.diagram.child(*node, branch.index())?;
            }
        }
        Ok(probe)
    }

    fn step_walks(&self, walks: Walks, block: Block, filling: Filling) -> Result<Walks> {
        let mut next = walks;
        next.block += 1;
        next.own = self.step(walks.own, walks.mover, block, filling)?;
        if self.pattern.zugzwang || self.follows_moves() {
            next.passed = self.step(walks.passed, !walks.mover, block, filling)?;
        }
        Ok(next)
    }

    /// The state after a block, except that it has as many stones left.
    fn advance(&self, state: &State, block: Block, filling: Filling) -> Result<State> {
        let mover = state.walks.mover;
        let mut moves = Vec::new();
        if self.follows_moves() {
            for &probe in &state.moves {
                moves.push(self.step(probe, !mover, block, filling)?);
            }
            for offset in (0..block.len).filter(|&offset| filling[offset].is_none()) {
                let mut moved = filling;
                moved[offset] = Some(mover);
                moves.push(self.step(state.walks.passed, !mover, block, moved)?);
            }
            moves.sort_unstable();
            let runs = moves.chunk_by(|a, b| a == b);
            moves = runs.flat_map(|run| run.iter().take(2)).copied().collect();
        }
        Ok(State {
            walks: self.step_walks(state.walks, block, filling)?,
            left: state.left,
            moves,
        })
    }

    /// The value for the mover, once the walks have gone far enough to tell. A position that no
    /// question tells is a tie.
    fn value(&self, probe: Probe, mover: Side) -> Result<Option<Value>> {
        for (node, reading) in probe.into_iter().zip(&self.readings[mover]) {
            if !node.is_constant(self.table.constants) {
                return Ok(None);
            }
            let constant = self.table.value(reading.root, node)?;
            if let Some(value) = reading.values[constant as usize] {
                return Ok(Some(value));
            }
        }
        Ok(Some(Value::of(0)))
    }

    fn own_value_fits(&self, value: Value) -> bool {
        let pattern = self.pattern;
        let distance = pattern.distance.as_ref().zip(value.plies);
        pattern
            .outcome
            .is_none_or(|wanted| value.outcome() == wanted)
            && distance.is_none_or(|(wanted, plies)| wanted.contains(&plies))
            && (!self.follows_moves() || value.margin > self.worst)
    }

    /// Whether some colouring below has a fitting value, with each side to move.
    fn is_possible(&mut self, mut walks: Walks) -> Result<bool> {
        let pattern = self.pattern;
        let own = self.value(walks.own, walks.mover)?;
        if own.is_some_and(|value| !self.own_value_fits(value)) {
            return Ok(false);
        }
        let mut is_known = own.is_some();
        if pattern.zugzwang {
            let passed = self.value(walks.passed, !walks.mover)?;
            let least =
                |value: Option<Value>| pattern.grade(value.unwrap_or(Value::of(self.worst)));
            if least(own) + least(passed) >= 0 {
                return Ok(false);
            }
            is_known &= passed.is_some();
        } else {
            walks.passed = walks.own;
        }
        let Some(&block) = self.blocks.get(walks.block).filter(|_| !is_known) else {
            return Ok(true);
        };
        if let Some(&known) = self.possible.get(&walks) {
            return Ok(known);
        }
        self.job.check_stopped()?;
        let mut is_possible = false;
        for filling in all_fillings(block) {
            is_possible = self.is_possible(self.step_walks(walks, block, filling)?)?;
            if is_possible {
                break;
            }
        }
        self.make_room(STATE_BYTES);
        self.possible.insert(walks, is_possible);
        Ok(is_possible)
    }

    /// Whether the moves so far leave the pattern possible. After the last block, that means it fits.
    fn moves_may_fit(&self, state: &State) -> Result<bool> {
        let pattern = self.pattern;
        let mover = state.walks.mover;
        let own = self.value(state.walks.own, mover)?;
        // Until the position's own value is known, only a move of the highest grade is surely best.
        let best = pattern.grade(own.unwrap_or(Value::of(-self.worst)));
        let mut best_moves = 0;
        let mut has_worse_move = false;
        for &probe in &state.moves {
            if let Some(reply) = self.value(probe, !mover)? {
                let worth = reply.before(0, false);
                best_moves += usize::from(pattern.grade(worth) == best);
                has_worse_move |= own.is_some_and(|own| worth.margin < own.margin);
            }
        }
        let is_last = state.walks.block == self.blocks.len();
        let lacks_choice = is_last && self.follows_moves() && !has_worse_move;
        Ok(!(lacks_choice || (pattern.only_move && best_moves > 1)))
    }
}

fn all_fillings(block: Block) -> impl Iterator<Item = Filling> {
    let stone = |digit: usize| Branch::ALL[digit % 3].stone();
    (0..3usize.pow(block.len as u32)).map(move |number| {
        let second = if block.len == 2 {
            stone(number / 3)
        } else {
            None
        };
        [stone(number), second]
    })
}
