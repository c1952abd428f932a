//! A Python environment of the replay's own, with the packages that a line records.

use std::env;
use std::path::{Path, PathBuf};

use benchclaim_claim::{PythonNeeds, Spec};
use benchclaim_exec::Executor;
use benchclaim_types::Digest;

use super::redirect::redirect;
use crate::base::paths::confined_join;
use crate::base::{RunError, Step, Warning, scratch};
use crate::site::publish::credentials;
use crate::site::{Context, Project, setup};

/// The user's settings that say where packages come from.
const INDEX_SETTINGS: [&str; 11] = [
    "PIP_CERT",
    "PIP_EXTRA_INDEX_URL",
    "PIP_FIND_LINKS",
    "PIP_INDEX_URL",
    "PIP_NO_INDEX",
    "PIP_TRUSTED_HOST",
    "UV_DEFAULT_INDEX",
    "UV_EXTRA_INDEX_URL",
    "UV_FIND_LINKS",
    "UV_INDEX_URL",
    "UV_NATIVE_TLS",
];
/// Exits 0 if Python has each `NAME==VERSION` among its arguments.
const HAS_ALL: &str = "import sys, importlib.metadata as m; sys.exit(any(m.version(a.split('==')[0]).split('+')[0] != a.split('==')[1] for a in sys.argv[1:]))";

/// Each package as an installer is asked for it. A build's own suffix, as in `2.4.0+cpu`, is in no common index.
pub(super) fn requirements(needs: &PythonNeeds) -> Vec<String> {
    let each = needs.packages.iter().map(|package| {
        let version = package.version.split('+').next().unwrap_or_default();
        format!("{}=={version}", package.name)
    });
    each.collect()
}

/// Whether `text` is only a name or a version, and so no flag, address or path.
fn is_plain(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && (text.chars()).all(|c| c.is_ascii_alphanumeric() || "._-+!".contains(c))
}

/// The interpreters that may stand for the recorded one, the nearest first.
pub(super) fn interpreters(needs: &PythonNeeds) -> Vec<String> {
    let version = needs.version.iter().filter(|it| is_plain(it));
    let exact = version.map(|version| format!("python{version}"));
    exact.chain(["python3".into(), "python".into()]).collect()
}

/// Those of the user's settings for package indexes that hold no credential, since a package's build may read them.
pub(super) fn index_settings() -> impl Iterator<Item = (String, String)> {
    let set = INDEX_SETTINGS.iter();
    let set = set.filter_map(|name| Some((name.to_string(), env::var(name).ok()?)));
    set.filter(|(_, value)| credentials::find(value).is_empty() && !value.contains('@'))
}

/// Runs commands for one tool as its setup would be run.
struct Installer<'a> {
    context: Context<'a>,
    executor: Box<dyn Executor>,
    spec: Spec,
    log: &'a mut String,
}

impl Installer<'_> {
    /// Tries each of `ways` whose program is here, until all the commands of one succeed. If none does, it
    /// gives the first failure.
    fn first_of(&mut self, ways: Vec<Vec<Vec<String>>>) -> Result<Result<(), String>, RunError> {
        let mut failure = None;
        for way in ways {
            let program = way.first().and_then(|command| command.first());
            if program.is_none_or(|it| self.context.project.found(&self.spec, it).is_none()) {
                continue;
            }
            self.spec.setup = way;
            match setup::set_up(&mut *self.executor, self.context, &self.spec, self.log) {
                Ok(()) => return Ok(Ok(())),
                Err(RunError::Tool { problem, .. }) => failure = failure.or(Some(problem)),
                Err(other) => return Err(other),
            }
        }
        Ok(Err(failure.unwrap_or("Python was not found".into())))
    }
}

fn words(fixed: &[&str], more: &[String]) -> Vec<String> {
    let fixed = fixed.iter().map(ToString::to_string);
    fixed.chain(more.iter().cloned()).collect()
}

/// The ways to install `wanted` for the interpreter `python`, the quickest first.
fn installations(python: &str, wanted: &[String]) -> Vec<Vec<Vec<String>>> {
    let uv = [
        "uv",
        "pip",
        "install",
        "--no-deps",
        "--compile-bytecode",
        "--link-mode=copy",
        "--python",
        python,
    ];
    let install = ["install", "--no-deps", "--disable-pip-version-check"];
    let pip = |before: &[&str]| words(&[before, &install].concat(), wanted);
    let mut ways = vec![
        vec![words(&uv, wanted)],
        vec![pip(&["python3", "-m", "pip", "--python", python])],
        vec![
            words(&[python, "-m", "ensurepip"], &[]),
            pip(&[python, "-m", "pip"]),
        ],
    ];
    // uv would pass over an index that only pip was told of, and ask the public one.
    let is_for_pip = |name: &str| matches!(name, "PIP_INDEX_URL" | "PIP_NO_INDEX");
    if index_settings().any(|(name, _)| is_for_pip(&name)) {
        ways.remove(0);
    }
    ways
}

/// The arguments that install all of `needs` for a tool whose project is `project`, in the checkout at `top`.
fn wanted(needs: &PythonNeeds, project: &Project, top: &Path) -> Result<Vec<String>, RunError> {
    let mut texts = needs.packages.iter().flat_map(|it| [&it.name, &it.version]);
    if let Some(text) = texts.find(|text| !is_plain(text)) {
        let problem = format!("{text:?} is no name or version of a Python package");
        return Err(RunError::unreplayable(problem));
    }
    let mut wanted = requirements(needs);
    for name in &needs.projects {
        let place = confined_join(top, &project.folder, name.as_ref()).ok_or_else(|| {
            RunError::unreplayable(format!(
                "its Python package {name:?} lies outside its repository"
            ))
        })?;
        wanted.extend(place.is_dir().then(|| "-e".to_owned()));
        wanted.push(format!("{{project}}/{name}"));
    }
    Ok(wanted)
}

/// Builds the environment that `spec` `needs` in the checkout at `top`, points `spec` at it, and gives its
/// folder. There is none if nothing can be installed, and this machine's Python has the very packages.
pub(super) fn build(
    context: Context<'_>,
    spec: &mut Spec,
    needs: &PythonNeeds,
    top: &Path,
    log: &mut String,
) -> Result<Option<PathBuf>, RunError> {
    let project = context.project.of(spec);
    let is_own = |name: &&String| !name.starts_with(['/', '{']);
    let name = needs
        .folder
        .as_ref()
        .filter(is_own)
        .cloned()
        .unwrap_or_else(|| {
            let digest = Digest::of(format!("{needs:?} {}", spec.setup.is_empty()));
            format!(".replay/python-{}", digest.short())
        });
    let folder = confined_join(top, &project.folder, name.as_ref())
        .filter(|folder| !project.folder.starts_with(folder))
        .ok_or_else(|| {
            RunError::unreplayable("its Python environment lies outside its repository")
        })?;
    let mut wanted = wanted(needs, project, top)?;
    // The tool's own setup may install more.
    let has_pip = needs.packages.iter().any(|package| package.name == "pip");
    wanted.extend((!spec.setup.is_empty() && !has_pip).then(|| "pip".to_owned()));

    let step = format!("the Python packages of {}", spec.name);
    context.begin(Step::Setup(&step));
    let place = format!("{{project}}/{name}");
    let mut installer = Installer {
        context,
        executor: setup::executor(context)?,
        spec: Spec {
            env: index_settings().collect(),
            secrets: Vec::new(),
            ..spec.clone()
        },
        log,
    };
    let is_new = !folder.join("pyvenv.cfg").exists();
    let make = |python: &String| vec![words(&[python, "-m", "venv", "--without-pip", &place], &[])];
    let mut result = match is_new {
        true => installer.first_of(interpreters(needs).iter().map(make).collect())?,
        false => Ok(()),
    };
    if result.is_ok() && !wanted.is_empty() {
        result = installer.first_of(installations(&format!("{place}/bin/python"), &wanted))?;
    }
    if let Err(failure) = result {
        let check = words(&["python3", "-c", HAS_ALL], &requirements(needs));
        installer.spec.env = spec.env.clone();
        let may_do = needs.folder.is_none() && needs.projects.is_empty();
        if !may_do || installer.first_of(vec![vec![check]])?.is_err() {
            let packages = [requirements(needs), needs.projects.clone()]
                .concat()
                .join(" ");
            let problem =
                format!("its Python packages ({packages}) could not be installed: {failure}");
            return Err(RunError::tool(&spec.name, problem));
        }
        context.warn(Warning::OwnPackages(spec.name.clone()));
        if is_new {
            scratch::remove(&folder)?;
        }
        return Ok(None);
    }
    if let Some(was) = needs.folder.as_ref().filter(|was| !is_own(was)) {
        redirect(spec, was, &place);
    }
    if let Some(path) = spec
        .env
        .get_mut("PATH")
        .filter(|path| !path.contains(&name))
    {
        *path = format!("{place}/bin:{path}");
    }
    Ok(Some(folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_cannot_pass_a_flag_or_an_address_as_a_package() {
        for text in ["six", "ruamel.yaml", "1!2.0rc1+cpu", "typing-extensions"] {
            assert!(is_plain(text), "{text}");
        }
        for text in [
            "",
            "--pre",
            "-r",
            "a @ https://example.org/a",
            "./a",
            "a;b",
            "a b",
        ] {
            assert!(!is_plain(text), "{text}");
        }
    }
}
