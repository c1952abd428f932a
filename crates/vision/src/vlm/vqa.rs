//! VQA accuracy, equal to the VQA challenge's evaluation script, quirks included.

use std::collections::HashMap;
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;

/// With fewer answers than this, even a unanimous one cannot score 1.
pub(super) const FEWEST_ANSWERS: usize = 4;

const PUNCTUATION: &str = ";/[]\"{}()=+\\_-><@`,?!";
const NUMBERS: [&str; 11] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
];

/// The script passes a flag whose value is 32 where the count of replacements belongs.
const MOST_PERIODS: usize = 32;

/// Words that are also recognised with one apostrophe missing.
const CONTRACTIONS: &str = "'ow's'at 'twas ain't aren't can't could've couldn't couldn't've didn't \
    doesn't don't hadn't hadn't've hasn't haven't he'd he'd've he's how'd how'll how's isn't it'd \
    it'd've it'll ma'am might've mightn't mightn't've must've mustn't needn't not've o'clock \
    oughtn't shan't she'd've should've shouldn't shouldn't've somebody'd somebody'd've somebody'll \
    somebody's someone'd someone'd've someone'll someone's something'd something'd've something'll \
    that's there'd there'd've there're there's they'd they'd've they'll they're they've wasn't \
    we'd've we've weren't what'll what're what's what've when's where'd where's where've who'd \
    who'd've who'll who's who've why'll why're why's won't would've wouldn't wouldn't've y'all \
    y'all'd've y'all'll you'd you'd've you'll you're you've";

static RESTORED: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
    let shortened = CONTRACTIONS.split(' ').flat_map(|word| {
        let places = word.match_indices('\'');
        places.map(move |(at, _)| ([&word[..at], &word[at + 1..]].concat(), word))
    });
    shortened.collect()
});

/// The mean, over leaving out each person in turn, of min(1, others who agree / 3).
pub(super) fn accuracy(prediction: &str, answers: &[String]) -> f64 {
    let tidy = |text: &str| {
        text.replace(['\n', '\t'], " ")
            .trim()
            .nfc()
            .collect::<String>()
    };
    let mut answers: Vec<String> = answers.iter().map(|answer| tidy(answer)).collect();
    let mut prediction = tidy(prediction);
    // The script compares unanimous answers as they stand, so there `Yes` is not `yes`.
    if answers.windows(2).any(|pair| pair[0] != pair[1]) {
        answers = answers.iter().map(|answer| normalize(answer)).collect();
        prediction = normalize(&prediction);
    }
    let agreeing = answers
        .iter()
        .filter(|&answer| *answer == prediction)
        .count();
    let others = answers
        .iter()
        .map(|answer| agreeing - usize::from(*answer == prediction));
    others.map(|n| n.min(3)).sum::<usize>() as f64 / (3 * answers.len()) as f64
}

fn normalize(text: &str) -> String {
    let lower = without_periods(&without_punctuation(text)).to_lowercase();
    let words = lower
        .split_whitespace()
        .filter(|word| !matches!(*word, "a" | "an" | "the"));
    let spelled = words.map(
        |word| match NUMBERS.iter().position(|&number| number == word) {
            Some(number) => number.to_string(),
            None if word == "none" => "0".to_owned(),
            None => RESTORED.get(word).copied().unwrap_or(word).to_owned(),
        },
    );
    spelled.collect::<Vec<_>>().join(" ")
}

/// A mark is deleted if it anywhere touches a space or the text has a number such as `1,000`.
/// Otherwise it becomes a space.
fn without_punctuation(text: &str) -> String {
    let grouped = |it: &[u8]| it[0].is_ascii_digit() && it[1] == b',' && it[2].is_ascii_digit();
    let has_grouped_number = text.as_bytes().windows(3).any(grouped);
    let marks = PUNCTUATION.chars().filter(|&mark| text.contains(mark));
    marks.fold(text.to_owned(), |rest, mark| {
        let touches_space =
            text.contains(&format!("{mark} ")) || text.contains(&format!(" {mark}"));
        rest.replace(
            mark,
            if has_grouped_number || touches_space {
                ""
            } else {
                " "
            },
        )
    })
}

fn without_periods(text: &str) -> String {
    let mut removed = 0;
    let kept = text.char_indices().filter(|&(at, c)| {
        let goes = c == '.'
            && removed < MOST_PERIODS
            && !text[at + 1..].starts_with(|next: char| next.is_ascii_digit());
        removed += usize::from(goes);
        !goes
    });
    kept.map(|(_, c)| c).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ten(agreeing: usize, answer: &str) -> Vec<String> {
        (0..10)
            .map(|n| if n < agreeing { answer } else { "other" }.to_owned())
            .collect()
    }

    #[test]
    fn credit_grows_with_agreement_up_to_four_people() {
        let scores = [0, 1, 2, 3, 4, 9].map(|n| accuracy("cat", &ten(n, "cat")));
        assert_eq!(scores, [0.0, 0.3, 0.6, 0.9, 1.0, 1.0]);
    }

    #[test]
    fn answers_are_normalised_only_when_people_disagree() {
        assert_eq!(accuracy("Yes.", &ten(9, "yes")), 1.0);
        assert_eq!(accuracy("Yes.", &ten(10, "yes")), 0.0);
    }

    #[test]
    fn numbers_articles_marks_and_contractions_are_evened_out() {
        for (text, normal) in [
            ("The Two dogs.", "2 dogs"),
            ("1,000 t-shirts", "1000 tshirts"),
            ("t-shirt", "t shirt"),
            ("3.5 oclock", "3.5 o'clock"),
            ("none, Im sure", "0 im sure"),
            ("couldnt've", "couldn't've"),
        ] {
            assert_eq!(normalize(text), normal);
        }
    }
}
