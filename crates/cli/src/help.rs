//! The main help, which lists the commands in groups. clap itself has only one heading for them.

use clap::Command;

/// Each heading, with the command that begins its group. A group lasts until the next begins.
const GROUPS: [(&str, &str); 6] = [
    ("Measure", "race"),
    ("Read and publish results", "log"),
    ("Check a claim", "verify"),
    ("Score answers without a run", "score"),
    ("Repair Rholang", "repair"),
    ("Set up a shell or an editor", "completions"),
];

/// `program` with its commands listed under the headings.
pub fn grouped(program: Command) -> Command {
    let styles = program.get_styles();
    let (header, literal) = (styles.get_header(), styles.get_literal());
    let names = program.get_subcommands().map(|it| it.get_name().len());
    let width = names.max().unwrap_or(0);
    let mut list = String::new();
    for command in program.get_subcommands() {
        let name = command.get_name();
        if let Some((heading, _)) = GROUPS.iter().find(|group| group.1 == name) {
            list += &format!("\n{header}{heading}:{header:#}\n");
        }
        let about = command.get_about().cloned().unwrap_or_default();
        list += &format!("  {literal}{name:width$}{literal:#}  {about}\n");
    }
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n{list}\n{header}Options:{header:#}\n{{options}}{{after-help}}"
    );
    program.help_template(template)
}
