//! The pieces of notation that games share: words, move lists, squares and numbers.

pub use super::quote::quote;
use super::{Error, Result};

#[inline]
fn is_gap(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

/// Whether this character separates one word from the next.
#[inline]
pub fn is_separator(c: char) -> bool {
    is_gap(c) || c == ',' || c == ';'
}

/// Drops white space and byte-order marks from both ends.
pub fn trim(text: &str) -> &str {
    text.trim_matches(is_gap)
}

/// Splits off the first word, which ends at white space or a comma.
pub fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches(is_separator);
    // Most words are plain ASCII, which is passed over without decoding it.
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !matches!(byte, b',' | b';');
    let plain = text.bytes().take_while(is_plain).count();
    let end = text[plain..]
        .find(is_separator)
        .map_or(text.len(), |length| plain + length);
    text.split_at(end)
}

/// The moves of a list, without separators or move numbers (`1.`, `1...`, `1)`).
pub fn moves(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_separator)
        .map(without_number)
        .filter(|word| !word.trim_matches('.').is_empty())
}

fn without_number(word: &str) -> &str {
    let rest = word.trim_start_matches(|c: char| c.is_ascii_digit());
    if rest.len() < word.len() && rest.starts_with(['.', ')']) {
        rest.trim_start_matches(['.', ')'])
    } else {
        word
    }
}

/// Text in quotes, as a shell reads it back.
pub fn shell_quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Text as one word of a command, in quotes only if a shell needs them.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || "+,-./:=@_".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        text.into()
    } else {
        shell_quote(text)
    }
}

/// Reads the word after a set-up that names the mover by one of `names` or its initial. Returns its
/// index and the rest.
pub fn mover<'a>(text: &'a str, names: [&'static str; 2]) -> Result<(usize, &'a str)> {
    let (word, rest) = first_word(text);
    for (side, name) in names.into_iter().enumerate() {
        if word.eq_ignore_ascii_case(name) || word.eq_ignore_ascii_case(&name[..1]) {
            return Ok((side, rest));
        }
    }
    let instead = if word.is_empty() {
        String::new()
    } else {
        format!(", not {}", quote(word))
    };
    let [first, second] = names.map(|name| &name[..1]);
    Err(Error::Input(format!(
        "a set-up ends with the player to move, {first} or {second}{instead}"
    )))
}

/// The letters of a column counted from 0: a to z, then aa, ab.
pub fn column(index: usize) -> String {
    let mut name = if index < 26 {
        String::with_capacity(8)
    } else {
        column(index / 26 - 1)
    };
    name.push(char::from(b'a' + (index % 26) as u8));
    name
}

/// The name of a square, from its row and column counted from 0.
pub fn square(row: usize, col: usize) -> String {
    let mut name = column(col);
    match u8::try_from(row + 1) {
        Ok(digit @ ..10) => name.push(char::from(b'0' + digit)),
        _ => name += &(row + 1).to_string(),
    }
    name
}

/// Reads the square that `text` starts with, in either case: its row and column from 0, and the
/// rest.
pub fn read_square(text: &str) -> Option<((usize, usize), &str)> {
    let letters = text.bytes().take_while(u8::is_ascii_alphabetic).count();
    let digits = text[letters..]
        .bytes()
        .take_while(u8::is_ascii_digit)
        .count();
    let end = letters + digits;
    let mut col = 0usize;
    for letter in text[..letters].bytes() {
        let digit = usize::from(letter.to_ascii_lowercase() - b'a') + 1;
        col = col.checked_mul(26)?.checked_add(digit)?;
    }
    let row: usize = text[letters..end].parse().ok()?;
    Some(((row.checked_sub(1)?, col.checked_sub(1)?), &text[end..]))
}

/// A number with commas between its thousands.
pub fn grouped(number: impl ToString) -> String {
    group_digits(&number.to_string())
}

fn group_digits(digits: &str) -> String {
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

/// A number of bytes, in binary units.
pub fn size(bytes: f64) -> String {
    if bytes < 1e18 {
        bytesize::ByteSize(bytes as u64).to_string()
    } else {
        format!("{bytes:.0e} bytes")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn move_lists_lose_their_numbers_and_separators() {
        let typed = "\u{feff}1. c3, 1... b4\r\n2.a1;2) ... 10";
        assert_eq!(moves(typed).collect::<Vec<_>>(), ["c3", "b4", "a1", "10"]);
    }

    #[test]
    fn squares_read_back() {
        assert_eq!(
            [0, 25, 26, 27, 701, 702].map(column),
            ["a", "z", "aa", "ab", "zz", "aaa"]
        );
        for (row, col) in [(0, 0), (8, 25), (9, 26), (300, 9_999)] {
            assert_eq!(
                read_square(&square(row, col).to_uppercase()),
                Some(((row, col), ""))
            );
        }
        for bad in [
            "",
            "a",
            "3",
            "a0",
            "é1",
            "a99999999999999999999",
            "zzzzzzzzzzzzzzzzzz1",
        ] {
            assert_eq!(read_square(bad), None, "{bad}");
        }
    }

    #[test]
    fn shortened_text_gains_no_dots() {
        assert_eq!(quote("b./.. w"), "'b./.. w'");
        assert_eq!(
            quote(&"é".repeat(61)),
            format!("'{}' (shortened)", "é".repeat(60))
        );
    }

    #[test]
    fn thousands_are_grouped() {
        assert_eq!(
            [0, 999, 1_000, 2_762_628].map(grouped),
            ["0", "999", "1,000", "2,762,628"]
        );
    }
}
