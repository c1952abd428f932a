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

#[test]
fn a_method_is_respelt_only_for_a_slip_of_the_fingers() {
    for mode in Mode::ALL {
        for value in [
            "[1].toSeq()",
            "z.asList()",
            "z.setLeafs(1)",
            "z.descendLast()",
            "z.toUtf16Bytes()",
            "z.splice(1, 2)",
            "z.rest()",
            "z.toSet(), z.toSeq()",
            "z.toList(), z.asList(), z.asList()",
        ] {
            assert_eq!(report(mode, &sending(value)).corrections, [], "{value}");
        }
        for slip in ["lenght", "lngth", "lengtth", "lemgth", "lengthj", "Length"] {
            let broken = sending(&format!("z.{slip}()"));
            assert_eq!(best(mode, &broken), sending("z.length()"));
        }
        assert_eq!(
            best(mode, &sending("z.length(), z.lexgth()")),
            sending("z.length(), z.length()")
        );
    }
}

#[test]
fn an_operator_does_not_become_a_connective_outside_a_pattern() {
    for value in ["1 and 2", "1 or 2", "1 && 2", "not 1"] {
        for mode in Mode::ALL {
            assert_eq!(report(mode, &sending(value)).corrections, [], "{value}");
        }
    }
}

#[test]
fn a_process_as_an_operand_is_not_rewritten() {
    for value in [
        "1 + if (z) 2 else 3",
        "z and if (z) false else true",
        "2 * let x = 1 in x",
        "not o!(1)",
        "1 + o!(1)",
        "o!(1) + 2",
        "o!(1) and true",
        "o!(1).toByteArray()",
        "match 1 { _ => [2] }.nth(0)",
        "*@new x in { Nil }",
        "for (@x!(y) <- o) { Nil }",
        "for (@x <- o where if (x) true else false) { Nil }",
    ] {
        for mode in Mode::ALL {
            assert_eq!(report(mode, &sending(value)).corrections, [], "{value}");
        }
    }
}

#[test]
fn a_division_that_reads_as_a_comment_is_not_closed_off() {
    for mode in Mode::ALL {
        let report = report(mode, "new o in {\n  o!(7 // 2)\n}\n");
        assert_eq!(report.outcome(), Outcome::Unrepaired);
        assert_eq!(
            best(mode, "new o in {\n  o!(7 // seven (odd)\n}\n"),
            "new o in {\n  o!(7) // seven (odd)\n}\n"
        );
    }
}

#[test]
fn a_free_cell_that_nothing_fills_is_not_declared() {
    let reader = "for (@n <- state) { state!(n + 1) | o!(n) }";
    for mode in [Mode::Balanced, Mode::Accurate] {
        let empty = report(mode, &format!("new o in {{ {reader} }}"));
        assert_eq!(empty.outcome(), Outcome::Unrepaired);
    }
    assert_eq!(
        best(
            Mode::Balanced,
            &format!("new o in {{ state!(0) | {reader} }}")
        ),
        format!("new o, state in {{ state!(0) | {reader} }}")
    );
}
