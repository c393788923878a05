//! HTTP requests as inputs. An input is a request without its framing, which few mutations would
//! leave valid:
//!
//! ```text
//! METHOD ADDRESS
//! any headers, one on each line
//!
//! the body
//! ```

use std::{
    io::{Read, Write},
    net::{Ipv4Addr, TcpStream},
};

/// The options of `serve` that keep each request short.
pub const SERVER_OPTIONS: &str = "--search-time 2ms --memory 80M --threads 1 --quiet";

/// Sends an input to the server on this port of this machine, and returns the reply's status.
pub fn send(port: u16, input: &[u8]) -> u16 {
    let lines: Vec<&[u8]> = input.split(|&byte| byte == b'\n').collect();
    let mut parts = lines.splitn(2, |line| line.is_empty());
    let mut head = parts.next().unwrap_or_default().iter().copied();
    let body = parts.next().unwrap_or_default().join(&b'\n');

    let mut request = head.next().unwrap_or_default().to_vec();
    let length = body.len();
    let framing = format!(" HTTP/1.1\r\nConnection: close\r\nContent-Length: {length}\r\n");
    request.extend(framing.bytes());
    for header in head {
        request.extend(header);
        request.extend(b"\r\n");
    }
    request.extend(b"\r\n");
    request.extend(body);

    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
    stream.write_all(&request).unwrap();
    let mut status_line = [0; "HTTP/1.1 200".len()];
    stream.read_exact(&mut status_line).unwrap();
    // The server may reset a connection whose request it refuses.
    let _ = stream.read_to_end(&mut Vec::new());
    let status = str::from_utf8(&status_line["HTTP/1.1 ".len()..]).unwrap();
    status.parse().unwrap()
}
