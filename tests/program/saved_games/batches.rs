//! `lookup -` and `prove -` on what `export`, spreadsheets and people write.

use serde_json::json;

use super::{fields, utf_16};
use crate::common::Sandbox;

const RESULT: [&str; 4] = ["position", "to_move", "outcome", "score"];

/// A table with its cells separated and quoted in another way, and with CRLF.
fn saved_again(table: &str, delimiter: u8, quotes: csv::QuoteStyle, change: fn(&mut Vec<String>)) -> String {
    let mut builder = csv::WriterBuilder::new();
    let mut writer =
        builder.delimiter(delimiter).quote_style(quotes).terminator(csv::Terminator::CRLF).from_writer(vec![]);
    for row in csv::ReaderBuilder::new().has_headers(false).from_reader(table.as_bytes()).records() {
        let mut cells = row.unwrap().iter().map(String::from).collect();
        change(&mut cells);
        writer.write_record(cells).unwrap();
    }
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

#[test]
fn every_games_export_is_read_back() {
    let sandbox = Sandbox::new();
    for (game, asked) in [
        ("hex:2x3+misere", "hex+misere"),
        ("pawns:3", "pawns:3x3"),
        ("bridge:3", "bridge:5"),
        ("bridge:3:2", "bridge"),
        ("nim:9", "nim"),
        ("wythoff:6", "wythoff"),
        ("puppies-kittens:4", "puppies-kittens:4"),
        ("queens-move:4", "queens-move"),
        ("maharaja:4", "maharaja:9"),
        ("grundy:9", "grundy"),
        ("octal:0.77:9", "octal:.77"),
        ("subtraction:1,3:9", "subtraction:1,3"),
        ("chomp:2x3", "chomp"),
        ("domineering:2x3", "domineering"),
        ("mnk:2x3:2", "mnk::2"),
        ("positional:@example", "positional:@example"),
        ("poset:@example", "poset:@example"),
        ("graph:@example", "graph:@example"),
        ("slide:2x3", "slide"),
        ("hive:QB", "hive:QB"),
    ] {
        sandbox.run(&format!("solve {game}")).ok();
        let export = format!("export {game} --sample 25 --moves");
        let table = sandbox.run(&export).ok().out;
        let objects = sandbox.run(&format!("{export} --json")).ok();
        let expected = fields(&objects.lines(), &RESULT);
        for (command, name, input) in
            [("lookup", game, &table), ("lookup", asked, &objects.out), ("prove", asked, &table)]
        {
            let answers = sandbox.feed(&format!("{command} {name} - --json"), input.as_bytes()).ok().lines();
            assert_eq!(fields(&answers, &RESULT), expected, "{command} {name}");
        }
    }
}

#[test]
fn an_export_is_read_as_a_spreadsheet_saves_it_again() {
    let sandbox = Sandbox::new();
    for game in ["hex:3", "wythoff:6"] {
        sandbox.run(&format!("solve {game}")).ok();
        let export = format!("export {game} --sample 9");
        let table = sandbox.run(&export).ok().out;
        let expected = fields(&sandbox.run(&format!("{export} --json")).ok().lines(), &RESULT);
        let plainly = |delimiter, change| saved_again(&table, delimiter, csv::QuoteStyle::Necessary, change);
        for input in [
            plainly(b';', |_| {}).into_bytes(),
            utf_16(&plainly(b'\t', |_| {})),
            saved_again(&table, b',', csv::QuoteStyle::Always, |_| {}).into_bytes(),
            plainly(b',', |cells| cells.reverse()).into_bytes(),
            plainly(b',', |cells| cells.insert(0, String::new())).into_bytes(),
            plainly(b',', |cells| *cells = vec![cells[1].clone()]).into_bytes(),
            format!("\u{feff}My sample,,,\n,,,\n{},,,\n", table.replace("game,position", "Game, Position"))
                .into_bytes(),
            format!("sep=;\n{}", plainly(b';', |_| {})).into_bytes(),
            table.split_once('\n').unwrap().1.into(),
        ] {
            let answers = sandbox.feed(&format!("lookup {game} - --json"), &input).ok().lines();
            assert_eq!(fields(&answers, &RESULT), expected, "{}", String::from_utf8_lossy(&input));
        }
    }
}

#[test]
fn a_row_of_another_game_is_refused() {
    let sandbox = Sandbox::new();
    for (asked, named, position) in [
        ("hex:2", "hex:2x2+misere", "../.. b"),
        ("hex", "hex:2x2+misere", "../.. b"),
        ("hex+misere", "hex:2x2", "../.. b"),
        ("hex:2", "hex:3x3", "a1"),
        ("hex:2", "mnk:2x2:2", "../.. b"),
        ("hex:2", "chess", "a1"),
        ("mnk::2", "mnk:3x3:3", ".../.../... x"),
        ("octal:0.77", "octal:0.137:9", "5"),
        ("octal:0.77:9", "octal:0.137:9", "5"),
        ("nim", "wythoff:9", "3"),
        ("slide:2x3", "slide:3x2", "1 2 3 4 5 0"),
        ("hive:QB", "hive:QB+no-repetition", "wB1"),
    ] {
        let input = format!("game,position\n{named},{position}\n{}\n", json!({"game": named, "position": position}));
        for command in ["lookup", "prove"] {
            let run = sandbox.feed(&format!("{command} {asked} - --json"), input.as_bytes());
            let answers = run.exits(2, &format!("the row is of the game '{named}'")).lines();
            assert_eq!(fields(&answers, &["input_line", "code"]), json!([[2, 2], [3, 2]]), "{asked}");
        }
    }
}

#[test]
fn a_faulty_row_is_named_and_the_rest_are_answered() {
    let input = b"game,position\nnim,3,4\nnim,\n{\"code\":2}\nnim,\"3,4\"\n";
    let run = Sandbox::new().feed("lookup nim - --json", input);
    let run =
        run.exits(2, "line 2: the row has 3 cells").exits(2, "line 3: the row has no position").exits(2, "line 4");
    assert_eq!(fields(&run.lines()[3..], &["input_line", "outcome"]), json!([[5, "win"]]));
}

#[test]
fn a_move_that_is_named_position_is_no_heading() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path().join("moves.txt"), "a position\nposition z\n").unwrap();
    let answers = sandbox.feed("lookup graph:moves.txt - --json", b"position\n").ok().lines();
    assert_eq!(fields(&answers, &["position", "outcome"]), json!([["position", "win"]]));
}

#[test]
fn every_answer_keeps_the_place_of_its_line() {
    let sandbox = Sandbox::new();
    let input = b"position\nb1\n\n \nz9\n,,\n(;SZ[2];B[a1])\n#2,b1\n";
    for command in ["prove", "lookup"] {
        let answers = sandbox.feed(&format!("{command} hex:2 - --json"), input).exits(2, "line 5").lines();
        let expected = json!([[2, "loss"], [5, null], [7, "win"], [8, "loss"]]);
        assert_eq!(fields(&answers, &["input_line", "outcome"]), expected);
        let text = sandbox.feed(&format!("{command} hex:2 -"), input).out;
        let starts: Vec<_> = text.lines().map(|line| line.split('\t').next().unwrap()).collect();
        assert_eq!(starts, [".b/.. w", "error", "b./.. w", ".b/.. w"]);
    }
}

#[test]
fn a_long_batch_is_numbered_across_threads() {
    let input = "a1\n\n".repeat(500);
    let answers = Sandbox::new().feed("lookup hex:2 - --json --threads 2", input.as_bytes()).ok().lines();
    let numbers: Vec<_> = answers.iter().map(|answer| answer["input_line"].as_u64().unwrap()).collect();
    assert_eq!(numbers, Vec::from_iter((1..1000).step_by(2)));
}
