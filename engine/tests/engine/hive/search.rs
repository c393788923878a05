//! Forced wins, with and without repetitions behind them.

use foregone_engine::{
    Job, Outcome,
    entry::Keeping,
    games::hive::{Hive, Position},
    rules::{Game, Notation, Value, Verdict},
};
use rand::{rngs::ChaCha8Rng, seq::IndexedRandom};

use super::{hive, random_game};
use crate::common::{Scratch, open, random};

/// Minimax over every line, with the rules keeping its history. What is not won or lost in time is
/// a draw.
fn minimax(game: &Hive, at: &Position, plies: u32) -> Value {
    if let Some(end) = game.end(at).or((plies == 0).then_some(Value::DRAW)) {
        return if end.margin == 0 { Value::DRAW } else { end };
    }
    let steps = game.legal_moves(at).into_iter().map(|mv| game.play(at, mv));
    steps
        .map(|step| step.worth(minimax(game, &step.next, plies - 1)))
        .max()
        .unwrap()
}

/// Plays a move, and then goes twice round a cycle that ends where it began. The position after the
/// move has then occurred twice.
pub fn shuffled(
    game: &Hive,
    at: &Position,
    first: &str,
    random: &mut ChaCha8Rng,
) -> Option<Position> {
    let next = |at: &Position| {
        Vec::from_iter(
            game.legal_moves(at)
                .into_iter()
                .map(|mv| game.play(at, mv).next),
        )
    };
    let again = game.play(at, game.read_move(at, first).unwrap()).next;
    // History must begin after the move, or the position before it would be drawn first.
    let goal = game.show_board(at);
    let start = game.read(&game.show_board(&again)).unwrap();
    let mut cycles: Vec<_> = next(&start)
        .iter()
        .flat_map(next)
        .flat_map(|at| next(&at))
        .collect();
    cycles.retain(|at| game.show_board(at) == goal);
    let once = cycles.choose(random)?;
    let closed = next(once)
        .into_iter()
        .find(|at| !game.insight().facts(at).is_empty())?;
    let moves = game.show(once)[game.show(&start).len()..].to_owned();
    game.read(&(game.show(&closed) + &moves)).ok()
}

#[test]
fn searches_agree_with_minimax_over_whole_histories() {
    let job = Job::new(Some(2)).unwrap();
    let mut random = random(3);
    let mut spoilt = 0;
    for (pieces, depth) in [("QGGG", 5), ("QBGGS", 3), ("QGLMP", 3)] {
        let game = hive(pieces);
        // One searcher serves all, so that what it keeps from one history must not harm another.
        let mut searcher = open(&game.name())
            .book(Vec::new())
            .unwrap()
            .searcher(None, &job)
            .unwrap();
        searcher.set_depth(Some(depth)).unwrap();
        // Nor may what is kept as a table, where a board stands for all its harmless histories.
        let scratch = Scratch::new();
        let book = scratch.folder.book(&open(&game.name())).unwrap();
        let mut keeping = book.searcher(Some(&scratch.folder), &job).unwrap();
        keeping.set_depth(Some(depth)).unwrap();
        keeping.set_keeping(Keeping::Always);
        let mut checked = |at: &Position, always: bool| {
            let answer = searcher.prove(&game.show(at), false, &job).unwrap();
            if always || answer.verdict != Verdict::UNKNOWN {
                let value = minimax(&game, at, depth);
                let expected = if value.endless {
                    Verdict::UNKNOWN
                } else {
                    Verdict::of(value)
                };
                assert_eq!(answer.verdict, expected, "{pieces}: {}", answer.position);
            }
            if let Some(line) = &answer.best_line {
                let end = game
                    .read(&format!("{};{}", answer.position, line.join(";")))
                    .unwrap();
                assert!(
                    game.end(&end).is_some() && Some(line.len() as u32) == answer.verdict.distance
                );
                let best = game.best_move(at, Some(depth), None, &job, &|| false);
                assert_eq!(best.map(|mv| game.show_move(at, mv)).as_ref(), line.first());
            }
            answer
        };
        let mut decided = 0;
        let mut count = 0;
        while decided < 60 {
            for at in Vec::from_iter(random_game(game, &mut random).take(150)) {
                let at = game.read(&game.show_board(&at)).unwrap();
                count += 1;
                let answer = checked(&at, count % 50 == 0);
                if answer.verdict.distance > Some(0) {
                    decided += 1;
                }
                if answer.verdict.outcome == Outcome::Win && answer.verdict.distance > Some(1) {
                    let repeated =
                        shuffled(&game, &at, answer.best_moves().next().unwrap(), &mut random);
                    for repeated in repeated
                        .iter()
                        .flat_map(|at| [at.clone(), at.undone().unwrap()])
                    {
                        let fresh = game.read(&game.show_board(&repeated)).unwrap();
                        let verdicts = [&fresh, &repeated].map(|at| {
                            let expected = checked(at, true).verdict;
                            let kept = keeping.prove(&game.show(at), false, &job).unwrap();
                            let is_deeper = kept.verdict.distance > Some(depth);
                            assert!(kept.verdict == expected || is_deeper, "{}", kept.position);
                            expected
                        });
                        if verdicts[0] != verdicts[1] {
                            spoilt += 1;
                        }
                    }
                }
            }
        }
    }
    assert!(spoilt >= 5, "{spoilt}");
}

#[test]
fn the_best_move_beats_random_play() {
    let game = hive("");
    let job = Job::new(Some(1)).unwrap();
    let mut random = random(4);
    for side in ["white", "black"] {
        let mut at = game.start().unwrap();
        while game.end(&at).is_none() && game.insight().ply(&at) < Some(120) {
            let mv = if game.mover(&at) == side {
                game.best_move(&at, Some(2), None, &job, &|| false)
            } else {
                game.legal_moves(&at).choose(&mut random).copied()
            };
            at = game.play(&at, mv.unwrap()).next;
        }
        assert!(
            game.show(&at)
                .to_lowercase()
                .contains(&format!("{side}wins")),
            "{}",
            game.show(&at)
        );
    }
}
