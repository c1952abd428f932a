//! Reading lines again after a check.

use std::fs;

use benchclaim_ledger::LedgerError;

use crate::{Scratch, chain, text_of};

#[test]
fn a_line_is_read_again_with_the_signatures_of_all_its_copies() {
    let mut lines = chain(0..100);
    let mut copies = [lines[7].clone(), lines[7].clone()];
    copies[0].add_sigs(&["b".into()]);
    copies[1].add_sigs(&["a".into()]);
    let scratch = Scratch::holding(text_of(&lines).replace('\n', "\r\n") + &text_of(&copies));
    let (_, located) = scratch.ledger.check_and_locate(|_| None::<()>).unwrap();
    lines[7].add_sigs(&["a".into(), "b".into()]);
    for line in lines.iter().rev() {
        assert_eq!(located.line(line.id()).unwrap(), *line);
    }
    let later = located.line(scratch.add("later").id());
    assert!(matches!(later, Err(LedgerError::NotFound { .. })));
}

#[test]
fn a_line_that_has_taken_the_place_of_another_is_not_given_for_it() {
    let (was, now) = (chain([1]), chain([2]));
    let scratch = Scratch::of(&was);
    let (_, located) = scratch.ledger.check_and_locate(|_| None::<()>).unwrap();
    fs::write(scratch.ledger.path(), text_of(&now)).unwrap();
    let error = located.line(was[0].id()).unwrap_err().to_string();
    assert!(
        error.contains("rewritten while it was being read"),
        "{error}"
    );
}
