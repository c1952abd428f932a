//! A command as the user typed it: its words, whether it needs a shell, and the variables that it reads.

use std::path::Path;

use super::cases::{Cases, filled};

/// The words that only a shell understands at the start of a command.
const OF_A_SHELL: [&str; 24] = [
    "!", ".", ":", "[[", "case", "cd", "command", "eval", "exec", "exit", "export", "for", "if",
    "read", "set", "source", "trap", "type", "ulimit", "umask", "unset", "until", "while", "{",
];

/// The statuses by which a shell says that a program was not found, or that it crashed or was killed.
const OF_A_CRASH: [u8; 9] = [126, 127, 132, 134, 135, 136, 137, 139, 143];
const PIPEFAIL: &str = "set -o pipefail; ";

/// What a shell would make of a line beyond parting its words.
#[derive(Default)]
struct Syntax {
    is_special: bool,
    has_pipe: bool,
    /// The variables that it would put in.
    variables: Vec<String>,
}

fn in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

impl Syntax {
    fn of(line: &str) -> Self {
        let (mut found, mut quote, mut before) = (Self::default(), None, ' ');
        let mut chars = line.char_indices();
        while let Some((at, c)) = chars.next() {
            let rest = &line[at + c.len_utf8()..];
            match (quote, c) {
                (Some(open), _) if open == c => quote = None,
                (Some('\''), _) => {}
                (_, '\\') => drop(chars.next()),
                (None, '\'' | '"') => quote = Some(c),
                (_, '$') if rest.starts_with(|c| in_name(c) || "{(?$!#@*-".contains(c)) => {
                    let name = rest.trim_start_matches('{').split(|c| !in_name(c)).next();
                    found.variables.extend(name.map(Into::into));
                    found.is_special = true;
                    found.has_pipe |= rest.starts_with('(') && rest.contains('|');
                }
                (None, '~') if before.is_whitespace() => {
                    found.variables.push("HOME".into());
                    found.is_special = true;
                }
                (None, '|') => {
                    found.is_special = true;
                    found.has_pipe |= before != '|' && !rest.starts_with('|');
                }
                (None, '<' | '>') if rest.starts_with('(') => {
                    (found.is_special, found.has_pipe) = (true, true);
                }
                (None, '#') => found.is_special |= before.is_whitespace(),
                (None, '&' | ';' | '<' | '>' | '(' | ')' | '*' | '?' | '[' | '\n') | (_, '`') => {
                    found.is_special = true;
                }
                _ => {}
            }
            before = c;
        }
        found
    }
}

/// The variables that a shell would put into `line`, less those that the line sets itself.
pub(super) fn variables(line: &str) -> Vec<String> {
    let mut names = Syntax::of(line).variables;
    if let Some([shell, flag, script, ..]) = split(line).as_deref()
        && shell.ends_with("sh")
        && flag == "-c"
    {
        names.extend(Syntax::of(script).variables);
    }
    names.retain(|name| {
        let settings = [
            format!("{name}="),
            format!("for {name} "),
            format!("read {name}"),
        ];
        let starts_word = |(at, _): (usize, &str)| !line[..at].ends_with(in_name);
        !settings
            .iter()
            .any(|it| line.match_indices(it).any(starts_word))
    });
    names
}

/// The words of `line`, with `#` as any other letter.
fn split(line: &str) -> Option<Vec<String>> {
    let words = shlex::split(&line.replace('#', "\0"))?;
    Some(words.iter().map(|word| word.replace('\0', "#")).collect())
}

/// What might be a path in `line`, other than a program.
pub(super) fn possible_paths(line: &str) -> Vec<String> {
    let words = split(line).unwrap_or_default().into_iter().skip(1);
    let pieces = |word: String| {
        let pieces = word.split(|c: char| c.is_whitespace() || "|&;<>()=".contains(c));
        let mut pieces: Vec<String> = pieces.map(Into::into).collect();
        pieces.push(word);
        pieces
    };
    words.flat_map(pieces).filter(|it| !it.is_empty()).collect()
}

/// The name of the program that `line` starts first.
pub(super) fn program_name(line: &str) -> Option<String> {
    let first = split(line)?.into_iter().find(|word| !word.contains('='))?;
    let name = Path::new(&first).file_name()?.to_str()?;
    let is_name = !OF_A_SHELL.contains(&name) && !name.contains(['{', '(', '$']);
    is_name.then(|| name.to_owned())
}

/// The name of the function that the Python expression `line` calls first, such as `json.dumps`.
pub(super) fn function_name(line: &str) -> Option<String> {
    let name = line.trim().split_once('(')?.0;
    (!name.is_empty() && name.chars().all(|c| in_name(c) || c == '.')).then(|| name.to_owned())
}

/// `line` for a shell. Not every `sh` can make a failure anywhere in a pipe count, so that takes `bash`.
pub(super) fn in_shell(line: &str, cases: &Cases) -> Vec<String> {
    if !cases
        .iter()
        .any(|case| Syntax::of(&filled(line, case)).has_pipe)
    {
        return vec!["sh".into(), "-c".into(), line.into()];
    }
    let search = std::env::var_os("PATH").unwrap_or_default();
    let bash = benchclaim_exec::find_program("bash", Path::new("/"), &search);
    let shell = bash.map_or("sh", |_| "bash");
    vec![shell.into(), "-c".into(), format!("{PIPEFAIL}{line}")]
}

/// Has the command `words` fail unless each of its parts exits with one of `allowed`, and gives the
/// statuses that the whole may have. Where all are allowed, a crash in a shell is still a failure.
pub(super) fn mind_statuses(words: &mut [String], allowed: &[u8]) -> Vec<u8> {
    let mut allowed = allowed.to_vec();
    let [shell, flag, script] = words else {
        return allowed;
    };
    let is_any = allowed.len() > usize::from(u8::MAX);
    if is_any && shell.ends_with("sh") && flag == "-c" {
        allowed.retain(|status| !OF_A_CRASH.contains(status));
    }
    // `pipefail` gives the last status that is not 0, which may be allowed where an earlier one is not.
    if let Some(line) = script.strip_prefix(PIPEFAIL).filter(|_| shell == "bash") {
        let either = |all: &[u8]| Vec::from_iter(all.iter().map(u8::to_string)).join("|");
        let arms = match is_any {
            true => format!("{}) exit $s", either(&OF_A_CRASH)),
            false => format!("{}) ;; *) exit $s", either(&[&[0], &*allowed].concat())),
        };
        *script = format!(
            "{PIPEFAIL}trap 'for s in ${{PIPESTATUS[*]}}; do case $s in {arms}; esac; done' ERR; {line}"
        );
    }
    allowed
}

/// The command that does what `line` says in each of `cases`. It starts a shell only if it must, and
/// never with `no_shell`. A case's values go into the line before its words are parted.
pub(super) fn command(
    line: &str,
    cases: &Cases,
    no_shell: bool,
) -> Result<Vec<String>, &'static str> {
    let words = split(line).filter(|_| !line.contains('\0'));
    let is_plain = |words: &Vec<String>| {
        cases.iter().all(|case| {
            let own = filled(line, case);
            (no_shell || !Syntax::of(&own).is_special)
                && split(&own) == Some(words.iter().map(|word| filled(word, case)).collect())
        })
    };
    let Some(words) =
        words.or_else(|| (!no_shell && line.contains(['#', '\n'])).then(|| vec!["{".into()]))
    else {
        return Err("a quote or a backslash is left open; close it");
    };
    let Some(program) = words.first().filter(|program| !program.is_empty()) else {
        return Err("it is empty; give a program and its arguments, in quotes");
    };
    let is_fixed = cases.iter().all(|case| filled(program, case) == *program);
    let is_program = !OF_A_SHELL.contains(&program.as_str()) && !program.contains('=');
    match (is_plain(&words), no_shell) {
        (true, true) if !is_fixed => Ok([vec!["env".into()], words].concat()),
        (true, _) if no_shell || (is_fixed && is_program) => Ok(words),
        (_, true) => {
            Err("a case's value is not one word there; put its {NAME} in quotes, or leave out -N")
        }
        _ => Ok(in_shell(line, cases)),
    }
}

/// Panics if `line` is started directly though only a shell can read it, or if quoting does not keep it whole.
#[cfg(any(test, fuzzing))]
#[allow(unreachable_pub, reason = "it is exported only for fuzzing")]
pub fn check_command_line(line: &str) {
    let mut cases = Cases::default();
    let escaped = line.replace('\\', r"\\").replace(',', r"\,");
    assert!(cases.add_list("v", &escaped).is_ok());
    assert!(cases.iter().map(|case| filled("{v}", case)).eq([line]));
    assert!(variables(line).iter().all(|name| name.chars().all(in_name)));
    assert!(possible_paths(line).iter().all(|path| !path.is_empty()));
    assert!(program_name(line).is_none_or(|name| !name.contains('/')));
    assert!(function_name(line).is_none_or(|name| line.contains(&name)));

    let cases = Cases::default();
    if let Ok(words) = command(line, &cases, false)
        && !line.contains(['\'', '"', '\\'])
        && !words
            .last()
            .is_some_and(|script| words.len() == 3 && script.ends_with(line) && words[1] == "-c")
    {
        assert!(!line.contains(['|', '&', ';', '<', '>', '(', ')', '*', '?', '`', '\n']));
        assert!(
            words
                .iter()
                .eq(line.split([' ', '\t']).filter(|it| !it.is_empty()))
        );
    }
    if !line.contains('\0') {
        let quoted = format!("a '{}'", line.replace('\'', r"'\''"));
        assert_eq!(
            command(&quoted, &cases, false),
            Ok(vec!["a".into(), line.into()])
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(line: &str) -> Vec<String> {
        command(line, &Cases::default(), false).unwrap()
    }

    #[test]
    fn only_what_needs_a_shell_gets_one() {
        assert_eq!(
            plain(r#"rg 'a|b' "c d$" \* e#f {input}"#),
            ["rg", "a|b", "c d$", "*", "e#f", "{input}"]
        );
        for line in [
            "a > b",
            "a || b",
            "a *.c",
            "A=1 a",
            "cd x",
            "a \"$(b)\"",
            "a ~/b",
            "a # it's",
        ] {
            assert_eq!(plain(line), ["sh", "-c", line]);
        }
        assert_eq!(plain("a | b")[2], "set -o pipefail; a | b");
        assert_eq!(
            command("a | #b", &Cases::default(), true).unwrap(),
            ["a", "|", "#b"]
        );
        for line in ["", " ", "a 'b", "''"] {
            assert!(command(line, &Cases::default(), false).is_err(), "{line}");
        }
    }

    #[test]
    fn any_line_is_parted_soundly() {
        let letters = Vec::from_iter("aaaé   ,'\"\\#$={}|~(*\n\t".chars());
        let mut rng = benchclaim_types::Rng::new(1);
        for length in (0..10).cycle().take(3000) {
            let line = (0..length).map(|_| letters[rng.below(letters.len())]);
            check_command_line(&String::from_iter(line));
        }
    }

    #[test]
    fn a_value_goes_in_before_the_words_are_parted() {
        let mut cases = Cases::default();
        cases.add_list("v", "-1,-9 -k").unwrap();
        assert_eq!(
            command("gzip '{v}'", &cases, false).unwrap(),
            ["gzip", "{v}"]
        );
        assert_eq!(
            command("gzip {v}", &cases, false).unwrap(),
            ["sh", "-c", "gzip {v}"]
        );
        assert!(command("gzip {v}", &cases, true).is_err());
        assert_eq!(
            command("'{v}' a", &cases, true).unwrap(),
            ["env", "{v}", "a"]
        );
    }

    #[test]
    fn a_variable_counts_only_where_the_shell_would_put_it_in() {
        assert_eq!(variables("bash -c 'echo $A'"), ["A"]);
        assert_eq!(
            variables(r#"a $A "${B}" '$C' \$D ~/e; F=1; b $F XA=2"#),
            ["A", "B", "HOME"]
        );
    }
}
