//! The search behind the protocol. It lasts as long as the board's size does.

use std::{sync::Arc, time::Duration};

use foregone_engine::{Answer, Book, Error, Result, games::hex::Sheet, rules::Notation};

use crate::{context::Context, thinker::Thinker};

pub struct Solver<'a> {
    context: &'a Context,
    /// The game's name, its tables and its search.
    current: Option<(String, Arc<Book>, Thinker)>,
}

impl<'a> Solver<'a> {
    pub fn new(context: &'a Context) -> Solver<'a> {
        Solver { context, current: None }
    }

    /// Drops all that has been proved.
    pub fn forget(&mut self) {
        self.current = None;
    }

    /// The position's result. It is an error to run out of time.
    pub fn prove(&mut self, sheet: &Sheet, all_moves: bool) -> Result<Answer> {
        let (limit, position) = (self.context.shared.time_limit, sheet.game().show(&sheet.position()));
        let (_, book, thinker) = self.open(sheet)?;
        let answer = thinker.within(book, limit, |searcher, job| searcher.prove(&position, all_moves, job))?;
        answer.stopped.map_or(Ok(answer), |why| Err(Error::Failed(format!("unknown: {why}"))))
    }

    /// The move to play, found in about this time at most. `None`: the game is over.
    pub fn choose(&mut self, sheet: &Sheet, time: Duration) -> Result<Option<String>> {
        let (_, book, thinker) = self.open(sheet)?;
        Ok(thinker.choose(book, &sheet.game().show(&sheet.position()), time)?.map(|mv| mv.name))
    }

    fn open(&mut self, sheet: &Sheet) -> Result<&mut (String, Arc<Book>, Thinker)> {
        let (context, name) = (self.context, sheet.game().name());
        let current = match self.current.take().filter(|(current, ..)| *current == name) {
            Some(current) => current,
            None => {
                let book = context.folder.book(&context.catalog.open(&name)?)?;
                (name, book.into(), Thinker::new(context.job()?, context.shared.quiet))
            }
        };
        Ok(self.current.insert(current))
    }
}
