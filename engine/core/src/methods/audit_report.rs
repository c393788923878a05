//! What an audit of a table has checked.

use serde::Serialize;

/// How far a table's values were checked against the rules. None was found wrong.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Audit {
    /// Whether every value was checked.
    pub exhaustive: bool,
    /// How many random positions were checked, where not all were.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sampled: Option<u64>,
    /// A description of the check.
    pub checked: String,
}

impl Audit {
    /// An audit of every value.
    pub fn exhaustive(checked: &str) -> Audit {
        Audit {
            exhaustive: true,
            sampled: None,
            checked: checked.into(),
        }
    }

    /// An audit that rests on so many random positions.
    pub fn sampled(positions: u64, checked: String) -> Audit {
        Audit {
            exhaustive: false,
            sampled: Some(positions),
            checked,
        }
    }
}
