//! The rules of a poset game. A position is the set of elements that are left. It is its own key.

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

/// A partial count of the positions that play can reach.
#[derive(Clone, Copy)]
struct Case {
    /// The elements that may still be either left or removed.
    undecided: u128,
    /// The number of ways to decide the others.
    ways: f64,
}

impl Case {
    /// One case that stands for all of these. `pick` chooses whose undecided elements it keeps.
    fn merged(cases: &[Case], pick: usize) -> Case {
        Case {
            undecided: cases[pick % cases.len()].undecided,
            ways: cases.iter().map(|case| case.ways).sum(),
        }
    }
}

#[derive(Clone)]
pub struct Poset {
    pub name: Arc<str>,
    pub order: Arc<Order>,
    pub misere: bool,
}

impl Poset {
    /// The set of all the elements.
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

    /// An element that is gone and one above it that is left, if the set has such a pair. Play
    /// never leaves one.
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
    fn moves(&self, &left: &u128, mut each: impl FnMut(u8)) {
        for element in members(left) {
            each(element as u8);
        }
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

    /// Decides the elements one by one, and counts the ways to leave each set undecided. The count
    /// is exact until there are too many such sets. Then neighbouring cases are merged in pairs.
    fn estimate(&self, from: Option<&u128>) -> Option<f64> {
        let first = from.copied().unwrap_or(self.all());
        let mut cases = vec![Case {
            undecided: first,
            ways: 1.0,
        }];
        for element in self.rising(first) {
            let mut split = Vec::new();
            for case in cases {
                let if_left = case.undecided & !(1 << element);
                split.push(Case {
                    undecided: if_left,
                    ..case
                });
                if if_left != case.undecided {
                    let if_removed = case.undecided & !self.order.above[element];
                    split.push(Case {
                        undecided: if_removed,
                        ..case
                    });
                }
            }
            split.sort_by_key(|case| (case.undecided.count_ones(), case.undecided));
            let merge = |cases: &[Case]| Case::merged(cases, element);
            let equal_cases = split.chunk_by(|a, b| a.undecided == b.undecided);
            cases = equal_cases.map(merge).collect();
            if cases.len() > MOST_CASES {
                cases = cases.chunks(2).map(merge).collect();
            }
        }
        Some(cases.iter().map(|case| case.ways).sum())
    }
}
