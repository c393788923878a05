//! Values as text.

use foregone_core::job::Job;
use foregone_partizan::{Forms, Fraction, MAX_DEPTH};
use rand::{SeedableRng, rngs::ChaCha8Rng};

use crate::laws::random_form;

#[test]
fn whatever_is_written_reads_back() {
    let forms = Forms::new(1 << 30);
    let mut random = ChaCha8Rng::seed_from_u64(6);
    for round in 0..1200 {
        let [g, h] = [round % 4, 1].map(|height| random_form(&forms, height, &mut random));
        let sum = forms.add(g, h).unwrap();
        let switch = forms.game(vec![sum], vec![forms.negative(sum).unwrap()]);
        for form in [g, sum, switch.unwrap()] {
            let text = forms.write(form).unwrap().unwrap();
            assert_eq!(forms.read(&text), Ok(form), "{text}");
        }
    }
}

#[test]
fn values_are_written_in_canonical_form() {
    let forms = Forms::new(1 << 30);
    for (typed, written) in [
        ("{|}", "0"),
        ("{ 0, -1 | }", "1"),
        ("{-7|3}", "0"),
        ("{1/4|1}", "1/2"),
        ("{*|*}", "0"),
        ("{1*|1*}", "1"),
        ("{|-2*}", "-2"),
        ("\u{feff} 6/8\r\n", "3/4"),
        ("3/6", "1/2"),
        ("-0.375", "-3/8"),
        ("{0,*|0,*}", "*2"),
        ("{0|^}", "^^*"),
        ("^^^^*3", "^4*3"),
        ("↑ + ⇓ − ∗2", "v*2"),
        ("-1^", "-1^"),
        ("-(1^)", "-1v"),
        ("2-1^", "1v"),
        ("3*2", "3*2"),
        ("{1|-1}", "+-1"),
        ("3+-1", "{4|2}"),
        ("3 + -1", "2"),
        ("±(1, 1*)", "+-{1,1*}"),
        ("+-1+-2+-3", "+-{6|4||2|0}"),
        ("{{2|1}|{0|-1}}", "{2|1||0|-1}"),
        ("{0||0|-2}", "Tiny(2)"),
        ("1 + MINY(1/4)", "1Miny(1/4)"),
        ("{0|||0||-1|-2}", "Tiny({2|1})"),
        ("Tiny(0)", "^"),
        ("^<2>", "{0|v*}"),
        ("v[2]", "{*|v}"),
        ("^[3] - ^ - ^<2> - ^<3>", "0"),
        ("*18446744073709551615 + *1", "*18446744073709551614"),
        ("1/18446744073709551616", "1/18446744073709551616"),
    ] {
        let form = forms.read(typed).unwrap();
        assert_eq!(forms.write(form).unwrap().unwrap(), written, "{typed}");
    }
}

#[test]
fn means_and_temperatures_are_the_textbook_ones() {
    let forms = Forms::new(1 << 30);
    for (typed, mean, temperature) in [
        ("3", "3", "-1"),
        ("5/8", "5/8", "-1/8"),
        ("1^*", "1", "0"),
        ("{2|-1/2}", "3/4", "5/4"),
        ("{10|0||-1}", "0", "1"),
        ("{4|2||-2}", "1/2", "5/2"),
        (
            "{1/18446744073709551616|0}",
            "1/36893488147419103232",
            "1/36893488147419103232",
        ),
    ] {
        let thermograph = forms.thermograph(forms.read(typed).unwrap()).unwrap();
        assert_eq!(thermograph.mean().to_string(), mean, "{typed}");
        assert_eq!(
            thermograph.temperature().to_string(),
            temperature,
            "{typed}"
        );
    }
}

#[test]
fn bad_text_is_refused_with_its_cause() {
    let forms = Forms::new(1 << 30);
    for (typed, code, cause) in [
        ("", 2, "expected a value at the end"),
        ("{1|0", 2, "expected a comma, a bar or } at the end"),
        ("{1,|0}", 2, "expected a value at '|0}'"),
        ("{1}", 2, "need a bar"),
        ("1|0", 2, "must be in braces"),
        ("{3|2|1}", 2, "two readings"),
        ("1 2", 2, "expected +, - or the end at '2'"),
        ("1/3", 2, "not a power of two"),
        ("0.1", 2, "not a power of two"),
        ("1/0", 2, "denominator above 0"),
        ("{on|0}", 2, "on is a loopy game"),
        ("^<0>", 2, "counts from 1"),
        ("é", 2, "expected a value"),
        ("1000000000000000001", 6, "at most 10^18"),
        ("{1000000000000000000|}", 6, "at most 10^18"),
        ("{0|1/18446744073709551616}", 6, "at most 2^64"),
        ("*18446744073709551616", 6, "below 2^64"),
        ("^1000000001", 6, "at most 1,000,000,000 ups"),
        ("*1001 +- 1", 6, "at most 1,000"),
        ("^1001 +- 1", 6, "at most 1,000"),
    ] {
        let error = forms.read(typed).unwrap_err();
        assert!(error.to_string().contains(cause), "{typed}: {error}");
        assert_eq!(error.code(), code, "{typed}");
    }
}

#[test]
fn nesting_is_refused_past_the_stated_depth() {
    let job = Job::new(Some(1)).unwrap();
    let forms = Forms::for_job(&job);
    // Each level is hotter than the one within it, so none of them simplifies.
    let nested = |depth: usize| {
        let opening: String = (1..=depth).rev().map(|it| format!("{{{it}|")).collect();
        opening + "0" + &"}".repeat(depth)
    };
    job.parallel(|| {
        let deepest = forms.read(&nested(MAX_DEPTH)).unwrap();
        let text = forms.write(deepest).unwrap().unwrap();
        assert_eq!(forms.read(&text), Ok(deepest));
        assert!(forms.temperature(deepest).unwrap() > Fraction::ZERO);
        let bars: String = (1..=MAX_DEPTH + 1).map(|it| "|".repeat(it) + "0").collect();
        for too_deep in [
            nested(MAX_DEPTH + 1),
            "{".repeat(1_000_000),
            "(".repeat(1_000_000),
            "+-".repeat(500_000),
            format!("{{0{bars}}}"),
            format!("{text} +- 2000"),
            "^<1001>".into(),
        ] {
            let error = forms.read(&too_deep).unwrap_err().to_string();
            assert_eq!(error, "a value may be nested at most 1,000 deep");
        }
    });
}

#[test]
fn a_value_whose_text_is_too_long_is_not_written() {
    let forms = Forms::new(1 << 30);
    let mut form = forms.read("0").unwrap();
    for level in 0..40 {
        let [bonus, penalty] = ["", "-"].map(|sign| {
            let number = forms.read(&format!("{sign}{}", 4 + level)).unwrap();
            forms.add(form, number).unwrap()
        });
        form = forms.game(vec![bonus], vec![penalty]).unwrap();
    }
    assert_eq!(forms.write(form), Ok(None));
}
