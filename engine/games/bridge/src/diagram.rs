//! The diagram method for bridge: the deals of each size are solved from those with one card fewer.

use foregone_core::{
    job::{Job, Layout, Plan, Task},
    methods::{
        Reader, Solver,
        diagram::{self, CacheShape, Halt, Manager, Next, NodeId, Roots, Shape, SolvePlan},
    },
    rules::Error,
    table::{Label, Table},
};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    edge::{CONSTANTS, Combine, Edge, FOLLOWER, LEADER, Swap, cache_bits, make_one},
    lead::{self, Duck, Lead, Outcomes},
    misere,
    reader::BridgeReader,
    rules::Bridge,
};

/// Each card more takes about this much longer.
const GROWTH: f64 = 1.55;
const MISERE_GROWTH: f64 = 1.9;

/// The solver.
pub struct Diagram;

/// The section `roots` of a table.
#[derive(Clone, Serialize, Deserialize)]
pub struct Outline {
    /// The node of each size, from no cards.
    pub roots: Vec<NodeId>,
    /// The offset on the edge to it.
    pub offsets: Vec<i8>,
}

impl Roots for Outline {
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId> {
        self.roots.iter_mut()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Sizes {
    /// The leader's tricks in the deals of 0, 1, 2, ... cards.
    tricks: Vec<Edge>,
    next: Option<Layers>,
}

/// A size in hand. The first few cards of a deal lead to a few thousand requests of [`Lead`], in a layer for each card.
/// Those are answered in steps from the deepest layer up, so that a long solve has places to stop.
#[derive(Clone, Serialize, Deserialize)]
struct Layers {
    outcomes: Outcomes,
    /// The layers that are finished.
    finished: usize,
    /// The answers of the last finished layer, and those so far of the next.
    answers: [Vec<Edge>; 2],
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
            .map(|edge| &mut edge.node)
    }
}

/// Layers are added until one has so many requests.
fn stride(cards: usize) -> usize {
    1 << cards.saturating_sub(18).min(11)
}

/// The distinct requests after each number of cards, deepest first. Their order does not depend on the ids.
fn layers(manager: &Manager<3>, outcomes: Outcomes, cards: usize) -> Vec<Vec<Outcomes>> {
    let mut layers = vec![vec![lead::normal(outcomes)]];
    while let Some(last) = layers
        .last()
        .filter(|last| last.len() < stride(cards) && layers.len() < cards)
    {
        let mut seen = FxHashSet::default();
        let next = last
            .iter()
            .flat_map(|&request| lead::branches(manager, request))
            .filter(|[won, _]| !won.is_none());
        layers.push(
            next.map(lead::normal)
                .filter(|&request| seen.insert(request))
                .collect(),
        );
    }
    layers.reverse();
    layers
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

    /// What [`Sizes`] depend on.
    fn layout(&self) -> Layout {
        let strides: Vec<_> = (1..=self.cards).map(stride).collect();
        let original_strides: Vec<_> = (1..=self.cards)
            .map(|cards| 1 << (cards.clamp(18, 29) - 18))
            .collect();
        diagram::layout()
            .with("branches", [FOLLOWER, LEADER], [0, 1])
            .with(
                "marks on edges",
                Edge::END.plus(1),
                json!({"node": 1, "marks": 0x0180_0000}),
            )
            .with("strides", strides, original_strides)
    }

    fn progress(&self, solved: usize, part: f64) -> Next {
        let time = |cards: usize| {
            if self.misere { MISERE_GROWTH } else { GROWTH }.powi(cards as i32 - self.cards as i32)
        };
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
        Shape {
            branches: 2,
            constants: CONSTANTS,
            expected_nodes: if self.misere { 20.0 } else { 7.0 } * self.kept_nodes(),
            state_bytes: 1 << 20,
            narrow: CacheShape::UNUSED,
            // Requests grow faster than nodes do.
            wide: CacheShape {
                per_node: 2.0 * 1.13f64.powi(self.cards as i32 - 26).max(1.0),
                bits: cache_bits,
            },
        }
    }

    fn begin(&self) -> Sizes {
        Sizes {
            tricks: vec![Edge::END],
            next: None,
        }
    }

    fn accepts(&self, state: &Sizes) -> bool {
        (1..=self.cards).contains(&state.tricks.len())
    }

    fn step(&self, manager: &Manager<3>, state: &mut Sizes, pieces: usize) -> Result<Next, Halt> {
        let cards = state.tricks.len();
        let Some(next) = &mut state.next else {
            let fewer = state.tricks[cards - 1];
            let outcomes = [
                fewer.plus(1),
                manager.apply_one(&Swap, fewer)?.plus(cards as i8 - 1),
            ];
            state.next = Some(Layers {
                outcomes,
                finished: 0,
                answers: Default::default(),
            });
            return Ok(self.progress(cards - 1, 0.0));
        };
        let layers = if self.misere {
            Vec::new()
        } else {
            layers(manager, next.outcomes, cards)
        };
        if let Some(layer) = layers.get(next.finished) {
            let below = next
                .finished
                .checked_sub(1)
                .map_or(&[][..], |below| &layers[below]);
            let known: FxHashMap<_, _> = below
                .iter()
                .copied()
                .zip(next.answers[0].iter().copied())
                .collect();
            let lead = Lead {
                known: below
                    .first()
                    .map(|[won, _]| (won.left()[0] + won.left()[1], &known)),
            };
            let requests = layer.get(next.answers[1].len()..).unwrap_or_default();
            next.answers[1]
                .extend(manager.apply_all(&lead, &requests[..pieces.min(requests.len())])?);
            if requests.len() <= pieces {
                next.answers = [std::mem::take(&mut next.answers[1]), Vec::new()];
                next.finished += 1;
            }
            let part = if next.finished == 0 {
                (next.answers[1].len() as f64 / layer.len() as f64).sqrt()
            } else {
                1.0
            };
            return Ok(self.progress(cards - 1, 0.95 * part));
        }
        let tricks = match next.answers[0].first() {
            Some(under) => {
                let highest = make_one(
                    manager,
                    [Edge::NONE, manager.apply_one(&Duck, next.outcomes[0])?],
                    [cards as u8; 2],
                )?;
                manager.apply_one(
                    &Combine::<true>,
                    [under.plus(next.outcomes[0].offset()), highest],
                )?
            }
            None => misere::first_trick(manager, next.outcomes, cards as u8)?,
        };
        state.next = None;
        state.tricks.push(tricks);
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

    fn plan(&self, bridge: &Bridge, _: &Label, job: &Job) -> Result<Plan, Error> {
        let seconds = if bridge.misere {
            0.1 * MISERE_GROWTH.powi(bridge.cards as i32 - 16)
        } else {
            4.5 * GROWTH.powi(bridge.cards as i32 - 26)
        };
        Ok(bridge.shape().plan(3, bridge.kept_nodes(), seconds, job))
    }

    fn solve(&self, bridge: &Bridge, task: &Task) -> Result<(), Error> {
        let solved = diagram::solve(bridge, &bridge.layout(), task)?;
        let (roots, offsets) = solved
            .state
            .tricks
            .iter()
            .map(|edge| (edge.node, edge.offset()))
            .unzip();
        solved.write(task, Outline { roots, offsets })
    }

    /// A table of any size serves, for the deals that it has.
    fn serves(&self, bridge: &Bridge, name: &str) -> bool {
        cards_of(bridge, name).is_some()
    }

    fn open(&self, bridge: &Bridge, table: &Table) -> Result<Box<dyn Reader<Bridge>>, Error> {
        Ok(Box::new(BridgeReader::open(
            bridge,
            cards_of(bridge, &table.label().game).unwrap_or(0),
            table,
        )?))
    }
}

/// The size in a game's full name, if it is of the same variant.
fn cards_of(bridge: &Bridge, name: &str) -> Option<usize> {
    name.strip_prefix("bridge:")?
        .strip_suffix(foregone_core::kit::misere_suffix(bridge.misere))?
        .parse()
        .ok()
}
