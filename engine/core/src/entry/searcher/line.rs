//! Finds one best move, and plays a proof out by doing so again and again.

use std::collections::HashSet;

use super::Searcher;
use crate::{
    entry::{
        answer::Detail,
        dynamic::{BestMove, Position, PositionRef},
        found::{Found, Question},
    },
    job::Job,
    rules::{Error, MAX_POSITION_BYTES, Result},
};

impl Searcher {
    /// A best move of an unfinished position: from a table, from what is kept, or by a search that
    /// a checkpoint lists under `name`. It is `None` if that search ends without one.
    pub(super) fn best_move(
        &mut self,
        at: PositionRef,
        name: &str,
        job: &Job,
    ) -> Result<Option<BestMove>> {
        let game = self.game().clone();
        let rules = game.rules();
        let listed = self.look_up(at, Detail::Moves, job);
        if let Some(best) = listed.and_then(|answer| answer.moves?.into_iter().next()) {
            return Ok(Some(BestMove {
                value: self.solved.value(at)?,
                mv: rules.read_move(at, &best.name)?,
            }));
        }
        let question = Question {
            rules,
            at,
            moves: None,
            wants_line: false,
        };
        let mut found = Found::new(&question);
        if let Some(known) = &self.recall(at, false, job).moves {
            found.learn(&question, known);
        }
        if found.best.is_none() {
            self.search(&question, name, &mut found, job)?;
        }
        Ok(found.best)
    }

    /// The names of the moves of a best line that begins with this best move. It goes to the end of
    /// the game, or until a position repeats. It is `None` if a search ends without its move.
    pub(super) fn play_out(
        &mut self,
        question: &Question,
        first: &BestMove,
        job: &Job,
    ) -> Result<Option<Vec<String>>> {
        let rules = question.rules;
        let name = question.name_of_line();
        let mut line = vec![rules.show_move(question.at, &first.mv, 0)];
        let mut bytes = 0;
        let mut seen = HashSet::from([rules.show(question.at)]);
        let mut reached: Position = rules.play(question.at, &first.mv, 0).next;
        while rules.end(reached.as_ref()).is_none() {
            let at = reached.as_ref();
            if first.value.endless && !seen.insert(rules.show(at)) {
                break;
            }
            let Some(best) = self.best_move(at, &name, job)? else {
                return Ok(None);
            };
            let mv = rules.show_move(at, &best.mv, 0);
            bytes += mv.len() + 1;
            if bytes > MAX_POSITION_BYTES {
                return Err(Error::Refused(format!(
                    "a best line may be at most {MAX_POSITION_BYTES} bytes long"
                )));
            }
            line.push(mv);
            reached = rules.play(at, &best.mv, 0).next;
        }
        Ok(Some(line))
    }
}
