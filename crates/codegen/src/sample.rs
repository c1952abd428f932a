//! One answer to one problem: asking for it, and the record of it.

use benchclaim_models::{Api, Chat, Cost, Replies, Reply, Stop, Tokens};
use benchclaim_scoring::{Flaw, ScoreError};
use benchclaim_types::{Digest, Nanos};
use serde::{Deserialize, Serialize};

use super::confine::Unrunnable;
use super::grade::{Category, Grade};
use super::grader::Grader;
use super::problem::Problem;
use super::prompt;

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

/// A model that writes a language.
pub(super) struct Solver {
    pub replies: Replies,
    pub grader: Grader,
    pub attempts: u32,
}

impl Solver {
    /// Asks until an answer passes or the attempts are used up.
    pub(super) fn solve(&self, problem: &Problem, sample: u32) -> Result<Sample, ScoreError> {
        let opening = prompt::opening(problem, self.grader.language());
        let mut chat = opening.clone();
        let mut turns: Vec<Turn> = Vec::new();
        loop {
            // Error text may differ between machines, so a later turn is named by its number.
            let request = self
                .replies
                .request((&problem.id, &opening, sample, turns.len()));
            let reply = self.reply(request, problem, &chat, sample)?;
            // Many requests may be in flight, but more programs than cores would slow each other.
            let (graded, error) = rayon::scope(|_| self.check(problem, sample, &reply))?;
            if let Some(error) = &error {
                chat.follow_up(&reply.text, prompt::correction(error));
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

    /// Grades a reply, and words its error for the model.
    fn check(
        &self,
        problem: &Problem,
        sample: u32,
        reply: &Reply,
    ) -> Result<(Sample, Option<String>), Unrunnable> {
        let mut graded = Sample::of_completion(&self.grader, problem, sample, &reply.text)?;
        if graded.passed {
            return Ok((graded, None));
        }
        if reply.stop == Stop::Refused {
            graded.grade.category = Category::Refused;
            return Ok((graded, Some("The reply was a refusal.".into())));
        }
        let program = prompt::program(problem, self.grader.language(), &graded.code);
        let feedback = self.grader.feedback(problem, &program, &graded.grade)?;
        let cut = if reply.stop == Stop::CutOff {
            "The reply was cut off at the token limit.\n"
        } else {
            ""
        };
        Ok((graded, Some(format!("{cut}{feedback}"))))
    }

    fn reply(
        &self,
        request: Digest,
        problem: &Problem,
        chat: &Chat,
        sample: u32,
    ) -> Result<Reply, ScoreError> {
        let model = &self.replies.model;
        if model.api == Api::Mock && model.replies.is_empty() {
            let solution = problem
                .solution(&self.grader.language().name)
                .unwrap_or_default();
            return Ok(Reply::mock(format!("```\n{solution}\n```")));
        }
        self.replies.get(request, chat, sample)
    }
}

impl From<Unrunnable> for ScoreError {
    fn from(error: Unrunnable) -> Self {
        match error {
            Unrunnable::Interrupted => Flaw::unchecked("the run was interrupted").into(),
            other => Self::Fatal(other.into()),
        }
    }
}
