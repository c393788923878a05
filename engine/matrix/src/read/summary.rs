//! What a margin of a table may give of its row or column, and the words that name it.

use super::labels::words;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Summary {
    Minimum,
    Maximum,
    Total,
    Mean,
}

impl Summary {
    pub(super) const ALL: [Summary; 4] = [
        Summary::Minimum,
        Summary::Maximum,
        Summary::Total,
        Summary::Mean,
    ];

    fn names(self) -> &'static str {
        match self {
            Summary::Minimum => {
                "min mins mín minimum minima minimo mínimo maximin maxmin мин минимум 最小值 最小値"
            }
            Summary::Maximum => {
                "max maxs máx maximum maxima maximo máximo massimo minimax minmax \
                 макс максимум 最大值 最大値"
            }
            Summary::Total => {
                "total totals totale totaal sum sums summe somme somma suma soma gesamt \
                 all итого сумма 合計 合计"
            }
            Summary::Mean => {
                "mean means average avg mittelwert durchschnitt moyenne media \
                 média promedio среднее 平均"
            }
        }
    }

    /// Whether a word of the label names it. A long name may end a compound, as in `Zeilenminimum`.
    pub(super) fn is_named_in(self, label: &str) -> bool {
        words(&label.to_lowercase()).any(|word| {
            let word = without_axis(word);
            self.names()
                .split(' ')
                .any(|name| word == name || (name.len() > 4 && word.ends_with(name)))
        })
    }

    /// Doubles are exact enough here, and a mean may have been rounded to two places.
    pub(super) fn gives(self, values: &[f64], result: f64) -> bool {
        let sum: f64 = values.iter().sum();
        match self {
            Summary::Minimum => values.iter().copied().reduce(f64::min) == Some(result),
            Summary::Maximum => values.iter().copied().reduce(f64::max) == Some(result),
            Summary::Total => {
                (sum - result).abs() <= 1e-9 * values.iter().map(|value| value.abs()).sum::<f64>()
            }
            Summary::Mean => (sum / values.len() as f64 - result).abs() < 0.0051,
        }
    }
}

pub(super) fn without_axis(word: &str) -> &str {
    ["row", "column", "col"]
        .iter()
        .find_map(|axis| word.strip_prefix(axis))
        .unwrap_or(word)
}

/// Whether a label names a summary.
pub(super) fn is_named(label: &str) -> bool {
    Summary::ALL
        .iter()
        .any(|summary| summary.is_named_in(label))
}
