//! Mistakes made in the sample, and undone byte for byte.

use benchclaim_pipeline::{Layer, Mode, Outcome, Repairer, Settings};

use crate::{SAMPLE, best, report};

/// The sample with each `(right, wrong)` mistake made once.
fn broken(mistakes: &[(&str, &str)]) -> String {
    mistakes
        .iter()
        .fold(SAMPLE.to_owned(), |program, (right, wrong)| {
            assert!(program.contains(right), "{right}");
            program.replacen(right, wrong, 1)
        })
}

/// Asserts that each mistake alone is undone.
fn undone(mode: Mode, mistakes: &[(&str, &str)]) {
    let missed = mistakes
        .iter()
        .filter(|&&mistake| best(mode, &broken(&[mistake])) != SAMPLE);
    assert_eq!(missed.collect::<Vec<_>>(), [] as [&(&str, &str); 0]);
}

#[test]
fn a_valid_program_is_left_alone_in_every_mode() {
    for mode in Mode::ALL {
        let report = report(mode, SAMPLE);
        assert_eq!(
            (report.outcome(), &report.diagnostics[..]),
            (Outcome::Valid, &[][..])
        );
    }
}

#[test]
fn fast_mode_respells_keywords_methods_and_names() {
    undone(
        Mode::Fast,
        &[
            ("contract", "contarct"),
            ("match", "Match"),
            ("else", "esle"),
            ("true", "ture"),
            ("bundle+", "bundel+"),
            ("getOrElse", "getorEls"),
            ("balances!(table)", "balnces!(table)"),
            ("balances, audit", "balances, adit"),
            ("@remaining", "@remainnig"),
            ("contract", "con tract"),
            ("rest.nth", "restnth"),
        ],
    );
}

#[test]
fn fast_mode_mends_lost_stray_swapped_and_wrong_tokens() {
    undone(
        Mode::Fast,
        &[
            ("amount]) |", "amount])"),
            ("reply!(true)", "reply(true)"),
            ("reply!(true)", "reply!(true"),
            ("owner, 0", "owner 0"),
            ("reply) = {", "reply) {"),
            ("audit in", "audit in in"),
            ("reply!(false)", "reply!(false);"),
            ("reply!(true)", "reply(!true)"),
            ("@done <- paid", "@done -> paid"),
            ("amount])", "amount]]"),
            ("if (not", "(not"),
            ("_ =>", "_ ="),
            ("not done", "! done"),
            ("bank}) |", "bank}) ||"),
        ],
    );
}

#[test]
fn layout_says_where_a_brace_belongs() {
    undone(
        Mode::Fast,
        &[
            ("reply!(false)\n      }\n", "reply!(false)\n"),
            ("    }\n  } |\n\n  /*", "    }\n   |\n\n  /*"),
            ("desk in {", "desk in"),
            ("if (not done) {", "if (not done) { {"),
        ],
    );
}

#[test]
fn strings_and_comments_are_mended() {
    undone(
        Mode::Fast,
        &[
            ("\"refused\"", "\"refused"),
            ("\"refused\"", "“refused”"),
            ("\" paid \"", "' paid '"),
            ("`rho:io:stdout`", "\"rho:io:stdout\""),
            ("\"refused\"", "\\\"refused\\\""),
            ("// A bank", "# A bank"),
        ],
    );
}

#[test]
fn balanced_mode_mends_types_and_scope() {
    undone(
        Mode::Balanced,
        &[
            ("*paid", "paid"),
            ("@owner", "owner"),
            ("@remaining", "remaining"),
            ("(teller <-", "(@teller <-"),
            ("audit!(", "@audit!("),
            ("@payer, @payee", "@payer, @payer"),
            ("balances, audit in", "balances in"),
            ("++ payee", "+ payee"),
            ("* 100", "* \"100\""),
            ("getOrElse(owner", "get(owner"),
            ("nth(0)", "nth(0, 0)"),
            ("table.set", "table.put"),
            ("\"ada\", *left", "\"ada\" *left"),
        ],
    );
}

#[test]
fn accurate_mode_mends_meaning_and_concurrency() {
    undone(
        Mode::Accurate,
        &[
            ("reply!(table.", "_!(table."),
            ("0 and table", "0 /\\ table"),
            ("not done", "~ done"),
            ("bundle+", "bundle-"),
            ("reply!(true)", "reply!(true, true)"),
            ("teller!(\"balance\"", "teller!(\"balanse\""),
            ("\"ada\", *left", "\"ada\""),
            (
                "desk!(bundle+{*bank}) |\n    for (teller <- desk) {\n",
                "for (teller <- desk) {\n      desk!(bundle+{*bank}) |\n",
            ),
        ],
    );
}

#[test]
fn one_mistake_of_each_layer_is_undone_at_once_and_traced() {
    let program = broken(&[
        (
            "desk!(bundle+{*bank}) |\n    for (teller <- desk) {\n",
            "for (teller <- desk) {\n      desk!(bundle+{*bank}) |\n",
        ),
        ("else", "esle"),
        ("stdout!((payer", "stdout((payer"),
        ("not done", "~ done"),
        ("*left", "left"),
    ]);
    let report = report(Mode::Accurate, &program);
    let best = &report.corrections[0];
    assert_eq!(best.text, SAMPLE);
    let trace: Vec<_> = best
        .edits
        .iter()
        .map(|edit| (edit.span.line, edit.layer))
        .collect();
    assert_eq!(
        trace,
        [
            (19, Layer::Spelling),
            (30, Layer::Syntax),
            (37, Layer::Concurrency),
            (38, Layer::Concurrency),
            (41, Layer::Meaning),
            (44, Layer::Types)
        ]
    );
}

#[test]
fn a_type_error_is_mended_or_reported_but_not_hidden() {
    for mode in [Mode::Balanced, Mode::Accurate] {
        for channel in ["@0", "out", "stdout"] {
            let program = |value: &str| {
                format!(
                    "new out, stdout(`rho:io:stdout`) in {{ {channel}!({value}) | for (@x <- out) {{ stdout!(x) }} | out!(0) }}"
                )
            };
            assert_eq!(best(mode, &program("\"a\" + 1")), program("\"a\" ++ \"1\""));
            assert_eq!(
                report(mode, &program("\"a\" - [1]")).outcome(),
                Outcome::Unrepaired
            );
        }
    }
}

#[test]
fn an_operator_becomes_a_comma_if_the_receiver_wants_another_value() {
    let program = "new c in { c!(\"a\", -1) | for (@x, @y <- c) { @x!(y) } }";
    assert_eq!(best(Mode::Balanced, &program.replace(", -", " -")), program);
}

#[test]
fn a_lost_cell_is_peeked_at_on_one_line_and_put_back_in_a_block_of_lines() {
    let program = |read: &str| {
        let add = "contract add() = { for (@n <- cell) { cell!(n + 1) } }";
        format!(
            "new cell, get, add in {{\n  cell!(0) |\n  {add} |\n  contract get(r) = {{\n    {read}\n  }}\n}}"
        )
    };
    for (wrong, right) in [
        ("for (@n <- cell) { r!(n) }", "for (@n <<- cell) { r!(n) }"),
        (
            "for (@n <- cell) {\n      r!(n)\n    }",
            "for (@n <- cell) {\n      cell!(n) |\n      r!(n)\n    }",
        ),
    ] {
        assert_eq!(best(Mode::Accurate, &program(wrong)), program(right));
    }
}

#[test]
fn of_two_spellings_of_an_undeclared_name_the_likelier_is_declared() {
    let program = "new out, inbox in { inbox!(1) | for (@x <- inbox) { out!(x) } }";
    let wrong = program.replace(", inbox in { inbox!", " in { inbxo!");
    assert_eq!(best(Mode::Balanced, &wrong), program);
}

#[test]
fn the_edit_distance_limits_respelling() {
    let program = "new destination in { dsetinaton!(1) }";
    let repaired = |distance| {
        let mut settings = Settings::new(Mode::Fast);
        settings.distance = distance;
        Repairer::new(settings).repair(program).unwrap().outcome() == Outcome::Repaired
    };
    assert_eq!([0, 1, 2, 3].map(repaired), [false, false, true, true]);
}

#[test]
fn the_cache_forgets_the_least_recently_used() {
    let mut settings = Settings::new(Mode::Fast);
    settings.cache = 2;
    let mut repairer = Repairer::new(settings);
    let hits = ["1", "2", "1", "3", "1", "2"].map(|program| {
        repairer.repair(program).unwrap();
        repairer.stats().cache_hits
    });
    assert_eq!(hits, [0, 0, 1, 1, 2, 2]);
}

#[test]
fn a_system_channel_is_declared_with_its_uri() {
    assert_eq!(
        best(Mode::Balanced, "new x in { stdout!(*x) }"),
        "new x, stdout(`rho:io:stdout`) in { stdout!(*x) }"
    );
}

#[test]
fn the_free_names_of_a_fragment_are_not_guessed_at() {
    let report = report(Mode::Accurate, "for (order <= shop) { printer!(QUANTITY) }");
    assert_eq!(
        (report.outcome(), report.diagnostics.len()),
        (Outcome::Unrepaired, 3)
    );
}

#[test]
fn any_kind_of_line_end_is_kept() {
    let program = broken(&[("reply!(false)\n      }\n", "reply!(false)\n")]);
    for end in ["\r\n", "\r"] {
        assert_eq!(
            best(Mode::Fast, &program.replace('\n', end)),
            SAMPLE.replace('\n', end)
        );
    }
}
