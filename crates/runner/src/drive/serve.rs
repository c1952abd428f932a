//! `serve_command`: one process that answers a request for each clip.
//!
//! Every pass starts the tool afresh, so that its loading is timed in each round and it cannot
//! answer from what it remembers of the round before.

#[cfg(any(test, fuzzing))]
pub(super) mod properties;

use benchclaim_exec::{Answer, End, Executor, Session};
use benchclaim_gate::Fault;
use benchclaim_scoring::Flaw;
use benchclaim_types::Nanos;
use serde_json::{Map, Value};

use super::{Driver, Pass, Reply};
use crate::RunError;
use crate::stage::Stage;

/// How many other lines, such as a library's banner, may come before `{"ready":true}`.
const MOST_CHATTER: usize = 1000;

impl Driver<'_> {
    pub(super) fn served(
        &self,
        executor: &mut dyn Executor,
        stage: &mut Stage<'_>,
        pass: &mut Pass,
    ) -> Result<(), RunError> {
        let mut job = self.program.job(&|_| None);
        job.watch_memory = self.watch_memory;
        job.outputs.push(self.output_file());
        // A tool that crashes or breaks the protocol is started again for the next clip.
        while pass.goes_on(stage.len()) {
            self.chill()?;
            let mut session = executor.serve(&job)?;
            let unready = self.await_ready(&mut *session, pass)?;
            while unready.is_none()
                && pass.goes_on(stage.len())
                && self.request(&mut *session, stage, pass)?
            {}
            pass.account(&mut session.close()?);
            if let Some(flaw) = unready.filter(|_| !pass.interrupted) {
                pass.replies.resize_with(stage.len(), || Reply {
                    output: Err(flaw.clone()),
                    wall: None,
                });
            }
        }
        Ok(())
    }

    /// Waits until the tool is ready, or gives the reason why it never was.
    fn await_ready(
        &self,
        session: &mut dyn Session,
        pass: &mut Pass,
    ) -> Result<Option<Flaw>, RunError> {
        let allowed = self.program.spec.load_timeout_ns;
        let mut waited = Nanos(0);
        for _ in 0..MOST_CHATTER {
            match session.ask(None, Nanos(allowed.0.saturating_sub(waited.0)))? {
                Answer::Line { bytes, wall, .. } => {
                    waited = wall;
                    let line = serde_json::from_slice::<Value>(&bytes).unwrap_or_default();
                    if line["ready"] == true {
                        pass.note_own_times(&line);
                        pass.times.wall += wall;
                        *pass.times.load.get_or_insert_default() += wall;
                        return Ok(None);
                    }
                }
                Answer::Ended(seen) if seen.end == End::TimedOut => {
                    let what = format!(
                        r#"did not print {{"ready":true}} within its load_timeout of {allowed}"#
                    );
                    return Ok(Some(self.flaw(Fault::TimedOut, &what, &seen.stderr_tail)));
                }
                Answer::Ended(seen) => {
                    let flaw = self.ended(&seen);
                    return Ok(Some(Flaw {
                        detail: format!("before it was ready, {}", flaw.detail),
                        ..flaw
                    }));
                }
            }
        }
        Ok(Some(self.flaw(
            Fault::Protocol,
            r#"printed many lines, and none was {"ready":true}"#,
            "",
        )))
    }

    /// Asks for the next clip, and says whether the tool can take another.
    fn request(
        &self,
        session: &mut dyn Session,
        stage: &mut Stage<'_>,
        pass: &mut Pass,
    ) -> Result<bool, RunError> {
        let index = pass.replies.len();
        stage.restore(index)?;
        let (id, output) = ((self.id)(index), self.output_file());
        let mut request: Map<_, _> = (self.fields)(index)
            .into_iter()
            .map(|(name, value)| (name, value.into()))
            .collect();
        request.insert("id".into(), id.into());
        request.insert("input".into(), stage.path(index).to_string_lossy().into());
        request.insert("output".into(), output.to_string_lossy().into());

        let timeout = self.program.spec.timeout_ns;
        let mut answer = session.ask(Some(&Value::Object(request).to_string()), timeout)?;
        if let Answer::Line { bytes, wall, .. } = &answer
            && is_first_audio(bytes, id)
        {
            pass.first_audio.push(*wall);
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
                    self.clear_out()?;
                    self.reply(
                        pass,
                        stage,
                        Reply {
                            output: Err(self.ended(&seen)),
                            wall: None,
                        },
                        "",
                    )?;
                }
                return Ok(false);
            }
        };
        pass.times.wall += wall;
        let reply =
            read_reply(&bytes, id).and_then(|reply| match reply["event"] == "first_audio" {
                true => Err("signalled first_audio twice for one request"),
                false => Ok(reply),
            });
        let kept = match &reply {
            Ok(reply) => {
                pass.note_own_times(reply);
                match (
                    self.refusal(reply),
                    reply.get("text").filter(|text| !text.is_null()),
                ) {
                    (Some(flaw), _) => Err(flaw),
                    (None, Some(text)) => Ok(self.keep_text(index, text)?),
                    (None, None) => self.keep_file(index, &output, &stderr)?,
                }
            }
            Err(what) => Err(self.flaw(Fault::Protocol, what, &stderr)),
        };
        // A file left from this clip must not pass for the next one's.
        crate::scratch::remove(&output).map_err(RunError::io(&output))?;
        self.reply(
            pass,
            stage,
            Reply {
                output: kept,
                wall: Some(wall),
            },
            &stderr,
        )?;
        Ok(reply.is_ok())
    }
}

/// Whether a line is `{"id":...,"event":"first_audio"}`, which may come once before the reply.
fn is_first_audio(line: &[u8], id: &str) -> bool {
    // Most lines are ruled out unparsed. JSON may spell a letter as an escape.
    str::from_utf8(line).is_ok_and(|text| text.contains("first_audio") || text.contains("\\u00"))
        && read_reply(line, id).is_ok_and(|line| line["event"] == "first_audio")
}

/// The reply to the request `id`, or how the line breaks the protocol.
fn read_reply(line: &[u8], id: &str) -> Result<Value, &'static str> {
    let text = str::from_utf8(line).map_err(|_| "printed a line that is not valid UTF-8")?;
    match serde_json::from_str::<Value>(text) {
        Ok(reply) if reply["id"] == id => Ok(reply),
        Ok(Value::Object(_)) => Err("answered without the request's id"),
        _ => Err(
            "printed a line that is no JSON object, where only replies belong (print the rest to standard error)",
        ),
    }
}
