//! Reads requests on a thread of its own, so that `# interrupt` is seen while a search runs.

use std::{
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, SyncSender},
    },
    thread,
};

use foregone_engine::{Error, Result, rules::text};

use crate::input::lines::{self, Lines};

/// Reading stays at most this many requests ahead of the replies, so a long script is not held in
/// memory.
const MAX_QUEUED: usize = 64;
/// The commands that may take long enough to be interrupted.
const SEARCHES: [&str; 4] = [
    "genmove",
    "reg_genmove",
    "dfpn-solve-state",
    "dfpn-solver-find-winning",
];

/// A line that needs a reply.
pub struct Request {
    pub line_number: usize,
    /// The number that the reply must repeat, or nothing.
    pub id: String,
    pub command: Result<Command>,
}

pub struct Command {
    /// In lower case.
    pub name: String,
    pub arguments: Vec<String>,
    /// Set when an interrupt is meant for this command, which may be before it starts.
    pub interrupted: Arc<AtomicBool>,
}

/// The requests on standard input, up to `quit` or the end.
pub fn listen() -> Receiver<Result<Request>> {
    let (sender, receiver) = mpsc::sync_channel(MAX_QUEUED);
    thread::spawn(move || {
        if let Err(error) = forward(&sender) {
            // With no receiver, the program is ending already.
            let _ = sender.send(Err(error));
        }
    });
    receiver
}

/// Sends on each request, and acts on interrupts.
///
/// An interrupt stops the latest search before it that is neither answered nor stopped. It never
/// reaches a later one, so a click on Stop that comes too late does no harm.
fn forward(sender: &SyncSender<Result<Request>>) -> Result<()> {
    let mut input = Lines::new();
    // A command's flag is dropped when it has been answered.
    let mut searches: Vec<Weak<AtomicBool>> = Vec::new();
    while let Some(available) = input.read_available()? {
        for line in available {
            if is_interrupt(&line.text) {
                if let Some(interrupted) = searches.pop().and_then(|search| search.upgrade()) {
                    interrupted.store(true, Ordering::Relaxed);
                }
                continue;
            }
            let Some(request) = Request::read(line.number, &line.text) else {
                continue;
            };
            let mut is_last = false;
            if let Ok(command) = &request.command {
                is_last = command.name == "quit" && command.arguments.is_empty();
                if SEARCHES.contains(&command.name.as_str()) {
                    searches.retain(|search| search.strong_count() > 0);
                    searches.push(Arc::downgrade(&command.interrupted));
                }
            }
            if sender.send(Ok(request)).is_err() || is_last {
                return Ok(());
            }
        }
    }
    Ok(())
}

fn is_interrupt(line: &str) -> bool {
    text::trim(line)
        .strip_prefix('#')
        .is_some_and(|comment| text::trim(comment).eq_ignore_ascii_case("interrupt"))
}

/// The words before any comment. Text in double quotes is one word, so that a file's name may hold
/// a space or a `#`.
fn words(line: &str) -> Vec<String> {
    let mut words = Vec::new();
    for (index, part) in text::trim(line).split('"').enumerate() {
        let is_quoted = index % 2 == 1;
        if is_quoted {
            words.push(part.to_owned());
            continue;
        }
        let comment = part.find('#');
        let code = &part[..comment.unwrap_or(part.len())];
        words.extend(code.split_whitespace().map(String::from));
        if comment.is_some() {
            break;
        }
    }
    words
}

impl Request {
    /// Parses a line. It is `None` if the line holds only a comment.
    fn read(line_number: usize, line: &str) -> Option<Request> {
        let mut words = words(line).into_iter().peekable();
        let id = words.next_if(|word| word.bytes().all(|byte| byte.is_ascii_digit()));
        let command = match (lines::check_length(line), words.next()) {
            (Err(too_long), _) => Err(too_long),
            (Ok(()), Some(name)) => Ok(Command {
                name: name.to_ascii_lowercase(),
                arguments: words.collect(),
                interrupted: Arc::default(),
            }),
            (Ok(()), None) if id.is_some() => {
                Err(Error::Input("there is no command after the number".into()))
            }
            (Ok(()), None) => return None,
        };
        Some(Request {
            line_number,
            id: id.unwrap_or_default(),
            command,
        })
    }
}
