//! The bitboards against the plain rules.

use std::collections::{HashMap, HashSet};

use foregone_core::{
    methods::sweep::Keyed,
    rules::{Game, Notation},
};
use rand::seq::IndexedRandom;

use crate::{
    common::{game, random},
    plain::Plain,
};

#[test]
fn random_games_on_every_board_follow_the_plain_rules() {
    let mut random = random(1);
    for (rows, columns) in (1..=9).flat_map(|rows| (1..=10).map(move |columns| (rows, columns))) {
        let game = game(rows, columns);
        for _ in 0..8 {
            let mut plain = Plain::start(rows, columns);
            let mut at = game.start().unwrap();
            loop {
                assert_eq!(game.show(&at), plain.set_up());
                assert_eq!(game.read(&plain.set_up()), Ok(at));
                assert_eq!(game.end(&at), plain.end(), "{}", plain.set_up());
                assert!(game.reaches(&game.start().unwrap(), &at));

                let mut twins = vec![at];
                game.twins(&at, |twin| twins.push(twin));
                let key = game.key(&at).unwrap();
                assert!(twins.iter().all(|twin| game.key(twin) == Some(key)));
                assert!(twins.contains(&game.position(key).unwrap()));

                let moves = plain.moves();
                let columns: Vec<u8> = moves.iter().map(|&(column, _)| column).collect();
                assert_eq!(game.legal_moves(&at), columns);
                let Some((column, next)) = moves.choose(&mut random) else {
                    break;
                };
                at = game.play(&at, *column).next;
                plain = next.clone();
            }
        }
    }
}

#[test]
fn a_key_that_is_of_no_position_is_refused() {
    let game = game(4, 4);
    for key in [0, 1, 1 << 21, u128::MAX] {
        assert_eq!(game.position(key), None);
    }
}

#[test]
fn play_reaches_just_the_colourings_that_minimax_visits() {
    let game = game(2, 5);
    let start = Plain::start(2, 5);
    let mut everything = HashSet::from([start.clone()]);
    let mut waiting = vec![start.clone()];
    while let Some(at) = waiting.pop() {
        let moved = at.moves().into_iter().map(|(_, next)| next);
        for next in moved.chain([at.passed()]) {
            if everything.insert(next.clone()) {
                waiting.push(next);
            }
        }
    }
    for from in [start.clone(), start.moves()[1].1.passed()] {
        let mut reached = HashMap::new();
        from.minimax(&mut reached);
        let from = game.read(&from.set_up()).unwrap();
        for to in &everything {
            let reaches = game.reaches(&from, &game.read(&to.set_up()).unwrap());
            assert_eq!(reaches, reached.contains_key(to), "{}", to.set_up());
        }
    }
}
