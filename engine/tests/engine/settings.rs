//! No value of any setting changes a result. The tests find the games and their settings through
//! the catalog, so they cover any that are added.

use foregone_engine::{
    AnyGame, Book, Catalog, Detail, Job, Options,
    entry::{Family, Filter},
    job::{Setting, Settings},
    rules::{Label, Verdict},
};
use rand::{RngExt, rngs::ChaCha8Rng, seq::IndexedRandom};

use crate::common::{Scratch, open, random};

/// Boards to take in place of a family's example, which is too large or lacks some method.
const SMALL: [&str; 20] = [
    "hex:3",
    "hex:2x4",
    "hex:3+misere",
    "pawns:5",
    "pawns:4x3",
    "bridge:5",
    "bridge:4+misere",
    "chomp:3x4",
    "connect4:3x4",
    "connect4:4x3",
    "slide:2x3",
    "nim:4",
    "wythoff:6",
    "maharaja:6",
    "subtraction:2,3:12",
    "octal:0.137:12",
    "grundy:12",
    "domineering:3x4",
    "toads:5:2",
    "hive:QA",
];

fn small_games(family: &Family) -> Vec<AnyGame> {
    let is_own = |name: &&str| name.split(':').next() == Some(family.name);
    let games: Vec<_> = SMALL.into_iter().filter(is_own).map(open).collect();
    if !games.is_empty() {
        return games;
    }
    let [name, position] = family.example;
    vec![Catalog::standard().open_for(name, Some(position)).unwrap()]
}

/// Each value that is not the default, alone, and then a few random choices of all at once.
fn choices(settings: &[Setting], random: &mut ChaCha8Rng) -> Vec<Settings> {
    let mut choices = Vec::new();
    for setting in settings {
        assert!(setting.values.contains(&setting.default), "{setting:?}");
        for value in setting.values.iter().filter(|it| **it != setting.default) {
            choices.push(Settings::default().with(setting.name, value));
        }
    }
    for _ in 0..settings.len().min(3) {
        let mut choice = Settings::default();
        for setting in settings {
            choice = choice.with(setting.name, setting.values.choose(random).unwrap());
        }
        choices.push(choice);
    }
    choices
}

fn job(settings: &Settings, random: &mut ChaCha8Rng) -> Job {
    let job = Job::new(Some(random.random_range(1..=2))).unwrap();
    job.with_memory(256 << 20).with_settings(settings.clone())
}

fn solve(game: &AnyGame, label: &Label, scratch: &Scratch) -> Book {
    let solved = scratch.folder.solve(game, label, &scratch.job).unwrap();
    game.book(vec![solved.table]).unwrap()
}

/// A table's counts by result, and its answers for these positions.
fn contents(book: &Book, positions: &[String], job: &Job) -> serde_json::Value {
    let look_up = |position: &String| book.lookup(position, Detail::Moves).unwrap();
    let answers: Vec<_> = positions.iter().map(look_up).collect();
    serde_json::json!([book.statistics(job).unwrap().1.counts, answers])
}

fn check_solves(game: &AnyGame, label: &Label, random: &mut ChaCha8Rng) {
    let choices = choices(&game.settings(label).unwrap(), random);
    if choices.is_empty() {
        return;
    }
    let usual = Scratch::new();
    let book = solve(game, label, &usual);
    let mut filter = Filter::default();
    filter.sample = Some(100);
    let positions = usual.export(&book, &filter).unwrap();
    let expected = contents(&book, &positions, &usual.job);
    for choice in &choices {
        game.check_settings(label, choice).unwrap();
        let scratch = Scratch::with(job(choice, random));
        // A table is read with no settings, so it must record those that it depends on.
        let found = contents(&solve(game, label, &scratch), &positions, &usual.job);
        assert!(found == expected, "{label} with {choice:?}");
    }
}

#[test]
fn no_value_changes_a_table() {
    let mut random = random(1);
    for family in Catalog::standard().families() {
        for game in small_games(family) {
            for method in game.methods() {
                let mut options = Options::default();
                options.method = Some(method.into());
                if let Ok(label) = game.label(&options) {
                    check_solves(&game, &label, &mut random);
                }
            }
        }
    }
}

/// A position a few plies before the end of a random game, or deep in one that does not end.
fn late_position(game: &AnyGame, first: String, random: &mut ChaCha8Rng) -> String {
    let mut line = vec![first];
    for _ in 0..40 {
        let last = &line[line.len() - 1];
        match game.view(last).unwrap().moves.choose(random) {
            Some(mv) => line.push(game.play(last, mv).unwrap().next),
            None => break,
        }
    }
    line.swap_remove(line.len().saturating_sub(7))
}

fn prove(game: &AnyGame, position: &str, job: &Job) -> Vec<(String, Verdict)> {
    let mut searcher = game.book(Vec::new()).unwrap().searcher(None, job).unwrap();
    // Only the search of a game that may never end takes a depth.
    let _ = searcher.set_depth(Some(2));
    let answer = searcher.prove(position, true, job).unwrap();
    let moves = answer.moves.into_iter().flatten();
    let mut results: Vec<_> = moves.map(|mv| (mv.name, mv.verdict)).collect();
    results.push((answer.position, answer.verdict));
    results
}

#[test]
fn no_value_changes_a_search() {
    let mut random = random(2);
    let mut tried = 0;
    for family in Catalog::standard().families() {
        for game in small_games(family) {
            let start = game.has_start().then(|| "start".into());
            let first = start.or_else(|| game.deal(1));
            let first = first.unwrap_or_else(|| family.example[1].into());
            let position = late_position(&game, first, &mut random);
            let expected = prove(&game, &position, &job(&Settings::default(), &mut random));
            let declared = game.search_settings();
            for choice in choices(&declared, &mut random) {
                choice.check(&declared, game.name()).unwrap();
                let found = prove(&game, &position, &job(&choice, &mut random));
                assert_eq!(found, expected, "{} with {choice:?}", game.name());
                tried += 1;
            }
        }
    }
    assert!(tried > 0);
}
