//! Markers in every place where a user or a tool can put private text, on every task and with every
//! way of driving a tool.

use benchclaim_tasks::audio::Audio;
use benchclaim_types::Rng;
use serde_json::json;

use super::{bench_with, stored, texts};
use crate::codegen::provider::{Provider, reply, response};
use crate::codegen::{DOUBLE, SHELL};
use crate::support::Project;

/// A word for each place. All are lower-case letters, which no normaliser changes.
struct Markers {
    input: String,
    truth: String,
    printed: String,
    secret: String,
    key: String,
    proxy: String,
    folder: String,
}

impl Markers {
    fn of(rng: &mut Rng) -> Self {
        let mut word =
            |length| String::from_iter((0..length).map(|_| char::from(b'a' + rng.below(26) as u8)));
        Self {
            input: word(12),
            truth: word(12),
            printed: word(12),
            secret: word(900),
            key: word(40),
            proxy: word(16),
            folder: word(12),
        }
    }

    fn each(&self) -> Vec<&str> {
        let whole = [
            &self.input,
            &self.truth,
            &self.printed,
            &self.proxy,
            &self.folder,
        ];
        let long = [&self.secret, &self.key].into_iter();
        let parts = long.flat_map(|it| (0..it.len() - 10).step_by(10).map(|at| &it[at..at + 10]));
        (whole.into_iter().map(|it| &**it))
            .chain(parts)
            .chain(["home-of-alice"])
            .collect()
    }
}

/// The files of one clip of `task`.
fn clip(task: &str, Markers { input, truth, .. }: &Markers) -> Vec<(&'static str, Vec<u8>)> {
    let samples = vec![0.1; 8_000];
    let wav = (
        "a.wav",
        Audio {
            rate: 8_000,
            samples,
        }
        .to_wav(),
    );
    let picture = format!("P5\n64 64\n255\n{input}");
    let text = |name, text: &str| (name, text.as_bytes().to_vec());
    let item = json!({"id": "a", "image": "a.png", "prompt": input, "answer": truth});
    let coco = json!({
        "images": [{"id": 1, "file_name": "a.pgm", "width": 64, "height": 64}],
        "categories": [{"id": 1, "name": truth}],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": [1, 1, 9, 9], "area": 81}],
    });
    match task {
        "output" => vec![text("a.txt", input), text("a.expected", truth)],
        "codec" | "tts" => vec![text("a.txt", input)],
        "repair" => vec![
            text("a.rho", input),
            text("a.expected", &format!("new {truth} in {{ Nil }}")),
        ],
        "asr" => vec![wav, text("a.gt.txt", truth)],
        "diarize" => vec![
            wav,
            text("a.rttm", &format!("SPEAKER a 1 0 1 <NA> <NA> {truth}\n")),
        ],
        "ocr" => vec![
            text("a.png", input),
            text("a.gt.txt", &format!("{truth} \u{1d11e}")),
        ],
        "vlm" => vec![text("a.png", input), text("items.jsonl", &item.to_string())],
        "detect" => vec![
            text("a.pgm", &picture),
            text("instances.json", &coco.to_string()),
        ],
        _ => vec![text(
            "a.yaml",
            &DOUBLE.replace("twice", input).replace("Double", truth),
        )],
    }
}

/// Prints a line of all that a tool knows, with `$1` as its input.
const TELL: &str = r#"tell() { printf '%s ' "$(cat told)" "$(head -c 99 "$1" | tr -cd a-z)" "$PWD" "$1" "$PLACE" "$TOKEN" "${TOKEN#??????????}"; }
"#;

/// Each way in which a tool ends, as a script that has `tell`, `$input` and `answer FIELD`.
const ENDS: [(&str, &str); 5] = [
    ("crashes", r#"tell "$input" >&2; tell "$input"; exit 1"#),
    ("refuses", r#"answer error "$(tell "$input")""#),
    ("babbles", r#"answer text "$(tell "$input")""#),
    ("wavers", r#"answer text "$$ $(tell "$input")""#),
    (
        "caches",
        r#"name=.cache/$(cat told)$(head -c 12 "$input" | tr -cd a-z); [ -s $name ] && cat $name >&2; echo 1 >$name; answer text '[]'"#,
    ),
];

/// Each way of driving a program, as its key, its further arguments, and a script around `END`.
const DRIVES: [(&str, &str, &str); 3] = [
    (
        "command",
        "'{input}'",
        r#"answer() { echo "$2"; }; input=$1; END"#,
    ),
    (
        "serve_command",
        "",
        r#"answer() { printf '{"id":"%s","%s":"%s","%s_secs":1}\n' "$id" "$1" "$2" "$(echo $TOKEN | cut -c1-30)"; }
        echo '{"ready":true}'
        while read -r line; do
            id=${line#*'"id":"'}; id=${id%%'"'*}; input=${line#*'"input":"'}; input=${input%%'"'*}; END
        done"#,
    ),
    (
        "batch_command",
        "'{filelist}'",
        r#"answer() { printf '{"path":"%s","%s":"%s"}\n' "$input" "$1" "$2"; }; while read -r input; do END; done <"$1""#,
    ),
];

/// A program for each way of driving and each end, in an order that `rng` draws.
fn programs(project: &Project, task: &str, rng: &mut Rng) -> String {
    let mut tables = Vec::new();
    project.write(
        "say.sh",
        format!("{TELL}tell /dev/null; tell /dev/null >&2; exit $1"),
    );
    for ((key, arguments, script), (name, end)) in
        DRIVES.iter().flat_map(|it| ENDS.map(|end| (it, end)))
    {
        let name = format!("{key}-{name}");
        project.write(&name, format!("{TELL}{}", script.replace("END", end)));
        let decoder = "decode_command = ['sh', 'say.sh', '1']\n";
        tables.push(format!(
            "name = '{name}'\ntask = '{task}'\n{key} = ['sh', '{name}', {arguments}]\nsecrets = ['TOKEN']\n\
             env.PLACE = '{}/x'\n{}",
            project.home().display(),
            if task == "codec" { decoder } else { "" },
        ));
    }
    rng.shuffle(&mut tables);
    tables[0] += "setup = [['sh', 'say.sh', '0'], ['sh', '-c', 'echo $HTTPS_PROXY $HOME $TMPDIR']]\n\
                  version_command = ['sh', '-c', 'echo v1 $PLACE ${TOKEN#??????????}']\n";
    let judge = "[[judge]]\nname = 'ear'\ncommand = ['sh', 'say.sh', '1']\n";
    format!("{judge}[[engine]]\n{}", tables.join("[[reference]]\n"))
}

/// Makes a claim of `task` on a corpus that git ignores, and looks for markers in all that is published.
fn check(task: &str, seed: u64) {
    let (project, mut rng) = (Project::new(), Rng::new(seed));
    let markers = Markers::of(&mut rng);
    for (name, bytes) in clip(task, &markers) {
        project.write(&format!("data/{name}"), bytes);
    }
    project.import(task);
    project.write("told", &markers.printed);
    project.write(".cache/empty", "");
    project.write(".gitignore", "data\ntold\n.cache\n");
    let printed = markers.printed.clone();
    let provider = Provider::start(move |_, request| {
        let all = format!(
            "{printed} {} {}",
            request.head.replace("\r\n", " "),
            request.body
        );
        match request.body["model"] == "down" {
            true => response(400, "", &all),
            false => reply(request, &all, false),
        }
    });
    let mut config = match task {
        "codegen" => SHELL.to_owned(),
        _ => programs(&project, task, &mut rng),
    };
    let question = if task == "codegen" {
        "language = 'sh'"
    } else {
        "prompt = '{input}'"
    };
    // A model is given text, and has no decoder.
    let models = ["up", "down"]
        .into_iter()
        .filter(|_| ["output", "repair", "codegen"].contains(&task));
    for name in models {
        config += &format!(
            "[[model]]\nname = '{name}'\napi = 'openai'\nbase_url = '{}'\nretries = 0\nkey_env = 'KEY'\n\
             [[reference]]\nname = '{name}'\ntask = '{task}'\nmodel = '{name}'\n{question}\n",
            provider.url
        );
    }
    project.write("bench.toml", config);
    project.commit("all but the clips");

    let (summary, temporary) = (
        project.path("out/summary.md"),
        project.home().with_file_name(&markers.folder),
    );
    for folder in [&temporary, &project.path("out")] {
        std::fs::create_dir(folder).unwrap();
    }
    let proxy = format!("http://ann:{}@127.0.0.1:9", markers.proxy);
    let public = [("GITHUB_STEP_SUMMARY", summary.to_str().unwrap())];
    let env = [
        public[0],
        ("TOKEN", &markers.secret),
        ("KEY", &markers.key),
        ("HTTPS_PROXY", &proxy),
        ("NO_PROXY", "127.0.0.1"),
        ("TMPDIR", temporary.to_str().unwrap()),
    ];
    let claim = "claim --corpus corpora/c.toml --output out/line.json --rounds 1";
    let ran = bench_with(&project, &Vec::from_iter(claim.split(' ')), &env);
    assert!(matches!(ran.code, Some(1 | 3)), "{task}: {ran:?}");
    let reports =
        ["html", "md", "csv", "json", "xml", "svg"].map(|it| format!("report -o out/r.{it}"));
    let exports = ["sql", "bencher"].map(|it| format!("ledger export --format {it} -o out/{it}"));
    // The secrets are no longer set, as in a later step of a CI job.
    let site = ["report --site out/site".to_owned()];
    for command in reports.iter().chain(&exports).chain(&site) {
        bench_with(&project, &Vec::from_iter(command.split(' ')), &public).exits(0);
    }
    project.bench(&["verify", "--deep"]).exits(0);
    bench_with(&project, &["verify", "--secrets"], &env).exits(0);

    let published = stored(&project) + &texts(&project, "out");
    for marker in markers.each().into_iter().chain(["\u{1d11e}"]) {
        let around = |at: usize| published.get(at.saturating_sub(200)..at + marker.len());
        assert_eq!(
            published.find(marker).map(around),
            None,
            "{task}, seed {seed}"
        );
    }
    // The author still sees what the tools said, and never a secret.
    let kept = texts(&project, ".bench/private");
    assert!(kept.contains(&markers.printed), "{task}: {ran:?}");
    let shown = project
        .bench(&["show", "out/line.json", "--worst"])
        .exits(0)
        .says(&markers.printed);
    assert!(
        !(ran.stdout + &ran.stderr).contains(&markers.secret[880..]),
        "{shown:?}"
    );
}

#[test]
fn no_marker_is_published_on_any_task_of_programs() {
    let tasks = [
        "output", "codec", "repair", "asr", "diarize", "tts", "ocr", "vlm", "detect",
    ];
    let first = std::env::var("PROPTEST_RNG_SEED").map_or(1, |seed| seed.parse().unwrap());
    (tasks.into_iter().zip(first..)).for_each(|(task, seed)| check(task, seed));
}

#[test]
#[ignore = "needs a sandbox"]
fn no_marker_is_published_of_generated_code() {
    check("codegen", 1);
}
