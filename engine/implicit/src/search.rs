//! The solver: a depth-first search that finds strongly connected components, by Tarjan's algorithm.
//!
//! A component is complete only after all that it leads to, so it can be solved at once and its
//! moves dropped. Without cycles each component is one position, and this is memoised minimax on a
//! stack of its own. The sweep's solver of cycles takes any other.

use foregone_core::{
    methods::sweep::{cycle_bytes, solve_cycles},
    rules::{Error, Result, Step, Value},
};
use foregone_partizan::mex;

use crate::{
    graph::{Link, Watch},
    nodes::{Id, Nodes, refused_memory},
    source::{Expansion, Source},
};

/// A position whose component is not complete yet.
struct Open {
    id: Id,
    /// The lowest place on the stack that it is known to lead to.
    low: u32,
    /// Where its moves start in [`Search::links`]. They end where those of the next start.
    first_link: usize,
}

/// A position on the path from the root.
struct Frame {
    place: u32,
    /// Its moves that have not been followed, counted back from `end`.
    left: u32,
    end: usize,
}

/// The state of a search. An error leaves it whole, so that the search can go on.
#[derive(Default)]
pub struct Search {
    stack: Vec<Open>,
    path: Vec<Frame>,
    links: Vec<Link>,
    expansion: Expansion,
    options: Vec<u32>,
}

impl Search {
    pub fn run(
        &mut self,
        root: Id,
        nodes: &mut Nodes,
        source: &dyn Source,
        watch: &mut Watch,
    ) -> Result<()> {
        if self.stack.first().is_none_or(|first| first.id != root) {
            for open in &self.stack {
                nodes.get_mut(open.id).forget();
            }
            *self = Search::default();
            self.enter(root, nodes, source)?;
        }
        while !self.path.is_empty() {
            match self.next_new(nodes) {
                Some(next) => {
                    watch(nodes.count(), self.bytes(nodes))?;
                    self.enter(next, nodes, source)?;
                }
                None => self.leave(nodes, watch)?,
            }
        }
        *self = Search::default();
        Ok(())
    }

    fn bytes(&self, nodes: &Nodes) -> u64 {
        let own = size_of_val(&self.stack[..]) + size_of_val(&self.path[..]);
        (nodes.bytes() + own + size_of_val(&self.links[..])) as u64
    }

    /// Expands a position. It is solved if the game is over, and otherwise joins the path.
    fn enter(&mut self, id: Id, nodes: &mut Nodes, source: &dyn Source) -> Result<()> {
        let expansion = &mut self.expansion;
        expansion.clear();
        source.expand(nodes.key(id), expansion)?;
        nodes.get_mut(id).side = expansion.side;
        if expansion.count() == 0 {
            let is_normal = expansion.margin() == -1 && expansion.side.is_none();
            let value = Value::after(expansion.margin(), 0);
            nodes.get_mut(id).settle(value, is_normal.then_some(0));
            return Ok(());
        }
        let left = expansion.count().try_into().map_err(refused_memory)?;
        let first_link = self.links.len();
        self.links
            .try_reserve(expansion.count())
            .and(self.stack.try_reserve(1))
            .and(self.path.try_reserve(1))
            .map_err(refused_memory)?;
        nodes.warm(&expansion.hashes);
        for ((key, gain, again), &hash) in expansion.moves().zip(&expansion.hashes) {
            let next = nodes.intern(key, hash);
            let next = next.inspect_err(|_| self.links.truncate(first_link))?;
            self.links.push(Link { next, gain, again });
        }
        let place = self.stack.len() as u32;
        nodes.get_mut(id).open(place);
        self.stack.push(Open {
            id,
            low: place,
            first_link,
        });
        self.path.push(Frame {
            place,
            left,
            end: self.links.len(),
        });
        Ok(())
    }

    /// Follows the moves of the path's last position, up to one that leads somewhere new.
    fn next_new(&mut self, nodes: &Nodes) -> Option<Id> {
        let frame = self.path.last_mut()?;
        while frame.left > 0 {
            let next = self.links[frame.end - frame.left as usize].next;
            let node = nodes.get(next);
            if node.is_new() {
                return Some(next);
            }
            if let Some(place) = node.place() {
                let low = self.stack[place as usize].low;
                let own = &mut self.stack[frame.place as usize];
                own.low = own.low.min(low);
            }
            frame.left -= 1;
        }
        None
    }

    /// Takes the last position off the path, and solves its component if that is now complete.
    fn leave(&mut self, nodes: &mut Nodes, watch: &mut Watch) -> Result<()> {
        let Some(&Frame { place, .. }) = self.path.last() else {
            return Ok(());
        };
        let Open {
            id,
            low,
            first_link,
        } = self.stack[place as usize];
        if low == place {
            let is_alone = self.stack.len() == place as usize + 1;
            if is_alone && self.links[first_link..].iter().all(|link| link.next != id) {
                self.back_up(id, first_link, nodes)?;
            } else {
                self.solve_component(place, nodes, watch)?;
            }
            self.stack.truncate(place as usize);
            self.links.truncate(first_link);
        }
        self.path.pop();
        Ok(())
    }

    /// Solves a position whose moves all lead to solved ones.
    fn back_up(&mut self, id: Id, first_link: usize, nodes: &mut Nodes) -> Result<()> {
        let links = &self.links[first_link..];
        let mut best = None;
        self.options.clear();
        for link in links {
            let next = nodes.get(link.next);
            let step = link.step(nodes.get(id), next);
            best = best.max(worth(&step, next.value())?);
            if step.gain == 0 && !step.again {
                self.options.extend(next.grundy());
            }
        }
        let grundy = (self.options.len() == links.len()).then(|| mex(&self.options));
        nodes
            .get_mut(id)
            .settle(best.unwrap_or(Value::DRAW), grundy);
        Ok(())
    }

    /// Solves the positions from this place on the stack upwards, which all lie on cycles.
    fn solve_component(&self, first: u32, nodes: &mut Nodes, watch: &mut Watch) -> Result<()> {
        let members = &self.stack[first as usize..];
        let move_count = self.links.len() - members[0].first_link;
        let needed = self.bytes(nodes) + cycle_bytes(members.len(), move_count);
        watch(nodes.count(), needed)?;
        let known = &*nodes;
        let steps_of = |member: usize| {
            let Open { id, first_link, .. } = members[member];
            let next_member = members.get(member + 1);
            let end = next_member.map_or(self.links.len(), |open| open.first_link);
            let step = move |link: &Link| link.step(known.get(id), known.get(link.next));
            self.links[first_link..end].iter().map(step)
        };
        let mut exits = vec![None; members.len()];
        for (member, exit) in exits.iter_mut().enumerate() {
            for step in steps_of(member) {
                *exit = worth(&step, known.get(step.next).value())?.max(*exit);
            }
        }
        let inner_steps = |member: usize| {
            steps_of(member).filter_map(move |step| {
                let next = known.get(step.next).place()? - first;
                Some((member as u32, Step { next, ..step }))
            })
        };
        let mut inner = (0..members.len()).flat_map(inner_steps);
        let values = solve_cycles(&exits, &mut inner).map_err(|_| too_large_for_cycles())?;
        for (open, value) in members.iter().zip(values) {
            nodes.get_mut(open.id).settle(value, None);
        }
        Ok(())
    }
}

/// The worth of a step, given the value of the position that it leaves if that is solved. If not,
/// the step lies on a cycle.
#[inline]
fn worth(step: &Step<Id>, next: Option<Value>) -> Result<Option<Value>> {
    if step.gain != 0 {
        check_gain(step, next)?;
    }
    Ok(next.map(|next| step.worth(next)))
}

fn check_gain(step: &Step<Id>, next: Option<Value>) -> Result<()> {
    let Some(next) = next.filter(|next| !next.endless) else {
        let cause = "a move that scores may not lie on a cycle, or lead to endless play";
        return Err(Error::Refused(cause.into()));
    };
    // A margin that does not fit is cut to the nearest that does.
    if step.worth(next).margin.unsigned_abs() >= i16::MAX.unsigned_abs() {
        let most = i16::MAX - 1;
        return Err(Error::Refused(format!(
            "scores must lie from -{most} to {most}"
        )));
    }
    Ok(())
}

#[cold]
fn too_large_for_cycles() -> Error {
    let cause = "where play can go round a cycle, scores must lie from -127 to 127, and distances \
                 below 2^24";
    Error::Refused(cause.into())
}
