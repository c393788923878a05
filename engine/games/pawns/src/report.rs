//! The classic questions of Pawns on three ranks: who wins each width, and whether anyone ever
//! scores two.

use std::collections::{BTreeSet, HashSet, VecDeque};

use foregone_core::{
    entry::{Block, Example, Finding, Folder, Options, Report, Request},
    job::Job,
    rules::{Advice, Error, Result},
};
use serde_json::json;

use super::{
    automaton::{Automaton, Starts},
    grid::{Grid, Strip},
    proof, stored,
    variant::Variant,
    widths::MOST_FILES,
};

/// The widths that are checked against tables of their own, unless the topic names another number.
const CHECKED_FILES: usize = 12;
/// An example of scoring two is looked for on boards up to this wide.
const EXAMPLE_FILES: usize = 6;

pub fn report(request: &Request, folder: &Folder, job: &Job) -> Result<Report> {
    let variant = Variant::of(request)?;
    let is_any = request
        .size
        .is_some_and(|size| size.eq_ignore_ascii_case("any"));
    let size = if is_any { None } else { request.dimensions()? };
    let widest = match size {
        None => CHECKED_FILES,
        Some((files @ ..=MOST_FILES, None) | (3, Some(files @ ..=MOST_FILES))) => files,
        Some(_) => {
            return Err(Error::Input(format!(
                "the report is on three ranks, and checks at most {MOST_FILES} files"
            )));
        }
    };
    let any = Strip::any().with_variant(variant)?.entry().erase();
    let table = folder
        .solve(&any, &any.label(&Options::default())?, job)?
        .table;
    let automaton = stored::load(&table)?;
    if proof::prove(&automaton, None, variant, job.progress())?.is_some() {
        return Err(table.damaged("its automaton fails the proof"));
    }
    for files in 1..=widest {
        let start = Grid::start(3, files);
        let strip = Strip::new(files)?.with_variant(variant)?;
        let oracle = folder.oracle(&strip.entry(), &Options::default(), job)?;
        if Some(oracle.value(&start)?.margin) != automaton.score_of(&start).map(i16::from) {
            let cause =
                format!("pawns:any{variant} and pawns:{files}{variant} disagree on the start");
            return Err(Error::Failed(cause).advised(Advice::Audit));
        }
    }
    let checked = format!(
        "for every width, by an automaton of {} states that was proved against the rules just \
         now; it agrees with the tables of 1 to {widest} files",
        automaton.next.len()
    );
    let mut findings = vec![winners(&automaton, variant, &checked)];
    if variant == Variant::PLAIN {
        findings.push(two_from_the_start(&automaton, &checked));
        findings.push(two_from_elsewhere(&automaton));
    }
    Ok(Report::new("pawns", findings))
}

fn list(numbers: &[usize]) -> String {
    numbers
        .iter()
        .map(usize::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}

fn winners(automaton: &Automaton, variant: Variant, checked: &str) -> Finding {
    let starts = automaton.starts();
    let preperiod = starts.preperiod();
    let Starts { scores, period } = starts;
    let wins = |&files: &usize| scores[files] > Some(0);
    let mut residues: Vec<usize> = (preperiod..scores.len())
        .filter(wins)
        .map(|files| files % period)
        .collect();
    residues.sort_unstable();
    let early: Vec<usize> = (1..preperiod).filter(wins).collect();
    let exceptions = if preperiod > 1 {
        format!(
            ", from n = {preperiod} on; before that, at n = {}",
            list(&early)
        )
    } else {
        String::new()
    };
    let score = |files: usize| {
        let earliest = if files < preperiod {
            files
        } else {
            preperiod + (files - preperiod) % period
        };
        scores[earliest].unwrap_or(0)
    };
    let shown = 1..=preperiod + 2 * period;
    let mut width_row = vec!["n".to_string()];
    let mut score_row = vec!["score".to_string()];
    for files in shown.clone() {
        width_row.push(files.to_string());
        score_row.push(format!("{:+}", score(files)));
    }
    let widest_win = shown.rev().find(|&files| score(files) > 0);
    Finding {
        id: "winning_widths",
        question: "For which n does White win on 3 x n?".into(),
        answer: format!(
            "Exactly when n modulo {period} is one of {}{exceptions}.",
            list(&residues)
        ),
        checked: checked.into(),
        example: widest_win
            .map(|files| Example::new(format!("pawns:3x{files}{variant}"), "start".into())),
        data: json!({
            "period": period,
            "preperiod": preperiod,
            "residues": residues,
            "earlier_wins": early,
        }),
        blocks: vec![Block::Rows(vec![width_row, score_row])],
    }
}

fn two_from_the_start(automaton: &Automaton, checked: &str) -> Finding {
    let scores = automaton.starts().scores;
    let first = scores
        .iter()
        .position(|score| score.is_some_and(|score| score.abs() == 2));
    let distinct: BTreeSet<i8> = scores.into_iter().flatten().collect();
    Finding {
        id: "two_from_the_start",
        question: "Can a player score two points from the start against best play?".into(),
        answer: first.map_or(
            "No. Every start scores 1 or -1: the loser can always steer into a stalemate.".into(),
            |files| format!("Yes, first on {files} files."),
        ),
        checked: checked.into(),
        example: Some(Example::new(
            format!("pawns:3x{}", first.unwrap_or(3)),
            "start".into(),
        )),
        data: json!({"possible": first.is_some(), "start_scores": distinct}),
        blocks: Vec::new(),
    }
}

/// The shortest line on this width to a position worth two in which no pawn can cross at once.
fn line_to_two(files: usize, automaton: &Automaton) -> Option<Vec<String>> {
    let mut queue = VecDeque::from([(Grid::start(3, files), Vec::new())]);
    let mut seen = HashSet::new();
    while let Some((grid, line)) = queue.pop_front() {
        let quiet: Vec<_> = grid
            .moves(Variant::PLAIN)
            .filter(|&mv| grid.rewrite(mv).is_some())
            .collect();
        if automaton.score_of(&grid) == Some(2) && quiet.len() == grid.moves(Variant::PLAIN).count()
        {
            return Some(line);
        }
        for mv in quiet {
            let next = grid.play(mv);
            if seen.insert(next.clone()) {
                let mut longer = line.clone();
                longer.push(mv.name());
                queue.push_back((next, longer));
            }
        }
    }
    None
}

fn two_from_elsewhere(automaton: &Automaton) -> Finding {
    let found = (1..=EXAMPLE_FILES)
        .find_map(|files| Some((files, line_to_two(files, automaton)?.join(" "))));
    let yes = |(files, line): &(usize, String)| {
        format!(
            "Yes, after a mistake, and not only where a pawn can cross at once. The narrowest \
             such board has {files} files: after {line}, the player to move forces 2."
        )
    };
    Finding {
        id: "two_from_elsewhere",
        question: "Can a player score two points against best play from any other position?".into(),
        answer: found
            .as_ref()
            .map_or("Only where a pawn can cross at once.".into(), yes),
        checked: format!(
            "on the reachable positions of up to {} files, shortest lines first",
            found.as_ref().map_or(EXAMPLE_FILES, |found| found.0)
        ),
        data: json!({"possible": found.is_some(), "files": found.as_ref().map(|found| found.0)}),
        example: found.map(|(files, line)| Example::new(format!("pawns:3x{files}"), line)),
        blocks: Vec::new(),
    }
}
