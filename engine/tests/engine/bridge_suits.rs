//! Bridge in several suits: its notation, its tables' counts, and its keys.

use foregone_engine::{
    Catalog, Error, Folder, Job, Options,
    games::bridge::Suits,
    methods::{BigUint, sweep::Keyed},
    rules::{Game, Notation},
};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

#[test]
fn deals_read_back() {
    let game = Suits::new(10, 3, false).unwrap();
    for (typed, shown) in [
        ("jk.k.a  aq.a.k W", "KJ.K.A AQ.A.K w"),
        ("AK. Q.J e 1. hj, SK", "AK.. Q.J. e hJ sK"),
        ("10.- -.2 w s10", "T.. .2. w sT"),
        ("KJ AQ w", "KJ.. AQ.. w"),
        ("ewew..we e d1", "EWEW..WE e d1"),
        (".. .. w", ".. .. w"),
    ] {
        assert_eq!(game.show(&game.read(typed).unwrap()), shown);
    }
    assert_eq!(
        Catalog::standard()
            .open_for("bridge", Some("KJ.K.A AQ.A.K w"))
            .unwrap()
            .name(),
        "bridge:4:3"
    );
}

#[test]
fn a_bad_deal_is_named() {
    let game = Suits::new(3, 2, false).unwrap();
    for (typed, message) in [
        ("A.K A.Q w", "sA is dealt twice"),
        ("A.K Q. w", "one size"),
        ("A.K QJ w", "in 2 suits and East's in 1"),
        ("A.K.2 Q.J.3 w", "third suit"),
        ("A.K.2.2 Q.J.3.3 w", "more than 3 suits"),
        ("AKQJ. .AKQJ w", "too many"),
        ("A.K w", "two hands"),
        ("A.X Q.J w", "not a card"),
        ("A.K Q.J w sA hJ", "move 2, 'hJ': east must follow suit"),
        ("A.K Q.J w sQ", "does not hold"),
        ("A.K Q.J w é", "starts with its suit"),
        ("WE.WE w s99", "does not hold"),
    ] {
        assert!(
            matches!(game.read(typed), Err(Error::Input(found)) if found.contains(message)),
            "{typed}"
        );
    }
    for name in [
        "bridge:4:4",
        "bridge:4:0",
        "bridge:21:3",
        "bridge:4:x",
        "bridge::3",
    ] {
        assert!(
            matches!(Catalog::standard().open(name), Err(Error::Input(_))),
            "{name}"
        );
    }
}

#[test]
fn a_key_gives_back_its_position_and_nonsense_gives_none() {
    let game = Suits::new(20, 3, false).unwrap();
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for word in [
        "WE".repeat(20),
        "WWEE".repeat(4) + ".EEEWWW." + &"EW".repeat(9),
    ] {
        let mut at = game.read(&(word + " e")).unwrap();
        while game.end(&at).is_none() {
            let key = game.key(&at).unwrap();
            let twin = game.read(&game.show(&game.position(key).unwrap())).unwrap();
            assert_eq!(game.key(&twin), Some(key));
            game.twins(&at, |twin| assert_eq!(game.key(&twin), Some(key)));
            let mangled = game.position(key ^ 1 << random.random_range(0..64));
            assert!(mangled.is_none_or(|at| game.read(&game.show(&at)).is_ok()));
            let moves = game.legal_moves(&at);
            at = game
                .play(&at, moves[random.random_range(0..moves.len())])
                .next;
        }
    }
}

/// There are 70 ways to own 8 cards, and 45 ways to cut them into three suits, or 9 into two.
#[test]
fn a_table_counts_every_deal_and_passes_its_audit() {
    let scratch = tempfile::tempdir().unwrap();
    let job = Job::new(Some(2)).unwrap();
    let folder = Folder::new(scratch.path());
    for (name, deals) in [("bridge:4:3", 70 * 45u32), ("bridge:4:2", 70 * 9)] {
        let game = Catalog::standard().open(name).unwrap();
        assert!(matches!(
            folder.book(&game).unwrap().statistics(&job),
            Err(Error::NotCovered { .. })
        ));
        folder
            .solve(&game, &game.label(&Options::default()).unwrap(), &job)
            .unwrap();
        let book = folder.book(&game).unwrap();
        let (_, statistics) = book.statistics(&job).unwrap();
        let counted: BigUint = statistics.counts.iter().map(|count| &count.positions).sum();
        assert_eq!(counted, deals.into());
        assert!(book.audit(&job).unwrap().exhaustive);
    }
}
