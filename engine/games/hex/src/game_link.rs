//! Links that hold a game of Hex, such as `https://hexworld.org/board/#5c1,c2:se4`.
//!
//! After the `#` come the size, options for the view, a comma and the moves. Moves after a second
//! comma have been taken back, and the page does not show them. PlayHex's explorer has HexWorld's
//! format, and trmph has a part of it.

use foregone_core::rules::{Error, Result, text};
use percent_encoding::percent_decode_str;

use super::rules::MAX_SIDE;

const TRMPH: &str = "trmph.com/hex/board";
/// The pages whose links hold their moves.
const BOARDS: [&str; 3] = ["hexworld.org/board", "playhex.org/hexplorer", TRMPH];
/// The sites whose links are known even without a scheme.
pub const SITES: [&str; 4] = [
    "hexworld.org",
    "playhex.org",
    "trmph.com",
    "littlegolem.net",
];
/// The size of a link that states none.
const USUAL_SIDE: usize = 11;

/// The game in a link.
pub struct GameLink {
    pub rows: usize,
    pub columns: usize,
    /// The moves as they could be typed, with any that were typed after the link.
    pub moves: String,
}

/// The link that `position` starts with, and the rest. A link's fragment alone, from the `#` on,
/// counts as a link too.
pub fn split_link(position: &str) -> Option<(&str, &str)> {
    let position = text::trim(position);
    // Nearly every line of a batch is a set-up, whose first row tells that it is no link.
    let mut first_row = position.bytes().take_while(|&byte| byte != b'/');
    if first_row.all(|byte| matches!(byte, b'.' | b'b' | b'w')) {
        return None;
    }
    let (word, rest) = position
        .split_once(char::is_whitespace)
        .unwrap_or((position, ""));
    let link = word.trim_matches(['<', '>', '(', ')', '"', '\'', '.']);
    let is_link = match link.strip_prefix('#') {
        Some(fragment) => {
            fragment.starts_with(|c: char| c.is_ascii_digit()) && fragment.contains(',')
        }
        None => {
            let (head, _) = link.split_once('/')?;
            let host = head.strip_prefix("www.").unwrap_or(head);
            ["http:", "https:"]
                .iter()
                .any(|scheme| scheme.eq_ignore_ascii_case(head))
                || SITES.iter().any(|site| site.eq_ignore_ascii_case(host))
        }
    };
    is_link.then_some((link, rest))
}

impl GameLink {
    /// Reads the link that `position` starts with, if it does.
    pub fn find(position: &str) -> Result<Option<GameLink>> {
        let Some((link, rest)) = split_link(position) else {
            return Ok(None);
        };
        let link = percent_decode_str(link).decode_utf8_lossy();
        let (page, fragment) = link.split_once('#').unwrap_or((&link, ""));
        let page = page.to_ascii_lowercase();
        let is_board = page.is_empty() || BOARDS.iter().any(|board| page.contains(board));
        if !is_board || fragment.is_empty() {
            return Err(Error::Input(
                "the link holds no moves of Hex, and nothing is fetched from a site; \
                 save the game as SGF, or open it in HexWorld and give that link"
                    .into(),
            ));
        }
        let mut parts = fragment.split(',');
        let (rows, columns) = read_size(&parts.next().unwrap_or_default().to_ascii_lowercase())?;
        let mut moves = parts.next().unwrap_or_default().to_owned();
        if page.is_empty() || page.contains(TRMPH) {
            moves = with_swap_spelt_out(&moves).unwrap_or(moves);
        }
        Ok(Some(GameLink {
            rows,
            columns,
            moves: moves + " " + rest,
        }))
    }
}

/// The rows and columns of `11`, `11r9c1` or, with the columns first, `7x5`.
fn read_size(head: &str) -> Result<(usize, usize)> {
    let size_end = head.find(|c: char| !c.is_ascii_digit() && c != 'x');
    let (size, options) = head.split_at(size_end.unwrap_or(head.len()));
    let (columns, rows) = size.split_once('x').unwrap_or((size, size));
    // A cell among the options shows that the comma before the moves was lost.
    let has_sound_options = options
        .chars()
        .all(|c| c.is_ascii_digit() || "rmnc".contains(c));
    match (rows.parse(), columns.parse()) {
        (Ok(rows), Ok(columns)) if has_sound_options => Ok((rows, columns)),
        _ if size.is_empty() && has_sound_options => Ok((USUAL_SIDE, USUAL_SIDE)),
        _ => Err(Error::Input(format!(
            "the link has {} for a size, as in #11,f6g4",
            text::quote(head)
        ))),
    }
}

/// trmph writes a swap as the first move again, and both times it gives the cell on which the white
/// stone ends up.
fn with_swap_spelt_out(moves: &str) -> Option<String> {
    let (first, rest) = text::read_square(moves)?;
    let (second, rest) = text::read_square(rest)?;
    let (row, column) = first;
    (first == second && row.max(column) < MAX_SIDE)
        .then(|| format!("{} swap {rest}", text::square(column, row)))
}
