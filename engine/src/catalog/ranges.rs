//! Names in which numbers are ranges, such as `pawns:3..6x2..8`.

use std::ops::RangeInclusive;

use crate::rules::{Error, Result, text};

/// The most games that one name may stand for.
pub const MAX_RANGE: usize = 10_000;

/// One of the games that a name with ranges stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// The name, with a number in place of each range.
    pub name: String,
    /// Those numbers, from left to right. There are none if the name had no range.
    pub numbers: Vec<usize>,
}

impl Member {
    /// The only member of a name that has no range.
    pub(super) fn only(name: &str) -> Member {
        Member {
            name: name.into(),
            numbers: Vec::new(),
        }
    }
}

/// Every choice of a number from each range. The last range varies fastest.
pub(super) fn members(name: &str) -> Result<Vec<Member>> {
    // This also bounds the memory of the list.
    const MAX_NAME_BYTES: usize = 1000;
    let refusal = || {
        Error::Input(format!(
            "{} is not a range: it must rise, as in pawns:1..12, and hold at most \
             {MAX_RANGE} sizes",
            text::quote(name)
        ))
    };
    if name.len() > MAX_NAME_BYTES {
        return Err(refusal());
    }
    let mut members = vec![Member::only("")];
    let mut rest = name;
    while rest.contains("..") {
        let (head, range, tail) = first_range(rest).ok_or_else(refusal)?;
        if range.end() - range.start() >= MAX_RANGE / members.len() {
            return Err(refusal());
        }
        let mut longer = Vec::new();
        for member in &members {
            for number in range.clone() {
                longer.push(Member {
                    name: format!("{}{head}{number}", member.name),
                    numbers: [&member.numbers[..], &[number]].concat(),
                });
            }
        }
        members = longer;
        rest = tail;
    }
    for member in &mut members {
        member.name += rest;
    }
    Ok(members)
}

/// The text before the first range, the range, and the text after it.
fn first_range(name: &str) -> Option<(&str, RangeInclusive<usize>, &str)> {
    let (before, after) = name.split_once("..")?;
    let head = before.trim_end_matches(|c: char| c.is_ascii_digit());
    let tail = after.trim_start_matches(|c: char| c.is_ascii_digit());
    let first: usize = before[head.len()..].parse().ok()?;
    let last: usize = after[..after.len() - tail.len()].parse().ok()?;
    (first <= last).then_some((head, first..=last, tail))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_range_varies_fastest() {
        let found = members("mnk:3..4x9..10:3+misere").unwrap();
        let names: Vec<_> = found.iter().map(|member| &member.name[4..]).collect();
        let sizes = ["3x9", "3x10", "4x9", "4x10"];
        assert_eq!(names, sizes.map(|size| format!("{size}:3+misere")));
        assert_eq!(found[2].numbers, [4, 9]);
    }

    #[test]
    fn the_limit_is_on_all_the_ranges_together() {
        assert_eq!(members("a:1..100x1..100").unwrap().len(), MAX_RANGE);
        for name in ["a:1..100x1..101", "a:1..2..3", "a:1..2x3..", "a:1..2x4..3"] {
            assert!(members(name).is_err(), "{name}");
        }
    }
}
