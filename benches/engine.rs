//! Criterion benchmarks of move generation, the diagram core, the sweep and lookups. Each asserts
//! its answer.

use criterion::{Criterion, Throughput};
use foregone::engine::{
    Catalog, Detail, Folder, Job, Options, Outcome,
    games::{bridge::Bridge, hex::Hex, pawns::Pawns},
    rules::{Game, Notation},
};
use rand::{SeedableRng, seq::IndexedRandom};

/// How many positions the lookups are timed on.
const LOOKUPS: usize = 10_000;

/// A game to solve, and a position whose outcome checks the table.
struct Case {
    game: &'static str,
    position: &'static str,
    outcome: Outcome,
}

const fn case(game: &'static str, position: &'static str, outcome: Outcome) -> Case {
    Case {
        game,
        position,
        outcome,
    }
}

const DIAGRAMS: [Case; 3] = [
    case("hex:5", "a1", Outcome::Win),
    case("pawns:16", "", Outcome::Loss),
    case("bridge:18", "KJ AQ e", Outcome::Tie),
];
const SWEEPS: [Case; 2] = [
    case("hex:3x4", "", Outcome::Win),
    case("pawns:4x6", "", Outcome::Loss),
];

/// The number of lines of play from a position, up to a depth.
fn perft<G: Game>(game: &G, at: &G::Position, depth: u32) -> u64 {
    if depth == 0 || game.end(at).is_some() {
        return 1;
    }
    let mut lines = 0;
    game.moves(at, |mv| {
        lines += perft(game, &game.play(at, mv).next, depth - 1);
    });
    lines
}

fn moves<G: Notation>(criterion: &mut Criterion, game: G, position: &str, depth: u32, lines: u64) {
    let at = game.read(position).unwrap();
    let mut group = criterion.benchmark_group("moves");
    group.throughput(Throughput::Elements(lines));
    group.bench_function(game.name(), |bencher| {
        bencher.iter(|| assert_eq!(perft(&game, &at, depth), lines));
    });
}

fn solves(criterion: &mut Criterion, folder: &Folder, job: &Job, method: &str, cases: &[Case]) {
    let mut options = Options::default();
    options.method = Some(method.into());
    let mut group = criterion.benchmark_group(method);
    group.sample_size(10);
    for case in cases {
        let game = Catalog::standard().open(case.game).unwrap();
        let solve_and_check = || {
            let label = game.label(&options).unwrap();
            let table = folder.solve_again(&game, &label, job).unwrap().table;
            let book = game.book(vec![table]).unwrap();
            let answer = book.lookup(case.position, Detail::Result).unwrap();
            assert_eq!(answer.verdict.outcome, case.outcome);
        };
        group.bench_function(case.game, |bencher| bencher.iter(solve_and_check));
    }
}

/// The positions of random games, one game after another.
fn random_positions<G: Game>(game: &G) -> Vec<G::Position> {
    let mut random = rand::rngs::ChaCha8Rng::seed_from_u64(1);
    let mut positions = Vec::new();
    let mut at = game.start().unwrap();
    while positions.len() < LOOKUPS {
        let next = match game.legal_moves(&at).choose(&mut random) {
            Some(&mv) => game.play(&at, mv).next,
            None => game.start().unwrap(),
        };
        positions.push(at);
        at = next;
    }
    positions
}

/// Counts the wins by value and by moves. Each way checks the other.
fn lookups(criterion: &mut Criterion, folder: &Folder, job: &Job) {
    let hex = Hex::<1>::new(5, 5, false).unwrap();
    let positions = random_positions(&hex);
    let oracle = folder
        .oracle(&hex.entry(), &Options::default(), job)
        .unwrap();
    let is_win = |at: &&_| oracle.value(at).unwrap().margin > 0;
    let has_winning_move = |at: &&_| {
        let answer = oracle.answer(at, Detail::Moves).unwrap();
        answer.winning_moves().next().is_some()
    };
    let count_by_value = || positions.iter().filter(is_win).count();
    let count_by_moves = || positions.iter().filter(has_winning_move).count();
    let wins_by_value = count_by_value();
    let wins_by_moves = count_by_moves();
    let mut group = criterion.benchmark_group("lookups");
    group.throughput(Throughput::Elements(positions.len() as u64));
    group.bench_function("value", |bencher| {
        bencher.iter(|| assert_eq!(count_by_value(), wins_by_moves));
    });
    group.bench_function("all moves", |bencher| {
        bencher.iter(|| assert_eq!(count_by_moves(), wins_by_value));
    });
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Folder::new(scratch.path());
    let job = Job::new(None).unwrap();
    let criterion = &mut Criterion::default().configure_from_args();

    let hex = Hex::<1>::new(5, 5, false).unwrap();
    moves(criterion, hex, "", 4, 25 * 24 * 23 * 22);
    // The sides cannot meet in four plies, so each has eight first moves and eight second ones.
    let pawns = Pawns::<u128>::new(8, 8).unwrap();
    moves(criterion, pawns, "", 4, 8 * 8 * 8 * 8);
    let bridge = Bridge::new(5, false).unwrap();
    moves(criterion, bridge, "EWEWEWEWEW w", 10, 120 * 120);

    solves(criterion, &folder, &job, "diagram", &DIAGRAMS);
    solves(criterion, &folder, &job, "sweep", &SWEEPS);
    lookups(criterion, &folder, &job);
    criterion.final_summary();
}
