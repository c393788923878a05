//! The classic questions of Pawns on three ranks: who wins each width, and whether anyone ever scores two.

use std::collections::{HashSet, VecDeque};

use foregone_core::{
    entry::{Block, Example, Finding, Folder, Options, Report, Request},
    job::Job,
    rules::{Error, Notation, Result},
};
use serde_json::json;

use super::{
    automaton::Automaton,
    diagram,
    grid::{Grid, Strip},
    proof,
    widths::MOST_FILES,
};

/// The widths that are checked against tables of their own, unless the topic names another number.
const CHECKED_FILES: usize = 12;
/// An example of scoring two is looked for on boards up to this wide.
const EXAMPLE_FILES: usize = 6;

pub fn report(request: &Request, folder: &Folder, job: &Job) -> Result<Report> {
    request.has_variant(None)?;
    let is_any = request
        .size
        .is_some_and(|size| size.eq_ignore_ascii_case("any"));
    let widest = match if is_any { None } else { request.dimensions()? } {
        None => CHECKED_FILES,
        Some((files @ ..=MOST_FILES, None) | (3, Some(files @ ..=MOST_FILES))) => files,
        Some(_) => {
            return Err(Error::Input(format!(
                "the report is on three ranks, and checks at most {MOST_FILES} files"
            )));
        }
    };
    let any = Strip::any().entry().erase();
    let table = folder
        .solve(&any, &any.label(&Options::default())?, job)?
        .table;
    let automaton = diagram::load(&table)?;
    if proof::prove(&automaton, None, job.progress())?.is_some() {
        return Err(table.damaged("its automaton fails the proof"));
    }
    let score = |grid: &Grid| {
        automaton
            .score(automaton.run(automaton.start, grid.word(grid.mover)))
            .map(i16::from)
    };
    for files in 1..=widest {
        let start = Grid::start(3, files);
        if Some(
            folder
                .oracle(&Strip::new(files)?.entry(), &Options::default(), job)?
                .value(&start)?
                .margin,
        ) != score(&start)
        {
            return Err(Error::Failed(format!(
                "pawns:any and pawns:{files} disagree on the start; run verify --deep"
            )));
        }
    }
    let checked = format!(
        "for every width, by an automaton of {} states that was proved against the rules just now; it agrees with the tables of 1 to {widest} files",
        automaton.next.len()
    );
    Ok(Report::new(
        "pawns",
        vec![
            winners(&automaton, &checked),
            two_from_the_start(&automaton, &checked),
            two_from_elsewhere(&score),
        ],
    ))
}

fn list(numbers: &[usize]) -> String {
    numbers
        .iter()
        .map(usize::to_string)
        .collect::<Vec<_>>()
        .join(", ")
}

fn winners(automaton: &Automaton, checked: &str) -> Finding {
    let (scores, period) = automaton.starts();
    let (preperiod, wins) = (scores.len() - period, |&files: &usize| {
        scores[files] > Some(0)
    });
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
        scores[if files < preperiod {
            files
        } else {
            preperiod + (files - preperiod) % period
        }]
        .unwrap_or(0)
    };
    let shown = 1..=preperiod + 2 * period;
    Finding {
        id: "winning_widths",
        question: "For which n does White win on 3 x n?".into(),
        answer: format!(
            "Exactly when n modulo {period} is one of {}{exceptions}.",
            list(&residues)
        ),
        checked: checked.into(),
        example: shown
            .clone()
            .rfind(|&files| score(files) > 0)
            .map(|files| Example::new(format!("pawns:3x{files}"), "start".into())),
        data: json!({"period": period, "preperiod": preperiod, "residues": residues, "earlier_wins": early}),
        blocks: vec![Block::Rows(vec![
            ["n".into()]
                .into_iter()
                .chain(shown.clone().map(|files| files.to_string()))
                .collect(),
            ["score".into()]
                .into_iter()
                .chain(shown.map(|files| format!("{:+}", score(files))))
                .collect(),
        ])],
    }
}

fn two_from_the_start(automaton: &Automaton, checked: &str) -> Finding {
    let scores = automaton.starts().0;
    let first = scores
        .iter()
        .position(|score| score.is_some_and(|score| score.abs() == 2));
    let distinct: std::collections::BTreeSet<i8> = scores.into_iter().flatten().collect();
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
fn line_to_two(files: usize, score: &dyn Fn(&Grid) -> Option<i16>) -> Option<Vec<String>> {
    let (mut queue, mut seen) = (
        VecDeque::from([(Grid::start(3, files), Vec::new())]),
        HashSet::new(),
    );
    while let Some((grid, line)) = queue.pop_front() {
        let quiet = || grid.moves().filter(|&mv| grid.rewrite(mv).is_some());
        if score(&grid) == Some(2) && quiet().count() == grid.moves().count() {
            return Some(line);
        }
        for mv in quiet().filter(|&mv| seen.insert(grid.play(mv))) {
            queue.push_back((
                grid.play(mv),
                [line.clone(), vec![Strip::any().show_move(&grid, mv)]].concat(),
            ));
        }
    }
    None
}

fn two_from_elsewhere(score: &dyn Fn(&Grid) -> Option<i16>) -> Finding {
    let found =
        (1..=EXAMPLE_FILES).find_map(|files| Some((files, line_to_two(files, score)?.join(" "))));
    let yes = |(files, line): &(usize, String)| {
        format!(
            "Yes, after a mistake, and not only where a pawn can cross at once. The narrowest such board has {files} files: after {line}, the player to move forces 2."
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
