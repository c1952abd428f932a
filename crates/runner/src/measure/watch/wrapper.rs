//! Telling a shim or a launcher from the program that does the work.

use benchclaim_claim::Spec;
use benchclaim_exec::Trace;
use benchclaim_gate::Wrapper;
use benchclaim_types::Nanos;

/// Programs that can find or check an environment, and then start the real one as their child.
const LAUNCHERS: [&str; 14] = [
    "bundle",
    "cargo",
    "conda",
    "go",
    "hatch",
    "mamba",
    "micromamba",
    "npm",
    "pdm",
    "pipenv",
    "pixi",
    "poetry",
    "uv",
    "volta",
];

/// Whether `program` is asked to launch another. `uv pip install` and `cargo build` are the work itself.
fn launches(program: &str, arguments: &[String]) -> bool {
    let asks = |word: &String| ["run", "r", "exec", "x", "start"].contains(&word.as_str());
    match program {
        "npx" | "uvx" => !arguments.is_empty(),
        _ => LAUNCHERS.contains(&program) && arguments.iter().any(asks),
    }
}

/// The wrapper that `spec` starts through, from the `trace` of its first process, which took `wall`.
pub(super) fn wrapper(spec: &Spec, trace: &Trace, wall: Nanos) -> Option<Wrapper> {
    let (first, later) = trace.starts.split_first()?;
    // A script of the user's own, given on the command line, is the tool itself.
    if spec.command.get(1).is_some_and(|flag| flag == "-c") {
        return None;
    }
    let is_launcher = launches(&first.name, spec.command.get(1..)?);
    let last = later
        .iter()
        .rfind(|start| is_launcher || start.is_first_process)?;
    let share = last.at.0.saturating_sub(first.at.0) as f64 / wall.0.max(1) as f64;
    (share >= 0.02).then(|| Wrapper {
        program: first.name.clone(),
        share: (share.min(1.0) * 100.0).round() / 100.0,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_manager_is_a_launcher_only_when_it_runs_something() {
        for (line, expected) in [
            ("uv run x.py", true),
            ("cargo -q run", true),
            ("uvx ruff", true),
            ("uv pip install requests", false),
            ("cargo build", false),
            ("make run", false),
        ] {
            let words: Vec<String> = line.split(' ').map(Into::into).collect();
            assert_eq!(launches(&words[0], &words[1..]), expected, "{line}");
        }
    }
}
