use benchclaim_speech::audio::Audio;
use serde_json::json;

use super::{Prepared, figure, folder, score, wav};

fn import(files: &[(&str, &[u8])], path: &str) -> Result<(Prepared, tempfile::TempDir), String> {
    let data = folder(files);
    Ok((
        Prepared::import("asr", &data.path().join(path), &json!({}))?,
        data,
    ))
}

/// Checks a corpus whose two clips last 1 s and 2 s, and say `one cat` and nothing.
fn assert_imports(
    files: &[(&str, &[u8])],
    path: &str,
    ids_and_groups: [(&str, &str); 2],
) -> (Prepared, tempfile::TempDir) {
    let (corpus, data) = import(files, path).unwrap();
    let found: Vec<_> = corpus
        .clips()
        .iter()
        .map(|clip| (&*clip.id, &*clip.group))
        .collect();
    assert_eq!(found, ids_and_groups);
    let metrics = corpus.pooled(&[b"One hat.", b"boo"], None).unwrap();
    let figures = [
        "words",
        "substitutions",
        "insertions",
        "wer",
        "audio_seconds",
    ]
    .map(|name| figure(&metrics, name));
    assert_eq!(figures, [2.0, 1.0, 1.0, 1.0, 3.0]);
    let written = benchclaim_corpus::import::files_under(data.path()).unwrap();
    assert_eq!(written.len(), files.len());
    (corpus, data)
}

#[test]
fn a_plain_folder_is_grouped_by_subfolder() {
    let files: [(&str, &[u8]); 4] = [
        ("s/a.wav", &wav(1.0)),
        ("s/a.gt.txt", b"one cat\r\n"),
        ("s/b.wav", &wav(2.0)),
        ("s/b.txt", b""),
    ];
    assert_imports(&files, "", [("s/a", "s"), ("s/b", "s")]);
}

#[test]
fn librispeech_is_grouped_by_speaker_and_classed_by_subset() {
    let files: [(&str, &[u8]); 3] = [
        ("dev/7/1/7-1-0.wav", &wav(1.0)),
        ("dev/7/1/7-1-1.wav", &wav(2.0)),
        ("dev/7/1/7-1.trans.txt", b"7-1-0 ONE CAT\n7-1-1\n"),
    ];
    let (corpus, _) = assert_imports(&files, "", [("7-1-0", "7"), ("7-1-1", "7")]);
    assert_eq!(corpus.clips()[0].class.as_deref(), Some("dev"));
}

#[test]
fn kaldi_paths_may_start_above_the_data_folder() {
    let files: [(&str, &[u8]); 5] = [
        ("audio/1.wav", &wav(1.0)),
        ("audio/2.wav", &wav(2.0)),
        (
            "data/test/wav.scp",
            b"a audio/1.wav\nb flac -c -d -s audio/2.wav |\n",
        ),
        ("data/test/text", b"b\na one cat\n"),
        ("data/test/utt2spk", b"a ann\nb bob\n"),
    ];
    assert_imports(&files, "data/test", [("a", "ann"), ("b", "bob")]);
}

#[test]
fn kaldi_segments_reach_the_tool_cut() {
    let files: [(&str, &[u8]); 4] = [
        ("r.wav", &wav(4.0)),
        ("wav.scp", b"r r.wav\n"),
        ("segments", b"a r 0.5 1.5\nb r 2 -1\n"),
        ("text", b"a one cat\nb\n"),
    ];
    let (corpus, _data) = assert_imports(&files, "", [("a", "a"), ("b", "a")]);
    let input = corpus
        .task
        .input(&corpus.corpus, corpus.clips()[0])
        .unwrap()
        .unwrap();
    let whole = Audio::decode(wav(4.0)).unwrap();
    assert_eq!(
        Audio::decode(input.bytes).unwrap().samples,
        whole.samples[4_000..12_000]
    );
}

#[test]
fn a_kaldi_segment_is_cut_from_its_own_channel() {
    // Read as stereo, the odd samples are the second channel.
    let (mono, mut stereo) = (Audio::decode(wav(4.0)).unwrap(), wav(4.0));
    (stereo[22], stereo[32]) = (2, 4);
    stereo[28..32].copy_from_slice(&32_000_u32.to_le_bytes());
    let files: [(&str, &[u8]); 4] = [
        ("r.wav", &stereo),
        ("wav.scp", b"r r.wav\n"),
        ("segments", b"a r 0 1 1\nb r 0 2 0\n"),
        ("text", b"a one cat\nb\n"),
    ];
    let (corpus, _data) = assert_imports(&files, "", [("a", "a"), ("b", "a")]);
    let input = corpus.task.input(&corpus.corpus, corpus.clips()[0]);
    let second = mono.samples.into_iter().skip(1).step_by(2).take(8_000);
    assert_eq!(
        Audio::decode(input.unwrap().unwrap().bytes)
            .unwrap()
            .samples,
        Vec::from_iter(second)
    );
}

#[test]
fn common_voice_quotes_are_text() {
    let table = "\u{feff}client_id\tpath\tsentence\tlocale\r\nann\ta.wav\t\"One cat\ten\r\nbob\tb.wav\t\ten\r\n";
    let files: [(&str, &[u8]); 3] = [
        ("clips/a.wav", &wav(1.0)),
        ("clips/b.wav", &wav(2.0)),
        ("test.tsv", table.as_bytes()),
    ];
    for path in ["", "test.tsv"] {
        assert_imports(&files, path, [("a", "ann"), ("b", "bob")]);
    }
}

#[test]
fn nemo_durations_are_not_believed() {
    let lines = br#"{"audio_filepath": "w/a.wav", "text": "one cat", "duration": 99, "speaker": 4}
        {"audio_filepath": "w/b.wav", "text": "", "offset": 1, "duration": 2, "speaker": "x"}"#;
    let files: [(&str, &[u8]); 3] = [
        ("w/a.wav", &wav(1.0)),
        ("w/b.wav", &wav(5.0)),
        ("test.json", lines),
    ];
    assert_imports(&files, "test.json", [("w/a", "4"), ("w/b@1", "x")]);
}

#[test]
fn what_cannot_be_imported_is_named() {
    let refusal = |files: &[(&str, &[u8])]| import(files, "").err().unwrap();
    assert!(refusal(&[("a.wav", b"")]).contains("a.wav: it has no transcript"));
    assert!(
        refusal(&[("wav.scp", b"a touch x |"), ("text", b"a b")])
            .contains("wav.scp, line 1: a corpus cannot run")
    );
    assert!(
        refusal(&[("t.tsv", b"path\tsentence\nx.mp3\thi")])
            .contains("t.tsv, line 2: there is no file")
    );
}

#[test]
fn audio_of_unknown_length_is_scored_with_no_length() {
    let (corpus, _data) = import(&[("a.m4a", b"?"), ("a.txt", b"hi")], "").unwrap();
    assert!(corpus.warnings[0].contains("no real-time factor"));
    assert_eq!(
        corpus.pooled(&[b"hi"], None).unwrap()["audio_seconds"],
        None
    );
}

#[test]
fn rates_are_pooled_and_a_missing_prediction_is_empty() {
    let scores = score("asr", "a\tx y z\nb\tw\n", "c\tq\na\tx y z\n", &json!({})).unwrap();
    assert_eq!(
        (
            figure(&scores.metrics, "wer"),
            figure(&scores.metrics, "deletions")
        ),
        (0.25, 1.0)
    );
    assert_eq!(
        (&scores.more["missing"], &scores.more["extra"]),
        (&json!(["b"]), &json!(["c"]))
    );
    assert_eq!(
        scores.notes,
        ["b: 1 wrong, of 1 words", "REF: w", "HYP: *", "     D"]
    );
}

#[test]
fn hindi_is_two_words_under_unicode_and_warned_of_under_english() {
    let text = "a\tनमस्ते दुनिया\n";
    let scores = score("asr", text, text, &json!({"normalize": "unicode"})).unwrap();
    assert_eq!(
        (figure(&scores.metrics, "words"), scores.warnings.len()),
        (2.0, 0)
    );
    let chosen = score("asr", text, text, &json!({"normalize": "english"}));
    assert!(chosen.unwrap().warnings[0].contains("vowel signs"));
    let refusal = score("asr", text, text, &json!({})).err().unwrap();
    assert!(refusal.to_string().contains("--normalize unicode"));
}

#[test]
fn a_tab_inside_a_text_is_a_space() {
    let scores = score(
        "asr",
        "u\ta\tb\n",
        "u\ta b\n",
        &json!({"normalize": "none", "format": "table"}),
    )
    .unwrap();
    assert_eq!(
        (
            figure(&scores.metrics, "wer"),
            figure(&scores.metrics, "words")
        ),
        (0.0, 2.0)
    );
}
