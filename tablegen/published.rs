//! The results that the project has published, from `data/tables.tsv`.

use foregone_engine::Table;

const TABLES: &str = include_str!("../data/tables.tsv");

/// Whether a table has the SHA-256 that was published for its label and its encoding. It is `None`
/// if none was, or if the table records settings, which change its bytes.
pub fn matches(table: &Table) -> Option<bool> {
    if table.sections().any(|(name, _)| name == "settings") {
        return None;
    }
    let name = table.label().file_name();
    let mut verdict = None;
    for row in TABLES.lines() {
        let cells: Vec<&str> = row.split('\t').collect();
        if let [file, sha256, _, encoding] = cells[..]
            && file == name
            && ["any", &table.header().encoding].contains(&encoding)
        {
            if sha256 == table.sha256() {
                return Some(true);
            }
            verdict = Some(false);
        }
    }
    verdict
}
