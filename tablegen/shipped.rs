//! The opening books that are built into the program, from `data/books/`.

use foregone_engine::{AnyGame, Result, Table, rules::Label};

/// A book, and the command that builds it again.
struct ShippedBook {
    file_name: &'static str,
    bytes: &'static [u8],
    #[cfg(test)]
    command: &'static str,
}

macro_rules! book {
    ($file_name:literal, $command:literal) => {
        ShippedBook {
            file_name: $file_name,
            bytes: include_bytes!(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/data/books/",
                $file_name
            )),
            #[cfg(test)]
            command: $command,
        }
    };
}

const BOOKS: &[ShippedBook] = &include!("../data/books/list.rs");

/// The shipped books that serve a game.
pub fn books(game: &AnyGame) -> Result<Vec<Table>> {
    let mut tables = Vec::new();
    for book in BOOKS {
        if Label::of_path(book.file_name.as_ref()).is_some_and(|label| game.reads(&label)) {
            tables.push(Table::built_in(book.file_name, book.bytes)?);
        }
    }
    // A program may have put a game of its own in the place of a standard one.
    tables.retain(|table| game.book(vec![table.clone()]).is_ok());
    Ok(tables)
}

#[cfg(test)]
mod tests {
    use foregone_engine::{Catalog, Detail, Job};

    use super::*;
    use crate::suggestion;

    #[test]
    fn each_book_is_small_and_whole_and_has_its_command() {
        let job = Job::new(Some(1)).unwrap();
        for shipped in BOOKS {
            assert!(shipped.bytes.len() < 1_000_000, "{}", shipped.file_name);
            let table = Table::built_in(shipped.file_name, shipped.bytes).unwrap();
            table.check_name().unwrap();
            let Ok(game) = Catalog::standard().open(&table.label().game) else {
                // The game's cargo feature is off.
                continue;
            };
            assert_eq!(
                shipped.command,
                suggestion::solve_command(&game, table.label())
            );
            assert!(
                books(&game)
                    .unwrap()
                    .iter()
                    .any(|book| book.sha256() == table.sha256())
            );
            let first = table.label().from.clone().unwrap_or_default();
            let book = game.book(vec![table]).unwrap();
            book.check(&job).unwrap();
            assert!(book.lookup(&first, Detail::Moves).unwrap().moves_complete);
        }
    }
}
