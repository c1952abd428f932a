//! A snapshot of each view: the command, what it prints on each stream, and its exit code.
//!
//! After a deliberate change, run the tests with `INSTA_UPDATE=always` and read the snapshots' diff.

mod corpus;
mod lines;
mod reports;
#[cfg(target_os = "linux")]
mod runs;

use crate::support::{BENCH, Project, Ran, repository};

/// A project, and a transcript of what was run in it.
struct Screen {
    project: Project,
    text: String,
}

impl Screen {
    fn of(project: Project) -> Self {
        let text = String::new();
        Self { project, text }
    }

    /// A copy of the fixture that has a line of every kind, with its evidence.
    fn of_fixture() -> Self {
        Self::of_copy("format-1")
    }

    fn of_copy(fixture: &str) -> Self {
        let (project, fixture) = (
            Project::new(),
            &format!("crates/cli/tests/fixtures/{fixture}/."),
        );
        let mut copy = project.command("cp", &["-R"]);
        assert!(
            copy.arg(repository(fixture))
                .arg(".")
                .status()
                .unwrap()
                .success()
        );
        Self::of(project)
    }

    /// The first lines of this repository's ledger, which never change, with their evidence.
    fn of_our_ledger() -> Self {
        let project = Project::new();
        let ledger = std::fs::read_to_string(repository("ledger.jsonl")).unwrap();
        let first: String = ledger.split_inclusive('\n').take(154).collect();
        project.write("ledger.jsonl", first);
        std::os::unix::fs::symlink(repository("evidence"), project.path("evidence")).unwrap();
        Self::of(project)
    }

    /// Runs `bench`, and adds both streams, any job summary and the exit code to the transcript.
    fn run(&mut self, arguments: &str) -> &mut Self {
        let words = shlex::split(arguments).unwrap();
        let summary = self.project.home().join("summary.md");
        let mut command = self.project.command(BENCH, &[]);
        command.args(words).env("GITHUB_STEP_SUMMARY", &summary);
        let ran = Ran::from(command.output().unwrap());
        let written = std::fs::read_to_string(&summary).unwrap_or_default();
        std::fs::write(&summary, "").unwrap();

        self.text += &format!("$ bench {arguments}\n");
        self.part("stdout", &ran.stdout);
        self.part("stderr", &ran.stderr);
        if written.trim_end() == ran.stdout.trim_end() && !written.is_empty() {
            self.text += "--- job summary: the same as stdout\n";
        } else {
            self.part("job summary", &written);
        }
        self.text += &format!("--- exit {}\n\n", ran.code.unwrap());
        self
    }

    /// Adds a file of the project to the transcript.
    fn file(&mut self, path: &str) -> &mut Self {
        self.part(path, &self.project.read(path));
        self.text += "\n";
        self
    }

    fn part(&mut self, name: &str, text: &str) {
        if !text.is_empty() {
            let end = if text.ends_with('\n') {
                ""
            } else {
                "\n--- no line end\n"
            };
            self.text += &format!("--- {name}\n{text}{end}");
        }
    }

    /// Holds the transcript to the snapshot `name`, with each pattern of `varying` replaced.
    #[track_caller]
    fn shows(&mut self, name: &str, varying: &[(&str, &str)]) {
        let mut settings = insta::Settings::new();
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.set_filters(varying.iter().copied());
        settings.bind(|| insta::assert_snapshot!(name, std::mem::take(&mut self.text)));
    }
}

#[test]
#[cfg(all(feature = "repair", feature = "speech", feature = "codegen"))]
fn the_help_groups_the_commands() {
    Screen::of(Project::new()).run("--help").shows("help", &[]);
}
