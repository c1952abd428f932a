//! What a stranger's setup can reach in a replay.

use std::io::Write;
use std::net::TcpListener;

use super::{stored, texts};
use crate::support::{BUDGETS, Project, Ran};

/// Claims with `tool`, whose setup is `script`, and replays that for a user who has a token at home.
fn replayed(tool: &str, script: &str) -> (Project, Ran) {
    let author = Project::with_corpus(
        1,
        &format!("[[engine]]\nname = 'ours'\ntask = 'output'\n{tool}\n{BUDGETS}"),
    );
    author.write("build.sh", script);
    author.commit("the tool");
    let (line, user) = (
        author.claim(&["--rounds", "1"]).exits(0).stdout,
        Project::new(),
    );
    user.write("line.json", line);
    user.write("notes.txt", "made-up note");
    std::fs::write(user.home().join(".toolrc"), "made-up token").unwrap();
    let ran = user.replay_from(&author);
    (user, ran)
}

#[test]
#[ignore = "needs a sandbox, bash and rustc"]
fn setup_has_the_network_the_toolchains_and_a_home_of_its_own() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    std::thread::spawn(move || {
        server
            .incoming()
            .flatten()
            .for_each(|mut it| it.write_all(b"cat").unwrap())
    });
    let script = format!(
        "cat ~/.toolrc /tmp/*/home-of-alice/.toolrc /tmp/*/project/notes.txt\n\
         set -e; touch ~/touched; rustc --version\n\
         cat </dev/tcp/127.0.0.1/{port} >fetched; ln -sf fetched tool.sh\n"
    );
    let (user, ran) = replayed(
        "command = ['sh', 'tool.sh']\nsetup = [['bash', 'build.sh']]",
        &script,
    );
    ran.exits(0);
    let kept = texts(&user, ".bench/private");
    assert!(kept.contains("rustc") && !(kept + &stored(&user)).contains("made-up"));
    assert!(!user.home().join("touched").exists());
}

#[test]
#[ignore = "needs a sandbox"]
fn what_setup_puts_in_its_home_is_what_the_tool_finds_there() {
    let tool = "command = ['sh', '{home}/tool.sh']\nsetup = [['sh', 'build.sh']]";
    let (user, ran) = replayed(tool, "echo cat >~/tool.sh");
    ran.exits(0);
    assert!(!user.home().join("tool.sh").exists());
}
