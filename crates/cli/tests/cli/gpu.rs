//! Memory on GPUs, against the stand-in for NVIDIA's library in `fixtures/nvml.c`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::Value;

use crate::support::{BENCH, Project, Ran, repository, shell_tool};

/// Runs its arguments with a `/dev` of their own, in which `/dev/nvidia0` is a second `/dev/zero`.
const WITH_DEVICE: &str = r#"set -e
dev=$HOME/dev && mkdir -p "$dev" && mount -t tmpfs dev "$dev" && mkdir "$dev/shm"
for name in null zero full random urandom nvidia0; do
    touch "$dev/$name" && mount --bind "/dev/$(echo $name | sed s/nvidia0/zero/)" "$dev/$name"
done
mount --rbind "$dev" /dev
exec "$@""#;

/// A project of one clip, whose engine runs a script before it answers, as its rival does not.
struct Lab {
    project: Project,
    key: String,
}

impl Lab {
    /// In `script`, `hold CARD:KIND:MEBIBYTES` holds that for a while.
    fn new(script: &str) -> Self {
        let project = Project::with_corpus(1, "");
        let home = project.home();
        let key = benchclaim_types::Digest::of(home.to_str().unwrap()).short();
        let script =
            format!("hold() {{ STAND_IN_HOLDS={key}:$1 sleep 1; }}; {script} && cat \"$1\"");
        let rival = shell_tool("reference", "plain", r#"cat "$1""#);
        project.write("bench.toml", shell_tool("engine", "e", &script) + &rival);
        let mut compile = Command::new("cc");
        compile.args(["-shared", "-fPIC", "-o"]);
        compile.arg(home.join("libnvidia-ml.so.1"));
        compile.arg(repository("crates/cli/tests/fixtures/nvml.c"));
        Ran::from(compile.output().unwrap()).exits(0);
        Self { project, key }
    }

    fn command(&self, has_device: bool, arguments: &[&str]) -> Command {
        let own_dev = ["-rm", "sh", "-c", WITH_DEVICE, "sh", BENCH];
        let mut command = match has_device {
            true => self.project.command("unshare", &own_dev),
            false => self.project.command(BENCH, &[]),
        };
        command.args(arguments).env("STAND_IN_KEY", &self.key);
        command.env("LD_LIBRARY_PATH", self.project.home());
        command
    }

    fn claiming(&self, has_device: bool, more: &[&str]) -> Command {
        let claim = "claim --corpus corpora/c.toml --json --rounds 1".split(' ');
        self.command(has_device, &Vec::from_iter(claim.chain(more.to_vec())))
    }

    fn claim(&self, has_device: bool, more: &[&str]) -> Ran {
        self.claiming(has_device, more).output().unwrap().into()
    }
}

fn on_gpus(ran: &Ran, tool: usize) -> Option<u64> {
    ran.tool(tool)["gpu_bytes"].as_u64().map(|size| size >> 20)
}

#[track_caller]
fn assert_skipped(ran: &Ran) {
    assert_eq!(ran.gates()[0], "pass", "{}", ran.stdout);
    assert_eq!(ran.gates()[3], "skipped");
    assert_eq!(ran.tool(0)["peak_bytes"], Value::Null);
}

#[test]
fn weights_that_move_to_a_gpu_still_count_and_the_line_names_the_card() {
    let lab = Lab::new("hold 0:b:300 & hold 1:g:200 & hold 1:c:20; wait");
    let ran = lab.claim(false, &[]).exits(1);
    assert_eq!((on_gpus(&ran, 0), on_gpus(&ran, 1)), (Some(520), None));
    assert!(ran.tool(0)["peak_bytes"].as_u64().unwrap() > 520 << 20);
    assert_eq!(ran.gates()[3], "fail");
    assert_eq!(ran.tool(0)["timing"]["cpu_ns"], Value::Null);
    let body = &ran.json()["body"];
    let cards = "Card 0 (driver 1.2.3), Card 1 (driver 1.2.3)";
    assert_eq!(body["machine"]["gpu"], cards);
    assert_eq!(body["plan"]["conditions"]["gpu"], true);

    let id = ran.json()["id"].as_str().unwrap().to_owned();
    let bench = |arguments: &[&str]| lab.project.bench(arguments).exits(0);
    bench(&["verify", "--deep"]);
    bench(&["show", &id]).says("on a GPU, which holds 520");
    bench(&["replay", &id, "--plan"]).says("this machine's GPUs");
}

#[test]
fn memory_that_the_driver_does_not_tell_is_skipped() {
    for held in ["0:u:300", "0:m:4000"] {
        let ran = Lab::new(&format!("hold {held}")).claim(false, &[]);
        assert_skipped(&ran);
        assert_eq!(ran.tool(0)["conduct"]["outside"][0], "a GPU");
    }
}

#[test]
fn a_line_says_nothing_of_gpus_that_only_others_use() {
    let ran = Lab::new("sleep 0.1").claim(false, &[]);
    assert!(ran.tool(0)["peak_bytes"].is_u64());
    assert!(!ran.stdout.contains("gpu\""), "{}", ran.stdout);
}

#[test]
#[ignore = "needs user namespaces"]
fn a_tool_that_opens_a_gpu_is_skipped_unless_the_driver_lists_it() {
    assert_skipped(&Lab::new("true < /dev/nvidia0").claim(true, &[]));
    let lab = Lab::new("hold 0:c:300 < /dev/nvidia0");
    let mut no_driver = lab.claiming(true, &[]);
    assert_skipped(
        &no_driver
            .env_remove("STAND_IN_KEY")
            .output()
            .unwrap()
            .into(),
    );
    assert_eq!(on_gpus(&lab.claim(true, &[]), 0), Some(300));
}

#[test]
#[ignore = "needs user namespaces and perl"]
fn a_sandbox_has_the_gpu_only_if_the_plan_says_so_and_a_replay_follows_the_line() {
    // CUDA needs a Unix socket of type 5. One of type 1 would reach the user's services.
    let sockets = "perl -e 'exit !(socket(A, 1, 5, 0) && !socket(B, 1, 1, 0))'";
    let lab = Lab::new(&format!("hold 0:c:300 <> /dev/nvidia0 && {sockets}"));
    assert_eq!(lab.claim(true, &["--confined"]).gates()[0], "fail");
    lab.project.commit("Add a tool");
    let ran = lab.claim(true, &["--confined", "--gpu"]);
    assert_eq!((&*ran.gates()[0], on_gpus(&ran, 0)), ("pass", Some(300)));

    let id = ran.json()["id"].as_str().unwrap().to_owned();
    let plan = lab
        .project
        .bench(&["replay", &id, "--plan", "--json"])
        .json();
    let digest = plan["digest"].as_str().unwrap();
    let replay = |has_device| {
        let mut replay = lab.command(has_device, &["replay", &id, "--json", "--allow", digest]);
        Ran::from(replay.output().unwrap())
    };
    assert_eq!(on_gpus(&replay(true), 0), Some(300));
    if benchclaim_exec::gpu_devices().is_empty() {
        replay(false).exits(2).says("/dev has none");
    }
}

#[test]
#[ignore = "needs Docker and the test image"]
fn a_container_is_asked_for_the_gpus_and_its_processes_are_found_on_them() {
    let lab = Lab::new("hold 1:c:300");
    // This Docker has no runtime for GPUs, so a script in front of it takes the flag out.
    let (home, path) = (lab.project.home(), std::env::var("PATH").unwrap());
    let script = format!(
        "#!/bin/sh\nfor word; do shift; if [ \"$word\" = --gpus=all ]; then touch ~/asked; \
         else set -- \"$@\" \"$word\"; fi; done\nPATH='{path}' exec docker \"$@\"\n"
    );
    fs::write(home.join("docker"), script).unwrap();
    fs::set_permissions(home.join("docker"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut claim = lab.claiming(false, &["--container", "bench-test-busybox", "--gpu"]);
    claim.env("PATH", format!("{}:{path}", home.display()));
    let ran = Ran::from(claim.output().unwrap());
    assert!(home.join("asked").exists());
    assert_eq!(on_gpus(&ran, 0), Some(300));
}
