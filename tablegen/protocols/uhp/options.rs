//! The settings that a viewer can list and change.

use foregone_engine::{Error, Result, job::MAX_THREADS, rules::text};

const THREADS: &str = "NumThreads";
const REPETITION: &str = "ThreefoldRepetition";

#[derive(Clone, Copy)]
pub struct Options {
    pub threads: usize,
    pub repetition: bool,
}

impl Options {
    /// Carries out `options` with these words, and gives the lines of its reply.
    pub fn run(&mut self, defaults: Options, words: &[&str]) -> Result<String> {
        let is = |word: &str, name| word.eq_ignore_ascii_case(name);
        match *words {
            [] => Ok([THREADS, REPETITION]
                .map(|name| self.show(defaults, name))
                .join("\n")),
            [verb, name] if is(verb, "get") => Ok(self.show(defaults, known(name)?)),
            [verb, name, value] if is(verb, "set") => {
                self.set(name, value)?;
                Ok(self.show(defaults, known(name)?))
            }
            _ => Err(Error::Input(
                "options takes nothing, get NAME, or set NAME VALUE".into(),
            )),
        }
    }

    fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let wrong =
            |takes: &str| Error::Input(format!("{name} takes {takes}, not {}", text::quote(value)));
        if known(name)? == THREADS {
            self.threads = match value.parse() {
                Ok(threads @ 1..=MAX_THREADS) => threads,
                _ => return Err(wrong(&format!("a number from 1 to {MAX_THREADS}"))),
            };
        } else {
            let switch = value.to_ascii_lowercase().parse();
            self.repetition = switch.map_err(|_| wrong("True or False"))?;
        }
        Ok(())
    }

    /// The name, the type, the value, the default, and any range.
    fn show(&self, defaults: Options, name: &str) -> String {
        let switch = |is_on| if is_on { "True" } else { "False" };
        match name {
            THREADS => format!(
                "{name};int;{};{};1;{MAX_THREADS}",
                self.threads, defaults.threads
            ),
            _ => format!(
                "{name};bool;{};{}",
                switch(self.repetition),
                switch(defaults.repetition)
            ),
        }
    }
}

fn known(name: &str) -> Result<&'static str> {
    let found = [THREADS, REPETITION]
        .into_iter()
        .find(|known| name.eq_ignore_ascii_case(known));
    found.ok_or_else(|| Error::Input(format!("there is no option {}", text::quote(name))))
}
