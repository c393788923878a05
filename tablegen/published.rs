//! The results that the project has published, from `data/tables.tsv`.

use foregone_engine::Table;

const TABLES: &str = include_str!("../data/tables.tsv");

/// Whether a table has a SHA-256 that was published for its label. It is `None` if none was.
pub fn matches(table: &Table) -> Option<bool> {
    let name = table.label().file_name();
    let mut verdict = None;
    for row in TABLES.lines() {
        let mut cells = row.split('\t');
        if cells.next() != Some(&name) {
            continue;
        }
        if cells.next() == Some(table.sha256()) {
            return Some(true);
        }
        verdict = Some(false);
    }
    verdict
}
