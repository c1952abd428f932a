//! What the parser accepts.

use benchclaim_pipeline::{Mode, Repairer, Settings, parses};

#[test]
fn every_form_of_the_language_parses() {
    for program in [
        crate::SAMPLE,
        "let x, y ...@z <- 1, 2; w <- 3 in { Nil }",
        "let x <- 1 & y <- 2 in { Nil }",
        "x!?(1). | x!?(); Nil",
        "for (a <- x?! & b <- y!?(1); c <= z & <= w; d <<- v) { Nil }",
        "select { a <- x & b <- y => Nil  c <- z => x!(1) }",
        "match x { =y => 1  =*z => 2  ~Nil /\\ Int \\/ Uri => 3  (1,) => Set(1 ..._) }",
        "contract @Set(1)(a, ...@rest) = { bundle0 { bundle { {} } } }",
        "if (a) b!(1) else if (c) Nil else new d in Nil",
        "x matches y == true || - -1 < BigInt(2) && \"a\\n\" %% {1: 2, ...m}.keys() != `u`",
        "x!!(1, ) | 'a'!([].nth(0))",
        "Nil /* never closed",
    ] {
        assert!(parses(program), "{program}");
    }
}

#[test]
fn near_misses_do_not_parse() {
    for program in [
        "",
        "{ }x",
        "x!(,)",
        "x!(1) y!(2)",
        "x!(1.5)",
        "x!({| 1 })",
        "x!m(1)",
        "agent A { }",
        "for (a <- x where) { Nil }",
        "for (a <- x) Nil",
        "let x <- 1; y <- 2 & z <- 3 in { Nil }",
        "match x { }",
        "\"\\d\"",
        "BigInt (1)",
        "λ",
        "a×b",
    ] {
        assert!(!parses(program), "{program}");
    }
}

#[test]
fn latin_1_letters_are_letters_and_a_carriage_return_ends_a_comment() {
    assert!(parses("new café, Über in { café!(*Über) }"));
    assert!(parses("// a comment\rNil\n"));
}

#[test]
fn a_name_with_an_accent_is_respelt() {
    let mut engine = Repairer::new(Settings::new(Mode::Balanced));
    let report = engine
        .repair("new café in { cafè!(1) | for (_ <- café) { Nil } }")
        .unwrap();
    assert!(report.corrections[0].text.contains("café!(1)"));
}
