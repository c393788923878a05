//! Positions as text: the GameStrings of the Universal Hive Protocol, a set-up and then moves, or a
//! saved game.

use foregone_core::{
    kit::pasted::words,
    rules::{
        Error, Game, Insight, Notation, Picture, Result, SetUps, Side, Terms, Value, check_text,
        text,
    },
};
use serde_json::json;

use super::{
    board::{Board, Move},
    boardspace,
    move_string::Spelling,
    pgn,
    pieces::{Bug, Pieces, SIDES, TITLES},
    rules::{Hive, MAX_MOVES, Position, show_set},
    variants::{NO_REPETITION, QUEEN_FIRST},
};

// The GameStateStrings.
const NOT_STARTED: &str = "NotStarted";
const IN_PROGRESS: &str = "InProgress";
const DRAW: &str = "Draw";
const WINS: [&str; 2] = ["WhiteWins", "BlackWins"];
const STATES: [&str; 5] = [NOT_STARTED, IN_PROGRESS, DRAW, WINS[0], WINS[1]];

/// What a GameString says of the moves that follow.
struct Claim {
    state: &'static str,
    ply: u32,
}

/// All that comes before the moves of a typed position.
struct Head<'a> {
    board: Board,
    claim: Option<Claim>,
    /// The text that follows.
    moves: &'a str,
}

/// A game that is yet to be played through.
struct Script {
    first: Board,
    claim: Option<Claim>,
    moves: String,
    /// How many moves another program is known to have allowed. Not every program has the draw by
    /// repetition.
    accepted_elsewhere: usize,
}

/// The GameTypeString of a set: `Base+MP`.
pub(super) fn show_type(set: Pieces) -> String {
    let present = Bug::EXPANSIONS
        .into_iter()
        .filter(|bug| !(set & bug.pieces()).is_empty());
    let letters: String = present.map(Bug::letter).collect();
    if letters.is_empty() {
        "Base".into()
    } else {
        format!("Base+{letters}")
    }
}

/// Whether the word is meant as a GameTypeString.
fn is_type(word: &str) -> bool {
    word.split('+')
        .next()
        .is_some_and(|base| base.eq_ignore_ascii_case("Base"))
}

/// The pieces of a GameTypeString.
fn read_type(word: &str) -> Result<Pieces> {
    let wrong = || {
        let word = text::quote(word);
        Error::Input(format!(
            "{word} is not a game type: Base, or Base+ and any of MLP"
        ))
    };
    if !is_type(word) {
        return Err(wrong());
    }
    let letters = match word.split_once('+') {
        None => "",
        Some((_, "")) => return Err(wrong()),
        Some((_, letters)) => letters,
    };
    let mut set = Pieces::BASE;
    for letter in letters.chars() {
        let added = Bug::of_letter(letter).ok_or_else(wrong)?.pieces();
        if !(set & added).is_empty() {
            return Err(wrong());
        }
        set = set | added;
    }
    Ok(set)
}

/// The ply of a TurnString such as `Black[3]`.
fn read_turn(word: &str) -> Option<u32> {
    let (side, turn) = word.strip_suffix(']')?.split_once('[')?;
    let side = SIDES
        .iter()
        .position(|name| side.eq_ignore_ascii_case(name))?;
    let earlier_turns = turn.parse::<u32>().ok()?.checked_sub(1)?;
    Some(earlier_turns.checked_mul(2)? + side as u32)
}

fn show_turn(ply: u32) -> String {
    format!("{}[{}]", TITLES[Side::after(ply as usize)], ply / 2 + 1)
}

fn is_set_up(text: &str) -> bool {
    let (_, rest) = text::first_word(text);
    text::mover(rest, SIDES).is_ok()
}

/// Skips lines of prose, if a game type follows them.
fn without_title(text: &str) -> &str {
    let has_type = |line: &str| is_type(text::first_word(line).0);
    let is_title = |line: &str| words::has_prose(line, "") && !has_type(line) && !is_set_up(line);
    let first = text
        .split(words::ends_line)
        .find(|line| !line.trim().is_empty() && !is_title(line));
    first
        .filter(|line| has_type(line))
        .map_or(text, |line| words::split_before(text, line).1)
}

impl Hive {
    /// The GameStateString of a position.
    fn state(&self, at: &Position) -> &'static str {
        match self.end(at) {
            None if at.board.placed.is_empty() => NOT_STARTED,
            None => IN_PROGRESS,
            Some(end) if end.margin > 0 => WINS[at.board.mover()],
            Some(end) if end.margin < 0 => WINS[!at.board.mover()],
            Some(_) => DRAW,
        }
    }

    /// The start of a game with this GameTypeString, if one is given.
    fn empty_board(&self, game_type: Option<&str>) -> Result<Board> {
        let typed = game_type.map(read_type).transpose()?;
        let set = self.reduced.or(typed).unwrap_or(Pieces::ALL);
        if let Some(typed) = typed.filter(|&typed| !(set - typed).is_empty()) {
            let [ours, theirs] = [set, typed].map(show_type);
            return Err(Error::Input(format!(
                "the game type of {} is {ours}, not {theirs}",
                self.name()
            )));
        }
        Ok(Board::empty(set, self.queen_first))
    }

    /// Reads all that comes before the moves.
    fn read_head<'a>(&self, text: &'a str) -> Result<Head<'a>> {
        let (first, after_first) = text::first_word(text);
        let empty = self.empty_board(is_type(first).then_some(first))?;
        let text = if is_type(first) || first.eq_ignore_ascii_case("start") {
            after_first
        } else {
            text
        };
        let (word, rest) = text::first_word(text);
        if is_set_up(text) {
            let (mover, moves) = text::mover(rest, SIDES)?;
            let board = empty.with_rows(word, Side::BOTH[mover])?;
            return Ok(Head {
                board,
                claim: None,
                moves,
            });
        }
        let (turn, moves) = text::first_word(rest);
        let state = STATES
            .into_iter()
            .find(|state| word.eq_ignore_ascii_case(state));
        match (state, read_turn(turn)) {
            (Some(state), Some(ply)) => Ok(Head {
                board: empty,
                claim: Some(Claim { state, ply }),
                moves,
            }),
            (Some(_), None) => Err(Error::Input(format!(
                "{} is not a turn, such as White[1]",
                text::quote(turn)
            ))),
            (None, Some(_)) => Err(Error::Input(format!(
                "{} is not a state of a game: {}",
                text::quote(word),
                STATES.join(", ")
            ))),
            (None, None) => Ok(Head {
                board: empty,
                claim: None,
                moves: text,
            }),
        }
    }

    fn read_script(&self, text: &str) -> Result<Script> {
        // Either format may quote the other in a comment, so the one that starts first counts.
        let saved = match (pgn::first_tag(text), boardspace::first_game(text)) {
            (Some(tag), game) if game.is_none_or(|game| tag < game) => pgn::read(text, tag)?,
            (_, Some(_)) => boardspace::read(text)?,
            (_, None) => {
                let Head {
                    board,
                    claim,
                    moves,
                } = self.read_head(without_title(text))?;
                let accepted_elsewhere = claim.as_ref().map_or(0, |claim| claim.ply as usize);
                return Ok(Script {
                    first: board,
                    claim,
                    moves: pgn::bare_moves(moves)?,
                    accepted_elsewhere,
                });
            }
        };
        let unstated = self.reduced.is_none().then_some("Base");
        let first = self.empty_board(saved.game_type.as_deref().or(unstated))?;
        Ok(Script {
            first,
            claim: None,
            moves: saved.moves,
            accepted_elsewhere: MAX_MOVES,
        })
    }

    /// Moves may be added to a GameString, so its head may lag behind them, but it must not promise
    /// more.
    fn check_claim(&self, Claim { state, ply }: Claim, at: &Position) -> Result<()> {
        let contradiction = |claimed: &str, found: &str| {
            Err(Error::Input(format!(
                "the GameString says {claimed}, but its moves lead to {found}"
            )))
        };
        let reached = self.ply(at).unwrap_or(0);
        if ply > reached {
            return contradiction(&show_turn(ply), &show_turn(reached));
        }
        let claims_an_end = state != NOT_STARTED && state != IN_PROGRESS;
        let found = self.state(at);
        if claims_an_end && state != found {
            return contradiction(state, found);
        }
        Ok(())
    }
    /// Reads the next move of a whole game. With `may_play_on`, a draw by repetition does not end
    /// the game.
    fn read_next_move(
        &self,
        at: &Position,
        typed: &str,
        spelling: &mut Spelling,
        may_play_on: bool,
    ) -> Result<Move> {
        match self.end(at) {
            Some(Value::DRAW) if !may_play_on => {
                let lenient = Hive {
                    repetition: false,
                    ..*self
                };
                Err(Error::Input(format!(
                    "the game is already drawn by repetition, but {} plays on",
                    lenient.name()
                )))
            }
            Some(Value::DRAW) | None => at.board.read_move(typed, spelling),
            Some(_) => Err(Error::Input("the game is already over".into())),
        }
    }

    /// The position as a set-up, without the moves that led to it.
    pub fn show_board(&self, at: &Position) -> String {
        let rows = at.board.show_rows();
        if self.reduced.is_some() {
            rows
        } else {
            format!("{};{rows}", show_type(at.board.set))
        }
    }
}

impl Notation for Hive {
    fn name(&self) -> String {
        let pieces = self
            .reduced
            .map_or(String::new(), |set| format!(":{}", show_set(set)));
        let mut name = format!("hive{pieces}");
        for (variant, applies) in [
            (QUEEN_FIRST, self.queen_first),
            (NO_REPETITION, !self.repetition),
        ] {
            if applies {
                name = format!("{name}+{variant}");
            }
        }
        name
    }

    fn read_set_up<'a>(&self, text: &'a str) -> Result<Option<(Position, &'a str)>> {
        let Head { board, moves, .. } = self.read_head(text)?;
        Ok((moves.len() < text.len()).then(|| (Position::first(board), moves)))
    }

    /// One move alone keeps to the protocol, as the reply to its `play` must.
    fn read_move(&self, at: &Position, word: &str) -> Result<Move> {
        at.board.read_move(word, &mut Spelling::Protocol)
    }

    /// The position with its history, where it has one.
    fn show(&self, at: &Position) -> String {
        let Some(now) = &at.history else {
            return self.show_board(at);
        };
        let steps = now.back().filter_map(|entry| entry.before.as_ref());
        let mut parts: Vec<_> = steps
            .map(|(before, mv)| before.board.show_move(*mv))
            .collect();
        let first = now.back().last().map_or(at.board, |entry| entry.board);
        if first == first.cleared() {
            let game_type = show_type(first.set);
            let turn = show_turn(now.ply);
            parts.push(format!("{game_type};{};{turn}", self.state(at)));
        } else {
            parts.push(self.show_board(&Position::bare(first)));
        }
        parts.reverse();
        parts.join(";")
    }

    fn show_move(&self, at: &Position, mv: Move) -> String {
        at.board.show_move(mv)
    }

    fn mover(&self, at: &Position) -> &'static str {
        SIDES[at.board.mover()]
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

    /// Every move is two words, apart from the first move and a pass, so moves need no separator.
    fn replay(
        &self,
        position: &str,
        mut each: impl FnMut(&Position, Move) -> Result<()>,
    ) -> Result<Position> {
        check_text(position)?;
        let Script {
            first,
            claim,
            moves,
            accepted_elsewhere,
        } = self.read_script(text::trim(position))?;
        let mut at = Position::first(first);
        let mut spelling = Spelling::free();
        let mut count = 0;
        for mut words in moves.split([';', ',', '\n', '\r']).map(text::moves) {
            while let Some(word) = words.next() {
                if is_type(word) && count > 0 {
                    return Err(pgn::several_games());
                }
                if count == MAX_MOVES {
                    return Err(Error::Refused(format!(
                        "a game may have at most {} moves",
                        text::grouped(MAX_MOVES)
                    )));
                }
                count += 1;
                let is_whole = at.board.placed.is_empty() || word.eq_ignore_ascii_case("pass");
                let place = if is_whole { None } else { words.next() };
                let typed = place.map_or(word.into(), |place| format!("{word} {place}"));
                let mv =
                    self.read_next_move(&at, &typed, &mut spelling, count <= accepted_elsewhere);
                // A quoted backslash would be doubled, and here it is a direction.
                let shown = text::quote(&typed).replace("\\\\", "\\");
                let mv =
                    mv.map_err(|cause| Error::Input(format!("move {count}, {shown}: {cause}")))?;
                each(&at, mv)?;
                at = self.play(&at, mv).next;
            }
        }
        if let Some(claim) = claim {
            self.check_claim(claim, &at)?;
        }
        Ok(at)
    }

    fn set_ups(&self) -> &dyn SetUps<Self> {
        self
    }

    fn insight(&self) -> &dyn Insight<Self> {
        self
    }
}

impl Insight<Hive> for Hive {
    fn terms(&self) -> Terms {
        let mut rules = String::from(
            "White, who starts, and Black take turns to place a piece from the hand or to move one, \
             and the hive must stay in one group. A player whose queen is surrounded loses, and if \
             both are it is a tie. The queen must be placed by a player's fourth turn",
        );
        rules += if self.queen_first {
            "."
        } else {
            ", but not on the first."
        };
        if let Some(set) = self.reduced {
            rules += &format!(" Each side has only the pieces {}.", show_set(set));
        }
        if self.repetition {
            rules += " The third occurrence of a position is a draw.";
        }
        Terms::with_rules(rules)
    }

    fn facts(&self, at: &Position) -> Vec<(&'static str, serde_json::Value)> {
        if at.times() > 1 {
            vec![("occurrences", json!(at.times()))]
        } else {
            Vec::new()
        }
    }

    fn ply(&self, at: &Position) -> Option<u32> {
        let now = at.history.as_ref()?;
        now.back()
            .last()
            .filter(|first| first.board == at.board.cleared())
            .map(|_| now.ply)
    }

    fn show_without_history(&self, at: &Position) -> Option<String> {
        Some(self.show_board(at))
    }

    fn depends_on_history(&self, at: &Position) -> bool {
        at.times() >= 3 || !at.barred().is_empty()
    }
}

impl SetUps<Hive> for Hive {
    fn with_mover(&self, at: &Position, name: &str) -> Result<Position> {
        let wrong = |_| {
            Error::Input(format!(
                "the players are white and black, not {}",
                text::quote(name)
            ))
        };
        let (side, _) = text::mover(name, SIDES).map_err(wrong)?;
        let side = Side::BOTH[side];
        Ok(if side == at.board.mover() {
            at.clone()
        } else {
            Position::first(at.board.with_mover(side).normalised())
        })
    }
}
