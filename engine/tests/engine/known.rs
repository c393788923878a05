//! Answers known from elsewhere: counts, openings, periods, and what the reports must find.

use foregone_engine::{Book, Catalog, Detail, Job, Outcome, methods::BigUint};
use serde_json::{Value, json};

use crate::common::Scratch;

fn wins(book: &Book, job: &Job) -> String {
    let counts = book.statistics(job).unwrap().1.counts;
    counts
        .iter()
        .filter(|count| count.verdict.outcome == Outcome::Win)
        .map(|count| &count.positions)
        .sum::<BigUint>()
        .to_string()
}

#[test]
fn the_mover_wins_so_many_hex_positions() {
    let scratch = Scratch::new();
    assert_eq!(wins(&scratch.book("hex:4", ""), &scratch.job), "6675566");
    assert_eq!(
        wins(&scratch.book("hex:5", ""), &scratch.job),
        "106509863330"
    );
}

#[test]
fn play_reaches_so_many_positions_of_pawns_4x6() {
    let scratch = Scratch::new();
    let book = scratch.book("pawns:4x6", "");
    let job = &scratch.job;
    let statistics = book.statistics(job).unwrap().1;
    let crossed = &statistics
        .finished
        .iter()
        .find(|count| count.verdict.score == Some(-2))
        .unwrap()
        .positions;
    assert_eq!(
        statistics
            .counts
            .iter()
            .map(|count| &count.positions)
            .sum::<BigUint>()
            - crossed,
        2_762_628u32.into()
    );
    assert_eq!(
        book.lookup("", Detail::Result).unwrap().verdict.score,
        Some(-1)
    );
}

#[test]
fn every_misere_opening_of_hex_4x4_wins_but_two() {
    let start = Scratch::new()
        .book("hex:4+misere", "")
        .lookup("start", Detail::Moves)
        .unwrap();
    let losing: Vec<_> = start
        .moves
        .iter()
        .flatten()
        .skip(start.winning_moves().count())
        .map(|mv| &mv.name)
        .collect();
    assert_eq!(losing, ["c2", "b3"]);
}

#[test]
fn white_wins_when_the_width_ends_in_1_4_5_7_or_8() {
    let any = Scratch::new().solve("pawns:any", "");
    for files in (1..=60).chain(9_995..=10_004) {
        let start = crate::common::open(&format!("pawns:{files}"))
            .book(vec![any.clone()])
            .unwrap()
            .lookup("", Detail::Moves)
            .unwrap();
        let white_wins = [1, 4, 5, 7, 8].contains(&(files % 10));
        let score = if white_wins { 1 } else { -1 };
        assert_eq!(start.verdict.score, Some(score), "{files}");
        assert_eq!(start.moves.unwrap().len(), files);
    }
}

#[test]
fn the_work_of_one_thread_is_pinned() {
    let scratch = Scratch::with(Job::new(Some(1)).unwrap().with_memory(1 << 30));
    let work = ["hex:5", "bridge:16", "pawns:12", "pawns:4x4"].map(|name| {
        scratch.solve(name, "");
        format!("{name} {:?}", scratch.job.progress().take_work())
    });
    assert_eq!(
        work,
        [
            r#"hex:5 {"dependent batches": 10500, "expansions": 158821, "nodes kept": 14118, "nodes made": 41219}"#,
            r#"bridge:16 {"dependent batches": 4217, "expansions": 229628, "nodes kept": 16704, "nodes made": 78585}"#,
            r#"pawns:12 {"dependent batches": 2468, "expansions": 74983, "nodes kept": 1129, "nodes made": 41881}"#,
            r#"pawns:4x4 {"keys": 10173, "moves": 16506, "probes": 3005}"#,
        ]
    );
}

/// A finding's data. Every example of the report must be a position that its game's table answers.
fn findings(topic: &str) -> impl Fn(&str) -> Value {
    let scratch = Scratch::new();
    let catalog = Catalog::standard();
    let findings = catalog
        .report(topic, &scratch.folder, &scratch.job)
        .unwrap()
        .findings;
    for example in findings
        .iter()
        .filter_map(|finding| finding.example.as_ref())
    {
        scratch
            .book(&example.game, "")
            .lookup(&example.position, Detail::Moves)
            .unwrap();
    }
    move |id| {
        findings
            .iter()
            .find(|finding| finding.id == id)
            .unwrap()
            .data
            .clone()
    }
}

#[test]
fn the_report_on_pawns() {
    let data = findings("pawns:6");
    assert_eq!(&data("winning_widths")["period"], &json!(10));
    assert_eq!(&data("winning_widths")["residues"], &json!([1, 4, 5, 7, 8]));
    assert_eq!(
        data("two_from_the_start"),
        json!({"possible": false, "start_scores": [-1, 1]})
    );
    assert_eq!(data("two_from_elsewhere")["possible"], true);
}

#[test]
fn the_report_on_bridge() {
    let data = findings("bridge:6");
    let matters: Vec<_> = data("lead_matters")
        .as_array()
        .unwrap()
        .iter()
        .map(|size| size["lead_matters"].clone())
        .collect();
    assert_eq!(matters, [0, 2, 4, 24, 72, 338]);
    assert_eq!(data("lead_advantage")["deals"], 0);
    assert!(
        data("ducking")["positions"]
            .as_array()
            .unwrap()
            .contains(&json!("5,4,2 6,3,1 w 5"))
    );
    assert!(
        data("how_to_tell")
            .as_array()
            .unwrap()
            .iter()
            .any(|test| test["false_alarms"] == 0 && test["misses"] == 0)
    );
    // With two cards, the 3 and 2 take a trick on lead, and off lead so do the 3 and 1.
    let weakest = data("weakest_hands");
    let hands = |on_lead: bool| {
        weakest
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["cards"] == 2 && row["on_lead"] == on_lead && row["tricks"] == 1)
            .unwrap()["hands"]
            .clone()
    };
    assert_eq!(hands(true), json!([[3, 2], [4, 1]]));
    assert_eq!(hands(false), json!([[3, 1]]));
}

#[test]
fn the_report_on_hex() {
    let data = findings("hex:4");
    assert_eq!(
        data("openings")[3]["winning"],
        json!(["d1", "c2", "b3", "a4"])
    );
    assert_eq!(
        data("swap")[1],
        json!({"game": "hex:2x2", "swap": ["b1", "a2"], "keep": ["a1", "b2"]})
    );
    assert_eq!(&data("length")[2]["plies"], &json!(5));
    assert_eq!(&data("length")[3]["plies"], &json!(9));
}
