//! `find` against a filter over the whole of `export`, on a small table of each encoding, and
//! surveys against each size's own search.

use std::sync::Mutex;

use foregone_engine::{
    Answer, AnyGame, Book, Catalog, Detail, Job, Outcome, Searcher,
    entry::{Filter, Order, Query},
    survey::Survey,
};

use crate::common::{Scratch, open};

/// All that the filters ask of a position, worked out from its text and its answer alone.
struct Row {
    answer: Answer,
    pieces: usize,
    /// The outcome with the other player to move, unless the game is over.
    passed: Option<Outcome>,
}

fn sign(outcome: Outcome) -> i32 {
    i32::from(outcome == Outcome::Win) - i32::from(outcome == Outcome::Loss)
}

/// The set-up with its last word changed to the other player's. An impartial game has no such word.
fn passed(game: &AnyGame, answer: &Answer) -> Option<String> {
    let first = answer.moves.as_ref()?.first()?;
    let next = game.play(&answer.position, &first.name).unwrap().next;
    Some(
        match (answer.position.rsplit_once(' '), next.rsplit_once(' ')) {
            _ if answer.to_move == "player" => answer.position.clone(),
            (Some((board, _)), _) if game.name().starts_with("bridge") => format!("{board} e"),
            (Some((board, _)), Some((_, mover))) => format!("{board} {mover}"),
            _ => panic!("{} names no player", answer.position),
        },
    )
}

/// The letters of pieces on a board, or the sum of some heaps.
fn pieces(answer: &Answer) -> usize {
    let board = answer.position.split(' ').next().unwrap();
    if answer.to_move == "player" {
        board
            .split(',')
            .filter_map(|it| it.parse::<usize>().ok())
            .sum()
    } else {
        board.chars().filter(char::is_ascii_alphabetic).count()
    }
}

fn export_all(game: &AnyGame, book: &Book, job: &Job) -> Vec<Row> {
    let answers = Mutex::new(Vec::new());
    let mut filter = Filter::default();
    filter.moves = true;
    let keep = |batch: &[Answer]| {
        answers.lock().unwrap().extend_from_slice(batch);
        Ok(Vec::new())
    };
    book.export(&filter, job, keep, |_| Ok(())).unwrap();
    let mut searcher: Searcher = book.searcher(None, job).unwrap();
    let mut row = |answer: Answer| {
        let prove = |text: String| searcher.prove(&text, false, job).unwrap().verdict.outcome;
        Row {
            passed: passed(game, &answer).map(prove),
            pieces: pieces(&answer),
            answer,
        }
    };
    answers
        .into_inner()
        .unwrap()
        .into_iter()
        .map(&mut row)
        .collect()
}

fn passes(row: &Row, query: &Query) -> bool {
    let verdict = row.answer.verdict;
    let moves = row.answer.moves.as_deref().unwrap();
    let keeping = |by_score: bool| {
        let kept = moves
            .iter()
            .filter(|mv| sign(mv.verdict.outcome) == sign(verdict.outcome));
        kept.filter(|mv| !by_score || mv.verdict.score == verdict.score)
            .count()
    };
    let is_zugzwang = row
        .passed
        .is_some_and(|it| sign(it) + sign(verdict.outcome) < 0);
    let distance = query.distance.as_ref();
    query.filter.outcome.is_none_or(|it| it == verdict.outcome)
        && query
            .filter
            .plies
            .as_ref()
            .is_none_or(|it| it.contains(&(row.pieces as u32)))
        && (!query.filter.unfinished || !moves.is_empty())
        && (!query.filter.decisive || keeping(true) < moves.len())
        && (!query.zugzwang || is_zugzwang)
        && (!query.only_move || (moves.len() > 1 && keeping(query.by_score) == 1))
        && query.score.is_none_or(|it| verdict.score == Some(it))
        && distance.is_none_or(|range| verdict.distance.is_some_and(|it| range.contains(&it)))
}

/// The queries that suit a table with these rows.
fn queries(name: &str, rows: &[Row]) -> Vec<Query> {
    let mut queries = Vec::new();
    let mut add = |change: &dyn Fn(&mut Query)| {
        let mut query = Query::default();
        change(&mut query);
        queries.push(query);
    };
    add(&|query| query.zugzwang = true);
    add(&|query| query.only_move = true);
    add(&|query| (query.only_move, query.by_score) = (true, true));
    add(&|query| query.filter.decisive = true);
    add(&|query| (query.filter.unfinished, query.filter.outcome) = (true, Some(Outcome::Loss)));
    if let Some(score) = rows[rows.len() / 2].answer.verdict.score {
        add(&|query| query.score = Some(score));
    }
    if rows.iter().any(|row| row.answer.verdict.distance.is_some()) {
        add(&|query| query.distance = Some(2..=3));
    }
    if name.starts_with("hex") || name.starts_with("mnk") {
        add(&|query| (query.only_move, query.filter.plies) = (true, Some(3..=4)));
    }
    queries
}

fn find(book: &Book, query: &Query, job: &Job) -> Vec<Answer> {
    let mut found = Vec::new();
    let mut keep = |answer| {
        found.push(answer);
        Ok(())
    };
    assert_eq!(book.find(query, job, &mut keep).unwrap().undecided, 0);
    found
}

/// Returns the number of zugzwangs.
fn check(name: &str, words: &str) -> usize {
    let scratch = Scratch::new();
    let job = &scratch.job.clone().with_memory(128 << 20);
    let book = scratch.book(name, words);
    let rows = export_all(&open(name), &book, job);
    for mut query in queries(name, &rows) {
        let passing: Vec<_> = rows.iter().filter(|row| passes(row, &query)).collect();
        let mut expected: Vec<_> = passing.iter().map(|row| &row.answer.position).collect();
        query.limit = usize::MAX;
        let all = find(&book, &query, job);
        let mut found: Vec<_> = all.iter().map(|answer| &answer.position).collect();
        expected.sort();
        found.sort();
        assert!(found == expected, "{name} {words}: {query:?}");

        query.limit = 7;
        for order in [Order::FewestPieces, Order::Longest] {
            query.order = Some(order);
            if query.needs_distances() && !book.tables()[0].label().distance {
                continue;
            }
            let rank = |answer: &Answer| match order {
                Order::Longest => answer.verdict.distance.map_or(1, |it| -i64::from(it)),
                _ => pieces(answer) as i64,
            };
            let mut ranks: Vec<_> = passing.iter().map(|row| rank(&row.answer)).collect();
            ranks.sort_unstable();
            ranks.truncate(query.limit);
            let first = find(&book, &query, job);
            assert_eq!(
                Vec::from_iter(first.iter().map(rank)),
                ranks,
                "{name} {words}: {query:?}"
            );
            assert!(first.iter().all(|it| expected.contains(&&it.position)));
        }
    }
    let mut query = Query::default();
    query.zugzwang = true;
    rows.iter().filter(|row| passes(row, &query)).count()
}

#[test]
fn find_agrees_with_export_on_diagrams_of_stones() {
    assert_eq!(check("hex:3", "diagram"), 0);
    assert!(check("hex:3+misere", "diagram") > 0);
    check("hex:2x3", "diagram distance");
    check("hex:2x3+misere", "diagram distance");
    check("hex:3", "diagram distance from=a1 b2 a2");
    check("mnk:2x3:2", "diagram");
    check("mnk:3x3:3", "diagram from=b2 a1");
}

#[test]
fn find_agrees_with_export_on_the_other_encodings() {
    assert!(check("pawns:3", "diagram") > 0);
    assert!(check("pawns:4x3", "sweep distance") > 0);
    assert!(check("bridge:3", "diagram") > 0);
    check("pawns:4x2", "pieces=3");
    check("hex:2x3", "sweep");
    check("mnk:2x3:2", "bitmap");
    check("octal:0.77:20", "");
    check("wythoff:9", "distance");
}

#[test]
fn a_survey_agrees_with_a_search_of_each_size_and_knows_what_is_proved() {
    let catalog = Catalog::standard();
    for (name, period) in [
        ("pawns:3..4x1..3", None),
        ("domineering:2x1..5", None),
        ("subtraction:1,2:1..12", Some((3, true))),
        ("chomp:2x1..8", Some((1, false))),
    ] {
        let Scratch { folder, job, .. } = &Scratch::new();
        let survey = Survey::new(&catalog, folder, name).unwrap();
        let mut outcomes = Vec::new();
        for size in survey.sizes() {
            let answer = survey.answer(size, Detail::Result, job).unwrap();
            let book = open(&size.name).book(Vec::new()).unwrap();
            let proved = book
                .searcher(None, job)
                .unwrap()
                .prove(&answer.position, false, job);
            assert_eq!(answer.verdict, proved.unwrap().verdict, "{}", size.name);
            outcomes.push(answer.verdict.outcome);
        }
        let row = survey.rows().next().unwrap();
        let found = survey.period(row, &outcomes[..row.len()], job);
        if period.is_some() {
            assert_eq!(found.map(|it| (it.length, it.is_proved)), period, "{name}");
        }
    }
}
