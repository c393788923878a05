//! The explorer's files, which are compiled into the program.

use axum::{
    http::{Method, Uri, header},
    response::{IntoResponse, Response},
};

use super::reply;

struct File {
    address: &'static str,
    media_type: &'static str,
    text: &'static str,
}

/// The files in `web/` with these names, listed by their media types.
macro_rules! files {
    ($($media_type:literal: $($name:literal)*;)*) => {
        &[$($(File {
            address: concat!("/", $name),
            media_type: concat!($media_type, "; charset=utf-8"),
            text: include_str!(concat!("../web/", $name)),
        },)*)*]
    };
}

const FILES: &[File] = files! {
    "text/html": "index.html";
    "image/svg+xml": "icon.svg";
    "text/css": "page.css" "picture.css" "marks.css";
    "text/javascript": "main.js" "dom.js" "server.js" "home.js" "place.js" "game.js" "board.js"
        "marks.js" "explore.js" "play.js" "setup.js" "chart.js" "words.js" "trouble.js"
        "moves.js" "taps.js" "line.js" "overview.js";
};

/// A page may load nothing from elsewhere, and run no script that is written into it. No other site
/// may put it in a frame, where it would search unseen.
const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'self'; \
    object-src 'none'; frame-ancestors 'self'";

fn file(uri: &Uri) -> Option<&'static File> {
    let path = if uri.path() == "/" {
        "/index.html"
    } else {
        uri.path()
    };
    FILES.iter().find(|file| file.address == path)
}

pub fn is_page(uri: &Uri) -> bool {
    file(uri).is_some()
}

pub async fn page(method: Method, uri: Uri) -> Response {
    match file(&uri) {
        None => reply::no_route(),
        Some(_) if method != Method::GET && method != Method::HEAD => reply::wrong_method(),
        Some(file) => {
            let headers = [
                (header::CONTENT_TYPE, file.media_type),
                (header::CONTENT_SECURITY_POLICY, POLICY),
                (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
                (header::CACHE_CONTROL, "no-cache"),
            ];
            (headers, file.text).into_response()
        }
    }
}
