//! Periods in a sequence of results.

use std::fmt;

/// A period is pointed out only if it is seen whole this many times.
const LEAST_REPEATS: usize = 3;
/// It must also cover this many terms, and half of all the terms.
const LEAST_TERMS: usize = 6;

/// From some size on, each result is the same as that of the size `length` greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Period {
    /// How many sizes apart the equal results are.
    pub length: usize,
    /// The first size that it holds for.
    pub from: usize,
    /// Whether it holds for every larger size. If not, it has only been seen.
    pub is_proved: bool,
}

impl Period {
    /// The period of the terms for the sizes from `first`, given any that is `proved` for them.
    pub(super) fn of<T: PartialEq>(
        first: usize,
        terms: &[T],
        proved: Option<Period>,
    ) -> Option<Period> {
        let seen = Period::seen(first, terms);
        let (Some(seen), Some(proved)) = (seen, proved) else {
            return proved.or(seen);
        };
        // A period that holds through one whole proved period holds for ever.
        let needed = seen.from.max(proved.from) + proved.length + seen.length;
        if first + terms.len() >= needed {
            let is_proved = true;
            Some(Period { is_proved, ..seen })
        } else {
            Some(proved)
        }
    }

    /// The shortest period that the last terms have.
    fn seen<T: PartialEq>(first: usize, terms: &[T]) -> Option<Period> {
        (1..=terms.len() / LEAST_REPEATS).find_map(|length| {
            let pairs = terms.iter().zip(&terms[length..]);
            let covered = length + pairs.rev().take_while(|(a, b)| a == b).count();
            let least = LEAST_TERMS.max(LEAST_REPEATS * length);
            (covered >= least.max(terms.len().div_ceil(2))).then(|| Period {
                length,
                from: first + terms.len() - covered,
                is_proved: false,
            })
        })
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.length {
            1 => write!(f, "the same result from {} on", self.from)?,
            length => write!(f, "period {length} from {} on", self.from)?,
        }
        f.write_str(if self.is_proved {
            ", proved for every size"
        } else {
            ", seen here but not proved"
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn describe(terms: &str, proved: Option<(usize, usize)>) -> Option<String> {
        let proved = proved.map(|(length, from)| Period {
            length,
            from,
            is_proved: true,
        });
        Period::of(1, terms.as_bytes(), proved).map(|period| period.to_string())
    }

    #[test]
    fn a_period_needs_evidence_and_a_proof_overrules_it() {
        assert_eq!(describe("abcabcab", None), None);
        assert_eq!(describe("abcdefghxxxxxx", None), None);
        let seen = "period 2 from 3 on, seen here but not proved";
        assert_eq!(describe("xxabababab", None).unwrap(), seen);
        let shorter = "period 2 from 3 on, proved for every size";
        assert_eq!(describe("xxabababab", Some((4, 5))).unwrap(), shorter);
        let longer = "period 4 from 6 on, proved for every size";
        assert_eq!(describe("xxabababab", Some((4, 6))).unwrap(), longer);
    }
}
