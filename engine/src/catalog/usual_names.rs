//! The names that people know games by, such as `kayles`, `15-puzzle` and `Hex 5x5`.

/// A game that is better known by another name than its family's.
pub struct UsualName {
    /// Letter case, spaces and punctuation make no difference.
    pub spellings: &'static [&'static str],
    /// What the name means by itself.
    pub game: &'static str,
    /// What goes before a size that follows the name. `None` means that the name tells the size.
    pub sized: Option<&'static str>,
}

const fn fixed(spellings: &'static [&'static str], game: &'static str) -> UsualName {
    UsualName {
        spellings,
        game,
        sized: None,
    }
}

const fn of_any_size(spellings: &'static [&'static str], game: &'static str) -> UsualName {
    UsualName {
        spellings,
        game,
        sized: Some(game),
    }
}

pub const USUAL_NAMES: &[UsualName] = &[
    UsualName {
        spellings: &["hexapawn"],
        game: "pawns:3x3",
        sized: Some("pawns"),
    },
    fixed(&["octapawn"], "pawns:4x4"),
    of_any_size(&["one-suit-bridge", "one-suit-whist"], "bridge"),
    of_any_size(
        &[
            "wythoffs-game",
            "wythoff-game",
            "wythoffs-nim",
            "wythoff-nim",
        ],
        "wythoff",
    ),
    of_any_size(&["puppies-and-kittens"], "puppies-kittens"),
    of_any_size(&["maharaja-nim"], "maharaja"),
    of_any_size(&["grundys-game", "grundy-game"], "grundy"),
    of_any_size(&["kayles"], "octal:0.77"),
    of_any_size(&["dawsons-chess"], "octal:0.137"),
    of_any_size(&["dawsons-kayles"], "octal:0.07"),
    of_any_size(&["connect-four", "four-in-a-row"], "connect4"),
    of_any_size(&["toads-and-frogs", "toads-frogs"], "toads"),
    fixed(&["tic-tac-toe", "noughts-and-crosses"], "mnk:3x3:3"),
    fixed(&["8-puzzle", "eight-puzzle"], "slide:3x3"),
    fixed(&["15-puzzle", "fifteen-puzzle"], "slide:4x4"),
    fixed(&["24-puzzle"], "slide:5x5"),
];

/// A name in lower case, without its spaces and punctuation.
pub fn normalise(name: &str) -> String {
    name.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// Splits a name into its title, any size, and its variants with their plus. The size follows a
/// colon or the title's last letter, as in `hex:5`, `Hex 5x5` and `hex5`. A digit belongs to
/// the title if it makes one that `is_title` knows, and no more of a size follows it directly.
pub fn split(name: &str, is_title: impl Fn(&str) -> bool) -> (&str, Option<&str>, &str) {
    let (game, variants) = name.split_at(name.find('+').unwrap_or(name.len()));
    if let Some((title, size)) = game.split_once(':') {
        return (title, Some(size), variants);
    }
    let first_letter = game.find(char::is_alphabetic).unwrap_or(game.len());
    match game[first_letter..].find(|c: char| c.is_ascii_digit()) {
        Some(length) => {
            let (title, rest) = game.split_at(first_letter + length + 1);
            if is_title(title) && (rest.is_empty() || rest.starts_with(char::is_whitespace)) {
                return (
                    title,
                    Some(rest.trim()).filter(|size| !size.is_empty()),
                    variants,
                );
            }
            let (title, size) = game.split_at(first_letter + length);
            (title, Some(size), variants)
        }
        None => (game, None, variants),
    }
}
