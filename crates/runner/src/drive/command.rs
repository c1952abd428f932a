//! `command`: a process for each clip.

use benchclaim_exec::Executor;

use super::{Driver, Pass, Reply};
use crate::RunError;
use crate::stage::Stage;

impl Driver<'_> {
    pub(super) fn each_process(
        &self,
        executor: &mut dyn Executor,
        stage: &mut Stage<'_>,
        pass: &mut Pass,
    ) -> Result<(), RunError> {
        let (names_input, names_output) = (
            self.program.takes("{input}"),
            self.program.takes("{output}"),
        );
        let output = self.output_file();
        while pass.goes_on(stage.len()) {
            let index = pass.replies.len();
            stage.restore(index)?;
            let (input, fields) = (stage.path(index), (self.fields)(index));
            let mut job = self.program.job(&|word| match word {
                "input" => Some(input.into()),
                "output" => Some(output.clone().into()),
                _ => fields.get(word).map(Into::into),
            });
            job.stdin = (!names_input).then(|| input.to_owned());
            if names_output {
                job.outputs.push(output.clone());
            } else {
                job.stdout = Some(output.clone());
            }
            job.watch_memory = self.watch_memory;

            self.chill()?;
            let mut seen = executor.run(&job)?;
            pass.account(&mut seen);
            if pass.interrupted {
                break;
            }
            pass.times.wall += seen.wall;
            let streams = self.streams(&mut seen, job.stdout.as_deref());
            let kept = if seen.end.is_success() {
                self.keep_file(index, &output, &seen.stderr_tail)?
            } else {
                self.clear_out()?;
                Err(self.ended(&seen))
            };
            self.reply(
                pass,
                stage,
                Reply {
                    output: kept,
                    wall: Some(seen.wall),
                },
                &seen.stderr_tail,
            )?;
            pass.show(&streams);
        }
        Ok(())
    }
}
