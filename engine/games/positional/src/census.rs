//! Counts the positions that play reaches, without listing them.
//!
//! How many are unfinished, and how many have just ended, depends only on the rules, and is counted on a small diagram
//! of those. The table tells the values of the unfinished ones.

use foregone_core::{
    job::Job,
    kit::sides::stuck,
    methods::{
        Count, Statistics,
        diagram::{
            self, CacheShape, Halt, Join, Manager, Next, NodeId, Operands, Roots, Shape, SolvePlan,
            placing::{self, AnySet, Balanced},
        },
    },
    rules::{Error, Game, Value, Verdict},
    table::Table,
};
use serde::{Deserialize, Serialize};

use super::{
    diagram::Region,
    reader::DiagramReader,
    rules::{BLACK, WHITE},
};

/// The kinds of colouring, as constants. In the first two, nobody holds a set.
const OPEN: NodeId = NodeId::new(0);
const FULL: NodeId = NodeId::new(1);
/// Only the side to move holds one.
const MOVER: NodeId = NodeId::new(2);
/// Only the other side does: since before its last stone, or perhaps by that.
const OTHER: NodeId = NodeId::new(3);
const JUST_WON: NodeId = NodeId::new(4);
const BOTH: NodeId = NodeId::new(5);
const KINDS: usize = 6;

pub type ByKind = [u128; KINDS];

/// The solve plan that sorts the colourings into their kinds, with each side to move.
struct Kinds<'a> {
    region: &'a Region,
    job: &'a Job,
}

/// For each side to move so far: by the number of empty cells, how many colourings are of each kind.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Counts(Vec<Vec<ByKind>>);

impl Roots for Counts {
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId> {
        std::iter::empty()
    }
}

impl Kinds<'_> {
    /// The kind of each colouring. The mover is Black in the diagram.
    fn function(&self, mover: usize, manager: &Manager<3>) -> Result<NodeId, Halt> {
        let join = Join {
            constants: KINDS as u32,
        };
        let combine = |lesser, f, g| {
            manager.apply_one(
                &join,
                if lesser {
                    Operands::min(f, g)
                } else {
                    Operands::max(f, g)
                },
            )
        };
        let holds = |stone, sets: &[u64], values| {
            AnySet {
                stone,
                with_empty: false,
                values,
            }
            .build(sets, &join, manager)
        };
        let (own, others) = (self.region.sets(mover), self.region.sets(1 - mover));
        let mut other = holds(placing::WHITE, &others, [OPEN, OTHER])?;
        let singles: Vec<u64> = (0..self.region.cells.len())
            .map(|place| 1 << place)
            .collect();
        for last in &singles {
            let (with, without): (Vec<u64>, Vec<u64>) =
                others.iter().partition(|&set| set & last != 0);
            let [won, not_before] = [(with, [OPEN, JUST_WON]), (without, [JUST_WON, OPEN])]
                .map(|(sets, values)| holds(placing::WHITE, &sets, values));
            other = combine(false, other, combine(true, won?, not_before?)?)?;
        }
        let both = combine(
            true,
            holds(placing::BLACK, &own, [OPEN, BOTH])?,
            holds(placing::WHITE, &others, [OPEN, BOTH])?,
        )?;
        let rest = [
            both,
            holds(placing::BLACK, &own, [OPEN, MOVER])?,
            holds(placing::EMPTY, &singles, [FULL, OPEN])?,
        ];
        rest.into_iter()
            .try_fold(other, |kind, higher| combine(false, kind, higher))
    }
}

impl SolvePlan<3> for Kinds<'_> {
    type State = Counts;

    fn shape(&self) -> Shape {
        let narrow = CacheShape {
            per_node: 2.0,
            bits: |id| (2 * id + 3, id),
        };
        Shape {
            branches: 3,
            constants: KINDS as u32,
            expected_nodes: 1e5,
            state_bytes: 0,
            narrow,
            wide: CacheShape::UNUSED,
        }
    }

    fn begin(&self) -> Counts {
        Counts::default()
    }

    fn accepts(&self, _: &Counts) -> bool {
        false
    }

    fn step(&self, manager: &Manager<3>, state: &mut Counts, _: usize) -> Result<Next, Halt> {
        let (mover, cells) = (state.0.len(), self.region.cells.len());
        let (root, mut counts) = (self.function(mover, manager)?, vec![[0; KINDS]; cells + 1]);
        match colourings(self.region, mover, mover).count(
            root,
            &|id| Ok(manager.node(id)),
            self.job,
        ) {
            Ok(leaves) => leaves
                .into_iter()
                .for_each(|(kind, empty, count)| counts[empty][kind.index()] += count),
            Err(error) => return Ok(Next::Fail(error)),
        }
        state.0.push(counts);
        Ok(if mover == BLACK {
            Next::Step("counting".into(), 0.5)
        } else {
            Next::Done
        })
    }
}

/// The colourings of alternate play with `mover` to move, in a diagram where `side` is Black.
fn colourings(region: &Region, side: usize, mover: usize) -> Balanced {
    let lead =
        isize::from(mover != region.base.mover) * if side == region.base.mover { 1 } else { -1 };
    Balanced {
        cells: region.cells.len(),
        lead,
        by_empty: region.distance,
    }
}

fn all(kinds: &[ByKind], kind: NodeId) -> u128 {
    kinds.iter().map(|kinds| kinds[kind.index()]).sum()
}

/// How many of these colourings are unfinished games.
pub fn unfinished(kinds: &[ByKind]) -> u128 {
    all(kinds, OPEN)
}

/// A diagram gives the wins among all the colourings, so those in which a set is whole are taken out.
pub fn of_diagram(
    reader: &DiagramReader,
    mover: usize,
    kinds: &[ByKind],
    job: &Job,
) -> Result<Values, Error> {
    reader.graph.table().expect_scan();
    let (region, mut counts) = (&reader.region, Vec::new());
    // By the number of empty cells: those that no side has been found to win.
    let mut rest: Vec<_> = kinds.iter().map(|kinds| kinds[OPEN.index()]).collect();
    for &(side, roots) in &reader.hopefuls {
        let alone: &[NodeId] = if region.game.winner(side) == mover {
            &[MOVER]
        } else {
            &[OTHER, JUST_WON]
        };
        let over = alone.iter().chain((side == mover).then_some(&BOTH));
        let leaves = colourings(region, side, mover).count(
            roots[side ^ mover],
            &|id| reader.graph.node(id),
            job,
        )?;
        for (leaf, empty, count) in leaves {
            let Some(value) = reader.win(leaf, side, mover)? else {
                continue;
            };
            let over: u128 = over
                .clone()
                .filter(|_| leaf.get() == region.top())
                .map(|&kind| kinds[empty][kind.index()])
                .sum();
            let Some(wins) = count.checked_sub(over).filter(|&wins| wins <= rest[empty]) else {
                return Ok(None);
            };
            rest[empty] -= wins;
            counts.push((value, wins));
        }
    }
    counts.extend(
        rest.into_iter()
            .enumerate()
            .map(|(empty, count)| (region.stalemate(mover, empty), count)),
    );
    Ok(Some(counts))
}

/// The values of the unfinished positions with one side to move, each with a count. `None`: the table is impossible.
pub type Values = Option<Vec<(Value, u128)>>;

/// The census of a table, whose `values` are asked for with each side to move and the kinds of its colourings.
pub fn take(
    region: &Region,
    table: &Table,
    job: &Job,
    values: &dyn Fn(usize, &[ByKind]) -> Result<Values, Error>,
) -> Result<Statistics, Error> {
    let Region { game, base, .. } = region;
    let (mut open, mut finished) = (
        Vec::new(),
        Vec::from_iter(game.end(base).map(|end| (end, 1))),
    );
    let kinds = if finished.is_empty() {
        diagram::run(
            &Kinds {
                region: &region.clone().ordered(),
                job,
            },
            None,
            job,
        )?
        .0
    } else {
        Vec::new()
    };
    for (mover, kinds) in [BLACK, WHITE].into_iter().zip(kinds) {
        open.extend(
            values(mover, &kinds)?
                .ok_or_else(|| table.damaged("its values do not fit the rules"))?,
        );
        finished.extend([
            (stuck(game.misere), all(&kinds, JUST_WON)),
            (region.stalemate(mover, 0), all(&kinds, FULL)),
        ]);
    }
    let from = table
        .label()
        .from
        .as_ref()
        .map_or("the start".into(), |from| format!("'{from}'"));
    let population = format!(
        "the positions reachable from {from}, finished games included and symmetries unfolded"
    );
    let row = |&(value, count): &(Value, u128)| {
        (Verdict::of(value.keeping(region.distance)), count.into())
    };
    Ok(Statistics {
        finished: Count::list(finished.iter().map(row)),
        ..Statistics::new(population, open.iter().chain(&finished).map(row))
    })
}
