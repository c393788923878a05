//! `htp`, asked as HexGui and Benzene's scripts ask it.

use std::{fs, thread, time::Duration};

use super::Session;
use crate::common::Sandbox;

const INTERRUPTED: &str = "? unknown: interrupted";
const OUT_OF_TIME: &str = "? unknown: stopped at the time limit";

fn start(sandbox: &Sandbox, options: &str) -> Session {
    Session::start(sandbox, &format!("htp {options}"), "")
}

impl Session {
    /// Sends commands that are separated by semicolons, all of which must succeed. Gives the text
    /// of the last reply.
    #[track_caller]
    fn run(&mut self, commands: &str) -> String {
        let mut reply = String::new();
        for command in commands.split("; ") {
            reply = self.ask(command);
            assert!(reply.starts_with('='), "{command}: {reply}");
        }
        reply[1..].trim().to_owned()
    }

    #[track_caller]
    fn expect_failure(&mut self, start: &str) {
        let reply = self.reply();
        assert!(reply.starts_with(start), "{reply}");
    }

    /// The rows that `showboard` draws, as in `.B./.../...`.
    fn board(&mut self) -> String {
        let drawn = self.run("showboard");
        let rows: Vec<String> = drawn
            .lines()
            .skip(1)
            .map(|row| row.split_whitespace().skip(1).collect())
            .collect();
        rows.join("/")
    }
}

#[test]
fn the_stop_button_ends_any_search_and_the_engine_goes_on() {
    let sandbox = Sandbox::new();
    let mut engine = start(&sandbox, "--time-limit 1h");
    assert_eq!(
        engine.run("gogui-interrupt; known_command gogui-interrupt"),
        "true"
    );
    engine.run("boardsize 11 11; clear_board; play black a1; param_dfpn use_guifx 1");
    for search in ["dfpn-solve-state white", "dfpn-solver-find-winning white"] {
        engine.send(search);
        thread::sleep(Duration::from_millis(100));
        engine.send("# interrupt");
        engine.expect_failure(INTERRUPTED);
    }
    engine.send("genmove white\r\n#Interrupt\r");
    let reply = engine.reply();
    assert!(reply.starts_with("= "), "{reply}");
    assert_eq!(engine.board().matches('W').count(), 1);
    assert_eq!(
        engine.run("undo; undo; boardsize 5; play b a1; dfpn-solve-state white"),
        "white"
    );
}

#[test]
fn an_interrupt_reaches_only_the_latest_search_before_it() {
    let sandbox = Sandbox::new();
    let mut engine = start(&sandbox, "");
    engine.run("boardsize 5; play b a1");
    engine.send(
        "# interrupt\ndfpn-solve-state w\nboardsize 11\ndfpn-solve-state b\nname\n# interrupt",
    );
    assert_eq!([engine.reply(), engine.reply()], ["= white", "="]);
    engine.expect_failure(INTERRUPTED);
    assert_eq!(engine.reply(), "= Foregone");

    engine.send("dfpn-solve-state b\ndfpn-solve-state w\n# interrupt\n# interrupt\n# interrupt");
    engine.expect_failure(INTERRUPTED);
    engine.expect_failure(INTERRUPTED);
    assert_eq!(
        engine.run("boardsize 5; play b b1; dfpn-solve-state w"),
        "white"
    );
}

#[test]
fn quit_ends_the_program_while_its_input_is_open() {
    let sandbox = Sandbox::new();
    let mut engine = start(&sandbox, "");
    assert!(
        engine
            .ask("quit now")
            .starts_with("? quit takes no arguments")
    );
    assert_eq!(engine.ask("3 quit"), "=3");
    let _open_input = engine.child.stdin.take();
    assert!(engine.child.wait().unwrap().success());
}

#[test]
fn the_solving_commands_keep_the_shorter_time_limit() {
    let sandbox = Sandbox::new();
    for (options, seconds) in [
        ("", "0.05"),
        ("--time-limit 1h", "0.05"),
        ("--time-limit 50ms", "3600"),
    ] {
        let mut engine = start(&sandbox, options);
        assert_eq!(engine.run("param_dfpn"), "[string] timelimit 0");
        engine.run(&format!("param_dfpn timelimit {seconds}"));
        for bad in ["-1", "soon", "NaN", "1e99", ""] {
            assert!(
                engine
                    .ask(&format!("param_dfpn timelimit {bad}"))
                    .contains("is not a number of seconds")
            );
        }
        assert_eq!(
            engine.run("param_dfpn"),
            format!("[string] timelimit {seconds}")
        );
        for search in ["dfpn-solve-state b", "dfpn-solver-find-winning b"] {
            engine.send(search);
            engine.expect_failure(OUT_OF_TIME);
        }
    }
    let mut engine = start(&sandbox, "");
    engine.run("boardsize 5; play b a1; param_dfpn timelimit 0.000001; param_dfpn timelimit 0");
    assert_eq!(engine.run("dfpn-solve-state w"), "white");
}

#[test]
fn every_entry_of_the_analysis_menu_works() {
    let sandbox = Sandbox::new();
    let mut engine = start(&sandbox, "");
    let menu = engine.run("boardsize 2; play b a1; hexgui-analyze_commands");
    for entry in menu.lines() {
        engine.run(&entry.rsplit('/').next().unwrap().replace("%m", "white"));
    }
    assert_eq!(engine.run("all_legal_moves black"), "b1 a2 b2");
    assert!(
        engine
            .ask("all_legal_moves red")
            .contains("is not a player")
    );
}

#[test]
fn clocks_are_set_shown_and_charged() {
    let sandbox = Sandbox::new();
    let mut engine = start(&sandbox, "");
    assert_eq!(
        engine.run("boardsize 3; time_left"),
        "Black: unlimited, White: unlimited"
    );
    assert_eq!(
        engine.run("time_left w 90.5 0; time_left b -2; time_left"),
        "Black: 0, White: 90"
    );
    assert_eq!(
        engine.run("param_game game_time 600; time_left"),
        "Black: 600, White: 600"
    );
    assert_eq!(engine.run("reg_genmove w; genmove b; time_left w"), "600");
    assert!(engine.run("time_left b").parse::<u32>().unwrap() < 600);
    assert_eq!(
        engine.run("clear_board; time_left"),
        "Black: 600, White: 600"
    );
}

#[test]
fn the_next_colour_tells_which_swap_was_meant() {
    let sandbox = Sandbox::new();
    let mut engine = start(&sandbox, "");
    engine.run("boardsize 3; play b b1; play w swap-pieces");
    assert_eq!(
        engine.run("all_legal_moves white"),
        "a1 c1 a2 b2 c2 a3 b3 c3"
    );
    assert_eq!(
        engine.run("all_legal_moves black"),
        "a1 b1 c1 b2 c2 a3 b3 c3"
    );
    engine.run("play w c3");
    assert_eq!(engine.board(), ".B./.../..W");
    engine.run("undo; play b c3");
    assert_eq!(engine.board(), ".../W../..B");
}

#[test]
fn a_swap_from_an_old_hexgui_or_on_a_rectangle_mirrors_nothing() {
    let sandbox = Sandbox::new();
    let mut engine = start(&sandbox, "");
    engine.run("boardsize 3 2; play b c1; play w swap-pieces");
    assert_eq!(engine.board(), "..B/...");
    engine.run("play-game c1 swap-pieces a2");
    assert_eq!(engine.board(), "..B/W..");

    engine.run("hexgui-analyze_commands; boardsize 3 3; play black b1; play white swap-pieces");
    assert_eq!(engine.board(), ".B./.../...");
    assert_eq!(engine.run("dfpn-solve-state black"), "black");
    engine.run("undo");
    assert_eq!(engine.board(), ".B./.../...");
}

#[test]
fn genmove_swaps_exactly_the_winning_openings() {
    let sandbox = Sandbox::new();
    let mut engine = start(&sandbox, "--time-limit 1h");
    assert_ne!(
        engine.run("boardsize 3; play b b2; genmove w"),
        "swap-pieces"
    );
    assert!(
        engine
            .run("param_game allow_swap 1; param_game")
            .starts_with("[bool] allow_swap 1\n")
    );
    for (size, winning) in [
        ("3", "c1 a2 b2 c2 a3"),
        ("3 2", "a1 b1 c1 a2 b2 c2"),
        ("2 3", ""),
    ] {
        let cells = engine.run(&format!("boardsize {size}; all_legal_moves"));
        assert_eq!(engine.run("dfpn-solver-find-winning b"), winning);
        let mut swapped = Vec::new();
        for cell in cells.split(' ') {
            if engine.run(&format!("clear_board; play b {cell}; genmove w")) == "swap-pieces" {
                swapped.push(cell);
            }
        }
        assert_eq!(swapped.join(" "), winning, "{size}");
    }
    // Neither reading of a swap allows a second one. The last is how HexGui sets up the board after
    // a user's swap.
    for game in [
        "play b b2; genmove w; genmove w",
        "play b b2; genmove w; genmove b",
        "play w b2; genmove b",
    ] {
        assert_eq!(
            engine.run(&format!("boardsize 3; {game}")).len(),
            2,
            "{game}"
        );
    }
}

#[test]
fn an_unproved_opening_is_swapped_only_where_the_shape_of_the_board_decides() {
    let sandbox = Sandbox::new();
    let mut engine = start(&sandbox, "--allow-swap --time-limit 20ms");
    assert_ne!(
        engine.run("boardsize 11; play b f6; genmove w"),
        "swap-pieces"
    );
    assert_eq!(
        engine.run("boardsize 12 11; play b a1; genmove w"),
        "swap-pieces"
    );
}

#[test]
fn hexgui_stays_in_step_when_it_goes_back_over_the_engines_swap() {
    let sandbox = Sandbox::new();
    let mut engine = start(&sandbox, "--allow-swap");
    assert_eq!(
        engine.run("hexgui-analyze_commands; boardsize 3 3; play black c1; genmove white"),
        "swap-sides"
    );
    assert_eq!(engine.board(), "..B/.../...");
    assert_eq!(engine.run("genmove white").len(), 2);
    // It sends one `undo` for each stone, and none for the swap.
    engine.run("undo; undo");
    assert_eq!(engine.board(), ".../.../...");
    assert_eq!(engine.run("play black b2; genmove white"), "swap-sides");
}

#[test]
fn a_lower_level_errs_and_follows_its_seed() {
    let sandbox = Sandbox::new();
    let openings = |options: &str| {
        let mut engine = start(&sandbox, options);
        Vec::from_iter((0..20).map(|_| engine.run("boardsize 3; genmove b")))
    };
    let is_winning = |cell: &String| ["c1", "a2", "b2", "c2", "a3"].contains(&cell.as_str());
    assert!(openings("--level perfect").iter().all(is_winning));
    let random = openings("--level 0 --seed 1");
    assert!(!random.iter().all(is_winning));
    assert_eq!(random, openings("--level 0 --seed 1"));
    assert_ne!(random, openings("--level 0 --seed 2"));
    sandbox
        .run("htp --level 11")
        .exits(2, "a level is from 0 to 10");
}

#[test]
fn a_damaged_table_is_reported_and_the_engine_goes_on() {
    let sandbox = Sandbox::new();
    sandbox.run("solve hex:3 --threads 1").ok();
    let table = &sandbox.files("fgt")[0];
    let whole = fs::read(table).unwrap();
    fs::write(table, &whole[..whole.len() / 2]).unwrap();
    sandbox.run("lookup hex:3 a1").exits(4, "damaged");

    let mut engine = start(&sandbox, "");
    engine.run("boardsize 3; play b a1");
    for command in [
        "dfpn-solve-state w",
        "dfpn-solver-find-winning w",
        "genmove w",
    ] {
        engine.run("dfpn-clear-tt");
        let reply = engine.ask(command);
        assert!(
            reply.starts_with("? table error: ") && reply.contains("hex_3x3"),
            "{reply}"
        );
        assert_eq!(engine.board(), "B../.../...");
        assert_eq!(
            engine.run(command),
            if command == "dfpn-solve-state w" {
                "white"
            } else {
                "b2"
            }
        );
    }
}

#[test]
fn a_file_name_may_be_quoted() {
    let sandbox = Sandbox::new();
    fs::write(
        sandbox.path().join("game #1.sgf"),
        "(;GM[11]SZ[2];B[a1];W[b2])",
    )
    .unwrap();
    let mut engine = start(&sandbox, "");
    engine.run("loadsgf \"game #1.sgf\" 1 # the \"opening\"");
    assert_eq!(engine.board(), "B./..");
}

/// The referee follows Benzene's tournament script: after a swap the engines change colours, and
/// White moves again.
#[test]
fn under_the_swap_rule_the_second_player_beats_any_seeded_opponent() {
    let sandbox = Sandbox::new();
    let mut engines = [
        start(&sandbox, "--level 4 --seed 14"),
        start(&sandbox, "--time-limit 1h"),
    ];
    let mut swaps = 0;
    for size in ["3", "3", "3 2", "2 3"].repeat(4) {
        for engine in &mut engines {
            engine.run(&format!("boardsize {size}; param_game allow_swap 1"));
        }
        let mut colours = ["b", "w"];
        for turn in [0, 1].into_iter().cycle() {
            let name = engines[turn].run(&format!("genmove {}", colours[turn]));
            if name == "resign" {
                break;
            }
            engines[1 - turn].run(&format!("play {} {name}", colours[turn]));
            if name == "swap-pieces" {
                colours.reverse();
                swaps += 1;
            }
        }
        assert_eq!(engines[0].board(), engines[1].board());
        assert_eq!(
            engines[0].run("final_score"),
            colours[1].to_uppercase() + "+",
            "{size}"
        );
    }
    assert!((1..16).contains(&swaps));
}
