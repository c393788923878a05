//! Notes on how ambiguous input was read.

use foregone_core::rules::Advice;

/// A choice that was made in reading a game, of which the user should be told.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// What was chosen.
    pub text: String,
    /// The setting that selects the other reading.
    pub otherwise: Option<Advice>,
}

impl Note {
    pub(crate) fn new(text: String) -> Note {
        Note {
            text,
            otherwise: None,
        }
    }

    pub(crate) fn unless(text: String, otherwise: Advice) -> Note {
        Note {
            text,
            otherwise: Some(otherwise),
        }
    }
}
