//! Gives any bytes to one of the library's parsers, and uses what it makes of them. Only a panic is
//! a failure.

use std::{fs, sync::LazyLock};

use foregone::engine::{
    AnyGame, Catalog, Job, Options, Result,
    entry::{Boards, Folds},
    matrix,
    values::Calculator,
};

use super::stored;

static CATALOG: LazyLock<Catalog> = LazyLock::new(|| Catalog::standard().without_files());
static JOB: LazyLock<Job> = LazyLock::new(|| Job::new(Some(1)).unwrap().with_memory(100 << 20));

pub fn feed(parser: &str, bytes: &[u8]) -> Result<()> {
    let text = String::from_utf8_lossy(bytes);
    let (head, rest) = text.split_once('\n').unwrap_or((&text, ""));
    match parser {
        "names" => CATALOG
            .open_all(&text)?
            .iter()
            .take(2)
            .try_for_each(|game| {
                assert_eq!(CATALOG.open(game.name()).unwrap().name(), game.name());
                game.plan(&game.label(&Options::default())?, &JOB).map(drop)
            }),
        "positions" => look_at(&CATALOG.open_for(head, Some(rest))?, rest),
        "records" => CATALOG.families().iter().try_for_each(|family| {
            for game in family.saved_games(&text)? {
                let record = game.read()?;
                look_at(
                    &CATALOG.open_for(family.name, record.position(None).ok())?,
                    record.position(None)?,
                )?;
            }
            Ok(())
        }),
        "game-files" => {
            let file = tempfile::NamedTempFile::new().unwrap();
            let family = CATALOG.family_of(head)?.name;
            fs::write(&file, &bytes[head.len().min(bytes.len())..]).unwrap();
            let game = Catalog::standard().open(&format!("{family}:{}", file.path().display()))?;
            look_at(
                &game,
                &game
                    .deal(0)
                    .filter(|_| !game.has_start())
                    .unwrap_or_default(),
            )
        }
        "matrices" => {
            // The length picks an answer to each question that a table can leave open.
            let hint =
                |digit: u32| [None, Some(false), Some(true)][text.len() / 3usize.pow(digit) % 3];
            let mut hints = matrix::Hints::default();
            hints.header = hint(0);
            hints.index = hint(1);
            hints.margins = hint(2);
            hints.long = hint(3);
            let _ = matrix::Game::read_with(&text, hints);
            stored::briefly(&JOB, |job| {
                matrix::Game::read(&text, None)?
                    .solve(matrix::Effort::Limited, job)
                    .map(drop)
            })
        }
        "folds" => text.parse::<Folds>().map(drop),
        "arrays" => look_at_arrays(&CATALOG.open(head)?, rest),
        "values" => sum(&text),
        "tables" => stored::table(&CATALOG, bytes, &JOB),
        "checkpoints" => stored::checkpoint(&CATALOG, bytes, &JOB),
        _ => panic!("there is no parser {parser}"),
    }
}

/// Whatever is printed of a sum reads back as the same. The small budget ends any large game soon.
fn sum(text: &str) -> Result<()> {
    let job = JOB.clone().with_memory(JOB.overhead() + (1 << 20));
    let sum = Calculator::new(&CATALOG, &job).sum(&[text], true)?;
    sum.thermograph.picture();
    let terms: Vec<_> = sum.terms.iter().map(|term| &term.term).collect();
    let calculator = Calculator::new(&CATALOG, &JOB);
    assert_eq!(calculator.sum(&terms, false).unwrap().value, sum.value);
    if let Some(value) = &sum.value {
        assert_eq!(calculator.sum(&[value], false).unwrap().value, sum.value);
    }
    Ok(())
}

/// Whatever is printed of a position reads back as the same.
fn look_at(game: &AnyGame, position: &str) -> Result<()> {
    let view = game.view(position)?;
    assert_eq!(game.view(&view.position).unwrap().position, view.position);
    for name in view.moves.iter().take(2) {
        assert_eq!(&game.play(&view.position, name).unwrap().turn.name, name);
    }
    game.record(position).map(drop)
}

/// Each line of digits is a row. Whatever is read of the rows reads back from text as the same.
fn look_at_arrays(game: &AnyGame, rows: &str) -> Result<()> {
    let arrays = game.arrays()?;
    let mut boards = Boards::default();
    for row in rows.lines() {
        let number = |digit: u8| digit.wrapping_sub(b'0').cast_signed();
        boards.cells.extend(row.bytes().map(number));
        boards.to_move.extend(boards.cells.pop());
    }
    let texts = arrays.to_text(&boards, None)?;
    let read_back = arrays.from_text(&texts, 0).unwrap();
    assert_eq!(arrays.to_text(&read_back, None).unwrap(), texts);

    let legal = arrays.legal(&boards, None).unwrap();
    let first_legal = |row: &[bool]| Some(row.iter().position(|&is_legal| is_legal)? as i64);
    let actions: Option<Vec<_>> = legal
        .chunks(arrays.shape().actions)
        .map(first_legal)
        .collect();
    if let Some(actions) = actions {
        let played = arrays.play(&boards, &actions, None).unwrap();
        arrays.to_text(&played, None).unwrap();
    }
    Ok(())
}
