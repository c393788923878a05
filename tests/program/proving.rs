//! `prove`, `review` and `htp`, as their users run them.

use serde_json::{Value, json};

use crate::common::{Run, Sandbox, data};

/// Runs the program with no tables, in a folder that holds `file` as `game.sgf`.
fn run(arguments: &str, input: &str, file: &[u8]) -> Run {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path().join("game.sgf"), file).unwrap();
    sandbox.feed(arguments, input.as_bytes())
}

/// The replies to a script of protocol commands.
fn replies(options: &str, script: &str, file: &[u8]) -> Vec<String> {
    let run = run(
        &format!("htp --quiet{options}"),
        &script.replace("; ", "\n"),
        file,
    );
    assert_eq!(run.code, 0, "{}", run.err);
    run.out
        .split_terminator("\n\n")
        .map(|reply| reply.trim_end().into())
        .collect()
}

const GAME: &[u8] = b"(;GM[11]SZ[3]PB[J\xf6rg];B[a1];W[c3];B[b2];W[b3];B[a3];W[b1];B[a2])";

#[test]
fn outside_answers_are_reproduced() {
    for (file, game) in [
        ("bridge_suits.tsv", "bridge:10:3"),
        ("hex_search.tsv", "hex:7x7"),
    ] {
        let cases: Vec<_> = data(file)
            .into_iter()
            .filter(|case| case[0] == game)
            .collect();
        let input: String = cases.iter().map(|case| format!("{}\n", case[1])).collect();
        let answers = run(&format!("prove {game} - --json"), &input, b"").lines();
        assert!(answers.len() == cases.len() && cases.len() >= 30);
        for (case, answer) in cases.iter().zip(answers) {
            let score = case[3].parse::<i32>().ok();
            assert_eq!(
                (&answer["outcome"], &answer["score"]),
                (&json!(case[2]), &json!(score)),
                "{}",
                case[1]
            );
        }
    }
}

#[test]
fn a_batch_answers_in_order_past_a_bad_line() {
    let run = run(
        "prove hex - --json",
        "\u{feff}.../.../... b\r\n\r\nb2\r\nB./.. W\r\n",
        b"",
    );
    let [first, bad, last] = &run.lines()[..] else {
        panic!("{}", run.out)
    };
    assert_eq!(
        (&first["basis"], &first["moves_complete"]),
        (&json!("search"), &json!(false))
    );
    assert_eq!((&bad["input_line"], run.code), (&json!(3), 2));
    assert_eq!(
        (&last["game"], &last["outcome"]),
        (&json!("hex:2x2"), &json!("win"))
    );
}

#[test]
fn the_time_limit_gives_unknown_and_exit_5() {
    let run = run("prove hex:11 --time-limit 100ms --json", "", b"");
    assert_eq!(
        (run.code, &run.lines()[0]["outcome"]),
        (5, &json!("unknown"))
    );
    assert!(run.err.contains("the same command resumes"));
}

#[test]
fn a_saved_game_is_read_at_any_ply() {
    for command in ["prove", "lookup"] {
        let position = |options: &str, file| {
            run(
                &format!("{command} hex:3 --json --file game.sgf{options}"),
                "",
                file,
            )
            .lines()[0]["position"]
                .clone()
        };
        assert_eq!(position("", GAME), "bw./bb./bww w");
        assert_eq!(position(" --ply 1", GAME), "b../.../... w");
        assert_eq!(position(" --ply 1 --to-move Black", GAME), "b../.../... b");
        assert_eq!(position(" --ply 1", b"1. a1 c3\r\n2. b2"), "b../.../... w");
    }
}

#[test]
fn bad_input_names_the_file_and_the_place() {
    let huge = vec![b' '; (16 << 20) + 1];
    for (arguments, file, code, message) in [
        (
            "prove hex --file game.sgf",
            &b"(;SZ[3]\n;B[a4])"[..],
            2,
            "game.sgf: line 2, column 3",
        ),
        (
            "review game.sgf",
            b"(;SZ[3]\n;B[a4])",
            2,
            "game.sgf: line 2, column 3",
        ),
        ("review game.sgf", b"a1 b2", 2, "--game"),
        (
            "prove hex:4 --file game.sgf",
            GAME,
            2,
            "game.sgf: there are 3 rows, not 4",
        ),
        (
            "prove hex --file game.sgf --ply 8",
            GAME,
            2,
            "ends at ply 7",
        ),
        (
            "prove hex --file game.sgf --to-move red",
            GAME,
            2,
            "not a player",
        ),
        ("prove hex:3 --file game.sgf", b"", 2, "empty"),
        (
            "review game.sgf --game hex:4",
            GAME,
            2,
            "game.sgf: there are 3 rows, not 4",
        ),
        ("prove hex --file game.sgf", &huge, 6, "at most 16 MiB"),
        ("prove hex --file none.sgf", b"", 2, "cannot read none.sgf"),
        ("prove hex:3 - --ply 1", b"", 2, "for one position"),
    ] {
        run(arguments, "", file).exits(code, message);
    }
}

/// On 3x3, a1 loses, and b2 is White's only answer to it.
#[test]
fn a_review_names_the_moves_that_threw_away_a_win() {
    let review = run("review game.sgf --json", "", GAME).lines().remove(0);
    let mistakes = review["mistakes"].as_array().unwrap();
    assert_eq!(
        mistakes
            .iter()
            .map(|it| json!([it["ply"], it["move"]]))
            .collect::<Value>(),
        json!([[1, "a1"], [2, "c3"]])
    );
    assert_eq!(
        (&review["reviewed_from"], &mistakes[1]["better"]),
        (&json!(1), &json!(["b2"]))
    );
    let typed = run("review game.sgf --game hex:3", "", b"a1 c3").out;
    assert!(
        typed.contains("2. white c3 turned a win into a loss; b2 would have kept it"),
        "{typed}"
    );
    let stopped = run(
        "review game.sgf --json --time-limit 100ms",
        "",
        b"(;SZ[13];B[a1];W[m13])",
    );
    assert_eq!(
        (stopped.code, &stopped.lines()[0]["reviewed_from"]),
        (5, &json!(3))
    );
}

#[test]
fn the_protocol_solves_as_benzene_does() {
    let script = "7 boardsize 3 3; param_dfpn threads 4; # a comment; dfpn-solver-find-winning black; PLAY B A1\r; \
                  dfpn-solve-state white; dfpn-solve-state b; dfpn-solve-state; undo; boardsize 3 2; play w c2; \
                  all_legal_moves; loadsgf game.sgf; final_score; genmove w; undo; final_score; quit; name";
    let expected = "=7|=|=  c1 a2 b2 c2 a3|=|= white|= black|= white|=|=|=|=  a1 b1 c1 a2 b2|=|= B+|= resign|=|= cannot score|=";
    assert_eq!(replies("", script, GAME).join("|"), expected);
}

#[test]
fn a_bad_line_gets_its_number_and_the_engine_goes_on() {
    let long = "x".repeat(2 << 20);
    let bad = [
        "fly",
        "play b",
        "play red a1",
        "play b z9",
        "boardsize 20",
        "boardsize x",
        "undo",
        "loadsgf none",
        "9",
        &long,
    ];
    let replies = replies("", &format!("{}; name", bad.join("; ")), b"");
    for (number, reply) in (1..).zip(&replies[..bad.len()]) {
        assert!(
            reply.starts_with('?') && reply.ends_with(&format!("(line {number})")),
            "{reply}"
        );
    }
    assert_eq!(replies[bad.len()..], ["= Foregone"]);
}

#[test]
fn genmove_hurries_when_winning_and_plays_on_when_lost_or_unsure() {
    let script = "boardsize 4; play-game b1 a1 b2 d1 b3 d2; reg_genmove w; genmove b; final_score";
    let won = replies("", script, b"");
    assert!(
        won[2].len() == 4 && ["= a4", "= b4"].contains(&&*won[3]) && won[4] == "= B+",
        "{won:?}"
    );
    let unsure = replies(
        " --time-limit 50ms",
        "boardsize 9; genmove b; dfpn-solve-state w",
        b"",
    );
    assert!(
        unsure[1].len() == 4 && unsure[2].starts_with("? unknown"),
        "{unsure:?}"
    );
}
