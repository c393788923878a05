//! The commands of the Hex text protocol.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use foregone_engine::{
    Answer, Catalog, Error, Outcome, Result,
    games::hex::ScoreSheet,
    rules::{Game as _, Notation, Record, text},
};

use super::{
    game::{Controller, Game},
    requests::Command,
    settings::{self, Settings},
    solver::Solver,
};
use crate::{context::Context, input::saved};

const DEFAULT_SIDE: usize = 11;
const MOVE_TIME: Duration = Duration::from_secs(10);
/// A move may take the time on its player's clock divided by this.
const CLOCK_SHARE: u32 = 10;

/// Each command and its arguments, of which those in brackets may be left out.
const COMMANDS: [(&str, &str); 25] = [
    ("all_legal_moves", "[COLOUR]"),
    ("boardsize", "COLUMNS [ROWS]"),
    ("clear_board", ""),
    ("dfpn-clear-tt", ""),
    ("dfpn-solve-state", "[COLOUR] [PHI] [DELTA]"),
    ("dfpn-solver-find-winning", "COLOUR"),
    ("final_score", ""),
    ("genmove", "COLOUR"),
    ("gogui-interrupt", ""),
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
    ("time_left", "[COLOUR] [SECONDS] [STONES]"),
    ("undo", ""),
    ("version", ""),
];

/// The entries of HexGui's analysis menu: the kind of answer, a label and the command.
const ANALYSES: &str = "\
string/Show Board/showboard
string/Final Score/final_score
plist/All Legal Moves/all_legal_moves %m
string/Solve State/dfpn-solve-state %m
plist/Find Winning Moves/dfpn-solver-find-winning %m
none/Forget Proofs/dfpn-clear-tt
param/Game Settings/param_game
param/Solver Settings/param_dfpn";

/// The game and the settings that the commands act on.
pub struct Engine<'a> {
    context: &'a Context,
    solver: Solver<'a>,
    settings: Settings,
    controller: Controller,
    game: Game,
    /// The time left for Black and for White. A clock runs only once it has been set.
    clocks: [Option<Duration>; 2],
}

impl<'a> Engine<'a> {
    pub fn new(context: &'a Context, solver: Solver<'a>, allow_swap: bool) -> Result<Engine<'a>> {
        Ok(Engine {
            context,
            solver,
            settings: Settings {
                allow_swap,
                ..Settings::default()
            },
            controller: Controller::Other,
            game: Game::new(ScoreSheet::new(DEFAULT_SIDE, DEFAULT_SIDE)?),
            clocks: [None; 2],
        })
    }

    /// The reply to a command. A command that fails leaves the game as it was.
    pub fn run(&mut self, command: &Command) -> Result<String> {
        let arguments: Vec<_> = command.arguments.iter().map(String::as_str).collect();
        let sheet = self.game.sheet();
        Ok(match (command.name.as_str(), &arguments[..]) {
            ("name", []) => "Foregone".into(),
            ("version", []) => env!("CARGO_PKG_VERSION").into(),
            ("protocol_version", []) => "2".into(),
            ("list_commands", []) => COMMANDS.map(|(name, _)| name).join("\n"),
            ("known_command", [name]) => {
                (settings::is_group(name) || usage(name).is_some()).to_string()
            }
            ("hexgui-analyze_commands", []) => {
                self.controller = Controller::HexGui;
                ANALYSES.into()
            }
            ("showboard", []) => format!("\n{}", sheet.game().draw(&sheet.position())),
            ("all_legal_moves", []) => legal_moves(sheet),
            ("all_legal_moves", [colour]) => legal_moves(&sheet.for_player(colour)?),
            ("final_score", []) => sheet
                .winner()
                .map_or("cannot score".into(), |side| side[..1].to_uppercase() + "+"),
            ("genmove", [colour]) => self.generate_move(colour, command)?,
            ("reg_genmove", [colour]) => self.choose(colour, command)?.unwrap_or("resign".into()),
            ("dfpn-solve-state", []) => self.winner(sheet.mover(), command)?.into(),
            ("dfpn-solve-state", [colour] | [colour, _] | [colour, _, _]) => {
                self.winner(colour, command)?.into()
            }
            ("dfpn-solver-find-winning", [colour]) => self.winning_moves(colour, command)?,
            ("time_left", []) => {
                let [black, white] = self
                    .clocks
                    .map(|clock| whole_seconds(clock).unwrap_or("unlimited".into()));
                format!("Black: {black}, White: {white}")
            }
            ("time_left", [colour]) => whole_seconds(*self.clock(colour)?).unwrap_or_default(),
            (group, []) if settings::is_group(group) => self.settings.list(group),
            (name, arguments) => {
                self.execute(name, arguments)?;
                String::new()
            }
        })
    }

    /// Carries out a command that has nothing to reply.
    fn execute(&mut self, command: &str, arguments: &[&str]) -> Result<()> {
        match (command, arguments) {
            // A controller looks for the second in the list of commands, to learn that it may
            // interrupt.
            ("quit" | "gogui-interrupt", []) => {}
            (group, [name, values @ ..]) if settings::is_group(group) => {
                self.set_parameter(group, name, values)?
            }
            ("dfpn-clear-tt", []) => self.solver.forget(),
            ("boardsize", [columns @ rows] | [columns, rows]) => {
                self.start(Game::new(ScoreSheet::new(number(rows)?, number(columns)?)?));
            }
            ("clear_board", []) => self.start(Game::new(self.game.sheet().cleared())),
            ("play", [colour, name]) => self.game.play(colour, name, self.controller)?,
            ("play-game", names) => {
                let mut game = Game::new(self.game.sheet().cleared());
                for name in names {
                    game.play(game.sheet().mover(), name, self.controller)?;
                }
                self.start(game);
            }
            ("undo", []) => self.game.undo()?,
            ("loadsgf", [file]) => self.load(file, usize::MAX)?,
            ("loadsgf", [file, moves]) => self.load(file, number(moves)?)?,
            ("time_left", [colour, seconds] | [colour, seconds, _]) => {
                let has_run_out = seconds.parse().is_ok_and(|left: f64| left < 0.0);
                let left = if has_run_out {
                    Duration::ZERO
                } else {
                    settings::read_seconds(seconds)?
                };
                *self.clock(colour)? = Some(left);
            }
            _ => {
                return Err(Error::Input(match usage(command) {
                    Some("") => format!("{command} takes no arguments"),
                    Some(usage) => format!("{command} takes {usage}"),
                    None => format!("unknown command: {}", text::quote(command)),
                }));
            }
        }
        Ok(())
    }

    fn start(&mut self, game: Game) {
        self.game = game;
        self.clocks = [self.settings.game_time; 2];
    }

    fn load(&mut self, file: &str, max_moves: usize) -> Result<()> {
        let record = read_record(&self.context.catalog, file.as_ref())?;
        self.start(Game::of_record(&record, max_moves)?);
        Ok(())
    }

    fn set_parameter(&mut self, group: &str, name: &str, values: &[&str]) -> Result<()> {
        let game_time = self.settings.game_time;
        self.settings.set(group, name, values)?;
        if self.settings.game_time != game_time {
            self.clocks = [self.settings.game_time; 2];
        }
        Ok(())
    }

    fn clock(&mut self, colour: &str) -> Result<&mut Option<Duration>> {
        let is_white = self.game.sheet().for_player(colour)?.mover() == "white";
        let [black, white] = &mut self.clocks;
        Ok(if is_white { white } else { black })
    }

    /// The move that the engine would make. It is `None` if the game is over.
    fn choose(&mut self, colour: &str, command: &Command) -> Result<Option<String>> {
        let sheet = self.game.sheet().for_player(colour)?;
        if sheet.winner().is_some() {
            return Ok(None);
        }
        let usual = self.context.shared.time_limit.unwrap_or(MOVE_TIME);
        let time = self
            .clock(colour)?
            .map_or(usual, |left| usual.min(left / CLOCK_SHARE));
        let swap = (self.settings.allow_swap && self.game.may_swap(&sheet))
            .then(|| self.controller.swap());
        self.solver
            .choose(&sheet, swap, time, &command.interrupted)
            .map(Some)
    }

    /// Chooses a move, makes it, and takes the time from its player's clock.
    fn generate_move(&mut self, colour: &str, command: &Command) -> Result<String> {
        let started = Instant::now();
        let Some(name) = self.choose(colour, command)? else {
            return Ok("resign".into());
        };
        self.game.play_own(colour, &name, self.controller)?;
        if let Some(left) = self.clock(colour)? {
            *left = left.saturating_sub(started.elapsed());
        }
        Ok(name)
    }

    fn prove(&mut self, sheet: &ScoreSheet, all_moves: bool, command: &Command) -> Result<Answer> {
        let limit = [self.context.shared.time_limit, self.settings.solve_time]
            .into_iter()
            .flatten()
            .min();
        self.solver
            .prove(sheet, all_moves, limit, &command.interrupted)
    }

    /// The colour that wins if this one moves next.
    fn winner(&mut self, colour: &str, command: &Command) -> Result<&'static str> {
        let sheet = self.game.sheet().for_player(colour)?;
        let mover_wins = self.prove(&sheet, false, command)?.verdict.outcome == Outcome::Win;
        let black_moves = sheet.mover() == "black";
        Ok(if mover_wins == black_moves {
            "black"
        } else {
            "white"
        })
    }

    fn winning_moves(&mut self, colour: &str, command: &Command) -> Result<String> {
        let sheet = self.game.sheet().for_player(colour)?;
        let answer = self.prove(&sheet, true, command)?;
        let mut cells: Vec<_> = answer.winning_moves().collect();
        cells.sort_by_key(|cell| text::read_square(cell));
        Ok(cells.into_iter().map(|cell| format!(" {cell}")).collect())
    }
}

/// Reads a file with one game: a saved game, or a position as it would be typed.
fn read_record(catalog: &Catalog, path: &Path) -> Result<Record> {
    let text = saved::read_file(path)?;
    let record = match catalog.family_of("hex")?.read_record(&text) {
        Some(record) => record,
        None => saved::typed_record(catalog, "hex", &text),
    };
    record.map_err(|error| error.in_file(path))
}

fn usage(command: &str) -> Option<&'static str> {
    COMMANDS
        .iter()
        .find(|(name, _)| *name == command)
        .map(|(_, usage)| *usage)
}

fn number(word: &str) -> Result<usize> {
    word.parse()
        .map_err(|_| Error::Input(format!("{} is not a whole number", text::quote(word))))
}

fn whole_seconds(clock: Option<Duration>) -> Option<String> {
    clock.map(|left| left.as_secs().to_string())
}

fn legal_moves(sheet: &ScoreSheet) -> String {
    let game = sheet.game();
    let at = sheet.position();
    game.legal_moves(&at)
        .iter()
        .map(|&mv| format!(" {}", game.show_move(&at, mv)))
        .collect()
}
