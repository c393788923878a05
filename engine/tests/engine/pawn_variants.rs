//! The variants of Pawns, by every method, against rules that are written out again here.

use std::collections::{BTreeMap, HashMap};

use foregone_engine::{Book, Catalog, Detail, Outcome, games::pawns::Variant};
use rand::{RngExt, seq::IndexedRandom};

use crate::common::{Scratch, open, random, words};

/// The Grundy values of Dawson's chess on 1, 2, 3, ... files, from OEIS A002187.
const DAWSON: &str =
    "1120311033224052233011302110452740112031103322445523301130211045374811203110332244559";
/// Its misère Grundy values, as pycgt and CGSuite compute them.
const MISERE_DAWSON: &str = "0021300113021100213001130";
/// The values of the plain game, as theorem 2 of Elkies (arXiv math/0011253) is reported to give them.
const ELKIES: &str = "1001101100100110110010011011001001101100";
const VARIANTS: [&str; 4] = ["", "+forced-capture", "+misere", "+forced-capture+misere"];

/// A rank and a file, from 0.
type Square = (i32, i32);

#[derive(Clone, PartialEq, Eq, Hash)]
struct Board {
    /// The direction in which each pawn moves: 1 for White and -1 for Black.
    pawns: BTreeMap<Square, i32>,
    mover: i32,
    /// The square that the last move passed over, whether or not a pawn attacks it.
    passed: Option<Square>,
}

struct Plain {
    name: String,
    ranks: i32,
    files: i32,
    variant: Variant,
    scores: HashMap<Board, i32>,
}

fn square((rank, file): Square) -> String {
    format!("{}{}", char::from(b'a' + file as u8), rank + 1)
}

impl Plain {
    fn new(ranks: i32, files: i32, variants: &str) -> Plain {
        let variant = Variant {
            chess: variants.contains("chess"),
            forced_capture: variants.contains("forced"),
            misere: variants.contains("misere"),
        };
        Plain {
            name: format!("pawns:{ranks}x{files}{variants}"),
            ranks,
            files,
            variant,
            scores: HashMap::new(),
        }
    }

    /// A rank, counted from a side's own end.
    fn rank_of(&self, side: i32, rank: i32) -> i32 {
        if side == 1 {
            rank
        } else {
            self.ranks - 1 - rank
        }
    }

    fn start(&self) -> Board {
        let mut pawns = BTreeMap::new();
        for side in [1, -1] {
            let rank = self.rank_of(side, self.variant.chess.into());
            pawns.extend((0..self.files).map(|file| ((rank, file), side)));
        }
        Board {
            pawns,
            mover: 1,
            passed: None,
        }
    }

    fn is_crossed(&self, board: &Board) -> bool {
        let has_crossed = |(&(rank, _), &side)| self.rank_of(side, rank) == self.ranks - 1;
        board.pawns.iter().any(has_crossed)
    }

    fn moves(&self, board: &Board) -> BTreeMap<String, Board> {
        let side = board.mover;
        let mut steps = BTreeMap::new();
        let mut captures = BTreeMap::new();
        let own = board.pawns.iter().filter(|&(_, &owner)| owner == side);
        for (&from @ (rank, file), _) in own.filter(|_| !self.is_crossed(board)) {
            let after = |to: Square, victim: Square, passed| {
                let mut pawns = board.pawns.clone();
                pawns.remove(&from);
                pawns.remove(&victim);
                pawns.insert(to, side);
                let mover = -side;
                (
                    square(from) + &square(to),
                    Board {
                        pawns,
                        mover,
                        passed,
                    },
                )
            };
            let [one, two] = [1, 2].map(|length| (rank + length * side, file));
            if !board.pawns.contains_key(&one) {
                steps.extend([after(one, one, None)]);
                let is_at_start = self.variant.chess && self.rank_of(side, rank) == 1;
                if is_at_start && !board.pawns.contains_key(&two) {
                    steps.extend([after(two, two, Some(one))]);
                }
            }
            for to in [(rank + side, file - 1), (rank + side, file + 1)] {
                if board.pawns.get(&to) == Some(&-side) {
                    captures.extend([after(to, to, None)]);
                } else if board.passed == Some(to) {
                    captures.extend([after(to, (rank, to.1), None)]);
                }
            }
        }
        if !self.variant.forced_capture || captures.is_empty() {
            captures.extend(steps);
        }
        captures
    }

    fn score(&mut self, board: &Board) -> i32 {
        if let Some(&score) = self.scores.get(board) {
            return score;
        }
        let sign = if self.variant.misere { -1 } else { 1 };
        let at_the_end = if self.is_crossed(board) { -2 } else { -1 };
        let moves = self.moves(board);
        let best = moves.values().map(|next| -self.score(next)).max();
        let score = best.unwrap_or(sign * at_the_end);
        self.scores.insert(board.clone(), score);
        score
    }

    fn fen(&self, board: &Board) -> String {
        let mark = |square| match board.pawns.get(&square) {
            Some(1) => 'P',
            Some(_) => 'p',
            None => '.',
        };
        let row = |rank| String::from_iter((0..self.files).map(|file| mark((rank, file))));
        let rows = Vec::from_iter((0..self.ranks).rev().map(row));
        let mover = if board.mover == 1 { "w" } else { "b" };
        let passed = board.passed.map_or("-".into(), square);
        format!("{} {mover} - {passed}", rows.join("/"))
    }

    /// Checks a position's score, its moves and their scores.
    fn check(&mut self, book: &Book, board: &Board) {
        let fen = self.fen(board);
        let answer = book.lookup(&fen, Detail::Moves).unwrap();
        let found = answer.moves.into_iter().flatten();
        let found = BTreeMap::from_iter(found.map(|mv| (mv.name, mv.verdict.score)));
        let moves = self.moves(board).into_iter();
        let expected =
            BTreeMap::from_iter(moves.map(|(name, next)| (name, Some(-self.score(&next)))));
        assert_eq!(found, expected, "{} {fen}", self.name);
        assert_eq!(
            answer.verdict.score,
            Some(self.score(board)),
            "{} {fen}",
            self.name
        );
    }

    /// Every position that play reaches.
    fn reachable(&mut self) -> Vec<Board> {
        self.score(&self.start());
        self.scores.keys().cloned().collect()
    }
}

fn passes_audit(book: &Book, scratch: &Scratch) -> bool {
    book.audit(&scratch.job).unwrap().exhaustive
}

/// Small boards, each in every variant that fits it.
fn small_games() -> impl Iterator<Item = Plain> {
    let boards = [
        (3, 4, ""),
        (4, 3, ""),
        (4, 3, "+chess"),
        (5, 3, "+chess"),
        (6, 3, "+chess"),
        (8, 1, "+chess"),
        (8, 2, "+chess"),
    ];
    boards.into_iter().flat_map(|(ranks, files, chess)| {
        VARIANTS.map(|variant| Plain::new(ranks, files, &format!("{chess}{variant}")))
    })
}

#[test]
fn the_sweep_and_the_search_equal_minimax_on_every_position() {
    let mut en_passant = 0;
    for mut plain in small_games() {
        let scratch = Scratch::new();
        let game = open(&plain.name);
        let book = scratch.book(&plain.name, "sweep distance");
        let no_tables = game.book(Vec::new()).unwrap();
        let mut searcher = no_tables.searcher(None, &scratch.job).unwrap();
        for board in plain.reachable() {
            plain.check(&book, &board);
            let fen = plain.fen(&board);
            let proved = searcher.prove(&fen, false, &scratch.job).unwrap();
            assert_eq!(
                proved.verdict.score,
                Some(plain.score(&board)),
                "{} {fen}",
                plain.name
            );
            // The picture's moves come from the plain rules, and not from the bitboards.
            let gestures = game.view(&fen).unwrap().picture.gestures;
            let mut clicked = Vec::from_iter(gestures.into_iter().map(|gesture| gesture.name));
            clicked.sort();
            assert_eq!(
                clicked,
                Vec::from_iter(plain.moves(&board).into_keys()),
                "{fen}"
            );
            en_passant += usize::from(proved.position.contains('-'));
        }
        assert!(passes_audit(&book, &scratch));
    }
    assert!(en_passant > 100, "{en_passant}");
}

#[test]
fn endgame_tables_hold_every_placement_once() {
    for (ranks, files, pieces, chess) in [
        (4, 2, 4, ""),
        (4, 2, 4, "+chess"),
        (5, 3, 3, "+chess"),
        (6, 3, 3, "+chess"),
    ] {
        for variant in VARIANTS {
            let mut plain = Plain::new(ranks, files, &format!("{chess}{variant}"));
            let scratch = Scratch::new();
            let book = scratch.book(&plain.name, &format!("pieces={pieces}"));
            let game = open(&plain.name);
            let mut expected = BTreeMap::new();
            for board in placements(&plain, pieces) {
                expected.insert(game.view(&plain.fen(&board)).unwrap().position, board);
            }
            let mut listed = scratch.export(&book, &Default::default()).unwrap();
            listed.sort();
            assert!(listed.iter().eq(expected.keys()), "{}", plain.name);
            // The audit checks every value, so a sample shows that it is of the right rules.
            assert!(passes_audit(&book, &scratch));
            for (number, (text, board)) in expected.iter().enumerate() {
                if number % 29 == 0 || text.contains('-') {
                    plain.check(&book, board);
                }
            }
        }
    }
}

/// Every position with so many pawns or fewer, none across or behind its start.
fn placements(plain: &Plain, pieces: usize) -> Vec<Board> {
    let mut sets = vec![BTreeMap::new()];
    for rank in 0..plain.ranks {
        for file in 0..plain.files {
            let open = Vec::from_iter(sets.iter().filter(|set| set.len() < pieces).cloned());
            let allowed = i32::from(plain.variant.chess)..plain.ranks - 1;
            for side in [1, -1] {
                for mut set in open.clone() {
                    set.insert((rank, file), side);
                    sets.extend(allowed.contains(&plain.rank_of(side, rank)).then_some(set));
                }
            }
        }
    }
    let mut boards = Vec::new();
    for pawns in sets {
        for mover in [1, -1] {
            let has_stepped_twice = |&(rank, file): &Square| {
                plain.variant.chess
                    && pawns.get(&(rank - mover, file)) == Some(&-mover)
                    && !pawns.contains_key(&(rank, file))
                    && !pawns.contains_key(&(rank + mover, file))
            };
            let squares = (0..plain.files).map(|file| (plain.rank_of(-mover, 2), file));
            for passed in squares.filter(has_stepped_twice).map(Some).chain([None]) {
                let pawns = pawns.clone();
                boards.push(Board {
                    pawns,
                    mover,
                    passed,
                });
            }
        }
    }
    boards
}

#[test]
fn diagrams_equal_minimax_on_every_placement() {
    for variant in &VARIANTS[1..] {
        let mut plain = Plain::new(3, 3, variant);
        let scratch = Scratch::new();
        let book = scratch.book(&plain.name, "diagram");
        for board in placements(&plain, 9) {
            plain.check(&book, &board);
        }
        assert!(passes_audit(&book, &scratch));
    }
}

#[test]
fn wide_diagrams_agree_with_search_and_their_lines_are_legal() {
    let mut random = random(3);
    for variant in &VARIANTS[1..] {
        let plain = Plain::new(3, 10, variant);
        let scratch = Scratch::new();
        let game = open(&plain.name);
        let book = scratch.book(&plain.name, "diagram");
        assert!(passes_audit(&book, &scratch));
        let no_tables = game.book(Vec::new()).unwrap();
        let mut searcher = no_tables.searcher(None, &scratch.job).unwrap();
        for _ in 0..10 {
            let mut board = plain.start();
            for _ in 0..random.random_range(4..14) {
                let moves = Vec::from_iter(plain.moves(&board).into_values());
                board = moves.choose(&mut random).cloned().unwrap_or(board);
            }
            let fen = plain.fen(&board);
            let answer = book.lookup(&fen, Detail::Line).unwrap();
            let proved = searcher.prove(&fen, false, &scratch.job).unwrap();
            assert_eq!(
                answer.verdict.score, proved.verdict.score,
                "{variant} {fen}"
            );
            let line = answer.best_line.unwrap();
            let end = game.view(&format!("{fen} {}", line.join(" "))).unwrap().end;
            let sign = if line.len().is_multiple_of(2) { 1 } else { -1 };
            assert_eq!(
                end.unwrap().score.map(|score| sign * score),
                answer.verdict.score
            );
        }
    }
}

/// Starting positions of these widths, side by side. Between them are three files that have been
/// played out.
fn runs(widths: &[usize]) -> String {
    let ranks = [("p", ".p."), (".", ".P."), ("P", "...")].map(|(mark, between)| {
        Vec::from_iter(widths.iter().map(|&files| mark.repeat(files))).join(between)
    });
    format!("{} w", ranks.join("/"))
}

/// Checks that each width has its Grundy value: it is lost for the mover beside Nim heaps that add up
/// to that value. `heaps` gives the widths that play as those heaps.
fn check_values(
    values: &str,
    heaps: impl Fn(u32) -> Vec<usize>,
    mut outcome: impl FnMut(&str) -> Outcome,
) {
    for (files, digit) in (1..).zip(values.chars()) {
        let value = digit.to_digit(10).unwrap();
        assert_eq!(
            outcome(&runs(&[files])) == Outcome::Win,
            value > 0,
            "{files}"
        );
        let sum = [vec![files], heaps(value)].concat();
        assert_eq!(outcome(&runs(&sum)), Outcome::Loss, "{files}");
    }
}

#[test]
fn every_width_has_its_published_value() {
    let scratch = Scratch::new();
    // The first widths of Dawson's chess with the values 1, 2, 4 and 8. The plain game needs only 1.
    let heaps = |value: u32| {
        let bits = (0..4).filter(|bit| value >> bit & 1 == 1);
        bits.map(|bit| [1, 3, 13, 68][bit]).collect()
    };
    for (name, values) in [("pawns:any+forced-capture", DAWSON), ("pawns:any", ELKIES)] {
        let book = scratch.book(name, "");
        let outcome = |fen: &str| book.lookup(fen, Detail::Result).unwrap().verdict.outcome;
        check_values(values, heaps, outcome);
    }
}

#[test]
fn misere_dawsons_chess_has_its_published_values() {
    let scratch = Scratch::new();
    let book = open("pawns:any+misere+forced-capture")
        .book(Vec::new())
        .unwrap();
    let mut searcher = book.searcher(None, &scratch.job).unwrap();
    // Runs of 1, 3 and 5 files have exactly the moves of Nim heaps of 1, 2 and 3.
    let heap = |value: u32| Vec::from_iter((value > 0).then(|| 2 * value as usize - 1));
    let outcome = |fen: &str| {
        searcher
            .prove(fen, false, &scratch.job)
            .unwrap()
            .verdict
            .outcome
    };
    check_values(MISERE_DAWSON, heap, outcome);
}

#[test]
fn a_forged_automaton_fails_its_proof() {
    let scratch = Scratch::new();
    for name in ["pawns:any", "pawns:any+forced-capture"] {
        let table = scratch.solve(name, "");
        for seed in 0..4 {
            let forged = scratch.forge(&table, "automaton", |bytes| {
                let mut automaton: serde_json::Value = serde_json::from_slice(bytes).unwrap();
                let scores = automaton["scores"].as_array_mut().unwrap().iter_mut();
                let mut scores = Vec::from_iter(scores.filter(|score| !score.is_null()));
                let chosen = random(seed).random_range(0..scores.len());
                *scores[chosen] = (-scores[chosen].as_i64().unwrap()).into();
                *bytes = serde_json::to_vec(&automaton).unwrap();
            });
            let book = open(name).book(vec![forged]).unwrap();
            assert!(book.audit(&scratch.job).is_err(), "{name} {seed}");
        }
    }
}

#[test]
fn names_and_chess_notation_are_read_as_people_write_them() {
    for order in words(&["+Misère", "+forced_capture", "+ CHESS"], 3) {
        let is_whole = ["Mis", "forced", "CHESS"]
            .iter()
            .all(|name| order.contains(name));
        let name = open(&format!("pawns:8x4{order}")).name().to_owned();
        assert_eq!(name == "pawns:8x4+chess+forced-capture+misere", is_whole);
    }
    let game = open("pawns:8x3+chess");
    let read = |text: &str| {
        game.view(text)
            .map(|view| view.position)
            .map_err(|error| error.to_string())
    };
    let exposed = "3/2p/p2/Pp1/3/3/1PP/3 w - b6";
    for text in [
        "1. a4 a6 2. a5! b5",
        "3/2p/p2/Pp1/3/3/1PP/3 w b6",
        "3/2p/p2/Pp1/3/3/1PP/3 w KQkq b6 0 3",
    ] {
        assert_eq!(read(text).unwrap(), exposed);
    }
    for capture in ["axb6", "a5b6", "axb6e.p."] {
        let after = read(&format!("{exposed} {capture}"));
        assert_eq!(after.unwrap(), "3/2p/pP1/3/3/3/1PP/3 b", "{capture}");
    }
    for (text, cause) in [
        ("a4 a6 a5 b5 c3 c6 axb6", "not legal"),
        ("a3 a6 a5", "not legal"),
        (
            "3/ppp/3/3/3/3/PPP/3 w - b6",
            "no black pawn has just stepped over it",
        ),
        ("3/ppp/3/3/3/3/1PP/P2 w", "a1"),
    ] {
        assert!(read(text).unwrap_err().contains(cause), "{text}");
    }
    let forced = open("pawns:3+forced-capture").view("b2 a2").unwrap_err();
    assert!(forced.to_string().contains("can capture, as by a3b2"));
    for (name, cause) in [
        ("pawns:8+chess", "8x8+chess"),
        ("pawns:any+chess", "4 ranks"),
        ("pawns:3+kings", "+misere"),
    ] {
        let error = Catalog::standard().open(name).err().unwrap();
        assert!(error.to_string().contains(cause), "{name}");
    }
}
