//! Tables against minimax and published counts.

use std::collections::HashMap;

use foregone_connect4::Connect4;
use foregone_core::{
    entry::{Folder, Options},
    rules::{Notation, Value},
    table::Table,
};

use crate::{
    common::{game, job},
    plain::Plain,
};

fn solve(
    folder: &Folder,
    game: Connect4,
    method: &str,
    distance: bool,
    from: Option<&str>,
) -> Table {
    let game = game.entry().erase();
    let mut options = Options::default();
    options.method = Some(method.into());
    options.distance = distance;
    options.from = from.map(String::from);
    folder
        .solve(&game, &game.label(&options).unwrap(), &job(2))
        .unwrap()
        .table
}

#[test]
fn tables_agree_with_minimax_wherever_play_goes() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Folder::new(scratch.path());
    for (rows, columns) in [(1, 1), (1, 8), (2, 5), (7, 2), (3, 4), (4, 4)] {
        let game = game(rows, columns);
        let mut known = HashMap::new();
        Plain::start(rows, columns).minimax(&mut known);
        let read = |(at, &value): (&Plain, _)| (game.read(&at.set_up()).unwrap(), value);
        let known: Vec<(_, Value)> = known.iter().map(read).collect();
        for (method, distance) in [("sweep", true)] {
            let table = solve(&folder, game, method, distance, None);
            let oracle = game.entry().oracle(vec![table]).unwrap();
            for (at, value) in &known {
                assert_eq!(
                    oracle.value(at),
                    Ok(value.keeping(distance)),
                    "{}",
                    game.show(at)
                );
            }
        }
    }
}
