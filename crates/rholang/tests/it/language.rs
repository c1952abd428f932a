use benchclaim_rholang::{Fault, Speller, error_line, faults, parses};
use proptest::prelude::*;

fn found(source: &str) -> Vec<Fault> {
    faults(source)
        .unwrap()
        .into_iter()
        .map(|(fault, _)| fault)
        .collect()
}

#[test]
fn every_construct_of_the_grammar_parses() {
    for source in [
        "new x, out(`rho:io:stdout`) in { x!!(1, \"a\\n\") | out!(*x) }",
        "contract @\"a\"(@[h ...t], r ...@rest) = { Nil }",
        "for (@a <- x & b <- y?!; @c <<- z; _ <= w; d <- v!?(1)) { Nil }",
        "select { @a <- x => Nil  b <- y => { b!() } }",
        "match (1,) { (a, _) => Nil  {\"k\": v ...m} => Nil  =y \\/ ~Int /\\ Set(1 ..._) => Nil }",
        "let @a <- 1; @b <- 2 in { bundle0 { bundle+{ *x } } }",
        "if (not a || -b % 2 <= BigInt(3)) x!(1) else if (a matches Bool) Nil",
        "x!?(1); y!?(2).",
        "\"${a}\" %% {\"a\": [1].nth(0)} // end",
        "Nil /* never closed",
        "// a line may end in a carriage return\rNil",
    ] {
        assert!(parses(source), "{source}");
    }
}

#[test]
fn the_forms_of_todays_dialect_parse_and_have_no_faults() {
    for body in [
        "c!([1.50p2, .5f32, 1.e-3f128, 7u8, -7i64, 2n, 1r], (), \"\\r\\0\", {| [1], |},)",
        "match 1 { 0 => { Nil } -1 => c!(1) | c!(2) x where x<-1 => Nil }",
        "for (@x <- @0 & @y <<- @1 where x > y; z <= @2) { z!(x) }",
        "let x = 1; y = x in c!({| [y] |}.readZipper().reset().childCount())",
        "agent c { constructor(@n) { this!(n) } | private method m() { return!(n) } | default(...@a) { Nil } }",
        "for (o <- c!?(1); @v <- o!get()) { o!set(v); o!stop(). }",
        "for (method, @agent, @where <- @0) { method!(agent, where) }",
    ] {
        assert_eq!(
            faults(&format!("new c in {{ {body} }}")),
            Some(vec![]),
            "{body}"
        );
    }
}

#[test]
fn near_misses_do_not_parse() {
    for source in [
        "",
        "x!(1) |",
        "x!(,)",
        "x!(1.5)",
        "x!(1u0)",
        "x!({| 1 })",
        "x!m(1)",
        "agent A { }",
        "\"a\\q\"",
        "x!(1) y!(2)",
        "x!(1);",
    ] {
        assert!(!parses(source), "{source}");
    }
}

#[test]
fn each_fault_is_found_and_its_mended_twin_is_clean() {
    let cell = "new c, get in { c!(0) | contract get(r) = { for (@v <- c) { r!(v) # } } }";
    let locks = "new a, b in { a!(0) | b!(0) | for (_ <- a; _ <- b) { a!(0) | b!(0) } | \
                 for (#) { a!(0) | b!(0) } }";
    for (fault, template, wrong, right) in [
        (Fault::Unbound, "new x in { #!(1) }", "y", "x"),
        (Fault::Repeated, "for (@a, @# <- @0) { Nil }", "a", "b"),
        (Fault::WrongSort, "new x in { x!(#x) }", "", "*"),
        (
            Fault::Operand,
            "new x in { x!(\"a\") | for (@s <- x) { @0!(s # s) } }",
            "+",
            "++",
        ),
        (Fault::Operand, "[1].#()", "size", "length"),
        (Fault::UnknownMethod, "[1].#()", "len", "length"),
        (
            Fault::Unbound,
            "for (@x <- @0 where # > 0) { Nil }",
            "y",
            "x",
        ),
        (
            Fault::WrongSort,
            "agent @0 { constructor() { @1!(#this) } }",
            "",
            "*",
        ),
        (
            Fault::Operand,
            "{| [1] |}#.ascendOne()",
            "",
            ".readZipper()",
        ),
        (Fault::Arity, "[1].nth(#)", "", "0"),
        (Fault::OutsidePattern, "@0!(true # false)", "/\\", "and"),
        (
            Fault::Bundle,
            "new x, g in { g!(bundle#{*x}) | for (y <- g) { y!(1) } }",
            "-",
            "+",
        ),
        (
            Fault::JoinedTwice,
            "for (_ <- @0 & _ <- @#) { Nil }",
            "0",
            "1",
        ),
        (
            Fault::Unfit,
            "new x in { contract x(@\"get\") = { Nil } | x!(\"#\") }",
            "got",
            "get",
        ),
        (
            Fault::Starved,
            "new x, y in { #!(1) | for (_ <- x) { x!(2) } }",
            "y",
            "x",
        ),
        (Fault::CellLost, cell, "", "| c!(v)"),
        (
            Fault::CircularWait,
            locks,
            "_ <- b; _ <- a",
            "_ <- a; _ <- b",
        ),
    ] {
        assert_eq!(found(&template.replace('#', wrong)), [fault], "{template}");
        assert_eq!(found(&template.replace('#', right)), [], "{template}");
    }
}

#[test]
fn a_name_that_escapes_may_be_sent_to_by_anyone() {
    assert_eq!(
        found("new x in { @\"pub\"!([*x]) | for (_ <- x) { Nil } }"),
        []
    );
    assert_eq!(found("new f in { @\"pub\"!(for (r <- f) { r!(1) }) }"), []);
}

#[test]
fn deep_nesting_parses_but_is_not_checked() {
    let source = format!("{}1{}", "[".repeat(20_000), "]".repeat(20_000));
    assert!(parses(&source) && faults(&source).is_none());
    assert_eq!(
        found(&format!("{}1{}", "[".repeat(390), "]".repeat(390))),
        []
    );
}

#[test]
fn the_parser_names_the_line_where_it_stops() {
    let sources = ["x!(1)\n\ny!(2)", "{\nx!(1)\n\n", "x!(1)"];
    assert_eq!(sources.map(error_line), [Some(3), Some(2), None]);
}

fn mends_typos(speller: Speller) {
    let broken =
        "new counter in { // cuonter\n  contrcat counter(@step) = { cuonter!([stpe].lenght()) } }";
    let right =
        "new counter in { // cuonter\n  contract counter(@step) = { counter!([step].length()) } }";
    assert_eq!(speller.repair(broken).unwrap()[0], right);
    assert_eq!(speller.repair(right).unwrap(), [right]);
}

#[test]
fn the_built_in_speller_knows_keywords_methods_and_declared_names() {
    mends_typos(Speller::Spellbook);
}

#[test]
#[ignore = "needs aspell and hunspell"]
fn aspell_and_hunspell_get_the_same_dictionary() {
    mends_typos(Speller::Aspell);
    mends_typos(Speller::Hunspell);
}

proptest! {
    #[test]
    fn no_text_upsets_the_reader(source in r#"(new|for|in|x|_|é|λ|[-(){}@*!|<=,.;/\\"`' 1])*"#) {
        prop_assert_eq!(parses(&source), faults(&source).is_some());
        prop_assert!(!Speller::Spellbook.repair(&source).unwrap().is_empty());
    }
}
