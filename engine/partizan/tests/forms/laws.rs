//! The laws that values must obey.

use foregone_core::{
    job::Job,
    rules::{Error, Interruption},
};
use foregone_partizan::{Dyadic, Form, Forms, Fraction, Player};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};

use crate::plain::Trees;

const ATOMS: &str =
    "0 1 -1 2 -3 1/2 -3/4 5/8 * *2 *3 ^ v ^* vv* ^3*2 1* -1/2^ Tiny(1) Miny(1/2) +-1";

fn store() -> Forms {
    Forms::new(1 << 30)
}

/// A value with hot, cold and infinitesimal parts.
pub fn random_form(forms: &Forms, height: u32, random: &mut ChaCha8Rng) -> Form {
    if height == 0 || random.random_range(0..6) == 0 {
        let atoms: Vec<_> = ATOMS.split(' ').collect();
        return forms.read(atoms.choose(random).unwrap()).unwrap();
    }
    let [left, right] = [1, -1].map(|sign| {
        let bonus = Dyadic::integer(sign * random.random_range(0..3));
        let count = random.random_range(1..=2);
        let mut option = |_| {
            let form = random_form(forms, height - 1, random);
            forms.add(form, forms.number(bonus).unwrap()).unwrap()
        };
        (0..count).map(&mut option).collect()
    });
    forms.game(left, right).unwrap()
}

#[test]
fn order_equality_and_sums_agree_with_play() {
    let forms = store();
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut relations = [[0; 2]; 2];
    for round in 0..1500 {
        let mut trees = Trees::default();
        let [g, h] = [4, 3].map(|height| trees.random(height, round % 2 == 0, &mut random));
        let [first, second] = [g, h].map(|game| trees.form(game, &forms));
        let difference = [g, trees.negative(h)];
        let is_at_most = !trees.wins_first(&difference, Player::Left);
        let is_at_least = !trees.wins_first(&difference, Player::Right);
        assert_eq!(forms.is_at_most(first, second), Ok(is_at_most));
        assert_eq!(forms.is_at_most(second, first), Ok(is_at_least));
        assert_eq!(first == second, is_at_most && is_at_least);
        relations[usize::from(is_at_most)][usize::from(is_at_least)] += 1;

        let sum = forms.add(first, second).unwrap();
        let tree = trees.of_form(sum, &forms);
        assert!(trees.is_zero(&[g, h, trees.negative(tree)]));
        for player in Player::BOTH {
            let wins = trees.wins_first(&[g, h], player);
            assert_eq!(forms.outcome_class(sum).wins_first(player), wins);
        }
    }
    assert!(relations.as_flattened().iter().all(|&count| count > 20));
}

#[test]
fn values_are_an_ordered_abelian_group() {
    let forms = store();
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let add = |g, h| forms.add(g, h).unwrap();
    let negative = |g| forms.negative(g).unwrap();
    for _ in 0..400 {
        let [g, h, k] = [2; 3].map(|height| random_form(&forms, height, &mut random));
        assert_eq!(add(add(g, h), k), add(g, add(h, k)));
        assert_eq!(add(add(g, h), k), add(add(k, g), h));
        assert_eq!(add(add(g, h), negative(h)), g);
        assert_eq!(add(g, Form::ZERO), g);
        assert_eq!(negative(add(g, h)), add(negative(g), negative(h)));
        assert_eq!(
            forms.is_at_most(g, h),
            forms.is_at_most(add(g, k), add(h, k))
        );
        let is_at_most = forms.is_at_most(g, h).unwrap();
        assert_eq!(forms.is_at_most(negative(h), negative(g)), Ok(is_at_most));
        assert_eq!(is_at_most && forms.is_at_most(h, g).unwrap(), g == h);
    }
}

/// Numbers, ups and nimbers are added and compared by formulas, and their options are implicit.
#[test]
fn simple_values_agree_with_their_trees() {
    let forms = store();
    let mut values = Vec::new();
    for number in ["", "1", "-3/4"] {
        for ups in ["v3", "vv", "v", "", "^", "^^"] {
            for star in ["*0", "*", "*2", "*3"] {
                values.push(forms.read(&[number, ups, star].concat()).unwrap());
            }
        }
    }
    for &g in &values {
        let mut trees = Trees::default();
        let tree = trees.of_form(g, &forms);
        assert_eq!(trees.form(tree, &forms), g);
        for &h in values.iter().step_by(5) {
            let other = trees.of_form(h, &forms);
            let wins = trees.wins_first(&[tree, trees.negative(other)], Player::Left);
            assert_eq!(forms.is_at_most(g, h), Ok(!wins));
        }
    }
}

/// Cooling by its definition. Past the game's temperature, it gives the mean.
fn cooled(forms: &Forms, form: Form, tax: &Fraction) -> Form {
    let number = |number: Fraction| forms.read(&number.to_string()).unwrap();
    if *tax > forms.temperature(form).unwrap() {
        return number(forms.mean(form).unwrap());
    }
    let side = |player, change| {
        let options = forms.options(form, player).unwrap().iter();
        let taxed = |&option| forms.add(cooled(forms, option, tax), change).unwrap();
        options.map(taxed).collect()
    };
    let left = side(Player::Left, number(-tax.clone()));
    let right = side(Player::Right, number(tax.clone()));
    forms.game(left, right).unwrap()
}

#[test]
fn a_thermograph_has_the_stops_of_the_cooled_game() {
    let forms = store();
    let mut random = ChaCha8Rng::seed_from_u64(3);
    let number = |text| forms.mean(forms.read(text).unwrap()).unwrap();
    for _ in 0..300 {
        let [g, h] = [3, 2].map(|height| random_form(&forms, height, &mut random));
        let thermograph = forms.thermograph(g).unwrap();
        let temperature = thermograph.temperature();
        let just_below = &temperature - &number("1/1024");
        let taxes = ["0", "1/8", "1/2", "5/4", "2"].map(number);
        for tax in taxes.iter().chain([&just_below, &temperature]) {
            if *tax >= Fraction::ZERO {
                let cooled = cooled(&forms, g, tax);
                let stops = Player::BOTH.map(|player| Fraction::from(forms.stop(cooled, player)));
                assert_eq!(Player::BOTH.map(|it| thermograph.stop(it, tax)), stops);
                assert_eq!(stops[0] == stops[1], *tax >= temperature);
            }
        }
        let sum = forms.thermograph(forms.add(g, h).unwrap()).unwrap();
        assert_eq!(sum.mean(), &thermograph.mean() + &forms.mean(h).unwrap());
        assert!(sum.temperature() <= temperature.max(forms.temperature(h).unwrap()));
    }
}

#[test]
fn a_winning_option_wins() {
    let forms = store();
    let mut random = ChaCha8Rng::seed_from_u64(4);
    for round in 0..600 {
        let height = round % 3;
        let terms = [height, 0, height].map(|height| random_form(&forms, height, &mut random));
        let class = forms.outcome_class(forms.total(&terms).unwrap());
        for player in Player::BOTH {
            let found = forms.winning_option(&terms, player).unwrap();
            assert_eq!(found.is_some(), class.wins_first(player));
            if let Some((index, option)) = found {
                assert!(
                    forms
                        .options(terms[index], player)
                        .unwrap()
                        .contains(&option)
                );
                let mut after = terms;
                after[index] = option;
                let class = forms.outcome_class(forms.total(&after).unwrap());
                assert!(!class.wins_first(!player));
            }
        }
    }
}

#[test]
fn threads_share_one_store() {
    let job = Job::new(Some(4)).unwrap();
    let forms = Forms::for_job(&job);
    let sums = |forms: &Forms| {
        let mut random = ChaCha8Rng::seed_from_u64(5);
        let mut sum = |_| {
            let terms = [2; 3].map(|height| random_form(forms, height, &mut random));
            forms.total(&terms).unwrap()
        };
        (0..60).map(&mut sum).collect::<Vec<_>>()
    };
    let found = job.map(0..4, |_| Ok(sums(&forms))).unwrap();
    assert!(found.iter().all(|each| *each == found[0]));
    let alone = store();
    for (&shared, own) in found[0].iter().zip(sums(&alone)) {
        assert_eq!(forms.write(shared), alone.write(own));
    }
}

#[test]
fn work_ends_with_the_memory_or_the_job() {
    let switches = "+-1+-2+-4+-8+-16+-32+-64+-128+-256+-512";
    let error = Forms::new(1 << 14).read(switches).unwrap_err();
    assert!(matches!(error.root(), Error::Exhausted(_)));
    let job = Job::new(Some(1)).unwrap();
    job.progress().stop(Interruption::TimeLimit);
    let stopped = Error::Stopped(Interruption::TimeLimit);
    assert_eq!(Forms::for_job(&job).read(switches), Err(stopped));
}

#[test]
fn a_sum_is_the_game_of_all_its_options() {
    let forms = store();
    let mut random = ChaCha8Rng::seed_from_u64(7);
    for _ in 0..1000 {
        let [first, second] = [3, 2].map(|height| random_form(&forms, height, &mut random));
        let [left, right] = Player::BOTH.map(|player| {
            let mut options = Vec::new();
            for (moved, kept) in [(first, second), (second, first)] {
                for &option in forms.options(moved, player).unwrap() {
                    options.push(forms.add(option, kept).unwrap());
                }
            }
            options
        });
        assert_eq!(forms.add(first, second), forms.game(left, right));
    }
}

/// Comparing every pair of its options would overflow the cache of comparisons, and never end.
#[test]
fn a_large_nimber_is_added_in_little_memory() {
    let forms = Forms::new(1 << 20);
    let sum = forms.read("^[2]*244").unwrap();
    let without = forms.add(sum, forms.nimber(244).unwrap());
    assert_eq!(without, forms.read("^[2]"));
}
