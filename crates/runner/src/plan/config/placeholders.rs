//! The placeholders that each kind of command may have.

use std::collections::BTreeMap;

use benchclaim_claim::Drive;

/// How a command runs Python expressions. The adapter fills in their placeholders, clip by clip.
pub(crate) const PYTHON_EXPRESSIONS: [&str; 2] = ["-m", "benchclaim"];

/// Refuses a placeholder that nothing would fill, and a server that is not told its port.
pub(super) fn check(
    drive: Drive,
    command: &[String],
    env: &BTreeMap<String, String>,
    cwd: Option<&str>,
) -> Result<(), String> {
    let has_expressions = command.windows(2).any(|pair| pair == PYTHON_EXPRESSIONS);
    let foreign: &[&str] = match drive {
        Drive::Command => &["{filelist}", "{outdir}"],
        Drive::Batch => &["{input}", "{output}"],
        Drive::Function if has_expressions => &[],
        _ => &["{input}", "{output}", "{filelist}", "{outdir}"],
    };
    let cwd = cwd.filter(|_| drive == Drive::Server);
    let texts = || command.iter().map(String::as_str).chain(cwd);
    if let Some(word) = (foreign.iter()).find(|word| texts().any(|text| text.contains(**word))) {
        return Err(format!(
            "{word} has no meaning here; command takes {{input}} and {{output}}, batch_command takes {{filelist}} and {{outdir}}, and the others get requests"
        ));
    }
    let mut texts = command.iter().chain(env.values());
    match drive == Drive::Server && !texts.any(|text| text.contains("{port}")) {
        true => Err("a server must listen on the port that it is given; write {port} in its command, or in one of its variables".into()),
        false => Ok(()),
    }
}

/// Whether `command` puts `{input}` into a text that a shell may read.
pub(crate) fn in_longer_text(command: &[String]) -> bool {
    command
        .iter()
        .any(|argument| argument.contains("{input}") && argument.contains([' ', '<']))
}
