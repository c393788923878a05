//! The diagram method under its settings: wide ids, other orders, and work saved under others.

use std::fs;

use foregone_engine::{Error, Job, Table, job::Settings, rules::Interruption};

use crate::common::{Scratch, open, options};

fn job(settings: &[(&str, &str)]) -> Job {
    let add = |all: Settings, &(name, value): &(&str, &str)| all.with(name, value);
    let settings = settings.iter().fold(Settings::default(), add);
    Job::new(Some(2)).unwrap().with_settings(settings)
}

fn bytes(table: &Table) -> Vec<u8> {
    fs::read(table.path()).unwrap()
}

/// Audits a table, and gives its counts by result.
fn audited_counts(scratch: &Scratch, name: &str, table: &Table) -> String {
    let book = open(name).book(vec![table.clone()]).unwrap();
    let job = Job::new(Some(2)).unwrap();
    assert!(book.audit(&job).unwrap().exhaustive, "{name}");
    format!("{:?}", book.statistics(&scratch.job).unwrap().1.counts)
}

#[test]
fn ids_past_32_bits_give_the_same_values() {
    for (name, words) in [
        ("hex:4", ""),
        ("hex:3x4+misere", "distance"),
        ("mnk:3x4:3", "diagram"),
        ("bridge:9", ""),
        ("bridge:6+misere", ""),
        ("pawns:9", ""),
    ] {
        let narrow = Scratch::new();
        let wide = Scratch::with(job(&[("id-bits", "40")]));
        let table = wide.solve(name, words);
        let packing: serde_json::Value = table.json("packing").unwrap();
        assert_eq!(packing["edge_bits"], 40);
        assert!(packing["id_gap"].as_u64().unwrap() > 1 << 39);
        assert_eq!(
            audited_counts(&wide, name, &table),
            audited_counts(&narrow, name, &narrow.solve(name, words)),
        );
    }
}

#[test]
fn wide_ids_give_the_same_bytes_through_garbage_collections() {
    for (name, megabytes) in [("hex:5+misere", 29), ("bridge:18", 31)] {
        let wide = || job(&[("id-bits", "40")]);
        let tight = Scratch::with(wide().with_memory(megabytes << 20));
        let table = tight.solve(name, "");
        assert!(
            tight.job.progress().take_work()["collections"] > 0,
            "{name}"
        );
        assert!(bytes(&table) == bytes(&Scratch::with(wide()).solve(name, "")));
    }
}

/// A folder with the work of a solve under these settings, which ran out of memory.
fn unfinished(name: &str, settings: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::with(job(settings).with_memory((24 << 20) + (280 << 10)));
    let error = scratch.try_solve(name, "distance").err().unwrap();
    assert!(matches!(error.root(), Error::Exhausted(_)), "{error}");
    let label = open(name).label(&options("distance")).unwrap();
    assert!(scratch.folder.has_saved_work(&label));
    scratch
}

fn resumed(mut scratch: Scratch, name: &str, settings: &[(&str, &str)]) -> Vec<u8> {
    scratch.job = job(settings);
    let table = scratch.solve(name, "distance");
    assert!(scratch.job.progress().take_notes()[0].contains("resuming"));
    bytes(&table)
}

#[test]
fn saved_work_resumes_with_ids_of_either_width() {
    let name = "hex:4+misere";
    let wide = [("id-bits", "40")];
    for (before, after) in [(&wide[..], &wide[..]), (&wide, &[]), (&[], &wide)] {
        let unbroken = Scratch::with(job(after));
        let expected = bytes(&unbroken.solve(name, "distance"));
        assert!(resumed(unfinished(name, before), name, after) == expected);
    }
}

#[test]
fn saved_work_keeps_its_arrangement_unless_the_user_asks_for_another() {
    let name = "hex:4+misere";
    for settings in [
        &[("order", "one-way-diagonals")][..],
        &[("mirror", "off"), ("strides", "3/3")],
    ] {
        let mut scratch = unfinished(name, settings);
        scratch.job = job(&[("order", "rows")]);
        let error = scratch.try_solve(name, "distance").err().unwrap();
        assert!(matches!(error.root(), Error::Refused(_)), "{error}");

        let unbroken = Scratch::with(job(settings));
        let table = unbroken.solve(name, "distance");
        assert!(table.sections().any(|(name, _)| name == "settings"));
        assert!(resumed(scratch, name, &[]) == bytes(&table));
    }
}

#[test]
fn the_mirror_changes_no_value() {
    for (name, words) in [
        ("hex:4", "distance"),
        ("hex:4+misere", "distance"),
        ("hex:5", "from=a3 c1"),
    ] {
        let [on, off] = ["on", "off"].map(|mirror| {
            let scratch = Scratch::with(job(&[("mirror", mirror)]));
            let table = scratch.solve(name, words);
            let expansions = scratch.job.progress().take_work()["expansions"];
            (audited_counts(&scratch, name, &table), expansions)
        });
        assert_eq!(on.0, off.0, "{name}");
        assert!(on.1 < off.1 * 3 / 4, "{name}: {} against {}", on.1, off.1);
    }
}

#[test]
fn an_order_is_a_list_of_every_cell() {
    let solve = |order| Scratch::with(job(&[("order", order)])).try_solve("hex:2", "");
    for order in ["b2/a1/a2/b1", "B2 A1, a2  b1"] {
        let roots: serde_json::Value = solve(order).unwrap().json("roots").unwrap();
        assert_eq!(roots["cells"], serde_json::json!([3, 0, 2, 1]));
    }
    for (order, cause) in [
        ("b2/a1/a2", "b1 0 times"),
        ("b2/a1/a2/b1/a1", "a1 2 times"),
        ("b2/a1/a2/c7", "it takes diagonals, "),
        ("spiral", "it takes diagonals, "),
    ] {
        let error = solve(order).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_plan_refuses_more_nodes_than_there_are_ids() {
    let job = job(&[]).with_memory(1 << 60);
    let game = open("hex:7");
    let plan = |words| game.plan(&game.label(&options(words)).unwrap(), &job);
    assert!(plan("").is_ok());
    let error = plan("distance").unwrap_err();
    assert!(
        error.to_string().contains("at most 1.1e12 nodes"),
        "{error}"
    );
}

#[test]
fn a_stop_during_a_tight_solve_loses_nothing() {
    let name = "hex:5+misere";
    let scratch = Scratch::with(job(&[("id-bits", "40")]).with_memory(29 << 20));
    let progress = scratch.job.progress().clone();
    std::thread::scope(|scope| {
        let solve = scope.spawn(|| scratch.try_solve(name, "").map(drop));
        while !solve.is_finished() && !progress.take_work().contains_key("collections") {
            std::thread::yield_now();
        }
        progress.stop(Interruption::Interrupt);
    });
    let finisher = Scratch::with(job(&[("id-bits", "40")]));
    let game = open(name);
    let label = game.label(&options("")).unwrap();
    scratch.folder.solve(&game, &label, &finisher.job).unwrap();
    let table = Table::open(scratch.folder.path_of(&label)).unwrap();
    assert!(bytes(&table) == bytes(&finisher.solve(name, "")));
}
