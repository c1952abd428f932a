//! Takes this machine's paths, user names and secrets out of text that may be published.

use std::env;

use benchclaim_claim::Spec;
use benchclaim_types::text;

use super::Project;

/// How much of a tool's error text a line keeps.
const DETAIL_CHARS: usize = 400;

impl Project {
    /// `text` with words in place of this machine's paths and of the values of `secrets`.
    pub(crate) fn conceal(&self, secrets: &[String], text: &str) -> String {
        let mut text = text.to_owned();
        for name in secrets {
            if let Some(value) = env::var(name).ok().filter(|value| value.len() >= 4) {
                text = text.replace(&value, &format!("{{secret:{name}}}"));
            }
        }
        let paths = [
            (Some(&self.bench), "{bench}"),
            (Some(&self.folder), "{project}"),
            (self.home.as_ref(), "{home}"),
        ];
        let known = paths
            .into_iter()
            .filter_map(|(path, word)| Some((path?.parent().and(path?.to_str())?, word)));
        known.fold(text, |text, (path, word)| replace_whole(&text, path, word))
    }

    /// Rewrites `spec` so that it can be published and still runs here.
    pub(crate) fn publish(&self, spec: &mut Spec) {
        let secrets = spec.secrets.clone();
        for text in spec.texts_mut() {
            *text = self.conceal(&secrets, text);
        }
        if let Some(mut settings) = spec.model() {
            for text in settings.paths_mut(true) {
                *text = self.conceal(&secrets, text);
            }
            spec.set_model(&settings);
        }
        let files = std::mem::take(&mut spec.files);
        spec.files = files
            .into_iter()
            .map(|(path, pin)| (self.conceal(&secrets, &path), pin))
            .collect();
    }

    /// What a tool printed, with no secret, home folder or user name in it.
    pub(crate) fn scrub(&self, spec: &Spec, printed: &str) -> String {
        let mut text = printed.to_owned();
        if let Ok(scratch) = benchclaim_exec::own_scratch_root() {
            text = replace_whole(&text, &scratch.to_string_lossy(), "{scratch}");
        }
        text = self.conceal(&spec.secrets, &text);
        for homes in ["/home/", "/Users/", "\\Users\\"] {
            let mut pieces = text.split(homes);
            let first = pieces.next().unwrap_or_default().to_owned();
            text = pieces.fold(first, |text, piece| {
                text + "{home}" + piece.trim_start_matches(in_name)
            });
        }
        let users = ["USER", "LOGNAME", "USERNAME"]
            .into_iter()
            .filter_map(|name| env::var(name).ok());
        // "root" and "user" name nobody, and are words that error texts use.
        let users = users.filter(|user| user.len() > 2 && user != "root" && user != "user");
        users.fold(text, |text, user| replace_whole(&text, &user, "{user}"))
    }

    /// The scrubbed end of what a tool printed, short enough for a line.
    pub(crate) fn detail(&self, spec: &Spec, printed: &str) -> String {
        text::tail(self.scrub(spec, printed).trim(), DETAIL_CHARS)
    }
}

fn in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// Replaces `from` where it is not a part of a longer name. It may follow a short flag, as in `-I/x`.
fn replace_whole(text: &str, from: &str, to: &str) -> String {
    let mut replaced = String::with_capacity(text.len());
    let mut done = 0;
    for (start, _) in text.match_indices(from) {
        let (before, after) = (&text[..start], &text[start + from.len()..]);
        let word = &before[before.trim_end_matches(|c| in_name(c) || c == '}').len()..];
        let begins = word.is_empty() || (word.starts_with('-') && from.starts_with('/'));
        if begins && !after.trim_start_matches('.').starts_with(in_name) {
            replaced.extend([&text[done..start], to]);
            done = start + from.len();
        }
    }
    replaced + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Config;

    fn parts() -> (Project, Spec) {
        let text = "[[engine]]\nname = 'a'\ntask = 'output'\ncommand = ['/srv/ann/work/t', '-I/srv/ann/x', '/srv/anna']";
        let config = Config::parse(text, "bench.toml".as_ref()).unwrap();
        let project = Project {
            folder: "/srv/ann/work".into(),
            bench: "/bin/bench".into(),
            earlier: None,
            home: Some("/srv/ann".into()),
        };
        (project, config.engines[0].spec.clone())
    }

    #[test]
    fn a_published_command_names_no_folder_and_expands_to_what_it_was() {
        let (project, original) = parts();
        let mut spec = original.clone();
        project.publish(&mut spec);
        assert_eq!(spec.command, ["{project}/t", "-I{home}/x", "/srv/anna"]);
        for (published, original) in spec.command.iter().zip(&original.command) {
            assert_eq!(project.expand(&spec, published, &|_| None), **original);
        }
    }

    #[test]
    fn what_is_put_in_is_not_expanded_again_and_other_braces_stay() {
        let (project, spec) = parts();
        let input = |word: &str| (word == "input").then(|| "{home}".into());
        assert_eq!(
            project.expand(&spec, "{ print $1 } {{input}} {secret:PATH}", &input),
            "{ print $1 } {{home}} {secret:PATH}"
        );
    }

    #[test]
    fn error_text_loses_anybody_s_home_folder() {
        let (project, spec) = parts();
        let printed = r"no /srv/ann. Nor /home/bo/m.bin, nor C:\Users\cy\m.bin";
        assert_eq!(
            project.detail(&spec, printed),
            r"no {home}. Nor {home}/m.bin, nor C:{home}\m.bin"
        );
    }
}
