//! The rules of a poset game. A position is the set of elements that are left, and is its own key.

use std::{cmp::Reverse, sync::Arc};

use foregone_core::{
    kit::{
        sides::stuck,
        subsets::{lowest, members},
    },
    methods::sweep::Keyed,
    rules::{Game, Step, Value},
};

use super::file::Order;

/// The most cases that an estimate follows.
const MOST_CASES: usize = 1 << 12;

#[derive(Clone)]
pub struct Poset {
    pub name: Arc<str>,
    pub order: Arc<Order>,
    pub misere: bool,
}

impl Poset {
    pub fn all(&self) -> u128 {
        lowest(self.order.above.len())
    }

    /// An element and all below it.
    pub fn below(&self, element: usize) -> u128 {
        members(self.all())
            .filter(|&other| self.order.above[other] >> element & 1 == 1)
            .map(|other| 1 << other)
            .sum()
    }

    /// An element that is gone and one above it that is left, if there are such: no play leaves those.
    pub fn gap(&self, left: u128) -> Option<[usize; 2]> {
        members(self.all() & !left)
            .find_map(|gone| Some([gone, members(self.order.above[gone] & left).next()?]))
    }

    /// The elements of a set, each after all that are below it.
    pub fn rising(&self, set: u128) -> Vec<usize> {
        let mut elements: Vec<_> = members(set).collect();
        elements.sort_by_key(|&element| Reverse(self.order.above[element].count_ones()));
        elements
    }
}

impl Game for Poset {
    type Position = u128;
    type Move = u8;

    fn start(&self) -> Option<u128> {
        Some(self.all())
    }

    #[inline]
    fn end(&self, &left: &u128) -> Option<Value> {
        (left == 0).then(|| stuck(self.misere))
    }

    #[inline]
    fn moves(&self, &left: &u128, each: impl FnMut(u8)) {
        members(left).map(|element| element as u8).for_each(each);
    }

    #[inline]
    fn play(&self, left: &u128, element: u8) -> Step<u128> {
        Step::turn(left & !self.order.above[usize::from(element)])
    }
}

impl Keyed for Poset {
    type Key = u128;

    #[inline]
    fn key(&self, &left: &u128) -> Option<u128> {
        Some(left)
    }

    fn position(&self, key: u128) -> Option<u128> {
        (key <= self.all() && self.gap(key).is_none()).then_some(key)
    }

    #[inline]
    fn tier(&self, left: &u128) -> u32 {
        (self.all() & !left).count_ones()
    }

    fn tiers_rise(&self) -> bool {
        true
    }

    /// Decides the elements one by one, and counts the ways to leave each set undecided. It is exact until there are
    /// too many such sets, and then lets every other one stand for its neighbour too.
    fn estimate(&self, from: Option<&u128>) -> Option<f64> {
        let first = from.copied().unwrap_or(self.all());
        let mut cases = vec![(first, 1.0)];
        for element in self.rising(first) {
            let (stays, goes) = (!(1 << element), !self.order.above[element]);
            let split = |&(open, ways): &(u128, f64)| {
                std::iter::once((open & stays, ways))
                    .chain((open >> element & 1 == 1).then_some((open & goes, ways)))
            };
            cases = cases.iter().flat_map(split).collect();
            cases.sort_by_key(|&(open, _)| (open.count_ones(), open));
            let merged = |cases: &[(u128, f64)]| {
                (
                    cases[element % cases.len()].0,
                    cases.iter().map(|case| case.1).sum(),
                )
            };
            cases = cases.chunk_by(|a, b| a.0 == b.0).map(merged).collect();
            if cases.len() > MOST_CASES {
                cases = cases.chunks(2).map(merged).collect();
            }
        }
        Some(cases.iter().map(|case| case.1).sum())
    }
}
