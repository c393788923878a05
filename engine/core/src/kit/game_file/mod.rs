//! What the games from the user's own files share: the file's lines, the vertices' names, and
//! positions made of them.
//!
//! `lines` reads a file, and `words` splits each line into names. First, `layout` looks at a
//! `sample` of the top for `titles`, a `heading` or `counts`, chooses the `columns` that are the
//! game, and refuses `sections`.

mod cells;
mod columns;
mod counts;
mod heading;
mod layout;
mod lines;
mod names;
mod quotes;
mod sample;
mod sections;
mod syntax;
mod titles;
mod vertices;
mod words;

pub use names::{Interner, Names};
pub use quotes::first_word;
pub use syntax::{Content, Line, Syntax};
pub use vertices::{Draft, Vertices};

use sha2::{Digest, Sha256};

use crate::rules::{
    CONTENTS_MARK, Error, Notation, Result, check_text, move_error, next_move, text,
};

/// The word for the first position.
pub const START: &str = "start";
/// A picture shows this many characters of a name.
const LABEL_CHARACTERS: usize = 14;

/// The digest of what a file says, whatever its layout and its comments.
pub struct Contents(Sha256);

impl Contents {
    /// `kind` is the family, and the version of its rules.
    pub fn new(kind: &str, names: &Names) -> Contents {
        let mut contents = Contents(Sha256::new());
        contents.bytes(kind.as_bytes());
        contents.bytes(names.text().as_bytes());
        contents
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.0.update((bytes.len() as u64).to_le_bytes());
        self.0.update(bytes);
    }

    /// Adds a list of numbers to the digest.
    #[must_use]
    pub fn words(mut self, words: &[u32]) -> Contents {
        self.0.update((words.len() as u64).to_le_bytes());
        for words in words.chunks(1 << 12) {
            self.0.update(
                words
                    .iter()
                    .map(|word| word.to_le_bytes())
                    .collect::<Vec<_>>()
                    .as_flattened(),
            );
        }
        self
    }

    /// Adds a list of sets to the digest.
    #[must_use]
    pub fn masks(mut self, masks: &[u128]) -> Contents {
        self.bytes(
            masks
                .iter()
                .map(|mask| mask.to_le_bytes())
                .collect::<Vec<_>>()
                .as_flattened(),
        );
        self
    }

    /// The mark of the rules, with these variants on or off. It ties a table to the contents.
    pub fn revision(&self, variants: &[bool]) -> String {
        let variants: Vec<u8> = variants.iter().map(|&on| on.into()).collect();
        format!(
            "{CONTENTS_MARK}{}",
            hex::encode(self.0.clone().chain_update(variants).finalize())
        )
    }
}

/// [`Notation::replay`] where moves are names. A word that is a name is never taken for a move
/// number, as `1.5` or `...` would be.
pub fn replay<G: Notation>(
    game: &G,
    is_name: impl Fn(&str) -> bool,
    position: &str,
    mut each: impl FnMut(&G::Position, G::Move) -> Result<()>,
) -> Result<G::Position> {
    check_text(position)?;
    // A shell takes the quotes off a name that has spaces.
    let whole = quotes::printed(text::trim(position).into());
    let position = if !is_name(first_word(position).0) && is_name(&whole) {
        &whole
    } else {
        position
    };
    let (set_up, mut moves) = match first_word(position) {
        (first, rest)
            if first.is_empty() || (first.eq_ignore_ascii_case(START) && !is_name(first)) =>
        {
            (None, rest)
        }
        _ => game
            .read_set_up(text::trim(position))?
            .map_or((None, position), |(at, rest)| (Some(at), rest)),
    };
    let mut at = set_up
        .or_else(|| game.start())
        .ok_or_else(|| Error::Input("give a set-up".into()))?;
    let mut count = 0;
    while let (word, rest) = first_word(moves)
        && !word.is_empty()
    {
        moves = rest;
        let Some(word) = without_move_number(word, &is_name) else {
            continue;
        };
        count += 1;
        let mv = next_move(game, &at, word).map_err(|cause| move_error(count, word, &cause))?;
        each(&at, mv)?;
        at = game.play(&at, mv).next;
    }
    Ok(at)
}

/// The name in a word of a position. Returns `None` if it is only a move number.
pub fn without_move_number(word: &str, is_name: impl Fn(&str) -> bool) -> Option<&str> {
    if is_name(word) || quotes::quoted(word).is_some() {
        Some(word)
    } else {
        text::moves(word).next()
    }
}

/// A name as a picture shows it.
pub fn label(name: &str) -> String {
    let name = quotes::unquoted(name);
    if name.chars().count() <= LABEL_CHARACTERS {
        return name.into();
    }
    name.chars()
        .take(LABEL_CHARACTERS - 1)
        .chain(['…'])
        .collect()
}

/// The width, in a picture's units, of a box that holds any of these names.
pub fn box_width<'a>(names: impl Iterator<Item = &'a str>) -> f32 {
    let longest = names
        .map(|name| label(name).chars().count())
        .max()
        .unwrap_or(0);
    (0.3 + 0.24 * longest as f32).max(0.7)
}
