//! What the explorer's page asks. The page and this module change together, so none of it is a public
//! API.

mod play;
mod question;
mod set_up;
mod statistics;
mod values;
mod view;

use std::sync::Arc;

use axum::{
    body::Bytes,
    extract::{Path, State},
    response::Response,
};
use foregone_engine::{Error, Result};
use serde_json::Value;

use super::{
    reply::{self, encoded, reply},
    state::{Server, Shared},
    work_queue::Client,
};
use crate::{search::TimedSearch, table_cache::is_not_covered};
use question::Question;

/// `POST /explorer/TOPIC`
pub async fn answer(State(server): Shared, topic: Option<Path<String>>, body: Bytes) -> Response {
    let topic = topic.as_ref().map_or("", |topic| topic.as_str());
    let answer = answer_topic(&server, topic, &body).await;
    reply(answer, &server.games.paths)
}

async fn answer_topic(server: &Arc<Server>, topic: &str, body: &[u8]) -> Result<Vec<u8>> {
    let question: Arc<Question> = Arc::new(reply::parse(body)?);
    let at_once = |work: fn(&Server, &Question) -> Result<Value>| {
        let question = Arc::clone(&question);
        server.at_once(move |server| encoded(&work(server, &question)?))
    };
    let as_replay = |work: fn(&Server, &Question, &Client) -> Result<Value>| {
        let question = Arc::clone(&question);
        server.in_turn(&server.replays, move |server, client| {
            encoded(&work(server, &question, client)?)
        })
    };
    let as_search = |work: fn(&Server, &Question, &mut TimedSearch, &Client) -> Result<Value>| {
        let question = Arc::clone(&question);
        server.with_search(move |server, search, client| {
            encoded(&work(server, &question, search, client)?)
        })
    };
    match topic {
        "view" => as_replay(view::show).await,
        "read" => as_replay(set_up::read).await,
        "edit" => as_replay(set_up::edit).await,
        "values" | "overview" => {
            let work = if topic == "values" {
                values::look_up
            } else {
                view::overview
            };
            let answer = at_once(work).await;
            let lacks_table = answer.as_ref().is_err_and(is_not_covered);
            if lacks_table
                && server
                    .build_if_quick(&question.game, &question.position)
                    .await?
            {
                return at_once(work).await;
            }
            answer
        }
        "search" => as_search(values::prove).await,
        "choice" => play::choice(server, question).await,
        "review" => as_search(play::review).await,
        "mistakes" => {
            server
                .build_if_quick(&question.game, &question.position)
                .await?;
            as_search(play::mistakes).await
        }
        "statistics" => statistics::statistics(server, question).await,
        _ => Err(Error::Input("the explorer has no such question".into())),
    }
}
