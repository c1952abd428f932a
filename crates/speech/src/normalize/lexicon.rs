//! The words that the English normaliser knows: parts of numbers, and British spellings.

use std::sync::LazyLock;

use foldhash::HashMap;

/// The table of the openai-whisper package, unchanged. Its licence is in `spellings.LICENSE`.
const SPELLINGS: &str = include_str!("spellings.json");

const SMALL: &str = "one two three four five six seven eight nine ten eleven twelve thirteen \
                     fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twent thirt fort fift sixt sevent eight ninet";
const ILLIONS: &str = "m b tr quadr quint sext sept oct non dec";

/// A plural or ordinal ending, which closes a number.
pub(super) type Ending = Option<&'static str>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Word {
    Zero,
    /// A number below 20.
    Small(u8, Ending),
    Tens(u8, Ending),
    /// A power of ten, by its exponent.
    Power(u8, Ending),
    Sign(char),
    Currency(char),
    Per,
    Percent,
    And,
    /// `double` or `triple`.
    Repeat(u8),
    Point,
    /// A British spelling, with the American one.
    Spelling(&'static str),
    Other,
}

impl Word {
    /// Whether this word can take part in a number.
    pub(super) fn is_numeric(self) -> bool {
        !matches!(self, Self::Spelling(_) | Self::Other)
    }

    /// Whether this word can follow a decimal point.
    pub(super) fn is_digits(self) -> bool {
        matches!(
            self,
            Self::Zero | Self::Small(_, None) | Self::Tens(_, None)
        )
    }
}

static LEXICON: LazyLock<HashMap<Box<str>, Word>> = LazyLock::new(|| {
    let spellings: HashMap<&str, &str> = serde_json::from_str(SPELLINGS).unwrap_or_default();
    let spellings = spellings
        .into_iter()
        .map(|(british, american)| (british.to_owned(), Word::Spelling(american)));
    let words = spellings
        .chain(small())
        .chain(tens())
        .chain(powers())
        .chain(others());
    words.map(|(name, word)| (name.into(), word)).collect()
});

pub(super) fn look_up(word: &str) -> Word {
    LEXICON.get(word).copied().unwrap_or(Word::Other)
}

fn small() -> impl Iterator<Item = (String, Word)> {
    SMALL.split(' ').zip(1..).flat_map(|(name, value)| {
        // Nine is treated as regular, so Whisper knows `nineth` and not `ninth`.
        let (ordinal, ending) = match value {
            1 => ("first".into(), "st"),
            2 => ("second".into(), "nd"),
            3 => ("third".into(), "rd"),
            5 => ("fifth".into(), "th"),
            8 => ("eighth".into(), "th"),
            12 => ("twelfth".into(), "th"),
            _ => (format!("{name}th"), "th"),
        };
        let plural = format!("{name}{}", if value == 6 { "es" } else { "s" });
        [
            (name.into(), None),
            (plural, Some("s")),
            (ordinal, Some(ending)),
        ]
        .map(|(name, ending)| (name, Word::Small(value, ending)))
    })
}

fn tens() -> impl Iterator<Item = (String, Word)> {
    TENS.split(' ').zip(2..).flat_map(|(stem, tens)| {
        [("y", None), ("ies", Some("s")), ("ieth", Some("th"))]
            .map(|(tail, ending)| (format!("{stem}{tail}"), Word::Tens(tens * 10, ending)))
    })
}

fn powers() -> impl Iterator<Item = (String, Word)> {
    let illions = ILLIONS
        .split(' ')
        .zip(2..)
        .map(|(stem, groups)| (format!("{stem}illion"), groups * 3));
    let names = [("hundred".into(), 2), ("thousand".into(), 3)]
        .into_iter()
        .chain(illions);
    names.flat_map(|(name, exponent)| {
        [None, Some("s"), Some("th")].map(|ending| {
            (
                format!("{name}{}", ending.unwrap_or("")),
                Word::Power(exponent, ending),
            )
        })
    })
}

fn others() -> impl Iterator<Item = (String, Word)> {
    let groups = [
        ("o oh zero", Word::Zero),
        ("zeroth", Word::Small(0, Some("th"))),
        ("minus negative", Word::Sign('-')),
        ("plus positive", Word::Sign('+')),
        ("dollar dollars", Word::Currency('$')),
        ("cent cents", Word::Currency('¢')),
        ("euro euros", Word::Currency('€')),
        ("pound pounds", Word::Currency('£')),
        ("per", Word::Per),
        ("percent", Word::Percent),
        ("and", Word::And),
        ("double", Word::Repeat(2)),
        ("triple", Word::Repeat(3)),
        ("point", Word::Point),
    ];
    groups
        .into_iter()
        .flat_map(|(names, word)| names.split(' ').map(move |name| (name.to_owned(), word)))
}
