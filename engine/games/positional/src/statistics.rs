//! Counts the positions that play reaches, without listing them.
//!
//! How many are unfinished, and how many have just ended, depends only on the rules, and is counted
//! on a small diagram of those. The table tells the values of the unfinished ones.

use foregone_core::{
    job::Job,
    kit::sides::stuck,
    methods::{Count, Statistics},
    rules::{Error, Game, Side, Value, Verdict},
    table::Table,
};
use foregone_diagram::{
    Halt, NodeId,
    placing::{
        AnySet, Balanced, Branch, Builder, Leaf, Question, Region, StoneGame, StoneTable,
        count_classes,
    },
};

use super::{order, rules::Positional};

/// A kind of colouring. A colouring that fits several is of the last of them.
#[derive(Clone, Copy)]
enum Class {
    /// Nobody holds a set, and a cell is empty.
    Unfinished,
    /// Nobody holds a set, and the board is full.
    Full,
    /// Only the side to move holds a set.
    MoverHolds,
    /// Only the other side holds one, and did before its last stone.
    OtherHolds,
    /// Only the other side holds one, and its last stone may have completed it.
    JustWon,
    /// Both sides hold one.
    BothHold,
}

const CLASSES: usize = Class::BothHold as usize + 1;

/// How many colourings are of each class, with one side to move.
pub struct ClassCounts {
    /// By the number of empty cells. Without distance, all are counted as having none.
    by_empty: Vec<[u128; CLASSES]>,
}

impl ClassCounts {
    fn new(cells: usize, leaves: &[Leaf]) -> ClassCounts {
        let mut by_empty = vec![[0; CLASSES]; cells + 1];
        for leaf in leaves {
            by_empty[leaf.empty][leaf.node.index()] += leaf.count;
        }
        ClassCounts { by_empty }
    }

    fn get(&self, class: Class, empty: usize) -> u128 {
        self.by_empty[empty][class as usize]
    }

    fn total(&self, class: Class) -> u128 {
        self.by_empty
            .iter()
            .map(|counts| counts[class as usize])
            .sum()
    }

    /// How many are unfinished games.
    pub fn unfinished(&self) -> u128 {
        self.total(Class::Unfinished)
    }
}

/// Values, each with the number of positions that have it.
pub type ValueCounts = Vec<(Value, u128)>;

/// Counts the values of the unfinished positions with one side to move, given the classes of its
/// colourings. `None`: the table's values cannot be right.
type CountValues<'a> = dyn Fn(Side, &ClassCounts) -> Result<Option<ValueCounts>, Error> + 'a;

/// The statistics of a table.
pub fn of_table(
    region: &Region<Positional>,
    table: &Table,
    job: &Job,
    count_values: &CountValues,
) -> Result<Statistics, Error> {
    let game = &region.game;
    let mut unfinished = Vec::new();
    let mut finished = Vec::new();
    if let Some(end) = game.end(&region.base) {
        finished.push((end, 1));
    } else {
        let by_mover = count_by_class(region, job)?;
        for mover in Side::BOTH {
            let classes = &by_mover[mover];
            let Some(values) = count_values(mover, classes)? else {
                return Err(table.damaged("its values do not fit the rules"));
            };
            unfinished.extend(values);
            finished.push((stuck(game.misere), classes.total(Class::JustWon)));
            finished.push((game.value_when_filled(mover, 0), classes.total(Class::Full)));
        }
    }

    let from = match &table.label().from {
        Some(from) => format!("'{from}'"),
        None => "the start".into(),
    };
    let population = format!(
        "the positions reachable from {from}, finished games included and symmetries unfolded"
    );
    let row = |&(value, count): &(Value, u128)| {
        (Verdict::of(value.keeping(region.distance)), count.into())
    };
    Ok(Statistics {
        finished: Count::list(finished.iter().map(row)),
        ..Statistics::new(population, unfinished.iter().chain(&finished).map(row))
    })
}

/// The statistics of a diagram.
pub fn of_diagram(
    region: &Region<Positional>,
    table: &StoneTable,
    job: &Job,
) -> Result<Statistics, Error> {
    of_table(region, table.table(), job, &|mover, classes| {
        diagram_values(region, table, mover, classes, job)
    })
}

/// The colourings of alternate play with `mover` to move, in a diagram where `black` is Black.
fn colourings(region: &Region<Positional>, black: Side, mover: Side) -> Balanced {
    Balanced {
        by_empty: region.distance,
        ..region.colourings(black, mover)
    }
}

/// Counts the colourings by class, with each side to move.
fn count_by_class(region: &Region<Positional>, job: &Job) -> Result<[ClassCounts; 2], Error> {
    let ordered = Region {
        cells: order::of_region(region),
        ..region.clone()
    };
    let leaves = count_classes(
        CLASSES as u32,
        Side::BOTH.map(|mover| colourings(region, mover, mover)),
        &|mover, builder| classify(&ordered, mover, builder),
        job,
    )?;
    Ok(leaves.map(|leaves| ClassCounts::new(region.cells.len(), &leaves)))
}

/// The function that gives the class of each colouring. The mover is Black in the diagram.
fn classify(region: &Region<Positional>, mover: Side, builder: &Builder) -> Result<NodeId, Halt> {
    use Class::*;

    let holds = |stone, sets: &[u64], classes: [Class; 2]| {
        let values = classes.map(|class| NodeId::constant(class as u32));
        builder.any_set(
            AnySet {
                stone,
                with_empty: false,
                values,
            },
            sets,
        )
    };
    let own_sets = order::needed_places(region, mover);
    let other_sets = order::needed_places(region, !mover);
    let single_cells: Vec<u64> = (0..region.cells.len()).map(|place| 1 << place).collect();

    // The other side has just won if one cell lies in all the sets that it holds.
    let mut class = holds(Branch::White, &other_sets, [Unfinished, OtherHolds])?;
    for last in &single_cells {
        let (with, without): (Vec<u64>, Vec<u64>) =
            other_sets.iter().partition(|&set| set & last != 0);
        let has_won = holds(Branch::White, &with, [Unfinished, JustWon])?;
        let not_before = holds(Branch::White, &without, [JustWon, Unfinished])?;
        class = builder.max(class, builder.min(has_won, not_before)?)?;
    }

    let both = builder.min(
        holds(Branch::Black, &own_sets, [Unfinished, BothHold])?,
        holds(Branch::White, &other_sets, [Unfinished, BothHold])?,
    )?;
    let mover_holds = holds(Branch::Black, &own_sets, [Unfinished, MoverHolds])?;
    let full = holds(Branch::Empty, &single_cells, [Full, Unfinished])?;
    for other in [both, mover_holds, full] {
        class = builder.max(class, other)?;
    }
    Ok(class)
}

/// [`CountValues`] for a diagram. It gives the wins among all the colourings, so those in which a
/// set is whole are taken out.
fn diagram_values(
    region: &Region<Positional>,
    table: &StoneTable,
    mover: Side,
    classes: &ClassCounts,
    job: &Job,
) -> Result<Option<ValueCounts>, Error> {
    let top = Positional::constants(region) - 1;
    let mut counts = Vec::new();
    // By the number of empty cells: the unfinished games that no side has been found to win.
    let mut undecided: Vec<u128> = (0..=region.cells.len())
        .map(|empty| classes.get(Class::Unfinished, empty))
        .collect();

    for (index, asker) in Positional::askers(region).into_iter().enumerate() {
        let question = Question::new(region, asker);
        let mut already_won = if region.game.winner(asker) == mover {
            vec![Class::MoverHolds]
        } else {
            vec![Class::OtherHolds, Class::JustWon]
        };
        if asker == mover {
            already_won.push(Class::BothHold);
        }

        let root = table.root(index, question.colour(mover));
        for Leaf { node, empty, count } in
            table.count(colourings(region, asker, mover), root, job)?
        {
            let constant = table.constant(node)?;
            let Some(value) = Positional::value(&question, constant, mover) else {
                continue;
            };
            let over = if constant == top {
                already_won
                    .iter()
                    .map(|&class| classes.get(class, empty))
                    .sum()
            } else {
                0
            };
            if count < over || count - over > undecided[empty] {
                return Ok(None);
            }
            undecided[empty] -= count - over;
            counts.push((value, count - over));
        }
    }
    for (empty, count) in undecided.into_iter().enumerate() {
        counts.push((region.game.value_when_filled(mover, empty), count));
    }
    Ok(Some(counts))
}
