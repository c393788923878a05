//! Writes and opens the table of a game of stones. Nothing here is generic over the game.

use std::collections::BTreeMap;

use foregone_core::{
    job::{Job, Layout, Task},
    rules::{Result, Side},
    table::Table,
};
use serde::{Deserialize, Serialize};

use super::{
    arrangement::{Arrangement, is_order_of},
    branch::{Branch, Pair},
    count::{Balanced, Leaf},
    gravity::{Columns, GravityGame},
    mirror::Mirror,
    proof::{self, Fault},
    rules::Placing,
    steps::{OneGame, Prefixes, SeveralGames},
};
use crate::{
    driver,
    node::NodeId,
    plan::{Roots, SolvePlan},
    stored::StoredDiagram,
};

/// The section `roots`. `R` is one pair, or a list with a pair for each question.
#[derive(Clone, Serialize, Deserialize)]
struct Outline<R> {
    roots: R,
    /// The cells in the order that the diagram reads them.
    cells: Vec<usize>,
    /// If there is one, the root for Black to move is in White's view.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    mirror: Option<Mirror>,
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

/// A table that is to be solved and written.
pub struct Draft<'a> {
    pub arrangement: &'a Arrangement,
    /// The layout of its checkpoints, as far as the arrangement and the game tell it.
    pub layout: Layout,
    /// The settings that the table records.
    pub settings: BTreeMap<&'static str, String>,
    pub task: &'a Task<'a>,
}

impl Draft<'_> {
    fn outline<R>(&self, roots: R) -> Outline<R> {
        Outline {
            roots,
            cells: self.arrangement.cells.clone(),
            mirror: self.arrangement.mirror,
        }
    }

    /// Solves one question and writes its table.
    pub fn write_one(self, question: &dyn Placing) -> Result<()> {
        let plan = OneGame::new(question, self.arrangement, self.task.job())?;
        let mut solved = driver::solve(&plan, &plan.layout(self.layout.clone()), self.task)?;
        let outline = self.outline(solved.state.pairs[0]);
        solved.settings.extend(self.settings);
        solved.write(self.task, outline)
    }

    /// [`Draft::write_one`] for a list of at least one question.
    pub fn write_list(self, questions: &[&dyn Placing]) -> Result<()> {
        let job = self.task.job();
        if let Some(columns) = questions[0].columns() {
            let plan = |&question| GravityGame::new(question, columns.clone(), job);
            let games: Vec<_> = questions.iter().map(plan).collect::<Result<_>>()?;
            let layout = games[0].layout(self.layout.clone());
            return self.write_solutions(games, &layout);
        }
        let plan = |&question| OneGame::new(question, self.arrangement, job);
        let games: Vec<_> = questions.iter().map(plan).collect::<Result<_>>()?;
        let layout = games[0].layout(self.layout.clone());
        self.write_solutions(games, &layout)
    }

    fn write_solutions(
        self,
        games: Vec<impl SolvePlan<3, State = Prefixes>>,
        layout: &Layout,
    ) -> Result<()> {
        let mut solved = driver::solve(&SeveralGames(games), layout, self.task)?;
        let outline = self.outline(solved.state.solved.clone());
        solved.settings.extend(self.settings);
        solved.write(self.task, outline)
    }
}

/// A function in a table.
#[derive(Clone, Copy)]
pub struct Root {
    /// Where a walk starts.
    pub node: NodeId,
    /// Whether it is in White's view: it reads each cell's twin, with the colours swapped, and its
    /// values are negated.
    pub is_mirrored: bool,
}

/// The diagram in an open table of a game of stones.
pub struct StoneTable {
    pub(super) diagram: StoredDiagram<3>,
    pub(super) constants: u32,
    pub(super) mirror: Option<Mirror>,
    /// The solution of each question that was solved.
    solutions: Vec<Pair>,
}

impl StoneTable {
    /// Opens a table of [`Draft::write_one`], or of [`Draft::write_list`] with so many `questions`. `cells`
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
                    mirror: one.mirror,
                },
            )
        };
        if !is_order_of(&outline.cells, cells)
            || outline.roots.len() != questions.unwrap_or(1)
            || outline
                .mirror
                .is_some_and(|mirror| !mirror.fits(cells.len()))
        {
            return Err(table.damaged(match questions {
                Some(_) => "its cells and roots are not those of its game",
                None => "its cells are not those of its board",
            }));
        }
        *cells = outline.cells;
        Ok(StoneTable {
            diagram,
            constants,
            mirror: outline.mirror,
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
    fn roots(&self, question: usize) -> Pair {
        *self.solutions.get(question).unwrap_or(&self.solutions[0])
    }

    /// The function of a question, with the side of this colour in the diagram to move.
    #[inline]
    pub fn root(&self, question: usize, mover: Side) -> Root {
        Root {
            node: self.roots(question)[mover],
            is_mirrored: self.mirror.is_some() & (mover == Side::First),
        }
    }

    /// The value at the end of a walk from `root`, as a constant in Black's view.
    #[inline]
    pub fn value(&self, root: Root, node: NodeId) -> Result<u32> {
        let constant = self.constant(node)?;
        let negated = self.constants - 1 - constant;
        Ok(if root.is_mirrored { negated } else { constant })
    }

    /// The number of the constant at the end of a walk, which must be one.
    #[inline]
    pub fn constant(&self, node: NodeId) -> Result<u32> {
        if node.is_constant(self.constants) {
            Ok(node.get() as u32)
        } else {
            Err(self
                .table()
                .damaged("a path through it is longer than its board"))
        }
    }

    /// Counts some colourings by their value under `root`, as a constant in Black's view.
    pub fn count(&self, mut colourings: Balanced, root: Root, job: &Job) -> Result<Vec<Leaf>> {
        self.table().expect_scan();
        if root.is_mirrored {
            colourings.lead = -colourings.lead;
        }
        let mut leaves = colourings.count(root.node, &|node| self.diagram.node(node), job)?;
        for leaf in &mut leaves {
            leaf.node = NodeId::constant(self.value(root, leaf.node)?);
        }
        Ok(leaves)
    }

    /// The number of nodes that read each cell.
    pub(super) fn nodes_by_level(&self, columns: Option<&Columns>, job: &Job) -> Result<Vec<u64>> {
        let next = |place, branch: usize| match columns {
            // Only a damaged table has nodes past the last cell.
            Some(columns) if place < columns.cells() => columns.next(place, Branch::ALL[branch]),
            _ => place + 1,
        };
        self.diagram
            .nodes_by_place(self.solutions.as_flattened(), &next, job)
    }

    /// Proves the solution of the question at `index`, or finds a position where it is wrong.
    pub(super) fn find_fault(
        &self,
        index: usize,
        question: &dyn Placing,
        job: &Job,
    ) -> Result<Option<Fault>> {
        let stored = StoredDiagram::new(self.table(), 3, self.constants)?;
        proof::find_fault(question, stored, self.roots(index), self.mirror, job)
    }
}
