//! Pointwise operations on diagrams whose constants are values in rising order, and whose nodes are all branches.
//!
//! Their keys are `| operand or parameter | 3 bits: operation | operand |`. These take operations 0 to 2.

use super::{Batch, Core, Flow, NodeId, Operation, Triage};

/// The key of a one-word cache entry. `parameter` must fit in an id's bits, or in what the recipe's shape allows.
#[inline(always)]
pub fn key(parameter: u32, operation: u32, operand: NodeId, bits: u32) -> u128 {
    u128::from(u64::from(parameter) << 3 | u64::from(operation)) << (bits % 64) | u128::from(operand)
}

/// The greater, or the lesser, of two functions at each word.
pub struct Join {
    constants: u32,
    /// The constant that decides the result, whatever the other operand is.
    strongest: NodeId,
    /// The constant that leaves the other operand as it is.
    weakest: NodeId,
}

impl Join {
    pub fn max(constants: u32) -> Join {
        Join { constants, strongest: constants - 1, weakest: 0 }
    }

    pub fn min(constants: u32) -> Join {
        Join { constants, strongest: 0, weakest: constants - 1 }
    }

    pub fn strongest(&self) -> NodeId {
        self.strongest
    }

    pub fn weakest(&self) -> NodeId {
        self.weakest
    }
}

impl<const N: usize> Operation<N> for Join {
    type Request = [NodeId; 2];
    type Answer = NodeId;
    type Shift = ();
    const WIDE: bool = false;
    const GRAIN: usize = 16;

    #[inline(always)]
    fn triage(&self, [f, g]: [NodeId; 2]) -> Triage<NodeId, [NodeId; 2], ()> {
        let (f, g) = (f.min(g), f.max(g));
        if f == g || f == self.weakest {
            Triage::Known(g)
        } else if f == self.strongest {
            Triage::Known(f)
        } else if g < self.constants {
            Triage::Known(if self.strongest == 0 { f } else { g })
        } else {
            Triage::Ask([f, g], ())
        }
    }

    #[inline(always)]
    fn key(&self, [f, g]: [NodeId; 2], bits: u32) -> u128 {
        key(f, u32::from(self.strongest == 0), g, bits)
    }

    ids_are_answers!();

    #[inline(always)]
    fn prefetch(&self, core: &Core<N>, [f, g]: [NodeId; 2]) {
        core.prefetch(f);
        core.prefetch(g);
    }

    fn expand(&self, core: &Core<N>, requests: &[[NodeId; 2]], answers: &mut [NodeId]) -> Flow<()> {
        let mut children = Batch::<[[NodeId; 2]; N]>::new();
        let mut results = Batch::<[NodeId; N]>::new();
        for &[f, g] in requests {
            let (f, g) = (core.node(f), core.node(g));
            children.push(std::array::from_fn(|branch| [f[branch], g[branch]]));
            results.push([0; N]);
        }
        core.apply(self, children.as_flattened(), results.as_flattened_mut())?;
        // Most joins return an operand, and need no visit to the unique table.
        let (mut places, mut fresh) = (Batch::<u8>::new(), 0);
        for (place, (operands, children)) in requests.iter().zip(&children).enumerate() {
            let result = results[place];
            let is = |side: usize| (0..N).fold(true, |same, branch| same & (result[branch] == children[branch][side]));
            let (first, second) = (is(0), is(1));
            answers[place] = operands[usize::from(second)];
            if !(first | second) {
                results[fresh] = result;
                places.push(place as u8);
                fresh += 1;
            }
        }
        core.make(&results[..fresh], |made, id| answers[usize::from(places[made])] = id)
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
        self.constants.get(f as usize).map_or(Triage::Ask(f, ()), |&constant| Triage::Known(constant))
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
        let children = requests.iter().map(|&f| core.node(f)).map(|node| self.branches.map(|branch| node[branch]));
        core.rebuild(self, &children.collect::<Batch<_>>(), answers)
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
