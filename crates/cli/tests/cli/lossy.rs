//! The task `lossy`: ladders, curves and BD-rate.

use serde_json::Value;

use crate::support::{Project, Ran, repository};

/// A codec whose setting is a grey level. It spends `$2` bytes a level on making a white picture that grey.
const ENCODER: &str = r#"printf '%s\n' "$1"; head -c $(($1 * $2 - ${#1} - 1)) /dev/zero"#;
const DECODER: &str = r#"level=$(head -n 1 "$1"); printf "P5 2 1 255 \\$(printf %o "$level")\\$(printf %o "$level")""#;

fn codec(table: &str, name: &str, cost: u32, ladder: &str) -> String {
    format!(
        "[[{table}]]\nname = '{name}'\ntask = 'lossy'\nladder = {ladder}\n\
        command = ['sh', 'encode.sh', '{{setting}}', '{cost}']\ndecode_command = ['sh', 'decode.sh', '{{input}}']\n"
    )
}

const LADDER: &str = "[100, 150, 200, 250]";

fn project(config: &str) -> Project {
    let project = Project::new();
    for clip in 0..3 {
        project.write(
            &format!("data/{clip}.pgm"),
            [format!("P5 #{clip}\n2 1 255 ").as_bytes(), &[255; 2]].concat(),
        );
    }
    project.write("data/README.md", "No picture.");
    project.write("encode.sh", ENCODER);
    project.write("decode.sh", DECODER);
    project.write("bench.toml", config);
    project.import("lossy");
    project
}

fn claim(project: &Project, more: &[&str]) -> Ran {
    project.claim(&[&["--rounds", "1"], more].concat())
}

fn show(project: &Project) -> Ran {
    let line = project.ledger().pop().unwrap();
    project.bench(&["show", line["id"].as_str().unwrap()])
}

fn is_near(found: &Value, wanted: f64, within: f64) -> bool {
    found
        .as_f64()
        .is_some_and(|it| (it - wanted).abs() < within)
}

#[test]
fn the_engine_s_curve_is_judged_against_each_rival_s_own() {
    let rivals = codec("reference", "large", 8, LADDER) + &codec("reference", "small", 1, LADDER);
    let project = project(&(codec("engine", "ours", 2, LADDER) + &rivals));
    let ran = claim(&project, &[]).exits(1);
    assert_eq!(ran.gates()[..2], ["pass", "fail"]);
    let (ours, psnr) = (ran.tool(0), 20.0 * (255.0f64 / 5.0).log10());
    assert_eq!(ours["curve"]["points"][3]["rate"], 250 * 2 * 8 / 2);
    assert!(is_near(&ours["curve"]["points"][3]["quality"], psnr, 1e-9));
    assert!(is_near(&ours["metrics"]["bd_rate"], -0.75, 1e-9));
    assert!(is_near(&ours["metrics"]["clip_bd_rate"], -0.75, 1e-9));
    assert!(is_near(&ran.tool(2)["rate_gap"]["bd_rate"], 1.0, 1e-9));
    show(&project)
        .says("75.0% fewer bits at equal psnr from 4.324 to 34.15")
        .says("against 0 for small; at most 0.05000 passes")
        .says("bits per pixel");
    project.bench(&["verify", "--deep"]).exits(0);
    let line = ran.json()["id"].as_str().unwrap().to_owned();
    let worst = project.bench(&["show", &line, "--worst", "1"]);
    worst.says("0: bd_rate -0.7500");
    project.bench(&["report", "-o", "page.html"]).exits(0);
    assert!(
        project
            .read("page.html")
            .contains("Quality against size (psnr, higher is better)")
    );
    assert_eq!(
        claim(&project, &["--reference", "large"]).gates()[1],
        "pass"
    );
}

#[test]
fn curves_that_do_not_overlap_give_no_figure_and_no_pass() {
    let rival = codec("reference", "theirs", 8, "[20, 40, 60, 80, 90]");
    let project = project(&(codec("engine", "ours", 1, LADDER) + &rival));
    let ran = claim(&project, &[]);
    assert_eq!(ran.gates()[..2], ["pass", "skipped"]);
    assert!(ran.tool(0)["metrics"]["bd_rate"].is_null() && ran.tool(0)["interval"].is_null());
    show(&project).says("the curves do not overlap: ours has psnr 4.324 to 34.15");
}

#[test]
fn an_outside_scorer_s_figure_takes_the_place_of_psnr() {
    let tools = codec("engine", "ours", 2, LADDER) + &codec("reference", "theirs", 4, LADDER);
    let project = project(&(tools + "[[scorer]]\nname = 's'\ncommand = ['sh', 'score.sh']\n"));
    let script = r#"file=$(sed -n '1s/.*"output_file":"\([^"]*\)".*/\1/p')
        n=$((255 - $(tail -c 1 "$file" | od -An -tu1)))
        echo "{\"score\": $n, \"items\": {\"0\": $n, \"1\": $n, \"2\": $n}}""#;
    project.write("score.sh", script);
    let options = ["scorer=s", "metric=darkness", "direction=lower"].map(|it| ["--option", it]);
    let ours = claim(&project, &options.concat()).tool(0);
    assert_eq!(ours["curve"]["quality"], "darkness");
    assert_eq!(ours["curve"]["points"][1]["quality"], 105);
    assert!(is_near(&ours["metrics"]["bd_rate"], -0.5, 1e-9));
    project.bench(&["verify", "--deep"]).exits(0);

    project.write("score.sh", r#"echo '{"score": 1}'"#);
    let ran = claim(&project, &options.concat()).says("give them as `items`");
    assert_eq!(ran.gates()[..2], ["skipped", "skipped"]);
}

#[test]
fn a_fault_at_one_setting_fails_the_clip_and_names_the_setting() {
    let project = project(&codec("engine", "ours", 1, LADDER));
    project.write("decode.sh", "printf 'P5 1 1 255 a'");
    claim(&project, &[])
        .exits(1)
        .says("a picture of 1 by 1, and not 2 by 1");
    project.write(
        "decode.sh",
        format!(r#"grep -aq 200 "$1" && exit 9; {DECODER}"#),
    );
    claim(&project, &[])
        .exits(1)
        .says("status 9 (at the setting 200)");
    project.write("encode.sh", format!("[ $1 = 150 ] && exit 7; {ENCODER}"));
    claim(&project, &[])
        .exits(1)
        .says("status 7 (at the setting 150)");
}

#[test]
fn a_ladder_that_cannot_give_a_curve_is_refused_before_anything_runs() {
    let (project, good) = (project(""), codec("engine", "ours", 1, LADDER));
    for (from, to, why) in [
        (LADDER, "[1, 2, 3]", "4 to 32 different"),
        (LADDER, "[1, 2, 3, '3']", "4 to 32 different"),
        ("ladder =", "# ladder =", "needs settings"),
        ("{setting}", "100", "changes nothing"),
        ("'{input}'", "'{setting}'", "take {setting} out"),
    ] {
        project.write("bench.toml", good.replace(from, to));
        claim(&project, &[]).exits(2).says(why);
    }
}

#[test]
#[ignore = "needs cjpeg, cwebp, scikit-image's pictures, and Python with bjontegaard and Pillow"]
fn webp_against_jpeg_has_the_figures_of_pillow_and_the_bjontegaard_package() {
    let project = Project::new();
    let pictures = std::env::var("LOSSY_PICTURES")
        .expect("set LOSSY_PICTURES to scikit-image's folder of pictures");
    let manifest = std::fs::read_to_string(repository("benchmarks/lossy/webp-jpeg.toml")).unwrap();
    project.write(
        "corpora/c.toml",
        manifest.replace("../../data/benchmarks/lossy", "../data"),
    );
    project
        .bench(&[
            "corpus",
            "fetch",
            "corpora/c.toml",
            "--offline",
            "--mirror",
            &pictures,
        ])
        .exits(0);
    project
        .bench(&["init", "--recipe", "cwebp", "--recipe", "cjpeg"])
        .exits(0);
    let clips = ["text", "chelsea", "microaneurysms"];
    let chosen = clips.map(|clip| ["--clip", clip]).concat();
    let ran = claim(&project, &[&["--engine", "cwebp"], &chosen[..]].concat());
    let mut peer = project.command(
        "python3",
        &[repository("benchmarks/lossy/peer.py").to_str().unwrap()],
    );
    let peer = peer
        .args(clips.map(|clip| format!("data/{clip}.png")))
        .output()
        .unwrap();
    assert!(
        peer.status.success(),
        "{}",
        String::from_utf8_lossy(&peer.stderr)
    );
    let wanted: Value = serde_json::from_slice(&peer.stdout).unwrap();
    for name in ["bd_rate", "clip_bd_rate"] {
        let found = &ran.tool(0)["metrics"][name];
        assert!(
            is_near(found, wanted[name].as_f64().unwrap(), 1e-9),
            "{name}: {found}, not {wanted}"
        );
    }
}
