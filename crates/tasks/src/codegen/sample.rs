//! One answer to one problem: asking for it, and the record of it.

use benchclaim_types::{Digest, Nanos};
use serde::{Deserialize, Serialize};

use super::confine::Unrunnable;
use super::grade::{Grade, Grader};
use super::problem::Problem;
use super::prompt;
use super::replies::Replies;
use crate::model::{Api, Chat, Client, Cost, Fault, Model, Reply, Stop, Tokens};

/// A graded answer. Its first two fields make it a line that `bench score` reads.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Sample {
    pub task_id: String,
    /// The last reply, whole.
    pub completion: String,
    pub language: String,
    /// Which sample of this problem it is, from 0.
    pub sample: u32,
    pub passed: bool,
    #[serde(flatten)]
    pub grade: Grade,
    /// The code that was found in the last reply.
    pub code: String,
    /// Over all turns.
    pub tokens: Option<Tokens>,
    pub cost: Option<Cost>,
    /// The time that the model took, over all turns.
    pub duration_ns: Nanos,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub turns: Vec<Turn>,
}

/// One reply, and what was wrong with it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Turn {
    /// Names the model, the question, the sample and the turn.
    pub request: Digest,
    #[serde(flatten)]
    pub reply: Reply,
    /// The error, as the model was or would be told it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Sample {
    /// Grades a reply that came from elsewhere.
    pub(super) fn of_completion(
        grader: &Grader,
        problem: &Problem,
        sample: u32,
        completion: &str,
    ) -> Result<Self, Unrunnable> {
        let code = prompt::code_in(problem, grader.language(), completion);
        let grade = grader.grade(problem, &prompt::program(problem, grader.language(), &code))?;
        Ok(Self {
            task_id: problem.id.clone(),
            completion: completion.to_owned(),
            language: grader.language().name.clone(),
            sample,
            passed: grade.passed(),
            grade,
            code,
            tokens: None,
            cost: None,
            duration_ns: Nanos(0),
            turns: Vec::new(),
        })
    }

    /// Adds the turns that led to it, and their sums.
    pub(super) fn with_turns(mut self, turns: Vec<Turn>) -> Self {
        if turns.is_empty() {
            return self;
        }
        let replies = || turns.iter().map(|turn| &turn.reply);
        self.tokens = replies().try_fold(Tokens::default(), |sum, reply| Some(sum + reply.tokens?));
        self.cost = replies().try_fold(Cost::default(), |sum, reply| Some(sum + reply.cost?));
        self.duration_ns = replies().map(|reply| reply.duration).sum();
        self.turns = turns;
        self
    }
}

/// Why a problem has no sample.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unanswered {
    #[error(transparent)]
    Provider(#[from] Fault),
    #[error("the line's evidence holds no reply to this question")]
    NotKept,
    #[error(transparent)]
    Machine(#[from] Unrunnable),
}

/// A model that writes a language.
pub(super) struct Solver {
    pub model: Model,
    /// With none, only kept replies are used.
    pub client: Option<Client>,
    pub grader: Grader,
    pub attempts: u32,
    pub replies: Replies,
}

impl Solver {
    /// Asks until an answer passes or the attempts are used up.
    pub(super) fn solve(&self, problem: &Problem, sample: u32) -> Result<Sample, Unanswered> {
        let language = self.grader.language();
        let mut chat = prompt::opening(problem, language);
        let question = (self.model.identity(), &problem.id, &chat, sample);
        let question = Digest::of(serde_json::to_vec(&question).unwrap_or_default());
        let mut turns: Vec<Turn> = Vec::new();
        loop {
            let request = Digest::of(format!("{question} {}", turns.len()));
            let reply = self.reply(request, problem, &chat, sample)?;
            let graded = Sample::of_completion(&self.grader, problem, sample, &reply.text)?;
            let mut error = None;
            if !graded.passed {
                let program = prompt::program(problem, language, &graded.code);
                let feedback = self.grader.feedback(problem, &program, &graded.grade)?;
                let cut = if reply.stop == Stop::CutOff {
                    "The reply was cut off at the token limit.\n"
                } else {
                    ""
                };
                let feedback = error.insert(format!("{cut}{feedback}"));
                chat.follow_up(&reply.text, prompt::correction(feedback));
            }
            turns.push(Turn {
                request,
                reply,
                error,
            });
            if graded.passed || turns.len() >= self.attempts as usize {
                return Ok(graded.with_turns(turns));
            }
        }
    }

    fn reply(
        &self,
        request: Digest,
        problem: &Problem,
        chat: &Chat,
        sample: u32,
    ) -> Result<Reply, Unanswered> {
        if self.model.api == Api::Mock && self.model.replies.is_empty() {
            let solution = problem
                .solution(&self.grader.language().name)
                .unwrap_or_default();
            return Ok(Reply::mock(format!("```\n{solution}\n```")));
        }
        if let Some(kept) = self.replies.get(&request) {
            return Ok(kept.clone());
        }
        let reply = self
            .client
            .as_ref()
            .ok_or(Unanswered::NotKept)?
            .ask(chat, sample)?;
        self.replies
            .keep(request, &reply)
            .map_err(Unrunnable::Scratch)?;
        Ok(reply)
    }
}
