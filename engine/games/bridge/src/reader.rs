//! Reads a bridge diagram: the leader's tricks are the sum of the offsets on one walk down it.

use std::ops::RangeInclusive;

use foregone_core::{
    job::Job,
    kit::subsets::{self, binomial, members},
    methods::{Audit, Listing, Population, Reader, Statistics, audit::Auditor},
    rules::{Error, Game, Notation, Result, Value},
    table::Table,
};
use foregone_diagram::{self as diagram, NodeId, Roots, StoredDiagram};
use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    edge::{CONSTANTS, Edge},
    rules::{Bridge, Deal, MAX_CARDS, Naming, Position, WEST, population},
};

/// An audit tries every lead and reply on every deal of up to this many cards a hand.
const EXHAUSTIVE_CARDS: usize = 12;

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

pub struct BridgeReader {
    bridge: Bridge,
    stored: StoredDiagram<3>,
    outline: Outline,
}

impl BridgeReader {
    /// Opens a table of so many cards a hand.
    pub fn open(bridge: &Bridge, cards: usize, table: &Table) -> Result<BridgeReader> {
        let (stored, outline): (_, Outline) = StoredDiagram::open(table, 2, CONSTANTS)?;
        if cards > MAX_CARDS
            || outline.roots.len() != cards + 1
            || outline.offsets.len() != cards + 1
        {
            return Err(table.damaged("it does not have a root for each size"));
        }
        Ok(BridgeReader {
            bridge: bridge.clone(),
            stored,
            outline,
        })
    }

    /// The child on a branch of a node, and the offset on the edge to it.
    fn edge(&self, node: NodeId, branch: usize) -> Result<(NodeId, usize)> {
        let child = self.stored.child(node, branch)?;
        let offset = self.stored.word(node, 2)? >> (16 * branch + 8) & 0xff;
        Ok((child, offset as usize))
    }

    /// The tricks at the end of a walk.
    fn leaf(&self, node: NodeId, offsets: usize, cards: usize) -> Result<usize> {
        let tricks = offsets.checked_add_signed(self.outline.offsets[cards].into());
        let tricks = tricks.filter(|&tricks| tricks <= cards && node == Edge::END.node());
        tricks.ok_or_else(|| {
            self.stored
                .table()
                .damaged(format!("a deal of {cards} cards has no possible value"))
        })
    }

    /// The leader's tricks. The table must have the deal's size.
    fn tricks(&self, Deal { leaders, cards }: Deal) -> Result<usize> {
        let mut node = self.outline.roots[cards];
        let mut sum = 0;
        for card in (0..2 * cards).rev() {
            let (next, offset) = self.edge(node, (leaders >> card & 1) as usize)?;
            // A walk that meets a constant early has no value.
            node = if node.is_constant(CONSTANTS) {
                Edge::NONE.node()
            } else {
                next
            };
            sum += offset;
        }
        self.leaf(node, sum, cards)
    }

    fn value_of(&self, tricks: usize, cards: usize) -> Value {
        let margin = self.bridge.trick_gain() * (2 * tricks as i16 - cards as i16);
        Value::after(margin, 2 * cards as u32).keeping(self.stored.table().label().distance)
    }

    fn most_cards(&self) -> usize {
        self.outline.roots.len() - 1
    }

    /// The game's size, if the table has it.
    fn full_size(&self) -> Result<usize> {
        if self.bridge.cards > self.most_cards() {
            return Err(Error::not_covered(self.bridge.name()));
        }
        Ok(self.bridge.cards)
    }

    /// Checks every deal of one size against `fewer`, the tricks of those with one card less, and
    /// returns their own. Both are indexed by the leader's cards.
    fn check_size(&self, cards: usize, fewer: &[u8], job: &Job) -> Result<Vec<u8>> {
        let mut tricks = vec![0; 1 << (2 * cards)];
        let deals = tricks
            .par_iter_mut()
            .enumerate()
            .filter(|(leaders, _)| leaders.count_ones() as usize == cards);
        job.parallel(|| {
            deals.try_for_each(|(leaders, slot)| {
                *slot = self.check_deal(leaders, cards, fewer)?;
                job.check_stopped()
            })
        })?;
        Ok(tricks)
    }

    /// Checks that a deal's value is that of its best lead against the best reply, and returns it.
    fn check_deal(&self, leaders: usize, cards: usize, fewer: &[u8]) -> Result<u8> {
        let all = (1usize << (2 * cards)) - 1;
        let gain = self.bridge.trick_gain();
        let deal = Deal {
            leaders: leaders as u128,
            cards,
        };
        let after = |lead: usize, reply: usize| {
            let rest = deal.without(lead, reply).leaders as usize;
            let tricks = if lead > reply {
                1 + i16::from(fewer[rest])
            } else {
                cards as i16 - 1 - i16::from(fewer[rest ^ (all >> 2)])
            };
            gain * tricks
        };
        let best = members(leaders)
            .filter_map(|lead| members(leaders ^ all).map(|reply| after(lead, reply)).min())
            .max();
        let tricks = self.tricks(deal)? as u8;
        if best != Some(gain * i16::from(tricks)) {
            let at = self.bridge.show(&deal.position(WEST, Naming::Owners));
            let cause = format!("its value for '{at}' is not that of its best move");
            return Err(self.stored.table().damaged(cause));
        }
        Ok(tricks)
    }
}

impl Reader<Bridge> for BridgeReader {
    fn value(&self, at: &Position) -> Result<Option<Value>> {
        let cards = at.tricks_left();
        if cards > self.most_cards() {
            return Ok(None);
        }
        if at.led().is_none() {
            return Ok(Some(self.value_of(self.tricks(at.deal().0)?, cards)));
        }
        // The table holds the start of each trick, so the middle of one takes a look at each reply.
        let mut best = None;
        for card in self.bridge.legal_moves(at) {
            let step = self.bridge.play(at, card);
            best = best.max(self.value(&step.next)?.map(|next| step.worth(next)));
        }
        Ok(best)
    }

    fn check(&self) -> Result<()> {
        self.stored.check()
    }

    fn audit(&self, job: &Job) -> Result<Audit> {
        let auditor = Auditor {
            game: &self.bridge,
            reader: self,
            table: self.stored.table(),
        };
        let most = self.most_cards();
        self.tricks(Deal {
            leaders: 0,
            cards: 0,
        })?;
        let mut fewer = vec![0];
        for cards in 1..=most.min(EXHAUSTIVE_CARDS) {
            fewer = self.check_size(cards, &fewer, job)?;
        }
        let tried = format!(
            "every lead and reply on every deal of up to {} cards",
            most.min(EXHAUSTIVE_CARDS)
        );
        if most <= EXHAUSTIVE_CARDS {
            return Ok(Audit::exhaustive(&tried));
        }
        let sample = |cards| auditor.sample(&Deals(cards), 40_000 / (most - EXHAUSTIVE_CARDS), job);
        let sampled = (EXHAUSTIVE_CARDS + 1..=most)
            .map(sample)
            .sum::<Result<u64>>()?;
        Ok(Audit::sampled(
            sampled,
            format!("{tried}, and on random deals of each larger size"),
        ))
    }

    fn as_population(&self) -> Option<&dyn Population<Bridge>> {
        self.full_size().is_ok().then_some(self)
    }
}

impl Population<Bridge> for BridgeReader {
    /// Deals of every size, with either player on lead.
    fn covered(&self) -> Result<Option<BigUint>> {
        Ok(Some(
            (1..=self.most_cards())
                .map(|cards| BigUint::from(binomial(2 * cards, cards)) * 2u8)
                .sum(),
        ))
    }

    fn statistics(&self, job: &Job) -> Result<Statistics> {
        let cards = self.full_size()?;
        self.stored.table().expect_scan();
        let edges = |node: NodeId| {
            let edges = [self.edge(node, 0)?, self.edge(node, 1)?];
            Ok(edges.into_iter().filter(move |&(next, _)| {
                !node.is_constant(CONSTANTS) && next != Edge::NONE.node()
            }))
        };
        let window = |read: usize| 0..read.min(cards) + 1;
        // A verdict needs a position, but is the same for every deal of one size.
        let leaders = (1 << cards) - 1;
        let any = Deal { leaders, cards }.position(WEST, Naming::Owners);
        let root = self.outline.roots[cards];
        let ends = diagram::count_words::<_, u128, _>(root, 2 * cards, window, edges, job)?;
        let mut counts = Vec::new();
        for (node, by_sum) in ends {
            for (sum, deals) in by_sum.into_iter().enumerate() {
                if deals > 0 {
                    let value = self.value_of(self.leaf(node, sum, cards)?, cards);
                    counts.push((self.bridge.verdict(&any, value), deals.into()));
                }
            }
        }
        if counts.iter().map(|(_, deals)| deals).sum::<BigUint>()
            != binomial(2 * cards, cards).into()
        {
            return Err(self.stored.table().damaged("its deals do not add up"));
        }
        Ok(Statistics::new(population(cards), counts))
    }

    fn listing(&self, _: &RangeInclusive<u32>) -> Result<Box<dyn Listing<Bridge> + '_>> {
        Ok(Box::new(Deals(self.full_size()?)))
    }
}

/// The deals of one size, with West on lead.
struct Deals(usize);

impl Listing<Bridge> for Deals {
    fn slots(&self) -> BigUint {
        binomial(2 * self.0, self.0).into()
    }

    fn positions(&self, first: &BigUint, count: usize) -> Result<Vec<Position>> {
        let Some(first) = first.to_u128() else {
            return Ok(Vec::new());
        };
        let cards = self.0;
        let position = |number| {
            let leaders = subsets::nth(2 * cards, cards, number);
            Deal { leaders, cards }.position(WEST, Naming::Owners)
        };
        Ok((first..).take(count).map(position).collect())
    }
}
