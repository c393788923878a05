//! The solver against value iteration, on seeded random games with cycles, ties, scores and extra
//! turns.

use std::sync::Arc;

use foregone_core::{
    job::Job,
    rules::{Error, Result, Side, Step, Value},
};
use foregone_implicit::{Expansion, Graph, Solved, Source, is_outdated};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

#[derive(Clone)]
struct Listed {
    moves: Vec<Vec<Step<usize>>>,
    ends: Vec<i16>,
    /// Empty, unless positions tell who is to move.
    sides: Vec<Side>,
}

/// Keys come in both the lengths that are stored differently.
fn key(position: usize) -> Vec<u8> {
    vec![position as u8; 1 + position % 20]
}

impl Source for Listed {
    fn expand(&self, position: &[u8], out: &mut Expansion) -> Result<()> {
        let at = usize::from(position[0]);
        assert_eq!(position, key(at));
        out.end = Some(self.ends[at]);
        out.side = self.sides.get(at).copied();
        for step in &self.moves[at] {
            out.add(&key(step.next), step.gain, step.again && out.side.is_none());
        }
        Ok(())
    }
}

impl Listed {
    fn random(seed: u64) -> Listed {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let count = random.random_range(1..40);
        let [has_cycles, has_scores, has_sides, has_extra_turns] =
            [0; 4].map(|_| random.random_bool(0.5));
        let margins = if has_scores { -3..=3 } else { -1..=-1 };
        let mut game = Listed {
            moves: Vec::new(),
            ends: Vec::new(),
            sides: Vec::new(),
        };
        for _ in 0..count {
            game.ends.push(random.random_range(margins.clone()));
            game.sides
                .extend(has_sides.then(|| Side::after(random.random_range(0..2))));
        }
        for at in 0..count {
            let targets = if has_cycles { 0..count } else { at + 1..count };
            let mut moves = Vec::new();
            for _ in 0..random.random_range(0..4).min(targets.len()) {
                let next = random.random_range(targets.clone());
                moves.push(Step {
                    next,
                    gain: i16::from(has_scores && !has_cycles) * random.random_range(-2..=2),
                    again: match has_sides {
                        true => game.sides[at] == game.sides[next],
                        false => has_extra_turns && random.random_bool(0.3),
                    },
                });
            }
            game.moves.push(moves);
        }
        game
    }

    /// Starts with every unfinished position drawn, and backs values up until they stand still.
    fn values(&self) -> Vec<Value> {
        let mut values = vec![Value::DRAW; self.moves.len()];
        loop {
            let back_up = |(moves, &end): (&Vec<Step<usize>>, &i16)| {
                let worths = moves.iter().map(|step| match values[step.next] {
                    Value::DRAW => Value::DRAW,
                    // A tie that is no longer there can echo round a cycle, further off each time.
                    value if value.plies > Some(values.len() as u32) => Value::DRAW,
                    value => step.worth(value),
                });
                worths.max().unwrap_or(Value::after(end, 0))
            };
            let next: Vec<_> = self.moves.iter().zip(&self.ends).map(back_up).collect();
            if next == values {
                return values;
            }
            values = next;
        }
    }

    /// Past `depth` moves, play has gone round a cycle.
    fn grundy(&self, at: usize, depth: usize) -> Option<u32> {
        let mut options = Vec::new();
        for step in &self.moves[at] {
            if step.again || step.gain != 0 {
                return None;
            }
            options.push(self.grundy(step.next, depth.checked_sub(1)?)?);
        }
        let is_normal = self.sides.is_empty() && (!options.is_empty() || self.ends[at] == -1);
        (0..).find(|it| !options.contains(it)).filter(|_| is_normal)
    }
}

#[test]
fn values_agree_with_iteration_however_often_the_solve_is_stopped() {
    for seed in 0..2000 {
        let game = Listed::random(seed);
        let values = game.values();
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut graph = Graph::default();
        for (at, &value) in values.iter().enumerate() {
            let other = random.random_range(0..values.len());
            let mut watch = |_, _| match random.random_bool(0.2) {
                true => Err(Error::Failed("stopped".into())),
                false => Ok(()),
            };
            let _ = graph.solve(&key(other), &game, &mut watch);
            let id = loop {
                match graph.solve(&key(at), &game, &mut watch) {
                    Ok(id) => break id,
                    Err(error) => assert_eq!(error.to_string(), "stopped"),
                }
            };
            assert_eq!(graph.value(id), Some(value), "seed {seed}, position {at}");
            assert_eq!(graph.grundy(id), game.grundy(at, values.len()), "{seed}");
        }
    }
}

#[test]
fn the_book_lists_what_follows_the_first_position_and_notices_other_rules() {
    let job = Job::new(Some(1)).unwrap();
    for seed in 0..200 {
        let game = Listed::random(seed);
        let mut graph = Graph::default();
        for at in 0..game.moves.len() {
            graph.solve(&key(at), &game, &mut |_, _| Ok(())).unwrap();
        }
        let mut reached = vec![0];
        for index in 0.. {
            let Some(&at) = reached.get(index) else { break };
            for step in &game.moves[at] {
                reached.extend(Some(step.next).filter(|next| !reached.contains(next)));
            }
        }
        assert!(graph.can_list(&key(0)) && !graph.can_list(&key(1)));
        assert_eq!(graph.listed() as usize, reached.len());

        let graph = Arc::new(graph);
        let audit = |game: Listed| {
            Solved::new("random".into(), Arc::clone(&graph), Arc::new(game))
                .ask(|book| book.audit(&job))
        };
        assert!(audit(game.clone()).unwrap().exhaustive);
        if !game.moves[0].is_empty() {
            let mut edited = game;
            edited.moves[0].clear();
            assert!(is_outdated(&audit(edited).unwrap_err()));
        }
    }
}

#[test]
fn points_that_could_be_scored_for_ever_or_overflow_are_refused() {
    let scoring = |next, gain| Step {
        next,
        gain,
        again: true,
    };
    for (moves, cause) in [
        (vec![vec![scoring(0, 1)]], "cycle"),
        (vec![vec![scoring(1, 1)], vec![Step::turn(1)]], "endless"),
        (
            vec![vec![scoring(1, 20_000)], vec![scoring(2, 20_000)], vec![]],
            "32766",
        ),
    ] {
        let game = Listed {
            ends: vec![0; moves.len()],
            moves,
            sides: Vec::new(),
        };
        let solved = Graph::default().solve(&key(0), &game, &mut |_, _| Ok(()));
        assert!(solved.unwrap_err().to_string().contains(cause));
    }
}
