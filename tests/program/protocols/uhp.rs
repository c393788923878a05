//! `uhp`, asked as Mzinga's viewer and match runners ask it.

use super::Session;
use crate::common::Sandbox;

const OPENING: &str = r"Base;InProgress;White[3];wG1;bG1 wG1-;wQ -wG1;bQ bG1-";
/// Both queens step aside and back, so the second round brings the opening's position for the third
/// time.
const ROUND: [&str; 4] = [r"wQ \wG1", "bQ bG1/", "wQ -wG1", "bQ bG1-"];

fn start(sandbox: &Sandbox, options: &str) -> Session {
    let mut engine = Session::start(sandbox, &format!("uhp {options}"), "ok");
    assert!(engine.reply().starts_with("id Foregone"));
    engine
}

/// Plays rounds from the opening, and asks for the legal moves before each move, as the viewer
/// does. Gives the last GameString.
fn repeat(engine: &mut Session, rounds: usize) -> String {
    let mut game = engine.ask(&format!("newgame {OPENING}"));
    for name in ROUND.repeat(rounds) {
        assert!(game.starts_with("Base;InProgress;"), "{game}");
        assert!(engine.ask("validmoves").contains(';'));
        game = engine.ask(&format!("play {name}"));
    }
    game
}

#[test]
fn by_default_play_goes_on_past_a_third_occurrence() {
    let sandbox = Sandbox::new();
    let mut engine = start(&sandbox, "");
    assert_eq!(
        engine.ask("options get ThreefoldRepetition"),
        "ThreefoldRepetition;bool;False;False"
    );
    let game = repeat(&mut engine, 4);
    assert!(game.starts_with("Base;InProgress;White[11];"), "{game}");
    assert_eq!(engine.ask(&format!("newgame {game}")), game);
    let best = engine.ask("bestmove depth 1");
    assert!(
        engine
            .ask(&format!("play {best}"))
            .starts_with("Base;InProgress;Black[11];")
    );
}

#[test]
fn a_match_runner_can_have_the_draw_by_a_flag_or_an_option() {
    let sandbox = Sandbox::new();
    let mut by_option = start(&sandbox, "");
    by_option.ask("options set ThreefoldRepetition True");
    for mut engine in [by_option, start(&sandbox, "--threefold-repetition")] {
        assert!(repeat(&mut engine, 2).starts_with("Base;Draw;White[7];"));
        assert!(engine.ask("validmoves").starts_with("err the game is over"));
        engine.ask("options set ThreefoldRepetition False");
        assert!(
            engine
                .ask(&format!("play {}", ROUND[0]))
                .starts_with("Base;InProgress;Black[7];")
        );
    }
}

#[test]
fn a_game_that_was_drawn_by_repetition_loads_as_a_draw() {
    let sandbox = Sandbox::new();
    let drawn = repeat(&mut start(&sandbox, "--threefold-repetition"), 2);
    let mut engine = start(&sandbox, "");
    assert_eq!(engine.ask(&format!("newgame {drawn}")), drawn);
    assert!(engine.ask("validmoves").starts_with("err the game is over"));
    assert!(
        engine
            .ask(&format!(
                "newgame {}",
                OPENING.replace("InProgress", "Draw")
            ))
            .starts_with("err ")
    );
    assert!(repeat(&mut engine, 2).starts_with("Base;InProgress;"));
}

#[test]
fn a_depth_of_zero_gives_a_legal_move() {
    let sandbox = Sandbox::new();
    let mut engine = start(&sandbox, "");
    for game in ["Base+MLP", OPENING] {
        engine.ask(&format!("newgame {game}"));
        let best = engine.ask("bestmove depth 0");
        assert!(
            engine.ask("validmoves").split(';').any(|name| name == best),
            "{best}"
        );
    }
}
