//! The tables and the search behind the protocol. They last as long as the board's size does.

use std::{
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

use foregone_engine::{
    Answer, AnyGame, Book, Detail, Error, Outcome, Result,
    games::hex::ScoreSheet,
    rules::{Interruption, Notation},
};

use crate::{
    context::Context,
    move_chooser::{self, MoveChooser},
    search::TimedSearch,
    table_cache::is_damage,
    wording,
};

/// Proves positions and chooses moves.
pub struct Solver<'a> {
    context: &'a Context,
    chooser: MoveChooser,
    current: Option<SizedSolver>,
}

/// What serves one size of board.
struct SizedSolver {
    game: AnyGame,
    book: Arc<Book>,
    search: TimedSearch,
}

impl<'a> Solver<'a> {
    pub fn new(context: &'a Context, chooser: MoveChooser) -> Solver<'a> {
        Solver {
            context,
            chooser,
            current: None,
        }
    }

    /// Drops all that has been proved. The tables are opened again for the next question.
    pub fn forget(&mut self) {
        self.current = None;
    }

    /// The position's result. It is an error if the search is stopped first.
    pub fn prove(
        &mut self,
        sheet: &ScoreSheet,
        all_moves: bool,
        limit: Option<Duration>,
        interrupted: &Arc<AtomicBool>,
    ) -> Result<Answer> {
        let answer = self.ask(sheet, interrupted, |search, book, position| {
            search.prove(book, position, all_moves, limit)
        })?;
        match answer.stopped {
            None => Ok(answer),
            Some(why @ Interruption::TimeLimit) => Err(Error::Failed(format!("unknown: {why}"))),
            Some(_) => Err(Error::Failed("unknown: interrupted".into())),
        }
    }

    /// The move to play in an unfinished game. `swap` is the name of that move, if it is allowed.
    pub fn choose(
        &mut self,
        sheet: &ScoreSheet,
        swap: Option<&str>,
        time: Duration,
        interrupted: &Arc<AtomicBool>,
    ) -> Result<String> {
        let mut best = self.ask(sheet, interrupted, |search, book, position| {
            move_chooser::best_by_search(search, book, position, time)
        })?;
        // The player whose sides are closer together wins by pairing the cells, whatever the
        // opening.
        let is_black_closer = sheet.game().rows() < sheet.game().columns();
        if let Some(swap) = swap
            && (best.verdict.outcome == Outcome::Loss || is_black_closer)
        {
            best.name = swap.into();
        }
        let game = self.open(sheet)?.game.clone();
        Ok(self.chooser.choose(best, &game, &set_up(sheet))?.name)
    }

    /// Asks a question of the board's search.
    ///
    /// The search would skip a damaged table with a note on standard error, which a controller does
    /// not show. So the question that meets one fails, and later ones do without tables.
    fn ask<T>(
        &mut self,
        sheet: &ScoreSheet,
        interrupted: &Arc<AtomicBool>,
        question: impl FnOnce(&mut TimedSearch, &Arc<Book>, &str) -> Result<T>,
    ) -> Result<T> {
        let position = set_up(sheet);
        let current = self.open(sheet)?;
        current.search.cancel_on(interrupted);
        let answer = match current.book.lookup(&position, Detail::Moves) {
            Err(damage) if is_damage(&damage) => Err(damage),
            _ => question(&mut current.search, &current.book, &position),
        };
        let damage = match answer {
            Err(damage) if is_damage(&damage) => wording::error(&damage),
            answer => return answer,
        };
        current.book = current.game.book(Vec::new())?.into();
        Err(Error::Failed(format!(
            "table error: {damage}; send the command again to search without tables"
        )))
    }

    fn open(&mut self, sheet: &ScoreSheet) -> Result<&mut SizedSolver> {
        let name = sheet.game().name();
        let current = match self
            .current
            .take()
            .filter(|current| current.game.name() == name)
        {
            Some(current) => current,
            None => {
                let game = self.context.catalog.open(&name)?;
                let book = self.context.folder.book(&game)?.into();
                SizedSolver {
                    game,
                    book,
                    search: TimedSearch::new(self.context.job()?, self.context.shared.quiet),
                }
            }
        };
        Ok(self.current.insert(current))
    }
}

fn set_up(sheet: &ScoreSheet) -> String {
    sheet.game().show(&sheet.position())
}
