//! What the filters ask the rules about a position.

use crate::{
    entry::dynamic::{DynRules, PositionRef},
    rules::{Advice, Error, Result},
};

/// A position's ply, which the setting of this name needs.
pub(super) fn ply_of(rules: &dyn DynRules, at: PositionRef, setting: &str) -> Result<u32> {
    rules.ply(at).ok_or_else(|| {
        let name = rules.name();
        let error = Error::Input(format!("a position of {name} does not tell its ply"));
        error.advised(Advice::Omit(vec![setting.into()]))
    })
}
