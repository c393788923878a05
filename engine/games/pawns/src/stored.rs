//! A stored table of Pawns on three ranks, of one width or of all, read as an automaton over
//! [`Grid`]s.

use std::ops::RangeInclusive;

use foregone_core::{
    job::Job,
    methods::{Audit, Statistics},
    rules::{Advice, Error, Result, Value, Verdict},
    table::Table,
};
use foregone_diagram::{self as diagram, NodeId, Roots, StoredDiagram};
use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{
    automaton::{Automaton, SCORES, State},
    board::{ANY, Size},
    grid::{BLACK, Grid, Shift, WHITE},
    letters::{LETTERS, Rewrite},
    line, proof,
    variant::Variant,
    widths::{CONSTANTS, MOST_FILES},
    words::Words,
};

/// The encoding of the table of every width.
pub const AUTOMATON_ENCODING: &str = "automaton/1";

/// The section `roots` of a table of one width.
#[derive(Clone, Serialize, Deserialize)]
pub struct Outline {
    pub roots: [NodeId; 1],
}

impl Roots for Outline {
    fn roots(&mut self) -> impl Iterator<Item = &mut NodeId> {
        self.roots.iter_mut()
    }
}

fn has_every_width(table: &Table) -> bool {
    table.label().game.starts_with(ANY)
}

/// Reads a table's automaton. Both kinds of table are small, so they are read and checked whole.
pub fn load(table: &Table) -> Result<Automaton> {
    let automaton = if has_every_width(table) {
        table.require_encoding(AUTOMATON_ENCODING)?;
        table.json("automaton")?
    } else {
        load_diagram(table)?
    };
    if !automaton.is_sound() {
        return Err(table.damaged("its automaton is impossible"));
    }
    Ok(automaton)
}

/// Reads the diagram of one width as an automaton, with a state for each node.
fn load_diagram(table: &Table) -> Result<Automaton> {
    let (diagram, Outline { roots: [start] }) =
        StoredDiagram::<LETTERS>::open(table, LETTERS, CONSTANTS)?;
    diagram.check()?;
    let scores = (0..diagram.len())
        .map(|id| SCORES.get(id).copied().flatten())
        .collect();
    let state = |id: NodeId| diagram.place(id) as State;
    let next = (0..diagram.len())
        .map(|place| Ok(diagram.node(diagram.id(place))?.map(state)))
        .collect::<Result<_>>()?;
    Ok(Automaton {
        start: state(start),
        scores,
        next,
    })
}

/// A table that is open for one game.
pub struct StoredAutomaton {
    /// The width of that game, which a table of every width does not fix.
    files: Option<usize>,
    variant: Variant,
    automaton: Automaton,
    table: Table,
}

impl StoredAutomaton {
    pub fn open(size: Size, table: &Table) -> Result<StoredAutomaton> {
        Ok(StoredAutomaton {
            files: size.files,
            variant: size.variant,
            automaton: load(table)?,
            table: table.clone(),
        })
    }

    fn value_at(&self, state: State) -> Option<Value> {
        Some(Value::of(self.automaton.score(state)?.into()))
    }

    pub fn value(&self, grid: &Grid) -> Option<Value> {
        if grid.has_crossed(WHITE) || grid.has_crossed(BLACK) {
            return None;
        }
        Some(Value::of(self.automaton.score_of(grid)?.into()))
    }

    /// The value of each move to the player who makes it.
    ///
    /// A move changes at most two letters, and few states are possible at each file. So remembering
    /// the final state that each one led to keeps the time linear in the width.
    pub fn move_values(&self, grid: &Grid, moves: &[Shift]) -> Vec<Option<Value>> {
        let automaton = &self.automaton;
        let word: Vec<usize> = grid.word(!grid.mover).collect();
        let mut before = vec![automaton.start];
        for (file, &letter) in word.iter().enumerate() {
            before.push(automaton.step(before[file], letter));
        }
        let mut ends = FxHashMap::<(usize, State), State>::default();
        let mut values = Vec::with_capacity(moves.len());
        for &mv in moves {
            let Some(Rewrite { first, letters }) = grid.rewrite(mv) else {
                values.push(Some(Value::of(self.variant.crossing().into())));
                continue;
            };
            let rest = first + letters.len();
            let mut state = automaton.run(before[first], letters);
            let mut path = Vec::new();
            for (file, &letter) in word.iter().enumerate().skip(rest) {
                if let Some(&end) = ends.get(&(file, state)) {
                    state = end;
                    break;
                }
                path.push((file, state));
                state = automaton.step(state, letter);
            }
            for passed in path {
                ends.insert(passed, state);
            }
            values.push(self.value_at(state).map(|value| value.before(0, false)));
        }
        values
    }

    pub fn audit(&self, job: &Job) -> Result<Audit> {
        let files = if has_every_width(&self.table) {
            None
        } else {
            self.files
        };
        let Some(word) = proof::prove(&self.automaton, files, self.variant, job.progress())? else {
            return Ok(Audit::exhaustive(
                "proved: it covers the start, is closed under moves, and equals its one-move \
                 back-up",
            ));
        };
        let at = if word.is_empty() {
            "the board of no files".into()
        } else {
            Grid::of_word(&word, WHITE).to_fen()
        };
        let cause = format!("its value for '{at}' is not that of its best move");
        Err(self.table.damaged(cause))
    }

    /// The names of the moves of a best line.
    pub fn best_line(&self, grid: Grid) -> Result<Vec<String>> {
        match line::best_line(&self.automaton, grid, self.variant) {
            Some(line) => Ok(line.into_iter().map(Shift::name).collect()),
            None => Err(self
                .table
                .damaged("one of its values is not that of the best move")),
        }
    }

    /// The number of covered words, if the game has one width and is narrow enough to count.
    pub fn covered(&self) -> Option<BigUint> {
        let files = self.files.filter(|&files| files <= MOST_FILES)?;
        Some(Words::new(&self.automaton, files, &(0..=u32::MAX)).count())
    }

    pub fn statistics(&self, job: &Job) -> Result<Statistics> {
        let Some(files) = self.files else {
            return Ok(self.statistics_of_every_width());
        };
        let automaton = &self.automaton;
        let edges = |state: State| Ok(automaton.next[state as usize].map(|next| (next, 0)));
        let ends =
            diagram::count_words::<_, BigUint, _>(automaton.start, files, |_| 0..1, edges, job)?;
        let mut counts = Vec::new();
        for (state, mut words) in ends {
            if let Some(value) = self.value_at(state)
                && let Some(words) = words.pop()
            {
                counts.push((Verdict::scored(value), words));
            }
        }
        let population = "the words that the table covers: placements as the player to move sees \
                          them, with no pawn across the board";
        Ok(Statistics::new(population.into(), counts))
    }

    fn statistics_of_every_width(&self) -> Statistics {
        let starts = self.automaton.starts();
        let facts = [
            ("states", self.automaton.next.len()),
            ("period", starts.period),
            ("preperiod", starts.preperiod()),
        ];
        let facts = facts
            .into_iter()
            .map(|(name, number)| (name.into(), number.into()))
            .collect();
        let population =
            "every width, so there is no end to the positions; name a width to count it";
        Statistics {
            facts,
            ..Statistics::new(population.into(), [])
        }
    }

    /// The covered words in a range of plies.
    pub fn words(&self, plies: &RangeInclusive<u32>) -> Result<Words<'_>> {
        match self.files {
            Some(files @ ..=MOST_FILES) => Ok(Words::new(&self.automaton, files, plies)),
            Some(_) => Err(Error::Refused(format!(
                "positions are listed for at most {MOST_FILES} files"
            ))),
            None => {
                let cause = "pawns:any has no end of positions; name a width, as in pawns:20, or \
                             export its automaton";
                Err(Error::Input(cause.into()).advised(Advice::give("automaton", &[])))
            }
        }
    }

    /// The automaton as text, if it is the one for every width.
    pub fn to_text(&self) -> Option<String> {
        has_every_width(&self.table).then(|| self.automaton.to_text())
    }
}
