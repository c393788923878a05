//! Lays out the cells of a pasted board in rows.
//!
//! Where a board has dots for its empty cells, all other punctuation is decoration. Where it has
//! none, a gap between two bars is an empty cell, and so a line of gaps or dashes is a row if it is
//! as wide as the others.

use super::{
    Marks, Size,
    picture::{Picture, is_dashes},
    words::{self, words},
};
use crate::rules::{Error, Result, text};

/// A cell that has nothing written in it.
const GAP: char = ' ';
/// What may separate cells, or rows on one line, from the strongest to the weakest.
const SEPARATORS: [fn(char) -> bool; 4] =
    [words::is_bar, |c| c == ';', |c| c == ',', |c| c == '\t'];

type Row = Vec<char>;

fn unclear<T>(cause: impl Into<String>) -> Result<T> {
    Err(Error::Input(cause.into()))
}

/// The rows from the top, of which there is at least one.
pub fn lay_out(picture: &Picture, marks: &Marks, size: Option<Size>) -> Result<Vec<String>> {
    let has_dots = picture.lines.iter().any(|line| line.contains(['.', '·']));
    let mut rows = match Labels::find(picture) {
        Some(labels) => labels.rows(picture, marks)?,
        None => rows_between_rules(&picture.lines, marks, has_dots),
    };
    if has_dots {
        for row in &mut rows {
            row.retain(|&cell| cell != GAP);
        }
    }
    rows.retain(|row| !row.is_empty());
    if rows.is_empty() {
        return unclear("the set-up has no cells");
    }
    // Where the size is known, the rows need no marks.
    if let Some((height, width)) = size
        && rows.len() == 1
    {
        drop_frame(&mut rows, Some(height * width))?;
        if rows[0].len() == height * width {
            rows = rows[0].chunks(width).map(Row::from).collect();
        }
    }
    let labelled_columns = picture.heading.map(|heading| heading.columns);
    drop_frame(&mut rows, labelled_columns.or(size.map(|(_, width)| width)))?;
    if let Some(columns) = labelled_columns.filter(|&columns| rows[0].len() != columns)
        && !rows[0].iter().any(char::is_ascii_digit)
    {
        return unclear(format!(
            "the set-up labels {columns} columns, but its top row has {} cells",
            rows[0].len()
        ));
    }
    if picture.heading.is_some_and(|heading| heading.is_mirrored) {
        for row in &mut rows {
            row.reverse();
        }
    }
    Ok(rows
        .iter()
        .map(|row| {
            row.iter()
                .map(|&cell| if cell == GAP { '.' } else { cell })
                .collect()
        })
        .collect())
}

/// Whether a line has nothing but decoration and dashes.
fn is_bare(line: &str) -> bool {
    words(line).all(is_dashes)
}

fn rows_between_rules(lines: &[&str], marks: &Marks, has_dots: bool) -> Vec<Row> {
    let width = lines
        .iter()
        .find(|line| !is_bare(line))
        .and_then(|line| split(line).first().map(Row::len));
    let mut rows = Vec::new();
    for line in lines {
        let found = split(line);
        let may_be_cells = !has_dots
            && !line.contains(words::is_of_rule)
            && words(line).all(|word| marks.spell(word));
        let fits = width.is_none_or(|width| found.len() == 1 && found[0].len() == width);
        if !is_bare(line) || (may_be_cells && fits) {
            rows.extend(found);
        }
    }
    rows
}

/// The rows on one line. A separator that leaves only single cells separates cells, and any other
/// separates rows.
fn split(line: &str) -> Vec<Row> {
    if line.contains('/') {
        return line
            .split('/')
            .filter(|part| words(part).next().is_some())
            .flat_map(split)
            .collect();
    }
    let parts: Vec<&str> = if line.contains(['[', ']']) {
        line.split(['[', ']'])
            .filter(|part| !matches!(part.trim(), "" | ","))
            .collect()
    } else if let Some(separator) = SEPARATORS
        .into_iter()
        .find(|&separator| line.contains(separator))
    {
        line.split(separator).collect()
    } else if words(line).nth(1).is_some() {
        words(line).collect()
    } else {
        return words(line).map(|word| word.chars().collect()).collect();
    };
    match parts.iter().map(|part| single_cell(part)).collect() {
        Some(row) => vec![row],
        None => parts
            .into_iter()
            .filter(|part| !part.trim().is_empty())
            .flat_map(split)
            .collect(),
    }
}

/// The one cell that a text holds. A digit counts several, as in FEN.
fn single_cell(text: &str) -> Option<char> {
    let mut cells = words(text).flat_map(str::chars);
    let cell = cells.next().unwrap_or(GAP);
    (cells.next().is_none() && !cell.is_ascii_digit() && !text.contains(',')).then_some(cell)
}

/// Drops the gaps outside the bars of a frame, which look like empty columns.
fn drop_frame(rows: &mut [Row], columns: Option<usize>) -> Result<()> {
    let width = rows[0].len();
    let has_excess = |rows: &[Row]| columns.is_none_or(|columns| rows[0].len() > columns);
    if has_excess(rows) && rows.iter().all(|row| row.last() == Some(&GAP)) {
        for row in &mut *rows {
            row.pop();
        }
    }
    if has_excess(rows) && rows.iter().all(|row| row.first() == Some(&GAP)) {
        for row in &mut *rows {
            row.remove(0);
        }
    }
    let may_have_been_cells = rows[0].len() < 2 || rows.iter().any(|row| row.contains(&GAP));
    if columns.is_none() && rows[0].len() < width && may_have_been_cells {
        return unclear(
            "the set-up's outer bars may be a frame, or may mark off empty columns; name the \
             game's size",
        );
    }
    Ok(())
}

/// The labels down the side of a board.
struct Labels<'a> {
    /// The lines that have one.
    lines: Vec<&'a str>,
    is_lettered: bool,
    /// They rise from the top of the picture to its foot.
    rise: bool,
}

impl<'a> Labels<'a> {
    fn find(picture: &Picture<'a>) -> Option<Labels<'a>> {
        let lines: Vec<_> = picture
            .lines
            .iter()
            .copied()
            .filter(|line| !is_bare(line))
            .collect();
        let is_lettered = words(lines.first()?).next().and_then(words::letter) == Some(1);
        let value = |line: &&str| {
            let label = words(line)
                .next()
                .filter(|_| !words::unlabelled(line).trim().is_empty())?;
            if is_lettered {
                words::letter(label)
            } else {
                label.parse::<u16>().ok().map(usize::from)
            }
        };
        let mut values: Vec<usize> = lines.iter().map(value).collect::<Option<_>>()?;
        let rise = values.is_sorted();
        if !rise {
            values.reverse();
        }
        let is_count = values[0] <= 1 && values.windows(2).all(|pair| pair[1] == pair[0] + 1);
        (is_count && (lines.len() > 1 || picture.heading.is_some())).then_some(Labels {
            lines,
            is_lettered,
            rise,
        })
    }

    /// The rows in the order in which the game writes them, so that the labels keep their meaning.
    fn rows(&self, picture: &Picture, marks: &Marks) -> Result<Vec<Row>> {
        if self.is_lettered
            && text::moves(picture.rest).any(|word| text::read_square(word).is_some())
        {
            return unclear(
                "the set-up has letters for its rows, but in a move the letter is the column",
            );
        }
        let is_mirrored = picture.heading.is_some_and(|heading| heading.is_mirrored);
        if marks.counts_upwards && self.rise && !is_mirrored {
            return unclear(
                "the set-up labels its rows from the top, but row 1 is the lowest; drop the labels",
            );
        }
        let is_on_both_sides = self
            .lines
            .iter()
            .all(|line| words(line).next() == words(line).skip(1).last());
        let mut rows = Vec::new();
        for line in &self.lines {
            let cells = words::unlabelled(line);
            let right_label = words(cells).next_back().filter(|_| is_on_both_sides);
            rows.extend(split(
                right_label.map_or(cells, |label| words::split_before(cells, label).0),
            ));
        }
        if self.rise == marks.counts_upwards {
            rows.reverse();
        }
        Ok(rows)
    }
}
