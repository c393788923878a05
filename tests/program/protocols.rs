//! `htp` and `uhp`, as the programs that speak them behave.

mod htp;
mod uhp;

use std::{
    io::{BufRead, BufReader, Write},
    process::Child,
    sync::mpsc::{self, Receiver},
    thread,
    time::Duration,
};

use crate::common::Sandbox;

/// How long a test waits for a reply before it calls the engine locked.
const PATIENCE: Duration = Duration::from_secs(120);

/// A running engine, which is asked as a GUI asks it: its input stays open, and each reply is
/// waited for.
struct Session {
    child: Child,
    lines: Receiver<String>,
    /// The line that ends a reply.
    last_line: &'static str,
}

impl Session {
    fn start(sandbox: &Sandbox, arguments: &str, last_line: &'static str) -> Session {
        let mut child = sandbox
            .command(&format!("{arguments} --threads 1 --memory 200M --quiet"))
            .spawn()
            .unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            output
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Session {
            child,
            lines,
            last_line,
        }
    }

    fn send(&mut self, text: &str) {
        self.child
            .stdin
            .as_ref()
            .unwrap()
            .write_all(format!("{text}\n").as_bytes())
            .unwrap();
    }

    fn reply(&mut self) -> String {
        let mut lines = Vec::new();
        loop {
            let line = self
                .lines
                .recv_timeout(PATIENCE)
                .expect("the engine should reply");
            if line == self.last_line {
                return lines.join("\n").trim_end().to_owned();
            }
            lines.push(line);
        }
    }

    fn ask(&mut self, command: &str) -> String {
        self.send(command);
        self.reply()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
