//! The settings of searches: no value changes a result, and checkpoints keep to those that they
//! depend on.

use foregone_engine::{
    Answer, AnyGame, Folder, Job, Result,
    entry::Entry,
    games::pawns::Pawns,
    job::{Setting, Settings},
    methods::search::{AlphaBeta, Bounds, ByKey, Guide},
    rules::{Game, Interruption, Verdict},
};
use rand::RngExt;

use crate::common::{open, random};

fn job(threads: usize, settings: Settings) -> Job {
    let job = Job::new(Some(threads)).unwrap();
    job.with_memory(64 << 20).with_settings(settings)
}

fn prove(game: &AnyGame, position: &str, job: &Job) -> Result<Answer> {
    let mut searcher = game.book(Vec::new())?.searcher(None, job)?;
    searcher.prove(position, true, job)
}

fn results(answer: Answer) -> Vec<(String, Verdict)> {
    let moves = answer.moves.unwrap().into_iter();
    moves.map(|mv| (mv.name, mv.verdict)).collect()
}

#[test]
fn no_value_of_any_setting_changes_a_result() {
    let mut random = random(16);
    for (name, first) in [
        ("hex:4", "start"),
        ("hex:3+misere", "start"),
        ("pawns:6", "start"),
        ("pawns:4x3", "start"),
        ("mnk:3x3:3", "start"),
        ("domineering:4x4", "start"),
        ("chomp:3x4", "start"),
        ("bridge:4", "WEEWEWWE w"),
        ("octal:0.77:9+misere", "3,4"),
    ] {
        let game = open(name);
        let mut position = first.to_owned();
        for _ in 0..3 {
            let expected = results(prove(&game, &position, &job(1, Settings::default())).unwrap());
            for setting in game.search_settings() {
                for value in &setting.values {
                    let chosen = Settings::default().with(setting.name, value);
                    let job = job(random.random_range(1..=2), chosen);
                    let found = results(prove(&game, &position, &job).unwrap());
                    assert_eq!(
                        found, expected,
                        "{name} {position} {}={value}",
                        setting.name
                    );
                }
            }
            if let Some((mv, _)) = expected.get(random.random_range(0..expected.len().max(1))) {
                position = format!("{position} {mv}");
            }
        }
    }
}

#[test]
fn a_rule_that_is_off_changes_the_work_and_the_cache_is_counted() {
    let game = open("domineering:4x4");
    let expanded = |job: &Job| prove(&game, "start", job).unwrap().work.unwrap().expanded;
    let usual = job(1, Settings::default());
    let least = expanded(&usual);
    for (name, value) in [
        ("move-order", "rules"),
        ("static-bounds", "off"),
        ("early-cutoffs", "off"),
    ] {
        let changed = job(1, Settings::default().with(name, value));
        assert!(expanded(&changed) > least, "{name}");
    }
    let usage = usual.progress().take_usage();
    assert_eq!(usage.phases[0].name, "search");
    assert!((1..usage.caches[0].probes).contains(&usage.caches[0].hits));
    let refused = job(1, Settings::default().with("cache-mib", "0"));
    assert!(prove(&game, "start", &refused).is_err());
}

/// A guide with a setting that its saved keys depend on.
#[derive(Clone, Default)]
struct Salted(u64);

impl Salted {
    fn setting() -> Setting {
        Setting::number("salt", "Part of every key", 0, 0..=9, &[])
    }
}

impl Guide<Pawns<u64>> for Salted {
    type Key = (<ByKey as Guide<Pawns<u64>>>::Key, u64);

    const ENCODING: &'static str = "salted/1";

    fn key(&self, game: &Pawns<u64>, at: &<Pawns<u64> as Game>::Position) -> Option<Self::Key> {
        Some((ByKey.key(game, at)?, self.0))
    }

    fn bounds(&self, _: &Pawns<u64>, _: &<Pawns<u64> as Game>::Position) -> Bounds {
        Bounds::within(2)
    }

    fn configure(&mut self, _: &Pawns<u64>, settings: &Settings) -> Result<()> {
        self.0 = settings.number(&Salted::setting())?;
        Ok(())
    }

    fn depends_on(&self) -> Settings {
        Settings::default().with("salt", &self.0.to_string())
    }
}

#[test]
fn a_checkpoint_is_resumed_only_under_the_settings_that_it_depends_on() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Folder::new(scratch.path());
    let pawns = Pawns::<u64>::new(4, 3).unwrap();
    let game = Entry::with_prover(pawns, AlphaBeta(Salted::default())).erase();
    let book = game.book(Vec::new()).unwrap();
    let salted = |salt| job(1, Settings::default().with("salt", salt));

    let first = salted("1");
    let mut searcher = book.searcher(Some(&folder), &first).unwrap();
    searcher.prove("b1b2", false, &first).unwrap();
    first.progress().stop(Interruption::TimeLimit);
    searcher.prove("start", false, &first).unwrap();
    drop(searcher);

    for (salt, expected) in [("2", "is left alone"), ("1", "resuming")] {
        let job = salted(salt);
        drop(book.searcher(Some(&folder), &job).unwrap());
        let notes = job.progress().take_notes();
        assert!(notes[0].contains(expected), "{notes:?}");
    }
}
