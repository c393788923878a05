//! Names in quotes. A name is kept as it is printed: bare if it can be, and otherwise in double
//! quotes, as in CSV.

use std::borrow::Cow;

use crate::rules::text;

/// Each opening quote, with its closing one.
const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];
/// What only a quoted name may hold: quotes, brackets, and what could be meant as a sign or a
/// comment.
const RESERVED: &str = "\"“”‘()[]{}<>≤≥≺≻→←↔⇒#";

/// Whether it separates the names of a line.
#[inline]
pub fn is_gap(c: char) -> bool {
    text::is_separator(c) || c == '|'
}

/// Why a name cannot be written without quotes, if it cannot.
pub fn need_of_quotes(name: &str) -> Option<String> {
    if let Some(reserved) = name
        .chars()
        .find(|&c| !c.is_ascii_alphanumeric() && (is_gap(c) || RESERVED.contains(c)))
    {
        return Some(format!("it has {reserved:?}"));
    }
    let is_punctuation =
        name.ends_with(':') || name.starts_with('\'') || name.trim_matches(['-', '=']).is_empty();
    is_punctuation.then(|| "it is punctuation, or has some at an end".into())
}

/// A name as it is printed.
pub fn printed(name: Cow<'_, str>) -> Cow<'_, str> {
    match need_of_quotes(&name) {
        Some(_) => format!("\"{}\"", name.replace('"', "\"\"")).into(),
        None => name,
    }
}

/// The inside of the quotes that `text` starts with, if it does, and the rest. The closing quote is
/// the first that ends a word, so an apostrophe closes nothing; and `""` inside double quotes
/// stands for one.
pub fn quoted(text: &str) -> Option<(Cow<'_, str>, &str)> {
    let (inside, close) = QUOTES
        .iter()
        .find_map(|&(open, close)| Some((text.strip_prefix(open)?, close)))?;
    let mut rest = inside;
    loop {
        rest = rest.split_once(close)?.1;
        if close == '"' && rest.starts_with('"') {
            rest = &rest[1..];
        } else if rest
            .chars()
            .next()
            .is_none_or(|next| is_gap(next) || ")]}<>-#".contains(next))
        {
            let name = &inside[..inside.len() - rest.len() - close.len_utf8()];
            let has_doubles = close == '"' && name.contains('"');
            return Some((
                if has_doubles {
                    name.replace("\"\"", "\"").into()
                } else {
                    name.into()
                },
                rest,
            ));
        }
    }
}

/// A word without the quotes round it.
pub fn unquoted(word: &str) -> Cow<'_, str> {
    match quoted(word) {
        Some((name, "")) => name,
        _ => word.into(),
    }
}

/// The name that a typed word stands for, as it is printed.
pub fn typed(word: &str) -> Cow<'_, str> {
    printed(unquoted(word))
}

/// Splits off the first word of a position, with any quotes round it.
pub fn first_word(position: &str) -> (&str, &str) {
    let position = position.trim_start_matches(text::is_separator);
    match quoted(position) {
        Some((_, rest)) => position.split_at(position.len() - rest.len()),
        None => text::first_word(position),
    }
}
