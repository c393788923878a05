//! Solves a graph backwards from its ends. Play may go round in cycles, so a forward search would
//! not finish, and the prover solves the whole graph in the same way.

use std::sync::OnceLock;

use foregone_core::{
    job::{Job, OVERHEAD_BYTES, Plan, Task},
    methods::{
        Reader, Solver,
        numbered::{self, Code},
        retrograde,
        search::{Abilities, Controls, Proofs, Prover, Work},
        sweep,
    },
    rules::{Error, Interruption, Label, Notation, Result, Value, text},
    table::Table,
};

use super::rules::Graph;

/// The time for each move and each vertex, as measured on random graphs.
const SECONDS_PER_ITEM: f64 = 50e-9;

/// The solver, and the prover.
pub struct Retrograde;

impl Graph {
    /// The memory of the graph itself.
    pub fn network_bytes(&self) -> usize {
        let names = &self.network.names;
        names.bytes() + 4 * self.network.moves.items.len() + 5 * names.len()
    }

    /// The memory of the graph and of its solve.
    fn bytes(&self) -> u64 {
        self.network_bytes() as u64 + retrograde::bytes(&self.network.moves)
    }

    fn solve(&self, go_on: &dyn Fn(f64) -> Result<()>) -> Result<Vec<Code>> {
        retrograde::solve(&self.network.moves, |end| self.margin(end), go_on)
    }
}

impl Solver<Graph> for Retrograde {
    fn method(&self) -> &'static str {
        sweep::METHOD
    }

    fn offers(&self, _: &Graph, label: &Label) -> bool {
        label.distance && label.pieces.is_none()
    }

    fn plan(&self, graph: &Graph, _: &Label, _: &Job) -> Result<Plan> {
        let moves = &graph.network.moves;
        let memory = (OVERHEAD_BYTES + graph.bytes()) as f64;
        let seconds = (moves.items.len() + moves.count()) as f64 * SECONDS_PER_ITEM;
        Ok(Plan {
            memory,
            least_memory: memory,
            disk: 4.0 * moves.count() as f64,
            seconds,
            rough: false,
        })
    }

    fn solve(&self, graph: &Graph, task: &Task) -> Result<()> {
        let job = task.job();
        if graph.bytes() > job.usable_memory() {
            return Err(job.out_of_memory("the graph"));
        }
        let mut codes = graph.solve(&|done| {
            job.check_stopped()?;
            job.progress().advance("working back from the ends", done);
            Ok(())
        })?;
        if let Some(from) = &task.label().from {
            let reached = graph.network.moves.reached(graph.read(from)?);
            for (code, is_reached) in codes.iter_mut().zip(reached) {
                if !is_reached {
                    *code = Code::ABSENT;
                }
            }
        }
        let covered = codes.iter().filter(|&&code| code != Code::ABSENT).count();
        numbered::write(task, covered as u64, codes.into_iter().map(|code| code.0))
    }

    fn open(&self, graph: &Graph, table: &Table) -> Result<Box<dyn Reader<Graph>>> {
        numbered::open(graph, table)
    }
}

impl Prover<Graph> for Retrograde {
    fn open(&self, graph: &Graph, bytes: usize, _: usize) -> Box<dyn Proofs<Graph>> {
        Box::new(Solution {
            graph: graph.clone(),
            budget: bytes as u64,
            codes: OnceLock::new(),
        })
    }
}

/// The values of all the vertices, which are computed when the first position is proved.
struct Solution {
    graph: Graph,
    budget: u64,
    codes: OnceLock<Vec<Code>>,
}

impl Solution {
    /// The values, or `None` if `stop` ends the solve before they are known.
    fn codes(&self, stop: &dyn Fn() -> bool) -> Option<&[Code]> {
        if let Some(codes) = self.codes.get() {
            return Some(codes);
        }
        let go_on = |_| {
            if stop() {
                return Err(Error::Stopped(Interruption::TimeLimit));
            }
            Ok(())
        };
        let codes = self.graph.solve(&go_on).ok()?;
        Some(self.codes.get_or_init(|| codes))
    }
}

impl Proofs<Graph> for Solution {
    fn abilities(&self) -> Abilities {
        Abilities {
            distances: true,
            ..Abilities::default()
        }
    }

    fn prove(&self, &at: &u32, controls: &Controls<u32>) -> Result<Option<(Value, u32)>> {
        if self.graph.bytes() > self.budget {
            let needed = text::size(self.graph.bytes() as f64);
            return Err(Error::out_of_memory(format!("the graph needs {needed}")));
        }
        let Some(codes) = self.codes(&|| (controls.stop)()) else {
            return Ok(None);
        };
        // Distances must count too, or a line of best moves could go round for ever. The moves are
        // reversed so that the first of equals is chosen.
        let worth = |&to: &u32| Some((codes[to as usize].value()?.before(0, false), to));
        let moves = self.graph.network.moves.of(at).iter().rev();
        Ok(moves.filter_map(worth).max_by_key(|&(worth, _)| worth))
    }

    fn work(&self) -> Work {
        Work {
            expanded: self.codes.get().map_or(0, Vec::len) as u64,
            table_hits: 0,
        }
    }

    fn encoding(&self) -> &'static str {
        "nothing/1"
    }

    /// Nothing is saved, because solving again is about as quick as reading the values back.
    fn save(&self, _: &mut dyn FnMut(Vec<u8>) -> Result<()>) -> Result<()> {
        Ok(())
    }

    fn restore(&self, _: &[u8]) -> Result<()> {
        Ok(())
    }
}
