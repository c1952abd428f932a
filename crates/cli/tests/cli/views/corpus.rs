//! The views of a corpus, and of scores with no run.

use super::Screen;
use crate::support::Project;

#[test]
fn a_corpus_from_import_to_drift() {
    let mut screen = Screen::of(Project::new());
    for clip in ["a/1", "a/2", "b/3", "c/4", "d/5"] {
        screen.project.write(&format!("data/{clip}.txt"), clip);
    }
    let import = "corpus import data --task codec --name c --group folder --license MIT";
    screen
        .run(import)
        .file("corpora/c.toml")
        .run("corpus show corpora/c.toml --clips")
        .run("corpus show corpora/c.toml --json")
        .run("corpus verify corpora/c.toml")
        .run("corpus lint corpora/c.toml")
        .shows("corpus", &[]);

    screen.project.write("data/a/1.txt", "changed");
    std::fs::remove_file(screen.project.path("data/b/3.txt")).unwrap();
    screen.project.write("data/e/6.txt", "new");
    screen
        .run("corpus verify corpora/c.toml")
        .run("corpus verify corpora/c.toml --json")
        .run(import)
        .run(&format!("{import} --json"))
        .shows("corpus_drift", &[]);
}

#[test]
#[cfg(feature = "speech")]
fn score() {
    let mut screen = Screen::of(Project::new());
    for (path, text) in [
        ("truth/a.txt", "the cat sat on the mat"),
        ("truth/b.txt", "a dog barked"),
        ("said/a.txt", "the cat sat on a mat"),
        ("said/b.txt", "a dog barked"),
    ] {
        screen.project.write(path, text);
    }
    screen
        .run("score asr --truth truth --predictions said --worst 1")
        .run("score asr --truth truth --predictions said --json")
        .shows("score", &[]);
}
