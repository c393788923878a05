//! The parameters of Benzene, the standard Hex engine, that apply here. Its other parameters tune
//! its own search, and are ignored.

use std::time::Duration;

use foregone_engine::{Error, Result, rules::text};

#[derive(Default)]
pub struct Settings {
    /// Whether `genmove` may swap.
    pub allow_swap: bool,
    /// The time on each clock at the start of a game.
    pub game_time: Option<Duration>,
    /// The time for each solving command.
    pub solve_time: Option<Duration>,
}

/// Whether a command lists or sets parameters, as `param_game` does.
pub fn is_group(command: &str) -> bool {
    command.starts_with("param_")
}

impl Settings {
    /// A group's parameters, in the form from which HexGui builds a dialog.
    pub fn list(&self, group: &str) -> String {
        let seconds = |limit: Option<Duration>| limit.unwrap_or_default().as_secs_f64();
        match group {
            "param_game" => format!(
                "\n[bool] allow_swap {}\n[string] game_time {}",
                u8::from(self.allow_swap),
                seconds(self.game_time)
            ),
            "param_dfpn" => format!("\n[string] timelimit {}", seconds(self.solve_time)),
            _ => String::new(),
        }
    }

    pub fn set(&mut self, group: &str, name: &str, values: &[&str]) -> Result<()> {
        let value = values.join(" ");
        match (group, name.to_ascii_lowercase().as_str()) {
            ("param_game", "allow_swap") => self.allow_swap = read_switch(&value)?,
            ("param_game", "game_time") => self.game_time = read_limit(&value)?,
            ("param_dfpn", "timelimit") => self.solve_time = read_limit(&value)?,
            _ => {}
        }
        Ok(())
    }
}

fn read_switch(word: &str) -> Result<bool> {
    match word.to_ascii_lowercase().as_str() {
        "1" | "true" => Ok(true),
        "0" | "false" => Ok(false),
        _ => Err(Error::Input(format!("{} is not 1 or 0", text::quote(word)))),
    }
}

/// Reads a time limit, where zero means none.
fn read_limit(word: &str) -> Result<Option<Duration>> {
    let limit = read_seconds(word)?;
    Ok((!limit.is_zero()).then_some(limit))
}

pub fn read_seconds(word: &str) -> Result<Duration> {
    let time = word
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or_else(|| Error::Input(format!("{} is not a number of seconds", text::quote(word))))
}
