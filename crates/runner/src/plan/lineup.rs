//! Which of the declared tools take part in a claim, and on which side.

use benchclaim_claim::{Drive, Helper, HelperKind, Spec, Tool};
use benchclaim_gate::{Role, Standing};
use benchclaim_scoring::{Options, OutsideScorer};

use super::config::{CorpusTable, Declared, ladder_problem};
use super::pairs::paired;
use super::{Choice, Config};
use crate::base::RunError;

impl Config {
    /// Any tool can take either side when it is named.
    pub(super) fn named(&self, task: &str, name: &str) -> Result<&Declared, RunError> {
        let all = || self.engines.iter().chain(&self.references);
        match all().find(|tool| tool.spec.name == name) {
            Some(tool) if tool.task == task => Ok(tool),
            Some(tool) => Err(RunError::config(
                &tool.place,
                format!(
                    "{name:?} does the task {}, and the corpus is for {task}; choose another tool",
                    tool.task
                ),
            )),
            None => {
                let known = names(all().filter(|tool| tool.task == task));
                Err(self.refuse(format!(
                    "no tool is called {name:?}; those for the task {task} are: {known}"
                )))
            }
        }
    }

    fn choose_engine(
        &self,
        task: &str,
        name: Option<&String>,
    ) -> Result<Option<&Declared>, RunError> {
        let engines: Vec<_> = self
            .engines
            .iter()
            .filter(|tool| tool.task == task && !tool.on_request)
            .collect();
        match (name, engines.as_slice()) {
            (Some(name), _) => self.named(task, name).map(Some),
            (None, [] | [_]) => Ok(engines.first().copied()),
            (None, _) => Err(self.refuse(format!(
                "several engines do the task {task}; choose one with --engine: {}",
                names(engines)
            ))),
        }
    }

    pub(super) fn choose_tools(
        &self,
        task: &str,
        table: &CorpusTable,
        choice: &Choice,
    ) -> Result<Vec<Tool>, RunError> {
        if !choice.models.is_empty() || !choice.languages.is_empty() {
            let specs = paired(self, task, choice).map_err(|why| self.refuse(why))?;
            return Ok(sides(specs, choice.no_engine));
        }
        let engine = match choice.no_engine {
            true => None,
            false => self.choose_engine(task, choice.engine.as_ref().or(table.engine.as_ref()))?,
        };
        let engine = engine.map(|engine| &engine.spec);
        if let Some(engine) = engine.filter(|engine| choice.references.contains(&engine.name)) {
            return Err(self.refuse(format!(
                "{:?} is the engine; name another tool with --reference",
                engine.name
            )));
        }
        let named = Some(&choice.references)
            .filter(|names| !names.is_empty())
            .or(table.references.as_ref());
        let references: Vec<&Declared> = match named {
            Some(names) => names
                .iter()
                .map(|name| self.named(task, name))
                .collect::<Result<_, _>>()?,
            None => self
                .references
                .iter()
                .filter(|tool| tool.task == task && !tool.on_request)
                .collect(),
        };
        let mut tools: Vec<Tool> = (engine.into_iter())
            .map(|spec| Tool {
                role: Role::Engine,
                standing: Standing::Engine,
                spec: spec.clone(),
                pins: None,
                setup_failed: false,
            })
            .collect();
        for Declared { spec, .. } in references {
            if tools.iter().all(|tool| tool.spec.name != spec.name) {
                let standing = spec.standing_beside(engine);
                tools.push(Tool {
                    role: Role::Reference,
                    standing,
                    spec: spec.clone(),
                    pins: None,
                    setup_failed: false,
                });
            }
        }
        if tools.is_empty() {
            return Err(self.refuse(format!("no tool does the corpus's task; add an [[engine]] and a [[reference]] with task = {task:?}")));
        }
        Ok(tools)
    }

    fn refuse_tool(&self, name: &str, problem: &str) -> RunError {
        RunError::config(
            self.place_of(name).unwrap_or_default(),
            format!("{name:?}: {problem}"),
        )
    }

    pub(super) fn require_decoders(&self, tools: &[Tool]) -> Result<(), RunError> {
        match tools.iter().find(|tool| tool.spec.decode_command.is_none()) {
            Some(tool) => Err(self.refuse_tool(
                &tool.spec.name,
                "its round trip cannot be checked; give it a decode_command",
            )),
            None => Ok(()),
        }
    }

    pub(super) fn check_ladders(&self, tools: &[Tool], has_curves: bool) -> Result<(), RunError> {
        let refusal = |Tool { spec, .. }: &Tool| {
            Some(self.refuse_tool(&spec.name, ladder_problem(spec, has_curves)?))
        };
        tools.iter().find_map(refusal).map_or(Ok(()), Err)
    }

    /// The outside scorer that the task's options name, if they name one.
    pub(super) fn choose_scorer(&self, options: &Options) -> Result<Option<Helper>, RunError> {
        let Some(wanted) = OutsideScorer::named_in(options)? else {
            return Ok(None);
        };
        let name = wanted.name();
        let Some(Declared { spec, .. }) = self.scorers.iter().find(|it| it.spec.name == name)
        else {
            let known = names(&self.scorers);
            return Err(self.refuse(format!("the corpus is scored by {name:?}; add a [[scorer]] of that name (there are: {known})")));
        };
        if spec.drive != Drive::Command {
            return Err(self.refuse_tool(
                name,
                "a scorer runs once over all predictions; give it a command",
            ));
        }
        Ok(Some(Helper {
            kind: HelperKind::Scorer,
            spec: spec.clone(),
            pins: None,
        }))
    }

    pub(super) fn choose_judge(
        &self,
        tools: &[Tool],
        table: &CorpusTable,
        choice: &Choice,
    ) -> Result<Helper, RunError> {
        let judge = match (
            choice.judge.as_ref().or(table.judge.as_ref()),
            self.judges.as_slice(),
        ) {
            (Some(name), judges) => judges.iter().find(|judge| judge.spec.name == *name),
            (None, [only]) => Some(only),
            (None, _) => None,
        };
        let Some(Declared { spec, .. }) = judge else {
            let known = names(&self.judges);
            return Err(self.refuse(format!(
                "this task needs one [[judge]]; add it, or choose with --judge among: {known}"
            )));
        };
        if tools.iter().any(|tool| tool.spec.command == spec.command) {
            return Err(self.refuse_tool(
                &spec.name,
                "the judge is also a tool under test; use a third party's",
            ));
        }
        Ok(Helper {
            kind: HelperKind::Judge,
            spec: spec.clone(),
            pins: None,
        })
    }
}

/// The first of `specs` as the engine, unless there is to be none, and the rest as references.
fn sides(specs: Vec<Spec>, no_engine: bool) -> Vec<Tool> {
    let engine = specs.first().filter(|_| !no_engine).cloned();
    let tool = |spec: Spec| {
        let (role, standing) = match engine.as_ref() {
            Some(engine) if engine.name == spec.name => (Role::Engine, Standing::Engine),
            engine => (Role::Reference, spec.standing_beside(engine)),
        };
        Tool {
            role,
            standing,
            spec,
            pins: None,
            setup_failed: false,
        }
    };
    specs.into_iter().map(tool).collect()
}

fn names<'a>(tools: impl IntoIterator<Item = &'a Declared>) -> String {
    let names: Vec<_> = tools
        .into_iter()
        .map(|tool| format!("{:?}", tool.spec.name))
        .collect();
    if names.is_empty() {
        "none".into()
    } else {
        names.join(", ")
    }
}
