//! The classic questions of Nim and of Wythoff's game, answered from tables that know nothing of
//! the theorems.

mod nim;
mod wythoff;

pub use nim::report as nim;
pub use wythoff::report as wythoff;

use foregone_core::{
    entry::Request,
    rules::{Advice, Error, Result},
};

use super::rules::Heaps;

/// The topic's game, of the size that it names or else of this one. A report needs at least `least`
/// to show anything.
fn game(request: &Request, size: &str, least: u64) -> Result<Heaps> {
    if request.variant.is_some() {
        return Err(Error::Input(format!(
            "the report on {} takes no variant",
            request.family
        )));
    }
    let game = Heaps::new(&Request {
        size: request.size.or(Some(size)),
        ..request.clone()
    })?;
    if game.largest < Some(least) {
        return Err(Error::Input(format!(
            "the report on {} needs a size of at least {least}",
            game.title
        )));
    }
    Ok(game)
}

fn disagreement(what: &str) -> Error {
    Error::Failed(format!("the table disagrees with {what}")).advised(Advice::Audit)
}
