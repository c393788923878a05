//! `play`: a match in the terminal.

use std::{collections::VecDeque, ops::ControlFlow, sync::Arc, time::Duration};

use clap::Args;
use foregone_engine::{Book, Detail, Error, Outcome, Result, entry::View, rules::text};

use crate::{
    answerer::Answerer,
    answers,
    context::Context,
    game_match::{Match, Names, Seat},
    input::{
        lines::{Line, Lines},
        question::Question,
    },
    move_chooser::{self, Choice, MoveChooser},
    output,
    search::TimedSearch,
    table_cache::is_not_covered,
    wording,
};

const MOVE_TIME: Duration = Duration::from_secs(3);
/// The review of a finished game may take as long as this many moves.
const REVIEW_MOVES: u32 = 3;

/// Play in the terminal, against the program or another person
#[derive(Args)]
#[command(after_help = "\
Type a move, or one of these words: moves, hint, undo, quit. \
--time-limit is the program's time for a move [default: 3s].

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
    /// How well the program plays: out of ten moves, this many are its best and the rest are random
    #[arg(long, value_name = "0..10", default_value = "perfect")]
    #[arg(value_parser = move_chooser::level)]
    level: u8,
    /// Two people play, and the program makes no moves
    #[arg(long, conflicts_with_all = ["second", "level"])]
    two_players: bool,
    /// The seed for the deal and the program's random choices [default: from the clock]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

/// A match in progress, and what the program needs to play it.
struct Terminal<'a> {
    game_match: Match,
    /// The program's seat, unless two people play.
    program: Option<Seat>,
    answerer: Answerer<'a>,
    search: TimedSearch,
    chooser: MoveChooser,
    move_time: Duration,
    input: Lines,
    /// Lines that have been read, and not yet acted on.
    typed: VecDeque<Line>,
}

impl Play {
    pub fn run(&self, context: &Context) -> Result<u8> {
        if self.question.is_batch()? || context.shared.json {
            return Err(Error::Input(
                "play is for people; a program can ask lookup - or prove - with --json".into(),
            ));
        }
        let seed = self.seed.unwrap_or_else(move_chooser::seed_from_clock);
        let position = self.question.position(&context.catalog)?;
        let game = context
            .catalog
            .open_for(&self.question.game, Some(&position))?;
        let game_match = Match::new(game.clone(), &position, seed)
            .map_err(|error| self.question.locate(error))?;
        output::line(format!("{}, seed {seed}", game.name()))?;
        let mut terminal = Terminal {
            game_match,
            program: self.program_seat(),
            answerer: Answerer::for_game(context, game),
            search: TimedSearch::quiet(context.job()?),
            chooser: MoveChooser::new(self.level, seed),
            move_time: context.shared.time_limit.unwrap_or(MOVE_TIME),
            input: Lines::new(),
            typed: VecDeque::new(),
        };
        terminal.play()?;
        Ok(0)
    }

    fn program_seat(&self) -> Option<Seat> {
        if self.two_players {
            None
        } else if self.second {
            Some(Seat::First)
        } else {
            Some(Seat::Second)
        }
    }
}

impl Terminal<'_> {
    /// Plays until the game ends or the player leaves.
    fn play(&mut self) -> Result<()> {
        loop {
            let view = self.game_match.game.view(self.game_match.position())?;
            if view.end.is_some() {
                return self.finish(&view);
            }
            if self.program == Some(self.game_match.seat()) {
                self.make_own_move()?;
            } else if self.ask_player(&view)?.is_break() {
                return output::line(format!("\nThe game stands at: {}", view.position));
            }
        }
    }

    /// The game's tables. If none covers the first position, one is built if that is quick.
    /// Otherwise the search does without.
    fn book(&self) -> Result<Arc<Book>> {
        match self.answerer.answer(&self.game_match.first, Detail::Result) {
            Err(error) if !is_not_covered(&error) => Err(error),
            _ => self.answerer.book(""),
        }
    }

    fn best_move(&mut self) -> Result<Choice> {
        let book = self.book()?;
        let position = self.game_match.position();
        match self.chooser.best_in_table(&book, position) {
            Some(best) => Ok(best),
            None => move_chooser::best_by_search(&mut self.search, &book, position, self.move_time),
        }
    }

    fn make_own_move(&mut self) -> Result<()> {
        let best = self.best_move()?;
        let position = self.game_match.position();
        let choice = self.chooser.choose(best, &self.game_match.game, position)?;
        self.game_match.play(&choice.name)?;
        let remark = if choice.proved { "" } else { " (unproved)" };
        output::line(format!("Foregone plays {}{remark}", choice.name))
    }

    /// Reads lines until one changes the position. It breaks if the player leaves.
    fn ask_player(&mut self, view: &View) -> Result<ControlFlow<()>> {
        output::line(format!("\n{}\n", view.picture.text))?;
        let example = view.moves.first().map_or("", String::as_str);
        let help = format!("Type a move such as {example}, or: moves, hint, undo, quit.");
        if self.last_typed().is_none() {
            output::line(&help)?;
        }
        loop {
            output::bytes(format!("{}> ", view.to_move).as_bytes())?;
            if self.typed.is_empty() {
                let Some(lines) = self.input.read_available()? else {
                    return Ok(ControlFlow::Break(()));
                };
                self.typed.extend(lines);
            }
            let Some(line) = self.typed.pop_front() else {
                continue;
            };
            // A legal move comes first, in case a user's game has one called "undo".
            let Err(not_a_move) = self.game_match.play(&line.text) else {
                return Ok(ControlFlow::Continue(()));
            };
            let reply = match text::trim(&line.text).to_ascii_lowercase().as_str() {
                "quit" | "exit" | "resign" => return Ok(ControlFlow::Break(())),
                "undo" => match self.last_typed() {
                    Some(last) => {
                        // This takes back the program's replies too.
                        self.game_match.moves.truncate(last);
                        return Ok(ControlFlow::Continue(()));
                    }
                    None => "There is no move of yours to take back.".into(),
                },
                "moves" => answers::legal_moves(view),
                "help" | "?" => help.clone(),
                "hint" => self.hint()?,
                _ => format!("{}. {help}", wording::error(&not_a_move)),
            };
            output::line(reply)?;
        }
    }

    fn hint(&mut self) -> Result<String> {
        let best = self.best_move()?;
        if best.proved {
            Ok(format!("{} is best: {}", best.name, best.verdict))
        } else {
            Ok(format!("{} looks best (unproved)", best.name))
        }
    }

    /// The index of the last move that a person made.
    fn last_typed(&self) -> Option<usize> {
        let moves = &self.game_match.moves;
        moves.iter().rposition(|mv| self.program != Some(mv.seat))
    }

    /// Prints the result, the moves and a short review.
    fn finish(&mut self, view: &View) -> Result<()> {
        let result = self.describe_result(view);
        output::line(format!("\n{}\n\n{result}", view.picture.text))?;
        let Match { first, moves, .. } = &self.game_match;
        if moves.is_empty() {
            return Ok(());
        }
        let names: Vec<_> = moves
            .iter()
            .map(|mv| mv.played.turn.name.as_str())
            .collect();
        output::line(format!("The game: {first} {}", output::moves(&names)))?;
        let book = self.book()?;
        let time = self.move_time.saturating_mul(REVIEW_MOVES);
        let players = match self.program {
            Some(Seat::First) => ["Foregone", "you"],
            Some(Seat::Second) => ["you", "Foregone"],
            None => ["the first player", "the second player"],
        };
        let names = Names {
            players,
            first_number: 1,
        };
        let summary = self
            .game_match
            .summarise(&mut self.search, &book, time, &names)?;
        output::line(summary.words)
    }

    fn describe_result(&self, view: &View) -> String {
        let Some(loser) = self.game_match.loser() else {
            return match view.end.map(|end| end.outcome) {
                Some(level @ (Outcome::Tie | Outcome::Draw)) => format!("The game is a {level}."),
                _ => "The game is over before it begins.".into(),
            };
        };
        let result = match (self.program, loser) {
            (Some(program), _) if program == loser => "You win.",
            (Some(_), _) => "Foregone wins.",
            (None, Seat::Second) => "The first player wins.",
            (None, Seat::First) => "The second player wins.",
        };
        result.into()
    }
}
