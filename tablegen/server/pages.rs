//! The explorer's files, which are part of the program.

use axum::{
    http::{Method, Uri, header},
    response::{IntoResponse, Response},
};

use super::reply;

/// Each file's address, its media type and its text.
macro_rules! files {
    ($($kind:literal: $($name:literal)*;)*) => {
        &[$($((concat!("/", $name), concat!($kind, "; charset=utf-8"), include_str!(concat!("../web/", $name))),)*)*]
    };
}

const FILES: &[(&str, &str, &str)] = files! {
    "text/html": "index.html";
    "image/svg+xml": "icon.svg";
    "text/css": "page.css" "picture.css" "marks.css";
    "text/javascript": "main.js" "dom.js" "server.js" "home.js" "place.js" "game.js" "board.js" "marks.js" "explore.js"
        "play.js" "setup.js" "chart.js" "words.js";
};

/// A page may load nothing from elsewhere, and run no script that is written into it. No other site may put it in a
/// frame, where it would search unseen.
const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'self'; object-src 'none'; frame-ancestors 'self'";

fn file(uri: &Uri) -> Option<&'static (&'static str, &'static str, &'static str)> {
    let path = if uri.path() == "/" {
        "/index.html"
    } else {
        uri.path()
    };
    FILES.iter().find(|(name, ..)| *name == path)
}

pub fn is_page(uri: &Uri) -> bool {
    file(uri).is_some()
}

pub async fn page(method: Method, uri: Uri) -> Response {
    match file(&uri) {
        None => reply::no_route(),
        Some(_) if method != Method::GET && method != Method::HEAD => reply::wrong_method(),
        Some(&(_, kind, text)) => {
            let headers = [
                (header::CONTENT_TYPE, kind),
                (header::CONTENT_SECURITY_POLICY, POLICY),
                (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
                (header::CACHE_CONTROL, "no-cache"),
            ];
            (headers, text).into_response()
        }
    }
}
