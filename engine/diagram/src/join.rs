//! Pointwise operations on diagrams whose constants are values in rising order, and whose nodes
//! hold nothing but branches.

use std::hint::select_unpredictable;

use foregone_core::rules::Side;

use super::{
    key::{Key, Opcode},
    list::List,
    manager::Manager,
    node::NodeId,
    operation::{Halt, Operation, Triage},
};

/// The opcodes of these operations, in the narrow cache.
const JOIN_MAX: Opcode = Opcode::new(0);
const JOIN_MIN: Opcode = Opcode::new(1);
const RELABEL: Opcode = Opcode::new(2);

/// The pointwise maximum or minimum of two functions: the "apply" of a BDD package.
///
/// Each request says which of the two it wants, so one batch may hold both kinds.
pub struct Join {
    /// The number of constants.
    pub constants: u32,
}

/// A request of [`Join`]: two functions, and whether their maximum or their minimum is wanted.
#[derive(Clone, Copy)]
pub struct Operands {
    first: NodeId,
    /// The second id, plus [`WANTS_MIN`] for a minimum.
    second: u64,
}

const WANTS_MIN: u64 = 1 << 63;

impl Operands {
    /// Asks for the lesser of two functions at each word.
    #[inline(always)]
    pub fn min(f: NodeId, g: NodeId) -> Operands {
        Operands {
            first: f,
            second: g.get() | WANTS_MIN,
        }
    }

    /// Asks for the greater of two functions at each word.
    #[inline(always)]
    pub fn max(f: NodeId, g: NodeId) -> Operands {
        Operands {
            first: f,
            second: g.get(),
        }
    }

    /// Asks for the better of two functions for `side`, where the first player maximises.
    #[inline(always)]
    pub fn best(side: Side, f: NodeId, g: NodeId) -> Operands {
        select_unpredictable(
            side == Side::First,
            Operands::max(f, g),
            Operands::min(f, g),
        )
    }

    /// The same kind of request, of two other functions.
    #[inline(always)]
    fn with(self, f: NodeId, g: NodeId) -> Operands {
        Operands {
            first: f,
            second: g.get() | self.second & WANTS_MIN,
        }
    }

    #[inline(always)]
    fn wants_max(self) -> bool {
        self.second < WANTS_MIN
    }

    #[inline(always)]
    fn ids(self) -> [NodeId; 2] {
        [self.first, NodeId::new(self.second & !WANTS_MIN)]
    }
}

impl Join {
    /// The worst constant for `side`, which leaves the other operand of [`Operands::best`] as it
    /// is.
    #[inline(always)]
    pub fn worst(&self, side: Side) -> NodeId {
        match side {
            Side::First => NodeId::new(0),
            Side::Second => NodeId::constant(self.constants - 1),
        }
    }
}

impl<const N: usize> Operation<N> for Join {
    type Request = Operands;
    type Answer = NodeId;
    type Shift = ();
    const WIDE: bool = false;
    const GRAIN: usize = 16;

    #[inline(always)]
    fn triage(&self, operands: Operands) -> Triage<NodeId, Operands, ()> {
        let [first, second] = operands.ids().map(NodeId::get);
        let top = u64::from(self.constants - 1);
        let low = first.min(second);
        let high = first.max(second);
        // In these cases `low` is nowhere above `high`, unless it is the top constant.
        let is_known = (low == high) | (low == 0) | (low == top) | (high <= top);
        let known = select_unpredictable((low == top) == operands.wants_max(), low, high);
        let sorted = operands.with(NodeId::new(low), NodeId::new(high));
        Triage::Either(is_known, NodeId::new(known), sorted, ())
    }

    #[inline(always)]
    fn key(&self, operands: Operands) -> Key {
        let [f, g] = operands.ids();
        let opcode = select_unpredictable(operands.wants_max(), JOIN_MAX, JOIN_MIN);
        Key::binary(opcode, f, g)
    }

    #[inline(always)]
    fn prefetch(&self, manager: &Manager<N>, operands: Operands) {
        let [f, g] = operands.ids();
        manager.prefetch(f);
        manager.prefetch(g);
    }

    #[inline(always)]
    fn expand(
        &self,
        manager: &Manager<N>,
        requests: &[Operands],
        answers: &mut [NodeId],
    ) -> Result<(), Halt> {
        let mut children = List::<[Operands; N]>::with_capacity(requests.len());
        for operands in requests {
            let [f, g] = operands.ids();
            let f = manager.node(f);
            let g = manager.node(g);
            children.push(std::array::from_fn(|branch| {
                operands.with(f[branch], g[branch])
            }));
        }
        let mut results = List::filled(requests.len(), [NodeId::default(); N]);
        manager.apply(self, children.as_flattened(), results.as_flattened_mut())?;

        // Most joins return an operand, and need no visit to the unique table. The others are moved
        // to the front of `results`. Which it is cannot be predicted, so the loop does not branch.
        let mut places = List::filled(requests.len(), 0u32);
        let mut fresh = 0;
        for (place, (operands, children)) in requests.iter().zip(children.iter()).enumerate() {
            let result = results[place];
            let mut is_first = true;
            let mut is_second = true;
            for branch in 0..N {
                let [f, g] = children[branch].ids();
                is_first &= result[branch] == f;
                is_second &= result[branch] == g;
            }
            let [f, g] = operands.ids();
            answers[place] = select_unpredictable(is_second, g, f);
            results[fresh] = result;
            places[fresh] = place as u32;
            fresh += usize::from(!(is_first | is_second));
        }
        manager.make(&results[..fresh], |made, id| {
            answers[places[made] as usize] = id
        })
    }
}

/// Replaces the constants of a function, and takes its branches in another order.
pub struct Relabel<const N: usize> {
    /// Tells apart the relabellings that share a cache.
    pub mark: u32,
    /// What each constant becomes.
    pub constants: Vec<NodeId>,
    /// The old branch that each new one comes from.
    pub branches: [usize; N],
}

impl<const N: usize> Operation<N> for Relabel<N> {
    type Request = NodeId;
    type Answer = NodeId;
    type Shift = ();
    const WIDE: bool = false;
    const GRAIN: usize = 16;

    #[inline(always)]
    fn triage(&self, f: NodeId) -> Triage<NodeId, NodeId, ()> {
        match self.constants.get(f.index()) {
            Some(&constant) => Triage::Known(constant),
            None => Triage::Ask(f, ()),
        }
    }

    #[inline(always)]
    fn key(&self, f: NodeId) -> Key {
        Key::unary(RELABEL, self.mark, f)
    }

    #[inline(always)]
    fn prefetch(&self, manager: &Manager<N>, f: NodeId) {
        manager.prefetch(f);
    }

    fn expand(
        &self,
        manager: &Manager<N>,
        requests: &[NodeId],
        answers: &mut [NodeId],
    ) -> Result<(), Halt> {
        let reordered = |&f: &NodeId| {
            let node = manager.node(f);
            self.branches.map(|branch| node[branch])
        };
        let children: Vec<_> = requests.iter().map(reordered).collect();
        manager.rebuild(self, &children, answers)
    }
}
