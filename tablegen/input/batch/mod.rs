//! The questions on standard input: a position on each line, or the rows that `export` writes, as
//! CSV or as JSON.

mod columns;
mod names;
mod scores;

use std::{collections::HashMap, path::Path};

use foregone_engine::{Error, Result, entry::Family, rules::text};

use super::{
    lines::{self, Line},
    saved,
};
use crate::{answerer::Answerer, context::Context};
use columns::{Columns, Fields};
use scores::Scores;

/// How many lines of titles may stand above the first heading.
const TITLE_LINES: usize = 10;

/// A line that asks something.
pub struct Row {
    /// Its number, counting from 1.
    pub line: usize,
    query: Result<Query>,
}

/// A position, and which of a batch's answerers serves its game.
struct Query {
    answerer: usize,
    position: String,
}

/// Turns lines into questions, and finds the answerer for each.
pub struct Batch<'a> {
    context: &'a Context,
    /// The game as the command names it.
    name: &'a str,
    family: &'a Family,
    table: Option<&'a Path>,
    /// The first is for the command's name, and the others are for the sizes that rows name.
    answerers: Vec<Answerer<'a>>,
    /// The index of the answerer for each game that a row has named.
    named: HashMap<String, usize>,
    /// The layout of the rows, once a heading or a row of `export` has shown it.
    columns: Option<Columns>,
    has_rows: bool,
    scores: Scores,
}

impl<'a> Batch<'a> {
    /// A batch of the game with this name. With `table`, it reads that file alone.
    pub fn new(context: &'a Context, name: &'a str, table: Option<&'a Path>) -> Result<Batch<'a>> {
        Ok(Batch {
            context,
            name,
            family: context.catalog.family_of(name)?,
            table,
            answerers: vec![Answerer::new(context, name, table)?],
            named: HashMap::new(),
            columns: None,
            has_rows: false,
            scores: Scores::Unsettled,
        })
    }

    /// The answerer for a row's game and the row's position, or what is wrong with the row.
    pub fn question<'r>(&self, row: &'r Row) -> Result<(&Answerer<'a>, &'r str)> {
        let query = row.query.as_ref().map_err(Error::clone)?;
        Ok((&self.answerers[query.answerer], &query.position))
    }

    /// The rows among the next lines.
    pub fn read(&mut self, mut lines: Vec<Line>) -> Vec<Row> {
        if !self.has_rows && self.columns.is_none() {
            self.drop_titles(&mut lines);
        }
        if self.scores == Scores::Unsettled {
            self.look_for_scores(&lines);
        }
        let mut rows = Vec::with_capacity(lines.len());
        for Line { number, text: line } in lines {
            if columns::is_empty_row(&line) {
                continue;
            }
            if let Some(columns) = self.heading(&line) {
                self.columns = Some(columns);
                continue;
            }
            let query = self.fields(line).and_then(|fields| self.query(fields));
            rows.push(Row {
                line: number,
                query,
            });
            self.has_rows = true;
        }
        rows
    }

    /// Drops the lines above a heading that are not positions.
    fn drop_titles(&self, lines: &mut Vec<Line>) {
        let heading = lines
            .iter()
            .take(TITLE_LINES + 1)
            .find(|line| self.heading(&line.text).is_some());
        let Some(heading_line) = heading.map(|line| line.number) else {
            return;
        };
        let is_row =
            |line: &str| is_json(line) || Columns::of_export(line, self.family.name).is_some();
        lines.retain(|line| {
            line.number >= heading_line || is_row(&line.text) || self.is_position(&line.text)
        });
    }

    /// The columns that a line names, if it is a heading. In a game from a file, `position` may be
    /// a move's name.
    fn heading(&self, line: &str) -> Option<Columns> {
        if is_json(line) {
            return None;
        }
        Columns::of_heading(line).filter(|_| !self.is_position(line))
    }

    fn is_position(&self, line: &str) -> bool {
        saved::typed_record(&self.context.catalog, self.name, line).is_ok()
    }

    fn look_for_scores(&mut self, lines: &[Line]) {
        let is_run = |word: &str| {
            saved::typed_record(&self.context.catalog, self.name, word)
                .is_ok_and(|record| record.turns().len() > 1)
        };
        self.scores = Scores::of(lines, &is_run);
        if self.scores == Scores::Present {
            self.context
                .note("the number at the end of each line is a score, and is left out");
        }
    }

    fn fields(&mut self, line: String) -> Result<Fields> {
        lines::check_length(&line)?;
        if is_json(&line) {
            let fields = serde_json::from_str(text::trim(&line));
            return fields.map_err(|cause| {
                Error::Input(format!("it is not an object of export's JSON: {cause}"))
            });
        }
        if self.columns.is_none() {
            self.columns = Columns::of_export(&line, self.family.name);
        }
        match &mut self.columns {
            Some(columns) => columns.fields(line),
            None => Ok(Fields {
                game: None,
                position: self.scores.strip(line),
            }),
        }
    }

    fn query(&mut self, Fields { game, mut position }: Fields) -> Result<Query> {
        let answerer = match game {
            Some(game) => self.answerer_for(game)?,
            None => 0,
        };
        // A collection in SGF often has a game on each line.
        if position.starts_with('(')
            && let Some(record) = self.family.read_record(&position)
        {
            position = record?.position(None)?.into();
        }
        Ok(Query { answerer, position })
    }

    /// The index of the answerer for the game that a row names.
    fn answerer_for(&mut self, game: String) -> Result<usize> {
        if let Some(&index) = self.named.get(&game) {
            return Ok(index);
        }
        let mut index = 0;
        if let Some(own) = names::game_of_row(&self.context.catalog, self.name, &game)? {
            index = self.answerers.len();
            let answerer = Answerer::new(self.context, &own, self.table)?;
            self.answerers.push(answerer);
        }
        self.named.insert(game, index);
        Ok(index)
    }
}

fn is_json(line: &str) -> bool {
    text::trim(line)
        .strip_prefix('{')
        .is_some_and(|rest| rest.trim_start().starts_with('"'))
}
