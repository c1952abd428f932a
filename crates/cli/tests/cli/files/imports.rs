//! Importing, pinning and fetching take the files that were meant, or say why not.

use std::fs;

use crate::support::{Project, Ran};

fn import(project: &Project, arguments: &str) -> Ran {
    let arguments = format!("corpus import --name c {arguments}");
    project.bench(&Vec::from_iter(arguments.split(' ')))
}

/// A tenth of a second of sound, which differs with `level`.
fn wav(level: u8) -> Vec<u8> {
    let header = b"RIFF\x44\x03\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data\x20\x03\0\0";
    [&header[..], &[level; 800]].concat()
}

#[test]
fn importing_again_keeps_chosen_groups_over_the_importer_s_own() {
    let project = Project::new();
    for (name, level) in ["clean/ann-1", "noisy/bob-1"].into_iter().zip(1..) {
        project.write(&format!("s/{name}.wav"), wav(level));
        project.write(&format!("s/{name}.gt.txt"), name);
    }
    import(&project, "s --task asr --holdout 1 --group /([a-z]+)-").exits(0);
    import(&project, "s --task asr")
        .exits(0)
        .says("groups are kept")
        .says("is up to date");
}

#[test]
fn importing_again_keeps_the_regions_to_score() {
    let project = Project::new();
    project.write("d/f.wav", wav(1));
    project.write("d/f.rttm", "SPEAKER f 1 0 0.1 <NA> <NA> A <NA> <NA>\n");
    project.write("all.uem", "f 1 0 0.05\n");
    import(&project, "d --task diarize --holdout 1 --uem all.uem").exits(0);
    import(&project, "d --task diarize")
        .exits(0)
        .says("is up to date");
}

#[test]
fn audio_in_clips_comes_before_a_file_of_its_name_further_up() {
    let project = Project::new();
    project.write("cv/test.tsv", "path\tsentence\n1.wav\thello\n");
    project.write("cv/clips/1.wav", wav(1));
    project.write("1.wav", wav(2));
    import(&project, "cv/test.tsv --task asr").exits(0);
    assert!(project.read("corpora/c.toml").contains("clips/1.wav"));
}

#[test]
fn a_scan_never_takes_another_scan_s_truth() {
    for truth in ["b/1.gt.txt", "gt/1.gt.txt"] {
        let project = Project::new();
        for file in ["a/1.png", "b/1.png", truth] {
            project.write(&format!("d/{file}"), file);
        }
        import(&project, "d --task ocr").exits(2).says("no truth");
    }
}

#[test]
fn ljspeech_s_third_column_is_the_truth_and_another_s_is_refused() {
    let project = Project::new();
    project.write(
        "lj.csv",
        "a1|No. 4|Number four\na2|Yes|Yes\na3|Dr. No|Doctor No\n",
    );
    let ran = import(&project, "lj.csv --task tts --holdout 1").exits(0);
    assert!(!ran.stderr.contains("column"), "{ran:?}");
    assert_eq!(
        project
            .read("corpora/c.toml")
            .matches("ground_truth =")
            .count(),
        2
    );
    project.write("other.csv", "a1|ann|One\na2|bob|Two\na3|ann|Three\n");
    import(&project, "other.csv --task tts --fresh")
        .exits(2)
        .says("more than two columns");
}

#[test]
fn classes_that_were_renamed_since_the_last_import_are_told() {
    let project = Project::new();
    project.write("d/images/a.pgm", "P5\n4 4\n255\n0123456789abcdef");
    project.write("d/labels/a.txt", "0 0.5 0.5 0.5 0.5\n");
    project.write("d/data.yaml", "names: [cat, dog]\n");
    import(&project, "d --task detect").exits(0);
    project.write("d/data.yaml", "names: [dog, cat]\n");
    import(&project, "d --task detect")
        .exits(0)
        .says("give --fresh");
}

#[test]
fn a_folder_s_gzipped_problems_are_read() {
    let project = Project::new();
    let problem = r#"{"task_id":"p","prompt":"def f():\n","canonical_solution":"    return 1\n","test":"def check(f):\n    assert f() == 1\n","entry_point":"f"}"#;
    project.write("d/p.json", problem);
    Ran::from(project.command("gzip", &["d/p.json"]).output().unwrap()).exits(0);
    assert!(fs::exists(project.path("d/p.json.gz")).unwrap());
    import(&project, "d --task codegen").exits(0).says("1 clip");
}

#[test]
fn text_to_speak_keeps_its_bars_and_a_guess_at_ids_is_told() {
    let import = |name: &str, text: &str| {
        let project = Project::new();
        project.write(name, text);
        let ran = project.bench(&["corpus", "import", name, "--task", "tts", "--name", "c"]);
        (ran.exits(0), project.read("corpora/c.toml"))
    };
    let (_, manifest) = import("t.jsonl", "{\"id\":\"a\",\"text\":\"Home | About us\"}\n");
    assert!(!manifest.contains("ground_truth"), "{manifest}");
    import("text", "Hello there\nGood day\n")
        .0
        .says("is taken for its id");
}

#[test]
fn a_git_lfs_pointer_is_never_pinned_in_place_of_its_file() {
    let project = Project::with_corpus(1, "");
    let before = project.read("corpora/c.toml");
    project.write("data/0.txt", "version https://git-lfs.github.com/spec/v1\n");
    project
        .bench(&["corpus", "pin", "--update", "corpora/c.toml"])
        .exits(4)
        .says("git lfs pull");
    assert_eq!(project.read("corpora/c.toml"), before);
}

#[test]
fn a_root_in_git_s_folder_is_not_fetched_into() {
    let project = Project::with_corpus(1, "");
    let manifest = project.read("corpora/c.toml").replace("../data", "../.git");
    project.write("corpora/c.toml", manifest);
    project.write(".git/HEAD", "");
    project
        .bench(&["corpus", "fetch", "corpora/c.toml", "--mirror", "data"])
        .exits(2);
    assert!(!project.path(".git/0.txt").exists());
}
