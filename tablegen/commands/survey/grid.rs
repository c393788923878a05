//! The results of a survey as a grid, in text or as a picture.

use foregone_engine::{
    Outcome,
    rules::{Paint, Picture, Shape},
    survey::Survey,
};

use crate::{output, svg::marks};

/// A wider grid is cut into blocks, one under another.
const BLOCK_COLUMNS: usize = 20;

/// The result of one size.
#[derive(Clone, Copy)]
pub struct Cell {
    /// `None` if the size does not exist, or was not reached.
    pub outcome: Option<Outcome>,
    pub number: Option<i128>,
}

impl Cell {
    fn text(self) -> String {
        match self.outcome {
            Some(outcome) => marks::brief(outcome, self.number),
            None => "-".into(),
        }
    }
}

/// The last range runs across, and any others down.
pub struct Grid<'a> {
    title: &'a str,
    /// The label of each column.
    columns: Vec<String>,
    /// The label and the cells of each row.
    rows: Vec<(String, &'a [Cell])>,
}

/// Numbers as a size is written, such as `3x4`.
pub fn label(numbers: &[usize]) -> String {
    let numbers: Vec<_> = numbers.iter().map(usize::to_string).collect();
    numbers.join("x")
}

impl<'a> Grid<'a> {
    pub fn new(title: &'a str, survey: &Survey, cells: &'a [Cell]) -> Grid<'a> {
        let first_row = survey.rows().next().unwrap_or_default();
        let last = first_row[0].numbers.len().saturating_sub(1);
        let columns = first_row.iter().map(|size| label(&size.numbers[last..]));
        let labels = survey.rows().map(|row| label(&row[0].numbers[..last]));
        Grid {
            title,
            columns: columns.collect(),
            rows: labels.zip(cells.chunks(first_row.len())).collect(),
        }
    }

    fn blocks(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let width = self.columns.len();
        let firsts = (0..width).step_by(BLOCK_COLUMNS);
        firsts.map(move |first| first..width.min(first + BLOCK_COLUMNS))
    }

    pub fn text(&self) -> String {
        let mut parts = vec![self.title.to_owned()];
        for block in self.blocks() {
            let mut lines = vec![[&[String::new()], &self.columns[block.clone()]].concat()];
            for (label, cells) in &self.rows {
                let mut line = vec![label.clone()];
                line.extend(cells[block.clone()].iter().map(|cell| cell.text()));
                lines.push(line);
            }
            parts.push(output::columns(&lines, ""));
        }
        parts.join("\n\n")
    }

    /// The grid with these lines under it.
    pub fn picture(&self, notes: &[String]) -> Picture {
        let mut picture = Picture {
            caption: self.title.into(),
            ..Picture::default()
        };
        let cells = self.rows.iter().flat_map(|(_, cells)| *cells);
        let texts = cells.map(|cell| cell.text()).chain(self.columns.clone());
        let longest = texts.map(|text| text.len()).max().unwrap_or(0);
        let width = (0.24 * longest as f32 + 0.2).max(1.0);
        let mut y = 0.0;
        for block in self.blocks() {
            let x = |column: usize| width * (column - block.start + 1) as f32;
            for column in block.clone() {
                picture.add(Shape::text([x(column), y], &self.columns[column]));
            }
            y += 0.8;
            for (label, cells) in &self.rows {
                picture.add(Shape::text([0.0, y], label));
                for column in block.clone() {
                    let cell = cells[column];
                    let paint = cell.outcome.map_or(Paint::Vacant, marks::paint);
                    let shape = Shape::rectangle([x(column), y], width, 1.0, paint);
                    picture.add(shape.labelled(cell.text()));
                }
                y += 1.0;
            }
        }
        marks::add_lines(&mut picture, [0.0, y], notes);
        picture
    }
}
