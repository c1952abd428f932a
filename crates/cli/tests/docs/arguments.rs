//! Commands that are not run, in prose or in a block, go through the argument parser all the same.

use crate::check_pages;
use crate::page::Page;
use crate::support::Project;

/// What stands before `bench` where it is a command in a line of shell or YAML.
const OPENINGS: [&str; 7] = ["$", "$(", "&&", "|", ";", "exec", "run:"];

/// The `bench` commands in one line of a block.
fn commands_in(line: &str) -> Vec<String> {
    let line = line.replace("cargo run --release --", "bench");
    let starts = line.match_indices("bench ").map(|(start, _)| start);
    let opens = |before: &str| before.is_empty() || OPENINGS.iter().any(|it| before.ends_with(it));
    starts
        .filter(|&start| opens(line[..start].trim_end()))
        .map(|start| line[start..].trim_end_matches("']").to_owned())
        .collect()
}

/// The arguments of `command`, less the brackets and dots of a synopsis.
fn arguments(command: &str) -> Vec<String> {
    let command = command.replace(['[', ']'], "").replace("...", "");
    let command = command.replace("${{ ", "${{").replace(" }}", "}}");
    let words = shlex::split(&command).unwrap_or_else(|| panic!("open quote in {command}"));
    let is_argument = |word: &String| !word.starts_with(['|', '>', '<', '&', ';']);
    words.into_iter().skip(1).take_while(is_argument).collect()
}

/// Whether `word` stands for a value of the reader's own, as `NAME` and `$i` do.
fn is_placeholder(word: &str) -> bool {
    word.contains('$') || word.contains(char::is_uppercase) && !word.contains(char::is_lowercase)
}

/// The parser reads from the left, so it reaches a final `--help` only if it accepts all before it.
/// It does not then ask for what is missing, which lets prose name a part of a command.
fn parse(project: &Project, command: &str) -> Result<(), String> {
    let mut words = arguments(command);
    loop {
        let given: Vec<&str> = words.iter().map(|it| &**it).chain(["--help"]).collect();
        let ran = project.bench(&given);
        let error = ran.stderr.lines().next().unwrap_or_default();
        let quoted = error.split('\'').nth(1).unwrap_or_default();
        let ends_in_flag = error.contains("a value is required")
            && words.last().map(|it| &**it) == quoted.split(' ').next();
        if ran.code == Some(0) || ends_in_flag {
            return Ok(());
        }
        match words.iter().position(|word| word == quoted) {
            Some(at) if at > 0 && error.contains("invalid value") && is_placeholder(quoted) => {
                words.drain(at - usize::from(words[at - 1].starts_with('-'))..=at);
            }
            _ => return Err(format!("`{command}`: {error}")),
        }
    }
}

fn commands_of(page: &Page) -> Vec<(usize, String)> {
    let mut commands = page.spans.clone();
    commands.retain(|(_, span)| span.starts_with("bench "));
    for block in &page.blocks {
        if block.is_shell() || block.language == "yaml" {
            let lines = block.lines();
            let found = lines.iter().flat_map(|line| commands_in(line));
            commands.extend(found.map(|command| (block.line, command)));
        }
    }
    commands
}

#[test]
fn the_parser_accepts_every_command_that_a_page_names() {
    let project = Project::new();
    check_pages(|page| {
        commands_of(page)
            .iter()
            .filter_map(|(line, command)| Some(page.at(*line, parse(&project, command).err()?)))
            .collect()
    });
}

#[test]
fn a_wrong_command_flag_or_value_is_noticed_wherever_it_stands() {
    let text = "`bench clam`, `bench report --format pdf`, `bench claim --rounds N --sing KEY`\n\n\
        ```yaml\n- run: bench claim --shard ${{ matrix.i }}/4 --out x\n```\n\
        <!-- test: skip since this is a test -->\n```sh\nls && bench verify \\\n --shallow\n```";
    let commands = commands_of(&Page::parse("page", text).unwrap());
    assert_eq!(commands.len(), 5);
    for (_, command) in commands {
        assert!(parse(&Project::new(), &command).is_err(), "{command}");
    }
}
