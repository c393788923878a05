//! Equilibria, dominance and Pareto optimality against slow and obvious methods, on seeded games.

use std::collections::BTreeSet;

use foregone_engine::{
    Error, Job,
    matrix::{BigRational as Q, Effort, Game, Mix, Solution},
    rules::Interruption,
};
use num_traits::{One, Signed, Zero};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

type Matrix = Vec<Vec<Q>>;

fn game(rows: usize, columns: usize, mut cell: impl FnMut(usize, usize) -> String) -> Game {
    let line = |row| {
        (0..columns)
            .map(|column| cell(row, column))
            .collect::<Vec<_>>()
            .join(" ")
    };
    Game::read(&(0..rows).map(line).collect::<Vec<_>>().join("\n"), None).unwrap()
}

fn solve(game: &Game) -> Solution {
    thread_local!(static JOB: Job = Job::new(Some(2)).unwrap());
    JOB.with(|job| game.solve(Effort::Limited, job).unwrap())
}

/// A player's payoffs, with a row for each of that player's strategies.
fn payoffs(game: &Game, player: usize) -> Matrix {
    let cell = |own, other| {
        if player == 0 {
            game.payoffs(own, other)
        } else {
            game.payoffs(other, own)
        }
    };
    let line = |own| {
        (0..game.strategies()[1 - player].len())
            .map(|other| cell(own, other)[player].clone())
            .collect()
    };
    (0..game.strategies()[player].len()).map(line).collect()
}

fn dense(mix: &Mix, count: usize) -> Vec<Q> {
    (0..count)
        .map(|strategy| mix.probability(strategy))
        .collect()
}

fn dot(first: &[Q], second: &[Q]) -> Q {
    first.iter().zip(second).map(|(a, b)| a * b).sum()
}

fn is_best_reply(payoffs: &Matrix, own: &[Q], other: &[Q]) -> bool {
    let earned: Vec<_> = payoffs.iter().map(|line| dot(line, other)).collect();
    Some(&dot(&earned, own)) == earned.iter().max()
}

/// The equilibria, once each is seen to be one, with the payoffs that it claims.
fn checked(game: &Game, solution: &Solution) -> BTreeSet<[Vec<Q>; 2]> {
    let payoffs = [0, 1].map(|player| payoffs(game, player));
    let mut all = BTreeSet::new();
    for equilibrium in &solution.equilibria {
        let mixes = [0, 1].map(|player| dense(&equilibrium.mixes[player], payoffs[player].len()));
        for (player, own) in mixes.iter().enumerate() {
            assert!(own.iter().sum::<Q>().is_one() && !own.iter().any(Q::is_negative));
            let earned: Vec<_> = payoffs[player]
                .iter()
                .map(|line| dot(line, &mixes[1 - player]))
                .collect();
            assert_eq!(
                [&dot(&earned, own), earned.iter().max().unwrap()],
                [&equilibrium.payoffs[player]; 2]
            );
        }
        assert!(all.insert(mixes), "an equilibrium is listed twice");
    }
    assert!(!all.is_empty());
    all
}

/// The one solution of a square system, whose right sides come last.
fn eliminate(mut system: Matrix) -> Option<Vec<Q>> {
    for step in 0..system.len() {
        let pivot = (step..system.len()).find(|&row| !system[row][step].is_zero())?;
        system.swap(step, pivot);
        let line: Vec<_> = system[step]
            .iter()
            .map(|entry| entry / &system[step][step])
            .collect();
        for row in &mut system {
            *row = row
                .iter()
                .zip(&line)
                .map(|(entry, other)| entry - &row[step] * other)
                .collect();
        }
        system[step] = line;
    }
    system.iter_mut().map(Vec::pop).collect()
}

/// The mixes at the vertices of the upper envelope of these payoffs, by trying every choice of
/// tight constraints.
fn vertices(replies: &Matrix) -> BTreeSet<Vec<Q>> {
    let count = replies[0].len();
    let units = (0..count).map(|at| {
        (0..count + 2)
            .map(|place| Q::from_integer(u8::from(at == place).into()))
            .collect()
    });
    let limits: Matrix = replies
        .iter()
        .map(|line| [line.iter().map(|x| -x).collect(), vec![Q::one(), Q::zero()]].concat())
        .chain(units)
        .collect();
    let total = [vec![Q::one(); count], vec![Q::zero(), Q::one()]].concat();
    let tight = |set: u32| {
        (0..limits.len())
            .filter(move |place| set >> place & 1 == 1)
            .map(|place| limits[place].clone())
    };
    (0u32..1 << limits.len())
        .filter(|set| set.count_ones() as usize == count)
        .filter_map(|set| eliminate(tight(set).chain([total.clone()]).collect()))
        .filter(|point| limits.iter().all(|limit| !dot(limit, point).is_negative()))
        .map(|point| point[..count].to_vec())
        .collect()
}

fn slow_equilibria(game: &Game) -> BTreeSet<[Vec<Q>; 2]> {
    let [first, second] = [0, 1].map(|player| payoffs(game, player));
    let rows = vertices(&second);
    let columns = vertices(&first);
    let pairs = rows
        .iter()
        .flat_map(|x| columns.iter().map(move |y| [x.clone(), y.clone()]));
    pairs
        .filter(|[x, y]| is_best_reply(&first, x, y) && is_best_reply(&second, y, x))
        .collect()
}

/// Games of up to 4 x 4, most of them degenerate, and a third zero-sum.
fn small_games(count: u64) -> impl Iterator<Item = Game> {
    (0..count).map(|seed| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let rows = random.random_range(1..=4);
        let columns = random.random_range(1..=4);
        let range = [2, 3, 4, 7, 100][seed as usize % 5];
        let parts = if seed % 7 == 0 { 3 } else { 1 };
        let mut payoff = || {
            format!(
                "{}/{}",
                random.random_range(0..range) - 1,
                random.random_range(1..=parts)
            )
        };
        game(rows, columns, |_, _| {
            if seed % 3 == 0 {
                payoff()
            } else {
                format!("({},{})", payoff(), payoff())
            }
        })
    })
}

#[test]
fn small_games_equal_a_slow_enumeration() {
    for game in small_games(400) {
        let solution = solve(&game);
        assert_eq!(
            checked(&game, &solution),
            slow_equilibria(&game),
            "{game:?}"
        );
        assert_eq!(solution.incomplete, None, "{game:?}");
    }
}

#[test]
fn dominance_equals_a_slow_search_of_mixtures() {
    let mut kinds = BTreeSet::new();
    for game in small_games(400) {
        let dominance = solve(&game).dominance;
        for (player, payoffs) in [0, 1].map(|player| (player, payoffs(&game, player))) {
            for (strategy, own) in payoffs.iter().enumerate() {
                let gain = |reply: usize| {
                    payoffs
                        .iter()
                        .map(|line| &line[reply] - &own[reply])
                        .collect::<Vec<_>>()
                };
                // 2 if it dominates strictly, and 1 if weakly.
                let strength = |mix: &Vec<Q>| {
                    let gains: Vec<_> =
                        (0..own.len()).map(|reply| dot(&gain(reply), mix)).collect();
                    let least = gains.iter().min().unwrap();
                    let most = gains.iter().max().unwrap();
                    if least.is_positive() {
                        2u8
                    } else if !least.is_negative() && most.is_positive() {
                        1
                    } else {
                        0
                    }
                };
                let losses = (0..own.len())
                    .map(|reply| gain(reply).iter().map(|gain| -gain).collect())
                    .collect();
                let strongest = vertices(&losses).iter().map(strength).max().unwrap();
                let found = dominance
                    .dominated
                    .iter()
                    .find(|it| (it.player, it.strategy) == (player, strategy));
                let Some(found) = found else {
                    assert_eq!(strongest, 0, "{game:?}");
                    continue;
                };
                let claimed = if found.is_strict { 2 } else { 1 };
                assert_eq!(claimed, strongest, "{game:?}");
                let by = dense(&found.by, payoffs.len());
                assert_eq!(strength(&by), strongest, "{game:?}");
                kinds.insert((found.is_strict, found.by.support().len() > 1));
            }
        }
    }
    assert_eq!(
        kinds.len(),
        4,
        "strict and weak dominance must both occur, by one strategy and by several"
    );
}

#[test]
fn pareto_optimality_equals_a_search_of_all_lotteries() {
    let improves = |new: &[Q; 2], old: &[Q; 2]| new[0] >= old[0] && new[1] >= old[1] && new != old;
    // If any lottery between two cells improves, so does an end, or one that leaves a player's
    // payoff as it was.
    let lottery_improves = |a: &[Q; 2], b: &[Q; 2], old: &[Q; 2]| {
        let level = (0..2)
            .filter(|&at| a[at] != b[at])
            .map(|at| (&old[at] - &a[at]) / (&b[at] - &a[at]));
        let mut chances = level
            .chain([Q::zero(), Q::one()])
            .filter(|p| (Q::zero()..=Q::one()).contains(p));
        chances.any(|p| improves(&[0, 1].map(|at| &a[at] + &p * (&b[at] - &a[at])), old))
    };
    let mut kinds = BTreeSet::new();
    for game in small_games(300) {
        let [rows, columns] = game.strategies().each_ref().map(Vec::len);
        let cells: Vec<_> = (0..rows * columns)
            .map(|place| game.payoffs(place / columns, place % columns))
            .collect();
        let all = solve(&game).equilibria;
        for it in &all {
            let by_lottery = cells
                .iter()
                .any(|a| cells.iter().any(|b| lottery_improves(a, b, &it.payoffs)));
            let needed = if cells.iter().any(|cell| improves(cell, &it.payoffs)) {
                1
            } else if by_lottery {
                2
            } else {
                0
            };
            let named: Vec<_> = it
                .better_cells
                .iter()
                .map(|&[row, column]| game.payoffs(row, column))
                .collect();
            assert_eq!(named.len(), needed, "{game:?}");
            assert!(
                named.is_empty() || lottery_improves(&named[0], &named[needed - 1], &it.payoffs)
            );
            assert_eq!(
                it.is_best_of_equilibria,
                Some(
                    !all.iter()
                        .any(|other| improves(&other.payoffs, &it.payoffs))
                )
            );
            kinds.insert(needed);
        }
    }
    assert_eq!(kinds.len(), 3);
}

#[test]
fn larger_games_pass_the_best_response_check_on_any_threads() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let alone = Job::new(Some(1)).unwrap();
    for (rows, columns) in [(7, 7), (11, 11), (3, 60), (40, 4)] {
        for range in [2, 4, 1_000_000] {
            let mut payoff = || random.random_range(0..range);
            let game = game(rows, columns, |_, _| format!("{},{}", payoff(), payoff()));
            if range > 4 || rows == columns {
                let solution = solve(&game);
                assert!(
                    checked(&game, &solution).len() % 2 == 1 || range <= 4,
                    "a generic game has an odd number"
                );
                assert_eq!(game.solve(Effort::Limited, &alone).unwrap(), solution);
            }
        }
    }
}

#[test]
fn payoffs_of_any_length_are_exact() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    // Small differences between long numbers defeat any rounding, and powers of two stretch the
    // exact division.
    for bits in [15, 30, 31, 32, 33, 62, 63, 64, 65, 127, 128, 200, 500] {
        for _ in 0..3 {
            let mut payoff = || {
                (num_bigint::BigInt::from(random.random_range(-2..3)) << bits)
                    + random.random_range(-1..2)
            };
            let game = game(3, 3, |_, _| format!("{},{}", payoff(), payoff()));
            assert_eq!(
                checked(&game, &solve(&game)),
                slow_equilibria(&game),
                "{game:?}"
            );
        }
    }
    // Adding to all of a player's payoffs against one strategy changes no equilibrium.
    for (digits, range) in [(5, 3), (12, 100), (25, 3), (60, 100), (150, 3), (300, 100)] {
        let cells: Vec<[u8; 2]> = (0..49)
            .map(|_| [0; 2].map(|_| random.random_range(0..range)))
            .collect();
        let mixes = |digits: usize| {
            let cell = |row: usize, column: usize| {
                let [first, second] = cells[7 * row + column];
                format!(
                    "{}{first:0digits$},{}{second:0digits$}",
                    column + 1,
                    row + 1
                )
            };
            solve(&game(7, 7, cell))
                .equilibria
                .into_iter()
                .map(|found| found.mixes)
                .collect::<Vec<_>>()
        };
        assert_eq!(mixes(digits), mixes(2));
    }
}

#[test]
fn known_families_have_their_counts_and_components() {
    let components = |solution: &Solution| {
        solution
            .equilibria
            .iter()
            .map(|it| it.component.unwrap())
            .max()
            .unwrap()
            + 1
    };
    let coordination = solve(&game(10, 10, |row, column| {
        if row == column { "1,1" } else { "0,0" }.into()
    }));
    assert_eq!(coordination.equilibria.len(), 1023);
    assert_eq!(components(&coordination), 1023);
    let indifferent = solve(&game(9, 12, |_, _| "5,7".into()));
    assert_eq!(indifferent.equilibria.len(), 108);
    assert_eq!(components(&indifferent), 1);
    // The traveller's dilemma unravels to its lowest claim, by mixtures: no claim strictly
    // dominates another.
    let claim = |own: usize, other: usize| own.min(other) as i64 + 2 * other.cmp(&own) as i64;
    let travellers = solve(&game(20, 20, |row, column| {
        format!("{},{}", claim(row, column), claim(column, row))
    }));
    assert_eq!(travellers.dominance.rounds.len(), 19);
    assert_eq!(travellers.dominance.surviving, [vec![0], vec![0]]);
}

#[test]
fn zero_sum_games_too_large_to_enumerate_have_their_values() {
    let mut random = ChaCha8Rng::seed_from_u64(4);
    for (rows, columns, range) in [(40, 40, 1000), (30, 60, 2), (45, 20, 3)] {
        let shares = |share: i32| format!("{share},{}", 10 - share);
        let game = game(rows, columns, |_, _| shares(random.random_range(0..range)));
        let solution = solve(&game);
        checked(&game, &solution);
        let payoff = &solution.equilibria[0].payoffs[0];
        assert_eq!(solution.value.as_ref(), Some(payoff));
        assert_eq!(solution.incomplete, None);
    }
    // No double tells these rows apart, so the exact simplex method must take over.
    let fine = game(20, 20, |_, column| {
        format!("{}{:030}", 1 + column % 2, random.random_range(0..1000))
    });
    checked(&fine, &solve(&fine));
    let diagonal = solve(&game(60, 60, |row, column| {
        let payoff = if row == column { row + 1 } else { 0 };
        payoff.to_string()
    }));
    assert_eq!(
        diagonal.value,
        Some(
            (1..=60)
                .map(|payoff| Q::new(1.into(), payoff.into()))
                .sum::<Q>()
                .recip()
        )
    );
    // Each of 30 strategies has a twin, so there are 2^30 extreme optimal mixes for each player.
    let twins = solve(&game(60, 60, |row, column| {
        u8::from(row / 2 == column / 2).to_string()
    }));
    assert_eq!(twins.value, Some(Q::new(1.into(), 30.into())));
    assert_eq!(twins.equilibria.len(), 1);
    assert!(matches!(twins.incomplete, Some(Error::Refused(_))));
}

#[test]
fn a_job_is_refused_stopped_or_kept_to_its_memory() {
    let mut random = ChaCha8Rng::seed_from_u64(5);
    let large = game(40, 40, |_, _| {
        format!(
            "{},{}",
            random.random_range(0..100),
            random.random_range(0..100)
        )
    });
    let job = Job::new(Some(2)).unwrap();
    assert!(matches!(
        large.solve(Effort::Limited, &job),
        Err(Error::Refused(_))
    ));
    let many = game(16, 16, |row, column| {
        if row == column { "1,1" } else { "0,0" }.into()
    });
    assert!(matches!(
        many.solve(Effort::Limited, &job.clone().with_memory(26 << 20)),
        Err(error) if matches!(error.root(), Error::Exhausted(_))
    ));
    job.progress().stop(Interruption::Interrupt);
    assert_eq!(
        many.solve(Effort::Limited, &job),
        Err(Error::Stopped(Interruption::Interrupt))
    );
}
