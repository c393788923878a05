//! The JSON of every command. Programs rely on it, so a row of `tests/shapes.tsv` may gain a field,
//! but never lose or change one.

use std::{collections::BTreeSet, fs};

use serde_json::Value;

use crate::common::{Sandbox, data};

fn add_fields(path: &str, value: &Value, fields: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(object) => {
            return object
                .iter()
                .for_each(|(name, value)| add_fields(&format!("{path}.{name}"), value, fields));
        }
        Value::Array(items) => {
            return items
                .iter()
                .for_each(|item| add_fields(&format!("{path}[]"), item, fields));
        }
        Value::Null => "null",
        Value::Bool(_) => "bool",
        Value::Number(_) => "number",
        Value::String(_) => "string",
    };
    fields.insert(format!("{}:{kind}", path.trim_start_matches('.')));
}

/// Every path to a plain value in any of these, with its type, as in `moves[].score:number`.
pub fn shape(values: &[Value]) -> String {
    let mut fields = BTreeSet::new();
    for value in values.iter() {
        add_fields("", value, &mut fields);
    }
    Vec::from_iter(fields).join(" ")
}

/// The commands run in order in one folder, so each may use the tables of those before it.
#[test]
fn each_command_keeps_its_json() {
    let sandbox = Sandbox::new();
    fs::write(
        sandbox.path().join("game.sgf"),
        "(;SZ[3];B[a1];W[c3];B[b2])",
    )
    .unwrap();
    fs::write(
        sandbox.path().join("games.sgf"),
        "(;SZ[2]PB[A];B[b1])(;SZ[2];B[z9])",
    )
    .unwrap();
    for row in data("../tests/shapes.tsv") {
        let run = sandbox.feed(&format!("{} --json", row[0]), b"z9\nb1\n");
        assert_eq!(
            (run.code.to_string(), shape(&run.lines())),
            (row[1].clone(), row[2].clone()),
            "{}",
            row[0]
        );
    }
}
