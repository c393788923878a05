//! Criterion benchmarks of move generation, the diagram core, the sweep and lookups. Each asserts its answer.

use criterion::{Criterion, Throughput};
use foregone::engine::{
    Catalog, Detail, Folder, Job, Options, Outcome,
    games::{bridge::Bridge, hex::Hex, pawns::Pawns},
    rules::{Game, Notation},
};
use rand::{SeedableRng, seq::IndexedRandom};

fn perft<G: Game>(game: &G, at: &G::Position, depth: u32) -> u64 {
    if depth == 0 || game.end(at).is_some() {
        return 1;
    }
    let mut lines = 0;
    game.moves(at, |mv| {
        lines += perft(game, &game.play(at, mv).next, depth - 1)
    });
    lines
}

fn moves<G: Notation>(criterion: &mut Criterion, game: G, position: &str, depth: u32, lines: u64) {
    let (at, mut group) = (
        game.read(position).unwrap(),
        criterion.benchmark_group("moves"),
    );
    group.throughput(Throughput::Elements(lines));
    group.bench_function(game.name(), |bencher| {
        bencher.iter(|| assert_eq!(perft(&game, &at, depth), lines))
    });
}

fn solves(
    criterion: &mut Criterion,
    folder: &Folder,
    job: &Job,
    method: &str,
    cases: &[(&str, &str, Outcome)],
) {
    let (mut options, mut group) = (Options::default(), criterion.benchmark_group(method));
    options.method = Some(method.into());
    for &(name, position, outcome) in cases {
        let game = Catalog::standard().open(name).unwrap();
        let solve = || {
            folder
                .solve_again(&game, &game.label(&options).unwrap(), job)
                .unwrap()
                .table
        };
        let answer = |table| {
            game.book(vec![table])
                .unwrap()
                .lookup(position, Detail::Result)
                .unwrap()
                .verdict
                .outcome
        };
        group.sample_size(10).bench_function(name, |bencher| {
            bencher.iter(|| assert_eq!(answer(solve()), outcome))
        });
    }
}

fn lookups(criterion: &mut Criterion, folder: &Folder, job: &Job) {
    let (hex, mut random) = (
        Hex::<1>::new(5, 5, false).unwrap(),
        rand::rngs::ChaCha8Rng::seed_from_u64(1),
    );
    let oracle = folder
        .oracle(&hex.clone().entry(), &Options::default(), job)
        .unwrap();
    let next = |at: &_| {
        Some(
            hex.legal_moves(at)
                .choose(&mut random)
                .map_or(hex.start()?, |&mv| hex.play(at, mv).next),
        )
    };
    let positions: Vec<_> = std::iter::successors(hex.start(), next)
        .take(10_000)
        .collect();
    let by_value = || {
        positions
            .iter()
            .filter(|at| oracle.value(at).unwrap().margin > 0)
            .count()
    };
    let wins = |at: &&_| {
        oracle
            .answer(at, Detail::Moves)
            .unwrap()
            .winning_moves()
            .next()
            .is_some()
    };
    let (by_moves, mut group) = (
        || positions.iter().filter(wins).count(),
        criterion.benchmark_group("lookups"),
    );
    let (values, moves) = (by_moves(), by_value());
    group.throughput(Throughput::Elements(positions.len() as u64));
    group.bench_function("value", |bencher| {
        bencher.iter(|| assert_eq!(by_value(), values))
    });
    group.bench_function("all moves", |bencher| {
        bencher.iter(|| assert_eq!(by_moves(), moves))
    });
}

fn main() {
    let (scratch, job) = (tempfile::tempdir().unwrap(), Job::new(None).unwrap());
    let (folder, criterion) = (
        Folder::new(scratch.path()),
        &mut Criterion::default().configure_from_args(),
    );
    moves(
        criterion,
        Hex::<1>::new(5, 5, false).unwrap(),
        "",
        4,
        25 * 24 * 23 * 22,
    );
    // The sides cannot meet in four plies, so each has eight first moves and eight second ones.
    moves(
        criterion,
        Pawns::<u128>::new(8, 8).unwrap(),
        "",
        4,
        8 * 8 * 8 * 8,
    );
    moves(
        criterion,
        Bridge::new(5, false).unwrap(),
        "EWEWEWEWEW w",
        10,
        120 * 120,
    );
    let diagrams = [
        ("hex:5", "a1", Outcome::Win),
        ("pawns:16", "", Outcome::Loss),
        ("bridge:18", "KJ AQ e", Outcome::Tie),
    ];
    solves(criterion, &folder, &job, "diagram", &diagrams);
    solves(
        criterion,
        &folder,
        &job,
        "sweep",
        &[
            ("hex:3x4", "", Outcome::Win),
            ("pawns:4x6", "", Outcome::Loss),
        ],
    );
    lookups(criterion, &folder, &job);
    criterion.final_summary();
}
