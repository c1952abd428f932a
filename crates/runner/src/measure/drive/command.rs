//! `command`: a process for each clip, between the untimed steps that its tool asks for.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use benchclaim_corpus::tree;
use benchclaim_exec::{End, Executor, Job};
use benchclaim_gate::Fault;
use benchclaim_types::Digest;

use super::collector::{Collector, Kept, Process, Step, content};
use super::{Driver, Work, idle};
use crate::base::{RunError, scratch};
use crate::measure::pass::Pass;
use crate::measure::treat::Ran;
use crate::site::Program;

pub(super) struct Command<'a> {
    process: Process<'a>,
    prepare: Option<Program<'a>>,
    needs_folder: bool,
}

impl<'a> Command<'a> {
    /// Finds the `prepare` of `process`, which shares the cache of `tool`.
    pub(super) fn new(process: Process<'a>, tool: Option<usize>) -> Result<Self, RunError> {
        let (site, spec) = (process.site, process.program.spec);
        let prepare = spec.prepare.as_ref().map(|it| site.program(spec, it, tool));
        let prepare = prepare.transpose()?;
        Ok(Self {
            needs_folder: needs_folder(&process.program),
            process,
            prepare,
        })
    }

    /// Runs the tool on the clip at `index`, and adds its reply unless the run is interrupted.
    fn answer(
        &self,
        run: &mut Collector<'_>,
        work: &mut Work<'_, '_>,
        index: usize,
    ) -> Result<(), RunError> {
        let Process { site, program } = &self.process;
        let (spec, fields, named) = (program.spec, (work.items.fields)(index), run.output.clone());
        work.stage.restore(index)?;
        let input = match spec.writes_input {
            true => work.stage.lend(index, &site.work)?,
            false => work.stage.path(index).to_owned(),
        };
        let words = |word: &str| -> Option<OsString> {
            match word {
                "input" => Some(input.clone().into()),
                "output" => Some(named.clone().into()),
                _ => fields.get(word).map(Into::into),
            }
        };
        let mut job = program.job(&words);
        job.cwd = program.working_folder(&words);
        let is_stream = work.stage.has_input(index) && input.is_file();
        job.stdin = (is_stream && !program.takes("{input}")).then(|| input.clone());
        let is_named = program.takes("{output}");
        let output = if spec.writes_input && !is_named {
            &input
        } else {
            &named
        };
        if is_named {
            job.outputs.push(named.clone());
        } else if !spec.writes_input {
            job.stdout = Some(named.clone());
        }
        if self.needs_folder {
            scratch::empty(&named)?;
        }

        run.prepare(&mut job)?;
        let mut prepared = None;
        if let Some(prepare) = &self.prepare {
            let before = Job {
                cwd: job.cwd.clone(),
                ..prepare.job(&words)
            };
            if let Err(flaw) = run.untimed(work.executor, Step::Prepare, before)? {
                return run.reply_unless_interrupted(work.stage, Err(flaw), None, "");
            }
            work.stage.accept(index);
            prepared = (spec.check_command.is_none() && is_there(output)).then(|| content(output));
        }
        let mut seen = work.executor.run(&job)?;
        run.account(&mut seen);
        if run.pass.interrupted {
            return Ok(());
        }
        run.pass.times.wall += seen.wall;
        let streams = run.streams(&mut seen, job.stdout.as_deref());
        let kept = if matches!(seen.end, End::Exited(status) if spec.accepts(status)) {
            let ran = Ran {
                tool: spec,
                cwd: &job.cwd,
                output,
                fields: &fields,
            };
            let before = || match prepared {
                Some(prepared) => prepared,
                None if *output == input => content(work.stage.path(index)),
                // Hashing an environment before each check would take long.
                None if spec.check_command.is_some() => None,
                None => output.is_dir().then(|| Digest::of(tree::HEADER)),
            };
            keep(run, work.executor, index, &ran, &before, &seen.stderr_tail)?
        } else {
            Err(run.ended(&seen))
        };
        run.reply_unless_interrupted(work.stage, kept, Some(seen.wall), &seen.stderr_tail)?;
        run.show(&streams);
        Ok(())
    }
}

/// Whether `{output}` is made a folder before each run: if the command ends a word with `{output}/`,
/// or names only what is within it. Any other command may make the folder itself.
fn needs_folder(program: &Program<'_>) -> bool {
    let mentions = || program.mentions("{output}");
    let ends_word = |c: char| c.is_whitespace() || "'\";)".contains(c);
    let is_bare = |rest: &str| {
        rest.strip_prefix('/')
            .is_some_and(|it| it.chars().next().is_none_or(ends_word))
    };
    mentions().any(is_bare)
        || (mentions().count() > 0 && mentions().all(|rest| rest.starts_with('/')))
}

/// Whether `path` is a file or a folder. A link is not followed: the harness can read much that a tool must not.
fn is_there(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| found.is_dir() || found.is_file())
}

/// Whether `check` names a file that `ran` may have left beside its output.
fn names_other_file(check: &Job, ran: &Ran<'_>) -> bool {
    let arguments = check.argv.iter().skip(1).filter_map(|it| it.to_str());
    let words = arguments.flat_map(|it| it.split([' ', '<', '=', '\'', '"']).chain([it]));
    let mut paths = words.filter(|it| !it.is_empty()).map(|it| ran.cwd.join(it));
    paths.any(|path| path != ran.output && path.exists())
}

/// Takes the output of `ran` into the store, or else what a treatment prints of it. `before` gives the
/// content that was in the output's place when the run began.
fn keep(
    run: &mut Collector<'_>,
    executor: &mut dyn Executor,
    index: usize,
    ran: &Ran<'_>,
    before: &dyn Fn() -> Option<Digest>,
    stderr: &str,
) -> Result<Kept, RunError> {
    if !is_there(ran.output) {
        return Ok(Err(run.flaw(
            Fault::NoOutput,
            "wrote no output file",
            stderr,
        )));
    }
    let mut treatments = run.rules.treatments.iter();
    // A check that is given nothing, or the untouched input, prints the same whatever the tool did.
    let is_idle = |check: &Job| {
        let is_empty = (ran.output.metadata()).is_ok_and(|it| it.is_file() && it.len() == 0);
        run.is_compared(index)
            && match is_empty {
                true => !names_other_file(check, ran),
                false => before().is_some_and(|was| Some(was) == content(ran.output)),
            }
    };
    let check = treatments.find_map(|it| it.after_run(ran));
    if let Some(mut check) = check.filter(|check| !is_idle(check)) {
        let printed = run.output.with_file_name("checked");
        check.stdout = Some(printed.clone());
        return match run.untimed(executor, Step::Check, check)? {
            Ok(()) => run.keep_file(index, &printed, ""),
            Err(flaw) => Ok(Err(flaw)),
        };
    }
    run.keep_changed(index, ran.output, before, stderr)
}

impl Driver for Command<'_> {
    fn pass(&mut self, mut work: Work<'_, '_>) -> Result<Pass, RunError> {
        let mut run = Collector::begin(&self.process, &work)?;
        while let Some(index) = run.next_clip() {
            // Every pass begins with an empty folder, so the last clip's needs no clearing.
            if index > 0 {
                run.clear_out()?;
            }
            self.answer(&mut run, &mut work, index)?;
            if self.process.program.spec.writes_input {
                scratch::clear(&self.process.site.work)?;
            }
        }
        Ok(run.pass)
    }

    fn idle_job(&self) -> Option<Job> {
        Some(idle::job(&self.process.program))
    }
}
