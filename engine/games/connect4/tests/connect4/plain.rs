//! Connect Four as lists of letters, with no bitboards, and its minimax.

use std::collections::HashMap;

use foregone_core::rules::Value;

/// Each column's discs from the bottom up, and the mover: `r` or `y`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Plain {
    rows: usize,
    columns: Vec<Vec<char>>,
    mover: char,
}

impl Plain {
    pub fn start(rows: usize, columns: usize) -> Plain {
        Plain {
            rows,
            columns: vec![Vec::new(); columns],
            mover: 'r',
        }
    }

    /// The same discs with the other player to move.
    pub fn passed(&self) -> Plain {
        Plain {
            mover: if self.mover == 'r' { 'y' } else { 'r' },
            ..self.clone()
        }
    }

    fn disc(&self, row: usize, column: usize) -> Option<char> {
        self.columns.get(column)?.get(row).copied()
    }

    pub fn discs(&self) -> u32 {
        self.columns.iter().map(|column| column.len() as u32).sum()
    }

    fn winner(&self) -> Option<char> {
        for (column, discs) in self.columns.iter().enumerate() {
            for (row, &first) in discs.iter().enumerate() {
                for (up, right) in [(1, 0), (0, 1), (1, 1), (-1, 1)] {
                    let nth = |step: usize| {
                        self.disc(
                            row.checked_add_signed(up * step as isize)?,
                            column + right * step,
                        )
                    };
                    if (1..4).all(|step| nth(step) == Some(first)) {
                        return Some(first);
                    }
                }
            }
        }
        None
    }

    pub fn end(&self) -> Option<Value> {
        let is_full = self.columns.iter().all(|column| column.len() == self.rows);
        match self.winner() {
            Some(winner) => Some(Value::after(if winner == self.mover { 1 } else { -1 }, 0)),
            None => is_full.then_some(Value::after(0, 0)),
        }
    }

    /// Each move's column, from 0, and the position that it leaves.
    pub fn moves(&self) -> Vec<(u8, Plain)> {
        let mut moves = Vec::new();
        if self.end().is_some() {
            return moves;
        }
        for column in 0..self.columns.len() {
            if self.columns[column].len() < self.rows {
                let mut next = self.passed();
                next.columns[column].push(self.mover);
                moves.push((column as u8, next));
            }
        }
        moves
    }

    pub fn set_up(&self) -> String {
        let row = |row| -> String {
            let marks = (0..self.columns.len()).map(|column| self.disc(row, column).unwrap_or('.'));
            marks.collect()
        };
        let rows: Vec<String> = (0..self.rows).rev().map(row).collect();
        format!("{} {}", rows.join("/"), self.mover)
    }

    /// The value of this position. `known` gains that of every position that play reaches from it.
    pub fn minimax(&self, known: &mut HashMap<Plain, Value>) -> Value {
        if let Some(&value) = known.get(self) {
            return value;
        }
        let moves = self.moves();
        let worths = moves
            .iter()
            .map(|(_, next)| next.minimax(known).before(0, false));
        let value = worths.max().or(self.end()).unwrap();
        known.insert(self.clone(), value);
        value
    }
}
