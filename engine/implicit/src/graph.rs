//! The positions of a game that have been solved so far.

use std::fmt;

use foregone_core::rules::{Error, Result, Step, Value};

use crate::{
    index::Hash,
    nodes::{Id, Node, Nodes},
    search::Search,
    source::{Expansion, Source},
};

/// Is told the number of positions and the bytes that they need, before each piece of work. It stops
/// the solve by returning an error.
pub type Watch<'a> = dyn FnMut(usize, u64) -> Result<()> + 'a;

/// A move. Its text is its three fields, as in `17:0:false`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Link {
    /// The position that it leaves.
    pub next: Id,
    /// The points that it scores.
    pub gain: i16,
    /// Whether the same player moves next.
    pub again: bool,
}

impl Link {
    /// The move as a step. The position that it leaves must have been expanded.
    #[inline]
    pub(crate) fn step(self, from: &Node, to: &Node) -> Step<Id> {
        Step {
            next: self.next,
            gain: self.gain,
            again: from.side.map_or(self.again, |side| to.side == Some(side)),
        }
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.next, self.gain, self.again)
    }
}

/// The positions that have been met, and the values of those that are solved.
#[derive(Default)]
pub struct Graph {
    pub(crate) nodes: Nodes,
    /// The solve that was last cut short.
    search: Search,
    /// How many positions follow from the first, itself included. They have the lowest numbers,
    /// unless another was asked for before that one was solved.
    first_closure: Closure,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Closure {
    #[default]
    Growing,
    Of(Id),
    Mixed,
}

impl Graph {
    /// Solves a position and all that follows from it, and returns its number. After an error, a call
    /// for the same position goes on from where this one stopped.
    pub fn solve(&mut self, key: &[u8], source: &dyn Source, watch: &mut Watch) -> Result<Id> {
        let root = self.nodes.intern(key, Hash::of(key))?;
        if self.value(root).is_some() {
            return Ok(root);
        }
        if root != 0 && self.first_closure == Closure::Growing {
            self.first_closure = Closure::Mixed;
        }
        self.search.run(root, &mut self.nodes, source, watch)?;
        if self.first_closure == Closure::Growing {
            self.first_closure = Closure::Of(self.nodes.count() as Id);
        }
        Ok(root)
    }

    /// Whether what follows from this position can be listed, once it is solved. That is so only for
    /// the first position that a graph is given.
    pub fn can_list(&self, key: &[u8]) -> bool {
        self.count() == 0 || (self.key(0) == key && self.first_closure != Closure::Mixed)
    }

    /// The number of positions in that list, whose numbers start from 0.
    pub fn listed(&self) -> Id {
        match self.first_closure {
            Closure::Of(count) => count,
            Closure::Growing | Closure::Mixed => 0,
        }
    }

    /// The number of positions that have been met.
    pub fn count(&self) -> usize {
        self.nodes.count()
    }

    /// The key of the position with this number, which must be less than the count.
    pub fn key(&self, id: Id) -> &[u8] {
        self.nodes.key(id)
    }

    /// The value of a position, with its distance, if it is solved.
    pub fn value(&self, id: Id) -> Option<Value> {
        self.nodes.get(id).value()
    }

    /// A solved position has a Grundy value if the players have the same moves and take turns, no
    /// move scores, and play must end, with a loss for the player who cannot move.
    pub fn grundy(&self, id: Id) -> Option<u32> {
        self.nodes.get(id).grundy()
    }

    /// The moves in an expansion of a solved position, in their order. It fails if the rules are seen
    /// to differ from those that it was solved by; see [`is_outdated`](crate::is_outdated).
    pub fn links(&self, id: Id, expansion: &Expansion) -> Result<Vec<Link>> {
        let node = self.nodes.get(id);
        let mut links = Vec::with_capacity(expansion.count());
        let mut best = None;
        for ((key, gain, again), &hash) in expansion.moves().zip(&expansion.hashes) {
            let next = self.nodes.find(key, hash).ok_or_else(outdated)?;
            let link = Link { next, gain, again };
            let value = self.value(next).ok_or_else(outdated)?;
            best = best.max(Some(link.step(node, self.nodes.get(next)).worth(value)));
            links.push(link);
        }
        let value = best.unwrap_or(Value::after(expansion.margin(), 0));
        if node.value() != Some(value) || node.side != expansion.side {
            return Err(outdated());
        }
        Ok(links)
    }
}

#[cold]
fn outdated() -> Error {
    let cause = "a position's moves are not those that it was solved with";
    Error::damaged("the solution".as_ref(), cause, None)
}
