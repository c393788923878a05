//! `draw`

use std::path::PathBuf;

use clap::Args;
use foregone_engine::{Error, Result};
use serde_json::json;

use crate::{context::Context, output, question::Question, svg};

/// Draw a position and list its legal moves; it needs no table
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
            .map_err(|error| self.question.placed(error))?;
        if let Some(path) = &self.svg {
            if view.picture.shapes.is_empty() {
                return Err(Error::Input(format!(
                    "{} has no picture of this position",
                    game.name()
                )));
            }
            let mut inputs = context.catalog.files_read();
            inputs.extend(self.question.file.clone());
            output::check_destination(path, &inputs)?;
            svg::save(&[&view.picture], path)?;
        }
        let (name, position, mover) = (game.name(), &view.position, view.to_move);
        if context.shared.json {
            output::json(
                &json!({"game": name, "position": position, "to_move": mover, "legal_moves": view.moves, "moves_complete": !view.crowded}),
            )?;
        } else {
            let more = if view.crowded {
                " and too many more to list"
            } else {
                ""
            };
            let moves = view.end.map_or_else(
                || output::moves(&view.moves) + more,
                |end| format!("{end}; the game is over"),
            );
            output::line(format_args!(
                "{}\n\n{name} {position}\n{mover} to move: {moves}",
                view.picture.text
            ))?;
        }
        Ok(0)
    }
}
