//! A model as a tool of any task whose inputs and outputs are text.

use std::collections::HashMap;

use benchclaim_scoring::{
    Answers, Flaw, ModelRequest, Parts, Question, Respondent, ScoreError, TaskError,
};
use benchclaim_types::Nanos;
use benchclaim_types::slots::fill;
use serde::{Deserialize, Serialize};

use super::Model;
use super::chat::{Chat, Reply};
use super::replies::{NOT_KEPT, Replies};
use crate::code::unfenced;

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

    /// The output in `reply`: its code block, or else all of it.
    pub fn output(reply: &Reply) -> String {
        unfenced(&reply.text)
    }

    /// Starts the model as a tool of a run.
    pub fn start(self, request: &ModelRequest<'_>) -> Result<Box<dyn Respondent>, TaskError> {
        Ok(match request.answers {
            Answers::Asked(journal) => Box::new(Asking {
                replies: Replies::resume(self.model.clone(), journal, request.clients)?,
                tool: self,
            }),
            Answers::Kept(kept) => {
                let outputs = kept.iter().map(|answer| {
                    (
                        (answer.clip.clone(), answer.round),
                        (answer.output.clone(), answer.time_ns),
                    )
                });
                Box::new(Kept(outputs.collect()))
            }
        })
    }
}

struct Asking {
    tool: Prompted,
    replies: Replies,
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
        Ok((Prompted::output(&reply), reply.duration))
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

/// Outputs by clip and round.
struct Kept(HashMap<(String, u32), (String, Nanos)>);

impl Respondent for Kept {
    fn answer(&self, question: &Question<'_>) -> Result<(String, Nanos), ScoreError> {
        let kept = self.0.get(&(question.clip.id.clone(), question.round));
        Ok(kept.cloned().ok_or_else(|| Flaw::unchecked(NOT_KEPT))?)
    }
}
