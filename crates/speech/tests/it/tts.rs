use benchclaim_gate::Fault;
use benchclaim_speech::audio::Audio;
use serde_json::json;

use super::{Prepared, figure, flaw, folder, tone, wav};

fn corpus(name: &str, text: &str) -> Prepared {
    let data = folder(&[(name, text.as_bytes())]);
    Prepared::import("tts", &data.path().join(name), &json!({})).unwrap()
}

#[test]
fn the_judge_hears_16_khz_and_the_length_is_measured() {
    let corpus = corpus("lines.txt", "\u{feff}Ten cats sat.\r\n\r\n");
    let input = corpus
        .task
        .input(&corpus.corpus, corpus.clips()[0])
        .unwrap()
        .unwrap();
    assert_eq!(input.bytes, b"Ten cats sat.\n");

    let speech = tone(22_050, 440.0, 0.1).to_wav();
    let heard = corpus
        .task
        .follow_up_input(&corpus.output(&speech))
        .unwrap()
        .unwrap();
    let heard = Audio::decode(heard.bytes).unwrap();
    assert_eq!((heard.rate, heard.samples.len()), (16_000, 1_600));

    let metrics = corpus.pooled(&[&speech], Some("10 hats sat")).unwrap();
    assert_eq!(
        (figure(&metrics, "wer"), figure(&metrics, "audio_seconds")),
        (1.0 / 3.0, 0.1)
    );
}

#[test]
fn empty_or_undecodable_audio_is_malformed() {
    let corpus = corpus("lines.txt", "Hello.");
    for bytes in [&b""[..], &wav(0.0), b"Hello."] {
        let error = corpus
            .task
            .follow_up_input(&corpus.output(bytes))
            .unwrap_err();
        assert_eq!(flaw(error).fault, Fault::Malformed);
    }
}

#[test]
fn each_text_has_a_file_name_of_its_own() {
    let corpus = corpus("lines.tsv", "a/b\tOne.\na_b\tTwo.\n");
    let name = |clip| {
        corpus
            .task
            .input(&corpus.corpus, clip)
            .unwrap()
            .unwrap()
            .name
    };
    let names: Vec<String> = corpus.clips().into_iter().map(name).collect();
    assert_eq!(names[1], "a_b.txt");
    assert!(names[0] != names[1] && !names[0].contains('/'));
}

#[test]
fn ljspeech_is_spoken_as_printed_and_scored_as_read() {
    let corpus = corpus("metadata.csv", "LJ1|No. 4, sir|Number four, sir\n");
    assert_eq!(corpus.task.fields(corpus.clips()[0])["text"], "No. 4, sir");
    assert_eq!(
        figure(
            &corpus.pooled(&[&wav(0.1)], Some("number 4 sir")).unwrap(),
            "wer"
        ),
        0.0
    );
}
