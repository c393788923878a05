//! The choices that give a solver's saved state its meaning, such as the order in which a diagram
//! reads its cells.
//!
//! State that is read under other choices gives a wrong table with good checksums. So a checkpoint
//! records them, in the section `layout`, and is resumed only by a solve that makes the same ones.

use std::collections::BTreeMap;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::Task;
use crate::{
    rules::{Error, Result},
    table::{Table, Writer},
};

const SECTION: &str = "layout";

type Choices = BTreeMap<String, Value>;

/// A checkpoint's encoding, and the choices that the encoding leaves open.
#[derive(Clone, Default)]
pub struct Layout {
    pub(super) encoding: &'static str,
    choices: Choices,
    /// What each choice was in a checkpoint that does not record it.
    originals: Choices,
}

impl Layout {
    /// A layout with no choices yet. `encoding` names the format and its version, as in
    /// `my-work/1`.
    pub fn new(encoding: &'static str) -> Layout {
        Layout {
            encoding,
            ..Layout::default()
        }
    }

    /// Adds a choice. `original` is what it was before checkpoints recorded it, so the code that
    /// works that out must never change. Where it cannot be worked out, it is `None`, and such
    /// checkpoints are refused.
    #[must_use]
    pub fn with(mut self, name: &str, now: impl Serialize, original: impl Serialize) -> Layout {
        self.insert(
            name,
            serde_json::to_value(now),
            serde_json::to_value(original),
        );
        self
    }

    fn insert(
        &mut self,
        name: &str,
        now: serde_json::Result<Value>,
        original: serde_json::Result<Value>,
    ) {
        const PLAIN: &str = "a layout's choices can be written as JSON";
        self.choices.insert(name.into(), now.expect(PLAIN));
        self.originals.insert(name.into(), original.expect(PLAIN));
    }

    /// The error by which a solver rejects a checkpoint that is intact, but in which `what` differs
    /// from this solve.
    pub fn mismatch(what: &str) -> Error {
        Error::LayoutMismatch {
            choice: what.into(),
        }
    }

    pub(super) fn write(&self, out: &mut Writer) -> Result<()> {
        if self.choices.is_empty() {
            Ok(())
        } else {
            out.json(SECTION, &self.choices)
        }
    }

    pub(super) fn check(&self, file: &Table) -> Result<()> {
        if file.header().encoding != self.encoding {
            return Err(Layout::mismatch("encoding"));
        }
        match self.difference(recorded_in(file)?) {
            Some(name) => Err(Layout::mismatch(&name.escape_debug().to_string())),
            None => Ok(()),
        }
    }

    /// A choice that a checkpoint with this record made otherwise, or that this solve does not
    /// know.
    fn difference(&self, recorded: Choices) -> Option<String> {
        let mut saved = self.originals.clone();
        saved.extend(recorded);
        saved
            .into_iter()
            .find(|(name, value)| self.choices.get(name) != Some(value))
            .map(|(name, _)| name)
    }
}

impl Task<'_> {
    /// What the newest readable checkpoint chose under this name, if there is one. A solver that
    /// can work either way makes the same choice, and so resumes it.
    pub fn saved_choice<T: DeserializeOwned>(&self, layout: &Layout, name: &str) -> Option<T> {
        serde_json::from_value(self.saved_choices(layout)?.remove(name)?).ok()
    }

    fn saved_choices(&self, layout: &Layout) -> Option<Choices> {
        let read = |path| recorded_in(&Table::open(path).ok()?).ok();
        let mut saved = layout.originals.clone();
        saved.extend(self.checkpoint_paths().ok()?.into_iter().find_map(read)?);
        Some(saved)
    }
}

fn recorded_in(file: &Table) -> Result<Choices> {
    if file.sections().any(|(name, _)| name == SECTION) {
        file.json(SECTION)
    } else {
        Ok(Choices::new())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_that_is_not_recorded_must_be_the_original() {
        let unchanged = Layout::new("work/1").with("order", [0, 1], [0, 1]);
        let changed = Layout::new("work/1").with("order", [1, 0], [0, 1]);
        let unknowable = Layout::new("work/1").with("order", [0, 1], None::<u8>);
        assert_eq!(unchanged.difference(Choices::new()), None);
        assert_eq!(changed.difference(Choices::new()).unwrap(), "order");
        assert_eq!(unknowable.difference(Choices::new()).unwrap(), "order");
        assert_eq!(changed.difference(changed.choices.clone()), None);
        assert_eq!(unchanged.difference(changed.choices).unwrap(), "order");
    }
}
