//! Lists of cases: the built-in one, with the answers that it must give, and the user's files.

use std::{fmt::Write, fs, path::Path};

use foregone_engine::{
    Catalog, Error, Result,
    rules::{Place, text},
};

use super::case::{Case, Step};
use crate::input::{job_file, whole};

/// The most bytes in a file of cases.
const MAX_BYTES: usize = 16 << 20;

/// A built-in case.
struct Known {
    /// The command, which is `solve` if none is named.
    name: &'static str,
    game: &'static str,
    /// For a solve, how many of its table's positions the mover wins. Otherwise, how many of the
    /// positions that it answers do, and of their moves where all are listed.
    wins: &'static str,
}

const LOOKUPS: &str = "lookups in hex:5, as text";

const KNOWN: [Known; 10] = [
    Known {
        name: "hex:5x6",
        game: "hex",
        wins: "23023244271858",
    },
    Known {
        name: "bridge:22",
        game: "bridge",
        wins: "574078420560",
    },
    Known {
        name: "pawns:24",
        game: "pawns",
        wins: "22866479082702975240",
    },
    Known {
        name: "hex:4 --method sweep --distance",
        game: "hex",
        wins: "6675566",
    },
    Known {
        name: "pawns:4x6",
        game: "pawns",
        wins: "2174321",
    },
    Known {
        name: "pawns:7x7 --pieces 4",
        game: "pawns",
        wins: "2230728",
    },
    Known {
        name: LOOKUPS,
        game: "hex",
        wins: "692172",
    },
    Known {
        name: "prove hex:6 --all-moves",
        game: "hex",
        wins: "25",
    },
    Known {
        name: "prove pawns:5x5 --all-moves",
        game: "pawns",
        wins: "6",
    },
    Known {
        name: "prove domineering:6x6 --all-moves",
        game: "domineering",
        wins: "19",
    },
];

/// The built-in cases whose games are in this build. Their input is written to `scratch`.
pub fn built_in(catalog: &Catalog, scratch: &Path) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for known in &KNOWN {
        if catalog.family_of(known.game).is_err() {
            continue;
        }
        let mut case = match known.name {
            LOOKUPS => lookups(scratch)?,
            name => Case::parse(name, catalog)?,
        };
        case.wins = Some(known.wins);
        cases.push(case);
    }
    if cases.is_empty() {
        return Err(Error::Input(
            "this foregone was built with none of the benchmark's games; give your own cases"
                .into(),
        ));
    }
    Ok(cases)
}

/// Looks up all 75,900 positions with two stones of each colour, with their moves.
fn lookups(scratch: &Path) -> Result<Case> {
    let mut pairs = Vec::new();
    for first in 0..25 {
        pairs.extend((0..first).map(|second| [first, second]));
    }
    let mut lines = String::new();
    for black in &pairs {
        let is_free = |white: &&[usize; 2]| white.iter().all(|cell| !black.contains(cell));
        for white in pairs.iter().filter(is_free) {
            let cells = [black[0], white[0], black[1], white[1]];
            let moves = cells.map(|cell| text::square(cell / 5, cell % 5));
            let _ = writeln!(lines, "{}", moves.join(" "));
        }
    }
    let path = scratch.join("positions.txt");
    fs::write(&path, lines).map_err(|cause| Error::io("write", &path, &cause))?;
    Ok(Case {
        name: LOOKUPS.into(),
        set_up: vec![Step::new(&["solve", "hex:5"])],
        timed: Step {
            input: Some(path),
            ..Step::new(&["lookup", "hex:5", "-"])
        },
        wins: None,
    })
}

/// The cases of a file, which has one on each line. Blank lines and comments are skipped.
pub fn read(path: &Path, catalog: &Catalog) -> Result<Vec<Case>> {
    let suite = whole::read(path, "a suite", MAX_BYTES)?;
    parse(&suite, catalog).map_err(|error| error.in_file(whole::name(path)))
}

fn parse(suite: &str, catalog: &Catalog) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    for (number, line) in whole::numbered_lines(suite) {
        let line = job_file::as_typed(line);
        if !line.is_empty() && !line.starts_with('#') {
            let case = Case::parse(unquoted(&line), catalog);
            cases.push(case.map_err(|error| error.at(Place::Line(number)))?);
        }
    }
    if cases.is_empty() {
        return Err(Error::Input("it has no case".into()));
    }
    Ok(cases)
}

/// A line without the quotes that a case has around it on the command line.
fn unquoted(line: &str) -> &str {
    for mark in ['\'', '"'] {
        let inner = line.strip_prefix(mark).and_then(|it| it.strip_suffix(mark));
        if let Some(inner) = inner.filter(|inner| !inner.contains(mark)) {
            return inner;
        }
    }
    line
}

#[cfg(test)]
#[cfg(feature = "hex")]
mod tests {
    use super::*;

    #[test]
    fn a_suite_may_be_saved_in_any_way() {
        let catalog = Catalog::standard();
        let clean = parse("solve hex:3\nprove hex:4 'a1 b2'\n", &catalog).unwrap();
        let typed = "\u{feff}# mine\r\n\r\n 'solve hex:3' \r,,\rprove hex:4 ‘a1 b2’,,";
        let bytes: Vec<u8> = typed.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, bytes).unwrap();
        assert_eq!(read(file.path(), &catalog).unwrap(), clean);
        let error = parse("hex:3\r\n\r\nMy cases", &catalog).unwrap_err();
        assert!(error.to_string().starts_with("line 3: the case 'My cases'"));
    }
}
