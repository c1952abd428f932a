//! Joins an answer to the opening of its function, in a language whose blocks are indented.

use super::outline::{self, Wanted, indent, is_statement, margin, outside_strings, statements};

/// Whether `code` is the inside of the function, and could not stand alone.
pub fn is_body(code: &str, wanted: Wanted<'_>) -> bool {
    !wanted.defines(code) && (!margin(code).is_empty() || outline::returns(code, wanted))
}

/// Joins a Python answer to the stub that it was asked to complete.
///
/// A whole function follows the stub, whose imports and helpers it may use. Anything else is a body.
pub fn complete(stub: &str, code: &str, wanted: Wanted<'_>) -> String {
    let indented = |line: &str| line.starts_with([' ', '\t']);
    let mut filled = code.lines().filter(|line| !line.trim().is_empty());
    let first = filled.next().unwrap_or_default();
    let stub_end = if stub.ends_with('\n') { "" } else { "\n" };
    if !margin(code).is_empty() {
        return format!("{stub}{stub_end}{}", aligned(stub, code, wanted));
    }
    if wanted.defines(code) || outline::assigns(code, wanted) {
        let (future, rest): (Vec<&str>, Vec<&str>) = code
            .split_inclusive('\n')
            .partition(|line| line.starts_with("from __future__ "));
        return format!("{}{stub}\n{}", future.concat(), rest.concat());
    }
    let rest: Vec<&str> = filled.collect();
    let opens_block = first.trim_end().ends_with(':');
    let was_trimmed = rest.iter().all(|line| indented(line))
        && (!opens_block
            || rest
                .first()
                .is_some_and(|line| line.starts_with("        ")));
    let body = match was_trimmed {
        true => format!("    {}", code.trim_start()),
        false => code.lines().flat_map(|line| ["    ", line, "\n"]).collect(),
    };
    format!("{stub}{stub_end}{}", aligned(stub, &body, wanted))
}

/// `body` at the indentation of `stub`. Its strings, and any code after the function, do not move.
fn aligned(stub: &str, body: &str, wanted: Wanted<'_>) -> String {
    let from = margin(body);
    let function = statements(stub).into_iter();
    let inside = function.skip_while(|line| !wanted.defines(line)).skip(1);
    let levels: Vec<&str> = inside.map(indent).collect();
    let fits = levels.contains(&from) || stub.trim_end().ends_with(':');
    let Some(to) = levels.last().filter(|to| !fits && !to.is_empty()) else {
        return body.to_owned();
    };
    let lines: Vec<&str> = body.split_inclusive('\n').collect();
    let mut ended = false;
    let moved = lines
        .iter()
        .zip(outside_strings(&lines))
        .map(|(line, code)| {
            ended |= code.is_some_and(|code| {
                is_statement(code) && indent(code).is_empty() && !code.starts_with([')', ']', '}'])
            });
            match code.and_then(|code| code.strip_prefix(from)) {
                Some(rest) if !ended => [*to, rest],
                _ => ["", *line],
            }
        });
    moved.flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::code::extract::extract;
    use crate::code::extract::tests::{ADD, CODE};

    const STUB: &str = "def add(a, b):\n    \"\"\"Adds:\n  a and b\n  \"\"\"\n";

    #[test]
    fn a_body_joins_its_stub_however_it_is_indented() {
        let stub = "def add(a, b):\n    'Adds.'\n";
        let body = "    if a:\n        return a + b\n    return b\n";
        for reply in [
            body,
            body.trim_start(),
            "if a:\n    return a + b\nreturn b\n",
            &format!("{body}```"),
        ] {
            assert_eq!(
                complete(stub, &extract(reply, ADD), ADD),
                format!("{stub}{body}"),
                "{reply}"
            );
        }
    }

    #[test]
    fn a_whole_function_follows_its_stub_with_future_imports_first() {
        let future = "from __future__ import annotations\n";
        let joined = complete("STUB\n", &format!("{future}{CODE}"), ADD);
        assert_eq!(joined, format!("{future}STUB\n\n{CODE}"));
    }

    #[test]
    fn a_body_moves_to_the_indentation_of_its_stub() {
        for unit in [" ", "  ", "\t", "        "] {
            let body = format!("# Add.\n{unit}if a:\n{unit}{unit}b += a\n{unit}return b\n");
            let moved = format!("# Add.\n    if a:\n    {unit}b += a\n    return b\n");
            assert_eq!(complete(STUB, &body, ADD), format!("{STUB}{moved}"));
        }
        let tabbed = "def add(a, b):\n\t'Adds.'\n";
        let joined = complete(tabbed, "return a + b\n", ADD);
        assert_eq!(joined, format!("{tabbed}\treturn a + b\n"));
    }

    #[test]
    fn strings_and_later_functions_stay_where_they_are() {
        let rest = "return h(\"\"\"\n  text\n  \"\"\")\ndef h(a):\n  return a\n";
        let joined = complete(STUB, &format!("  {rest}"), ADD);
        assert_eq!(joined, format!("{STUB}    {rest}"));
    }

    #[test]
    fn an_assigned_function_is_whole_and_a_variable_of_its_name_is_not() {
        for whole in [
            "add = lambda a, b: a + b\n",
            "import operator\nadd: object=operator.add\n",
            "def h(a, b):\n    return a + b\nadd = h\n",
        ] {
            assert_eq!(complete(STUB, whole, ADD), format!("{STUB}\n{whole}"));
        }
        let joined = complete(STUB, "add = a + b\nreturn add\n", ADD);
        assert_eq!(joined, format!("{STUB}    add = a + b\n    return add\n"));
    }
}
