//! Tells a title from a line of the game. A title's words are in no other line, and do not look
//! like the vertices.

use super::{
    Content, Syntax,
    sample::{Kind, Row, Usage, is_title_word},
    words::is_unknown_keyword,
};

/// The most rows of titles.
pub const MOST_TITLES: usize = 20;
/// Letters that often head a table of edges, and are often vertices too.
const LABELS: [[&str; 2]; 3] = [["u", "v"], ["i", "j"], ["x", "y"]];

/// What a row at the top of a file is, as long as no line of the game uses these words of it.
pub enum Judgement<'a> {
    Title(Vec<&'a str>),
    /// It could be either.
    Doubtful(Vec<&'a str>),
    Game,
}

/// Judges the first row of a file that has no heading, by how it differs from the rows `below`.
pub fn judge<'a>(syntax: &Syntax, row: &'a Row, below: &[Row]) -> Judgement<'a> {
    if below.is_empty() || !row.may_be_text(syntax) || is_unknown_keyword(row.text) {
        return Judgement::Game;
    }
    if row.is_rule() {
        return Judgement::Title(Vec::new());
    }
    let phrases = below
        .iter()
        .take_while(|row| row.is_rule() || row.is_phrase())
        .count();
    let (subtitles, body) = below.split_at(if phrases < below.len().min(MOST_TITLES) {
        phrases
    } else {
        0
    });
    let used = Usage::in_rows(body);

    // In a sentence, `a` and `3` say nothing of the vertices that have those names.
    let is_sentence = row.words().count() > 1;
    let mut telling: Vec<&str> = if is_sentence {
        row.words().collect()
    } else {
        row.names().collect()
    };
    if telling.iter().any(|name| used.has(name)) {
        return judge_with_vertex(row, &used);
    }

    let is_unlike = telling.iter().any(|name| used.is_unlike(name));
    let is_set_off = below[0].is_rule() || row.is_caption(body[0].delimiter);
    let is_title = if row.fits(syntax.content, body) {
        // Lines that share a word with each other may be a part of the game that is not joined to
        // the rest.
        let shared = Usage::in_rows(subtitles);
        let before = telling.len();
        telling.retain(|name| !shared.has(name));
        // A capital alone makes no title of `Socks shoes` above `shirt tie`.
        let is_foreign = |name: &&str| used.is_unlike(name) && used.is_unlike(&name.to_lowercase());
        let speaks_of_game = is_unlike && row.words().any(is_title_word);
        let stands_apart = is_set_off || speaks_of_game || telling.iter().any(is_foreign);
        telling.len() == before && row.is_phrase() && stands_apart
    } else {
        let has_gap_below = below[0].number > row.number + 1;
        row.is_phrase() || is_set_off || has_gap_below || (is_unlike && row.is_readable)
    };
    // Cells like those of the table below would make it a heading, whose words may give the columns
    // in any order.
    let has_cells = row.delimiter.is_some()
        && row.delimiter == body[0].delimiter
        && row.names.len() > 1
        && !row.is_caption(row.delimiter);
    let has_words = row.words().next().is_some();
    if has_words && is_title && !has_cells {
        return Judgement::Title(telling);
    }
    let is_table = syntax.content == Content::Moves || row.delimiter.is_some();
    let has_labels = is_table
        && LABELS
            .iter()
            .any(|labels| row.names().map(str::to_lowercase).eq(*labels));
    // Where no name is used twice, one more line of new names is nothing odd.
    let stands_out = is_unlike
        || ((has_words || has_labels) && used.has_repeats())
        || row.words().any(is_title_word);
    if stands_out && !telling.is_empty() {
        Judgement::Doubtful(telling)
    } else {
        Judgement::Game
    }
}

/// Judges a first row that has a vertex of the game in it, as the titles `Level 1` and
/// `castle moves` may.
fn judge_with_vertex<'a>(row: &'a Row, used: &Usage) -> Judgement<'a> {
    let has_only_capital = |word: &str| {
        word == row.names[0] && Kind::of(word) == Kind::Capitalised && used.is_unlike(word)
    };
    match row
        .words()
        .find(|word| !used.has(word) && (is_title_word(word) || has_only_capital(word)))
    {
        Some(word) if !row.starts_at_start() => Judgement::Doubtful(vec![word]),
        _ => Judgement::Game,
    }
}

/// Whether these rows, which stand above a `heading`, are all titles and none could be part of the
/// game in `body`.
pub fn are_titles(syntax: &Syntax, rows: &[Row], heading: &Row, body: &[Row]) -> bool {
    let used = Usage::in_rows(body);
    let could_be_game = |row: &Row| {
        if !row.fits(syntax.content, body) {
            return is_unknown_keyword(row.text) && row.names().any(|name| used.has(name));
        }
        let is_set_apart =
            row.is_phrase() || row.names.len() == 1 || row.is_caption(heading.delimiter);
        !is_set_apart || row.words().any(|word| used.has(word))
    };
    let is_title =
        |row: &Row| row.may_be_text(syntax) && row.words().next().is_some() && !could_be_game(row);
    rows.iter().all(|row| row.is_rule() || is_title(row))
}
