//! One case of a benchmark: the command that is timed, and those that prepare for it.

use std::path::PathBuf;

use foregone_engine::{
    Catalog, Error, Result,
    rules::text::{quote, shell_word},
};

/// The commands that a case may have.
const COMMANDS: [&str; 3] = ["solve", "prove", "lookup"];
/// Options that `bench` gives itself, so that a case may have them to no effect.
const IMPLIED: [&str; 3] = ["--json", "--quiet", "-q"];

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub name: String,
    /// Commands that are run once, and are not timed. Each timed run starts with their tables.
    pub set_up: Vec<Step>,
    pub timed: Step,
    /// For a built-in case, how many of its positions and listed moves are known to win.
    pub wins: Option<&'static str>,
}

/// One command.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// The command's name, and then its arguments.
    pub words: Vec<String>,
    /// The file that is its standard input.
    pub input: Option<PathBuf>,
}

impl Case {
    /// Reads a case, which is quoted as in a shell. `< FILE` gives a command its input, and the
    /// commands before the last `&&` are the set-up.
    pub fn parse(text: &str, catalog: &Catalog) -> Result<Case> {
        let name = text.trim().to_owned();
        let refusal = |cause: &str| Error::Input(format!("the case {} {cause}", quote(&name)));
        let words = shlex::split(&name).ok_or_else(|| refusal("has an unclosed quote"))?;
        let mut set_up = Vec::new();
        for words in words.split(|word| word == "&&") {
            set_up.push(Step::parse(words, catalog).map_err(|cause| refusal(&cause))?);
        }
        let timed = set_up.pop().ok_or_else(|| refusal("is empty"))?;
        if set_up.is_empty() {
            set_up.extend(timed.table_to_read(catalog));
        }
        Ok(Case {
            name,
            set_up,
            timed,
            wins: None,
        })
    }

    /// The same case with these settings, each as `NAME=VALUE`. A lookup has no settings, so they go
    /// to the set-up that builds its table.
    pub fn with_settings(&self, settings: &[String]) -> Result<Case> {
        let mut case = self.clone();
        let steps = if case.timed.is("lookup") {
            &mut case.set_up[..]
        } else {
            std::slice::from_mut(&mut case.timed)
        };
        if steps.is_empty() && !settings.is_empty() {
            let name = quote(&self.name);
            return Err(Error::Input(format!(
                "the case {name} builds no table, so it has no setting to vary"
            )));
        }
        for step in steps {
            // Of two values for one setting the later stands, so these go after the case's own.
            let end = step.words.iter().position(|word| word == "--");
            let end = end.unwrap_or(step.words.len());
            let options = settings.iter().map(|setting| format!("--set={setting}"));
            step.words.splice(end..end, options);
        }
        Ok(case)
    }

    /// The files that it may read.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for step in self.set_up.iter().chain([&self.timed]) {
            paths.extend(step.input.clone());
            for word in &step.words {
                let after_game = word.split_once([':', '=']).map(|(_, path)| path);
                paths.extend(after_game.into_iter().chain([&**word]).map(PathBuf::from));
            }
        }
        paths
    }
}

impl Step {
    pub fn new(words: &[&str]) -> Step {
        Step {
            words: words.iter().map(ToString::to_string).collect(),
            input: None,
        }
    }

    /// An error completes the sentence "the case ...".
    fn parse(typed: &[String], catalog: &Catalog) -> std::result::Result<Step, String> {
        let mut step = Step::new(&[]);
        let mut typed = typed.iter();
        while let Some(word) = typed.next() {
            match word.strip_prefix('<') {
                Some("") => step.input = Some(typed.next().ok_or("has no file after <")?.into()),
                Some(path) => step.input = Some(path.into()),
                None if ["|", ">", ">>", "||"].contains(&&**word) => {
                    return Err(format!("has {word}, but no shell runs it"));
                }
                None if IMPLIED.contains(&&**word) => {}
                None if word == "foregone" && step.words.is_empty() => {}
                None => step.words.push(word.clone()),
            }
        }
        let first = step.words.first_mut().ok_or("has an empty command")?;
        if COMMANDS.contains(&&*first.to_lowercase()) {
            first.make_ascii_lowercase();
        } else if catalog.family_of(first).is_ok() {
            step.words.insert(0, "solve".into());
        } else {
            return Err(format!("must start with one of: {}", COMMANDS.join(", ")));
        }
        step.check()?;
        Ok(step)
    }

    fn check(&self) -> std::result::Result<(), &'static str> {
        if self.words.len() == 1 {
            Err("names no game; put each case in quotes")
        } else if self.option("--dir").is_some() {
            Err("has --dir, but each run must start from an empty folder")
        } else if self.input.is_none() && self.words.iter().any(|word| word == "-") {
            Err("reads standard input, so it must end with < FILE")
        } else if self
            .input
            .as_ref()
            .is_some_and(|path| path.exists() && !path.is_file())
        {
            Err("must read an ordinary file, since every run reads it again")
        } else {
            Ok(())
        }
    }

    /// Whether it is the command of this name.
    pub fn is(&self, command: &str) -> bool {
        self.words[0] == command
    }

    /// The value that it gives to an option, such as `--threads`.
    pub fn option(&self, name: &str) -> Option<&str> {
        for (index, word) in self.words.iter().enumerate() {
            match word.split_once('=') {
                Some((found, value)) if found == name => return Some(value),
                _ if word == name => return Some(self.words.get(index + 1).map_or("", |it| it)),
                _ => {}
            }
        }
        None
    }

    /// For a lookup, the solve of its game, which would otherwise be timed with it.
    fn table_to_read(&self, catalog: &Catalog) -> Option<Step> {
        if !self.is("lookup") || self.option("--table").is_some() {
            return None;
        }
        let name = &self.words[1];
        catalog.open_by_name(name).ok()??;
        Some(Step::new(&["solve", name]))
    }
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let words: Vec<_> = self.words.iter().map(|word| shell_word(word)).collect();
        f.pad(&words.join(" "))
    }
}

#[cfg(test)]
#[cfg(feature = "hex")]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Case> {
        Case::parse(text, &Catalog::standard())
    }

    #[test]
    fn a_case_may_be_pasted_from_a_shell() {
        for text in [
            "hex:3 --from 'a1 b2'",
            "foregone Solve hex:3 --json --from \"a1 b2\" # a note",
        ] {
            let expected = Step::new(&["solve", "hex:3", "--from", "a1 b2"]);
            assert_eq!(parse(text).unwrap().timed, expected, "{text}");
        }
    }

    #[test]
    fn a_lookup_is_timed_without_its_solve_which_takes_its_settings() {
        let case = parse("lookup hex:3 - <lines.txt").unwrap();
        assert_eq!(case.timed.input, Some("lines.txt".into()));
        let varied = case.with_settings(&["a=b".into()]).unwrap();
        assert_eq!(varied.set_up, [Step::new(&["solve", "hex:3", "--set=a=b"])]);
        assert_eq!(varied.timed, case.timed);
        let own = parse("solve hex:3 --distance && lookup hex:3 b2").unwrap();
        assert_eq!(own.set_up, [Step::new(&["solve", "hex:3", "--distance"])]);
    }

    #[test]
    fn a_bad_case_says_what_is_wrong() {
        for (text, cause) in [
            ("", "empty"),
            ("solve", "in quotes"),
            ("serve --port 1", "solve, prove, lookup"),
            ("solve 'hex:3", "unclosed"),
            ("solve hex:3 --dir=mine", "empty folder"),
            ("lookup hex:3 -", "< FILE"),
            ("lookup hex:3 - <", "no file"),
            ("solve hex:3 &&", "empty"),
            ("solve hex:3 > out", "no shell"),
        ] {
            let message = parse(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
