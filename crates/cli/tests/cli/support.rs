//! A project folder to run `bench` in.

#![allow(dead_code, reason = "which helpers are used depends on the features")]

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const BENCH: &str = env!("CARGO_BIN_EXE_bench");

/// Budgets that any small tool meets, so that a claim can hold with no race and no noise.
pub const BUDGETS: &str =
    "[gate]\nquality.ceiling = 1\nspeed.p99 = '60s'\nfootprint.max_memory = '1GiB'\n";

/// A path within the shared test data, which must be there.
pub fn shared(path: &str) -> PathBuf {
    let root = std::env::var_os("BENCH_TEST_DATA")
        .expect("set BENCH_TEST_DATA to the folder of test data");
    let path = Path::new(&root).join(path);
    path.canonicalize()
        .unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// A path within this repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

/// A table of `bench.toml` for the task `output`, whose command is a shell script with the input as `$1`.
pub fn shell_tool(table: &str, name: &str, script: &str) -> String {
    format!(
        "[[{table}]]\nname = '{name}'\ntask = 'output'\ncommand = ['sh', '-c', '''{script}''', 'sh', '{{input}}']\n"
    )
}

/// An empty folder, with a home folder beside it.
pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        fs::create_dir(project.path("")).unwrap();
        fs::create_dir(project.home()).unwrap();
        project
    }

    /// A project with `config`, and `corpora/c.toml` for the task `output`: `clips` files that are
    /// their own truths, all held out.
    pub fn with_corpus(clips: usize, config: &str) -> Self {
        let project = Self::new();
        for clip in 0..clips {
            project.write(&format!("data/{clip}.txt"), format!("clip {clip}\n"));
            project.write(&format!("data/{clip}.expected"), format!("clip {clip}\n"));
        }
        project.import("output");
        project.write("bench.toml", config);
        project
    }

    /// Imports `data/` as `corpora/c.toml`, all held out.
    pub fn import(&self, task: &str) {
        self.bench(&[
            "corpus",
            "import",
            "data",
            "--task",
            task,
            "--name",
            "c",
            "--holdout",
            "1",
        ])
        .exits(0);
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join("project").join(path)
    }

    pub fn home(&self) -> PathBuf {
        self.0.path().join("home-of-alice")
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// Any program, set to run here, apart from the user's own settings.
    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(self.path(""))
            .stdin(Stdio::null());
        command
            .env("HOME", self.home())
            .env_remove("XDG_CACHE_HOME")
            .env_remove("GITHUB_STEP_SUMMARY")
            .env_remove("CLICOLOR_FORCE");
        command
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CEILING_DIRECTORIES", self.0.path());
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "Test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.org");
        }
        command
    }

    pub fn bench(&self, arguments: &[&str]) -> Ran {
        self.command(BENCH, arguments).output().unwrap().into()
    }

    /// Runs `bench` with `input` on standard input.
    pub fn pipe(&self, arguments: &[&str], input: impl AsRef<[u8]>) -> Ran {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_ref()).unwrap();
        std::io::Seek::rewind(&mut file).unwrap();
        self.command(BENCH, arguments)
            .stdin(file)
            .output()
            .unwrap()
            .into()
    }

    /// `bench claim --json` on `corpora/c.toml`.
    pub fn claim(&self, more: &[&str]) -> Ran {
        self.bench(&[&["claim", "--corpus", "corpora/c.toml", "--json"], more].concat())
    }

    /// Agrees to the plan of `line.json`, and replays it from the repository of `author`.
    pub fn replay_from(&self, author: &Self) -> Ran {
        let replay = |more: &[&str]| self.bench(&[&["replay", "line.json"], more].concat());
        let (plan, from) = (replay(&["--plan", "--json"]).json(), author.path(""));
        let digest = plan["digest"].as_str().unwrap();
        replay(&["--from", from.to_str().unwrap(), "--allow", digest])
    }

    /// Runs git, which must succeed, and gives what it printed.
    pub fn git(&self, arguments: &[&str]) -> String {
        Ran::from(self.command("git", arguments).output().unwrap())
            .exits(0)
            .stdout
            .trim()
            .to_owned()
    }

    /// Commits everything, in a new repository if there is none.
    pub fn commit(&self, message: &str) {
        if !self.path(".git").exists() {
            self.git(&["init", "-q", "-b", "main"]);
        }
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
    }

    /// The ledger's lines, or none if there is no ledger.
    pub fn ledger(&self) -> Vec<Value> {
        let text = fs::read_to_string(self.path("ledger.jsonl")).unwrap_or_default();
        text.lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

/// `line` with its id worked out anew, as a forger would leave it.
pub fn resealed(line: &Value) -> String {
    let body = benchclaim_ledger::canonical::to_string(&line["body"]).unwrap();
    format!(
        r#"{{"body":{body},"id":"sha256:{}","sigs":[]}}"#,
        benchclaim_types::Digest::of(&body)
    )
}

/// The claim `line` as it would be if its two tools' rounds had taken these milliseconds.
pub fn with_rounds(mut line: Value, millis: [&[u64]; 2]) -> String {
    let mut record = benchclaim_claim::Record::from_json(&line["body"].to_string()).unwrap();
    for (tool, millis) in record.evidence.tools.iter_mut().zip(millis) {
        tool.rounds_ns = millis
            .iter()
            .map(|&ms| benchclaim_types::Nanos::millis(ms))
            .collect();
        tool.timing.rounds = benchclaim_gate::Summary::of(&tool.rounds_ns);
    }
    let verdict = benchclaim_gate::judge(&record.plan.policy, &record.evidence);
    line["body"]["evidence"] = serde_json::to_value(record.evidence).unwrap();
    line["body"]["verdict"] = serde_json::to_value(verdict).unwrap();
    resealed(&line)
}

/// A command that has ended.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that `text` is on one of the two streams.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.stdout, self.stderr))
    }

    /// The outcomes of the four gates in the line that was printed.
    #[track_caller]
    pub fn gates(&self) -> [String; 4] {
        let line = self.json();
        let outcome = |gate| {
            line["body"]["verdict"]["gates"][gate]["outcome"]
                .as_str()
                .unwrap()
                .to_owned()
        };
        ["correctness", "quality", "speed", "footprint"].map(outcome)
    }

    /// The evidence of one tool in the line that was printed; the engine is number 0.
    #[track_caller]
    pub fn tool(&self, number: usize) -> Value {
        self.json()["body"]["evidence"]["tools"][number].clone()
    }
}
