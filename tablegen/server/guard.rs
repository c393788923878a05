//! Keeps other sites' pages from using the server through their visitors' browsers.
//!
//! A page can reach a server on its visitor's machine in two ways. It can point its own name at
//! that machine (DNS rebinding), which shows in `Host`. Or it can simply send requests there, which
//! shows in `Origin`, `Sec-Fetch-Site` or `Referer`. Programs other than browsers send none of
//! those three, and are answered.

use std::{net::IpAddr, sync::Arc};

use axum::{
    extract::{Request, State},
    http::{HeaderMap, Uri, header, uri::Authority},
    middleware::Next,
    response::Response,
};
use foregone_engine::rules::text;

use super::{pages, reply};

/// The names by which the server may be reached. Ports are not compared, since tunnels and
/// containers change them.
pub struct Hosts {
    /// Whether other machines can connect, and so may use any address of this one.
    pub is_public: bool,
    /// Names from the command line, as [`host_name`] gives them.
    pub names: Vec<String>,
}

/// Whether a request may make the server build a table.
#[derive(Clone, Copy)]
pub struct MayBuild(pub bool);

/// The host in a name such as `example.org`, `example.org:8443` or `https://example.org/games/`.
pub fn host_name(typed: &str) -> Result<String, String> {
    let typed = typed.trim();
    if let Ok(address) = typed.parse::<IpAddr>() {
        return Ok(address.to_string());
    }
    match authority_of(typed).map(|authority| host_of(&authority)) {
        Some(host) if !host.is_empty() && !host.contains('*') => Ok(host),
        _ => Err("write one name, as in games.example.org".into()),
    }
}

fn authority_of(address: &str) -> Option<Authority> {
    address.parse::<Uri>().ok()?.authority().cloned()
}

fn host_of(authority: &Authority) -> String {
    authority
        .host()
        .trim_start_matches('[')
        .trim_end_matches([']', '.'])
        .to_ascii_lowercase()
}

fn is_loopback(host: &str) -> bool {
    host == "localhost"
        || host
            .parse::<IpAddr>()
            .is_ok_and(|address| address.to_canonical().is_loopback())
}

/// The values of a header. One that is not plain text becomes a value that matches nothing.
fn values<'a>(headers: &'a HeaderMap, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    headers
        .get_all(name)
        .into_iter()
        .map(|value| value.to_str().unwrap_or("?"))
}

impl Hosts {
    /// Whether a host is this server. DNS rebinding needs a name, so a public server accepts any IP
    /// address.
    fn is_own(&self, host: &str) -> bool {
        is_loopback(host)
            || self.is_named(host)
            || (self.is_public && host.parse::<IpAddr>().is_ok())
    }

    fn is_named(&self, host: &str) -> bool {
        self.names.iter().any(|name| name == host)
    }

    /// Whether the page at this address is the server's own. A proxy may have put another name in
    /// `Host`.
    fn serves(&self, page: &str, host: Option<&Authority>) -> bool {
        authority_of(page).is_some_and(|page| Some(&page) == host || self.is_named(&host_of(&page)))
    }

    /// The host that a request is addressed to. The error is the reason for refusing it.
    fn check_host(&self, request: &Request) -> Result<Option<Authority>, String> {
        let headers = request.headers();
        let mut host = None;
        for named in values(headers, "host").chain(request.uri().authority().map(Authority::as_str))
        {
            host = named
                .parse::<Authority>()
                .ok()
                .filter(|authority| self.is_own(&host_of(authority)));
            if host.is_none() {
                let name = text::quote(named);
                return Err(format!(
                    "this server does not answer to {name}; \
                     if it should, start it with --allow-host"
                ));
            }
        }
        Ok(host)
    }

    /// Decides whether a request is answered. The error is the reason for refusing it.
    fn admit(&self, request: &Request) -> Result<MayBuild, String> {
        let headers = request.headers();
        let host = self.check_host(request)?;
        let foreign = |page: &str| {
            format!(
                "requests from {page} are refused; \
                 if that is a proxy for this server, give --allow-host its name"
            )
        };
        if let Some(origin) =
            values(headers, "origin").find(|origin| !self.serves(origin, host.as_ref()))
        {
            return Err(foreign(&text::quote(origin)));
        }
        // Anyone may link to the explorer, whose files cost nothing.
        if pages::is_page(request.uri()) {
            return Ok(MayBuild(false));
        }
        let is_foreign = match values(headers, "sec-fetch-site").next() {
            Some(site) => site != "same-origin" && site != "none",
            None => values(headers, "referer").any(|page| !self.serves(page, host.as_ref())),
        };
        if is_foreign {
            return Err(foreign("another site's page"));
        }
        // Over plain HTTP to another machine a browser sends no `Sec-Fetch-Site`, and a page can
        // withhold `Referer`. Its GET then looks like an address that was typed in, so that is
        // answered, but starts no work.
        let is_browser =
            values(headers, header::USER_AGENT.as_str()).any(|agent| agent.starts_with("Mozilla/"));
        let shows_its_source = ["origin", "sec-fetch-site", "referer"]
            .iter()
            .any(|&name| headers.contains_key(name));
        Ok(MayBuild(
            !is_browser || shows_its_source || host.is_none_or(|host| is_loopback(&host_of(&host))),
        ))
    }
}

/// The middleware that refuses requests, and tells handlers whether they may build tables.
pub async fn guard(State(hosts): State<Arc<Hosts>>, mut request: Request, next: Next) -> Response {
    match hosts.admit(&request) {
        Ok(may_build) => {
            request.extensions_mut().insert(may_build);
            next.run(request).await
        }
        Err(reason) => reply::forbidden(reason),
    }
}
