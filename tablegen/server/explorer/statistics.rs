//! Counts a table's positions, for the explorer's chart.

use std::{sync::Arc, time::Duration};

use foregone_engine::{AnyGame, Error, Result, rules::text};
use serde_json::json;

use super::question::Question;
use crate::{
    search::TimedSearch,
    server::{reply::encoded, state::Server},
    wording,
};

/// The limits on counting a table's positions, which takes several times its size in memory.
const MAX_COUNTED_BYTES: u64 = 128 << 20;
const COUNT_TIME: Duration = Duration::from_secs(15);

/// The counts of a table's positions. They are kept for as long as the table is open.
pub async fn statistics(server: &Arc<Server>, question: Arc<Question>) -> Result<Vec<u8>> {
    let open = server
        .at_once(move |server| question.tables(server))
        .await?;
    if let Some(counted) = open.statistics.get() {
        return Ok(counted.clone());
    }
    if open.largest_table_bytes() > MAX_COUNTED_BYTES {
        return Err(too_large_to_count(&open.game));
    }
    let counted = server.with_search(move |server, search, _| count(server, &open.game, search));
    counted.await
}

fn count(server: &Server, game: &AnyGame, search: &mut TimedSearch) -> Result<Vec<u8>> {
    // Counting needs the job's whole memory budget.
    search.clear();
    // Another request may have counted the table, or it may have changed, while this one waited.
    let open = server.tables.get(game)?;
    if let Some(counted) = open.statistics.get() {
        return Ok(counted.clone());
    }
    let statistics = match search.run_job(COUNT_TIME, |job| open.book.statistics(job)) {
        Ok((_, statistics)) => statistics,
        Err(error) if matches!(error.root(), Error::Stopped(_)) => {
            return Err(too_large_to_count(game));
        }
        Err(error) => return Err(error),
    };
    let counted = encoded(&json!({
        "population": statistics.population,
        "counts": statistics.counts,
    }))?;
    Ok(open.statistics.get_or_init(|| counted).clone())
}

fn too_large_to_count(game: &AnyGame) -> Error {
    wording::advised(
        Error::Refused("the table is too large to count here".into()),
        format!("run: foregone stats {}", text::shell_word(game.name())),
    )
}
