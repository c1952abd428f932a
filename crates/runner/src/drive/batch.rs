//! `batch_command`: one process that is given a list of all clips.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use benchclaim_exec::{Executor, LONGEST_LINE};
use benchclaim_gate::Fault;
use benchclaim_ledger::BlobRef;
use benchclaim_scoring::Flaw;
use benchclaim_types::{Bytes, Nanos};
use serde_json::Value;

use super::{Driver, Pass, Reply};
use crate::stage::Stage;
use crate::{RunError, scratch};

type Outputs = Vec<Option<Result<BlobRef, Flaw>>>;

impl Driver<'_> {
    pub(super) fn batch(
        &self,
        executor: &mut dyn Executor,
        stage: &mut Stage<'_>,
        pass: &mut Pass,
    ) -> Result<(), RunError> {
        let [list, printed, outdir] =
            ["filelist.txt", "printed.jsonl", "outdir"].map(|name| self.out.join(name));
        let mut paths = String::new();
        for index in 0..stage.len() {
            stage.restore(index)?;
            paths.extend([&*stage.path(index).to_string_lossy(), "\n"]);
        }
        fs::write(&list, &paths).map_err(RunError::io(&list))?;
        scratch::empty(&outdir)?;
        let mut job = self.program.job(&|word| match word {
            "filelist" => Some(list.clone().into()),
            "outdir" => Some(outdir.clone().into()),
            _ => None,
        });
        job.stdin = (!self.program.takes("{filelist}")).then(|| list.clone());
        job.stdout = Some(printed.clone());
        job.timeout = Nanos(job.timeout.0.saturating_mul(stage.len() as u64));
        job.watch_memory = self.watch_memory;

        self.chill()?;
        let mut seen = executor.run(&job)?;
        pass.account(&mut seen);
        if pass.interrupted {
            return Ok(());
        }
        pass.times.wall = seen.wall;
        let streams = self.streams(&mut seen, Some(&printed));
        let (outputs, unanswered) = if seen.end.is_success() {
            let silent = self.flaw(
                Fault::NoOutput,
                "printed no line of JSON in UTF-8 with this clip's path",
                &seen.stderr_tail,
            );
            (self.read_lines(&paths, &printed, &outdir, pass)?, silent)
        } else {
            (vec![None; stage.len()], self.ended(&seen))
        };
        for output in outputs {
            let output = output.unwrap_or_else(|| Err(unanswered.clone()));
            self.reply(pass, stage, Reply { output, wall: None }, &seen.stderr_tail)?;
            pass.show(&streams);
        }
        Ok(())
    }

    /// Reads what the tool printed. Lines that name no clip, such as a banner, are passed over.
    fn read_lines(
        &self,
        paths: &str,
        printed: &Path,
        outdir: &Path,
        pass: &mut Pass,
    ) -> Result<Outputs, RunError> {
        let indices: HashMap<&Path, usize> = paths.lines().map(Path::new).zip(0..).collect();
        let mut outputs: Outputs = vec![None; indices.len()];
        let mut stems: HashMap<_, usize> = HashMap::new();
        for path in indices.keys() {
            *stems.entry(path.file_stem()).or_default() += 1;
        }
        let is_file = fs::symlink_metadata(printed).is_ok_and(|found| found.is_file());
        let Some(Ok(file)) = is_file.then(|| File::open(printed)) else {
            return Ok(outputs);
        };
        let (mut file, mut line) = (BufReader::new(file), Vec::new());
        loop {
            line.clear();
            let mut next = file.by_ref().take(LONGEST_LINE + 1);
            let read = next.read_until(b'\n', &mut line);
            if read.map_err(RunError::io(printed))? == 0 {
                break;
            }
            if line.len() as u64 > LONGEST_LINE {
                let what = format!(
                    "printed a line of more than {}; write so long an answer to a file in {{outdir}}",
                    Bytes(LONGEST_LINE)
                );
                let flaw = self.flaw(Fault::Flooded, &what, "");
                for output in &mut outputs {
                    output.get_or_insert_with(|| Err(flaw.clone()));
                }
                break;
            }
            let Ok(reply) = serde_json::from_slice::<Value>(&line) else {
                continue;
            };
            pass.note_own_times(&reply);
            let Some((input, &index)) = reply["path"]
                .as_str()
                .and_then(|path| indices.get_key_value(Path::new(path)))
            else {
                continue;
            };
            outputs[index] = Some(
                match (
                    self.refusal(&reply),
                    reply.get("text").filter(|text| !text.is_null()),
                ) {
                    _ if outputs[index].is_some() => {
                        Err(self.flaw(Fault::Protocol, "answered this clip twice", ""))
                    }
                    (Some(flaw), _) => Err(flaw),
                    (None, Some(text)) => Ok(self.keep_text(index, text)?),
                    (None, None) if named_file(&reply).is_none() && stems[&input.file_stem()] > 1 => Err(self.flaw(
                        Fault::NoOutput,
                        "named no file, and another clip's input has the same name; give \"output\" in each reply",
                        "",
                    )),
                    (None, None) => match self.written_file(&reply, input, outdir) {
                        Some(path) => self.keep_file(index, &path, "")?,
                        None => Err(self.flaw(
                            Fault::NoOutput,
                            "gave no text, and named no file in {outdir}",
                            "",
                        )),
                    },
                },
            );
        }
        Ok(outputs)
    }

    /// The file in `outdir` that a reply names, or else the one that is named after the input.
    fn written_file(&self, reply: &Value, input: &Path, outdir: &Path) -> Option<PathBuf> {
        let named = named_file(reply).map(PathBuf::from);
        let name = input.file_name().map(PathBuf::from)?;
        let candidates = named.map_or_else(
            || vec![name.with_extension(self.extension), name],
            |named| vec![named],
        );
        let outdir = outdir.canonicalize().ok().filter(|real| {
            Some(real.as_path())
                == self
                    .out
                    .canonicalize()
                    .ok()
                    .map(|out| out.join("outdir"))
                    .as_deref()
        })?;
        candidates.into_iter().find_map(|path| {
            outdir
                .join(path)
                .canonicalize()
                .ok()
                .filter(|path| path.starts_with(&outdir))
        })
    }
}

fn named_file(reply: &Value) -> Option<&str> {
    ["output", "wav"]
        .into_iter()
        .find_map(|key| reply[key].as_str())
}
