//! `command`: a process for each clip.

use super::collector::{Collector, Process};
use super::{Driver, Work};
use crate::base::RunError;
use crate::measure::pass::Pass;

pub(super) struct Command<'a>(pub(super) Process<'a>);

impl Driver for Command<'_> {
    fn pass(&mut self, work: Work<'_, '_>) -> Result<Pass, RunError> {
        let (program, mut run) = (&self.0.program, Collector::begin(&self.0, &work)?);
        let (names_input, names_output) = (program.takes("{input}"), program.takes("{output}"));
        while let Some(index) = run.next_clip() {
            work.stage.restore(index)?;
            let (input, fields) = (work.stage.path(index), (work.items.fields)(index));
            let mut job = program.job(&|word| match word {
                "input" => Some(input.into()),
                "output" => Some(run.output.clone().into()),
                _ => fields.get(word).map(Into::into),
            });
            job.stdin = (!names_input).then(|| input.to_owned());
            if names_output {
                job.outputs.push(run.output.clone());
            } else {
                job.stdout = Some(run.output.clone());
            }

            run.prepare(&mut job)?;
            let mut seen = work.executor.run(&job)?;
            run.account(&mut seen);
            if run.pass.interrupted {
                break;
            }
            run.pass.times.wall += seen.wall;
            let streams = run.streams(&mut seen, job.stdout.as_deref());
            let kept = if seen.end.is_success() {
                run.keep_file(index, &run.output, &seen.stderr_tail)?
            } else {
                run.clear_out()?;
                Err(run.ended(&seen))
            };
            run.reply(work.stage, kept, Some(seen.wall), &seen.stderr_tail)?;
            run.show(&streams);
        }
        Ok(run.pass)
    }
}
