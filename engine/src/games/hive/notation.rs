//! Positions as text: the GameStrings of the Universal Hive Protocol, or a set-up and then moves.

use serde_json::json;

use super::{
    board::{Board, Move},
    pieces::{Bug, Pieces, SIDES, TITLES},
    rules::{Hive, MAX_MOVES, Position, show_set},
};
use crate::rules::{Error, Game, Notation, Picture, Result, Value, check_text, text};

const STATES: [&str; 5] = ["NotStarted", "InProgress", "Draw", "WhiteWins", "BlackWins"];

/// What a GameString says of the moves that follow.
struct Claim {
    state: &'static str,
    ply: u32,
}

/// The GameTypeString of a set: `Base+MP`.
pub(super) fn show_type(set: Pieces) -> String {
    let present = Bug::EXPANSIONS.into_iter().filter(|bug| !(set & bug.pieces()).is_empty());
    let letters: String = present.map(Bug::letter).collect();
    if letters.is_empty() { "Base".into() } else { format!("Base+{letters}") }
}

/// `None`: the word is not meant as a GameTypeString.
fn read_type(word: &str) -> Option<Result<Pieces>> {
    let (base, letters) = word.split_once('+').map_or((word, None), |(base, letters)| (base, Some(letters)));
    let add = |set: Pieces, letter| {
        let bug = Bug::of_letter(letter).filter(|bug| (set & bug.pieces()).is_empty())?;
        Some(set | bug.pieces())
    };
    let set = letters.unwrap_or_default().chars().try_fold(Pieces::BASE, add).filter(|_| letters != Some(""));
    let wrong = || Error::Input(format!("{} is not a game type: Base, or Base+ and any of MLP", text::quote(word)));
    base.eq_ignore_ascii_case("Base").then(|| set.ok_or_else(wrong))
}

/// The ply of a TurnString such as `Black[3]`.
fn read_turn(word: &str) -> Option<u32> {
    let (side, turn) = word.strip_suffix(']')?.split_once('[')?;
    let side = SIDES.iter().position(|name| side.eq_ignore_ascii_case(name))?;
    turn.parse::<u32>().ok()?.checked_sub(1)?.checked_mul(2).map(|ply| ply + side as u32)
}

fn show_turn(ply: u32) -> String {
    format!("{}[{}]", TITLES[ply as usize % 2], ply / 2 + 1)
}

fn is_set_up(text: &str) -> bool {
    let (_, rest) = text::first_word(text);
    text::mover(rest, SIDES).is_ok()
}

impl Hive {
    /// The GameStateString of a position.
    fn state(&self, at: &Position) -> &'static str {
        match self.end(at) {
            None => STATES[usize::from(!at.board.placed.is_empty())],
            Some(end) if end.margin == 0 => STATES[2],
            Some(end) => STATES[3 + (at.board.mover() ^ usize::from(end.margin < 0))],
        }
    }

    /// Reads all that comes before the moves.
    fn read_head<'a>(&self, text: &'a str) -> Result<(Board, Option<Claim>, &'a str)> {
        let (first, after_first) = text::first_word(text);
        let typed = read_type(first).transpose()?;
        let set = self.reduced.or(typed).unwrap_or(Pieces::ALL);
        if typed.is_some_and(|typed| !(set - typed).is_empty()) {
            return Err(Error::Input(format!("the game type of {} is {}, not {first}", self.name(), show_type(set))));
        }
        let text = if typed.is_some() || first.eq_ignore_ascii_case("start") { after_first } else { text };
        let (word, rest) = text::first_word(text);
        if is_set_up(text) {
            let (mover, moves) = text::mover(rest, SIDES)?;
            return Ok((Board::read_rows(set, word, mover)?, None, moves));
        }
        let (turn, moves) = text::first_word(rest);
        match (STATES.into_iter().find(|state| word.eq_ignore_ascii_case(state)), read_turn(turn)) {
            (Some(state), Some(ply)) => Ok((Board::empty(set), Some(Claim { state, ply }), moves)),
            (Some(_), None) => Err(Error::Input(format!("{} is not a turn, such as White[1]", text::quote(turn)))),
            (None, Some(_)) => {
                Err(Error::Input(format!("{} is not a state of a game: {}", text::quote(word), STATES.join(", "))))
            }
            (None, None) => Ok((Board::empty(set), None, text)),
        }
    }

    /// Moves may be added to a GameString, so its head may lag behind them, but it must not promise more.
    fn check_claim(&self, Claim { state, ply }: Claim, at: &Position) -> Result<()> {
        let (reached, found) = (self.ply(at).unwrap_or(0), self.state(at));
        let (claimed, shown) = match ply > reached {
            true => (show_turn(ply), show_turn(reached)),
            false if STATES[2..].contains(&state) && state != found => (state.into(), found.into()),
            false => return Ok(()),
        };
        Err(Error::Input(format!("the GameString says {claimed}, but its moves lead to {shown}")))
    }
}

impl Notation for Hive {
    fn name(&self) -> String {
        let pieces = self.reduced.map_or(String::new(), |set| format!(":{}", show_set(set)));
        format!("hive{pieces}{}", if self.repetition { "" } else { "+no-repetition" })
    }

    fn read_set_up<'a>(&self, text: &'a str) -> Result<Option<(Position, &'a str)>> {
        let (board, _, moves) = self.read_head(text)?;
        Ok((moves.len() < text.len()).then(|| (Position::first(board), moves)))
    }

    fn read_move(&self, at: &Position, word: &str) -> Result<Move> {
        at.board.read_move(word)
    }

    /// With its history, where it has one.
    fn show(&self, at: &Position) -> String {
        let Some(now) = &at.history else { return self.show_without_history(at) };
        let steps = now.back().filter_map(|moment| moment.before.as_ref());
        let mut parts: Vec<_> = steps.map(|(before, mv)| before.board.show_move(*mv)).collect();
        let first = now.back().last().map_or(at.board, |moment| moment.board);
        parts.push(match first == Board::empty(first.set) {
            true => format!("{};{};{}", show_type(first.set), self.state(at), show_turn(now.ply)),
            false => self.show_without_history(&Position::bare(first)),
        });
        parts.reverse();
        parts.join(";")
    }

    fn show_without_history(&self, at: &Position) -> String {
        let rows = at.board.show_rows();
        if self.reduced.is_some() { rows } else { format!("{};{rows}", show_type(at.board.set)) }
    }

    fn show_move(&self, at: &Position, mv: Move) -> String {
        at.board.show_move(mv)
    }

    fn mover(&self, at: &Position) -> &'static str {
        SIDES[at.board.mover()]
    }

    fn with_mover(&self, at: &Position, name: &str) -> Result<Position> {
        let wrong = |_| Error::Input(format!("the players are white and black, not {}", text::quote(name)));
        let (side, _) = text::mover(name, SIDES).map_err(wrong)?;
        Ok(if side == at.board.mover() { at.clone() } else { Position::first(at.board.turned_to(side).tidied()) })
    }

    fn draw(&self, at: &Position) -> String {
        at.board.draw()
    }

    fn picture(&self, at: &Position) -> Picture {
        at.board.picture(&self.legal_moves(at))
    }

    fn edit(&self, at: &Position, spots: &[&str]) -> Result<Option<Position>> {
        Ok(at.board.edited(spots)?.map(Position::first))
    }

    fn facts(&self, at: &Position) -> Vec<(&'static str, serde_json::Value)> {
        Vec::from_iter((at.times() > 1).then(|| ("occurrences", json!(at.times()))))
    }

    fn ply(&self, at: &Position) -> Option<u32> {
        let now = at.history.as_ref()?;
        now.back().last().filter(|first| first.board == Board::empty(at.board.set)).map(|_| now.ply)
    }

    /// A move is two words but for the first and a pass, so moves need no mark between them.
    fn replay(&self, position: &str, mut each: impl FnMut(&Position, Move) -> Result<()>) -> Result<Position> {
        check_text(position)?;
        let (board, claim, moves) = self.read_head(text::trim(position))?;
        let (mut at, mut count) = (Position::first(board), 0);
        for mut words in moves.split([';', ',', '\n', '\r']).map(text::moves) {
            while let Some(word) = words.next() {
                if count == MAX_MOVES {
                    return Err(Error::Refused(format!("a game may have at most {} moves", text::grouped(MAX_MOVES))));
                }
                count += 1;
                let is_whole = at.board.placed.is_empty() || word.eq_ignore_ascii_case("pass");
                let place = if is_whole { None } else { words.next() };
                let typed = place.map_or(word.into(), |place| format!("{word} {place}"));
                let mv = match self.end(&at) {
                    // Not every program has the rule, and a GameString's head shows where one has played on.
                    Some(Value::DRAW) if claim.as_ref().is_some_and(|claim| claim.ply as usize >= count) => {
                        self.read_move(&at, &typed)
                    }
                    Some(Value::DRAW) => Err(Error::Input("the game is already drawn by repetition".into())),
                    Some(_) => Err(Error::Input("the game is already over".into())),
                    None => self.read_move(&at, &typed),
                };
                // A quoted backslash would be doubled, and here it is a direction.
                let shown = text::quote(&typed).replace("\\\\", "\\");
                let mv = mv.map_err(|cause| Error::Input(format!("move {count}, {shown}: {cause}")))?;
                each(&at, mv)?;
                at = self.play(&at, mv).next;
            }
        }
        claim.map_or(Ok(()), |claim| self.check_claim(claim, &at)).map(|()| at)
    }
}
