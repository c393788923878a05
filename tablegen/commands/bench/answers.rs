//! Checks that the runs of a case give the same answers.
//!
//! Two builds may rightly differ in which best move they find, in whether they give a distance, and
//! in how they encode a table. So only what both say is compared, and two tables with different
//! digests are compared by their counts and on a sample of positions.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    rc::Rc,
};

use foregone_engine::{Error, Result, methods::BigUint, rules::text::quote};
use serde::Deserialize;

use super::{
    case::{Case, Step},
    program::{Lab, Program, Workspace},
};

/// How many positions of one table are looked up in the other.
const SAMPLE: &str = "2000";

/// Counts of the work done, by name.
pub type Work = BTreeMap<String, u64>;

/// How two runs differ, in words, if they do.
pub type Difference = Option<String>;

/// The fields that matter here, of a line from `solve`, `prove`, `lookup`, `export` or `stats`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    game: String,
    position: String,
    outcome: Option<String>,
    score: Option<i64>,
    /// From `solve` it is not a number, but whether the table has distances.
    distance: serde_json::Value,
    grundy: Option<u64>,
    #[serde(rename = "move")]
    name: String,
    moves: Vec<Line>,
    moves_complete: bool,
    start: Option<Box<Line>>,
    path: Option<String>,
    sha256: Option<String>,
    positions: Option<String>,
    counts: Vec<Line>,
    code: Option<u8>,
    work: Work,
}

impl Line {
    fn parse(text: &str) -> Result<Line> {
        serde_json::from_str(text)
            .map_err(|cause| Error::Failed(format!("{} is not an answer: {cause}", quote(text))))
    }

    fn is_win(&self) -> bool {
        self.outcome.as_deref() == Some("win")
    }

    fn describe_result(&self) -> String {
        let mut text = self.outcome.clone().unwrap_or("no result".into());
        let numbers = [
            ("score", self.score.map(i128::from)),
            ("distance", self.distance.as_u64().map(i128::from)),
            ("Grundy value", self.grundy.map(i128::from)),
        ];
        for (name, number) in numbers {
            if let Some(number) = number {
                text += &format!(", {name} {number}");
            }
        }
        text
    }

    fn result_differs(&self, other: &Line) -> Difference {
        let clash = |a: Option<u64>, b: Option<u64>| a.is_some() && b.is_some() && a != b;
        let differs = self.outcome != other.outcome
            || self.score != other.score
            || clash(self.distance.as_u64(), other.distance.as_u64())
            || clash(self.grundy, other.grundy);
        differs.then(|| {
            format!(
                "{} against {}",
                self.describe_result(),
                other.describe_result()
            )
        })
    }

    fn moves_differ(&self, other: &Line) -> Difference {
        let others: HashMap<_, _> = other.moves.iter().map(|mv| (&mv.name, mv)).collect();
        for mv in &self.moves {
            let difference = match others.get(&mv.name) {
                Some(same) => mv.result_differs(same),
                None => other.moves_complete.then(|| "legal in only one".into()),
            };
            if let Some(difference) = difference {
                return Some(format!("the move {}: {difference}", mv.name));
            }
        }
        None
    }

    fn differs(&self, other: &Line) -> Difference {
        match (&self.start, &other.start) {
            (Some(start), Some(same)) => return start.differs(same),
            (None, None) => {}
            _ => return Some(format!("only one has the start of {}", self.game)),
        }
        let difference = self
            .result_differs(other)
            .or_else(|| self.moves_differ(other))
            .or_else(|| other.moves_differ(self))?;
        let position = quote(&self.position);
        Some(format!("{} {position}: {difference}", self.game))
    }

    fn count(&self) -> BigUint {
        let digits = self.positions.as_deref().unwrap_or_default();
        digits.parse().unwrap_or_default()
    }

    /// The `counts` of `stats`, by result.
    fn counts_by_result(&self) -> BTreeMap<String, BigUint> {
        let entry = |line: &Line| (line.describe_result(), line.count());
        self.counts.iter().map(entry).collect()
    }
}

/// A finished run, whose output and tables are still on disk.
pub struct Run {
    pub program: Rc<Program>,
    pub threads: usize,
    pub workspace: Workspace,
}

impl Run {
    /// Its work, summed over its lines.
    pub fn work(&self, case: &Case) -> Result<Work> {
        let mut work = Work::new();
        for text in self.workspace.lines()? {
            if case.timed.is("lookup") {
                *work.entry("positions".into()).or_default() += 1;
                continue;
            }
            for (name, amount) in Line::parse(&text?)?.work {
                let sum = work.entry(name).or_default();
                *sum = sum.saturating_add(amount);
            }
        }
        Ok(work)
    }

    /// The `stats` of a table that it has built. Some tables have none.
    fn statistics(&self, table: &Line, lab: &Lab) -> Result<Option<Line>> {
        let asked = self.ask(Step::new(&["stats"]), table, lab)?;
        let text = asked.lines()?.next().transpose()?;
        let line = text.and_then(|text| Line::parse(&text).ok());
        Ok(line.filter(|line| line.code.is_none()))
    }

    /// Runs a command on a table that it has built. A failure shows in the output.
    fn ask(&self, mut step: Step, table: &Line, lab: &Lab) -> Result<Workspace> {
        let path = table.path.clone().unwrap_or_default();
        step.words.insert(1, table.game.clone());
        step.words.extend(["--table".into(), path]);
        let workspace = Workspace::new(lab)?;
        self.program.attempt(&step, self.threads, &workspace, lab)?;
        Ok(workspace)
    }

    /// The figure that [`Case::wins`] gives.
    fn wins(&self, lab: &Lab) -> Result<BigUint> {
        let mut wins = BigUint::ZERO;
        for text in self.workspace.lines()? {
            let line = Line::parse(&text?)?;
            if line.sha256.is_some() {
                let counts = self.statistics(&line, lab)?.unwrap_or_default().counts;
                let won = counts.iter().filter(|count| count.is_win());
                wins += won.map(Line::count).sum::<BigUint>();
            }
            wins += u8::from(line.is_win());
            if line.moves_complete {
                wins += line.moves.iter().filter(|mv| mv.is_win()).count();
            }
        }
        Ok(wins)
    }
}

/// Compares each run of a case with the first.
#[derive(Default)]
pub struct Referee {
    first: Option<Run>,
    /// Pairs of digests whose tables have been found to agree.
    agreed: HashSet<[String; 2]>,
}

impl Referee {
    /// How this run differs from the first, or the first from the case's known answer.
    pub fn judge(&mut self, run: Run, case: &Case, lab: &Lab) -> Result<Difference> {
        let Some(first) = &self.first else {
            return judge_first(self.first.insert(run), case, lab);
        };
        let mut first_lines = first.workspace.lines()?;
        let mut lines = run.workspace.lines()?;
        loop {
            let (expected, found) = match (first_lines.next(), lines.next()) {
                (Some(expected), Some(found)) => (expected?, found?),
                (None, None) => return Ok(None),
                _ => return Ok(Some("one gives more answers than the other".into())),
            };
            if expected == found {
                continue;
            }
            let expected = Line::parse(&expected)?;
            let found = Line::parse(&found)?;
            let mut difference = expected.differs(&found);
            let digests = [&expected, &found].map(|line| line.sha256.clone().unwrap_or_default());
            if difference.is_none() && digests[0] != digests[1] && self.agreed.insert(digests) {
                difference = tables_differ([(first, &expected), (&run, &found)], lab)?;
            }
            if difference.is_some() {
                return Ok(difference);
            }
        }
    }
}

fn judge_first(run: &Run, case: &Case, lab: &Lab) -> Result<Difference> {
    let Some(text) = run.workspace.lines()?.next() else {
        let path = run.program.path.display();
        return Err(Error::Failed(format!(
            "{path} {} gave no answer",
            case.timed
        )));
    };
    Line::parse(&text?)?;
    let Some(known) = case.wins else {
        return Ok(None);
    };
    let wins = run.wins(lab)?.to_string();
    Ok((wins != known).then(|| format!("{wins} wins were found, and there are {known}")))
}

/// Compares two tables, each through the program that built it.
fn tables_differ(tables: [(&Run, &Line); 2], lab: &Lab) -> Result<Difference> {
    let [(first, first_table), (second, second_table)] = tables;
    let statistics = first.statistics(first_table, lab)?;
    // Counts over different sets of positions cannot be compared.
    if let Some((expected, found)) = statistics.zip(second.statistics(second_table, lab)?)
        && expected.positions == found.positions
        && expected.counts_by_result() != found.counts_by_result()
    {
        let game = &first_table.game;
        return Ok(Some(format!(
            "the counts of results in the tables of {game}"
        )));
    }
    let export = Step::new(&["export", "--sample", SAMPLE]);
    let sample = first.ask(export, first_table, lab)?;
    let mut expected = Vec::new();
    let mut positions = String::new();
    for text in sample.lines()? {
        let line = Line::parse(&text?)?;
        if line.code.is_none() {
            positions += &format!("{}\n", line.position);
            expected.push(line);
        }
    }
    let path = sample.output();
    std::fs::write(&path, positions).map_err(|cause| Error::io("write", &path, &cause))?;
    let mut lookup = Step::new(&["lookup", "-"]);
    lookup.input = Some(path);
    let answers = second.ask(lookup, second_table, lab)?;
    let mut answers = answers.lines()?;
    for expected in expected {
        let found = answers.next().transpose()?;
        let found = Line::parse(found.as_deref().unwrap_or("{}"))?;
        let is_uncovered = found.code == Some(Error::not_covered(String::new()).code());
        if !is_uncovered && let Some(difference) = expected.differs(&found) {
            return Ok(Some(difference));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn differ(first: &str, second: &str) -> bool {
        let [first, second] = [first, second].map(|text| Line::parse(text).unwrap());
        let difference = first.differs(&second);
        assert_eq!(difference.is_some(), second.differs(&first).is_some());
        difference.is_some()
    }

    #[test]
    fn only_what_both_runs_say_is_compared() {
        let by_a = r#"{"outcome":"win","moves":[{"move":"a","outcome":"win"}]}"#;
        let by_b = r#"{"outcome":"win","distance":3,"moves":[{"move":"b","outcome":"win"}]}"#;
        let only_b = r#"{"outcome":"win","distance":5,"moves_complete":true,
            "moves":[{"move":"b","outcome":"win"},{"move":"a","outcome":"loss"}]}"#;
        assert!(!differ(by_a, by_b));
        assert!(differ(by_a, only_b));
        assert!(differ(by_b, only_b));
        assert!(!differ(by_b, &only_b.replace('5', "3")));
        assert!(differ(by_a, r#"{"outcome":"win","moves_complete":true}"#));
        assert!(differ(by_a, r#"{"outcome":"tie"}"#));
        assert!(differ(r#"{"score":1}"#, r#"{"score":2}"#));
        assert!(differ(
            &format!(r#"{{"start":{by_a}}}"#),
            r#"{"start":null}"#
        ));
    }
}
