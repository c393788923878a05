//! The Hex text protocol (HTP), whose lines have the form of the Go Text Protocol, version 2.

mod engine;
mod game;
mod requests;
mod settings;
mod solver;

use foregone_engine::Result;

use self::{engine::Engine, solver::Solver};
use crate::{context::Context, move_chooser::MoveChooser, output, wording};

/// Answers requests until `quit` or the end of the input.
pub fn serve(context: &Context, chooser: MoveChooser, allow_swap: bool) -> Result<()> {
    let mut engine = Engine::new(context, Solver::new(context, chooser), allow_swap)?;
    for request in requests::listen() {
        let request = request?;
        let id = &request.id;
        match request.command.and_then(|command| engine.run(&command)) {
            Ok(reply) => output::line(format!("={id} {reply}\n"))?,
            Err(error) => {
                // A blank line in the message would end the reply early.
                let message = wording::error(&error).replace(['\r', '\n'], " ");
                output::line(format!("?{id} {message} (line {})\n", request.line_number))?;
            }
        }
    }
    Ok(())
}
