//! Manifests, `bench.toml`, ledgers, shards and documents.

use benchclaim_types::{Digest, text};
use serde_json::Value;

use super::{CR, DECOMPOSED, ENCODINGS, Form, UPPER_CASE, decomposed};
use crate::support::{BUDGETS, Project, shell_tool};

/// In 'single quotes', which TOML needs for them.
const BACKSLASHES: Form = ("backslashes", |text| {
    let line = |line: &str| match line.contains('/') && !line.starts_with("id =") {
        true => line.replace('"', "'").replace('/', r"\"),
        false => line.to_owned(),
    };
    let lines = text.split_inclusive('\n');
    lines.map(line).collect::<String>().into()
});

fn copier() -> Project {
    let tool = shell_tool("engine", "cat", "cat \"$1\"");
    Project::with_corpus(2, &(tool + BUDGETS))
}

fn claim(project: &Project, more: &[&str]) -> Value {
    project
        .claim(&[&["--rounds", "1"], more].concat())
        .exits(0)
        .json()
}

#[test]
fn a_manifest_is_the_same_corpus_in_every_form() {
    let hash = Digest::of("a");
    let manifest = format!(
        "name = \"c\"\ntask = \"output\"\nroot = \"../é/data\"\n\n[[clips]]\nid = \"é\"\npath = \"é/é.txt\"\n\
         sha256 = \"{hash}\"\nsplit = \"holdout\"\nmeta.note = \"\"\"two\nlines\"\"\"\n"
    );
    let clean = benchclaim_corpus::Manifest::parse(&manifest, "c.toml".as_ref()).unwrap();
    for on_disk in ["é/data/é/é.txt".to_owned(), decomposed("é/data/é/é.txt")] {
        let project = Project::new();
        project.write(&on_disk, "a");
        for (form, save) in ENCODINGS
            .iter()
            .chain(&[DECOMPOSED, UPPER_CASE, BACKSLASHES])
        {
            project.write("corpora/c.toml", save(&manifest));
            let ran = project.bench(&["corpus", "verify", "corpora/c.toml"]);
            assert_eq!(ran.code, Some(0), "{form}: {}", ran.stderr);
            let shown = project.bench(&["corpus", "show", "corpora/c.toml", "--json"]);
            assert_eq!(shown.json()["digest"], clean.digest().to_string(), "{form}");
        }
    }
}

#[test]
fn a_config_is_the_same_plan_in_every_form() {
    let script = "cat \"$1\"\n";
    let config = format!(
        "[[engine]]\nname = \"cat\"\ntask = \"output\"\ncommand = [\"sh\", \"tools/é.sh\", \"{{input}}\"]\n\
         files = [{{ path = \"tools/é.sh\", sha256 = \"{}\" }}]\n{BUDGETS}\n\
         [[scenario]]\nname = \"cold\"\ncache = \"cold\"\nargs = [\"\"\"two\nlines\"\"\"]\n",
        Digest::of(script)
    );
    let project = copier();
    project.write("tools/é.sh", script);
    for (form, save) in ENCODINGS
        .iter()
        .chain(&[DECOMPOSED, UPPER_CASE, BACKSLASHES])
    {
        project.write("bench.toml", save(&config));
        let line = claim(&project, &["--no-append"]);
        let plan = &line["body"]["plan"];
        assert_eq!(plan["scenarios"][0]["args"][0], "two\nlines", "{form}");
        let tool = plan["tools"][0].to_string();
        let is_clean = tool.contains(r#"["sh","tools/é.sh","{input}"]"#) && !tool.contains('\\');
        assert!(is_clean, "{form}: {tool}");
    }
}

#[test]
fn what_is_not_toml_is_refused_by_its_cause() {
    let project = copier();
    for (line, cause) in [
        (r#"a = "dir\clips""#, "single quotes"),
        ("a = “b”", "curly quotes"),
        ("Results of May", "title"),
        ("a = 1\rb = 2", "line ends"),
    ] {
        for file in ["bench.toml", "corpora/c.toml"] {
            let clean = project.read(file);
            project.write(file, format!("{line}\n{clean}"));
            project.claim(&[]).exits(2).says(file).says(cause);
            project.write(file, clean);
        }
    }
    let escaped = "[[engine]]\nname = 'a'\ntask = 'output'\ncommand = [\"tools\\run\"]";
    project.write("bench.toml", escaped);
    project.claim(&[]).exits(2).says("single quotes");
}

#[test]
fn bounds_under_a_mistyped_corpus_are_not_passed_over() {
    let project = copier();
    let manifest = project.read("corpora/c.toml");
    project.write(
        "corpora/c.toml",
        manifest.replace("name = \"c\"", "name = \"meetings\""),
    );
    let config = project.read("bench.toml");
    let with_table = |name: &str| {
        let table = format!("{config}[corpus.{name}]\ngate.speed.p99 = '1ns'\n");
        project.write("bench.toml", table);
        project.claim(&["--rounds", "1"])
    };
    for name in ["meeting", "Meetings", "meetigns", "c"] {
        with_table(name)
            .exits(2)
            .says("did you mean [corpus.meetings]?");
    }
    with_table("meetings").exits(1);
    with_table("lectures").exits(0);
    project.write("corpora/meetings-2.toml", manifest);
    with_table("meetings-2").exits(0);
}

#[test]
fn a_judge_needs_no_task() {
    let project = copier();
    let judge = "[[judge]]\nname = 'ear'\ncommand = ['cat']\n";
    project.write("bench.toml", project.read("bench.toml") + judge);
    claim(&project, &[]);
}

#[test]
fn a_ledger_in_any_form_verifies_and_loses_nothing_to_an_append() {
    let project = copier();
    let ids = [(); 2].map(|()| claim(&project, &[])["id"].as_str().unwrap().to_owned());
    project
        .bench(&["ledger", "checkpoint", "-o", "then.json"])
        .exits(0);
    let (ledger, checkpoint) = (project.read("ledger.jsonl"), project.read("then.json"));
    for (form, save) in ENCODINGS.iter().chain([&CR]) {
        project.write("ledger.jsonl", save(&ledger));
        project.write("then.json", save(&checkpoint));
        project.write("line.json", save(ledger.lines().next().unwrap()));
        project.bench(&["verify", "line.json"]).exits(0);
        let added = claim(&project, &[]);
        assert_eq!(added["body"]["parents"][0], ids[1], "{form}");
        let ran = project.bench(&["verify", "--deep", "--since", "then.json", "--json"]);
        assert_eq!(ran.exits(0).json()["upheld"], 3, "{form}");
    }
}

#[test]
fn ids_may_be_typed_in_upper_case() {
    let project = copier();
    let line = claim(&project, &[]);
    let id = line["id"].as_str().unwrap();
    let upper = id.to_uppercase();
    project.write(
        "ledger.jsonl",
        project.read("ledger.jsonl").replace(id, &upper),
    );
    for typed in [&upper, &upper[7..], &upper[..19]] {
        let shown = project.bench(&["show", typed, "--json"]).exits(0);
        assert_eq!(shown.json()["id"], id);
    }
}

#[test]
fn a_clip_may_be_chosen_by_any_spelling_of_its_id() {
    let project = copier();
    project.write("data/dir/é.txt", "a");
    project.write("data/dir/é.expected", "a");
    project.import("output");
    let ran = project.claim(&["--rounds", "1", "--clip", &decomposed(r"dir\é")]);
    assert_eq!(ran.json()["body"]["plan"]["corpus"]["only"][0], "dir/é");
}

#[test]
fn a_shard_merges_in_every_form() {
    let project = copier();
    project
        .claim(&["--rounds", "1", "--shard", "1/1", "--output", "s.json"])
        .exits(0);
    let shard = project.read("s.json");
    for (form, save) in ENCODINGS {
        project.write("s.json", save(&shard));
        let ran = project.claim(&["--merge", "s.json", "--no-append"]);
        assert_eq!(
            ran.exits(0).json()["body"]["evidence"]["clips"],
            2,
            "{form}"
        );
    }
}

#[test]
fn a_document_is_updated_in_the_form_that_it_has() {
    let project = copier();
    let line = claim(&project, &[]);
    let id = line["id"].as_str().unwrap().to_uppercase();
    let old =
        format!("# Café\n\n<!-- bench:claim line={id} -->\nold\n<!-- /bench:claim -->\n\nEnd.\n");
    let updated = |bytes: Vec<u8>| {
        project.write("a.md", bytes);
        project.bench(&["report", "--update", "a.md"]).exits(0);
        project.bench(&["report", "--check", "a.md"]).exits(0);
        std::fs::read(project.path("a.md")).unwrap()
    };
    let new = text::decode(&updated(old.clone().into()))
        .unwrap()
        .into_owned();
    assert!(
        new.contains("The claim holds") && !new.contains("\nold\n"),
        "{new}"
    );
    for (form, save) in ENCODINGS.iter().chain([&CR]) {
        assert_eq!(updated(save(&old)), save(&new), "{form}");
    }
}

#[cfg(feature = "repair")]
#[test]
fn a_program_is_repaired_in_the_form_that_it_has() {
    let project = Project::new();
    let right = "// café\nnew x in {\n  x!(1)\n}\n";
    for (form, save) in ENCODINGS.iter().chain(&[CR, DECOMPOSED]) {
        project.write("a.rho", save(&right.replace("(1)", "(1")));
        let mut repair = project.command(crate::support::BENCH, &["repair", "a.rho"]);
        assert_eq!(repair.output().unwrap().stdout, save(right), "{form}");
    }
}
