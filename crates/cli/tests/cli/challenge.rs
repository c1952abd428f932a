//! A challenge, from a stranger's empty folder to the author's page.

use serde_json::{Value, json};

use crate::support::{Project, Ran, resealed, shell_tool, with_rounds};

/// Bounds that any two small tools meet, so that no test is a race.
const LOOSE: &str = "[gate]\nspeed = { max_ratio = 1000, confidence = 0, rounds = 9 }\nfootprint.max_ratio = 1000\n[release]\nrequire = ['c']\n";

fn bench(project: &Project, arguments: &str) -> Ran {
    project.bench(&Vec::from_iter(arguments.split(' ')))
}

fn short(line: &Value) -> String {
    line["id"].as_str().unwrap()[7..19].to_owned()
}

/// A project with a claim that holds, and that claim's line. Its clips have no truths, so the rival's output decides.
fn author() -> (Project, Value) {
    let author = Project::new();
    (0..2).for_each(|clip| author.write(&format!("data/{clip}.txt"), format!("clip {clip}\n")));
    author.import("output");
    author.write("tool.sh", r#"cat "$1""#);
    let engine =
        "[[engine]]\nname = 'ours'\ntask = 'output'\ncommand = ['sh', 'tool.sh', '{input}']\n";
    let rival = shell_tool("reference", "theirs", r#"cat "$1" | cat"#);
    author.write("bench.toml", format!("{engine}{rival}{LOOSE}"));
    author.commit("Begin");
    let line = author.claim(&[]).exits(0).json();
    (author, line)
}

/// A folder with the line that the author's site offers, and a rival whose script has the name of the engine's.
fn stranger(author: &Project, line: &Value, script: &str) -> Project {
    bench(author, "report --site ../site").exits(0);
    let stranger = Project::new();
    stranger.write(
        "line.json",
        author.read(&format!("../site/{}.json", short(line))),
    );
    stranger.write("source.sh", script);
    stranger.write(
        "bench.toml",
        "[[reference]]\nname = 'tuned'\ntask = 'output'\ncommand = ['sh', 'tool.sh', '{input}']\nsetup = [['cp', 'source.sh', 'tool.sh']]\n",
    );
    stranger
}

fn challenge(stranger: &Project, author: &Project, more: &str) -> Ran {
    let start = "challenge line.json --reference tuned";
    let plan = bench(stranger, &format!("{start} --plan --json"))
        .exits(0)
        .json();
    let (digest, from) = (plan["digest"].as_str().unwrap(), author.path(""));
    bench(
        stranger,
        &format!(
            "{start} --from file://{} --allow {digest}{more}",
            from.display()
        ),
    )
}

/// The line of a challenge by a rival that gives the right outputs.
fn challenged(author: &Project, line: &Value) -> Value {
    let stranger = stranger(author, line, r#"head -n 9 "$1""#);
    challenge(&stranger, author, " --unconfined --json")
        .exits(0)
        .json()
}

/// `challenge` as it would be if the engine had been far out of its bound.
fn lost(challenge: &Value) -> String {
    with_rounds(challenge.clone(), [&[20_000; 9], &[10; 9]])
}

#[test]
fn a_challenge_goes_from_an_empty_folder_to_the_page_of_its_claim() {
    let (author, line) = author();
    let stranger = stranger(&author, &line, r#"head -n 9 "$1""#);
    bench(
        &stranger,
        "challenge line.json --reference tuned --unconfined",
    )
    .exits(2)
    .says("needs your consent");
    assert!(!stranger.path("tool.sh").exists(), "nothing runs unasked");
    challenge(&stranger, &author, " --unconfined")
        .exits(0)
        .says(&format!("It challenges line {}", short(&line)))
        .says("The claim holds against the challenger's rival");
    let [sent] = &stranger.ledger()[..] else {
        panic!("not one line")
    };
    let body = &sent["body"];
    assert_eq!(
        [&body["kind"], &body["challenge"]["of"], &body["attempt"]],
        [&json!("challenge"), &line["id"], &Value::Null]
    );
    let scripts = [0, 1].map(|tool| &body["plan"]["tools"][tool]["pins"]["programs"]);
    assert_eq!(
        scripts[0],
        &line["body"]["plan"]["tools"][0]["pins"]["programs"]
    );
    assert_ne!(scripts[0], scripts[1], "each tool runs its own tool.sh");
    bench(&stranger, "verify --deep").exits(0);

    author
        .pipe(&["ledger", "import", "-"], sent.to_string())
        .exits(0)
        .says("Imported 1 line");
    bench(&author, "verify").exits(0);
    bench(&author, "report --site ../site").exits(0);
    let (id, import) = (short(&line), short(&author.ledger()[1]));
    let page = author.read(&format!("../site/{id}.html"));
    for wanted in [
        &format!("Challenged in line {import}: ours "),
        "as theirs",
        "as tuned",
        "<b>The challenge</b>",
    ] {
        assert!(page.contains(wanted), "no {wanted:?} in {page}");
    }
    let offered = author.read(&format!("../site/{import}.json"));
    assert_eq!(&serde_json::from_str::<Value>(&offered).unwrap(), sent);
    for view in [
        format!("show {id}"),
        "report".into(),
        "report --format html".into(),
    ] {
        bench(&author, &view).exits(0).says("Challenged in line");
    }
}

#[test]
#[ignore = "needs a sandbox"]
fn both_tools_of_a_challenge_run_confined_in_their_own_folders() {
    let (author, line) = author();
    let stranger = stranger(&author, &line, r#"test -e source.sh && head -n 9 "$1""#);
    let sent = challenge(&stranger, &author, " --json").exits(0).json();
    assert!(sent["body"]["plan"]["conditions"]["confined"].is_string());
    assert!(
        !sent
            .to_string()
            .contains(stranger.path("").parent().unwrap().to_str().unwrap())
    );
}

#[test]
fn a_lost_challenge_is_shown_everywhere_and_neither_blocks_a_release_nor_counts_as_an_attempt() {
    let (author, line) = author();
    let sent = lost(&challenged(&author, &line));
    let blocks = ["", "style=figure", "style=badge file=b.svg"];
    let blocks =
        blocks.map(|keys| format!("<!-- bench:claim corpus=c {keys} -->\n<!-- /bench:claim -->\n"));
    author.write("README.md", blocks.concat());
    bench(&author, "report --update README.md").exits(0);
    let gate = || bench(&author, "gate --json").json()["requirements"][0].clone();
    let before = gate();

    // A line that is merged in has the same standing as one that is imported.
    author.write("../sent.jsonl", format!("{sent}\n"));
    for how in ["import", "merge"] {
        let kept = author.read("ledger.jsonl");
        bench(&author, &format!("ledger {how} ../sent.jsonl")).exits(0);
        let mut after = gate();
        let challenges = after.as_object_mut().unwrap().remove("challenges");
        assert_eq!(
            (challenges, &after),
            (Some(json!([author.ledger()[1]["id"]])), &before)
        );
        bench(&author, "gate").says("1 challenge, with no say in a release");
        bench(&author, "log")
            .says("attempt 1 of 1, 1 held")
            .says("lost 1 of 1 challenge");
        if how == "import" {
            author.write("ledger.jsonl", kept);
        }
    }
    bench(&author, "report --check README.md").exits(1);
    bench(&author, "report --update README.md").exits(0);
    let readme = author.read("README.md");
    assert!(
        readme.contains("2000× as long as tuned")
            && readme.contains("The claim fails against the challenger's rival")
    );
    assert!(readme.contains("lost 1 of 1 challenge)") && author.read("b.svg").contains("#96660a"));

    assert_eq!(author.claim(&[]).json()["body"]["attempt"]["number"], 2);
    bench(&author, "report").says("an earlier attempt was challenged");
    let id = short(&author.ledger()[1]);
    bench(&author, &format!("ledger retract {id} --why answered")).exits(0);
    assert!(!bench(&author, "report").stdout.contains("challenged"));
}

#[test]
fn a_challenge_that_holds_supports_no_release() {
    let (author, line) = author();
    author.write("../sent.jsonl", format!("{}\n", challenged(&author, &line)));
    bench(&author, "ledger import ../sent.jsonl").exits(0);
    bench(&author, "ledger merge ../sent.jsonl").exits(0);
    bench(&author, "gate").exits(0);
    bench(&author, "gate --replays 1").exits(1);
    bench(
        &author,
        &format!("ledger retract {} --why mistaken", short(&line)),
    )
    .exits(0);
    bench(&author, "gate").exits(1);
}

#[test]
fn a_challenge_that_changed_more_than_the_rival_is_refused_and_if_merged_is_void() {
    let (author, line) = author();
    let sent = challenged(&author, &line);
    let import = |project: &Project, line: String| project.pipe(&["ledger", "import", "-"], line);
    import(&Project::new(), sent.to_string())
        .exits(2)
        .says("this ledger has no such claim");
    let changed = |pointer: &str, value: Value| {
        let mut line = sent.clone();
        *line["body"].pointer_mut(pointer).unwrap() = value;
        lost(&line)
    };
    for (pointer, value, why) in [
        ("/plan/tools/0/command/1", json!("slow.sh"), "the engine"),
        ("/plan/tools/1/drive", json!("function"), "kind of time"),
        ("/plan/policy/speed/max_ratio", json!(0.5), "other bounds"),
        ("/plan/corpus/digest", json!("0".repeat(64)), "other clips"),
        (
            "/plan/source/commit",
            json!("0".repeat(40)),
            "another commit",
        ),
        ("/challenge/same_outputs", json!(false), "is not so"),
    ] {
        import(&author, changed(pointer, value)).exits(2).says(why);
    }
    let mut as_claim = sent.clone();
    as_claim["body"]["kind"] = json!("claim");
    author.pipe(&["verify", "-"], resealed(&as_claim)).exits(4);

    author.write(
        "../sent.jsonl",
        changed("/plan/tools/0/command/1", json!("slow.sh")) + "\n",
    );
    bench(&author, "ledger merge ../sent.jsonl").exits(0);
    bench(&author, "log").says("not the claim of line");
    for view in ["report".into(), format!("show {}", short(&line))] {
        assert!(!bench(&author, &view).exits(0).stdout.contains("Challenged"));
    }
}

#[test]
fn a_rival_with_other_outputs_does_not_show_the_engine_wrong() {
    let (author, line) = author();
    let stranger = stranger(&author, &line, r#"wc -c < "$1""#);
    challenge(&stranger, &author, " --unconfined")
        .exits(1)
        .says("gives other outputs");
    author
        .pipe(&["ledger", "import", "-"], stranger.read("ledger.jsonl"))
        .exits(0);
    let report = bench(&author, "report").says("gives other outputs").stdout;
    assert!(
        !report.contains("lost 1") && !report.contains("claim fails"),
        "{report}"
    );
}

#[test]
fn a_rival_that_cannot_take_part_is_refused_before_any_line() {
    let (author, line) = author();
    let stranger = stranger(&author, &line, "");
    let rival = |name: &str, rest: &str| {
        format!("[[reference]]\nname = '{name}'\ntask = 'output'\n{rest}\n")
    };
    stranger.write(
        "bench.toml",
        rival("tuned", "command = ['no-such-program']"),
    );
    challenge(&stranger, &author, " --unconfined")
        .exits(2)
        .says("no-such-program");
    for (name, rest, why) in [
        ("ours", "command = ['cat']", "give your rival another"),
        (
            "tuned",
            "command = ['cat']\nconfig = 'fast'",
            "remove its `config`",
        ),
        ("tuned", "function_command = ['cat']", "do not compare"),
    ] {
        stranger.write("bench.toml", rival(name, rest));
        bench(
            &stranger,
            &format!("challenge line.json --plan --reference {name}"),
        )
        .exits(2)
        .says(why);
    }
    std::fs::remove_file(stranger.path("bench.toml")).unwrap();
    bench(&stranger, "challenge line.json --reference tuned")
        .exits(2)
        .says("task = \"output\"");
    assert!(stranger.ledger().is_empty());
}
