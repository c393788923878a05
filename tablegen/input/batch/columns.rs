//! The columns of a table of positions, as `export` writes it and as a spreadsheet saves it again.

use std::io::{Cursor, SeekFrom};

use csv::{Position, Reader, ReaderBuilder, StringRecord};
use foregone_engine::{Error, Result, rules::text};
use serde::Deserialize;

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
const GAME: &str = "game";
const POSITION: &str = "position";
const OUTCOMES: [&str; 4] = ["win", "loss", "tie", "draw"];
/// Where `export` puts the outcome. Its game and its position come first.
const OUTCOME_COLUMN: usize = 3;

/// The fields of a row, or of an object in JSON, that make a question.
#[derive(Deserialize)]
pub struct Fields {
    pub game: Option<String>,
    pub position: String,
}

/// Where the game and the position stand in a row.
pub struct Columns {
    splitter: Splitter,
    count: usize,
    game: Option<usize>,
    position: usize,
}

/// Whether a line is an empty row as a spreadsheet saves it, or a Markdown code fence.
pub fn is_empty_row(line: &str) -> bool {
    line.starts_with("```")
        || line
            .chars()
            .all(|c| c.is_whitespace() || matches!(c, ',' | ';' | '"' | '\u{feff}'))
}

impl Columns {
    /// The columns that a line names, if one of them is `position`.
    pub fn of_heading(line: &str) -> Option<Columns> {
        let is_position = |word: &[u8]| word.eq_ignore_ascii_case(POSITION.as_bytes());
        // A quick test first: every line of a batch comes here, and hardly any has the word.
        if !line.as_bytes().windows(POSITION.len()).any(is_position) {
            return None;
        }
        DELIMITERS.into_iter().find_map(|delimiter| {
            let mut splitter = Splitter::new(delimiter);
            let cells = splitter.split(text::trim(line).into()).ok()?;
            let column = |name: &str| {
                cells
                    .iter()
                    .position(|cell| text::trim(cell).eq_ignore_ascii_case(name))
            };
            Some(Columns {
                count: cells.len(),
                game: column(GAME),
                position: column(POSITION)?,
                splitter,
            })
        })
    }

    /// The columns of `export`, if this is one of its rows for the family. After `grep` or `shuf`
    /// there is no heading.
    pub fn of_export(line: &str, family: &str) -> Option<Columns> {
        let after_family = line.trim_start_matches('"').strip_prefix(family)?;
        if after_family.starts_with(char::is_alphanumeric)
            || !OUTCOMES.iter().any(|outcome| line.contains(outcome))
        {
            return None;
        }
        DELIMITERS.into_iter().find_map(|delimiter| {
            let mut splitter = Splitter::new(delimiter);
            let cells = splitter.split(line.into()).ok()?;
            let count = cells.len();
            let is_export = cells
                .get(OUTCOME_COLUMN)
                .is_some_and(|outcome| OUTCOMES.contains(&outcome));
            is_export.then_some(Columns {
                splitter,
                count,
                game: Some(0),
                position: 1,
            })
        })
    }

    /// The game and the position in a row.
    pub fn fields(&mut self, line: String) -> Result<Fields> {
        // A single column needs no quotes around its commas.
        if self.count == 1 {
            return Ok(Fields {
                game: None,
                position: line,
            });
        }
        let cells = self.splitter.split(line)?;
        if cells.len() > self.count {
            return Err(Error::Input(format!(
                "the row has {} cells, and the table {} columns; \
                 a position that holds the separator needs quotes",
                cells.len(),
                self.count
            )));
        }
        let cell = |column: usize| {
            cells
                .get(column)
                .map(text::trim)
                .filter(|cell| !cell.is_empty())
                .map(String::from)
        };
        let Some(position) = cell(self.position) else {
            return Err(Error::Input(format!(
                "the row has no position in column {}",
                self.position + 1
            )));
        };
        Ok(Fields {
            game: self.game.and_then(cell),
            position,
        })
    }
}

/// Splits one line at a time into cells. A CSV reader is slow to create, so one is reused.
struct Splitter {
    reader: Reader<Cursor<String>>,
    cells: StringRecord,
}

impl Splitter {
    fn new(delimiter: u8) -> Splitter {
        let reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .from_reader(Cursor::default());
        Splitter {
            reader,
            cells: StringRecord::new(),
        }
    }

    fn split(&mut self, line: String) -> Result<&StringRecord> {
        let fault = |cause| Error::Input(format!("it is not a row of CSV: {cause}"));
        *self.reader.get_mut().get_mut() = line;
        self.reader
            .seek_raw(SeekFrom::Start(0), Position::new())
            .map_err(fault)?;
        self.reader.read_record(&mut self.cells).map_err(fault)?;
        Ok(&self.cells)
    }
}
