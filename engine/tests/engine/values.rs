//! The values of games: against forms built move by move, against play, and against known results.

use std::collections::HashMap;

use foregone_engine::{
    AnyGame, Catalog, Detail, Error, Job, Outcome,
    partizan::{Form, Forms, OutcomeClass, Player},
    rules::Interruption,
    values::{Calculator, Evaluation},
};
use rand::{RngExt, seq::IndexedRandom};

use crate::{
    common::{Scratch, open, random, words},
    plain::{Options, Plain, both_ways},
};

fn calculator(threads: usize) -> Calculator {
    Calculator::new(&Catalog::standard(), &Job::new(Some(threads)).unwrap())
}

fn value(calculator: &Calculator, term: &str) -> String {
    calculator.sum(&[term], false).unwrap().value.unwrap()
}

/// What each move of a position leaves.
fn successors(game: &AnyGame, position: &str) -> Vec<String> {
    let moves = game.view(position).unwrap().moves;
    let play = |name: &String| game.play(position, name).unwrap().next;
    moves.iter().map(play).collect()
}

/// Values from the games' moves alone, with no regions, symmetry or Grundy values.
struct ByMoves {
    game: AnyGame,
    /// What is written after a board to give each player the move.
    movers: [&'static str; 2],
    known: HashMap<String, Form>,
}

impl ByMoves {
    fn form(&mut self, board: &str, forms: &Forms) -> Form {
        if let Some(&form) = self.known.get(board) {
            return form;
        }
        let [left, right] = self.movers.map(|mover| {
            let mut options = Vec::new();
            for next in successors(&self.game, &format!("{board}{mover}")) {
                // Eating the poison in Chomp is no move.
                if !self.game.name().starts_with("chomp") || next.contains('x') {
                    options.push(self.form(&next[..next.len() - mover.len()], forms));
                }
            }
            options
        });
        let form = forms.game(left, right).unwrap();
        self.known.insert(board.into(), form);
        form
    }
}

/// Checks every position that follows from these boards, with either player moving at any time.
fn check_by_moves(name: &str, movers: [&'static str; 2], boards: &[impl AsRef<str>]) {
    let forms = Forms::new(1 << 30);
    let mut by_moves = ByMoves {
        game: open(name),
        movers,
        known: HashMap::new(),
    };
    for board in boards {
        by_moves.form(board.as_ref(), &forms);
    }
    let calculator = calculator(1);
    assert!(by_moves.known.len() > 5);
    for (board, &form) in &by_moves.known {
        let found = calculator.position(name, board, true).unwrap();
        assert_eq!(found.value, forms.write(form).unwrap(), "{name} {board}");
    }
}

#[test]
fn regions_and_stretches_have_the_values_of_their_moves() {
    for (size, board) in [
        ("3x4", "..../..../...."),
        ("4x4", "x.../..../..x./...."),
        ("6x2", "../../../../../.."),
        ("1x9", "........."),
    ] {
        check_by_moves(&format!("domineering:{size}"), [" v", " h"], &[board]);
    }
    let wide = format!("{0}x..../..{0}...", "x".repeat(58));
    check_by_moves("domineering:2x63", [" v", " h"], &[wide]);
    check_by_moves("toads:6", [" t", " f"], &words(&["t", "f", "."], 6));
    check_by_moves("toads:9", [" t", " f"], &["ttt...fff"]);
    let long = format!("{}t.t.ff.f", "f".repeat(55));
    check_by_moves("toads:63", [" t", " f"], &[long]);
}

#[test]
fn impartial_games_have_the_values_of_their_moves() {
    let scratch = tempfile::tempdir().unwrap();
    let mut random = random(1);
    let mut edges = String::new();
    for high in 1..10 {
        edges += &format!("v{} v{high}\n", random.random_range(0..high));
        edges += &format!("v{} v{high}\n", random.random_range(0..high));
    }
    let path = scratch.path().join("a - b.txt");
    std::fs::write(&path, edges).unwrap();
    for (name, position) in [
        ("nim", "2,3,4"),
        ("wythoff:9", "7,9"),
        ("maharaja:9", "9,8"),
        ("subtraction:2,3,7:20", "20,5"),
        ("octal:0.77:9", "7"),
        ("grundy:9", "9"),
        ("chomp:4x4", "start"),
        ("chomp:3x5", "start"),
        ("poset:@example", "start"),
        (&format!("poset:{}", path.display()), "start"),
        (&format!("graph:{}", path.display()), "v0"),
    ] {
        let set_up = open(name).view(position).unwrap().position;
        check_by_moves(name, ["", ""], &[&set_up]);
        let term = format!("{name} {set_up}");
        let sum = calculator(1).sum(&[term.as_str(), "0"], false).unwrap();
        assert_eq!(sum.terms[0].term, term);
    }
}

/// The values are in Winning Ways, or were found with CGSuite.
#[test]
fn known_values_are_found() {
    for threads in [1, 3] {
        let calculator = calculator(threads);
        for (term, known) in [
            ("domineering:2x3", "{2|-1/2}"),
            ("Domineering 2x4", "Miny(2)"),
            ("domineering:2x5", "1/2"),
            ("domineering:4x4", "+-{0,{{2|0},2Tiny(2)|{2|0},Miny(2)}}"),
            ("domineering:4x5", "1"),
            ("domineering:11x2", "{1|||1/2|-1||-3/2|-7/2}"),
            ("domineering ../.#", "*"),
            ("domineering . .\r\n. #\r\n", "*"),
            ("domineering:3x3 - domineering:2x2", "0"),
            ("-domineering:1x4 + -1/2", "3/2"),
            ("toads t.tff", "^"),
            ("Toads and Frogs T T . F", "{1/2|0}"),
            ("toads |t|_|f| frogs", "*"),
            ("toads:5 2-3", "^"),
            ("kayles 27", "*8"),
            ("octal:0.77 1000000000000", "*"),
            ("nim 1000000000000,1", "*1000000000001"),
        ] {
            assert_eq!(value(&calculator, term), known, "{term}");
        }
    }
}

/// The terms after a player's winning move, which is checked against the game's own rules.
fn after_winning_move(sum: &Evaluation, player: Player) -> Option<Vec<String>> {
    let moves = sum.winning_moves.as_ref().unwrap();
    let winning = [&moves.left, &moves.right][player as usize].as_ref()?;
    let mut terms: Vec<_> = sum.terms.iter().map(|it| it.term.clone()).collect();
    let leaves = winning.leaves.clone().unwrap();
    if let Some(name) = &winning.name {
        let term = &sum.terms[winning.term - 1];
        let (game, position) = term.term.trim_start_matches('-').split_once(' ').unwrap();
        let mover = term.players.map_or("", |players| players[player as usize]);
        let played = open(game).play(&format!("{position} {mover}"), name);
        let (_, left) = leaves.split_once(' ').unwrap();
        assert!(played.unwrap().next.starts_with(left), "{sum:?}");
    }
    terms[winning.term - 1] = leaves;
    Some(terms)
}

#[test]
fn a_winning_move_in_a_sum_wins() {
    let terms = [
        "domineering:3x3",
        "-domineering:2x3",
        "domineering:1x3",
        "toads tt..ff",
        "-toads t.tff",
        "nim 3,5",
        "octal:0.137 9,4",
        "wythoff 3,4",
        "chomp:2x3",
        "poset:@example",
        "graph:@example hall",
        "-3/4",
        "v*",
        "{1|*}",
    ];
    let calculator = calculator(2);
    let mut random = random(2);
    for _ in 0..200 {
        let chosen: Vec<_> = terms.sample(&mut random, 3).collect();
        let sum = calculator.sum(&chosen, true).unwrap();
        for player in Player::BOTH {
            let after = after_winning_move(&sum, player);
            assert_eq!(after.is_some(), sum.outcome_class.wins_first(player));
            if let Some(after) = after {
                let class = calculator.sum(&after, false).unwrap().outcome_class;
                assert!(!class.wins_first(!player), "{sum:?}");
            }
        }
    }
    let huge = calculator.sum(&["nim 1000000000000", "*5"], true).unwrap();
    assert_eq!(
        after_winning_move(&huge, Player::Left).unwrap(),
        ["nim 5", "*5"]
    );
}

/// The search bounds a position by the values of its strips, which are smaller than these boards.
#[test]
fn the_search_of_domineering_agrees_with_the_values() {
    let job = Job::new(Some(1)).unwrap().with_memory(64 << 20);
    let calculator = calculator(1);
    let mut random = random(3);
    for [rows, columns] in [[6, 6], [4, 9], [9, 4], [2, 26], [7, 8]] {
        let name = format!("domineering:{rows}x{columns}");
        let book = open(&name).book(Vec::new()).unwrap();
        let mut searcher = book.searcher(None, &job).unwrap();
        for _ in 0..25 {
            let mut row = |_| -> String {
                let is_free = |_| random.random_range(0..rows * columns) < rows * columns / 4 + 14;
                (0..columns)
                    .map(is_free)
                    .map(|it| if it { '.' } else { 'x' })
                    .collect()
            };
            let board = (0..rows).map(&mut row).collect::<Vec<_>>().join("/");
            let class = calculator
                .position(&name, &board, false)
                .unwrap()
                .outcome_class;
            for (player, mover) in Player::BOTH.into_iter().zip(["v", "h"]) {
                let answer = searcher.prove(&format!("{board} {mover}"), false, &job);
                let wins = answer.unwrap().verdict.outcome == Outcome::Win;
                assert_eq!(wins, class.wins_first(player), "{board} {mover}");
            }
        }
    }
}

#[test]
fn answers_gain_grundy_values() {
    let scratch = Scratch::new();
    let calculator = calculator(1);
    let book = scratch.book("chomp:2x2", "");
    let mut answer = book.lookup("start", Detail::Moves).unwrap();
    calculator.add_grundy(&mut answer).unwrap();
    assert_eq!(answer.grundy, Some(2));
    let moves = answer.moves.unwrap();
    let moves: Vec<_> = moves.iter().map(|mv| (&*mv.name, mv.grundy)).collect();
    assert_eq!(
        moves,
        [
            ("b2", Some(0)),
            ("a1", None),
            ("b1", Some(1)),
            ("a2", Some(1))
        ]
    );

    let book = scratch.book("domineering:2x2", "");
    let mut answer = book.lookup("start", Detail::Moves).unwrap();
    let error = calculator.add_grundy(&mut answer).unwrap_err();
    assert!(error.to_string().contains("different moves"));
}

#[test]
fn what_has_no_value_is_refused_with_the_reason() {
    let calculator = calculator(1);
    for (term, code, reason) in [
        ("nim+misere 1,2", 6, "misère"),
        ("domineering:2x2+misere", 6, "misère"),
        ("toads+misere t.f", 6, "misère"),
        ("chomp:2x2+misere", 6, "misère"),
        ("poset:@example+misere", 6, "misère"),
        ("graph:@example+misere hall", 6, "misère"),
        ("graph:@example maze", 6, "loopy"),
        ("graph:@example bridge", 6, "in a tie"),
        ("chomp:1x2 a1", 6, "the game is over"),
        ("hex", 6, "joining two sides"),
        ("tic-tac-toe", 6, "completing a line"),
        ("pawns:3", 6, "scored"),
        ("bridge KJ AQ w", 6, "scored"),
        ("hive", 6, "loopy"),
        ("15-puzzle", 6, "one player"),
        ("wythoff 1,20001", 6, "up to 20,000"),
        ("toads:64", 6, "at most 63"),
        ("toads:5:3", 2, "give 0 to 2"),
        ("toads:5 tt.f", 2, "4 squares, not 5"),
        ("toads:5 1-2", 2, "the toad on 1 is blocked"),
        ("toads:5 2-4", 2, "can move only to 3"),
        ("nim", 2, "no start"),
        ("dominering:2x2", 2, "no game"),
        ("domineering:9x9 + 1/3", 2, "term 2, '1/3'"),
    ] {
        let error = calculator.sum(&[term], true).unwrap_err();
        assert!(error.to_string().contains(reason), "{term}: {error}");
        assert_eq!(error.code(), code, "{term}");
    }
    // A refusal leaves nothing behind that spoils a later answer.
    assert_eq!(value(&calculator, "graph:@example hall"), "*2");
    assert_eq!(calculator.sum(&["1"; 1001], false).unwrap_err().code(), 6);
    let zero = calculator.sum(&["*"; 1000], true).unwrap();
    assert_eq!(zero.outcome_class, OutcomeClass::Previous);
}

#[test]
fn every_family_has_values_or_a_reason() {
    let calculator = calculator(1);
    for family in Catalog::standard().families() {
        let [game, position] = family.example;
        if let Err(error) = calculator.position(game, position, true) {
            assert_eq!(error.code(), 6, "{error}");
            assert!(!error.to_string().contains("no valuation"), "{error}");
        }
    }
}

#[test]
fn values_keep_to_the_job() {
    let job = Job::new(Some(2)).unwrap().with_memory(25 << 20);
    let calculator = Calculator::new(&Catalog::standard(), &job);
    let terms = [
        "domineering:7x7",
        "toads:30:7",
        "chomp:20x20",
        "wythoff 9000,1",
    ];
    for term in terms {
        let error = calculator.sum(&[term], false).unwrap_err();
        assert!(matches!(error.root(), Error::Exhausted(_)), "{term}");
    }
    let job = Job::new(Some(2)).unwrap();
    let calculator = Calculator::new(&Catalog::standard(), &job);
    job.progress().stop(Interruption::Interrupt);
    for term in terms.into_iter().chain(["grundy 1000000"]) {
        assert_eq!(calculator.sum(&[term], false).unwrap_err().code(), 130);
    }
}

fn toads(at: &str, misere: bool) -> Options {
    let (strip, mover) = at.split_once(' ').unwrap();
    let (hops, next) = match mover {
        "t" => ([("t.", ".t"), ("tf.", ".ft")], 'f'),
        _ => ([(".f", "f."), (".tf", "ft.")], 't'),
    };
    let mut moves = Vec::new();
    for start in 0..strip.len() {
        for (before, after) in hops {
            if let Some(rest) = strip[start..].strip_prefix(before) {
                let ends = [start + 1, start + before.len()];
                let from = usize::from(mover == "f");
                let name = format!("{}-{}", ends[from], ends[1 - from]);
                moves.push((name, format!("{}{after}{rest} {next}", &strip[..start])));
            }
        }
    }
    if moves.is_empty() {
        Ok(if misere { 1 } else { -1 })
    } else {
        Err(moves)
    }
}

#[test]
fn toads_is_minimax() {
    for size in ["1", "2:1", "5", "8", "9:3", "9:2"] {
        for (name, misere) in both_ways(format!("toads:{size}")) {
            let rules = |at: &str| toads(at, misere);
            let plain = Plain::new(&rules, &open(&name).view("").unwrap().position);
            plain.check_table(&Scratch::new(), &name, "distance");
            plain.check_search(&name);
            plain.check_pictures(&name);
        }
    }
    let plain = Plain::new(&|at| toads(at, false), "t.f.t..f f");
    plain.check_table(&Scratch::new(), "toads:8", "from=t.f.t..f f");
}
