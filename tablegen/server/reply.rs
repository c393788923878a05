//! Reads the bodies of requests, and makes replies. Every reply is JSON, even an error.

use axum::{
    extract::rejection::BytesRejection,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use foregone_engine::{Error, Result};
use serde::{Serialize, de::DeserializeOwned};

use super::paths::Paths;
use crate::output::{self, Failure};

pub const MAX_BODY_BYTES: usize = 1 << 20;
/// The longest game name or position.
const MAX_TEXT_BYTES: usize = 16 << 10;

/// Refuses a name or a position that is too long.
pub fn check_length(what: &str, text: &str) -> Result<()> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(Error::Refused(format!(
            "{what} may be at most {MAX_TEXT_BYTES} bytes long here"
        )));
    }
    Ok(())
}

/// Reads a body as JSON, whatever type its sender gave it.
pub fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    serde_json::from_slice(body)
        .map_err(|cause| Error::Input(format!("the request is not the JSON expected: {cause}")))
}

/// A value as a line of JSON.
pub fn encoded(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    output::add_json(value, &mut bytes)?;
    Ok(bytes)
}

/// The reply with a handler's JSON or its error, without the paths of the server's files.
pub fn reply(result: Result<Vec<u8>>, paths: &Paths) -> Response {
    match result {
        Ok(body) => respond(StatusCode::OK, paths.public_json(body)),
        Err(error) => fail(status(&error), &paths.failure(&error)),
    }
}

fn status(error: &Error) -> StatusCode {
    match error.root() {
        Error::Input(_) => StatusCode::BAD_REQUEST,
        Error::NotCovered { .. } => StatusCode::NOT_FOUND,
        Error::Refused(_) => StatusCode::PAYLOAD_TOO_LARGE,
        Error::Exhausted(_) | Error::Stopped(_) => StatusCode::SERVICE_UNAVAILABLE,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

/// The reply to a request whose body cannot be read.
pub fn unreadable(rejection: &BytesRejection) -> Response {
    let error = match rejection.status() {
        StatusCode::PAYLOAD_TOO_LARGE => Error::Refused(format!(
            "a request may be at most {MAX_BODY_BYTES} bytes long"
        )),
        _ => Error::Input(rejection.body_text()),
    };
    fail(status(&error), &Failure::of(&error))
}

pub fn forbidden(reason: String) -> Response {
    fail(StatusCode::FORBIDDEN, &Failure::of(&Error::Refused(reason)))
}

pub fn no_route() -> Response {
    let reason = "there is no such address; the API is /api/games and /api/lookup";
    fail(
        StatusCode::NOT_FOUND,
        &Failure::of(&Error::Input(reason.into())),
    )
}

pub fn wrong_method() -> Response {
    let error = Error::Input("this address does not take that method".into());
    fail(StatusCode::METHOD_NOT_ALLOWED, &Failure::of(&error))
}

fn fail(status: StatusCode, failure: &Failure) -> Response {
    // A failure holds only text and numbers, so it can always be encoded.
    respond(status, encoded(failure).unwrap_or_default())
}

fn respond(status: StatusCode, body: Vec<u8>) -> Response {
    let headers = [
        (header::CONTENT_TYPE, "application/json"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (status, headers, body).into_response()
}
