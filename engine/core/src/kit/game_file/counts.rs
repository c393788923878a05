//! A first line that counts the vertices and the lines, as programming contests and textbooks write
//! one.

use super::{
    Content, Names,
    sample::{Kind, Row, Usage},
    syntax::{SETTLE, mistake},
};
use crate::rules::Result;

/// One or two numbers at the top of a file, which may be counts or may be vertices.
pub struct Counts {
    /// The lines that they are on: one, or one each.
    pub lines: Vec<usize>,
    numbers: Vec<usize>,
    /// Whether they are taken for counts.
    pub is_preamble: bool,
    /// Whether the next line starts with one of them, as it would after a move.
    leads_on: bool,
    /// The largest vertex in the rows below, if they are all numbers.
    largest: Option<usize>,
}

impl Counts {
    /// The numbers that these rows start with. `is_whole` says whether the file has no more rows.
    pub fn of(content: Content, rows: &[Row], is_whole: bool) -> Option<Counts> {
        let widths: Vec<usize> = rows.iter().take(3).map(|row| row.names.len()).collect();
        let (top, body) = match widths[..] {
            [1, 1, next] if next > 1 => rows.split_at(2),
            [1, next, ..] if next > 1 => rows.split_at(1),
            [2, _, ..] => rows.split_at(1),
            // A sparse matrix has its rows, its columns and its entries, as in Matrix Market.
            [3, 2 | 3, ..] if content != Content::Sets && rows[0].names[0] == rows[0].names[1] => {
                rows.split_at(1)
            }
            _ => return None,
        };
        if top.iter().any(|row| row.is_marked || !row.is_readable) {
            return None;
        }
        let mut numbers: Vec<usize> = top
            .iter()
            .flat_map(Row::names)
            .map(|name| name.parse().ok())
            .collect::<Option<_>>()?;
        if numbers.len() == 3 {
            numbers.remove(0);
        }
        let next = body[0].names.first()?.parse::<usize>().ok();
        let leads_on = next.is_some_and(|next| numbers.contains(&next));

        // Any third column of a pair's row is a weight, unless the rows are an adjacency list.
        let has_weights = content != Content::Sets && body.iter().all(|row| row.names.len() == 3);
        let used = Usage::of(
            body.iter()
                .flat_map(|row| row.names().take(if has_weights { 2 } else { usize::MAX })),
        );
        let largest = used.names().iter().try_fold(0, |largest, name| {
            Some(name.parse::<usize>().ok()?.max(largest))
        });
        let is_list = !has_weights && body.iter().any(|row| row.names.len() > 2);
        let stands_apart = match (content, &numbers[..]) {
            _ if !used.has_kind(Kind::Number) => true,
            // A vertex that is used below may have a line of its own, which changes nothing.
            (Content::Relations, &[one])
                if used.has(&top[0].names[0]) && one <= used.names().len() =>
            {
                return None;
            }
            (Content::Moves, [_]) if used.has(&top[0].names[0]) && is_list => return None,
            (Content::Moves, [_]) => true,
            (_, [_]) => false,
            (Content::Sets, _) if body.iter().any(|row| row.names.len() == 2) => false,
            // The list proper begins after it, at the first vertex.
            _ => {
                largest.is_some_and(|largest| largest <= numbers[0])
                    && !leads_on
                    && (has_weights || matches!(next, Some(0 | 1)))
            }
        };
        let may_agree = if is_whole {
            agree(&numbers, used.names().len(), body.len())
        } else {
            numbers.iter().any(|&number| number >= body.len())
        };
        let lines = top.iter().map(|row| row.number).collect();
        let is_preamble =
            stands_apart && may_agree && (body.len() > 1 || !top[0].fits(content, body));
        Some(Counts {
            lines,
            numbers,
            is_preamble,
            leads_on,
            largest,
        })
    }

    /// Refuses counts that are wrong, and vertices that would be right as counts, given all the
    /// game's names and rows.
    pub fn confirm(&self, names: &Names, rows: usize) -> Result<()> {
        let cause = if self.is_preamble {
            if agree(&self.numbers, names.len(), rows) {
                return Ok(());
            }
            format!(
                "it looks like counts, but {} vertices and {rows} lines follow",
                names.len()
            )
        } else if self.could_count(names, rows.saturating_sub(self.lines.len())) {
            "it may count the vertices or the lines that follow".into()
        } else {
            return Ok(());
        };
        Err(mistake(self.lines[0], format!("{cause}; {SETTLE}")))
    }

    /// Whether they could be the counts of so many rows, in either order. A vertex need not be in
    /// any row.
    fn could_count(&self, names: &Names, rows: usize) -> bool {
        let is_enough = |vertices: usize| self.largest.is_some_and(|largest| largest <= vertices);
        // The numbers themselves are among the names.
        let is_exact = |vertices: usize| {
            is_enough(vertices) && (vertices..=vertices.saturating_add(2)).contains(&names.len())
        };
        match self.numbers[..] {
            [vertices, lines] if lines == rows && self.leads_on => is_exact(vertices),
            // Vertices may have any numbers, and then neither count is among them.
            [vertices, lines] if lines == rows => {
                let own_names = if vertices == lines { 1 } else { 2 };
                is_enough(vertices) || names.len().checked_sub(own_names) == Some(vertices)
            }
            [lines, vertices] if lines == rows => is_exact(vertices) && !self.leads_on && rows > 1,
            [count] => (count == rows && rows > 1) || (is_enough(count) && !self.leads_on),
            _ => false,
        }
    }
}

fn agree(numbers: &[usize], vertices: usize, rows: usize) -> bool {
    numbers == [vertices, rows] || numbers == [vertices] || numbers == [rows]
}
