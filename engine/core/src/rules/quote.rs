//! Quotes a user's text in an error message.

/// A user's text for a message: quoted, escaped, and cut short if long. The cut is noted outside
/// the quotes, since dots inside them would read as empty cells.
pub fn quote(text: &str) -> String {
    const MOST_CHARACTERS: usize = 60;
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("'{}' (shortened)", text[..end].escape_debug()),
        None => format!("'{}'", text.escape_debug()),
    }
}
