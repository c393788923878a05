//! Errors and tables in the program's own terms: its commands and its options.

use foregone_engine::{
    Error,
    rules::{Advice, Label, text},
};

/// An error's whole message: its place, its cause, and what would help.
pub fn error(error: &Error) -> String {
    let mut parts = vec![error.to_string()];
    if let Error::Damaged(damage) = error.root()
        && let Some(label) = &damage.label
    {
        parts.push(if label.method == Label::PROOFS {
            "restore it from a backup, or remove it and prove its positions again".into()
        } else {
            format!(
                "rebuild it with: foregone solve {} --force",
                arguments(label)
            )
        });
    }
    for item in error.advice() {
        parts.push(advice(item));
    }
    // Advice that answers a question starts a new sentence.
    parts.join("; ").replace("?; give ", "? Give ")
}

/// Adds advice that only the program can give.
pub fn advised(error: Error, words: String) -> Error {
    error.advised(Advice::Words(words))
}

/// Advice in words. Each of the library's settings becomes the option of the same name.
pub fn advice(advice: &Advice) -> String {
    match advice {
        Advice::Raise(setting) => format!("raise --{setting}"),
        Advice::Omit(settings) => format!("leave out --{}", settings.join(" or --")),
        Advice::Give(setting, values) if values.is_empty() => format!("give --{setting}"),
        Advice::Give(setting, values) => format!(
            "give --{setting} {}",
            values.join(&format!(" or --{setting} "))
        ),
        Advice::Rebuild => "rebuild it with: foregone solve GAME --force".into(),
        Advice::Audit => "run foregone verify --deep".into(),
        Advice::Search => "use foregone prove".into(),
        Advice::Words(words) => words.clone(),
        Advice::Override(setting) => format!("--{setting} tries anyway"),
        other => format!("{other:?}"),
    }
}

/// The arguments of `foregone solve` that build a table.
pub fn arguments(label: &Label) -> String {
    format!("{} {}", text::shell_word(&label.game), options(label))
}

/// The options that choose a table among those of its game.
pub fn options(label: &Label) -> String {
    let mut options = format!("--method {}", label.method);
    if label.distance {
        options += " --distance";
    }
    if let Some(pieces) = label.pieces {
        options += &format!(" --pieces {pieces}");
    }
    if let Some(plies) = label.plies {
        options += &format!(" --plies {plies}");
    }
    if let Some(from) = &label.from {
        options += &format!(" --from {}", text::shell_quote(from));
    }
    options
}
