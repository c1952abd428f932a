//! Gives a swept parameter to the tools of a plan.

use benchclaim_claim::Tool;
use benchclaim_gate::Role;

/// One value of a parameter.
#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    /// Its name, without braces or dashes.
    pub(crate) name: String,
    /// Its value, as tools are given it.
    pub(crate) value: String,
}

impl Parameter {
    /// Replaces `{NAME}` wherever a tool has it. If none has, the engine gets `--NAME VALUE`.
    ///
    /// A tool that is changed is renamed, so that its line is never taken for one of the plain tool.
    pub(crate) fn apply(&self, tools: &mut [Tool]) -> Result<(), String> {
        let (mark, flag) = (format!("{{{}}}", self.name), format!("--{}", self.name));
        let mut changed = Vec::new();
        for (index, Tool { spec, .. }) in tools.iter_mut().enumerate() {
            let others = [
                &mut spec.decode_command,
                &mut spec.prepare,
                &mut spec.check_command,
            ];
            let words = spec
                .command
                .iter_mut()
                .chain(others.into_iter().flatten().flatten());
            for word in words
                .chain(spec.env.values_mut())
                .filter(|word| word.contains(&mark))
            {
                *word = word.replace(&mark, &self.value);
                changed.push(index);
            }
        }
        if changed.is_empty() {
            let engine = tools.iter().position(|tool| tool.role == Role::Engine);
            let engine = engine.ok_or(format!(
                "no tool takes the parameter; put {mark} in a command"
            ))?;
            let command = &mut tools[engine].spec.command;
            match command.iter_mut().skip_while(|word| **word != flag).nth(1) {
                Some(old) => old.clone_from(&self.value),
                None => command.extend([flag, self.value.clone()]),
            }
            changed.push(engine);
        }
        changed.dedup();
        for index in changed {
            tools[index].spec.name += &self.suffix();
        }
        Ok(())
    }

    /// What is added to the name of each tool that it changes.
    pub(crate) fn suffix(&self) -> String {
        format!(" ({}={})", self.name, self.value)
    }
}
