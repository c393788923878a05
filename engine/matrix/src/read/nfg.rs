//! Gambit's `.nfg` files, with a list of payoffs or a list of outcomes.
//!
//! Either form may count the strategies or name them, as Gambit's own reader allows. The body goes
//! down each column in turn.

use foregone_core::rules::{Error, Result, text};
use num_rational::BigRational;

use super::{counted, fault, number, placed};
use crate::{Game, game::MAX_CELLS};

type Cell = [BigRational; 2];

struct Reader<'a> {
    rest: &'a str,
    /// The line of the token last looked at, or of the last token if there are no more.
    line: usize,
}

pub(super) fn read(text: &str) -> Result<Game> {
    let mut reader = Reader {
        rest: text,
        line: 1,
    };
    reader.word("NFG")?;
    for (what, allowed) in [
        ("the version, 1", &["1"][..]),
        ("R or D", &["R", "D", "r", "d"]),
    ] {
        if !allowed.contains(&reader.peek()) {
            return Err(reader.unexpected(what));
        }
        reader.word(what)?;
    }
    let title = reader.quoted("the title in quotes")?;
    let players = reader.labels("the players")?;
    if players.len() != 2 {
        let count = counted(players.len(), "player");
        return Err(fault(
            reader.line,
            format!("the game has {count}, and only games of two can be solved"),
        ));
    }
    let (size, labels) = reader.strategies()?;
    if reader.peek() == "\"" {
        reader.quoted("a comment")?;
    }
    let outcomes = reader.take("{").then(|| reader.outcomes()).transpose()?;

    let [rows, columns] = size;
    let needed = match outcomes {
        Some(_) => counted(rows * columns, "outcome number"),
        None => counted(2 * rows * columns, "payoff"),
    };
    let mut cells = vec![Cell::default(); rows * columns];
    for place in 0..rows * columns {
        if reader.peek().is_empty() {
            return Err(fault(
                reader.line,
                format!("the file ends too soon: a {rows} x {columns} game needs {needed}"),
            ));
        }
        cells[place % rows * columns + place / rows] = match &outcomes {
            Some(outcomes) => reader.outcome(outcomes)?,
            None => [reader.payoff()?, reader.payoff()?],
        };
    }
    if !reader.peek().is_empty() {
        return Err(reader.unexpected(&format!(
            "the end of the file, as a {rows} x {columns} game has {needed}"
        )));
    }

    let mut game = Game {
        title,
        ..Game::new(size, &cells)?
    };
    for (player, (name, labels)) in players.into_iter().zip(labels).enumerate() {
        game.label(player, &labels);
        if !name.trim().is_empty() {
            game.players[player] = name;
        }
    }
    Ok(game)
}

impl<'a> Reader<'a> {
    /// The next brace, opening quote or word. It is empty at the end of the file.
    fn peek(&mut self) -> &'a str {
        let is_gap = |c: char| c.is_whitespace() || c == ',';
        let rest = self.rest.trim_start_matches(is_gap);
        if !rest.is_empty() {
            self.skip(self.rest.len() - rest.len());
        }
        let end = rest.find(|c| is_gap(c) || matches!(c, '{' | '}' | '"'));
        // A brace or a quote is a token of one byte.
        let length = end.map_or(rest.len(), |end| end.max(1));
        &rest[..length]
    }

    fn skip(&mut self, bytes: usize) {
        self.line += self.rest[..bytes].matches('\n').count();
        self.rest = &self.rest[bytes..];
    }

    fn take(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        if is_next {
            self.skip(token.len());
        }
        is_next
    }

    fn unexpected(&mut self, wanted: &str) -> Error {
        let found = match self.peek() {
            "" => "the end of the file".into(),
            "\"" => "text in quotes".into(),
            token => text::quote(token),
        };
        fault(self.line, format!("expected {wanted}, but found {found}"))
    }

    fn expect(&mut self, token: &str, wanted: &str) -> Result<()> {
        if self.take(token) {
            Ok(())
        } else {
            Err(self.unexpected(wanted))
        }
    }

    fn word(&mut self, wanted: &str) -> Result<&'a str> {
        match self.peek() {
            "" | "{" | "}" | "\"" => Err(self.unexpected(wanted)),
            word => {
                self.skip(word.len());
                Ok(word)
            }
        }
    }

    /// Text in quotes, where `\"` is a quote and `\\` a backslash. Any other backslash stands for
    /// itself.
    fn quoted(&mut self, wanted: &str) -> Result<String> {
        self.expect("\"", wanted)?;
        let mut text = String::new();
        let mut chars = self.rest.char_indices().peekable();
        while let Some((place, c)) = chars.next() {
            if c == '"' {
                self.skip(place + 1);
                return Ok(text);
            }
            let escaped = chars.next_if(|&(_, next)| c == '\\' && matches!(next, '"' | '\\'));
            text.push(escaped.map_or(c, |(_, next)| next));
        }
        Err(fault(self.line, "a quote is opened and never closed"))
    }

    fn labels(&mut self, what: &str) -> Result<Vec<String>> {
        self.expect("{", &format!("'{{' and {what}"))?;
        let mut labels = Vec::new();
        while !self.take("}") {
            labels.push(self.quoted("a name in quotes, or '}'")?);
            Game::admit([labels.len(), 1]).map_err(|error| placed(self.line, error))?;
        }
        Ok(labels)
    }

    /// A whole number. One that is too large to hold is as good as the largest.
    fn count(&mut self, wanted: &str) -> Result<usize> {
        if !self.peek().bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(self.unexpected(wanted));
        }
        Ok(self.word(wanted)?.parse().unwrap_or(usize::MAX))
    }

    fn strategies(&mut self) -> Result<([usize; 2], [Vec<String>; 2])> {
        self.expect("{", "'{' and the strategies")?;
        let mut size = [0; 2];
        let mut labels = [Vec::new(), Vec::new()];
        for (count, labels) in size.iter_mut().zip(&mut labels) {
            *count = if self.peek() == "{" {
                *labels = self.labels("a player's strategies")?;
                labels.len()
            } else {
                self.count("a player's strategies, or their number")?
            };
            if *count == 0 {
                return Err(fault(self.line, "a player has no strategies"));
            }
        }
        self.expect("}", "'}' after the two players' strategies")?;
        Game::admit(size).map_err(|error| placed(self.line, error))?;
        Ok((size, labels))
    }

    fn payoff(&mut self) -> Result<BigRational> {
        number::read(self.word("a payoff")?).map_err(|error| placed(self.line, error))
    }

    /// The outcomes by number. Number 0 pays nothing.
    fn outcomes(&mut self) -> Result<Vec<Cell>> {
        let mut outcomes = vec![Cell::default()];
        while !self.take("}") {
            if outcomes.len() > MAX_CELLS {
                let cause = format!(
                    "a game may have at most {} outcomes",
                    text::grouped(MAX_CELLS)
                );
                return Err(placed(self.line, Error::Refused(cause)));
            }
            self.expect("{", "an outcome in braces, or '}'")?;
            self.quoted("the outcome's name in quotes")?;
            outcomes.push([self.payoff()?, self.payoff()?]);
            self.expect("}", "'}' after the two players' payoffs")?;
        }
        Ok(outcomes)
    }

    fn outcome(&mut self, outcomes: &[Cell]) -> Result<Cell> {
        let word = self.peek();
        let number = self.count("an outcome's number")?;
        let listed = outcomes.len() - 1;
        let missing = || {
            fault(
                self.line,
                format!(
                    "there is no outcome {}: the file lists {listed}",
                    text::quote(word)
                ),
            )
        };
        outcomes.get(number).cloned().ok_or_else(missing)
    }
}
