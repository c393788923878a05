//! The commands of the Hex text protocol, and the game that they act on.

use std::time::Duration;

use foregone_engine::{
    Error, Outcome, Result,
    games::hex::Sheet,
    rules::{Game, Notation, text},
};

use super::solver::Solver;
use crate::{context::Context, question};

const USUAL_SIDE: usize = 11;
const MOVE_TIME: Duration = Duration::from_secs(10);
/// A move may take this share of the time on its player's clock.
const CLOCK_SHARE: u32 = 10;
/// The most moves in a game, passes included.
const MAX_MOVES: usize = 10_000;

/// Each command and its arguments, of which those in brackets may be left out.
const COMMANDS: [(&str, &str); 24] = [
    ("all_legal_moves", ""),
    ("boardsize", "COLUMNS [ROWS]"),
    ("clear_board", ""),
    ("dfpn-clear-tt", ""),
    ("dfpn-solve-state", "[COLOUR] [PHI] [DELTA]"),
    ("dfpn-solver-find-winning", "COLOUR"),
    ("final_score", ""),
    ("genmove", "COLOUR"),
    ("hexgui-analyze_commands", ""),
    ("known_command", "COMMAND"),
    ("list_commands", ""),
    ("loadsgf", "FILE [MOVES]"),
    ("name", ""),
    ("param_dfpn", "[NAME] [VALUE]"),
    ("param_game", "[NAME] [VALUE]"),
    ("play", "COLOUR MOVE"),
    ("play-game", "[MOVE...]"),
    ("protocol_version", ""),
    ("quit", ""),
    ("reg_genmove", "COLOUR"),
    ("showboard", ""),
    ("time_left", "COLOUR [SECONDS] [STONES]"),
    ("undo", ""),
    ("version", ""),
];

/// The entries of HexGui's analysis menu: the kind of answer, a label and the command.
const ANALYSES: &str = "\
string/Show Board/showboard
string/Final Score/final_score
plist/All Legal Moves/all_legal_moves
string/Solve State/dfpn-solve-state %m
plist/Find Winning Moves/dfpn-solver-find-winning %m
none/Forget Proofs/dfpn-clear-tt";

pub struct Engine<'a> {
    context: &'a Context,
    solver: Solver<'a>,
    sheet: Sheet,
    /// The board before each move.
    earlier: Vec<Sheet>,
    /// The time left for Black and for White, where it has been told.
    clocks: [Option<Duration>; 2],
}

/// Benzene's tuning parameters all start alike.
fn is_parameter(command: &str) -> bool {
    command.starts_with("param_")
}

fn number<T: std::str::FromStr>(word: &str) -> Result<T> {
    word.parse().map_err(|_| Error::Input(format!("{} is not a whole number", text::quote(word))))
}

fn mover(sheet: &Sheet) -> &'static str {
    sheet.game().mover(&sheet.position())
}

impl<'a> Engine<'a> {
    pub fn new(context: &'a Context) -> Result<Engine<'a>> {
        let (solver, sheet) = (Solver::new(context), Sheet::new(USUAL_SIDE, USUAL_SIDE)?);
        Ok(Engine { context, solver, sheet, earlier: Vec::new(), clocks: [None; 2] })
    }

    /// The reply to a command. One that fails changes nothing.
    pub fn run(&mut self, command: &str, arguments: &[&str]) -> Result<String> {
        let (game, at) = (self.sheet.game(), self.sheet.position());
        Ok(match (command, arguments) {
            ("name", []) => "Foregone".into(),
            ("version", []) => env!("CARGO_PKG_VERSION").into(),
            ("protocol_version", []) => "2".into(),
            ("list_commands", []) => COMMANDS.map(|(name, _)| name).join("\n"),
            ("known_command", [name]) => (is_parameter(name) || COMMANDS.iter().any(|it| it.0 == *name)).to_string(),
            ("hexgui-analyze_commands", []) => ANALYSES.into(),
            ("showboard", []) => format!("\n{}", game.draw(&at)),
            ("all_legal_moves", []) => {
                game.legal_moves(&at).iter().map(|&mv| format!(" {}", game.show_move(&at, mv))).collect()
            }
            ("final_score", []) => self.sheet.winner().map_or("cannot score".into(), |it| it[..1].to_uppercase() + "+"),
            ("genmove" | "reg_genmove", [colour]) => {
                let sheet = self.sheet.for_player(colour)?;
                let name = self.solver.choose(&sheet, self.time_for(&sheet))?;
                if let Some(name) = name.as_ref().filter(|_| command == "genmove") {
                    self.play(&sheet, name)?;
                }
                name.unwrap_or("resign".into())
            }
            ("dfpn-solve-state", [] | [_] | [_, _] | [_, _, _]) => {
                let sheet = self.sheet.for_player(arguments.first().unwrap_or(&mover(&self.sheet)))?;
                let wins = self.solver.prove(&sheet, false)?.verdict.outcome == Outcome::Win;
                if wins == (mover(&sheet) == "black") { "black" } else { "white" }.into()
            }
            ("dfpn-solver-find-winning", [colour]) => {
                let answer = self.solver.prove(&self.sheet.for_player(colour)?, true)?;
                let mut cells: Vec<_> = answer.winning_moves().collect();
                cells.sort_by_key(|cell| text::read_square(cell));
                cells.into_iter().map(|cell| format!(" {cell}")).collect()
            }
            ("time_left", [colour]) => self.clocks[Engine::clock(&self.sheet.for_player(colour)?)]
                .map_or(String::new(), |left| left.as_secs().to_string()),
            _ => self.obey(command, arguments).map(|()| String::new())?,
        })
    }

    /// Carries out a command that has nothing to reply.
    fn obey(&mut self, command: &str, arguments: &[&str]) -> Result<()> {
        match (command, arguments) {
            ("quit", []) => {}
            _ if is_parameter(command) => {}
            ("dfpn-clear-tt", []) => self.solver.forget(),
            ("boardsize", [columns @ rows] | [columns, rows]) => {
                self.set_game(Vec::new(), Sheet::new(number(rows)?, number(columns)?)?);
            }
            ("clear_board", []) => self.set_game(Vec::new(), self.sheet.cleared()),
            ("play", [colour, name]) => self.play(&self.sheet.for_player(colour)?, name)?,
            ("play-game", names) if names.len() <= MAX_MOVES => {
                let (mut earlier, mut sheet) = (Vec::new(), self.sheet.cleared());
                for name in names {
                    let next = after(&sheet, name)?;
                    earlier.push(std::mem::replace(&mut sheet, next));
                }
                self.set_game(earlier, sheet);
            }
            ("play-game", _) => return Err(too_long()),
            ("undo", []) => {
                self.sheet =
                    self.earlier.pop().ok_or_else(|| Error::Input("cannot undo: no move has been made".into()))?
            }
            ("loadsgf", [file] | [file, _]) => {
                let (_, record) = question::read_record(&self.context.catalog, Some("hex"), file.as_ref())?;
                let moves = arguments.get(1).map_or(Ok(usize::MAX), |moves| number(moves))?.min(record.turns().len());
                let earlier = record.turns()[..moves].iter().map(|turn| Sheet::of(&turn.position));
                self.set_game(earlier.collect::<Result<_>>()?, Sheet::of(record.position(Some(moves))?)?);
            }
            ("time_left", [colour, seconds] | [colour, seconds, _]) => {
                let left = seconds.parse().ok().and_then(|left: f64| Duration::try_from_secs_f64(left.max(0.0)).ok());
                let no_time = || Error::Input(format!("{} is not a number of seconds", text::quote(seconds)));
                self.clocks[Engine::clock(&self.sheet.for_player(colour)?)] = Some(left.ok_or_else(no_time)?);
            }
            _ => {
                return Err(Error::Input(match COMMANDS.iter().find(|(name, _)| *name == command) {
                    Some((_, "")) => format!("{command} takes no arguments"),
                    Some((_, usage)) => format!("{command} takes {usage}"),
                    None => format!("unknown command: {}", text::quote(command)),
                }));
            }
        }
        Ok(())
    }

    fn set_game(&mut self, earlier: Vec<Sheet>, sheet: Sheet) {
        (self.earlier, self.sheet, self.clocks) = (earlier, sheet, [None; 2]);
    }

    /// Makes a move on `sheet`, which is the present board with the right player to move.
    fn play(&mut self, sheet: &Sheet, name: &str) -> Result<()> {
        if self.earlier.len() >= MAX_MOVES {
            return Err(too_long());
        }
        let next = after(sheet, name)?;
        self.earlier.push(std::mem::replace(&mut self.sheet, next));
        Ok(())
    }

    fn clock(sheet: &Sheet) -> usize {
        usize::from(mover(sheet) == "white")
    }

    fn time_for(&self, sheet: &Sheet) -> Duration {
        let usual = self.context.shared.time_limit.unwrap_or(MOVE_TIME);
        self.clocks[Engine::clock(sheet)].map_or(usual, |left| usual.min(left / CLOCK_SHARE))
    }
}

fn after(sheet: &Sheet, name: &str) -> Result<Sheet> {
    sheet.after(name).map_err(|cause| Error::Input(format!("illegal move {}: {cause}", text::quote(name))))
}

fn too_long() -> Error {
    Error::Refused(format!("a game may have at most {MAX_MOVES} moves"))
}
