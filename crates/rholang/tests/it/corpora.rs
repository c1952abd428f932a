use std::path::Path;
use std::process::Command;

use benchclaim_corpus::{Content, Draft, Generator as _, Origin};
use benchclaim_rholang::{ErrorKind, Recipe, Sample, faults};
use benchclaim_scoring::TaskError;
use serde_json::{Value, json};

use super::{options, write};

fn samples(recipe: &str) -> Vec<Sample> {
    toml::from_str::<Recipe>(recipe)
        .unwrap()
        .samples(".".as_ref())
        .unwrap()
}

fn import(path: &Path, settings: Value) -> Result<Draft, TaskError> {
    benchclaim_rholang::REPAIR.import(path, &options(settings))
}

#[test]
fn originals_are_clean_and_their_copies_faulty_in_the_stated_shares() {
    let samples = samples("seed = 7\nclips = 200");
    for sample in &samples {
        assert_eq!(
            faults(&sample.original),
            Some(vec![]),
            "{}",
            sample.original
        );
        assert_ne!(faults(&sample.broken), Some(vec![]), "{}", sample.broken);
    }
    let count = |range: std::ops::RangeInclusive<usize>, of: fn(&Sample) -> usize| {
        samples
            .iter()
            .filter(|sample| range.contains(&of(sample)))
            .count()
    };
    assert_eq!(
        [1..=1, 2..=3, 4..=6].map(|range| count(range, |s| s.kinds.len())),
        [100, 60, 40]
    );
    let lengths = [1..=10, 11..=50, 51..=200, 201..=1000];
    assert_eq!(
        lengths.map(|range| count(range, |s| s.original.lines().count())),
        [80, 80, 30, 10]
    );
    let kinds: Vec<_> = samples.iter().flat_map(|sample| &sample.kinds).collect();
    for (kind, percent) in [
        (ErrorKind::Type, 25),
        (ErrorKind::Meaning, 20),
        (ErrorKind::Concurrency, 10),
    ] {
        let share = kinds.iter().filter(|k| ***k == kind).count() * 100 / kinds.len();
        assert!(share.abs_diff(percent) <= 5, "{kind:?}: {share}%");
    }
}

#[test]
fn todays_dialect_has_its_own_generator_and_its_own_forms() {
    let recipe = "seed = 7\nclips = 60\nlines = [5, 40]\ndialect = 'f1r3fly'";
    let samples = samples(recipe);
    for sample in &samples {
        assert_eq!(
            faults(&sample.original),
            Some(vec![]),
            "{}",
            sample.original
        );
        assert_ne!(faults(&sample.broken), Some(vec![]), "{}", sample.broken);
    }
    for form in ["agent ", " where ", "{| ", "let "] {
        assert!(
            samples.iter().any(|sample| sample.original.contains(form)),
            "{form}"
        );
    }
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "r.toml", recipe);
    let draft = import(&folder.path().join("r.toml"), json!({})).unwrap();
    let Origin::Generator { name, seed, params } = &draft.sources[0].origin else {
        unreachable!("a recipe's source is a generator");
    };
    assert_eq!(name, "rholang-2");
    benchclaim_rholang::Generator
        .generate(name, *seed, params, folder.path())
        .unwrap();
    let again = std::fs::read_to_string(folder.path().join("00059.rho")).unwrap();
    assert_eq!(again, samples[59].broken);
}

#[test]
fn a_stored_recipe_of_the_first_generator_keeps_its_digest() {
    assert_eq!(
        samples(include_str!(
            "../../../../corpora/rholang-recipes/short.toml"
        ))
        .len(),
        50
    );
}

#[test]
fn a_filter_keeps_the_same_clips_under_the_same_ids() {
    let all = samples("seed = 3\nclips = 30\nlines = [1, 10]");
    let kept = samples(
        "seed = 3\nclips = 30\nlines = [1, 10]\nkeep = { kinds = [\"type\"], max_errors = 1 }",
    );
    assert!(!kept.is_empty());
    for sample in kept {
        assert_eq!(sample.kinds, [ErrorKind::Type]);
        assert!(
            all.iter()
                .any(|other| other.id == sample.id && other.broken == sample.broken)
        );
    }
}

#[test]
fn adversarial_clips_are_ambiguous_crowded_or_deep() {
    let samples = samples("seed = 1\nclips = 3\nsuite = \"adversarial\"");
    assert_eq!(
        samples.iter().map(|s| s.class).collect::<Vec<_>>(),
        ["ambiguous", "many", "deep"]
    );
    assert!(samples[1].kinds.len() >= 8);
    assert!(
        samples[2]
            .original
            .lines()
            .any(|line| line.len() - line.trim_start().len() >= 8)
    );
}

#[test]
fn a_recipe_that_cannot_be_met_or_has_drifted_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let drifted = format!("sha256 = \"{}\"", "0".repeat(64));
    for (more, message) in [
        ("lines = [1, 1]", "`lines` must be"),
        ("lines = [500, 500]", "a tenth apart"),
        (
            "suite = 'adversarial'\nlines = [5, 20]",
            "`lines` does nothing",
        ),
        (&drifted, "have the digest"),
        ("sed = 1", "sed"),
    ] {
        write(
            folder.path(),
            "r.toml",
            &format!("seed = 1\nclips = 1\n{more}"),
        );
        let error = import(&folder.path().join("r.toml"), json!({}))
            .unwrap_err()
            .to_string();
        assert!(
            error.contains("r.toml") && error.contains(message),
            "{error}"
        );
    }
}

#[test]
fn a_folder_keeps_valid_programs_and_groups_near_duplicates() {
    let folder = tempfile::tempdir().unwrap();
    let program = "new a, b in { a!(1) | for (@x <- a) { b!(x + 1) } }";
    write(folder.path(), "a.rho", program);
    write(folder.path(), "b.rho", &program.replace("+ 1", "+ 2"));
    write(folder.path(), "c.rho", "match [1] { [] => Nil }");
    write(folder.path(), "old.rho", "new in");
    let clips = import(folder.path(), json!({})).unwrap().clips;
    assert_eq!(
        clips
            .iter()
            .map(|clip| clip.group.as_deref().unwrap())
            .collect::<Vec<_>>(),
        ["a", "a", "c"]
    );
}

#[test]
fn a_history_gives_the_small_edits_that_made_a_file_parse() {
    let folder = tempfile::tempdir().unwrap();
    let git = |arguments: &str| {
        let mut git = Command::new("git");
        git.current_dir(folder.path())
            .env("GIT_CONFIG_GLOBAL", "/dev/null");
        git.args("-c user.name=a -c user.email=a@example.org".split(' '))
            .args(arguments.split(' '));
        assert!(git.output().unwrap().status.success());
    };
    git("init");
    let versions = [
        "x!(1",
        "x!(1)",
        "x!(2)",
        "old old old old old old old",
        "x!(3)",
    ];
    for version in versions {
        write(&folder.path().join("my dir"), "é.rho", version);
        git("add .");
        git("commit -m edit");
    }
    let clips = import(folder.path(), json!({"history": true}))
        .unwrap()
        .clips;
    assert_eq!(clips.len(), 1);
    assert!(clips[0].id.ends_with("/my dir/é.rho"));
    assert_eq!(clips[0].input, Content::Text(versions[0].into()));
    assert_eq!(clips[0].truth, Some(Content::Text(versions[1].into())));
    assert_eq!(
        import(folder.path(), json!({"history": true, "max_tokens": 9}))
            .unwrap()
            .clips
            .len(),
        2
    );
}

#[test]
fn an_empty_truth_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "a.rho", "Nil");
    write(folder.path(), "a.expected", "");
    let error = import(folder.path(), json!({})).unwrap_err().to_string();
    assert!(error.contains("holds no program"), "{error}");
}
