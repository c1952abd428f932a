//! `bench race`.

use std::io::Write;
use std::path::{Path, PathBuf};

use benchclaim_claim::race::Raced;
use benchclaim_ledger::Line;
use benchclaim_report::race;
use benchclaim_runner::{Cases, Choice, Entrants, Event, Race, Requests, Runner, Warning};
use benchclaim_tasks::Compare;
use benchclaim_types::Nanos;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;

use crate::context::{Context, is_same};
use crate::exit::{Exit, Failure, Result};
use crate::options::corpus_name;
use crate::output::write_file;
use crate::print;

const EXAMPLES: &str = "\
Examples:
  bench race 'rg -n TODO' 'grep -rn TODO' --in src --compare lines
  bench race 'ruff format .' 'black .' --in src --writes
  bench race 'tcc a.c -o {output}' 'gcc a.c -o {output}' --check '{input}'
  bench race --python --setup 'a = range(99)' 'sum(a)' 'sum(list(a))'
  bench race --http /index.html './serve {port}' 'python3 -m http.server {port}'

A command's output is what it prints, or the file that it writes to {output}.
A race exits 0 if all commands ran and their outputs agree, 1 if not, and 2 if it could not be run.";

const INPUT: &str = "What the commands work on";
const OUTPUT: &str = "What is compared";
const KINDS: &str = "Functions and servers";
const RUNS: &str = "Runs";
const RESULTS: &str = "Results";

/// The flags that need a process for each run.
const OF_A_PROCESS: [&str; 6] = [
    "writes",
    "prepare",
    "check",
    "exit_codes",
    "ignore_failure",
    "with_git",
];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The commands, each in quotes. The first is compared with each of the others, and a single command is only measured
    #[arg(required = true, value_name = "CMD")]
    commands: Vec<String>,

    /// Run in a copy of this folder, or give a copy of this file as {input} or on standard input
    #[arg(long = "in", help_heading = INPUT, value_name = "PATH")]
    within: Option<PathBuf>,
    /// Like --in for a file, as in hyperfine; `null` means no input
    #[arg(long, help_heading = INPUT, value_name = "FILE", conflicts_with = "within")]
    input: Option<PathBuf>,
    /// Include the contents of .git in the copy
    #[arg(long, help_heading = INPUT, requires = "within")]
    with_git: bool,
    /// For commands that edit files: give each run a fresh copy of --in, or of this folder, and compare the edited copies
    #[arg(long, help_heading = INPUT)]
    writes: bool,
    /// Run a case for each value, which replaces {NAME}; repeat for every combination
    #[arg(short = 'L', long, help_heading = INPUT, num_args = 2, value_names = ["NAME", "A,B"], allow_hyphen_values = true)]
    parameter_list: Vec<String>,
    /// Run a case for each number from MIN to MAX
    #[arg(short = 'P', long, help_heading = INPUT, num_args = 3, value_names = ["NAME", "MIN", "MAX"], allow_negative_numbers = true)]
    parameter_scan: Vec<String>,
    /// The step of --parameter-scan
    #[arg(short = 'D', long, help_heading = INPUT, value_name = "STEP", default_value = "1", requires = "parameter_scan")]
    parameter_step_size: String,
    /// Pass on one of your environment variables, or set one; repeat for more
    #[arg(long, help_heading = INPUT, value_name = "NAME[=VALUE]")]
    env: Vec<String>,

    /// How the outputs are compared [default: text]
    #[arg(long, help_heading = OUTPUT, value_name = "MODE", value_parser = mode())]
    compare: Option<Compare>,
    /// How far two numbers may differ, such as 0.001: relative, but absolute for numbers below 1
    #[arg(long, help_heading = OUTPUT, value_name = "SHARE")]
    tolerance: Option<f64>,
    /// Give each output to this command, as {input} or on standard input, and compare what it prints. Give it once, or once for each command
    #[arg(long, help_heading = OUTPUT, value_name = "CMD")]
    check: Vec<String>,
    /// The exit codes that count as success [default: 0]
    #[arg(long, help_heading = OUTPUT, value_name = "LIST", value_delimiter = ',')]
    exit_codes: Option<Vec<u8>>,
    /// Accept every exit code
    #[arg(short, long, help_heading = OUTPUT, conflicts_with = "exit_codes")]
    ignore_failure: bool,

    /// Time Python expressions and compare their values; --setup is then Python too
    #[arg(long, help_heading = KINDS, conflicts_with_all = OF_A_PROCESS, conflicts_with_all = ["http", "no_shell"])]
    python: bool,
    /// Start each command as a server on {port}, and send it requests for this path. A file given with --in is the body
    #[arg(long, help_heading = KINDS, value_name = "PATH", conflicts_with_all = OF_A_PROCESS)]
    http: Option<String>,
    /// The method of the requests [default: GET, or POST with a body]
    #[arg(long, help_heading = KINDS, requires = "http")]
    method: Option<String>,
    /// A header of the requests; repeat for more
    #[arg(short = 'H', long, help_heading = KINDS, value_name = "NAME: VALUE", requires = "http", value_parser = header)]
    header: Vec<(String, String)>,
    /// The connections that are open at once [default: 16, or at most 64 with --rate]
    #[arg(long, help_heading = KINDS, value_name = "N", requires = "http")]
    connections: Option<u32>,
    /// Send N requests a second, and measure each latency from when its request was due
    #[arg(long, help_heading = KINDS, value_name = "N", requires = "http")]
    rate: Option<f64>,
    /// How long each server is under timed load in each round [default: 1s, or 3s with --rate]
    #[arg(long, help_heading = KINDS, value_name = "DURATION", requires = "http")]
    duration: Option<String>,

    /// Untimed runs before the timed ones. There is always at least one, which measures memory
    #[arg(short, long, help_heading = RUNS, value_name = "N", value_parser = value_parser!(u32).range(0..=1000))]
    warmup: Option<u32>,
    /// Time each command exactly this often [default: until the race is decided]
    #[arg(short, long, visible_alias = "rounds", help_heading = RUNS, value_name = "N", value_parser = value_parser!(u32).range(1..=100_000))]
    runs: Option<u32>,
    /// Run this before each run, untimed. Give it once, or once for each command
    #[arg(short, long, help_heading = RUNS, value_name = "CMD")]
    prepare: Vec<String>,
    /// Run this once before the race; repeat for more lines
    #[arg(short, long, help_heading = RUNS, value_name = "CMD")]
    setup: Vec<String>,
    /// Run this once after the race
    #[arg(short, long, help_heading = RUNS, value_name = "CMD")]
    cleanup: Option<String>,
    /// Start no shell, even for a command with a pipe or a redirection
    #[arg(short = 'N', help_heading = RUNS)]
    no_shell: bool,
    /// The time allowed for one run [default: 1h]
    #[arg(long, help_heading = RUNS, value_name = "DURATION")]
    timeout: Option<Nanos>,
    /// Run the commands as a replay does: no network, no home folder, no writing to your files
    #[arg(long, help_heading = RUNS)]
    confined: bool,

    /// The name to show for a command. Give it once, or once for each command
    #[arg(short = 'n', long, help_heading = RESULTS, value_name = "NAME", allow_hyphen_values = true)]
    command_name: Vec<String>,
    /// Write the commands to bench.toml and the cases to corpora/NAME.toml, ready for `bench claim`
    #[arg(long, help_heading = RESULTS, value_name = "NAME", value_parser = corpus_name)]
    save: Option<String>,
    /// Write the times as hyperfine's JSON; - is standard output
    #[arg(long, help_heading = RESULTS, value_name = "FILE")]
    export_json: Option<PathBuf>,
    /// Write the times as hyperfine's table in Markdown; - is standard output
    #[arg(long, help_heading = RESULTS, value_name = "FILE")]
    export_markdown: Option<PathBuf>,
}

fn mode() -> impl TypedValueParser<Value = Compare> {
    PossibleValuesParser::new(Compare::NAMED.map(|(name, _)| name)).map(|name| {
        let mut named = Compare::NAMED.into_iter();
        named.find(|it| it.0 == name).unwrap_or_default().1
    })
}

fn header(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = text.split_once(':').ok_or("write it as 'NAME: VALUE'")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}

impl Args {
    fn kind(&self) -> Entrants {
        let Some(path) = self.http.clone() else {
            return if self.python {
                Entrants::Python
            } else {
                Entrants::Commands
            };
        };
        let options = [
            ("connections", self.connections.map(Into::into)),
            ("rate", self.rate.map(Into::into)),
            ("duration", self.duration.clone().map(Into::into)),
        ];
        let options = options
            .into_iter()
            .filter_map(|(key, value)| Some((key.to_owned(), value?)));
        Entrants::Servers(Box::new(Requests {
            path,
            method: self.method.clone(),
            headers: self.header.iter().cloned().collect(),
            options: options.collect(),
        }))
    }

    fn race(&self, is_printed: bool) -> Result<Race> {
        let mut cases = Cases::default();
        for list in self.parameter_list.chunks_exact(2) {
            cases.add_list(&list[0], &list[1])?;
        }
        for scan in self.parameter_scan.chunks_exact(3) {
            cases.add_scan(&scan[0], [&scan[1], &scan[2], &self.parameter_step_size])?;
        }
        let variable = |text: &String| match text.split_once('=') {
            Some((name, value)) => (name.to_owned(), Some(value.to_owned())),
            None => (text.clone(), None),
        };
        let file = self.input.clone().filter(|path| path != Path::new("null"));
        Ok(Race {
            lines: self.commands.clone(),
            kind: self.kind(),
            names: self.command_name.clone(),
            prepare: self.prepare.clone(),
            check: self.check.clone(),
            setup: (!self.setup.is_empty())
                .then(|| self.setup.join(if self.python { "\n" } else { " && " })),
            cleanup: self.cleanup.clone(),
            input: (self.within.clone().or(file)).or(self.writes.then(|| ".".into())),
            with_git: self.with_git,
            writes: self.writes,
            exit_codes: (self.exit_codes.clone())
                .or(self.ignore_failure.then(|| (0..=u8::MAX).collect())),
            compare: self.compare,
            tolerance: self.tolerance,
            cases,
            no_shell: self.no_shell,
            env: self.env.iter().map(variable).collect(),
            timeout: self.timeout,
            is_printed,
            save: self.save.clone(),
        })
    }
}

pub fn run(args: Args, context: &Context) -> Result {
    let (race, mut choice) = (args.race(context.json)?, Choice::default());
    (choice.rounds, choice.warmups, choice.confined) = (args.runs, args.warmup, args.confined);
    for path in args.export_json.iter().chain(&args.export_markdown) {
        context.check_output(path, None)?;
        if race.input.as_ref().is_some_and(|it| is_same(path, it)) {
            let path = path.display();
            let problem =
                format_args!("{path}: a result cannot replace the input; name another file");
            return Err(Failure::new(problem));
        }
    }
    let (raced, saved) = context.with_runner(false, |usual| {
        // The view itself says which command keeps results, with the flags that mend it.
        let watcher = |event: Event<'_>| match event {
            Event::Warning(Warning::KeepsState(..)) if !context.json => {}
            event => (usual.watcher)(event),
        };
        let mut runner: Runner<'_> = usual.clone();
        runner.watcher = &watcher;
        runner.race(&race, &choice, &context.config_path)
    })?;
    let record = &raced.publishable;
    let view = race::view(&raced);
    if !context.json {
        print::view(view)?;
    } else {
        print::exact(Line::seal(record.kind(), &[], record.fields()?).map_err(Failure::new)?)?;
        if !raced.is_sound() {
            print::note(anstream::adapter::strip_str(&view));
        }
    }
    let labels: Vec<String> = match args.command_name.is_empty() {
        true => args.commands,
        false => (record.plan.tools.iter().map(|tool| tool.spec.name.clone())).collect(),
    };
    if let Some(path) = &args.export_json {
        export(path, &race::json(&raced, &labels)?, context)?;
    }
    if let Some(path) = &args.export_markdown {
        export(path, &race::markdown(&raced, &labels), context)?;
    }
    match saved {
        Some(manifest) => tell_saved(&race, &raced, &manifest, context)?,
        None if race.save.is_some() => print::note("Nothing was saved."),
        None => {}
    }
    Ok(match (raced.is_sound(), record.evidence.interrupted) {
        (false, _) => Exit::No,
        (true, true) => Exit::CouldNot,
        (true, false) => Exit::Yes,
    })
}

fn export(path: &Path, text: &str, context: &Context) -> Result<()> {
    match path == Path::new("-") {
        true => print::exact(text),
        false => write_file(path, context, |file| {
            writeln!(file, "{text}").map_err(Failure::io(path))
        }),
    }
}

/// Says what was saved, what would keep its claim from holding, and the command that makes the claim.
fn tell_saved(race: &Race, raced: &Raced, manifest: &Path, context: &Context) -> Result<()> {
    let engine = raced.record.evidence.tools.first();
    let cautions = [
        (
            engine.is_some_and(|it| it.sameness.is_some()),
            "no claim holds on empty outputs; have the commands print their results",
        ),
        (
            engine.is_some_and(|it| {
                !it.conduct.state.is_empty() || it.conduct.first_call_ns.is_some()
            }),
            "no claim holds while the engine uses what its earlier runs left",
        ),
        (
            race.cleanup.is_some(),
            "a claim runs no --cleanup, so that was not saved",
        ),
    ];
    for (_, caution) in cautions.into_iter().filter(|it| it.0) {
        print::warning(caution);
    }
    let text = format!(
        "\n  Saved in {} and {}.\n  Commit them, and record the claim with:\n\n    {}",
        context.config_path.display(),
        manifest.display(),
        context.claim_command(manifest, None)
    );
    if context.json {
        print::note(text);
        return Ok(());
    }
    print::text(text)
}
