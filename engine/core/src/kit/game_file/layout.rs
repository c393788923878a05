//! Tells a file's preamble, which is its titles and then a heading or counts, from the game below
//! it.
//!
//! A line is passed over only on strong evidence. On weak evidence the file has two readings, and
//! is refused.

use super::{
    Content, Line, Names, Syntax,
    columns::{Columns, has_index},
    counts::Counts,
    heading::Heading,
    sample::{Row, Sample},
    sections,
    syntax::{SETTLE, mistake},
    titles::{Judgement, MOST_TITLES, are_titles, judge},
};
use crate::rules::{Error, Result, text};

/// What the first lines of a file say of all of them.
#[derive(Default)]
pub struct Layout {
    /// The numbers of the lines that are no part of the game.
    pub preamble: Vec<usize>,
    pub columns: Columns,
    counts: Option<Counts>,
    /// The lines of the preamble that could have been part of the game, if their words were
    /// vertices.
    passed_over: Vec<Suspect>,
    /// The game's first line, while it could be a title because no other line has used its words.
    doubted: Option<Suspect>,
    /// The number of the game's first line, if no heading is above it.
    first: Option<usize>,
}

/// A line, and those of its words that decide what it is.
struct Suspect {
    number: usize,
    words: Names,
}

impl Suspect {
    fn new<'a>(row: &Row, words: impl IntoIterator<Item = &'a str>) -> Suspect {
        Suspect {
            number: row.number,
            words: words.into_iter().collect(),
        }
    }

    /// One of its words that another line uses.
    #[inline]
    fn word_in<'a>(&self, line: &Line<'a>) -> Option<&'a str> {
        let mut names = line.names.iter().map(|name| &**name);
        names.find(|name| line.number != self.number && self.words.find(name).is_some())
    }
}

impl Layout {
    pub fn of(syntax: &Syntax, sample: &Sample) -> Result<Layout> {
        let mut layout = Layout::default();
        let body = match layout.pass_heading(syntax, &sample.rows) {
            Some(body) => body,
            None => layout.pass_titles_and_counts(syntax, sample),
        };
        sections::check_comments(syntax, body)?;
        sections::check_labels(syntax, sample, body)?;
        check_cells(syntax.content, &layout.columns, body)?;
        Ok(layout)
    }

    /// Passes over a heading and the titles above it, if there is one, and returns the rows below.
    fn pass_heading<'a>(&mut self, syntax: &Syntax, rows: &'a [Row<'a>]) -> Option<&'a [Row<'a>]> {
        let heading_at = |place| {
            Some((
                place,
                Heading::of(syntax.content, &rows[place], &rows[place + 1..])?,
            ))
        };
        let (place, heading) = (0..rows.len().min(MOST_TITLES + 1)).find_map(heading_at)?;
        let is_underlined = rows.get(place + 1).is_some_and(Row::is_rule);
        let (preamble, body) = rows.split_at(place + 1 + usize::from(is_underlined));
        if !are_titles(syntax, &rows[..place], &rows[place], body) {
            return None;
        }
        self.preamble = preamble.iter().map(|row| row.number).collect();
        self.passed_over.push(Suspect::new(
            &rows[place],
            heading.names.iter().map(String::as_str),
        ));
        self.columns = heading.columns;
        Some(body)
    }

    /// Passes over the preamble of a file with no heading, and returns the rows below.
    fn pass_titles_and_counts<'a>(
        &mut self,
        syntax: &Syntax,
        sample: &'a Sample<'a>,
    ) -> &'a [Row<'a>] {
        let mut rows = &sample.rows[..];
        while let [row, below @ ..] = rows
            && self.preamble.len() < MOST_TITLES
        {
            match judge(syntax, row, below) {
                Judgement::Title(words) => self.passed_over.push(Suspect::new(row, words)),
                Judgement::Doubtful(words) => {
                    self.doubted = Some(Suspect::new(row, words));
                    break;
                }
                Judgement::Game => break,
            }
            self.preamble.push(row.number);
            rows = below;
        }
        self.counts = Counts::of(syntax.content, rows, sample.is_whole);
        if let Some(counts) = self.counts.as_ref().filter(|counts| counts.is_preamble) {
            self.preamble.extend(&counts.lines);
            self.doubted = None;
            rows = &rows[counts.lines.len()..];
        }
        self.first = rows.first().map(|row| row.number);
        self.columns = Columns::of(syntax.content, rows);
        rows
    }

    /// The error for a line that cannot be split into names.
    pub fn unreadable(&self, number: usize, cause: &str) -> Error {
        let advice = if self.first == Some(number) {
            "; if the line is a title, put # before it"
        } else {
            ""
        };
        mistake(number, format!("{cause}{advice}"))
    }

    /// Looks in a line of the game for the words of the lines at the top.
    #[inline]
    pub fn watch(&mut self, line: &Line) -> Result<()> {
        for suspect in &self.passed_over {
            if let Some(word) = suspect.word_in(line) {
                let word = text::quote(word);
                let number = suspect.number;
                return Err(line.mistake(format!(
                    "{word} is also in line {number}, which looks like a heading or a title; \
                     rename the vertex, or change line {number}: {SETTLE}"
                )));
            }
        }
        if self
            .doubted
            .as_ref()
            .is_some_and(|doubted| doubted.word_in(line).is_some())
        {
            self.doubted = None;
        }
        Ok(())
    }

    /// Refuses a file whose top is still in doubt, given all the game's names and how many rows it
    /// has.
    pub fn confirm(&self, names: &Names, rows: usize) -> Result<()> {
        if let Some(counts) = &self.counts {
            counts.confirm(names, rows)?;
        }
        let Some(doubted) = &self.doubted else {
            return Ok(());
        };
        let word = text::quote(doubted.words.get(0));
        let cause = format!(
            "it may be a title, a heading or counts, since {word} is in no other line; {SETTLE}. \
             A heading that is understood is 'from to' or 'below above', in either order"
        );
        Err(mistake(doubted.number, cause))
    }
}

/// Refuses rows whose cells would all be valid, but seem to mean something else.
fn check_cells(content: Content, columns: &Columns, rows: &[Row]) -> Result<()> {
    let Some(first) = rows.first().filter(|_| matches!(columns, Columns::All)) else {
        return Ok(());
    };
    let cause = if rows.iter().all(Row::is_one_cell) {
        "every line is one name in quotes; take them off, or if it is one name, put braces round \
         this line"
    } else if content == Content::Sets
        && !first.is_marked
        && first.names.len() > 2
        && has_index(rows)
    {
        "the first column may number the rows; delete it, or if it holds vertices, put braces \
         round this line"
    } else {
        return Ok(());
    };
    Err(mistake(first.number, cause))
}
