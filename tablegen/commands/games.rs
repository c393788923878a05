//! `games`: lists the games in the catalog.

use clap::Args;
use foregone_engine::Result;
use serde_json::json;

use crate::{context::Context, output};

/// List the games, with an example of each
#[derive(Args)]
#[command(after_help = "Example:\n  foregone games")]
pub struct Games {}

impl Games {
    pub fn run(&self, context: &Context) -> Result<u8> {
        for family in context.catalog.families() {
            let [game, position] = family.example;
            if context.shared.json {
                output::json(&json!({
                    "name": family.name,
                    "about": family.about,
                    "example": {"game": game, "position": position},
                }))?;
            } else {
                output::line(format!(
                    "{}\n  {}\n  foregone lookup {game} {position}",
                    family.name, family.about
                ))?;
            }
        }
        Ok(0)
    }
}
