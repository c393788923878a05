//! Counts the positions that play reaches, by ply and by their result in a diagram.

use foregone_core::{
    job::Job,
    methods::{BigUint, PlyCounts, Statistics},
    rules::{Game, Result, Side, Value, Verdict},
};
use foregone_diagram::{
    NodeId,
    placing::{Branch, Builder, Question, Reachable, Region, StoneGame, StoneTable},
};

use super::{
    diagram::{has_four, tie},
    rules::Connect4,
};

pub fn count(region: &Region<Connect4>, table: &StoneTable, job: &Job) -> Result<Statistics> {
    let from = match &table.table().label().from {
        Some(from) => format!("'{from}'"),
        None => "the start".into(),
    };
    let population =
        format!("the positions that play reaches from {from}, finished games included");
    let first_ply = region.base_stones() as u32;
    let entry = |value: Value, count: u128| {
        (
            Verdict::of(value.keeping(region.distance)),
            BigUint::from(count),
        )
    };
    let columns = match (region.game.end(&region.base), region.columns()) {
        (None, Some(columns)) => columns,
        (end, _) => {
            let finished = end.map(|value| entry(value, 1)).into_iter().collect();
            let only = PlyCounts::new(first_ply, Vec::new(), finished);
            return Ok(Statistics::of_plies(population, vec![only]));
        }
    };

    let is_won = |builder: &Builder, values @ [no, yes]: [NodeId; 2]| {
        let of = |side| has_four(region, builder, side, Branch::of(Some(side)), values);
        let either = if no < yes { Builder::max } else { Builder::min };
        either(builder, of(Side::First)?, of(Side::Second)?)
    };
    let reachable = Reachable::new(columns, region.base.mover, &is_won, job)?;

    // These are by the number of empty cells. Whatever neither player can win is a tie.
    let won = reachable.count_won(job)?;
    let mut ties = reachable.count_open(job)?;
    let mut decided = vec![Vec::new(); ties.len()];
    for (index, asker) in Connect4::askers(region).into_iter().enumerate() {
        let question = Question::new(region, asker);
        for mover in Side::BOTH {
            let root = table.root(index, question.colour(mover));
            for leaf in reachable.count_in(mover, table, root, asker, job)? {
                let value = Connect4::value(&question, table.constant(leaf.node)?, mover);
                decided[leaf.empty].extend(value.map(|value| entry(value, leaf.count)));
                let left = ties[leaf.empty].checked_sub(leaf.count);
                ties[leaf.empty] =
                    left.ok_or_else(|| table.table().damaged("both players win a position"))?;
            }
        }
    }

    let mut by_ply = Vec::new();
    for (ply, (empty, mut unfinished)) in (first_ply..).zip(decided.into_iter().enumerate().rev()) {
        let mut finished = vec![entry(Value::after(-1, 0), won[empty])];
        let tied = if empty == 0 {
            &mut finished
        } else {
            &mut unfinished
        };
        tied.push(entry(tie(region, empty as u32), ties[empty]));
        by_ply.push(PlyCounts::new(ply, unfinished, finished));
    }
    by_ply.retain(|ply| !ply.counts.is_empty());
    Ok(Statistics::of_plies(population, by_ply))
}
