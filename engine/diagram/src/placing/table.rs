//! Writes and opens the table of a game of stones. Nothing here is generic over the game.

use foregone_core::{
    job::{Job, Layout, Task},
    rules::Result,
    table::Table,
};
use serde::{Deserialize, Serialize};

use super::{
    branch::Pair,
    count::{Balanced, Leaf},
    proof::{self, Fault},
    rules::Placing,
    steps::{OneGame, SeveralGames},
};
use crate::{driver, file::StoredDiagram, node::NodeId, plan::Roots};

/// The section `roots`. `R` is one pair, or a list with a pair for each question.
#[derive(Clone, Serialize, Deserialize)]
struct Outline<R> {
    roots: R,
    /// The cells in the order that the diagram reads them.
    cells: Vec<usize>,
}

impl Roots for Outline<Pair> {
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId> {
        self.roots.iter_mut()
    }
}

impl Roots for Outline<Vec<Pair>> {
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId> {
        self.roots.as_flattened_mut().iter_mut()
    }
}

/// Solves one question and writes its table. `layout` adds the game's choices to the checkpoint's.
pub fn write_one(
    question: &dyn Placing,
    cells: &[usize],
    layout: &dyn Fn(Layout) -> Layout,
    task: &Task,
) -> Result<()> {
    let plan = OneGame::new(question, task.job())?;
    let solved = driver::solve(&plan, &layout(plan.layout()), task)?;
    let outline = Outline {
        roots: solved.state.pairs[0],
        cells: cells.to_vec(),
    };
    solved.write(task, outline)
}

/// [`write_one`] for a list of at least one question.
pub fn write_list(
    questions: &[&dyn Placing],
    cells: &[usize],
    layout: &dyn Fn(Layout) -> Layout,
    task: &Task,
) -> Result<()> {
    let mut games = Vec::new();
    for &question in questions {
        games.push(OneGame::new(question, task.job())?);
    }
    let layout = layout(games[0].layout());
    let solved = driver::solve(&SeveralGames(games), &layout, task)?;
    let outline = Outline {
        roots: solved.state.solved.clone(),
        cells: cells.to_vec(),
    };
    solved.write(task, outline)
}

/// The diagram in an open table of a game of stones.
pub struct StoneTable {
    pub(super) diagram: StoredDiagram<3>,
    pub(super) constants: u32,
    /// The solution of each question that was solved.
    solutions: Vec<Pair>,
}

impl StoneTable {
    /// Opens a table of [`write_one`], or one of [`write_list`] with so many `questions`. `cells`
    /// must be in rising order, and are put in the table's.
    pub(super) fn open(
        table: &Table,
        constants: u32,
        questions: Option<usize>,
        cells: &mut Vec<usize>,
    ) -> Result<StoneTable> {
        let (diagram, outline): (_, Outline<Vec<Pair>>) = if questions.is_some() {
            StoredDiagram::open(table, 3, constants)?
        } else {
            let (diagram, one): (_, Outline<Pair>) = StoredDiagram::open(table, 3, constants)?;
            (
                diagram,
                Outline {
                    roots: vec![one.roots],
                    cells: one.cells,
                },
            )
        };
        let mut sorted = outline.cells.clone();
        sorted.sort_unstable();
        if sorted != *cells || outline.roots.len() != questions.unwrap_or(1) {
            return Err(table.damaged(match questions {
                Some(_) => "its cells and roots are not those of its game",
                None => "its cells are not those of its board",
            }));
        }
        *cells = outline.cells;
        Ok(StoneTable {
            diagram,
            constants,
            solutions: outline.roots,
        })
    }

    /// The file that it is in.
    pub fn table(&self) -> &Table {
        self.diagram.table()
    }

    /// The solution of the question at this index in
    /// [`StoneGame::askers`](super::StoneGame::askers). One that was not solved shares the first's.
    #[inline]
    pub fn roots(&self, question: usize) -> Pair {
        *self.solutions.get(question).unwrap_or(&self.solutions[0])
    }

    /// The number of the constant at the end of a walk, which must be one.
    #[inline]
    pub fn constant(&self, node: NodeId) -> Result<u32> {
        if node.get() < self.constants {
            Ok(node.get())
        } else {
            Err(self
                .table()
                .damaged("a path through it is longer than its board"))
        }
    }

    /// Counts some colourings by where they lead from `root`.
    pub fn count(&self, colourings: Balanced, root: NodeId, job: &Job) -> Result<Vec<Leaf>> {
        self.table().expect_scan();
        colourings.count(root, &|node| self.diagram.node(node), job)
    }

    /// Proves the solution of the question at `index`, or finds a position where it is wrong.
    pub(super) fn find_fault(
        &self,
        index: usize,
        question: &dyn Placing,
        job: &Job,
    ) -> Result<Option<Fault>> {
        let stored = StoredDiagram::new(self.table(), 3, self.constants)?;
        proof::find_fault(question, stored, self.roots(index), job)
    }
}
