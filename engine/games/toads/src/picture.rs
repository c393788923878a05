//! A strip for a terminal and for the explorer, and the explorer's editor.

use foregone_core::{
    kit::squares::{CLEAR, PASS},
    rules::{Game, Notation, Paint, Picture, Result, Shape},
};

use super::{
    notation::{SIDES, mark},
    rules::{FROGS, Position, Strip, TOADS, Toads},
};

/// The squares in a row, under their numbers.
pub fn in_text(strip: Strip) -> String {
    let mut numbers = String::new();
    let mut marks = String::new();
    for square in 0..usize::from(strip.squares) {
        numbers += &format!("{:>3}", square + 1);
        marks += &format!("{:>3}", mark(strip.occupant(square)).to_ascii_uppercase());
    }
    format!("{numbers}\n{marks}")
}

/// A move is a click on its animal.
pub fn in_shapes(game: &Toads, at: &Position) -> Picture {
    let mut picture = Picture::default();
    for square in 0..game.squares {
        let centre = [square as f32, 0.0];
        let occupant = at.strip.occupant(square);
        let holds = occupant.map_or("empty", |side| SIDES[1][side]);
        picture.add(Shape::text([square as f32, -0.85], square + 1));
        picture.add(Shape::rectangle(centre, 1.0, 1.0, Paint::Light).spot(square + 1, holds));
        if let Some(side) = occupant {
            let disc = Shape::disc(centre, 0.4, [Paint::Black, Paint::White][side]);
            picture.add(disc.labelled(["T›", "‹F"][side]));
        }
    }
    for hop in game.legal_moves(at) {
        picture.gesture(game.show_move(at, hop), [(hop.from + 1).to_string()]);
    }
    picture.editing = "Click a square to put a toad on it, then a frog, and then nothing.".into();
    picture.tools = vec![PASS, CLEAR];
    picture
}

pub fn edit(game: &Toads, at: &Position, spot: &str) -> Result<Position> {
    let mut edited = *at;
    let animals = &mut edited.strip.animals;
    match spot {
        CLEAR => *animals = [0; 2],
        PASS => edited.mover = 1 - at.mover,
        _ => {
            let square = 1 << game.read_square(spot)?;
            let was_empty = at.strip.empty() & square;
            let had_toad = animals[TOADS] & square;
            animals[TOADS] = animals[TOADS] & !square | was_empty;
            animals[FROGS] = animals[FROGS] & !square | had_toad;
        }
    }
    Ok(edited)
}
