use std::path::Path;

use benchclaim_tasks::audio::Audio;
use serde_json::Value;

use crate::support::{Project, Ran, shared};

fn wav(rate: u32, seconds: f32) -> Vec<u8> {
    Audio {
        rate,
        samples: vec![0.1; (rate as f32 * seconds) as usize],
    }
    .to_wav()
}

fn tool(table: &str, task: &str, drive: &str, script: &str) -> String {
    let arguments = if drive == "command" {
        ", 'sh', '{input}'"
    } else {
        ""
    };
    format!(
        "[[{table}]]\nname = '{table}'\ntask = '{task}'\n{drive} = ['sh', '-c', '''{script}'''{arguments}]\n"
    )
}

fn number(value: &Value) -> f64 {
    value
        .as_f64()
        .unwrap_or_else(|| panic!("{value} is no number"))
}

/// What `show --worst` says of the engine's worst clip in the last line.
fn worst_clip(project: &Project) -> Value {
    let id = project.ledger().pop().unwrap()["id"].clone();
    project
        .bench(&["show", id.as_str().unwrap(), "--worst", "--json"])
        .exits(0)
        .json()[0]["clips"][0]
        .clone()
}

#[test]
fn normalize_answers_each_line_however_the_input_was_saved() {
    let text = "Mr. Grey\r\n\r\ntwenty-one!";
    let utf16: Vec<u8> = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for input in [text.as_bytes(), &utf16] {
        assert_eq!(
            Project::new().pipe(&["normalize"], input).exits(0).stdout,
            "mister gray\n\n21\n"
        );
    }
    let project = Project::new();
    project
        .pipe(&["normalize", "--mode", "basic"], "नमस्ते\n")
        .exits(0)
        .says("vowel signs");
    project
        .pipe(&["normalize"], b"ok\ncaf\xe9")
        .exits(2)
        .says("line 2 is not valid UTF-8");
    project
        .pipe(&["normalize", "--mode", "french"], "")
        .exits(2)
        .says("use english, basic");
}

#[test]
fn score_takes_each_tasks_flags() {
    let project = Project::new();
    let score = |task: &str, flags: &[&str]| {
        project.bench(
            &[
                &[
                    "score",
                    task,
                    "--truth",
                    "truth",
                    "--predictions",
                    "given",
                    "--json",
                ],
                flags,
            ]
            .concat(),
        )
    };
    project.write("truth", "a\tHello there\n");
    project.write("given", "hello there (a)\n");
    assert_eq!(score("asr", &[]).json()["metrics"]["wer"], 0.0);
    assert_eq!(
        score("asr", &["--normalize", "none"]).json()["metrics"]["wer"],
        0.5
    );
    project.write("given", "a\tx\na\ty\n");
    score("asr", &[])
        .exits(2)
        .says("given, line 2: the id `a` is repeated");

    project.write(
        "truth",
        "SPEAKER r 1 0 10 <NA> <NA> A\nSPEAKER r 1 8 2 <NA> <NA> B\n",
    );
    project.write("given", "SPEAKER r 1 0 10 <NA> <NA> x\n");
    project.write("uem", "r 1 5 10\n");
    let speech = |flags| number(&score("diarize", flags).json()["metrics"]["speech_seconds"]);
    assert_eq!(
        [
            &[][..],
            &["--skip-overlap"],
            &["--collar", "0.5"],
            &["--uem", "uem"]
        ]
        .map(speech),
        [12.0, 8.0, 9.0, 7.0]
    );
}

fn recognition(script: &str) -> (Project, Ran) {
    let project = Project::new();
    for (name, seconds, truth) in [("quiet/a", 1.0, ""), ("loud/b", 3.0, "Two cats sat down.")] {
        project.write(&format!("data/{name}.wav"), wav(8_000, seconds));
        project.write(&format!("data/{name}.gt.txt"), truth);
    }
    project.import("asr");
    project.write("bench.toml", tool("engine", "asr", "command", script));
    let ran = project.claim(&["--rounds", "1"]);
    (project, ran)
}

#[test]
fn an_asr_claim_gives_classes_real_time_factors_and_an_aligned_view() {
    let (project, ran) = recognition("echo 2 hats sat down");
    let engine = ran.exits(3).tool(0);
    assert_eq!(engine["metrics"]["wer"], 1.25);
    assert_eq!(engine["classes"]["loud"]["wer"], 0.25);
    let seconds = number(&engine["timing"]["end_to_end_ns"]) / 1e9;
    assert_eq!(engine["timing"]["rates"]["rtf_end_to_end"], seconds / 4.0);
    let view = "REF: * **** *** ****\nHYP: 2 hats sat down\n     I I    I   I";
    assert_eq!(worst_clip(&project)["difference"], view);
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
fn a_recogniser_that_never_says_anything_fails_correctness() {
    assert_eq!(
        recognition("echo")
            .1
            .exits(1)
            .says("gave nothing for any clip")
            .gates()[0],
        "fail"
    );
}

/// Answers every request with `speech.wav`, after signalling its first audio `signals` times.
fn speaker(signals: usize) -> String {
    let signal = r#"echo '{"id":"a","event":"first_audio"}'; "#.repeat(signals);
    let output = r#"$(echo "$line" | sed 's/.*"output":"\([^"]*\)".*/\1/')"#;
    let script = format!(
        r#"echo '{{"ready":true}}'; while read -r line; do {signal} cp speech.wav "{output}"; echo '{{"id":"a"}}'; done"#
    );
    tool("engine", "tts", "serve_command", &script)
}

fn synthesis(config: &str, speech: &[u8]) -> (Project, Ran) {
    let project = Project::new();
    project.write("data/a.txt", "Good morning.\n");
    project.write("speech.wav", speech);
    project.import("tts");
    project.write("bench.toml", config);
    let ran = project.claim(&["--rounds", "1"]);
    (project, ran)
}

fn judge() -> String {
    tool("judge", "tts", "command", "echo good evening")
}

#[test]
fn a_tts_claim_pins_its_judge_times_first_audio_and_keeps_what_was_heard() {
    let (project, ran) = synthesis(&(speaker(1) + &judge()), &wav(8_000, 0.25));
    let engine = ran.tool(0);
    assert_eq!(
        (
            &engine["metrics"]["wer"],
            &engine["metrics"]["audio_seconds"]
        ),
        (&0.5.into(), &0.25.into())
    );
    assert!(
        number(&engine["timing"]["first_audio"]["p50_ns"])
            < number(&engine["timing"]["latency"]["p50_ns"])
    );
    assert!(ran.json()["body"]["plan"]["helpers"][0]["pins"]["programs"][0]["sha256"].is_string());

    let clip = worst_clip(&project);
    assert_eq!(
        clip["difference"],
        "REF: good morning\nHYP: good evening\n          S"
    );
    let heard = std::fs::read(project.path(clip["output"].as_str().unwrap())).unwrap();
    assert_eq!(Audio::decode(heard).unwrap().rate, 16_000);
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
fn bad_audio_or_a_second_signal_fails_correctness() {
    for (signals, speech, reason) in [
        (0, wav(8_000, 0.0), "audio is empty"),
        (0, b"RIFF".into(), "not readable"),
        (2, wav(8_000, 0.1), "twice"),
    ] {
        assert_eq!(
            synthesis(&(speaker(signals) + &judge()), &speech)
                .1
                .exits(1)
                .says(reason)
                .gates()[0],
            "fail"
        );
    }
}

#[test]
fn tts_needs_a_judge_that_is_not_under_test() {
    synthesis(&speaker(0), b"").1.exits(2).says("[[judge]]");
    let own = speaker(0) + &speaker(0).replace("engine", "judge");
    synthesis(&own, b"")
        .1
        .exits(2)
        .says("also a tool under test");
}

#[test]
fn each_speech_recipe_comes_with_the_adapters_that_it_names() {
    let project = Project::new();
    for name in [
        "faster-whisper",
        "transformers-whisper",
        "whisper-cpp",
        "pocketsphinx",
        "piper",
        "espeak-ng",
        "flite",
        "whisper-judge",
        "resemblyzer",
    ] {
        project.bench(&["init", "--recipe", name]).exits(0);
    }
    let config = project.read("bench.toml");
    let adapters: Vec<&str> = config
        .split('"')
        .filter(|word| word.starts_with("adapters/"))
        .collect();
    assert!(
        adapters.len() > 6
            && adapters
                .iter()
                .all(|adapter| project.path(adapter).is_file()),
        "{adapters:?}"
    );
}

/// A project with the pocketsphinx recipe, set up as its comments say.
fn with_pocketsphinx(more: &[&str]) -> Project {
    let project = Project::new();
    project
        .bench(&[&["init", "--recipe", "pocketsphinx"], more].concat())
        .exits(0);
    let config = project.read("bench.toml");
    let copy = config
        .lines()
        .find_map(|line| line.strip_prefix("#   python3 -c "))
        .unwrap();
    Ran::from(
        project
            .command("python3", &["-c", copy.trim_matches('"')])
            .output()
            .unwrap(),
    )
    .exits(0);
    project
}

#[test]
#[ignore = "needs BENCH_TEST_DATA and pocketsphinx"]
fn pocketsphinx_recognises_real_speech() {
    let project = with_pocketsphinx(&[]);
    let chapter = shared("data/asr/LibriSpeech/test-other/3005/163389");
    let transcripts = std::fs::read_to_string(chapter.join("3005-163389.trans.txt")).unwrap();
    for (id, truth) in transcripts.lines().filter_map(|line| line.split_once(' ')) {
        if id.ends_with("0004") || id.ends_with("0007") {
            project.write(
                &format!("data/{id}.flac"),
                std::fs::read(chapter.join(Path::new(id).with_extension("flac"))).unwrap(),
            );
            project.write(&format!("data/{id}.gt.txt"), truth);
        }
    }
    project.import("asr");
    let config = project
        .read("bench.toml")
        .replace("[[reference]]", "[[engine]]");
    project.write("bench.toml", config + "[gate]\nquality.ceiling = 0.8\n");
    let ran = project.claim(&["--rounds", "1"]).exits(3);
    assert_eq!(ran.gates(), ["pass", "pass", "skipped", "skipped"]);
    assert_eq!(ran.tool(0)["metrics"]["audio_seconds"], 4.515);
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
#[ignore = "needs flite, espeak-ng and pocketsphinx"]
fn flite_is_understood_by_a_real_judge() {
    let project = with_pocketsphinx(&["--recipe", "flite", "--recipe", "espeak-ng"]);
    let config = project
        .read("bench.toml")
        .replacen("[[reference]]", "[[judge]]", 1)
        .replacen("[[reference]]", "[[engine]]", 1);
    project.write(
        "bench.toml",
        config.replace("task = \"asr\"", "task = \"tts\""),
    );
    project.write("data/a.txt", "The children are waiting at the station.");
    project.import("tts");
    let ran = project.claim(&["--rounds", "1"]);
    assert_eq!(ran.gates()[0], "pass");
    assert!(number(&ran.tool(0)["metrics"]["wer"]) < 0.5);
    assert!(number(&ran.tool(1)["metrics"]["audio_seconds"]) > 1.0);
    project.bench(&["verify", "--deep"]).exits(0);
}
