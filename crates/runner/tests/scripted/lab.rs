//! A project whose tools run on the fake executor.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use benchclaim_claim::Record;
use benchclaim_corpus::{Corpus, PinOptions, import};
use benchclaim_exec::Executor;
use benchclaim_gate::GateOutcome;
use benchclaim_ledger::{Id, Ledger};
use benchclaim_runner::{Choice, Config, Project, RunError, Runner, reaggregate};
use tempfile::TempDir;

use crate::fake::{Act, Fake};

/// The engine `ours`, and the rival `theirs`.
pub const RACE: &str = "
[[engine]]
name = 'ours'
task = 'output'
command = ['./ours']
[[reference]]
name = 'theirs'
task = 'output'
command = ['./theirs']
";

pub struct Lab {
    folder: TempDir,
    pub fake: Fake,
    pub choice: Choice,
}

impl Lab {
    /// A project with `config`, and a corpus `c` of `clips` files that are their own truths.
    /// The program `ours` takes 50 ms, and `theirs` 100.
    pub fn new(clips: usize, config: &str) -> Self {
        let (folder, fake) = (tempfile::tempdir().unwrap(), Fake::new());
        let lab = Self {
            folder,
            fake,
            choice: Choice::default(),
        };
        for clip in 0..clips {
            lab.write(&format!("data/{clip}.txt"), &format!("clip {clip}"));
            lab.write(&format!("data/{clip}.expected"), &format!("clip {clip}"));
        }
        lab.import("output");
        lab.write("bench.toml", config);
        lab.write("ours", "50");
        lab.write("theirs", "100");
        lab
    }

    pub fn import(&self, task: &str) {
        let manifest_path = self.path("corpora/c.toml");
        self.write("corpora/c.toml", "");
        let draft = import::plain_folder(&self.path("data"), |_| true).unwrap();
        let manifest = draft.pin(&PinOptions {
            name: "c".into(),
            task: task.into(),
            holdout: 1.0,
            license: None,
            manifest_path,
        });
        self.write("corpora/c.toml", &manifest.unwrap().to_toml());
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file, which may serve as a program.
    pub fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// Has `script` change each piece of work, and counts the pieces from 1 again.
    pub fn script(&self, script: impl FnMut(&mut Act) + Send + 'static) {
        let mut state = self.fake.0.lock().unwrap();
        (state.script, state.log) = (Box::new(script), Vec::new());
    }

    /// Has `change` made to the `nth` piece of work of `tool` alone.
    pub fn script_one(&self, tool: &'static str, nth: usize, change: fn(&mut Act)) {
        self.script(move |act| {
            if act.tool == tool && act.nth == nth {
                change(act);
            }
        });
    }

    pub fn log(&self) -> Vec<String> {
        self.fake.0.lock().unwrap().log.clone()
    }

    /// How many pieces of work `tool` has had.
    pub fn count(&self, tool: &str) -> usize {
        self.log().iter().filter(|name| *name == tool).count()
    }

    pub fn ledger(&self) -> Ledger {
        Ledger::at(self.path("ledger.jsonl"))
    }

    pub fn config(&self) -> Config {
        Config::load(&self.path("bench.toml")).unwrap()
    }

    pub fn project(&self) -> Project {
        Project::of_config(&self.path("bench.toml"), "/no/bench".as_ref()).unwrap()
    }

    pub fn with_runner<T>(&self, flow: impl FnOnce(&Runner<'_>, &Config, &Corpus) -> T) -> T {
        let (project, ledger, fake) = (self.project(), self.ledger(), &self.fake);
        let executors = || Box::new(fake.clone()) as Box<dyn Executor>;
        let mut runner = Runner::new(&project, &ledger);
        runner.executors = Some(&executors);
        let corpus = Corpus::load(&self.path("corpora/c.toml")).unwrap();
        flow(&runner, &self.config(), &corpus)
    }

    /// Makes a claim and appends it. Its figures must follow from its evidence.
    pub fn try_claim(&self) -> Result<(Id, Record), RunError> {
        let mut run =
            self.with_runner(|runner, config, corpus| runner.claim(config, corpus, &self.choice))?;
        let line = run.append(&self.ledger(), None)?;
        reaggregate(&run.record, &self.ledger().evidence()).unwrap();
        Ok((line.id(), run.record))
    }

    pub fn claim(&self) -> Record {
        self.try_claim().unwrap().1
    }

    /// Every record in the ledger.
    pub fn records(&self) -> Vec<(Id, Record)> {
        let found = self
            .ledger()
            .check(|_, line| Record::of(line).ok())
            .unwrap()
            .found;
        found
            .into_iter()
            .map(|(_, id, record)| (id, record))
            .collect()
    }
}

/// The time of each round of a tool, in milliseconds.
pub fn rounds(record: &Record, tool: usize) -> Vec<u64> {
    let times = record.evidence.tools[tool].rounds_ns.iter();
    times.map(|time| time.0 / 1_000_000).collect()
}

/// The outcome of the speed gate, and how many rounds were run.
pub fn speed(record: &Record) -> (GateOutcome, usize) {
    (record.verdict.gates.speed.outcome, rounds(record, 0).len())
}
