//! Text with no byte-order mark is read in the encoding that `--encoding` names.

use super::NAMED;
use crate::support::{Project, Ran};

fn bench(project: &Project, arguments: &str) -> Ran {
    project.bench(&Vec::from_iter(arguments.split(' ')))
}

/// A project whose tool reads the same words in any page. Its config is UTF-8 with an accent.
#[cfg(feature = "vision")]
fn reading_pages(save: fn(&str) -> Vec<u8>) -> Project {
    let project = Project::new();
    let tool = crate::support::shell_tool("engine", "mine", "echo un café noir");
    project.write("bench.toml", tool.replace("'output'", "'ocr'"));
    project.write("data/é.png", "a page");
    project.write("data/é.gt.txt", save("un café noir\n"));
    project
}

#[test]
#[cfg(feature = "vision")]
fn a_corpus_keeps_its_encoding_so_that_nothing_later_needs_the_flag() {
    for (encoding, save) in NAMED {
        let project = reading_pages(save);
        let import = "corpus import data --task ocr --name c --holdout 1";
        bench(&project, &format!("{import} --encoding {encoding}")).exits(0);
        bench(&project, import).exits(0).says("is up to date");
        project.commit("a corpus");
        let claimed = project.claim(&["--rounds", "1"]);
        assert_eq!(claimed.tool(0)["metrics"]["cer"], 0.0, "{claimed:?}");
        bench(&project, "verify --deep").exits(0);
        let id = claimed.json()["id"].as_str().unwrap().to_owned();
        let plan = bench(&project, &format!("replay {id} --unconfined --plan --json")).json();
        let digest = plan["digest"].as_str().unwrap();
        let replayed = bench(
            &project,
            &format!("replay {id} --unconfined --allow {digest}"),
        );
        assert_eq!(project.ledger().len(), 2, "{replayed:?}");
        assert_eq!(
            project.ledger()[1]["body"]["evidence"]["tools"][0]["metrics"]["cer"],
            0.0
        );
    }
}

#[test]
#[cfg(feature = "vision")]
fn a_corpus_with_no_encoding_is_refused_until_the_claim_names_one() {
    for (encoding, save) in NAMED {
        let project = reading_pages(save);
        project.import("ocr");
        project
            .claim(&[])
            .exits(2)
            .says("é.gt.txt: line 1")
            .says("--encoding");
        let claimed = project.claim(&["--rounds", "1", "--encoding", encoding]);
        assert_eq!(claimed.tool(0)["metrics"]["cer"], 0.0, "{claimed:?}");
        bench(&project, "verify --deep").exits(0);
    }
}

#[test]
#[cfg(feature = "speech")]
fn sentences_are_packed_as_utf8_and_so_keep_no_encoding() {
    let manifest = |bytes: Vec<u8>, encoding: &str| {
        let project = Project::new();
        project.write("s.txt", bytes);
        let import = format!("corpus import s.txt --task tts --name c --encoding {encoding}");
        bench(&project, &import).exits(0);
        project.read("corpora/c.toml")
    };
    let clean = manifest("Un café\nDeux thés\n".into(), "utf-8");
    assert!(!clean.contains("encoding"), "{clean}");
    for (encoding, save) in NAMED {
        assert_eq!(manifest(save("Un café\nDeux thés\n"), encoding), clean);
    }
}

#[test]
#[cfg(feature = "speech")]
fn the_normaliser_reads_any_encoding_and_writes_utf8() {
    for (encoding, save) in NAMED {
        let arguments = ["normalize", "--mode", "unicode", "--encoding", encoding];
        let ran = Project::new().pipe(&arguments, save("Café!\nThé\n"));
        assert_eq!(ran.exits(0).stdout, "café\nthé\n");
    }
}

#[test]
#[cfg(feature = "repair")]
fn a_repaired_program_goes_back_in_the_named_encoding() {
    let (project, good) = (
        Project::new(),
        "// café\nnew a in { for (_ <- a) { Nil } | a!(1) }\n",
    );
    for (encoding, save) in NAMED {
        project.write("a.rho", save(&good.replace("for", "fro")));
        bench(&project, "repair a.rho").exits(2).says("--encoding");
        let mut repair = project.command(
            crate::support::BENCH,
            &["repair", "a.rho", "--encoding", encoding],
        );
        assert_eq!(repair.output().unwrap().stdout, save(good));
    }
}

#[test]
fn a_config_with_no_mark_must_be_utf8_and_no_flag_is_offered_for_it() {
    for (_, save) in NAMED {
        let project = Project::with_corpus(1, "");
        project.write("bench.toml", save("# é\n"));
        let ran = project.claim(&[]).exits(2).says("save it as UTF-8");
        assert!(!ran.stderr.contains("--encoding"), "{ran:?}");
    }
}

#[test]
fn an_unknown_encoding_is_refused_with_examples() {
    let ran = bench(
        &Project::new(),
        "score output --truth a --predictions b --encoding excel",
    );
    ran.exits(2).says("windows-1252");
}
