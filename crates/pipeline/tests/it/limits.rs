//! Input at and past the limits.

use benchclaim_pipeline::{MAX_BYTES, MAX_DEPTH, Mode, Outcome, Refusal, Repairer, Settings};

use crate::{best, report};

#[test]
fn what_is_no_program_is_refused() {
    let refusal = |program: &str| {
        Repairer::new(Settings::new(Mode::Fast))
            .repair(program)
            .unwrap_err()
    };
    assert_eq!(refusal(" // nothing\n"), Refusal::Empty);
    assert_eq!(refusal("Nil\n\0"), Refusal::Binary { line: 2 });
    assert_eq!(refusal("\x01\x02\x03\x04"), Refusal::Binary { line: 1 });
    assert_eq!(refusal("a\n\x7f \x1b\n"), Refusal::Binary { line: 2 });
    assert_eq!(refusal("// \x1b[0m\n\t\r\n"), Refusal::Empty);
    assert_eq!(refusal(&" ".repeat(MAX_BYTES + 1)), Refusal::TooLarge);
    assert_eq!(
        refusal(&"[".repeat(MAX_DEPTH + 1)),
        Refusal::TooDeep { line: 1 }
    );
}

#[test]
fn depth_takes_no_stack() {
    let work = || {
        let nested = format!("{}1{}", "[".repeat(MAX_DEPTH), "]".repeat(MAX_DEPTH));
        assert_eq!(
            best(Mode::Accurate, &nested.replace('1', "1 2")),
            nested.replace('1', "1, 2")
        );
        for chain in [
            "not ".repeat(20_000) + "true",
            "new x in ".repeat(10_000) + "Nil",
            "1 + ".repeat(10_000) + "1",
        ] {
            assert_eq!(report(Mode::Accurate, &chain).outcome(), Outcome::Valid);
        }
    };
    std::thread::Builder::new()
        .stack_size(128 << 10)
        .spawn(work)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn prose_is_not_turned_into_a_program() {
    let prose =
        "Dear reader, this is a letter; it's not code (really)? No: none at all.\n".repeat(10);
    assert_eq!(report(Mode::Fast, &prose).outcome(), Outcome::Unrepaired);
}
