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
fn text_to_speak_keeps_its_bars_and_its_first_words() {
    let import = |name: &str, text: &str| {
        let project = Project::new();
        project.write(name, text);
        let ran = project.bench(&["corpus", "import", name, "--task", "tts", "--name", "c"]);
        (ran, fs::read_to_string(project.path("corpora/c.toml")))
    };
    let (_, manifest) = import("t.jsonl", "{\"id\":\"a\",\"text\":\"Home | About us\"}\n");
    assert!(!manifest.unwrap().contains("ground_truth"));
    import("text", "Hello there\nGood day\n")
        .0
        .exits(2)
        .says("no ids");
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

#[test]
fn litter_is_passed_over_and_a_broken_link_or_a_pointer_is_named() {
    let project = Project::new();
    for name in [
        "a.txt",
        "Desktop.ini",
        "a.txt:Zone.Identifier",
        "$RECYCLE.BIN/b",
        "Icon\r",
    ] {
        project.write(&format!("d/{name}"), name);
    }
    let link = |name| std::os::unix::fs::symlink("gone", project.path(name)).unwrap();
    link("d/.#a.txt");
    import(&project, "d --task codec --holdout 1")
        .exits(0)
        .says("1 clip");
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{:064}\nsize 9\n",
        1
    );
    project.write("d/big.json", pointer);
    for arguments in [
        "d --task codec",
        "d --task codec --whole",
        "d/big.json --task detect",
    ] {
        let ran = import(&project, &format!("{arguments} --fresh"));
        ran.exits(2).says("big.json").says("git lfs pull");
    }
    link("d/b.txt");
    import(&project, "d --task codec")
        .exits(2)
        .says("b.txt")
        .says("symbolic link to \"gone\"");
}

#[test]
fn twins_on_both_sides_of_a_data_set_s_own_split_are_both_named() {
    let project = Project::new();
    for (side, name) in [("train", "first"), ("valid", "second")] {
        project.write(
            &format!("d/{side}/images/{name}.pgm"),
            "P5\n4 4\n255\n0123456789abcdef",
        );
        project.write(
            &format!("d/{side}/labels/{name}.txt"),
            "0 0.5 0.5 0.5 0.5\n",
        );
    }
    import(&project, "d --task detect")
        .exits(2)
        .says("first")
        .says("second");
}

#[test]
fn a_table_is_not_one_clip_in_silence_and_a_manifest_s_task_must_exist() {
    let project = Project::new();
    project.write("rows.csv", "a,b\n1,2\n3,4\n");
    import(&project, "rows.csv --task output --holdout 1")
        .exits(0)
        .says("is one clip");
    let manifest = project.read("corpora/c.toml");
    let verify = |text: String| {
        project.write("corpora/c.toml", text);
        project
            .bench(&["corpus", "verify", "corpora/c.toml"])
            .exits(2)
    };
    verify(manifest.replace("\"output\"", "\"outptu\"")).says("no task \"outptu\"");
    verify(format!("{manifest}class = \"{}\"\n", "a".repeat(3 << 20))).says("over the limit");
}

#[test]
fn pictures_in_a_table_s_cells_become_clips() {
    let project = Project::new();
    let gif = "R0lGODlhZABkAAAAADsAAAAA";
    project.write("t.tsv", format!("index\tquestion\thint\tA\tB\tanswer\timage\n1\tWhich?\tLook.\tred\tblue\tB\t{gif}\n2\tAnd?\t\tup\tdown\tA\t1\n"));
    import(&project, "t.tsv --task vlm --holdout 1")
        .exits(0)
        .says("2 clips");
    let manifest = project.read("corpora/c.toml");
    assert!(
        manifest.contains(r"Hint: Look.\nWhich?\nA. red\nB. blue"),
        "{manifest}"
    );
    assert_eq!(manifest.matches("length = 18").count(), 2, "{manifest}");
}
