//! A solved matrix game in words.

use foregone_engine::{
    Result,
    matrix::{BigRational, Dominance, Dominated, Equilibrium, Game, Mix, Solution},
    rules::text,
};

use crate::output;

/// A game with more strategies than this for either player is not drawn.
const MOST_DRAWN: usize = 10;

struct Writer<'a> {
    game: &'a Game,
    players: [String; 2],
    strategies: [Vec<String>; 2],
}

pub fn print(
    game: &Game,
    solution: &Solution,
    print: &mut dyn FnMut(&str) -> Result<()>,
) -> Result<()> {
    let players = game
        .players()
        .each_ref()
        .map(|name| match name.parse::<u32>() {
            Ok(number) => format!("Player {number}"),
            Err(_) => printable(name),
        });
    let strategies = game
        .strategies()
        .each_ref()
        .map(|labels| labels.iter().map(|label| printable(label)).collect());
    let writer = Writer {
        game,
        players,
        strategies,
    };
    print(&writer.heading(solution))?;

    let count = solution.equilibria.len();
    let components = solution
        .equilibria
        .iter()
        .filter_map(|found| found.component)
        .max()
        .map_or(count, |last| last + 1);
    print(&summary(solution, components))?;
    let shows_sets = components > 1 && components < count;
    for (place, equilibrium) in solution.equilibria.iter().enumerate() {
        let set = match equilibrium.component {
            Some(component) if shows_sets => format!(", in set {}", component + 1),
            _ => String::new(),
        };
        let description = writer.equilibrium(equilibrium, count);
        print(&format!(
            "\nEquilibrium {}{set}\n{description}\n",
            place + 1
        ))?;
    }
    print(&writer.dominance(&solution.dominance))
}

/// The line that counts the equilibria and their connected components.
fn summary(solution: &Solution, components: usize) -> String {
    let found = solution.equilibria.len();
    let noun = if found == 1 {
        "equilibrium"
    } else {
        "equilibria"
    };
    let count = text::grouped(found);
    if solution.incomplete.is_some() {
        return format!("\n{count} extreme {noun} found; there may be more\n");
    }
    if components == found {
        return format!("\n{count} {noun}\n");
    }
    let sets = if components == 1 {
        "one connected set".into()
    } else {
        format!("{components} connected sets")
    };
    format!("\n{count} extreme {noun}, the corners of infinitely many in {sets}\n")
}

/// A user's text on one line, without control characters.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// A rational, and for a fraction its decimal value, as in `1/3 (0.333333)`.
fn with_decimal(number: &BigRational) -> String {
    if number.is_integer() {
        return number.to_string();
    }
    let millionths = (number * BigRational::from_integer(1_000_000.into()))
        .round()
        .to_integer()
        .to_string();
    let (sign, digits) = match millionths.strip_prefix('-') {
        Some(digits) => ("-", digits),
        None => ("", millionths.as_str()),
    };
    let digits = format!("{digits:0>7}");
    let (whole, fraction) = digits.split_at(digits.len() - 6);
    format!("{number} ({sign}{whole}.{fraction})")
}

impl Writer<'_> {
    fn heading(&self, solution: &Solution) -> String {
        let [rows, columns] = &self.strategies;
        let first = &self.players[0];
        let title = if self.game.title().is_empty() {
            "A game".into()
        } else {
            printable(self.game.title())
        };
        let kind = match self
            .game
            .constant_sum()
            .map(|sum| sum.to_string())
            .as_deref()
        {
            Some("0") => ", zero-sum".into(),
            Some(sum) => format!(", with the constant sum {sum}"),
            None => String::new(),
        };
        let mut text = format!("{title}: {} x {}{kind}\n", rows.len(), columns.len());
        if rows.len().max(columns.len()) <= MOST_DRAWN {
            text += &format!("\n{}\n", self.matrix());
        }
        if let Some(value) = &solution.value {
            text += &format!("\nValue to {first}: {}\n", with_decimal(value));
        }
        text
    }

    /// The payoff matrix, with its labels, in aligned columns.
    fn matrix(&self) -> String {
        let [rows, columns] = &self.strategies;
        let [first, second] = &self.players;
        let mut header = vec![format!("{first} \\ {second}")];
        header.extend_from_slice(columns);
        let mut lines = vec![header];
        for (row, label) in rows.iter().enumerate() {
            let mut line = vec![label.clone()];
            for column in 0..columns.len() {
                let [row_payoff, column_payoff] = self.game.payoffs(row, column);
                line.push(format!("{row_payoff}, {column_payoff}"));
            }
            lines.push(line);
        }
        output::columns(&lines, "  ")
    }

    fn mix(&self, player: usize, mix: &Mix) -> String {
        let labels = &self.strategies[player];
        let share =
            |&strategy: &usize| format!("{} ({})", labels[strategy], mix.probability(strategy));
        match mix.support() {
            &[only] => labels[only].clone(),
            support => support.iter().map(share).collect::<Vec<_>>().join(", "),
        }
    }

    fn equilibrium(&self, equilibrium: &Equilibrium, count: usize) -> String {
        let plays = |player: usize| {
            let mix = self.mix(player, &equilibrium.mixes[player]);
            format!(
                "  {} plays {mix} and gets {}\n",
                self.players[player], equilibrium.payoffs[player]
            )
        };
        let cell = |[row, column]: [usize; 2]| {
            format!(
                "({}, {})",
                self.strategies[0][row], self.strategies[1][column]
            )
        };
        let among = match equilibrium.is_best_of_equilibria.filter(|_| count > 1) {
            Some(true) => ", but no equilibrium does",
            Some(false) => ", as does another equilibrium",
            None => "",
        };
        let pareto = match equilibrium.better_cells[..] {
            [] => "Pareto-optimal".into(),
            [better] => format!("Not Pareto-optimal: {} improves on it{among}", cell(better)),
            [one, other, ..] => {
                format!(
                    "Not Pareto-optimal: a lottery between {} and {} improves on it{among}",
                    cell(one),
                    cell(other)
                )
            }
        };
        format!("{}{}  {pareto}", plays(0), plays(1))
    }

    /// The line that says what dominates a strategy.
    fn dominated(&self, dominated: &Dominated) -> String {
        let player = dominated.player;
        let name = &self.players[player];
        let strategy = &self.strategies[player][dominated.strategy];
        let how = if dominated.is_strict {
            "strictly"
        } else {
            "weakly"
        };
        let by = if dominated.by.support().len() > 1 {
            "by the mixture"
        } else {
            "by"
        };
        let mix = self.mix(player, &dominated.by);
        format!("  {name}: {strategy} is {how} dominated {by} {mix}\n")
    }

    fn dominance(&self, dominance: &Dominance) -> String {
        let line = |dominated: &Dominated| self.dominated(dominated);
        let mut text = String::from(
            match (dominance.dominated.is_empty(), dominance.is_complete) {
                (true, true) => "\nNo strategy is dominated.\n",
                (true, false) => "\nNo strategy is dominated by a single other.\n",
                (false, _) => "\nDominated strategies\n",
            },
        );
        text.extend(dominance.dominated.iter().map(line));
        for (place, round) in dominance.rounds.iter().enumerate().skip(1) {
            text += &format!(
                "\nIn round {} of removing the strictly dominated\n",
                place + 1
            );
            text.extend(round.iter().map(line));
        }
        if !dominance.rounds.is_empty() {
            text += "\nLeft when no more are strictly dominated\n";
            for (player, left) in dominance.surviving.iter().enumerate() {
                let labels: Vec<_> = left
                    .iter()
                    .map(|&strategy| self.strategies[player][strategy].as_str())
                    .collect();
                text += &format!("  {}: {}\n", self.players[player], labels.join(", "));
            }
        }
        if !dominance.is_complete {
            text += "\nThe game is too large to test every strategy against mixtures \
                     (--ignore-plan does).\n";
        }
        text
    }
}
