//! From a name such as `toads:7:2` to the rules.

use foregone_core::{
    entry::Request,
    rules::{Error, Result, text},
};

use super::{
    notation::TypedStrip,
    rules::{MOST_SQUARES, Toads},
};

impl Toads {
    pub fn asked(request: &Request) -> Result<Toads> {
        let misere = request.has_variant(Some("misere"))?;
        let mut sized = request.clone();
        let mut animals = None;
        if let Some((size, count)) = request.size.and_then(|size| size.split_once(':')) {
            sized.size = Some(size);
            animals = Some(count.trim());
        }
        let squares = match sized.dimensions()? {
            Some((squares, None) | (1, Some(squares))) => squares,
            Some(_) => {
                return Err(Error::Input(
                    "toads is played on one row; give its number of squares, as in toads:7".into(),
                ));
            }
            None => match TypedStrip::find(request.position.unwrap_or_default()) {
                Some(strip) => strip.squares.len(),
                None => return Err(request.needs_size("toads:7")),
            },
        };
        if squares > MOST_SQUARES {
            return Err(Error::Refused(format!(
                "a strip of toads has at most {MOST_SQUARES} squares"
            )));
        }
        let animals = match animals {
            Some(typed) => read_animals(typed, squares)?,
            None => Toads::usual_animals(squares),
        };
        Ok(Toads {
            squares,
            animals,
            misere,
        })
    }

    /// As many of each kind as leave a square empty.
    pub fn usual_animals(squares: usize) -> usize {
        (squares - 1) / 2
    }

    /// The game on a strip that is one square shorter.
    pub fn smaller(self) -> Option<Toads> {
        let squares = self.squares - 1;
        (squares > 0).then(|| Toads {
            squares,
            animals: self.animals.min(Toads::usual_animals(squares)),
            ..self
        })
    }
}

fn read_animals(typed: &str, squares: usize) -> Result<usize> {
    let most = squares / 2;
    let animals = typed.parse().ok().filter(|&animals| animals <= most);
    animals.ok_or_else(|| {
        Error::Input(format!(
            "{} is not a number of toads, and of frogs, for {squares} squares: give 0 to {most}",
            text::quote(typed)
        ))
    })
}
