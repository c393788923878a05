//! The results that the project has published, from `data/tables.tsv`.

use foregone_engine::Table;

const TABLES: &str = include_str!("../data/tables.tsv");

/// Whether a table has the SHA-256 that was published for its label. `None`: none was.
pub fn matches(table: &Table) -> Option<bool> {
    let name = table.label().file_name();
    let rows = TABLES.lines().map(|row| row.split('\t'));
    rows.filter_map(|mut row| (row.next()? == name).then(|| row.next() == Some(table.sha256())))
        .max()
}
