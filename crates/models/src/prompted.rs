//! A model as a tool of any task whose inputs and outputs are text.

use std::collections::HashMap;
use std::sync::Mutex;

use benchclaim_gate::Fault;
use benchclaim_scoring::{
    Answer, Answers, Flaw, ModelRequest, Parts, Question, Respondent, ScoreError, TaskError,
};
use benchclaim_types::Nanos;
use benchclaim_types::slots::fill;
use benchclaim_types::sync::lock;
use serde::{Deserialize, Serialize};

use super::Model;
use super::chat::{Chat, Reply, Stop};
use super::replies::{NOT_KEPT, Replies};

/// A model, and the prompt that each input is put into.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prompted {
    /// Who is asked.
    pub model: Model,
    /// The question, with `{input}` where the input goes.
    pub prompt: String,
    /// The system prompt.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub system: Option<String>,
}

impl Prompted {
    /// The conversation that asks about `input`. A prompt with no `{input}` is followed by it.
    pub fn chat(&self, input: &str) -> Chat {
        let question = match self.prompt.contains("{input}") {
            true => fill(&self.prompt, &[("input", input)]),
            false => format!("{}\n\n{input}", self.prompt),
        };
        Chat::new(self.system.clone(), question)
    }

    /// The output in `reply`, less its thinking: its code block if the task `wants_code`, or else all of it.
    pub fn output(reply: &Reply, wants_code: bool) -> Result<String, Flaw> {
        match reply.stop {
            Stop::Refused => Err(Flaw {
                fault: Fault::Refused,
                detail: "refused to answer".into(),
            }),
            _ => Ok(crate::code::output(&reply.text, wants_code)),
        }
    }

    /// Starts the model as a tool of a run.
    pub fn start(
        self,
        request: &ModelRequest<'_>,
        wants_code: bool,
    ) -> Result<Box<dyn Respondent>, TaskError> {
        Ok(match request.answers {
            Answers::Asked(journal) => Box::new(Asking {
                replies: Replies::resume(self.model.clone(), journal, request.clients)?,
                tool: self,
                wants_code,
                tokens: Mutex::default(),
            }),
            Answers::Kept(kept) => {
                let answers = kept
                    .iter()
                    .map(|it| ((it.clip.clone(), it.round), it.clone()));
                Box::new(Kept(answers.collect()))
            }
        })
    }
}

struct Asking {
    tool: Prompted,
    replies: Replies,
    wants_code: bool,
    /// The tokens of each reply, by clip and round.
    tokens: Mutex<HashMap<(String, u32), u64>>,
}

impl Respondent for Asking {
    fn width(&self) -> usize {
        self.tool.model.concurrency as usize
    }

    fn answer(&self, question: &Question<'_>) -> Result<(String, Nanos), ScoreError> {
        let input = benchclaim_types::fs::read_encoded(question.input, question.encoding);
        let chat = self
            .tool
            .chat(&input.map_err(|error| TaskError::clip(&question.clip.id, error))?);
        let request = self
            .replies
            .request((&question.clip.id, &chat, question.round));
        let reply = self.replies.get(request, &chat, question.round)?;
        let used = reply
            .tokens
            .map(|it| ((question.clip.id.clone(), question.round), it.total()));
        lock(&self.tokens).extend(used);
        Ok((Prompted::output(&reply, self.wants_code)?, reply.duration))
    }

    fn tokens(&self, clip: &str, round: u32) -> Option<u64> {
        lock(&self.tokens).get(&(clip.to_owned(), round)).copied()
    }

    fn parts(&self) -> Parts {
        Parts {
            resumed: self.replies.resumed(),
            ..Parts::default()
        }
    }

    fn finish(&self) {
        self.replies.forget();
    }
}

/// Answers by clip and round.
struct Kept(HashMap<(String, u32), Answer>);

impl Respondent for Kept {
    fn answer(&self, question: &Question<'_>) -> Result<(String, Nanos), ScoreError> {
        let kept = self.0.get(&(question.clip.id.clone(), question.round));
        let kept = kept.ok_or_else(|| Flaw::unchecked(NOT_KEPT))?;
        Ok((kept.output.clone(), kept.time_ns))
    }

    fn tokens(&self, clip: &str, round: u32) -> Option<u64> {
        self.0.get(&(clip.to_owned(), round))?.tokens
    }
}
