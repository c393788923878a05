//! Results as a table for people: in columns for a terminal, or in Markdown.

use foregone_engine::rules::text::grouped;

use super::answers::Work;
use crate::output;

pub struct Sheet {
    /// The first is the heading.
    pub rows: Vec<Vec<String>>,
    /// Lines that go under the table.
    pub notes: Vec<String>,
}

impl Sheet {
    pub fn new(heading: &[&str], notes: Vec<String>) -> Sheet {
        let rows = vec![heading.iter().map(ToString::to_string).collect()];
        Sheet { rows, notes }
    }

    /// The rows, without the columns that have nothing under their heading.
    fn filled_rows(&self) -> Vec<Vec<String>> {
        let is_filled = |column: &usize| self.rows[1..].iter().any(|row| !row[*column].is_empty());
        let columns: Vec<_> = (0..self.rows[0].len()).filter(is_filled).collect();
        let select = |row: &Vec<String>| columns.iter().map(|&at| row[at].clone()).collect();
        self.rows.iter().map(select).collect()
    }

    pub fn text(&self) -> String {
        let table = output::columns(&self.filled_rows(), "");
        format!("{table}\n\n{}", self.notes.join("\n"))
    }

    pub fn markdown(&self) -> String {
        let rows = self.filled_rows();
        let mut lines = Vec::new();
        for row in &rows {
            let cells: Vec<_> = row.iter().map(|cell| escaped(cell)).collect();
            lines.push(format!("| {} |", cells.join(" | ")));
        }
        lines.insert(1, format!("|{}", "---|".repeat(rows[0].len())));
        lines.push(String::new());
        lines.extend(self.notes.iter().map(|note| format!("- {}", escaped(note))));
        lines.join("\n")
    }
}

/// Text that Markdown shows as it is.
fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if r"\`*_[]<>|&~$".contains(c) {
            escaped.push('\\');
        }
        escaped.push(if c.is_control() { ' ' } else { c });
    }
    escaped
}

pub fn seconds(seconds: f64) -> String {
    format!("{seconds:.3}")
}

/// The counts of work that are not zero, each with its change from `baseline` if it has one.
pub fn work(work: &Work, baseline: Option<&Work>) -> String {
    let mut counts = Vec::new();
    for (name, &amount) in work.iter().filter(|(_, amount)| **amount > 0) {
        let mut count = format!("{} {}", grouped(amount), name.replace('_', " "));
        if let Some(&before) = baseline.and_then(|work| work.get(name))
            && before > 0
            && before != amount
        {
            let change = 100.0 * (amount as f64 / before as f64 - 1.0);
            count += &format!(" ({change:+.1}%)");
        }
        counts.push(count);
    }
    counts.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_keeps_text_as_text_and_drops_empty_columns() {
        let mut sheet = Sheet::new(&["case", "change", "time"], vec!["a *build*".into()]);
        let row = ["a|b <c>\n", "", "1.0"];
        sheet.rows.push(row.map(String::from).into());
        assert_eq!(
            sheet.markdown(),
            "| case | time |\n|---|---|\n| a\\|b \\<c\\>  | 1.0 |\n\n- a \\*build\\*"
        );
    }
}
