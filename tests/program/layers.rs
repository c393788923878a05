//! The shape of the source: imports run one way, and only a game's own code names it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use foregone::engine::Catalog;

/// The core's modules, from the ground up. Each may use those before it.
const LAYERS: [&str; 6] = ["rules", "table", "job", "methods", "entry", "kit"];
/// A game's own protocols, and the benchmark's cases.
const MAY_NAME_A_GAME: [&str; 4] = [
    "protocols",
    "commands/htp.rs",
    "commands/uhp.rs",
    "commands/bench",
];

/// The files under a folder with this extension, each with its path from there and its lines that
/// are not comments.
fn sources(folder: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let mut waiting = vec![root.clone()];
    let mut found = Vec::new();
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

/// The part of a file that is not its unit tests.
fn shipped(code: &str) -> &str {
    code.split("#[cfg(test)]\nmod tests {").next().unwrap()
}

#[test]
fn the_core_s_imports_run_one_way() {
    for (path, code) in sources("engine/core/src", "rs") {
        if path == Path::new("lib.rs") {
            continue;
        }
        let layer = path.iter().next().unwrap().to_str().unwrap();
        let place = LAYERS
            .iter()
            .position(|&known| known == layer)
            .expect(layer);
        // So many steps up lead out of the layer.
        let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
        let mut names = names_after(&code, "crate::");
        names.extend(names_after(shipped(&code), &"super::".repeat(depth)));
        for name in names {
            assert!(
                LAYERS[..=place].contains(&name),
                "{} uses {name}",
                path.display()
            );
        }
    }
}

#[test]
fn every_page_with_rust_in_it_is_compiled() {
    let library = include_str!("../../tablegen/lib.rs");
    for (page, text) in sources("docs", "md") {
        let is_compiled = library.contains(&format!("docs/{}", page.display()));
        assert_eq!(text.contains("```rust"), is_compiled, "{}", page.display());
    }
}

#[test]
fn a_game_depends_on_no_other_game() {
    for (path, manifest) in sources("engine/games", "toml") {
        for line in manifest.lines().filter(|line| line.starts_with("foregone")) {
            let name = line.split('.').next().unwrap();
            assert!(
                ["foregone-core", "foregone-diagram", "foregone-partizan"].contains(&name),
                "{}",
                path.display()
            );
        }
    }
}

#[test]
fn the_engine_names_no_option_of_the_program() {
    for (path, code) in sources("engine", "rs") {
        let is_tool = path.iter().any(|part| part == "examples");
        let starts_a_name = |rest: &str| rest.starts_with(|c: char| c.is_ascii_lowercase());
        let names_one = [" --", "\"--"]
            .iter()
            .any(|dashes| shipped(&code).split(dashes).skip(1).any(starts_a_name));
        assert!(is_tool || !names_one, "{}", path.display());
    }
}

#[test]
fn no_method_general_command_or_page_names_a_game() {
    let mut general = sources("tablegen", "rs");
    general.retain(|(path, _)| !MAY_NAME_A_GAME.iter().any(|own| path.starts_with(own)));
    for (path, code) in &general {
        let names = names_after(code, "foregone_engine::");
        assert!(!names.contains(&"games"), "{} uses a game", path.display());
    }
    general.extend(sources("engine/core/src", "rs"));
    general.extend(sources("engine/diagram/src", "rs"));
    general.extend(sources("engine/partizan/src", "rs"));
    general.extend(sources("tablegen/web", "js"));
    let mut families: Vec<_> = Catalog::standard()
        .families()
        .iter()
        .map(|it| it.name)
        .collect();
    // These are also ordinary words: a method, a field of the JSON, and a word of a file's title.
    families.retain(|name| !["grundy", "graph", "poset"].contains(name));
    for (path, code) in general {
        let lines = shipped(&code)
            .lines()
            .filter(|line| !line.contains("feature = ") && !line.contains("foregone "));
        for line in lines {
            for name in &families {
                let is_named = ['"', ':']
                    .iter()
                    .any(|end| line.contains(&format!("\"{name}{end}")));
                assert!(!is_named, "{} names {name}", path.display());
            }
        }
    }
}
