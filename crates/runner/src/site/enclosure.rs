//! Where a stranger's setup commands run: with the network and the toolchains, and nothing else of the user's.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use benchclaim_exec::{Job, Limits, Sandbox, find_program, install_roots};

use super::publish::credentials;

/// The programs whose installations a build may need, wherever on `PATH` they are.
const TOOLCHAINS: [&str; 44] = [
    "ant",
    "bazel",
    "bun",
    "bundle",
    "c++",
    "cabal",
    "cargo",
    "cc",
    "clang",
    "cmake",
    "conda",
    "curl",
    "deno",
    "dotnet",
    "g++",
    "gcc",
    "gem",
    "ghc",
    "git",
    "go",
    "gradle",
    "java",
    "javac",
    "julia",
    "make",
    "meson",
    "micromamba",
    "mvn",
    "ninja",
    "node",
    "npm",
    "nvcc",
    "perl",
    "pip",
    "pnpm",
    "python",
    "python3",
    "ruby",
    "rustc",
    "rustup",
    "swift",
    "uv",
    "yarn",
    "zig",
];
/// The variables that name the certificates which a download needs.
const CERTIFICATES: [&str; 3] = ["SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE"];

/// The folders that confined setup commands may write to.
#[derive(Debug)]
pub(crate) struct Enclosure {
    /// An empty folder, which is their home.
    pub(crate) home: PathBuf,
    /// The checkouts that they build.
    pub(crate) checkouts: Vec<PathBuf>,
}

impl Enclosure {
    /// Confines `job`. `bench` is the program that `{bench}` names.
    pub(super) fn confine(&self, job: &mut Job, bench: &Path, limits: Limits) {
        let path = env::var_os("PATH").unwrap_or_default();
        let found = |name: &&str| find_program(name, Path::new("/"), &path);
        let programs = TOOLCHAINS.iter().filter_map(found);
        let programs = programs.chain(job.argv.first().map(PathBuf::from));
        let mut read: Vec<_> = programs.flat_map(|it| install_roots(&it)).collect();
        // What lies in a checkout is there already, and must stay writable.
        read.retain(|root| !self.checkouts.iter().any(|it| root.starts_with(it)));
        let within = read
            .iter()
            .flat_map(|root| benchclaim_types::fs::entries(root).unwrap_or_default());
        let is_private = |path: &PathBuf| credentials::is_kept_in(path) || path.ends_with(".git");
        let hide = within.filter(is_private).collect();
        read.extend(
            CERTIFICATES
                .iter()
                .filter_map(env::var_os)
                .map(PathBuf::from),
        );
        // This is often a link to a place outside /etc.
        read.extend(["/etc/resolv.conf".into(), bench.to_owned()]);
        // The harness may run git there afterwards, which would obey new settings.
        read.extend(self.checkouts.iter().map(|top| top.join(".git")));

        let toolchains = env::var_os("RUSTUP_HOME").map(PathBuf::from);
        let toolchains = toolchains.or_else(|| Some(env::home_dir()?.join(".rustup")));
        let own = [
            ("HOME", Some(self.home.clone())),
            ("CARGO_HOME", None),
            ("TMPDIR", None),
            (
                "RUSTUP_HOME",
                toolchains.filter(|folder| read.contains(folder)),
            ),
        ];
        for (name, value) in own {
            // A value that the line itself gives stays.
            let inherited = (OsString::from(name), env::var_os(name).unwrap_or_default());
            job.env.retain(|variable| *variable != inherited);
            if job.env.iter().all(|(other, _)| other != name) {
                job.env
                    .extend(value.map(|value| (name.into(), value.into())));
            }
        }
        let write = self.checkouts.iter().chain([&self.home]);
        job.sandbox = Some(Arc::new(Sandbox {
            read,
            write: write.filter(|folder| folder.is_dir()).cloned().collect(),
            hide,
            links: true,
            limits,
            ..Sandbox::default()
        }));
    }
}
