//! Final answers to questions, as in GSM8K. A wrong one costs accuracy, and is no fault.

use std::ops::Range;

use benchclaim_corpus::{Clip, Corpus};
use benchclaim_gate::{Metric, Metrics};
use benchclaim_scoring::{
    Case, ScoreError, Scored, Scorer, Tally, Task, TaskError, final_answer, is_zero, metrics,
    share, without_thinking,
};
use benchclaim_types::text::{Encoding, head};
use serde::{Deserialize, Serialize};

use super::numbers::are_close;

/// The words after which a reply states its answer.
const CUES: [&str; 3] = ["answer is", "answer:", "answer**:"];

/// What a number may be dressed in, each with what stands for it.
const DRESS: [(&str, &str); 10] = [
    ("{,}", ","),
    (",\\!", ","),
    ("\\,", ","),
    ("\u{2212}", "-"),
    ("\\$", ""),
    ("$", ""),
    ("\\dfrac", "\\frac"),
    ("\\tfrac", "\\frac"),
    ("\\frac{", ""),
    ("}{", "/"),
];

/// The signs that make a number on either side of them a part of an expression.
#[rustfmt::skip]
const OPERATORS: [&str; 14] = [
    "^", "√", "π", "×", "±", "\\sqrt", "\\pi", "\\times", "\\pm", "\\log", "\\ln", "\\sin", "\\cos", "\\tan",
];

/// The words that multiply the number before them, each with its power of ten.
const SCALES: [(&str, u8); 5] = [
    ("hundred", 2),
    ("thousand", 3),
    ("million", 6),
    ("billion", 9),
    ("trillion", 12),
];

/// A final answer.
#[derive(Debug)]
enum Final {
    /// A number, in plain digits.
    Number(String),
    /// Other text, in lower case and with single spaces.
    Words(String),
}

fn undressed(text: &str) -> String {
    (DRESS.iter()).fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
}

/// The length of the decimal that `text` begins with. It may have commas between its thousands.
fn decimal_length(text: &[u8]) -> usize {
    let digits = |from: usize| text[from..].iter().take_while(|it| it.is_ascii_digit());
    let mut end = digits(0).count();
    while end > 0 && text.get(end) == Some(&b',') && digits(end + 1).count() == 3 {
        end += 4;
    }
    if text.get(end) == Some(&b'.') && digits(end + 1).count() > 0 {
        end += 1 + digits(end + 1).count();
    }
    end
}

/// The power of ten that `text` begins by naming, as " million" does, and the length of those words.
fn scale(text: &str) -> Option<(u8, usize)> {
    let rest = text.trim_start_matches(' ');
    let rest = (rest.strip_prefix("\\text{")).map_or(rest, |it| it.trim_start_matches(' '));
    let word = rest.split(|c: char| !c.is_alphabetic()).next()?;
    let (_, power) = SCALES.iter().find(|it| word.eq_ignore_ascii_case(it.0))?;
    Some((*power, text.len() - rest.len() + word.len()))
}

/// The numbers of `text` in plain digits, each with its place there. A fraction is one number, and so is "2 million".
fn numbers(text: &str) -> Vec<(String, Range<usize>)> {
    let (bytes, mut at, mut found) = (text.as_bytes(), 0, Vec::new());
    while at < bytes.len() {
        let mut end = at + decimal_length(&bytes[at..]);
        // The point that ends a word or an ellipsis begins no number.
        let is_stop =
            bytes[at] == b'.' && bytes[..at].last().is_some_and(|it| !b" -(".contains(it));
        if end == at || is_stop {
            at += 1;
            continue;
        }
        let before = text[..at].strip_suffix('-');
        let is_negative = before.is_some_and(|it| !it.ends_with(char::is_alphanumeric));
        let start = at - usize::from(is_negative);
        let mut number = text[start..end].replace(',', "");
        if let Some(rest) = text[end..].strip_prefix('/') {
            let below = &rest[..decimal_length(rest.as_bytes())];
            if let (Ok(above), Ok(divisor)) = (number.parse::<f64>(), below.parse::<f64>()) {
                (number, end) = (format!("{:?}", above / divisor), end + 1 + below.len());
            }
        }
        while let Some((power, length)) = scale(&text[end..])
            && let Ok(value) = number.parse::<f64>()
        {
            let value = value * 10f64.powi(power.into());
            (number, end) = (format!("{value:?}"), end + length);
        }
        found.push((number, start..end));
        at = end;
    }
    found
}

/// `text` less the marks of emphasis and the stops around it.
fn bare(text: &str) -> &str {
    let is_mark = |c: char| c.is_whitespace() || "*`\"'$:".contains(c);
    (text.trim_start_matches(is_mark)).trim_end_matches(|c| is_mark(c) || c == '.')
}

/// The number that is the whole of `text`.
fn lone_number(text: &str) -> Option<String> {
    let plain = undressed(text);
    let plain = bare(&plain).trim_end_matches('}');
    let (number, place) = numbers(plain).pop()?;
    (place.len() == plain.len()).then_some(number)
}

/// What stands before `place` in `text`, less the brackets that open there.
fn before<'a>(text: &'a str, place: &Range<usize>) -> &'a str {
    text[..place.start].trim_end_matches([' ', '{', '('])
}

/// Whether the number at `place` is denied, or is only a part of an expression or a list, as 2 is in `2\sqrt{3}`.
fn is_partial(text: &str, place: &Range<usize>) -> bool {
    let (before, next) = (before(text, place), &text[place.end..]);
    let after = next.trim_start_matches([' ', '}']);
    let is_digit = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
    // Degrees and the endings of ordinals are raised, and are no powers.
    let raised = after.strip_prefix('^').map(|it| it.trim_start_matches('{'));
    let is_unit = raised.is_some_and(|it| it.starts_with("\\circ") || it.starts_with("\\text"));
    (OPERATORS.iter().chain(&["/", " not"])).any(|it| before.ends_with(it))
        || (!is_unit && OPERATORS.iter().any(|it| after.starts_with(it)))
        || ["+", "²", "³", "/\\", "\\cdot"]
            .iter()
            .any(|it| after.starts_with(it))
        || [",", ", ", ":", "e", "e-", "e+"]
            .iter()
            .any(|it| next.strip_prefix(it).is_some_and(is_digit))
}

/// The answer that a number of `text` gives. An expression is left as words, which equal no number.
fn answer_at(text: &str, (number, place): (String, Range<usize>)) -> Final {
    match is_partial(text, &place) {
        true => Final::Words(format!("{number}, which does not stand alone")),
        false => Final::Number(number),
    }
}

fn words(text: &str) -> Option<Final> {
    let text = bare(text);
    // The letter of a choice may stand in brackets.
    let letter = (text.strip_prefix('(').and_then(|it| it.strip_suffix(')')))
        .filter(|inside| inside.len() == 1);
    let words = Vec::from_iter(letter.unwrap_or(text).split_whitespace()).join(" ");
    (!words.is_empty()).then(|| Final::Words(words.to_lowercase()))
}

/// What follows each `####` in `text`, on its line.
fn hashed(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines();
    lines.filter_map(|line| Some(line.rsplit_once("####")?.1))
}

/// The line that follows the last cue of `reply`.
fn cued(reply: &str) -> Option<&str> {
    let lower = reply.to_ascii_lowercase();
    let ends = CUES.map(|cue| Some(lower.rfind(cue)? + cue.len()));
    let rest = &reply[ends.into_iter().max()??..];
    rest.lines().find(|line| !bare(line).is_empty())
}

impl Final {
    /// The answer of a truth, which may be a worked solution.
    fn of_truth(truth: &str) -> Option<Self> {
        let text = hashed(truth).last().unwrap_or(final_answer(truth));
        lone_number(text).map(Self::Number).or_else(|| words(text))
    }

    /// The answer of this one's kind that `reply` gives.
    fn like_it_in(&self, reply: &str) -> Option<Self> {
        let (whole, marked) = (without_thinking(reply), final_answer(reply));
        let marked = (marked != whole).then_some(marked);
        if let Self::Words(_) = self {
            let last = || whole.lines().rfind(|line| !bare(line).is_empty());
            let last = || last().map(|line| hashed(line).next().unwrap_or(line));
            return words(marked.or_else(|| cued(whole)).or_else(last)?);
        }
        // A statement may show its working, as "3 + 4 = 7" does.
        let stated = |text: &str| {
            let result = undressed(text.rsplit('=').next()?);
            Some(answer_at(&result, numbers(&result).into_iter().next()?))
        };
        // The power of a unit, as in "18 cm^2", is not the last number.
        let last = || {
            let plain = undressed(whole);
            let mut all = numbers(&plain).into_iter();
            let found = all.rfind(|(_, place)| !before(&plain, place).ends_with('^'))?;
            Some(answer_at(&plain, found))
        };
        match marked {
            Some(marked) => stated(marked),
            // In Markdown `####` begins a heading, so only a number may follow it.
            None => (hashed(whole).find_map(lone_number).map(Self::Number))
                .or_else(|| stated(cued(whole)?))
                .or_else(last),
        }
    }

    fn text(&self) -> &str {
        let (Self::Number(text) | Self::Words(text)) = self;
        text
    }

    fn is(&self, other: &Self) -> bool {
        match self {
            Self::Number(own) => are_close(own, other.text(), None),
            Self::Words(own) => own == other.text(),
        }
    }
}

/// The task `output` with `compare = "answer"`.
pub(super) struct Answers {
    pub(super) encoding: Encoding,
    pub(super) extension: String,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Marks {
    clips: u64,
    correct: u64,
    #[serde(default, skip_serializing_if = "is_zero")]
    unanswered: u64,
}

impl Tally for Marks {
    fn merge(&mut self, other: &Self) {
        self.clips = self.clips.saturating_add(other.clips);
        self.correct = self.correct.saturating_add(other.correct);
        self.unanswered = self.unanswered.saturating_add(other.unanswered);
    }
}

impl Answers {
    /// The right answers, of which there is at least one. A JSON list of strings is several.
    fn truths(&self, corpus: &Corpus, clip: &Clip) -> Result<Vec<Final>, TaskError> {
        let problem =
            "compare = \"answer\" needs its right answer; give it a truth that is not empty";
        let lacking = || TaskError::clip(&clip.id, problem);
        let bytes = corpus.read(clip.truth.as_ref().ok_or_else(lacking)?)?;
        let text = self.encoding.decode(&bytes);
        let text = text.map_err(|error| TaskError::clip(&clip.id, error))?;
        let texts: Vec<String> =
            serde_json::from_str(&text).unwrap_or_else(|_| vec![text.to_string()]);
        let truths = Vec::from_iter(texts.iter().filter_map(|it| Final::of_truth(it)));
        (!truths.is_empty()).then_some(truths).ok_or_else(lacking)
    }

    /// A right answer, and the tool's if it gave one. Of several, it is the one that the tool gave, or else the first.
    fn both(&self, case: &Case<'_>) -> Result<(Final, Option<Final>), ScoreError> {
        let (mut truths, reply) = (self.truths(case.corpus, case.clip)?, case.output.text()?);
        let is_given = |truth: &Final| truth.like_it_in(&reply).is_some_and(|it| truth.is(&it));
        let truth = truths.swap_remove(truths.iter().position(is_given).unwrap_or(0));
        let given = truth.like_it_in(&reply);
        Ok((truth, given))
    }
}

impl Task for Answers {
    fn metric(&self) -> Metric {
        Metric::higher("accuracy")
    }

    fn prepare(&mut self, corpus: &Corpus, clips: &[&Clip]) -> Result<Vec<String>, TaskError> {
        (clips.iter()).try_for_each(|clip| self.truths(corpus, clip).map(drop))?;
        Ok(Vec::new())
    }

    // No value of a clip's `meta` is a field, since a table's other columns may give the answer away.
    fn output_extension(&self) -> &str {
        &self.extension
    }

    fn when_all_useless(&self) -> Option<&'static str> {
        Some(
            "none of its answers is right; check its command, and that its replies are not cut off before the answer",
        )
    }

    fn explain(&self, case: &Case<'_>) -> Result<Option<String>, ScoreError> {
        let (truth, given) = self.both(case)?;
        let is_right = given.as_ref().is_some_and(|given| truth.is(given));
        let given = given.as_ref().map_or("(no answer)", Final::text);
        let [truth, given] = [truth.text(), given].map(|text| head(text, 200));
        Ok((!is_right).then(|| format!("expected: {truth}\ngot:      {given}")))
    }
}

impl Scorer for Answers {
    type Tally = Marks;

    fn score(&self, case: &Case<'_>) -> Result<Scored<Marks>, ScoreError> {
        let (truth, given) = self.both(case)?;
        Ok(Marks {
            clips: 1,
            unanswered: given.is_none().into(),
            correct: given.is_some_and(|given| truth.is(&given)).into(),
        }
        .into())
    }

    fn metrics(&self, tally: &Marks) -> Metrics {
        metrics([
            ("accuracy", share(tally.correct, tally.clips)),
            ("correct", Some(tally.correct as f64)),
            ("unanswered", Some(tally.unanswered as f64)),
            ("clips", Some(tally.clips as f64)),
        ])
    }

    fn is_mute(&self, tally: &Marks) -> bool {
        tally.correct == 0
    }
}

/// Panics if `text`, as a reply, gives a number that it has no digit of, or hides a marked answer after it.
#[cfg(any(test, fuzzing))]
#[allow(unreachable_pub, reason = "it is exported only for fuzzing")]
pub fn check_answer(text: &str) {
    let truth = Final::Number("7".into());
    if let Some(Final::Number(_)) = truth.like_it_in(text) {
        assert!(text.contains(|c: char| c.is_ascii_digit()));
    }
    Final::of_truth(text).and_then(|own| own.like_it_in(text));
    // A tag may mark another answer, and thinking that is left open takes in all that follows it.
    let reply = format!("{text}\n\\boxed{{7}}");
    if !text.contains('<') && without_thinking(&reply).ends_with("{7}") {
        let given = truth.like_it_in(&reply);
        assert!(given.is_some_and(|given| truth.is(&given)));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Final;

    fn is_right(truth: &str, reply: &str) -> bool {
        let truth = Final::of_truth(truth).unwrap();
        truth.like_it_in(reply).is_some_and(|it| truth.is(&it))
    }

    const WORKED: &str = "She sells 16 - 7 = <<16-7=9>>9 eggs.\r\n#### 1,800\r\n";

    #[test]
    fn a_number_is_found_however_a_model_states_it() {
        for reply in [
            "1800",
            "First 9 eggs, so she makes $1,800.00.",
            "So...1800",
            "9 × 200\n#### 1800\n\nQuestion: And 2 more?\n#### 2200",
            "#### Step 1\n9 eggs.\n#### Final Answer\n**\\$1{,}800**",
            "The answer is **1800** dollars in 7 days.",
            "**Answer**:\n\n9 * 200 = 1800 in 7 days",
            "<think>The answer is 5.</think>So $\\boxed{1,\\!800}$, for 9 eggs.",
            "It is between 1700-1800",
        ] {
            assert!(is_right(WORKED, reply), "{reply}");
        }
        assert!(
            is_right("-0.5", "\\boxed{-\\frac{1}{2}}") && is_right("\\boxed{\\frac{1}{2}}", ".5")
        );
    }

    #[test]
    fn the_right_number_in_passing_is_no_right_answer() {
        for reply in [
            "",
            "18000",
            "-1800",
            "1800.5",
            "1/1800",
            "1800 less 1 is 1799",
            "The answer is 9, and not 1800.",
            "\\boxed{none}, though 1800 came up",
            "<think>It is 1800",
        ] {
            assert!(!is_right(WORKED, reply), "{reply}");
        }
        assert!(!is_right("1000000000001", "1000000000000"));
    }

    #[test]
    fn a_word_of_scale_belongs_to_its_number() {
        for reply in [
            "It is $2.3 million.",
            "23 Hundred Thousand",
            "\\boxed{2.3 \\text{ million}}",
        ] {
            assert!(is_right("2,300,000", reply), "{reply}");
            assert!(is_right("2.3 million", reply), "{reply}");
            assert!(!is_right("2.3", reply) && !is_right("23", reply), "{reply}");
        }
        assert!(is_right("2", "There are 2 millionaires."));
    }

    #[test]
    fn words_must_be_the_whole_answer() {
        for reply in [
            "b",
            "A is out.\nThe answer is (B).",
            "Hm.\n#### B",
            "<answer>B</answer>",
        ] {
            assert!(is_right("B", reply), "{reply}");
        }
        assert!(!is_right("B", "A or B") && !is_right("2 cats", "2 dogs"));
    }

    proptest! {
        #[test]
        fn any_reply_is_read_soundly(text in r"([-0-9.,/ $*(){}é−=^\n]|\\frac\{|\\boxed\{|####|answer is){0,12}") {
            super::check_answer(&text);
        }

        #[test]
        fn any_truth_is_its_own_right_answer(text in "([-0-9.,/ $*(){}é−]|\\\\frac\\{){0,14}") {
            prop_assert!(Final::of_truth(&text).is_none() || is_right(&text, &text));
        }
    }
}
