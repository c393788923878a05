//! The program against the known answers and the published results in `data/`.

use std::collections::BTreeMap;

use crate::common::{Sandbox, data};

/// Returns the folder, with the tables that it built.
fn check_cases(file: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let mut by_game = BTreeMap::<_, Vec<_>>::new();
    for row in data(file) {
        by_game.entry(row[0].clone()).or_default().push(row);
    }
    for (game, rows) in by_game {
        sandbox.run(&format!("solve {game}")).ok();
        let input: String = rows.iter().map(|row| format!("{}\n", row[1])).collect();
        let answers = sandbox
            .feed(&format!("lookup {game} - --json"), input.as_bytes())
            .ok()
            .lines();
        assert_eq!(answers.len(), rows.len());
        for (row, answer) in rows.iter().zip(answers) {
            for claim in [&answer].into_iter().chain(answer["moves"].get(0)) {
                assert_eq!(
                    (claim["outcome"].as_str(), claim["score"].as_i64()),
                    (Some(&*row[2]), row[3].parse().ok()),
                    "{row:?}"
                );
            }
        }
    }
    sandbox
}

#[test]
fn hex_cases() {
    check_cases("hex.tsv");
}

#[test]
fn pawns_cases() {
    check_cases("pawns.tsv");
}

#[test]
fn bridge_cases() {
    check_cases("bridge.tsv");
}

#[test]
fn bridge_counts() {
    let sandbox = Sandbox::new();
    sandbox.run("solve bridge:26").ok();
    for row in data("bridge_counts.tsv") {
        let stats = sandbox.json(&format!("stats bridge:{}", row[0]));
        let counts = stats["counts"]
            .as_array()
            .unwrap()
            .iter()
            .rev()
            .map(|count| count["positions"].as_str().unwrap());
        assert_eq!(counts.collect::<Vec<_>>().join(" "), row[1]);
    }
}

#[test]
fn quick_tables_have_their_published_digests() {
    let sandbox = Sandbox::new();
    sandbox
        .run("solve hex:4..5 pawns:12 pawns:any pawns:4x5 bridge:13 hex:4+misere")
        .ok();
    let checked = sandbox.run("verify --json").ok().lines();
    assert_eq!(
        checked
            .iter()
            .filter(|table| table["published"] == true)
            .count(),
        7,
        "{checked:?}"
    );
}

#[test]
#[ignore = "slow; .ci/run has it"]
fn hex_6x6_is_right_counted_and_proved() {
    let sandbox = check_cases("hex6.tsv");
    assert_eq!(
        sandbox.json("stats hex:6")["counts"][0]["positions"],
        "15808854439580633"
    );
    let checked = sandbox.json("verify hex:6 --deep");
    assert!(
        checked["exhaustive"] == true && checked["published"] == true,
        "{checked}"
    );
}

#[test]
#[ignore = "slow; .ci/run has it"]
fn perfect_play_on_hex_5x5() {
    let length = &Sandbox::new().json("report hex")["findings"][2]["data"][4];
    assert_eq!(
        (&length["plies"], &length["openings"]),
        (&13.into(), &serde_json::json!(["d2", "c3", "b4"]))
    );
}
