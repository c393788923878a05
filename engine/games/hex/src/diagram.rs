//! Hex as a game of placing stones, for the diagram method.
//!
//! Without distance the constants are 0 (White wins) and 1 (Black wins). With it, a constant also counts the stones that
//! the side who will be joined has yet to place: it is that count where White wins, and the top constant less that
//! count where Black does. Plies follow from the count at lookup.

use foregone_core::{
    job::{Job, Plan, Task},
    methods::{
        Reader, Solver,
        diagram::{
            self, Halt, Join, Manager, NodeId, Operands, Roots,
            placing::{Pair, Placing, Solve},
        },
    },
    rules::{Error, Notation, Value},
    table::{Label, Table},
};
use serde::{Deserialize, Serialize};

use super::{
    connection::{Connection, MOST_CELLS},
    reader::HexReader,
    rules::{BLACK, Hex, Position, WHITE},
};

/// The solver.
pub struct Diagram;

/// The section `roots` of a table.
#[derive(Clone, Serialize, Deserialize)]
pub struct Outline {
    /// With Black to move, and with White.
    pub roots: Pair,
    /// The cells in the order that the diagram reads them.
    pub cells: Vec<usize>,
}

impl Roots for Outline {
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId> {
        self.roots.iter_mut()
    }
}

/// What one table is about: every colouring of the cells that are empty in `base`.
#[derive(Clone)]
pub struct Region<const W: usize> {
    pub hex: Hex<W>,
    pub base: Position<W>,
    pub cells: Vec<usize>,
    pub distance: bool,
    /// Whose connections tell that the game is over. A full board has exactly one side joined, so either's will do:
    /// the solver takes Black's, and the proof White's.
    pub judge: usize,
}

impl<const W: usize> Region<W> {
    pub fn new(hex: &Hex<W>, label: &Label) -> Result<Region<W>, Error> {
        let base = label
            .from
            .as_ref()
            .map_or(Ok(hex.empty_board()), |from| hex.read(from))?;
        let (columns, mut cells) = (
            hex.columns(),
            hex.empty_cells(&base).cells().collect::<Vec<_>>(),
        );
        // The order matters more than anything else: by diagonals is 26 times as fast as by rows on 6x6.
        cells.sort_by_key(|cell| {
            let (row, column) = (cell / columns, cell % columns);
            (
                row + column,
                if columns > hex.rows() { column } else { row },
            )
        });
        Ok(Region {
            hex: hex.clone(),
            base,
            cells,
            distance: label.distance,
            judge: BLACK,
        })
    }

    /// The cells in the order of checkpoints that do not record theirs. It must not follow [`Region::new`].
    fn original_order(&self) -> Vec<usize> {
        let columns = self.hex.columns();
        let mut cells = self.cells.clone();
        cells.sort_unstable();
        if columns > self.hex.rows() {
            cells.reverse();
        }
        cells.sort_by_key(|cell| cell / columns + cell % columns);
        cells
    }

    fn within_limit(self) -> Result<Region<W>, Error> {
        let (name, empty) = (self.hex.name(), self.cells.len());
        let too_many = || {
            Error::Refused(format!(
                "a diagram covers at most {MOST_CELLS} empty cells, and {name} has {empty}"
            ))
        };
        (empty <= MOST_CELLS).then_some(self).ok_or_else(too_many)
    }

    fn top(&self) -> u32 {
        self.constants() - 1
    }

    /// The value of a constant for this mover.
    #[inline]
    pub fn value(&self, constant: NodeId, mover: usize) -> Value {
        let constant = constant.get();
        let (winner, stones) = if constant > self.top() / 2 {
            (BLACK, self.top() - constant)
        } else {
            (WHITE, constant)
        };
        let mover_joins = (winner == mover) != self.hex.is_misere();
        let plies = (2 * stones).saturating_sub(mover_joins.into());
        Value::after(if winner == mover { 1 } else { -1 }, plies).keeping(self.distance)
    }

    /// `values[1]` where `side` is joined, else `values[0]`.
    fn joined(&self, side: usize, values: [u32; 2], manager: &Manager<3>) -> Result<NodeId, Halt> {
        // A side is joined exactly if the other would not be, even with every empty cell.
        let (with_empty, values) = if side == self.judge {
            (false, values)
        } else {
            (true, [values[1], values[0]])
        };
        Connection {
            side: self.judge,
            with_empty,
            values: values.map(NodeId::new),
        }
        .build(&self.hex, &self.base, &self.cells, manager)
    }

    /// About how many nodes the table keeps, fitted to the whole boards from 4x4 to 7x6.
    fn kept_nodes(&self) -> f64 {
        let (cells, narrow) = (
            self.cells.len() as f64,
            self.hex.rows().min(self.hex.columns()) as f64,
        );
        let width = narrow.min(cells.sqrt());
        // The logarithm of a square board's nodes, and a share of the next one's for each row more.
        let square = |side: f64| 7.5 * 1.44f64.powf(side - 4.0) - 0.7;
        let rows_more = (cells / width.max(1.0) - width).max(0.0).powf(0.8);
        let plain =
            (square(width) + 0.39 * (square(width + 1.0) - square(width)) * rows_more).exp();
        let variant = if self.distance {
            5.5 * plain.powf(0.27)
        } else {
            1.0
        } * if self.hex.is_misere() { 2.0 } else { 1.0 };
        plain * variant + 50.0
    }
}

impl<const W: usize> Placing for Region<W> {
    fn cells(&self) -> usize {
        self.cells.len()
    }

    fn constants(&self) -> u32 {
        if self.distance {
            2 * (self.cells.len() as u32 + 2)
        } else {
            2
        }
    }

    fn ends(&self, manager: &Manager<3>) -> Result<Pair, Halt> {
        let top = self.top();
        let (wins_for_black, wins_for_white) = if self.hex.is_misere() {
            (WHITE, BLACK)
        } else {
            (BLACK, WHITE)
        };
        let ends = [
            self.joined(wins_for_black, [0, top], manager)?,
            self.joined(wins_for_white, [top, 0], manager)?,
        ];
        if !(self.distance && self.hex.is_misere()) {
            return Ok(ends);
        }
        // `steps` leaves a count of 0 alone, so that a finished game stays so. A side that is not joined yet lasts for
        // at least one stone, which covers the move that joins it.
        let join = Join { constants: top + 1 };
        let black = manager.apply_one(
            &join,
            Operands::max(ends[BLACK], self.joined(BLACK, [1, 0], manager)?),
        )?;
        let white = manager.apply_one(
            &join,
            Operands::min(ends[WHITE], self.joined(WHITE, [top - 1, top], manager)?),
        )?;
        Ok([black, white])
    }

    fn steps(&self) -> Option<[Vec<NodeId>; 2]> {
        let (top, half) = (self.top(), self.top() / 2);
        let black = |constant: u32| match self.hex.is_misere() {
            false if constant > half + 1 => constant - 1,
            true if (1..half).contains(&constant) => constant + 1,
            _ => constant,
        };
        self.distance.then(|| {
            [
                (0..=top).map(black).map(NodeId::new).collect(),
                (0..=top)
                    .map(|constant| NodeId::new(top - black(top - constant)))
                    .collect(),
            ]
        })
    }

    fn monotone(&self) -> bool {
        !self.distance && !self.hex.is_misere()
    }

    fn expected_nodes(&self) -> f64 {
        // Stones make a region easier than a board of its size, by an amount that only solving it tells.
        let most = if self.base.filled().is_empty() {
            f64::MAX
        } else {
            1e6
        };
        (5.8 * self.kept_nodes()).min(most)
    }
}

impl<const W: usize> Solver<Hex<W>> for Diagram {
    fn method(&self) -> &'static str {
        diagram::METHOD
    }

    fn offers(&self, _: &Hex<W>, label: &Label) -> bool {
        label.pieces.is_none()
    }

    fn plan(&self, hex: &Hex<W>, label: &Label, job: &Job) -> Result<Plan, Error> {
        let region = Region::new(hex, label)?.within_limit()?;
        let kept = region.kept_nodes();
        let plan = diagram::placing::shape(&region).plan(
            3,
            kept,
            1e-5 * kept * (kept / 3e6).powf(0.25).max(0.5),
            job,
        );
        Ok(Plan {
            rough: label.from.is_some(),
            ..plan
        })
    }

    fn solve(&self, hex: &Hex<W>, task: &Task) -> Result<(), Error> {
        let region = Region::new(hex, task.label())?.within_limit()?;
        let plan = Solve::new(&region, task.job())?;
        let layout = plan
            .layout()
            .with("order of cells", &region.cells, region.original_order());
        let solved = diagram::solve(&plan, &layout, task)?;
        solved.write(
            task,
            Outline {
                roots: solved.state.pairs[0],
                cells: region.cells,
            },
        )
    }

    fn open(&self, hex: &Hex<W>, table: &Table) -> Result<Box<dyn Reader<Hex<W>>>, Error> {
        let region = Region::new(hex, table.label()).and_then(Region::within_limit);
        Ok(Box::new(HexReader::open(
            region.map_err(|cause| table.damaged(cause))?,
            table,
        )?))
    }
}
