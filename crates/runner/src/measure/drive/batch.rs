//! `batch_command`: one process that is given a list of all clips.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use benchclaim_exec::LONGEST_LINE;
use benchclaim_gate::Fault;
use benchclaim_types::{Bytes, Nanos};
use serde_json::Value;

use super::collector::{Collector, Kept, Process};
use super::{Driver, Work};
use crate::base::{RunError, scratch};
use crate::measure::pass::Pass;

const PRINTED: &str = "printed.jsonl";
const OUTDIR: &str = "outdir";

pub(super) struct Batch<'a>(pub(super) Process<'a>);

impl Driver for Batch<'_> {
    fn pass(&mut self, work: Work<'_, '_>) -> Result<Pass, RunError> {
        let (program, mut run) = (&self.0.program, Collector::begin(&self.0, &work)?);
        let (stage, out) = (work.stage, &self.0.site.out);
        let [list, printed, outdir] = ["filelist.txt", PRINTED, OUTDIR].map(|name| out.join(name));
        let mut paths = String::new();
        for index in 0..stage.len() {
            stage.restore(index)?;
            paths.extend([&*stage.path(index).to_string_lossy(), "\n"]);
        }
        fs::write(&list, &paths).map_err(RunError::io(&list))?;
        scratch::empty(&outdir)?;
        let mut job = program.job(&|word| match word {
            "filelist" => Some(list.clone().into()),
            "outdir" => Some(outdir.clone().into()),
            _ => None,
        });
        job.stdin = (!program.takes("{filelist}")).then(|| list.clone());
        job.stdout = Some(printed.clone());
        job.timeout = Nanos(job.timeout.0.saturating_mul(stage.len() as u64));

        run.prepare(&mut job)?;
        let mut seen = work.executor.run(&job)?;
        run.account(&mut seen);
        if run.pass.interrupted {
            return Ok(run.pass);
        }
        run.pass.times.wall = seen.wall;
        let streams = run.streams(&mut seen, Some(&printed));
        let (outputs, unanswered) = if seen.end.is_success() {
            let what = "printed no line of JSON in UTF-8 with this clip's path";
            let silent = run.flaw(Fault::NoOutput, what, &seen.stderr_tail);
            (
                read_lines(&mut run, &paths, out, work.items.extension)?,
                silent,
            )
        } else {
            (vec![None; stage.len()], run.ended(&seen))
        };
        for output in outputs {
            let output = output.unwrap_or_else(|| Err(unanswered.clone()));
            run.reply(stage, output, None, &seen.stderr_tail)?;
            run.show(&streams);
        }
        Ok(run.pass)
    }
}

/// Reads what the tool printed of each of `paths`. Lines that name none, such as a banner, are passed over.
fn read_lines(
    run: &mut Collector<'_>,
    paths: &str,
    out: &Path,
    extension: &str,
) -> Result<Vec<Option<Kept>>, RunError> {
    let indices: HashMap<&Path, usize> = paths.lines().map(Path::new).zip(0..).collect();
    let mut outputs = vec![None; indices.len()];
    let mut stems: HashMap<_, usize> = HashMap::new();
    for path in indices.keys() {
        *stems.entry(path.file_stem()).or_default() += 1;
    }
    let printed = out.join(PRINTED);
    let is_file = fs::symlink_metadata(&printed).is_ok_and(|found| found.is_file());
    let Some(Ok(file)) = is_file.then(|| File::open(&printed)) else {
        return Ok(outputs);
    };
    let (mut file, mut line) = (BufReader::new(file), Vec::new());
    loop {
        line.clear();
        let mut next = file.by_ref().take(LONGEST_LINE + 1);
        let read = next.read_until(b'\n', &mut line);
        if read.map_err(RunError::io(&printed))? == 0 {
            return Ok(outputs);
        }
        if line.len() as u64 > LONGEST_LINE {
            let what = format!(
                "printed a line of more than {}; write so long an answer to a file in {{outdir}}",
                Bytes(LONGEST_LINE)
            );
            let flaw = run.flaw(Fault::Flooded, &what, "");
            for output in &mut outputs {
                output.get_or_insert_with(|| Err(flaw.clone()));
            }
            return Ok(outputs);
        }
        let reply = serde_json::from_slice::<Value>(&line).unwrap_or_default();
        run.pass.note_own_times(&reply);
        let path = reply["path"].as_str().map(Path::new);
        let Some((input, &index)) = path.and_then(|path| indices.get_key_value(path)) else {
            continue;
        };
        let lacking = |what| Err(run.flaw(Fault::NoOutput, what, ""));
        outputs[index] = Some(if outputs[index].is_some() {
            Err(run.flaw(Fault::Protocol, "answered this clip twice", ""))
        } else if let Some(kept) = run.keep_inline(index, &reply)? {
            kept
        } else if named_file(&reply).is_none() && stems[&input.file_stem()] > 1 {
            lacking(
                "named no file, and another clip's input has the same name; give \"output\" in each reply",
            )
        } else if let Some(path) = written_file(&reply, input, out, extension) {
            run.keep_file(index, &path, "")?
        } else {
            lacking("gave no text, and named no file in {outdir}")
        });
    }
}

/// The file in `{outdir}` that a reply names, or else the one that is named after the input.
fn written_file(reply: &Value, input: &Path, out: &Path, extension: &str) -> Option<PathBuf> {
    let name = input.file_name().map(PathBuf::from)?;
    let candidates = match named_file(reply) {
        Some(named) => vec![named.into()],
        None => vec![name.with_extension(extension), name],
    };
    // If the tool has put a link in the folder's place, no real path starts with this one.
    let outdir = out.canonicalize().ok()?.join(OUTDIR);
    let mut real = candidates
        .iter()
        .filter_map(|path| outdir.join(path).canonicalize().ok());
    real.find(|path| path.starts_with(&outdir))
}

fn named_file(reply: &Value) -> Option<&str> {
    ["output", "wav"]
        .into_iter()
        .find_map(|key| reply[key].as_str())
}
