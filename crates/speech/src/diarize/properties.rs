//! What holds of any turns that are written as RTTM.

use proptest::prelude::*;

use super::rttm::{Rttm, parse_rttm};

proptest! {
    #[test]
    fn turns_read_back_exactly_with_any_separator_and_line_end(
        turns in prop::collection::vec(("[p-sé]{1,2}", 0..100_000_000_i64, 1..100_000_i64), 1..20),
        separator in prop::sample::select(&[" ", "  ", "\t", ",", ";"][..]),
        end in prop::sample::select(&["\n", "\r\n", "\r", "\n\n"][..]),
    ) {
        let seconds = |millis: i64| format!("{}.{:03}", millis / 1000, millis % 1000);
        let (mut text, mut names, mut wanted) = (String::new(), Vec::<&String>::new(), Vec::new());
        for (name, start, length) in &turns {
            let (from, lasting) = (seconds(*start), seconds(*length));
            let line = format!("SPEAKER talk 1 {from} {lasting} <NA> <NA> {name} <NA> <NA>{end}");
            text += &line.replace(' ', separator);
            let known = names.iter().position(|known| *known == name);
            let speaker = known.unwrap_or(names.len());
            names.extend(known.is_none().then_some(name));
            wanted.push((speaker, start * 1_000_000, (start + length) * 1_000_000));
        }
        let mut rttm = Rttm::new();
        parse_rttm(&text, &mut rttm).unwrap();
        let read = rttm["talk"].iter().map(|(speaker, span)| (speaker, span.start, span.end));
        prop_assert_eq!(read.collect::<Vec<_>>(), wanted);
    }
}
