//! The rules of a game on a graph. A position is a vertex, and so is a move.

use std::sync::Arc;

use foregone_core::{
    methods::numbered::Numbered,
    rules::{Game, Step, Value},
};

use super::file::Network;

#[derive(Clone)]
pub struct Graph {
    pub name: Arc<str>,
    pub network: Arc<Network>,
    pub misere: bool,
}

impl Graph {
    /// The name of a vertex.
    pub fn vertex(&self, vertex: u32) -> &str {
        self.network.names.get(vertex as usize)
    }

    /// The mover's margin at a vertex with no moves.
    #[inline]
    pub fn margin(&self, vertex: u32) -> i16 {
        let margin = i16::from(self.network.margins[vertex as usize]);
        if self.misere { -margin } else { margin }
    }
}

impl Game for Graph {
    type Position = u32;
    type Move = u32;

    fn start(&self) -> Option<u32> {
        Some(self.network.start)
    }

    fn end(&self, &at: &u32) -> Option<Value> {
        let is_finished = self.network.moves.of(at).is_empty();
        is_finished.then(|| Value::after(self.margin(at), 0))
    }

    fn moves(&self, &at: &u32, mut each: impl FnMut(u32)) {
        for &to in self.network.moves.of(at) {
            each(to);
        }
    }

    fn play(&self, _: &u32, to: u32) -> Step<u32> {
        Step::turn(to)
    }
}

impl Numbered for Graph {
    fn count(&self) -> u64 {
        self.network.names.len() as u64
    }

    fn number(&self, &at: &u32) -> u64 {
        at.into()
    }

    fn numbered(&self, number: u64) -> u32 {
        number as u32
    }

    fn population(&self) -> &'static str {
        "every vertex, finished games included"
    }
}
