//! `serve_command`: one process that answers a request for each clip.
//!
//! Every pass starts the tool afresh, so that its loading is timed in each round and it cannot
//! answer from what it remembers of the round before.

#[cfg(any(test, fuzzing))]
pub(super) mod properties;

use benchclaim_exec::{Answer, End, Session};
use benchclaim_gate::Fault;
use benchclaim_scoring::Flaw;
use benchclaim_types::Nanos;
use serde_json::{Map, Value};

use super::collector::{Collector, Process};
use super::{Driver, Items, Work};
use crate::base::{RunError, scratch};
use crate::measure::pass::Pass;
use crate::measure::stage::Stage;

/// How many other lines, such as a library's banner, may come before `{"ready":true}`.
const MOST_CHATTER: usize = 1000;

pub(super) struct Serve<'a>(pub(super) Process<'a>);

impl Driver for Serve<'_> {
    fn pass(&mut self, work: Work<'_, '_>) -> Result<Pass, RunError> {
        let mut run = Collector::begin(&self.0, &work)?;
        let mut job = self.0.program.job(&|_| None);
        job.outputs.push(run.output.clone());
        // A tool that crashes or breaks the protocol is started again for the next clip.
        while run.next_clip().is_some() {
            run.prepare(&mut job)?;
            let mut session = work.executor.serve(&job)?;
            let unready = await_ready(&mut run, &mut *session)?;
            while unready.is_none()
                && let Some(index) = run.next_clip()
                && request(&mut run, &mut *session, work.stage, work.items, index)?
            {}
            run.account(&mut session.close()?);
            work.stage.forget();
            unready.iter().try_for_each(|flaw| run.fail_rest(flaw))?;
        }
        Ok(run.pass)
    }
}

/// Waits until the tool is ready, or gives the reason why it never was.
pub(super) fn await_ready(
    run: &mut Collector<'_>,
    session: &mut dyn Session,
) -> Result<Option<Flaw>, RunError> {
    let allowed = run.program.spec.load_timeout_ns;
    let mut waited = Nanos(0);
    for _ in 0..MOST_CHATTER {
        match session.ask(None, Nanos(allowed.0.saturating_sub(waited.0)))? {
            Answer::Line { bytes, wall, .. } => {
                waited = wall;
                let line = serde_json::from_slice::<Value>(&bytes).unwrap_or_default();
                if line["ready"] == true {
                    run.pass.note_own_times(&line);
                    run.pass.times.wall += wall;
                    *run.pass.times.load.get_or_insert_default() += wall;
                    return Ok(None);
                }
            }
            Answer::Ended(seen) if seen.end == End::TimedOut => {
                let what = format!(
                    r#"did not print {{"ready":true}} within its load_timeout of {allowed}"#
                );
                return Ok(Some(run.flaw(Fault::TimedOut, &what, &seen.stderr_tail)));
            }
            Answer::Ended(seen) => {
                let mut flaw = run.ended(&seen);
                flaw.detail.insert_str(0, "before it was ready, ");
                return Ok(Some(flaw));
            }
        }
    }
    let what = r#"printed many lines, and none was {"ready":true}"#;
    Ok(Some(run.flaw(Fault::Protocol, what, "")))
}

/// The request for the clip at `index`.
pub(super) fn request_for(
    run: &Collector<'_>,
    stage: &Stage<'_>,
    items: Items<'_>,
    index: usize,
) -> Map<String, Value> {
    let fields = (items.fields)(index).into_iter();
    let mut request: Map<_, _> = fields.map(|(name, value)| (name, value.into())).collect();
    request.insert("id".into(), (items.id)(index).into());
    request.insert("input".into(), stage.path(index).to_string_lossy().into());
    request.insert("output".into(), run.output.to_string_lossy().into());
    request
}

/// Asks for the clip at `index`, and says whether the tool can take another.
fn request(
    run: &mut Collector<'_>,
    session: &mut dyn Session,
    stage: &mut Stage<'_>,
    items: Items<'_>,
    index: usize,
) -> Result<bool, RunError> {
    stage.restore(index)?;
    let (id, request) = ((items.id)(index), request_for(run, stage, items, index));
    let timeout = run.program.spec.timeout_ns;
    let mut answer = session.ask(Some(&Value::Object(request).to_string()), timeout)?;
    if let Answer::Line { bytes, wall, .. } = &answer
        && is_first_audio(bytes, id)
    {
        run.pass.first_audio.push(*wall);
        answer = session.ask(None, Nanos(timeout.0.saturating_sub(wall.0)))?;
    }
    let (bytes, wall, stderr) = match answer {
        Answer::Line {
            bytes,
            wall,
            stderr_tail,
        } => (bytes, wall, stderr_tail),
        Answer::Ended(seen) => {
            if seen.end != End::Interrupted {
                run.clear_out()?;
                run.reply(stage, Err(run.ended(&seen)), None, "")?;
            }
            return Ok(false);
        }
    };
    run.pass.times.wall += wall;
    let reply = read_reply(&bytes, id).and_then(|reply| match reply["event"] == "first_audio" {
        true => Err("signalled first_audio twice for one request"),
        false => Ok(reply),
    });
    let kept = match &reply {
        Ok(reply) => {
            run.pass.note_own_times(reply);
            match run.keep_inline(index, reply)? {
                Some(kept) => kept,
                None => run.keep_file(index, &run.output, &stderr)?,
            }
        }
        Err(what) => Err(run.flaw(Fault::Protocol, what, &stderr)),
    };
    // A file left from this clip must not pass for the next one's.
    scratch::remove(&run.output)?;
    run.reply(stage, kept, Some(wall), &stderr)?;
    Ok(reply.is_ok())
}

/// Whether a line is `{"id":...,"event":"first_audio"}`, which may come once before the reply.
fn is_first_audio(line: &[u8], id: &str) -> bool {
    // Most lines are ruled out unparsed. JSON may spell a letter as an escape.
    str::from_utf8(line).is_ok_and(|text| text.contains("first_audio") || text.contains("\\u00"))
        && read_reply(line, id).is_ok_and(|line| line["event"] == "first_audio")
}

/// The reply to the request `id`, or how the line breaks the protocol.
pub(super) fn read_reply(line: &[u8], id: &str) -> Result<Value, &'static str> {
    let text = str::from_utf8(line).map_err(|_| "printed a line that is not valid UTF-8")?;
    match serde_json::from_str::<Value>(text) {
        Ok(reply) if reply["id"] == id => Ok(reply),
        Ok(Value::Object(_)) => Err("answered without the request's id"),
        _ => Err(
            "printed a line that is no JSON object, where only replies belong (print the rest to standard error)",
        ),
    }
}
