//! The decision-diagram solver for bridge. The deals of each size are solved from those with one
//! card fewer.

use std::hash::Hash;

use foregone_core::{
    job::{Job, Layout, Plan, Setting, Task},
    kit::misere_suffix,
    methods::{Reader, Solver},
    rules::{Error, Label},
    table::Table,
};
use foregone_diagram::{
    self as diagram, CacheShape, Halt, Manager, Next, NodeId, Roots, Shape, SolvePlan,
};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    edge::{CACHE, CONSTANTS, Combine, Edge, FOLLOWER, LEADER, Root, Swap, after_a_leader},
    lead::{self, Duck, Lead, Outcomes},
    misere,
    reader::{BridgeReader, Outline},
    rules::Bridge,
};

/// The factor by which each extra card multiplies the time.
const GROWTH: f64 = 1.55;
const MISERE_GROWTH: f64 = 1.9;

/// The solver.
pub struct Diagram;

/// The state of a solve between steps, which a checkpoint stores.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sizes {
    /// The leader's tricks in the deals of 0, 1, 2, ... cards.
    tricks: Vec<Root>,
    next: Option<Layers>,
}

/// The work on the current size. The first few cards of a deal lead to a few thousand requests of
/// [`Lead`], in a layer for each card. Those are answered in steps from the deepest layer up, so
/// that a long solve has places to stop.
#[derive(Clone, Serialize, Deserialize)]
struct Layers {
    outcomes: [Root; 2],
    /// The number of layers that are finished.
    finished: usize,
    /// The answers of the last finished layer, and those so far of the next, in the order of the
    /// layers' requests.
    answers: [Vec<Root>; 2],
}

impl Roots for Sizes {
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId> {
        let next = self.next.iter_mut().flat_map(|next| {
            next.outcomes
                .iter_mut()
                .chain(next.answers.iter_mut().flatten())
        });
        self.tricks
            .iter_mut()
            .chain(next)
            .map(|root| &mut root.node)
    }
}

/// Layers are added until one has so many requests.
fn stride(cards: usize) -> usize {
    1 << cards.saturating_sub(18).min(11)
}

/// The distinct children of a layer's requests, in the order in which they first appear.
///
/// A checkpoint stores answers without their requests, so it depends on this order.
fn next_layer<T, C>(layer: &[T], children: impl Fn(T) -> C) -> Vec<T>
where
    T: Copy + Eq + Hash,
    C: IntoIterator<Item = T>,
{
    let mut seen = FxHashSet::default();
    let mut next = Vec::new();
    for child in layer.iter().flat_map(|&request| children(request)) {
        if seen.insert(child) {
            next.push(child);
        }
    }
    next
}

/// The third layer of a small fixed graph. The layout records it, so that a build that orders
/// requests in another way does not resume this one's checkpoints.
fn sample_layer() -> Vec<u8> {
    let mut layer = vec![0];
    for _ in 0..3 {
        layer = next_layer(&layer, |node| [(3 * node + 2) % 7, (5 * node + 1) % 7]);
    }
    layer
}

/// The distinct requests after each number of cards, deepest first. Their order does not depend on
/// node ids, which garbage collection changes.
fn layers(manager: &Manager<3>, outcomes: Outcomes, cards: usize) -> Vec<Vec<Outcomes>> {
    let children = |request| {
        lead::branches(manager, request)
            .into_iter()
            .filter(|[won, _]| !won.is_none())
            .map(lead::normal)
    };
    let mut layers = vec![vec![lead::normal(outcomes)]];
    while let Some(last) = layers.last()
        && last.len() < stride(cards)
        && layers.len() < cards
    {
        layers.push(next_layer(last, children));
    }
    layers.reverse();
    layers
}

impl Layers {
    /// Answers up to `pieces` more requests of the first unfinished layer. Returns about what
    /// fraction of all the layers' work is done.
    fn advance(
        &mut self,
        manager: &Manager<3>,
        layers: &[Vec<Outcomes>],
        pieces: usize,
    ) -> Result<f64, Halt> {
        let layer = &layers[self.finished];
        let below = self
            .finished
            .checked_sub(1)
            .map_or(&[][..], |below| &layers[below]);
        let [below_answers, answers] = &mut self.answers;
        let known: FxHashMap<_, _> = below
            .iter()
            .copied()
            .zip(below_answers.iter().copied().map(Root::edge))
            .collect();
        let lead = Lead {
            known: (!known.is_empty()).then_some(&known),
        };
        let requests = layer.get(answers.len()..).unwrap_or_default();
        let batch = &requests[..pieces.min(requests.len())];
        answers.extend(manager.apply_all(&lead, batch)?.into_iter().map(Edge::root));
        if requests.len() <= pieces {
            *below_answers = std::mem::take(answers);
            self.finished += 1;
        }
        if self.finished > 0 {
            return Ok(1.0);
        }
        Ok((answers.len() as f64 / layer.len() as f64).sqrt())
    }

    /// The leader's tricks in the deals of `cards` a hand, once no layer is left.
    fn first_trick(&self, manager: &Manager<3>, cards: u8) -> Result<Edge, Halt> {
        let outcomes @ [won, _] = self.outcomes.map(Root::edge);
        // The misère game has no layers.
        let Some(lower_leads) = self.answers[0].first() else {
            return misere::first_trick(manager, outcomes, cards);
        };
        // The one lead that the layers leave out is the highest card of all, which the follower
        // ducks.
        let ducked = manager.apply_one(&Duck, won)?;
        let highest = after_a_leader(manager, ducked)?;
        let lower_leads = lower_leads.edge().plus(won.offset());
        manager.apply_one(&Combine::<true>, [lower_leads, highest])
    }
}

impl Bridge {
    /// About how many nodes the table keeps.
    fn kept_nodes(&self) -> f64 {
        let cards = self.cards as f64;
        if self.misere {
            300.0 + 5_600.0 * 1.44f64.powf(cards - 16.0)
        } else {
            1_000.0 + 513_000.0 * 1.35f64.powf(cards - 26.0)
        }
    }

    /// The choices that saved [`Sizes`] depend on.
    fn layout(&self) -> Layout {
        let strides: Vec<_> = (1..=self.cards).map(stride).collect();
        let original_strides: Vec<_> = (1..=self.cards)
            .map(|cards| 1 << (cards.clamp(18, 29) - 18))
            .collect();
        diagram::layout()
            .with("branches", [FOLLOWER, LEADER], [0, 1])
            .with(
                "marks on edges",
                Edge::END.plus(1).root(),
                json!({"node": 1, "marks": 0x0180_0000}),
            )
            .with("strides", strides, original_strides)
            .with("order of requests", sample_layer(), [5, 6, 0, 3])
    }

    fn progress(&self, solved: usize, part: f64) -> Next {
        let growth = if self.misere { MISERE_GROWTH } else { GROWTH };
        let time = |cards: usize| growth.powi(cards as i32 - self.cards as i32);
        Next::Step(
            format!("{} of {} cards", solved + 1, self.cards),
            time(solved) + part * (time(solved + 1) - time(solved)),
        )
    }
}

impl SolvePlan<3> for Bridge {
    type State = Sizes;
    const PIECES: usize = 256;

    fn shape(&self) -> Shape {
        // Requests grow faster than nodes do.
        let requests_per_node = 1.13f64.powi(self.cards as i32 - 26).max(1.0);
        Shape {
            branches: 2,
            constants: CONSTANTS,
            expected_nodes: if self.misere { 20.0 } else { 7.0 } * self.kept_nodes(),
            state_bytes: 1 << 20,
            narrow: CacheShape {
                name: "joins",
                per_node: 1.1 * requests_per_node,
                ..CACHE
            },
            wide: CacheShape {
                per_node: 0.7 * requests_per_node,
                ..CACHE
            },
        }
    }

    fn begin(&self) -> Sizes {
        Sizes {
            tricks: vec![Edge::END.root()],
            next: None,
        }
    }

    fn accepts(&self, state: &Sizes) -> bool {
        (1..=self.cards).contains(&state.tricks.len())
    }

    fn step(&self, manager: &Manager<3>, state: &mut Sizes, pieces: usize) -> Result<Next, Halt> {
        let cards = state.tricks.len();
        let Some(next) = &mut state.next else {
            let fewer = state.tricks[cards - 1].edge();
            let outcomes = [
                fewer.plus(1),
                manager.apply_one(&Swap, fewer)?.plus(cards as i8 - 1),
            ];
            state.next = Some(Layers {
                outcomes: outcomes.map(Edge::root),
                finished: 0,
                answers: Default::default(),
            });
            return Ok(self.progress(cards - 1, 0.0));
        };
        let layers = if self.misere {
            Vec::new()
        } else {
            layers(manager, next.outcomes.map(Root::edge), cards)
        };
        if next.finished < layers.len() {
            let part = next.advance(manager, &layers, pieces)?;
            return Ok(self.progress(cards - 1, 0.95 * part));
        }
        let tricks = next.first_trick(manager, cards as u8)?;
        state.next = None;
        state.tricks.push(tricks.root());
        Ok(if cards == self.cards {
            Next::Done
        } else {
            self.progress(cards, 0.0)
        })
    }
}

impl Solver<Bridge> for Diagram {
    fn method(&self) -> &'static str {
        diagram::METHOD
    }

    /// Every game lasts until the cards run out, so distance costs nothing.
    fn offers(&self, _: &Bridge, label: &Label) -> bool {
        label.from.is_none() && label.pieces.is_none()
    }

    fn settings(&self, _: &Bridge, _: &Label) -> Vec<Setting> {
        diagram::settings()
    }

    fn plan(&self, bridge: &Bridge, _: &Label, job: &Job) -> Result<Plan, Error> {
        let seconds = if bridge.misere {
            0.1 * MISERE_GROWTH.powi(bridge.cards as i32 - 16)
        } else {
            4.5 * GROWTH.powi(bridge.cards as i32 - 26)
        };
        bridge.shape().plan(3, bridge.kept_nodes(), seconds, job)
    }

    fn solve(&self, bridge: &Bridge, task: &Task) -> Result<(), Error> {
        let solved = diagram::solve(bridge, &bridge.layout(), task)?;
        let (roots, offsets) = solved
            .state
            .tricks
            .iter()
            .map(|root| (root.node, root.edge().offset()))
            .unzip();
        solved.write(task, Outline { roots, offsets })
    }

    /// A table of any size serves, for the deals that it has.
    fn serves(&self, bridge: &Bridge, name: &str) -> bool {
        cards_of(bridge, name).is_some()
    }

    fn open(&self, bridge: &Bridge, table: &Table) -> Result<Box<dyn Reader<Bridge>>, Error> {
        let cards = cards_of(bridge, &table.label().game).unwrap_or(0);
        Ok(Box::new(BridgeReader::open(bridge, cards, table)?))
    }
}

/// The size in a game's full name, if it is of the same variant.
fn cards_of(bridge: &Bridge, name: &str) -> Option<usize> {
    name.strip_prefix("bridge:")?
        .strip_suffix(misere_suffix(bridge.misere))?
        .parse()
        .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checkpoints that do not record their order of requests have this one.
    #[test]
    fn requests_are_in_the_order_of_their_first_appearance() {
        assert_eq!(sample_layer(), [5, 6, 0, 3]);
    }
}
