//! The commands of a race as tables of `bench.toml`.

use std::env;
use std::path::Path;

use benchclaim_types::Nanos;
use benchclaim_types::text::{counted, single_spaced};
use toml::Value;

use super::flags::{Entrants, Race};
use super::line;
use crate::base::RunError;
use crate::base::paths::relative;
use crate::plan::config::PYTHON_EXPRESSIONS;

/// The variables that every command has, or that its shell sets.
const ALWAYS_SET: [&str; 10] = [
    "IFS",
    "LANG",
    "LC_ALL",
    "OLDPWD",
    "PATH",
    "PWD",
    "PYTHONHASHSEED",
    "SHLVL",
    "TZ",
    "_",
];

/// One command of a race, with all that its table says.
#[derive(Clone)]
pub(crate) struct Entrant {
    pub(crate) name: String,
    task: &'static str,
    /// The keys of its table after the name and the task, in order.
    keys: Vec<(&'static str, Value)>,
}

impl Entrant {
    /// Gives `key` another value, or with `None` takes it out.
    pub(crate) fn set(&mut self, key: &'static str, value: Option<impl Into<Value>>) {
        self.keys.retain(|(own, _)| *own != key);
        self.keys.extend(value.map(|value| (key, value.into())));
    }

    pub(crate) fn set_timeout(&mut self, timeout: Option<Nanos>) {
        let spell = |time: Nanos| format!("{}s", time.as_secs_f64());
        self.set("timeout", timeout.map(spell));
    }

    /// Its table, as an engine's or else a reference's.
    pub(crate) fn table(&self, is_engine: bool) -> String {
        let head = [
            ("name", Value::from(&*self.name)),
            ("task", self.task.into()),
        ];
        let keys = head.iter().chain(&self.keys);
        let keys: String = keys
            .map(|(key, value)| format!("{key} = {value}\n"))
            .collect();
        format!(
            "\n[[{}]]\n{keys}",
            if is_engine { "engine" } else { "reference" }
        )
    }
}

impl Race {
    /// The one of `given` that belongs to each command.
    fn for_each<'a>(
        &self,
        flag: &str,
        given: &'a [String],
    ) -> Result<Vec<Option<&'a String>>, RunError> {
        match (given, self.lines.len()) {
            ([] | [_], count) => Ok(vec![given.first(); count]),
            (_, count) if given.len() == count => Ok(given.iter().map(Some).collect()),
            (_, count) => Err(RunError::config(
                flag,
                format!(
                    "it is given {} times for {}; give it once for all, or once for each",
                    given.len(),
                    counted(count, "command")
                ),
            )),
        }
    }

    /// A name for each command: the user's, or else its program's, or else the whole line.
    fn tool_names(&self) -> Result<Vec<String>, RunError> {
        let program = |line: &String| match self.kind {
            Entrants::Python => line::function_name(line),
            Entrants::Commands | Entrants::Servers(_) => line::program_name(line),
        };
        let programs: Vec<_> = self.lines.iter().map(program).collect();
        let are_telling = (0..programs.len())
            .all(|at| programs[at].is_some() && !programs[..at].contains(&programs[at]));
        let mut names: Vec<String> = Vec::new();
        for ((given, program), line) in self
            .for_each("--command-name", &self.names)?
            .into_iter()
            .zip(programs)
            .zip(&self.lines)
        {
            let given = given.filter(|name| !name.trim().is_empty()).cloned();
            let name = given
                .or(program.filter(|_| are_telling))
                .unwrap_or_else(|| single_spaced(line));
            let mut tries = (1..).map(|nth| {
                if nth == 1 {
                    name.clone()
                } else {
                    format!("{name} ({nth})")
                }
            });
            let free = tries.find(|name| !names.contains(name));
            names.extend(free);
        }
        Ok(names)
    }

    /// Refuses a line that reads a variable which it will not get, or that names the `input` itself and not its copy.
    fn check_line(&self, text: &str, project: &Path, input: Option<&Path>) -> Result<(), String> {
        let is_withheld = |name: &String| {
            env::var_os(name).is_some()
                && !self.env.contains_key(name)
                && !ALWAYS_SET.contains(&name.as_str())
        };
        let mut variables = line::variables(text).into_iter().filter(|_| !self.no_shell);
        if let Some(name) = variables.find(is_withheld) {
            return Err(format!(
                "commands get none of your variables, so that a result does not depend on your shell; pass this one with --env {name}"
            ));
        }
        let Some(input) = input else {
            return Ok(());
        };
        let is_original = |word: &String| {
            let word = word.replace("{project}", &project.to_string_lossy());
            let path = project.join(&word);
            (input.is_file() || Path::new(&word).is_absolute())
                && path
                    .ancestors()
                    .find_map(|it| it.canonicalize().ok())
                    .is_some_and(|it| it.starts_with(input))
        };
        match line::possible_paths(text).into_iter().find(is_original) {
            Some(word) if input.is_file() => Err(format!(
                "{word:?} is your own file, and commands work on a copy of it; write {{input}} in its place"
            )),
            Some(word) => Err(format!(
                "{word:?} is in your own folder, and commands run in a copy of that; write the path from that folder"
            )),
            None => Ok(()),
        }
    }

    /// The command of `text`, which runs beside the `input`, or in it if that is a folder.
    /// One that `is_untimed` may start a program that is yet to be made.
    fn command(
        &self,
        text: &str,
        project: &Path,
        input: Option<&Path>,
        is_untimed: bool,
    ) -> Result<Vec<String>, RunError> {
        let refuse = |why: &str| RunError::config(format!("the command {text:?}"), why);
        self.check_line(text, project, input)
            .map_err(|why| refuse(&why))?;
        let mut words = line::command(text, &self.cases, self.no_shell).map_err(refuse)?;
        let is_relative = words[0].contains('/') && !words[0].starts_with(['/', '{']);
        let folder = input.filter(|it| it.is_dir());
        let is_in_folder = folder.is_some_and(|it| it.join(&words[0]).is_file());
        let is_unmade = !project.join(&words[0]).is_file();
        if is_relative && is_untimed && (is_in_folder || is_unmade) {
            words.insert(0, "env".into());
        } else if is_relative && (is_in_folder || (is_unmade && folder.is_some())) {
            words[0] = format!("{{input}}/{}", words[0].trim_start_matches("./"));
        }
        Ok(words)
    }

    /// The command that has Python time the expression `text`.
    fn expression(&self, text: &str) -> Result<Vec<String>, RunError> {
        let setup = self.setup.as_deref();
        if self.input.is_none() && setup.is_some_and(|it| it.contains("{input}")) {
            let problem = "nothing stands for {input}; give a file or a folder with --in";
            return Err(RunError::config("--setup", problem));
        }
        let words = ["python3"].into_iter().chain(PYTHON_EXPRESSIONS);
        let words = words.chain(setup.into_iter().flat_map(|code| ["--setup", code]));
        Ok(words.chain(["--", text]).map(Into::into).collect())
    }

    /// The command of the server `text`.
    fn server(&self, text: &str, project: &Path) -> Result<Vec<String>, RunError> {
        if let Some(name) = self.cases.named_in(text) {
            let problem = format!(
                "one server answers all cases, so it has no {{{name}}}; put that in the path or a header, or race a command for each value"
            );
            return Err(RunError::config(format!("the command {text:?}"), problem));
        }
        self.command(text, project, None, false)
    }

    /// What every table has of the user's variables.
    fn variables(&self) -> [(&'static str, Option<Value>); 2] {
        let set = self
            .env
            .iter()
            .filter_map(|(name, value)| Some((name.clone(), value.clone()?.into())));
        let passed = self.env.iter().filter(|(_, value)| value.is_none());
        let (set, passed) = (
            toml::Table::from_iter(set),
            Vec::from_iter(passed.map(|it| it.0.as_str())),
        );
        [
            ("env", (!set.is_empty()).then(|| set.into())),
            ("secrets", (!passed.is_empty()).then(|| passed.into())),
        ]
    }

    /// The command that `flag` gives to be run once, in `project`.
    fn once(&self, flag: &str, text: &str, project: &Path) -> Result<Value, RunError> {
        if let Some(name) = self.cases.named_in(text) {
            let problem = format!(
                "it runs once for all cases, since they take turns, so it has no {{{name}}}; use --prepare, which runs before each run"
            );
            return Err(RunError::config(flag, problem));
        }
        self.command(text, project, None, true).map(Into::into)
    }

    /// A tool whose `setup` is what `flag` gives to be run once.
    pub(crate) fn errand(
        &self,
        flag: &str,
        text: &str,
        project: &Path,
    ) -> Result<Entrant, RunError> {
        let command = self.once(flag, text, project)?;
        let mut errand = Entrant {
            name: flag.to_owned(),
            task: "output",
            keys: vec![("command", command.clone()), ("setup", command)],
        };
        self.variables()
            .into_iter()
            .for_each(|(key, value)| errand.set(key, value));
        Ok(errand)
    }

    /// Each command, as it runs with `project` for the folder of `bench.toml`.
    pub(crate) fn entrants(&self, project: &Path) -> Result<Vec<Entrant>, RunError> {
        let input = self.clip_input()?;
        let (input, mut entrants) = (input.as_deref(), Vec::new());
        let (prepares, checks) = (
            self.for_each("--prepare", &self.prepare)?,
            self.for_each("--check", &self.check)?,
        );
        let untimed = |text: Option<&String>| {
            let text = text.filter(|text| !text.trim().is_empty());
            text.map(|text| self.command(text, project, input, true).map(Value::from))
                .transpose()
        };
        for (index, (name, text)) in self.tool_names()?.into_iter().zip(&self.lines).enumerate() {
            let mut needs_input = [text].into_iter().chain(prepares[index]);
            if let Some(text) = needs_input.find(|text| input.is_none() && text.contains("{input}"))
            {
                let problem = "nothing stands for {input}; give a file or a folder with --in";
                return Err(RunError::config(format!("the command {text:?}"), problem));
            }
            let setup = self.setup_command().filter(|_| index == 0);
            let (key, mut command, cwd) = match self.kind {
                Entrants::Commands => {
                    let cwd = input.is_some_and(Path::is_dir).then(|| "{input}".into());
                    ("command", self.command(text, project, input, false)?, cwd)
                }
                Entrants::Python => ("function_command", self.expression(text)?, None),
                Entrants::Servers(_) => {
                    let folder = self.input.as_ref().filter(|it| it.is_dir());
                    let folder = folder.map(|it| it.canonicalize().map_err(RunError::io(it)));
                    let cwd = folder.transpose()?.map(|it| relative(project, &it));
                    ("server_command", self.server(text, project)?, cwd)
                }
            };
            let allowed = self.exit_codes.as_deref();
            let allowed = allowed.map(|codes| line::mind_statuses(&mut command, codes));
            let keys = [
                (key, Some(command.into())),
                (
                    "cwd",
                    cwd.filter(|it: &String| !it.is_empty()).map(Into::into),
                ),
                ("writes_input", self.writes.then_some(true.into())),
                ("prepare", untimed(prepares[index])?),
                ("check_command", untimed(checks[index])?),
                ("exit_codes", allowed.map(Into::into)),
                (
                    "setup",
                    setup
                        .map(|it| self.once("--setup", it, project))
                        .transpose()?,
                ),
            ];
            let keys = keys.into_iter().chain(self.variables());
            let keys = keys
                .filter_map(|(key, value)| Some((key, value?)))
                .collect();
            let task = self.task();
            entrants.push(Entrant { name, task, keys });
        }
        Ok(entrants)
    }
}
