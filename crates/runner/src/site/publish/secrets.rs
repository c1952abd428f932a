//! Secrets that are known by their values, in each form that a tool may print them in.

use std::collections::{BTreeSet, HashSet};
use std::env;
use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::credentials;

/// A shorter value would be found in text that has nothing to do with it.
pub(crate) const SHORTEST: usize = 4;
/// So many bytes in a row of a secret are a part of it.
const PART: usize = 8;
const IN_URLS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

/// A variable, and the forms of its value.
#[derive(Clone)]
struct Secret {
    name: String,
    forms: Vec<String>,
    /// Each part of each form in lower case, once they have been asked for.
    parts: Arc<OnceLock<HashSet<Vec<u8>>>>,
}

/// The secrets of this process's environment.
pub(crate) struct Secrets(Vec<Secret>);

/// The variables that plainly hold a credential, whether or not a tool declares them.
static AMBIENT: LazyLock<Vec<Secret>> = LazyLock::new(|| {
    let variables = env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let secret = |(name, value): (String, String)| {
        let within = || {
            let found = value.contains('@').then(|| credentials::find(&value))?;
            Some(&value[found.first()?.span.clone()])
        };
        // A password such as `postgres` is also a word that commands need.
        let is_telling = |own: &&str| credentials::is_like_a_key(own.trim());
        let own = credentials::named(&name, value.trim()).map(|_| &*value);
        let own = own.or_else(within).filter(is_telling)?;
        Some(Secret::new(&name, own))
    };
    variables.filter_map(secret).collect()
});

/// What the base64 of any text has where it holds `bytes`, for each place in a group of three.
fn in_base64(bytes: &[u8]) -> impl Iterator<Item = String> {
    (0..3.min(bytes.len())).flat_map(move |skip| {
        let rest = &bytes[skip..];
        let groups = &rest[..rest.len() / 3 * 3];
        [STANDARD_NO_PAD, URL_SAFE_NO_PAD].map(|alphabet| alphabet.encode(groups))
    })
}

impl Secret {
    fn new(name: &str, value: &str) -> Self {
        let value = value.trim();
        let hex: String = value.bytes().map(|byte| format!("{byte:02x}")).collect();
        let json = serde_json::Value::from(value).to_string();
        let mut forms = vec![
            value.to_owned(),
            json[1..json.len() - 1].to_owned(),
            utf8_percent_encode(value, IN_URLS).to_string(),
            percent_decode_str(value).decode_utf8_lossy().into_owned(),
            STANDARD_NO_PAD.encode(value),
            hex.to_uppercase(),
            hex,
        ];
        forms.extend(in_base64(value.as_bytes()).filter(|form| form.len() >= PART));
        forms.retain(|form| form.len() >= SHORTEST && value.len() >= SHORTEST);
        Self {
            name: name.to_owned(),
            forms,
            parts: Arc::default(),
        }
    }

    fn wholes<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> {
        let forms = self.forms.iter().filter(|it| it.len() <= text.len());
        let found = forms.flat_map(|it| text.match_indices(&**it));
        found.map(|(at, form)| at..at + form.len())
    }

    fn parts(&self, text: &str) -> Vec<Range<usize>> {
        let parts = self.parts.get_or_init(|| {
            let parts = self.forms.iter().flat_map(|it| it.as_bytes().windows(PART));
            parts.map(<[u8]>::to_ascii_lowercase).collect()
        });
        let text = text.to_ascii_lowercase();
        let windows = text.as_bytes().windows(PART).enumerate();
        let found = windows.filter(|(_, window)| parts.contains(*window));
        found.map(|(at, _)| at..at + PART).collect()
    }
}

impl Secrets {
    /// Those that are `declared`, and those of the environment that are plainly credentials.
    pub(crate) fn with(declared: &[String]) -> Self {
        let own = |name: &String| Some(Secret::new(name, &env::var(name).ok()?));
        let declared = BTreeSet::from_iter(declared).into_iter().filter_map(own);
        Self(declared.chain(AMBIENT.iter().cloned()).collect())
    }

    /// Each place where `text` has a whole secret in any form, with the secret's name.
    pub(crate) fn wholes(&self, text: &str) -> Vec<(Range<usize>, &str)> {
        let each = self.0.iter().flat_map(|secret| {
            let spans = secret.wholes(text);
            spans.map(|span| (span, &*secret.name))
        });
        each.collect()
    }

    /// The same with each place that has only a part of one, as a cut or a line break leaves it.
    pub(crate) fn parts(&self, text: &str) -> Vec<(Range<usize>, &str)> {
        let mut found = self.wholes(text);
        for secret in &self.0 {
            let spans = secret.parts(text).into_iter();
            found.extend(spans.map(|span| (span, &*secret.name)));
        }
        found
    }
}

/// `text` with each run of `spans` replaced by the word of the first of them.
pub(crate) fn masked(text: &str, mut spans: Vec<(Range<usize>, String)>) -> String {
    spans.sort_by_key(|(span, _)| span.start);
    let (mut kept, mut done) = (String::new(), None);
    for (span, word) in spans {
        let start = (0..=span.start).rfind(|&at| text.is_char_boundary(at));
        let end = (span.end..=text.len()).find(|&at| text.is_char_boundary(at));
        if start > done {
            kept.extend([&text[done.unwrap_or(0)..start.unwrap_or(0)], &word]);
        }
        done = done.max(end);
    }
    kept + &text[done.unwrap_or(0)..]
}

/// Panics if a secret or a password that stands between `before` and `after` is left in the masked text.
#[cfg(any(test, fuzzing))]
#[allow(unreachable_pub, reason = "it is exported only for fuzzing")]
pub fn check_masking(before: &str, after: &str) {
    const VALUE: &str = "Qx7kZr4Wm2Lp8Tn5";
    let hidden = |text: &str, spans: Vec<Range<usize>>| {
        let spans = spans.into_iter().map(|span| (span, "#".to_owned()));
        masked(text, spans.collect()).matches(VALUE).count() < text.matches(VALUE).count()
    };
    let (secrets, text) = (
        Secrets(vec![Secret::new("T", VALUE)]),
        [before, VALUE, after].concat(),
    );
    assert!(hidden(
        &text,
        secrets.parts(&text).into_iter().map(|it| it.0).collect()
    ));
    for form in [
        "https://ann:VALUE@example.org",
        "API_TOKEN=VALUE",
        "Authorization: Bearer VALUE",
    ] {
        let text = format!("{before}\n{}\n{after}", form.replace("VALUE", VALUE));
        let found = credentials::find(&text).into_iter().map(|it| it.span);
        assert!(hidden(&text, found.collect()), "{text:?}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VALUE: &str = "Qx7/k+9 \"Zr4é-Wm2&Lp8Tn5";

    fn scrubbed(text: &str) -> String {
        let secrets = Secrets(vec![Secret::new("T", &format!("{VALUE}\n"))]);
        let spans = secrets.parts(text).into_iter();
        masked(text, spans.map(|(span, _)| (span, "#".into())).collect())
    }

    #[test]
    fn a_secret_goes_whole_trimmed_encoded_or_in_part() {
        let hex: String = VALUE.bytes().map(|byte| format!("{byte:02X}")).collect();
        for form in [
            VALUE,
            &VALUE[..14],
            &VALUE[15..],
            &VALUE.to_ascii_uppercase(),
            &hex,
            &STANDARD_NO_PAD.encode(VALUE),
            &utf8_percent_encode(VALUE, IN_URLS).to_string(),
            &VALUE.replace('"', "\\\""),
        ] {
            assert_eq!(scrubbed(&format!("é<{form}>")), "é<#>", "{form}");
        }
        assert_eq!(scrubbed(VALUE), "#");
        assert_eq!(scrubbed("Qx7 is no part"), "Qx7 is no part");
    }

    #[test]
    fn no_text_around_a_secret_keeps_it_from_being_masked() {
        let pieces = [
            "token",
            "=",
            ":",
            "//",
            "@",
            " ",
            "\n",
            "é",
            "\"",
            "{",
            "--password",
            "Qx7kZr4W",
            "Bearer",
        ];
        let mut rng = benchclaim_types::Rng::new(1);
        for _ in 0..100 {
            let mut text = || String::from_iter((0..5).map(|_| pieces[rng.below(pieces.len())]));
            check_masking(&text(), &text());
        }
    }

    #[test]
    fn a_secret_goes_from_base64_wherever_it_begins() {
        for user in ["u:", "us:", "use:"] {
            let left = scrubbed(&STANDARD_NO_PAD.encode(format!("{user}{VALUE}")));
            assert!(left.len() <= 12, "{left}");
        }
    }
}
