//! Lets `bench` time a Rust function.
//!
//! A program whose `main` calls [`serve`] is a tool's `function_command` in `bench.toml`. `bench` has it
//! load each clip, call the function many times, and hand over the result. Only the calls are timed.
//!
//! ```no_run
//! fn count_lines(text: &[u8]) -> usize {
//!     text.iter().filter(|&&byte| byte == b'\n').count()
//! }
//!
//! fn main() -> std::io::Result<()> {
//!     benchclaim_adapter::serve(|path| std::fs::read(path), |text| count_lines(text), usize::to_string)
//! }
//! ```

use std::fs;
use std::hint::black_box;
use std::io::{self, BufRead, Write};
use std::path::Path;

use serde_json::{Value, json};

/// Answers `bench` until it has no more requests.
///
/// `load` makes the argument from the path of a clip's input, `function` is timed on it, and `dump` turns
/// the last result into what is scored. The optimiser is kept from seeing that the argument stays the same,
/// and that most results are not used. Dropping a result is part of a call's time.
///
/// Standard output carries the replies, so print anything else to standard error.
pub fn serve<T, R, B: AsRef<[u8]>>(
    load: impl FnMut(&Path) -> io::Result<T>,
    function: impl FnMut(&T) -> R,
    dump: impl FnMut(&R) -> B,
) -> io::Result<()> {
    converse((io::stdin().lock(), io::stdout()), load, function, dump)
}

fn converse<T, R, B: AsRef<[u8]>>(
    (requests, mut replies): (impl BufRead, impl Write),
    mut load: impl FnMut(&Path) -> io::Result<T>,
    mut function: impl FnMut(&T) -> R,
    mut dump: impl FnMut(&R) -> B,
) -> io::Result<()> {
    let mut send = |reply: &Value| {
        replies.write_all(format!("{reply}\n").as_bytes())?;
        replies.flush()
    };
    send(&json!({ "ready": true }))?;
    let (mut argument, mut result) = (None, None);
    for line in requests.lines() {
        let request: Value = serde_json::from_str(&line?)?;
        let path = |key: &str| Path::new(request[key].as_str().unwrap_or_default());
        let done = match (request["step"].as_str(), &argument, &result) {
            (Some("load"), ..) => {
                // The last clip's data is let go first, or two would count as memory.
                drop((argument.take(), result.take()));
                load(path("input")).map(|loaded| argument = Some(loaded))
            }
            (Some("call"), Some(argument), _) => {
                result = call(
                    &mut function,
                    argument,
                    request["calls"].as_u64().unwrap_or(0),
                );
                Ok(())
            }
            (Some("result"), _, Some(result)) => fs::write(path("output"), dump(result)),
            _ => Err(io::Error::other("this adapter is for a function_command")),
        };
        send(&match done {
            Ok(()) => json!({ "id": request["id"], "calls": request["calls"] }),
            Err(error) => json!({ "id": request["id"], "error": error.to_string() }),
        })?;
    }
    Ok(())
}

/// Makes so many `calls`, and gives the last result. The loop is compiled apart from the protocol around it.
#[inline(never)]
fn call<T, R>(function: &mut impl FnMut(&T) -> R, argument: &T, calls: u64) -> Option<R> {
    for _ in 1..calls {
        black_box(function(black_box(argument)));
    }
    (calls > 0).then(|| black_box(function(black_box(argument))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clip_is_loaded_once_and_called_as_often_as_asked_and_a_failure_is_a_reply() {
        let output = std::env::temp_dir().join(format!("adapter-{}", std::process::id()));
        let requests = [
            json!({ "id": "a", "step": "load", "input": "four" }),
            json!({ "id": "a", "step": "call", "calls": 0 }),
            json!({ "id": "a", "step": "call", "calls": 3 }),
            json!({ "id": "a", "step": "result", "output": output }),
            json!({ "id": "b", "step": "load", "input": "" }),
            json!({ "id": "b", "step": "call", "calls": 1 }),
        ];
        let requests = String::from_iter(requests.iter().map(|it| format!("{it}\n")));
        let load = |path: &Path| match path.as_os_str().len() {
            0 => Err(io::Error::other("no file")),
            length => Ok(length),
        };
        let (mut replies, mut sum) = (Vec::new(), 0);
        let add = |length: &usize| {
            sum += length;
            sum
        };
        converse(
            (requests.as_bytes(), &mut replies),
            load,
            add,
            usize::to_string,
        )
        .unwrap();

        assert_eq!(fs::read_to_string(&output).unwrap(), "12");
        fs::remove_file(output).unwrap();
        let replies = serde_json::Deserializer::from_slice(&replies).into_iter();
        let replies: Vec<Value> = replies.map(Result::unwrap).collect();
        assert_eq!(replies[3], json!({ "id": "a", "calls": 3 }));
        assert_eq!(replies[5], json!({ "id": "b", "error": "no file" }));
        assert!(replies[6]["error"].is_string());
    }
}
