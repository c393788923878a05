//! A positional game for the diagram method.
//!
//! A diagram answers one [`Question`]: can this side force a win? A game with ties asks it of each side, and on an empty
//! board the two are one diagram with the colours swapped. That is far smaller than a diagram of all three results.
//!
//! The constant 0 is no, and the top one is yes. With distance, yes is the top constant less the number of stones that
//! the side who will complete a set has yet to place. Any other game goes on until the board is full.

use foregone_core::{
    job::{Job, Plan, Task},
    kit::subsets::members,
    methods::{
        Reader, Solver,
        diagram::{
            self, Halt, Join, Manager, NodeId, Operands, Roots,
            placing::{self, AnySet, Pair, Placing, Several},
        },
    },
    rules::{Error, Game, Notation, Value},
    table::{Label, Table},
};
use serde::{Deserialize, Serialize};

use super::{
    order,
    reader::DiagramReader,
    rules::{BLACK, Cells, Position, Positional, WHITE},
};

const MOST_CELLS: usize = 63;

/// The solver.
pub struct Diagram;

/// The section `roots` of a table.
#[derive(Clone, Serialize, Deserialize)]
pub struct Outline {
    /// For each question, with its side to move and with the other.
    pub roots: Vec<Pair>,
    /// The cells in the order that the diagram reads them.
    pub cells: Vec<usize>,
}

impl Roots for Outline {
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId> {
        self.roots.as_flattened_mut().iter_mut()
    }
}

/// What one table is about: every colouring of the cells that are empty in `base`.
#[derive(Clone)]
pub struct Region {
    pub game: Positional,
    pub base: Position,
    pub cells: Vec<usize>,
    pub distance: bool,
}

impl Region {
    /// Its cells are in the order of their numbers.
    pub fn new(game: &Positional, label: &Label) -> Result<Region, Error> {
        let base = label
            .from
            .as_ref()
            .map_or(Ok(Position::EMPTY), |from| game.read(from))?;
        let cells: Vec<_> = members(game.empty_cells(&base))
            .filter(|_| game.end(&base).is_none())
            .collect();
        if cells.len() > MOST_CELLS {
            let (name, empty) = (game.name(), cells.len());
            return Err(Error::Refused(format!(
                "a diagram covers at most {MOST_CELLS} empty cells, and {name} has {empty}"
            )));
        }
        Ok(Region {
            game: game.clone(),
            base,
            cells,
            distance: label.distance,
        })
    }

    /// The same with its cells in a good order for a diagram.
    pub fn ordered(self) -> Region {
        let open = |side: usize| {
            self.game
                .sets(side)
                .iter()
                .filter(move |&set| set & self.base.stones[1 - side] == 0)
        };
        let sets: Vec<_> = open(BLACK)
            .chain(open(WHITE))
            .map(|set| set & !self.base.filled())
            .collect();
        Region {
            cells: order::of(&self.cells, sets),
            ..self
        }
    }

    pub fn top(&self) -> u32 {
        if self.distance {
            self.cells.len() as u32 + 1
        } else {
            1
        }
    }

    /// The value where nobody can win by a completed set, with so many cells to fill.
    pub fn stalemate(&self, mover: usize, empty: usize) -> Value {
        let game = &self.game;
        let margin = if game.winner(WHITE) == mover { 1 } else { -1 };
        Value::after(margin * i16::from(game.breaker), empty as u32).keeping(self.distance)
    }

    /// The sides that may win by a completed set.
    pub fn hopefuls(&self) -> Vec<usize> {
        let completers: &[usize] = if self.game.breaker {
            &[BLACK]
        } else {
            &[BLACK, WHITE]
        };
        completers
            .iter()
            .map(|&side| self.game.winner(side))
            .collect()
    }

    /// What must be solved: a question for each hopeful, or one for both where the colours can be swapped.
    pub fn questions(&self) -> Vec<Question<'_>> {
        let count = if self.base.filled() == 0 { 1 } else { 2 };
        self.hopefuls()
            .into_iter()
            .take(count)
            .map(|side| Question { region: self, side })
            .collect()
    }

    /// What `side` lacks at the base of each set that it could still complete, as places in the word.
    pub fn sets(&self, side: usize) -> Vec<u64> {
        let places = |&set: &u128| {
            let place = |cell| self.cells.iter().position(|&other| other == cell);
            members(set & !self.base.stones[side])
                .try_fold(0, |places, cell| Some(places | 1 << place(cell)?))
        };
        self.game.sets(side).iter().filter_map(places).collect()
    }

    /// About how many nodes the table keeps. For anything but a whole grid it is a guess, and a modest one.
    pub fn kept_nodes(&self) -> f64 {
        let guess = dense_nodes(self.cells.len()).min(1e6);
        let nodes = grid_nodes(&self.game).map_or(guess, |whole| {
            if self.base.filled() == 0 {
                whole
            } else {
                whole.min(guess)
            }
        });
        nodes * if self.distance { 1.4 } else { 1.0 } + 50.0
    }
}

/// The nodes for so many cells that sets cross from end to end.
fn dense_nodes(cells: usize) -> f64 {
    (0.87 * cells as f64 - 2.7).exp()
}

/// About how many nodes the diagram of a whole grid keeps, fitted to boards of up to 24 cells. They multiply with each
/// cell until the board is about two lines long, and from there only add up.
pub fn grid_nodes(game: &Positional) -> Option<f64> {
    let Cells::Grid(squares) = game.board.cells else {
        return None;
    };
    let length = game
        .board
        .sets
        .first()
        .map_or(usize::MAX, |set| set.count_ones() as usize);
    let narrow = squares.rows.min(squares.columns);
    if narrow < length {
        // Every line then runs the long way, and the rows are nearly separate games.
        return Some(
            100.0
                * game.size as f64
                * if game.misere {
                    3f64.powi(narrow as i32)
                } else {
                    1.0
                },
        );
    }
    let cells = game.size.min(narrow * (2 * length - 2));
    let (nodes, misere) = if length > 3 {
        (dense_nodes(cells), 2.5)
    } else {
        ((0.53 * cells as f64 + 2.0).exp(), 7.0)
    };
    Some(nodes * (1.0 + 1.2 * (game.size - cells) as f64) * if game.misere { misere } else { 1.0 })
}

/// Whether `side` can force a win by a completed set. It is Black in the diagram, whichever it is in the game.
pub struct Question<'a> {
    region: &'a Region,
    side: usize,
}

impl Question<'_> {
    /// Whether `side` holds a set, or could with every empty cell.
    fn holds(
        &self,
        side: usize,
        with_empty: bool,
        values: [u32; 2],
        manager: &Manager<3>,
    ) -> Result<NodeId, Halt> {
        let stone = if side == self.side {
            placing::BLACK
        } else {
            placing::WHITE
        };
        AnySet {
            stone,
            with_empty,
            values: values.map(NodeId::new),
        }
        .build(
            &self.region.sets(side),
            &Join {
                constants: self.constants(),
            },
            manager,
        )
    }
}

impl Placing for Question<'_> {
    fn cells(&self) -> usize {
        self.region.cells.len()
    }

    fn constants(&self) -> u32 {
        self.region.top() + 1
    }

    /// Where both sides hold a set, the mover is taken to have won. Then no later move changes a finished game's value.
    fn ends(&self, manager: &Manager<3>) -> Result<Pair, Halt> {
        let (game, top) = (&self.region.game, self.region.top());
        let completer = game.winner(self.side);
        let least = |f, g| manager.apply_one(&Join { constants: top + 1 }, Operands::min(f, g));
        let mut at_most = least(
            self.holds(completer, true, [0, top], manager)?,
            self.holds(1 - completer, false, [top, 0], manager)?,
        )?;
        if self.region.distance && game.misere {
            // `steps` leaves the top alone, so the stone that completes a set is counted here.
            at_most = least(
                at_most,
                self.holds(completer, false, [top - 1, top], manager)?,
            )?;
        }
        Ok([self.holds(completer, false, [0, top], manager)?, at_most])
    }

    fn steps(&self) -> Option<[Vec<NodeId>; 2]> {
        let (top, misere) = (self.region.top(), self.region.game.misere);
        let later =
            |constant: u32| constant - u32::from(constant > 1 && !(misere && constant == top));
        let (counted, free) = (
            (0..=top).map(later).map(NodeId::new).collect(),
            (0..=top).map(NodeId::new).collect(),
        );
        self.region.distance.then_some(if misere {
            [free, counted]
        } else {
            [counted, free]
        })
    }

    /// A distance counts only the winner's stones, so another stone, or the move, never makes a win slower.
    fn monotone(&self) -> bool {
        !self.region.game.misere
    }

    fn expected_nodes(&self) -> f64 {
        5.0 * self.region.kept_nodes()
    }
}

impl Solver<Positional> for Diagram {
    fn method(&self) -> &'static str {
        diagram::METHOD
    }

    fn offers(&self, _: &Positional, label: &Label) -> bool {
        label.pieces.is_none()
    }

    fn plan(&self, game: &Positional, label: &Label, job: &Job) -> Result<Plan, Error> {
        let region = Region::new(game, label)?;
        let kept = region.kept_nodes();
        let plan = placing::shape(&region.questions()[0]).plan(3, kept, 3.5e-6 * kept, job);
        Ok(Plan {
            rough: label.from.is_some() || label.contents.is_some(),
            ..plan
        })
    }

    fn solve(&self, game: &Positional, task: &Task) -> Result<(), Error> {
        let region = Region::new(game, task.label())?.ordered();
        let questions = region.questions();
        let plan = Several::new(&questions, task.job())?;
        let sides: Vec<_> = questions.iter().map(|question| question.side).collect();
        let original_sides = [game.winner(BLACK), game.winner(WHITE)];
        let layout = plan
            .layout()
            .with(
                "order of cells",
                &region.cells,
                order::is_original().then_some(&region.cells),
            )
            .with("order of sides", &sides, original_sides.get(..sides.len()));
        let solved = diagram::solve(&plan, &layout, task)?;
        solved.write(
            task,
            Outline {
                roots: solved.state.solved.clone(),
                cells: region.cells,
            },
        )
    }

    fn open(&self, game: &Positional, table: &Table) -> Result<Box<dyn Reader<Positional>>, Error> {
        let region = Region::new(game, table.label()).map_err(|cause| table.damaged(cause))?;
        Ok(Box::new(DiagramReader::open(region, table)?))
    }
}
