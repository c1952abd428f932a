//! All that a line asks to run, fetch and see, for the user to agree to first.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use benchclaim_claim::{Pins, Plan, Spec};
use benchclaim_ledger::Id;
use benchclaim_types::Digest;
use benchclaim_types::text::printable;
use serde::Serialize;

use super::lacks::{needs_in, programs_of};
use super::python;
use crate::flows::own_build;
use crate::site::download::origin_of;
use crate::site::pins::pinned;

/// What a replay will do. It is made from the line alone, with nothing run or fetched.
#[derive(Debug, Serialize)]
pub struct Consent {
    /// The line.
    pub line: Id,
    /// What `--allow` takes. It covers the line's id and all that is listed here.
    pub digest: Digest,
    fetches: Vec<String>,
    /// The programs that this machine must have.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    programs: BTreeSet<String>,
    /// The Python packages that are installed for each tool, into an environment of the replay's own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    packages: Vec<String>,
    /// Commands that may use the network.
    setup: Vec<Command>,
    /// Commands that run confined.
    commands: Vec<Command>,
    mounts: Vec<String>,
    conditions: serde_json::Value,
}

#[derive(Debug, Serialize)]
struct Command {
    tool: String,
    purpose: &'static str,
    argv: Vec<String>,
    env: Vec<String>,
    secrets: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cwd: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    settings: Option<String>,
}

impl Command {
    fn new(spec: &Spec, purpose: &'static str, argv: &[String]) -> Self {
        Self {
            tool: spec.name.clone(),
            purpose,
            argv: argv.to_vec(),
            env: spec
                .env
                .iter()
                .map(|(name, value)| format!("{name}={value}"))
                .collect(),
            secrets: spec.secrets.clone(),
            cwd: spec
                .cwd
                .clone()
                .filter(|_| matches!(purpose, "run" | "run in a scenario" | "prepare" | "check")),
            settings: (!spec.settings.is_empty())
                .then(|| serde_json::Value::from(spec.settings.clone()).to_string()),
        }
    }
}

impl Consent {
    /// What a replay of `plan`, from the line `line`, will do.
    pub fn of(line: Id, plan: &Plan) -> Self {
        let source = plan.source.iter().map(|source| match &source.repository {
            Some(url) => format!(
                "the source: commit {:?} of {url:?}, or of --from, with its submodules",
                source.commit
            ),
            None => format!(
                "the source: commit {:?} of --from, or of the repository here, with its submodules",
                source.commit
            ),
        });
        let baseline = plan.tools.iter().filter_map(|tool| tool.spec.at.as_ref());
        let source = source
            .chain(baseline.map(|at| format!("the baseline: commit {:?} of the same", at.commit)));
        let corpus = plan
            .corpus
            .sources
            .iter()
            .map(|source| format!("missing corpus files: {source}"));
        let mut consent = Self {
            line,
            digest: Digest([0; 32]),
            fetches: source.chain(corpus).collect(),
            programs: BTreeSet::new(),
            packages: Vec::new(),
            setup: Vec::new(),
            commands: Vec::new(),
            mounts: [
                "read-only: the system's folders, each program's own installation, and bench",
                "read-only: the repository, less its corpus and git history",
                "read-only: copies of the inputs",
                "writable: a scratch folder",
            ]
            .map(String::from)
            .into(),
            conditions: serde_json::to_value(&plan.conditions).unwrap_or_default(),
        };
        if let Some(spec) = pinned(plan)
            .map(|(spec, _)| spec)
            .find(|spec| own_build::is_named_by(spec))
            .or(own_build::user_in(plan))
        {
            let build = Command::new(
                spec,
                "build {bench}, if the source has it",
                &own_build::COMMAND.map(String::from),
            );
            consent.setup.push(Command {
                env: Vec::new(),
                secrets: Vec::new(),
                settings: None,
                ..build
            });
        }
        let is_lent =
            |spec: &Spec| spec.writes_input || spec.prepare.is_some() || spec.cwd.is_some();
        let lent = plan.tools.iter().any(|tool| is_lent(&tool.spec));
        (consent.mounts)
            .extend(lent.then(|| "writable: the copy of an input that a tool works in".into()));
        let gpus = "devices: this machine's GPUs, and through them their driver";
        (consent.mounts).extend(plan.conditions.gpu.then(|| gpus.into()));
        let helpers = plan.helpers.iter().map(|helper| &helper.spec);
        plan.tools
            .iter()
            .filter(|tool| tool.pins.is_some())
            .map(|tool| &tool.spec)
            .chain(helpers)
            .for_each(|spec| consent.add(spec));
        for scenario in &plan.scenarios {
            for tool in plan.tools.iter().filter(|tool| tool.pins.is_some()) {
                let argv = plan.command_in(scenario, tool);
                (consent.commands).push(Command::new(&tool.spec, "run in a scenario", &argv));
            }
        }
        let scripts = pinned(plan)
            .flat_map(|(_, pins)| &pins.programs)
            .map(|pin| &pin.path);
        consent.mount(scripts);
        for (spec, pins) in pinned(plan).filter(|_| plan.conditions.container.is_none()) {
            consent.provide(spec, pins);
        }
        consent.digest = Digest::of(serde_json::to_string(&consent).unwrap_or_default());
        consent
    }

    /// Whether anything is built, which happens outside any container.
    pub fn has_setup(&self) -> bool {
        !self.setup.is_empty() || !self.packages.is_empty()
    }

    /// Lists what a replay provides for `spec` on this machine.
    fn provide(&mut self, spec: &Spec, pins: &Pins) {
        (self.programs).extend(programs_of(spec, pins).into_iter().map(String::from));
        let Some(needs) = needs_in(pins) else { return };
        self.mount(
            needs
                .files
                .iter()
                .filter(|it| !it.is_own())
                .map(|it| &it.path),
        );
        if let Some(python) = &needs.python {
            let own = python
                .projects
                .iter()
                .map(|it| format!("{it:?} of the source"));
            let mut all: Vec<_> = python::requirements(python)
                .into_iter()
                .chain(own)
                .collect();
            all.extend((!spec.setup.is_empty()).then(|| "pip, for its setup".into()));
            all.extend(all.is_empty().then(|| "no packages".into()));
            let version = python.version.as_deref().unwrap_or("3");
            (self.packages).push(format!(
                "{:?}, Python {version}: {}",
                spec.name,
                all.join(", ")
            ));
        }
    }

    fn add(&mut self, spec: &Spec) {
        for command in &spec.setup {
            self.setup.push(Command::new(spec, "setup", command));
        }
        for (purpose, command) in [
            ("run", Some(&spec.command)),
            ("prepare", spec.prepare.as_ref()),
            ("check", spec.check_command.as_ref()),
            ("decode", spec.decode_command.as_ref()),
            (
                "with {setting} as each of",
                Some(&spec.ladder).filter(|it| !it.is_empty()),
            ),
            ("version", spec.version_command.as_ref()),
        ] {
            self.commands
                .extend(command.map(|it| Command::new(spec, purpose, it)));
        }
        self.mount(spec.files.keys());
        for (path, source) in &spec.sources {
            let fetch = origin_of(source)
                .map(|origin| format!("the file {path:?}, if it is missing: {origin}"));
            self.fetches
                .extend(fetch.filter(|it| !self.fetches.contains(it)));
        }
    }

    /// Lists those of `paths` that lie outside the project.
    fn mount<'a>(&mut self, paths: impl Iterator<Item = &'a String>) {
        let outside = |path: &&String| {
            Path::new(path).is_absolute()
                || path.contains("{home}")
                || path.contains("{tmp-folder}")
                || path.contains("{install:")
                || path.contains("..")
                || path.contains("{secret:")
        };
        for mount in paths
            .filter(outside)
            .map(|path| format!("read-only: {path:?}"))
        {
            if !self.mounts.contains(&mount) {
                self.mounts.push(mount);
            }
        }
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "  {:?}, {}: {:?}", self.tool, self.purpose, self.argv)?;
        if let Some(folder) = &self.cwd {
            writeln!(f, "      in {folder:?}")?;
        }
        for variable in &self.env {
            writeln!(f, "      with {variable:?}")?;
        }
        if let Some(settings) = &self.settings {
            writeln!(f, "      with the settings {}", printable(settings))?;
        }
        for name in &self.secrets {
            writeln!(f, "      with YOUR secret {name:?}")?;
        }
        Ok(())
    }
}

/// Every text from the line is quoted or escaped, so none can hide or fake a row.
impl fmt::Display for Consent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |f: &mut fmt::Formatter<'_>, title: &str, rows: &[String]| {
            let nothing = if rows.is_empty() { " nothing" } else { "" };
            writeln!(f, "\n{title}{nothing}")?;
            rows.iter()
                .try_for_each(|row| writeln!(f, "  {}", printable(row)))
        };
        writeln!(
            f,
            "A replay of line {} runs its author's commands.",
            self.line.short()
        )?;
        list(f, "It fetches:", &self.fetches)?;
        if !self.programs.is_empty() {
            let names = Vec::from_iter(self.programs.iter().map(|name| format!("{name:?}")));
            list(f, "It needs these programs here:", &[names.join(", ")])?;
        }
        if !self.packages.is_empty() {
            let title = "It installs into Python environments of its own, with uv or pip, confined as setup is:";
            list(f, title, &self.packages)?;
        }
        if !self.setup.is_empty() {
            writeln!(
                f,
                "\nSetup runs confined, in a home of its own, and may use the network and read your toolchains (unless --unconfined):"
            )?;
            self.setup.iter().try_for_each(|command| command.fmt(f))?;
        }
        writeln!(
            f,
            "\nMeasured commands run confined, with no network and no home folder (unless --unconfined):"
        )?;
        self.commands
            .iter()
            .try_for_each(|command| command.fmt(f))?;
        list(f, "They see these mounts:", &self.mounts)?;
        let conditions = self.conditions.as_object().into_iter().flatten();
        let conditions: Vec<_> = conditions
            .filter(|(key, value)| *key != "confined" && !value.is_null())
            .map(|(key, value)| format!("{key}: {value}"))
            .collect();
        if !conditions.is_empty() {
            list(f, "Under these conditions:", &conditions)?;
        }
        write!(f, "\nPlan digest: {}", self.digest)
    }
}
