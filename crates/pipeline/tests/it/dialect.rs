//! Today's dialect: its programs are left alone, its faults are found, and slips in it are undone.

use benchclaim_pipeline::{Mode, Problem};

use crate::{best, report};

/// A valid program with the forms that RChain's grammar lacks.
const SHOP: &str = include_str!("../shop.rho");

fn found(body: &str) -> Vec<Problem> {
    let report = report(
        Mode::Accurate,
        &format!("new o(`rho:io:stdout`), c in {{ {body} }}"),
    );
    report
        .diagnostics
        .iter()
        .map(|found| found.problem)
        .collect()
}

#[test]
fn the_new_forms_are_valid_in_every_mode() {
    let bodies = [
        "o!([1.50p2, 1.5f64, .5f32, 1e-3f128, 7u8, -7i64, 2n, 1r / 3r])",
        "match 1 { -1 => o!(1) 0 => { o!(2) } -2 => o!(3) _ => o!(0) }",
        "c!(1) | for (@x <- c where x > 0) { o!(x) }",
        "c!(1) | for (@x <- c & @y <<- o) { Nil }",
        "o!({| 1, 2 |}) | o!({||}) | o!(()) | o!(\"a\\r\\n\\0\") | o!([1, 2,],)",
        "for (@z <- @0) { o!(z.reset().toString()) }",
        "let x = 1; y = x in o!(y<-1)",
        "o!(bundle+{*c}.toByteArray()) | @bundle+{*c}!(1)",
        "for (method, default, @agent, @where <- @0) { method!(agent) | default!(where) }",
    ];
    let programs = bodies.map(|body| format!("new o, c in {{ {body} }}"));
    for program in programs.iter().map(String::as_str).chain([SHOP]) {
        for mode in Mode::ALL {
            let report = report(mode, program);
            let is_error = |found: &benchclaim_pipeline::Diagnostic| !found.problem.is_warning();
            assert!(
                !report.diagnostics.iter().any(is_error),
                "{program}: {report:?}"
            );
            assert_eq!(report.corrections, [], "{program}");
        }
    }
}

#[test]
fn the_checks_look_inside_the_new_forms() {
    for (problem, body) in [
        (Problem::Unbound, "for (@x <- @0 where y > x) { Nil }"),
        (
            Problem::Unbound,
            "match 1 { x where x > 0 => Nil _ => o!(x) }",
        ),
        (
            Problem::Unbound,
            "return!(1) | agent c { constructor() { Nil } | default() { return!(1) } }",
        ),
        (
            Problem::NameAsProcess,
            "agent c { constructor() { o!(this) } }",
        ),
        (Problem::ProcessAsName, "let x = 1 in x!(2)"),
        (Problem::WrongOperand, "o!(1.5f64 ++ \"a\")"),
        (Problem::WrongReceiver, "o!({| [1] |}.ascendOne())"),
        (
            Problem::WrongArity,
            "o!({| [1] |}.readZipper().descendTo())",
        ),
        (
            Problem::UnfitSend,
            "agent c { constructor(@n) { o!(n) } } | c!?(1, 2).",
        ),
        (Problem::NeverSent, "for (@x <- c where x > 0) { Nil }"),
    ] {
        assert_eq!(found(body), [problem], "{body}");
    }
}

#[test]
fn receives_with_guards_do_not_race() {
    let body = "c!(1) | for (@x <- c where x > 0) { Nil } | for (@x <- c where x < 0) { Nil }";
    assert_eq!(found(body), []);
}

#[test]
fn slips_in_the_new_forms_are_undone() {
    let slips = [
        ("agent Shop", "agnet Shop"),
        ("constructor", "construtor"),
        ("method price", "mehtod price"),
        ("method price", "price"),
        ("default(...", "default..."),
        ("where", "wehre"),
        ("where count", "count"),
        ("{| [", "["),
        ("] |}", "] }"),
        ("return!(count", "retrun!(count"),
        ("*this", "this"),
        ("restock(5).", "restock(5)"),
        ("readZipperAt", "readZiperAt"),
        ("0.25p2 in", "0.25p2"),
    ];
    let missed = slips.iter().filter(|(right, wrong)| {
        assert!(SHOP.contains(right), "{right}");
        best(Mode::Balanced, &SHOP.replacen(right, wrong, 1)) != SHOP
    });
    assert_eq!(missed.collect::<Vec<_>>(), [] as [&(&str, &str); 0]);
}
