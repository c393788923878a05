//! Checkpoints of every encoding must resume in every later release. Add to `tests/checkpoints`,
//! and never replace a file there: each folder is the unfinished work of the command beside its
//! name in `jobs.tsv`. Searches that saved their results in parts, not as one snapshot, are under
//! `in_parts`.

use std::{fs, path::Path};

use crate::{
    common::{Sandbox, data},
    shapes::shape,
};

/// A folder with this stored work in it, and the name of that work's folder.
pub fn with_work(path: &str) -> (Sandbox, &str) {
    let sandbox = Sandbox::new();
    let stored = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/checkpoints")
        .join(path);
    let name = path.rsplit('/').next().unwrap();
    fs::create_dir(sandbox.path().join(name)).unwrap();
    for file in fs::read_dir(stored).unwrap().map(Result::unwrap) {
        fs::copy(
            file.path(),
            sandbox.path().join(name).join(file.file_name()),
        )
        .unwrap();
    }
    (sandbox, name)
}

fn jobs() -> Vec<[String; 3]> {
    data("../tests/checkpoints/jobs.tsv")
        .into_iter()
        .map(|row| row.try_into().unwrap())
        .collect()
}

#[test]
fn stored_checkpoints_still_resume() {
    for [folder, command, expected] in jobs() {
        let (sandbox, name) = with_work(&folder);
        assert!(sandbox.run("tables").ok().out.contains(name));
        assert_eq!(
            shape(&[sandbox.json("tables --unfinished")])
                .replace("pieces:number", "pieces:null")
                .replace(" plies:number", ""),
            "bytes:number distance:bool done:null from:null game:string method:string \
             modified:string path:string pieces:null running:bool"
        );
        let run = sandbox
            .run(&format!("{command} --json"))
            .exits(0, "resuming");
        let printed = &run.lines()[0];
        let score = printed
            .get("score")
            .map_or(String::new(), |score| format!(":{score}"));
        let result = printed
            .get("sha256")
            .unwrap_or(&printed["outcome"])
            .as_str()
            .unwrap()
            .to_owned()
            + &score;
        assert!(
            result == expected && !run.err.contains("again"),
            "{command}: {run:?}"
        );
    }
}
