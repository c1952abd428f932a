//! What the engine declines to do.

use benchclaim_pipeline::{Doubt, Mode, Outcome, Problem};

use crate::{best, offer, report};

fn sending(value: &str) -> String {
    format!("new o in {{ for (@z <- @0) {{ o!({value}) }} }}")
}

#[test]
fn text_that_is_not_understood_is_named_and_not_repaired_away() {
    for (value, subject) in [
        ("1.5", "1.5"),
        ("0xff", "0xff"),
        ("1.5q7", "1.5q7"),
        ("\u{2212}1", "\u{2212}"),
        ("2 ^ 3", "^"),
        ("z << 2", "<"),
        ("5%", "%"),
        ("\"caf\\u00e9\"", "\\u"),
    ] {
        for mode in Mode::ALL {
            let report = report(mode, &sending(value));
            let named =
                (report.diagnostics.iter()).find(|found| found.problem == Problem::NotUnderstood);
            assert_eq!(named.map(|found| &*found.subject), Some(subject), "{value}");
            assert_eq!(
                (report.outcome(), report.offers.len()),
                (Outcome::Unrepaired, 0)
            );
        }
    }
}

#[test]
fn the_forms_of_other_languages_are_never_rewritten() {
    for value in [
        "2 ** 3",
        "z |> z",
        "z & 3",
        "z ? 1 : 2",
        "z += 1",
        "z xor z",
        "z as Int",
        "z[0]",
        "z.0",
        "1..5",
        "1_000",
        "+1",
        "{1, 2}",
        "[| 1 |]",
        "z => z",
        "z.sort()",
        "z.sum()",
        "z.toInt(16)",
    ] {
        for mode in Mode::ALL {
            assert_eq!(report(mode, &sending(value)).corrections, [], "{value}");
        }
    }
}

#[test]
fn a_doubtful_repair_is_offered_with_its_reason() {
    for (program, offered, doubt) in [
        (sending("z.nth(0, 7)"), sending("z.nth(0)"), Doubt::Guess),
        (
            "@0!(1)\n@1!(2)".into(),
            "@0!(1) |\n@1!(2)".into(),
            Doubt::Guess,
        ),
        (sending("[| 1 |]"), sending("[1]"), Doubt::Dear),
        (
            "new a in { b!(a, a) }".into(),
            "new a in { b!(*a, *a) }".into(),
            Doubt::Partial,
        ),
        (
            "for (@a, @b <- @0) { @1!(_) }".into(),
            "for (@a, @b <- @0) { @1!(b) }".into(),
            Doubt::Close,
        ),
    ] {
        let report = report(Mode::Accurate, &program);
        assert_eq!(
            (report.outcome(), report.doubt),
            (Outcome::Unrepaired, Some(doubt)),
            "{program}"
        );
        assert_eq!(report.offers[0].text, offered);
    }
}

#[test]
fn repairs_that_mean_the_same_are_not_rivals() {
    let program = "new c in { c!(1) | for (x <- c) { @0!(x) } }";
    assert_eq!(report(Mode::Balanced, program).outcome(), Outcome::Repaired);
}

const PRIZE: &str =
    "new prize, claim in { prize!(100) | contract claim(r) = { for (@p <- prize) { r!(p) } } }";

#[test]
fn a_channel_that_no_reader_refills_gets_a_warning_and_a_suggestion() {
    let report = report(Mode::Accurate, PRIZE);
    assert_eq!(
        (report.outcome(), report.diagnostics[0].problem),
        (Outcome::Valid, Problem::LostCell)
    );
    assert_eq!(report.offers[0].text, PRIZE.replace("<-", "<<-"));
}

#[test]
fn a_slip_is_mended_and_the_guess_beside_it_is_left_out() {
    let broken = PRIZE.replace("contract", "contarct");
    assert_eq!(best(Mode::Accurate, &broken), PRIZE);
    assert_eq!(
        offer(Mode::Accurate, &broken),
        Some(PRIZE.replace("<-", "<<-"))
    );
}

#[test]
fn a_program_that_compiles_is_not_rewritten_without_evidence() {
    let cell = "s!(1) | contract a(r) = { for (@n <- s) { s!(n + 1) | r!(n) } }";
    for body in [
        format!("{cell} | contract b() = {{ for (_ <- s) {{ Nil }} }}"),
        format!(
            "{cell} | contract b(@ok, r) = {{ for (@n <- s) {{ if (ok) {{ r!(n) }} else {{ s!(n) }} }} }}"
        ),
        "a!(1) | for (_ <- b) { Nil }".into(),
        "for (_ <- a) { b!(1) } | for (_ <- b) { a!(1) }".into(),
        "contract a(@\"get\") = { Nil } | a!(\"set\")".into(),
        "a!(1, 2) | for (_ <- a) { Nil }".into(),
    ] {
        let report = report(Mode::Accurate, &format!("new s, a, b in {{ {body} }}"));
        assert_eq!(report.outcome(), Outcome::Valid, "{body}");
        assert_ne!(report.diagnostics, [], "{body}");
    }
}

#[test]
fn a_contract_that_nobody_here_calls_may_be_called_from_outside() {
    let program =
        "new serve in { contract serve(ask) = { new r in { ask!(*r) | for (_ <- r) { Nil } } } }";
    assert_eq!(report(Mode::Accurate, program).diagnostics, []);
}

#[test]
fn a_free_name_is_not_declared_into_a_hang() {
    for program in [
        "new c in { for (_ <- c) { Nil } | lookup!(1, *c) }",
        "new c in { lookup!(1, *c) | lookup!(2, *c) | for (_ <= c) { Nil } }",
        "new c in { for (_ <- events) { c!(1) } | for (_ <- events) { c!(2) } }",
    ] {
        for mode in [Mode::Balanced, Mode::Accurate] {
            let report = report(mode, program);
            assert_eq!(
                (report.outcome(), report.offers.len()),
                (Outcome::Unrepaired, 0),
                "{program}"
            );
        }
    }
}

#[test]
fn strings_in_single_quotes_stay_apart() {
    let program = "@0!(\"key\", \"value\")";
    assert_eq!(best(Mode::Balanced, &program.replace('"', "'")), program);
}
