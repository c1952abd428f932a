//! Segments and words that have times: joining them by recording, and dealing words to segments.

use std::collections::BTreeMap;

use crate::keyed::{Entry, Span};

/// The spans of each channel of each recording, in the order of their starts. Names are in lower case.
type Recordings<'a> = BTreeMap<String, BTreeMap<String, Vec<&'a Span>>>;

fn recordings(spans: &[Span]) -> Recordings<'_> {
    let mut all = Recordings::new();
    for span in spans {
        let channels = all.entry(span.recording.to_lowercase()).or_default();
        let channel = channels.entry(span.channel.to_lowercase()).or_default();
        channel.push(span);
    }
    for spans in all.values_mut().flat_map(BTreeMap::values_mut) {
        spans.sort_by(|a, b| a.start.total_cmp(&b.start));
    }
    all
}

fn entry(id: &str, spans: &[&Span]) -> Entry {
    let texts = spans.iter().filter_map(|span| span.text.as_deref());
    let line = spans.first().map_or(1, |span| span.line);
    Entry::new(id, Vec::from_iter(texts).join(" "), line)
}

fn channel_id(span: &Span) -> String {
    format!("{}-{}", span.recording, span.channel)
}

/// An entry for each recording, or for each of its channels if it has several.
pub(crate) fn by_recording(spans: &[Span]) -> Vec<Entry> {
    let mut entries = Vec::new();
    for channels in recordings(spans).values() {
        entries.extend(channels.values().map(|spans| match channels.len() {
            1 => entry(&spans[0].recording, spans),
            _ => entry(&channel_id(spans[0]), spans),
        }));
    }
    entries
}

/// The entries of the truth and of the predictions, under the same ids.
///
/// With `by_segment`, what was heard goes to the first segment that ends after its middle, or else to the
/// last, as in sclite. Without it, each channel is one entry.
pub(crate) fn dealt(truth: &[Span], heard: &[Span], by_segment: bool) -> [Vec<Entry>; 2] {
    let (mut wanted, mut given) = (Vec::new(), Vec::new());
    let mut heard = recordings(heard);
    for (recording, channels) in recordings(truth) {
        for (channel, segments) in &channels {
            // Tools call the only channel of a recording `1`, `A` or `0` as they please.
            let words = heard.get_mut(&recording).and_then(|own| match own.len() {
                1 if channels.len() == 1 => own.pop_first().map(|it| it.1),
                _ => own.remove(channel),
            });
            let mut rest = words.as_deref().unwrap_or_default();
            let parts = segments.chunks(if by_segment { 1 } else { segments.len() });
            let count = parts.len();
            for (part, number) in parts.zip(1..) {
                let is_later = |word: &&Span| (word.start + word.end) / 2.0 >= part[0].end;
                // Where speakers overlap, only its own times tell which segment another stands for.
                let is_twin = |it: &&Span| (it.start, it.end) == (part[0].start, part[0].end);
                let end = match rest.len() + number == count + 1 && is_twin(&rest[0]) {
                    true => Some(1),
                    false => rest.iter().position(is_later),
                };
                let end = end.filter(|_| number < count);
                let own;
                (own, rest) = rest.split_at(end.unwrap_or(rest.len()));
                if part.iter().any(|span| span.text.is_some()) {
                    let id = format!("{}-{number}", channel_id(part[0]));
                    wanted.push(entry(&id, part));
                    given.extend(words.is_some().then(|| entry(&id, own)));
                }
            }
        }
    }
    let left = heard.values().flat_map(BTreeMap::values);
    given.extend(left.map(|words| entry(&channel_id(words[0]), words)));
    [wanted, given]
}
