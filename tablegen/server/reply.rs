//! Requests' bodies and their limits, and replies: always JSON, errors too.

use axum::{
    extract::rejection::BytesRejection,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use foregone_engine::{Error, Result};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;

use super::paths::Paths;
use crate::output;

pub const MAX_BODY_BYTES: usize = 1 << 20;
/// The longest game name or position.
const MAX_TEXT_BYTES: usize = 16 << 10;

pub fn within_limit(what: &str, text: &str) -> Result<()> {
    match text.len() {
        ..=MAX_TEXT_BYTES => Ok(()),
        _ => Err(Error::Refused(format!(
            "{what} may be at most {MAX_TEXT_BYTES} bytes long here"
        ))),
    }
}

/// Reads a body as JSON, whatever type its sender gave it.
pub fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    serde_json::from_slice(body)
        .map_err(|cause| Error::Input(format!("the request is not the JSON expected: {cause}")))
}

pub fn encoded(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    output::add_json(value, &mut bytes).map(|()| bytes)
}

pub fn reply(result: Result<Vec<u8>>, paths: &Paths) -> Response {
    match result {
        Ok(body) => respond(StatusCode::OK, paths.public_json(body)),
        Err(error) => failure(status(&error), error.code(), &paths.message(&error)),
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
    failure(status(&error), error.code(), &crate::wording::error(&error))
}

pub fn forbidden(reason: &str) -> Response {
    failure(StatusCode::FORBIDDEN, 6, reason)
}

pub fn no_route() -> Response {
    failure(
        StatusCode::NOT_FOUND,
        2,
        "there is no such address; the API is /api/games and /api/lookup",
    )
}

pub fn wrong_method() -> Response {
    failure(
        StatusCode::METHOD_NOT_ALLOWED,
        2,
        "this address does not take that method",
    )
}

fn failure(status: StatusCode, code: u8, message: &str) -> Response {
    respond(
        status,
        format!("{}\n", json!({"code": code, "error": message})).into_bytes(),
    )
}

fn respond(status: StatusCode, body: Vec<u8>) -> Response {
    let headers = [
        (header::CONTENT_TYPE, "application/json"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (status, headers, body).into_response()
}
