//! Pointing a tool at the replay's own copy of something that its author had elsewhere.

use std::path::Path;

use benchclaim_claim::Spec;

use crate::site::publish::redaction::in_name;

/// Makes `spec` use the file or folder at `to` in place of the one at `from`.
pub(super) fn redirect(spec: &mut Spec, from: &str, to: &str) {
    let moved = |text: &str| {
        let mut pieces = text.split(from);
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |done, rest| {
            let is_whole = !rest.starts_with(in_name) && !is_within_a_path(&done);
            done + if is_whole { to } else { from } + rest
        })
    };
    spec.texts_mut().for_each(|text| *text = moved(text));
    let files = std::mem::take(&mut spec.files).into_iter();
    spec.files = files.map(|(path, pin)| (moved(&path), pin)).collect();
    let sources = std::mem::take(&mut spec.sources).into_iter();
    spec.sources = sources.map(|(path, it)| (moved(&path), it)).collect();
}

/// Whether what follows `before` goes on with a path. A short flag, as in `-I/x`, is none.
fn is_within_a_path(before: &str) -> bool {
    let start = before.trim_end_matches(|c| in_name(c) || matches!(c, '/' | '{' | '}'));
    let word = &before[start.len()..];
    !word.is_empty() && (!word.starts_with('-') || word.contains('/'))
}

/// The file at `path` or the nearest folder above it, whichever a command or variable of `spec` names.
pub(super) fn named_part<'a>(spec: &Spec, path: &'a str) -> Option<&'a str> {
    let texts = spec.texts();
    let is_named = |part: &&str| {
        let ends = |rest: &str| !rest.trim_start_matches('/').starts_with(in_name);
        texts.iter().any(|text| {
            text.match_indices(*part)
                .any(|(at, _)| !is_within_a_path(&text[..at]) && ends(&text[at + part.len()..]))
        })
    };
    let parts = Path::new(path).ancestors().filter_map(Path::to_str);
    parts.filter(|part| part.len() > 1).find(is_named)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Config;

    #[test]
    fn only_a_whole_path_is_named_and_moved() {
        let text = "[[engine]]\nname = 'a'\ntask = 'output'\ncommand = ['t', '-I/srv/a/', '/srv/ab', '/x/srv/a', '/opt/b/c']";
        let mut spec = Config::parse(text, "b.toml".as_ref()).unwrap().engines[0]
            .spec
            .clone();
        assert_eq!(named_part(&spec, "/srv/a/lib/m.py"), Some("/srv/a"));
        assert_eq!(named_part(&spec, "/opt/b/d"), None);
        redirect(&mut spec, "/srv/a", "new");
        assert_eq!(
            spec.command,
            ["t", "-Inew/", "/srv/ab", "/x/srv/a", "/opt/b/c"]
        );
    }
}
