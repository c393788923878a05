//! `settings`: lists what `--set` can change for a game.

use clap::Args;
use foregone_engine::{AnyGame, Result, job::Setting};
use serde::Serialize;

use crate::{arguments::Scope, context::Context, output};

/// List a game's settings, which change speed but never a result
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone settings hex:6
  foregone settings hex:4 --method sweep --json

solve, plan, prove and review take --set NAME=VALUE, and bench takes --vary NAME=A,B.")]
pub struct Settings {
    /// The game, as in hex:6; with no size, that of the game's example
    game: String,
    #[command(flatten)]
    scope: Scope,
}

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    setting: Setting,
    /// The command that takes it.
    command: &'static str,
    method: String,
}

impl Settings {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let game = self.game(context)?;
        let listed = self.list(&game)?;
        if listed.is_empty() {
            context.note(&format!("{} has no settings", game.name()));
        }
        if context.shared.json {
            for setting in &listed {
                output::json(setting)?;
            }
            return Ok(0);
        }
        for group in listed.chunk_by(|a, b| a.method == b.method) {
            output::line(describe(&game, group))?;
        }
        Ok(0)
    }

    fn game(&self, context: &Context) -> Result<AnyGame> {
        let catalog = &context.catalog;
        let family = catalog.family_of(&self.game)?;
        match catalog.open_for(&self.game, self.scope.from.as_deref()) {
            Err(_) if self.game.eq_ignore_ascii_case(family.name) => {
                catalog.open_for(family.example[0], Some(family.example[1]))
            }
            opened => opened,
        }
    }

    /// The settings of the table that the options choose, or else of every method and the search.
    fn list(&self, game: &AnyGame) -> Result<Vec<Listed>> {
        let mut options = self.scope.options();
        let mut labels = Vec::new();
        if self.scope.is_given() {
            labels.push(game.label(&options)?);
        } else {
            for method in game.methods() {
                options.method = Some(method.into());
                labels.extend(game.label(&options).ok());
            }
        }
        let mut listed = Vec::new();
        let mut add = |command, method: &str, settings: Vec<Setting>| {
            listed.extend(settings.into_iter().map(|setting| Listed {
                setting,
                command,
                method: method.into(),
            }));
        };
        for label in labels {
            add("solve", &label.method, game.settings(&label)?);
        }
        if !self.scope.is_given() {
            add("prove", "search", game.search_settings());
        }
        Ok(listed)
    }
}

/// The settings of one method, for people.
fn describe(game: &AnyGame, group: &[Listed]) -> String {
    let Listed {
        command, method, ..
    } = &group[0];
    let mut text = format!("{command} {}", game.name());
    if *command == "solve" {
        text += &format!(" --method {method}");
    }
    for Listed { setting, .. } in group {
        let mut values = setting.values.join(", ");
        if let Some(also) = &setting.also {
            values += &format!(", or {also}");
        }
        let Setting {
            name,
            about,
            default,
            ..
        } = setting;
        text += &format!("\n  {name}={default}\n      {about}.\n      It takes {values}.");
    }
    text
}
