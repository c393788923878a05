//! A table in long form, with a line for each cell of the game: two strategies, and one payoff or
//! two.

use std::collections::{HashMap, HashSet};

use foregone_core::rules::{Advice, Error, Result, text};
use num_rational::BigRational;
use unicode_normalization::UnicodeNormalization;

use super::{
    commas, counted, doubt, fault,
    labels::{is_count, is_series, side, words},
    layout::{Block, Reading},
    lines::{Line, Separator, is_payoff, is_word, leading_words},
    marks, payoffs,
};
use crate::Game;

/// A line with more fields than this, or words between spaces, is a row of a matrix.
const MAX_WIDTH: usize = 24;

/// A mistake in a table in long form, which may be a matrix after all.
fn fault_unless_matrix(line: usize, cause: &str) -> Error {
    fault(line, format!("{cause}, unless the table is a matrix"))
        .advised(Advice::give("long", &["no"]))
}

/// A table that may be in long form.
struct List<'a> {
    /// The lines under the heading, without any index.
    rows: Vec<Line<'a>>,
    heading: Option<&'a Line<'a>>,
    /// The heading's name for each column, if it has them.
    names: Option<Vec<String>>,
    /// The two columns of strategies, and the others.
    keys: [usize; 2],
    values: Vec<usize>,
    has_word_keys: bool,
    /// The strategies in each of the two columns, in the order of their first lines.
    strategies: [Vec<String>; 2],
    /// Each line's two strategies, as places in those lists.
    cells: Vec<[usize; 2]>,
}

/// The game, if the table is in long form.
pub(super) fn read(blocks: &[Block], reading: &mut Reading) -> Result<Option<Game>> {
    let hint = reading.hints.long;
    let line = blocks[0].line();
    let list = if hint == Some(false) {
        None
    } else {
        List::new(blocks, reading.separator)
    };
    let Some(list) = list else {
        let cause = "a line for one cell needs two strategies and their payoffs";
        return if hint == Some(true) {
            Err(fault(line, cause))
        } else {
            Ok(None)
        };
    };
    match hint.or_else(|| list.is_long(reading.separator, blocks.len())) {
        Some(true) => list.game(reading).map(Some),
        Some(false) => Ok(None),
        None => Err(doubt(
            line,
            "is each line one cell of the game, with two strategies and their payoffs",
            "long",
        )),
    }
}

impl<'a> List<'a> {
    fn new(blocks: &'a [Block<'a>], separator: Separator) -> Option<List<'a>> {
        let mut lines: Vec<_> = blocks.iter().flat_map(|block| &block.rows).collect();
        let is_one_table = blocks[1..].iter().all(|block| block.above.is_empty());
        if !is_one_table || lines.iter().any(|line| line.cells.len() > MAX_WIDTH) {
            return None;
        }
        let heading = if starts_with_heading(&lines) {
            Some(lines.remove(0))
        } else {
            blocks[0].above.last()
        };
        let index: Vec<_> = lines
            .iter()
            .map(|line| line.cells[0].trim_end_matches(':'))
            .collect();
        let skip = usize::from(is_count(&index) && lines[0].cells.len() > 3);
        let copy = |line: &&Line| Line {
            number: line.number,
            cells: line.cells[skip..].to_vec(),
            ..Line::default()
        };
        let mut rows: Vec<_> = lines.iter().map(copy).collect();
        if !separator.is_saved() {
            group_words(&mut rows);
        }
        let width = rows[0].cells.len();
        if width < 3 {
            return None;
        }

        let is_words = |&place: &usize| {
            2 * rows
                .iter()
                .filter(|row| row.cells.get(place).is_some_and(|cell| is_word(cell)))
                .count()
                > rows.len()
        };
        let word_columns: Vec<_> = (0..width).filter(is_words).collect();
        let keys = word_columns.first_chunk().copied().unwrap_or([0, 1]);
        let [(first, first_places), (second, second_places)] =
            keys.map(|key| strategies(&rows, key));
        Some(List {
            heading,
            names: heading.and_then(|line| names(line, width, skip)),
            keys,
            values: (0..width).filter(|place| !keys.contains(place)).collect(),
            has_word_keys: word_columns.len() > 1,
            strategies: [first, second],
            cells: first_places
                .into_iter()
                .zip(second_places)
                .map(Into::into)
                .collect(),
            rows,
        })
    }

    fn name(&self, column: usize) -> &str {
        self.names.as_ref().map_or("", |names| &names[column])
    }

    /// Which column of strategies, 0 or 1, a column of payoffs belongs to, if the heading tells.
    fn owner(&self, value: usize) -> Option<usize> {
        let words = |column: usize| {
            words(self.name(column))
                .map(str::to_lowercase)
                .collect::<HashSet<_>>()
        };
        let [first, second] = self.keys.map(words);
        let own = words(value);
        let shares =
            |key: &HashSet<String>, other| key.difference(other).any(|word| own.contains(word));
        match [shares(&first, &second), shares(&second, &first)] {
            [true, false] => Some(0),
            [false, true] => Some(1),
            _ => side(self.name(value)).map(|side| side ^ usize::from(self.is_reversed())),
        }
    }

    fn owners(&self) -> Vec<Option<usize>> {
        self.values.iter().map(|&value| self.owner(value)).collect()
    }

    /// Whether the heading puts the column player's strategies first.
    fn is_reversed(&self) -> bool {
        self.keys.map(|key| side(self.name(key))) == [Some(1), Some(0)]
    }

    /// Whether the table is in long form. `None` if it could as well be a matrix.
    fn is_long(&self, separator: Separator, blocks: usize) -> Option<bool> {
        let lines = self.cells.len();
        let [rows, columns] = self.strategies.each_ref().map(Vec::len);
        // A pair of payoffs is no label. Nor is a fraction or a negative number, unless a heading
        // names its column.
        let is_label = |label: &String| match self.names {
            Some(_) => !commas::is_pair(label, None),
            None => is_word(label) || label.parse::<u32>().is_ok(),
        };
        let are_labels = self.has_word_keys || self.strategies.iter().flatten().all(is_label);
        if rows.min(columns) < 2 || rows.max(columns) == lines || !are_labels {
            return Some(false);
        }
        let has_keys_named =
            self.is_reversed() || self.keys.map(|key| side(self.name(key))) == [Some(0), Some(1)];
        let has_values_named =
            matches!(self.owners()[..], [Some(one), Some(other)] if one != other);
        let is_told =
            (has_keys_named || has_values_named) && !self.names.as_deref().is_some_and(is_series);
        if self.has_word_keys {
            // Under a heading that labels only the payoffs, both words may label a row.
            let labels_payoffs = |line: &Line| {
                let labels = line.cells.iter().filter(|cell| !cell.is_empty()).count();
                labels == self.values.len()
                    && (line.cells[0].is_empty() || line.text.starts_with(' '))
            };
            if self.heading.is_some_and(labels_payoffs) {
                return if separator.is_saved() {
                    None
                } else {
                    Some(false)
                };
            }
            // Two blocks could be two matrices, each with its player's name beside it.
            if is_told || (separator.is_saved() && blocks != 2) {
                return Some(true);
            }
        }
        // Numbers, and words between spaces, may pair up by chance. Only a list that is nearly
        // complete is suspected.
        let distinct = self.cells.iter().collect::<HashSet<_>>().len();
        let is_complete = distinct == lines && rows.checked_mul(columns) == Some(lines);
        let is_nearly_complete =
            distinct.saturating_mul(4) >= rows.saturating_mul(columns).max(lines).saturating_mul(3);
        let is_sorted =
            self.cells.is_sorted() || self.cells.is_sorted_by_key(|&[row, column]| [column, row]);
        let is_past_chance = lines > 4 && self.names.is_some() && !self.has_word_keys;
        if self.values.len() > 2 {
            Some(false)
        } else if (is_told || is_past_chance) && is_complete && is_sorted {
            Some(true)
        } else if (is_told && is_nearly_complete)
            || (is_complete && (is_sorted || self.has_word_keys || self.names.is_some()))
        {
            None
        } else {
            Some(false)
        }
    }

    fn game(self, reading: &mut Reading) -> Result<Game> {
        let mut size = self.strategies.each_ref().map(Vec::len);
        let payoffs = self.payoffs(reading)?;
        let mut listed = HashMap::new();
        for ((&cell, row), payoffs) in self.cells.iter().zip(&self.rows).zip(payoffs) {
            if let Some((line, _)) = listed.insert(cell, (row.number, payoffs)) {
                return Err(self.mistake(row.number, cell, &format!("is on line {line} too")));
            }
        }
        let mut order = [0, 1];
        if self.is_reversed() {
            order.reverse();
            size.reverse();
        }
        let mut cells = Vec::new();
        for place in (0..size[0]).flat_map(|row| (0..size[1]).map(move |column| [row, column])) {
            let cell = order.map(|key| place[key]);
            let Some((_, payoffs)) = listed.remove(&cell) else {
                return Err(self.mistake(
                    self.rows[self.rows.len() - 1].number,
                    cell,
                    "is on no line",
                ));
            };
            cells.push(order.map(|key| payoffs[key].clone()));
        }
        Game::admit(size)?;
        let mut game = Game::new(size, &cells)?;
        for (player, key) in order.into_iter().enumerate() {
            game.label(player, &self.strategies[key]);
            if self.name(self.keys[key]).contains(char::is_alphabetic) {
                game.players[player] = self.name(self.keys[key]).into();
            }
        }
        Ok(game)
    }

    fn mistake(&self, line: usize, cell: [usize; 2], cause: &str) -> Error {
        let [first, second] = [0, 1].map(|key| text::quote(&self.strategies[key][cell[key]]));
        fault_unless_matrix(line, &format!("the cell of {first} and {second} {cause}"))
    }

    /// Each line's two payoffs, in the order of the columns of strategies.
    fn payoffs(&self, reading: &mut Reading) -> Result<Vec<[BigRational; 2]>> {
        let values = |row: &Line| {
            let cells = row
                .cells
                .iter()
                .enumerate()
                .filter(|(place, _)| !self.keys.contains(place));
            Line {
                number: row.number,
                cells: cells.map(|(_, cell)| cell.clone()).collect(),
                ..Line::default()
            }
        };
        let blocks = [Block {
            rows: self.rows.iter().map(values).collect(),
            ..Block::default()
        }];
        let comma = marks::comma(&blocks, reading)?;
        let in_cell = 1 + usize::from(commas::is_pair(&blocks[0].rows[0].cells[0], Some(comma)));
        let count = in_cell * self.values.len();
        if count > 2 {
            let found = counted(self.values.len(), "column");
            let cause = format!(
                "there are {found} beside the strategies, but a cell has one payoff or two"
            );
            return Err(fault_unless_matrix(blocks[0].line(), &cause));
        }
        payoffs::check_cells(&blocks)?;
        let is_crossed = match self.owners()[..] {
            [owner] if count == 1 => owner.unwrap_or(usize::from(self.is_reversed())) == 1,
            [first, second] => first != second && (first == Some(1) || second == Some(0)),
            _ => false,
        };
        let pair = |payoffs: &[BigRational]| {
            let mut pair = [
                payoffs[0].clone(),
                payoffs.get(1).cloned().unwrap_or_else(|| -&payoffs[0]),
            ];
            if is_crossed {
                pair.reverse();
            }
            pair
        };
        Ok(payoffs::read(&blocks[0], comma, in_cell)?
            .chunks(count)
            .map(pair)
            .collect())
    }
}

/// Whether the first line is a heading with numbers in it: the table has words, and none of that
/// line's comes again.
fn starts_with_heading(lines: &[&Line]) -> bool {
    let [first, rest @ ..] = lines else {
        return false;
    };
    let words: Vec<_> = first
        .cells
        .iter()
        .filter(|cell| is_word(cell) && !cell.is_empty())
        .collect();
    let has_words = !words.is_empty()
        || rest
            .iter()
            .all(|line| line.cells.iter().any(|cell| is_word(cell)));
    rest.len() > 3
        && has_words
        && !rest
            .iter()
            .flat_map(|line| &line.cells)
            .any(|cell| words.contains(&cell))
}

/// A heading's name for each of the last `width` columns. Between spaces, a name may be a phrase or
/// end in a number.
fn names(heading: &Line, width: usize, skip: usize) -> Option<Vec<String>> {
    let numbered = heading
        .cells
        .chunk_by(|_, next| is_payoff(next))
        .map(|words| words.join(" "))
        .collect();
    let mut choices = [heading.cells.clone(), heading.phrases(), numbered].into_iter();
    let names = choices.find(|names| (width..=width + skip).contains(&names.len()))?;
    Some(names[names.len() - width..].to_vec())
}

/// The strategies in a column, and which of them each line has. An empty cell repeats the one
/// above, as merged cells do.
fn strategies(rows: &[Line], column: usize) -> (Vec<String>, Vec<usize>) {
    let mut labels = Vec::new();
    let mut known = HashMap::new();
    let mut places = Vec::new();
    let mut label = "";
    for row in rows {
        label = row
            .cells
            .get(column)
            .filter(|cell| !cell.is_empty())
            .map_or(label, String::as_str);
        let place = *known
            .entry(label.nfc().collect::<String>())
            .or_insert(labels.len());
        if place == labels.len() {
            labels.push(label.into());
        }
        places.push(place);
    }
    (labels, places)
}

/// Between spaces, a strategy may have several words. If the words that start each line can be cut
/// in two so that the second part is one of those that follow the first line's first part, the two
/// parts become cells.
fn group_words(rows: &mut [Line]) {
    let phrases: Vec<_> = rows
        .iter()
        .map(|row| &row.cells[..leading_words(&row.cells)])
        .collect();
    let cuts = (1..phrases[0].len()).find_map(|length| {
        let seconds: HashSet<_> = phrases
            .iter()
            .filter_map(|words| words.strip_prefix(&phrases[0][..length]))
            .collect();
        let cut = |words: &&[String]| (1..words.len()).find(|&cut| seconds.contains(&words[cut..]));
        let cuts: Vec<_> = phrases.iter().map(cut).collect::<Option<_>>()?;
        (2..rows.len()).contains(&seconds.len()).then_some(cuts)
    });
    for (row, cut) in rows.iter_mut().zip(cuts.unwrap_or_default()) {
        let end = leading_words(&row.cells);
        let parts = [row.cells[..cut].join(" "), row.cells[cut..end].join(" ")];
        row.cells.splice(..end, parts);
    }
}
