//! The allowed-signers file of `ssh-keygen` and git.

use std::io;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use benchclaim_types::{fs, text};
use chrono::{DateTime, NaiveDateTime, Utc};
use ssh_key::encoding::{Decode, Decoder};
use wildmatch::WildMatch;

use super::{Fingerprint, LINE_NAMESPACE};

/// An allowed-signers file that cannot be used.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the fields")]
#[non_exhaustive]
pub enum AllowedSignersError {
    /// It cannot be read.
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    /// One of its lines is wrong.
    #[error("{}, line {number}: {reason}; write a name, then the contents of a .pub file", path.display())]
    Malformed {
        path: PathBuf,
        number: usize,
        reason: String,
    },
}

/// The keys that may sign lines, each with the name of its holder.
#[derive(Clone, Debug, Default)]
pub struct AllowedSigners {
    keys: Vec<(Fingerprint, String)>,
}

impl AllowedSigners {
    /// Reads a file, keeping the keys that are valid at `now` and in our namespace.
    ///
    /// A bare public key is taken too, and is named by its comment.
    pub fn read(path: &Path, now: DateTime<Utc>) -> Result<Self, AllowedSignersError> {
        let text = fs::read_text(path).map_err(|cause| AllowedSignersError::Io {
            path: path.to_owned(),
            cause,
        })?;
        let mut keys = Vec::new();
        for (number, line) in benchclaim_types::saved::lines(&text) {
            let line = line.trim();
            if !line.starts_with('#') {
                let malformed = |reason| AllowedSignersError::Malformed {
                    path: path.to_owned(),
                    number,
                    reason,
                };
                keys.extend(entry(line, now).map_err(malformed)?);
            }
        }
        Ok(Self { keys })
    }

    /// Who holds `key`, if it is allowed.
    pub fn name_of(&self, key: &Fingerprint) -> Option<&str> {
        let found = self.keys.iter().find(|(allowed, _)| allowed == key);
        found.map(|(_, name)| name.as_str())
    }
}

/// The key and name on a line, unless its options rule it out.
fn entry(line: &str, now: DateTime<Utc>) -> Result<Option<(Fingerprint, String)>, String> {
    let words = split_unquoted(line, char::is_whitespace);
    let mut pairs = words.windows(2).take(3).enumerate();
    let found = pairs.find_map(|(at, pair)| Some((at, key(pair[0], pair[1])?)));
    let (at, key) = found.ok_or("there is no public key")?;
    if at == 2 {
        let options = split_unquoted(words[1], |c| c == ',');
        let verdicts: Result<Vec<bool>, _> =
            options.iter().map(|option| admits(option, now)).collect();
        if verdicts?.contains(&false) {
            return Ok(None);
        }
    }
    let name = words.get(if at == 0 { 2 } else { 0 });
    let name = name.map_or(key.to_string(), |name| name.trim_matches('"').to_owned());
    Ok(Some((key, name)))
}

fn key(kind: &str, encoded: &str) -> Option<Fingerprint> {
    let blob = BASE64_STANDARD.decode(encoded).ok()?;
    let named = String::decode(&mut Decoder::from_bytes(&blob).ok()?).ok()?;
    (named == kind).then(|| Fingerprint::of(&blob))
}

fn admits(option: &str, now: DateTime<Utc>) -> Result<bool, String> {
    let (name, value) = option.split_once('=').unwrap_or((option, ""));
    let value = value.trim_matches('"');
    match name.to_ascii_lowercase().as_str() {
        // An authority's key vouches for certificates, never for lines.
        "cert-authority" => Ok(false),
        "namespaces" => Ok(in_pattern_list(value, LINE_NAMESPACE)),
        "valid-after" => Ok(now >= time(value)?),
        "valid-before" => Ok(now <= time(value)?),
        _ => Err(format!("{:?} is not an option", text::head(name, 40))),
    }
}

fn time(value: &str) -> Result<DateTime<Utc>, String> {
    let digits = value.trim_end_matches(['Z', 'z']);
    let time = NaiveDateTime::parse_from_str(&format!("{digits:0<14}"), "%Y%m%d%H%M%S").ok();
    let time = time.filter(|_| matches!(digits.len(), 8 | 12 | 14));
    time.map(|time| time.and_utc())
        .ok_or_else(|| format!("{:?} is not a time such as 20270131", text::head(value, 40)))
}

fn split_unquoted(text: &str, separates: fn(char) -> bool) -> Vec<&str> {
    let mut quoted = false;
    let parts = text.split(|c| {
        quoted ^= c == '"';
        !quoted && separates(c)
    });
    parts.filter(|part| !part.is_empty()).collect()
}

/// Whether some pattern matches `name`, and none that is negated with `!` does.
fn in_pattern_list(list: &str, name: &str) -> bool {
    let matches = |pattern: &str| WildMatch::new(pattern).matches(name);
    let denies = |pattern: &str| pattern.strip_prefix('!').is_some_and(matches);
    list.split(',').any(matches) && !list.split(',').any(denies)
}
