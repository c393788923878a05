//! A report as data: answers to a game's classic questions, computed from its tables.

use serde::Serialize;

use crate::rules::Picture;

/// The answers about one family of games.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The family's name.
    pub topic: String,
    /// A question with its answer in each.
    pub findings: Vec<Finding>,
}

/// One question, and what the tables say.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Finding {
    /// A fixed name for programs.
    pub id: &'static str,
    /// The question.
    pub question: String,
    /// The answer in words.
    pub answer: String,
    /// How far the answer was checked.
    pub checked: String,
    /// A game and a position that show it, to paste into a command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub example: Option<Example>,
    /// The answer for programs.
    pub data: serde_json::Value,
    /// The evidence for people.
    #[serde(skip)]
    pub blocks: Vec<Block>,
}

/// A position of a game.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Example {
    /// The game's full name.
    pub game: String,
    /// The position.
    pub position: String,
    /// The command that answers it: `lookup`, or `prove` where there is no table.
    pub command: &'static str,
}

/// Something to show under an answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Block {
    /// A table, headings first.
    Rows(Vec<Vec<String>>),
    /// A figure.
    Figure(Picture),
}

impl Report {
    /// A report with these findings.
    pub fn new(topic: &str, findings: Vec<Finding>) -> Report {
        Report {
            topic: topic.into(),
            findings,
        }
    }
}

impl Example {
    /// This position of this game.
    pub fn new(game: String, position: String) -> Example {
        Example {
            game,
            position,
            command: "lookup",
        }
    }

    /// The same, for a position that only a search answers.
    pub fn searched(game: String, position: String) -> Example {
        Example {
            game,
            position,
            command: "prove",
        }
    }
}

impl Block {
    /// A table with these headings.
    pub fn rows<const N: usize>(
        headings: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Block {
        let mut table = vec![Vec::from(headings.map(String::from))];
        for row in rows {
            table.push(row.into());
        }
        Block::Rows(table)
    }
}
