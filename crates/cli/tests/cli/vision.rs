//! The vision tasks, from import to a line, and their recipes.

use serde_json::json;

use crate::support::{Project, shared};

#[test]
fn a_prompt_reaches_a_command_as_one_argument() {
    let project = Project::new();
    let question = "It's \"$(what)\"; {input}?";
    project.write("data/a.png", "a");
    project.write(
        "data/items.jsonl",
        json!({"id": "q", "image": "a.png", "prompt": question, "answer": question}).to_string(),
    );
    project.import("vlm");
    project.write(
        "bench.toml",
        "[[engine]]\nname = 'echo'\ntask = 'vlm'\ncommand = ['printf', '%s', '{prompt}']",
    );
    assert_eq!(
        project.claim(&["--rounds", "1"]).tool(0)["metrics"]["exact_match"],
        1
    );
}

#[test]
fn a_detection_claim_has_an_interval_and_ap_per_category_and_pools_again() {
    const HIT: &str = "0 0.5 0.5 0.5 0.5";
    const MISS: &str = "0 0.1 0.1 0.1 0.1";
    let project = Project::new();
    for (name, labels) in [("a", HIT), ("b", HIT), ("c", MISS), ("d", MISS)] {
        project.write(
            &format!("data/images/{name}.pgm"),
            format!("P5\n64 64\n255\n{}", name.repeat(16)),
        );
        project.write(&format!("data/labels/{name}.txt"), labels);
    }
    project.write("data/classes.txt", "cat\n");
    project.import("detect");
    project.write(
        "bench.toml",
        "[[engine]]\nname = 'middle'\ntask = 'detect'\ncommand = ['echo', '0 0.5 0.5 0.5 0.5 0.9']",
    );
    let ran = project.claim(&["--rounds", "1"]);
    let tool = ran.tool(0);
    assert!((tool["metrics"]["ap"].as_f64().unwrap() - 51.0 / 101.0).abs() < 1e-12);
    assert_eq!(
        [&tool["interval"]["low"], &tool["interval"]["high"]],
        [0, 1]
    );
    project
        .bench(&["verify", "--deep"])
        .exits(0)
        .says("re-aggregated");
    project
        .bench(&["show", ran.json()["id"].as_str().unwrap(), "--worst"])
        .exits(0)
        .says("0.505  cat");
}

#[test]
fn the_recipes_make_one_valid_config() {
    let project = Project::new();
    let names = [
        "tesseract",
        "ocrad",
        "rapidocr",
        "detr",
        "smolvlm",
        "blip",
        "pycocoevalcap",
    ];
    project
        .bench(
            &[
                &["init"],
                names.map(|name| ["--recipe", name]).as_flattened(),
            ]
            .concat(),
        )
        .exits(0);
    let config = project.read("bench.toml");
    let adapters: Vec<_> = config
        .split('"')
        .filter(|word| word.starts_with("adapters/"))
        .collect();
    assert!(adapters.len() > 5 && adapters.iter().all(|path| project.path(path).is_file()));
}

#[test]
#[ignore = "needs BENCH_TEST_DATA, tesseract and ocrad"]
fn tesseract_reads_real_lines_better_than_ocrad_in_text_hocr_and_alto_alike() {
    let project = Project::new();
    for name in ["010001", "010003", "010005", "010006"]
        .iter()
        .flat_map(|it| ["png", "gt.txt"].map(|end| format!("train-{it}.{end}")))
    {
        project.write(
            &format!("data/{name}"),
            std::fs::read(shared("data/ocr/uw3-lines").join(&name)).unwrap(),
        );
    }
    project.import("ocr");
    let tesseract = |(table, format): (&str, &str)| {
        let command = json!(["tesseract", "{input}", "stdout", "--psm", "7", format]);
        format!(
            "[[{table}]]\nname = '{format}'\ntask = 'ocr'\ncommand = {command}\nenv.OMP_THREAD_LIMIT = '1'\n"
        )
    };
    project.write(
        "bench.toml",
        [
            ("engine", "txt"),
            ("reference", "hocr"),
            ("reference", "alto"),
        ]
        .map(tesseract)
        .concat(),
    );
    project.bench(&["init", "--recipe", "ocrad"]).exits(0);
    let ran = project.claim(&["--rounds", "1"]).exits(1);
    // Three of the tools tie, and so few lines cannot show that they always would.
    let gates = ["pass", "inconclusive", "inconclusive", "fail"];
    assert_eq!(ran.gates(), gates);
    let [text, hocr, alto, ocrad] =
        [0, 1, 2, 3].map(|tool| ran.tool(tool)["metrics"]["cer"].as_f64().unwrap());
    assert!(
        text == hocr && text == alto && text < 0.02 && ocrad > text,
        "{text} {hocr} {alto} {ocrad}"
    );
    assert!(
        ran.tool(0)["timing"]["rates"]["pages_per_second"]
            .as_f64()
            .unwrap()
            > 0.0
    );
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
fn choices_reach_the_tool_below_a_shared_prompt() {
    let project = Project::new();
    project.write("a.png", "a picture");
    project.write(
        "q.jsonl",
        r#"{"id":"q","image":"a.png","choices":["cat","dog"],"answer":"B"}"#,
    );
    let import = "corpus import q.jsonl --task vlm --name c --option prompt=Which?";
    project.bench(&Vec::from_iter(import.split(' '))).exits(0);
    assert!(project.read("corpora/c.toml").contains("B. dog"));
}

#[test]
fn a_draft_in_a_model_s_thinking_is_not_its_answer() {
    let project = Project::new();
    let item = json!({"id": "q", "choices": ["red", "green", "blue"], "answer": "C"});
    project.write("t.jsonl", item.to_string());
    for (reply, exact) in [
        ("<think>The answer is A.</think>\nC", 1.0),
        (
            "The answer is A.</think>It is <|begin_of_box|>C<|end_of_box|>.",
            1.0,
        ),
        ("[THINK]The answer is A.[/THINK]It is blue.", 0.0),
    ] {
        project.write(
            "p.jsonl",
            json!({"id": "q", "prediction": reply}).to_string(),
        );
        let score = "score vlm --truth t.jsonl --predictions p.jsonl --json";
        let metrics = &project
            .bench(&Vec::from_iter(score.split(' ')))
            .exits(0)
            .json()["metrics"];
        assert_eq!(
            [&metrics["multiple_choice"], &metrics["exact_match"]],
            [1.0, exact],
            "{reply}"
        );
    }
}
