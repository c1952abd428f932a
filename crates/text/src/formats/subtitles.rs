//! SubRip and WebVTT. A file is one transcript: the words of its cues, in order.

use benchclaim_scoring::TaskError;
use benchclaim_types::saved;

use crate::keyed::{Keyed, shown};
use crate::source::{Fit, Source};

fn is_vtt(text: &str) -> bool {
    text.trim_start().starts_with("WEBVTT")
}

/// Whether `text` begins as subtitles do. A cue's number, or a title, may stand above its times.
pub(super) fn are_marked(text: &str) -> bool {
    let top = &text[..text.char_indices().nth(400).map_or(text.len(), |it| it.0)];
    is_vtt(top)
        || saved::lines(top)
            .take(4)
            .any(|it| after_times(it.1).is_some())
}

pub(super) fn fit_srt(source: &Source) -> Fit {
    Fit::Marked.when(!is_vtt(source.text) && are_marked(source.text))
}

pub(super) fn fit_vtt(source: &Source) -> Fit {
    Fit::Marked.when(is_vtt(source.text))
}

/// The words on a line that gives a cue's times. Only Whisper's `[start --> end] words` has any.
fn after_times(line: &str) -> Option<&str> {
    let is_time = |time: &str| {
        let is_part = |c: char| c.is_ascii_digit() || matches!(c, ':' | '.' | ',');
        time.contains(':') && time.chars().all(is_part)
    };
    let (times, words) = match line.trim().strip_prefix('[') {
        Some(rest) => rest.split_once(']')?,
        None => (line, ""),
    };
    let (start, rest) = times.split_once("-->")?;
    (is_time(start.trim()) && is_time(rest.split_whitespace().next()?)).then_some(words)
}

pub(super) fn read(source: &Source) -> Result<Keyed, TaskError> {
    let is_vtt = is_vtt(source.text);
    let lines = Vec::from_iter(saved::lines(source.text));
    let (mut said, mut in_cue, mut cues) = (Vec::<String>::new(), false, 0);
    // Automatic captions time each word, and show each line again while the next one is spoken.
    let is_rolling = is_vtt && source.text.contains("><c>");
    for (at, &(number, line)) in lines.iter().enumerate() {
        let follows_blank = at > 0 && lines[at - 1].0 + 1 < number;
        let is_above_times = lines.get(at + 1).is_some_and(|next| {
            let is_number = line.trim().parse::<u64>().is_ok();
            let is_name = is_vtt && follows_blank && next.0 == number + 1;
            after_times(next.1) == Some("") && (is_number || is_name)
        });
        let opens_block = matches!(
            line.split_whitespace().next(),
            Some("NOTE" | "STYLE" | "REGION")
        );
        let words = if let Some(words) = after_times(line) {
            (in_cue, cues) = (true, cues + 1);
            words
        } else if line.contains("-->") {
            let problem = format!("`{}` is not `start --> end`; mend it", shown(line));
            return Err(source.error(number, problem));
        } else {
            in_cue &= !(is_above_times || (is_vtt && follows_blank && opens_block));
            if in_cue { line } else { "" }
        };
        let words = without_markup(words);
        let is_shown_again = is_rolling && said.last() == Some(&words);
        if !words.is_empty() && !is_shown_again {
            said.push(words);
        }
    }
    if let Some(first) = lines.first().filter(|_| cues == 0 && !is_vtt) {
        let problem = "no cue has times, so these are not subtitles; check the file's ending";
        return Err(source.error(first.0, problem));
    }
    // Whisper can show a line once for each of its words, with that word underlined.
    let marked = source.text.split("<u>").skip(1);
    let marked = Vec::from_iter(marked.filter_map(|it| Some(it.split_once("</u>")?.0.trim())));
    if marked.len() > 1 && marked.len() * 2 >= cues && !marked.iter().any(|it| it.contains(' ')) {
        return Ok(Keyed::whole(without_markup(&marked.join(" "))));
    }
    Ok(Keyed::whole(said.join("\n")))
}

/// `line` less its tags, such as `<i>`, `<v Ann>` and `{\an8}`, and with its entities spelt out.
fn without_markup(line: &str) -> String {
    let (mut plain, mut rest) = (String::new(), line);
    // A tag that cannot end is known at once, so a line of many is not searched again for each.
    let after_last = ['>', '}'].map(|end| line.rfind(end).map_or(line.len(), |at| line.len() - at));
    while let Some(at) = rest.find(['<', '{']) {
        let (before, tag) = rest.split_at(at);
        let find = |end: char, after: usize| (tag.len() > after).then(|| tag.find(end))?;
        let end = match tag.as_bytes() {
            [b'<', next, ..] if next.is_ascii_alphanumeric() || *next == b'/' => {
                find('>', after_last[0])
            }
            [b'{', b'\\', ..] => find('}', after_last[1]),
            _ => None,
        };
        plain.extend([before, if end.is_some() { "" } else { &tag[..1] }]);
        rest = &tag[end.unwrap_or(0) + 1..];
    }
    html_escape::decode_html_entities((plain + rest).trim()).into_owned()
}
