//! Takes a typed sum apart into its terms, and a term into its game and its position.

use crate::{Catalog, Error, partizan::starts_as_value, rules::text};

/// The most spaces that are tried as a part of a file's path.
const MOST_SPACES: usize = 16;

/// A term as it was typed.
pub struct TypedTerm<'a> {
    /// Whether it is subtracted.
    pub is_negated: bool,
    /// Without that sign.
    pub text: &'a str,
    pub is_game: bool,
}

impl<'a> TypedTerm<'a> {
    fn new(catalog: &Catalog, typed: &'a str, is_negated: bool) -> TypedTerm<'a> {
        let unsigned = typed.strip_prefix('-').map_or(typed, text::trim);
        // A usual name, such as 15-puzzle, may start with a digit.
        let is_named = || {
            let (name, _) = first_word(unsigned);
            name.starts_with(|first: char| first.is_ascii_digit())
                && catalog.family_of(name).is_ok()
        };
        let is_game = !starts_as_value(unsigned) || is_named();
        // In a value, a minus may belong to its first number alone.
        let text = if is_game { unsigned } else { typed };
        TypedTerm {
            is_negated: is_negated != (text.len() < typed.len()),
            text,
            is_game,
        }
    }
}

/// Splits a text at each ` + ` and ` - ` that is outside brackets. A pasted board and a file's path
/// may hold those, so a term with either runs to the end.
pub fn split<'a>(catalog: &Catalog, typed: &'a str) -> impl Iterator<Item = TypedTerm<'a>> {
    let mut rest = Some(text::trim(typed));
    let mut is_negated = false;
    std::iter::from_fn(move || {
        let whole = rest.take()?;
        let Some(sign) = find_sign(whole) else {
            return Some(TypedTerm::new(catalog, whole, is_negated));
        };
        let term = TypedTerm::new(catalog, text::trim(&whole[..sign]), is_negated);
        if term.is_game && (term.text.contains(['\n', '\r']) || reads_files(catalog, term.text)) {
            return Some(TypedTerm::new(catalog, whole, is_negated));
        }
        is_negated = whole.as_bytes()[sign] == b'-';
        rest = Some(text::trim(&whole[sign + 1..]));
        Some(term)
    })
}

fn find_sign(text: &str) -> Option<usize> {
    let mut depth = 0usize;
    for (index, window) in text.as_bytes().windows(3).enumerate() {
        match window {
            [b' ', b'+' | b'-', b' '] if depth == 0 => return Some(index + 1),
            [b'{' | b'(' | b'[', ..] => depth += 1,
            [b'}' | b')' | b']', ..] => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

/// A name may hold commas, so only white space ends it.
fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    (word, rest.trim_start())
}

fn reads_files(catalog: &Catalog, term: &str) -> bool {
    let (name, _) = first_word(term);
    let is_path = name
        .split_once(':')
        .is_some_and(|(_, path)| !path.starts_with('@'));
    is_path && catalog.family_of(name).is_ok_and(|it| it.reads_files())
}

/// A term's game and its position. The name is the first word, unless more words complete it, as in
/// `Domineering 4x4`, `Toads and Frogs` or a path with spaces.
pub fn name_and_position<'a>(catalog: &Catalog, term: &'a str) -> (&'a str, &'a str) {
    let (word, rest) = first_word(term);
    let longer_names = || {
        let spaces = term.match_indices(char::is_whitespace).map(|(end, _)| end);
        let ends = spaces.chain([term.len()]).take(MOST_SPACES + 1);
        ends.map(|end| &term[..end])
    };
    let name = if rest.is_empty() {
        None
    } else if reads_files(catalog, term) {
        // An error that has a place comes from a file that exists.
        let is_file =
            |name: &&str| matches!(catalog.open(name), Ok(_) | Err(Error::Located { .. }));
        longer_names().find(is_file)
    } else if word.contains(':') {
        None
    } else {
        let is_word = |word: &str| word.starts_with(char::is_alphabetic) && !word.contains(is_mark);
        let titles = longer_names().take_while(|name| name.split_whitespace().skip(1).all(is_word));
        let title = titles.filter(|name| catalog.family_of(name).is_ok()).last();
        title.map(|title| {
            let (size, after) = first_word(term[title.len()..].trim_start());
            if is_board_size(size) {
                text::trim(&term[..term.len() - after.len()])
            } else {
                title
            }
        })
    };
    match name {
        Some(name) => (name, text::trim(&term[name.len()..])),
        None => (word, rest),
    }
}

/// Whether a character may be in a position, and is in no title.
fn is_mark(character: char) -> bool {
    !character.is_alphabetic() && !"'’-".contains(character)
}

fn is_board_size(word: &str) -> bool {
    let size = word.split('+').next().unwrap_or_default();
    let sides = size.split_once(['x', 'X', '×']);
    sides.is_some_and(|sides| {
        <[&str; 2]>::from(sides)
            .iter()
            .all(|it| it.parse::<u32>().is_ok())
    })
}
