use std::fs;
use std::path::Path;
use std::sync::Mutex;

use benchclaim_corpus::{
    Corpus, CorpusError, FetchOptions, Fetched, Generator, Manifest, Map, Progress, Stage,
};
use benchclaim_types::Digest;
use tempfile::TempDir;

use crate::archives::tar;
use crate::server::Server;
use crate::{assert_says, folder, imported, of_every_kind, write};

/// A corpus none of whose files is there yet.
pub struct Bare {
    corpus: Corpus,
    pub place: TempDir,
}

impl Bare {
    pub fn new(manifest: &Manifest, source: &str) -> Self {
        let place = folder(&[]);
        let text = manifest.to_toml()
            + &if source.is_empty() {
                String::new()
            } else {
                format!("[[source]]\n{source}")
            };
        let manifest = Manifest::parse(&text, Path::new("m.toml")).unwrap();
        Self {
            corpus: Corpus::new(manifest, place.path().join("root")),
            place,
        }
    }

    pub fn of(files: &[(&str, &str)], source: &str) -> Self {
        Self::new(imported(folder(files).path()).manifest(), source)
    }

    pub fn fetch(&self, cache: Option<&TempDir>) -> Result<Fetched, CorpusError> {
        self.corpus.fetch(&FetchOptions {
            cache: cache.map(|cache| cache.path().to_owned()),
            ..FetchOptions::default()
        })
    }

    pub fn mirror(&self, mirror: &Path) -> Result<Fetched, CorpusError> {
        self.corpus.fetch(&FetchOptions {
            mirrors: vec![mirror.to_owned()],
            offline: true,
            ..FetchOptions::default()
        })
    }
}

pub fn files_in(folder: &TempDir) -> usize {
    walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| !entry.file_type().is_dir())
        .count()
}

#[test]
fn a_base_url_is_fetched_once_and_then_serves_other_projects_from_the_cache() {
    let files = [("a b#é.txt", "one"), ("sub/c", "two")];
    let server = Server::with(&[("/d/a%20b%23%C3%A9.txt", b"one"), ("/d/sub/c", b"two")]);
    let (source, cache) = (format!("url = '{}/d/'", server.url), folder(&[]));
    let first = Bare::of(&files, &source);
    assert_says(
        &first.corpus.planned_fetches()[0],
        &[&server.url, "2 missing"],
    );
    assert_eq!(first.fetch(Some(&cache)).unwrap().sourced, 2);
    assert_eq!(first.fetch(Some(&cache)).unwrap().present, 2);
    assert_eq!(
        (first.corpus.planned_fetches(), files_in(&first.place)),
        (vec![], 2)
    );

    assert_eq!(Bare::of(&files, "").fetch(Some(&cache)).unwrap().cached, 2);
    assert_eq!(server.site().requests.len(), 2);

    write(
        &cache
            .path()
            .join("sha256")
            .join(Digest::of("two").to_string()),
        "rotten",
    );
    let mended = Bare::of(&files, &source).fetch(Some(&cache)).unwrap();
    assert_eq!((mended.cached, mended.sourced), (1, 1));
}

#[test]
fn a_broken_download_resumes_in_a_later_fetch_with_progress() {
    let (server, cache) = (Server::with(&[("/f", b"0123456789")]), folder(&[]));
    let bare = Bare::of(&[("f", "0123456789")], &format!("url = '{}/f'", server.url));
    server.site().breaks_at = Some(4);
    let error = bare.fetch(Some(&cache)).unwrap_err();
    assert!(!error.is_integrity());
    assert_says(error, &["fetch again to resume"]);
    assert_eq!(files_in(&bare.place), 0);

    server.site().breaks_at = None;
    server.site().requests.clear();
    let seen = Mutex::new(None);
    let progress =
        |step: Progress<'_>| *seen.lock().unwrap() = Some((step.stage, step.done, step.total));
    let options = FetchOptions {
        cache: Some(cache.path().to_owned()),
        progress: Some(&progress),
        ..FetchOptions::default()
    };
    bare.corpus.fetch(&options).unwrap();
    assert_eq!(server.site().requests, [("/f".to_owned(), 4)]);
    assert_eq!(
        *seen.lock().unwrap(),
        Some((Stage::Downloading, 10, Some(10)))
    );
}

#[test]
fn a_stale_piece_or_a_server_without_ranges_only_costs_a_restart() {
    for (piece, ignores_ranges) in [
        ("XXXX", false),
        ("longer than the file", false),
        ("0123", true),
    ] {
        let (server, cache) = (Server::with(&[("/f", b"0123456789")]), folder(&[]));
        let url = format!("{}/f", server.url);
        server.site().ignores_ranges = ignores_ranges;
        write(
            &cache
                .path()
                .join("partial")
                .join(Digest::of(&url).to_string()),
            piece,
        );
        assert_eq!(
            Bare::of(&[("f", "0123456789")], &format!("url = '{url}'"))
                .fetch(Some(&cache))
                .unwrap()
                .sourced,
            1
        );
    }
}

#[test]
fn nothing_with_a_wrong_hash_is_kept() {
    let server = Server::with(&[("/f", b"forged"), ("/a.tar", &tar(&[("f", b"forged")]))]);
    let archive = format!("archive = '{}/a.tar'", server.url);
    let pinned = format!("{archive}\nsha256 = '{}'", Digest::of("other"));
    for source in [
        format!("url = '{}/'", server.url),
        format!("url = '{}/f'", server.url),
        archive,
        pinned,
    ] {
        let (bare, cache) = (Bare::of(&[("f", "true")], &source), folder(&[]));
        let error = bare.fetch(Some(&cache)).unwrap_err();
        assert!(error.is_integrity(), "{error}");
        assert_says(error, &["not kept"]);
        assert_eq!((files_in(&bare.place), files_in(&cache)), (0, 0));
    }
}

#[test]
fn a_dead_source_is_named_and_the_next_is_tried() {
    let server = Server::with(&[("/new/f", b"1")]);
    let dead = format!("url = '{}/old/'", server.url);
    assert_says(
        Bare::of(&[("f", "1")], &dead).fetch(None).unwrap_err(),
        &["/old/f", "404", "--mirror"],
    );
    Bare::of(
        &[("f", "1")],
        &format!("{dead}\n[[source]]\nurl = '{}/new/'", server.url),
    )
    .fetch(None)
    .unwrap();
}

#[test]
fn offline_asks_no_server() {
    let server = Server::with(&[("/f", b"1")]);
    let error = Bare::of(&[("f", "1")], &format!("url = '{}/'", server.url))
        .mirror(folder(&[]).path())
        .unwrap_err();
    assert_says(error, &["offline"]);
    assert!(server.site().requests.is_empty());
}

#[test]
fn git_gives_an_old_commits_bytes_unconverted() {
    let repository = folder(&[
        ("data/f", "old\n"),
        (".gitattributes", "* text eol=crlf export-ignore\n"),
    ]);
    let git = |arguments: &str| {
        let mut command = std::process::Command::new("git");
        command
            .current_dir(&repository)
            .args("-c user.name=t -c user.email=t@example.org -c commit.gpgsign=false".split(' '));
        let output = command.args(arguments.split(' ')).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    };
    let commit = ["init", "add .", "commit -m one", "rev-parse HEAD"].map(git)[3].clone();
    write(&repository.path().join("data/f"), "new\n");
    git("commit -am two");
    let from = |commit: &str| {
        let source = format!(
            "git = 'file://{}'\ncommit = '{commit}'\nmember = 'data'",
            repository.path().display()
        );
        Bare::of(&[("f", "old\n")], &source).fetch(None)
    };
    assert_eq!(from(&commit).unwrap().sourced, 1);
    assert!(from(&git("rev-parse HEAD")).unwrap_err().is_integrity());
    assert_says(from(&"1".repeat(40)).unwrap_err(), &["has no commit"]);
}

#[test]
fn a_git_url_cannot_name_a_command() {
    let place = folder(&[]);
    let mark = place.path().join("ran");
    for url in [
        format!("ext::touch {}", mark.display()),
        format!("--upload-pack=touch {}", mark.display()),
    ] {
        let source = format!("git = '{url}'\ncommit = '{}'", "1".repeat(40));
        assert_says(
            Bare::of(&[("f", "1")], &source).fetch(None).unwrap_err(),
            &["git failed"],
        );
        assert!(!mark.exists());
    }
}

#[test]
fn a_mirror_finds_files_folders_and_packed_clips_under_any_names() {
    let manifest = of_every_kind(folder(&[]).path());
    let mirror = folder(&[
        ("file.txt", "decoy"),
        ("x/1", "file\n"),
        ("y/z/a", "a\n"),
        ("y/z/deep/b", "b\n"),
        ("p", "first\nclip"),
        ("q", "second"),
    ]);
    let bare = Bare::new(&manifest, "");
    assert_eq!(bare.mirror(mirror.path()).unwrap().mirrored, 3);
    assert_eq!(
        bare.corpus.read(&manifest.clips[3].input).unwrap(),
        b"second"
    );
}

#[test]
fn a_changed_file_is_reported_and_never_overwritten() {
    let files = [("a", "1"), ("b", "2")];
    let bare = Bare::of(&files, "");
    write(&bare.corpus.root().join("a"), "my edit");
    let error = bare.mirror(folder(&files).path()).unwrap_err();
    assert!(error.is_integrity());
    assert_says(error, &["a: changed", "never overwrites"]);
    assert_eq!(
        ["a", "b"].map(|name| fs::read_to_string(bare.corpus.root().join(name)).unwrap()),
        ["my edit", "2"]
    );
}

#[test]
#[cfg(unix)]
fn nothing_is_fetched_through_a_link_out_of_the_root() {
    let (bare, outside) = (Bare::of(&[("in/f", "1")], ""), folder(&[]));
    fs::create_dir(bare.corpus.root()).unwrap();
    std::os::unix::fs::symlink(outside.path(), bare.corpus.root().join("in")).unwrap();
    assert_says(
        bare.mirror(folder(&[("f", "1")]).path()).unwrap_err(),
        &["symbolic link"],
    );
    assert_eq!(files_in(&outside), 0);
}

#[test]
fn a_generator_is_given_its_seed_and_parameters() {
    struct Echo;
    impl Generator for Echo {
        fn generate(
            &self,
            name: &str,
            seed: u64,
            params: &Map,
            folder: &Path,
        ) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
            Ok(fs::write(
                folder.join("out"),
                format!("{name} {seed} {}", params["n"]),
            )?)
        }
    }
    let bare = Bare::of(
        &[("f", "echo 7 3")],
        "generator = 'echo'\nseed = 7\nparams.n = 3",
    );
    assert_says(bare.fetch(None).unwrap_err(), &["no generators"]);
    assert_eq!(
        bare.corpus
            .fetch(&FetchOptions {
                generators: vec![&Echo],
                ..FetchOptions::default()
            })
            .unwrap()
            .sourced,
        1
    );
}

#[test]
fn a_generator_is_given_its_inputs_from_the_other_sources() {
    struct Shout;
    impl Generator for Shout {
        fn generate(
            &self,
            _: &str,
            _: u64,
            _: &Map,
            folder: &Path,
        ) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
            let said = fs::read_to_string(folder.join("from/said"))?;
            Ok(fs::write(folder.join("out"), said.to_uppercase())?)
        }
    }
    let server = Server::with(&[("/said", b"hello")]);
    let sources = |path: &str| {
        format!(
            "generator = 'shout'\nseed = 1\nparams.inputs = [{{ path = '{path}', sha256 = '{}' }}]\n\
             [[source]]\nurl = '{}/'\npath = 'from'",
            Digest::of("hello"),
            server.url
        )
    };
    let bare = Bare::of(&[("f", "HELLO")], &sources("from/said"));
    let planned = bare.corpus.planned_fetches();
    assert_eq!(Vec::from_iter(planned.iter().map(|it| it.files)), [1, 1]);
    let fetch = |offline| {
        bare.corpus.fetch(&FetchOptions {
            generators: vec![&Shout],
            offline,
            ..FetchOptions::default()
        })
    };
    assert_says(fetch(true).unwrap_err(), &["offline", "from/said"]);
    assert_eq!(fetch(false).unwrap().sourced, 1);
    assert_eq!(files_in(&bare.place), 1);

    let escaping = format!(
        "name = 'c'\nversion = 1\ntask = 'output'\n[[source]]\n{}",
        sources("../said")
    );
    let refusal = Manifest::parse(&escaping, Path::new("m.toml")).unwrap_err();
    assert_says(refusal, &["../said"]);
}

#[test]
fn the_scratch_folder_of_a_killed_fetch_is_swept_and_a_live_one_is_not() {
    let bare = Bare::of(&[("f", "1")], "");
    let [dead, live] =
        [".fetch-dead", ".fetch-live"].map(|name| bare.corpus.root().join(name).join("fetch.lock"));
    write(&dead, "");
    write(&live, "");
    let held = fs::File::open(&live).unwrap();
    held.lock().unwrap();
    bare.mirror(folder(&[("f", "1")]).path()).unwrap();
    assert!(!dead.exists() && live.exists());
}
