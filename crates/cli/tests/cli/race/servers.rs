//! Races and claims of real servers.

use std::io::ErrorKind;
use std::net::TcpListener;
use std::thread;
use std::time::Duration;

use super::race;
use crate::support::Project;

fn project() -> Project {
    let project = Project::new();
    project.write("server.py", include_str!("../../fixtures/server.py"));
    project
}

fn server(table: &str, habit: &str) -> String {
    format!(
        "[[{table}]]\nname = '{habit}'\ntask = 'http'\nserver_command = ['python3', 'server.py', '{{port}}', '{habit}']\n"
    )
}

#[test]
#[ignore = "needs Python"]
fn servers_are_raced_on_each_case_and_saved_even_if_they_fork_or_compress() {
    let project = project();
    let servers = "'python3 server.py {port} forks' 'python3 server.py {port} gzips' -n a -n b";
    race(
        &project,
        &format!(
            "--http /{{page}} -L page x,y -H 'A: {{page}}' --duration 50ms {servers} --save c"
        ),
    )
    .exits(0)
    .says("with the same output")
    .says("requests a second against")
    .says("on 16 connections");
    assert!(project.read("corpora/c.toml").contains(r#"path = "/y""#));
    assert!(project.read("bench.toml").contains("server_command"));
}

#[test]
#[ignore = "needs Python"]
fn one_bad_response_under_load_leaves_no_result() {
    for (habit, words) in [
        ("errs", "answered 500"),
        ("skimps", "gave another body under load"),
        ("dies", "under load, exited with status 7"),
    ] {
        let servers =
            format!("'python3 server.py {{port}} {habit}' 'python3 server.py {{port}} plain'");
        race(&project(), &format!("--http / --duration 50ms {servers}"))
            .exits(1)
            .says(words);
    }
}

#[test]
#[ignore = "needs Python and a sandbox"]
fn imported_requests_are_claimed_in_a_sandbox_with_memory_under_load_and_p99_as_a_budget() {
    let project = project();
    let requests = r#"{"path":"/a?b","headers":{"A":"c"},"response":"GET /a?b c"}
        {"path":"/","method":"POST","body":{"d":1},"response":"POST / None {\"d\":1}"}"#;
    project.write("requests.jsonl", requests);
    let import = "corpus import requests.jsonl --task http --name c --holdout 1 --option rate=200 --option duration=200ms";
    super::typed(&project, import).exits(0);
    let config =
        server("engine", "grows") + &server("reference", "plain") + "[gate]\nspeed.p99 = '1us'";
    project.write("bench.toml", config);
    let claimed = project.claim(&["--rounds", "2", "--confined"]).exits(1);
    assert_eq!(claimed.gates()[..2], ["pass", "pass"]);
    let (engine, rival) = (claimed.tool(0), claimed.tool(1));
    assert!(
        engine["peak_bytes"].as_u64().unwrap() > rival["peak_bytes"].as_u64().unwrap() + (90 << 20)
    );
    assert_eq!(engine["timing"]["traffic"]["requests"], 80);
    assert_eq!(
        engine["timing"]["latency"],
        engine["timing"]["traffic"]["latency"]
    );
    project.bench(&["verify", "--deep"]).exits(0);
}

#[test]
#[cfg(feature = "codegen")]
#[ignore = "needs Python"]
fn a_models_server_gives_quality_first_token_tokens_and_memory_in_one_line() {
    let config = server("engine", "model").replace("http", "output")
        + "model = 'm'\nprompt = '{input}'\n[[model]]\nname = 'm'\napi = 'openai'\nconcurrency = 2\n"
        + crate::support::BUDGETS;
    let project = Project::with_corpus(3, &config);
    project.write("server.py", include_str!("../../fixtures/server.py"));
    let claimed = project.claim(&["--rounds", "2"]).exits(0);
    let traffic = &claimed.tool(0)["timing"]["traffic"];
    let figure = |key: &str| traffic[key].as_f64().unwrap();
    assert_eq!((figure("connections"), figure("requests")), (2.0, 6.0));
    assert!((figure("tokens_per_second") / figure("requests_per_second") - 2.0).abs() < 1e-9);
    let p50 = |key: &str| traffic[key]["p50_ns"].as_u64().unwrap();
    assert!((20_000_000..p50("latency")).contains(&p50("first_token")));
    assert!(claimed.tool(0)["peak_bytes"].is_u64() && claimed.tool(0)["spend"].is_null());
}

#[test]
#[cfg(target_os = "linux")]
fn nothing_is_sent_to_a_listener_that_the_command_did_not_start() {
    let project = Project::new();
    let file = project.path("port");
    let stranger = thread::spawn(move || {
        loop {
            match std::fs::read_to_string(&file)
                .unwrap_or_default()
                .trim()
                .parse::<u16>()
            {
                Ok(port) => return TcpListener::bind(("127.0.0.1", port)).unwrap(),
                Err(_) => thread::sleep(Duration::from_millis(5)),
            }
        }
    });
    race(
        &project,
        "--http / --timeout 3s 'echo {port} > port; sleep 60'",
    )
    .exits(1)
    .says("held by a process that the command did not start");
    let listener = stranger.join().unwrap();
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn what_cannot_be_raced_is_refused_with_its_remedy() {
    for (arguments, code, words) in [
        ("--http / 'sleep 9'", 2, "write {port} in its command"),
        (
            "--http http://example.org/ 'echo {port}'",
            2,
            "name no host",
        ),
        (
            "--http / --connections 10001 'echo {port}'",
            2,
            "from 1 to 10000",
        ),
        (
            "--http / -L n 1,2 'echo {port} {n}'",
            2,
            "one server answers all cases",
        ),
        (
            "--http / 'false {port}'",
            1,
            "before it was ready, exited with status 1",
        ),
    ] {
        race(&Project::new(), arguments).exits(code).says(words);
    }
}

#[test]
fn a_credential_in_a_request_is_neither_saved_nor_repeated() {
    let key = "q8Zr2LmX9vKp4Tn7Wc";
    for request in [
        "/ -H 'Authorization: Bearer @'",
        "/ -H 'X-Api-Key: @'",
        "/ -H 'Cookie: id=@'",
        "'/?access_token=@'",
    ] {
        let project = Project::new();
        let arguments = format!(
            "--http {} 'echo {{port}}' --save c",
            request.replace('@', key)
        );
        let ran = race(&project, &arguments)
            .exits(2)
            .says("write {secret:NAME}");
        assert!(
            !ran.stderr.contains(key) && !project.path("corpora").exists(),
            "{ran:?}"
        );
    }
    race(
        &Project::new(),
        "--http / -H 'A: {secret:OF_THE_USER}' 'echo {port}'",
    )
    .exits(2)
    .says("add --env NAME");
}

#[test]
#[ignore = "needs Python"]
fn a_secret_reaches_the_server_and_no_line() {
    let arguments = "--http / -H 'A: {secret:OF_THE_USER}' --env OF_THE_USER --duration 9ms --json";
    let ran = race(
        &project(),
        &format!("{arguments} --compare text 'python3 server.py {{port}} plain'"),
    )
    .exits(0);
    let digest = benchclaim_types::Digest::of("GET / secret value ");
    assert_eq!(
        ran.tool(0)["outputs"],
        serde_json::json!(benchclaim_types::Digest::of(digest.0))
    );
    assert!(!ran.stdout.contains("secret value"));
}
