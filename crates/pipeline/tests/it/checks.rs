//! What layers 3 to 5 find, and what they let pass.

use benchclaim_pipeline::{Mode, Problem, Repairer, Settings};

fn found(mode: Mode, body: &str) -> Vec<Problem> {
    let diagnostics = Repairer::new(Settings::new(mode))
        .check(&format!("new a, b, c in {{ {body} }}"))
        .unwrap();
    diagnostics
        .iter()
        .map(|diagnostic| diagnostic.problem)
        .collect()
}

const FAULTY: [(Problem, &str); 23] = [
    (Problem::Unbound, "for (@x <- @1) { Nil } | a!(x)"),
    (Problem::Repeated, "for (@x, @x <- @1) { a!(x) }"),
    (Problem::NameAsProcess, "a!(b)"),
    (Problem::ProcessAsName, "for (@x <- @1) { x!(1) }"),
    (
        Problem::WrongOperand,
        "a!(\"s\") | for (@x <- a) { b!(x * 2) }",
    ),
    (
        Problem::WrongOperand,
        "contract a(r) = { r!(1) } | a!(*b) | for (@x <- b) { if (x) { Nil } }",
    ),
    (Problem::UnknownMethod, "a!([1].first())"),
    (Problem::WrongReceiver, "a!([1].size())"),
    (Problem::WrongArity, "a!([1].nth())"),
    (Problem::StrayWildcard, "a!(_)"),
    (Problem::StrayConnective, "a!(true /\\ false)"),
    (
        Problem::ForbiddenRead,
        "a!(bundle+{*b}) | for (x <- a) { for (_ <- x) { Nil } }",
    ),
    (Problem::ForbiddenWrite, "@{bundle-{*a}}!(1)"),
    (
        Problem::JoinRepeatsChannel,
        "for (_ <- @1 & _ <- @1) { Nil }",
    ),
    (
        Problem::UnfitSend,
        "contract a(@\"get\", r) = { r!(1) } | a!(\"put\", *b)",
    ),
    (Problem::UnfitSend, "a!(1, 2) | for (_ <- a) { Nil }"),
    (Problem::NeverSent, "for (_ <- a) { Nil }"),
    (
        Problem::NeverSent,
        "contract a(r) = { Nil } | a!(*b) | for (_ <- b) { Nil }",
    ),
    (
        Problem::CircularWait,
        "for (_ <- a) { b!(1) } | for (_ <- b) { a!(1) }",
    ),
    (
        Problem::CrossedLocks,
        "a!(0) | b!(0) | for (_ <- a) { for (_ <- b) { a!(0) | b!(0) } } | for (_ <- b) { for (_ <- a) { a!(0) | b!(0) } }",
    ),
    (
        Problem::LostCell,
        "a!(0) | contract b(@up) = { for (@n <- a) { if (up) { a!(n + 1) } } }",
    ),
    (
        Problem::LostCell,
        "contract a(r) = { new cell, add in { cell!(0) | r!(*add) | contract add(@up) = { for (@n <- cell) { if (up) { cell!(n + 1) } } } } }",
    ),
    (Problem::Race, "a!(1) | a!(2) | for (@x <- a) { b!(x) }"),
];

#[test]
fn each_fault_is_found_by_the_modes_that_run_its_layer() {
    for ((problem, body), mode) in FAULTY
        .into_iter()
        .flat_map(|case| Mode::ALL.map(|mode| (case, mode)))
    {
        let found = found(mode, body);
        if problem.layer() <= mode.last_layer() {
            assert!(
                !found.is_empty() && found.iter().all(|&each| each == problem),
                "{body}: {found:?}"
            );
        } else {
            assert_eq!(found, [], "{body}");
        }
    }
}

#[test]
fn what_only_looks_faulty_passes() {
    for body in [
        "for (@x <- @1; @x <- @x) { a!(x) }",
        "match 1 { x /\\ ~0 => { for (@{=x} <- @1) { Nil } } _ => Nil }",
        "for (@{for (y <- @Nil) { y!(z) }} <- @1) { a!(z) }",
        "let x <- *a; y <- *x in { y!(1) }",
        "a!(1) | a!(\"s\") | for (@x <= a) { b!(x * 2) }",
        "a!(Set(1) + 2 - 1) | b!(\"${x}\" %% {\"x\": 1})",
        "@\"registry\"!(*a) | for (_ <- a) { Nil }",
        "b!((1, *a)) | for (@(_, r) <- b) { @r!(1) } | for (_ <- a) { Nil }",
        "@1!(for (_ <- a) { Nil })",
        "contract a(...@all) = { Nil } | a!(1, 2, 3)",
        "a!?(1). | for (_ <- a?!) { Nil }",
        "a!(0) | contract b(@up) = { for (@n <- a) { if (up) { a!(n + 1) } else { a!(n) } } }",
        "contract a(f, r) = { new left, tick in { left!(2) | f!(1, *tick) | contract tick() = { for (@n <- left) { if (n > 0) { left!(n - 1) } else { r!(n) } } } } }",
        "a!(1) | for (_ <- a) { b!(1) } | for (_ <- b) { a!(1) }",
    ] {
        assert_eq!(found(Mode::Accurate, body), [], "{body}");
    }
}
