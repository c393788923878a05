//! What a game tells the driver: the steps of its solve, and the state between them.

use foregone_core::rules::Error;
use serde::{Serialize, de::DeserializeOwned};

use super::{manager::Manager, node::NodeId, operation::Halt, sizing::Shape};

/// Data that holds node ids. Nodes that none of them reaches are garbage.
pub trait Roots: Clone + Send + Sync + Serialize + DeserializeOwned {
    /// Every id that it holds. Garbage collection renumbers them through these references.
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId>;
}

/// What follows a step.
pub enum Next {
    /// Another step. This names the activity, and gives the share of the whole time that is gone.
    Step(String, f64),
    /// Nothing: the state holds the result.
    Done,
    /// The solve cannot go on.
    Fail(Error),
}

/// How a game is solved: a series of steps on a [`Manager`] whose nodes have `N` words.
///
/// Between steps, the driver may collect garbage, grow the unique table or save a checkpoint. So an
/// id may be kept from one step to the next only in the state.
///
/// This plan computes the AND of two bits, as the minimum of two functions:
///
/// ```
/// use foregone_core::job::Job;
/// use foregone_diagram::*;
///
/// const NO: NodeId = NodeId::new(0);
/// const YES: NodeId = NodeId::new(1);
///
/// /// The values for the words 00, 01, 10 and 11.
/// #[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
/// struct TruthTable(Vec<NodeId>);
///
/// impl Roots for TruthTable {
///     fn roots(&mut self) -> impl Iterator<Item = &mut NodeId> {
///         self.0.iter_mut()
///     }
/// }
///
/// struct And;
///
/// impl SolvePlan<2> for And {
///     type State = TruthTable;
///
///     fn shape(&self) -> Shape {
///         Shape {
///             branches: 2,
///             constants: 2,
///             expected_nodes: 100.0,
///             state_bytes: 0,
///             narrow: CacheShape::for_joins(4.0),
///             wide: CacheShape::UNUSED,
///         }
///     }
///
///     fn begin(&self) -> TruthTable {
///         TruthTable::default()
///     }
///
///     fn accepts(&self, _: &TruthTable) -> bool {
///         false
///     }
///
///     fn step(&self, manager: &Manager<2>, out: &mut TruthTable, _: usize) -> Result<Next, Halt> {
///         // A node reads one bit. Where it stands in the diagram says which.
///         let first = manager.make_all(&[[NO, YES]])?[0];
///         let second = manager.make_all(&[[first, first]])?[0];
///         let both = manager.apply_one(&Join { constants: 2 }, Operands::min(first, second))?;
///         for child in manager.node(both) {
///             out.0.extend(manager.node(child));
///         }
///         Ok(Next::Done)
///     }
/// }
///
/// assert_eq!(run(&And, None, &Job::new(None)?)?.0, [NO, NO, NO, YES]);
/// # Ok::<(), foregone_core::rules::Error>(())
/// ```
pub trait SolvePlan<const N: usize>: Sync {
    /// All that it knows between steps. A checkpoint is this state with the nodes that it reaches.
    type State: Roots;

    /// The most pieces of work in one step. The driver asks for fewer if a step does not fit.
    const PIECES: usize = 1;

    /// What its nodes and caches look like.
    fn shape(&self) -> Shape;

    /// The state before the first step.
    fn begin(&self) -> Self::State;

    /// Whether a state from a checkpoint is one that its steps could have left.
    fn accepts(&self, state: &Self::State) -> bool;

    /// Does at most `pieces` pieces of work.
    ///
    /// A step that halts is run again, so it must change `state` only once nothing can halt it.
    fn step(
        &self,
        manager: &Manager<N>,
        state: &mut Self::State,
        pieces: usize,
    ) -> Result<Next, Halt>;
}
