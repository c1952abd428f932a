use std::path::Path;

use benchclaim_corpus::{Corpus, CorpusError, Manifest, Repinned, Split, limits};
use benchclaim_types::Digest;
use proptest::prelude::*;

use crate::{assert_says, folder, write};

const HEAD: &str = "name = \"n\"\nversion = 1\ntask = \"asr\"\n";

/// Six lines, the first blank.
fn clip(id: &str, split: &str) -> String {
    format!(
        "\n[[clips]]\nid = \"{id}\"\npath = \"in/{id}.wav\"\nsha256 = \"{}\"\nsplit = \"{split}\"\n",
        Digest::of(id)
    )
}

/// Clips at lines 5 and 11.
fn sample() -> String {
    format!("{HEAD}{}{}", clip("a", "holdout"), clip("b", "train"))
}

fn parse(text: &str) -> Result<Manifest, CorpusError> {
    Manifest::parse(text, Path::new("m.toml"))
}

#[track_caller]
fn refused(text: &str, parts: &[&str]) {
    let error = parse(text).unwrap_err();
    assert!(!error.is_integrity());
    assert_says(error, parts);
}

#[test]
fn bad_input_is_named_by_file_line_and_remedy() {
    let (a, b) = (Digest::of("a").to_string(), Digest::of("b").to_string());
    for (from, to, parts) in [
        (
            "split = \"train\"",
            "spilt = \"train\"",
            &["m.toml: line 15", "spilt", "correct the key"][..],
        ),
        (
            "version = 1",
            "version\u{a0}= 1",
            &["line 2", "no-break space"],
        ),
        ("version = 1", "colour = 1", &["m.toml: line 2", "colour"]),
        (
            "id = \"b\"",
            "id = \"b",
            &["m.toml: line 12", "correct the TOML"],
        ),
        (
            "id = \"b\"",
            "id = \"a\"",
            &["line 11", "used twice", "line 5"],
        ),
        (
            "id = \"b\"",
            "id = \"b\"\nid = \"c\"",
            &["line 13", "duplicate key"],
        ),
        ("id = \"b\"", "", &["line 11", "`id` is missing"]),
        (
            "in/b.wav",
            "in/../../b.wav",
            &["line 13", "leaves the corpus", "`root`"],
        ),
        ("in/b.wav", "/b.wav", &["line 13", "leaves the corpus"]),
        (
            "\"in/b.wav\"",
            "'C:\\b.wav'",
            &["line 13", "leaves the corpus"],
        ),
        ("in/b.wav", ".git/hooks/x", &["line 13", ".git"]),
        ("in/b.wav", "in\\x.wav", &["line 13", "single quotes"]),
        (
            "\"train\"",
            "\"test\"",
            &["line 15", "\"holdout\" or \"train\""],
        ),
        (
            "\"train\"",
            "\"train\"\ngroup = \"a\"",
            &["line 11", "both sides", "line 5"],
        ),
        (
            "\"train\"",
            "\"train\"\noffset = 3",
            &["line 16", "without `length`"],
        ),
        (&b, &a, &["line 11", "a leak", "line 5"]),
        (&b, "abc", &["line 14", "64 hex digits"]),
        ("task = \"asr\"", "", &["missing field `task`"]),
    ] {
        refused(&sample().replace(from, to), parts);
    }
    refused(HEAD, &["no clips"]);
}

#[test]
fn bad_sources_are_refused() {
    for (table, part) in [
        ("url = 'ftp://host/a'", "https://"),
        ("url = 'https://me:secret@host/a'", "holds a password"),
        ("git = 'r'\ncommit = 'main'", "full commit id"),
        ("url = 'http://h/a'\ngenerator = 'g'", "exactly one"),
        ("url = 'http://h/a'\nseed = 1", "without `generator`"),
        ("url = 'http://h/a'\npath = '../up'", "leaves the corpus"),
    ] {
        refused(
            &format!("{}[[source]]\n{table}", sample()),
            &["line 16", part],
        );
    }
}

#[test]
fn parts_of_one_file_may_lie_on_both_sides() {
    let shared = sample().replace(&Digest::of("b").to_string(), &Digest::of("a").to_string());
    assert!(parse(&format!("{shared}part = \"2\"\n")).is_ok());
}

#[test]
fn an_empty_holdout_is_refused_when_it_is_needed() {
    let corpus = Corpus::new(
        parse(&format!("{HEAD}{}", clip("a", "train"))).unwrap(),
        ".".into(),
    );
    assert_says(
        corpus.require(Split::Holdout).unwrap_err(),
        &["no clip has split = \"holdout\""],
    );
    assert_eq!(corpus.require(Split::Train).unwrap().len(), 1);
}

#[test]
fn every_way_of_writing_a_manifest_reads_the_same() {
    let (a, b) = (Digest::of("a").to_string(), Digest::of("b").to_string());
    let inline = format!(
        "{HEAD}clips = [\n{{id='a',path='in/a.wav',sha256='{a}',split='holdout'}},\n{{id='b',path='in/b.wav',sha256='{b}',split='train'}}]"
    );
    for text in [
        inline,
        format!(
            "\u{feff}# note\n{}",
            sample().replace('\n', " # note\r\n\r\n  ")
        ),
        format!("{HEAD}{}{}", clip("b", "train"), clip("a", "Holdout")),
        sample().replace('"', "'").replace("in/", ".\\in\\"),
        sample().replace(&a, &a.to_uppercase()),
        sample().replacen("[[clips]]", "[[ clips ]]", 1),
        sample().replace("id =", "\"id\"="),
    ] {
        assert_eq!(parse(&text).unwrap(), parse(&sample()).unwrap(), "{text}");
    }
}

#[test]
fn labels_are_the_same_with_composed_or_decomposed_accents() {
    let labelled =
        |e| parse(&(sample().replace("id = \"b", &format!("class = '{e}'\nid = \"{e}")))).unwrap();
    assert_eq!(labelled("e\u{301}"), labelled("\u{e9}"));
}

#[test]
fn a_header_inside_a_string_is_not_a_clip() {
    let manifest = parse(&format!(
        "{}[options]\nprompt = '''{}[x]'''",
        sample(),
        clip("c", "train")
    ))
    .unwrap();
    assert_eq!(manifest.clips.len(), 2);
    assert_says(manifest.options["prompt"].as_str().unwrap(), &["[[clips]]"]);
}

#[test]
fn the_digest_covers_what_can_change_a_result_and_nothing_else() {
    let digest = |text: &str| parse(text).unwrap().digest();
    let added = |more: &str| format!("{}{more}\n", sample());
    let truth = |text| {
        added(&format!(
            "ground_truth = 't'\nground_truth_sha256 = '{}'",
            Digest::of(text)
        ))
    };
    let different = [
        sample(),
        sample().replace("asr", "ocr"),
        sample().replace("id = \"b\"", "id = \"c\"\ngroup = \"b\""),
        sample().replace("train", "holdout"),
        sample().replace(&Digest::of("b").to_string(), &Digest::of("c").to_string()),
        truth("x"),
        truth("y"),
        added("group = 'g'"),
        added("class = 'g'"),
        added("part = 'g'"),
        added("[clips.meta]\nk = 1"),
        added("[options]\nk = 1"),
        added("[options]\nk = '1'"),
    ];
    let digests: std::collections::HashSet<_> = different.iter().map(|text| digest(text)).collect();
    assert_eq!(digests.len(), different.len());
    for same in [
        sample().replace("in/", "out/"),
        sample().replace("version = 1", "version = 2\nroot = '..'"),
        added("license = 'MIT'\n[gate]\nspeed.max_ratio = 2\n[[source]]\nurl = 'https://host/'"),
    ] {
        assert_eq!(digest(&same), digest(&sample()));
    }
}

#[test]
fn the_digest_follows_its_documented_encoding() {
    let item =
        |tag: u8, bytes: &[u8]| [&[tag][..], &(bytes.len() as u64).to_be_bytes(), bytes].concat();
    let (text, none, table) = (
        |text: &str| item(b's', text.as_bytes()),
        item(b'0', b""),
        item(b'm', b""),
    );
    let head = [text("bench corpus 1"), text("asr"), table.clone()];
    let only = [
        text("a"),
        item(b'h', &Digest::of("a").0),
        none.clone(),
        none.clone(),
        text("train"),
        text("a"),
        none,
        table,
    ];
    let manifest = parse(&format!("{HEAD}{}", clip("a", "train"))).unwrap();
    assert_eq!(
        manifest.digest(),
        Digest::of([head.concat(), only.concat()].concat())
    );
}

#[test]
fn tables_and_sources_survive_being_written() {
    let more = format!(
        "meta = {{ 'a b' = [1, 2.5, 1e300, {{ c = true }}] }}\n[options]\nmode = 'x'\n[gate]\nspeed.max_ratio = 0.5\n\
         [[source]]\narchive = 'https://h/a.zip'\nsha256 = '{0}'\nmember = 'm'\npath = 'in'\n\
         [[source]]\ngit = '../r'\ncommit = '{0}'\n[[source]]\ngenerator = 'g'\nseed = 7\nparams.n = 3\n",
        Digest::of("")
    );
    let manifest = parse(&(sample() + &more)).unwrap();
    assert_eq!(manifest.sources.len(), 3);
    assert_eq!(parse(&manifest.to_toml()).unwrap(), manifest);
}

#[test]
fn a_fault_among_thousands_of_clips_is_placed() {
    let clips: String = (0..2000).map(|n| clip(&n.to_string(), "holdout")).collect();
    assert_eq!(parse(&format!("{HEAD}{clips}")).unwrap().clips.len(), 2000);
    refused(
        &format!("{HEAD}{}", clips.replace("in/1500.wav", "../x")),
        &["line 9007"],
    );
}

#[test]
fn a_table_after_the_clips_of_a_large_manifest_is_read_and_placed() {
    let padding = "x".repeat(limits::PIECE.0 as usize / 2);
    let large = format!(
        "{HEAD}{}#{1}{2}#{1}\n",
        clip("a", "holdout"),
        padding,
        clip("b", "train")
    );
    assert!(
        parse(&format!("{large}[gate]\nx = 1"))
            .unwrap()
            .gate
            .is_some()
    );
    refused(&format!("{large}[gate]\n[gates]"), &["line 18", "gates"]);
}

#[test]
fn manifests_past_the_limits_are_refused() {
    refused(
        &"[[clips]]\n".repeat(limits::CLIPS + 1),
        &["more than 1000000 clips"],
    );
    refused(
        &format!("{HEAD}#{}", "x".repeat(limits::PIECE.0 as usize)),
        &["over the limit"],
    );
    refused(
        &format!("{}meta.k = {}", sample(), "[".repeat(10_000)),
        &["line 16"],
    );
    let place = folder(&[]);
    let path = place.path().join("huge.toml");
    std::fs::File::create(&path)
        .unwrap()
        .set_len(limits::MANIFEST.0 + 1)
        .unwrap();
    assert_says(Corpus::open(&path).unwrap_err(), &["over the limit"]);
}

#[test]
fn unpinned_truths_warn_count_in_the_digest_and_are_pinned_in_place() {
    let text = format!(
        "# keep me\n{HEAD}{}ground_truth = \"a.txt\" # and me\n",
        clip("a", "holdout")
    )
    .replace('\n', "\r\n");
    let place = folder(&[("m.toml", &text), ("in/a.wav", "a"), ("a.txt", "hello")]);
    let path = place.path().join("m.toml");
    let before = Corpus::open(&path).unwrap();
    assert_says(
        &before.warnings()[0],
        &["1 truth is unpinned", "bench corpus pin"],
    );
    write(&place.path().join("a.txt"), "edited");
    let edited = Corpus::open(&path).unwrap();
    assert_ne!(edited.digest(), before.digest());

    let pinned = Repinned::of(&path, false).unwrap();
    assert_eq!(
        pinned.text,
        format!(
            "{text}ground_truth_sha256 = \"{}\"\r\n",
            Digest::of("edited")
        )
    );
    write(&path, pinned.text);
    let after = Corpus::open(&path).unwrap();
    assert_eq!(
        (after.warnings(), after.digest()),
        (vec![], edited.digest())
    );
}

#[test]
fn pinning_accepts_a_changed_file_only_when_told_and_raises_the_version() {
    let place = folder(&[
        ("m.toml", &format!("# keep\n{}", sample())),
        ("in/a.wav", "a"),
        ("in/b.wav", "new"),
    ]);
    let path = place.path().join("m.toml");
    assert!(Repinned::of(&path, false).unwrap().updated.is_empty());
    let pinned = Repinned::of(&path, true).unwrap();
    assert_eq!(pinned.updated, ["in/b.wav"]);
    assert_says(
        pinned.text,
        &["# keep", "version = 2", &Digest::of("new").to_string()],
    );
}

#[test]
fn pinning_changes_only_the_hashes_and_the_version() {
    let text = |version: &str, input: &str, truth: &str| {
        format!(
            "name = 'n' # ours\n{version}task = 'asr'\n\n  [[clips]]\n  id = 'a#'\n  path = 'a'\n  \"sha256\" = \"{}\"  # kept\n  ground_truth = 't'\n{truth}  split = 'holdout'\n[clips.meta]\nsha256 = 1\n\n[options]\nb = 2 # last\n",
            Digest::of(input)
        )
    };
    let place = folder(&[("m.toml", &text("", "old", "")), ("a", "new"), ("t", "t")]);
    let pinned = Repinned::of(&place.path().join("m.toml"), true).unwrap();
    let truth = format!("ground_truth_sha256 = \"{}\"\n", Digest::of("t"));
    assert_eq!(pinned.text, text("version = 2\n", "new", &truth));
}

#[test]
#[ignore = "needs BENCH_TEST_DATA"]
fn ffai_manifests_load_as_they_are() {
    let data =
        std::path::PathBuf::from(std::env::var_os("BENCH_TEST_DATA").unwrap()).join("data/ffai");
    for (name, clips, held) in [
        ("librispeech-test-clean-v1.toml", 16, 11),
        ("carmenta-render-v1.toml", 24, 18),
    ] {
        let corpus = Corpus::open(data.join(name)).unwrap();
        assert_eq!(
            (
                corpus.manifest().clips.len(),
                corpus.clips(Split::Holdout).len()
            ),
            (clips, held)
        );
        assert_eq!(corpus.root(), data);
        assert_says(
            &corpus.warnings()[0],
            &[&format!("{clips} truths are unpinned")],
        );
    }
}

proptest! {
    #[test]
    fn any_text_survives_being_written(key in "(?s).{1,12}", text in "(?s).{1,12}") {
        let mut manifest = parse(&format!("{HEAD}{}", clip("a", "train"))).unwrap();
        manifest.options.insert(key, text.clone().into());
        manifest.clips[0].part = Some(text);
        prop_assert_eq!(parse(&manifest.to_toml()).unwrap(), manifest);
    }

    /// `[[ clips ]]` means the same, but only the full TOML parser reads it.
    #[test]
    fn the_fast_reader_agrees_with_the_toml_parser(at in 0..200usize, noise in "[\"'#=\\\\\\[\\] \t\r\n.0a_é\u{0}\u{7f}]{1,3}") {
        let body = clip("a", "train").replace("\n[[clips]]\n", "") + "offset = 10\nlength = 2\n";
        let (before, after) = body.split_at(at.min(body.len()));
        let read = |header| parse(&format!("{HEAD}{header}\n{before}{noise}{after}")).ok();
        prop_assert_eq!(read("[[clips]]"), read("[[ clips ]]"));
    }

    #[test]
    fn the_fast_reader_of_meta_agrees_with_the_toml_parser(at in 0..36usize, noise in "[\"#=,{} \n.09a_-]{0,2}") {
        let body = clip("a", "train").replace("\n[[clips]]\n", "");
        let (before, after) = "meta = { a = 10, aa = \"x, y\", b=0 }\n".split_at(at);
        let read = |header| parse(&format!("{HEAD}{header}\n{body}{before}{noise}{after}")).ok();
        prop_assert!(!noise.is_empty() || read("[[clips]]").is_some());
        prop_assert_eq!(read("[[clips]]"), read("[[ clips ]]"));
    }
}
