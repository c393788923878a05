//! Refuses a file in sections, whose lines do not all mean the same.

use super::{
    Content, Syntax,
    columns::has_index,
    heading::Heading,
    sample::{Row, Sample, Usage, is_number, is_title_word},
    syntax::{SETTLE, mistake},
};
use crate::rules::{Result, text};

/// A section whose name starts with one of these is one player's, and here both have the same sets.
const PLAYERS: [&str; 4] = ["black", "white", "maker", "breaker"];

/// Refuses comments that name sections, as `#positions` and `#blackwins` do. Others may group the
/// lines freely.
pub fn check_comments(syntax: &Syntax, rows: &[Row]) -> Result<()> {
    let sections: Vec<&[Row]> = rows.chunk_by(|_, next| next.comment.is_none()).collect();
    if sections.len() < 2 {
        return Ok(());
    }
    for (place, section) in sections.iter().enumerate() {
        let Some((number, label)) = section[0].comment.filter(|_| !section[0].is_marked) else {
            continue;
        };
        let is_players = || {
            !label.contains(' ')
                && PLAYERS
                    .iter()
                    .any(|name| label.to_lowercase().starts_with(name))
        };
        // The Trivial Graph Format numbers and names the vertices, and has its edges after a `#`.
        let follows_legend = || {
            place == 1
                && has_index(sections[0])
                && section.iter().flat_map(Row::names).take(2).all(is_number)
        };
        let is_section = match syntax.content {
            Content::Moves => {
                follows_legend() || (place > 0 && section.iter().all(|row| row.names.len() == 1))
            }
            Content::Relations => follows_legend(),
            Content::Sets => is_players() || declares(&sections, place),
        };
        if is_section || syntax.keyword_like(label).is_some() {
            let remedy = match syntax.content {
                Content::Moves => {
                    "the moves, with any other vertices after 'start:', 'win:', 'loss:' or 'tie:'"
                }
                Content::Relations => "the pairs",
                Content::Sets => "the winning sets, with any other vertices after 'vertices:'",
            };
            let cause = format!(
                "the file seems to have sections, and this line to start one, but all lines are \
                 read alike; keep only {remedy}. If this is only a comment, delete it"
            );
            return Err(mistake(number, cause));
        }
    }
    Ok(())
}

/// Whether the section at `place` is one list, across a line or down the page, that has every
/// vertex of another. As a winning set it would add nothing.
fn declares(sections: &[&[Row]], place: usize) -> bool {
    let section = sections[place];
    if section.len() > 1 && section.iter().any(|row| row.names.len() > 1) {
        return false;
    }
    let listed = Usage::in_rows(section);
    let is_covered = |other: usize| {
        sections[other]
            .iter()
            .flat_map(Row::names)
            .all(|name| listed.has(name))
    };
    (0..sections.len()).any(|other| other != place && is_covered(other))
}

/// Refuses text among the game's `rows`: a line of words that no other line uses, if it is a
/// heading, speaks of the game, or is one of several that each stand above names of another kind.
pub fn check_labels(syntax: &Syntax, sample: &Sample, rows: &[Row]) -> Result<()> {
    let used = Usage::in_rows(&sample.rows);
    let is_text = |row: &Row| {
        let starts_with_word = row.words().next().is_some_and(|word| word == row.names[0]);
        !row.is_marked && starts_with_word && row.words().all(|word| used.uses(word) == 1)
    };
    let others = Usage::of(
        sample
            .rows
            .iter()
            .filter(|row| !is_text(row))
            .flat_map(Row::names),
    );
    let is_unlike =
        |row: &Row| !others.names().is_empty() && row.names().all(|name| others.is_unlike(name));
    let is_label = |pair: &[Row]| is_text(&pair[0]) && is_unlike(&pair[0]) && !is_text(&pair[1]);
    let has_labels = sample.rows.windows(2).filter(|pair| is_label(pair)).count() > 1;
    // `White wins` names a section, even though `Black wins` has one of its words too.
    let is_players = |row: &Row| {
        let is_player = |word: &str| PLAYERS.contains(&word.to_lowercase().as_str());
        syntax.content == Content::Sets
            && row.is_phrase()
            && is_player(&row.names[0])
            && used.uses(&row.names[0]) == 1
    };
    // Among numbers, even one line of words stands out.
    let is_among_numbers = sample.is_whole && others.names().len() > 2 && others.is_all_numbers();
    for row in rows
        .iter()
        .skip(1)
        .filter(|row| (is_text(row) || is_players(row)) && row.may_be_text(syntax))
    {
        let is_known =
            || row.words().any(is_title_word) || Heading::of(syntax.content, row, &[]).is_some();
        // In a part of a file, a word that is used once may well be used again.
        let stands_out = (has_labels || is_among_numbers) && is_unlike(row);
        if stands_out || is_players(row) || ((sample.is_whole || is_unlike(row)) && is_known()) {
            let cause = "looks like a heading or the name of a section, and a file has no sections";
            return Err(mistake(
                row.number,
                format!("{} {cause}; {SETTLE}", text::quote(row.text.trim())),
            ));
        }
    }
    Ok(())
}
