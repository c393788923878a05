//! Whether the game that a row names is the one that the command names.

use foregone_engine::{AnyGame, Catalog, Error, Options, Result, rules::text};

/// The full name of a row's game, if that says more than `asked` does, or else `None`.
///
/// It is an error if the row is of another game: another family, variant or set of rules, or a
/// board of another size.
pub fn game_of_row(catalog: &Catalog, asked: &str, named: &str) -> Result<Option<String>> {
    if named == asked {
        return Ok(None);
    }
    let mismatch = || {
        Error::Input(format!(
            "the row is of the game {}, not {}",
            text::quote(named),
            text::quote(asked)
        ))
    };
    let family = catalog.family_of(asked)?;
    if !catalog
        .family_of(named)
        .is_ok_and(|other| other.name == family.name)
    {
        return Err(mismatch());
    }
    let own = catalog.open_by_name(named).map_err(|_| mismatch())?;
    match (catalog.open_by_name(asked)?, own) {
        (Some(game), Some(own)) if game.has_rules_of(&own) => Ok(None),
        (Some(game), Some(own)) if differs_only_in_bound(&game, &own) => {
            Ok(Some(own.name().into()))
        }
        // A bare family may be a game too, with no bound on its size.
        (game, Some(own))
            if (game.is_none() || !asked.contains(':'))
                && lacks_only_size(catalog, asked, &own) =>
        {
            Ok(Some(own.name().into()))
        }
        (Some(game), None) if lacks_only_size(catalog, named, &game) => Ok(None),
        (None, None) if named.eq_ignore_ascii_case(asked) => Ok(None),
        _ => Err(mismatch()),
    }
}

/// Splits a name before its variants, which start at the first plus sign.
fn split_variants(name: &str) -> (&str, &str) {
    name.split_at(name.find('+').unwrap_or(name.len()))
}

/// Whether the size only bounds the positions, as it does for heaps and hands of cards. One game's
/// tables then serve the other. A table may also serve its board transposed, but two boards are
/// still two games.
fn differs_only_in_bound(first: &AnyGame, second: &AnyGame) -> bool {
    let serves = |owner: &AnyGame, reader: &AnyGame| {
        owner
            .label(&Options::default())
            .is_ok_and(|label| reader.reads(&label))
    };
    let has_same_variants = split_variants(first.name()).1 == split_variants(second.name()).1;
    let are_boards = has_board(first.name()) && has_board(second.name());
    has_same_variants && !are_boards && (serves(first, second) || serves(second, first))
}

/// Whether a full name gives rows and columns.
fn has_board(name: &str) -> bool {
    let size = name
        .split([':', '+'])
        .nth(1)
        .and_then(|size| size.split_once('x'));
    size.is_some_and(|(rows, columns)| {
        rows.parse::<usize>().is_ok() && columns.parse::<usize>().is_ok()
    })
}

/// Whether `name` becomes that of `game` when the fields that it leaves out are filled in.
fn lacks_only_size(catalog: &Catalog, name: &str, game: &AnyGame) -> bool {
    let (head, variants) = split_variants(name);
    let (full, _) = split_variants(game.name());
    full.match_indices(':').any(|(colon, _)| {
        let fields = &full[colon..];
        let completed = match (head.split_once("::"), fields.split(':').nth(1)) {
            (Some((before, after)), Some(size)) => format!("{before}:{size}:{after}{variants}"),
            _ => format!("{head}{fields}{variants}"),
        };
        catalog
            .open(&completed)
            .is_ok_and(|found| found.name() == game.name())
    })
}
