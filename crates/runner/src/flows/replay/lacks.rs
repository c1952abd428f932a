//! What a replay lacks, or found that it could not run. Neither says anything of the claim.

use std::collections::BTreeMap;
use std::path::Path;

use benchclaim_claim::{Needs, Pins, Plan, Record, Spec, UsedFile};
use benchclaim_gate::{Standing, ToolEvidence};
use benchclaim_types::text::printable;

use super::python;
use crate::base::RunError;
use crate::base::paths::first_few;
use crate::site::Project;
use crate::site::installations::is_searched;
use crate::site::obstacles::has_setup;
use crate::site::pins::pinned;

/// What the line says that a replay must provide for a tool with these `pins`.
pub(super) fn needs_in(pins: &Pins) -> Option<&Needs> {
    pins.traced.as_ref().map(|traced| &traced.needs)
}

/// Whether the file `path` lies in the Python environment that a replay makes anew for a tool with these `needs`.
pub(super) fn is_in_environment(needs: &Needs, path: &str) -> bool {
    let folder = needs.python.as_ref().and_then(|it| it.folder.as_ref());
    let path = path
        .trim_start_matches("{project}/")
        .trim_start_matches("./");
    folder.is_some_and(|folder| Path::new(path).starts_with(folder))
}

/// The tools and helpers on which the verdict of `plan` depends.
pub(super) fn needed(plan: &Plan) -> impl Iterator<Item = (&Spec, &Pins)> {
    pinned(plan).filter(|(spec, _)| {
        let mut tools = plan.tools.iter();
        !tools.any(|tool| tool.spec.name == spec.name && tool.standing == Standing::Context)
    })
}

/// The programs that only describe the machine. Libraries ask them if they are there, and go on if not.
const DESCRIBERS: [&str; 4] = ["lsb_release", "lscpu", "nvidia-smi", "uname"];

/// Whether `spec` only probed for the program `name`, which it was seen to start.
fn is_probed(spec: &Spec, pins: &Pins, name: &str) -> bool {
    // Pip puts the version of rustc into its user agent. A build would start cargo too.
    let mut packages = pins.traced.iter().flat_map(|traced| &traced.packages);
    let is_pips = name == "rustc" && packages.any(|package| package.name == "pip");
    let is_named = spec.texts().iter().any(|text| text.contains(name));
    (is_pips || DESCRIBERS.contains(&name)) && !is_named
}

/// The programs that `spec` takes from the machine, beside those of its setup.
pub(super) fn programs_of<'a>(spec: &'a Spec, pins: &'a Pins) -> Vec<&'a str> {
    let python = needs_in(pins).and_then(|needs| needs.python.as_ref());
    let is_pythons = |word: &str| {
        python.is_some_and(|python| {
            python.programs.iter().any(|name| name == word)
                || word.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit()) == "python"
        })
    };
    let first = spec.commands().filter_map(|command| command.first());
    let traced = needs_in(pins).into_iter().flat_map(|needs| &needs.programs);
    let traced = traced.filter(|name| !is_probed(spec, pins, name));
    let mut words: Vec<_> = first.chain(traced).map(String::as_str).collect();
    words.retain(|word| is_searched(word) && !is_pythons(word));
    words.sort_unstable();
    words.dedup();
    words
}

/// What the line knows of the program `name` of `spec`.
fn recorded(spec: &Spec, pins: &Pins, name: &str) -> String {
    let asked = spec.version_command.iter().flatten();
    let is_asked = asked.flat_map(|it| it.split(' ')).any(|word| word == name);
    let is_main = spec.command.first().is_some_and(|word| word == name);
    let named = pins.programs.iter().map(|pin| (&pin.path, pin.sha256));
    let traced = pins.traced.iter().flat_map(|traced| &traced.files);
    let mut hashes = named.chain(traced.map(|file| (&file.path, file.sha256)));
    match pins.version.as_ref().filter(|_| is_asked || is_main) {
        Some(version) => format!("which was {version:?}"),
        None => match hashes.find(|(path, _)| *path == name) {
            Some((_, hash)) => format!("of which only the hash {} is recorded", hash.short()),
            None => "of which no version is recorded".into(),
        },
    }
}

/// Refuses, and lists them all, if this machine lacks programs that `plan` needs. `builds` are those that the
/// replay itself runs. A tool that `may_install` its own programs is passed over but for its setup.
pub(super) fn require_programs(
    project: &Project,
    plan: &Plan,
    builds: &[&str],
    may_install: &dyn Fn(&Spec) -> bool,
) -> Result<(), RunError> {
    let mut missing = BTreeMap::<String, String>::new();
    for (spec, pins) in needed(plan) {
        let is_missing = |name: &&str| project.found(spec, name).is_none();
        let is_here = plan.conditions.container.is_none();
        let mut names = programs_of(spec, pins);
        names.retain(|_| is_here && !may_install(spec));
        let python = needs_in(pins).and_then(|needs| needs.python.as_ref());
        let python = python.filter(|_| is_here);
        let first = spec.setup.first().and_then(|command| command.first());
        let first = first.map(String::as_str).filter(|word| is_searched(word));
        names.extend(first.filter(|it| python.is_none() || !matches!(*it, "pip" | "python")));
        for name in names
            .into_iter()
            .chain(builds.iter().copied())
            .filter(is_missing)
        {
            let about = format!("{}, for {}", recorded(spec, pins, name), spec.name);
            missing.entry(name.to_owned()).or_insert(about);
        }
        let lacks_all = |names: Vec<String>| names.iter().all(|name| is_missing(&name.as_str()));
        if let Some(python) = python.filter(|python| lacks_all(python::interpreters(python))) {
            let version = python.version.as_deref().unwrap_or("3");
            let about = format!("which was Python {version}, for {}", spec.name);
            missing.insert("python3".into(), about);
        }
    }
    let rows = missing
        .iter()
        .map(|(name, about)| format!("{name}, {about}"));
    refuse(
        "this machine lacks programs that it needs; install them",
        rows,
    )
}

/// Refuses if there are any `rows` of what is wrong.
fn refuse(problem: &str, rows: impl Iterator<Item = String>) -> Result<(), RunError> {
    let rows: String = rows.map(|row| format!("\n  {}", printable(&row))).collect();
    match rows.is_empty() {
        true => Ok(()),
        false => Err(RunError::CouldNotRun(format!("{problem}:{rows}"))),
    }
}

/// Refuses if a file that a tool read is not here, once all is set up. A tool may go on without it, and
/// then do other work. `used` gives all that a tool read, and `is_shown` whether it would see such a file.
pub(super) fn require_files(
    project: &Project,
    plan: &Plan,
    used: &dyn Fn(&Spec, &Pins) -> Vec<UsedFile>,
    is_shown: &dyn Fn(&Spec, &UsedFile) -> bool,
) -> Result<(), RunError> {
    let mut rows = Vec::new();
    for (spec, pins) in needed(plan) {
        let needs = needs_in(pins).cloned().unwrap_or_default();
        // A build may name its files otherwise each time.
        let mut files = used(spec, pins);
        files.retain(|file| {
            file.is_own() && !has_setup(plan) && !is_in_environment(&needs, &file.path)
        });
        let is_lacking = |file: &UsedFile| {
            let place = project.place_of(spec, file);
            !place.is_some_and(|path| path.exists()) || !is_shown(spec, file)
        };
        let lacking = files.into_iter().chain(needs.files).filter(is_lacking);
        let names = first_few(lacking.map(|file| file.path));
        rows.extend((!names.is_empty()).then(|| format!("{}: {}", spec.name, names.join(", "))));
    }
    let problem =
        "files that its tools read are neither in its source nor here; ask its author for a bundle";
    refuse(problem, rows.into_iter())
}

/// Refuses a confined `replay` in which a tool failed clips that it did in the `original`, because it was
/// not allowed to write. That is the doing of the confinement.
pub(super) fn require_no_barred_write(original: &Record, replay: &Record) -> Result<(), RunError> {
    let mut rows = BTreeMap::new();
    let parts = (original.evidence.parts().into_iter()).zip(replay.evidence.parts());
    for ((_, was), (_, now)) in parts.filter(|_| replay.plan.conditions.confined.is_some()) {
        let is_worse = |now: &&ToolEvidence| {
            let did_better = |was: &ToolEvidence| was.clips.failed < now.clips.failed;
            now.standing != Standing::Context
                && was
                    .iter()
                    .any(|was| was.name == now.name && did_better(was))
        };
        for now in now.iter().filter(is_worse) {
            let mut faults = now.faults.iter().map(|fault| &fault.detail);
            let barred = faults.find(|it| it.to_lowercase().contains("read-only file system"));
            rows.extend(barred.map(|it| (&now.name, benchclaim_types::text::single_spaced(it))));
        }
    }
    let rows = rows.iter().map(|(name, fault)| format!("{name}: {fault}"));
    let problem =
        "its tools write where confinement forbids it; if you trust them, use --unconfined";
    refuse(problem, rows)
}

/// Refuses the `replay` if a tool that worked in the `original` gave no output at all. Nothing was then
/// measured of that tool, so nothing is refuted.
pub(super) fn require_outputs(original: &Record, replay: &Record) -> Result<(), RunError> {
    let answered = |tool: &ToolEvidence| {
        [tool.clips.good, tool.clips.wrong, tool.clips.unstable]
            .iter()
            .any(|count| *count > 0)
    };
    let mut rows = BTreeMap::new();
    let parts = original
        .evidence
        .parts()
        .into_iter()
        .zip(replay.evidence.parts());
    for ((_, was), (_, now)) in parts.filter(|_| !replay.evidence.interrupted) {
        for now in now
            .iter()
            .filter(|it| it.standing != Standing::Context && !answered(it))
        {
            if was.iter().any(|was| was.name == now.name && answered(was)) {
                let fault = now.faults.first().map(|fault| fault.detail.as_str());
                let fault =
                    benchclaim_types::text::single_spaced(fault.unwrap_or("no clip was run"));
                rows.entry(&now.name).or_insert(fault);
            }
        }
    }
    let rows = rows.iter().map(|(name, fault)| format!("{name}: {fault}"));
    refuse("tools that worked for its author gave no output here", rows)
}
