//! The program's moves, and its judgement of a game's.

use std::sync::Arc;

use foregone_engine::Result;
use serde_json::{Value, json};

use super::{question::Question, view};
use crate::{
    game_match::Names,
    move_chooser::{self, MoveChooser},
    search::TimedSearch,
    server::{reply::encoded, state::Server, work_queue::Client},
};

/// The most moves that are offered in place of a mistake.
const MAX_BETTER_MOVES: usize = 3;

/// The program's move or, if there is no level, a hint.
pub async fn choice(server: &Arc<Server>, question: Arc<Question>) -> Result<Vec<u8>> {
    server
        .build_if_quick(&question.game, &question.position)
        .await?;
    let level = question.level.unwrap_or(move_chooser::PERFECT);
    let mut chooser = MoveChooser::new(level, question.seed);

    // A move from a table does not wait for a turn to search.
    let asked = Arc::clone(&question);
    let read_table = move |server: &Server| {
        let open = asked.tables(server)?;
        let best = chooser.best_in_table(&open.book, &asked.position);
        Ok((best, open.game.clone(), chooser))
    };
    let (best, game, mut chooser) = server.at_once(read_table).await?;
    let best = match best {
        Some(best) => best,
        None => {
            let asked = Arc::clone(&question);
            let game = game.clone();
            let searched = server.with_search(move |server, search, _| {
                let open = server.tables.get(&game)?;
                move_chooser::best_by_search(
                    search,
                    &open.book,
                    &asked.position,
                    server.search_time,
                )
            });
            searched.await?
        }
    };
    let choose = move |_: &Server| encoded(&chooser.choose(best, &game, &question.position)?);
    server.at_once(choose).await
}

/// Where a finished game was lost.
pub fn review(
    server: &Server,
    question: &Question,
    search: &mut TimedSearch,
    client: &Client,
) -> Result<Value> {
    let game_match = question.replay(server, client)?;
    let open = server.tables.get(&game_match.game)?;
    let names = Names {
        players: question.players.each_ref().map(String::as_str),
        first_number: question.first_number.unwrap_or(1) as usize,
    };
    let summary = game_match.summarise(search, &open.book, server.search_time, &names)?;
    Ok(json!({"words": summary.words, "ply": summary.ply}))
}

/// Every move of a game that changed its outcome, as far back as there is time to judge.
pub fn mistakes(
    server: &Server,
    question: &Question,
    search: &mut TimedSearch,
    client: &Client,
) -> Result<Value> {
    let game_match = question.replay(server, client)?;
    let open = server.tables.get(&game_match.game)?;
    let review = search.review(&open.book, &game_match.record()?, server.search_time)?;
    let mut mistakes = Vec::new();
    for mistake in &review.mistakes {
        let label = |name: &String| view::label(&game_match.game, &mistake.position, name);
        let better = mistake.better.iter().take(MAX_BETTER_MOVES).map(label);
        mistakes.push(json!({
            "ply": mistake.ply,
            "move": label(&mistake.name),
            "had": mistake.had,
            "left": mistake.left,
            "better": Value::from_iter(better),
        }));
    }
    Ok(json!({"mistakes": mistakes, "reviewed_from": review.reviewed_from}))
}
