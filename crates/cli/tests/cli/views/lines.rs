//! The views of stored lines.

use super::Screen;

#[test]
fn log() {
    Screen::of_fixture()
        .run("log")
        .run("log --outcome fail -n 1")
        .run("log --engine nobody")
        .run("log --trend")
        .shows("log", &[]);
}

#[test]
fn trends() {
    Screen::of_our_ledger()
        .run("log --trend --corpus wer-jiwer")
        .run("log --trend --corpus wer-jiwer --json")
        .shows("trends", &[]);
}

#[test]
fn show() {
    let mut screen = Screen::of_fixture();
    screen.run("show e279014a").shows("show_loss", &[]);
    screen.run("show ce320213").shows("show_retracted", &[]);
    screen.run("show 51fe42d5").shows("show_replay", &[]);
    screen.run("show a2ae49de").shows("show_import", &[]);
    screen
        .run("show 2a8235fe")
        .run("show 06b48070")
        .shows("show_without_a_result", &[]);
    screen
        .run("show 2b1709e6")
        .run("show bbc96f63")
        .run("show 8870a597")
        .shows("show_remarks", &[]);
    screen
        .run("show f973414f --worst 2")
        .run("show f973414f --worst 1 --json")
        .shows("show_worst", &[]);
}

#[test]
fn show_models_scenarios_and_helpers() {
    let mut screen = Screen::of_our_ledger();
    screen.run("show eceea23c").shows("show_models", &[]);
    screen.run("show b2fa16af").shows("show_scenarios", &[]);
    screen.run("show afae2641").shows("show_judged", &[]);
}

#[test]
fn verify() {
    let mut screen = Screen::of_fixture();
    screen
        .run("verify")
        .run("verify --deep --since checkpoint.json --allowed-signers allowed_signers")
        .run("verify ce320213")
        .run("verify f973414f --deep --allowed-signers allowed_signers")
        .run("verify f973414f --json")
        .shows("verify", &[]);

    let ledger = screen.project.read("ledger.jsonl");
    let edited = ledger.replacen("\"fail\"", "\"pass\"", 1);
    screen.project.write("ledger.jsonl", edited);
    screen
        .run("verify --since checkpoint.json --allowed-signers allowed_signers")
        .run("verify --json")
        .run("ledger repair")
        .shows("verify_damage", &[]);
}

#[test]
fn diff() {
    Screen::of_fixture()
        .run("diff f973414f e279014a --clips 2")
        .run("diff f973414f 51fe42d5 --json")
        .shows("diff", &[]);
}

#[test]
fn the_consent_to_a_replay() {
    Screen::of_fixture()
        .run("replay f973414f --plan")
        .run("replay f973414f --plan --json")
        .run("replay f973414f --unconfined")
        .shows("replay_consent", &[]);
}

#[test]
fn upkeep() {
    Screen::of_fixture()
        .run("ledger import ledger.jsonl --ledger other/ledger.jsonl")
        .run("ledger import ledger.jsonl --ledger other/ledger.jsonl --json")
        .run("ledger import ledger.jsonl --ledger other/ledger.jsonl --from ffai")
        .run("ledger merge ledger.jsonl --ledger other/ledger.jsonl")
        .run("ledger retract f973414f --why 'a noisy machine'")
        .run("ledger retract ce320213 --why twice")
        .shows(
            "upkeep",
            &[("Appended line [0-9a-f]{12}", "Appended line [id]")],
        );
}

#[test]
fn errors() {
    let mut screen = Screen::of_fixture();
    let config = "[[engine]]\nname = 'ours'\ntask = 'output'\ncomand = ['cat']\n";
    screen.project.write("bench.toml", config);
    screen
        .run("show 0000")
        .run("diff f973414f bbc96f63")
        .run("verify --ledger none.jsonl")
        .run("log --outcome won")
        .run("gate")
        .shows("errors", &[]);
}

#[test]
fn lines_of_rule_2() {
    let mut screen = Screen::of_copy("rule-2");
    for line in ["1aa3f659", "3071ec27", "a9db4b51", "6f64ecaf"] {
        screen.run(&format!("show {line}"));
    }
    screen.shows("show_rule_2", &[(r"(?s)\n  Figures\n.*?(--- exit)", "$1")]);
}
