//! A mirror: a way to read a position as White sees it, so that the two sides share their work.
//!
//! In White's *view*, the colours are swapped, the values are negated, and some neighbouring
//! letters of the word are exchanged. White is then the player who maximises, as Black is in the
//! plain view. The recursion keeps each side's functions in that side's own view. So it needs only
//! maxima, and a subgame with its two functions swapped is the same subgame for the other side.
//!
//! That is true of any game and any choice of letters. It pays where the mirror is a symmetry of
//! the game, since then every function of White's is also one of Black's.

use serde::{Deserialize, Serialize};

use crate::{
    key::{Key, Opcode},
    manager::Manager,
    node::NodeId,
    operation::{Halt, Operation, Triage},
};

const REFLECT: Opcode = Opcode::new(4);

/// The letters that White's view exchanges. It has a bit for the first place of each pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Mirror(u64);

impl Mirror {
    /// The mirror that exchanges each of these cells with its twin, if that is always the cell
    /// itself or its neighbour in the list.
    pub fn of(cells: &[usize], twin: impl Fn(usize) -> Option<usize>) -> Option<Mirror> {
        let mut mirror = Mirror(0);
        for (place, &cell) in cells.iter().enumerate() {
            if !mirror.cuts_a_pair(place) && cells.get(place + 1) == Some(&twin(cell)?) {
                mirror.0 |= 1 << place;
            }
            if twin(cell)? != cells[mirror.twin(place)] {
                return None;
            }
        }
        Some(mirror)
    }

    /// Whether its pairs lie within so many letters, and do not overlap.
    pub fn fits(self, letters: usize) -> bool {
        self.0 & self.0 >> 1 == 0 && self.0 >> letters.saturating_sub(1) == 0
    }

    pub fn starts_a_pair(self, place: usize) -> bool {
        self.0 >> place & 1 == 1
    }

    /// Whether a cut before this place would separate a pair.
    pub fn cuts_a_pair(self, place: usize) -> bool {
        place > 0 && self.starts_a_pair(place - 1)
    }

    /// The place whose letter White's view reads at this one.
    pub fn twin(self, place: usize) -> usize {
        place + usize::from(self.starts_a_pair(place)) - usize::from(self.cuts_a_pair(place))
    }

    /// For each colouring of the letters at `places`, the index of the colouring that White sees.
    pub fn twin_colourings(self, places: std::ops::Range<usize>) -> Vec<u32> {
        const OF_ONE: [u32; 3] = [2, 1, 0];
        const OF_PAIR: [u32; 9] = [8, 5, 2, 7, 4, 1, 6, 3, 0];
        let mut twins = vec![0];
        for place in places.filter(|&place| !self.cuts_a_pair(place)) {
            let last_digits: &[u32] = if self.starts_a_pair(place) {
                &OF_PAIR
            } else {
                &OF_ONE
            };
            let base = last_digits.len() as u32;
            let longer = |twin: u32| last_digits.iter().map(move |last| base * twin + last);
            twins = twins.into_iter().flat_map(longer).collect();
        }
        twins
    }

    /// A function of the whole word in the other view. It is its own inverse.
    pub fn reflect(self, manager: &Manager<3>, constants: u32, f: NodeId) -> Result<NodeId, Halt> {
        let whole_word = Reflect {
            mirror: self,
            constants,
            place: 0,
        };
        manager.apply_one(&whole_word, f)
    }
}

/// Turns functions of the letters from `place` on to the other view.
struct Reflect {
    mirror: Mirror,
    constants: u32,
    place: usize,
}

impl Operation<3> for Reflect {
    type Request = NodeId;
    type Answer = NodeId;
    type Shift = ();
    const WIDE: bool = false;
    const GRAIN: usize = 16;

    #[inline(always)]
    fn triage(&self, f: NodeId) -> Triage<NodeId, NodeId, ()> {
        if f.is_constant(self.constants) {
            Triage::Known(NodeId::new(u64::from(self.constants) - 1 - f.get()))
        } else if self.place >= 64 {
            // Only a forged table is deeper than any word.
            Triage::Known(f)
        } else {
            Triage::Ask(f, ())
        }
    }

    #[inline(always)]
    fn key(&self, f: NodeId) -> Key {
        Key::unary(REFLECT, self.place as u32, f)
    }

    #[inline(always)]
    fn prefetch(&self, manager: &Manager<3>, f: NodeId) {
        manager.prefetch(f);
    }

    fn expand(
        &self,
        manager: &Manager<3>,
        requests: &[NodeId],
        answers: &mut [NodeId],
    ) -> Result<(), Halt> {
        let swapped = |f: NodeId| {
            let [white, empty, black] = manager.node(f);
            [black, empty, white]
        };
        let rows: Vec<[NodeId; 3]> = requests.iter().copied().map(swapped).collect();
        let is_pair = self.mirror.starts_a_pair(self.place);
        let rest = Reflect {
            place: self.place + 1 + usize::from(is_pair),
            ..*self
        };
        if !is_pair {
            return manager.rebuild(&rest, &rows, answers);
        }

        for &child in rows.as_flattened() {
            manager.prefetch(child);
        }
        let transposed = |row: &[NodeId; 3]| {
            let grid = row.map(swapped);
            [0, 1, 2].map(|second| grid.map(|first| first[second]))
        };
        let lower_rows: Vec<[NodeId; 3]> = rows.iter().flat_map(transposed).collect();
        let mut lower = vec![NodeId::default(); lower_rows.len()];
        manager.rebuild(&rest, &lower_rows, &mut lower)?;
        manager.make(lower.as_chunks().0, |place, id| answers[place] = id)
    }
}
