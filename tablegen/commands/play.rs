//! `play`

use std::{collections::VecDeque, sync::Arc, time::Duration};

use clap::Args;
use foregone_engine::{Book, Detail, Error, Outcome, Result, entry::View, rules::text};
use rand::{SeedableRng, rngs::ChaCha8Rng};

use crate::{
    context::Context,
    librarian::Librarian,
    lines::{Line, Lines},
    opponent::{self, Choice},
    output,
    question::Question,
    sitting::{Seat, Sitting},
    thinker::Thinker,
};

const MOVE_TIME: Duration = Duration::from_secs(3);
/// The look back over a finished game may take as long as this many moves.
const REVIEW_MOVES: u32 = 3;

/// Play a game in the terminal, against the program or another person
#[derive(Args)]
#[command(after_help = "\
Type a move, or moves, hint, undo or quit. --time-limit is the program's time for a move [default: 3s].

Examples:
  foregone play hex:5
  foregone play pawns:4x5 --second --level 7
  foregone play bridge:6 --seed 1")]
pub struct Play {
    #[command(flatten)]
    question: Question,
    /// Let the program make the first move
    #[arg(long)]
    second: bool,
    /// How well the program plays: of ten moves, so many are its best and the rest are random
    #[arg(long, value_name = "0..10", default_value = "perfect", value_parser = opponent::level)]
    level: u8,
    /// Both sides are typed
    #[arg(long, conflicts_with_all = ["second", "level"])]
    two_players: bool,
    /// Fixes the deal and the program's random choices [default: from the clock]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

/// A game in progress, and what the program plays it with.
struct Match<'a> {
    sitting: Sitting,
    /// The program's seat.
    program: Option<Seat>,
    librarian: Librarian<'a>,
    thinker: Thinker,
    random: ChaCha8Rng,
    time: Duration,
    input: Lines,
    typed: VecDeque<Line>,
}

impl Play {
    pub fn run(&self, context: &Context) -> Result<u8> {
        if self.question.is_batch()? || context.shared.json {
            return Err(Error::Input(
                "play is for people; a program can ask lookup - or prove - with --json".into(),
            ));
        }
        let seed = self.seed.unwrap_or_else(opponent::seed_from_clock);
        let position = self.question.position(&context.catalog)?;
        let game = context
            .catalog
            .open_for(&self.question.game, Some(&position))?;
        let sitting =
            Sitting::new(game, &position, seed).map_err(|error| self.question.placed(error))?;
        output::line(format_args!("{}, seed {seed}", sitting.game.name()))?;
        let mut playing = Match {
            program: (!self.two_players).then_some(usize::from(!self.second)),
            librarian: Librarian::for_game(context, sitting.game.clone()),
            sitting,
            thinker: Thinker::new(context.job()?, true),
            random: ChaCha8Rng::seed_from_u64(seed),
            time: context.shared.time_limit.unwrap_or(MOVE_TIME),
            input: Lines::new(),
            typed: VecDeque::new(),
        };
        loop {
            let view = playing.sitting.game.view(playing.sitting.position())?;
            if view.end.is_some() {
                return playing.finish(&view).map(|()| 0);
            } else if playing.program == Some(playing.sitting.seat()) {
                playing.reply(self.level)?;
            } else if !playing.ask(&view)? {
                return output::line(format_args!("\nThe game stands at: {}", view.position))
                    .map(|()| 0);
            }
        }
    }
}

impl Match<'_> {
    /// The tables, with a quick one built for the first position if there is none. Search does without them.
    fn book(&self) -> Result<Arc<Book>> {
        match self.librarian.answer(&self.sitting.first, Detail::Result) {
            Err(error) if !matches!(error.root(), Error::NotCovered { .. }) => Err(error),
            _ => self.librarian.book(""),
        }
    }

    fn best(&mut self) -> Result<Choice> {
        let (book, position) = (self.book()?, self.sitting.position());
        let listed = opponent::from_table(&book, position, &mut self.random);
        listed.map_or_else(
            || opponent::from_search(&mut self.thinker, &book, position, self.time),
            Ok,
        )
    }

    fn reply(&mut self, level: u8) -> Result<()> {
        let best = self.best()?;
        let choice = opponent::graded(
            best,
            level,
            &self.sitting.game,
            self.sitting.position(),
            &mut self.random,
        )?;
        self.sitting.play(&choice.name)?;
        output::line(format_args!(
            "Foregone plays {}{}",
            choice.name,
            if choice.proved { "" } else { " (unproved)" }
        ))
    }

    /// Takes lines until one changes the position. `false`: the player has left.
    fn ask(&mut self, view: &View) -> Result<bool> {
        output::line(format_args!("\n{}\n", view.picture.text))?;
        let example = view.moves.first().map_or("", String::as_str);
        let help = format!("Type a move such as {example}, or: moves, hint, undo, quit.");
        if self.last_typed().is_none() {
            output::line(&help)?;
        }
        loop {
            output::bytes(format!("{}> ", view.to_move).as_bytes())?;
            if self.typed.is_empty() {
                let Some(lines) = self.input.waiting()? else {
                    return Ok(false);
                };
                self.typed.extend(lines);
            }
            let Some((_, line)) = self.typed.pop_front() else {
                continue;
            };
            // A legal move comes first, in case a user's game has one called "undo".
            let complaint = match self.sitting.play(&line) {
                Ok(()) => return Ok(true),
                Err(complaint) => complaint,
            };
            output::line(match text::trim(&line).to_ascii_lowercase().as_str() {
                "quit" | "exit" | "resign" => return Ok(false),
                "undo" if self.undo() => return Ok(true),
                "undo" => "There is no move of yours to take back.".into(),
                "moves" => {
                    output::moves(&view.moves)
                        + if view.crowded {
                            " and too many more to list"
                        } else {
                            ""
                        }
                }
                "help" | "?" => help.clone(),
                "hint" => match self.best()? {
                    Choice {
                        name,
                        proved: true,
                        verdict,
                    } => format!("{name} is best: {verdict}"),
                    Choice { name, .. } => format!("{name} looks best (unproved)"),
                },
                _ => format!("{complaint}. {help}"),
            })?;
        }
    }

    /// The place in the game of the last move that was typed.
    fn last_typed(&self) -> Option<usize> {
        self.sitting
            .moves
            .iter()
            .rposition(|(seat, _)| self.program != Some(*seat))
    }

    /// Takes back the last move that was typed, and the replies to it.
    fn undo(&mut self) -> bool {
        self.last_typed()
            .inspect(|&last| self.sitting.moves.truncate(last))
            .is_some()
    }

    fn finish(&mut self, view: &View) -> Result<()> {
        let (sitting, end) = (&self.sitting, view.end.map(|end| end.outcome));
        let name = |seat: Seat| match self.program {
            Some(program) if program == seat => "Foregone wins.".into(),
            Some(_) => "You win.".into(),
            None => format!("The {} player wins.", ["first", "second"][seat]),
        };
        let level = || match end {
            Some(level @ (Outcome::Tie | Outcome::Draw)) => format!("The game is a {level}."),
            _ => "The game is over before it begins.".into(),
        };
        let result: String = sitting.loser().map_or_else(level, |loser| name(1 - loser));
        output::line(format_args!("\n{}\n\n{result}", view.picture.text))?;
        if sitting.moves.is_empty() {
            return Ok(());
        }
        let moves: Vec<_> = sitting
            .moves
            .iter()
            .map(|(_, played)| played.turn.name.as_str())
            .collect();
        output::line(format_args!(
            "The game: {} {}",
            sitting.first,
            output::moves(&moves)
        ))?;
        let (book, time) = (self.book()?, self.time.saturating_mul(REVIEW_MOVES));
        output::line(self.sitting.look_back(&mut self.thinker, &book, time)?.0)
    }
}
