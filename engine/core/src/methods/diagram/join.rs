//! Pointwise operations on diagrams whose constants are values in rising order, and whose nodes are all branches.
//!
//! Their keys are `| operand or parameter | 3 bits: operation | operand |`. These take operations 0 to 2.

use std::hint::select_unpredictable;

use super::{Core, Flow, NodeId, Operation, Triage};

/// The key of a one-word cache entry. `parameter` must fit in an id's bits, or in what the recipe's shape allows.
#[inline(always)]
pub fn key(parameter: u32, operation: u32, operand: NodeId, bits: u32) -> u128 {
    u128::from(u64::from(parameter) << 3 | u64::from(operation)) << (bits % 64)
        | u128::from(operand)
}

/// The greater, or the lesser, of two functions at each word. One batch may hold both kinds.
pub struct Join {
    /// The number of constants.
    pub constants: u32,
}

/// Two functions to join. The top bit of the second says that the lesser is wanted.
#[derive(Clone, Copy)]
pub struct Operands(NodeId, u32);

const LESSER: u32 = 1 << 31;

impl Operands {
    #[inline(always)]
    pub fn new(lesser: bool, f: NodeId, g: NodeId) -> Operands {
        Operands(f, g | if lesser { LESSER } else { 0 })
    }

    #[inline(always)]
    pub fn max(f: NodeId, g: NodeId) -> Operands {
        Operands(f, g)
    }

    #[inline(always)]
    fn ids(self) -> [NodeId; 2] {
        [self.0, self.1 & !LESSER]
    }
}

impl Join {
    /// The constant that leaves the other operand of such a join as it is.
    #[inline(always)]
    pub fn neutral(&self, lesser: bool) -> NodeId {
        if lesser { self.constants - 1 } else { 0 }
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
        let ([f, g], top) = (operands.ids(), self.constants - 1);
        let (f, g) = (f.min(g), f.max(g));
        // Then `f` is nowhere above `g`, unless it is the top constant.
        let is_known = (f == g) | (f == 0) | (f == top) | (g <= top);
        let known = select_unpredictable((f == top) == (operands.1 < LESSER), f, g);
        Triage::Either(is_known, known, Operands(f, g | operands.1 & LESSER), ())
    }

    #[inline(always)]
    fn key(&self, operands: Operands, bits: u32) -> u128 {
        key(operands.0, operands.1 / LESSER, operands.ids()[1], bits)
    }

    ids_are_answers!();

    #[inline(always)]
    fn prefetch(&self, core: &Core<N>, operands: Operands) {
        operands.ids().into_iter().for_each(|f| core.prefetch(f));
    }

    fn expand(&self, core: &Core<N>, requests: &[Operands], answers: &mut [NodeId]) -> Flow<()> {
        let branches = |operands: &Operands| {
            let (f, g) = (core.node(operands.ids()[0]), core.node(operands.ids()[1]));
            std::array::from_fn(|branch| Operands(f[branch], g[branch] | operands.1 & LESSER))
        };
        let children: Vec<[Operands; N]> = requests.iter().map(branches).collect();
        let mut results = vec![[0; N]; requests.len()];
        core.apply(self, children.as_flattened(), results.as_flattened_mut())?;
        // Most joins return an operand, and need no visit to the unique table.
        let (mut places, mut fresh) = (vec![0u32; requests.len()], 0);
        for (place, (operands, children)) in requests.iter().zip(&children).enumerate() {
            let result = results[place];
            let is = |side: usize| {
                (0..N).fold(true, |same, branch| {
                    same & (result[branch] == children[branch].ids()[side])
                })
            };
            let (first, second) = (is(0), is(1));
            answers[place] = operands.ids()[usize::from(second)];
            (results[fresh], places[fresh]) = (result, place as u32);
            fresh += usize::from(!(first | second));
        }
        core.make(&results[..fresh], |made, id| {
            answers[places[made] as usize] = id
        })
    }
}

/// A function with its constants replaced, and its branches taken in another order.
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
        self.constants
            .get(f as usize)
            .map_or(Triage::Ask(f, ()), |&constant| Triage::Known(constant))
    }

    #[inline(always)]
    fn key(&self, f: NodeId, bits: u32) -> u128 {
        key(self.mark, 2, f, bits)
    }

    ids_are_answers!();

    #[inline(always)]
    fn prefetch(&self, core: &Core<N>, f: NodeId) {
        core.prefetch(f);
    }

    fn expand(&self, core: &Core<N>, requests: &[NodeId], answers: &mut [NodeId]) -> Flow<()> {
        let children = requests
            .iter()
            .map(|&f| core.node(f))
            .map(|node| self.branches.map(|branch| node[branch]));
        core.rebuild(self, &children.collect::<Vec<_>>(), answers)
    }
}

impl<const N: usize> Core<'_, N> {
    /// Applies `op` to every branch of every row, and makes a node of each row's answers.
    pub fn rebuild<O>(&self, op: &O, rows: &[[O::Request; N]], answers: &mut [NodeId]) -> Flow<()>
    where
        O: Operation<N, Answer = NodeId>,
    {
        let results = self.all(op, rows.as_flattened())?;
        self.make(results.as_chunks().0, |place, id| answers[place] = id)
    }
}
