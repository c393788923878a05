//! A file of saved games that has a link on each line.

use foregone_core::rules::{Error, Notation, Record, Result, SavedGame};

use super::{
    game_link::{SITES, split_link},
    pasted::SetUp,
    rules::Hex,
    spelling::starts_with_move,
    typed,
};

/// The games of a file with a link on each line. Text before a link is its title, and other lines
/// are remarks.
pub fn games(file: &str) -> impl Iterator<Item = SavedGame<'_>> {
    let lines = file.lines().flat_map(|line| line.split('\r')).zip(1..);
    let has_link = lines.clone().any(|(line, _)| split_line(line).1.is_some());
    lines
        .filter(move |_| has_link)
        .filter_map(|(line, number)| {
            let (before, link) = split_line(line);
            // Moves or a board must not be passed over as a remark.
            if starts_with_move(before) || !matches!(SetUp::find(before), Ok(None)) {
                let stray = move || {
                    Err(Error::Input(format!(
                        "line {number}: moves must follow a link, on its line"
                    )))
                };
                return Some(SavedGame::new(number, stray));
            }
            let link = link?;
            let game = SavedGame::new(number, move || read(link, number));
            let is_punctuation = |c: char| c.is_whitespace() || "-*:,;[](<\"".contains(c);
            Some(game.titled(before.trim_matches(is_punctuation)))
        })
}

/// The text of a line before its link, and the rest, if it has a link.
fn split_line(line: &str) -> (&str, Option<&str>) {
    if split_link(line).is_some() {
        return ("", Some(line));
    }
    let lower = line.to_ascii_lowercase();
    let start_of = |site: &&str| {
        lower
            .match_indices(site)
            .map(|(start, _)| start)
            .find(|start| lower[start + site.len()..].starts_with('/'))
    };
    let Some(site) = SITES.iter().filter_map(start_of).min() else {
        return (line, None);
    };
    let before = line[..site]
        .trim_end_matches("www.")
        .trim_end_matches("https://")
        .trim_end_matches("http://");
    (before, Some(&line[site..]))
}

/// Reads the game of a link, which stands on this line of the file.
fn read(link: &str, line: usize) -> Result<Record> {
    let size = typed::size_shown(link).map(Option::unwrap_or_default);
    let record = size.and_then(|(rows, columns)| Hex::<6>::new(rows, columns, false)?.record(link));
    record.map_err(|error| match error {
        Error::Input(cause) => Error::Input(format!("line {line}: {cause}")),
        other => other,
    })
}
