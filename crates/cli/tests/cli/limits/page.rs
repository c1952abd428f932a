//! Holds each row of `docs/limits.md` to the program, which is run under a cap on its memory.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use benchclaim_types::Bytes;

use self::Proof::{Constant, Nesting, Refused};
use crate::support::{BENCH, Project, Ran, repository};

/// How a row's figure is known to be the program's.
#[derive(Clone, Copy)]
enum Proof {
    /// This script ends with this exit code, and its message gives the figure. It is told the
    /// figure as `$most`, and may use that much memory, and [`ROOM`].
    Refused(i32, &'static str),
    /// A limit of a parser that is not ours. The script, told a depth as `$most`, meets its
    /// recursion limit just past the figure and not just below.
    Nesting(&'static str),
    /// Passing it would take too long, so it is read from the source of this crate.
    Constant(&'static str, &'static str),
}

/// Memory beyond the limit itself. A limit is for one input, so a script has one endless input at most.
const ROOM: Bytes = Bytes::mib(256);

/// `big` makes a sparse file of 64 GiB, `many` repeats a text, and `tool` claims with a script.
const HELPERS: &str = r#"
bench() { "$BENCH" "$@"; }
big() { dd if=/dev/null of="$1" bs=1048576 seek=65536 2>/dev/null; }
many() { yes "$2" | head -n "$1" | tr -d '\n'; }
score() { bench score "$1" --truth "$2" --predictions "$2"; }
tool() {
    printf "[[engine]]\nname = 'ours'\ntask = '${3:-output}'\n$1 = ['sh', '-c', '''%s''']\n" "$2" >bench.toml
    bench claim --corpus corpora/c.toml --rounds 1 --json
}
"#;

/// By the start of the row.
#[rustfmt::skip]
const PROOFS: &[(&str, Proof)] = &[
    ("A file with no row", Refused(2, "echo a1 word >a.txt; bench score asr --truth /dev/zero --predictions a.txt")),
    ("A file with no row", Refused(2, "echo a1 word >a.txt; bench score asr --truth a.txt --predictions /dev/zero")),
    ("A file with no row", Refused(2, "big a.rttm; score diarize a.rttm")),
    ("A file with no row", Refused(2, "big a.json; score detect a.json")),
    ("A file with no row", Refused(2, "big a.xml; score ocr a.xml")),
    ("A file with no row", Refused(2, "big a.jsonl; score vlm a.jsonl")),
    ("A file with no row", Refused(2, "big a.md; : >ledger.jsonl; bench report --check a.md")),
    ("A file with no row", Refused(2, "big a.json; : >bench.toml; bench claim --corpus corpora/c.toml --merge a.json")),
    ("A pinned clip", Constant("types", "PINNED")),
    ("`bench.toml`", Refused(2, "bench gate --config /dev/zero")),
    ("Nesting in TOML", Nesting("{ printf a=; many $most [; many $most ]; } >a.toml; bench corpus show a.toml")),
    ("Nesting in JSON", Nesting("{ printf '{\"id\":\"a\",\"text\":\"b\",\"c\":'; many $most [; many $most ]; echo }; } >a.jsonl; score vlm a.jsonl")),
    ("Nesting in JSON", Nesting("{ printf 'id: &a a\\nb: *a\\nc: '; many $most [; many $most ]; } >a.yaml; bench corpus import a.yaml --task codegen --name a")),
    ("A YAML file", Refused(2, "{ printf 'id: &a '; many 65536 x; printf '\\ntags: ['; many 9000 '*a,'; echo ]; } >a.yaml; bench corpus import a.yaml --task codegen --name a")),
    ("Brackets open", Refused(2, "{ printf 'id: '; many 100000 [; } >a.yaml; bench corpus import a.yaml --task codegen --name a")),
    ("A line |", Refused(4, "head -c $((most * 2)) /dev/zero >ledger.jsonl; bench verify")),
    ("Nesting in a line", Refused(4, "{ printf '{\"body\":'; many 100000 [; echo; } >ledger.jsonl; bench verify")),
    ("A file or standard input", Refused(2, "bench verify - </dev/zero")),
    ("A ledger that is piped", Refused(2, "bench verify --ledger /dev/zero")),
    ("A ledger that is piped", Refused(2, "printf '{' >a.jsonl; big a.jsonl; bench log --ledger a.jsonl")),
    ("A ledger that is piped", Refused(2, "big a.jsonl; bench ledger import a.jsonl")),
    ("Lines that are plainly", Refused(2, "yes | head -n $((most + 1)) >ledger.jsonl; bench verify")),
    ("Lines that are plainly", Refused(2, "yes | head -n $((most + 1)) | bench ledger import -")),
    ("The search for the end", Refused(2, "big ledger.jsonl; bench verify")),
    ("An entry's header", Constant("runner", "MAX_HEADER")),
    ("Clips", Refused(2, "yes '[[clips]]' | head -n $((most + 1)) >a.toml; bench corpus show a.toml")),
    ("A manifest", Refused(2, "big a.toml; bench corpus show a.toml")),
    ("One `[[clips]]`", Refused(2, "head -c $((most + 1)) /dev/zero | tr '\\0' '#' >a.toml; bench corpus show a.toml")),
    ("Values in all `meta`", Constant("corpus", "META_VALUES")),
    ("A path", Constant("corpus", "PATH")),
    ("A packed file", Refused(2, "printf 'offset = 1\\nlength = %s\\n' $most >>corpora/c.toml; bench corpus show corpora/c.toml")),
    ("A download", Constant("corpus", "DOWNLOAD")),
    ("Entries in an archive", Constant("corpus", "ENTRIES")),
    ("An archive, unpacked", Constant("corpus", "UNPACKED")),
    ("A stream or file", Refused(1, "tool command 'exec dd if=/dev/zero bs=1048576 seek=1023 count=2'")),
    ("A line from a served", Refused(1, "tool serve_command 'exec cat /dev/zero'")),
    ("A line from a served", Refused(1, "tool batch_command 'exec dd if=/dev/zero bs=1048576 seek=500 count=1'")),
    ("Lines before a served", Constant("runner", "MOST_CHATTER")),
    ("Text that is scored", Refused(1, "sed -i 's/\"output\"/\"ocr\"/' corpora/c.toml; tool command 'exec dd if=/dev/zero bs=1048576 seek=64 count=1' ocr")),
    ("A model's response", Constant("models", "MAX_RESPONSE")),
    ("A request to a built-in", Refused(2, "bench repair --serve </dev/zero")),
    ("Metrics from an outside", Constant("scoring", "MOST_METRICS")),
    ("Decoded audio", Constant("speech", "MAX_SAMPLES")),
    ("Channels in a WAV", Constant("speech", "MAX_CHANNELS")),
    ("Connections to a server", Refused(2, "bench race --http / --connections $((most + 1)) 'echo {port}'")),
    ("All requests to a server", Constant("load", "MOST_BYTES")),
    ("Bodies that differ", Constant("load", "MOST_OTHER_BYTES")),
    ("The headers of a response", Constant("load", "LONGEST_HEAD")),
    ("The responses on all", Constant("load", "MOST_HELD")),
    ("Files, folders, sockets", Constant("exec", "MOST_ENTRIES")),
    ("Cases in a race", Refused(2, "bench race 'echo {n}' -P n 0 $most")),
    ("The values of all cases", Refused(2, "bench race 'echo {a}{b}' -L a $(many 50000 x) -P b 1 10000")),
    ("Lines of an output", Constant("tasks", "MOST_LINES")),
    ("An output that is compared as JSON", Constant("tasks", "LARGEST_JSON")),
    ("Numbers in an output", Constant("tasks", "MOST_NUMBERS")),
    ("The name of a nested", Constant("text", "LONGEST_OUTER_NAME")),
    ("Evidence of one line", Constant("cli", "MOST_EVIDENCE")),
    ("The words of a truth", Constant("text", "MOST_PAIRS")),
    ("Further metrics with bounds", Constant("runner", "MOST_METRICS")),
    ("A picture for `lossy`", Constant("tasks", "MOST_PIXELS")),
    ("Settings in a ladder", Constant("runner", "MOST_SETTINGS")),
    ("Speakers in one", Refused(2, "seq -f 'SPEAKER a 1 0 1 <NA> <NA> s%g' 0 $most >a.rttm; score diarize a.rttm")),
    ("A time in RTTM", Refused(2, "echo \"SPEAKER a 1 $most 1 <NA> <NA> s\" >a.rttm; score diarize a.rttm")),
    ("Nesting in OCR", Refused(2, "{ echo '<alto>'; many 100000 '<a>'; } >a.xml; score ocr a.xml")),
    ("A line for `bench normalize`", Refused(2, "bench normalize </dev/zero")),
    ("A file of problems", Refused(2, "big a.jsonl; score codegen a.jsonl")),
    ("A program for", Refused(2, "bench repair </dev/zero")),
    ("Nesting in a program", Refused(2, "many 100000 '(' | bench repair")),
];

/// Each row's first cell, with the ` |` after it, and the figure that its second begins with.
fn rows() -> BTreeMap<String, (u64, String)> {
    let page = fs::read_to_string(repository("docs/limits.md")).unwrap();
    let row = |line: &str| {
        let (input, limit) = line.strip_prefix("| ")?.split_once(" | ")?;
        let mut words = limit.split(' ').map(|word| word.replace(',', ""));
        let (number, unit) = (words.next()?, words.next()?);
        let count: u64 = number.parse().ok()?;
        let figure = match format!("{count}{unit}").parse::<Bytes>() {
            Ok(size) => (size.0, format!("{count} {unit}")),
            Err(_) => (count, number),
        };
        Some((format!("{input} |"), figure))
    };
    let rows: BTreeMap<_, _> = page.lines().filter_map(row).collect();
    let [all, heads] = ["\n| ", "\n| Input | "].map(|start| page.matches(start).count());
    assert_eq!(rows.len(), all - 2 * heads, "a row has no figure");
    rows
}

fn run(script: &str, most: u64) -> Ran {
    let project = Project::with_corpus(1, "");
    let cap = (most + ROOM.0) / 1024;
    let script = format!("{HELPERS} ulimit -d {cap}; most={most}; {script}");
    let mut command = project.command("sh", &["-c", &script]);
    command.env("BENCH", BENCH).env("RAYON_NUM_THREADS", "2");
    command.output().unwrap().into()
}

/// The product that the constant `name` is set to, such as `1 << 29` or `Bytes::mib(256 * 1024)`.
fn constant(folder: &Path, name: &str) -> Option<u64> {
    fs::read_dir(folder).unwrap().find_map(|entry| {
        let path = entry.unwrap().path();
        if path.is_dir() {
            return constant(&path, name);
        }
        let source = fs::read_to_string(path).ok()?;
        let (_, rest) = source.split_once(&format!("const {name}: "))?;
        let value = rest.split_once('=')?.1.split([';', ',']).next()?;
        let words = value.split(|c: char| !c.is_alphanumeric() && c != '_');
        let numbers = words.filter_map(|word| word.replace('_', "").parse::<u64>().ok());
        let value_of = |a: u64, b: u64| if value.contains("<<") { a << b } else { a * b };
        Some(numbers.reduce(value_of)? << if value.contains("mib(") { 20 } else { 0 })
    })
}

fn is_proved(proof: Proof, most: u64, written: &str) -> Result<(), String> {
    let said = |ran: &Ran| format!("{}{}", ran.stderr, ran.stdout);
    let (holds, seen) = match proof {
        Refused(code, script) => {
            let ran = run(script, most);
            let plain = said(&ran).replace(".00 ", " ").replace(".0 ", " ");
            let gives = plain
                .replace(",000", "000")
                .contains(&format!(" {written}"));
            (
                ran.code == Some(code) && gives,
                format!("{script}: {ran:?}"),
            )
        }
        Nesting(script) => {
            let [below, past] = [most - 3, most + 1].map(|depth| run(script, depth));
            let too_deep = |ran: &Ran| ran.code == Some(2) && said(ran).contains("recurs");
            let seen = format!("{script}: {below:?} {past:?}");
            (!too_deep(&below) && too_deep(&past), seen)
        }
        Constant(package, name) => {
            let found = constant(&repository(&format!("crates/{package}/src")), name);
            (found == Some(most), format!("{name} is {found:?}"))
        }
    };
    holds
        .then_some(())
        .ok_or_else(|| benchclaim_types::text::head(&seen, 900))
}

#[test]
fn every_limit_on_the_page_is_the_program_s() {
    let (rows, mut wrong) = (rows(), Vec::new());
    for (start, _) in PROOFS {
        let named = rows.keys().filter(|row| row.starts_with(start));
        assert_eq!(named.count(), 1, "{start}");
    }
    for (row, (most, written)) in &rows {
        let proofs = Vec::from_iter(PROOFS.iter().filter(|(start, _)| row.starts_with(start)));
        assert!(!proofs.is_empty(), "nothing proves {row}");
        let checked = proofs.iter().map(|it| is_proved(it.1, *most, written));
        wrong.extend(checked.filter_map(Result::err));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}
