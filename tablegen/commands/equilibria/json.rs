//! A solved matrix game as one JSON object. Rationals are strings in lowest terms, and places count
//! from 0.

use foregone_engine::{
    Error, Result,
    matrix::{Dominated, Equilibrium, Game, Mix, Solution},
};
use serde_json::{Value, json};

use crate::wording;

const PLAYERS: [&str; 2] = ["row", "column"];

pub fn print(
    game: &Game,
    solution: &Solution,
    print: &mut dyn FnMut(&str) -> Result<()>,
) -> Result<()> {
    let dominance = &solution.dominance;
    let [rows, columns] = game.strategies();
    let eliminated = |round: &Vec<Dominated>| {
        round
            .iter()
            .map(|gone| dominated(game, gone))
            .collect::<Value>()
    };
    let mut head = json!({
        "title": game.title(),
        "players": game.players(),
        "strategies": {"row": rows, "column": columns},
        "complete": solution.incomplete.is_none(),
        "dominated": eliminated(&dominance.dominated),
        "elimination": dominance.rounds.iter().map(eliminated).collect::<Value>(),
        "surviving": {"row": dominance.surviving[0], "column": dominance.surviving[1]},
        "dominance_complete": dominance.is_complete,
    });
    if let Some(cause) = &solution.incomplete
        && !matches!(cause.root(), Error::Refused(_))
    {
        head["code"] = cause.code().into();
        head["error"] = wording::error(cause).into();
    }
    if let Some((value, sum)) = solution.value.as_ref().zip(game.constant_sum()) {
        head["value"] = value.to_string().into();
        head["constant_sum"] = sum.to_string().into();
    }
    // The equilibria may be too many to hold as JSON, so they are added to the object one at a
    // time.
    let head = head.to_string();
    print(&head[..head.len() - 1])?;
    print(",\"equilibria\":[")?;
    for (place, found) in solution.equilibria.iter().enumerate() {
        let separator = if place == 0 { "" } else { "," };
        print(&format!("{separator}{}", equilibrium(game, found)))?;
    }
    print("]}\n")
}

fn probabilities(game: &Game, player: usize, mix: &Mix) -> Value {
    (0..game.strategies()[player].len())
        .map(|strategy| mix.probability(strategy).to_string())
        .collect()
}

fn equilibrium(game: &Game, equilibrium: &Equilibrium) -> Value {
    let mut object = json!({
        "row": probabilities(game, 0, &equilibrium.mixes[0]),
        "column": probabilities(game, 1, &equilibrium.mixes[1]),
        "payoffs": equilibrium.payoffs.each_ref().map(ToString::to_string),
        "pareto_optimal": equilibrium.better_cells.is_empty(),
        "better_cells": equilibrium.better_cells,
    });
    if let Some((is_best, component)) = equilibrium.is_best_of_equilibria.zip(equilibrium.component)
    {
        object["pareto_optimal_among_equilibria"] = is_best.into();
        object["component"] = component.into();
    }
    object
}

fn dominated(game: &Game, dominated: &Dominated) -> Value {
    let share = |&strategy: &usize| {
        let probability = dominated.by.probability(strategy).to_string();
        json!({"strategy": strategy, "probability": probability})
    };
    json!({
        "player": PLAYERS[dominated.player],
        "strategy": dominated.strategy,
        "label": game.strategies()[dominated.player][dominated.strategy],
        "strict": dominated.is_strict,
        "by": dominated.by.support().iter().map(share).collect::<Value>(),
    })
}
