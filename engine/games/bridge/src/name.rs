//! The numbers in a game's name, such as `bridge:13` or `bridge:10:3`.

use foregone_core::{
    entry::Request,
    rules::{Error, Result, text},
};

/// The number of cards that a request names.
pub fn cards(request: &Request) -> Result<Option<usize>> {
    match request.dimensions()? {
        Some((_, Some(_))) => Err(Error::Input(
            "the size of bridge is one number, the most cards a hand".into(),
        )),
        size => Ok(size.map(|(cards, _)| cards)),
    }
}

/// A request without its number of suits, and that number.
pub fn without_suits<'a>(request: &Request<'a>) -> Result<(Request<'a>, usize)> {
    let Some((cards, suits)) = request.size.and_then(|size| size.split_once(':')) else {
        return Ok((request.clone(), 1));
    };
    let no_number = |_| {
        Error::Input(format!(
            "{} is not a number of suits, as in bridge:10:3",
            text::quote(suits)
        ))
    };
    let suits = suits.trim().parse().map_err(no_number)?;
    let request = Request {
        size: Some(cards),
        ..request.clone()
    };
    Ok((request, suits))
}
