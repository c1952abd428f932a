//! From the files that each tool used to what a replay must provide, and to what it could not.

use std::collections::{BTreeMap, BTreeSet};

use benchclaim_claim::{Needs, Plan, PythonNeeds, Record, Replayable, Spec, UsedAs, UsedFile};
use benchclaim_types::Bytes;

use crate::measure::{Sight, Used};
use crate::site::obstacles::{DOUBT, has_setup, listed, setup_names};
use crate::site::supply::Supply;

/// How many files that only its author has a line names for each tool.
pub(crate) const MOST_LACKING: usize = 100;

/// What a reason calls the packages that no index is known to have.
pub(crate) const LOCAL_PACKAGES: &str = "Python packages that came from a folder or an address";

/// What a reason says of a tool that reads files for which [`is_a_setting`] holds.
pub(crate) const SETTINGS: &str = "reads your own settings";

/// What a reason says of a tool that changes files of the repository while it is measured.
pub(crate) const WRITES: &str = "writes into the repository";

/// What a reason says of a tool whose committed files hold the whole path of the repository.
pub(crate) const OWN_FOLDER: &str = "reaches the repository by its path on this machine";

/// What a reason says of a tool that needs somebody else's process.
pub(crate) const OTHER_SERVER: &str = "needs a server that it does not start";

/// What the reason that a failed rehearsal gives holds.
pub(crate) const CLEAN_CHECKOUT: &str = "in a clean checkout";

/// Whether `file` is one of the user's own settings, which a tool may do just as well without.
pub(crate) fn is_a_setting(file: &UsedFile) -> bool {
    let name = file.path.strip_prefix("{home}/.");
    file.size <= Bytes::mib(1)
        && name.is_some_and(|it| !it.contains('/') || it.starts_with("config/"))
}

/// Joins the `parts` of one Python environment.
fn joined<'a>(parts: impl Iterator<Item = &'a PythonNeeds>) -> Option<PythonNeeds> {
    let (mut whole, mut packages) = (PythonNeeds::default(), BTreeMap::new());
    let (mut projects, mut programs) = (BTreeSet::new(), BTreeSet::new());
    for part in parts {
        whole.version = whole.version.take().or_else(|| part.version.clone());
        whole.folder = whole.folder.take().or_else(|| part.folder.clone());
        packages.extend(part.packages.iter().map(|it| (&it.name, it)));
        projects.extend(&part.projects);
        programs.extend(&part.programs);
    }
    whole.packages = packages.into_values().cloned().collect();
    whole.projects = projects.into_iter().cloned().collect();
    whole.programs = programs.into_iter().cloned().collect();
    Some(whole).filter(|whole| *whole != PythonNeeds::default())
}

/// What a replay must provide for `spec`, of which there is this `sight`, and why it could not provide all.
pub(super) fn needs_of(plan: &Plan, spec: &Spec, sight: &Sight) -> (Needs, Vec<String>) {
    let (mut programs, mut locals, mut lacking) = (BTreeSet::new(), Vec::new(), Vec::new());
    let (mut parts, may_be_built) = (Vec::new(), has_setup(plan));
    for Used { file, supply, .. } in &sight.used {
        match supply {
            Supply::Given => {}
            Supply::Program(name) => programs.extend([name.clone()]),
            Supply::Python(part) => parts.push(&**part),
            Supply::LocalPackage(name) => locals.push(name.clone()),
            Supply::Lacking { looks_built } => {
                if !(may_be_built && (*looks_built || setup_names(plan, &file.path))) {
                    lacking.push(file);
                }
            }
        }
    }
    // A file that was reached through a link of the repository is needed only in that place.
    let own: BTreeSet<_> = (lacking.iter().filter(|it| it.is_own()).map(|it| it.sha256)).collect();
    lacking.retain(|file| file.is_own() || file.size.0 == 0 || !own.contains(&file.sha256));

    let mut needs = Needs::default();
    needs.python = joined(parts.into_iter());
    if let Some(python) = &needs.python {
        programs.retain(|name| !python.programs.contains(name));
    }
    needs.programs = programs.into_iter().collect();
    // With no setup, a replay asks for every file of the repository that the evidence lists.
    needs.files = lacking
        .iter()
        .filter(|file| may_be_built || !file.is_own())
        .take(MOST_LACKING)
        .copied()
        .cloned()
        .collect();

    let tool = &spec.name;
    let names = |wanted: fn(&UsedFile) -> bool| {
        listed(
            lacking
                .iter()
                .filter(|it| wanted(it))
                .map(|it| it.path.clone()),
        )
    };
    let doubt = match may_be_built {
        true => format!(". If `setup` makes it, {DOUBT}"),
        false => String::new(),
    };
    let declare = "list it in `files` with a sha256 and a source";
    let reasons = [
        names(|it| it.is_own() && it.used_as == UsedAs::File).map(|names| {
            format!("{tool} reads what is in no commit ({names}); commit it, {declare}, or make it in `setup`{doubt}")
        }),
        names(|it| it.is_own() && it.used_as != UsedAs::File).map(|names| {
            format!("{tool} runs what is in no commit ({names}); build or install it in `setup`{doubt}")
        }),
        names(is_a_setting).map(|names| {
            format!("{tool} {SETTINGS} ({names}); turn them off, or commit them. If they make no difference, {DOUBT}")
        }),
        names(|it| !it.is_own() && !is_a_setting(it)).map(|names| {
            format!("{tool} uses what is outside the repository ({names}); commit it, {declare}, or install it as a package or as a program on PATH")
        }),
        // The names of the files that a tool makes may come from private clips.
        sight.writes_repository.then(|| {
            format!("{tool} {WRITES}, or elsewhere outside /tmp, as a replay may not; have it write under {{cache}}. If it works without, {DOUBT}")
        }),
        listed(sight.unmovable.clone()).map(|names| {
            format!("{tool} {OWN_FOLDER} (in {names}); make that path relative. If it makes no difference, {DOUBT}")
        }),
        listed(locals).map(|names| {
            format!("{tool} uses {LOCAL_PACKAGES} ({names}); install them from an index, from this repository, or in `setup`")
        }),
    ];
    (needs, reasons.into_iter().flatten().collect())
}

/// Completes what a claim says of its replay, with the `reasons` that its tools' files gave.
pub(super) fn settle(record: &mut Record, reasons: Vec<String>) {
    // A run that was stopped may not have seen all that its tools use.
    let known = record.replayable.take();
    let Some(known) = known.filter(|_| !record.evidence.interrupted) else {
        return;
    };
    let mut why = [known.why, reasons].concat();
    for (_, tools) in record.evidence.parts() {
        let runs_here = record.plan.tools.iter().map(|it| !it.spec.drive.is_paid());
        for (tool, _) in tools.iter().zip(runs_here).filter(|(_, here)| *here) {
            let (name, conduct) = (&tool.name, &tool.conduct);
            let servers = conduct.outside.iter().filter(|it| !it.starts_with("/dev/"));
            why.extend(listed(servers.cloned()).map(|servers| {
                format!("{name} {OTHER_SERVER} ({servers}); have its command start that")
            }));
            why.extend(conduct.untraced.as_ref().map(|_| {
                format!("{name} was not traced, so it may use files that others lack; {DOUBT}")
            }));
        }
    }
    if record.files.private_answers.is_some() {
        why.push(
            "the models' answers are not published; commit the clips, or claim with --public"
                .into(),
        );
    }
    record.replayable = Some(Replayable::unless(why));
}
