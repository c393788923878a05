//! The shape of the source: imports run one way, and only a game's own code names it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use foregone::engine::Catalog;

/// From the ground up. Each may use those before it.
const LAYERS: [&str; 7] = [
    "rules", "table", "job", "methods", "entry", "games", "catalog",
];
/// It stands apart: nothing in the engine uses it, and it uses only these.
const APART: (&str, [&str; 2]) = ("matrix", ["rules", "job"]);
/// A game's own protocols, and the benchmark's cases.
const MAY_NAME_A_GAME: [&str; 3] = ["commands/htp", "commands/uhp", "commands/bench"];

/// The files under a folder with this extension, each with its path from there and its lines that are not comments.
fn sources(folder: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let (mut waiting, mut found) = (vec![root.clone()], Vec::new());
    while let Some(path) = waiting.pop() {
        if path.is_dir() && !path.ends_with("node_modules") && !path.ends_with("tests") {
            waiting.extend(
                fs::read_dir(path)
                    .unwrap()
                    .map(|entry| entry.unwrap().path()),
            );
        } else if path.extension().is_some_and(|found| found == extension) {
            let text = fs::read_to_string(&path).unwrap();
            let code: Vec<_> = text
                .lines()
                .filter(|line| !line.trim_start().starts_with("//"))
                .collect();
            found.push((path.strip_prefix(&root).unwrap().into(), code.join("\n")));
        }
    }
    assert!(!found.is_empty());
    found
}

/// The first name of each path that follows `prefix`, alone or in braces.
fn names_after<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let name = |text: &'a str| {
        text.trim_start()
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next()
            .unwrap()
    };
    let mut names = Vec::new();
    for path in code.split(prefix).skip(1) {
        names.push(name(path));
        let mut depth = 0;
        for (at, c) in path.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (..=0, _) => break,
                (1, '{' | ',') => names.push(name(&path[at + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn the_reader_of_imports_sees_every_form() {
    let code = "use crate::{a::{x, y}, b::Z,\n c}; use crate::d::{e, f}; crate::g::h(1, i)";
    assert_eq!(names_after(code, "crate::"), ["a", "b", "c", "d", "g"]);
}

#[test]
fn imports_run_one_way() {
    for (path, code) in sources("engine/src", "rs")
        .into_iter()
        .filter(|(path, _)| path != Path::new("lib.rs"))
    {
        let layer = path.iter().next().unwrap().to_str().unwrap();
        let allowed = match LAYERS.iter().position(|&known| known == layer) {
            Some(place) => LAYERS[..=place].to_vec(),
            None if layer == APART.0 => [&APART.1[..], &[layer]].concat(),
            None => panic!("{layer} has no place among the layers"),
        };
        // So many steps up lead out of the layer. A test module is one deeper, and would need one more.
        let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
        let (shipped, out) = (
            code.split("#[cfg(test)]\nmod tests {").next().unwrap(),
            "super::".repeat(depth),
        );
        for name in [names_after(&code, "crate::"), names_after(shipped, &out)].concat() {
            assert!(allowed.contains(&name), "{} uses {name}", path.display());
        }
    }
}

#[test]
fn no_method_general_command_or_page_names_a_game() {
    let is_general =
        |(path, _): &(PathBuf, String)| !MAY_NAME_A_GAME.iter().any(|own| path.starts_with(own));
    let program: Vec<_> = sources("tablegen", "rs")
        .into_iter()
        .filter(is_general)
        .collect();
    for (path, code) in &program {
        assert!(
            !names_after(code, "foregone_engine::").contains(&"games"),
            "{} uses a game",
            path.display()
        );
    }
    let lower = LAYERS[..5]
        .iter()
        .flat_map(|layer| sources(&format!("engine/src/{layer}"), "rs"));
    for (path, code) in lower.chain(program).chain(sources("tablegen/web", "js")) {
        // Two names of families are also those of a method and of a field of the JSON.
        for family in Catalog::standard()
            .families()
            .iter()
            .filter(|family| !["grundy", "graph"].contains(&family.name))
        {
            let shipped = code.split("#[cfg(test)]").next().unwrap();
            let named = ['"', ':']
                .iter()
                .any(|end| shipped.contains(&format!("\"{}{end}", family.name)));
            assert!(!named, "{} names {}", path.display(), family.name);
        }
    }
}
