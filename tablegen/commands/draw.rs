//! `draw`: shows a position and its legal moves.

use std::path::{Path, PathBuf};

use clap::Args;
use foregone_engine::{AnyGame, Error, Result, rules::Picture};
use serde_json::json;

use crate::{answers, context::Context, input::question::Question, output, svg};

/// Draw a position and list its legal moves
#[derive(Args)]
#[command(after_help = "\
Examples:
  foregone draw hex:11 f6 g4
  foregone draw hex --file game.sgf --ply 20 --svg board.svg")]
pub struct Draw {
    #[command(flatten)]
    question: Question,
    /// Also write the picture to this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

impl Draw {
    pub fn run(&self, context: &Context) -> Result<u8> {
        let position = self.question.position(&context.catalog)?;
        let game = context
            .catalog
            .open_for(&self.question.game, Some(&position))?;
        let view = game
            .view(&position)
            .map_err(|error| self.question.locate(error))?;
        if let Some(path) = &self.svg {
            check_picture(context, &self.question, &game, &view.picture, path)?;
            svg::save(&[&view.picture], path)?;
        }
        if context.shared.json {
            output::json(&json!({
                "game": game.name(),
                "position": view.position,
                "to_move": view.to_move,
                "legal_moves": view.moves,
                "moves_complete": !view.crowded,
            }))?;
            return Ok(0);
        }
        let moves = match view.end {
            Some(end) => format!("{end}; the game is over"),
            None => answers::legal_moves(&view),
        };
        output::line(format!(
            "{}\n\n{} {}\n{} to move: {moves}",
            view.picture.text,
            game.name(),
            view.position,
            view.to_move
        ))?;
        Ok(0)
    }
}

/// Refuses a picture that has no shapes, or a path for it that must not be written.
pub fn check_picture(
    context: &Context,
    question: &Question,
    game: &AnyGame,
    picture: &Picture,
    path: &Path,
) -> Result<()> {
    if picture.shapes.is_empty() {
        let name = game.name();
        return Err(Error::Input(format!(
            "{name} has no picture of this position"
        )));
    }
    let mut inputs = context.catalog.files_read();
    inputs.extend(question.file.clone());
    output::check_destination(path, &inputs)
}
