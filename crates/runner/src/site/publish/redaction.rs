//! Takes this machine's paths, user names and secrets out of text that may be published.

use std::env;
use std::path::PathBuf;
use std::sync::LazyLock;

use benchclaim_claim::{Plan, Spec};
use benchclaim_corpus::{Clip, Manifest, Origin, Source};
use benchclaim_types::text;
use serde_json::Value;

use super::credentials;
use super::secrets::{SHORTEST, Secrets, masked};
use crate::base::RunError;
use crate::site::Project;

/// How much of a tool's error text is kept.
const DETAIL_CHARS: usize = 400;
/// The folders in which each user has a home.
pub(crate) const HOMES: [&str; 3] = ["/home/", "/Users/", "\\Users\\"];

/// The user's home folder and a temporary folder of their own, as named and with links followed.
static OWN_FOLDERS: LazyLock<Vec<(PathBuf, &str)>> = LazyLock::new(|| {
    let is_own = |path: &PathBuf| !matches!(path.to_str(), Some("/tmp" | "/var/tmp"));
    let temporary = Some(env::temp_dir().components().collect()).filter(is_own);
    let home = env::home_dir().map(|home| home.components().collect());
    let named = [(temporary, "{tmp-folder}"), (home, "{home}")].into_iter();
    let named = named
        .filter_map(|(path, word)| Some((path.filter(|it: &PathBuf| it.is_absolute())?, word)));
    let both =
        named.flat_map(|(path, word)| [(path.canonicalize().ok(), word), (Some(path), word)]);
    both.filter_map(|(path, word)| Some((path?, word)))
        .collect()
});

/// Calls `each` with every text in `value`, names of members too, and the JSON pointer to it.
pub(crate) fn each_text(value: &Value, place: &str, each: &mut dyn FnMut(&str, &str)) {
    match value {
        Value::String(text) => each(place, text),
        Value::Array(items) => {
            // A flag and its value are two words of a command.
            if let Some(words) = Option::<Vec<_>>::from_iter(items.iter().map(Value::as_str)) {
                return each(place, &words.join(" "));
            }
            for (index, item) in items.iter().enumerate() {
                each_text(item, &format!("{place}/{index}"), each);
            }
        }
        Value::Object(members) => {
            for (name, member) in members {
                let within = format!("{place}/{name}");
                match member.as_str() {
                    Some(text) => each(&within, &format!("{name}={text}")),
                    None => {
                        each(place, name);
                        each_text(member, &within, each);
                    }
                }
            }
        }
        _ => {}
    }
}

/// Calls `each` with every string in `value`, to change it.
pub(crate) fn rewrite(value: &mut Value, each: &dyn Fn(&mut String)) {
    match value {
        Value::String(text) => each(text),
        Value::Array(items) => items.iter_mut().for_each(|item| rewrite(item, each)),
        Value::Object(members) => members.values_mut().for_each(|it| rewrite(it, each)),
        _ => {}
    }
}

/// The variables whose values `spec` is given and must not publish.
pub(crate) fn secrets_of(spec: &Spec) -> impl Iterator<Item = String> {
    let key = spec.settings.get("model").map(|model| &model["key_env"]);
    let key = key.and_then(Value::as_str).map(str::to_owned);
    spec.secrets.iter().cloned().chain(key)
}

/// The same for every tool and helper of `plan`.
pub(crate) fn declared_secrets(plan: &Plan) -> Vec<String> {
    let tools = plan.tools.iter().map(|tool| &tool.spec);
    let specs = tools.chain(plan.helpers.iter().map(|helper| &helper.spec));
    specs.flat_map(secrets_of).collect()
}

/// What `text` holds, in words, if that is a whole secret or plainly a credential.
pub(crate) fn leak_in(text: &str, secrets: &Secrets) -> Option<String> {
    let known = secrets.wholes(text).into_iter();
    let mut known = known.map(|(_, name)| format!("the value of the variable {name}"));
    known.next().or_else(|| {
        let first = credentials::find(text)
            .into_iter()
            .min_by_key(|it| it.span.start)?;
        // The flag before it helps to find it, and is no secret.
        let before = text[..first.span.start].split_whitespace().next_back();
        let flag = before
            .filter(|word| word.starts_with("--"))
            .and_then(|it| it.split('=').next());
        Some(flag.map_or(first.kind.to_owned(), |flag| {
            format!("{} after {flag}", first.kind)
        }))
    })
}

/// Whether any text of `spec` is plainly a credential.
pub(crate) fn holds_credentials(spec: &Spec) -> bool {
    let (value, mut found) = (serde_json::to_value(spec).unwrap_or_default(), false);
    each_text(&value, "", &mut |_, text| {
        found |= !credentials::find(text).is_empty()
    });
    found
}

/// What the `meta` of `clip` holds, in words, if any of its texts is a whole secret or plainly a credential.
pub(crate) fn leak_in_meta(clip: &Clip, secrets: &Secrets) -> Option<String> {
    let mut first = None;
    each_text(&clip.meta.clone().into(), "", &mut |place, text| {
        // A header may hold many cookies, and any of them may be a session's.
        let is_key = |piece| credentials::named("token", piece).is_some();
        let has_cookie = || {
            place.to_ascii_lowercase().ends_with("/cookie")
                && text.split([';', '=', ' ']).any(is_key)
        };
        if first.is_none() {
            first = leak_in(text, secrets).or_else(|| has_cookie().then(|| "a cookie".into()));
        }
    });
    first
}

/// Refuses a manifest with a credential in a clip's `meta`. Call it only if those texts will be published.
pub(crate) fn refuse_credentials_in_meta(plan: &Plan, manifest: &Manifest) -> Result<(), RunError> {
    let secrets = Secrets::with(&declared_secrets(plan));
    let mut clips = (1..).zip(&manifest.clips);
    let Some((number, leak)) = clips.find_map(|(at, it)| Some((at, leak_in_meta(it, &secrets)?)))
    else {
        return Ok(());
    };
    let place = format!("the corpus {:?}, clip {number}", manifest.name);
    let problem = format!(
        "its `meta` holds {leak}, and a claim would publish that. In a request, write {{secret:NAME}} in its place, export it, and list NAME under each server's `secrets`, or in a race add --env NAME. To publish no `meta`, set `public = false` in the corpus's table in bench.toml"
    );
    Err(RunError::config(place, problem))
}

/// Refuses a plan or a source that would publish a credential. The message does not repeat it.
pub(crate) fn refuse_credentials(plan: &Plan, manifest: &Manifest) -> Result<(), RunError> {
    let secrets = Secrets::with(&declared_secrets(plan));
    for (number, source) in (1..).zip(&manifest.sources) {
        if let Origin::Url { url } | Origin::Archive { url, .. } | Origin::Git { url, .. } =
            &source.origin
            && let Some(leak) = leak_in(url, &secrets)
        {
            let place = format!("the corpus {:?}, source {number}", manifest.name);
            let problem = format!(
                "its URL holds {leak}, and a claim would publish that. Keep secrets in variables: write {{secret:NAME}} in the URL, and fetch with `bench corpus fetch --secret NAME`"
            );
            return Err(RunError::config(place, problem));
        }
    }
    let mut ids = (1..).zip(&manifest.clips);
    if let Some((number, leak)) = ids.find_map(|(at, it)| Some((at, leak_in(&it.id, &secrets)?))) {
        let place = format!("the corpus {:?}, clip {number}", manifest.name);
        let problem = format!(
            "its id holds {leak}, and a claim would publish that. Rename the clip, or in a race pass the secret with --env NAME"
        );
        return Err(RunError::config(place, problem));
    }
    let (value, mut first) = (plan.to_value(), None);
    each_text(&value, "", &mut |place, text| {
        if first.is_none() {
            first = leak_in(text, &secrets).map(|leak| (place.to_owned(), leak));
        }
    });
    let Some((place, leak)) = first else {
        return Ok(());
    };
    let problem = |part: &str| {
        format!(
            "its {} holds {leak}, and a claim would publish that. Export it, list its name under `secrets`, and write {{secret:NAME}} where a command needs it",
            part.replace('/', ".")
        )
    };
    let name = |list: &str, index: &str| {
        let name = value.pointer(&format!("/{list}/{index}/name"))?.as_str();
        name.filter(|name| leak_in(name, &secrets).is_none())
    };
    Err(match place.splitn(4, '/').collect::<Vec<_>>()[..] {
        [_, list @ ("tools" | "helpers"), index, part] => {
            RunError::tool(name(list, index).unwrap_or("a tool"), problem(part))
        }
        _ => RunError::config("the claim", problem(&place[1..])),
    })
}

impl Project {
    /// `text` with words in place of this machine's folders and of the values of `secrets`.
    /// [`expand`](Self::expand) undoes it.
    pub(crate) fn conceal(&self, secrets: &[String], text: &str) -> String {
        let mut text = text.to_owned();
        for name in secrets {
            if let Some(value) = env::var(name).ok().filter(|it| it.len() >= SHORTEST) {
                text = text.replace(&value, &format!("{{secret:{name}}}"));
            }
        }
        let own = [(&self.bench, "{bench}"), (&self.folder, "{project}")];
        let mut paths = Vec::from_iter(
            own.into_iter()
                .chain(self.home.iter().map(|it| (it, "{home}"))),
        );
        paths.extend(OWN_FOLDERS.iter().map(|(path, word)| (path, *word)));
        // Of two folders that nest, the inner one names a path.
        paths.sort_by_key(|(path, _)| std::cmp::Reverse(path.as_os_str().len()));
        let known = paths
            .into_iter()
            .filter_map(|(path, word)| Some((path.parent().and(path.to_str())?, word)));
        known.fold(text, |text, (path, word)| replace_whole(&text, path, word))
    }

    /// Rewrites `spec` so that it can be published and still runs here.
    pub(crate) fn publish(&self, spec: &mut Spec) {
        let secrets = spec.secrets.clone();
        let conceal = |text: &mut String| *text = self.conceal(&secrets, text);
        spec.texts_mut().for_each(conceal);
        [&mut spec.name]
            .into_iter()
            .chain(&mut spec.config)
            .for_each(conceal);
        (spec.settings.values_mut()).for_each(|value| rewrite(value, &conceal));
        let files = std::mem::take(&mut spec.files);
        spec.files = files
            .into_iter()
            .map(|(path, pin)| (self.conceal(&secrets, &path), pin))
            .collect();
        let sources = std::mem::take(&mut spec.sources).into_iter();
        spec.sources = sources
            .map(|(path, source)| (self.conceal(&secrets, &path), source))
            .collect();
    }

    /// The sources of `manifest`, with no folder of this machine in the address of a repository.
    pub(crate) fn published_sources(&self, manifest: &Manifest) -> Vec<Source> {
        let mut sources = manifest.sources.clone();
        for source in &mut sources {
            if let Origin::Git { url, .. } = &mut source.origin {
                *url = self.conceal(&[], url);
            }
        }
        sources
    }

    /// Any `text` as it may be published, with no secret, credential, home folder or user name in it.
    /// `secrets` names variables beside those that plainly hold a credential. Cut a text only after this.
    pub fn publishable(&self, secrets: &[String], text: &str) -> String {
        let (known, word) = (Secrets::with(secrets), |name| format!("{{secret:{name}}}"));
        let parts = known.parts(text).into_iter();
        let mut text = masked(text, parts.map(|(span, name)| (span, word(name))).collect());
        let found = credentials::find(&text).into_iter();
        text = masked(
            &text,
            found.map(|it| (it.span, "{credential}".into())).collect(),
        );
        if let Ok(scratch) = benchclaim_exec::own_scratch_root() {
            text = replace_whole(&text, &scratch.to_string_lossy(), "{scratch}");
        }
        text = self.conceal(&[], &text);
        for homes in HOMES {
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

    /// What `spec` printed, made [`publishable`](Self::publishable). A terminal may be a public log.
    pub(crate) fn scrub(&self, spec: &Spec, printed: &str) -> String {
        self.publishable(&Vec::from_iter(secrets_of(spec)), printed)
    }

    /// The scrubbed end of what a tool printed, short enough to show.
    pub(crate) fn detail(&self, spec: &Spec, printed: &str) -> String {
        match printed.trim() {
            "" => String::new(),
            _ => text::tail(self.scrub(spec, printed).trim(), DETAIL_CHARS),
        }
    }

    /// A `text` that must keep its meaning, as the name of a file must. It loses only this machine's
    /// folders and whole secrets.
    pub(crate) fn lightly_scrubbed(&self, spec: &Spec, text: &str) -> String {
        let text = self.conceal(&spec.secrets, text);
        let secrets = Secrets::with(&spec.secrets);
        let found = secrets.wholes(&text).into_iter();
        masked(
            &text,
            found
                .map(|(span, _)| (span, "{credential}".into()))
                .collect(),
        )
    }
}

/// Whether `text`, which must stay as it is, names the user's home or temporary folder.
pub(crate) fn names_own_folder(text: &str) -> bool {
    let mut folders = OWN_FOLDERS
        .iter()
        .filter_map(|(path, _)| path.parent().and(path.to_str()));
    folders.any(|folder| replace_whole(text, folder, "") != text)
}

pub(crate) fn in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// Replaces `from` where it is not a part of a longer name. It may follow a short flag, as in `-I/x`.
fn replace_whole(text: &str, from: &str, to: &str) -> String {
    let mut replaced = String::with_capacity(text.len());
    let mut done = 0;
    for (start, _) in text.match_indices(from) {
        let (before, after) = (&text[..start], &text[start + from.len()..]);
        let word = &before[before.trim_end_matches(|c| in_name(c) || c == '}').len()..];
        let is_escape = word == "n" && before.ends_with("\\n");
        let begins =
            word.is_empty() || is_escape || (word.starts_with('-') && from.starts_with('/'));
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
            enclosure: None,
            provided: Default::default(),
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
